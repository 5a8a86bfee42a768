//! What holds for every capture, however it is cut, joined or garbled.

use std::io::Read;

use fastrand::Rng;
use greenlatch_model::report::{Outcome, Report, TestState};
use greenlatch_model::text::{MESSAGE_LIMIT, plain};

use super::{Case, case, cases, is_green, read};
use crate::console::{CUES, FORMATS};
use crate::scan;
use crate::tally::Tally;

/// Captures that start with a whole passing run, and the text that first shows more. Only an exit
/// status tells a cut before that from a real pass.
const WHOLE_SO_FAR: &[(&str, &str)] = &[
    ("bats/teardown-error", "taxes\nn"),
    ("bun/imitation", "1 |"),
    ("cargo-test/abort", "\n\n     R"),
    ("cargo-test/custom-harness-fails", "scenarios\ne"),
    ("cargo-test/doctest-failure-colour", "   D"),
    ("cargo-test/exit-zero", "\n\n     R"),
    ("cargo-test/exit-zero-json", "}\n     R"),
    ("cargo-test/workspace-no-fail-fast", "\n\n     R"),
    ("cargo-test/workspace-no-fail-fast-json", "0.003518657 }\n{"),
    ("cargo-test/workspace-stops-at-failure", "\n\n     R"),
    ("deno/only", "option"),
    ("mocha/error-after-summary", "throw err;"),
    ("nextest/workspace-failure-json", "0.05091973}\n{"),
    ("playwright/teardown-error", "part of any test"),
    ("vitest/coverage-threshold", "global threshold"),
    ("vitest/hook-error-tap-flat", "> cart"),
];

/// The captures that show a failure or a broken run.
fn failing_cases() -> Vec<Case> {
    let shows_trouble = |case: &Case| {
        let report = read(&case.bytes);
        !(case.green || report.unreadable)
            && matches!(report.outcome(None), Outcome::Failed | Outcome::Unfinished(_))
    };
    cases().into_iter().filter(shows_trouble).collect()
}

fn passing_cases() -> Vec<Case> {
    cases().into_iter().filter(|case| is_green(&read(&case.bytes))).collect()
}

fn joined(first: &Case, second: &Case) -> Report {
    read([&first.bytes[..], b"\n", &second.bytes].concat())
}

#[test]
fn no_prefix_of_a_failing_report_reads_green() {
    let mut random = Rng::with_seed(1);
    for Case { name, bytes, .. } in failing_cases() {
        let sign = WHOLE_SO_FAR.iter().find(|(known, _)| *known == name).map_or("", |it| it.1);
        let first = memchr::memmem::find(&bytes, sign.as_bytes()).expect(&name) + sign.len();
        let line_ends = memchr::memchr_iter(b'\n', &bytes).flat_map(|at| [at, at + 1]);
        let anywhere: Vec<_> = (0..20).map(|_| random.usize(..bytes.len())).collect();
        let just_after = (first..bytes.len()).take(if sign.is_empty() { 0 } else { 150 });
        for cut in line_ends.chain(anywhere).chain(just_after).filter(|cut| *cut >= first) {
            assert!(!is_green(&read(&bytes[..cut])), "{name} cut after {cut} bytes");
        }
    }
}

#[test]
fn no_prefix_of_a_passing_document_reads_green() {
    let mut random = Rng::with_seed(2);
    let is_document = |case: &Case| {
        matches!(&*case.format, "junit" | "jest-json" | "trx" | "nunit" | "xunit" | "ctrf")
    };
    for Case { name, bytes, .. } in passing_cases().into_iter().filter(is_document) {
        let whole = bytes.trim_ascii_end().len();
        for cut in (0..40).map(|_| random.usize(..whole)).chain(whole - 20..whole) {
            let outcome = read(&bytes[..cut]).outcome(Some(0));
            assert!(matches!(outcome, Outcome::Unfinished(_)), "{name} cut after {cut} bytes");
        }
    }
}

#[test]
fn an_exit_status_settles_an_open_end() {
    let green = case("cargo-test/green").bytes;
    let silent_harness = "     Running tests/own.rs (target/debug/deps/own-4528563d2e753ac8)\n";
    for end in [silent_harness, "running 3 te", "{\"level\":"] {
        let report = read([&green[..], end.as_bytes()].concat());
        assert!(matches!(report.outcome(None), Outcome::Unfinished(_)), "{end}");
        assert_eq!(report.outcome(Some(0)), Outcome::Passed, "{end}");
    }
}

#[test]
fn cargos_own_lines_may_all_come_after_the_tests() {
    let text = String::from_utf8(case("cargo-test/green").bytes).unwrap();
    let (stderr, stdout): (Vec<_>, Vec<_>) = text.lines().partition(|line| line.starts_with("  "));
    assert!(is_green(&read([stdout, stderr].concat().join("\n"))));
}

#[test]
fn no_tail_hides_a_failure_that_the_end_betrays() {
    for name in [
        "bun/one-failure-junit",
        "cargo-test/workspace-no-fail-fast",
        "go/subtest-failure",
        "jest/import-error",
        "nextest/workspace-failure",
        "nextest/workspace-failure-junit",
        "pytest/pytest-exit-zero",
        "vitest/unhandled-rejection",
    ] {
        let bytes = case(name).bytes;
        for cut in memchr::memchr_iter(b'\n', &bytes) {
            assert!(!is_green(&read(&bytes[cut + 1..])), "{name} without its first {cut} bytes");
        }
    }
}

#[test]
fn a_pass_before_or_after_changes_no_verdict() {
    let (mut random, passing) = (Rng::with_seed(3), passing_cases());
    for case in failing_cases().iter().chain(&passing) {
        let expected = is_green(&read(&case.bytes));
        for pass in (0..3).map(|_| &passing[random.usize(..passing.len())]) {
            assert_eq!(is_green(&joined(case, pass)), expected, "{}, {}", case.name, pass.name);
            assert_eq!(is_green(&joined(pass, case)), expected, "{}, {}", pass.name, case.name);
        }
    }
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], Rng);

impl Read for Trickle<'_> {
    fn read(&mut self, into: &mut [u8]) -> std::io::Result<usize> {
        let most = self.1.usize(1..8).min(into.len());
        self.0.read(&mut into[..most])
    }
}

#[test]
fn the_size_of_reads_changes_nothing() {
    for case in cases() {
        let trickled = crate::read(Trickle(&case.bytes, Rng::with_seed(4)), None);
        assert_eq!(trickled, read(&case.bytes), "{}", case.name);
    }
}

#[test]
fn colour_on_every_line_changes_nothing() {
    for case in cases().into_iter().filter(|case| case.input == "output.txt") {
        let lines = str::from_utf8(&case.bytes).unwrap().lines();
        let coloured = lines.map(|line| format!("\x1b[1;31m{line}\x1b(B\x1b[m\x1b[K\r\r\n"));
        assert_eq!(read(coloured.collect::<String>()), read(&case.bytes), "{}", case.name);
    }
}

fn garble(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let oddities = ["é", "\0", "\x1b[", "\r", "18446744073709551615", "-1", "<![CDATA[", "&#0;"];
    let mut stretch = |of: &[u8], most| {
        let start = random.usize(..=of.len());
        start..random.usize(start..=of.len().min(start + most))
    };
    let (place, source) = (stretch(bytes, 40), stretch(donor, 300));
    let filling = match random.u8(..3) {
        0 => &donor[source],
        1 => oddities[random.usize(..oddities.len())].as_bytes(),
        _ => &[random.u8(..)],
    };
    bytes.splice(place, filling.iter().copied());
}

#[test]
fn garbled_input_gives_a_sound_report() {
    let (mut random, cases) = (Rng::with_seed(5), cases());
    for round in 0..2000 {
        let mut bytes = cases[round % cases.len()].bytes.clone();
        for _ in 0..random.usize(1..6) {
            garble(&mut bytes, &cases[random.usize(..cases.len())].bytes, &mut random);
        }
        let report = read(&bytes);
        let named_failures = report.tests.iter().filter(|test| test.state == TestState::Failed);
        assert!(named_failures.count() as u64 <= report.counts.failed, "round {round}");
        assert!(!report.unreadable || report.unfinished.is_some(), "round {round}");
        for test in &report.tests {
            for text in [&test.module, &test.name, &test.full_name].into_iter().chain(&test.message)
            {
                assert!(text.chars().count() <= MESSAGE_LIMIT && plain(text) == *text, "{text:?}");
            }
        }
    }
}

#[test]
fn no_reader_misses_anything_in_the_lines_that_it_is_spared() {
    let (mut random, cases) = (Rng::with_seed(6), cases());
    for round in 0..3 * cases.len() {
        let Case { name, bytes, .. } = &cases[round % cases.len()];
        let text = plain(&String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n"));
        // Leaving lines out brings the rest to a reader in other states.
        let is_kept = |_: &&str| round < cases.len() || random.u8(..4) > 0;
        let lines: Vec<_> = text.lines().map(str::trim_end).filter(is_kept).collect();
        for (index, format) in FORMATS.iter().enumerate() {
            let report = |is_spared: bool| {
                let (mut reader, mut tally) = ((format.start)(), Tally::for_console());
                for line in &lines {
                    let is_cue = CUES.readers(line) & (1 << index) != 0;
                    if !is_spared || is_cue || tally.is_busy() || reader.is_busy(&tally) {
                        reader.line(line, &mut tally);
                    }
                }
                reader.end(&mut tally);
                (tally.is_recognised(), tally.finish())
            };
            assert_eq!(report(true), report(false), "{} on {name}, round {round}", format.name);
        }
    }
}

#[test]
fn the_short_cut_for_colours_strips_the_same() {
    let pieces = [
        "\x1b[1;31m",
        "\x1b[m",
        "\x1b[",
        "\x1b[2K",
        "\x1b]0;",
        "\x07",
        "\x1b",
        "m",
        "3",
        "\t",
        "\x1f",
        "\x7f",
        " ~",
        "é",
        "✓",
        "\u{9b}",
        "\u{202e}",
        "a log line",
    ];
    let (mut random, mut buffer) = (Rng::with_seed(7), String::new());
    for _ in 0..20_000 {
        let line: String = (0..random.u8(..8)).filter_map(|_| random.choice(pieces)).collect();
        assert_eq!(scan::plain(&line, &mut buffer), plain(&line), "{line:?}");
    }
}
