//! RSpec's console: the progress and documentation formatters.

use greenlatch_model::report::{Counts, TestState};

use super::reader::{Console, Cues};
use crate::naming;
use crate::scan::{self, Figures, Notes};
use crate::tally::Tally;

#[derive(Default)]
pub struct Rspec {
    notes: Notes,
    in_failures: bool,
    /// Failed examples' own descriptions, which only the documentation formatter gives.
    descriptions: Vec<String>,
    filter: Option<String>,
    progress: Progress,
}

/// The progress formatter's marks, which can be counted only where nothing else is printed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    Awaited,
    /// The latest line with text is this many marks.
    Marks(u64),
    /// The account of the run has followed them.
    Counted(u64),
    Obscured,
}

impl Progress {
    fn after(self, line: &str) -> Self {
        let starts = |words: &[&str]| words.iter().any(|word| line.starts_with(word));
        match self {
            _ if line.is_empty() => self,
            Self::Awaited if starts(&["Randomized with seed ", "Run options:"]) => self,
            Self::Awaited if line.bytes().all(|mark| b".*F".contains(&mark)) => {
                Self::Marks(line.len() as u64)
            }
            Self::Marks(marks) if starts(&["Pending:", "Top ", "Finished in "]) => {
                Self::Counted(marks)
            }
            Self::Counted(_) => self,
            _ => Self::Obscured,
        }
    }
}

impl Console for Rspec {
    fn cues() -> Cues {
        Some(&[
            "Run",
            "include",
            "All",
            "An error",
            "RSpec",
            "rspec",
            "Finished",
            "Failures:",
            "1 ",
            "*)",
        ])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.in_failures || matches!(self.progress, Progress::Awaited | Progress::Marks(_))
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        note_filter(line, &mut self.filter);
        self.progress = self.progress.after(line);
        if let Some(figures) = summary(line) {
            self.summary(&figures, line, tally);
        } else if let Some((place, full_name)) = rerun_line(line) {
            let file = naming::file(place.split([':', '[']).next().unwrap_or(place));
            let known = self.descriptions.iter().find(|known| full_name.ends_with(&***known));
            let name = known.map_or(full_name, String::as_str);
            if !tally.is_recognised() {
                tally.open();
            }
            tally.failure(naming::case(file, name, full_name, TestState::Failed));
            tally.append_message(&self.notes.take(full_name).unwrap_or_default());
            tally.end_message();
        } else if line.starts_with("An error occurred ")
            && (line.contains("` hook") || line.contains(".rb"))
        {
            tally.open();
            let file = line.strip_prefix("An error occurred while loading ");
            tally.error(file.map_or("hook", |it| naming::file(it.trim_end_matches('.'))), line);
        } else if line.starts_with("RSpec is shutting down") {
            tally.open();
            tally.unfinished("the run was interrupted");
        } else if let Some(rest) = line.strip_prefix("Finished in ") {
            self.in_failures = false;
            tally.end_message();
            tally.took(rest.split_once(" (files took").and_then(|(time, _)| scan::duration(time)));
        } else {
            self.detail(line, tally);
        }
    }
}

impl Rspec {
    fn detail(&mut self, line: &str, tally: &mut Tally) {
        if line == "Failures:" {
            self.in_failures = true;
        } else if self.in_failures {
            match scan::numbered(line).filter(|_| scan::indented(line).0 == 2) {
                Some(title) => self.notes.start(title),
                None => self.notes.append_message(line.trim_start()),
            }
        } else if let Some((name, _)) =
            line.strip_suffix(')').and_then(|it| scan::split(it, " (FAILED - "))
        {
            self.descriptions
                .extend((self.descriptions.len() < 1000).then(|| scan::clean(name.trim())));
        } else {
            tally.append_message(line);
        }
    }

    fn summary(&mut self, figures: &Figures, line: &str, tally: &mut Tally) {
        let (failed, skipped) = (figures.of(&["failure", "failures"]), figures.of(&["pending"]));
        let all = figures.of(&["example", "examples"]);
        if line.ends_with(" outside of examples") && !tally.has_errors() {
            tally.error("outside of examples", line);
        }
        // An example that calls `exit` is counted, and gets no mark.
        let progress = std::mem::replace(&mut self.progress, Progress::Obscured);
        if all > 0 && progress == Progress::Counted(all - 1) {
            tally.unfinished("an example ended the run before it had a result");
        }
        tally.close(Counts {
            passed: all.saturating_sub(failed).saturating_sub(skipped),
            failed,
            skipped,
        });
        tally.end_message();
        self.filter.take().iter().for_each(|sign| tally.narrowed(sign));
    }
}

/// Keeps `filter` at RSpec's notice of an inclusion filter that is in force.
pub fn note_filter(line: &str, filter: &mut Option<String>) {
    let options = line.strip_prefix("Run options:").unwrap_or(line).trim_ascii_start();
    if options.starts_with("include {") {
        *filter = Some(scan::clean(options));
    } else if line.starts_with("All examples were filtered out; ignoring") {
        *filter = None;
    }
}

fn summary(line: &str) -> Option<Figures<'_>> {
    let figures = Figures::parse(line, ", ")?;
    (figures.has(&["example", "examples"]) && figures.has(&["failure", "failures"]))
        .then_some(figures)
}

/// The place and the description in `rspec ./spec/cart_spec.rb:3 # Cart sums`.
fn rerun_line(line: &str) -> Option<(&str, &str)> {
    let (place, description) = line.strip_prefix("rspec ")?.split_once(" # ")?;
    Some((place.trim_matches('\''), description)).filter(|(place, _)| place.starts_with("./"))
}
