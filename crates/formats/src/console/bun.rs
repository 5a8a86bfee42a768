//! `bun test`'s console.

use std::mem;

use greenlatch_model::report::{Counts, TestCase, TestState};

use super::reader::{Console, Cues};
use super::summary::PARTIAL_SUMMARY;
use crate::naming::{self, ARROW};
use crate::scan;
use crate::tally::Tally;

#[derive(Default)]
pub struct Bun {
    file: String,
    /// The source excerpt and the error, which come before the line that names the failed test.
    excerpt: String,
    message: String,
    /// Results after a heading such as `1 tests failed:` repeat earlier ones.
    in_recap: bool,
    passed: Option<u64>,
    failed: Option<u64>,
    skipped: u64,
    errors: u64,
}

impl Console for Bun {
    fn cues() -> Cues {
        Some(&["bun test", "(", "1 ", "Ran "])
    }

    fn is_busy(&self, tally: &Tally) -> bool {
        tally.is_recognised()
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let text = line.trim_ascii_start();
        if line.starts_with("bun test v") {
            *self = Self::default();
            tally.begin();
        } else if let Some((state, title)) = result(line, tally.is_open()) {
            self.result(state, title, tally);
        } else if let Some((count, label)) = scan::leading_number(text) {
            self.figure(count, label, line, tally);
        } else if let Some((_, rest)) = line.strip_prefix("Ran ").and_then(scan::leading_number) {
            if rest.contains(" across ") && rest.contains(" file") {
                self.summary(scan::timed(rest, " [", "]").1, tally);
            }
        } else if tally.is_recognised() {
            self.other(line, tally);
        }
    }
}

impl Bun {
    fn result(&mut self, state: TestState, title: &str, tally: &mut Tally) {
        let (excerpt, message) = (mem::take(&mut self.excerpt), mem::take(&mut self.message));
        if self.in_recap {
            return;
        }
        let (title, _) = scan::timed(title, " [", "]");
        let attempt = title.strip_suffix(')').and_then(|title| title.rsplit_once(" (attempt "));
        let full_name = attempt.map_or(title, |(title, _)| title);
        let is_title = |title: &str| title.contains(ARROW) && naming::is_quoted_in(&excerpt, title);
        let name = naming::arrowed_leaf(full_name, is_title);
        tally.reopen();
        tally.open();
        let test = naming::case(&self.file, name, full_name, state);
        tally.record(TestCase { flaky: attempt.is_some(), ..test });
        tally.append_message(&message);
    }

    fn figure(&mut self, count: u64, label: &str, line: &str, tally: &mut Tally) {
        match label {
            " pass" => {
                (self.passed, self.failed, self.skipped, self.errors) = (Some(count), None, 0, 0)
            }
            " fail" => self.failed = Some(count),
            " skip" | " todo" => self.skipped = self.skipped.saturating_add(count),
            " error" | " errors" => self.errors = count,
            " filtered out" => tally.narrowed(line.trim_start()),
            " tests failed:" | " tests skipped:" | " tests todo:" => self.in_recap = true,
            // Playwright's excerpts look the same, and lie deeper.
            _ if label.starts_with(" |") && tally.is_recognised() && !line.starts_with("    ") => {
                tally.reopen();
                scan::append(&mut self.excerpt, line);
            }
            _ => {}
        }
    }

    fn other(&mut self, line: &str, tally: &mut Tally) {
        let heading = line.strip_prefix("::group::").unwrap_or(line).strip_suffix(':');
        if let Some(file) = heading.filter(|file| naming::is_script(file)) {
            self.file = scan::clean(naming::file(file));
            tally.end_message();
        } else if line == "# Unhandled error between tests" {
            tally.error(if self.file.is_empty() { "unhandled error" } else { &self.file }, "");
        } else if line.starts_with("error: regex ") && line.contains(" matched 0 tests") {
            tally.narrowed("the name pattern matched no test");
            tally.close_as_named();
        } else if line.starts_with("  ^ this test ")
            || (tally.has_errors() && line.starts_with("error"))
        {
            tally.append_message(line);
        } else if !self.message.is_empty()
            || line.starts_with("error: ")
            || line.contains("Error: ")
        {
            scan::append(&mut self.message, line);
        }
    }

    fn summary(&mut self, milliseconds: Option<u64>, tally: &mut Tally) {
        tally.reopen();
        tally.took(milliseconds);
        let (passed, failed) = (self.passed.take(), self.failed.take());
        if passed.is_none() || failed.is_none() {
            tally.unfinished(PARTIAL_SUMMARY);
        }
        if self.errors > 0 && !tally.has_errors() {
            tally.error("unhandled error", "an error was thrown outside any test");
        }
        let named = tally.named();
        tally.close(Counts {
            passed: passed.unwrap_or(named.passed),
            // A file that does not load is counted as a failure and as an error.
            failed: failed.unwrap_or(0).saturating_sub(self.errors),
            skipped: self.skipped,
        });
        tally.end_message();
        self.in_recap = false;
    }
}

/// A result line. Other tools use the glyphs too, so those count only `in_run`.
fn result(line: &str, in_run: bool) -> Option<(TestState, &str)> {
    if !line.starts_with(['(', '✓', '✗', '»', '✎']) {
        return None;
    }
    let (mark, title) = line.split_once(' ')?;
    let state = match mark {
        "(pass)" | "✓" => TestState::Passed,
        "(fail)" | "✗" => TestState::Failed,
        "(skip)" | "(todo)" | "»" | "✎" => TestState::Skipped,
        _ => return None,
    };
    (in_run || mark.starts_with('(')).then_some((state, title))
}
