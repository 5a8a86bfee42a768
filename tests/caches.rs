//! What cargo and Go keep from earlier runs never stands in for the present content.

use crate::support::{Agent, Project};

const RULES: &str = "[rules]\ntest_first = 'off'\n";
const MANIFEST: &str =
    "[package]\nname = 'fare'\nversion = '0.1.0'\nedition = '2021'\n[lib]\ndoctest = false\n";
const FARE: &str = "pub fn fare() -> u32 { 3 }\n#[test]\nfn three() { assert_eq!(fare(), 3); }\n";

fn rust(files: &[(&str, &str)]) -> Project {
    let usual = [
        (".gitignore", "target\nCargo.lock\n"),
        ("greenlatch.toml", RULES),
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", FARE),
    ];
    Project::with(&[&usual, files].concat())
}

#[test]
fn cargo_builds_again_what_another_checkout_has_left_in_its_target_folder() {
    for (here, there) in [
        ("CARGO_TARGET_DIR=~/t cargo test", "CARGO_TARGET_DIR=~/t cargo test"),
        ("cargo test", "cargo test --target-dir ../project/target"),
    ] {
        let project = rust(&[]);
        project.sh("git worktree add -q ../second").exits(0);
        let agent = Agent::witnessed(&project, "bash");
        agent.edit("src/lib.rs", "{ 3 }", "{ 4 }").passes();
        agent.bash(&format!("cd ../second && {there}"));
        agent.bash(here);
        project.is("red");

        agent.bash(&format!("{here} > ~/again 2>&1"));
        assert!(!project.read("../home/again").contains("Compiling"), "{here}");
        agent.bash(&format!("cd ../second && {there}"));
        project.greenlatch(&["-C", "../second", "check"]).exits(0);
    }
}

#[test]
fn a_build_script_runs_again_for_a_file_that_it_reads_and_does_not_declare() {
    let script = r#"fn main() {
        println!("cargo:rerun-if-changed=build.rs");
        println!("cargo:rustc-env=FARE={}", std::fs::read_to_string("data/fare.txt").unwrap());
    }"#;
    let source = FARE.replace("{ 3 }", r#"{ env!("FARE").parse().unwrap() }"#);
    let project = rust(&[("build.rs", script), ("data/fare.txt", "3"), ("src/lib.rs", &source)]);
    let agent = Agent::witnessed(&project, "bash");
    agent.bash("cargo test");
    agent.write("tests/other.json", "{}").passes();
    agent.bash("cargo test > ~/again 2>&1");
    assert!(!project.read("../home/again").contains("Compiling"));
    agent.stop().is_silent();
    agent.write("data/fare.txt", "4").passes();
    agent.bash("cargo test");
    project.is("red");
}

#[test]
fn a_file_that_is_moved_back_after_a_build_with_no_run_is_built_again() {
    for first in ["true", "cargo test"] {
        let project = rust(&[]);
        let agent = Agent::witnessed(&project, "bash");
        agent.bash(first);
        project.write("../broken.rs", FARE.replace("{ 3 }", "{ 4 }"));
        agent.bash("touch src/lib.rs; cargo test --no-run; mv ../broken.rs src/lib.rs; cargo test");
        project.is("red");
    }
}

fn go(imports: &str, top: &str, files: &[(&str, &str)]) -> Project {
    let test = format!(
        "package a\nimport (\"testing\"; {imports})\n{top}\nfunc TestFare(t *testing.T) {{ if fare() != \"3\" {{ t.Fail() }} }}\n"
    );
    let other = "package b\nimport \"testing\"\nfunc TestOther(t *testing.T) { if len(\"a\") != 1 { t.Fail() } }\n";
    let usual = [
        ("greenlatch.toml", RULES),
        ("go.mod", "module example.test/m\n"),
        ("a/a_test.go", &test),
        ("b/b_test.go", other),
    ];
    Project::with(&[&usual, files].concat())
}

/// One project for all cases, since each has a build cache of its own to fill.
#[test]
#[ignore = "needs Go; .ci/run runs it"]
fn go_runs_again_what_its_cache_cannot_follow() {
    let at_start =
        "var text, _ = os.ReadFile(\"fare.txt\")\nfunc fare() string { return string(text) }";
    let project = go("\"os\"", at_start, &[("a/fare.txt", "3")]);
    let (agent, observed) = (Agent::witnessed(&project, "bash"), Agent::named(&project, "other"));
    let turns_red = |agent: &Agent, path: &str| {
        agent.bash("go test ./...");
        project.is("green");
        agent.edit(path, "3", "4").passes();
        agent.bash("go test ./...");
        project.is("red");
        agent.edit(path, "4", "3").passes();
    };
    turns_red(&agent, "a/fare.txt");
    turns_red(&observed, "a/fare.txt");

    agent.bash("go test ./...");
    agent.append("a/a_test.go", "var _ = 1\n").passes();
    agent.bash("go test ./... > ~/again");
    assert!(project.read("../home/again").contains("m/b\t(cached)"));
    project.is("green");

    let by_program = "func fare() string { out, _ := exec.Command(\"go\", \"run\", \"../cmd\").Output(); return string(out) }";
    project.write("a/a_test.go", go("\"os/exec\"", by_program, &[]).read("a/a_test.go"));
    project.write(
        "cmd/main.go",
        "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"3\") }\n",
    );
    turns_red(&agent, "cmd/main.go");

    let namesake = "//go:build slow\n\npackage b\nimport \"testing\"\nfunc TestFare(t *testing.T) { if len(\"ab\") != 2 { t.Fail() } }\n";
    agent.write("b/slow_test.go", namesake).passes();
    agent.bash("go test ./...");
    agent.stop().refuses("`go test -tags slow ./...`");
    agent.bash("go test -tags slow ./...");
    agent.stop().passes();
}

#[test]
#[ignore = "needs Go; .ci/run runs it"]
fn cgo_builds_again_for_a_header_in_another_folder() {
    const LINE: &str = "CGO_ENABLED=1 CC=cc go test ./...";
    let source = "package fare\n\n// #include \"../include/fare.h\"\nimport \"C\"\n\nfunc Fare() int { return C.FARE }\n";
    let test = "package fare\n\nimport \"testing\"\n\nfunc TestFare(t *testing.T) {\n\tif Fare() != 3 {\n\t\tt.Fail()\n\t}\n}\n";
    let project = Project::with(&[
        ("greenlatch.toml", &format!("[[suite]]\ncommand = '{LINE}'\n{RULES}")),
        ("go.mod", "module example.test/fare\n\ngo 1.21\n"),
        ("include/fare.h", "#define FARE 3\n"),
        ("fare/fare.go", source),
        ("fare/fare_test.go", test),
    ]);
    let agent = Agent::witnessed(&project, "bash");
    agent.bash(LINE);
    project.is("green");
    agent.write("include/fare.h", "#define FARE 4\n").passes();
    agent.bash(LINE);
    project.is("red");
}
