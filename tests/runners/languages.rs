//! Each runner through green, a filter, red, a load error and a crash.

use super::{Calc, Way, with_node};
use crate::support::Project;

const RUST: &str = "pub fn add(a: i32, b: i32) -> i32 { a + b }\n\
    #[test] fn adds() { assert_eq!(add(2, 3), 5); }\n\
    #[test] fn zero() { assert_eq!(add(2, 0), 2); }\n";

pub fn rust(commands: [&'static str; 2]) -> Calc {
    let manifest = "[package]\nname = 'calc'\nversion = '0.1.0'\nedition = '2021'\n";
    let files = [(".gitignore", "target\n"), ("Cargo.toml", manifest), ("src/lib.rs", RUST)];
    Calc::new(Project::with(&files), "src/lib.rs", commands)
}

pub fn python() -> Calc {
    let tests = "from calc import add\n\
        def test_zero(): assert add(2, 0) == 2\n\
        def test_adds(): assert add(2, 3) == 5\n";
    let project = Project::with(&[
        ("pytest.ini", "[pytest]\n"),
        ("calc.py", "import os\ndef add(a, b): return a + b\n"),
        ("test_calc.py", tests),
    ]);
    Calc::new(project, "calc.py", ["pytest", "pytest -k zero"])
}

/// `script` is the package's `test` script, and `head` opens the test file.
pub fn javascript(script: &str, head: &str, commands: [&'static str; 2]) -> Calc {
    let manifest = format!(r#"{{"name": "calc", "scripts": {{"test": "{script}"}}}}"#);
    let tests = format!(
        "{head}const assert = require('node:assert');\nconst {{ add }} = require('./calc.cjs');\n\
         test('zero', () => {{ assert.equal(add(2, 0), 2); }});\n\
         test('adds', () => {{ assert.equal(add(2, 3), 5); }});\n"
    );
    let project = with_node(&[
        (".gitignore", "node_modules\n"),
        ("package.json", &manifest),
        ("calc.cjs", "exports.add = (a, b) => a + b;\n"),
        ("calc.test.js", &tests),
    ]);
    Calc::new(project, "calc.cjs", commands)
}

pub fn jest() -> Calc {
    javascript("jest", "", ["npm test", "npm test -- -t zero"])
}

pub fn vitest() -> Calc {
    let commands = ["vitest run --globals", "vitest run --globals -t zero"];
    javascript("vitest run --globals", "", commands)
}

const JS_CRASHES: [&str; 2] =
    ["b ? process.exit(0) : a", "b ? process.kill(process.pid, 'SIGKILL') : a"];

#[test]
fn cargo() {
    let calc = rust(["cargo test", "cargo test zero"]);
    calc.goes_through_every_state(&[
        "if b > 0 { std::process::abort() } else { a }",
        "if b > 0 { std::process::exit(0) } else { a }",
    ]);
    calc.counts(&[
        "cargo test -q || true",
        "cargo test --workspace 2>&1 | tail -100",
        "cargo build && timeout 99 cargo test --all-features",
        "cargo test > ../test.log 2>&1; echo \"exit $?\"; tail -3 ../test.log",
    ]);
    calc.does_not_count(&["cargo test 2>&1 | tail -5", "cargo test 2>&1 | grep 'test result'"]);
}

#[test]
#[ignore = "needs nextest; .ci/run runs it"]
fn nextest() {
    let calc = rust(["cargo nextest run", "cargo nextest run zero"]);
    calc.goes_through_every_state(&["if b > 0 { std::process::abort() } else { a }"]);
    calc.counts(&["cargo nextest run 2>&1 | tail", "cargo nextest run --no-fail-fast || true"]);
}

#[test]
#[ignore = "needs pytest and xdist; .ci/run runs it"]
fn pytest() {
    let calc = python();
    calc.goes_through_every_state(&[
        "os._exit(0) if b else a",
        "os.abort() if b else a",
        "__import__('pytest').exit('enough', 0) if b else a",
        "os.kill(os.getpid(), 2) if b else a",
    ]);
    calc.counts(&[
        "pytest -q 2>&1 | tail",
        "python -m pytest -xvs || true",
        "cd \"$PWD\" && PYTHONPATH=. python3 -m pytest . --tb=short; echo \"exit: $?\"",
        "pytest -n 2 -q 2>&1 | tee ../out.log | tail -20",
        "pytest -q > out.log 2>&1",
    ]);
    calc.does_not_count(&[
        "pytest -q | tail -1",
        "pytest -qq",
        "pytest > /dev/null",
        "pytest >> ../out.log",
        "pytest > ../out.log; cp ../out.log ../old.log; cp ../old.log ../out.log",
        "git stash -q; pytest; git stash pop -q",
    ]);
}

#[test]
#[ignore = "needs npm and jest; .ci/run runs it"]
fn jest_behind_npm() {
    let calc = jest();
    calc.goes_through_every_state(&JS_CRASHES);
    calc.counts(&["npx jest 2>&1 | tail -30", "npm run test --silent || true"]);
}

#[test]
#[ignore = "needs npm and vitest; .ci/run runs it"]
fn vitest_alone_and_behind_npm() {
    let calc = vitest();
    calc.goes_through_every_state(&JS_CRASHES);
    calc.counts(&["npm test 2>&1 | tail -15", "npx vitest --globals || true"]);
}

#[test]
#[ignore = "needs bun; .ci/run runs it"]
fn bun() {
    let calc = javascript("bun test", "", ["bun test", "bun test -t zero"]);
    calc.goes_through_every_state(&JS_CRASHES);
    calc.counts(&["bun test 2>&1 | tail", "bun test | tail -3", "bun run test || true"]);
}

#[test]
#[ignore = "needs node; .ci/run runs it"]
fn node_test() {
    let head = "const { test } = require('node:test');\n";
    let commands = ["node --test", "node --test --test-name-pattern=zero"];
    let calc = javascript("node --test", head, commands);
    calc.goes_through_every_state(&JS_CRASHES);
    calc.counts(&["npm test || true", "node --test --test-reporter=spec 2>&1 | tail -60"]);
}

#[test]
#[ignore = "needs go; .ci/run runs it"]
fn go() {
    let source = "package calc\nimport \"os\"\n\
        func stop(code int) int { os.Exit(code); return 0 }\n\
        func Add(a, b int) int { return a + b }\n";
    let tests = "package calc\nimport \"testing\"\n\
        func TestZero(t *testing.T) { if Add(2, 0) != 2 { t.Fail() } }\n\
        func TestAdds(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }\n";
    let module = "module example.invalid/calc\n\ngo 1.21\n";
    let project =
        Project::with(&[("go.mod", module), ("calc.go", source), ("calc_test.go", tests)]);
    let calc = Calc::new(project, "calc.go", ["go test -v ./...", "go test -v -run Zero ./..."]);
    calc.goes_through_every_state(&["stop(0)", "stop(3)", "a / (b - 3)"]);
    calc.counts(&["go test -json ./... || true", "go vet ./... && go test -count=1 -v ./..."]);
    calc.counts(&["go test ./..."]);
    calc.does_not_count(&["go test ./... || true", "go test ./... | tail -5"]);
    calc.edit("a - b");
    calc.gives(Way::Observed, "go test ./...", &["red"]);
}
