//! Real runners print the same under the witness, though it asks them for a machine report.

use crate::runners::with_node;
use crate::support::{Agent, Output, Project};

/// Without what differs from run to run: times, durations and addresses.
fn steady(output: &Output) -> (i32, [String; 2]) {
    let steady = |text: &String| {
        let lines =
            text.lines().filter(|line| !line.contains("Duration") && !line.starts_with("Time:"));
        let text = lines.collect::<Vec<_>>().join("\n");
        let words = text.split(' ').filter(|word| {
            !word.ends_with("ms)") && !word.ends_with("ms]") && !word.ends_with("ms")
        });
        words.collect::<Vec<_>>().join(" ").replace(|c: char| c.is_ascii_digit(), "")
    };
    (output.code, [steady(&output.stdout), steady(&output.stderr)])
}

#[track_caller]
fn prints_the_same(project: &Project, lines: &[&str]) {
    let agent = Agent::witnessed(project, "bash");
    for line in lines {
        let line = format!("export CLAUDECODE=1; {line}");
        let without = Output::from(project.shell("bash", "", &line).output().unwrap());
        let before = project.runs().len();
        assert_eq!(steady(&agent.sees(&line)), steady(&without), "{line}");
        assert_eq!(project.runs().len(), before + 1, "{line}");
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn pytest() {
    let tests = "def test_notes(record_property):\n    record_property('a', 1)\n\ndef test_fails():\n    print('hello')\n    assert 1 == 2\n";
    let project = Project::with(&[
        ("pytest.ini", "[pytest]\nfilterwarnings = error\n"),
        ("test_a.py", tests),
    ]);
    prints_the_same(
        &project,
        &["pytest -k notes", "pytest -qq", "python -u -m pytest -v --color=yes"],
    );
    assert_eq!(project.check()["failing"], serde_json::json!(["test_a.py::test_fails"]));
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_test_file_that_is_run_as_a_program() {
    let tests = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self):\n        self.assertTrue(False)\nif __name__ == '__main__':\n    unittest.main()\n";
    let project = Project::with(&[
        ("pytest.ini", "[pytest]\n"),
        ("test_a.py", tests),
        ("test_b.py", "def test_b(): pass\n"),
    ]);
    for agent in [Agent::witnessed(&project, "bash"), Agent::named(&project, "observed")] {
        project.write("test_a.py", format!("{tests}# {}\n", project.runs().len()));
        agent.bash("python test_a.py").is_silent();
        project.is("red");
        project.write("test_a.py", project.read("test_a.py").replace("False", "True"));
        agent.bash("pytest").is_silent();
        agent.bash("python test_b.py").says("does not count");
        project.is("green");
    }
}

#[test]
#[ignore = "needs Go; .ci/run runs it"]
fn go() {
    let passes = "package a\nimport (\"fmt\"; \"testing\")\nfunc TestA(t *testing.T) { t.Log(\"unseen\"); fmt.Println(\"printed\") }\n";
    let fails = passes.replace("package a", "package b")
        + "func TestB(t *testing.T) {\n t.Log(\"one\\ntwo\")\n t.Run(\"good\", func(t *testing.T) { t.Log(\"unseen\") })\n \
           t.Run(\"bad\", func(t *testing.T) { t.Run(\"deep\", func(t *testing.T) { t.Error(\"wrong\") }) })\n}\n\
           func TestC(t *testing.T) { t.Skip(\"later\") }\nfunc TestD(t *testing.T) { t.Parallel(); t.Fatal(\"no\") }\n";
    let project = Project::with(&[
        ("go.mod", "module m\n\ngo 1.22\n"),
        ("a/a_test.go", passes),
        ("b/b_test.go", &fails),
        ("c/c.go", "package c\n"),
        ("d/d_test.go", "package d\nvar x int = \"text\"\n"),
    ]);
    let lines = [
        "go test -count=1 ./a ./c",
        "go test -count=1 ./...",
        "go test -count=1 -cover ./a",
        "go test -count=1 -run Nothing ./a",
        "go test -count=1 -v ./b",
        "cd a && go test",
        "cd b && go test",
    ];
    prints_the_same(&project, &lines);
}

#[test]
#[ignore = "needs jest, vitest, bun and pnpm; .ci/run runs it"]
fn javascript() {
    let tests = "test('adds', () => { console.log('printed'); });\ntest('fails', () => { expect(1).toBe(2); });\n";
    for (script, lines) in [
        ("jest", &["npx jest --coverage -t adds", "npm test"][..]),
        (
            "vitest run --globals",
            &["npx vitest --globals -t adds", "npm test", "pnpm test", "bun run test"],
        ),
        ("bun test", &["bun test", "npm test -- -t adds"]),
    ] {
        let manifest =
            format!(r#"{{"name": "a", "version": "1.0.0", "scripts": {{"test": "{script}"}}}}"#);
        let ignored = (".gitignore", "coverage\nnode_modules\npnpm-lock.yaml\n");
        let project = with_node(&[("package.json", &manifest), ("a.test.js", tests), ignored]);
        project.sh("pnpm test");
        prints_the_same(&project, lines);
        assert!(project.is("red")["failing"].to_string().contains("fails"));
    }
}
