//! `greenlatch prove` with real runners.

use std::os::unix::fs::symlink;

use crate::examples::node_modules;
use crate::support::{Output, Project};

/// Everything in the project and in git, with its content.
const STATE: &str = "find . -path ./.claude -prune -o -type f -exec cksum {} + -o -print | sort";

/// Runs `prove`, and checks that it leaves no trace.
fn prove(project: &Project, arguments: &str) -> Output {
    let before = project.sh(STATE).exits(0).stdout.clone();
    let output = project.sh(&format!("mkdir -p ~/tmp; TMPDIR=~/tmp greenlatch prove {arguments}"));
    assert_eq!(project.sh(STATE).stdout, before);
    project.sh("ls ~/tmp").never_says("greenlatch");
    output
}

/// Checks every test's label, and some words of the line below it.
#[track_caller]
fn finds(output: &Output, expected: &[(&str, &str, &str)]) {
    let lines: Vec<_> = output.stdout.lines().collect();
    assert_eq!(lines.len(), expected.len() * 2 + 1, "{}", output.text());
    for (name, label, words) in expected {
        let is_it = |pair: &[&str]| {
            pair[0].starts_with(label) && pair[0].contains(name) && pair[1].contains(words)
        };
        assert!(lines.chunks_exact(2).any(is_it), "{name}:\n{}", output.text());
    }
    output.exits(i32::from(expected.iter().any(|(_, label, _)| *label != "proven")));
}

fn manifest(name: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n")
}

fn rust_tests(tests: &str) -> String {
    format!("#[cfg(test)]\nmod tests {{\n    use super::*;\n{tests}}}\n")
}

fn rust_test(name: &str, claim: &str) -> String {
    format!("    #[test]\n    fn {name}() {{\n        assert!({claim});\n    }}\n")
}

const WRONG_ADD: &str = "pub fn add(a: u8, b: u8) -> u8 { a * b }\n";
const ADD: &str = "pub fn add(a: u8, b: u8) -> u8 { a + b }\n";

fn crate_with_a_bug() -> Project {
    let source = WRONG_ADD.to_owned() + &rust_tests(&rust_test("twos", "add(2, 2) == 4"));
    let manifest = manifest("calc");
    Project::with(&[(".gitignore", "target\n"), ("Cargo.toml", &manifest), ("src/lib.rs", &source)])
}

#[test]
fn cargo_with_inline_tests_and_a_shared_build_folder() {
    let project = crate_with_a_bug();
    let tests = [
        rust_test("twos", "add(2, 2) == 4"),
        rust_test("adds", "add(2, 3) == 5"),
        rust_test("zeros", "add(0, 0) == 0"),
        rust_test("halves", "half(4) == 2"),
        rust_test("is_wrong", "add(1, 1) == 3"),
    ];
    let source = format!("mod more;\n{ADD}pub fn half(a: u8) -> u8 {{ a / 2 }}\n");
    project.write("src/lib.rs", source + &rust_tests(&tests.concat()));
    project
        .write("src/more.rs", ADD.to_owned() + &rust_tests(&rust_test("ones", "add(1, 0) == 1")));
    project.write("tests/api.rs", rust_test("from_outside", "calc::add(1, 2) == 3"));
    project.write(".cargo/config.toml", format!("build.target-dir = {:?}", project.path("target")));
    project.sh("git add src/lib.rs && cargo test").exits(101);
    let output = prove(&project, "");
    output.says("old source, 1 test: cargo test");
    finds(
        &output,
        &[
            ("adds", "proven", "fails on the old source"),
            ("zeros", "unproven", "passes on the old source too"),
            ("halves", "proven", "cannot find function `half`"),
            ("is_wrong", "failing", "add(1, 1) == 3"),
            ("ones", "proven", "source file that is new"),
            ("from_outside", "proven", "fails on the old source"),
        ],
    );
}

#[test]
fn a_test_that_was_seen_red_is_not_run_again() {
    let project = crate_with_a_bug();
    let tests =
        rust_tests(&(rust_test("twos", "add(2, 2) == 4") + &rust_test("adds", "add(2, 3) == 5")));
    project.write("src/lib.rs", WRONG_ADD.to_owned() + &tests);
    project.greenlatch(&["run"]).exits(1);
    finds(&prove(&project, ""), &[("adds", "failing", "add(2, 3)")]);
    project.write("src/lib.rs", ADD.to_owned() + &tests);
    project.greenlatch(&["run"]).exits(0);
    finds(prove(&project, "").never_says("cargo test"), &[("adds", "proven", "seen red")]);

    project.commit();
    prove(&project, "").exits(0).says("no new or changed test");
    finds(&prove(&project, "--base HEAD~ --rerun"), &[("adds", "proven", "fails on the old")]);
}

#[test]
fn a_dependency_that_the_change_removed_proves_nothing() {
    let project = Project::with(&[
        ("Cargo.toml", &(manifest("calc") + "[dependencies]\nsums.path = 'sums'\n")),
        ("src/lib.rs", "pub use sums::add;\n"),
        ("sums/Cargo.toml", &manifest("sums")),
        ("sums/src/lib.rs", ADD),
    ]);
    project.sh("rm -r sums").exits(0);
    project.write("Cargo.toml", manifest("calc"));
    project.write("src/lib.rs", ADD);
    project.write("tests/api.rs", rust_test("adds", "calc::add(1, 2) == 3"));
    finds(&prove(&project, ""), &[("adds", "unproven", "passes on the old source too")]);
}

#[test]
fn a_crash_is_held_against_one_test() {
    let aborts = "pub fn add(_: u8, _: u8) -> u8 { std::process::abort() }\n";
    let project = Project::with(&[("Cargo.toml", &manifest("calc")), ("src/lib.rs", aborts)]);
    project.write("src/lib.rs", ADD);
    let tests = rust_test("adds", "calc::add(1, 2) == 3") + &rust_test("counts", "[1].len() == 1");
    project.write("tests/api.rs", tests);
    let expected = [("adds", "proven", "crashes"), ("counts", "unproven", "old source too")];
    finds(&prove(&project, ""), &expected);
}

#[test]
fn it_says_what_it_could_not_check() {
    Project::without_git().greenlatch(&["prove"]).exits(2).says("git knows no checkout");
    Project::new().greenlatch(&["prove"]).exits(2).says("no commit yet");

    let project = crate_with_a_bug();
    project.commit();
    prove(&project, "--base nowhere").exits(2).says("`nowhere` names no commit");
    let clone = "git clone -q --depth 1 \"file://$PWD\" ../shallow && cd ../shallow";
    project.sh(&format!("{clone} && greenlatch prove --base HEAD~")).exits(2).says("--unshallow");
    project.write("tests/api.rs", "#[test]\nfn broken( {");
    prove(&project, "").exits(1).says("unchecked").says("tests/api.rs");
}

const PY_TESTS: &str = "import pytest\nfrom calc import add\n\n\
    def test_zeros():\n    assert add(0, 0) == 0\n\n\
    class TestSums:\n    @pytest.mark.parametrize('n', [2, 3])\n    \
    def test_adds(self, n):\n        assert add(2, n) == 2 + n\n";

/// `install` makes the package importable from `$site`, as one kind of install does.
fn pytest_loads_the_old_source(install: &str) {
    let project = Project::with(&[
        (".gitignore", ".venv\n"),
        ("greenlatch.toml", "[[suite]]\ncommand = '.venv/bin/python -m pytest -x'\n"),
        ("lib/calc/__init__.py", "def add(a, b):\n    return a * b\n"),
    ]);
    let setup = "python -m venv --without-pip .venv && site=$(echo .venv/lib/*/site-packages) && \
                 python -c 'import site; print(site.getsitepackages()[0])' > $site/pytest.pth";
    project.sh(&format!("{setup} && {install}")).exits(0);
    project.write("lib/calc/__init__.py", "def add(a, b):\n    return a + b\n");
    project.write("lib/calc/halves.py", "def half(a):\n    return a / 2\n");
    project.write("tests/test_calc.py", PY_TESTS);
    let halves = "from calc.halves import half\ndef test_zeros():\n    assert half(0) == 0\n";
    project.write("tests/test_halves.py", halves);
    finds(
        &prove(&project, ""),
        &[
            ("test_calc.py:4 test_zeros", "unproven", "old source too"),
            ("test_adds", "proven", "assert 6 == "),
            ("test_halves.py:2 test_zeros", "proven", "No module named 'calc.halves'"),
        ],
    );
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn pytest_with_each_kind_of_editable_install() {
    pytest_loads_the_old_source("echo \"$PWD/lib\" > $site/calc.pth");
    pytest_loads_the_old_source("ln -s \"$PWD/lib/calc\" $site/calc");
    pytest_loads_the_old_source(
        "echo 'import finder' > $site/calc.pth && cat > $site/finder.py <<END
import sys, importlib.util as util
class Finder:
    def find_spec(self, name, path, target=None):
        if name == 'calc':
            return util.spec_from_file_location(name, '$PWD/lib/calc/__init__.py')
sys.meta_path.append(Finder())
END",
    );
}

const JS_TESTS: &str = "const { add } = require('@shop/calc');\n\
    describe('sums', () => {\n  test.each([2, 3])('adds %i', (n) => { expect(add(2, n)).toBe(2 + n); });\n\
    test('zeros', () => { expect(add(0, 0)).toBe(0); });\n});\n";

/// The tests are in one package of a workspace, and reach the source through `node_modules`.
fn workspace_loads_the_old_source(script: &str, calc: &str) {
    let app = format!(r#"{{"name": "app", "scripts": {{"test": "{script}"}}}}"#);
    let project = Project::with(&[
        (".gitignore", "node_modules\ndist\n"),
        ("package.json", r#"{"workspaces": ["packages/*"]}"#),
        ("greenlatch.toml", "[[suite]]\ncommand = 'npm test'\ndir = 'packages/app'\n"),
        ("packages/app/package.json", &app),
        ("packages/calc/package.json", calc),
        ("packages/calc/index.js", "exports.add = (a, b) => a * b;\n"),
    ]);
    symlink(node_modules(), project.scratch.path().join("node_modules")).unwrap();
    project.write("packages/calc/index.js", "exports.add = (a, b) => a + b;\n");
    project
        .sh("npm install --offline --no-audit && npm run build --workspaces --if-present")
        .exits(0);
    project.write("packages/calc/half.js", "exports.half = (a) => a / 2;\n");
    project.write("packages/app/sums.test.js", JS_TESTS);
    let halves = "const { half } = require('@shop/calc/half.js');\n\
                  test('zeros', () => { expect(half(0)).toBe(0); });\n";
    project.write("packages/app/half.test.js", halves);
    finds(
        &prove(&project, ""),
        &[
            ("adds %i", "proven", "fails on the old source"),
            ("sums > zeros", "unproven", "old source too"),
            ("half.test.js:2 zeros", "proven", "does not build or load"),
        ],
    );
}

const PLAIN_PACKAGE: &str = r#"{"name": "@shop/calc"}"#;

#[test]
#[ignore = "needs npm and jest; .ci/run runs it"]
fn jest_in_a_workspace_whose_package_is_built() {
    let built = r#"{"name": "@shop/calc", "main": "dist/index.js",
                    "scripts": {"build": "mkdir -p dist && cp index.js dist"}}"#;
    workspace_loads_the_old_source("jest", built);
}

#[test]
#[ignore = "needs npm and vitest; .ci/run runs it"]
fn vitest_in_a_workspace() {
    workspace_loads_the_old_source("vitest --globals", PLAIN_PACKAGE);
}

#[test]
#[ignore = "needs npm and bun; .ci/run runs it"]
fn bun_in_a_workspace() {
    workspace_loads_the_old_source("bun test", PLAIN_PACKAGE);
}

#[test]
#[ignore = "needs go; .ci/run runs it"]
fn go_with_a_panic_and_a_package_that_does_not_build() {
    let source = |body: &str| format!("package calc\n\nfunc Div(a, b int) int {{\n{body}\n}}\n");
    let test = |name: &str, claim: &str| {
        format!("func {name}(t *testing.T) {{\n if !({claim}) {{\n t.Fatal(\"no\")\n }}\n}}\n")
    };
    let project = Project::with(&[
        ("go.mod", "module example.invalid/calc\n\ngo 1.21\n"),
        ("calc.go", &source("return a / b")),
    ]);
    project.write("calc.go", source("return a / max(b, 1)"));
    let head = "package calc\n\nimport \"testing\"\n\n".to_owned();
    let tests = test("TestByZero", "Div(1, 0) == 1") + &test("TestByOne", "Div(1, 1) == 1");
    project.write("calc_test.go", head.clone() + &tests);
    project.write("more/calc.go", source("return a"));
    project.write("more/calc_test.go", head + &test("TestMore", "Div(1, 1) == 1"));
    finds(
        &prove(&project, ""),
        &[
            ("TestByZero", "proven", "divide by zero"),
            ("TestByOne", "unproven", "old source too"),
            ("TestMore", "proven", "undefined: Div"),
        ],
    );
}

#[test]
#[ignore = "needs pytest and make; .ci/run runs it"]
fn pytest_behind_make() {
    let project = Project::with(&[
        ("greenlatch.toml", "[[suite]]\ncommand = 'make test'\n"),
        ("Makefile", "test:\n\tpytest -q\n"),
        ("calc.py", "def add(a, b):\n    return a * b\n"),
    ]);
    project.write("calc.py", "def add(a, b):\n    return a + b\n");
    project.write("test_calc.py", PY_TESTS);
    let expected = [("test_zeros", "unproven", "too"), ("test_adds", "proven", "fails on the old")];
    finds(&prove(&project, ""), &expected);
}

#[test]
fn an_interrupt_leaves_nothing_behind() {
    let project = crate_with_a_bug();
    let waits = "#[test]\nfn waits() {\n\
        std::fs::write(std::env::var(\"HOME\").unwrap() + \"/begun\", \"\").unwrap();\n\
        std::thread::sleep(std::time::Duration::from_secs(100));\n}\n";
    project.write("tests/slow.rs", waits);
    let line = "mkdir ~/tmp; TMPDIR=~/tmp greenlatch prove & \
                for _ in $(seq 1200); do test -e ~/begun && break; sleep .1; done; kill $!; wait $!";
    project.sh(line).exits(130).says("interrupted");
    project.sh("ls ~/tmp").never_says("greenlatch");
}
