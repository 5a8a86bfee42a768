//! Launches of shell scripts that stand in for runners.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use super::{Finished, Launch, Options, capture};
use crate::project::fixture::{Fixture, proof};

const PRINTS_GREEN: &str = "echo '.  [100%]'; echo '1 passed in 0.01s'";
const PASS: &str = "<testsuite><testcase name=\"adds\"/></testsuite>";
const LONG: Duration = Duration::from_secs(600);

/// Puts a script where the search path finds it first. It notes its arguments in `arguments`.
fn install(fixture: &Fixture, name: &str, script: &str) {
    let body = format!("#!/bin/sh\necho \"$@\" > arguments\nfor last; do :; done\n{script}\n");
    let source = fixture.write("source", &body);
    fs::set_permissions(&source, fs::Permissions::from_mode(0o755)).unwrap();
    // Another thread's child may still hold a file that we wrote, and then it can't be run.
    let line = format!("mkdir -p bin && rm -f bin/{name} && cp source bin/{name}");
    assert_eq!(capture(&line, &fixture.root, "", &[], LONG).unwrap().exit_code, Some(0));
}

fn finish(fixture: &Fixture, launch: Launch, time_limit: Option<Duration>) -> Finished {
    let path = format!("{}/bin:{}", fixture.root.display(), std::env::var("PATH").unwrap());
    launch
        .run(Options { quiet: true, time_limit, env: vec![("PATH".into(), path.into())] })
        .unwrap()
}

fn run_suite(fixture: &Fixture) -> Finished {
    finish(fixture, Launch::of_suite(&fixture.project(), &fixture.suites[0]), None)
}

fn run_words(fixture: &Fixture, words: &[&str]) -> Finished {
    let words: Vec<_> = words.iter().map(OsString::from).collect();
    finish(fixture, Launch::new(&fixture.project(), &words, &fixture.root, None), None)
}

#[test]
fn report_console_and_exit_status_must_agree() {
    let writes = |xml: &str| format!("echo '{xml}' > \"${{last#*=}}\"");
    let fails = PASS.replace("/>", "><failure/></testcase>");
    let fixture = Fixture::new("pytest");
    for (script, code, expected) in [
        (format!("{}; {PRINTS_GREEN}", writes(PASS)), 0, "passed"),
        (writes(PASS), 0, "passed"),
        (format!("{}; {PRINTS_GREEN}; exit 1", writes(PASS)), 1, "failed"),
        (format!("{}; {PRINTS_GREEN}", writes(&fails)), 0, "failed"),
        (format!("{}; {PRINTS_GREEN}", writes("")), 0, "incomplete"),
        (PRINTS_GREEN.to_owned(), 0, "incomplete"),
        (format!("{}; echo '1 passed, 1 deselected in 0.01s'", writes(PASS)), 0, "incomplete"),
        (format!("{}; kill -9 $$", writes(PASS)), 137, "incomplete"),
    ] {
        install(&fixture, "pytest", &script);
        let finished = run_words(&fixture, &["pytest"]);
        assert_eq!((finished.exit_code, proof(&finished.runs[0])), (code, expected), "{script}");
    }
}

#[test]
fn flags_for_a_report_go_only_where_they_reach_the_runner() {
    for (command, script, program, expected) in [
        ("pytest -q", "", "pytest", "-q --override-ini=junit_family=xunit1 --junitxml="),
        ("cd . && pytest", "", "pytest", "--override-ini=junit_family=xunit1 --junitxml="),
        ("pytest --junitxml=own.xml", "", "pytest", "--junitxml=own.xml\n"),
        ("pytest -q && echo done", "", "pytest", "-q\n"),
        ("pytest -q # all", "", "pytest", "-q\n"),
        ("sh -c pytest", "", "pytest", "\n"),
        ("npm test", "tsc && jest", "npm", "test -- --testResultsProcessor="),
        ("npm test -- -i", "jest", "npm", "test -- -i --testResultsProcessor="),
        ("pnpm test", "vitest", "pnpm", "test --run --reporter=default --reporter=json"),
        ("npm test", "jest && tsc", "npm", "test\n"),
        ("go test ./...", "", "go", "test ./... -json\n"),
        ("cargo test", "", "cargo", "test\n"),
    ] {
        let fixture = Fixture::new(command).with_package(".", "a", script);
        install(&fixture, program, "test -z \"$RUSTC_BOOTSTRAP\"");
        assert_eq!(run_suite(&fixture).exit_code, 0, "{command}");
        let arguments = fs::read_to_string(fixture.root.join("arguments")).unwrap();
        assert!(arguments.starts_with(expected), "{command}: {arguments}");
    }
}

#[test]
fn a_suite_runs_in_its_folder_and_tells_plug_ins_to_keep_quiet() {
    let fixture =
        Fixture::of(&[("s", "a", "test -f here && test \"$GREENLATCH_RUN/a\" = \"$PWD\"")]);
    let fixture = fixture.by_exit_code().with("a/here", "");
    let run = run_suite(&fixture).runs.remove(0);
    assert_eq!((proof(&run), run.report.format.as_str()), ("passed", "exit-code"));
    let failed = run_suite(&Fixture::new("exit 3").by_exit_code()).runs.remove(0);
    assert_eq!(failed.report.errors[0].name, "`exit 3`, by exit status alone");
}

#[test]
fn an_old_report_file_adds_no_pass() {
    let fixture = Fixture::new("build").by_report("out/*.xml").with("out/old.xml", PASS);
    install(&fixture, "build", PRINTS_GREEN);
    assert_eq!(proof(&run_suite(&fixture).runs[0]), "incomplete");
    install(&fixture, "build", "cp out/old.xml out/new.xml");
    let run = run_suite(&fixture).runs.remove(0);
    assert_eq!((proof(&run), run.report.counts.passed), ("passed", 1));
}

#[test]
fn the_command_decides_what_its_output_is_worth() {
    let fixture = Fixture::new("mocha");
    install(&fixture, "mocha", "printf '\\n  ✔ adds\\n\\n  1 passing (1ms)\\n'");
    for (words, expected) in [
        (&["mocha"][..], "passed"),
        (&["mocha", "--dry-run"], "incomplete"),
        (&["mocha", "-g", "it's $A"], "partial"),
        (&["sh", "-c", "mocha | grep passing"], "unseen"),
    ] {
        assert_eq!(proof(&run_words(&fixture, words).runs[0]), expected, "{words:?}");
    }
}

#[test]
fn a_command_that_cannot_start_is_an_unfinished_run() {
    let fixture = Fixture::new("no-such-runner");
    for finished in [run_words(&fixture, &["no-such-runner"]), run_suite(&fixture)] {
        assert_eq!((finished.exit_code, proof(&finished.runs[0])), (127, "incomplete"));
    }
    let lost = run_suite(&Fixture::of(&[("s", "gone", "pytest")]));
    assert!(lost.runs[0].report.unfinished.as_ref().unwrap().contains("gone is missing"));
}

#[test]
fn a_grandchild_that_holds_the_pipe_does_not_hold_us() {
    // The grandchild ends only when the project's folder goes.
    let waits = "(while test -d \"$PWD\"; do sleep 0.1; done) &";
    let fixture = Fixture::new("check");
    install(&fixture, "check", &format!("{waits} {PRINTS_GREEN}"));
    assert_eq!(proof(&run_suite(&fixture).runs[0]), "passed");
}

#[test]
fn a_run_that_is_out_of_time_proves_nothing() {
    let fixture = Fixture::new(&format!("{PRINTS_GREEN}; sleep 600"));
    let launch = Launch::of_suite(&fixture.project(), &fixture.suites[0]);
    let finished = finish(&fixture, launch, Some(Duration::from_millis(100)));
    assert_eq!((finished.exit_code, proof(&finished.runs[0])), (124, "incomplete"));
}

#[test]
fn a_capture_keeps_the_outputs_apart() {
    let (dir, input) = (std::env::temp_dir(), "line\n".repeat(100_000));
    let captured = capture("cat; echo $A >&2; exit 3", &dir, &input, &[("A", "b")], LONG).unwrap();
    assert_eq!((captured.exit_code, captured.stderr.as_str()), (Some(3), "b\n"));
    assert_eq!(captured.stdout, input);
    let late = capture("sleep 600 & wait", &dir, &input, &[], Duration::from_millis(50)).unwrap();
    assert_eq!(late.exit_code, None);
}

#[test]
fn printed_text_is_no_run_of_a_suite() {
    let fixture = Fixture::new("pytest");
    let words = ["sh", "-c", PRINTS_GREEN].map(Into::into);
    let launch = Launch::new(&fixture.project(), &words, &fixture.root, fixture.suites.first());
    let finished = launch.run(Options { quiet: true, ..Options::default() }).unwrap();
    assert_eq!(proof(&finished.runs[0]), "incomplete");
}
