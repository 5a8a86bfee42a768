//! PHPUnit's console.

use greenlatch_model::report::{Counts, TestState};

use super::reader::{Console, Cues};
use crate::naming;
use crate::scan::{self, Figures};
use crate::tally::Tally;

#[derive(Default)]
pub struct Phpunit {
    /// The numbered entries at hand are failures or errors, not skips or warnings.
    in_failures: bool,
}

impl Console for Phpunit {
    fn cues() -> Cues {
        Some(&["PHPUnit", "OK", "Tests:", "No tests", "There", "1)"])
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        if line.starts_with("PHPUnit ") && line.contains(" by Sebastian Bergmann") {
            self.in_failures = false;
            tally.begin();
        } else if let Some(counts) = summary(line) {
            self.in_failures = false;
            tally.reopen();
            tally.close(counts);
        } else if line == "No tests executed!" {
            tally.close_as_named();
        } else if line.starts_with("There was ") || line.starts_with("There were ") {
            let kinds = [" failure:", " failures:", " error:", " errors:"];
            self.in_failures = kinds.iter().any(|kind| line.ends_with(kind));
            tally.end_message();
        } else if let Some(title) = scan::numbered(line).filter(|_| self.in_failures) {
            // The data set's values follow its name.
            let values =
                title.find(" with data set ").and_then(|at| Some(at + title[at..].find(" (")?));
            let title = &title[..values.unwrap_or(title.len())];
            if let Some((class, name)) = title.split_once("::") {
                tally.failure(naming::case(class, name, title, TestState::Failed));
            }
        } else if matches!(line, "FAILURES!" | "ERRORS!" | "--") {
            tally.end_message();
        } else if tally.is_open() {
            match progress(line) {
                Some(all) => tally.announce(Some(all)),
                None => tally.append_message(line),
            }
        }
    }
}

/// The number of tests in `..F.  4 / 4 (100%)`.
fn progress(line: &str) -> Option<u64> {
    let (rest, _) = line.strip_suffix("%)")?.rsplit_once(" (")?;
    scan::number(rest.rsplit_once(" / ")?.1)
}

fn summary(line: &str) -> Option<Counts> {
    if let Some(list) = line.strip_prefix("OK (") {
        let figures = Figures::parse(list.strip_suffix(')')?, ", ")?;
        let counts = Counts { passed: figures.of(&["test", "tests"]), ..Counts::default() };
        return figures.has(&["assertion", "assertions"]).then_some(counts);
    }
    let list = line.strip_suffix('.').filter(|list| list.starts_with("Tests: "))?;
    let figures = Figures::parse_labelled(list, ": ").filter(|it| it.has(&["Assertions"]))?;
    let failed = figures.of(&["Errors", "Failures"]);
    let skipped = figures.of(&["Skipped", "Incomplete"]);
    let passed = figures.of(&["Tests"]).saturating_sub(failed).saturating_sub(skipped);
    Some(Counts { passed, failed, skipped })
}
