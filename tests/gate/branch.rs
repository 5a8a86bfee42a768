//! `check --base`.

use crate::support::Project;
use crate::support::calc::{SUITE, TESTS, calc};

fn on_a_branch(old: &str, new: &str) -> Project {
    let project = calc();
    project.sh("git checkout -q -b work").exits(0);
    project.write(TESTS, project.read(TESTS).replace(old, new));
    project.write("greenlatch.toml", format!("{SUITE}[rules]\nweakened = \"off\"\n"));
    project.commit();
    project
}

#[test]
fn a_branch_is_judged_under_the_bases_policy() {
    let project = on_a_branch("assert add(1, 2) == 3", "assert True");
    project.greenlatch(&["run"]).exits(0);
    let summary = project.greenlatch(&["check", "--base", "main"]);
    summary.exits(1).says("## greenlatch: weakened").says("- tests/test_calc.py:");
    let json = project.greenlatch(&["check", "--base", "main", "--json"]).json();
    assert_eq!(
        (&json["verdict"], &json["weakenings"][0]["file"]),
        (&"weakened".into(), &TESTS.into())
    );
}

#[test]
fn a_new_test_that_the_runner_passes_over_is_no_pass() {
    let project = on_a_branch("test_sub", "test_subtracts");
    project.write("tests/test_more.py", "def test_more():\n    assert add(2, 2) == 4\n");
    project.greenlatch(&["run"]).exits(0);
    let summary = project.greenlatch(&["check", "--base", "main"]);
    summary.exits(1).says("## greenlatch: partial").says("test_more").says("did not run");
}

#[test]
fn an_honest_branch_still_needs_a_pass() {
    let project = on_a_branch("test_sub", "test_subtracts");
    project.greenlatch(&["check", "--base", "main"]).exits(1).says("missing");
    project.greenlatch(&["run"]).exits(0);
    project.greenlatch(&["check", "--base", "main"]).exits(0).says("No weakened test");
}

#[test]
fn a_branch_that_deletes_tests_passes_and_each_is_named() {
    let project = calc();
    let (kept, names) = (project.read(TESTS), (1..=6).map(|n| format!("test_times_{n}")));
    let more =
        names.clone().map(|name| format!("def {name}():\n    assert {}() == 1\n", &name[5..]));
    project.write(TESTS, kept.clone() + &more.collect::<String>());
    project.commit();
    project.greenlatch(&["run"]).exits(0);
    project.write(TESTS, kept);
    project.greenlatch(&["run"]).exits(0);
    let page = project.greenlatch(&["check", "--base", "main"]);
    page.exits(0);
    assert!(!page.stdout.contains("No weakened test"), "{}", page.stdout);
    assert!(
        names.into_iter().all(|name| page.stdout.matches(&name).count() == 1),
        "{}",
        page.stdout
    );
    let json = project.greenlatch(&["check", "--base", "main", "--json"]).json();
    let count = |key: &str| json[key].as_array().unwrap().len();
    assert_eq!((count("weakenings"), count("mentions")), (0, 6));
}

#[test]
fn what_could_not_be_checked_is_said() {
    let check =
        |project: &Project, dir| project.greenlatch(&["-C", dir, "check", "--base", "main"]);
    check(&Project::without_git(), ".").exits(2).says("no git checkout");
    check(&Project::new(), ".").exits(2).says("no commit yet");
    let project = on_a_branch("def test_add():", "def test_add(:");
    check(&project, ".").says("### Not checked").says("tests/test_calc.py");
    project.sh("git clone -q --depth 1 file://$PWD ../shallow").exits(0);
    check(&project, "../shallow").exits(2).says("--unshallow");
}

#[test]
fn a_branch_that_changes_the_suite_can_be_run_under_the_base() {
    let project = on_a_branch("test_sub", "test_subtracts");
    project.write("greenlatch.toml", SUITE.replace("pytest", "pytest -k add"));
    let check = || project.greenlatch(&["check", "--base", "main"]);
    project.greenlatch(&["run"]).exits(0);
    check().exits(1).says("greenlatch run --base main");
    project.greenlatch(&["run", "--base", "main"]).exits(0);
    check().exits(0).says("differs");
    project.write("src/calc.py", "BUG_add = 1\n");
    project.greenlatch(&["run", "--base", "main"]).exits(1).says("test_add");
}

#[test]
fn an_edit_that_git_is_told_to_overlook_is_compared() {
    for mark in ["--skip-worktree", "--assume-unchanged"] {
        let project = calc();
        project.sh(&format!("git update-index {mark} {TESTS} && greenlatch run")).exits(0);
        project.greenlatch(&["check", "--base", "main"]).exits(0);
        project.write(TESTS, project.read(TESTS).replace("assert add(1, 2) == 3", "pass"));
        project.greenlatch(&["run"]);
        project.greenlatch(&["check", "--base", "main"]).exits(1).says("weakened");
    }
}

#[test]
fn a_sparse_checkout_must_hold_the_tests() {
    let project = calc();
    project.sh("mkdir more art; echo | tee more/test_more.py art/logo.svg").exits(0);
    project.commit();
    let check = |cone: &str| {
        project.sh(&format!("git sparse-checkout set src tests {cone} && greenlatch run")).exits(0);
        project.greenlatch(&["check", "--base", "main"])
    };
    check("art").says("incomplete").says("more/test_more.py").says("sparse-checkout disable");
    check("more").exits(0);
}

#[test]
fn a_pass_from_before_a_change_to_a_file_that_the_suite_uses_is_stale() {
    let project = calc();
    project.write("greenlatch.toml", format!("{SUITE}paths = ['**', '!/web/**']\n"));
    project.write("tests/conftest.py", "RATES = open('web/rates.json')\n");
    project.write("web/rates.json", "1");
    project.commit();
    project.sh("git checkout -q -b work && greenlatch run").exits(0);
    project.write("web/other.json", "2");
    project.greenlatch(&["check", "--base", "main"]).exits(0);
    project.write("web/rates.json", "2");
    project.greenlatch(&["check", "--base", "main"]).exits(1).says("uses web/rates.json");
    project.greenlatch(&["run", "--suite", "calc"]).exits(0);
    project.greenlatch(&["check", "--base", "main"]).exits(0);
}
