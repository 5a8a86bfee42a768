//! Which suites a command line runs, and how much of them.

mod builds;
mod runners;
mod scripts;
mod strictness;

use greenlatch_model::command::Action;
use greenlatch_model::run::Scope;

use super::fixture::{Fixture, described};

const FULL: &str = "s full";
const PARTIAL: &str = "s partial";
const NO_TEST: &str = "";

#[test]
fn launchers_are_seen_through() {
    Fixture::new("pytest")
        .covers(
            FULL,
            &[
                "python -m pytest -q",
                "python3.12 -u -W error -mpytest",
                ".venv/bin/pytest",
                ".venv/bin/python -m pytest",
                "uv run --with pytest-cov --frozen pytest -x",
                "uv run -m pytest",
                "poetry run python -m pytest",
                "coverage run --source src -m pytest",
                "python -m coverage run -m pytest",
                "conda run -n dev pytest",
                "source .venv/bin/activate && timeout 60 env CI=1 pytest 2>&1 | tail -20",
                "bash -c 'pytest -q'",
                "cd src && cd .. && pytest",
            ],
        )
        .covers(
            NO_TEST,
            &[
                "echo pytest",
                "pip install pytest",
                "python -c 'import pytest'",
                "grep -r pytest .",
                "git commit -m 'run pytest'",
                "docker run app pytest",
                "ssh ci pytest",
                "uv run",
                "python -m",
            ],
        );
}

#[test]
fn scope_is_relative_to_the_suite() {
    Fixture::new("pytest tests")
        .covers(FULL, &["pytest tests", "pytest ./tests/ -q", "pytest", "pytest tests src"])
        .covers(PARTIAL, &["pytest tests/unit", "pytest tests -k a", "cd tests && pytest"]);
    Fixture::new("pytest -m 'not slow' --doctest-modules")
        .covers(FULL, &["pytest --doctest-modules -q -m 'not slow'", "pytest --doctest-modules"])
        .covers(PARTIAL, &["pytest -m 'not slow'", "pytest --doctest-modules -m fast"]);
    Fixture::new("WITH_DB=1 PYTHONPATH=src pytest")
        .covers(FULL, &["PYTHONPATH=src WITH_DB=1 pytest -q"])
        .covers(PARTIAL, &["pytest", "WITH_DB=1 pytest", "WITH_DB=0 pytest"]);
}

#[test]
fn a_run_elsewhere_belongs_to_no_suite() {
    Fixture::new("pytest")
        .covers("none full", &["cd .. && pytest", "cd $DIR && pytest", "go test", "npx jest"])
        .covers("none full", &["cd .claude/worktrees/a && pytest"])
        .covers("none partial", &["npx jest -t adds"]);
}

#[test]
fn the_nearest_suite_gets_the_run() {
    Fixture::of(&[("api", "api", "pytest"), ("job", "job", "pytest"), ("web", "web", "jest")])
        .covers("api full", &["cd api && pytest", "pytest api", "uv run --directory api pytest"])
        .covers("job partial", &["pytest job/tests/test_a.py", "cd job/tests && pytest"])
        .covers("api full, web full", &["(cd api && pytest) && (cd web && npx jest)"])
        .covers("none full", &["pytest"]);
    Fixture::of(&[("unit", ".", "pytest tests/unit"), ("slow", ".", "pytest tests/slow")])
        .covers("unit full", &["pytest -q tests/unit"])
        .covers("slow partial", &["pytest tests/slow/test_a.py::test_b"])
        .covers("unit full, slow full", &["pytest"]);
}

#[test]
fn a_suites_own_command_counts_in_full() {
    Fixture::new("make test")
        .covers(FULL, &["make test", "make -s -j4 test 2>&1 | tail", "cd a && make -C .. test"])
        .covers(FULL, &["CI=1 make test"])
        .covers(PARTIAL, &["make test ARGS='-k a'", "ONLY=a make test", "pytest"])
        .covers(PARTIAL, &["PYTEST_ADDOPTS='-k a' make test", "NODE_OPTIONS=--test-only make test"])
        .covers(NO_TEST, &["make build", "make test -n", "cd sub && make test"]);
    Fixture::new("./check.sh").covers(FULL, &["./check.sh", "bash check.sh", "sh -e ./check.sh"]);
    Fixture::new("cat results.tap").covers(FULL, &["cat results.tap"]).covers(NO_TEST, &["cat a"]);
    Fixture::new("docker compose run app pytest")
        .covers(FULL, &["docker compose run app pytest", "docker compose run app pytest -q"])
        .covers(PARTIAL, &["docker compose run app pytest -k a", "pytest"])
        .covers(NO_TEST, &["docker compose run other pytest"]);
}

#[test]
fn a_compound_command_needs_all_its_tests() {
    Fixture::new("cargo test && cd py && pytest")
        .covers(FULL, &["cargo test && cd py && pytest", "cargo test -q && (cd py && pytest -q)"])
        .covers(PARTIAL, &["cargo test", "cd py && pytest", "cargo test a && cd py && pytest"]);
    Fixture::new("ruff check . && pytest")
        .covers(FULL, &["ruff check . && pytest"])
        .covers(PARTIAL, &["pytest"])
        .covers(NO_TEST, &["ruff check ."]);
    Fixture::new("ruff check . && pytest")
        .by_exit_code()
        .covers(FULL, &["ruff check . && pytest"])
        .covers(PARTIAL, &["pytest"]);
    let command = Fixture::new("./build.sh && ./check.sh").marked("./build.sh && ./check.sh");
    let targets: Vec<_> = command.tests().map(|(_, test)| test.targets.len()).collect();
    assert_eq!(targets, [0, 1]);
}

#[test]
fn our_own_run_records_itself() {
    let fixture = Fixture::of(&[("s", ".", "pytest"), ("web", "web", "jest")]);
    fixture
        .covers("s full, web full", &["greenlatch run"])
        .covers("web full", &["greenlatch run --suite web", "greenlatch -C web run -- npx jest"])
        .covers(FULL, &["greenlatch run --suite=s", "greenlatch run -- pytest -q"])
        .covers(
            PARTIAL,
            &[
                "greenlatch run -- pytest -k 'a or b'",
                "greenlatch run -- pytest $ARGS",
                "greenlatch run --suite s -- echo 3 passed",
                "PYTEST_ADDOPTS='-k a' greenlatch run --suite s",
            ],
        )
        .covers("none partial", &["greenlatch run -- true"])
        .covers(NO_TEST, &["greenlatch check", "greenlatch run --help"]);
    let action = fixture.marked("greenlatch run").steps.remove(0).action;
    assert!(matches!(action, Action::Test(test) if test.records_itself));
}

#[test]
fn a_partial_scope_names_its_cause() {
    for (suite, line, cause) in [
        ("pytest", "pytest -qk adds", "filtered by `-k`"),
        ("pytest", "PYTEST_ADDOPTS=--lf pytest", "filtered by `--lf` in PYTEST_ADDOPTS"),
        ("pytest", "pytest --brand-new", "possibly narrowed by `--brand-new`"),
        ("pytest", "pytest a.py", "limited to `a.py`"),
        ("pytest", "cd tests && pytest", "run in a subfolder"),
        ("pytest", "python -m unittest", "run by unittest, not pytest"),
        ("cargo test --all-features", "cargo test", "run without the suite's `--all-features`"),
    ] {
        let command = Fixture::new(suite).marked(line);
        let (_, test) = command.tests().next().unwrap();
        assert_eq!(test.targets[0].scope, Scope::Partial(cause.to_owned()));
    }
}

#[test]
fn a_plug_in_learns_its_targets() {
    let fixture = Fixture::of(&[("s", ".", "npm test")]).with_package(".", "a", "vitest run");
    for (runner, arguments, expected) in [
        ("vitest", "run", FULL),
        ("vitest", "--watch", FULL),
        ("vitest", "watch -t adds", PARTIAL),
        ("vitest", "list", NO_TEST),
        ("pytest", "-q", "none full"),
        ("jasmine", "", "none partial"),
    ] {
        let arguments: Vec<_> = arguments.split_whitespace().map(String::from).collect();
        let targets = fixture.project().invocation(runner, &arguments, &fixture.root).targets;
        assert_eq!(targets.iter().map(described).collect::<String>(), expected, "{arguments:?}");
    }
}

#[test]
fn a_format_belongs_to_the_suites_that_can_write_it() {
    let suites = [("py", ".", "pytest"), ("rs", ".", "cargo test"), ("any", ".", "make test")];
    let fixture = Fixture::of(&suites);
    for (format, expected) in [
        ("pytest", &["py", "any"][..]),
        ("nextest", &["rs", "any"]),
        ("jest-json", &["any"]),
        ("junit", &["py", "rs", "any"]),
        ("tdd-guard", &["py", "rs", "any"]),
    ] {
        let found = fixture.project().suites_for_format(format);
        assert_eq!(found.iter().map(|suite| &suite.name).collect::<Vec<_>>(), expected, "{format}");
    }
}

#[test]
fn no_line_causes_a_panic() {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "npm", "pnpm", "yarn", "bun", "turbo", "uv", "python", "cargo", "nextest", "go", "node", "npx",
        "pytest", "make", "greenlatch", "run", "test", "exec", "workspace", "--", "-", "-m", "-C",
        "-é", "--filter", "--filter=!", "-k", "--no-", "=", "@", "''", "&&", "|", ";", "$A", "..", "/",
    ];
    let fixture = Fixture::of(&[("s", ".", "npm test"), ("t", "a", "cargo test && pytest")]);
    let fixture = fixture.with_package(".", "top", "yarn test");
    let mut random = fastrand::Rng::with_seed(7);
    let mut tests = 0;
    for _ in 0..1500 {
        let words = (0..random.usize(1..7)).map(|_| WORDS[random.usize(..WORDS.len())]);
        let command = fixture.marked(&words.collect::<Vec<_>>().join(" "));
        crate::observe::obstacle(&command);
        tests += command.tests().count();
    }
    assert!(tests > 20);
}

#[test]
fn a_script_that_starts_itself_many_times_is_followed_only_so_far() {
    let script = "npm test && npm test && yarn test";
    Fixture::new("npm test").with_package(".", "top", script).covers(FULL, &["npm test"]);
}

#[test]
fn a_filter_is_seen_however_the_shell_delivers_it() {
    Fixture::new("pytest")
        .covers(
            PARTIAL,
            &[
                "PYTEST_ADDOPTS=--ignore=a.py; export PYTEST_ADDOPTS; pytest",
                "set -a; PYTEST_ADDOPTS=--ignore=a.py; pytest",
                "declare -x PYTEST_ADDOPTS=--ignore=a.py; pytest",
                "export PYTEST_ADDOPTS=-q; PYTEST_ADDOPTS=--ignore=a.py; pytest",
                "echo a.py | xargs pytest",
                "FLAGS='--tb=short --ignore=a.py'; pytest $FLAGS",
                "STYLE='short --ignore=a.py'; pytest --tb=$STYLE",
                "env --chdir=tests pytest",
            ],
        )
        .covers(FULL, &["RUN='python -m pytest'; FLAGS=; $RUN $FLAGS -q"]);
}

#[test]
fn a_folder_that_holds_every_test_narrows_nothing() {
    let fixture = Fixture::new("pytest")
        .with("tests/unit/test_a.py", "")
        .with("tests/test_b.py", "")
        .with(".venv/lib/test_theirs.py", "");
    fixture.covers(FULL, &["pytest tests/", "python -m pytest ./tests -v"]);
    fixture.covers(PARTIAL, &["pytest tests/unit", "pytest tests/test_b.py tests/unit"]);
    let fixture = fixture.with("pytest.ini", "[pytest]\naddopts = --doctest-modules\n");
    fixture.covers(PARTIAL, &["pytest tests/"]);
    fixture.with("pytest.ini", "").with("src/c_test.py", "").covers(PARTIAL, &["pytest tests/"]);
}
