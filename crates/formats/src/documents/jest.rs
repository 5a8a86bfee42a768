//! `jest --json`, and vitest's JSON reporter, which follows it.

use greenlatch_model::Timestamp;
use greenlatch_model::report::{Report, TestCase, TestState};
use serde::Deserialize;

use super::head::Head;
use crate::input::Input;
use crate::json::{self, Count, Measure, Text};
use crate::merge::total;
use crate::tally::Tally;
use crate::{naming, scan};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    success: Option<bool>,
    /// Only jest writes it.
    was_interrupted: Option<bool>,
    num_total_tests: Count,
    num_failed_tests: Count,
    start_time: Measure,
    test_results: Vec<File>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    name: Text,
    status: Text,
    message: Text,
    end_time: Measure,
    assertion_results: Vec<Test>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<Text>,
    title: Text,
    status: Text,
    failure_messages: Option<Vec<Text>>,
    invocations: Count,
}

pub fn starts(head: &Head) -> bool {
    head.has_any(&["numTotalTests", "numFailedTests", "numFailedTestSuites", "testResults"])
}

pub fn read(input: &mut Input) -> Result<Report, String> {
    Ok(json::document(input, account))
}

fn account(document: Document, tally: &mut Tally) {
    let from_vitest = document.was_interrupted.is_none();
    let started = document.start_time.0.filter(|time| *time > 0.0);
    tally.dated(started.and_then(|time| Timestamp::from_millisecond(time as i64).ok()));
    for file in &document.test_results {
        let failed_before = tally.named().failed;
        file.assertion_results.iter().for_each(|test| enter(file, test, from_vitest, tally));
        if file.status.word() == "failed" && tally.named().failed == failed_before {
            tally.error(&file.name, &file.message);
        }
        let elapsed = file.end_time.0.zip(started).map(|(end, start)| (end - start) / 1000.0);
        tally.took(elapsed.and_then(scan::from_seconds));
    }
    let counts = tally.named();
    let failed =
        document.num_failed_tests.0 > 0 || (document.success == Some(false) && counts.passed > 0);
    if document.was_interrupted == Some(true) {
        tally.unfinished("the run was interrupted");
    } else if failed && counts.failed == 0 && !tally.has_errors() {
        tally.error("run", "the runner reported a failure outside any test, such as low coverage");
    }
    let Count(all) = document.num_total_tests;
    if all > total(counts) {
        tally.unfinished(format!("the report lists {} of its {all} tests", total(counts)));
    }
}

fn enter(file: &File, test: &Test, from_vitest: bool, tally: &mut Tally) {
    let titles = test.ancestor_titles.iter().chain([&test.title]).map(|title| &**title);
    let titles: Vec<_> = titles.filter(|title| !title.is_empty()).collect();
    let full_name = titles.join(if from_vitest { naming::ARROW } else { " " });
    let state = match &*test.status.word() {
        "passed" => TestState::Passed,
        "failed" => TestState::Failed,
        "skipped" | "todo" | "disabled" => TestState::Skipped,
        // To vitest, pending means that the test's worker died.
        "pending" if !from_vitest => TestState::Skipped,
        _ => return tally.unfinished(format!("{full_name} in {} has no result", &*file.name)),
    };
    let messages = test.failure_messages.as_deref().unwrap_or_default();
    let flaky = test.invocations.0 > 1 || (from_vitest && !messages.is_empty());
    tally.record(TestCase { flaky, ..naming::case(&file.name, &test.title, &full_name, state) });
    messages.iter().for_each(|message| tally.append_message(message));
}
