//! The invariants in ARCHITECTURE.md that no other test would miss.
#![cfg_attr(not(target_os = "linux"), allow(unused, reason = "most need `flock`"))]

use std::fs;

use greenlatch_model::files::DATA_DIR;
use serde_json::json;

use crate::support::calc::{CODE, SOURCE, TESTS, calc, calc_with};
use crate::support::{Agent, Project, repository};

/// Puts a `program` on the path that notes each call, and whether the store was locked during it.
/// Returns what takes the notes so far.
fn watch(project: &Project, program: &str) -> impl Fn() -> String + use<> {
    let real = project.sh(&format!("command -v {program}")).stdout;
    let (lock, notes) =
        (project.path(DATA_DIR).join("greenlatch.lock"), project.home().join("calls"));
    let script = format!(
        "#!/bin/sh\nif [ -e {lock:?} ] && ! flock -sn {lock:?} true; then state=LOCKED; fi\n\
         echo $state {program} \"$@\" >> {notes:?}\nexec {} \"$@\"\n",
        real.trim()
    );
    project.install(program, &script);
    move || {
        let calls = fs::read_to_string(&notes).unwrap_or_default();
        fs::write(&notes, "").unwrap();
        calls
    }
}

#[test]
#[cfg(target_os = "linux")]
fn git_never_runs_under_the_lock() {
    let project = calc();
    let calls = watch(&project, "git");
    let agent = Agent::new(&project);
    agent.bash("git checkout -qb more && echo '# more' >> src/calc.py && git commit -qam more");
    agent.breaks_code();
    agent.bash("pytest");
    project.sh("git commit -qam bug && git checkout -q main").exits(0);
    project.write(
        TESTS,
        project.read(TESTS).replace("def test_add", "@pytest.mark.skip\ndef test_add"),
    );
    // Without the kept texts, the earlier ones must come from git.
    fs::remove_dir_all(project.path(DATA_DIR).join("contents")).unwrap();
    let before = calls();
    project.greenlatch(&["run"]).says("weakened");
    let recording = calls();
    assert!(recording.contains("cat-file"), "{recording}");
    agent.stop();
    project.greenlatch(&["accept"]).exits(0);
    let all = before + &recording + &calls();
    assert!(!all.contains("LOCKED"), "{all}");
}

#[test]
#[cfg(target_os = "linux")]
fn cargo_never_runs_under_the_lock() {
    let project = Project::with(&[
        ("greenlatch.toml", "[[suite]]\ncommand = 'cargo test --workspace'\n"),
        (".gitignore", "target\nCargo.lock\n"),
        ("Cargo.toml", "[workspace]\nmembers = ['a', 'b']\nresolver = '2'\n"),
        ("a/Cargo.toml", "[package]\nname = 'a'\nedition = '2021'\n[lib]\ndoctest = false\n"),
        ("b/Cargo.toml", "[package]\nname = 'b'\nedition = '2021'\n[lib]\ndoctest = false\n"),
        ("a/src/lib.rs", "#[test] fn a() {}\n"),
        ("b/src/lib.rs", "#[test] fn b() {}\n"),
    ]);
    project.greenlatch(&["run"]).exits(0);
    project.write("a/src/lib.rs", "#[test] fn a() {} // changed\n");
    let calls = watch(&project, "cargo");
    project.greenlatch(&["run", "--", "cargo", "test", "-p", "a"]).says("green");
    let calls = calls();
    assert!(calls.contains("metadata") && !calls.contains("LOCKED"), "{calls}");
}

#[test]
#[cfg(target_os = "linux")]
fn ordinary_tool_calls_neither_scan_nor_start_git() {
    let project = calc_with("[rules]\ntest_first = 'block'");
    let agent = Agent::new(&project);
    agent.bash("pytest");
    let (calls, scan_lock) = (watch(&project, "git"), project.path(DATA_DIR).join("inputs.lock"));
    fs::remove_file(&scan_lock).unwrap();
    agent.asks("Read", json!({"file_path": project.path(SOURCE)})).is_silent();
    agent.bash("ls && touch notes.txt").is_silent();
    agent.append(SOURCE, "# a remark\n").is_silent();
    let surplus = "    assert add(2, 2) == 4\n";
    agent
        .append(TESTS, &format!("\n\ndef test_more():\n    assert add(0, 1) == 1\n{surplus}"))
        .is_silent();
    assert_eq!(calls(), "");

    // These compare with the turn's start.
    agent.edit(TESTS, surplus, "").is_silent();
    agent.edit(TESTS, "assert add(1, 2) == 3", "pass").refuses("(weakened)");
    agent.bash("rm -r src").is_silent();
    agent.write("lib/sums.py", CODE).is_silent();
    assert!(!scan_lock.exists());
}

#[test]
fn the_model_and_the_rules_do_no_io() {
    let signs =
        r"\bfs::|std::(fs|io|env|process|net)|::now\(|\.(exists|is_file|is_dir|canonicalize)\(";
    let mut grep = std::process::Command::new("grep");
    grep.current_dir(repository()).args(["-rnE", signs, "crates/model/src", "crates/rules/src"]);
    assert_eq!(crate::support::Output::from(grep.output().unwrap()).exits(1).stdout, "");
}
