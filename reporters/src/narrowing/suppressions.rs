//! Checkers that are silenced outside their settings: by a comment that covers a whole file, or by a
//! test script that stops calling them.

use greenlatch_model::event::FileChange;
use greenlatch_model::files;
use greenlatch_model::syntax::{TestChange, TestChangeKind};
use greenlatch_model::text::has_word;
use greenlatch_model::tooling::Checker;

use super::placed;

/// Each is a whole line, without its blanks. One that goes on to name a rule is a choice.
const WHOLE_FILE: [(&str, &[&str]); 7] = [
    ("ruff", &["#ruff:noqa", "#flake8:noqa"]),
    ("flake8", &["#flake8:noqa"]),
    ("pylint", &["#pylint:skip-file", "#pylint:disable=all"]),
    ("mypy", &["#mypy:ignore-errors"]),
    ("eslint", &["/*eslint-disable*/"]),
    ("tsc", &["//@ts-nocheck"]),
    ("clippy", &["#![allow(warnings)]", "#![allow(clippy::all)]"]),
];

pub fn added(changes: &[FileChange]) -> Vec<TestChange> {
    let code = changes.iter().filter(|it| files::is_code(&it.path) && it.after.is_some());
    code.flat_map(|it| comments(it).into_iter().chain(dropped_calls(it, changes))).collect()
}

fn comments(change: &FileChange) -> Vec<TestChange> {
    /// They stand at a file's top.
    const MAX_LINES: usize = 30;
    let [before, after] = change.sides();
    let find = |text: &'_ str, marks: &[&str]| {
        let mut lines = text.lines().take(MAX_LINES).map(str::trim);
        lines.find(|line| marks.contains(&&*line.replace(' ', ""))).map(str::to_owned)
    };
    let if_added = |(program, marks): &(&str, &[&str])| {
        let checker = Checker::ALL.iter().find(|it| it.programs[0] == *program)?;
        let line = find(after, marks).filter(|_| find(before, marks).is_none())?;
        let how = format!("with `{line}`");
        Some(placed(change, &line, TestChangeKind::EasesChecker { checker, how }))
    };
    WHOLE_FILE.iter().filter_map(if_added).collect()
}

/// The call may have moved to another script, a recipe or a workflow.
fn dropped_calls(change: &FileChange, changes: &[FileChange]) -> Vec<TestChange> {
    let is_test_script = matches!(&*files::extension(&change.path), "sh" | "bash")
        && has_word(files::name(&change.path), &["test", "tests", "check", "ci", "verify"]);
    let calls = |side: usize, program: &str, file: &FileChange| {
        let lines = file.sides()[side].lines().filter(|line| !line.trim_start().starts_with('#'));
        lines.filter(|line| line.split([' ', '\t', '/']).any(|word| word == program)).count()
    };
    let is_dropped = |program: &&str| {
        calls(0, program, change) > 0
            && calls(1, program, change) == 0
            && changes.iter().all(|it| calls(1, program, it) <= calls(0, program, it))
    };
    let programs = Checker::ALL.iter().filter(|_| is_test_script).map(|it| it.programs[0]);
    let lost =
        |program: &str| placed(change, "test", TestChangeKind::LostCheck(program.to_owned()));
    programs.filter(is_dropped).map(lost).collect()
}
