//! `cargo test`. Its text is read as it is: JSON needs `RUSTC_BOOTSTRAP`, which causes rebuilds.

use std::path::Path;

use cargo_metadata::{MetadataCommand, Target};

use super::configs::Configs;
use super::flags::{Effect, Flag, Flags};
use super::picking::{Picking, Strategy, Unit, repeated};
use super::selection::Selection;
use super::{Boundary, Output, Packages, Runner, owned, resolve};
use crate::discover;

pub static RUNNER: Runner = Runner {
    name: "cargo test",
    family: "cargo",
    interchangeable: true,
    commands: &["cargo test", "cargo t"],
    recognise: Some(|program, words| subcommand(program, words, &["test", "t"])),
    configs: Configs {
        files: &["Cargo.toml"],
        holds: |_, one| {
            one.key() == "autotests"
                || one.keys.first().is_some_and(|it| it == "lib" || it == "test")
        },
        switches: &[("autotests", "false"), ("test", "false")],
        ..Configs::NONE
    },
    flags: FLAGS,
    harmless_variables: &[
        "CARGO",
        "CARGO_HOME",
        "CARGO_TERM_*",
        "CARGO_NET_*",
        "CARGO_TARGET_DIR",
        "CARGO_BUILD_BUILD_DIR",
        "CARGO_INCREMENTAL",
        "RUSTUP_*",
        "RUSTC_WRAPPER",
        "RUST_RECURSION_COUNT",
        "RUST_TEST_NOCAPTURE",
    ],
    refine,
    packages: Some(PACKAGES),
    fails_fast: true,
    output: Output {
        console: &["libtest", "libtest-json"],
        boundary: Boundary::Opens(is_build_end),
        sums_up: false,
        ..Output::PLAIN
    },
    picking: PICKING,
    retry: |_, tests| {
        let names = tests.iter().map(|test| test.full_name.clone());
        Some(owned(&["--", "--exact"]).into_iter().chain(names).collect())
    },
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-q", "--quiet", "-v", "--verbose", "--color=", "-j=", "--jobs=", "--locked", "--frozen",
        "--offline", "--no-fail-fast", "--target-dir=", "--message-format=", "--timings",
        "--future-incompat-report", "--workspace", "--all", "-p=",
        "--package=", "--manifest-path=", "--all-targets", "--tests", "--nocapture",
        "--show-output", "--test-threads=", "--format=", "-Z=", "--report-time", "--shuffle",
        "--shuffle-seed=", "--logfile=", "--keep-going", "--log-group=",
    ],
    filters: &[
        "--lib", "--bins", "--bin=", "--test=", "--doc", "--exclude=", "--skip=", "--exact",
        "--exclude-should-panic",
    ],
    stricter: &["--all-features", "-F=", "--features=", "--include-ignored"],
    settings: &[
        "--ignored", "--no-default-features", "--target=", "--config=", "--examples", "--example=",
        "--benches", "--bench=", "-r", "--release", "--profile=",
    ],
    fail_fast: &["--fail-fast"],
    idle: &["--no-run", "--list", "-h", "--print-command-list"],
    ..Flags::NONE
};

pub const PACKAGES: Packages = Packages {
    // Below a workspace, a manifest that selects everything starts a workspace of its own.
    starts_workspace: |dir| discover::cargo::packages_selected_by_default(dir).is_none(),
    has_doctests: discover::cargo::has_doctests,
};

/// Stands for `+nightly`, which is a setting: other code compiles with it.
const TOOLCHAIN: &str = "--toolchain";

/// The arguments of a cargo subcommand of one of these names, with cargo's own flags among them.
pub fn subcommand(program: &str, words: &[String], names: &[&str]) -> Option<Vec<String>> {
    if program != "cargo" {
        return None;
    }
    let takes_value = |word: &str| {
        matches!(
            word,
            "--color"
                | "--config"
                | "-Z"
                | "--features"
                | "-F"
                | "-p"
                | "--package"
                | "--exclude"
                | "--skip"
        ) || HACK_OPTIONS.contains(&word)
    };
    let toolchain = words.first()?.strip_prefix('+').map(|name| format!("{TOOLCHAIN}={name}"));
    let words = &words[usize::from(toolchain.is_some())..];
    let at = (0..words.len())
        .find(|&at| !(words[at].starts_with('-') || (at > 0 && takes_value(&words[at - 1]))))?;
    let arguments = [toolchain.as_slice(), &words[..at], &words[at + 1..]].concat();
    if words[at] == "hack" {
        return subcommand(program, &arguments, names).map(with_attached_values);
    }
    names.contains(&words[at].as_str()).then_some(arguments)
}

/// Those of `cargo hack` that take a value. Like all its others, they count as settings.
#[rustfmt::skip]
const HACK_OPTIONS: &[&str] = &[
    "--depth", "--exclude-features", "--include-features", "--group-features",
    "--mutually-exclusive-features", "--at-least-one-of", "--must-have-and-exclude-feature",
    "--version-range", "--version-step", "--partition", "--log-group",
];

/// So that no table of flags needs to know them.
fn with_attached_values(words: Vec<String>) -> Vec<String> {
    let (mut words, mut joined) = (words.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        let value = HACK_OPTIONS.contains(&word.as_str()).then(|| words.next()).flatten();
        joined.push(value.map_or(word.clone(), |value| format!("{word}={value}")));
    }
    joined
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
    weigh_features(selection);
    selection.skips_doctests |= selection.has(&["--all-targets", "--tests"]);
    // `--tests` builds no examples. Only `--all-targets` builds the benchmarks, and tests both.
    let (dir, is_asked) = (selection.dir.clone(), selection.has(&["--all-targets", "--tests"]));
    let has = |kind: &str| is_asked && discover::cargo::has_targets(&dir, kind);
    if has("example") && !selection.has(&["--all-targets"]) {
        selection.reclassify(Effect::Filters, |flag| flag.is(&["--tests"]));
    } else if has("example") || has("bench") {
        selection.reclassify(Effect::Stricter, |flag| flag.is(&["--all-targets"]));
    }
    if is_asked && selection.has(&["--lib", "--bins"]) {
        selection.reclassify(Effect::Harmless, |flag| flag.is(&["--lib", "--bins"]));
    }
}

/// A feature adds tests, and is a setting too: code that needs it does not build without it.
fn weigh_features(selection: &mut Selection) {
    let features =
        selection.flags.iter().filter(|it| it.is(&["--all-features", "-F", "--features"]));
    let settings: Vec<_> =
        features.map(|it| Flag { effect: Effect::Setting, ..it.clone() }).collect();
    if !settings.is_empty() && discover::cargo::has_optional_features(&selection.dir) {
        selection.flags.extend(settings);
    }
}

fn is_build_end(line: &str) -> bool {
    line.trim_start().starts_with("Finished ") && line.contains(" target(s) in ")
}

pub const PICKING: Picking = Picking {
    endings: &["rs"],
    strategy: Strategy::ByUnit { unit, filter: |names| [owned(&["--"]), owned(names)].concat() },
};

/// The target that starts at the file, or else those that start closest above it.
fn unit(selection: &Selection, file: &Path) -> Option<Unit> {
    let metadata = MetadataCommand::new().current_dir(file.parent()?).no_deps().exec().ok()?;
    let closeness = |target: &Target| {
        let start = resolve(target.src_path.as_std_path(), ".");
        let folder = start.parent().filter(|folder| file.starts_with(folder))?;
        Some((start == file, folder.components().count()))
    };
    let targets = metadata.packages.iter().flat_map(|package| {
        let testable = package.targets.iter().filter(|target| !target.is_custom_build());
        testable.filter_map(move |target| Some((closeness(target)?, package, target)))
    });
    let targets: Vec<_> = targets.collect();
    let (closest, package, _) = targets.iter().max_by_key(|(closeness, ..)| *closeness)?;
    let mut words = owned(&["cargo", "test", "--no-fail-fast"]);
    for (.., target) in targets.iter().filter(|own| own.0 == *closest && own.1.id == package.id) {
        let kinds = [
            (target.is_test(), "test"),
            (target.is_bin(), "bin"),
            (target.is_example(), "example"),
            (target.is_bench(), "bench"),
        ];
        let kind = kinds.iter().find(|(is_it, _)| *is_it);
        words.push(kind.map_or("--lib".into(), |(_, kind)| format!("--{kind}={}", target.name)));
    }
    let features = ["--all-features", "--no-default-features", "-F", "--features"];
    words.extend(repeated(selection, &features));
    words.extend(repeated(selection, &["--offline", "--target", "--release"]));
    Some(Unit { dir: package.manifest_path.parent()?.into(), words })
}
