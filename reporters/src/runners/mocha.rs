//! mocha. It has one reporter at a time, so its console is read.

use super::flags::Flags;
use super::picking::Picking;
use super::selection::Operands;
use super::{Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "mocha",
    commands: &["mocha", "ts-mocha"],
    recognise: |program, words| {
        matches!(program, "mocha" | "_mocha" | "ts-mocha").then(|| words.to_vec())
    },
    flags: FLAGS,
    operands: Operands::Lists,
    flag_variables: &["MOCHA_OPTIONS"],
    honours_focus: true,
    output: Output {
        console: &["mocha"],
        reports: &["junit", "tap", "mocha-json"],
        doubt: |seen| seen.needs(&[" passing ("]),
        ..Output::PLAIN
    },
    picking: Picking::BY_FILE,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-R=", "--reporter=", "-O=", "--reporter-option=", "--reporter-options=", "-t=",
        "--timeout=", "--timeouts=", "-s=", "--slow=", "--retries=", "-c", "--color", "--colors",
        "-C", "--diff", "--inline-diffs", "--full-trace", "--exit", "--check-leaks", "--forbid-only",
        "--forbid-pending", "--fail-zero", "-p", "--parallel", "-j=", "--jobs=", "-S", "--sort",
        "--enable-source-maps",
    ],
    filters: &["-g=", "--grep=", "-f=", "--fgrep=", "-i", "--invert", "--ignore=", "--exclude="],
    widening: &["--recursive", "-r=", "--require=", "--file="],
    settings: &["--config=", "--package=", "--extension=", "--spec=", "-u=", "--ui="],
    fail_fast: &["-b", "--bail"],
    idle: &["--dry-run", "--list-reporters", "--list-interfaces", "-h", "-V"],
    watch: &["-w", "--watch"],
};
