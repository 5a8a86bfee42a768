//! mocha's console: the spec reporter, and the summary that most others share with it.

use greenlatch_model::report::{Counts, TestState};

use super::reader::{Console, Cues};
use crate::naming;
use crate::scan::{self, Outline};
use crate::tally::Tally;

#[derive(Default)]
pub struct Mocha {
    outline: Outline,
    /// The listing has marked a failure, or a test has printed something like one.
    marked_failure: bool,
    /// A summary has begun since, and has no `failing` line yet.
    lacks_failures: bool,
    /// The previous line was part of the summary.
    in_summary: bool,
    /// Failures still to be explained after the summary.
    unexplained: u64,
    next_number: u64,
    /// The titles so far of the failure being introduced.
    titles: Option<Vec<String>>,
}

impl Console for Mocha {
    fn cues() -> Cues {
        Some(&[" ", "1 "])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.in_summary
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let (indent, text) = scan::indented(line);
        let figure = scan::leading_number(text).filter(|_| matches!(indent, 0 | 2));
        if figure.is_some_and(|(count, rest)| self.figure(count, rest, tally)) {
            return;
        }
        self.in_summary = false;
        if indent < 2 {
            return;
        }
        let heading = figure.filter(|it| self.unexplained > 0 && it.0 == self.next_number);
        if let Some(title) = heading.and_then(|(_, rest)| rest.strip_prefix(") ")) {
            (self.unexplained, self.next_number) = (self.unexplained - 1, self.next_number + 1);
            self.titles = Some(Vec::new());
            self.title(title, tally);
        } else if self.titles.is_some() {
            self.title(text, tally);
        } else {
            self.listed(indent, text, tally);
        }
    }

    fn end(&mut self, tally: &mut Tally) {
        if self.lacks_failures {
            tally.open_ended("mocha's listing marks a failure that its summary does not count");
        }
    }
}

impl Mocha {
    fn figure(&mut self, count: u64, rest: &str, tally: &mut Tally) -> bool {
        match scan::timed(rest, " (", ")") {
            (" passing", time @ Some(_)) => {
                tally.close(Counts { passed: count, ..Counts::default() });
                tally.took(time);
                self.outline = Outline::default();
                self.lacks_failures |= std::mem::take(&mut self.marked_failure);
            }
            (" pending", None) if self.in_summary => tally.amend(|counts| counts.skipped = count),
            (" failing", None) if self.in_summary => {
                tally.amend(|counts| counts.failed = count);
                (self.lacks_failures, self.unexplained, self.next_number) = (false, count, 1);
            }
            _ => return false,
        }
        self.in_summary = true;
        true
    }

    fn listed(&mut self, indent: usize, text: &str, tally: &mut Tally) {
        let Some(title) = ["✔ ", "✓ ", "√ ", "- "].iter().find_map(|mark| text.strip_prefix(mark))
        else {
            // Playwright numbers its flaky tests so.
            self.marked_failure |=
                text.starts_with("1) ") && self.next_number == 0 && !text.contains(" › ");
            if indent.is_multiple_of(2) && scan::numbered(text).is_none() {
                self.outline.enter(indent, text);
            }
            return tally.append_message(text);
        };
        let pending = text.starts_with('-');
        // After the summary, a dash starts a line of a diff.
        if pending && self.next_number > 0 {
            return tally.append_message(text);
        }
        if text.starts_with('✔') && tally.is_recognised() && !text.contains('.') {
            tally.open();
        }
        self.next_number = 0;
        self.outline.leave(indent);
        let (name, _) = scan::timed(title, " (", ")");
        let state = if pending { TestState::Skipped } else { TestState::Passed };
        tally.record(naming::case("", name, &self.outline.path(name, " "), state));
    }

    /// A failure is introduced by its groups' titles and its own, one to a line, and a colon.
    fn title(&mut self, text: &str, tally: &mut Tally) {
        let Some(mut titles) = self.titles.take() else { return };
        let Some(name) = text.strip_suffix(':') else {
            titles.push(scan::clean(text));
            self.titles = (titles.len() < 64).then_some(titles);
            return;
        };
        titles.push(name.to_owned());
        let full_name = titles.join(" ");
        if naming::is_mocha_hook(name) {
            tally.amend(|counts| counts.failed = counts.failed.saturating_sub(1));
            tally.error(&full_name, "");
        } else {
            tally.failure(naming::case("", name, &full_name, TestState::Failed));
        }
    }
}
