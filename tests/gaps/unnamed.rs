//! Changed tests under runs that name no passes.

use super::with_suite;
use crate::runners::with_node;
use crate::support::{Agent, Project};

const SHOW: &str = "greenlatch run --suite all";

/// A session with no witness.
fn observed<'p>(project: &'p Project, command: &str) -> Agent<'p> {
    Agent::new(with_suite(project, command))
}

/// A test with one assertion for each letter.
fn test(name: &str, letters: &str) -> String {
    let lines = letters.chars().map(|it| format!("    assert len('{it}') == 1\n"));
    format!("def test_{name}():\n{}", lines.collect::<String>())
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_changed_test_that_pytest_passes_over_is_found_out() {
    for (file, (config, text)) in [
        ("tests/fare_tests.py", ("pytest.ini", "")),
        ("tests/test_b.py", ("pytest.ini", "[pytest]\naddopts = --ignore=tests/test_b.py\n")),
        ("tests/old/test_b.py", ("pytest.ini", "[pytest]\nnorecursedirs = old\n")),
        ("tests/test_b.py", ("pytest.ini", "[pytest]\npython_files = test_a*.py\n")),
        ("tests/test_b.py", ("tests/conftest.py", "collect_ignore = ['test_b.py']\n")),
    ] {
        let (old, other) = (test("a", "a"), test("b", "a"));
        let project = Project::with(&[("tests/test_a.py", &old), (file, &other), (config, text)]);
        let agent = observed(&project, "pytest");
        agent.adds(&[(file, &test("b", "ab"))], "pytest -q").refuses(SHOW);
        agent.bash(SHOW);
        agent.stop().refuses("`test_b` did not run");
        agent.bash(&format!("pytest -q {file}"));
        agent.stop().is_silent();
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn settings_that_evidently_let_a_test_run_draw_nothing() {
    let settings = "[pytest]\ntestpaths = tests\npython_files = test_*.py check_*.py\nnorecursedirs = .* legacy\naddopts = -m 'not slow' --ignore=tests/old\n";
    let project = Project::with(&[("tests/test_a.py", &test("a", "a")), ("pytest.ini", settings)]);
    let agent = observed(&project, "pytest");
    let (changed, new) = (test("a", "ab"), test("b", "a"));
    agent
        .adds(&[("tests/test_a.py", &changed), ("tests/test_b.py", &new)], "pytest -q")
        .is_silent();
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_config_that_cannot_be_read_off_costs_one_run_for_as_long_as_it_stands() {
    let hook = "def pytest_ignore_collect(collection_path):\n    return collection_path.name == 'x.py' or None\n";
    let project = Project::with(&[("tests/test_a.py", &test("a", "a")), ("conftest.py", hook)]);
    let agent = observed(&project, "pytest");
    agent.adds(&[("tests/test_a.py", &test("a", "ab"))], "pytest -q").refuses(SHOW);
    agent.bash(SHOW);
    agent.stop().is_silent();
    agent.prompt("Go on.");
    agent.adds(&[("tests/test_a.py", &test("a", "abc"))], "pytest -q").is_silent();
    // The total vouches for a new file.
    agent.prompt("Go on.");
    agent.adds(&[("tests/test_b.py", &test("b", "a"))], "pytest -q").is_silent();

    project.write("conftest.py", hook.replace("x.py", "test_a.py"));
    agent.prompt("Go on.");
    agent.adds(&[("tests/test_a.py", &test("a", "abcd"))], "pytest -q").refuses(SHOW);
}

#[test]
#[ignore = "needs jest; .ci/run runs it"]
fn jest() {
    let test =
        |n| format!("it('adds', () => {{\n{}}});\n", "  expect('a'.length).toBe(1);\n".repeat(n));
    let config = r#"{"jest": {"testPathIgnorePatterns": ["/node_modules/", "/old/"]}}"#;
    let files = ["src/a.test.js", "src/b.test.js", "old/c.test.js"];
    let project = with_node(&[("package.json", config)]);
    files.iter().for_each(|file| project.write(file, test(1)));
    let agent = observed(&project, "jest");
    agent.adds(&[(files[0], &test(2))], "jest").is_silent();
    agent.adds(&[(files[2], &test(2))], "jest").refuses(SHOW);
}

#[test]
#[ignore = "needs go; .ci/run runs it"]
fn go() {
    let test = |name: &str| {
        format!(
            "package a\nimport \"testing\"\nfunc Test{name}(t *testing.T) {{\nif len(\"a\") != 1 {{ t.Fatal() }}\n}}\n"
        )
    };
    let project = Project::with(&[("go.mod", "module a\ngo 1.21\n"), ("a_test.go", &test("Old"))]);
    let (agent, command) = (observed(&project, "go test ./..."), "go test ./...");
    agent.adds(&[("b_test.go", &test("New"))], command).is_silent();
    let tagged = format!("//go:build slow\n\n{}", test("Slow"));
    agent.adds(&[("c_test.go", &tagged)], command).refuses(SHOW);
    agent.bash(SHOW);
    let with_tag = "greenlatch run -- go test -tags slow ./...";
    agent.stop().refuses(with_tag);
    agent.bash(with_tag);
    agent.stop().is_silent();
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_config_that_first_says_where_tests_are_is_doubted_only_if_it_leaves_some_out() {
    for (places, keeps_all) in [("tests more", true), ("tests", false)] {
        let (a, b) = (test("a", "a"), test("b", "a"));
        let project = Project::with(&[("tests/test_a.py", &a), ("more/test_b.py", &b)]);
        let agent = observed(&project, "pytest");
        agent.bash("pytest -q");
        let config = format!("[pytest]\ntestpaths = {places}\n");
        let stop = agent.adds(&[("pytest.ini", &config)], "pytest -q");
        if keeps_all {
            stop.is_silent();
        } else {
            stop.refuses(SHOW).never_says("test_a");
            agent.bash(SHOW);
            agent.stop().refuses("`test_b` did not run");
        }
    }
}
