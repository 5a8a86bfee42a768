//! AVA. It has one reporter at a time, so its console is read.

use greenlatch_model::report::{Report, RunError, TestCase, TestState};

use super::configs::Configs;
use super::flags::{Effect, Flags};
use super::picking::Picking;
use super::{Excerpt, Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "ava",
    commands: &["ava"],
    discover: |clues| clues.if_installed("ava", "ava"),
    configs: Configs {
        files: &["package.json", "ava.config.*"],
        excluding: &["match"],
        including: &["files"],
        ..Configs::NONE
    },
    flags: FLAGS,
    refine: |selection| {
        let default = (!selection.is_configured("timeout")).then_some(1e4);
        selection.limit_time(&["-T", "--timeout"], default);
        selection.subcommand(&["reset-cache"], Effect::Idle);
    },
    honours_focus: true,
    output: Output { console: &["ava", "tap"], read: Some(read), doubt, ..Output::PLAIN },
    picking: Picking::BY_FILE,
    finds: super::test_files::node,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "--color", "-c=", "--concurrency=", "--worker-threads", "-s", "--serial", "-T=", "--timeout=",
        "-u", "--update-snapshots", "-v", "--verbose", "-t", "--tap",
    ],
    filters: &["-m=", "--match="],
    settings: &["--config=", "--node-arguments="],
    fail_fast: &["--fail-fast"],
    watch: &["-w", "--watch"],
    ..Flags::NONE
};

/// Stands between the listing, the failures' details and the summary.
const RULE: &str = "  ─";
const MAX_MESSAGE_LINES: usize = 20;

/// A file that exits early shows in the listing, and leaves a clean summary.
fn doubt(excerpt: &Excerpt) -> Option<&'static str> {
    excerpt.cut.then_some("AVA's summary alone does not show that every file ran to its end")
}

fn read(text: &str) -> Option<Report> {
    // Hosts trim the first line's indent.
    let text = format!("  {}", text.trim_start());
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    let end = lines.iter().rposition(|line| *line == RULE)?;
    let mut report = Report { format: RUNNER.name.to_owned(), ..Report::default() };
    let figures: Vec<(u64, _)> = lines[end..].iter().filter_map(|line| figure(line)).collect();
    let sum = |endings: &[&str]| -> u64 {
        let is_it = |what: &str| endings.iter().any(|it| what.trim_end_matches('s').ends_with(it));
        figures.iter().filter(|(_, what)| is_it(what)).map(|(count, _)| count).sum()
    };
    report.counts.failed = sum(&["test failed", "tests failed"]);
    for (at, line) in lines[..end].iter().enumerate() {
        listed(line, &lines[at + 1..end], &mut report);
    }
    // Once a test has failed, the summary leaves the passes out.
    let named = report.tests.iter().filter(|test| test.state == TestState::Passed).count();
    report.counts.passed = sum(&["passed"]).max(named as u64);
    report.counts.skipped = sum(&["skipped", "todo", "known failure"]);
    if figures.is_empty() {
        report.unfinished = Some("the output ends before AVA's summary".to_owned());
    }
    Some(report)
}

fn figure(line: &str) -> Option<(u64, &str)> {
    let (count, what) = line.strip_prefix("  ")?.split_once(' ')?;
    Some((count.parse().ok()?, what))
}

/// Takes in a line before the summary. `rest` follows it, and holds the details of a failure.
fn listed(line: &str, rest: &[&str], report: &mut Report) {
    let Some((mark, text)) = line.strip_prefix("  ").and_then(|it| it.split_once(' ')) else {
        return;
    };
    let label = text.strip_prefix('[').and_then(|text| text.split_once(']'));
    let label = label.map(|(label, title)| (label, title.trim_start_matches([':', ' '])));
    let (title, state, message) = match (mark, label) {
        ("✔" | "√", Some(("expected fail", title))) | ("-", Some(("skip" | "todo", title))) => {
            (without_time(title), TestState::Skipped, None)
        }
        ("✔" | "√", _) => (without_time(text), TestState::Passed, None),
        ("✘" | "×", Some((_, text))) if report.counts.failed > 0 => {
            let (title, message) = explained(text, rest);
            (title, TestState::Failed, Some(message))
        }
        ("✘" | "×", _) | ("Uncaught" | "Unhandled", None) => {
            let name = label.map_or(line.trim_start_matches([' ', '✘', '×']), |(_, text)| text);
            let (name, message) = explained(name, rest);
            return report.errors.push(RunError { name: name.to_owned(), message });
        }
        _ => return,
    };
    let (name, full_name) =
        (title.rsplit(" › ").next().unwrap_or(title).to_owned(), title.to_owned());
    report.tests.push(TestCase {
        module: String::new(),
        name,
        full_name,
        state,
        message,
        flaky: false,
    });
}

/// The listing adds the error to a failure's title. The details have the title on a line of its own.
fn explained<'t>(listed: &'t str, rest: &[&str]) -> (&'t str, String) {
    let is_title = |line: &str| {
        let tail = line.strip_prefix("  ").and_then(|title| listed.strip_prefix(title));
        tail.is_some_and(|tail| tail.is_empty() || tail.starts_with(' '))
    };
    let titles = rest.iter().enumerate().filter(|(_, line)| is_title(line));
    let (title, details) = match titles.max_by_key(|(_, line)| line.len()) {
        Some((at, line)) => (&listed[..line.len() - 2], &rest[at + 1..]),
        None => (listed, rest),
    };
    let details = details.iter().take_while(|line| **line != RULE).filter(|line| !line.is_empty());
    let details: Vec<_> = details.take(MAX_MESSAGE_LINES).map(|line| line.trim()).collect();
    (title, if details.is_empty() { listed.to_owned() } else { details.join("\n") })
}

/// A slow test's title is followed by ` (152ms)` or ` (1m 2.5s)`.
fn without_time(title: &str) -> &str {
    let is_time = |text: &str| {
        text.ends_with("s)")
            && text.starts_with(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_digit() || "ms. )".contains(c))
    };
    title.rsplit_once(" (").filter(|(_, time)| is_time(time)).map_or(title, |(title, _)| title)
}

#[cfg(test)]
mod tests {
    use greenlatch_model::report::{Counts, Outcome};

    use super::*;

    fn names(report: &Report, state: TestState) -> Vec<&str> {
        report.tests.iter().filter(|test| test.state == state).map(|test| &*test.name).collect()
    }

    #[test]
    fn a_pass_names_and_counts_its_tests() {
        let report = read(include_str!("ava/pass.txt")).unwrap();
        assert_eq!(report.outcome(None), Outcome::Passed);
        assert_eq!(report.counts, Counts { passed: 4, failed: 0, skipped: 3 });
        assert_eq!(names(&report, TestState::Passed), ["adds", "zero", "exempts", "taxes"]);
    }

    #[test]
    fn a_failure_is_named_and_explained() {
        for text in [include_str!("ava/fail.txt"), include_str!("ava/single.txt")] {
            let report = read(text).unwrap();
            assert_eq!((names(&report, TestState::Failed), report.errors.len()), (vec!["adds"], 0));
            assert!(
                report.tests.iter().flat_map(|test| &test.message).any(|it| it.contains("+ 4"))
            );
        }
    }

    #[test]
    fn what_fails_outside_a_test_needs_no_exit_status() {
        for (text, name) in [
            (include_str!("ava/load.txt"), "Uncaught exception in test/tax.js"),
            (include_str!("ava/hook.txt"), "tax › before function"),
            (include_str!("ava/exit.txt"), "Exiting due to process.exit()"),
            (include_str!("ava/reject.txt"), "Unhandled rejection in test/tax.js"),
            (include_str!("ava/timeout.txt"), "Timed out"),
        ] {
            let report = read(text).unwrap();
            assert_eq!(report.outcome(None), Outcome::Failed);
            assert!(report.errors[0].name.starts_with(name), "{:?}", report.errors);
        }
    }

    #[test]
    fn trimmed_output_reads_the_same() {
        let text = include_str!("ava/load.txt");
        assert_eq!(read(text.trim()), read(text));
    }

    #[test]
    fn output_without_a_summary_is_no_pass() {
        let whole = include_str!("ava/pass.txt");
        let cut = read(&whole[..whole.find("4 tests").unwrap()]).unwrap();
        assert!(matches!(cut.outcome(None), Outcome::Unfinished(_)));
        assert_eq!(read(include_str!("ava/no-match.txt")), None);
    }
}
