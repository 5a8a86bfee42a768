//! `make test` and its like count for what they really ran.

use crate::runners::languages::python;
use crate::support::calc::{CODE, SOURCE, calc};
use crate::support::{Agent, Project};

fn with_script(project: &Project, body: &str) {
    project.write("scripts/test", format!("#!/bin/sh\n{body}\n"));
    project.sh("chmod +x scripts/test").exits(0);
}

#[test]
fn a_script_counts_for_the_runner_that_it_starts() {
    let project = calc();
    let agent = Agent::witnessed(&project, "bash");
    for (body, passing) in [
        ("exec pytest \"$@\"", "witnessed passed"),
        ("pytest >/dev/null || true", "witnessed passed"),
        ("pytest -k add", "witnessed passed partial"),
        ("PYTEST_ADDOPTS='-k add' pytest", "witnessed passed partial"),
        (
            "echo 'LIMIT = 1' >> src/calc.py; command -v simple-phpunit && exit 9; pytest",
            "witnessed passed",
        ),
    ] {
        with_script(&project, body);
        for line in ["scripts/test | tail -1", "sh ./scripts/test >/dev/null"] {
            project.write(SOURCE, format!("{CODE}BUG_add = 1\n"));
            agent.records(line, &[&passing.replace("passed", "failed")]).is_silent();
            project.write(SOURCE, CODE);
            agent.records(line, &[passing]).is_silent();
        }
    }
}

#[test]
fn the_agent_hears_at_once_of_a_wrapper_that_shows_no_runner() {
    let project = calc();
    project.sh("pytest > ../green.log").exits(0);
    with_script(&project, "cat ../green.log");
    for agent in [Agent::witnessed(&project, "bash"), Agent::named(&project, "observed")] {
        agent.changes_code();
        agent
            .records("scripts/test", &[])
            .says("can't tell which tests")
            .says("`greenlatch run` counts");
        agent.stop().refuses("missing");
    }
}

#[test]
fn a_wrapper_that_runs_no_tests_meets_silence() {
    let project = calc();
    project.install("make", "#!/bin/sh\necho \"$PATH\"\n");
    let agent = Agent::witnessed(&project, "bash");
    for line in ["make build", "make check", "make latest", "cat tests/test_calc.py"] {
        agent.records(line, &[]).is_silent();
    }
    assert_eq!(agent.sees("make build-$USER").stdout, agent.sees("echo $PATH").stdout);
}

#[test]
fn a_command_that_another_hook_has_wrapped_is_seen_or_sent_elsewhere() {
    let project = calc();
    project.install("rtk", "#!/bin/sh\n\"$@\" >/dev/null && echo 'Pytest: fine'\n");
    let observed = Agent::named(&project, "observed");
    observed.changes_code();
    observed.records("rtk pytest", &[]).says("`greenlatch run` counts");
    observed.stop().refuses("greenlatch run").never_says("`pytest`");
    Agent::witnessed(&project, "bash").records("rtk pytest", &["witnessed passed"]).is_silent();
}

/// Each file makes its command run all of pytest.
const WRAPPERS: &[(&str, &str, &str)] = &[
    ("make test", "Makefile", "test:\n\t@python -m pytest -q\n"),
    ("make -s test", "Makefile", "test:\n\t-$(TOOLS)/pytest -q\n"),
    ("just test", "justfile", "test:\n    pytest -q\n"),
    ("task test", "Taskfile.yml", "version: '3'\ntasks:\n  test:\n    cmds: [pytest -q]\n"),
    ("mise run test:unit", "mise.toml", "[tasks.\"test:unit\"]\nrun = 'pytest -q'\n"),
    (
        "tox",
        "tox.ini",
        "[tox]\nno_package = true\n[testenv]\npass_env = *\nallowlist_externals = *\ncommands = {env:TOOLS}/pytest -q\n",
    ),
    (
        "nox",
        "noxfile.py",
        "import nox\n@nox.session(python=False)\ndef tests(session):\n    session.run('pytest', '-q')\n",
    ),
    (
        "hatch test .",
        "hatch.toml",
        "[envs.hatch-test]\ntype = 'virtual'\npath = '../tools'\nskip-install = true\ndependencies = []\n",
    ),
    ("composer test", "composer.json", r#"{"scripts": {"test": "pytest -q"}}"#),
    ("bash scripts/test.sh", "scripts/test.sh", "source $TOOLS/activate\npytest -q\n"),
];

#[test]
#[ignore = "needs make, just, task, mise, tox, nox, hatch and composer; .ci/run runs it"]
fn real_wrappers_count() {
    let settings =
        "export MISE_YES=1 COMPOSER_ALLOW_SUPERUSER=1 UV_OFFLINE=1; ln -sfn $TOOLS/.. ../tools";
    for (command, file, text) in WRAPPERS {
        let calc = python();
        calc.project.write(file, text);
        calc.project.write("greenlatch.toml", "[[suite]]\ncommand = 'pytest'\n");
        calc.project.sh("printf '.tox\\n.nox\\n' >> .gitignore").exits(0);
        let agent = Agent::witnessed(&calc.project, "bash");
        let session = "cd && echo 'export TOOLS=$(dirname $(which pytest))' | cat - env.sh > both";
        calc.project.sh(&format!("{session} && mv both env.sh")).exits(0);
        let line = format!("{settings}; {command} 2>&1 | tee ../shown | tail -1");
        for (body, expected) in [("a - b", "red"), ("a + b", "green")] {
            calc.edit(body);
            let (answer, check) = (agent.bash(&line), calc.project.check());
            assert_eq!(
                check["verdict"],
                expected,
                "{command}: {check} {}{}",
                answer.text(),
                calc.project.read("../shown")
            );
            answer.is_silent();
        }
        assert_eq!(calc.project.runs(), ["witnessed failed", "witnessed passed"], "{command}");
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_runner_past_the_shims_counts_only_if_all_of_it_is_shown() {
    let calc = python();
    // With no config, the script itself would be found as the suite.
    calc.project.write("greenlatch.toml", "[[suite]]\ncommand = 'pytest'\n");
    let agent = Agent::witnessed(&calc.project, "bash");
    let pytest = calc.project.sh("which pytest").stdout;
    for (ending, verdict) in [
        ("-k zero", "partial"),
        ("| grep -v FAILED", "incomplete"),
        ("; exit 1", "incomplete"),
        ("", "green"),
    ] {
        with_script(&calc.project, &format!("{} {ending}", pytest.trim()));
        let answer = agent.bash("scripts/test");
        calc.project.is(verdict);
        assert_eq!(answer.text().contains("does not count"), verdict == "incomplete", "{ending}");
    }
}

#[test]
#[ignore = "needs node; .ci/run runs it"]
fn a_script_that_is_named_a_test_and_only_checks_meets_silence() {
    let project = Project::with(&[
        ("greenlatch.toml", "[[suite]]\nname = 'npm'\ncommand = 'npm test'\n"),
        ("a.test.js", "require('node:test')('a', () => require('node:assert').ok(1));\n"),
        (
            "package.json",
            r#"{"scripts": {"test": "npm run test:api && npm run test:types && node --test",
            "test:api": "own-check", "test:types": "tsgo --noEmit", "test:lint": "eslint .",
            "test:other": "own-runner"}}"#,
        ),
    ]);
    for program in ["own-check", "tsgo", "eslint", "own-runner"] {
        project.install(program, "#!/bin/sh\n");
    }
    project.commit();
    let agent = Agent::witnessed(&project, "bash");
    for line in ["npm run test:lint", "npm run test:api", "node --test", "npm run test:types"] {
        agent.bash(line).is_silent();
    }
    project.is("green");
    Agent::named(&project, "observed").bash("npm run test:other").says("can't tell which tests");
}

#[test]
#[ignore = "needs node; .ci/run runs it"]
fn a_last_step_that_prints_no_results_counts_by_its_status() {
    let test = |name: &str| {
        format!(
            "const test = require('node:test');\ntest('{name}', (t) => t.assert.ok({name}));\nfunction {name}() {{}}\n"
        )
    };
    let project = Project::with(&[
        ("greenlatch.toml", "[[suite]]\nname = 'npm'\ncommand = 'npm test'\n"),
        ("a.test.js", &test("first")),
        ("b.test.js", &test("second")),
        (
            "package.json",
            r#"{"scripts": {"test": "node --test && npm run test:types", "test:types": "own-check"}}"#,
        ),
    ]);
    project.install("own-check", "#!/bin/sh\necho Checked.\n! test -e wrong.d.ts\n");
    project.commit();
    let agent = Agent::witnessed(&project, "bash");
    for line in ["node --test --test-name-pattern=first", "npm run test:types | tail -1"] {
        agent.bash(line).is_silent();
        assert_ne!(project.check()["verdict"], "green");
    }
    for line in
        ["node --test", "npm run test:types", "echo > c.js; node --test; npm run test:types"]
    {
        agent.bash(line).is_silent();
        project.is("green");
    }
    project.write("wrong.d.ts", "");
    agent.bash("node --test; npm run test:types");
    assert_ne!(project.check()["verdict"], "green");
}
