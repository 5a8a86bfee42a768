use super::*;

const PYTHON: Files = &[("pyproject.toml", ""), ("test_a.py", PYTEST), ("unit/test_b.py", PYTEST)];
const GO: Files = &[("go.mod", "module a"), ("a_test.go", "")];

#[track_caller]
fn gives(base: Files, more: Files, expected: &str) {
    assert_eq!(commands(&[base, more].concat()), [expected], "{more:?}");
}

fn workflow(steps: &[&str]) -> String {
    let steps: String = steps.iter().map(|step| format!("      - run: {step}\r\n")).collect();
    format!("\u{feff}on: [push]\r\njobs:\r\n  a:\r\n    steps:\r\n{steps}")
}

#[test]
fn a_task_that_only_starts_a_runner_gives_that_runners_line() {
    let line = "go test -race ./...";
    for file in [
        (
            "Makefile",
            "GO ?= go\nFLAGS := -race\ntest: deps\n\t@$(GO) test $(FLAGS) $(MORE) ./...\ndeps:\n\tgo mod download\n",
        ),
        (
            "Makefile",
            "\u{feff}# Mine.\r\ntest: unit\r\nunit:\r\n\tgo vet ./...\r\n\tgo test \\\r\n\t  -race ./...\r\n",
        ),
        ("GNUmakefile", "test:\n\techo go && $(MAKE) -s unit\nunit: ; go test -race ./..."),
        (
            "justfile",
            "flags := '-race'\n\n# All.\n[group('a')]\n@test *more:\n  go test {{flags}} {{ more }} ./...\n",
        ),
        (
            "Taskfile.yml",
            "tasks:\n  test:\n    cmds:\n      - task: unit\n  unit: go test -race ./... {{.CLI_ARGS}}\n",
        ),
        ("mise.toml", "[tasks.test]\nrun = 'go test -race ./...'"),
        (
            "scripts/test.sh",
            "#!/bin/bash\nset -e\ncd \"$(dirname \"$0\")/..\"\nexec go test -race ./... \"$@\"\n",
        ),
    ] {
        gives(GO, &[file], line);
    }
    let two = "test: a b\na:\n\tgo test -race .\nb:\n\tgo test ./b\n";
    gives(GO, &[("Makefile", two)], "go test -race . && go test ./b");
    let exported = "export MODE = strict\nexport NO_COLOR = 1\ntest:\n\tpytest unit\n";
    gives(PYTHON, &[("Makefile", exported)], "MODE=strict pytest unit");
    for line in ["coverage run -m pytest unit", "uv run coverage run -m pytest unit"] {
        let files = [("Makefile", &*format!("test:\n\t{line}\n")), ("uv.lock", "")];
        gives(PYTHON, &files, "uv run coverage run -m pytest unit");
    }
    gives(PYTHON, &[("pyproject.toml", "[tool.poe.tasks]\ntest = 'pytest unit'")], "pytest unit");
}

#[test]
fn a_task_that_does_more_is_the_command_itself() {
    for makefile in [
        "test: gen\n\tgo test ./...\ngen:\n\tprotoc a.proto\n",
        "test:\n\tgo test $(shell ./pick) ./...\n",
        "ifdef CI\nFLAGS = -race\nendif\ntest:\n\tgo test $(FLAGS) ./...\n",
        "include .env\ntest:\n\tgo test ./...\n",
        "test:\n\tgo test ./...\n\t./smoke\n",
        "test:\n\tdocker compose run app go test ./...\n",
    ] {
        gives(GO, &[("Makefile", makefile)], "make test");
    }
    let floor = "#!/bin/sh\ncoverage run -m pytest\ncoverage report --fail-under=90\n";
    gives(PYTHON, &[("scripts/test", floor)], "sh scripts/test");
}

#[test]
fn a_task_that_watches_or_tests_nothing_is_passed_over() {
    for file in [
        ("justfile", "test: (watch 'test')\nwatch +what:\n  cargo watch -x {{what}}\n"),
        ("Makefile", "test:\n\tptw -- -x\n"),
        ("Makefile", "test:\n\tpytest --looponfail\n"),
        ("Makefile", "test:\n\techo none\ncheck:\n\t./style\n"),
        ("justfile", "test name:\n  pytest -k {{name}}\n"),
    ] {
        gives(PYTHON, &[file], "pytest");
    }
    let both = "test:\n\tptw\ntest-unit:\n\tpytest unit\n";
    gives(PYTHON, &[("Makefile", both)], "pytest unit");
}

#[test]
fn a_task_at_the_root_gives_each_package_its_line() {
    let makefile = "test:\n\t./prepare\n\tcd api && pytest -W error\n\t$(MAKE) -C cli test\n";
    let files = [
        ("Makefile", makefile),
        ("api/setup.py", ""),
        ("api/test_a.py", PYTEST),
        ("cli/go.mod", "module a"),
        ("cli/a_test.go", ""),
        ("cli/Makefile", "test:\n\tgo test -tags=a ./...\n"),
    ];
    assert_eq!(commands(&files), ["cd api && pytest -W error", "cd cli && go test -tags=a ./..."]);
}

#[test]
fn of_tox_and_hatch_only_what_bears_on_the_result_is_taken() {
    let tox = "[testenv]\nsetenv =\n    PYTHONPATH = {toxinidir}\n    py39: OLD = 1\n\
        commands =\n    pytest -v --cov=a --basetemp={envtmpdir} -W error {posargs:unit}\n";
    gives(PYTHON, &[("tox.ini", tox)], "pytest -W error unit");
    gives(
        PYTHON,
        &[("tox.ini", "[testenv]\ncommands = coverage run -m pytest -v {posargs}")],
        "pytest",
    );
    gives(PYTHON, &[("tox.ini", "[testenv]\ncommands = py.test -W error")], "pytest -W error");
    let toml = "[tool.tox.env_run_base]\ncommands = [['pytest', '--doctest-modules', {replace = 'posargs', default = []}]]";
    gives(PYTHON, &[("pyproject.toml", toml)], "pytest --doctest-modules");
    let hatch = "[tool.hatch.envs.default]\ndependencies = ['pytest']\n\
        [tool.hatch.envs.default.scripts]\ntest = 'pytest {args:unit}'";
    gives(PYTHON, &[("pyproject.toml", hatch)], "hatch run pytest unit");
}

#[test]
fn ci_gives_its_plainest_whole_run() {
    let cases: [(Files, &[&str], &str); 8] = [
        (GO, &["go test -race -coverprofile c.txt -covermode atomic ./..."], "go test -race ./..."),
        (GO, &["go test -v -race -coverprofile=${{ env.A }} ./..."], "go test -race ./..."),
        (GO, &["go test -race ./...", "go test -v ./..."], "go test ./..."),
        (GO, &["go test -run Fuzz ./..."], "go test ./..."),
        (GO, &["go test -tags ${{ matrix.tags }} ./..."], "go test ./..."),
        (PYTHON, &["pytest -m 'not slow' --junitxml=a.xml"], "pytest -m 'not slow'"),
        (PYTHON, &["pytest test_a.py"], "pytest"),
        (PYTHON, &["pytest unit", "pytest ${{ matrix.rest }}"], "pytest"),
    ];
    for (base, steps, command) in cases {
        gives(base, &[(".github/workflows/ci.yml", &workflow(steps))], command);
    }
    let nightly = workflow(&["go test -race ./..."]).replace("push", "schedule");
    gives(GO, &[(".github/workflows/ci.yml", &nightly)], "go test ./...");
    gives(
        GO,
        &[(".gitlab-ci.yml", "a:\n  script:\n    - go test -race ./...")],
        "go test -race ./...",
    );
}

#[test]
fn the_command_in_the_contributor_guide_counts() {
    let guide = ("CONTRIBUTING.md", "Run `go test ./...` or `make test`.");
    gives(GO, &[guide, ("Makefile", "test:\n\tgo test -race ./...\n")], "go test ./...");
    let mention = ("README.md", "The tests use `pytest`.");
    gives(PYTHON, &[mention, ("Makefile", "test:\n\tMODE=a pytest\n")], "MODE=a pytest");
}

#[test]
fn a_bare_rake_counts_for_its_default_task() {
    for (rakefile, suite, counts) in [
        ("task default: %i[test rubocop]", "bundle exec rake test", true),
        ("RSpec::Core::RakeTask.new\ntask :default => :spec", "bundle exec rspec", true),
        ("task default: :rubocop\ntask :test", "bundle exec rake test", false),
        ("task default: 'test:unit'", "bundle exec rake test", false),
    ] {
        let root = project(&[("Rakefile", rakefile)]);
        let place = commands::Place { root: root.path(), dir: "" };
        assert_eq!(place.covers("bundle exec rake", suite), counts, "{rakefile}");
    }
}

#[test]
fn a_build_keeps_the_steps_before_its_runner() {
    let cmake = ("CMakeLists.txt", "enable_testing()");
    for makefile in ["test:\n\tctest --test-dir build\n", "test:\n\t./demo\n"] {
        assert_eq!(commands(&[cmake, ("Makefile", makefile)]), commands(&[cmake]));
    }
}

#[test]
fn a_task_that_picks_a_few_tests_is_passed_over() {
    for line in ["pytest --lf", "pytest -k adds", "pytest test_a.py::test_adds"] {
        gives(PYTHON, &[("Makefile", &format!("test:\n\t{line}\n"))], "pytest");
    }
}

#[test]
fn scripts_that_each_run_a_part_are_all_in_the_command() {
    for (scripts, expected) in [
        (r#""test:ui": "jest ui", "test:api": "jest api""#, "npm run test:ui && npm run test:api"),
        (r#""test:js": "jest", "test:api": "jest api""#, "npm run test:js"),
        (r#""test:js": "jest", "test:cov": "jest --coverage""#, "npm run test:js"),
        (r#""test": "jest a && mocha b && playwright test""#, "npx jest a && npx mocha b"),
    ] {
        let root = project(&[("package.json", &format!(r#"{{"scripts": {{{scripts}}}}}"#))]);
        assert_eq!(for_init(root.path()).suites[0].command, expected);
    }
}

#[test]
fn a_task_for_one_folder_or_marker_gains_the_tests_that_nothing_sets_apart() {
    const TEST: &str = "def test_a():\n    assert 1\n";
    let base = [("pyproject.toml", "[tool.pytest.ini_options]"), ("tests/unit/test_a.py", TEST)];
    let (api, slow) = (("tests/api/test_b.py", TEST), ("tests/integration/test_c.py", TEST));
    let task = ("Makefile", "test:\n\tpytest -W error tests/unit\n");
    gives(&base, &[task, api], "pytest -W error tests");
    gives(&base, &[task, api, slow], "pytest -W error tests/unit tests/api");
    gives(&base, &[task, slow, ("tests/conftest.py", "")], "pytest -W error tests/unit");
    let task = ("Makefile", "test:\n\tpytest -m unit\n");
    gives(&base, &[task, api], "pytest");
    gives(&base, &[task, slow], "pytest -m unit");
}
