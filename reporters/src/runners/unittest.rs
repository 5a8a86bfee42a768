//! Python's `unittest`.

use super::flags::{Effect, Flags};
use super::picking::{Picking, Way};
use super::selection::{Operands, Selection};
use super::{Boundary, Output, Runner, owned};

pub static RUNNER: Runner = Runner {
    name: "unittest",
    family: "python",
    commands: &["python -m unittest"],
    recognise: |program, words| (program == "unittest").then(|| words.to_vec()),
    flags: FLAGS,
    operands: Operands::Lists,
    refine,
    output: OUTPUT,
    picking: Picking { endings: &["py"], way: Way::Appended(|_, _, names| pick(&["-v"], names)) },
    ..Runner::PLAIN
};

/// Django's runner writes the same.
pub const OUTPUT: Output = Output {
    console: &["unittest"],
    boundary: Boundary::Closes(|line| {
        line == "OK" || ["OK (", "FAILED (", "NO TESTS RAN"].iter().any(|end| line.starts_with(end))
    }),
    doubt: |seen| seen.needs(&["Ran "]),
    ..Output::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v", "--verbose", "-q", "--quiet", "-b", "--buffer", "-c", "--catch", "--locals",
        "--durations=", "-t=", "--top-level-directory=", "-s=", "--start-directory=",
    ],
    filters: &["-k="],
    settings: &["-p=", "--pattern="],
    fail_fast: &["-f", "--failfast"],
    idle: &["-h"],
    ..Flags::NONE
};

/// `discover -s tests` and `discover tests` are one command, and so are `discover` and nothing.
fn refine(selection: &mut Selection) {
    selection.subcommand(&["discover"], Effect::Harmless);
    let start = selection.take(&["-s", "--start-directory"]);
    selection.operands.extend(start);
    selection.operands.retain(|operand| operand != ".");
    // A package named without `discover` is not searched for test modules.
    if !selection.operands.is_empty() {
        selection.regard(Effect::Setting, |flag| flag.name == "discover");
    }
}

/// `verbose` makes the console name the tests that pass.
pub fn pick(verbose: &[&str], names: &[&str]) -> Vec<String> {
    owned(verbose).into_iter().chain(names.iter().flat_map(|name| owned(&["-k", name]))).collect()
}
