use crate::support::calc::{CODE, SOURCE, calc_with};
use crate::support::{Agent, Project};

fn linted(command: &str) -> Project {
    let project = calc_with(&format!(
        "[rules]\ntest_first = \"off\"\n[[linter]]\ncommand = \"{command}\"\npaths = [\"**/*.py\"]"
    ));
    let linter = r#"#!/bin/sh
! grep -Hn SMELL "$@" | sed -E 's/^([^:]*:[0-9]+):.*(SMELL[a-z_]*).*/\1:1: X100 \2 found/' | grep ."#;
    project.install("lint", linter);
    project.write(SOURCE, format!("{CODE}SMELL_old = 1\n"));
    project
}

#[test]
fn new_findings_wait_for_green_and_then_come_first() {
    let project = linted("lint {file}");
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.append(SOURCE, "SMELL_new = 1\n").passes().says("SMELL_new").never_says("SMELL_old");
    let stored: serde_json::Value =
        serde_json::from_str(&project.read(".claude/tdd-guard/data/lint.json")).unwrap();
    assert_eq!((&stored["errorCount"], &stored["issues"][0]["file"]), (&1.into(), &SOURCE.into()));
    agent.write("src/other.py", "A = 1\n").is_silent();
    agent.bash("pytest");
    agent.write("src/other.py", "A = 2\n").refuses("SMELL_new");
    agent.stop().refuses("(lint)");
    agent.edit(SOURCE, "SMELL_new", "CLEAN").is_silent();
    agent.write("src/other.py", "A = 2\n").is_silent();
}

#[test]
fn a_fix_through_the_shell_is_seen() {
    let project = linted("lint {file}");
    let agent = Agent::new(&project);
    agent.append(SOURCE, "SMELL_new = 1\n");
    agent.bash("grep -v SMELL_new src/calc.py > ../clean; cp ../clean src/calc.py");
    agent.changes_code();
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn a_whole_project_linter_runs_after_green() {
    let project = linted("lint -r src");
    let agent = Agent::new(&project);
    agent.append(SOURCE, "SMELL_new = 1\n").is_silent();
    agent.bash("pytest").passes().says("SMELL_new").never_says("SMELL_old");
    agent.stop().refuses("SMELL_new");
    agent.edit(SOURCE, "SMELL_new", "CLEAN").is_silent();
    agent.bash("pytest").is_silent();
    agent.stop().is_silent();
}

#[test]
fn a_missing_linter_is_a_notice() {
    let project = linted("no-such-linter {file}");
    let agent = Agent::new(&project);
    agent.append(SOURCE, "SMELL_new = 1\n").passes().says("systemMessage").says("not found");
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn a_files_name_stays_a_name() {
    let project = linted("lint '{file}'");
    Agent::new(&project).write("src/a $(touch hit) 'b.py", "SMELL = 1\n").says("SMELL");
    assert!(!project.path("hit").exists());
}
