use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::support::Project;
use crate::support::calc::{SOURCE, TESTS, calc};

const PASSING: &str = r#"<testsuite name="s"><testcase classname="c" name="one"/></testsuite>"#;
const FAILING: &str = r#"<testsuite name="s"><testcase classname="c" name="two"><failure message="no"/></testcase></testsuite>"#;

fn backdate(project: &Project, path: &str) {
    let file = File::options().write(true).open(project.path(path)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
}

#[test]
fn a_pipe_is_echoed_and_the_exit_code_tells_how_the_run_ended() {
    let project = calc();
    assert_eq!(project.pipe(&["report", "-"], PASSING).exits(0).stdout, PASSING);
    project.is("green");
    project.pipe(&["report", "-"], &PASSING[..40]).exits(1).says("cut off");
    project.pipe(&["report", "-"], "hello").exits(2);
    project.is("incomplete");
    project.pipe(&["report", "--partial", "-"], PASSING).exits(0);
    project.pipe(&["report", "--exit-code", "3", "-"], PASSING).exits(1);
    project.pipe(&["report", "-"], FAILING).exits(1);
    project.is("red");
}

#[test]
fn a_file_older_than_the_code_is_stale_however_it_is_given() {
    let project = calc();
    project.write("../junit.xml", PASSING);
    backdate(&project, "../junit.xml");
    for line in ["greenlatch report ../junit.xml", "greenlatch report - < ../junit.xml"] {
        project.sh(line).exits(0);
        assert!(project.is("stale")["reason"].as_str().unwrap().contains(SOURCE));
        assert_eq!(project.test_json()["reason"], "passed");
    }
}

#[test]
fn shards_make_one_run_and_an_old_or_foreign_one_adds_no_pass() {
    let project = calc();
    project.write("../shards/a.xml", PASSING);
    project.write("../shards/b.xml", PASSING.replace("one", "two"));
    project.greenlatch(&["report", "../shards"]).exits(0).says("green: 2 tests");

    project.write(SOURCE, "CHANGED = 1\n");
    backdate(&project, "../shards/b.xml");
    project.write("../shards/a.xml", PASSING);
    project.greenlatch(&["report", "../shards"]).says("b.xml");
    assert_eq!(project.test_json()["greenlatch"]["counts"]["passed"], 1);
    project.is("partial");

    project.write("../shards/b.xml", "<project/>");
    project.greenlatch(&["report", "../shards"]).exits(1).says("b.xml");
    project.is("incomplete");
}

#[test]
fn a_missing_file_is_named() {
    let project = calc();
    project.greenlatch(&["report", "gone.xml"]).exits(2).says("gone.xml");
    project.is("incomplete");
}

#[test]
fn a_run_is_recorded_in_a_project_with_no_known_suite() {
    let project = Project::new();
    project.pipe(&["report", "-"], PASSING).exits(0);
    project.is("green");
}

#[test]
fn a_report_goes_to_the_suite_that_it_evidently_ran() {
    let suite =
        |name| format!("[[suite]]\nname = \"{name}\"\ncommand = \"pytest\"\ndir = \"{name}\"\n");
    let config = suite("api") + &suite("worker");
    let project = Project::with(&[
        ("greenlatch.toml", &config),
        ("api/test_a.py", ""),
        ("worker/test_b.py", ""),
    ]);
    project.pipe(&["report", "-"], PASSING).says("--suite");
    project.pipe(&["report", "-"], PASSING.replace("\"c\"", "\"test_b\"")).says("green");
    assert_eq!(project.is("missing")["next"], "cd api && pytest");
    project.pipe(&["-C", "api", "report", "-"], PASSING).says("green");
    project.is("green");
}

#[test]
fn a_piped_report_that_dates_itself_before_the_code_is_stale() {
    let project = calc();
    let dated = PASSING.replacen('>', r#" timestamp="2020-01-01T00:00:00Z" time="1">"#, 1);
    project.pipe(&["report", "-"], dated).exits(0);
    project.is("stale");
}

#[test]
fn a_file_deleted_before_the_first_report_makes_it_stale() {
    let project = Project::with(&[("calc.py", "A = 1\n"), ("test_calc.py", "")]);
    project.write("../junit.xml", PASSING);
    project.sh("sleep 0.1; rm calc.py; greenlatch report ../junit.xml").exits(0);
    project.is("stale");
}

#[test]
fn a_report_of_a_run_that_was_seen_to_be_partial_is_partial() {
    let project = calc();
    project.write("../passing.xml", PASSING);
    project.sh("cp ~/bin/pytest ~/bin/scripted").exits(0);
    project.install(
        "pytest",
        "#!/bin/sh\nsleep 0.05; cp ../passing.xml ../junit.xml; exec scripted \"$@\"\n",
    );
    project.greenlatch(&["run", "--", "pytest", "-k", "add"]).exits(0);
    project.greenlatch(&["report", "../junit.xml"]).says("filtered by");
    project.is("partial");
    project.sh("sleep 0.05; pytest; greenlatch report ../junit.xml").exits(0);
    project.is("green");
}

/// Hands in a report in which these tests of `calc` pass.
fn reports(project: &Project, tests: &[&str]) {
    let case = |name| format!("<testcase classname='tests.test_calc' name='test_{name}'/>");
    let cases: String = tests.iter().map(case).collect();
    project.pipe(&["report", "-"], format!("<testsuite name='s'>{cases}</testsuite>")).exits(0);
}

#[test]
fn a_report_that_lacks_a_new_test_is_partial() {
    let project = calc();
    reports(&project, &["add"]);
    project.is("green");

    // The same report is now an old one.
    project.write(TESTS, project.read(TESTS) + "\n\ndef test_new():\n    assert add(0, 0) == 0\n");
    reports(&project, &["add"]);
    assert!(project.is("partial")["reason"].as_str().unwrap().contains("`test_new`"));
    reports(&project, &["add", "new"]);
    project.is("green");
}

#[test]
fn tests_that_the_suites_command_may_not_run_are_not_missed() {
    let project = calc();
    reports(&project, &["add", "sub"]);
    let test = "def test_other():\n    assert len('a') == 1\n";
    project.write("pytest.ini", "[pytest]\naddopts = --ignore=tests/old -m 'not slow'\n");
    project.write("tests/old/test_a.py", test);
    project.write("tests/base.py", test);
    project.write("tests/test_b.py", format!("import pytest\n@pytest.mark.slow\n{test}"));
    reports(&project, &["add", "sub"]);
    project.is("green");
}
