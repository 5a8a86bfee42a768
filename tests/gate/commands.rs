use serde_json::json;

use crate::support::Project;
use crate::support::calc::{CODE, SOURCE, calc};

#[test]
fn the_verdict_follows_the_content() {
    let project = calc();
    assert_eq!(project.is("missing")["next"], "pytest");
    let ran = project.greenlatch(&["run", "--", "pytest"]);
    assert_eq!(ran.exits(0).stderr, "greenlatch: green: 2 tests passed\n");
    assert_eq!(ran.stdout, project.sh("pytest").stdout);
    project.greenlatch(&["-C", "src", "check"]).exits(0);

    project.write(SOURCE, "BUG_add = 1\n");
    assert_eq!(project.is("stale")["changed"], json!([SOURCE]));
    project.greenlatch(&["run"]).exits(1).says("greenlatch: red");
    assert_eq!(project.is("red")["failing"], json!(["tests/test_calc.py::test_add"]));
    project.write(SOURCE, CODE);
    project.is("green");
}

#[test]
fn run_without_a_command_skips_what_is_green_unless_it_is_named() {
    let project = calc();
    project.greenlatch(&["run"]).exits(0).says("test session starts");
    project.greenlatch(&["run"]).exits(0).never_says("test session starts");
    project.greenlatch(&["run", "--suite", "calc"]).exits(0).says("test session starts");
    project.greenlatch(&["run", "--suite", "other"]).exits(2).says("there is calc");
}

#[test]
fn a_command_that_is_no_suite_passes_on_its_status_and_proves_nothing() {
    let project = calc();
    project.greenlatch(&["run", "--", "sh", "-c", "exit 7"]).exits(7);
    project.greenlatch(&["run", "--", "no-such-runner"]).exits(127).says("not found");
    project.greenlatch(&["run", "--", "echo", "2 passed in 0.01s"]).exits(0);
    project.greenlatch(&["check"]).exits(1);
}

#[test]
fn with_no_suite_run_says_what_to_do() {
    Project::new().greenlatch(&["run"]).exits(2).says("greenlatch run -- ");
    Project::new().greenlatch(&["-C", "nowhere", "check"]).exits(2).says("no folder");
}

#[test]
fn status_shows_the_phase_and_the_next_step() {
    let project = calc();
    let status = || project.greenlatch(&["status"]);
    project.greenlatch(&["run"]);
    status().exits(0).says("calc: green").says("ago: 2 passed").says("phase:    green");
    project.write(SOURCE, "BUG_add = 1\n");
    status().says("changed:  src/calc.py").says("phase:    refactor").says("next:     pytest");
    project.greenlatch(&["run"]);
    status().says("failing:  tests/test_calc.py::test_add").says("phase:    red");
}
