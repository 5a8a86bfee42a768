//! `node --test`. Its console, TAP or spec, names every test, so it needs no other report.

use std::path::Path;

use greenlatch_model::config::Suite;

use super::flags::{Effect, Flag, Flags};
use super::picking::Picking;
use super::selection::{Operands, Selection};
use super::{Boundary, Excerpt, Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "node:test",
    commands: &["node --test", "tsx --test"],
    recognise: Some(recognise),
    discover: |clues| clues.tests_mention("node:test").then(|| Suite::new("node", "node --test")),
    flags: FLAGS,
    operands: Operands::Lists,
    flag_variables: &["NODE_OPTIONS"],
    refine,
    honours_focus: true,
    output: Output {
        console: &["tap", "node-spec"],
        boundary: Boundary::Closes(|line| {
            line.starts_with("# duration_ms ") || line.starts_with("ℹ duration_ms ")
        }),
        doubt,
        ..Output::PLAIN
    },
    cross_check,
    picking: Picking::BY_FILE,
    finds: super::test_files::node,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "--test", "--test-reporter=", "--test-reporter-destination=", "--test-concurrency=",
        "--test-timeout=", "--test-update-snapshots", "--enable-source-maps",
        "--trace-*", "--warnings", "--deprecation", "--disable-warning=", "--max-old-space-size",
        "--expose-gc", "--max-semi-space-size",
    ],
    filters: &[
        "--test-name-pattern=", "--test-skip-pattern=", "--test-only", "--test-shard=",
        "--test-rerun-failures=", "--experimental-test-tag-filter=",
    ],
    stricter: &[
        "--experimental-test-coverage", "--test-coverage-lines=", "--test-coverage-branches=",
        "--test-coverage-functions=", "--throw-deprecation",
    ],
    laxer: &["--test-force-exit", "--experimental-vm-modules"],
    settings: &[
        "--import=", "-r=", "--require=", "--loader=", "--experimental-loader=",
        "--test-global-setup=", "--env-file=", "--env-file-if-exists=",
        "--experimental-config-file=", "--test-coverage-include=", "--test-coverage-exclude=",
        "--test-isolation=",
    ],
    idle: &["-h", "-v"],
    watch: &["--watch"],
    ..Flags::NONE
};

/// A file that exits early is counted as one passing test, and only its name gives it away.
fn doubt(excerpt: &Excerpt) -> Option<&'static str> {
    if excerpt.cut && !excerpt.report.names_passes() {
        return Some("node's summary alone does not show that every file ran to its end");
    }
    excerpt.needs(&[" tests ", " pass ", " fail ", " duration_ms "])
}

/// Where a group's `after` hook fails, the JUnit reporter shows a pass, and node 22 exits with 0.
fn cross_check(selection: &Selection, file: &Path) -> Option<String> {
    let is_junit = |flag: &Flag| flag.is(&["--test-reporter"]) && flag.value() == "junit";
    selection.flags.iter().find(|flag| is_junit(flag))?;
    // Of several reporters, each needs a destination.
    let has_destination = selection.has(&["--test-reporter-destination"]);
    let theirs = if has_destination { "" } else { " --test-reporter-destination=stdout" };
    Some(format!("--test-reporter=tap --test-reporter-destination={:?}{theirs}", file.to_str()?))
}

/// After a script's name, `--test` is that script's own argument.
fn recognise(program: &str, words: &[String]) -> Option<Vec<String>> {
    let at = words.iter().position(|word| word == "--test")?;
    let is_node = matches!(program, "node" | "nodejs" | "tsx");
    let loader = (program == "tsx").then(|| "--import=tsx".to_owned());
    (is_node && FLAGS.read(&words[..at]).operands.is_empty())
        .then(|| loader.into_iter().chain(words.to_vec()).collect())
}

fn refine(selection: &mut Selection) {
    // Yarn loads its resolver into all that it starts.
    selection.reclassify(Effect::Harmless, |flag| flag.value().contains(".pnp."));
    selection.limit_time(&["--test-timeout"], Some(f64::INFINITY));
}
