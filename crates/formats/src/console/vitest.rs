//! vitest's console: the default, verbose, dot and agent reporters.

use std::collections::HashSet;

use greenlatch_model::report::{Counts, TestCase, TestState};

use super::reader::{Console, Cues};
use super::summary;
use crate::naming::{self, ARROW};
use crate::scan::{self, Figures};
use crate::tally::Tally;

#[rustfmt::skip]
const STARTS: &[&str] = &[
    "RUN ", "DEV ", "RERUN ", "FAIL ", "Test", "Errors ", "Type ", "Duration ", "No ",
    "✓ ", "× ", "↓ ", "⎯",
];

#[derive(Default)]
pub struct Vitest {
    /// Leaf names from the listing of failed tests, to tell where a full name's leaf starts.
    failed_titles: HashSet<String>,
    in_failed_suites: bool,
    /// The counts and the total of the `Test Files` line.
    files: Option<(Counts, u64)>,
    counts: Option<Counts>,
}

impl Console for Vitest {
    fn cues() -> Cues {
        Some(STARTS)
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let (indent, text) = scan::indented(line);
        if text.starts_with('⎯') {
            return self.rule(text.trim_matches(['⎯', ' ']), tally);
        }
        if !STARTS.iter().any(|start| scan::starts(text, start)) {
            return tally.append_message(line);
        }
        let labelled = text.split_once("  ");
        let (word, rest) = labelled.or_else(|| text.split_once(' ')).unwrap_or_default();
        match word {
            "RUN" | "DEV" if rest.strip_prefix('v').and_then(scan::leading_number).is_some() => {
                *self = Self::default();
                tally.begin();
            }
            "RERUN" if tally.is_recognised() => tally.begin(),
            "FAIL" if indent <= 1 => self.failure(rest, tally),
            "No" if rest.starts_with("test files found, exiting with code ") => {
                tally.close_as_named();
            }
            _ if tally.is_open() && text.starts_with(['✓', '×', '↓']) => {
                self.listed(text, tally)
            }
            // The running totals that a terminal redraws have one space after their labels.
            "Test" | "Tests" | "Duration" if labelled.is_none() => tally.append_message(line),
            _ => self.summary(word, rest.trim_start(), tally),
        }
    }
}

impl Vitest {
    fn rule(&mut self, title: &str, tally: &mut Tally) {
        tally.end_message();
        let errors =
            ["Unhandled Rejection", "Uncaught Exception", "Unhandled Error", "Startup Error"];
        if title.starts_with("Failed ") {
            self.in_failed_suites = title.starts_with("Failed Suites");
        } else if errors.contains(&title) {
            tally.recognise();
            tally.error(&title.to_lowercase(), "");
        }
    }

    fn listed(&mut self, text: &str, tally: &mut Tally) {
        let Some((mark, rest)) = text.split_once(' ') else { return };
        let retried = rest.rsplit_once(" (retry x");
        let (title, _) = scan::timed(retried.map_or(rest, |(title, _)| title), " ", "");
        let state = match mark {
            "✓" => TestState::Passed,
            "↓" => TestState::Skipped,
            _ => {
                if self.failed_titles.len() < 1000 {
                    self.failed_titles.insert(scan::clean(title));
                }
                return;
            }
        };
        // Only the verbose reporter gives a passing test's whole name.
        if let Some((file, full_name)) = split_file(title) {
            let test = naming::nested(file, full_name, ARROW, state);
            tally.record(TestCase { flaky: retried.is_some(), ..test });
        }
    }

    fn failure(&mut self, text: &str, tally: &mut Tally) {
        if let Some((file, full_name)) = split_file(text) {
            tally.reopen();
            tally.open();
            if self.in_failed_suites {
                return tally.error(&[file, full_name].join(ARROW), "");
            }
            let name = naming::arrowed_leaf(full_name, |title| self.failed_titles.contains(title));
            tally.failure(naming::case(file, name, full_name, TestState::Failed));
        } else if let Some((_, file)) = text.strip_suffix(" ]").and_then(|it| it.split_once(" [ "))
        {
            tally.open();
            tally.error(file, "");
        }
    }

    fn summary(&mut self, label: &str, rest: &str, tally: &mut Tally) {
        match (label, figures(rest)) {
            ("Test Files", files @ Some(_)) => {
                tally.reopen();
                tally.open();
                self.files = files;
            }
            ("Tests", Some((counts, all))) => {
                tally.open();
                tally.announce(Some(all));
                self.counts = Some(counts);
            }
            ("Errors" | "Type Errors", _) if self.counts.is_some() => {
                if scan::leading_number(rest).is_some() && !tally.has_errors() {
                    tally.error("unhandled error", rest);
                }
            }
            ("Duration", _) => {
                let Some(counts) = self.counts.take() else { return };
                summary::close(self.files.take(), counts, tally);
                tally.end_message();
                tally.took(rest.split(' ').next().and_then(scan::duration));
            }
            _ => tally.append_message(&[label, rest].join(" ")),
        }
    }
}

/// The file and the rest of `|project| a.test.js > group > test`.
fn split_file(text: &str) -> Option<(&str, &str)> {
    let (place, full_name) = text.split_once(ARROW)?;
    let labelled = place.rsplit_once("| ").or_else(|| place.rsplit_once("  "));
    let file = labelled.map_or(place, |(_, file)| file).trim_start();
    let is_component = file.ends_with(".vue") || file.ends_with(".svelte");
    (naming::is_script(file) || is_component).then_some((file, full_name))
}

/// The counts and the total of `1 failed | 2 passed (3)`.
fn figures(text: &str) -> Option<(Counts, u64)> {
    if text == "no tests" {
        return Some((Counts::default(), 0));
    }
    let (list, all) = text.strip_suffix(')')?.rsplit_once('(')?;
    let figures = if list.is_empty() { Figures::default() } else { Figures::parse(list, "|")? };
    let (passed, failed) = (figures.of(&["passed", "expected fail"]), figures.of(&["failed"]));
    Some((Counts { passed, failed, skipped: figures.of(&["skipped", "todo"]) }, scan::number(all)?))
}
