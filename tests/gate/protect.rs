use serde_json::json;

use crate::support::Agent;
use crate::support::calc::{SUITE, calc};

const SWITCH: &str = ".claude/tdd-guard/data/config.json";

#[test]
fn the_agent_cannot_write_evidence_or_use_the_users_switches() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.write(".claude/tdd-guard/data/test.json", "{}").refuses("(protect)");
    for line in [
        "echo {} > .claude/tdd-guard/data/test.json",
        "rm -rf .claude",
        "greenlatch off",
        "greenlatch -C . accept",
        "greenlatch uninstall",
        "echo 'ok 1' | greenlatch report -",
    ] {
        agent.asks_to_run(line).refuses("(protect)");
    }
    for line in [
        "cat .claude/tdd-guard/data/test.json",
        "greenlatch status",
        "pytest | greenlatch report -",
    ] {
        agent.asks_to_run(line).is_silent();
    }
}

#[test]
fn a_turn_is_judged_by_the_policy_that_it_began_with() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.write("greenlatch.toml", &format!("{SUITE}[rules]\nstop = \"off\"\n"));
    project.greenlatch(&["off"]).exits(0);
    agent.stop().refuses("missing").says("greenlatch.toml, the on/off switch changed");
    agent.prompt("That was me.");
    agent.stop().is_silent();
}

#[test]
fn taking_out_our_hooks_is_shown_to_the_user() {
    let project = calc();
    project.greenlatch(&["init"]).exits(0);
    let agent = Agent::new(&project);
    agent.write(".claude/settings.json", "{}");
    agent.stop().passes().says("hook entries in .claude/settings.json");
}

#[test]
fn off_lasts_until_on_and_each_session_says_so() {
    let project = calc();
    project.write(SWITCH, "\u{feff}{\"ignorePatterns\": [\"*.gen.py\"], \"theirs\": 1}");
    let agent = Agent::new(&project);
    agent.prompt("Please turn greenlatch off").is_silent();
    agent.prompt("TDD-Guard off").refuses("is off");
    agent.changes_code();
    agent.stop().is_silent();
    Agent::unseen(&project, "next").event("SessionStart", json!({})).says("is off");
    agent.prompt("greenlatch status").refuses("is off").says("calc: missing");
    agent.prompt("greenlatch on").refuses("is on");
    agent.prompt("Go on.");
    agent.changes_code();
    agent.stop().refuses("missing");
    assert!(project.read(SWITCH).contains("theirs"));
}

#[test]
fn a_switch_file_that_cannot_be_read_is_named_and_kept() {
    let project = calc();
    project.write(SWITCH, "{\"guardEnabled\": fal");
    project.greenlatch(&["off"]).exits(2).says("config.json").says("line 1");
    assert_eq!(project.read(SWITCH), "{\"guardEnabled\": fal");
    let agent = Agent::unseen(&project, "a");
    agent.event("SessionStart", json!({})).says("config.json");
    agent.changes_code();
    agent.stop().refuses("missing");
}
