//! `cargo nextest run`.

use std::fs;
use std::path::Path;

use super::configs::{self, Configs};
use super::flags::{Effect, Flags};
use super::selection::Selection;
use super::{Boundary, Delivery, Instrument, Output, Runner, after, cargo};

pub static RUNNER: Runner = Runner {
    name: "nextest",
    family: "cargo",
    interchangeable: true,
    commands: &["cargo nextest"],
    recognise: Some(recognise),
    configs: Configs {
        files: &[".config/nextest.toml"],
        excluding: &["default-filter"],
        ..Configs::NONE
    },
    flags: FLAGS,
    harmless_variables: &[
        "NEXTEST_STATUS_LEVEL",
        "NEXTEST_FINAL_STATUS_LEVEL",
        "NEXTEST_HIDE_PROGRESS_BAR",
        "NEXTEST_EXPERIMENTAL_LIBTEST_JSON",
    ],
    refine,
    filters_by_config,
    packages: Some(cargo::PACKAGES),
    fails_fast: true,
    output: Output {
        console: &["nextest"],
        reports: &["junit", "libtest-json"],
        boundary: Boundary::Opens(|line| line.trim_start().starts_with("Nextest run ID ")),
        doubt: |excerpt| excerpt.needs(&["Summary ["]),
        ..Output::PLAIN
    },
    instrument,
    picking: cargo::PICKING,
    retry: |_, tests| {
        Some(tests.iter().map(|test| format!("--filter-expr=test(={})", test.full_name)).collect())
    },
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v", "--verbose", "--color=", "--no-pager", "-j=", "--jobs=", "--test-threads=",
        "--build-jobs=", "--locked", "--frozen", "--offline", "--target-dir=", "--timings",
        "--cargo-quiet", "--cargo-verbose", "--cargo-message-format=", "--workspace", "--all",
        "-p=", "--package=", "--manifest-path=", "--all-targets", "--tests", "-P=", "--profile=",
        "--flaky-result=", "--no-fail-fast", "--nff", "--no-tests=", "--no-capture",
        "--failure-output=", "--success-output=", "--status-level=", "--final-status-level=",
        "--no-output-indent", "--show-progress=", "--hide-progress-bar", "--no-input-handler",
        "--max-progress-running=", "--message-format=", "--message-format-version=",
        
    ],
    laxer: &["--retries="],
    filters: &[
        "--lib", "--bins", "--bin=", "--test=", "--exclude=", "--skip=", "--exact", "-E=",
        "--filterset=", "--filter-expr=", "--partition=", "-R=", "--rerun=", "--platform-filter=",
    ],
    stricter: &[
        "--all-features", "-F=", "--features=", "--include-ignored", "--ignore-default-filter",
    ],
    settings: &[
        "--run-ignored=", "--target=", "--config=", "--config-file=", "--archive-file=", "-r",
        "--release", "--cargo-profile=", "--no-default-features",
    ],
    fail_fast: &["--fail-fast", "--ff", "--max-fail="],
    idle: &["--no-run", "-h"],
    ..Flags::NONE
};

fn recognise(program: &str, words: &[String]) -> Option<Vec<String>> {
    let mut arguments = match program {
        "cargo-nextest" => after("nextest", words)?,
        _ => cargo::subcommand(program, words, &["nextest"])?,
    };
    let at = arguments.iter().position(|word| matches!(word.as_str(), "run" | "r"))?;
    arguments.remove(at);
    (at == 0 || arguments[0].starts_with('-')).then_some(arguments)
}

fn refine(selection: &mut Selection) {
    selection.skips_doctests = true;
    cargo::refine(selection);
    selection
        .reclassify(Effect::Stricter, |flag| flag.is(&["--run-ignored"]) && flag.value() == "all");
    if filters_by_config(&selection.dir) {
        selection.reclassify(Effect::Setting, |flag| flag.is(&["-P", "--profile"]));
    }
}

fn filters_by_config(dir: &Path) -> bool {
    configs::mentions(dir, RUNNER.configs.files, "default-filter")
}

fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    // `cargo hack` starts it many times, and each would write over the report.
    if selection.has(&["--each-feature", "--feature-powerset", "--version-range"]) {
        return None;
    }
    let (config, report) = (scratch.join("nextest.toml"), scratch.join("report.xml"));
    // A JSON string is a TOML string too.
    let path = serde_json::to_string(&report).ok()?;
    fs::write(
        &config,
        format!("[profile.default.junit]\npath = {path}\nstore-success-output = true\n"),
    )
    .ok()?;
    let flags = vec![format!("--tool-config-file=greenlatch:{}", config.to_str()?)];
    Some(Instrument { flags, delivery: Delivery::FileOrNothing(report) })
}
