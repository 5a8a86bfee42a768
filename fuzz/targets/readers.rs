//! Any bytes as a runner's, a linter's or a coverage tool's output: no panic, and a report that is
//! safe to store.
#![no_main]

use greenlatch_formats::{self as formats, coverage, lint};
use greenlatch_model::report::TestState;
use greenlatch_model::text::{MESSAGE_LIMIT, plain};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let report = formats::read(bytes, None);
    let named_failures = report.tests.iter().filter(|test| test.state == TestState::Failed);
    assert!(named_failures.count() as u64 <= report.counts.failed);
    assert!(!report.unreadable || report.unfinished.is_some());
    let of_tests = report.tests.iter().flat_map(|test| {
        [&test.module, &test.name, &test.full_name].into_iter().chain(&test.message)
    });
    let of_errors = report.errors.iter().flat_map(|error| [&error.name, &error.message]);
    for text in of_tests.chain(of_errors).chain(&report.unfinished).chain(&report.narrowed) {
        assert!(text.chars().count() <= MESSAGE_LIMIT && plain(text) == *text, "{text:?}");
    }
    lint::read(&String::from_utf8_lossy(bytes));
    let _ = coverage::read(bytes);
});
