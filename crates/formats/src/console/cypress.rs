//! `cypress run`: mocha's listing for each spec file, and then a table of them all.

use greenlatch_model::report::{Counts, TestCase, TestState};

use super::mocha::Mocha;
use super::reader::{Console, Cues};
use crate::scan;
use crate::tally::Tally;

const MAX_RETRIED: usize = 256;

#[derive(Default)]
pub struct Cypress {
    spec: Option<Spec>,
    /// Failures that the table counts as tests, though they are a hook's or a whole file's.
    outside_tests: u64,
}

/// The spec file that is running.
struct Spec {
    file: String,
    listing: Mocha,
    results: Tally,
    /// The names of tests of which an attempt has failed.
    retried: Vec<String>,
}

impl Console for Cypress {
    fn cues() -> Cues {
        Some(&["(Run Starting)", "✔", "✖", "√", "×", "All specs"])
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let text = line.trim_ascii_start();
        if text == "(Run Starting)" {
            self.end(tally);
            self.outside_tests = 0;
            tally.begin();
        } else if let Some((is_pass, counts)) = totals(text) {
            self.end(tally);
            let failed = counts.failed.saturating_sub(std::mem::take(&mut self.outside_tests));
            if !is_pass && failed == 0 && !tally.has_errors() {
                tally.error("spec file", text);
            }
            tally.close(Counts { failed, ..counts });
            tally.end_message();
        } else if !tally.is_open() {
        } else if let Some(rest) = text.strip_prefix("Running:  ").filter(|it| it.ends_with(')')) {
            self.end(tally);
            let file = scan::clean(rest.rsplit_once('(').map_or(rest, |it| it.0).trim());
            let (listing, results) = (Mocha::default(), Tally::for_console());
            self.spec = Some(Spec { file, listing, results, retried: Vec::new() });
        } else if matches!(text, "(Results)" | "(Run Finished)") {
            self.end(tally);
        } else if let Some(spec) = &mut self.spec {
            spec.line(line);
        }
    }

    fn end(&mut self, tally: &mut Tally) {
        let Some(Spec { file, results, retried, .. }) = self.spec.take() else { return };
        let report = results.finish();
        for test in report.tests {
            // Cypress makes up a test for a file that throws as it loads.
            if test.state == TestState::Failed && test.name.contains("outside of a test") {
                self.outside_tests += 1;
                tally.error(&file, &test.message.unwrap_or(test.name));
            } else {
                let flaky = retried.contains(&test.name);
                tally.record(TestCase { module: file.clone(), flaky, ..test });
            }
        }
        for error in report.errors {
            self.outside_tests += 1;
            tally.error(&error.name, &error.message);
        }
        tally.end_message();
    }
}

impl Spec {
    fn line(&mut self, line: &str) {
        let text = line.trim_ascii_start();
        if let Some((_, name)) = text.strip_prefix("(Attempt ").and_then(|it| it.split_once(") ")) {
            self.retried.extend((self.retried.len() < MAX_RETRIED).then(|| scan::clean(name)));
        } else if text.starts_with("Oops...we found an error preparing this test file") {
            self.results.error(&self.file, "");
        } else if self.results.has_errors() && !self.results.is_recognised() {
            self.results.append_message(text);
        } else {
            self.listing.line(line, &mut self.results);
        }
    }
}

/// Reads `✔  All specs passed!  00:05  3  2  -  1  -`, or `✖  1 of 2 failed (50%)  …`.
fn totals(text: &str) -> Option<(bool, Counts)> {
    let text = text.trim_start_matches(['✔', '✖', '√', '×', ' ']);
    let is_pass = text.starts_with("All specs passed!");
    let is_failure = || {
        let (_, rest) = scan::leading_number(scan::leading_number(text)?.1.strip_prefix(" of ")?)?;
        rest.starts_with(" failed (").then_some(())
    };
    is_pass.then_some(()).or_else(is_failure)?;
    let figure = |word: &str| if word == "-" { Some(0) } else { scan::number(word) };
    let mut figures = text.split_whitespace().rev().map(figure);
    let mut next = || figures.next().flatten();
    let (left, pending, failed, passed, _all) = (next()?, next()?, next()?, next()?, next()?);
    Some((is_pass, Counts { passed, failed, skipped: pending.saturating_add(left) }))
}
