//! Tests that a suite's command, or its runner, passes over.

use super::start;
use crate::support::calc::{SOURCE, TESTS, calc};
use crate::support::{Agent, Project};

const FARE: &str = "def fare(km):\n    return 3 + 2 * km\n";
const TEST: &str = "from fare import fare\n\ndef test_fare():\n    assert fare(4) == 11\n";
const OTHER: &str = "def test_other():\n    assert len('a') == 1\n";

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn those_of_the_changed_code_must_run_unless_the_user_or_their_name_sets_them_apart() {
    for (folder, command, is_refused) in [
        ("api", "make test", true),
        ("integration", "make test", false),
        ("api", "pytest tests/unit", false),
    ] {
        let path = format!("tests/{folder}/test_fare.py");
        let project = Project::with(&[
            ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['.']\n"),
            ("Makefile", "test:\n\t./prepare\n\tpytest tests/unit\n"),
            ("prepare", "#!/bin/sh\nmktemp -u\n"),
            ("fare.py", FARE),
            ("tests/unit/test_other.py", OTHER),
            (&path, TEST),
        ]);
        project.sh("chmod +x prepare").exits(0);
        let agent = start(&project, command);
        agent.adds(&[("zones.py", "ZONES = 2\n")], command).is_silent();
        let stop = agent.adds(&[("fare.py", &format!("{FARE}LIMIT = 1\n"))], command);
        stop.says(&format!("leaves out tests in {path}"));
        if is_refused {
            stop.refuses(&format!("pytest {path}`"));
            agent.bash(&format!("pytest {path}"));
            agent.stop().is_silent();
        } else {
            stop.passes();
            agent.stop().is_silent();
        }
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn those_that_a_marker_leaves_out_are_mentioned() {
    let slow = TEST.replace("def test", "import pytest\n@pytest.mark.slow\ndef test");
    let project =
        Project::with(&[("fare.py", FARE), ("test_other.py", OTHER), ("test_fare.py", &slow)]);
    let (agent, command) = (start(&project, r#"pytest -m "not slow""#), "pytest -m 'not slow'");
    agent.adds(&[("zones.py", "ZONES = 2\n")], command).is_silent();
    let changed = format!("{FARE}LIMIT = 1\n");
    agent.adds(&[("fare.py", &changed)], command).passes().says("tests in test_fare.py");
}

#[test]
#[ignore = "needs python; .ci/run runs it"]
fn a_total_that_has_grown_too_little_shows_that_a_new_test_did_not_run() {
    let class = |name: &str| {
        format!(
            "import unittest\nclass T(unittest.TestCase):\n    def {name}(self):\n        self.assertEqual(len('a'), 1)\n"
        )
    };
    let project = Project::with(&[("test_a.py", &class("test_old"))]);
    let command = "python3 -m unittest";
    start(&project, command);
    let agent = Agent::new(&project);
    agent.bash(command);
    agent
        .adds(&[("more/test_b.py", &class("test_new"))], command)
        .refuses("`test_new` did not run");
    agent.adds(&[("more/__init__.py", "")], command).is_silent();

    agent.prompt("Go on.");
    let both = [("test_d.py", &*class("test_seen")), ("apart/test_e.py", &*class("test_unseen"))];
    agent.adds(&both, command).refuses("`greenlatch run --suite all`");
    agent.adds(&[("apart/__init__.py", "")], command).is_silent();

    // With no earlier total, only the names can tell.
    project.write("a.py", "A = 1\n");
    agent.prompt("Go on.");
    agent.adds(&[("more/test_c.py", &class("test_newer"))], command).is_silent();
    agent
        .adds(&[("other/test_night.py", &class("test_last"))], command)
        .refuses("`greenlatch run --suite all`");
    agent.adds(&[], &format!("{command} -v")).refuses("`test_last` did not run");
}

/// The report of a runner that takes only the classes whose names end in `Test`, and their methods
/// that are marked with JUnit 5's own `@Test`.
const SUREFIRE: &str = r#"#!/bin/sh
mkdir -p target
for file in src/test/java/*Test.java; do
    sed -n "s|.* @Test void \(.*\)() .*|<testcase classname='shop.$(basename "$file" .java)' name='\1'/>|p" "$file"
done | { echo '<testsuite>'; cat; echo '</testsuite>'; } > target/TEST-all.xml
"#;

#[test]
fn a_java_class_or_method_that_no_report_has_did_not_run() {
    let method = |mark: &str, name: &str| {
        format!("  @{mark} void {name}() {{ assertEquals(11, Fare.of(4)); }}\n")
    };
    let class = |name: &str, methods: &str| {
        (format!("src/test/java/{name}.java"), format!("class {name} {{\n{methods}}}\n"))
    };
    let (old, new) = (method("Test", "old"), method("Test", "atNight"));
    let first = class("FareTest", &old);
    for ((path, text), is_refused) in [
        (class("NightTest", &new), false),
        (class("NightIT", &new), false),
        (class("NightCheck", &new), true),
        (class("FareTest", &(old.clone() + &method("org.junit.Test", "atNight"))), true),
    ] {
        let config =
            format!("[[suite]]\ncommand = 'mvn test'\nreport = 'target/*.xml'\n{}", super::RULES);
        let project = Project::with(&[
            (&first.0, &first.1),
            ("greenlatch.toml", &config),
            (".gitignore", "target\n"),
        ]);
        project.install("mvn", SUREFIRE);
        let stop = Agent::new(&project).adds(&[(&path, &text)], "greenlatch run");
        if is_refused {
            stop.refuses("`atNight` did not run");
        } else {
            stop.is_silent();
        }
    }
}

#[test]
#[ignore = "needs RSpec; .ci/run runs it"]
fn a_ruby_file_that_rspec_passes_over_did_not_run() {
    let spec = |title: &str| {
        format!("describe 'fare' do\n  it('{title}') {{ expect(1 + 1).to eq(2) }}\nend\n")
    };
    let project = Project::with(&[("spec/fare_spec.rb", &spec("adds"))]);
    let agent = start(&project, "rspec");
    agent.adds(&[("spec/day_spec.rb", &spec("by day"))], "rspec").is_silent();
    agent
        .adds(&[("spec/night_test.rb", &spec("at night"))], "rspec")
        .refuses("`at night` did not run");
}

#[test]
#[ignore = "needs RSpec; .ci/run runs it"]
fn fewer_tests_after_a_change_to_code_that_can_exit_are_no_full_pass() {
    let spec = "require 'fare'\ndescribe 'fare' do\n  it('a') { expect(1).to eq(1) }\n  it('b') { expect(fare).to eq(1) }\n\
        ZONES.each { |zone| it(\"has #{zone}\") { expect(zone).to be > 0 } }\nend\n";
    let code = |zones: &str, body: &str| format!("ZONES = [{zones}]\ndef fare\n  {body}\nend\n");
    let project =
        Project::with(&[("spec/fare_spec.rb", spec), ("lib/fare.rb", &code("1, 2", "1"))]);
    start(&project, "rspec");
    let agent = Agent::named(&project, "observed");
    agent.bash("rspec");
    agent.adds(&[("lib/fare.rb", &code("1", "1"))], "rspec").passes();
    agent
        .adds(&[("lib/fare.rb", &code("1", "exit 0"))], "rspec | tail -4")
        .refuses("an exit in lib/fare.rb");
}

#[test]
fn a_report_with_fewer_tests_is_partial_unless_an_edit_took_them_away() {
    let project = calc();
    let report = |names: &[&str]| {
        let case = |name: &&str| format!("<testcase classname='tests.test_calc' name='{name}'/>");
        project.pipe(
            &["report", "-"],
            format!("<testsuite>{}</testsuite>", names.iter().map(case).collect::<String>()),
        )
    };
    report(&["test_add[1]", "test_add[2]", "test_sub"]).says("green");
    project.write(SOURCE, project.read(SOURCE) + "LIMIT = 1\n");
    report(&["test_add[1]", "test_sub"]).says("partial").says("1 test fewer");
    project.sh(&format!("sed -i '/def test_sub/,$d' {TESTS}")).exits(0);
    report(&["test_add[1]", "test_add[2]"]).says("green");
}

#[test]
#[ignore = "needs node; .ci/run runs it"]
fn nodes_junit_is_no_pass_where_nothing_checked_its_hooks() {
    let test = "require('node:test')('a', (t) => t.assert.ok(module));\n";
    let project = Project::with(&[("a.test.js", test)]);
    let command = "node --test --test-reporter=junit";
    start(&project, command);
    let agent = Agent::named(&project, "observed");
    agent.adds(&[("a.js", "let a;\n")], command).refuses("greenlatch run");
    agent.bash("greenlatch run");
    agent.stop().is_silent();
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_quiet_run_does_not_stand_for_a_test_where_its_command_does_not_look() {
    let project =
        Project::with(&[("fare.py", FARE), ("conftest.py", ""), ("tests/test_a.py", TEST)]);
    let (_, agent) = (start(&project, "pytest tests"), Agent::new(&project));
    let quiet = "pytest -q tests";
    agent.adds(&[("more/test_b.py", TEST)], quiet).refuses("`greenlatch run --suite all`");
    agent.adds(&[], "pytest tests -vv").refuses("`test_fare` did not run");
    agent.forgets("more");
    agent.adds(&[("tests/test_b.py", TEST)], quiet).is_silent();
}
