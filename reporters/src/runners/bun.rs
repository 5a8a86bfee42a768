//! `bun test`.

use std::path::Path;

use greenlatch_model::config::Suite;

use super::configs::{self, Configs};
use super::flags::Flags;
use super::picking::Picking;
use super::selection::Selection;
use super::{Boundary, Excerpt, Instrument, Output, Runner, after};

pub static RUNNER: Runner = Runner {
    name: "bun",
    commands: &["bun test"],
    recognise: Some(|program, words| {
        let words = &words[usize::from(words.first()? == "--bun")..];
        after("test", words).filter(|_| program == "bun")
    }),
    discover: |clues| clues.tests_mention("bun:test").then(suite),
    configs: Configs {
        files: &["bunfig.toml"],
        excluding: &["pathIgnorePatterns"],
        ..Configs::NONE
    },
    flags: FLAGS,
    flag_variables: &["BUN_OPTIONS"],
    refine: |selection| {
        selection.operands.retain(|path| !matches!(path.as_str(), "." | "./"));
        selection.limit_time(&["--timeout"], Some(5e3));
    },
    honours_focus: true,
    output: Output {
        console: &["bun"],
        boundary: Boundary::Opens(|line| line.starts_with("bun test v")),
        is_split: true,
        doubt,
        ..Output::PLAIN
    },
    instrument,
    picking: Picking::BY_FILE,
    finds: super::test_files::dotted,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "--timeout=", "-u", "--update-snapshots", "--rerun-each=", "--concurrent",
        "--max-concurrency=", "--randomize", "--seed=", "--coverage-reporter=", "--coverage-dir=",
        "--reporter=", "--reporter-outfile=", "--dots", "--only-failures", "--pass-with-no-tests",
        "--parallel=#", "--no-orphans", "--smol", "--silent", "--bun",
    ],
    filters: &["-t=", "--test-name-pattern=", "--only", "--changed", "--shard=", "--files-from="],
    stricter: &["--todo", "--coverage"],
    laxer: &["--retry="],
    settings: &[
        "--preload=", "-c=", "--config=", "--cwd=", "--path-ignore-patterns=", "--env-file=",
        "--isolate",
    ],
    fail_fast: &["--bail=#"],
    idle: &["-h"],
    watch: &["--watch", "--hot"],
};

/// A missed coverage threshold shows in the exit status and nowhere else.
fn doubt(excerpt: &Excerpt) -> Option<&'static str> {
    if excerpt.with_coverage || excerpt.text.contains("% Funcs") {
        return Some("bun tells of a missed coverage threshold by its exit status alone");
    }
    excerpt.needs(&[" pass\n", " fail\n", "Ran "])
}

fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    let taken = selection.has(&["--reporter", "--reporter-outfile", "--dots"])
        || configs::mentions(&selection.dir, RUNNER.configs.files, "junit");
    Instrument::to_file(&["--reporter=junit", "--reporter-outfile="], scratch.join("report.xml"))
        .filter(|_| !taken)
}

pub fn suite() -> Suite {
    Suite::new("bun", "bun test")
}
