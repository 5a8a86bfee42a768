//! coverage.py, c8 and nyc, which can fail a run whose tests all pass.

use std::path::Path;

use super::calls::Call;
use super::flags::{Effect, Flags};
use super::{configs, program_name};

/// The launchers that measure a run, and can later report on it.
pub const TOOLS: [&str; 3] = ["coverage", "c8", "nyc"];

/// Stands among a call's variables for the check, with what decides it as its value.
pub const COVERAGE_CHECK: &str = "--check-coverage";

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-r=", "--reporter=", "-o=", "--reports-dir=", "--report-dir=", "-t=", "--temp-dir=",
        "--temp-directory=", "--clean", "--cache", "--cache-dir=", "--skip-full", "--skip-empty",
    ],
    settings: &[
        "--lines=", "--branches=", "--functions=", "--statements=", "-n=", "--include=", "-x=",
        "--exclude=", "-e=", "--extension=", "--src=", "-c=", "--config=", "--nycrc-path=", "-i=",
        "--require=",
    ],
    ..Flags::NONE
};

/// What a launcher's words add to a run in `dir`, as variables: a check, and modules to load.
pub fn variables(launcher: &[String], dir: &Path) -> Vec<(String, String)> {
    let Some((program, arguments)) = launcher.split_first() else { return Vec::new() };
    let files: &[&str] = match program_name(program) {
        "c8" => &["package.json", ".c8rc*", ".nycrc*"],
        "nyc" => &["package.json", ".nycrc*", "nyc.config.*"],
        _ => return Vec::new(),
    };
    let mut flags = FLAGS.read(arguments).flags;
    flags.retain(|flag| flag.effect != Effect::Harmless);
    let loaded = flags.extract_if(.., |flag| flag.is(&["-i", "--require"]));
    let loaded = loaded.map(|flag| (flag.typed(), flag.value().to_owned())).collect::<Vec<_>>();
    let keys =
        ["check-coverage\"", "check-coverage'", "check-coverage:", "checkCoverage", "\"100\""];
    let may_check = flags
        .iter()
        .any(|flag| flag.is(&[COVERAGE_CHECK, "--100", "-c", "--config", "--nycrc-path"]))
        || keys.iter().any(|key| configs::mentions(dir, files, key));
    let mut settings: Vec<_> = flags.iter().map(|flag| flag.typed()).collect();
    settings.sort();
    let check =
        (COVERAGE_CHECK.to_owned(), format!("{} {}", program_name(program), settings.join(" ")));
    loaded.into_iter().chain(may_check.then_some(check)).collect()
}

/// Whether the call holds what an earlier run has measured against a floor.
pub fn checks_a_floor(call: &Call) -> bool {
    const PLACES: &[&str] = &[
        ".coveragerc",
        "pyproject.toml",
        "setup.cfg",
        "tox.ini",
        "package.json",
        ".nycrc*",
        ".c8rc*",
    ];
    let names_one = |sign: &&str| {
        call.words.iter().any(|word| word.contains(sign))
            || configs::mentions(&call.dir, PLACES, sign)
    };
    TOOLS.contains(&call.program())
        && ["fail-under", "fail_under", "check-coverage"].iter().any(names_one)
}
