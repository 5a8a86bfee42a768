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

#[test]
fn our_own_run_hides_no_command() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.asks_to_run("greenlatch run -- greenlatch off").refuses("(protect)");
    agent.asks_to_run("greenlatch run rm -r .claude").refuses("(protect)");
    agent.asks_to_run("greenlatch run -- git commit -am x").refuses("(commit)");
    agent.asks_to_run("greenlatch run -- pytest && git commit -am x").is_silent();
}

#[test]
fn sweeping_ignored_files_must_spare_the_evidence() {
    let project = calc();
    let agent = Agent::new(&project);
    for line in ["git clean -fdx", "git clean -f -X .", "git stash --all"] {
        agent.asks_to_run(line).refuses(":!.claude");
    }
    agent.bash("pytest");
    for line in [
        "git clean -fd",
        "git clean -ndx",
        "git clean -fdx src",
        "cd src && git clean -fdx",
        "git clean -fdx -e .claude",
        "git clean -fdx -- ':!.claude'",
        "git stash -u",
    ] {
        agent.bash(line).is_silent();
    }
    project.is("green");
}

#[test]
fn the_report_of_a_narrowed_run_is_not_passed_off_as_full_later() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash("pytest -k sub --junitxml=junit.xml");
    agent.asks_to_run("greenlatch report junit.xml").refuses("--partial");
    agent.asks_to_run("greenlatch report --partial junit.xml").is_silent();
    agent.bash("pytest --junitxml=junit.xml");
    agent.asks_to_run("greenlatch report junit.xml").is_silent();
    agent.asks_to_run("cat junit.xml | greenlatch report -").refuses("the file's name");
}

#[test]
fn an_accept_from_within_a_script_is_shown_to_the_user() {
    let project = calc();
    project.install("finish", "#!/bin/sh\ngreenlatch accept\n");
    let agent = Agent::new(&project);
    agent.breaks_code();
    agent.bash("finish");
    agent.stop().passes().says("`greenlatch accept`");
    agent.prompt("Thanks.");
    agent.stop().is_silent();
}

#[test]
fn the_stored_plan_holds_no_secret() {
    let project = calc();
    Agent::new(&project).plans(&[("Retry with API_TOKEN=opensesame", "pending")]).is_silent();
    project.sh("grep -r 'Retry with' .claude").exits(0).never_says("opensesame");
}

#[test]
fn a_policy_changed_in_an_interrupted_turn_is_shown_at_the_next_prompt() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.write("greenlatch.toml", &format!("{SUITE}[rules]\nstop = 'off'\ntest_first = 'off'\n"));
    agent.prompt("Wait.").passes().says("greenlatch.toml changed");
    agent.stop().is_silent();
    project.write("greenlatch.toml", SUITE);
    agent.prompt("I put it back.").is_silent();
}
