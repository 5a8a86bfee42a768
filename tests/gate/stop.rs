use std::process::Stdio;

use serde_json::json;

use crate::support::calc::{CODE, SOURCE, calc, calc_with};
use crate::support::{Agent, Project};

#[test]
fn a_stop_is_refused_until_the_whole_suite_has_passed() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash("echo 'BUG_add = 1' >> src/calc.py").is_silent();
    agent.stop().refuses("missing").says("`pytest`").says("UNVERIFIED:");
    agent.bash("pytest").is_silent();
    agent.stop().refuses("test_add");
    agent.bash("pytest -k sub").is_silent();
    agent.stop().refuses("test_add");
    agent.edit(SOURCE, "BUG_add", "FIXED");
    agent.bash("pytest -k add");
    agent.stop().refuses("partial");
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn questions_docs_and_undone_edits_meet_silence() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash("cat src/calc.py | wc -l").is_silent();
    agent.stop().is_silent();
    agent.append("README.md", "More.\n").is_silent();
    agent.stop().is_silent();
    agent.changes_code();
    agent.write(SOURCE, CODE);
    agent.stop().is_silent();
}

#[test]
fn the_briefing_names_the_command_and_both_ways_out() {
    let project = calc();
    let start = Agent::unseen(&project, "a").event("SessionStart", json!({"source": "startup"}));
    start.says("`pytest`").says("QUESTION:").says("UNVERIFIED:").never_says("systemMessage");
}

#[test]
fn a_question_passes_and_settles_nothing() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.says("QUESTION: which limit?").passes().says("not verified yet");
    agent.prompt("One.");
    agent.stop().refuses("missing");
}

#[test]
fn unverified_passes_only_after_a_refusal_and_is_repeated_until_green() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.says("UNVERIFIED: no time").refuses("missing");
    agent.says("UNVERIFIED: no time").passes().says("\"NOT VERIFIED");
    agent.prompt("What does add do?");
    agent.stop().passes().says("NOT VERIFIED (from an earlier stop)");
    project.greenlatch(&["run"]).exits(0);
    agent.stop().is_silent();
}

#[test]
fn the_user_can_accept_what_was_left_unverified() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.stop().refuses("missing");
    agent.says("UNVERIFIED: no runner").passes();
    agent.prompt(" Greenlatch ACCEPT\n").refuses("Accepted");
    agent.prompt("Go on.");
    agent.stop().is_silent();
    project.is("missing");
}

#[test]
fn the_budget_ends_a_loop_and_only_a_person_refills_it() {
    let project = calc_with("[gate]\nmax_blocks = 2\n[rules]\ntest_first = \"off\"");
    let agent = Agent::new(&project);
    agent.changes_code();
    let first = agent.stop().refuses("missing").json()["reason"].as_str().unwrap().to_owned();
    agent.prompt(&format!("Stop hook feedback:\n{first}"));
    let repeat = agent.stop().refuses("missing").json();
    assert_eq!(repeat["reason"].as_str().unwrap().lines().count(), 1);
    agent.stop().passes().says("NOT VERIFIED (the limit");
    agent.prompt("Now more.");
    agent.changes_code();
    agent.stop().refuses("missing");
}

#[test]
fn a_resume_or_a_compaction_settles_nothing() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    for source in ["compact", "resume"] {
        agent.event("SessionStart", json!({"source": source}));
        agent.prompt("Go on.");
        agent.stop().refuses("missing");
    }
}

#[test]
fn workers_and_test_runs_in_the_background_let_a_stop_pass_but_a_server_does_not() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    let stop = |task| agent.event("Stop", json!({"background_tasks": [task]}));
    stop(json!({"type": "subagent", "status": "running"})).is_silent();
    stop(json!({"type": "shell", "status": "running", "command": "greenlatch run"})).is_silent();
    stop(json!({"type": "shell", "status": "running", "command": "npm run dev"}))
        .refuses("missing");
}

#[test]
fn old_failures_are_refused_once_and_new_ones_always() {
    let project = calc();
    project.write(SOURCE, format!("{CODE}BUG_sub = 1\n"));
    project.greenlatch(&["run"]).exits(1);
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("pytest");
    agent.stop().refuses("before you changed anything");
    agent.stop().passes().says("NOT VERIFIED").says("test_sub");
    agent.prompt("More.");
    agent.breaks_code();
    agent.bash("pytest");
    agent.stop().refuses("test_add");
    agent.stop().refuses("test_add");
}

#[test]
fn a_project_with_no_tests_gets_one_notice() {
    let project = Project::with(&[("app.py", "A = 1\n")]);
    let agent = Agent::new(&project);
    agent.append("app.py", "def double(x):\n    return x * 2\n").is_silent();
    agent.stop().passes().says("no tests were found");
    agent.prompt("More.");
    agent.append("app.py", "B = 2\n");
    agent.stop().is_silent();
}

#[test]
fn deleting_every_test_is_no_way_out() {
    let project =
        Project::with(&[("app.py", "A = 1\n"), ("test_app.py", "def test_a():\n    assert A\n")]);
    let agent = Agent::new(&project);
    agent.bash("rm test_app.py");
    agent.stop().refuses("missing");
}

#[test]
fn run_on_stop_runs_the_suite_and_keeps_its_output_out_of_the_reply() {
    let project = calc_with("[gate]\nrun_on_stop = true\n[rules]\ntest_first = \"off\"");
    let agent = Agent::new(&project);
    agent.breaks_code();
    assert_eq!(agent.stop().refuses("test_add").json()["decision"], "block");
    agent.edit(SOURCE, "BUG_add", "FIXED");
    agent.stop().is_silent();
    project.is("green");
}

#[test]
fn each_level_of_the_stop_rule() {
    let stops = |level: &str| {
        let project = calc_with(&format!("[rules]\ntest_first = \"off\"\nstop = \"{level}\""));
        let agent = Agent::new(&project);
        agent.changes_code();
        [agent.stop(), agent.stop()]
    };
    stops("off")[0].is_silent();
    stops("warn")[0].passes().says("NOT VERIFIED").never_says("additionalContext");
    let nudged = stops("nudge");
    nudged[0].refuses("missing");
    nudged[1].passes().says("NOT VERIFIED");
}

#[test]
fn a_slow_suite_may_stop_on_a_partial_pass() {
    let project = calc_with("stop_needs = \"partial\"\n[rules]\ntest_first = \"off\"");
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("pytest -k add");
    agent.stop().is_silent();
    project.is("partial");
}

#[test]
fn only_the_suites_whose_inputs_changed_are_demanded() {
    let project = calc_with(
        "paths = [\"src/**\", \"tests/**\"]\n[[suite]]\nname = \"web\"\ncommand = \"npm test\"\ndir = \"web\"\npaths = [\"web/**\"]\n[rules]\ntest_first = \"off\"",
    );
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.stop().refuses("`calc`").never_says("web");
    agent.bash("pytest");
    agent.stop().is_silent();
    project.is("missing");
}

#[test]
fn formatting_passes_the_stop_with_a_notice_and_check_stays_strict() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("pytest");
    project.install("black", "#!/bin/sh\nsed -i.bak 's/a + b/a+b/' $1 && rm $1.bak\n");
    agent.bash("black src/calc.py");
    agent.stop().passes().says("only the formatting");
    project.is("stale");
    agent.edit(SOURCE, "a+b", "b+a");
    agent.stop().refuses("stale");
}

#[test]
fn a_run_that_gave_up_at_an_old_failure_excuses_nothing() {
    let project = calc();
    project.write(SOURCE, format!("{CODE}BUG_add = 1\n"));
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.append(SOURCE, "BUG_sub = 1\n");
    agent.bash("pytest -x");
    agent.stop().refuses("without stopping");
    agent.stop().refuses("test_add");
}

#[test]
fn a_live_run_lets_a_stop_pass_with_a_notice_but_a_watcher_does_not() {
    let project = calc();
    let script = "#!/bin/sh\necho > ../go; cat ../go\n";
    project.install("pytest", script);
    project.sh("mkfifo ../go").exits(0);
    let agent = Agent::new(&project);
    let during = |arguments: &[&str]| {
        agent.changes_code();
        let mut run =
            project.command("greenlatch").args(arguments).stderr(Stdio::null()).spawn().unwrap();
        project.sh("cat ../go").exits(0);
        let stop = agent.stop();
        project.sh(": > ../go").exits(0);
        run.wait().unwrap();
        stop
    };
    during(&["run"]).passes().says("still going");
    during(&["run", "--", "pytest", "--looponfail"]).refuses("(stop)");

    let in_background =
        |line| agent.event("Stop", json!({"background_tasks": [{"command": line}]}));
    in_background("pytest -f").refuses("(stop)");
    in_background("pytest tests/test_watcher.py").is_silent();
}
