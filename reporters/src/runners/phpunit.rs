//! PHPUnit.

use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_model::report::{Counts, Report};
use greenlatch_model::text::plain;
use serde_json::Value;

use super::calls::quoted;
use super::configs::{self, Configs};
use super::flags::{Effect, Flag, Flags};
use super::picking::Picking;
use super::reading::Reading;
use super::selection::{Operands, Selection};
use super::{Boundary, Clues, Instrument, Output, Runner};

pub static RUNNER: Runner = Runner {
    name: "phpunit",
    family: "phpunit",
    interchangeable: true,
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
        read: Some(read_for_agents),
        boundary: Boundary::Opens(|line| line.starts_with("PHPUnit ") && line.contains(" by ")),
        doubt: |excerpt| excerpt.needs(&["Time: "]).and(excerpt.needs(&[AGENTS_LINE])),
        ..Output::PLAIN
    },
    instrument,
    picking: Picking::whole(&["php"]),
    finds: |path| path.ends_with("Test.php"),
    ..Runner::PLAIN
};

#[rustfmt::skip]
pub(super) const FLAGS: Flags = Flags {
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
    let launcher = if manifests.contains("phpunit") { clues.launcher } else { "" };
    let place =
        folder.relative(&clues.tests.first()?.0).split_once('/').map_or(".", |(top, _)| top);
    let words =
        ["phpunit"].into_iter().chain((!folder.has_any(RUNNER.configs.files)).then_some(place));
    Some(Suite::new("phpunit", format!("{launcher}{}", quoted(words))))
}

const AGENTS_LINE: &str = r#"{"tool":""#;

/// The line of JSON that Laravel's PAO prints for an agent, in place of PHPUnit's or Pest's console.
pub(super) fn read_for_agents(text: &str) -> Option<Report> {
    let mut reading = Reading::default();
    let lines = text.lines().filter_map(|line| Some(&line[line.find(AGENTS_LINE)?..]));
    let runs = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
    for run in
        runs.filter(|run| matches!(run["tool"].as_str(), Some("phpunit" | "pest" | "paratest")))
    {
        let count = |key: &str| run[key].as_u64().unwrap_or(0);
        let failed = count("failed").saturating_add(count("errors"));
        reading.close(Counts { passed: count("passed"), failed, skipped: count("skipped") });
        // Its names are not the console's, so only a full pass can show them mended.
        let failures =
            ["failures", "error_details"].into_iter().filter_map(|key| run[key].as_array());
        for failure in failures.flatten() {
            let [test, message] =
                ["test", "message"].map(|key| failure[key].as_str().unwrap_or_default());
            reading.error(&plain(test), &plain(message));
        }
        if run["result"] != "passed" && !reading.has_failure() {
            reading.error("the run", "it failed outside its tests");
        }
    }
    reading.finish(RUNNER.name)
}
