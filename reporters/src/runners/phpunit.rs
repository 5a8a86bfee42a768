//! PHPUnit.

use std::path::Path;

use greenlatch_model::config::Suite;

use super::calls::quoted;
use super::configs::{self, Configs};
use super::flags::{Effect, Flag, Flags};
use super::picking::Picking;
use super::selection::{Operands, Selection};
use super::{Boundary, Clues, Instrument, Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "phpunit",
    commands: &["phpunit", "simple-phpunit"],
    discover,
    configs: Configs {
        files: &["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"],
        holds: |_, setting| setting.is_under("testsuite") || setting.is_under("groups"),
        excluding: &["exclude", "group"],
        including: &["directory", "file"],
        switches: &[],
    },
    flags: FLAGS,
    refine: |selection| {
        let is_for_php_alone = |flag: &Flag| {
            ["memory_limit=", "xdebug."].iter().any(|it| flag.value().starts_with(it))
        };
        selection.reclassify(Effect::Harmless, |flag| flag.is(&["-d"]) && is_for_php_alone(flag));
    },
    harmless_variables: &["XDEBUG_MODE"],
    operands: Operands::Lists,
    output: Output {
        console: &["phpunit"],
        boundary: Boundary::Opens(|line| line.starts_with("PHPUnit ") && line.contains(" by ")),
        doubt: |excerpt| excerpt.needs(&["Time: "]),
        ..Output::PLAIN
    },
    instrument,
    picking: Picking::whole(&["php"]),
    ..Runner::PLAIN
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    harmless: &[
        "-v", "--verbose", "--debug", "--colors", "--columns=", "--testdox", "--stderr",
        "--no-progress", "--display-*", "--log-*=", "--coverage-text", "--coverage-*=",
        "--no-coverage", "--order-by=", "--random-order-seed=", "--process-isolation",
        "--do-not-cache-result", "--cache-directory=",
    ],
    filters: &[
        "--filter=", "--exclude-filter=", "--exclude-group=", "--exclude-testsuite=", "--covers=",
        "--uses=",
    ],
    stricter: &["--fail-on-*", "--strict-*"],
    settings: &["-c=", "--configuration=", "--bootstrap=", "--testsuite=", "--group=", "-d="],
    fail_fast: &["--stop-on-failure", "--stop-on-error", "--stop-on-defect"],
    idle: &["--list-*", "--generate-configuration", "--migrate-configuration", "-h"],
    ..Flags::NONE
};

fn instrument(selection: &Selection, scratch: &Path) -> Option<Instrument> {
    // Old versions read no flag that follows a path.
    let taken = selection.has(&["--log-junit"])
        || !selection.operands.is_empty()
        || configs::mentions(&selection.dir, RUNNER.configs.files, "junit");
    Instrument::to_file(&["--log-junit="], scratch.join("report.xml")).filter(|_| !taken)
}

fn discover(clues @ Clues { folder, manifests, .. }: &Clues) -> Option<Suite> {
    if manifests.contains("\"pestphp/pest\"") {
        // Pest's console is its own, but it takes PHPUnit's flag for a report.
        let suite = clues.launched("pest", "pest --log-junit .phpunit.cache/junit.xml");
        return Some(Suite { report: Some(".phpunit.cache/junit.xml".into()), ..suite });
    }
    let launcher = if manifests.contains("phpunit") { clues.launcher } else { "" };
    let place =
        folder.relative(&clues.tests.first()?.0).split_once('/').map_or(".", |(top, _)| top);
    let words =
        ["phpunit"].into_iter().chain((!folder.has_any(RUNNER.configs.files)).then_some(place));
    Some(Suite::new("phpunit", format!("{launcher}{}", quoted(words))))
}
