//! Python's `unittest`.

use super::flags::{Effect, Flags};
use super::picking::{Picking, Way};
use super::selection::{Operands, Selection};
use super::{Boundary, Output, Runner, owned};

pub static RUNNER: Runner = Runner {
    name: "unittest",
    family: "python",
    commands: &["python -m unittest"],
    recognise,
    flags: FLAGS,
    operands: Operands::Lists,
    refine,
    is_certain: |selection| !selection.has(&[AS_PROGRAM]),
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
        AS_PROGRAM, "--durations=", "-t=", "--top-level-directory=", "-s=", "--start-directory=",
    ],
    filters: &["-k="],
    settings: &["-p=", "--pattern="],
    fail_fast: &["-f", "--failfast"],
    idle: &["-h"],
    ..Flags::NONE
};

/// A test file that is run as a program calls `unittest.main()`.
fn recognise(program: &str, words: &[String]) -> Option<Vec<String>> {
    let stem = program.strip_suffix(".py").unwrap_or_default();
    match program {
        "unittest" => Some(words.to_vec()),
        _ if stem.starts_with("test_") || stem.ends_with("_test") => {
            Some([owned(&[AS_PROGRAM, program]), words.to_vec()].concat())
        }
        _ => None,
    }
}

/// Stands among the flags of such a run.
const AS_PROGRAM: &str = "--as-program";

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
