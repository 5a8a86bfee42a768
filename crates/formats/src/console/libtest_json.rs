//! libtest's JSON lines, from `cargo test` or from nextest.

use std::collections::BTreeSet;

use greenlatch_model::report::{Counts, TestCase, TestState};

use super::cargo::Cargo;
use super::reader::{Console, Cues};
use crate::json::Fields;
use crate::merge::total;
use crate::tally::Tally;
use crate::{naming, scan};

const MAX_RUNNING_TESTS: usize = 4096;

#[derive(Default)]
pub struct LibtestJson {
    cargo: Cargo,
    running: BTreeSet<String>,
    /// nextest interleaves suites and closes them early, so only its tests' events are reliable.
    from_nextest: bool,
    open_suites: u64,
}

impl Console for LibtestJson {
    fn cues() -> Cues {
        Some(&["{", "Running", "Doc-tests", "error"])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.cargo.is_busy()
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        // Uncaptured output can precede an event on its line.
        let start = match line.as_bytes() {
            [b'{', ..] => Some(0),
            [.., b'}'] if tally.is_open() => line.find("{ \"type\""),
            _ => None,
        };
        let Some(text) = start.map(|at| &line[at..]).filter(|it| it.contains("\"event\"")) else {
            self.cargo.line(line, tally);
            return;
        };
        let event = Fields::of(text.as_bytes());
        match (event.text("type"), event.text("event")) {
            ("suite", "started") if event.has("test_count") => {
                self.from_nextest = text.starts_with("{\"");
                self.open_suites += 1;
                self.cargo.binary_began();
                if self.from_nextest {
                    tally.open();
                } else {
                    tally.begin();
                    tally.announce(Some(event.count("test_count")));
                }
            }
            ("suite", "ok" | "failed") if text.ends_with('}') => self.summary(&event, tally),
            ("test", _) if event.has("name") => self.test(&event, tally),
            _ => {}
        }
    }

    fn end(&mut self, tally: &mut Tally) {
        self.cargo.end(tally);
        if let Some(name) = self.running.first() {
            tally.unfinished(format!("{name} started and never finished"));
        }
    }
}

impl LibtestJson {
    fn test(&mut self, event: &Fields, tally: &mut Tally) {
        let name = event.text("name");
        // nextest adds `#2` to the name of a second attempt.
        let attempt = name.rsplit_once('#').filter(|(_, count)| scan::number(count).is_some());
        let name = attempt.map_or(name, |(name, _)| name);
        let state = match event.text("event") {
            "ok" => TestState::Passed,
            "failed" => TestState::Failed,
            "ignored" => TestState::Skipped,
            "started" if self.running.len() < MAX_RUNNING_TESTS => {
                self.running.insert(scan::clean(name));
                return;
            }
            _ => return,
        };
        self.running.remove(&scan::clean(name));
        let (binary, path) = name.split_once('$').unwrap_or((&self.cargo.target, name));
        tally.open();
        tally.record(TestCase { flaky: attempt.is_some(), ..naming::rust(binary, path, state) });
        ["stdout", "message", "reason"]
            .iter()
            .for_each(|key| tally.append_message(event.text(key)));
    }

    fn summary(&mut self, event: &Fields, tally: &mut Tally) {
        let counts = Counts {
            passed: event.count("passed").saturating_add(event.count("measured")),
            failed: event.count("failed").max(u64::from(event.text("event") == "failed")),
            skipped: event.count("ignored"),
        };
        tally.took(event.duration("exec_time"));
        self.cargo.failed_binaries += u64::from(counts.failed > 0);
        if self.open_suites == 0 {
            tally.unfinished("the output lacks the start of the run");
        }
        self.open_suites = self.open_suites.saturating_sub(1);
        if !self.from_nextest {
            if let filtered @ 1.. = event.count("filtered_out") {
                tally.narrowed(&format!("{filtered} filtered out"));
            }
            return tally.close(counts);
        }
        let named = tally.named();
        if counts.failed > named.failed {
            tally.error("run", "a suite counts failures that it does not list");
        } else if counts.ran() > total(named) {
            tally.unfinished("a suite counts tests that have no result");
        }
        if self.open_suites == 0 {
            tally.close_as_named();
        }
    }
}
