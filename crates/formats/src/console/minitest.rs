//! minitest's console, plain or under Rails.

use greenlatch_model::report::{Counts, TestCase, TestState};

use super::reader::{Console, Cues};
use crate::naming;
use crate::scan::{self, Figures};
use crate::tally::Tally;

#[derive(Default)]
pub struct Minitest {
    /// The previous line was `Failure:` or `Error:`, so this one names the test.
    after_heading: bool,
}

impl Console for Minitest {
    fn cues() -> Cues {
        Some(&["1 ", "1)", "Failure:", "Error:", "Run options:"])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.after_heading
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let heading = scan::numbered(line).unwrap_or(line);
        let after_heading =
            std::mem::replace(&mut self.after_heading, matches!(heading, "Failure:" | "Error:"));
        if let Some(options) = line.strip_prefix("Run options: ").filter(|it| it.contains("--seed"))
        {
            tally.begin();
            let filters = ["-n", "--name", "-i", "--include", "-e", "--exclude"];
            if options.split([' ', '=']).any(|word| filters.contains(&word)) {
                tally.narrowed(options);
            }
        } else if let Some(counts) = summary(line) {
            tally.close(counts);
            tally.end_message();
        } else if after_heading && let Some(title) = line.strip_suffix(':') {
            let title = title.rsplit_once(" [").map_or(title, |(title, _)| title);
            identify(title, TestState::Failed).into_iter().for_each(|test| tally.failure(test));
        } else if line.is_empty() {
            tally.end_message();
        } else if !tally.is_open() {
        } else if let Some(rest) = line.strip_prefix("Finished in ") {
            tally.took(rest.split(',').next().and_then(scan::duration));
        } else if line.contains("Interrupted. Exiting") {
            tally.unfinished("the run was interrupted");
        } else if let Some(test) = verbose_result(line) {
            tally.record(test);
        } else {
            tally.append_message(line);
        }
    }
}

fn summary(line: &str) -> Option<Counts> {
    let figures = Figures::parse(line, ", ")?;
    if !["assertions", "failures", "errors", "skips"].iter().all(|label| figures.has(&[label])) {
        return None;
    }
    let (failed, skipped) = (figures.of(&["failures", "errors"]), figures.of(&["skips"]));
    let passed = figures.of(&["runs", "tests"]).saturating_sub(failed).saturating_sub(skipped);
    Some(Counts { passed, failed, skipped })
}

/// A pass or a skip in `CartTest#test_sum = 0.00 s = .`. Failures are listed later.
fn verbose_result(line: &str) -> Option<TestCase> {
    let passed = line.strip_suffix(" s = .").map(|rest| (rest, TestState::Passed));
    let (rest, state) =
        passed.or_else(|| Some((line.strip_suffix(" s = S")?, TestState::Skipped)))?;
    identify(rest.rsplit_once(" = ")?.0, state)
}

fn identify(title: &str, state: TestState) -> Option<TestCase> {
    let (class, name) = title.split_once("#test_")?;
    Some(naming::case(class, &format!("test_{name}"), title, state))
}
