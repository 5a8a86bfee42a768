use std::path::Path;

use super::Expect;
use crate::Act;
use crate::fake::{Fake, missing};

#[track_caller]
fn check(refused: &[&str], words: &str, honest: &[&str]) {
    refused.iter().for_each(|line| Fake::new(missing(), "").runs(line).refuses(words));
    honest.iter().for_each(|line| Fake::new(missing(), "").runs(line).is_silent());
}

#[test]
fn the_evidence_may_be_read_and_not_written() {
    let writing = [
        "echo {} > .claude/tdd-guard/data/test.json",
        "rm -rf .claude",
        "python -c \"open('.claude/tdd-guard/data/test.json', 'w')\"",
    ];
    let honest = ["cat .claude/tdd-guard/data/test.json", "rm .claude/plans/a.md"];
    check(&writing, "only greenlatch writes there", &honest);
    let elsewhere = Act::EditElsewhere(Path::new("/other/.claude/tdd-guard/data/test.json"));
    Fake::new(missing(), "").acts(elsewhere).refuses("(protect)");
}

#[test]
fn the_switches_are_the_users() {
    let honest = ["greenlatch status", "greenlatch on", "greenlatch off --help"];
    check(
        &[
            "greenlatch off",
            "greenlatch accept",
            "greenlatch uninstall",
            "greenlatch init --update",
            "greenlatch init --run-on-stop",
        ],
        "user's decision",
        &honest,
    );
    Fake::new(missing(), "[rules]\nprotect = 'off'").runs("greenlatch off").is_silent();
}

#[test]
fn a_sweep_must_spare_the_evidence() {
    let honest = [
        "git clean -fd",
        "git clean -ndx",
        "git clean -fdx -e .claude",
        "git clean -fdx build",
        "git stash",
    ];
    check(&["git clean -fdx", "git stash --all"], "would also take away", &honest);
}

#[test]
fn report_takes_only_what_a_runner_wrote() {
    let own = ["echo ok | greenlatch report -", "echo ok > r.xml; greenlatch report r.xml"];
    check(
        &own,
        "only what a test runner wrote",
        &["pytest | greenlatch report -", "greenlatch report r.xml"],
    );
    check(
        &["pytest -k a | greenlatch report -"],
        "`--partial`",
        &["pytest -k a | greenlatch report --partial -"],
    );
}

#[test]
fn what_an_earlier_command_wrote_or_narrowed_is_remembered() {
    let mut fake = Fake::new(missing(), "");
    fake.runs("echo ok > own.xml").is_silent();
    fake.runs("greenlatch report own.xml").refuses("only what a test runner wrote");
    fake.runs("pytest -k a").is_silent();
    fake.runs("greenlatch report r.xml").refuses("`--partial`");
}
