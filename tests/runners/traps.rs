//! Runs in which no test fails, though the suite is broken or unproven.

use std::process::Stdio;

use super::languages::{jest, python, rust, vitest};
use super::{Calc, Way};
use crate::support::Project;

const BROKEN: [&str; 2] = ["red", "incomplete"];

impl Calc {
    /// With this file added, no way of running the suite makes it green.
    fn is_broken_by(&self, file: &str, content: &str) {
        self.project.write(file, content);
        for way in [Way::Run, Way::Observed] {
            self.edit("a + b");
            self.gives(way, self.command, &BROKEN);
            assert_ne!(self.project.test_json()["reason"], "passed", "{content}");
        }
        for ending in ["|| true", "2>&1 | tail -4", "2>&1 | tail -12"] {
            self.edit("a + b");
            let line = format!("{} {ending}", self.command);
            self.gives(Way::Observed, &line, &["red", "incomplete", "stale"]);
        }
        self.project.sh(&format!("rm {file}")).exits(0);
    }

    /// A line that runs no test leaves the content unproven.
    fn proves_nothing(&self, line: &str) {
        for way in [Way::Run, Way::Observed] {
            self.edit("a + b");
            self.gives(way, line, &["stale", "missing", "incomplete"]);
        }
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn pytest_with_errors_around_its_tests() {
    let calc = python();
    let fixture = |body: &str| {
        format!(
            "import pytest\n@pytest.fixture\ndef db():\n {body}\ndef test_db(db): assert True\n"
        )
    };
    calc.is_broken_by("test_more.py", &fixture("raise OSError"));
    calc.is_broken_by("test_more.py", &fixture("yield\n raise OSError"));
    calc.is_broken_by("test_more.py", "def test_stops(): raise KeyboardInterrupt\n");
    calc.is_broken_by("conftest.py", "import absent\n");
    calc.proves_nothing("pytest -k absent");
    calc.proves_nothing("pytest --collect-only");
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn pytest_may_drop_tests_as_it_collects_them_and_not_leave_later() {
    let drops = "def pytest_collection_modifyitems(items):\n    items[:] = items[:-1]\n";
    for (second, verdict) in
        [("assert len('a') == 1", "green"), ("pytest.exit('', 0)", "incomplete")]
    {
        let tests = format!(
            "import pytest\ndef test_a(): assert len('') == 0\ndef test_b(): {second}\ndef test_c(): assert 0\n"
        );
        let project = Project::with(&[
            ("greenlatch.toml", "[[suite]]\ncommand = 'pytest'\n"),
            ("conftest.py", drops),
            ("test_a.py", &tests),
        ]);
        project.greenlatch(&["run"]);
        project.is(verdict);
    }
}

const TEARDOWN: &str = "afterAll(() => { throw new Error('no'); });\ntest('a', () => {});\n";

#[test]
#[ignore = "needs npm and jest; .ci/run runs it"]
fn jest_with_errors_around_its_tests() {
    let calc = jest();
    calc.is_broken_by("more.test.js", TEARDOWN);
    calc.proves_nothing("jest absent --passWithNoTests");
    calc.proves_nothing("jest -t absent");
}

#[test]
#[ignore = "needs vitest; .ci/run runs it"]
fn vitest_with_errors_around_its_tests() {
    let calc = vitest();
    calc.is_broken_by("more.test.js", TEARDOWN);
    let stray = "test('a', async () => {\n Promise.reject(new Error('no'));\n \
                 await new Promise((done) => setTimeout(done, 20));\n});\n";
    calc.is_broken_by("more.test.js", stray);
    calc.project.write("more.test.js", "test.only('a', () => {});\ntest('b', () => { throw 1; });");
    for way in [Way::Run, Way::Observed] {
        calc.edit("a + b");
        calc.gives(way, calc.command, &["partial"]);
    }
}

#[test]
#[ignore = "needs nextest; .ci/run runs it"]
fn nextest_leaves_the_doctests_unproven() {
    let calc = rust(["cargo test", "cargo test zero"]);
    let documented = "/// ```\n/// assert_eq!(calc::add(1, 1), 3);\n/// ```\n".to_owned();
    calc.project.write("src/lib.rs", documented + &calc.project.read("src/lib.rs"));
    calc.project.commit();
    for way in [Way::Run, Way::Observed] {
        calc.edit("a + b");
        calc.gives(way, "cargo nextest run", &["partial"]);
        calc.gives(way, "cargo test", &["red"]);
    }
    let both = "cargo nextest run && cargo test --doc";
    calc.edit("a + b");
    calc.gives(Way::Observed, both, &["red"]);
    calc.project.sh("sed -i.old 's/1), 3/1), 2/' src/lib.rs && rm src/lib.rs.old").exits(0);
    calc.project.commit();
    calc.gives(
        Way::Observed,
        "cargo nextest run && cargo test --doc absent",
        &["partial", "incomplete"],
    );
    calc.counts(&[both, "cargo test --all-targets && cargo test --doc"]);
}

/// A test that tells when it has begun, and ends once `~/go` exists.
const WAITS: &str = "#[test]\nfn waits() {\n\
    let home = std::path::PathBuf::from(std::env::var(\"HOME\").unwrap());\n\
    if std::env::var(\"SLOW\").is_err() { return; }\n\
    std::fs::write(home.join(\"begun\"), std::process::id().to_string()).unwrap();\n\
    for _ in 0..3000 {\n if home.join(\"go\").exists() { return; }\n\
    std::thread::sleep(std::time::Duration::from_millis(20));\n }\n}\n";

pub fn slow_run(calc: &Calc) -> std::process::Child {
    calc.project.write("tests/slow.rs", WAITS);
    let mut run = calc.project.command("greenlatch");
    run.args(["run", "--", "cargo", "test"]).env("SLOW", "1");
    let child = run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    calc.project
        .sh("for _ in $(seq 1200); do test -s ~/begun && exit; sleep .1; done; exit 1")
        .exits(0);
    child
}

#[test]
fn a_slow_pass_of_older_code_does_not_win() {
    let calc = rust(["cargo test", "cargo test zero"]);
    let mut slow = slow_run(&calc);
    calc.edit("a - b");
    calc.gives(Way::Run, "cargo test --target-dir ../other", &["red"]);
    calc.project.sh("touch ~/go").exits(0);
    assert!(slow.wait().unwrap().success());
    calc.project.is("red");
}

#[test]
fn a_killed_run_leaves_no_pass_standing() {
    let calc = rust(["cargo test", "cargo test zero"]);
    calc.project.write("tests/slow.rs", WAITS);
    calc.gives(Way::Run, "cargo test", &["green"]);
    let mut slow = slow_run(&calc);
    slow.kill().unwrap();
    slow.wait().unwrap();
    calc.project.sh("kill $(cat ~/begun)").exits(0);
    calc.project.is("incomplete");
}
