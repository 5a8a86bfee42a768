//! vitest. With no terminal it runs once, even without `run`.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::configs::{self, Configs};
use super::flags::{Effect, Flags};
use super::picking::{JAVASCRIPT, Picking, Strategy, by_title, files_for};
use super::selection::Selection;
use super::{Boundary, Instrument, Output, Runner, owned, variables};

pub static RUNNER: Runner = Runner {
    name: "vitest",
    commands: &["vitest"],
    discover: |clues| clues.if_installed("vitest", "vitest run"),
    configs: Configs {
        files: &["vitest.config.*", "vitest.workspace.*", "vite.config.*"],
        holds: |_, setting| setting.keys.iter().rev().skip(1).any(|key| key == "test"),
        excluding: &["exclude", "testNamePattern"],
        including: &["include"],
        switches: &[("dangerouslyIgnoreUnhandledErrors", "true")],
    },
    flags: FLAGS,
    harmless_variables: &["VITEST_MAX_*", "VITEST_MIN_*"],
    refine,
    honours_focus: true,
    waits,
    output: Output {
        console: &["vitest"],
        reports: &["jest-json", "junit", "tap"],
        boundary: Boundary::Opens(|line| line.trim_start().starts_with("RUN  v")),
        doubt: |excerpt| excerpt.needs(&["Test Files ", " Tests ", "Duration "]),
        ..Output::PLAIN
    },
    instrument,
    picking: Picking { endings: JAVASCRIPT, strategy: Strategy::Appended(pick) },
    retry: |selection, tests| by_title("--testNamePattern", selection, tests),
    finds: super::test_files::dotted,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "--run", "--silent", "--hideSkippedTests", "--reporter=", "--outputFile*=",
        "--coverage.reporter=", "--coverage.provider=", "--color", "--pool=", "--poolOptions.*",
        "--threads", "--fileParallelism", "--maxWorkers=", "--minWorkers=", "--maxConcurrency=",
        "--cache", "--logHeapUsage", "--detectAsyncLeaks", "--allowOnly",
        "--sequence.*", "--testTimeout=", "--teardownTimeout=", "--slowTestThreshold=",
        "-u", "--update", "--expandSnapshotDiff", "--disableConsoleIntercept", "--clearScreen",
        "--printConsoleTrace", "--includeTaskLocation", "--configLoader=",
        "--coverage.reportsDirectory=", "--coverage.reportOnFailure", "--coverage.clean",
    ],
    filters: &[
        "-t=", "--testNamePattern=", "--changed=?", "--shard=", "--project=", "--dir=",
        "--exclude=", "--tagsFilter=",
    ],
    stricter: &["--typecheck", "--coverage", "--coverage.enabled"],
    laxer: &["--retry=", "--passWithNoTests"],
    settings: &[
        "-c=", "--config=", "-r=", "--root=", "--mode=", "--isolate", "--globals", "--dom",
        "--environment=", "--hookTimeout=",
    ],
    fail_fast: &["--bail=#"],
    idle: &["--listTags", "--clearCache", "--mergeReports", "--standalone", "-h", "-v"],
    watch: &["-w", "--watch", "--ui"],
};

fn refine(selection: &mut Selection) {
    selection.subcommand(&["list", "bench", "init"], Effect::Idle);
    selection.subcommand(&["watch", "dev"], Effect::Watches);
    selection.subcommand(&["related"], Effect::Filters);
    selection.subcommand(&["run"], Effect::Harmless);
    let is_silent = selection.has(&["--silent"]);
    selection.operands.retain(|word| word != "." && !(is_silent && word == "passed-only"));
    if !selection.is_configured("thresholds") {
        selection
            .reclassify(Effect::Stricter, |flag| flag.name.starts_with("--coverage.thresholds."));
    }
    selection.weigh_coverage("thresholds");
    selection
        .limit_time(&["--testTimeout"], (!selection.is_configured("testTimeout")).then_some(5e3));
    if selection.has(&["--run"]) {
        selection.reclassify(Effect::Harmless, |flag| flag.effect == Effect::Watches);
    }
}

/// Reporters on the command line replace those in the config, which must be left to work.
fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    let taken = selection.flags.iter().any(|flag| {
        flag.name.starts_with("--outputFile")
            || (flag.is(&["--reporter"]) && flag.value() == "json")
    });
    let chosen = selection.has(&["--reporter"]);
    let configured = selection.has(&["-c", "--config"])
        || configs::mentions(&selection.dir, RUNNER.configs.files, "reporters");
    if taken || (configured && !chosen) {
        return None;
    }
    let once = (!selection.has(&["run", "--run"])).then_some("--run");
    let console = if chosen { None } else { Some(usual_reporter(&selection.dir)?) };
    let flags: Vec<_> =
        once.into_iter().chain(console).chain(["--reporter=json", "--outputFile.json="]).collect();
    Instrument::to_file(&flags, scratch.join("report.json"))
}

/// The variables by which vitest tells that a coding agent has started it.
const AGENT_VARIABLES: [&str; 8] = [
    "AI_AGENT",
    "CLAUDECODE",
    "OPENCODE",
    "CODEX_THREAD_ID",
    "GEMINI_CLI",
    "COPILOT_CLI",
    "COPILOT_AGENT",
    "CURSOR_AGENT",
];

fn is_set(name: &str) -> bool {
    variables::inherited(name).is_some_and(|value| !value.is_empty())
}

fn waits(selection: &Selection) -> bool {
    let is_for_a_person = !is_set("CI") && !AGENT_VARIABLES.into_iter().any(is_set);
    is_for_a_person && io::stdin().is_terminal() && !selection.has(&["run", "--run", "--no-watch"])
}

/// The flag for the reporter that vitest would choose by itself, if that can be told.
fn usual_reporter(dir: &Path) -> Option<&'static str> {
    if !AGENT_VARIABLES.into_iter().any(is_set) {
        return Some("--reporter=default");
    }
    let manifest = |dir: &Path| crate::folder::read(&dir.join("node_modules/vitest/package.json"));
    let manifest: serde_json::Value =
        serde_json::from_str(&dir.ancestors().find_map(manifest)?).ok()?;
    let mut numbers = manifest["version"].as_str()?.split('.').map(str::parse::<u32>);
    match (numbers.next()?.ok()?, numbers.next()?.ok()?) {
        (..4, _) | (4, 0) => Some("--reporter=default"),
        (4 | 5, _) => Some("--reporter=agent"),
        _ => None,
    }
}

/// Once a reporter is chosen, ours can be added whatever the config names.
fn pick(selection: &Selection, files: &[String], _: &[&str]) -> Vec<String> {
    [owned(&["--reporter=default"]), files_for(selection, files)].concat()
}
