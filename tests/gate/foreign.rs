//! A `test.json` that tdd-guard's own reporters wrote.

use serde_json::json;

use crate::support::calc::{SOURCE, calc, calc_with};
use crate::support::{Agent, Project};

const TEST_JSON: &str = ".claude/tdd-guard/data/test.json";

fn reporter_writes(project: &Project, tests: &[(&str, &str)]) {
    let test = |(name, state): &(&str, &str)| json!({"name": name, "fullName": format!("tests/test_calc.py::{name}"), "state": state});
    let module = json!({"moduleId": "tests/test_calc.py", "tests": tests.iter().map(test).collect::<Vec<_>>()});
    project.write(TEST_JSON, json!({"testModules": [module]}).to_string());
}

#[test]
fn without_compat_its_failures_count_and_its_passes_do_not() {
    let project = calc();
    reporter_writes(&project, &[("test_add", "passed")]);
    assert!(project.is("missing")["reason"].as_str().unwrap().contains("tdd_guard_reporters"));
    project.greenlatch(&["run"]).exits(0);
    reporter_writes(&project, &[("test_add", "failed")]);
    project.is("red");
}

#[test]
fn under_compat_a_pass_counts_until_an_edit_and_a_filtered_one_does_not() {
    let project = calc_with("[compat]\ntdd_guard_reporters = true");
    reporter_writes(&project, &[("test_add", "passed"), ("test_sub", "passed")]);
    project.is("green");
    project.write(SOURCE, "CHANGED = 1\n");
    project.is("stale");
    project.sh("rm -r .claude/tdd-guard/data/journal*").exits(0);
    reporter_writes(&project, &[("test_add", "passed")]);
    project.is("partial");
}

#[test]
fn its_failure_opens_the_red_for_test_first() {
    let project = calc_with("[rules]\ntest_first = \"block\"");
    let agent = Agent::new(&project);
    reporter_writes(&project, &[("test_mul", "failed")]);
    agent.append(SOURCE, "def mul(a, b):\n    return a * b\n").is_silent();
}

#[test]
fn a_damaged_one_is_named_and_the_next_run_heals_it() {
    let project = calc();
    project.greenlatch(&["run"]).exits(0);
    project.write(TEST_JSON, "{\"testModules\": [");
    assert!(project.is("incomplete")["reason"].as_str().unwrap().contains("test.json"));
    project.greenlatch(&["run"]).exits(0);
}
