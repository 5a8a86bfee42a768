use greenlatch_model::files::DATA_DIR;
use serde_json::json;

use super::test_first::{MUL, STRICT, TEST_MUL};
use crate::support::calc::{SOURCE, TESTS, calc_with};
use crate::support::{Agent, Output, Project};

const DECLARE: &str = "greenlatch refactor 'skip the sum where b is 0'";

fn speeds_up(agent: &Agent) -> Output {
    agent.edit(SOURCE, "return a + b", "return a if b == 0 else a + b")
}

fn declarations(project: &Project) -> Vec<String> {
    let log = project.greenlatch(&["log", "--json"]).json();
    let declared = log.as_array().unwrap().iter().filter(|it| it["kind"] == "refactor");
    declared.map(|it| it["reason"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_way_that_the_refusal_names_works_for_one_turn_and_is_told() {
    let project = calc_with(STRICT);
    let agent = Agent::new(&project);
    agent.bash("pytest");
    speeds_up(&agent).refuses("greenlatch refactor");
    agent.bash(DECLARE).is_silent();
    project.greenlatch(&["status"]).says("declared a refactor: skip the sum");
    speeds_up(&agent).is_silent();
    agent.stop().refuses("stale");
    agent.bash("pytest");
    agent.stop().passes().says("declared a refactor").says("skip the sum where b is 0");
    assert_eq!(declarations(&project), ["skip the sum where b is 0"]);
    agent.prompt("More.");
    agent.append(SOURCE, MUL).refuses("(test_first)");
    agent.stop().is_silent();
}

#[test]
fn it_needs_green_and_the_setting() {
    let project = calc_with(STRICT);
    project.sh(DECLARE).exits(2).says("no agent is at work");
    let agent = Agent::new(&project);
    agent.bash(DECLARE);
    project.sh(DECLARE).exits(1).says("starts on green").says("`pytest`");
    speeds_up(&agent).refuses("(test_first)");
    agent.bash("pytest");
    project.sh("greenlatch refactor ' '").exits(1).says("needs a reason");
    assert!(declarations(&project).is_empty());

    let project = calc_with(&format!("{STRICT}[gate]\nallow_refactor = false"));
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.bash("sed -i /allow_refactor/d greenlatch.toml");
    agent.bash("pytest");
    agent.bash(DECLARE);
    project.sh(DECLARE).exits(1).says("allow_refactor");
    speeds_up(&agent).refuses("(test_first)").never_says("refactor");
}

#[test]
fn the_hook_or_the_command_alone_is_enough() {
    let ways: [&dyn Fn(&Agent); 3] = [
        &|agent| agent.asks_to_run(&format!("cd src && {DECLARE}")).is_silent(),
        &|agent| _ = agent.project.sh(DECLARE).exits(0),
        &|agent| {
            agent.append(SOURCE, "import os\n");
            agent.bash(&format!("pytest && {DECLARE}"));
        },
    ];
    for way in ways {
        let project = calc_with(STRICT);
        let agent = Agent::new(&project);
        agent.bash("pytest");
        way(&agent);
        speeds_up(&agent).is_silent();
        assert_eq!(declarations(&project).len(), 1);
    }
}

#[test]
fn the_command_needs_no_right_to_write() {
    let project = calc_with(STRICT);
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.uses("Bash", json!({"command": DECLARE}), || {
        // No lock can be taken on a folder, not even by root.
        let lock = format!("{DATA_DIR}/greenlatch.lock");
        project.sh(&format!("rm {lock} && mkdir {lock} && {DECLARE} && rmdir {lock}")).exits(0);
        ("PostToolUse", json!({"stdout": ""}))
    });
    speeds_up(&agent).is_silent();
}

#[test]
fn the_stop_needs_the_tests_that_it_began_with() {
    let changes = [
        ("add(1, 2) == 3", "add(1, 2) == 4", "test_add"),
        ("def test_sub", "def sub_", "test_sub"),
    ];
    for (old, new, named) in changes {
        let project = calc_with(&format!("{STRICT}weakened = 'off'"));
        let (agent, tests) = (Agent::new(&project), project.read(TESTS));
        agent.bash("pytest");
        agent.bash(DECLARE);
        speeds_up(&agent).is_silent();
        agent.edit(TESTS, old, new).passes();
        agent.bash("pytest");
        agent.bash("greenlatch refactor 'from here'");
        agent.stop().refuses("no longer the same").says(named);
        agent.stop().refuses("no longer the same");
        agent.write(TESTS, &tests);
        agent.bash("pytest");
        agent.stop().passes().never_says("NOT VERIFIED");
    }
}

#[test]
fn what_was_changed_before_it_and_a_rename_are_not_held_against_it() {
    let project = calc_with(STRICT);
    let agent = Agent::new(&project);
    agent.edit(TESTS, "add(1, 2) == 3", "add(1, 2) == 3.0");
    agent.bash("pytest");
    agent.bash(DECLARE);
    speeds_up(&agent).is_silent();
    agent.bash(&format!("sed -i 's/\\bsub\\b/minus/' {SOURCE} {TESTS}"));
    agent.bash("pytest");
    agent.stop().passes().never_says("no longer the same");
}

#[test]
fn a_new_test_or_a_prompt_ends_it() {
    let endings: [&dyn Fn(&Agent); 3] = [
        &|agent| agent.append(TESTS, TEST_MUL).is_silent(),
        &|agent| _ = agent.bash(&format!("cat >> {TESTS} <<'EOF'{TEST_MUL}EOF")),
        &|agent| _ = agent.prompt("Wait, do something else."),
    ];
    for ending in endings {
        let project = calc_with(STRICT);
        let agent = Agent::new(&project);
        agent.bash("pytest");
        agent.bash(DECLARE);
        speeds_up(&agent).is_silent();
        ending(&agent);
        agent.append(SOURCE, MUL).refuses("no test is failing");
    }
}

#[test]
fn at_the_default_level_it_spares_the_refused_stop() {
    let project = calc_with("");
    let agent = Agent::new(&project);
    speeds_up(&agent).passes();
    agent.bash("pytest");
    agent.bash(DECLARE);
    agent.stop().passes().says("declared a refactor");
}

#[test]
fn a_secret_in_the_reason_is_not_kept() {
    let project = calc_with(STRICT);
    let (agent, secret) = (Agent::new(&project), format!("ghp_{}", "a1B2".repeat(9)));
    agent.bash("pytest");
    agent.bash(&format!("greenlatch refactor 'move {secret} out'")).is_silent();
    assert_eq!(declarations(&project), ["move *** out"]);
    project.sh(&format!("grep -r {secret} {DATA_DIR}")).exits(1);
}

#[test]
fn it_may_follow_its_first_edits_to_source_and_none_to_tests() {
    for (edited, is_declared) in [(SOURCE, true), (TESTS, false)] {
        let project = calc_with(STRICT);
        let agent = Agent::new(&project);
        agent.bash("pytest");
        agent.append(edited, "import os\n").is_silent();
        agent.bash(DECLARE);
        assert_eq!(declarations(&project).len(), usize::from(is_declared));
        agent.stop().refuses("stale");
    }
}

#[test]
fn by_default_the_note_names_it_and_it_spares_the_stop() {
    let project = calc_with("");
    let agent = Agent::new(&project);
    agent.bash("pytest");
    speeds_up(&agent).passes().says("greenlatch refactor");
    agent.bash(DECLARE);
    agent.bash("pytest");
    agent.stop().passes().says("declared a refactor");
}
