//! xUnit.net's XML, from version 2 on.

use greenlatch_model::report::{Report, TestState};
use quick_xml::events::BytesStart;

use super::{Account, Element, Vocabulary, word};
use crate::documents::Head;
use crate::documents::xml::attribute;
use crate::input::Input;
use crate::scan;

#[derive(Default)]
struct Xunit;

pub fn starts(head: &Head) -> bool {
    head.has_root("assemblies")
}

pub fn read(input: &mut Input) -> Result<Report, String> {
    super::read::<Xunit>(input)
}

impl Vocabulary for Xunit {
    fn element(&mut self, element: &BytesStart, tag: &str, account: &mut Account) -> Element {
        let value = |name| attribute(element, name);
        match tag {
            "test" => {
                let state = match &*word(element, "result") {
                    "pass" => Some(TestState::Passed),
                    "fail" => Some(TestState::Failed),
                    "skip" | "notrun" => Some(TestState::Skipped),
                    _ => None,
                };
                account.case(&value("type"), &value("name"), state)
            }
            "error" => Element::error(format!("{} {}", value("type"), value("name")).trim()),
            "message" | "stack-trace" => Element::Message,
            "assembly" => {
                // The totals are added when an assembly's last test has ended.
                if value("total").is_empty() {
                    account.tally.unfinished("an assembly has no totals, so it did not finish");
                }
                account.declare(element, &["failed", "errors"]);
                account.tally.dated(scan::moment(&value("start-rtf")));
                account.took(&value("time"));
                Element::Group
            }
            _ => Element::Other,
        }
    }
}
