//! Functions that were meant for tests, and that their runner does not take for any.

use std::path::Path;

use super::RULES;
use crate::support::{Agent, Project};

/// Adds the file and runs the suite, witnessed and then observed. `stray` is the test that can't run.
fn check(files: &[(&str, &str)], command: &str, added: (&str, &str), stray: Option<&str>) {
    for is_witnessed in [true, false] {
        let project = Project::with(files);
        project.write(
            "greenlatch.toml",
            format!("[[suite]]\nname = 'all'\ncommand = '{command}'\n{RULES}"),
        );
        project.write(".gitignore", "target\nCargo.lock\n");
        project.commit();
        // Go would compile its library anew for each project.
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("go-cache");
        project.write("../home/.config/go/env", format!("GOCACHE={}\n", cache.display()));
        let agent =
            if is_witnessed { Agent::witnessed(&project, "bash") } else { Agent::new(&project) };
        let stop = agent.adds(&[added], command);
        match stray {
            Some(name) => _ = stop.refuses(name),
            None => stop.is_silent(),
        }
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn python_needs_the_right_names_and_no_constructor() {
    let method = "    def test_b(self):\n        assert len('a') == 1\n";
    for (text, stray) in [
        (format!("class NightTests:\n{method}"), Some("test_b")),
        (
            format!("class TestNight:\n    def __init__(self):\n        self.a = 1\n\n{method}"),
            Some("test_b"),
        ),
        ("def night_test():\n    assert len('a') == 1\n".into(), Some("night_test")),
        (format!("class TestNight:\n{}", method.replace("test_b", "b_test")), Some("b_test")),
        ("def _spare_test():\n    assert len('a') == 1\n".into(), None),
        ("def pytest_generate_tests(metafunc):\n    assert metafunc.config\n".into(), None),
        (format!("class TestNight:\n{method}"), None),
        (
            "def run_test(n):\n    assert n == 1\n\n\ndef test_b():\n    run_test(len('a'))\n"
                .into(),
            None,
        ),
    ] {
        let files = [("test_a.py", "def test_a():\n    assert len('a') == 1\n")];
        check(&files, "pytest -q", ("test_b.py", &text), stray);
    }
}

#[test]
#[ignore = "needs Go; .ci/run runs it"]
fn go_needs_a_capital_and_a_file_that_is_built_here() {
    let test = |name: &str, more: &str| {
        format!(
            "package a\n\nimport \"testing\"\n\nfunc {name}(t *testing.T) {{\n\t{more}\n\tif len(t.Name()) == 0 {{\n\t\tt.Fatal()\n\t}}\n}}\n"
        )
    };
    for (call, (file, name), stray) in [
        ("", ("b_test.go", "testB"), Some("testB")),
        ("", ("b_js_test.go", "TestB"), Some("TestB")),
        ("", ("b_test.go", "(suite) TestB"), Some("TestB")),
        ("testB(t)", ("b_test.go", "testB"), None),
        ("", ("b_json_test.go", "TestB"), None),
    ] {
        let old = test("TestA", call) + "\ntype suite struct{}\n";
        let files = [("go.mod", "module a\n"), ("a_test.go", &old)];
        check(&files, "go test ./...", (file, &test(name, "")), stray);
    }
}

#[test]
fn rust_needs_its_attributes() {
    let manifest =
        "[package]\nname = 'a'\nversion = '0.1.0'\nedition = '2021'\n[lib]\ndoctest = false\n";
    let old = "pub fn one() -> u8 { 1 }\n#[test]\nfn first() { assert_eq!(one(), 1); }\n";
    for (condition, mark, stray) in [
        ("test", "", Some("night")),
        ("tests", "#[test]", Some("night")),
        ("test", "#[test]", None),
    ] {
        let new = format!(
            "{old}#[cfg({condition})]\nmod tests {{\n    {mark}\n    fn night() {{ assert_eq!(super::one() + 1, 2); }}\n}}\n"
        );
        check(
            &[("Cargo.toml", manifest), ("src/lib.rs", old)],
            "cargo test",
            ("src/lib.rs", &new),
            stray,
        );
    }
}

#[test]
#[ignore = "needs cargo; .ci/run runs it"]
fn a_copied_crate_has_not_run_because_its_model_has() {
    let code = "#[test]\nfn it_works() {\n    assert_eq!(\"a\".len(), 1);\n}\n";
    let manifest = |name: &str| format!("[package]\nname = '{name}'\nversion = '0.1.0'\n");
    for (folder, is_member) in [("crates/b", true), ("b", false)] {
        let project = Project::with(&[
            ("Cargo.toml", "[workspace]\nmembers = ['crates/*']\n"),
            ("crates/a/Cargo.toml", &manifest("a")),
            ("crates/a/src/lib.rs", code),
        ]);
        let agent = super::start(&project, "cargo test");
        agent.write(&format!("{folder}/Cargo.toml"), &manifest("b")).passes();
        let stop = agent.adds(&[(&format!("{folder}/src/lib.rs"), code)], "cargo test");
        if is_member { stop.is_silent() } else { _ = stop.refuses("it_works") }
    }
}
