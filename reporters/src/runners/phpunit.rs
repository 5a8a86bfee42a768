//! PHPUnit.

use std::path::Path;

use super::flags::Flags;
use super::picking::Picking;
use super::selection::{Operands, Selection};
use super::{Boundary, Instrument, Output, Runner, config_mentions};

pub static RUNNER: Runner = Runner {
    name: "phpunit",
    commands: &["phpunit", "simple-phpunit"],
    recognise: |program, words| {
        matches!(program, "phpunit" | "simple-phpunit").then(|| words.to_vec())
    },
    flags: FLAGS,
    operands: Operands::Lists,
    output: Output {
        console: &["phpunit"],
        boundary: Boundary::Opens(|line| line.starts_with("PHPUnit ") && line.contains(" by ")),
        doubt: |seen| seen.needs(&["Time: "]),
        ..Output::PLAIN
    },
    instrument,
    picking: Picking::whole(&["php"]),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v", "--verbose", "--debug", "--colors", "--columns=", "--testdox", "--stderr",
        "--no-progress", "--display-*", "--log-*=", "--coverage-text", "--coverage-*=",
        "--no-coverage", "--fail-on-*", "--strict-*", "--order-by=", "--random-order-seed=",
        "--process-isolation", "--do-not-cache-result", "--cache-directory=", "-d=",
    ],
    filters: &[
        "--filter=", "--exclude-filter=", "--exclude-group=", "--exclude-testsuite=", "--covers=",
        "--uses=",
    ],
    settings: &["-c=", "--configuration=", "--bootstrap=", "--testsuite=", "--group="],
    fail_fast: &["--stop-on-failure", "--stop-on-error", "--stop-on-defect"],
    idle: &["--list-*", "--generate-configuration", "--migrate-configuration", "-h"],
    ..Flags::NONE
};

fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    let configs = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];
    // Old versions read no flag that follows a path.
    let taken = selection.has(&["--log-junit"])
        || !selection.operands.is_empty()
        || config_mentions(&selection.dir, &configs, "junit");
    Instrument::to_file(&["--log-junit="], scratch.join("report.xml")).filter(|_| !taken)
}
