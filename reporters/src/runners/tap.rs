//! node-tap. With no terminal its console is TAP, and it can always write that to a file.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::configs::Configs;
use super::flags::{Effect, Flags};
use super::picking::Picking;
use super::selection::{Operands, Selection};
use super::{Delivery, Instrument, Output, Runner, variables};

pub static RUNNER: Runner = Runner {
    name: "tap",
    commands: &["tap"],
    discover: |clues| clues.if_installed("tap", "tap"),
    configs: Configs {
        files: &["package.json", ".taprc"],
        excluding: &["exclude", "grep", "test-ignore"],
        including: &["files", "include"],
        ..Configs::NONE
    },
    flags: FLAGS,
    operands: Operands::Lists,
    harmless_variables: &["TAP_COLOR*", "TAP_REPORTER", "TAP_DIAG"],
    refine,
    output: Output {
        console: &["tap"],
        doubt: |_| Some("tap tells of missing coverage by its exit status alone"),
        ..Output::PLAIN
    },
    instrument,
    picking: Picking::BY_FILE,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-R=", "--reporter=", "-f=", "--reporter-file=", "-r=", "--reporter-arg=", "-o=",
        "--output-file=", "-d=", "--output-dir=", "--coverage-report=", "--browser", "--comments",
        "--show-full-coverage", "--passes", "-c", "--color", "-C", "--diag", "-B", "-t=",
        "--timeout=", "-j=", "--jobs=", "-J", "--serial=", "--shuffle", "--fail-only", "-S",
        "--snapshot", "-F", "--save-fixture",
    ],
    filters: &[
        "-g=", "--grep=", "-i", "--invert", "-O", "--only", "-n", "--changed", "--include=",
        "--exclude=", "--files=", "-s=", "--save=",
    ],
    stricter: &["--fail-todo", "--fail-skip", "--typecheck", "--100", "--check-coverage"],
    laxer: &[],
    settings: &[
        "--statements=", "--branches=", "--lines=", "--functions=", "--coverage-map=",
        "--coverage-exclude=", "--plugin=", "--before=", "--after=", "--test-arg=", "--test-env=",
        "--node-arg=", "--tsconfig=", "--rcfile=",
    ],
    fail_fast: &["-b", "--bail"],
    idle: &["-h", "-v", "-V", "--versions", "--dump-config"],
    watch: &["-w", "--watch"],
};

fn refine(selection: &mut Selection) {
    // `replay` prints an earlier run again.
    let others = ["replay", "report", "list", "build", "plugin", "config", "version", "versions"];
    selection.subcommand(&others, Effect::Idle);
    selection.subcommand(&["repl"], Effect::Watches);
    selection.subcommand(&["run"], Effect::Harmless);
    selection.reclassify(Effect::Laxer, |flag| {
        flag.is(&[
            "--disable-coverage",
            "--no-coverage",
            "--allow-incomplete-coverage",
            "--allow-empty-coverage",
        ])
    });
    // Its unit is the second.
    selection
        .limit_time(&["-t", "--timeout"], (!selection.is_configured("timeout")).then_some(30.0));
}

fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    let taken = selection.has(&["-o", "--output-file"]) || selection.is_configured("output-file");
    let report = scratch.join("report.tap");
    let flags = vec![format!("--output-file={}", report.to_str()?)];
    (!taken && !prints_tap(selection))
        .then_some(Instrument { flags, delivery: Delivery::FileOrNothing(report) })
}

/// Beside such a console, `--output-file` prints each line twice, and its file may lack the plan.
fn prints_tap(selection: &Selection) -> bool {
    let flag = selection.flags.iter().rfind(|flag| flag.is(&["-R", "--reporter"]));
    let chosen =
        flag.map(|it| it.value().to_owned()).or_else(|| variables::inherited("TAP_REPORTER"));
    let is_on = |name| variables::inherited(name).is_some_and(|value| value != "0");
    let may_have_colours = io::stdout().is_terminal()
        || ["FORCE_COLOR", "TAP_COLOR"].into_iter().any(is_on)
        || selection.has(&["-c", "--color"]);
    match chosen {
        Some(reporter) => reporter == "tap",
        None if ["reporter: tap", "\"reporter\": \"tap\""]
            .iter()
            .any(|it| selection.is_configured(it)) =>
        {
            true
        }
        None => {
            !may_have_colours
                && !["reporter:", "\"reporter\":", "color:", "\"color\":"]
                    .iter()
                    .any(|it| selection.is_configured(it))
        }
    }
}
