//! minitest, through `rake test`, `rails test` or `ruby` on a test file.

use greenlatch_model::config::Suite;

use super::flags::Flags;
use super::picking::Picking;
use super::selection::Operands;
use super::{Boundary, Clues, Output, Runner, after, owned, program_name};

pub static RUNNER: Runner = Runner {
    name: "minitest",
    commands: &["minitest", "rake test", "rails test"],
    recognise: Some(recognise),
    discover,
    flags: FLAGS,
    operands: Operands::Paths(|_| owned(&["test"])),
    flag_variables: &["TESTOPTS"],
    filter_variables: &["TEST", "N", "X", "DEFAULT_TEST", "DEFAULT_TEST_EXCLUDE"],
    honours_focus: true,
    output: Output {
        console: &["minitest"],
        boundary: Boundary::Opens(|line| line.starts_with("Run options: ")),
        doubt: |excerpt| excerpt.needs(&[" assertions, "]),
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
    match program {
        "rake" | "rails" => after("test", words).or_else(|| after("t", words)),
        "minitest" => Some(words.to_vec()),
        "ruby"
            if FLAGS
                .read(words)
                .operands
                .first()
                .is_some_and(|it| is_test_file(program_name(it))) =>
        {
            Some(words.to_vec())
        }
        _ => None,
    }
}

fn is_test_file(name: &str) -> bool {
    name.ends_with("_test.rb")
        || (name.starts_with("test_") && name.ends_with(".rb") && name != "test_helper.rb")
}

fn discover(clues @ Clues { folder, .. }: &Clues) -> Option<Suite> {
    const EVERY_TEST: &str = r#"ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].each { |file| require file }'"#;
    folder.holds("test", is_test_file).then(|| match folder.read("Rakefile").contains("Test") {
        _ if folder.path("bin/rails").exists() => Suite::new("minitest", "bin/rails test"),
        true => clues.launched("minitest", "rake test"),
        false => clues.launched("minitest", EVERY_TEST),
    })
}
