//! Python's unittest console, which Django's runner uses too.

use greenlatch_model::report::{Counts, TestCase, TestState};

use super::reader::{Console, Cues};
use super::summary::PARTIAL_SUMMARY;
use crate::naming;
use crate::scan::{self, Figures};
use crate::tally::Tally;

const FIXTURES: [&str; 4] = ["setUpClass", "tearDownClass", "setUpModule", "tearDownModule"];

#[derive(Default)]
pub struct Unittest {
    /// A test whose result is still to come, after its docstring or its own output.
    current: Option<TestCase>,
    after_rule: bool,
    /// Django's count of the tests that it found.
    found: Option<u64>,
    /// The count of a run that has ended without one.
    unannounced: Option<u64>,
    ran: Option<u64>,
    /// Entries in the list of failures that are no test's first.
    surplus: u64,
    unloaded: u64,
    /// The passes and skips on the latest line of progress marks.
    marked: Counts,
}

impl Console for Unittest {
    fn cues() -> Cues {
        Some(&["==", "Ran ", "test", ".", "s", "x", "F", "E", "u"])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.after_rule || self.ran.is_some() || self.current.is_some()
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        if line.is_empty() {
            return;
        }
        let after_rule = std::mem::replace(&mut self.after_rule, is_rule(line, b'='));
        if let Some(ran) = self.ran.take()
            && self.verdict(line, ran, tally)
        {
            return;
        }
        if let Some((ran, milliseconds)) = ran_line(line) {
            self.ran = Some(ran);
            tally.open();
            tally.end_message();
            tally.took(Some(milliseconds));
        } else if after_rule && let Some(test) = failure_heading(line) {
            self.failure(test, tally);
        } else if line.starts_with("FAILED (") && line.contains('=') && !tally.is_open() {
            if self.verdict(line, 0, tally) {
                tally.unfinished(PARTIAL_SUMMARY);
            }
        } else if let Some((count, " test(s).")) =
            line.strip_prefix("Found ").and_then(scan::leading_number)
        {
            // In a pipe, Python holds this line back until it exits.
            if self.unannounced.take() != Some(count) {
                self.found = Some(count);
                tally.open();
            }
        } else if line.bytes().all(|mark| b".sxFEu".contains(&mark)) {
            let count = |marks: &[char]| line.matches(marks).count() as u64;
            self.marked = Counts { passed: count(&['.']), failed: 0, skipped: count(&['s', 'x']) };
        } else if !self.progress(line, tally) && !self.after_rule && !is_rule(line, b'-') {
            tally.append_message(line);
        }
    }
}

impl Unittest {
    /// A line of the verbose listing. Failures are taken from the list after it.
    fn progress(&mut self, line: &str, tally: &mut Tally) -> bool {
        if line.starts_with("test")
            && let Some(test) = identify(line)
        {
            self.current = Some(test);
        }
        let Some(test) = &self.current else { return false };
        let word = line
            .contains(" ... ")
            .then(|| line.rsplit_once(" ... "))
            .flatten()
            .map_or(line, |(_, word)| word);
        let state = match word {
            "ok" => Some(TestState::Passed),
            "expected failure" => Some(TestState::Skipped),
            "FAIL" | "ERROR" | "unexpected success" => None,
            _ if word.starts_with("skipped ") => Some(TestState::Skipped),
            _ => return false,
        };
        tally.open();
        state.into_iter().for_each(|state| tally.record(TestCase { state, ..test.clone() }));
        self.current = None;
        true
    }

    fn failure(&mut self, test: TestCase, tally: &mut Tally) {
        self.current = None;
        tally.open();
        let before = tally.named().failed;
        if test.module.ends_with("._FailedTest") {
            self.unloaded += 1;
            tally.error(&test.name, "");
        } else if FIXTURES.contains(&&*test.name) {
            tally.error(&test.full_name, "");
        } else {
            tally.failure(test);
        }
        self.surplus += u64::from(tally.named().failed == before);
    }

    /// The line after `Ran N tests`.
    fn verdict(&mut self, line: &str, ran: u64, tally: &mut Tally) -> bool {
        let (word, list) = line.split_once(" (").unwrap_or((line, ""));
        let figures = match list.strip_suffix(')') {
            Some(list) => Figures::parse_labelled(list, "="),
            None => list.is_empty().then(Figures::default),
        };
        let (Some(figures), "OK" | "FAILED" | "NO TESTS RAN") = (figures, word) else {
            return false;
        };
        let entries = figures.of(&["failures", "errors", "unexpected successes"]);
        let failed = entries.max(u64::from(word == "FAILED")).saturating_sub(self.surplus);
        let skipped = figures.of(&["skipped", "expected failures"]);
        let passed = [failed, skipped, self.unloaded].into_iter().fold(ran, u64::saturating_sub);
        // A class that skips itself while setting up counts as one skip and no tests.
        if let Some(found) = self.found.filter(|found| *found > ran && skipped == 0) {
            tally.unfinished(format!("only {ran} of {found} tests were run"));
        }
        // Skips of subtests and of whole classes are not among the tests that ran.
        let marked = if self.marked.skipped == skipped { self.marked.passed } else { 0 };
        let seen = marked.max(tally.named().passed).min(ran.saturating_sub(failed));
        tally.close(Counts { passed: passed.max(seen), failed, skipped });
        *self = Self { unannounced: self.found.is_none().then_some(ran), ..Self::default() };
        true
    }
}

fn is_rule(line: &str, stroke: u8) -> bool {
    line.len() == 70 && line.bytes().all(|byte| byte == stroke)
}

fn ran_line(line: &str) -> Option<(u64, u64)> {
    let (count, rest) = scan::leading_number(line.strip_prefix("Ran ")?)?;
    let time = rest.strip_prefix(" tests in ").or_else(|| rest.strip_prefix(" test in "))?;
    Some((count, scan::duration(time)?))
}

fn failure_heading(line: &str) -> Option<TestCase> {
    let (word, title) = line.split_once(": ")?;
    matches!(word, "FAIL" | "ERROR" | "UNEXPECTED SUCCESS").then(|| identify(title)).flatten()
}

/// The test in `test_pop (stack.Stack.test_pop)`. Before Python 3.11 the brackets end at the class.
fn identify(text: &str) -> Option<TestCase> {
    let (name, rest) = text.split_once(' ')?;
    let (path, _) = rest.strip_prefix('(')?.split_once(')').filter(|it| !it.0.contains(' '))?;
    let class = path.strip_suffix(name).and_then(|it| it.strip_suffix('.')).unwrap_or(path);
    Some(naming::case(class, name, &format!("{class}.{name}"), TestState::Failed))
}
