//! `retries` with real runners. Each project has a test that fails once, and a steady one that
//! notes each of its runs in `~/steady`.

use crate::runners::with_node;
use crate::support::{Output, Project};

fn run(project: &Project, command: &str) -> Output {
    project.sh("rm -rf ~/tried ~/steady").exits(0);
    project.write("greenlatch.toml", format!("[[suite]]\ncommand = '{command}'\nretries = 1\n"));
    project.greenlatch(&["run"])
}

#[track_caller]
fn retries_only_the_failure(project: &Project, command: &str) {
    run(project, command).exits(0).says("2 tests passed; flaky: ").never_says("the whole command");
    assert_eq!(project.sh("cat ~/steady").stdout, "x", "{command}");
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn python() {
    let tests = "import pathlib, unittest\nHOME = pathlib.Path.home()\n\
        class T(unittest.TestCase):\n\
        \x20def test_a(self):\n  seen = (HOME / 'tried').exists(); (HOME / 'tried').touch(); assert seen\n\
        \x20def test_b(self):\n  with open(HOME / 'steady', 'a') as file: file.write('x')\n";
    let project = Project::with(&[("tests/test_it.py", tests), ("tests/__init__.py", "")]);
    for command in
        ["pytest", "pytest -q tests", "pytest -p no:cacheprovider", "python3 -m unittest"]
    {
        retries_only_the_failure(&project, command);
    }
    project.write("tests/test_unloadable.py", "import absent\n");
    run(&project, "pytest --continue-on-collection-errors").exits(1).never_says("retry");
}

#[test]
#[ignore = "needs jest, vitest and mocha; .ci/run runs it"]
fn javascript() {
    let tests = "const fs = require('fs'), home = process.env.HOME;\n\
        describe('sums', () => {\n\
        it('adds (1 + 2)', () => { if (!fs.existsSync(home + '/tried')) { fs.writeFileSync(home + '/tried', ''); throw Error('no'); } });\n\
        it('is steady', () => fs.appendFileSync(home + '/steady', 'x'));\n});\n";
    for runner in ["jest", "vitest run --globals", "mocha"] {
        let manifest = format!(r#"{{"scripts": {{"test": "../node_modules/.bin/{runner}"}}}}"#);
        let project = with_node(&[("package.json", &manifest), ("test/a.test.js", tests)]);
        retries_only_the_failure(&project, "npm test");
    }
}

fn rust() -> Project {
    let flaky = "#[test]\nfn once() {\n\
        assert!(std::fs::File::create_new(std::env::home_dir().unwrap().join(\"tried\")).is_err());\n}\n";
    let steady = "#[test]\nfn once_more() {\n\
        let file = std::env::home_dir().unwrap().join(\"steady\");\n\
        std::fs::write(&file, std::fs::read_to_string(&file).unwrap_or_default() + \"x\").unwrap();\n}\n";
    Project::with(&[
        ("Cargo.toml", "[package]\nname = \"calc\"\nedition = \"2021\"\n"),
        (".gitignore", "target\n"),
        ("src/lib.rs", flaky),
        ("tests/later.rs", steady),
    ])
}

#[test]
fn cargo_goes_on_past_the_failure() {
    let project = rust();
    retries_only_the_failure(&project, "cargo test");
    project.write("tests/last.rs", "#[test]\nfn broken() { panic!() }\n");
    run(&project, "cargo test").exits(1).says("failing: broken");
}

#[test]
#[ignore = "needs nextest; .ci/run runs it"]
fn nextest() {
    retries_only_the_failure(&rust(), "cargo nextest run");
}

#[test]
#[ignore = "needs go; .ci/run runs it"]
fn go() {
    let tests = "package calc\nimport (\"os\"; \"testing\")\nvar home = os.Getenv(\"HOME\")\n\
        func TestOnce(t *testing.T) { if os.Mkdir(home+\"/tried\", 0o700) == nil { t.Fatal(\"no\") } }\n\
        func TestSteady(t *testing.T) {\n\
        old, _ := os.ReadFile(home+\"/steady\"); os.WriteFile(home+\"/steady\", append(old, 'x'), 0o600) }\n";
    let project = Project::with(&[("go.mod", "module calc\ngo 1.19\n"), ("a_test.go", tests)]);
    retries_only_the_failure(&project, "go test ./...");
    let hidden = "func TestBroken(t *testing.T) { t.Fatal(\"no\") }\n";
    for ending in ["panic(", "os.Exit(1); print("] {
        project.write("a_test.go", tests.replace("t.Fatal(", ending) + hidden);
        run(&project, "go test ./...").exits(1);
        project.is("red");
    }
}
