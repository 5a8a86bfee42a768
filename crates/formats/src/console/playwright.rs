//! Playwright's list, line and dot reporters, which share their first line and their summary.

use std::collections::BTreeMap;
use std::mem;

use greenlatch_model::report::{Counts, TestCase, TestState};

use super::reader::{Console, Cues};
use super::summary::PARTIAL_SUMMARY;
use crate::merge::total;
use crate::naming::{self, ARROW};
use crate::scan::{self, Notes};
use crate::tally::Tally;

const SEPARATOR: &str = " › ";
const MAX_LISTED: usize = 50_000;

#[derive(Default)]
pub struct Playwright {
    /// Each listed test's latest mark. Only the summary tells a failure from one that is expected.
    listed: BTreeMap<String, TestState>,
    notes: Notes,
    summary: Option<Summary>,
    /// A line has come before the one at hand.
    has_begun: bool,
}

/// The lines at the end of a run, which have no last one of their own.
#[derive(Default)]
struct Summary {
    counts: Counts,
    /// Tests that were interrupted or did not run.
    left: u64,
    /// The titles under `2 failed` and `1 flaky`.
    failed: Vec<String>,
    flaky: Vec<String>,
    label: &'static str,
    has_errors: bool,
    /// It has a line that no other program prints.
    is_certain: bool,
    shows_start: bool,
}

impl Console for Playwright {
    fn cues() -> Cues {
        Some(&["Running", "1 ", "1)"])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.summary.is_some() || !self.has_begun
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let (indent, text) = scan::indented(line);
        let shows_start = mem::replace(&mut self.has_begun, true);
        let is_placed = indent == 2 || !shows_start;
        if is_placed && self.figure(text, shows_start, tally) {
            return;
        }
        if let Some(summary) = self.summary.as_mut().filter(|_| indent == 4 && is_title(text)) {
            return summary.name(text.trim_end_matches([' ', '─']));
        }
        self.end(tally);
        if let Some(count) = announced(line) {
            *self = Self { has_begun: true, ..Self::default() };
            tally.begin();
            tally.announce(Some(count));
            if line.contains(", shard ") {
                tally.narrowed(line);
            }
        } else if !tally.is_open() {
        } else if let Some((state, title)) = result(text) {
            self.notes.stop();
            if self.listed.len() < MAX_LISTED {
                self.listed.insert(scan::clean(title), state);
            }
        } else if let Some(title) = scan::numbered(line).filter(|it| indent == 2 && is_title(it)) {
            self.notes.start(title.trim_end_matches([' ', '─']));
        } else if indent >= 4 {
            self.notes.append_message(&line[4..]);
        }
    }

    fn end(&mut self, tally: &mut Tally) {
        let Some(summary) = self.summary.take() else { return };
        let all = total(summary.counts).saturating_add(summary.left);
        // One with another total is a test's output.
        if tally.announced().map_or(summary.is_certain, |announced| announced == all) {
            self.close(summary, tally);
        }
    }
}

impl Playwright {
    /// Takes in a line of the summary, and returns whether it is one.
    fn figure(&mut self, text: &str, shows_start: bool, tally: &mut Tally) -> bool {
        const LABELS: [&str; 6] =
            [" failed", " interrupted", " flaky", " skipped", " did not run", " passed"];
        let Some((count, rest)) = scan::leading_number(text) else { return false };
        let (label, time) = scan::timed(rest, " (", ")");
        let label = if rest.starts_with(" passed (") { " passed" } else { label };
        let is_error = rest.contains(" not a part of any test");
        let label = LABELS.into_iter().find(|known| *known == label);
        let Some(label) = label.or(is_error.then_some("")) else { return false };
        let summary = self.summary.get_or_insert(Summary { shows_start, ..Summary::default() });
        let slot = match label {
            " failed" => &mut summary.counts.failed,
            " flaky" | " passed" => &mut summary.counts.passed,
            " skipped" => &mut summary.counts.skipped,
            _ => &mut summary.left,
        };
        *slot = slot.saturating_add(if is_error { 0 } else { count });
        summary.label = label;
        summary.has_errors |= is_error;
        summary.is_certain |= is_error || time.is_some();
        tally.took(time.filter(|_| tally.is_open()));
        true
    }

    fn close(&mut self, summary: Summary, tally: &mut Tally) {
        let Summary { mut counts, left, failed, flaky, .. } = summary;
        if !tally.is_open() {
            tally.begin();
        }
        for title in &failed {
            self.listed.remove(title);
            tally.failure(case(title, TestState::Failed));
            // The heading of an error goes on with the steps that it lies in.
            let is_its = |own: &str| {
                own.strip_prefix(title).is_some_and(|it| it.is_empty() || it.starts_with(SEPARATOR))
            };
            let note = self.notes.entries.iter().find(|(own, _)| is_its(own));
            note.iter().for_each(|(_, message)| tally.append_message(message));
        }
        for title in &flaky {
            self.listed.remove(title);
            tally.record(TestCase { flaky: true, ..case(title, TestState::Passed) });
        }
        for (title, state) in mem::take(&mut self.listed) {
            let is_expected_failure = state == TestState::Failed;
            if is_expected_failure && left == 0 && counts.passed > 0 {
                (counts.passed, counts.skipped) = (counts.passed - 1, counts.skipped + 1);
            }
            tally
                .record(case(&title, if is_expected_failure { TestState::Skipped } else { state }));
        }
        if summary.has_errors {
            tally.error("outside of tests", "an error was not a part of any test; see the output");
        }
        if left > 0 {
            tally.unfinished(format!("{left} of the tests did not run to their end"));
        } else if !summary.shows_start {
            tally.unfinished(PARTIAL_SUMMARY);
        }
        tally.close(Counts { skipped: counts.skipped.saturating_add(left), ..counts });
        tally.end_message();
    }
}

impl Summary {
    fn name(&mut self, title: &str) {
        self.is_certain = true;
        let titles = match self.label {
            " failed" => &mut self.failed,
            " flaky" => &mut self.flaky,
            _ => return,
        };
        titles.extend((titles.len() < MAX_LISTED).then(|| scan::clean(title)));
    }
}

/// The number in `Running 5 tests using 2 workers`.
fn announced(line: &str) -> Option<u64> {
    let (count, rest) = scan::leading_number(line.strip_prefix("Running ")?)?;
    (rest.starts_with(" test") && rest.contains(" using ") && rest.contains(" worker"))
        .then_some(count)
}

/// Splits `✓  3 [chromium] › a.spec.ts:3:5 › adds (retry #1) (5ms)`.
fn result(text: &str) -> Option<(TestState, &str)> {
    let (mark, rest) = text.split_once(' ')?;
    let state = match mark {
        "✓" | "ok" => TestState::Passed,
        "✘" | "x" => TestState::Failed,
        "-" => TestState::Skipped,
        _ => return None,
    };
    let title = scan::leading_number(rest.trim_start())?.1.trim_start();
    let title = scan::timed(title, " (", ")").0;
    let title = title.rsplit_once(" (retry #").map_or(title, |(title, _)| title);
    is_title(title).then_some((state, title))
}

/// The file in `a.spec.ts:3:5`.
fn file_of(place: &str) -> Option<&str> {
    let file = place.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':');
    (file.len() < place.len() && naming::is_script(file)).then_some(file)
}

fn is_title(text: &str) -> bool {
    text.contains(SEPARATOR) && text.split(SEPARATOR).take(2).any(|part| file_of(part).is_some())
}

/// A test without its line, which edits move. The source has no tags in most names.
fn case(title: &str, state: TestState) -> TestCase {
    let mut parts: Vec<_> = title.split(SEPARATOR).collect();
    let place = parts.iter().position(|part| file_of(part).is_some());
    let file = place.and_then(|at| file_of(parts.remove(at))).unwrap_or_default();
    let name = parts.last().and_then(|leaf| leaf.split(" @").next()).unwrap_or_default();
    naming::case(file, name, &parts.join(ARROW), state)
}
