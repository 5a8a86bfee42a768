//! Input past a limit is refused with the cause, and input within it is read in bounded space.

use std::io::{self, Read};

use greenlatch_model::report::{Outcome, Report};
use greenlatch_model::text::MESSAGE_LIMIT;

use super::{case, failing, is_green, read};
use crate::input::Input;
use crate::stream;

const PASS: &str = r#"<testcase name="adds"/>"#;

#[track_caller]
fn is_refused(report: &Report, words: &str) {
    let Outcome::Unfinished(cause) = report.outcome(Some(0)) else { panic!("{report:?}") };
    assert!(cause.contains(words), "{cause}");
}

#[test]
fn xml_may_be_256_levels_deep() {
    let nested =
        |suites| read(["<testsuite>".repeat(suites), "</testsuite>".repeat(suites)].join(PASS));
    assert!(is_green(&nested(255)));
    is_refused(&nested(256), "deeper than 256");
    is_refused(&nested(20_000), "deeper than 256");
}

#[test]
fn a_dtd_is_refused() {
    for dtd in ["[<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]", "SYSTEM 'junit.dtd'", ""] {
        let xml = format!("<!DOCTYPE testsuite {dtd}>\n<testsuite>{PASS}</testsuite>");
        is_refused(&read(&xml), "DTD");
        is_refused(&read(format!("<?xml version='1.0'?>{xml}")), "DTD");
    }
}

#[test]
fn deep_json_overflows_no_stack() {
    let depth = "[".repeat(100_000);
    is_refused(&read(format!(r#"{{"testModules":[],"extra":{depth}"#)), "cut off");
    is_refused(&read(format!(r#"{{"testResults":[],"startTime":{depth}"#)), "malformed");
}

#[test]
fn an_endless_report_ends_at_the_limit() {
    let xml = format!("<testsuite>{PASS}<system-out>");
    for start in [&xml, "<testsuite name='", "<!-- ", r#"{"testModules":[],"reason":""#] {
        let mut source = start.as_bytes().chain(io::repeat(b'x'));
        let report = stream::read(&mut Input::new(&mut source, 200_000), None);
        is_refused(&report, "larger than the limit");
    }
}

#[test]
fn a_read_error_is_no_end() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the disk is gone"))
        }
    }
    let green = case("pytest/green").bytes;
    is_refused(&crate::read(green.as_slice().chain(Broken), None), "the disk is gone");
}

#[test]
fn long_names_and_messages_are_cut() {
    let long = "é".repeat(100_000);
    let case = format!("<testcase name='{long}'><failure message='{long}'>{long}</failure>");
    let test = read(format!("<testsuite>{case}</testcase></testsuite>")).tests.remove(0);
    for text in [test.name, test.full_name, test.message.unwrap()] {
        assert_eq!(text.chars().count(), MESSAGE_LIMIT);
    }
}

#[test]
fn a_long_progress_display_hides_nothing_after_it() {
    let (green, red) = (case("pytest/green").bytes, case("jest/one-failure").bytes);
    let one_line = String::from_utf8(red).unwrap().replace('\n', "\r");
    let progress = "Building, please wait\r".repeat(4000);
    let report = read([&green[..], progress.as_bytes(), one_line.as_bytes()].concat());
    assert_eq!(failing(&report), ["applies 10% > discount"]);
}

#[test]
fn thousands_of_parallel_go_tests_are_all_counted() {
    let each = |line: &dyn Fn(u32) -> String| (0..5000).map(line).collect::<String>();
    let text = each(&|n| format!("=== RUN   Test{n}\n"))
        + &each(&|n| format!("--- PASS: Test{n} (0.00s)\n"))
        + "PASS\nok  \tshop\t0.1s\n";
    let event = |action, test| format!(r#"{{"Action":"{action}","Package":"shop"{test}}}"#) + "\n";
    let events = |action| each(&|n| event(action, format!(r#","Test":"Test{n}""#)));
    let json = events("run") + &events("pass") + &event("pass", String::new());
    for report in [read(text), read(json)] {
        assert_eq!((report.counts.passed, report.outcome(None)), (5000, Outcome::Passed));
    }
}
