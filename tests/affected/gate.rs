//! What a stop, a commit and a push need.

use super::{config, passed};
use crate::support::calc::calc;
use crate::support::{Agent, Project};

const FILES: &[(&str, &str)] = &[
    ("calc.py", "def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n"),
    (
        "test_add.py",
        "import calc\n\n\ndef test_one():\n    assert calc.add(1, 2) == 3\n\n\ndef test_two():\n    assert calc.add(0, 0) == 0\n",
    ),
    (
        "test_both.py",
        "import calc\n\n\ndef test_both():\n    assert calc.sub(calc.add(1, 2), 2) == 1\n",
    ),
    ("test_sub.py", "import calc\n\n\ndef test_sub():\n    assert calc.sub(3, 2) == 1\n"),
];

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn the_agents_own_runs_add_up_and_a_push_needs_them_all() {
    for is_witnessed in [true, false] {
        let project = passed("pytest", FILES);
        let agent =
            if is_witnessed { Agent::witnessed(&project, "bash") } else { Agent::new(&project) };
        agent.edit("calc.py", "a + b", "b + a").passes();
        agent.stop().refuses("Run `pytest test_add.py test_both.py`");
        for short in [
            "test_sub.py",
            "test_add.py -k one",
            "test_add.py::test_one",
            "test_add.py -p no:warnings",
        ] {
            agent.bash(&format!("pytest {short}"));
        }
        agent.asks_to_run("git commit -am swap").refuses("0 of 2 affected test files passed");
        agent.bash("pytest -q test_add.py");
        agent.stop().refuses("1 of 2").says("Run `pytest test_both.py`");
        agent.bash("pytest test_both.py");
        agent.stop().is_silent();
        project.greenlatch(&["check"]).exits(1).says("partial").says("2 of 2 affected test files");
        agent.bash("git commit -qam swap").is_silent();
        agent.asks_to_run("git push").refuses("Run `pytest`");
        agent.asks_to_run("greenlatch run --affected && git push").refuses("Run `pytest`");
        agent.bash("pytest");
        agent.asks_to_run("git push").is_silent();
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_failure_is_run_again_until_it_passes() {
    let project = passed("pytest", FILES);
    let agent = Agent::witnessed(&project, "bash");
    agent.edit("calc.py", "a - b", "b - a").passes();
    agent.asks_to_run("greenlatch run --affected --list && git commit -am x").refuses("stale");
    agent.asks_to_run("greenlatch run --affected && git commit -am x").is_silent();
    project.greenlatch(&["run", "--affected"]).exits(1).says("2 failed");
    agent.stop().refuses("test_sub");
    agent.edit("calc.py", "b - a", "a - b").passes();
    agent.edit("calc.py", "a + b", "b + a").passes();
    project.greenlatch(&["run", "--affected", "--list"]).says("test_sub.py: is failing");
    agent.bash("greenlatch run --affected").is_silent();
    agent.stop().is_silent();
    let runs = project.runs();
    agent.bash("greenlatch run --affected").is_silent();
    assert_eq!(project.runs(), runs);
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn run_on_stop_runs_only_what_is_left() {
    let project = passed("pytest", FILES);
    project.write("greenlatch.toml", config("pytest") + "[gate]\nrun_on_stop = true\n");
    let agent = Agent::witnessed(&project, "bash");
    agent.edit("calc.py", "a + b", "b + a").passes();
    agent.bash("pytest test_add.py");
    agent.stop().is_silent();
    assert_eq!(project.is("partial")["suites"][0]["counts"]["passed"], 1);
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_new_test_that_its_file_does_not_collect_is_missed() {
    let project = passed("pytest", FILES);
    let agent = Agent::witnessed(&project, "bash");
    let more = "\n\nclass Zero:\n    def test_zero(self):\n        assert calc.sub(1, 1) == 0\n";
    agent.append("test_sub.py", more).passes();
    agent.bash("greenlatch run --affected");
    agent.stop().says("test_zero");
    agent.edit("test_sub.py", "class Zero", "class TestZero").passes();
    agent.bash("greenlatch run --affected");
    agent.stop().is_silent();
    project.is("partial");
}

#[test]
fn a_command_that_picks_no_tests_is_needed_whole() {
    let config = config("sh check.sh").replace("stop_needs", "format = 'exit-code'\nstop_needs");
    let project =
        Project::with(&[("check.sh", "true\n"), ("test_a.py", ""), ("greenlatch.toml", &config)]);
    let agent = Agent::new(&project);
    agent.write("a.py", "A = 1\n").passes();
    agent.stop().refuses("tests can't be picked").says("Run `sh check.sh`");
    project.greenlatch(&["run", "--affected", "--list"]).exits(0).says("all tests are needed");
    project.is("missing");
    project.greenlatch(&["run", "--affected"]).exits(0).says("green");
    project.greenlatch(&["run", "--list"]).exits(2).says("--affected");
    project.greenlatch(&["run", "--affected", "--", "true"]).exits(2);
}

#[test]
fn the_user_hears_of_the_setting_once_after_a_slow_run() {
    let project = calc();
    for (session, seconds, is_told) in [("a", 59, false), ("b", 75, true), ("c", 75, false)] {
        let summary = format!("#!/bin/sh\necho '.. [100%]'\necho '2 passed in {seconds}.00s'\n");
        project.install("pytest", &summary);
        let agent = Agent::named(&project, session);
        agent.changes_code();
        agent.bash("pytest");
        match is_told {
            true => _ = agent.stop().passes().says("took 75 s").says("stop_needs"),
            false => agent.stop().is_silent(),
        }
    }
}
