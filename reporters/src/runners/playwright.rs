//! `playwright test`. Its console names the failures and accounts for every test.

use super::configs::Configs;
use super::flags::{Effect, Flags};
use super::picking::Picking;
use super::selection::Selection;
use super::{Boundary, Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "playwright",
    commands: &["playwright test"],
    discover: |clues| {
        let is_configured = clues.folder.files().any(|name| RUNNER.configs.include(name));
        let is_used = is_configured || clues.tests_mention("@playwright/test");
        is_used.then(|| clues.launched("playwright", "playwright test"))
    },
    drives_browser: true,
    configs: Configs {
        files: &["playwright.config.*"],
        excluding: &["testIgnore", "grep", "grepInvert"],
        including: &["testDir", "testMatch"],
        switches: &[("ignoreSnapshots", "true")],
        ..Configs::NONE
    },
    flags: FLAGS,
    harmless_variables: &[
        "PLAYWRIGHT_BROWSERS_PATH",
        "PLAYWRIGHT_FORCE_TTY",
        "PLAYWRIGHT_HTML_*",
        "PLAYWRIGHT_JSON_*",
        "PLAYWRIGHT_JUNIT_*",
        "PLAYWRIGHT_LIST_*",
        "PW_TEST_HTML_REPORT_OPEN",
    ],
    refine,
    honours_focus: true,
    output: Output {
        console: &["playwright"],
        reports: &["junit", "ctrf"],
        boundary: Boundary::Opens(|line| line.starts_with("Running ") && line.contains(" worker")),
        ..Output::PLAIN
    },
    picking: Picking::BY_FILE,
    finds: super::test_files::dotted,
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "--reporter=", "--add-reporter=", "-j=", "--workers=", "--fully-parallel", "--headed",
        "--quiet", "--output=", "--trace=", "--timeout=", "--global-timeout=",
        "--forbid-only", "--pass-with-no-tests", "--shuffle=#", "--repeat-each=", "-u=?",
        "--update-snapshots=?", "--update-source-method=",
    ],
    filters: &[
        "-g=", "--grep=", "-G=", "--grep-invert=", "--project=+", "--shard=", "--last-failed",
        "--last-failed-file=", "--only-changed=?", "--test-list=", "--test-list-invert=", "--no-deps",
    ],
    stricter: &["--fail-on-flaky-tests"],
    laxer: &["--retries="],
    settings: &["-c=", "--config=", "--browser=", "--tsconfig=", "--ignore-snapshots"],
    fail_fast: &["-x", "--max-failures="],
    idle: &["--list", "-h"],
    watch: &["--ui", "--ui-host=", "--ui-port=", "--debug"],
};

fn refine(selection: &mut Selection) {
    selection.limit_time(&["--timeout"], (!selection.is_configured("timeout")).then_some(3e4));
    // What follows `-u` is its mode, or else a file.
    let modes = ["", "all", "changed", "missing", "none"];
    selection.reclassify(Effect::Filters, |flag| {
        flag.is(&["-u", "--update-snapshots"]) && !modes.contains(&flag.value())
    });
}
