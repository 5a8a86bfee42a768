//! node:test's spec reporter, and what all of node:test's formats share.

use greenlatch_model::report::{Counts, TestCase, TestState};

use super::reader::{Console, Cues};
use super::summary::PARTIAL_SUMMARY;
use crate::naming::{self, ARROW};
use crate::scan::{self, Outline};
use crate::tally::Tally;

/// Follows a file's path in the cause of an unfinished run. A filter by name has the same effect.
pub const FILE_WITHOUT_TESTS: &str = "reported no tests: it has none, or it exited early";

/// Records a result outside any suite, and returns whether it is a test's.
///
/// A file that reports no tests appears as a test named after the file: it did not load, it
/// exited early, or it is a helper that lies among the tests.
pub fn record_top_level(test: TestCase, tally: &mut Tally) -> bool {
    let path = &test.name;
    let is_path = path.starts_with('/') || !path.contains(' ');
    if !(naming::is_script(path) && is_path) || test.state == TestState::Skipped {
        tally.record(test);
        return true;
    }
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    if test.state == TestState::Failed {
        tally.error(path, test.message.as_deref().unwrap_or_default());
    } else if file.split(['.', '-', '_']).any(|word| matches!(word, "test" | "spec")) {
        tally.unfinished(format!("{path} {FILE_WITHOUT_TESTS}"));
    }
    false
}

/// The totals that end a run, one to a line.
#[derive(Default)]
pub struct Totals {
    /// The first line has been seen.
    whole: bool,
    counts: Counts,
}

impl Totals {
    /// Takes in `pass 3` and the like. The last line gives the counts, and whether they are whole.
    pub fn line(&mut self, text: &str, tally: &mut Tally) -> Option<(Counts, bool)> {
        let (label, value) = text.split_once(' ')?;
        if label == "duration_ms" {
            tally.took(scan::from_seconds(value.parse::<f64>().ok()? / 1000.0));
            let Self { whole, counts } = std::mem::take(self);
            return Some((counts, whole));
        }
        let (count, counts) = (scan::number(value)?, &mut self.counts);
        match label {
            "tests" => *self = Self { whole: true, ..Self::default() },
            "pass" => counts.passed = count,
            "fail" | "cancelled" => counts.failed = counts.failed.saturating_add(count),
            "skipped" | "todo" => counts.skipped = counts.skipped.saturating_add(count),
            _ => {}
        }
        None
    }
}

/// The groups of a tree of results, and whether a test in each has failed.
#[derive(Default)]
pub struct Groups {
    pub outline: Outline,
    /// The indentation of the latest failure that no group's result has followed.
    pub failed_at: Option<usize>,
}

impl Groups {
    /// Enters a result, and returns whether it stands for a file. A group fails with its tests,
    /// so it is entered only if it fails alone.
    pub fn result(
        &mut self,
        indent: usize,
        test: TestCase,
        is_group: bool,
        tally: &mut Tally,
    ) -> bool {
        let failed = test.state == TestState::Failed;
        let explained = self.failed_at.is_some_and(|depth| depth > indent);
        if failed || explained {
            self.failed_at = Some(indent);
        }
        tally.end_message();
        match (is_group, failed) {
            (true, true) if !explained => tally.error(&test.full_name, ""),
            (true, _) => {}
            _ if indent == 0 && naming::is_script(&test.name) => {
                return !record_top_level(test, tally);
            }
            (false, true) => tally.failure(test),
            (false, false) => tally.record(test),
        }
        false
    }
}

#[derive(Default)]
pub struct Spec {
    groups: Groups,
    totals: Totals,
    /// Results that stand for files, which the totals count as tests.
    files: Counts,
    in_recap: bool,
}

impl Console for Spec {
    fn cues() -> Cues {
        Some(&["ℹ", "▶", "✔", "✖", "﹣", "⚠"])
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let (indent, text) = scan::indented(line);
        if !text.starts_with(['ℹ', '▶', '✔', '✖', '﹣', '⚠']) {
            return if indent > 0 || line.is_empty() {
                tally.append_message(text)
            } else {
                tally.end_message()
            };
        }
        let Some((mark, rest)) = text.split_once(' ') else { return };
        let directive = rest.find("ms) # ").map(|at| &rest[..at + 3]);
        let (name, time) = scan::timed(directive.unwrap_or(rest), " (", ")");
        match mark {
            "ℹ" if indent == 0 => self.total(rest, tally),
            "ℹ" => {}
            "▶" if time.is_none() => {
                self.in_recap = false;
                self.groups.outline.enter(indent, name);
            }
            "✖" if rest == "failing tests:" => self.in_recap = true,
            "✖" | "⚠" if self.in_recap => tally.explain(name),
            // mocha's lines have the same mark, and whole milliseconds.
            _ if time.is_some() && rest[name.len()..].contains('.') => {
                let state = match mark {
                    _ if directive.is_some() => TestState::Skipped,
                    "✖" => TestState::Failed,
                    "✔" | "▶" => TestState::Passed,
                    _ => TestState::Skipped,
                };
                self.result(indent, name, state, tally);
            }
            _ => {}
        }
    }
}

impl Spec {
    fn result(&mut self, indent: usize, name: &str, state: TestState, tally: &mut Tally) {
        self.in_recap = false;
        tally.open();
        let is_group = self.groups.outline.title_at(indent) == Some(name);
        self.groups.outline.leave(indent);
        let test = naming::case("", name, &self.groups.outline.path(name, ARROW), state);
        if self.groups.result(indent, test, is_group, tally) {
            self.files.passed += u64::from(state == TestState::Passed);
            self.files.failed += u64::from(state == TestState::Failed);
        }
    }

    fn total(&mut self, text: &str, tally: &mut Tally) {
        let Some((mut counts, whole)) = self.totals.line(text, tally) else { return };
        if !whole {
            tally.unfinished(PARTIAL_SUMMARY);
        }
        counts.passed = counts.passed.saturating_sub(self.files.passed);
        counts.failed = counts.failed.saturating_sub(self.files.failed);
        tally.close(counts);
        *self = Self::default();
    }
}
