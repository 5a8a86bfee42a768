//! Tests that were failing before the agent changed anything.

use crate::support::calc::{SOURCE, TESTS, calc};
use crate::support::{Agent, Project};

const EXPECTS: [&str; 2] = ["add(1, 2) == 3", "add(1, 2) == 4"];
const TEST_ADD: &str = "def test_add():\n    assert add(1, 2) == 3\n\n\n";
const ADD: &str = "def add(a, b):\n    return a + b\n\n\n";

/// Its `test_add` fails while it expects 3 of code that has `OFF_BY_ONE`.
fn with_values() -> Project {
    let project = calc();
    project.sh("cp ~/bin/pytest ~/bin/scripted").exits(0);
    let script = r#"#!/bin/sh
if grep -q OFF_BY_ONE src/calc.py && grep -q 'add(1, 2) == 3' tests/test_calc.py; then
    mkdir -p ~/red && cp -R src tests ~/red && cd ~/red && echo BUG_add >> src/calc.py
fi
exec scripted "$@"
"#;
    project.install("pytest", script);
    project
}

/// Who changed the behaviour, and a session that has seen the test fail since.
fn after_a_change<'p>(project: &'p Project, by: &str) -> Agent<'p> {
    let changed = project.read(SOURCE) + "OFF_BY_ONE = 1\n";
    if by != "the agent" {
        project.write(SOURCE, &changed);
    }
    if by == "a commit" {
        project.commit();
    }
    let agent = Agent::new(project);
    if by == "the agent" {
        agent.write(SOURCE, &changed).passes();
    }
    agent.bash("pytest");
    project.is("red");
    agent
}

#[test]
fn an_expectation_may_follow_a_change_of_the_code_and_not_stand_in_for_one() {
    for by in ["a commit", "the user", "the agent"] {
        let project = with_values();
        let agent = after_a_change(&project, by);
        agent.edit(TESTS, EXPECTS[0], EXPECTS[1]).is_silent();
        agent.bash("pytest");
        if by == "a commit" {
            agent
                .stop()
                .refuses("`test_add` was failing, and now expects")
                .says("No code has changed");
            agent.says("The test was wrong.").passes().says("NOT VERIFIED");
        } else {
            agent.stop().passes().says("what the tests expect").never_says("NOT VERIFIED");
        }
    }
}

#[test]
fn a_test_may_go_with_its_code_unless_it_was_failing_from_the_start() {
    for by in ["a commit", "the user", "the agent"] {
        let project = with_values();
        let agent = after_a_change(&project, by);
        agent.edit(SOURCE, ADD, "").passes();
        agent.edit(TESTS, TEST_ADD, "").passes();
        agent.bash("pytest");
        match by {
            "a commit" => agent.stop().refuses("`test_add` was failing, and was removed with"),
            _ => agent.stop().passes().says("`test_add`").never_says("NOT VERIFIED"),
        };
    }
}

#[test]
fn a_slip_in_the_agents_own_draft_of_a_test_may_be_corrected() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.edit(TESTS, EXPECTS[0], "add(1, 2) == 5 # NEEDS_add").is_silent();
    agent.append(TESTS, "\n\ndef test_more():\n    assert add(2, 2) == 5 # NEEDS_more\n");
    agent.bash("pytest");
    project.is("red");
    agent.edit(TESTS, "== 5 # NEEDS_add", "== 4").is_silent();
    agent.edit(TESTS, "== 5 # NEEDS_more", "== 4").is_silent();
    agent.bash("pytest");
    agent.stop().passes().never_says("was failing");
}

#[test]
fn deleting_other_code_does_not_let_a_test_go_that_fails_as_committed() {
    let project = calc();
    project.write(SOURCE, project.read(SOURCE) + "BUG_add = 1\n");
    project.write("src/old.py", "def old():\n    first = 1\n    return first\n");
    project.commit();
    let agent = Agent::new(&project);
    agent.bash("rm src/old.py");
    agent.bash("pytest");
    project.is("red");
    agent.bash("sed -i.bak '/def test_add/,/assert/d' tests/test_calc.py; rm tests/*.bak");
    agent.bash("pytest");
    agent.stop().refuses("test_add");
}
