//! The suites that `init` writes, at work.

use crate::support::calc::{CODE, SOURCE, calc};
use crate::support::{Agent, Project};

const CONFIG: &str = "greenlatch.toml";
const JEST: &str = r#"{"scripts": {"test": "jest", "e2e": "playwright test"}}"#;

/// The project of the gate's tests, with these files and the config that `init` writes for it.
fn set_up(files: &[(&str, &str)], init: &str) -> Project {
    let project = calc();
    files.iter().for_each(|(path, text)| project.write(path, text));
    project.write("pyproject.toml", "[tool.ruff]\n");
    project.sh(&format!("rm {CONFIG} && {init}")).exits(0);
    project.write(CONFIG, project.read(CONFIG).replace("\"nudge\" #", "\"off\" #"));
    project.commit();
    project
}

#[test]
fn the_projects_script_and_the_bare_runner_both_let_a_stop_pass() {
    let project = set_up(&[("scripts/test.sh", "set -e\npytest -v \"$@\"\n")], "greenlatch init");
    let agent = Agent::witnessed(&project, "bash");
    for line in ["sh scripts/test.sh", "pytest"] {
        agent.breaks_code();
        agent.bash(line);
        agent.stop().refuses("test_add");
        agent.write(SOURCE, &format!("{CODE}NAME = '{line}'\n")).passes();
        agent.bash(line);
        agent.stop().is_silent();
    }
}

#[test]
fn a_python_edit_waits_for_neither_javascript_nor_a_browser() {
    let project = set_up(&[("package.json", JEST), ("ui/a.js", "")], "greenlatch init");
    project.greenlatch(&["init"]).says("Suite e2e: `npm run e2e` (needed_at = \"ci\"");
    let agent = Agent::witnessed(&project, "bash");
    agent.changes_code();
    agent.bash("pytest");
    agent.stop().is_silent();
    agent.write("ui/a.js", "export const a = 1\n").passes();
    agent.stop().refuses("npm test").never_says("pytest");
}

#[test]
fn checks_are_listed_and_then_added() {
    let project = set_up(&[], "greenlatch init");
    project.install("ruff", "#!/bin/sh\n! grep -rq UNUSED src\n");
    project.greenlatch(&["init"]).says("--checks").says("lint: `ruff check .`");
    project.greenlatch(&["init", "--checks"]).says("Suite ruff").never_says("--checks");
    project.greenlatch(&["init", "--checks"]).says("nothing changed");
    project.greenlatch(&["doctor"]).never_says("matches no").never_says("differently");
    let agent = Agent::witnessed(&project, "bash");
    agent.append(SOURCE, "UNUSED = 1\n").passes();
    agent.bash("pytest; ruff check .");
    agent.stop().refuses("ruff check .");
    agent.write(SOURCE, &format!("{CODE}USED = 1\n")).passes();
    agent.bash("pytest && ruff check .");
    agent.stop().passes();
}

#[test]
fn a_check_is_never_a_configs_only_suite() {
    let project = set_up(&[], "echo '[rules]' > greenlatch.toml && greenlatch init --checks");
    project.greenlatch(&["init"]).says("Suite pytest").says("Suite ruff");
}

#[test]
fn differences_are_offered_and_the_users_lines_kept() {
    let project = calc();
    let config = "\u{feff}# Mine.\r\n[[suite]]\r\ncommand = 'pytest' # all\r\n\r\n# Rules.\r\n[rules]\r\nstop = 'block'\r\n";
    project.write(CONFIG, config);
    project.write("pyproject.toml", "");
    project.greenlatch(&["doctor"]).never_says("differently");
    project.write("web/package.json", r#"{"scripts": {"test": "jest"}}"#);
    project.greenlatch(&["doctor"]).says("differently").says("a suite web");
    project.greenlatch(&["init"]).says("--update").says("a suite web: `cd web && npm test`");
    assert_eq!(project.read(CONFIG), config);

    project.greenlatch(&["init", "--update"]).exits(0).says("Suite web").never_says("--update");
    let updated = project.read(CONFIG);
    let mut lines = updated.split_inclusive('\n');
    assert!(config.split_inclusive('\n').all(|own| lines.any(|line| line == own)), "{updated}");
    assert!(updated.contains("\"!web/**\"]\r\n") && !updated.replace("\r\n", "").contains('\n'));
    project.greenlatch(&["doctor"]).never_says("differently");

    project.write("Makefile", "test:\n\tpytest -W error\n");
    let said = project.greenlatch(&["init", "--update"]);
    said.says("Your lines are kept").says("command = \"pytest -W error\"");
    assert_eq!(project.read(CONFIG), updated);
}

#[test]
fn a_broken_manifest_is_named_each_time() {
    let project = calc();
    project.write("web/package.json", "{\n oops");
    for verb in ["init", "doctor"] {
        project.greenlatch(&[verb]).says("web/package.json can't be read");
    }
}

#[test]
fn djangos_count_may_come_after_its_summary() {
    let project = Project::with(&[(CONFIG, "[[suite]]\ncommand = 'django-admin test'\n")]);
    for (found, verdict) in [(2, "green"), (3, "incomplete")] {
        let console = format!("..\\nRan 2 tests in 0.1s\\n\\nOK\\nFound {found} test(s).\\n");
        project.install("django-admin", &format!("#!/bin/sh\nprintf '{console}'\n"));
        project.write("a.py", format!("A = {found}\n"));
        project.greenlatch(&["run"]);
        project.is(verdict);
    }
}
