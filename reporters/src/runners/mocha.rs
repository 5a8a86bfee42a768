//! mocha. It has one reporter at a time, so its console is read.

use super::configs::{self, Configs};
use super::flags::{Effect, Flag, Flags};
use super::picking::{Picking, by_title};
use super::selection::Operands;
use super::{Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "mocha",
    commands: &["mocha", "_mocha", "ts-mocha"],
    recognise: Some(|program, words| {
        let loader = (program == "ts-mocha").then(|| "--require=ts-mocha".to_owned());
        RUNNER
            .commands
            .contains(&program)
            .then(|| loader.into_iter().chain(words.to_vec()).collect())
    }),
    discover: |clues| clues.if_installed("mocha", "mocha"),
    configs: Configs {
        files: &["package.json", ".mocharc.*"],
        excluding: &["exclude", "ignore", "grep", "fgrep"],
        including: &["spec", "file"],
        ..Configs::NONE
    },
    flags: FLAGS,
    refine: |selection| {
        let default = (!selection.is_configured("timeout")).then_some(2e3);
        selection.limit_time(&["-t", "--timeout", "--timeouts"], default);
        let texts = configs::texts(&selection.dir, RUNNER.configs.files).concat();
        if texts.to_lowercase().replace([' ', '"', '\'', '-'], "").contains("dryrun:true") {
            selection.flags.push(Flag::implied("--dry-run", Effect::Idle));
        }
    },
    operands: Operands::Lists,
    flag_variables: &["MOCHA_OPTIONS"],
    honours_focus: true,
    output: Output {
        console: &["mocha"],
        reports: &["junit", "tap", "mocha-json"],
        doubt: |excerpt| excerpt.needs(&[" passing ("]),
        ..Output::PLAIN
    },
    picking: Picking::BY_FILE,
    retry: |selection, tests| by_title("--grep", selection, tests),
    finds: super::test_files::mocha,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-R=", "--reporter=", "-O=", "--reporter-option=", "--reporter-options=", "-t=",
        "--timeout=", "--timeouts=", "-s=", "--slow=", "-c", "--color", "--colors",
        "-C", "--diff", "--inline-diffs", "--full-trace", "--forbid-only", "--fail-zero",
        "-p", "--parallel", "-j=", "--jobs=", "-S", "--sort", "--enable-source-maps",
    ],
    filters: &["-g=", "--grep=", "-f=", "--fgrep=", "-i", "--invert", "--ignore=", "--exclude="],
    stricter: &["--recursive", "--check-leaks", "--forbid-pending"],
    laxer: &["--retries=", "--exit"],
    settings: &[
        "--config=", "--package=", "--extension=", "--spec=", "-u=", "--ui=", "-r=", "--require=",
        "--file=",
    ],
    fail_fast: &["-b", "--bail"],
    idle: &["--dry-run", "--list-reporters", "--list-interfaces", "-h", "-V"],
    watch: &["-w", "--watch"],
};
