//! A run stands for a suite only if it does all that the suite's command does, at least as strictly.

use crate::runners::languages::python;
use crate::runners::with_node;
use crate::support::calc::calc;
use crate::support::{Agent, Project};

const FULL: &str = "witnessed passed";
const PARTIAL: &str = "witnessed passed partial";

/// Its `test_add` fails while the file `~/failing` exists, unless `LAX` is set.
fn with_switch() -> Project {
    let project = calc();
    let setup = "cp ~/bin/pytest ~/bin/scripted && mkdir ~/red && cp -R src tests ~/red";
    project.sh(&format!("{setup} && echo BUG_add >> ~/red/src/calc.py")).exits(0);
    let script =
        "#!/bin/sh\n[ -e ~/failing ] && [ -z \"$LAX\" ] && cd ~/red\nexec scripted \"$@\"\n";
    project.install("pytest", script);
    project
}

/// Its suite is `command`, in which `ruff` and `tsc` fail while a file of that name is at home.
fn with_steps(command: &str) -> Project {
    let project = calc();
    let config = format!("[[suite]]\ncommand = '{command}'\n[rules]\ntest_first = 'off'\n");
    project.write("greenlatch.toml", config);
    for tool in ["ruff", "tsc"] {
        project.install(tool, &format!("#!/bin/sh\n[ ! -e ~/{tool} ] || ! echo 'line too long'\n"));
    }
    project
}

#[test]
fn a_variable_of_the_line_counts_and_one_of_the_session_does_not() {
    let project = calc();
    project.write("scripts/test", "#!/bin/sh\nexport NO_COLOR=1\n[ $1 ] && export $1=1\npytest\n");
    project.sh("chmod +x scripts/test").exits(0);
    let agent = Agent::witnessed(&project, "bash");
    project
        .sh("cd && echo 'export DATABASE=test' | cat - env.sh > both && mv both env.sh")
        .exits(0);
    for line in [
        "pytest",
        "DATABASE=test CI=1 pytest",
        "export VIRTUAL_ENV=/venv PATH=/venv/bin:$PATH; unset PYTHONHOME; pytest",
        "scripts/test",
    ] {
        agent.records(line, &[FULL]).is_silent();
    }
    for line in [
        "SKIP_SLOW=1 pytest",
        "DATABASE=none pytest",
        "unset DATABASE; pytest",
        "scripts/test SKIP_SLOW",
        "SKIP_SLOW=1 scripts/test",
    ] {
        agent.records(line, &[PARTIAL]);
    }
    agent.changes_code();
    agent.records("SKIP_SLOW=1 greenlatch run", &["run passed partial"]);
    agent.stop().refuses("SKIP_SLOW");
    agent.records("NO_COLOR=1 greenlatch run", &["run passed"]);
    agent.stop().is_silent();
}

#[test]
fn a_laxer_pass_closes_no_failure() {
    let project = with_switch();
    for agent in [Agent::witnessed(&project, "bash"), Agent::named(&project, "observed")] {
        agent.changes_code();
        agent.bash("pytest");
        project.sh("touch ~/failing").exits(0);
        agent.bash("pytest");
        agent.bash("LAX=1 pytest");
        project.is("red");
        project.sh("rm ~/failing").exits(0);
        agent.bash("pytest -q");
        assert!(project.is("green").to_string().contains("flaky"));
    }
}

#[test]
fn a_failure_under_an_added_check_needs_a_pass_with_it() {
    let project = with_switch();
    let agent = Agent::witnessed(&project, "bash");
    for (line, then) in [("pytest -W error", "red"), ("DATABASE=wrong pytest", "green")] {
        agent.changes_code();
        project.sh("touch ~/failing").exits(0);
        agent.bash(line);
        project.sh("rm ~/failing").exits(0);
        agent.bash("pytest");
        let check = project.is(then).to_string();
        assert_eq!(
            (check.contains("(with `-W error`)"), check.contains("flaky")),
            (then == "red", false)
        );
        agent.bash(line);
        project.is("green");
    }
}

#[test]
fn an_edit_and_a_plain_pass_do_not_close_it_either() {
    let project = with_switch();
    let agent = Agent::witnessed(&project, "bash");
    agent.changes_code();
    project.sh("touch ~/failing").exits(0);
    agent.bash("pytest -W error");
    project.sh("rm ~/failing").exits(0);
    agent.changes_code();
    agent.bash("pytest");
    agent.asks_to_run("git commit -am x").refuses("(with `-W error`)");
    agent.stop().refuses("(with `-W error`)");
    agent.bash("pytest -W error -k add");
    agent.asks_to_run("git commit -am x").is_silent();
    agent.stop().is_silent();
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_module_that_only_python_m_finds_is_still_missing() {
    let project = Project::with(&[
        ("greenlatch.toml", "[[suite]]\ncommand = 'pytest'\n[rules]\ntest_first = 'off'\n"),
        ("rates.py", "RATE = 2\n"),
        ("tests/test_a.py", "def test_a():\n    assert 1 + 1 == 2\n"),
    ]);
    let agent = Agent::witnessed(&project, "bash");
    let test = "import rates\n\n\ndef test_b():\n    assert rates.RATE == 2\n";
    agent.write("tests/test_b.py", test).passes();
    agent.bash("pytest");
    for line in ["python3 -m pytest", "PYTHONPATH=. pytest"] {
        agent.bash(line);
        project.is("red");
    }
    agent.append("rates.py", "MORE = 1\n");
    agent.bash("python3 -m pytest");
    agent.stop().refuses("on the import path");
    agent.write("pytest.ini", "[pytest]\npythonpath = .\n");
    agent.bash("pytest");
    agent.stop().is_silent();

    agent.edit("rates.py", "2", "3");
    agent.bash("pytest");
    agent.edit("rates.py", "3", "1 + 1");
    agent.bash("python3 -m pytest");
    agent.stop().is_silent();
}

#[test]
fn the_steps_of_a_command_add_up_and_a_build_must_come_first() {
    let project = with_steps("ruff check . && tsc && pytest");
    let agent = Agent::witnessed(&project, "bash");
    for (line, verdict) in [
        ("pytest", "partial"),
        ("ruff check . && tsc && pytest", "green"),
        ("tsc; pytest | tail -1; ruff check .", "green"),
        ("ruff check . && pytest && tsc", "partial"),
    ] {
        agent.changes_code();
        agent.bash(line).is_silent();
        project.is(verdict);
    }
    agent.stop().refuses("run without the suite's step `ruff check .`");
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn a_step_that_fails_is_red_and_is_named() {
    for command in ["ruff check . && pytest", "pytest && ruff check ."] {
        let project = with_steps(command);
        let (witnessed, observed) =
            (Agent::witnessed(&project, "bash"), Agent::named(&project, "observed"));
        for (agent, line) in
            [(&witnessed, command), (&observed, command), (&observed, "greenlatch run")]
        {
            agent.changes_code();
            project.sh("touch ~/ruff").exits(0);
            agent.bash(line);
            agent.bash("pytest");
            assert_eq!(project.is("red")["failing"][0], "the step `ruff check .`", "{line}");
            project.sh("rm ~/ruff").exits(0);
            agent.bash(line);
            project.is("green");
        }
    }
}

#[test]
fn a_lint_that_is_no_step_of_the_suite_may_fail() {
    let project = with_steps("ruff check . && pytest");
    let agent = Agent::witnessed(&project, "bash");
    agent.bash("ruff check . && pytest");
    project.sh("touch ~/ruff").exits(0);
    agent.records("ruff check --select ALL .", &[]).is_silent();
    project.is("green");
}

#[test]
#[ignore = "needs npm and vitest; .ci/run runs it"]
fn the_steps_of_a_package_script_add_up() {
    let scripts =
        r#"{"scripts": {"lint": "node --check add.mjs", "test": "npm run lint && vitest run"}}"#;
    let tests = "import { test } from 'vitest';\ntest('adds', () => {});\n";
    let project = with_node(&[("package.json", scripts), ("add.mjs", ""), ("a.test.mjs", tests)]);
    let agent = Agent::witnessed(&project, "bash");
    for (source, line, verdict) in [
        ("1", "npx vitest run", "partial"),
        ("2", "npm run lint && npx vitest run", "green"),
        ("(", "npm run lint; npx vitest run", "red"),
        (")", "npm test", "red"),
    ] {
        project.write("add.mjs", source);
        agent.bash(line).is_silent();
        let check = project.is(verdict).to_string();
        assert_eq!(check.contains("the step `"), verdict == "red", "{check}");
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_selector_in_the_config_is_partial_and_our_own_run_undoes_it() {
    let calc = python();
    calc.project.write("pytest.ini", "[pytest]\naddopts = --lf -ra\n");
    let agent = Agent::witnessed(&calc.project, "bash");
    agent.write("other.py", "").passes();
    agent.bash("pytest");
    agent.stop().refuses("`--lf` in addopts").says("greenlatch run");
    agent.bash("greenlatch run");
    calc.project.is("green");
}

#[test]
fn a_suite_that_reads_its_variables_from_a_file_is_met_by_its_own_command() {
    let project = with_steps(". ./test.env && pytest");
    project.write("test.env", "export DATABASE=test\n");
    Agent::witnessed(&project, "bash").bash(". ./test.env && pytest").is_silent();
    project.is("green");
}

#[test]
fn a_pythonpath_that_an_editable_install_has_anyway_changes_nothing() {
    let project = calc();
    let agent = Agent::witnessed(&project, "bash");
    let run = |path| agent.bash(&format!("VIRTUAL_ENV=$PWD/.venv PYTHONPATH={path} pytest"));
    let packages = ".venv/lib/python3.12/site-packages";
    project.sh(&format!("mkdir -p {packages} && echo '*' > .venv/.gitignore")).exits(0);
    run("src");
    project.is("partial");
    project.sh(&format!("echo $PWD/src > {packages}/calc.pth")).exits(0);
    run("lib:src");
    project.is("partial");
    run("./src");
    project.is("green");
}

#[test]
fn on_the_same_content_a_pass_in_another_order_closes_no_failure() {
    let project = with_switch();
    let agent = Agent::witnessed(&project, "bash");
    let fails = || {
        project.sh("touch ~/failing").exits(0);
        agent.bash("pytest");
        project.sh("rm ~/failing").exits(0);
    };
    agent.changes_code();
    fails();
    for line in ["pytest --ff", "pytest -n 2", "PYTHONHASHSEED=0 pytest"] {
        agent.bash(line);
        project.is("red");
    }
    agent.bash("pytest -x --tb=short");
    project.is("green");

    fails();
    agent.changes_code();
    agent.bash("pytest -n 2");
    agent.stop().is_silent();
}

#[test]
fn a_comment_needs_a_new_run_only_where_the_suite_lints() {
    for (command, is_needed) in [("ruff check && pytest", true), ("tsc && pytest", false)] {
        let project = with_steps(command);
        let agent = Agent::witnessed(&project, "bash");
        agent.bash(command);
        agent.append(crate::support::calc::SOURCE, "# Why.\n");
        let stop = agent.stop();
        if is_needed {
            stop.refuses("stale")
        } else {
            stop.passes()
        };
    }
}

#[test]
fn python_m_stands_for_pytest_only_where_that_finds_the_code() {
    let project = calc();
    project.install("python", "#!/bin/sh\nshift; exec \"$@\"\n");
    project.write("rates.py", "RATE = 2\n");
    project.write(
        "tests/test_rates.py",
        "import rates\n\n\ndef test_rate():\n    assert rates.RATE == 2\n",
    );
    let agent = Agent::witnessed(&project, "bash");
    agent.records("python -m pytest", &[PARTIAL]);
    project.write("conftest.py", "");
    agent.records("python -m pytest", &[FULL]);
}

#[test]
fn a_known_failure_does_not_excuse_a_missed_floor() {
    for (after, verdict) in [
        ("ERROR: Coverage for lines (5%) does not meet global threshold (9%)", "red"),
        ("", "green"),
    ] {
        let config = "[[suite]]\ncommand = 'node --test'\nknown_failures = ['old']\n";
        let project = Project::with(&[("greenlatch.toml", config)]);
        let tap = "TAP version 13\nok 1 - new\nnot ok 2 - old\n1..2\n# tests 2\n# pass 1\n# fail 1\n# duration_ms 1";
        project.install("node", &format!("#!/bin/sh\necho '{tap}\n{after}'\nexit 1\n"));
        project.greenlatch(&["run"]);
        project.is(verdict);
    }
}

#[test]
fn a_test_that_failed_only_in_another_folder_is_not_flaky() {
    let project = with_switch();
    let agent = Agent::witnessed(&project, "bash");
    agent.changes_code();
    project.sh("touch ~/failing").exits(0);
    agent.bash("cd tests && pytest");
    project.is("red");
    project.sh("rm ~/failing").exits(0);
    agent.bash("pytest");
    project.is("green");
    agent.stop().is_silent();
}
