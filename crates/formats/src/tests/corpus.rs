//! Every capture in `corpus/` and every file in `samples/`.

use std::fs;

use greenlatch_model::report::{Outcome, Report};

use super::{Case, cases, entries, failing, folder, is_green, read};

/// Only its command shows that this run ran nothing.
const DRY_RUN: &str = "mocha/dry-run";

fn format_of(case: &Case) -> &str {
    match (&*case.format, case.name.split('/').next().unwrap()) {
        _ if case.bytes.is_empty() => "",
        ("other", "node-test") => "node-spec",
        ("other", runner) => runner,
        (format, _) => format,
    }
}

fn faults(case: &Case, report: &Report) -> Vec<String> {
    let by_packages = case.note.starts_with("PACKAGES ONLY");
    let is_proven = case.green && !case.note.starts_with("UNPROVABLE");
    let green = is_proven || by_packages || case.name == DRY_RUN;
    let looks_green = (green && !by_packages) || case.note.starts_with("EXIT CODE ONLY");
    let counts = report.counts;
    let mut expected: Vec<_> = case.failing.iter().map(String::as_str).collect();
    expected.sort_unstable();
    let checks = [
        ("format", report.format == format_of(case)),
        ("green", (report.outcome(Some(case.exit_code)) == Outcome::Passed) == green),
        ("green without the exit status", is_green(report) == looks_green),
        ("unit", report.counts_packages == by_packages),
        ("passed", case.passed.is_none_or(|count| count == counts.passed)),
        ("failed", case.failed.is_none_or(|count| count == counts.failed)),
        ("skipped", case.skipped.is_none_or(|count| count == counts.skipped)),
        ("failing names", failing(report) == expected),
    ];
    let wrong = checks.into_iter().filter(|(_, right)| !right);
    wrong.map(|(what, _)| format!("{}: wrong {what} in {report:?}", case.name)).collect()
}

fn check_all(read: impl Fn(&Case) -> Report) {
    let faults: Vec<_> = cases().iter().flat_map(|case| faults(case, &read(case))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn text(case: &Case) -> &str {
    str::from_utf8(&case.bytes).unwrap()
}

#[test]
fn every_capture_is_recognised_and_read() {
    check_all(|case| read(&case.bytes));
}

#[test]
fn every_capture_reads_the_same_with_its_format_given() {
    check_all(|case| {
        crate::read(&case.bytes[..], Some(format_of(case)).filter(|it| !it.is_empty()))
    });
}

#[test]
fn line_ends_and_encodings_change_nothing() {
    for case in cases() {
        let windows = format!("\u{feff}{}", text(&case).replace('\n', "\r\n"));
        let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(&windows), read(&case.bytes), "{}", case.name);
        assert_eq!(read(utf16), read(&case.bytes), "{}", case.name);
    }
}

#[test]
fn trimmed_output_reads_right() {
    check_all(|case| read(text(case).trim()));
}

#[test]
fn leading_noise_is_passed_over() {
    let banner = "\n> shop@1.0.0 test\n> build && test\n\n{\"level\":30,\"msg\":\"up\"}\n\
        ✓ built in 1.2s\n ✔ Container db Started\n[ 50%] Building C object\n<p>ok</p>\n";
    check_all(|case| read(banner.repeat(60) + text(case)));
}

#[test]
fn every_failure_is_explained() {
    for case in cases().iter().filter(|case| case.name != "unittest/unexpected-success") {
        let report = read(&case.bytes);
        let failed = report.tests.iter().filter(|test| case.failing.contains(&test.name));
        let explained = failed.filter(|test| test.message.is_some()).count();
        assert_eq!(explained, case.failing.len(), "{}: {report:?}", case.name);
        assert!(report.errors.iter().all(|it| !it.message.is_empty()), "{}: {report:?}", case.name);
    }
}

#[test]
fn tdd_guard_samples_read_as_they_say() {
    let samples = entries(&folder("samples"));
    assert!(samples.len() >= 39);
    for path in samples {
        let report = read(fs::read(&path).unwrap());
        let name = path.file_stem().unwrap().to_str().unwrap();
        let expected = match name.split_once('-').unwrap() {
            // What pytest's reporter leaves out can't be read from its file.
            ("pytest", "fixture-error" | "interrupted" | "teardown-error")
            | (_, "green" | "skip-todo" | "filtered-after-red" | "doctest-nextest") => {
                Outcome::Passed
            }
            (_, "zero-tests") if name != "rust-zero-tests" => Outcome::NothingRan,
            (_, "runner-killed" | "red-no-tty" | "red-plain-cargo" | "red-plain-nextest")
            | (_, "doctest-plain-cargo") => Outcome::NothingRan,
            _ => Outcome::Failed,
        };
        assert_eq!((&*report.format, report.outcome(None)), ("tdd-guard", expected), "{name}");
    }
}
