//! Suites that print no results, and are judged by their exit status.

use crate::support::calc::{CODE, SOURCE, TESTS, calc_with};
use crate::support::{Agent, Project};

const SCRIPT: &str =
    "#!/bin/sh\nif grep -q BUG src/calc.py; then echo 'the sum is off'; exit 1; fi\n";

fn home_made(command: &str) -> Project {
    let config = format!("[[suite]]\ncommand = '{command}'\n[rules]\ntest_first = 'off'\n");
    let project =
        Project::with(&[("greenlatch.toml", &config), (SOURCE, CODE), ("run-tests.sh", SCRIPT)]);
    project.sh("chmod +x run-tests.sh").exits(0);
    project
}

fn with_lint(command: &str, more: &str) -> Project {
    let project = calc_with(&format!("[[suite]]\nname = 'lint'\ncommand = '{command}'\n{more}"));
    let linter =
        "#!/bin/sh\nif grep -q UNUSED src/calc.py; then echo 'calc.py: unused'; exit 1; fi\n";
    project.install("ruff", linter);
    project.install("mypy", "#!/bin/sh\n");
    project.install("uv", "#!/bin/sh\nshift; exec \"$@\"\n");
    project
}

#[test]
fn a_home_made_script_is_red_or_green_however_it_is_typed() {
    let project = home_made("./run-tests.sh");
    let agent = Agent::witnessed(&project, "bash");
    for line in
        ["./run-tests.sh", "sh run-tests.sh 2>&1 | tail -1", "bash -c ./run-tests.sh; echo $?"]
    {
        agent.prompt("Go on.").passes();
        agent.breaks_code();
        agent.records(line, &["witnessed failed"]).is_silent();
        agent.stop().refuses("`./run-tests.sh`, by exit status alone").says("the sum is off");
        agent.write(SOURCE, &format!("{CODE}LINE = {line:?}\n")).passes();
        agent.records(line, &["witnessed passed"]).is_silent();
        agent.stop().is_silent();
        project.greenlatch(&["check"]).exits(0).says("by exit status alone");
    }
}

#[test]
fn a_status_that_we_did_not_see_ourselves_decides_nothing() {
    let project = home_made("./run-tests.sh");
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("./run-tests.sh").says("`greenlatch run` counts");
    agent.stop().refuses("greenlatch run");
    agent.bash("greenlatch run").passes();
    agent.stop().is_silent();
}

#[test]
fn silence_is_no_pass_of_a_runner_or_of_a_suite_that_showed_results() {
    let project = home_made("./run-tests.sh");
    project.install("pytest", "#!/bin/sh\n");
    project.install("python", "#!/bin/sh\n");
    project.write("test_calc.py", "def test_add():\n    assert False\n");
    for body in ["pytest >/dev/null", "python test_calc.py"] {
        project.write("run-tests.sh", format!("#!/bin/sh\n{body}\n"));
        project.greenlatch(&["run"]).exits(1).says("incomplete");
    }
    project.write("run-tests.sh", "#!/bin/sh\nprintf 'TAP version 13\\nok 1 - add\\n1..1\\n'\n");
    project.greenlatch(&["run"]).exits(0).says("1 test passed");
    project.write("run-tests.sh", SCRIPT);
    for _ in 0..2 {
        project.greenlatch(&["run"]).exits(1).says("has shown its tests' results before");
    }
}

#[test]
fn a_command_that_drops_the_status_or_runs_nothing_is_no_pass() {
    home_made("./run-tests.sh || true").greenlatch(&["run"]).exits(1).says("drops the exit status");
    let project = home_made("make test");
    project.install("make", "#!/bin/sh\necho \"make: 'test' is up to date.\"\n");
    project.greenlatch(&["run"]).exits(1).says("make ran nothing");
}

#[test]
fn a_check_is_witnessed_and_its_failure_is_no_failing_test() {
    for (command, more, line) in [
        ("ruff check .", "format = 'exit-code'", "ruff check . 2>&1 | tail -3"),
        ("uv run ruff check .", "format = 'exit-code'", "ruff check -q"),
        ("ruff check .", "", "uv run ruff check . >/dev/null"),
        ("mypy . && ruff check .", "format = 'exit-code'", "mypy . && ruff check ."),
        ("ruff check . && mypy .", "", "mypy .; ruff check ."),
    ] {
        let project = with_lint(command, more);
        let agent = Agent::witnessed(&project, "bash");
        agent.append(SOURCE, "# UNUSED\n").passes();
        agent.bash(&format!("pytest; {line}")).is_silent();
        agent.stop().refuses("`lint` is red");
        agent.append(SOURCE, "def mul(a, b):\n    return a * b\n").says("run `pytest`");
        agent.write(SOURCE, CODE).passes();
        agent.append(TESTS, "\n\ndef test_zero():\n    assert add(0, 0) == 0\n").passes();
        agent.bash(&format!("{line} && pytest")).is_silent();
        agent.stop().is_silent();
        project.is("green");
    }
}

#[test]
fn a_script_that_passes_over_a_failing_test_file_is_no_pass() {
    for (body, is_sound) in [
        ("sh tests/a.sh\nsh tests/z.sh", false),
        ("sh tests/a.sh || true", false),
        (r"find tests -name '*.sh' -exec sh {} \;", false),
        (r"find . -name '*.tmp' -exec rm {} \; && sh tests/a.sh", true),
        ("sh tests/a.sh | tee ../log", false),
        ("for t in tests/*.sh; do sh $t; done", false),
        ("set -e\nfor t in tests/*.sh; do sh $t; done", true),
        ("for t in tests/*.sh; do sh $t || exit 1; done", true),
        ("sh tests/a.sh || failed=1\nexit ${failed:-0}", true),
        ("sh tests/cleanup.sh || true\nsh tests/a.sh && sh tests/z.sh", true),
    ] {
        let project = home_made("./run-tests.sh");
        for name in ["a", "cleanup", "z"] {
            project.write(&format!("tests/{name}.sh"), "true\n");
        }
        project.write("run-tests.sh", format!("#!/bin/sh\n{body}\n"));
        let run = project.greenlatch(&["run"]);
        assert_eq!(run.text().contains("drops the exit status"), !is_sound, "{body}");
        run.exits((!is_sound).into());
    }
}
