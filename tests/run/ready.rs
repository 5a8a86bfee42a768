//! A suite that needs a service, and whose `test_sub` skips without it.

use crate::support::calc::{SUITE, calc_with};
use crate::support::{Agent, Project};

const READY: &str = "ready = 'probe'";
const CAUSE: &str = "can't run here: `probe` ended with status 2: no response";

/// The service is down while `~/down` exists.
fn with_service(keys: &str) -> Project {
    let project = calc_with(&format!("{keys}\n[rules]\ntest_first = 'off'"));
    project.sh("cp ~/bin/pytest ~/bin/scripted").exits(0);
    let script = r#"#!/bin/sh
if [ -e ~/down ]; then
    mkdir -p ~/copy && cp -R src tests ~/copy
    awk '/^def test_sub/ { print "@mark.skip" } 1' tests/test_calc.py > ~/copy/tests/test_calc.py
    cd ~/copy
fi
exec scripted "$@"
"#;
    project.install("pytest", script);
    let probe = "#!/bin/sh\ntouch ~/probed\n[ -e ~/down ] || exit 0\necho no response\nexit 2\n";
    project.install("probe", probe);
    project
}

#[test]
fn a_suite_that_is_not_ready_is_not_run_and_never_green() {
    let project = with_service(READY);
    project.greenlatch(&["run"]).exits(0);
    project.sh("touch ~/down").exits(0);
    for arguments in [
        &["run", "--suite", "calc"][..],
        &["run"],
        &["run", "--affected"],
        &["run", "--", "pytest"],
    ] {
        project.greenlatch(arguments).exits(1).says(CAUSE).never_says("collected");
        assert_eq!(project.is("incomplete")["reason"], CAUSE);
    }
    project.sh("rm ~/down").exits(0);
    project.greenlatch(&["run"]).exits(0);
}

#[test]
fn a_pass_from_before_the_key_was_set_does_not_stand() {
    let project = with_service("");
    project.sh("touch ~/down").exits(0);
    project.greenlatch(&["run"]).exits(0);
    project.write("greenlatch.toml", format!("{SUITE}{READY}"));
    project.greenlatch(&["run"]).exits(1).says(CAUSE);
}

#[test]
fn a_witnessed_run_counts_only_when_ready() {
    let project = with_service(READY);
    let agent = Agent::witnessed(&project, "bash");
    agent.changes_code();
    project.sh("touch ~/down").exits(0);
    agent.bash("pytest -k add").is_silent();
    project.sh("test ! -e ~/probed").exits(0);
    agent.bash("pytest").says(CAUSE);
    agent.stop().refuses(CAUSE).says("Start what the tests need");
    agent.asks_to_run("pytest && git commit -am x").refuses(CAUSE);
    agent.asks_to_run("greenlatch run && git commit -am x").is_silent();
    project.sh("rm ~/down").exits(0);
    agent.bash("pytest").is_silent();
    agent.stop().is_silent();
}

#[test]
fn a_failure_while_not_ready_is_red_and_names_the_cause() {
    let project = with_service(READY);
    let agent = Agent::witnessed(&project, "bash");
    agent.breaks_code();
    project.sh("touch ~/down").exits(0);
    agent.bash("pytest");
    agent.stop().refuses("test_add").says(CAUSE);
}

#[test]
fn the_hook_runs_no_ready_command_and_takes_no_pass_without_one() {
    let project = with_service(READY);
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("pytest").says("`ready` command was not run").says("`greenlatch run` counts");
    agent.stop().refuses("Run `greenlatch run`");
    project.sh("test ! -e ~/probed").exits(0);
    agent.bash("greenlatch run");
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn a_test_that_now_skips_is_named_and_tried_again() {
    const NAMED: &str = "not through an edit of the tests: test_sub";
    let project = with_service("");
    let agent = Agent::witnessed(&project, "bash");
    agent.bash("pytest");
    project.sh("touch ~/down").exits(0);
    for line in ["LIMIT = 1\n", "BUG_sub = 1\n"] {
        agent.append("src/calc.py", line).passes();
        agent.bash("pytest");
        project.greenlatch(&["check"]).exits(0).says(NAMED);
    }
    agent.asks_to_run("git commit -am x").passes().says(NAMED);
    project.sh("rm ~/down").exits(0);
    project.greenlatch(&["run"]).exits(1).says("failing").never_says(NAMED);
    agent.edit("src/calc.py", "BUG_sub = 1\n", "").passes();
    project.greenlatch(&["run"]).exits(0).never_says(NAMED);
    project.greenlatch(&["run"]).exits(0).never_says("collected");
}
