//! nextest's console.

use greenlatch_model::report::{Counts, TestCase, TestState};

use super::cargo::Cargo;
use super::reader::{Console, Cues};
use crate::naming;
use crate::scan::{self, Figures};
use crate::tally::Tally;

/// Statuses are right-aligned to this column, and tests' own output is not.
const STATUS_WIDTH: usize = 12;

#[derive(Default)]
pub struct Nextest {
    cargo: Cargo,
    /// The latest attempt, which is the test's result unless another follows.
    attempts: Vec<TestCase>,
    in_stderr: bool,
    /// Statuses after the summary repeat earlier ones.
    summarised: bool,
    /// Under the progress bar of a terminal, rows are padded to its width and have no line ends.
    has_bar: bool,
}

impl Console for Nextest {
    fn cues() -> Cues {
        Some(&["Nextest", "Starting", "Summary", "Running", "Doc-tests", "error", "@["])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.has_bar || self.cargo.is_busy()
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        self.has_bar |= is_bar(line);
        if !self.has_bar {
            return self.row(line, tally);
        }
        let mut rest = line;
        while let Some(row) = take_row(&mut rest).filter(|row| !is_bar(row)) {
            self.row(&row, tally);
        }
    }
}

impl Nextest {
    fn row(&mut self, line: &str, tally: &mut Tally) {
        let text = line.trim_ascii_start();
        if text.starts_with("Nextest run ID ") || is_start(text) {
            self.summarised = false;
            return tally.open();
        }
        match status_line(line) {
            Some(("Summary", time, rest)) => self.summary(time, rest, tally),
            Some((status, _, rest)) => self.status(status, rest, tally),
            None if !tally.is_open() => drop(self.cargo.line(line, tally)),
            None if text.starts_with("stderr ─") || text.starts_with("output ─") => {
                self.in_stderr = true;
            }
            None if text.starts_with("──") => self.in_stderr = false,
            None if self.in_stderr || text.starts_with("(test ") => {
                match self.attempts.last_mut() {
                    Some(attempt) => scan::append(attempt.message.get_or_insert_default(), text),
                    None => tally.append_message(text),
                }
            }
            None => {}
        }
        if line.starts_with("error: test run failed") && tally.named().failed == 0 {
            tally.recognise();
            tally.error("run", line);
        }
    }

    fn status(&mut self, status: &str, rest: &str, tally: &mut Tally) {
        let Some((binary, path)) = without_counter(rest).split_once(' ') else { return };
        let word = status.rsplit(' ').next().unwrap_or(status);
        let retried = status.starts_with("TRY ");
        let state = match word {
            _ if status == "FAIL + LEAK" => TestState::Failed,
            "PASS" | "LEAK" | "TIMEOUT-PASS" | "TMPASS" => TestState::Passed,
            "SKIP" => TestState::Skipped,
            "FAIL" | "XFAIL" | "TIMEOUT" | "TMT" | "ABORT" | "LEAK-FAIL" | "LKFAIL" | "FL+LK"
            | "ABRT" | "SEGV" | "KILL" => TestState::Failed,
            _ if word.starts_with("SIG") => TestState::Failed,
            _ => return,
        };
        let mut test = naming::rust(binary, path.trim_start(), state);
        self.in_stderr = false;
        let is_same = |it: &TestCase| it.module == test.module && it.full_name == test.full_name;
        let earlier = self.attempts.iter().position(is_same).map(|at| self.attempts.remove(at));
        match state {
            TestState::Failed if self.summarised => {
                tally.failure(TestCase { message: earlier.and_then(|it| it.message), ..test });
            }
            _ if self.summarised => {}
            TestState::Failed if retried => {
                self.attempts.extend((self.attempts.len() < 1000).then_some(test));
            }
            TestState::Failed => {
                tally.open();
                self.attempts.clear();
                tally.failure(test);
            }
            _ => {
                test.flaky = retried;
                tally.open();
                tally.record(test);
            }
        }
    }

    fn summary(&mut self, time: &str, rest: &str, tally: &mut Tally) {
        let Some((head, list)) = rest.split_once(" run: ") else { return };
        let Some((finished, of)) = scan::leading_number(head) else { return };
        // Remarks such as `(1 slow, 1 flaky)` are part of the number before them.
        let list: String = list.split(['(', ')']).step_by(2).collect();
        let Some(figures) = Figures::parse(&list, ",").filter(|it| it.has(&["skipped"])) else {
            return;
        };
        let passed = figures.of(&["passed"]);
        let failed = finished.saturating_sub(passed).max(figures.of(&["failed", "timed out"]));
        if let Some((all, _)) = of.strip_prefix('/').and_then(scan::leading_number) {
            tally.unfinished(format!("only {finished} of {all} tests were run"));
        }
        tally.open();
        tally.close(Counts { passed, failed, skipped: figures.of(&["skipped"]) });
        tally.took(scan::duration(time));
        self.summarised = true;
    }
}

/// `     Running [ 00:00:07] ...`, which has a clock where a status has its seconds.
fn is_bar(row: &str) -> bool {
    matches!(row.as_bytes().get(STATUS_WIDTH..), Some([b' ', b'[', _, _, _, b':', _, _, b':', ..]))
}

/// Takes the text up to the next padding, and aligns it again if it is a status.
fn take_row(padded: &mut &str) -> Option<String> {
    let text = Some(padded.trim_start()).filter(|text| !text.is_empty())?;
    let width = text[..text.floor_char_boundary(STATUS_WIDTH + 2)].find(" [");
    // A status has padding of its own, in its time and its counter.
    let after_time = width.and_then(|_| text.split_once("] ")).map_or(text, |(_, rest)| rest);
    let name = without_counter(after_time);
    *padded = &name[name.find("  ").unwrap_or(name.len())..];
    let indent = " ".repeat(width.map_or(0, |width| STATUS_WIDTH - width));
    Some(indent + &text[..text.len() - padded.len()])
}

/// What follows a counter such as `( 3/20)`.
fn without_counter(text: &str) -> &str {
    text.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(text, |(_, rest)| rest)
}

fn is_start(text: &str) -> bool {
    let rest = text.strip_prefix("Starting ").and_then(scan::leading_number);
    rest.is_some_and(|(_, rest)| rest.contains(" across ") && rest.contains(" binar"))
}

/// The status, the time and the rest of `    PASS [   0.008s] rest`.
fn status_line(line: &str) -> Option<(&str, &str, &str)> {
    let (status, rest) = match line.split_at_checked(STATUS_WIDTH) {
        Some((status, rest)) if rest.starts_with(" [") => (status, &rest[2..]),
        // A tool that trims its output takes the first line's indentation.
        _ if line.starts_with("Summary [") => ("Summary", &line["Summary [".len()..]),
        _ => return None,
    };
    let (time, rest) = rest.split_once("] ")?;
    (time.trim().is_empty() || time.ends_with('s')).then_some((status.trim_start(), time, rest))
}
