//! tape. It prints TAP, and runs only the files that it is given.

use greenlatch_model::config::Suite;

use super::flags::Flags;
use super::picking::{JAVASCRIPT, Picking};
use super::selection::Operands;
use super::{Boundary, Clues, Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "tape",
    commands: &["tape"],
    discover,
    flags: FLAGS,
    operands: Operands::Lists,
    honours_focus: true,
    output: Output {
        console: &["tap", "tap-spec", "faucet"],
        boundary: Boundary::Opens(|line| line.starts_with("TAP version ")),
        doubt: |excerpt| excerpt.needs(&["\n# ok"]).filter(|_| excerpt.report.format == "tap"),
        ..Output::PLAIN
    },
    picking: Picking::whole(JAVASCRIPT),
    ..Runner::PLAIN
};

const FLAGS: Flags = Flags {
    harmless: &["--strict", "--only"],
    filters: &["-i=", "--ignore=", "--ignore-pattern="],
    settings: &["-r=", "--require=", "--import="],
    ..Flags::NONE
};

fn discover(clues: &Clues) -> Option<Suite> {
    let pattern = match ["test", "tests"].into_iter().find(|name| clues.folder.has(name)) {
        Some(folder) => format!("'{folder}/**/*.{{js,cjs,mjs}}'"),
        None if clues.folder.has("test.js") => "test.js".to_owned(),
        None if clues.folder.has("src") => "'src/**/*.{test,spec}.js'".to_owned(),
        None => "'*.{test,spec}.js'".to_owned(),
    };
    clues.if_installed("tape", &format!("tape {pattern}"))
}
