//! minitest, through `rake test`, `rails test` or `ruby` on a test file.

use super::flags::Flags;
use super::picking::Picking;
use super::selection::Operands;
use super::{Boundary, Output, Runner, after, owned, program_name};

pub static RUNNER: Runner = Runner {
    name: "minitest",
    commands: &["minitest", "rake test", "rails test"],
    recognise,
    flags: FLAGS,
    operands: Operands::Paths(|_| owned(&["test"])),
    flag_variables: &["TESTOPTS"],
    filter_variables: &["TEST", "N", "X", "DEFAULT_TEST", "DEFAULT_TEST_EXCLUDE"],
    honours_focus: true,
    output: Output {
        console: &["minitest"],
        boundary: Boundary::Opens(|line| line.starts_with("Run options: ")),
        doubt: |seen| seen.needs(&[" assertions, "]),
        ..Output::PLAIN
    },
    picking: Picking::whole(&["rb"]),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v", "--verbose", "-s=", "--seed=", "-p", "--pride", "-b", "--backtrace", "-d",
        "--defer-output", "-c", "--color", "-w", "--warnings", "-I=", "--trace", "--profile=#",
    ],
    filters: &["-n=", "--name=", "-i=", "--include=", "-e=", "--exclude="],
    fail_fast: &["-f", "--fail-fast"],
    idle: &["-h", "--dry-run"],
    ..Flags::NONE
};

fn recognise(program: &str, words: &[String]) -> Option<Vec<String>> {
    let is_test_file = |word: &String| {
        let stem = program_name(word).strip_suffix(".rb");
        stem.is_some_and(|stem| stem.ends_with("_test") || stem.starts_with("test_"))
    };
    match program {
        "rake" | "rails" => after("test", words).or_else(|| after("t", words)),
        "minitest" => Some(words.to_vec()),
        "ruby" if FLAGS.read(words).operands.first().is_some_and(is_test_file) => {
            Some(words.to_vec())
        }
        _ => None,
    }
}
