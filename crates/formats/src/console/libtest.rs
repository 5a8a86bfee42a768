//! `cargo test`'s console.

use greenlatch_model::report::{Counts, TestState};

use super::cargo::Cargo;
use super::reader::{Console, Cues};
use crate::merge::total;
use crate::naming;
use crate::scan::{self, Figures};
use crate::tally::Tally;

#[derive(Default)]
pub struct Libtest {
    cargo: Cargo,
    /// Where the run is in its account of failures, or of successes under `--show-output`.
    section: Option<TestState>,
    /// A test whose own output has come between its name and its result.
    interrupted: Option<String>,
    /// Its latest line that looks like a result.
    apparent: Option<TestState>,
    /// The names listed under the latest `failures:`.
    listed: Option<Vec<String>>,
    elapsed_ms: u64,
    /// The binaries speak JSON, so cargo's remarks on them are for that reader.
    json: bool,
}

impl Console for Libtest {
    fn cues() -> Cues {
        Some(&[
            "{ ",
            "Running",
            "Doc-tests",
            "error",
            ".",
            "i",
            "F",
            "test",
            "running",
            "failures:",
            "successes:",
        ])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.cargo.is_busy() || self.section.is_some() || self.interrupted.is_some()
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        self.json |= line.starts_with("{ \"type\": \"suite\"") && !tally.is_recognised();
        if let Some(summary) = line.strip_prefix("test result: ") {
            return self.summary(summary, tally);
        }
        // A crash leaves cargo's next line on the unfinished line of a test, or of dots.
        let result = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ..."));
        let after_dots = line.trim_start_matches(['.', 'i', 'F']);
        let remark = match result {
            Some((_, rest)) => rest.strip_prefix(' ').unwrap_or(rest),
            None if after_dots.starts_with("error: ") => after_dots,
            None => line,
        };
        if !self.json && self.cargo.line(remark, tally) {
            self.section = None;
            return tally.recognise();
        }
        if self.section.is_some() && tally.is_open() {
            return self.details(line, tally);
        }
        if let Some(count) = announcement(line) {
            (self.section, self.listed, self.json) = (None, None, false);
            self.cargo.binary_began();
            tally.begin();
            tally.announce(Some(count));
        } else if let Some((name, rest)) = result {
            self.result(name, rest.trim_start(), tally);
        } else if matches!(line, "failures:" | "successes:") || self.section.is_some() {
            self.details(line, tally);
        } else if self.interrupted.is_some() {
            self.apparent = trailing_state(line).or(self.apparent);
        } else if tally.is_open()
            && let Some(name) = line.strip_suffix(" --- FAILED")
        {
            tally.failure(naming::rust(&self.cargo.target, name, TestState::Failed));
            tally.end_message();
        } else if line.starts_with("Caused by:") || line.starts_with("  process didn't exit") {
            tally.append_message(line);
        }
    }

    fn end(&mut self, tally: &mut Tally) {
        self.cargo.end(tally);
    }
}

impl Libtest {
    fn result(&mut self, name: &str, rest: &str, tally: &mut Tally) {
        self.flush(tally);
        let word = rest.split([',', ' ']).next().unwrap_or_default();
        let state = match word {
            "ok" | "bench:" => TestState::Passed,
            "FAILED" => TestState::Failed,
            "ignored" => TestState::Skipped,
            _ => {
                (self.interrupted, self.apparent) = (Some(name.to_owned()), trailing_state(rest));
                return;
            }
        };
        self.enter(name.trim_end(), state, tally);
    }

    fn enter(&self, name: &str, state: TestState, tally: &mut Tally) {
        let test = naming::rust(&self.cargo.target, name, state);
        if state == TestState::Failed && tally.is_open() {
            tally.failure(test);
        } else {
            tally.record(test);
        }
        tally.end_message();
    }

    fn flush(&mut self, tally: &mut Tally) {
        if let (Some(name), Some(state)) = (self.interrupted.take(), self.apparent.take()) {
            self.enter(&name, state, tally);
        }
    }

    /// The part after the results, which is mostly the tests' captured output.
    fn details(&mut self, line: &str, tally: &mut Tally) {
        let heading = line.strip_prefix("---- ").and_then(|it| it.strip_suffix(" stdout ----"));
        if matches!(line, "failures:" | "successes:") {
            self.flush(tally);
            let failures = line == "failures:";
            self.section = Some(if failures { TestState::Failed } else { TestState::Passed });
            self.listed = failures.then(Vec::new);
            tally.end_message();
        } else if let Some(name) = heading {
            self.listed = None;
            if self.section == Some(TestState::Failed) && tally.is_open() {
                tally.failure(naming::rust(&self.cargo.target, name, TestState::Failed));
            }
        } else if let (Some(listed), Some(name)) = (&mut self.listed, line.strip_prefix("    ")) {
            listed.extend((listed.len() < 10_000).then(|| scan::clean(name)));
        } else if !line.starts_with("note: run with `RUST_BACKTRACE") {
            tally.append_message(line);
        }
    }

    fn summary(&mut self, text: &str, tally: &mut Tally) {
        let Some((verdict, rest)) = text.split_once(". ") else { return };
        let (rest, time) = rest.split_once("; finished in ").unwrap_or((rest, ""));
        let Some(figures) = Figures::parse(rest, "; ").filter(|it| it.has(&["filtered out"]))
        else {
            return;
        };
        let counts = Counts {
            passed: figures.of(&["passed", "measured"]),
            failed: figures.of(&["failed"]).max(u64::from(verdict != "ok")),
            skipped: figures.of(&["ignored"]),
        };
        let in_failures = self.section == Some(TestState::Failed) && tally.named().failed > 0;
        let miscounts = tally.announced().is_some_and(|all| all != total(counts));
        let denies_failure = tally.is_open() && in_failures && counts.failed == 0;
        // A test has printed it.
        if miscounts || denies_failure {
            return;
        }
        self.flush(tally);
        if counts.failed > 0 {
            self.cargo.failed_binaries += 1;
        }
        // Every run has a first line, so this summary can only be the open run's.
        tally.discard_inner_runs();
        let listed = self.listed.take().filter(|_| counts.failed > 0);
        for name in listed.into_iter().flatten() {
            tally.failure(naming::rust(&self.cargo.target, &name, TestState::Failed));
        }
        tally.close(counts);
        tally.end_message();
        self.section = None;
        if let filtered @ 1.. = figures.of(&["filtered out"])
            && !tally.is_open()
        {
            tally.narrowed(&format!("{filtered} filtered out"));
        }
        self.elapsed_ms = self.elapsed_ms.saturating_add(scan::duration(time).unwrap_or(0));
        tally.took(Some(self.elapsed_ms));
    }
}

fn announcement(line: &str) -> Option<u64> {
    let (count, rest) = scan::leading_number(line.strip_prefix("running ")?)?;
    let rest = rest.split_once(" (shuffle seed").map_or(rest, |(noun, _)| noun);
    matches!(rest, " test" | " tests").then_some(count)
}

fn trailing_state(line: &str) -> Option<TestState> {
    let failed = || line.ends_with("FAILED").then_some(TestState::Failed);
    line.ends_with("ok").then_some(TestState::Passed).or_else(failed)
}
