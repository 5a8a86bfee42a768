//! The XML reports of .NET. Each says what its elements are, and the accounting is shared.

pub mod nunit;
pub mod trx;
pub mod xunit;

use std::mem;

use greenlatch_model::report::{Report, RunError, TestCase, TestState};
use quick_xml::events::BytesStart;

use super::xml::{self, attribute};
use crate::input::Input;
use crate::merge::has_failure;
use crate::tally::Tally;
use crate::{naming, scan};

/// What an open element is to the report.
enum Element {
    Case(TestCase),
    /// A failure outside any test.
    Error(RunError),
    /// Its text explains the case or the error around it.
    Message,
    /// It ends the reach of a case or an error around it.
    Group,
    Other,
}

/// What a document has said so far.
#[derive(Default)]
struct Account {
    tally: Tally,
    /// The results that it lists, and how many it says that there are.
    listed: u64,
    declared: u64,
    declares_failure: bool,
}

trait Vocabulary: Default {
    fn element(&mut self, element: &BytesStart, tag: &str, account: &mut Account) -> Element;

    /// Adds what only the whole document tells.
    fn complete(self, _report: &mut Report) {}
}

#[derive(Default)]
struct Document<V> {
    vocabulary: V,
    account: Account,
    open: Vec<Element>,
    text: String,
}

fn read<V: Vocabulary>(input: &mut Input) -> Result<Report, String> {
    let account = Account { tally: Tally::for_document(), ..Account::default() };
    xml::read(input, Document::<V> { account, ..Document::default() })
}

impl<V: Vocabulary> xml::Reader for Document<V> {
    fn start(&mut self, element: &BytesStart, tag: &str) {
        self.open.push(self.vocabulary.element(element, tag, &mut self.account));
    }

    fn text(&mut self) -> Option<&mut String> {
        matches!(self.open.last(), Some(Element::Message)).then_some(&mut self.text)
    }

    fn end(&mut self) {
        match self.open.pop() {
            Some(Element::Case(test)) => self.account.tally.record(test),
            Some(Element::Error(error)) => self.account.tally.error(&error.name, &error.message),
            Some(Element::Message) => {
                let text = mem::take(&mut self.text);
                match self.open.iter_mut().rfind(|outer| !matches!(outer, Element::Other)) {
                    Some(Element::Case(test)) if test.state == TestState::Failed => {
                        scan::append(test.message.get_or_insert_default(), &text);
                    }
                    Some(Element::Error(error)) => scan::append(&mut error.message, &text),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn finish(mut self, cut: Option<&str>) -> Report {
        // A failure that has begun is one, but a case that has begun is no pass.
        self.open
            .retain(|it| !matches!(it, Element::Case(test) if test.state != TestState::Failed));
        while !self.open.is_empty() {
            self.end();
        }
        let Account { mut tally, listed, declared, declares_failure } = self.account;
        cut.iter().for_each(|cause| tally.unfinished(*cause));
        if listed < declared {
            tally
                .unfinished(format!("the report has results for {listed} of its {declared} tests"));
        }
        let mut report = tally.finish_as_named();
        self.vocabulary.complete(&mut report);
        if declares_failure && !has_failure(&report) && cut.is_none() {
            let message = "the report tells of a failure that it does not list".to_owned();
            report.errors.push(RunError { name: "run".to_owned(), message });
        }
        report
    }
}

impl Account {
    /// A test of `class`. With no `state`, the result is none that we know to be an end.
    fn case(&mut self, class: &str, full_name: &str, state: Option<TestState>) -> Element {
        self.listed += 1;
        let Some(state) = state else {
            self.tally.unfinished(format!("{full_name} has no result"));
            return Element::Group;
        };
        // Arguments can hold dots.
        let method_end = full_name.find(['(', ' ']).unwrap_or(full_name.len());
        let leaf = full_name[..method_end].rfind('.').map_or(0, |dot| dot + 1);
        Element::Case(naming::case(class, &full_name[leaf..], full_name, state))
    }

    /// Takes in an element's `total`, and its attributes that count `failures`.
    fn declare(&mut self, element: &BytesStart, failures: &[&str]) {
        let count = |name: &str| attribute(element, name).parse::<f64>().unwrap_or_default();
        self.declared = self.declared.saturating_add(count("total") as u64);
        self.declares_failure |= failures.iter().any(|name| count(name) > 0.0);
    }

    fn took(&mut self, seconds: &str) {
        self.tally.took(seconds.parse().ok().and_then(scan::from_seconds));
    }
}

impl Element {
    fn error(name: &str) -> Self {
        Self::Error(RunError { name: scan::clean(name), message: String::new() })
    }
}

/// An attribute that is a keyword, in whatever case it was written.
fn word(element: &BytesStart, name: &str) -> String {
    attribute(element, name).to_ascii_lowercase()
}
