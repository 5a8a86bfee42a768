//! TRX, as `dotnet test --logger trx` and Visual Studio write it.

use std::collections::HashMap;

use greenlatch_model::report::{Report, TestState};
use quick_xml::events::BytesStart;

use super::{Account, Element, Vocabulary, word};
use crate::documents::Head;
use crate::documents::xml::attribute;
use crate::input::Input;
use crate::scan;

const MAX_DEFINITIONS: usize = 500_000;

#[derive(Default)]
struct Trx {
    /// Each test's class by its id. Results have only the id, and may come first.
    classes: HashMap<String, String>,
    defined: String,
    has_summary: bool,
}

pub fn starts(head: &Head) -> bool {
    head.has_root("TestRun")
}

pub fn read(input: &mut Input) -> Result<Report, String> {
    super::read::<Trx>(input)
}

impl Vocabulary for Trx {
    fn element(&mut self, element: &BytesStart, tag: &str, account: &mut Account) -> Element {
        let value = |name| attribute(element, name);
        match tag {
            "UnitTestResult" | "TestResult" | "TestResultAggregation" | "WebTestResult" => {
                let state = state(&word(element, "outcome"));
                return account.case(&value("testId"), &value("testName"), state);
            }
            "RunInfo" if state(&word(element, "outcome")) == Some(TestState::Failed) => {
                return Element::error("run");
            }
            "Message" | "StackTrace" | "Text" => return Element::Message,
            "UnitTest" => self.defined = scan::clean(&value("id")),
            "TestMethod" if self.classes.len() < MAX_DEFINITIONS => {
                // An assembly's name may follow.
                let class = scan::clean(value("className").split(',').next().unwrap_or_default());
                self.classes.insert(std::mem::take(&mut self.defined), class);
            }
            "Times" => account.tally.dated(scan::moment(&value("start"))),
            "Counters" => account.declare(element, &["failed", "error", "timeout", "aborted"]),
            "ResultSummary" => {
                self.has_summary = true;
                match &*word(element, "outcome") {
                    "completed" | "passed" | "warning" => {}
                    "failed" | "error" => account.declares_failure = true,
                    other => account.tally.unfinished(format!("the run's outcome is `{other}`")),
                }
            }
            _ => {}
        }
        Element::Other
    }

    fn complete(self, report: &mut Report) {
        for test in &mut report.tests {
            test.module = self.classes.get(&test.module).cloned().unwrap_or_default();
        }
        // xUnit.net's adapter also logs each failed test as an error of the run.
        let has_failed_test = report.counts.failed > 0;
        report.errors.retain(|error| !(has_failed_test && error.message.ends_with("[FAIL]")));
        if !self.has_summary {
            report.unfinished.get_or_insert("the report has no ResultSummary".to_owned());
        }
    }
}

fn state(outcome: &str) -> Option<TestState> {
    match outcome {
        "passed" | "warning" => Some(TestState::Passed),
        "failed" | "error" | "timeout" | "aborted" | "notrunnable" => Some(TestState::Failed),
        "notexecuted" | "inconclusive" => Some(TestState::Skipped),
        _ => None,
    }
}
