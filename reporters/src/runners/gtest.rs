//! GoogleTest. Its binaries have no fixed name, so one counts where a suite's command names it.

use std::fs;
use std::path::Path;

use greenlatch_model::report::{Report, TestState};
use greenlatch_model::text::plain;

use super::reading::{Reading, before, out_of};
use super::{Output, Runner, catch2};

pub static RUNNER: Runner = Runner {
    name: "gtest",
    harmless_variables: &["GTEST_BRIEF", "GTEST_PRINT_*", "GTEST_OUTPUT", "GTEST_SHUFFLE"],
    output: Output {
        console: &["gtest"],
        read: Some(read),
        sums_up: false,
        doubt: |_| Some("a sanitizer or a destructor can fail a binary after its summary"),
        ..Output::PLAIN
    },
    ..Runner::PLAIN
};

/// Whether a binary's flag only changes the output or the order.
pub fn is_harmless(word: &str) -> bool {
    let harmless =
        ["brief", "color", "print_time", "print_utf8", "output", "shuffle", "random_seed"];
    let name = word.strip_prefix("--gtest_").and_then(|flag| flag.split('=').next());
    name.is_some_and(|name| harmless.contains(&name))
}

/// CTest and Meson go by a binary's status, which is 0 after `exit(0)` in a test. Their log has its
/// output, in sections that start with one mark and hold the other if it passed.
pub(super) fn check_log(log: &Path, [start, passed]: [&str; 2], reading: &mut Reading) {
    const MAX_SIZE: u64 = 64 << 20;
    let is_small = fs::metadata(log).is_ok_and(|it| it.is_file() && it.len() <= MAX_SIZE);
    let Some(Ok(bytes)) = is_small.then(|| fs::read(log)) else { return };
    let text = plain(&String::from_utf8_lossy(&bytes));
    // CTest gives a reason where a pattern in the output decides, and a crash may be expected.
    let is_by_status = |it: &&str| it.contains(passed) && !it.contains("\nTest Pass Reason:");
    for section in text.split(start).filter(is_by_status) {
        let report = read(section).or_else(|| catch2::read(section));
        if report.is_some_and(|it| it.unfinished.is_some() && it.counts.failed == 0) {
            let name = section.lines().next().unwrap_or_default().trim();
            reading.unfinished(&format!("`{name}` exited with 0 before its tests had ended"));
        }
    }
}

fn read(text: &str) -> Option<Report> {
    let (mut reading, mut output, mut lines) = (Reading::default(), Vec::new(), text.lines());
    while let Some(line) = lines.next().map(str::trim_end) {
        let Some((label, rest)) = labelled(line) else {
            if line.starts_with("Note: Google Test filter = ")
                || line.starts_with("Note: This is test shard ")
            {
                reading.narrowed(line);
            }
            output.push(line);
            continue;
        };
        let title = rest.split([' ', ',']).next().unwrap_or_default();
        let names = title.rsplit_once('.').map(|(suite, name)| [suite, name, title]);
        match (label, names) {
            ("==========", _) if rest.starts_with("Running ") => reading.begin(),
            ("==========", _) if rest.contains(" ran.") => {
                let figure = |wanted: &str| {
                    let mut totals =
                        lines.clone().filter_map(labelled).take_while(|it| it.0 != label);
                    let is_it =
                        |it: &(&str, &str)| it.0 == wanted && it.1.starts_with(char::is_numeric);
                    totals.find(is_it).map(|(_, rest)| before(rest, &["test", "tests"]))
                };
                let total = rest.split(' ').next()?.parse().unwrap_or(0);
                let skipped = figure("SKIPPED").unwrap_or(0);
                match figure("PASSED") {
                    Some(passed) => {
                        reading.close(out_of(total, out_of(total, passed, skipped).passed, skipped))
                    }
                    None => reading.open(),
                }
            }
            ("RUN", _) => reading.open(),
            ("OK", Some(names)) => reading.test(names, TestState::Passed),
            ("SKIPPED", Some(names)) if reading.is_open() => {
                reading.test(names, TestState::Skipped)
            }
            ("FAILED", Some(names)) => {
                reading.test(names, TestState::Failed);
                output.iter().for_each(|line| reading.explain(line));
            }
            ("FAILED", None) if title.ends_with(':') => {
                reading.error(title.trim_end_matches(':'), rest)
            }
            _ => {}
        }
        output.clear();
    }
    reading.finish(RUNNER.name)
}

/// The label of `[  FAILED  ] Calc.Adds`, and the rest. A test's output may stand before it.
fn labelled(line: &str) -> Option<(&str, &str)> {
    const LABELS: [&str; 7] = [
        "[==========] ",
        "[----------] ",
        "[ RUN      ] ",
        "[       OK ] ",
        "[  FAILED  ] ",
        "[  PASSED  ] ",
        "[  SKIPPED ] ",
    ];
    let is_own = |before: &str, label: &str| before.is_empty() || label == LABELS[3];
    LABELS.iter().find_map(|label| {
        let (_, rest) = line.split_once(label).filter(|(before, _)| is_own(before, label))?;
        Some((label.trim_matches(['[', ']', ' ']), rest))
    })
}
