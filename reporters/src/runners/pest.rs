//! Pest and `php artisan test`, which give PHPUnit a console of their own.

use greenlatch_model::config::Suite;
use greenlatch_model::report::{Counts, Report, TestState};

use super::flags::{Effect, Flags};
use super::picking::Picking;
use super::reading::{Reading, before};
use super::selection::Operands;
use super::{Clues, Output, Runner, phpunit};

pub static RUNNER: Runner = Runner {
    name: "pest",
    family: "phpunit",
    interchangeable: true,
    commands: &["pest", "artisan test"],
    discover,
    flags: phpunit::FLAGS,
    operands: Operands::Lists,
    refine: |selection| {
        (phpunit::RUNNER.refine)(selection);
        for (names, effect) in [
            (OWN_FLAGS.harmless, Effect::Harmless),
            (OWN_FLAGS.filters, Effect::Filters),
            (OWN_FLAGS.stricter, Effect::Stricter),
            (OWN_FLAGS.fail_fast, Effect::FailsFast),
            (OWN_FLAGS.idle, Effect::Idle),
            (OWN_FLAGS.watch, Effect::Watches),
        ] {
            selection.reclassify(effect, |flag| flag.is(names));
        }
    },
    honours_focus: true,
    output: Output {
        console: &["pest"],
        read: Some(read),
        reports: &["junit", "phpunit"],
        doubt: |excerpt| excerpt.with_coverage.then_some("a coverage minimum may be missed"),
        ..Output::PLAIN
    },
    picking: Picking::whole(&["php"]),
    ..Runner::PLAIN
};

/// Those that it has besides PHPUnit's.
#[rustfmt::skip]
const OWN_FLAGS: Flags = Flags {
    harmless: &[
        "-p", "--parallel", "--processes", "--compact", "--profile", "--ci", "--ansi", "--no-ansi",
        "--without-tty", "--recreate-databases", "--no-interaction", "--update-snapshots",
    ],
    filters: &["--dirty", "--shard", "--todos", "--notes", "--issue", "--pr", "--ticket", "--tia"],
    stricter: &["--coverage", "--min"],
    fail_fast: &["--bail", "--retry"],
    idle: &["--init", "--type-coverage", "--profanity"],
    watch: &["--watch"],
    ..Flags::NONE
};

fn discover(clues @ Clues { folder, manifests, .. }: &Clues) -> Option<Suite> {
    if folder.has("artisan") && manifests.contains("\"nunomaduro/collision\"") {
        return Some(Suite::new("artisan", "php artisan test"));
    }
    manifests.contains("\"pestphp/pest\"").then(|| clues.launched("pest", "pest"))
}

fn read(text: &str) -> Option<Report> {
    let (mut reading, mut class) = (Reading::default(), "");
    for line in text.lines().map(str::trim) {
        let (mark, rest) = line.split_once(' ').map_or((line, ""), |(a, b)| (a, b.trim_start()));
        // The time and the exception stand in a column of their own.
        let title = rest.split("  ").next().unwrap_or_default();
        match mark {
            "FAIL" if rest.starts_with("Code coverage below") => reading.error("coverage", rest),
            "PASS" | "FAIL" | "WARN" | "TODO" | "DEPR" | "NOTI"
                if rest.contains('\\') && !rest.contains(['.', ' ']) =>
            {
                class = rest;
                reading.open();
            }
            "✓" if reading.is_open() => test(class, title, TestState::Passed, &mut reading),
            "⨯" if reading.is_open() => test(class, title, TestState::Failed, &mut reading),
            "FAILED" if title.contains('\\') => {
                reading.open();
                title
                    .split_once(" > ")
                    .into_iter()
                    .for_each(|(class, name)| test(class, name, TestState::Failed, &mut reading));
            }
            "Tests:"
                if rest.starts_with(char::is_numeric)
                    && !rest.contains("total")
                    && !rest.contains("Assertions") =>
            {
                let passed =
                    ["passed", "risky", "deprecated", "warning", "warnings", "notice", "notices"];
                let skipped =
                    before(rest, &["skipped", "incomplete", "incompleted", "todo", "todos"]);
                reading.close(Counts {
                    passed: before(rest, &passed),
                    failed: before(rest, &["failed"]),
                    skipped,
                });
                if rest.contains(" pending") {
                    reading.unfinished("the run stopped with tests pending");
                }
            }
            "INFO" if rest == "No tests found." => reading.close(Counts::default()),
            _ if line.starts_with('─') => reading.end_message(),
            _ => reading.explain(line),
        }
    }
    reading.finish(RUNNER.name).or_else(|| phpunit::read_for_agents(text))
}

/// A name that is cut to the terminal's width differs from run to run, so its test is only counted.
fn test(class: &str, name: &str, state: TestState, reading: &mut Reading) {
    match name.contains('…') {
        true => reading.end_message(),
        false => reading.test([class, name, &format!("{class} > {name}")], state),
    }
}
