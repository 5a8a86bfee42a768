//! The runners that read their own consoles, on the samples in their folders.

use std::fs;

use greenlatch_model::command::Ending;
use greenlatch_model::report::TestState;
use greenlatch_model::run::Run;

use super::{output, runs};
use crate::project::fixture::{Fixture, proof};
use crate::runners::RUNNERS;

/// A sample, its exit status, what it proves, how many tests passed, and what it names as failed.
type Case = (&'static str, i32, &'static str, u64, &'static str);

/// Each folder of samples, with the command that printed them.
#[rustfmt::skip]
const SAMPLES: &[(&str, &str, &[Case])] = &[
    ("ctest", "cmake --build out && ctest --test-dir out", &[
        ("pass", 0, "passed", 2, ""), ("repeat", 0, "passed", 2, ""), ("fail", 8, "failed", 1, "adds"),
        ("crash", 8, "failed", 0, "adds zero"), ("none", 0, "incomplete", 0, ""),
    ]),
    ("meson", "meson test -C out", &[
        ("pass", 0, "passed", 2, ""), ("fail", 1, "failed", 1, "adds"),
        ("build", 125, "failed", 0, "build"), ("none", 0, "incomplete", 0, ""),
    ]),
    ("gtest", "make && ./calc_test", &[
        ("pass", 0, "passed", 3, ""), ("fail", 1, "failed", 1, "Adds Grows/0"),
        ("brief", 1, "failed", 1, "Adds Grows/0"), ("hook", 1, "failed", 2, "Rates/Tax"),
        ("exit", 0, "incomplete", 0, ""), ("crash", 134, "incomplete", 0, ""),
        ("none", 0, "incomplete", 0, ""),
    ]),
    ("catch2", "make && ./calc_test", &[
        ("pass", 0, "passed", 4, ""), ("skip", 0, "passed", 2, ""), ("fail", 42, "failed", 3, "adds"),
        ("crash", 134, "failed", 3, "adds"), ("exit", 0, "incomplete", 0, ""),
        ("none", 2, "incomplete", 0, ""),
    ]),
    ("swift", "swift test", &[
        ("pass", 0, "passed", 4, ""), ("parallel", 0, "passed", 2, ""),
        ("fail", 1, "failed", 3, "testAdds"), ("issue", 1, "failed", 3, "taxes a cart"),
        ("build", 1, "failed", 0, "build"), ("exit", 0, "incomplete", 2, ""),
        ("none", 0, "incomplete", 0, ""),
    ]),
    ("mix", "mix test", &[
        ("pass", 0, "passed", 3, ""), ("result", 0, "passed", 3, ""), ("umbrella", 0, "passed", 3, ""),
        ("fail", 2, "failed", 2, "adds"), ("hook", 2, "failed", 0, "CalcTest"),
        ("build", 1, "failed", 0, "build"), ("exit", 0, "incomplete", 0, ""),
        ("only", 1, "incomplete", 0, ""),
    ]),
    ("dart", "dart test", &[
        ("pass", 0, "passed", 2, ""), ("compact", 0, "passed", 2, ""), ("solo", 0, "partial", 1, ""),
        ("fail", 1, "failed", 1, "calc adds"), ("load", 1, "failed", 0, "loading test/calc_test.dart"),
        ("exit", 0, "incomplete", 0, ""),
    ]),
    ("zig", "zig build test --summary all", &[
        ("pass", 0, "passed", 2, ""), ("direct", 0, "passed", 2, ""), ("fail", 1, "failed", 1, "adds"),
        ("build", 1, "failed", 0, "build"), ("crash", 1, "failed", 3, "build"),
    ]),
    ("sbt", "sbt test", &[
        ("pass", 0, "passed", 2, ""), ("fail", 1, "failed", 1, "adds"), ("munit", 1, "failed", 2, "adds"),
        ("build", 1, "failed", 2, "build"), ("exit", 0, "incomplete", 0, ""),
        ("none", 0, "incomplete", 0, ""),
    ]),
    ("bazel", "bazel test //...", &[
        ("pass", 0, "passed", 2, ""), ("cached", 0, "passed", 2, ""), ("fail", 3, "failed", 1, "adds"),
        ("build", 1, "failed", 0, "build"), ("none", 4, "incomplete", 0, ""),
    ]),
    ("pest", "php artisan test", &[
        ("pass", 0, "passed", 2, ""), ("agent", 0, "passed", 2, ""), ("fail", 1, "failed", 1, "adds"),
        ("agent-fail", 1, "failed", 2, "the run"), ("exit", 0, "incomplete", 0, ""),
        ("none", 0, "incomplete", 0, ""),
    ]),
    ("minitest", "rake test", &[
        ("test-unit-pass", 0, "passed", 2, ""), ("test-unit-fail", 1, "failed", 0, "test_adds test_zero"),
    ]),
];

fn sample(folder: &str, name: &str) -> String {
    let path = format!("{}/src/runners/{folder}/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    fs::read_to_string(path).unwrap()
}

fn run(suite: &str, line: &str, text: &str, code: i32) -> Run {
    runs(&Fixture::new(suite), line, &output(text, Ending::Exit(code))).remove(0)
}

fn cases() -> impl Iterator<Item = (String, &'static str, String, &'static Case)> {
    SAMPLES.iter().flat_map(|(folder, command, cases)| {
        cases
            .iter()
            .map(move |it| (format!("{folder}/{}", it.0), *command, sample(folder, it.0), it))
    })
}

#[test]
fn each_sample_reads_the_same_behind_make_and_with_windows_line_ends() {
    let mut wrong = Vec::new();
    for (name, command, text, (_, code, proves, passed, failed)) in cases() {
        for (command, text) in [(command, text.clone()), ("make test", text.replace('\n', "\r\n"))]
        {
            let run = run(command, command, text.trim(), *code);
            let tests = run.report.tests.iter().filter(|test| test.state == TestState::Failed);
            let names =
                tests.map(|it| &*it.name).chain(run.report.errors.iter().map(|it| &*it.name));
            let found =
                (proof(&run), run.report.counts.passed, names.collect::<Vec<_>>().join(" "));
            if found != (*proves, *passed, (*failed).to_owned()) {
                wrong.push(format!("{name} by `{command}`: {found:?} {:?}", run.report.unfinished));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_hidden_status_or_a_lost_end_makes_no_pass() {
    for (name, command, text, (_, _, proves, ..)) in cases() {
        let line = format!("{command} 2>&1 | tail -3");
        let lines: Vec<_> = text.trim().lines().collect();
        if *proves != "passed" {
            assert_ne!(
                proof(&run(command, &format!("{command} || true"), &text, 0)),
                "passed",
                "{name}"
            );
            let end = lines[lines.len().saturating_sub(3)..].join("\n");
            assert_ne!(proof(&run(command, &line, &end, 0)), "passed", "{name}");
        } else if name.ends_with("/pass") && !name.starts_with("zig") {
            let start = lines[..lines.len() / 2].join("\n");
            assert_ne!(proof(&run(command, command, &start, 0)), "passed", "{name}");
        }
    }
}

#[test]
fn a_failure_is_explained() {
    for (folder, words) in [
        ("ctest", "got -1"),
        ("meson", "got -1"),
        ("gtest", "Which is: -1"),
        ("catch2", "-1 == 5"),
        ("swift", "XCTAssertEqual failed"),
        ("mix", "left:  -1"),
        ("dart", "Actual: <-1>"),
        ("zig", "found -1"),
        ("sbt", "did not equal 5"),
        ("bazel", "wrong sum"),
        ("pest", "-1 is identical to 5"),
    ] {
        let report = run("make test", "make test", &sample(folder, "fail"), 1).report;
        let mut messages = report.tests.iter().flat_map(|test| &test.message);
        assert!(messages.any(|it| it.contains(words)), "{folder}: {report:?}");
    }
}

#[test]
fn a_binarys_own_sign_of_a_filter_is_kept() {
    for (folder, name) in [("gtest", "shard"), ("catch2", "filter")] {
        assert!(run("make test", "make test", &sample(folder, name), 0).report.narrowed.is_some());
    }
}

#[test]
fn a_second_binary_that_ends_early_spoils_the_first_ones_pass() {
    for folder in ["gtest", "catch2"] {
        for order in [["pass", "exit"], ["exit", "pass"]] {
            let text = order.map(|name| sample(folder, name)).concat();
            assert_eq!(proof(&run("make test", "make test", &text, 0)), "incomplete");
        }
    }
}

#[test]
fn zigs_silence_is_a_pass_only_with_its_status() {
    let suite = "zig build test --summary all";
    assert_eq!(proof(&run(suite, "zig build test", "", 0)), "passed");
    assert_eq!(proof(&run(suite, "zig build test", "", 137)), "incomplete");
    assert_ne!(proof(&run(suite, "zig build test || true", "", 0)), "passed");
    let summary =
        |step| format!("Build Summary: 3/3 steps succeeded\ntest success\n+- run test {step}");
    assert_eq!(proof(&run(suite, suite, &summary("cached"), 0)), "passed");
    assert_eq!(proof(&run(suite, suite, &summary("success 1ms"), 0)), "incomplete");
}

#[test]
fn no_mangled_sample_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    for (.., text, _) in cases() {
        for _ in 0..5 {
            let mangled = |c: char| match random.u8(..60) {
                0 => String::new(),
                1 => "é".to_owned(),
                2 if c.is_ascii_digit() => u64::MAX.to_string(),
                _ => c.to_string(),
            };
            let text: String = text.chars().map(mangled).collect();
            for report in RUNNERS.iter().filter_map(|runner| runner.output.read?(&text)) {
                assert!(!report.format.is_empty());
            }
        }
    }
}
