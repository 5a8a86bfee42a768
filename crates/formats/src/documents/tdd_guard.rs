//! tdd-guard's `test.json`, which our plug-ins and anyone's adapter write too.

use greenlatch_model::report::{Report, TestCase, TestState};
use serde::Deserialize;

use super::head::Head;
use crate::input::Input;
use crate::json::{self, Text};
use crate::naming;
use crate::tally::Tally;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    test_modules: Vec<Module>,
    unhandled_errors: Option<Vec<Error>>,
    #[serde(default)]
    reason: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Module {
    module_id: Text,
    tests: Option<Vec<Test>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Test {
    name: Text,
    full_name: Text,
    state: Text,
    errors: Option<Vec<Error>>,
    flaky: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Error {
    name: Text,
    message: Text,
}

pub fn starts(head: &Head) -> bool {
    head.has_any(&["testModules", "unhandledErrors"])
}

pub fn read(input: &mut Input) -> Result<Report, String> {
    Ok(json::document(input, account))
}

fn account(document: Document, tally: &mut Tally) {
    for module in &document.test_modules {
        module.tests.iter().flatten().for_each(|test| enter(&module.module_id, test, tally));
    }
    for error in document.unhandled_errors.iter().flatten() {
        let name = if error.name.is_empty() { "unhandled error" } else { &error.name };
        tally.error(name, &error.message);
    }
    let counts = tally.named();
    match &*document.reason.word() {
        // `failed` is also the reason when there were no tests to run.
        "failed" if counts.failed == 0 && counts.passed > 0 && !tally.has_errors() => {
            tally.error("run", "the runner reported a failure outside any test");
        }
        "" | "passed" | "failed" => {}
        "interrupted" => tally.unfinished("the run was interrupted"),
        other => tally.unfinished(format!("the report gives the unknown reason `{other}`")),
    }
}

fn enter(module: &str, test: &Test, tally: &mut Tally) {
    let full_name = if test.full_name.is_empty() { &test.name } else { &test.full_name };
    let state = match &*test.state.word() {
        "passed" => TestState::Passed,
        "failed" => TestState::Failed,
        "skipped" | "pending" | "todo" | "disabled" => TestState::Skipped,
        other => {
            return tally.unfinished(format!("{} has the unknown state `{other}`", &**full_name));
        }
    };
    if state == TestState::Failed && stands_for_load_error(module, test) {
        tally.error(module, "");
    } else {
        let case = naming::case(module, &test.name, full_name, state);
        tally.record(TestCase { flaky: test.flaky == Some(true), ..case });
    }
    test.errors.iter().flatten().for_each(|error| tally.append_message(&error.message));
}

/// tdd-guard's reporters make up a failed test for a file that does not load or build.
fn stands_for_load_error(module: &str, test: &Test) -> bool {
    test.name.starts_with("Module failed to load")
        || test.name.starts_with("collection_error_")
        || (module == "compilation" && &*test.name == "build")
        || (naming::is_script(module) && &*test.full_name == module)
}
