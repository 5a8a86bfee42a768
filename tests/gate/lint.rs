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

#[test]
fn a_pass_from_before_the_finding_does_not_make_it_due() {
    let project = linted("lint {file}");
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.append(SOURCE, "SMELL_new = 1\n").says("SMELL_new");
    agent.write("src/other.py", "A = 1\n").is_silent();
    agent.bash("pytest");
    agent.changes_code();
    agent.write("src/other.py", "A = 2\n").refuses("SMELL_new");
}

#[test]
fn a_fix_may_lie_in_another_file() {
    let project = linted("lint {file}");
    let linter =
        "#!/bin/sh\ngrep -q 'def helper' $1 && echo \"$1:1:1: X1 'helper' is never used\"\nexit 0";
    project.install("lint", linter);
    let agent = Agent::new(&project);
    agent.append(SOURCE, "def helper(): pass\n").says("never used");
    agent.bash("pytest");
    agent.write("src/config.py", "A = 1\n").refuses("never used");
    agent.write(".eslintrc.js", "module.exports = {};\n").is_silent();
    agent.write("src/other.py", "A = helper()\n").is_silent();
}

#[test]
fn findings_are_due_whenever_the_tests_let_the_agent_stop() {
    let project = linted("lint -r src");
    let agent = Agent::new(&project);
    agent.append(SOURCE, "SMELL_new = 1\n");
    project.greenlatch(&["run"]).exits(0);
    agent.stop().refuses("SMELL_new");

    let project = linted("lint {file}");
    let config = project.read("greenlatch.toml");
    project.write("greenlatch.toml", config.replace("[rules]", "stop_needs = 'partial'\n[rules]"));
    let agent = Agent::new(&project);
    agent.append(SOURCE, "SMELL_new = 1\n");
    agent.bash("pytest -k add");
    agent.stop().refuses("SMELL_new");
}

#[test]
fn a_known_linter_is_not_given_other_languages() {
    let project =
        calc_with("[rules]\ntest_first = 'off'\n[[linter]]\ncommand = 'ruff check {file}'");
    project.install("ruff", "#!/bin/sh\necho \"$2:1:1: E999 invalid syntax\"\nexit 1");
    let agent = Agent::new(&project);
    agent.write("src/menu.js", "let a;\n").is_silent();
    agent.write("src/menu.py", "let a;\n").says("invalid syntax");
}
