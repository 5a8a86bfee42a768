//! `cargo test`. Its text is read as it is: JSON needs `RUSTC_BOOTSTRAP`, which causes rebuilds.

use super::flags::{Effect, Flags};
use super::selection::Selection;
use super::{Boundary, Output, Runner, resolve};
use crate::discover;

pub static RUNNER: Runner = Runner {
    name: "cargo test",
    family: "cargo",
    interchangeable: true,
    recognise: |program, words| subcommand(program, words, &["test", "t"]),
    flags: FLAGS,
    refine,
    fails_fast: true,
    output: Output {
        console: &["libtest", "libtest-json"],
        boundary: Boundary::Opens(is_build_end),
        sums_up: false,
        ..Output::PLAIN
    },
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-q", "--quiet", "-v", "--verbose", "--color=", "-j=", "--jobs=", "-r", "--release",
        "--profile=", "--locked", "--frozen", "--offline", "--no-fail-fast", "--target-dir=",
        "--message-format=", "--timings", "--ignore-rust-version", "--future-incompat-report",
        "--workspace", "--all", "-p=", "--package=", "--manifest-path=", "--all-targets", "--tests",
        "--nocapture", "--show-output", "--test-threads=", "--format=", "-Z=", "--report-time",
        "--shuffle", "--shuffle-seed=", "--logfile=",
    ],
    filters: &[
        "--lib", "--bins", "--bin=", "--test=", "--doc", "--exclude=", "--skip=", "--exact",
        "--exclude-should-panic",
    ],
    widening: &["--all-features", "-F=", "--features=", "--include-ignored"],
    settings: &[
        "--ignored", "--no-default-features", "--target=", "--config=", "--examples", "--example=",
        "--benches", "--bench=",
    ],
    fail_fast: &["--fail-fast"],
    idle: &["--no-run", "--list", "-h"],
    ..Flags::NONE
};

/// The arguments of a cargo subcommand of one of these names, with cargo's own flags among them.
pub fn subcommand(program: &str, words: &[String], names: &[&str]) -> Option<Vec<String>> {
    if program != "cargo" {
        return None;
    }
    let takes_value = |word: &str| matches!(word, "--color" | "--config" | "-Z");
    let words = &words[usize::from(words.first()?.starts_with('+'))..];
    let at = (0..words.len())
        .find(|&at| !(words[at].starts_with('-') || (at > 0 && takes_value(&words[at - 1]))))?;
    names.contains(&words[at].as_str()).then(|| [&words[..at], &words[at + 1..]].concat())
}

/// Works out the packages, features and kinds of test that cargo's flags select.
pub fn refine(selection: &mut Selection) {
    let start = match selection.take(&["--manifest-path"]).pop() {
        Some(manifest) => resolve(&selection.dir, manifest).with_file_name(""),
        None => selection.dir.clone(),
    };
    let package = start.ancestors().find(|dir| dir.join("Cargo.toml").is_file());
    selection.dir = resolve(package.unwrap_or(&start), ".");

    let named = selection.take(&["-p", "--package"]);
    selection.packages = match named.as_slice() {
        _ if selection.has(&["--workspace", "--all"]) => None,
        [] => discover::cargo::packages_selected_by_default(&selection.dir),
        _ => Some(named.iter().filter_map(|id| id.split('@').next()).map(String::from).collect()),
    };
    selection.skips_doctests |= selection.has(&["--all-targets", "--tests"]);
    if selection.has(&["--all-targets", "--tests"]) && selection.has(&["--lib", "--bins"]) {
        selection.regard(Effect::Harmless, |flag| flag.is(&["--lib", "--bins"]));
    }
}

fn is_build_end(line: &str) -> bool {
    line.trim_start().starts_with("Finished ") && line.contains(" target(s) in ")
}
