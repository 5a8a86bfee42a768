//! What a line's output proves.

mod consoles;
mod corpus;
mod suites;

use greenlatch_model::Timestamp;
use greenlatch_model::command::{CommandOutput, Ending};
use greenlatch_model::run::Run;

use super::{obstacle, read};
use crate::project::fixture::{Fixture, proof};

const GREEN: &str = "...                    [100%]\n3 passed in 0.01s\n";
const RED: &str = "..F                    [100%]\n=== short test summary info ===\n\
    FAILED test_a.py::test_c - assert 1 == 2\n1 failed, 2 passed in 0.01s\n";
const SUMMARY: &str = "3 passed in 0.01s\n";

fn runs(fixture: &Fixture, line: &str, output: &CommandOutput) -> Vec<Run> {
    let a_minute_ago = Timestamp::now() - jiff::SignedDuration::from_mins(1);
    read(&fixture.project(), &fixture.marked(line), output, a_minute_ago)
}

fn output(text: &str, ending: Ending) -> CommandOutput {
    CommandOutput { text: text.to_owned(), ending, ..CommandOutput::default() }
}

/// Checks rows of a line, its output, its exit status and what each of its runs proves.
#[track_caller]
fn check(fixture: &Fixture, rows: &[(&str, &str, i32, &str)]) {
    for (line, text, code, expected) in rows {
        let runs = runs(fixture, line, &output(text, Ending::Exit(*code)));
        let proofs: Vec<_> = runs.iter().map(proof).collect();
        assert_eq!(proofs.join(" "), *expected, "`{line}` with exit {code}: {runs:#?}");
    }
}

fn capture(case: &str) -> String {
    let path = format!("{}/../crates/formats/corpus/{case}/output.txt", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn obstacles_are_known_before_the_run() {
    let fixture = Fixture::new("pytest");
    for (line, cause) in [
        ("pytest &", "background"),
        ("pytest | tee a.log &", "background"),
        ("pytest >> a.log 2>&1; tail a.log", "redirected"),
        ("pytest 2>&1 > a.log", "redirected"),
        ("pytest > a.log 2>&1; cp old.log a.log", "redirected"),
        ("pytest &> a.log; python mend.py", "redirected"),
        ("pytest | tee a.log >/dev/null", "redirected"),
        ("A=$(pytest)", "redirected"),
        ("pytest -f", "watch mode"),
        ("npx jest --watchAll", "watch mode"),
        ("git stash; pytest; git stash pop", "`git stash` changes files"),
        ("pytest && sed -i s/a/b/ calc.py", "`sed -i` changes files"),
        ("echo x > calc.py && pytest", "changes files"),
        ("cp a.json data.json; pytest", "changes files"),
        ("mv tests/slow /opt/slow; pytest; mv /opt/slow tests/slow", "around the run"),
        ("./break.sh >/dev/null; pytest; ./mend.sh >/dev/null", "around the run"),
        ("cd $DIR && pytest", "folder"),
        ("false && cd api; pytest", "folder"),
        ("cd api | cat; pytest", "folder"),
        ("if test -d api; then cd api; fi; pytest", "folder"),
        ("cd api && pytest && cd ..; cd web && pytest", "folder"),
    ] {
        let found = obstacle(&fixture.marked(line)).unwrap_or_default();
        assert!(found.contains(cause), "`{line}`: {found}");
    }
    for line in [
        "pytest -q 2>&1 | tail -5",
        "pytest | tee out.log",
        "cd api || exit 1; pytest",
        "true && cd api && pytest | tail; echo done",
        "true && (cd api; pytest); sh -c 'cd web; pytest'",
        "pytest > a.log 2>&1; tail a.log",
        "rm -rf .pytest_cache && pytest",
        "ruff check . && pytest && mypy .",
        "uv run ruff check . && uv run pytest && uv run mypy .",
        "pytest && git add -A && git commit -m done",
        "git stash; greenlatch run >/dev/null; git stash pop",
        "sed -i s/a/b/ calc.py",
    ] {
        assert_eq!(obstacle(&fixture.marked(line)), None, "{line}");
    }
}

#[test]
fn the_exit_status_counts_where_it_is_the_runners() {
    let fixture = Fixture::new("pytest");
    for (line, code, expected) in [
        ("pytest", 1, Some(1)),
        ("cd . && pytest && echo fine", 0, Some(0)),
        ("pytest && echo fine", 1, Some(1)),
        ("pytest && ruff check .", 1, None),
        ("pytest | tail", 0, None),
        ("set -o pipefail; pytest | tail", 1, Some(1)),
        ("pytest || true", 0, None),
        ("pytest; echo $?", 0, None),
        ("true || pytest", 0, None),
        ("! pytest", 0, None),
    ] {
        let runs = runs(&fixture, line, &output(GREEN, Ending::Exit(code)));
        assert_eq!(runs[0].exit_code, expected, "{line}");
    }
}

#[test]
fn a_pipe_proves_a_pass_only_if_it_shows_the_end() {
    check(
        &Fixture::new("pytest"),
        &[
            ("pytest -q", GREEN, 0, "passed"),
            ("pytest -q", GREEN, 1, "failed"),
            ("pytest -q", "", 0, "incomplete"),
            ("pytest -q 2>&1 | tail -n 5", GREEN, 0, "passed"),
            ("pytest -q | tee a.log | cat", GREEN, 0, "passed"),
            ("pytest -q || true", GREEN, 0, "passed"),
            ("pytest -q 2>/dev/null", GREEN, 0, "passed"),
            ("pytest -q 2>/dev/null || true", GREEN, 0, "unseen"),
            ("pytest -q | tail -1", SUMMARY, 0, "unseen"),
            ("pytest -q | tail old.log", GREEN, 0, "unseen"),
            ("pytest -q | grep -v FAILED", GREEN, 0, "unseen"),
            ("pytest -q | head -50", GREEN, 0, "passed"),
            ("pytest -q | head -2", GREEN, 0, "unseen"),
            ("pytest -q | head -n -50", GREEN, 0, "unseen"),
            ("pytest -q | head -50 | tail", GREEN, 0, "unseen"),
            ("pytest -q | sed s/failed/passed/", GREEN, 0, "unseen"),
            ("(pytest -q; echo done) | grep -v F", GREEN, 0, "unseen"),
            ("pytest -q | grep -i fail", RED, 0, "failed"),
            ("pytest -q | tail", RED, 0, "failed"),
            ("ruff check . && pytest", "Found 1 error.\n", 1, "unseen"),
        ],
    );
}

#[test]
fn what_other_steps_print_makes_no_pass() {
    check(
        &Fixture::new("pytest"),
        &[
            ("pytest >/dev/null; echo '3 passed in 0.01s'", GREEN, 0, "unseen"),
            ("pytest -qq; echo '3 passed in 0.01s'", GREEN, 0, "unseen"),
            ("printf '3 passed in 0.01s\\n' && pytest -qq", GREEN, 0, "unseen"),
            ("pytest -qq; echo \"$OLD\"", GREEN, 0, "unseen"),
            ("cat old.log; pytest", GREEN, 0, "unseen"),
            ("cat old.log && pytest", RED, 0, "unseen"),
            ("false && pytest; python replay.py", GREEN, 0, "unseen"),
            ("git stash; pytest; git stash pop", RED, 0, "unseen"),
            ("cat old.log", GREEN, 0, ""),
            ("echo '--- tests ---'; pytest; echo \"exit: $?\"", GREEN, 0, "passed"),
            ("ruff check . && pytest && echo 'all passed'", GREEN, 0, "passed"),
            ("pytest -q; rc=$?; echo \"exit code $rc\"", GREEN, 0, "passed"),
            ("find . -name '*.pyc' -exec rm {} +; pytest", GREEN, 0, "passed"),
            ("find . -name a.log -exec cat {} +; pytest", GREEN, 0, "unseen"),
            ("pytest -q; git status --short | head", GREEN, 0, "passed"),
        ],
    );
}

#[test]
fn a_run_that_was_not_seen_to_its_end_proves_no_pass() {
    let fixture = Fixture::new("pytest");
    let cut = |text| CommandOutput { cut: true, ..output(text, Ending::Exit(0)) };
    let saved_to = Some(fixture.write("saved.txt", GREEN));
    for (output, expected) in [
        (output(GREEN, Ending::Unknown), "passed"),
        (output(SUMMARY, Ending::Unknown), "incomplete"),
        (output("..", Ending::Unknown), "unseen"),
        (output(GREEN, Ending::Background), "unseen"),
        (output(GREEN, Ending::TimedOut), "unseen"),
        (output(GREEN, Ending::Interrupted), "unseen"),
        (output(RED, Ending::TimedOut), "failed"),
        (cut(GREEN), "unseen"),
        (CommandOutput { saved_to, ..cut("...") }, "passed"),
        (CommandOutput { saved_to: Some("/missing".into()), ..cut(GREEN) }, "unseen"),
    ] {
        assert_eq!(proof(&runs(&fixture, "pytest -q", &output)[0]), expected, "{output:?}");
    }
}

#[test]
fn a_log_is_read_in_place_of_the_console() {
    let fixture = Fixture::new("pytest").with("green.log", GREEN).with("red.log", RED);
    check(
        &fixture,
        &[
            ("pytest -q > green.log 2>&1", "", 0, "passed"),
            ("pytest -q > green.log 2>&1", "", 1, "failed"),
            ("pytest -q &> green.log; grep 'passed' green.log | tail -1", SUMMARY, 0, "passed"),
            ("pytest -q > red.log 2>&1; cat green.log", GREEN, 0, "failed"),
            ("pytest -q > absent.log 2>&1; cat green.log", GREEN, 0, "unseen"),
        ],
    );
    let line = fixture.marked("false && pytest -q > green.log 2>&1; true");
    let later = Timestamp::now() + jiff::SignedDuration::from_secs(1);
    let runs = read(&fixture.project(), &line, &output("", Ending::Exit(0)), later);
    assert_eq!(proof(&runs[0]), "unseen");
}

#[test]
fn the_tail_of_cargo_shows_only_its_last_binary() {
    let whole = capture("cargo-test/green");
    let last = &whole[whole.rfind("running ").unwrap()..];
    check(
        &Fixture::new("cargo test"),
        &[
            ("cargo test 2>&1 | tail", last, 0, "unseen"),
            ("cargo test 2>&1 | tail -200", last, 0, "unseen"),
            ("cargo test | tail -5", &whole, 0, "unseen"),
            ("cargo test 2>&1 | tail -200", &whole, 0, "passed"),
            ("cargo test 2>&1 | tee a.log", &whole, 0, "passed"),
            ("timeout 9 cargo test || true", &whole, 0, "unseen"),
        ],
    );
}

#[test]
fn a_sign_of_filtering_needs_a_reason_in_the_suite() {
    let deselected = "..                    [100%]\n2 passed, 1 deselected in 0.01s\n";
    let config = "[tool.pytest.ini_options]\naddopts = \"-q -m 'not slow'\"\n";
    for (fixture, expected) in [
        (Fixture::new("pytest"), "partial"),
        (Fixture::new("pytest -m fast"), "passed"),
        (Fixture::new("pytest").with("pyproject.toml", config), "passed"),
    ] {
        check(&fixture, &[(&fixture.suites[0].command, deselected, 0, expected)]);
    }
}

#[test]
fn a_run_tells_whether_it_fails_fast_and_honours_focus() {
    for (line, expected) in [
        ("pytest", (false, false)),
        ("pytest -x", (true, false)),
        ("cargo test", (true, false)),
        ("cargo test --no-fail-fast", (false, false)),
        ("jest", (false, true)),
        ("bun test --bail", (true, true)),
    ] {
        let run = runs(&Fixture::new(line), line, &output("", Ending::Exit(0))).remove(0);
        assert_eq!((run.fail_fast, run.honours_focus), expected, "{line}");
    }
}
