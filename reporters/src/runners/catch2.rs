//! Catch2. Its binaries have no fixed name, so one counts where a suite's command names it.

use greenlatch_model::report::{Counts, Report, TestState};

use super::reading::{Reading, before};
use super::{Output, Runner, gtest};

pub static RUNNER: Runner = Runner {
    name: "catch2",
    output: Output {
        console: &["catch2"],
        read: Some(read),
        sums_up: false,
        doubt: |excerpt| (gtest::RUNNER.output.doubt)(excerpt),
        ..Output::PLAIN
    },
    ..Runner::PLAIN
};

pub(super) fn read(text: &str) -> Option<Report> {
    let is_rule = |line: &str, mark: char| line.len() > 40 && line.chars().all(|c| c == mark);
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    let (mut reading, mut case) = (Reading::default(), "");
    // A test that may fail is listed like any other, so the summary tells whether to name them.
    let has_failed = lines.iter().filter_map(|line| summary(line)).any(|it| it.failed > 0);
    let (mut is_in_heading, mut filter) = (false, None);
    for (at, line) in lines.iter().enumerate() {
        if line.starts_with("Randomness seeded to: ") || line.starts_with("RNG seed: ") {
            reading.begin();
        } else if line.starts_with("Filters: ") {
            filter = Some(line);
        } else if line.ends_with(" host application.") && line.contains(" is a Catch") {
            reading.open();
        } else if is_rule(line, '-') {
            reading.end_message();
            is_in_heading = !is_in_heading;
            case = lines.get(at + 1).filter(|_| is_in_heading).unwrap_or(&case);
        } else if is_rule(line, '.') {
            is_in_heading = false;
        } else if line.ends_with(": FAILED:") && has_failed && !case.is_empty() {
            reading.test(["", case, case], TestState::Failed);
            reading.explain(line);
        } else if let Some(counts) = summary(line) {
            reading.close(counts);
        } else if *line == "No tests ran" && at > 0 && is_rule(lines[at - 1], '=') {
            reading.close(Counts::default());
        } else if !is_rule(line, '=') {
            reading.explain(line);
        }
    }
    filter.into_iter().for_each(|filter| reading.narrowed(filter));
    reading.finish(RUNNER.name)
}

fn summary(line: &str) -> Option<Counts> {
    if let Some(figures) = line.strip_prefix("All tests passed (") {
        let passed = before(figures.split_once(" in ")?.1, &["test"]);
        return figures.contains(" test case").then_some(Counts { passed, ..Counts::default() });
    }
    let figures = line.strip_prefix("test cases: ")?.replace("failed as expected", "skipped");
    let [passed, failed, skipped] =
        ["passed", "failed", "skipped"].map(|it| before(&figures, &[it]));
    Some(Counts { passed, failed, skipped })
}
