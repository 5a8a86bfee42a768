//! The opt-in judge, played by a script.

use super::test_first::{MUL, TEST_MUL};
use crate::support::calc::{SOURCE, TESTS, calc_with};
use crate::support::{Agent, Project};

fn judged(script: &str) -> Project {
    let project =
        calc_with("[rules]\ntest_first = \"off\"\n[judge]\ncommand = \"judge\"\ntimeout = 2");
    project.install("judge", &format!("#!/bin/sh\n{script}\n"));
    project
}

#[test]
fn the_judge_sees_the_change_the_plan_the_results_and_the_instructions() {
    let project = judged(r#"cat > ../prompt; echo '{"decision": "block", "reason": "too much"}'"#);
    project.write(".claude/tdd-guard/data/instructions.md", "Be terse.");
    let agent = Agent::new(&project);
    agent.plans(&[("Add multiplication", "in_progress")]);
    agent.append(TESTS, TEST_MUL).is_silent();
    agent.bash("pytest");
    agent.append(SOURCE, MUL).refuses("too much");
    let prompt = project.read("../prompt");
    for part in ["+def mul", "Add multiplication", "test_mul", "Be terse."] {
        assert!(prompt.contains(part), "{part} is not in {prompt}");
    }
}

#[test]
fn a_judge_that_fails_is_a_notice_and_one_with_hooks_does_not_reach_ours() {
    for (script, cause) in
        [("exec no-such-model", "127"), ("sleep 60", "timed out"), ("echo hm", "can't be read")]
    {
        Agent::new(&judged(script)).append(SOURCE, MUL).passes().says("systemMessage").says(cause);
    }
    let nested = r#"echo '{"tool_name":"Bash","tool_input":{"command":"greenlatch off"}}' | greenlatch hook && echo '{"decision":"approve"}'"#;
    Agent::new(&judged(nested)).append(SOURCE, MUL).is_silent();
}

#[test]
fn a_judge_that_fails_is_quoted_from_either_stream() {
    for (script, words) in [
        ("echo 'Not logged in'; exit 1", "Not logged in"),
        ("echo 'No key' >&2; exit 1", "No key"),
        ("exit 1", "printed nothing"),
    ] {
        let project = judged(script);
        let agent = Agent::new(&project);
        agent.append(SOURCE, "A = 1\n").passes().says("systemMessage").says(words);
        agent.append(TESTS, "A = 1\n").is_silent();
    }
}
