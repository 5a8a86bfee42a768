//! Stops at which the agent is not sent back: plan mode, an interrupt, and git's own doings.

use serde_json::json;

use super::test_first::{MUL, TEST_MUL};
use crate::support::calc::{CODE, SOURCE, TESTS, calc, calc_with};
use crate::support::{Agent, Project};

#[test]
fn plan_mode_passes_and_lets_nothing_off() {
    let project = calc_with("[gate]\nrun_on_stop = true");
    let agent = Agent::new(&project);
    let plans = || agent.event("Stop", json!({"permission_mode": "plan"}));
    plans().is_silent();
    agent.prompt("Do it.");
    agent.breaks_code();
    plans().passes().says("NOT VERIFIED (plan mode)");
    project.is("missing");
    agent.prompt("Go on.");
    agent.stop().refuses("test_add");
}

#[test]
fn the_turn_after_an_interrupt_passes_if_it_changes_nothing() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.breaks_code();
    agent.bash("pytest");
    agent.prompt("Stop. What does add do?");
    agent.bash("cat src/calc.py; awk 'BEGIN { system(\"true\") }'");
    agent.stop().passes().says("NOT VERIFIED (the work was interrupted)").says("test_add");
    agent.asks_to_run("git commit -am x").refuses("test_add");
    agent.prompt("Go on.");
    agent.stop().refuses("test_add");
    agent.prompt("No, wait: set a limit.");
    agent.changes_code();
    agent.stop().refuses("stale");
}

#[test]
fn a_prompt_of_the_hosts_is_no_interrupt() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.prompt("<task-notification>\n<status>completed</status>");
    agent.stop().refuses("missing");
}

/// The user has added a function and its test, and has run nothing.
fn with_the_users_draft() -> Project {
    let project = calc_with("");
    project.write(SOURCE, format!("{CODE}{MUL}"));
    project.write(TESTS, project.read(TESTS) + TEST_MUL);
    project
}

#[test]
fn going_back_to_a_commit_is_no_edit() {
    for line in ["git stash", "git checkout -- src tests", "git restore .", "git reset --hard"] {
        let project = with_the_users_draft();
        project.write("src/untracked.py", "A = 1\n");
        let agent = Agent::new(&project);
        agent.bash(line).is_silent();
        agent.stop().is_silent();
    }
}

#[test]
fn an_untracked_file_that_needs_what_git_took_away_calls_for_a_run() {
    for (path, text) in [("tests/test_mul.py", TEST_MUL), ("src/area.py", "from calc import mul\n")]
    {
        let stop_after = |line| {
            let project = with_the_users_draft();
            project.write(path, text);
            let agent = Agent::new(&project);
            agent.bash(line);
            agent.stop()
        };
        stop_after("git stash").refuses("missing");
        stop_after("git stash --include-untracked").is_silent();
    }
}

#[test]
fn what_a_stash_took_may_come_back_but_not_with_the_agents_changes() {
    let project = with_the_users_draft();
    let agent = Agent::new(&project);
    let stash_and_pop = || {
        agent.bash("git stash");
        agent.stop().is_silent();
        agent.prompt("Bring it back.");
        agent.bash("git stash pop");
        agent.stop()
    };
    stash_and_pop().is_silent();
    agent.prompt("Set a limit, and put it all away.");
    agent.changes_code();
    stash_and_pop().refuses("missing");
    agent.says("UNVERIFIED: no time").passes();
    agent.prompt("Put it away.");
    agent.bash("git stash");
    agent.stop().passes();
    agent.prompt("Bring it back.");
    agent.bash("git stash pop");
    agent.stop().refuses("missing");
}

#[test]
fn a_mixture_a_commit_of_its_own_and_an_edit_by_hand_need_a_run() {
    let ways: [&dyn Fn(&Agent); 4] = [
        &|agent| _ = agent.bash("git checkout -- src"),
        &|agent| _ = agent.bash("git stash && echo 'A = 1' > src/new.py"),
        &|agent| {
            agent.changes_code();
            agent.project.commit();
            agent.bash("git checkout -- .");
        },
        &|agent| {
            agent.bash("git checkout -- tests");
            agent.write(SOURCE, CODE);
        },
    ];
    for way in ways {
        let project = with_the_users_draft();
        let agent = Agent::new(&project);
        way(&agent);
        agent.stop().refuses("missing");
    }
}

#[test]
fn stashing_a_failing_test_is_told() {
    let project = calc();
    project.write(TESTS, project.read(TESTS) + TEST_MUL);
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.bash("git stash");
    agent.stop().passes().says("tests were failing").says(TESTS);
}

#[test]
fn failures_beyond_those_on_record_are_counted() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    let report = |tests: &mut dyn Iterator<Item = u32>, options: &str| {
        let cases: String =
            tests.map(|at| format!("<testcase name='t{at}'><failure/></testcase>")).collect();
        project.sh("sleep 0.05");
        project.write("../r.xml", format!("<testsuite>{cases}</testsuite>"));
        project.sh(&format!("greenlatch report {options} ../r.xml")).says("and 495 more");
    };
    report(&mut (0..500), "");
    report(&mut (0..500).rev(), "");
    report(&mut (250..251), "--partial");
    agent.stop().refuses("and 495 more");
    project.greenlatch(&["status"]).says("and 490 more");
}

#[test]
fn plan_mode_is_known_in_each_host_that_shows_it() {
    let project = calc();
    let transcript = project.home().join("transcript.jsonl");
    let stops = |host: &str, mode: &str| {
        let (payload, lines) = match host {
            "codex" => (
                json!({"hook_event_name": "Stop", "session_id": "session", "turn_id": "t", "transcript_path": transcript}),
                vec![
                    json!({"type": "event_msg", "payload": {"type": "task_started", "turn_id": "t", "collaboration_mode_kind": mode}}),
                ],
            ),
            "copilot" => (
                json!({"sessionId": "session", "transcriptPath": transcript}),
                vec![
                    json!({"type": "user.message", "data": {"agentMode": "plan"}}),
                    json!({"type": "session.mode_changed", "data": {"newMode": mode}}),
                ],
            ),
            _ => (
                json!({"hook": "event", "session": {"top": "session", "agent": mode},
                       "input": {"event": {"properties": {"part": {"type": "step-finish", "reason": "stop"}}}}}),
                Vec::new(),
            ),
        };
        let lines: Vec<_> = lines.iter().map(ToString::to_string).collect();
        std::fs::write(&transcript, lines.join("\n")).unwrap();
        project.pipe(&["hook", "--host", host, "--event", "agentStop"], payload.to_string())
    };
    Agent::new(&project).changes_code();
    for host in ["codex", "copilot", "opencode"] {
        stops(host, "plan").says("NOT VERIFIED (plan mode)");
        stops(host, "default").says("greenlatch (stop)");
    }
}
