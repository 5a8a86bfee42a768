//! `dart test` and `flutter test`.

use greenlatch_model::config::Suite;
use greenlatch_model::report::{Counts, Report, TestState};

use super::configs::{Configs, mentions};
use super::flags::Flags;
use super::picking::Picking;
use super::reading::{Reading, before};
use super::selection::Operands;
use super::{Clues, Output, Runner, after, owned};

const CONFIG: &str = "dart_test.yaml";

pub static RUNNER: Runner = Runner {
    name: "dart",
    commands: &["dart test", "flutter test", "fvm test"],
    recognise: Some(recognise),
    discover,
    configs: Configs {
        files: &[CONFIG, "pubspec.yaml"],
        holds: |name, _| name == CONFIG,
        excluding: &["exclude_tags", "include_tags", "names", "plain_names"],
        including: &["paths"],
        switches: &[("skip", "true")],
    },
    flags: FLAGS,
    operands: Operands::Paths(|dir| {
        owned(&[if mentions(dir, &[CONFIG], "paths:") { "." } else { "test" }])
    }),
    filters_by_config: |dir| mentions(dir, &[CONFIG], "_tags:"),
    harmless_variables: &["PUB_CACHE", "FLUTTER_ROOT"],
    output: Output { console: &["dart"], read: Some(read), ..Output::PLAIN },
    picking: Picking::whole(&["dart"]),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-r=", "--reporter=", "--file-reporter=", "-j=", "--concurrency=", "--color", "--pub",
        "-v", "--verbose", "--verbose-trace", "--chain-stack-traces", "--coverage",
        "--branch-coverage", "--coverage-path=", "--test-randomize-ordering-seed=", "--no-retry",
        "--update-goldens",
    ],
    filters: &[
        "-n=", "--name=", "-N=", "--plain-name=", "-t=", "--tags=", "-x=", "--exclude-tags=",
        "--total-shards=", "--shard-index=",
    ],
    stricter: &["--run-skipped"],
    settings: &[
        "-p=", "--platform=", "-P=", "--preset=", "-c=", "--compiler=", "--timeout=",
        "--dart-define=", "--flavor=", "-d=",
    ],
    fail_fast: &["--fail-fast"],
    idle: &["-h"],
    ..Flags::NONE
};

fn recognise(program: &str, words: &[String]) -> Option<Vec<String>> {
    match program {
        "fvm" => words.split_first().and_then(|(program, rest)| recognise(program, rest)),
        "dart" | "flutter" => after("test", words).or_else(|| after("test", &after("run", words)?)),
        _ => None,
    }
}

fn discover(Clues { folder, manifests, .. }: &Clues) -> Option<Suite> {
    let is_flutter =
        manifests.lines().any(|line| line.trim().starts_with("sdk:") && line.contains("flutter"));
    let tool = if is_flutter { "flutter" } else { "dart" };
    let has_tests = folder.holds("test", |name| name.ends_with("_test.dart"));
    has_tests.then(|| Suite::new(tool, format!("{tool} test")))
}

fn read(text: &str) -> Option<Report> {
    let mut reading = Reading::default();
    for line in text.lines().map(str::trim_end) {
        let steps = progress(line);
        steps.iter().for_each(|(counts, title)| step(*counts, title, &mut reading));
        if line.contains("does not have \"solo\"") {
            reading.narrowed("`solo` focuses a test");
        } else if line == "No tests ran." || line.starts_with("No tests match ") {
            reading.close(Counts::default());
        } else if let Some(figures) = workflow_summary(line) {
            let (passed, failed) =
                (before(figures, &["test", "tests"]), before(figures, &["failed"]));
            reading.close(Counts { passed, failed, skipped: before(figures, &["skipped"]) });
        } else if steps.is_empty() {
            reading.explain(line);
        }
    }
    reading.finish(RUNNER.name)
}

/// The reporter that is the default on GitHub Actions has a summary of its own.
fn workflow_summary(line: &str) -> Option<&str> {
    let figures = line.strip_prefix("🎉 ").or_else(|| line.strip_prefix("::error::"))?;
    (figures.contains(" test passed") || figures.contains(" tests passed")).then_some(figures)
}

fn step(counts: Counts, title: &str, reading: &mut Reading) {
    let endings = [
        "All tests passed!",
        "All other tests passed!",
        "All tests skipped.",
        "Some tests failed.",
    ];
    if endings.contains(&title) {
        let failed = counts.failed.max((title == endings[3]).into());
        return reading.close(Counts { failed, ..counts });
    }
    reading.open();
    let Some(title) = title.strip_suffix(" [E]") else { return };
    let title = title.trim_end_matches(" - did not complete");
    // The file is named only where several run, so it is no part of a test's name.
    let name = title.split_once(".dart: ").map_or(title, |(_, name)| name);
    match title.starts_with("loading ") || name.ends_with("All)") {
        true => reading.error(title, ""),
        false => reading.test(["", name, name], TestState::Failed),
    }
}

/// Each `00:02 +3 ~1 -1: title` of a line. The compact reporter writes them over each other.
fn progress(line: &str) -> Vec<(Counts, &str)> {
    let mark = |at: usize| {
        let (figures, _) = line[at..line.floor_char_boundary(at + 40)].split_once(": ")?;
        let mut counts = Counts::default();
        for figure in figures.split(' ') {
            let count = match figure.chars().next()? {
                '+' => &mut counts.passed,
                '~' => &mut counts.skipped,
                '-' => &mut counts.failed,
                _ => return None,
            };
            *count = figure[1..].parse().ok()?;
        }
        let clock = at.checked_sub(6).and_then(|start| line.get(start..at));
        let is_timed = clock.is_some_and(|it| matches!(it.as_bytes(), [_, _, b':', _, _, b' ']));
        (is_timed || at == 0).then(|| (at.saturating_sub(6), at + figures.len() + 2, counts))
    };
    let marks: Vec<_> = line.match_indices('+').filter_map(|(at, _)| mark(at)).collect();
    let ends = marks.iter().skip(1).map(|(start, ..)| *start).chain([line.len()]);
    let titled = marks.iter().zip(ends);
    titled
        .map(|((_, at, counts), end)| (*counts, line.get(*at..end).unwrap_or_default().trim()))
        .collect()
}
