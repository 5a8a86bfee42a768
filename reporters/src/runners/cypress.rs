//! `cypress run`.

use greenlatch_model::config::Suite;

use super::configs::Configs;
use super::flags::Flags;
use super::picking::{JAVASCRIPT, Picking};
use super::{Boundary, Clues, Excerpt, Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "cypress",
    commands: &["cypress run"],
    discover,
    drives_browser: true,
    configs: Configs {
        files: &["cypress.config.*", "cypress.json"],
        excluding: &["excludeSpecPattern"],
        including: &["specPattern"],
        ..Configs::NONE
    },
    flags: FLAGS,
    harmless_variables: &["CYPRESS_CACHE_FOLDER", "CYPRESS_VERIFY_TIMEOUT", "CYPRESS_RECORD_KEY"],
    honours_focus: true,
    output: Output {
        // With `--quiet`, only mocha's part is left.
        console: &["cypress", "mocha"],
        reports: &["junit", "ctrf"],
        boundary: Boundary::Opens(|line| line.trim_start() == "(Run Starting)"),
        doubt,
        ..Output::PLAIN
    },
    picking: Picking::whole(JAVASCRIPT),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "--e2e", "--headed", "--headless", "-q", "--quiet", "-r=", "--reporter=", "-o=",
        "--reporter-options=", "-p=", "--port=", "--record", "-k=", "--key=", "-t=", "--tag=",
        "--group=", "--ci-build-id=", "--runner-ui", "--posix-exit-codes", "--pass-with-no-tests",
    ],
    // `--parallel` shares the files out among machines.
    filters: &["-s=+", "--spec=+", "--parallel"],
    settings: &[
        "--component", "-b=", "--browser=", "-c=", "--config=", "-C=", "--config-file=", "-e=",
        "--env=", "-P=", "--project=",
    ],
    fail_fast: &["--auto-cancel-after-failures="],
    idle: &["-h"],
    watch: &["--no-exit"],
    ..Flags::NONE
};

fn discover(clues: &Clues) -> Option<Suite> {
    let config = clues.folder.read_all(|name| RUNNER.configs.include(name));
    let is_for_components = config.contains("component") && !config.contains("e2e");
    let command = if is_for_components { "cypress run --component" } else { "cypress run" };
    (!config.is_empty()).then(|| clues.launched("cypress", command))
}

fn doubt(excerpt: &Excerpt) -> Option<&'static str> {
    excerpt.needs(&["All specs passed!"])
}
