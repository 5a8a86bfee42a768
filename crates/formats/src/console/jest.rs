//! jest's console.

use greenlatch_model::report::{Counts, TestState};

use super::reader::{Console, Cues};
use super::{aftermath, summary};
use crate::naming;
use crate::scan::{self, Figures, Outline};
use crate::tally::Tally;

#[derive(Default)]
pub struct Jest {
    file: String,
    file_failed: bool,
    /// The groups above the line at hand, while in the verbose listing of a file's tests.
    listing: Option<Outline>,
    /// The counts and the total of the `Test Suites:` line.
    files: Option<(Counts, u64)>,
    counts: Option<Counts>,
    /// A summary that may be the running totals, which a terminal redraws. Those have whole
    /// seconds, as the final one has only by chance.
    provisional: Option<Counts>,
}

impl Console for Jest {
    fn cues() -> Cues {
        Some(&["PASS", "FAIL", "●", "Test", "Time:", "Ran ", "No tests"])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.listing.is_some()
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let (indent, text) = scan::indented(line);
        if indent <= 1
            && let Some((failed, file)) = file_heading(text)
        {
            (self.file, self.file_failed) = (naming::file(file).to_owned(), failed);
            self.listing = Some(Outline::default());
            tally.open();
            tally.end_message();
        } else if let Some(title) =
            text.strip_prefix("● ").filter(|it| indent == 2 || it.starts_with(' '))
        {
            self.listing = None;
            self.bullet(title.trim_start(), tally);
        } else if indent == 0 && !line.is_empty() {
            self.summary(line, tally);
        } else if line.starts_with(" RUNS ") {
            tally.end_message();
        } else if self.listing.is_some() {
            self.listed(indent, text, tally);
        } else {
            tally.append_message(line.strip_prefix("    ").unwrap_or(line));
        }
    }

    fn end(&mut self, tally: &mut Tally) {
        if let Some(counts) = self.provisional {
            tally.open_ended("jest's last summary may be its running totals");
            self.close(counts, tally);
        }
    }
}

impl Jest {
    fn listed(&mut self, indent: usize, text: &str, tally: &mut Tally) {
        let Some(outline) = self.listing.as_mut().filter(|_| !text.is_empty()) else {
            self.listing = None;
            return;
        };
        let (state, title) = match text.split_once(' ') {
            Some(("✓" | "√", title)) => (TestState::Passed, title),
            Some(("✕" | "×", title)) => (TestState::Failed, title),
            Some(("○", title)) => (TestState::Skipped, title.trim_start_matches("skipped ")),
            Some(("✎", title)) => (TestState::Skipped, title.trim_start_matches("todo ")),
            _ => return outline.enter(indent, text),
        };
        outline.leave(indent);
        let (name, _) = scan::timed(title, " (", ")");
        let test = naming::case(&self.file, name, &outline.path(name, " "), state);
        if state == TestState::Failed {
            tally.failure(test)
        } else {
            tally.record(test)
        }
        tally.end_message();
    }

    fn bullet(&mut self, title: &str, tally: &mut Tally) {
        if title.starts_with("process.exit called with") {
            tally.open();
            tally.unfinished(format!("jest ended early: {title}"));
        } else if title == "Console" || !self.file_failed || !tally.is_open() {
            tally.end_message();
        } else if title == "Test suite failed to run" {
            tally.error(&self.file, "");
        } else {
            let name = title.rsplit(" › ").next().unwrap_or(title);
            let full_name = title.replace(" › ", " ");
            tally.failure(naming::case(&self.file, name, &full_name, TestState::Failed));
        }
    }

    fn close(&mut self, counts: Counts, tally: &mut Tally) {
        summary::close(self.files, counts, tally);
        *self = Self::default();
    }

    fn summary(&mut self, line: &str, tally: &mut Tally) {
        tally.end_message();
        if let Some(counts) = self.provisional.take_if(|_| line.starts_with("Ran all test suites"))
        {
            self.close(counts, tally);
        }
        if let Some(files) = line.strip_prefix("Test Suites: ").and_then(figures) {
            tally.open();
            (self.files, self.provisional) = (Some(files), None);
        } else if let Some((counts, all)) = line.strip_prefix("Tests: ").and_then(figures) {
            tally.open();
            tally.announce(Some(all));
            self.counts = Some(counts);
        } else if let Some(time) = line.strip_prefix("Time: ")
            && let Some(counts) = self.counts.take()
        {
            tally.took(time.split(',').next().and_then(scan::duration));
            match scan::leading_number(time.trim_start()) {
                Some((_, rest)) if !rest.starts_with('.') => self.provisional = Some(counts),
                _ => self.close(counts, tally),
            }
        } else if let Some(rest) = line.strip_prefix("Ran all test suites ") {
            if !rest.starts_with("in ") {
                tally.narrowed(line.trim_end_matches('.'));
            }
        } else if line == "Test run was interrupted." {
            tally.unfinished("the run was interrupted");
        } else if line.starts_with("No tests found, exiting with code ") {
            tally.close_as_named();
        } else if tally.is_open()
            && let Some(error) = aftermath::coverage_failure(line)
        {
            tally.error(&error.name, &error.message);
        }
    }
}

/// Whether `FAIL project path/a.test.js (5.1 s)` says that the file failed, and the file.
fn file_heading(text: &str) -> Option<(bool, &str)> {
    let failed = text.starts_with("FAIL ");
    let rest = text.strip_prefix(if failed { "FAIL " } else { "PASS " })?.trim_start();
    let rest = rest.strip_suffix(')').and_then(|it| it.rsplit_once(" (")).map_or(rest, |it| it.0);
    // vitest's lines of this kind go on to name a test or to repeat the file.
    if !naming::is_script(rest) || rest.contains(naming::ARROW) {
        return None;
    }
    let project = rest.split_once(' ').filter(|(first, _)| !first.contains('/'));
    Some((failed, project.map_or(rest, |(_, file)| file.trim_start())))
}

/// The counts and the total of `1 failed, 2 passed, 3 of 4 total`.
fn figures(list: &str) -> Option<(Counts, u64)> {
    let list = list.trim_start();
    let figures = Figures::parse(list, ", ")?;
    let all = scan::number(list.strip_suffix(" total")?.rsplit(' ').next()?)?;
    let (passed, failed) = (figures.of(&["passed"]), figures.of(&["failed"]));
    Some((Counts { passed, failed, skipped: figures.of(&["skipped", "todo"]) }, all))
}
