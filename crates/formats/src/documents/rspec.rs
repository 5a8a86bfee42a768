//! RSpec's JSON formatter.

use greenlatch_model::report::{Report, TestState};
use serde::Deserialize;

use super::head::Head;
use crate::console::rspec::note_filter;
use crate::input::Input;
use crate::json::{self, Count, Measure, Text};
use crate::merge::total;
use crate::tally::Tally;
use crate::{naming, scan};

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    messages: Vec<Text>,
    #[serde(default)]
    examples: Vec<Example>,
    summary: Summary,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Example {
    id: Text,
    description: Text,
    full_description: Text,
    status: Text,
    file_path: Text,
    exception: Option<Exception>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Exception {
    class: Text,
    message: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary {
    duration: Measure,
    example_count: Count,
    failure_count: Count,
    errors_outside_of_examples_count: Count,
}

pub fn starts(head: &Head) -> bool {
    head.has_any(&["summary_line"])
        || (head.has_any(&["version"]) && head.has_any(&["examples", "messages"]))
}

pub fn read(input: &mut Input) -> Result<Report, String> {
    Ok(json::document(input, account))
}

fn account(Document { messages, examples, summary }: Document, tally: &mut Tally) {
    for example in examples {
        let state = match &*example.status.word() {
            "passed" => TestState::Passed,
            "failed" => TestState::Failed,
            "pending" => TestState::Skipped,
            _ => {
                tally.unfinished(format!("{} has no result", &*example.full_description));
                continue;
            }
        };
        // The id names the spec that ran a shared example, as the console does.
        let file = example.id.rsplit_once('[').map_or(&*example.file_path, |(file, _)| file);
        let (name, full_name) = (&example.description, &example.full_description);
        tally.record(naming::case(naming::file(file), name, full_name, state));
        if let Some(exception) = example.exception {
            tally.append_message(&exception.class);
            tally.append_message(&exception.message);
        }
    }
    let counts = tally.named();
    if summary.errors_outside_of_examples_count.0 > 0 || summary.failure_count.0 > counts.failed {
        tally.error("outside of examples", "");
        messages.iter().for_each(|message| tally.append_message(message));
    }
    if summary.example_count.0 > total(counts) {
        let (seen, all) = (total(counts), summary.example_count.0);
        tally.unfinished(format!("the report has results for {seen} of its {all} examples"));
    }
    let mut filter = None;
    messages.iter().flat_map(|it| it.lines()).for_each(|line| note_filter(line, &mut filter));
    filter.iter().for_each(|sign| tally.narrowed(sign));
    tally.took(summary.duration.0.and_then(scan::from_seconds));
}
