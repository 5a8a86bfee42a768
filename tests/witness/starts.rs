//! However a run is typed, it is recorded once, with its true result.

use serde_json::json;

use super::in_both_shells;
use crate::support::Agent;
use crate::support::calc::{CODE, SOURCE, SUITE, calc};

in_both_shells!(
    every_way_to_start_a_run_counts,
    a_run_is_of_the_content_at_its_own_start,
    the_real_arguments_and_variables_decide_the_scope,
    the_users_alias_and_function_keep_working,
    a_suite_of_several_commands_adds_up,
);

const LINES: &[&str] = &[
    "pytest",
    "pytest | grep -c nothing",
    "pytest 2>&1 | tail -1; git status | head -1",
    "pytest > /dev/null 2>&1",
    "pytest >> ../log || true",
    "out=$(pytest); echo done",
    "echo \"$(pytest | wc -l) lines\"",
    "for n in 1; do pytest | tail -1; done",
    "if pytest >/dev/null; then echo '9 passed in 1s'; fi",
    "(cd src; cd ..; pytest; echo end) | tail -1",
    "pytest >/dev/null & wait",
    "check() { pytest \"$@\" | tail -1; }; check",
    "time pytest >/dev/null",
    "timeout 60 pytest | tail -1",
    "env LC_ALL=C pytest | tail -1",
    "PAGER='less -R' LANG=C pytest | tail -1",
    "command pytest | tail -1",
    "nohup pytest >/dev/null 2>&1",
    "exec pytest >/dev/null",
    "~/bin/pytest | tail -1",
    "\"$HOME/bin/pytest\" | tail -1",
    "../home/bin/pytest | tail -1",
    "runner=pytest; $runner | tail -1",
    "true && cat README.md | grep -q calc && pytest | tail -1",
    "set -eux; pytest | tail -1",
    "bash -c 'pytest | tail -1'",
    "bash -c '~/bin/pytest >/dev/null'",
    "sh -c 'pytest | tail -1'",
    "echo -v | xargs pytest | tail -1",
];

fn every_way_to_start_a_run_counts(shell: &'static str) {
    let project = calc();
    let agent = Agent::witnessed(&project, shell);
    for (number, line) in LINES.iter().enumerate() {
        project.write(SOURCE, format!("{CODE}BUG_add = {number}\n"));
        agent.records(line, &["witnessed failed"]).is_silent();
        project.write(SOURCE, format!("{CODE}LIMIT = {number}\n"));
        agent.records(line, &["witnessed passed"]).is_silent();
        project.is("green");
    }
    assert_eq!(project.test_json()["greenlatch"]["via"], "witnessed");
    project.greenlatch(&["log"]).says("2 passed [witnessed]");
}

fn a_run_is_of_the_content_at_its_own_start(shell: &'static str) {
    let project = calc();
    let agent = Agent::witnessed(&project, shell);
    agent.records("echo 'BUG_add = 1' >> src/calc.py && pytest | tail -1", &["witnessed failed"]);
    agent.records("git stash -q; pytest | tail -1; git stash pop -q", &["witnessed passed"]);
    agent.stop().refuses("test_add");
    agent.records("sed -i s/BUG_add/LIMIT/ src/calc.py && pytest | tail -1", &["witnessed passed"]);
    agent.stop().passes().never_says("NOT VERIFIED");
    agent.records("pytest | tail -1; echo 'BUG_sub = 1' >> src/calc.py", &["witnessed passed"]);
    agent.stop().refuses("stale");
}

fn the_real_arguments_and_variables_decide_the_scope(shell: &'static str) {
    let project = calc();
    project.write("../filter.sh", "export PYTEST_ADDOPTS='-k add'\n");
    let agent = Agent::witnessed(&project, shell);
    for line in [
        "pytest -k add | tail -1",
        "pytest $(echo -k add)",
        "PYTEST_ADDOPTS='-k add' pytest",
        "PYTEST_ADDOPTS='-p other' pytest",
        "source ../filter.sh; pytest",
    ] {
        agent.records(line, &["witnessed passed partial"]);
    }
    agent.records("pytest $(echo -v)", &["witnessed passed"]);

    project.install("check-all", "#!/bin/sh\npytest\n");
    project.write("greenlatch.toml", "[[suite]]\ncommand = 'SLOW=1 check-all'\n");
    let agent = Agent::witnessed(&project, shell);
    agent.records("SLOW=1 check-all >/dev/null", &["witnessed passed"]);
    for line in ["check-all", "SLOW=1 ONLY=add check-all", "export ONLY=add; SLOW=1 check-all"] {
        agent.records(line, &["witnessed passed partial"]);
    }
}

fn the_users_alias_and_function_keep_working(shell: &'static str) {
    let project = calc();
    let agent = Agent::witnessed(&project, shell);
    let expands = if shell == "bash" { "shopt -s expand_aliases" } else { ":" };
    let aliased = format!("{expands}; alias pytest='pytest -k add'\neval 'pytest | tail -1'");
    agent.records(&aliased, &["witnessed passed partial"]);
    let function = "pytest() { echo mine; command pytest \"$@\" >/dev/null; }; pytest";
    agent.records(function, &["witnessed passed"]);
    assert_eq!(agent.sees(function).stdout, "mine\n");
}

fn a_suite_of_several_commands_adds_up(shell: &'static str) {
    let project = calc();
    project.install("prepare", "#!/bin/sh\ntest ! -e broken\n");
    let command = "prepare && pytest -k add && pytest -k sub";
    project.write("greenlatch.toml", format!("[[suite]]\ncommand = '{command}'\n"));
    let agent = Agent::witnessed(&project, shell);
    let piped = "prepare; pytest -k add | tail -1; pytest -k sub | tail -1";
    agent.records(piped, &["witnessed passed partial", "witnessed passed"]).is_silent();
    assert_eq!(project.is("green")["suites"][0]["counts"]["passed"], 2);

    project.write("broken", "");
    agent.bash(piped);
    project.is("red");
    project.sh("rm broken; echo 'LIMIT = 1' >> src/calc.py");
    agent.bash("prepare; pytest -k add; echo 'LIMIT = 2' >> src/calc.py; pytest -k sub");
    project.is("partial");
}

#[test]
fn a_glob_in_the_suites_command_is_met_by_its_files() {
    let project = calc();
    project.write("tests/test_more.py", "");
    project.write("greenlatch.toml", SUITE.replace("pytest", "pytest tests/test_*.py"));
    let agent = Agent::witnessed(&project, "bash");
    agent.records("pytest tests/test_*.py >/dev/null", &["witnessed passed"]);
    agent.records("pytest tests/test_c*.py >/dev/null", &["witnessed passed partial"]);
}

#[test]
fn a_run_in_the_background_is_left_to_record_itself() {
    let project = calc();
    let agent = Agent::witnessed(&project, "bash");
    agent.changes_code();
    let input = json!({"command": "pytest | tail -1", "run_in_background": true});
    agent.uses("Bash", input, || ("PostToolUse", json!({"backgroundTaskId": "b1"}))).is_silent();
    agent.sees("pytest | tail -1");
    agent.stop().is_silent();
}

#[test]
fn a_run_that_got_past_the_witness_is_still_observed() {
    let project = calc();
    project.sh("mkdir '../my bin' && cp ~/bin/pytest '../my bin'").exits(0);
    let agent = Agent::witnessed(&project, "bash");
    agent.records("'../my bin/pytest'", &["observed passed"]);
    agent.records("sleep 0 & '../my bin/pytest'", &["observed passed"]);
    agent.records("greenlatch run -- pytest", &["run passed"]);
    agent.breaks_code();
    let both = "pytest -k sub; '../my bin/pytest'";
    agent.bash(both);
    project.is("red");
}

#[test]
fn a_command_that_was_of_no_use_is_not_asked_for_again() {
    let project = calc();
    let report = "report = 'build/*.xml'\n[rules]\ntest_first = 'off'\n";
    project.write("greenlatch.toml", format!("[[suite]]\ncommand = 'gradle test'\n{report}"));
    project.write(".gitignore", "build\n");
    let keeps_its_report = "#!/bin/sh\ncase \"$*\" in *--rerun*) rm -rf build; esac\n\
        [ -d build ] || { mkdir build; echo '<testsuite><testcase name=\"a\"/></testsuite>' > build/a.xml; }\n\
        echo BUILD SUCCESSFUL\n";
    project.install("gradle", keeps_its_report);
    for agent in [Agent::witnessed(&project, "bash"), Agent::named(&project, "observed")] {
        project.sh("gradle test").exits(0);
        agent.changes_code();
        agent.bash("gradle test").says("`greenlatch run` counts").never_says("`gradle test`");
        agent.stop().refuses("greenlatch run").never_says("gradle test");
        agent.bash("greenlatch run").is_silent();
        agent.stop().is_silent();
    }
}

#[test]
fn the_log_tells_why_a_command_was_not_counted() {
    let project = calc();
    let agent = Agent::witnessed(&project, "bash");
    agent.sees("export GREENLATCH_LOG=~/why.log; pytest -k add; pytest --version");
    project.sh("cat ~/why.log").says("filtered by `-k`").says("no test run");
}
