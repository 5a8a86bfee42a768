//! jest, also behind `react-scripts test`.

use std::fs;
use std::path::Path;

use super::configs::{self, Configs};
use super::flags::{Effect, Flag, Flags};
use super::picking::{JAVASCRIPT, Picking, Strategy, by_title, files_for};
use super::selection::Selection;
use super::{Boundary, Delivery, Excerpt, Instrument, Output, Runner, owned};

pub static RUNNER: Runner = Runner {
    name: "jest",
    commands: &["jest", "react-scripts test", "craco test", "react-app-rewired test"],
    discover: |clues| clues.if_installed("jest", "jest"),
    configs: Configs {
        files: &["package.json", "jest.config.*"],
        // That key is mostly used for build folders.
        holds: |_, one| {
            one.key() != "modulePathIgnorePatterns" || configs::names_a_test(&one.value)
        },
        excluding: &["testPathIgnorePatterns", "modulePathIgnorePatterns", "testNamePattern"],
        including: &["testMatch", "testRegex", "roots"],
        switches: &[],
    },
    flags: FLAGS,
    harmless_variables: &["JEST_JUNIT_*"],
    refine,
    honours_focus: true,
    output: Output {
        console: &["jest"],
        reports: &["jest-json", "junit"],
        boundary: Boundary::Closes(|line| line.starts_with("Time:  ")),
        doubt,
        ..Output::PLAIN
    },
    instrument,
    picking: Picking { endings: JAVASCRIPT, strategy: Strategy::Appended(pick) },
    retry: |selection, tests| by_title("--testNamePattern", selection, tests),
    finds: super::test_files::jest,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "--all", "--ci", "--cache", "--cacheDirectory=", "--color", "--colors", "--verbose",
        "--silent", "-e", "--expand", "--noStackTrace", "--useStderr", "--json", "--outputFile=",
        "--reporters=+", "-i", "--runInBand", "-w=", "--maxWorkers=", "--maxConcurrency=",
        "--workerThreads", "--workerIdleMemoryLimit=", "--detectOpenHandles",
        "--openHandlesTimeout=", "--logHeapUsage", "--testTimeout=", "--coverageDirectory=",
        "--coverageProvider=", "--coverageReporters=+", "--passWithNoTests", "--randomize",
        "--seed=", "--showSeed", "-u", "--updateSnapshot", "--watchman", "--testLocationInResults",
        "--notify",
    ],
    filters: &[
        "-t=", "--testNamePattern=", "--testPathPattern=+", "--testPathPatterns=+", "-o",
        "--onlyChanged", "-f", "--onlyFailures", "--changedSince=", "--changedFilesWithAncestor",
        "--lastCommit", "--findRelatedTests", "--runTestsByPath", "--shard=", "--selectProjects=+",
        "--ignoreProjects=+", "--filter=",
    ],
    stricter: &["--coverage", "--collectCoverage", "--detectLeaks", "--errorOnDeprecated"],
    laxer: &["--forceExit"],
    settings: &[
        "-c=", "--config=", "--rootDir=", "--roots=+", "--projects=+", "--testMatch=+",
        "--testRegex=+", "--testPathIgnorePatterns=+", "--collectCoverageFrom=",
        "--coverageThreshold=", "--coveragePathIgnorePatterns=+", "--clearMocks", "--resetMocks",
        "--restoreMocks", "--env=", "--testEnvironment=",
    ],
    fail_fast: &["-b=#", "--bail=#"],
    idle: &["--listTests", "--collectTests", "--showConfig", "--clearCache", "--init", "-h", "-v"],
    watch: &["--watch", "--watchAll"],
};

/// A missed coverage threshold is printed between the table and the summary.
fn doubt(excerpt: &Excerpt) -> Option<&'static str> {
    if excerpt.cut && excerpt.with_coverage && !excerpt.text.contains("-|-") {
        return Some("the output does not show whether the coverage threshold was met");
    }
    excerpt.needs(&["Test Suites:", "Tests:"])
}

fn refine(selection: &mut Selection) {
    selection.operands.retain(|pattern| !matches!(pattern.as_str(), "." | "./"));
    selection.weigh_coverage("coverageThreshold");
    selection
        .limit_time(&["--testTimeout"], (!selection.is_configured("testTimeout")).then_some(5e3));
    // `--watch` starts with the changed files alone.
    if selection.with(Effect::Watches).any(|flag| flag.is(&["--watch"])) {
        selection.flags.push(Flag::implied("--watch", Effect::Filters));
    }
}

/// `--json` would move the tests' prints to standard error and drop the coverage table, so the
/// same report is written by a processor of results. There can be only one of those.
fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    let configs = selection.flags.iter().filter(|flag| flag.is(&["-c", "--config"]));
    let configs: Vec<_> =
        configs.map(Flag::value).chain(RUNNER.configs.files.iter().copied()).collect();
    if selection.has(&["--json", "--testResultsProcessor"])
        || configs::mentions(&selection.dir, &configs, "testResultsProcessor")
    {
        return None;
    }
    let processor = scratch.join("processor.cjs");
    fs::write(&processor, include_str!("jest/processor.cjs")).ok()?;
    let flags = vec![format!("--testResultsProcessor={}", processor.to_str()?)];
    Some(Instrument { flags, delivery: Delivery::File(scratch.join("report.json")) })
}

fn pick(selection: &Selection, files: &[String], _: &[&str]) -> Vec<String> {
    let files = files_for(selection, files);
    if files.is_empty() { files } else { [owned(&["--runTestsByPath"]), files].concat() }
}
