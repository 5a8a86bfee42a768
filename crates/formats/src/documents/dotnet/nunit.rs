//! NUnit 3's XML.

use greenlatch_model::report::{Report, TestState};
use quick_xml::events::BytesStart;

use super::{Account, Element, Vocabulary, word};
use crate::documents::Head;
use crate::documents::xml::attribute;
use crate::input::Input;
use crate::scan;

#[derive(Default)]
struct Nunit;

pub fn starts(head: &Head) -> bool {
    head.has_root("test-run")
}

pub fn read(input: &mut Input) -> Result<Report, String> {
    super::read::<Nunit>(input)
}

impl Vocabulary for Nunit {
    fn element(&mut self, element: &BytesStart, tag: &str, account: &mut Account) -> Element {
        let value = |name| attribute(element, name);
        let name = || Some(value("fullname")).filter(|it| !it.is_empty()).unwrap_or(value("name"));
        // Unity writes `Failed(Child)`.
        let has_failed = || word(element, "result").starts_with("failed");
        if matches!(tag, "test-run" | "test-suite" | "test-case") {
            account.declares_failure |= has_failed();
            if word(element, "label") == "cancelled" {
                account.tally.unfinished("the run was cancelled");
            }
        }
        match tag {
            "test-case" => {
                let state = match &*word(element, "result") {
                    "passed" | "warning" => Some(TestState::Passed),
                    "skipped" | "inconclusive" => Some(TestState::Skipped),
                    _ => has_failed().then_some(TestState::Failed),
                };
                account.case(&value("classname"), &name(), state)
            }
            "test-suite" => {
                let is_own_fault = matches!(&*word(element, "site"), "setup" | "teardown")
                    || word(element, "runstate") == "notrunnable";
                if has_failed() && is_own_fault { Element::error(&name()) } else { Element::Group }
            }
            "message" | "stack-trace" => Element::Message,
            "test-run" => {
                account.declare(element, &["failed"]);
                account.tally.dated(scan::moment(&value("start-time")));
                account.took(&value("duration"));
                Element::Group
            }
            // The conditions inside `<filter>`.
            "test" | "cat" | "class" | "method" | "namespace" | "name" | "id" | "prop"
            | "partition" => {
                account.tally.narrowed(&format!("NUnit's filter on <{tag}>"));
                Element::Other
            }
            _ => Element::Other,
        }
    }
}
