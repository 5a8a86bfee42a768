//! `bun test`.

use std::path::Path;

use super::flags::Flags;
use super::picking::Picking;
use super::selection::Selection;
use super::{Boundary, Instrument, Output, Runner, Seen, after, config_mentions};

pub static RUNNER: Runner = Runner {
    name: "bun",
    commands: &["bun test"],
    recognise: |program, words| after("test", words).filter(|_| program == "bun"),
    flags: FLAGS,
    flag_variables: &["BUN_OPTIONS"],
    refine: |selection| selection.operands.retain(|path| !matches!(path.as_str(), "." | "./")),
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
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "--timeout=", "-u", "--update-snapshots", "--rerun-each=", "--retry=", "--concurrent",
        "--max-concurrency=", "--randomize", "--seed=", "--coverage", "--coverage-reporter=",
        "--coverage-dir=", "--reporter=", "--reporter-outfile=", "--dots", "--only-failures",
        "--pass-with-no-tests", "--isolate", "--parallel=#", "--no-orphans", "--smol", "--silent",
        "--env-file=",
    ],
    filters: &[
        "-t=", "--test-name-pattern=", "--only", "--changed", "--shard=", "--files-from=",
    ],
    widening: &["--todo"],
    settings: &["--preload=", "-c=", "--config=", "--cwd=", "--path-ignore-patterns="],
    fail_fast: &["--bail=#"],
    idle: &["-h"],
    watch: &["--watch", "--hot"],
};

/// A missed coverage threshold shows in the exit status and nowhere else.
fn doubt(seen: &Seen) -> Option<&'static str> {
    if seen.with_coverage || seen.text.contains("% Funcs") {
        return Some("bun tells of a missed coverage threshold by its exit status alone");
    }
    seen.needs(&[" pass\n", " fail\n", "Ran "])
}

fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    let taken = selection.has(&["--reporter", "--reporter-outfile", "--dots"])
        || config_mentions(&selection.dir, &["bunfig.toml"], "junit");
    Instrument::to_file(&["--reporter=junit", "--reporter-outfile="], scratch.join("report.xml"))
        .filter(|_| !taken)
}
