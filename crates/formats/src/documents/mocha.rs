//! mocha's JSON reporter.

use greenlatch_model::report::{Report, TestCase, TestState};
use serde::Deserialize;

use super::head::Head;
use crate::input::Input;
use crate::json::{self, Count, Measure, Text};
use crate::tally::Tally;
use crate::{naming, scan};

#[derive(Deserialize)]
struct Document {
    stats: Stats,
    passes: Vec<Test>,
    failures: Vec<Test>,
    #[serde(default)]
    pending: Vec<Test>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stats {
    failures: Count,
    start: Text,
    duration: Measure,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Test {
    title: Text,
    full_title: Text,
    file: Text,
    current_retry: Count,
    err: Option<Error>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Error {
    message: Text,
}

pub fn starts(head: &Head) -> bool {
    head.get("stats").is_some_and(|stats| stats.get("passes").is_some())
}

pub fn read(input: &mut Input) -> Result<Report, String> {
    Ok(json::document(input, account))
}

fn account(document: Document, tally: &mut Tally) {
    let Document { stats, passes, failures, pending } = document;
    if stats.failures.0 > 0 && failures.is_empty() {
        tally.error("run", "the report counts failures that it does not list");
    }
    let lists =
        [(passes, TestState::Passed), (failures, TestState::Failed), (pending, TestState::Skipped)];
    for (tests, state) in lists {
        for test in tests {
            if state == TestState::Failed && naming::is_mocha_hook(&test.title) {
                tally.error(&test.full_title, "");
            } else {
                let case = naming::case(&test.file, &test.title, &test.full_title, state);
                tally.record(TestCase { flaky: test.current_retry.0 > 0, ..case });
            }
            tally.append_message(&test.err.unwrap_or_default().message);
        }
    }
    tally.dated(scan::moment(&stats.start));
    tally.took(stats.duration.0.and_then(|time| scan::from_seconds(time / 1000.0)));
}
