//! The Common Test Report Format.

use greenlatch_model::Timestamp;
use greenlatch_model::report::{Report, TestCase, TestState};
use serde::Deserialize;
use serde_json::Value;

use super::head::Head;
use crate::input::Input;
use crate::json::{self, Count, Measure, Text};
use crate::naming::{self, ARROW};
use crate::scan;
use crate::tally::Tally;

#[derive(Deserialize)]
struct Document {
    results: Results,
}

#[derive(Deserialize)]
struct Results {
    summary: Summary,
    tests: Vec<Test>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary {
    tests: Count,
    failed: Count,
    start: Measure,
    stop: Measure,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Test {
    name: Text,
    status: Text,
    /// One title, or those of the groups from the outermost on.
    suite: Value,
    file_path: Text,
    browser: Text,
    message: Text,
    trace: Text,
    retries: Count,
    flaky: Value,
}

/// Older writers leave `reportFormat` out.
pub fn starts(head: &Head) -> bool {
    let is_named = |name: Value| name.as_str().is_some_and(|it| it.eq_ignore_ascii_case("ctrf"));
    let has_parts = || head.shows("tests") && ["tool", "summary"].iter().any(|it| head.shows(it));
    head.get("reportFormat").is_some_and(is_named) || (head.has_any(&["results"]) && has_parts())
}

pub fn read(input: &mut Input) -> Result<Report, String> {
    Ok(json::document(input, account))
}

fn account(Document { results: Results { summary, tests } }: Document, tally: &mut Tally) {
    let (listed, all) = (tests.len() as u64, summary.tests.0);
    tests.iter().for_each(|test| enter(test, tally));
    if summary.failed.0 > 0 && tally.named().failed == 0 {
        tally.error("run", "the report counts failures that it does not list");
    }
    if listed < all {
        tally.unfinished(format!("the report has results for {listed} of its {all} tests"));
    }
    // Some writers give 0, or seconds, for the milliseconds since the epoch.
    const YEAR_2001: f64 = 1e12;
    if let Some(start) = summary.start.0.filter(|start| *start > YEAR_2001) {
        tally.dated(Timestamp::from_millisecond(start as i64).ok());
        tally.took(summary.stop.0.and_then(|stop| scan::from_seconds((stop - start) / 1000.0)));
    }
}

fn enter(test: &Test, tally: &mut Tally) {
    let state = match &*test.status.word() {
        "passed" => TestState::Passed,
        "failed" => TestState::Failed,
        "skipped" | "pending" => TestState::Skipped,
        other => return tally.unfinished(format!("{} has the status `{other}`", &*test.name)),
    };
    let groups = test.suite.as_array().map_or(std::slice::from_ref(&test.suite), Vec::as_slice);
    let titles = [&*test.browser].into_iter().chain(groups.iter().filter_map(Value::as_str));
    let titles: Vec<_> = titles.chain([&*test.name]).filter(|title| !title.is_empty()).collect();
    let case = naming::case(naming::file(&test.file_path), &test.name, &titles.join(ARROW), state);
    tally.record(TestCase { flaky: test.flaky == true || test.retries.0 > 0, ..case });
    tally.append_message(&test.message);
    tally.append_message(&test.trace);
}
