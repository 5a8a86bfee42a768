//! A run must be at least as strict as the suite's command, in flags, variables and steps.

use super::{FULL, Fixture, PARTIAL};

/// A suite's command, lines that are as strict, and lines that may be laxer.
#[rustfmt::skip]
const ROWS: &[(&str, &[&str], &[&str])] = &[
    ("pytest",
        &["pytest -W ignore", "pytest -W error --strict-markers", "pytest --cov --cov-fail-under=90",
            "pytest --timeout=60", "pytest --rootdir=.", "pytest --no-cov", "python -W error -m pytest",
            "CI=1 NO_COLOR=1 LOG_LEVEL=debug TMPDIR=/t OMP_NUM_THREADS=1 UV_CACHE_DIR=/c pytest",
            "CONDA_PREFIX=/envs/a GDAL_DATA=/envs/a/share pytest"],
        &["python -O -m pytest", "python -OO -mpytest", "PYTHONPATH=lib pytest", "SKIP_SLOW=1 pytest",
            "export TZ=UTC; pytest", "pytest -p no:warnings", "pytest --import-mode=importlib",
            "CONDA_PREFIX=/envs/a SKIP_SLOW=1 pytest"]),
    ("pytest",
        &["uv run --frozen pytest", "env -u NEVER_SET pytest"],
        &["uv run --env-file=.env.fast pytest", "env -u CARGO_MANIFEST_DIR pytest"]),
    ("dotenv -e .env.test -- jest", &["npx dotenv -e .env.test -- jest -i"], &["jest", "dotenv -- jest"]),
    ("make test", &["MAKEFLAGS=-j4 make test"], &["MAKEFLAGS=-i make test", "MAKEFLAGS=-ki make test", "MAKEFLAGS=i make test"]),
    ("pytest", &["python -Bu -m pytest", "python -X importtime -m pytest", "MAKEFLAGS=i pytest"], &["python -BO -m pytest", "python -i -m pytest"]),
    ("go test -timeout 1m30s ./...", &["go test -timeout=20s ./..."], &["go test ./...", "go test -timeout 0 ./...", "go test -timeout 2m ./..."]),
    ("go test ./...", &["go test -timeout 30m ./...", "go test -mod=mod ./..."], &[]),
    ("cargo test", &["cargo test --tests", "cargo test --all-targets"], &["cargo test --ignore-rust-version", "cargo +nightly test"]),
    ("cargo +nightly test --all-targets", &["cargo +nightly t"], &["cargo test --all-targets"]),
    ("pytest -W error", &["pytest -q -W error"], &["pytest", "pytest -W error -W ignore"]),
    ("pytest --cov=a", &["pytest"], &[]),
    ("pytest --cov=a --cov-fail-under=80",
        &["pytest --cov=a --cov-fail-under 90"],
        &["pytest --cov=a", "pytest --cov=a --cov-fail-under=80 --cov-fail-under=0",
            "pytest --cov=a --cov-fail-under=80 --no-cov"]),
    ("pytest --cov-fail-under=80 --cov-fail-under=50", &["pytest --cov-fail-under=50"], &[]),
    ("pytest --timeout=10", &["pytest --timeout=5"], &["pytest", "pytest --timeout=0"]),
    ("jest",
        &["jest .", "jest --coverage", "jest --testTimeout=100", "NODE_OPTIONS=--max-old-space-size=4096 jest"],
        &["jest --testTimeout=60000", "NODE_ENV=production jest", "NODE_OPTIONS='-r ./fake.js' jest",
            "node -r ./fake.js node_modules/.bin/jest"]),
    ("jest --coverage", &[], &["jest", "jest --coverage=false", "jest --coverage --no-coverage"]),
    ("mocha --timeout 10s", &["mocha", "mocha -t 9000"], &["mocha -t 1m"]),
    ("vitest", &["vitest --silent passed-only"], &["vitest --no-isolate --globals"]),
    ("bun test", &["bun --bun test"], &["bun test --timeout 60000"]),
    ("node --test",
        &[],
        &["node --test --experimental-test-tag-filter=a", "node --env-file=.env --test",
            "node --experimental-config-file=a.json --test"]),
    ("cargo test", &["RUSTFLAGS='-D warnings' RUST_BACKTRACE=1 cargo test"], &["RUSTFLAGS=-O cargo test"]),
    ("cargo test", &["RUSTC_BOOTSTRAP=1 cargo test --message-format json"], &["RUSTC_BOOTSTRAP=1 cargo test"]),
    ("cargo test --release", &["cargo test -q --release"], &["cargo test"]),
    ("cargo nextest run", &[], &["NEXTEST_PROFILE=quick cargo nextest run"]),
    ("go test ./...",
        &["go test --count=1 -test.v ./...", "go -C . test ./...", "go test example.test/shop/..."],
        &["CGO_ENABLED=0 go test ./...", "go test -vet=off ./...", "go test example.test/shop/a/..."]),
    ("go test -race ./...", &["GOFLAGS=-race go test ./..."], &["go test -v ./..."]),
    ("mvn test", &["MAVEN_OPTS=-Xmx2g mvn test"], &["MAVEN_OPTS=-Dtest=A mvn test"]),
    ("pytest",
        &["pytest --reruns 0", "DEBUG=app:* pytest", "python -bb -X dev -m pytest",
            "uv run --with pytest-cov --extra dev pytest", "source .venv/bin/activate && pytest",
            ". ~/.nvm/nvm.sh; pytest"],
        &["pytest --log-level=DEBUG", "pytest --reruns 2", "DEBUG=1 pytest", "python -X utf8 -m pytest", "uv run --with requests pytest",
            "uv run --python 3.13 pytest", "source env.sh && pytest", "export $(cat .env) && pytest"]),
    ("pytest --reruns 2", &["pytest", "pytest --reruns=2"], &["pytest --reruns 5"]),
    ("python -b -X dev -m pytest", &["PYTHONDEVMODE=1 python -b -m pytest"], &["python -b -m pytest", "python -X dev -m pytest"]),
    ("source ./env.sh && pytest", &["source ./env.sh && pytest -q"], &["pytest"]),
    ("CI=true jest", &["CI=true jest -i"], &["jest"]),
    ("pytest --cov=a --cov-fail-under=80", &["pytest -q --cov-fail-under=80 --cov a"], &["pytest --cov=a --cov=. --cov-fail-under=80"]),
    ("coverage run -m pytest && coverage report --fail-under=90",
        &["coverage run -m pytest -q && coverage report --fail-under=90"],
        &["pytest && coverage report --fail-under=90"]),
    ("cp a.py dist && pytest", &["cp a.py dist && pytest -q"], &["pytest"]),
    ("coverage run -m pytest", &["pytest"], &[]),
    ("mocha", &["mocha --no-exit"], &["mocha --exit", "mocha --retries 1", "ts-mocha", "bunx --bun mocha"]),
    ("mocha --exit", &["mocha"], &[]),
    ("vitest run", &["vitest run --retry=0"], &["vitest run --retry 2", "vitest run --passWithNoTests"]),
    ("node --test", &[], &["tsx --test", "node --test --test-force-exit"]),
    ("node --import tsx --test", &["npx tsx --test"], &["node --test"]),
    ("jest", &[], &["NODE_OPTIONS=--experimental-vm-modules jest"]),
    ("node --experimental-vm-modules node_modules/.bin/jest", &["NODE_OPTIONS='--experimental-vm-modules --no-warnings' npx jest", "jest"], &[]),
    ("tox", &["TOX_PARALLEL_NO_SPINNER=1 tox"], &["TOX_SKIP_ENV=lint tox"]),
    ("make test", &["PYTEST_ADDOPTS=-q make test"], &["PYTHONPATH=lib make test"]),
];

#[test]
fn a_module_of_one_package_is_tested_whole_from_its_top() {
    for (other, scope) in [
        ("testdata/a.go", FULL),
        ("_examples/a/a.go", FULL),
        ("docs/a.md", FULL),
        ("build/a/a.go", PARTIAL),
    ] {
        let module = Fixture::new("go test ./...").with("go.mod", "module a.test").with("a.go", "");
        module.with(other, "").covers(scope, &["go test", "go test -v .", "go test a.test"]);
    }
}

#[test]
fn some_flags_matter_only_by_what_the_project_holds() {
    Fixture::new("go test ./...")
        .with("vendor/modules.txt", "")
        .covers(FULL, &["go test -mod=vendor ./..."])
        .covers(PARTIAL, &["go test -mod=mod ./...", "GOFLAGS=-mod=mod go test ./..."]);
    let with =
        |suite, file| Fixture::new(suite).with("Cargo.toml", "package.name = 'a'").with(file, "");
    with("cargo test", "examples/a.rs")
        .covers(FULL, &["cargo test --all-targets"])
        .covers(PARTIAL, &["cargo test --tests"]);
    with("cargo test --all-targets", "benches/a.rs")
        .covers(FULL, &["cargo test -q --all-targets"])
        .covers(PARTIAL, &["cargo test", "cargo test --tests"]);
}

#[test]
fn a_shell_that_is_given_a_script_ignores_the_flags_in_its_first_line() {
    let with = |text| Fixture::new("./test.sh").with("test.sh", text);
    with("#!/bin/bash -e\n").covers(PARTIAL, &["bash test.sh"]).covers(FULL, &["bash -eu test.sh"]);
    with("#!/usr/bin/env bash\nset -e\n").covers(FULL, &["bash test.sh"]);
}

#[test]
fn a_pattern_reaches_deeper_for_the_runner_than_for_the_shell() {
    let with = |suite| Fixture::new(suite).with("test/a.js", "").with("test/unit/b.js", "");
    let (quoted, bare) = ("tape 'test/**/*.js'", "tape test/**/*.js");
    with(quoted)
        .covers(FULL, &["tape \"test/**/*.js\"", "tape test/a.js test/unit/b.js"])
        .covers(PARTIAL, &[bare, "tape test/unit/b.js"]);
    with(bare).covers(FULL, &[bare, "tape test/unit/b.js"]);
    // With no match, the shell leaves the pattern to the runner.
    Fixture::new(quoted).with("test/a.js", "").covers(FULL, &[bare]);
}

#[test]
fn bats_takes_no_folder_below_those_that_it_is_given() {
    Fixture::new("bats test test/unit")
        .with("test/a.bats", "")
        .with("test/unit/b.bats", "")
        .covers(FULL, &["bats -r test", "bats test/unit/ test/a.bats", "bats ./test test/unit"])
        .covers(PARTIAL, &["bats test", "bats ."]);
}

#[test]
fn only_a_harmless_or_stricter_difference_leaves_a_run_full() {
    for (suite, full, partial) in ROWS {
        let fixture = Fixture::new(suite).with("go.mod", "module example.test/shop\n");
        fixture.covers(FULL, &[suite]).covers(FULL, full).covers(PARTIAL, partial);
    }
}

#[test]
fn a_flag_may_not_undo_what_the_config_asks_for() {
    let config = "[tool.pytest.ini_options]\nfilterwarnings = ['error']\ntimeout = 5\n\
        addopts = ['--cov=a', '--strict-markers', '-m', 'not slow', '-ra']\n\
        [tool.coverage.report]\nfail_under = 90\n";
    Fixture::new("pytest")
        .with("pyproject.toml", config)
        .covers(FULL, &["pytest -q", "pytest --disable-warnings"])
        .covers(PARTIAL, &["pytest -W ignore", "pytest --no-cov", "pytest --cov-fail-under=0"])
        .covers(PARTIAL, &["pytest -o addopts=", "pytest --timeout=60"]);
    Fixture::new("vitest")
        .with("vitest.config.js", "export default { test: { coverage: { thresholds: {} } } };")
        .covers(PARTIAL, &["vitest --coverage.thresholds.lines=0"]);
    Fixture::new("jest")
        .with(
            "jest.config.js",
            "module.exports = { collectCoverage: true, coverageThreshold: {} };",
        )
        .covers(PARTIAL, &["jest --no-coverage"]);
}

#[test]
fn a_config_that_selects_by_earlier_runs_is_undone_by_our_own_run() {
    let fixture = Fixture::new("pytest").with("pytest.ini", "[pytest]\naddopts = --testmon -ra\n");
    fixture.covers(PARTIAL, &["pytest"]).covers(FULL, &["greenlatch run", "pytest -o addopts="]);
    assert!(!fixture.project().is_observable(&fixture.suites[0]));
}

#[test]
fn what_direnv_exports_from_the_projects_file_is_harmless() {
    Fixture::new("pytest")
        .with(".envrc", "export DATABASE=test\nexport DATA=$PWD/data\n")
        .covers(FULL, &["DIRENV_DIR=-. DATABASE=test DATA=/a/data pytest"])
        .covers(PARTIAL, &["DATABASE=test pytest", "DIRENV_DIR=-. DATABASE=none pytest"]);
}

#[test]
fn no_step_of_a_script_may_be_left_out() {
    let scripts = r#"{"scripts": {"pretest": "node build.js", "test": "npm run lint && jest", "lint": "eslint ."}}"#;
    Fixture::new("npm test")
        .with("package.json", scripts)
        .covers(FULL, &["yarn test", "npm run pretest && npm run lint && npx jest"])
        .covers(FULL, &["node build.js && node_modules/.bin/eslint . && jest"])
        .covers(
            PARTIAL,
            &["npm run lint && npx jest", "node --run test", "npm test --ignore-scripts"],
        );
}

#[test]
fn a_step_that_readies_files_is_needed_and_one_that_removes_reports_is_not() {
    for (step, scope) in [
        ("cp src/a.json dist/", PARTIAL),
        ("rm -rf dist", PARTIAL),
        ("test -f index.d.ts", PARTIAL),
        ("rimraf coverage", FULL),
        ("mkdir -p out", FULL),
    ] {
        Fixture::new("npm test")
            .with("package.json", &format!(r#"{{"scripts": {{"test": "{step} && jest"}}}}"#))
            .covers(FULL, &["npm test"])
            .covers(scope, &["npx jest"]);
    }
}

#[test]
fn an_npm_setting_counts_where_the_script_uses_it() {
    Fixture::new("npm test")
        .with("package.json", r#"{"scripts": {"test": "mocha --grep ${npm_config_grep:-.}"}}"#)
        .covers(FULL, &["npm_config_loglevel=warn npm test"])
        .covers(PARTIAL, &["npm_config_grep=a npm test"]);
}

#[test]
fn a_difference_counts_where_the_project_can_tell_it() {
    let manifest = "[package]\nname = 'a'\n[features]\ndefault = ['std']\nstd = []\n";
    let lines = ["cargo test --all-features", "cargo test --features std"];
    Fixture::new("cargo test").with("Cargo.toml", manifest).covers(FULL, &lines);
    let manifest = format!("{manifest}night = []\n");
    Fixture::new("cargo test").with("Cargo.toml", &manifest).covers(PARTIAL, &lines);
    Fixture::new(lines[0]).with("Cargo.toml", &manifest).covers(FULL, &lines[..1]);

    let looks = "if (process.env.NODE_ENV !== 'test') listen();";
    Fixture::new("mocha").covers(FULL, &["NODE_ENV=test mocha"]);
    Fixture::new("jest").with("a.js", looks).covers(FULL, &["NODE_ENV=test jest"]);
    Fixture::new("NODE_ENV=test mocha").with("a.js", looks).covers(PARTIAL, &["mocha"]);
    let project = Fixture::new("mocha").with("a.js", looks);
    project.covers(PARTIAL, &["NODE_ENV=test mocha"]);
    project.write("test/setup.js", "process.env.NODE_ENV = 'test';");
    project.covers(FULL, &["NODE_ENV=test mocha"]);

    let project = Fixture::of(&[("s", "api", "pytest")]).with("api/a.py", "open('rates.json')");
    project
        .covers(FULL, &["pytest api", "poetry -C api run pytest", "uv --directory api run pytest"]);
    project.write("api/a.py", "open('api/rates.json')");
    project.covers(PARTIAL, &["pytest api"]).covers(FULL, &["cd api && pytest"]);

    let project = Fixture::new("pytest")
        .with("bin/tool", "")
        .with("env/bin/python", "")
        .with("env/pyvenv.cfg", "");
    project.covers(
        PARTIAL,
        &["PATH=bin:$PATH pytest", "PATH=$PWD/bin:$PATH pytest"]
            [..if cfg!(windows) { 1 } else { 2 }],
    );
    project.covers(FULL, &["PATH=env/bin:$PATH pytest", "PATH=/opt/bin:$PATH pytest"]);
}

#[test]
fn modern_yarn_runs_no_pretest() {
    let manifest = r#"{"scripts": {"pretest": "eslint .", "test": "jest"}}"#;
    let project = Fixture::new("npm test").with("package.json", manifest);
    project.covers(FULL, &["yarn test"]);
    project.write("yarn.lock", "# yarn\n\n__metadata:\n  version: 8\n");
    project.covers(PARTIAL, &["yarn test"]);
}
