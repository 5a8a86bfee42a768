//! JUnit XML, streamed.

mod attributes;
mod dialect;

use std::collections::HashMap;
use std::mem;

use greenlatch_model::files;
use greenlatch_model::report::{Report, TestCase, TestState};
use quick_xml::events::BytesStart;

use self::attributes::Attributes;
use self::dialect::Dialect;
use super::head::Head;
use super::xml;
use crate::console::node::record_top_level;
use crate::input::Input;
use crate::merge::total;
use crate::scan;
use crate::tally::Tally;

/// What an open element is to the report.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Suite,
    Case,
    Failure,
    /// What libtest printed for a test under nextest.
    Libtest,
    Other,
}

/// The test case being read.
struct Case {
    test: TestCase,
    /// node:test's stand-in for a file can only be at the top.
    top_level_in_node: bool,
    /// node:test adds the failure of a todo test, which does not count.
    todo: bool,
}

#[derive(Default)]
struct Junit {
    tally: Tally,
    dialect: Dialect,
    open: Vec<Element>,
    suites: Vec<String>,
    cases: Vec<Case>,
    /// The `message` attribute and the text of the open failure.
    headline: String,
    text: String,
    /// The sum of the innermost suites' `tests`, which only pytest gets right.
    declared: u64,
    declares_failures: bool,
    lists_failures: bool,
    /// The innermost suite has had no case or suite in it so far.
    is_empty: bool,
}

pub fn starts(head: &Head) -> bool {
    matches!(head, Head::Xml(_))
}

pub fn read(input: &mut Input) -> Result<Report, String> {
    xml::read(input, Junit { tally: Tally::for_document(), ..Junit::default() })
}

/// Whether a test case starts within the next stretch of the input.
fn shows_test_case(input: &mut Input) -> bool {
    const STRETCH: usize = 32 * 1024;
    let ahead = input.peek(STRETCH);
    memchr::memmem::find(&ahead[..ahead.len().min(STRETCH)], b"<testcase").is_some()
}

impl xml::Reader for Junit {
    fn root(&mut self, element: &BytesStart, tag: &str, rest: &mut Input) -> Result<(), String> {
        let is_foreign = !matches!(tag, "testsuites" | "testsuite");
        // Passing over a root of another name would let its suites be read one by one, or not.
        if is_foreign && !shows_test_case(rest) {
            return Err(scan::clean(&format!("the XML's root is <{tag}>, not <testsuites>")));
        }
        self.start(element, if is_foreign { "testsuites" } else { tag });
        Ok(())
    }

    fn start(&mut self, element: &BytesStart, tag: &str) {
        let kind = match tag {
            "testsuites" | "testsuite" => self.start_suite(&Attributes::of(element), tag),
            "testcase" => self.start_case(&Attributes::of(element)),
            "failure" | "error" => {
                self.lists_failures = true;
                let failure = Attributes::of(element);
                self.headline = scan::clean(&failure.message);
                // PHPUnit 9 lists a test with no assertion as an error, and passes it.
                let is_risky = failure.kind == "PHPUnit\\Framework\\RiskyTestError";
                if is_risky { Element::Other } else { Element::Failure }
            }
            "skipped" | "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError" => {
                self.mark(tag, &Attributes::of(element));
                Element::Other
            }
            "system-out" if self.dialect == Dialect::Nextest => Element::Libtest,
            _ => Element::Other,
        };
        self.is_empty = kind == Element::Suite || (self.is_empty && kind == Element::Other);
        self.open.push(kind);
    }

    fn text(&mut self) -> Option<&mut String> {
        matches!(self.open.last(), Some(Element::Failure | Element::Libtest))
            .then_some(&mut self.text)
    }

    /// node:test keeps its totals in comments.
    fn comment(&mut self, comment: &str) {
        if let Some(("fail" | "cancelled", count)) = comment.trim().split_once(' ') {
            self.declares_failures |= scan::number(count) > Some(0);
        }
    }

    fn end(&mut self) {
        match self.open.pop() {
            Some(Element::Suite) => self.end_suite(),
            Some(Element::Libtest) => self.end_libtest(),
            Some(Element::Case) => self.end_case(),
            Some(Element::Failure) => self.end_failure(),
            Some(Element::Other) | None => {}
        }
    }

    fn finish(mut self, cut: Option<&str>) -> Report {
        if let Some(cause) = cut {
            self.tally.unfinished(cause);
            // A failure that has begun is one, but a case that has begun is no pass.
            if self.open.contains(&Element::Failure) {
                self.end_failure();
            }
            if self.cases.last().is_some_and(|case| case.test.state == TestState::Failed) {
                self.end_case();
            }
        } else if self.declares_failures && !self.lists_failures {
            self.tally.error("run", "the report counts failures that it does not list");
        }
        let mut report = self.tally.finish_as_named();
        if self.dialect == Dialect::Pytest && total(report.counts) > self.declared {
            fold_reruns(&mut report);
        }
        report
    }
}

impl Junit {
    fn start_suite(&mut self, suite: &Attributes, tag: &str) -> Element {
        if self.dialect == Dialect::Plain && self.suites.is_empty() {
            self.dialect = Dialect::of(suite);
        }
        self.declares_failures |= suite.counts_failures;
        self.tally.dated(scan::moment(&suite.timestamp));
        // Most roots add up the times of suites that may have run side by side.
        if tag == "testsuite" || matches!(self.dialect, Dialect::Nextest | Dialect::Jest) {
            self.took(&suite.time);
        }
        if tag == "testsuites" {
            return Element::Other;
        }
        self.declared = self.declared.saturating_add(suite.tests.unwrap_or(u64::MAX));
        self.suites.push(scan::clean(&suite.name));
        Element::Suite
    }

    fn start_case(&mut self, case: &Attributes) -> Element {
        self.took(&case.time);
        if case.name.is_empty() && case.classname.is_empty() && self.dialect == Dialect::Pytest {
            self.tally.unfinished("pytest was interrupted in the middle of a test");
            return Element::Other;
        }
        let mut test = self.dialect.identify(case, &self.suites);
        match &*case.status.to_ascii_lowercase() {
            "" => {}
            "notrun" | "disabled" | "skipped" | "ignored" => test.state = TestState::Skipped,
            "fail" | "failed" | "failure" | "error" | "errored" => test.state = TestState::Failed,
            _ => {}
        }
        let top_level_in_node = self.suites.is_empty() && dialect::is_from_node(case);
        self.cases.push(Case { test, top_level_in_node, todo: false });
        Element::Case
    }

    fn mark(&mut self, tag: &str, attributes: &Attributes) {
        let Some(case) = self.cases.last_mut() else { return };
        if tag != "skipped" {
            case.test.flaky = true;
            self.lists_failures = true;
        } else if attributes.kind == "todo" {
            (case.todo, case.test.state) = (true, TestState::Skipped);
        } else if case.test.state == TestState::Passed {
            case.test.state = TestState::Skipped;
        }
    }

    fn took(&mut self, seconds: &str) {
        self.tally.took(seconds.parse().ok().and_then(scan::from_seconds));
    }

    /// Some writers list a file that does not load as an empty suite. Empty groups are common.
    fn end_suite(&mut self) {
        let name = self.suites.pop().unwrap_or_default();
        let is_test_file = || {
            files::is_code(&name) && files::FileKinds::default().of(&name) == files::FileKind::Test
        };
        if mem::take(&mut self.is_empty) && is_test_file() {
            self.tally.narrowed(&format!("{name} came out with no tests"));
        }
    }

    /// nextest goes by a test's exit status, which is 0 after `exit(0)` too.
    fn end_libtest(&mut self) {
        let text = mem::take(&mut self.text);
        let is_cut = text.len() < xml::MAX_TEXT_SIZE / 2
            && text.trim_start().starts_with("running 1 test")
            && !text.contains("test result: ");
        let is_pass = |case: &&Case| case.test.state == TestState::Passed && !case.test.flaky;
        if let Some(Case { test, .. }) = self.cases.last().filter(is_pass).filter(|_| is_cut) {
            self.tally.unfinished(format!("{} exited before it had a result", test.full_name));
        }
    }

    fn end_failure(&mut self) {
        // XML can't hold an escape character, so pytest spells out those of its colours.
        let take = |text: &mut String| mem::take(text).replace("#x1B[", "\x1b[");
        let (headline, text) = (take(&mut self.headline), take(&mut self.text));
        // pytest's text opens with the test's arguments and source, and has the error far below.
        let is_early = |at: usize| self.dialect != Dialect::Pytest || at == 0;
        let headline =
            if text.find(headline.trim()).is_some_and(is_early) { "" } else { &headline };
        match self.cases.last_mut() {
            Some(case) if case.todo => {}
            Some(case) => {
                case.test.state = TestState::Failed;
                let message = case.test.message.get_or_insert_default();
                scan::append(message, headline);
                scan::append(message, &text);
            }
            None => {
                self.tally.error(self.suites.last().map_or("run", String::as_str), headline);
                self.tally.append_message(&text);
            }
        }
    }

    fn end_case(&mut self) {
        let Some(Case { mut test, top_level_in_node, .. }) = self.cases.pop() else { return };
        if test.state == TestState::Failed {
            self.lists_failures = true;
            test.message.take_if(|message| message.is_empty());
            let message = test.message.as_deref().unwrap_or_default();
            if let Some(name) = self.dialect.non_test(&test, message) {
                return self.tally.error(&name, message);
            }
        }
        if top_level_in_node {
            record_top_level(test, &mut self.tally);
        } else {
            self.tally.record(test);
        }
    }
}

/// pytest writes each failed attempt at a repeated test as a case that looks like a pass.
fn fold_reruns(report: &mut Report) {
    let mut places: HashMap<String, usize> = HashMap::new();
    for test in mem::take(&mut report.tests) {
        match places.insert(test.full_name.clone(), report.tests.len()) {
            Some(place) if report.tests[place].state == TestState::Passed => {
                places.insert(test.full_name.clone(), place);
                report.counts.passed -= 1;
                report.tests[place] = TestCase { flaky: test.state == TestState::Passed, ..test };
            }
            _ => report.tests.push(test),
        }
    }
}
