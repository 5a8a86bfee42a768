//! Python's `unittest`.

use greenlatch_model::config::Suite;
use greenlatch_model::files;
use greenlatch_model::report::TestCase;

use super::calls::quoted;
use super::flags::{Effect, Flags};
use super::picking::{Picking, Strategy};
use super::selection::{Operands, Selection};
use super::{Boundary, Clues, Output, Runner, owned, pytest};

pub static RUNNER: Runner = Runner {
    name: "unittest",
    family: "python",
    commands: &["python -m unittest"],
    recognise: Some(recognise),
    discover,
    flags: FLAGS,
    operands: Operands::Lists,
    refine,
    is_certain: |selection| !selection.has(&[AS_PROGRAM]),
    output: OUTPUT,
    picking: Picking {
        endings: &["py"],
        strategy: Strategy::Appended(|_, _, names| pick(&["-v"], names)),
    },
    retry: |_, tests| Some(retry(&["-v"], tests)),
    finds: super::test_files::unittest,
    ..Runner::PLAIN
};

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// Python's name behind a launcher. Without one, it is `python` unless this machine has none.
pub fn interpreter(launcher: &str) -> &'static str {
    let has = |name| greenlatch_system::programs::find(name, ".".as_ref()).is_some();
    if launcher.is_empty() && !has("python") && has(PYTHON) { PYTHON } else { "python" }
}

/// Django's runner writes the same.
pub const OUTPUT: Output = Output {
    console: &["unittest"],
    boundary: Boundary::Closes(|line| {
        line == "OK" || ["OK (", "FAILED (", "NO TESTS RAN"].iter().any(|end| line.starts_with(end))
    }),
    doubt: |excerpt| excerpt.needs(&["Ran "]),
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
        selection.reclassify(Effect::Setting, |flag| flag.name == "discover");
    }
}

/// `verbose` makes the console name the tests that pass.
pub fn pick(verbose: &[&str], names: &[&str]) -> Vec<String> {
    owned(verbose).into_iter().chain(names.iter().flat_map(|name| owned(&["-k", name]))).collect()
}

/// A pattern with a star must fit a test's whole name.
pub fn retry(verbose: &[&str], tests: &[&TestCase]) -> Vec<String> {
    let patterns: Vec<_> = tests.iter().map(|test| format!("*.{}", test.name)).collect();
    pick(verbose, &patterns.iter().map(String::as_str).collect::<Vec<_>>())
}

/// The suite that discovers the sampled files, if one does: unittest enters only packages.
fn discover(clues: &Clues) -> Option<Suite> {
    let (folder, sample) = (clues.folder, clues.tests);
    let is_own = |text: &str| {
        text.contains("TestCase") && !text.contains("pytest") && !text.contains("\ndef test")
    };
    let start_of = |path: &'_ str| {
        let mut start = files::parent(folder.relative(path));
        while !start.is_empty() && folder.path(start).join("__init__.py").exists() {
            start = files::parent(start);
        }
        (start.to_owned(), files::name(path).starts_with("test"))
    };
    let first = start_of(&sample.first()?.0);
    if pytest::is_named(clues)
        || sample.iter().any(|(path, text)| start_of(path) != first || !is_own(text))
    {
        return None;
    }
    let start =
        if first.0.is_empty() { String::new() } else { format!(" -s {}", quoted([&*first.0])) };
    let pattern = if first.1 { "" } else { " -p '*_test.py'" };
    let verb = if start.is_empty() && first.1 { "" } else { " discover" };
    Some(clues.launched("unittest", &format!("{PYTHON} -m unittest{verb}{start}{pattern}")))
}
