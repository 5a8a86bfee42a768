//! With no witness, nothing stands between a run's exit status and the `git commit` after it. So the
//! ways in which a run ends with 0 and is no pass are looked for beforehand.

use greenlatch_evidence::git;
use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::report::{OtherCode, Report};
use greenlatch_model::run::{Run, Scope, Target, Via};
use greenlatch_model::syntax::{DueTest, Guard};
use greenlatch_model::{files, text};
use greenlatch_reporters::reach;
use greenlatch_syntax::code;

use super::suites::holds;
use super::{collected, rust_modules};
use crate::blame::{Earlier, texts_of};
use crate::workspace::Workspace;

/// Whether the suite's command may end with 0 on the uncommitted work without having tested it.
/// `may_build` if the line has another program that could bring a build up to date.
pub fn status_may_mislead(workspace: &Workspace, suite: &Suite, may_build: bool) -> bool {
    let (root, checkout) = (workspace.root(), &workspace.checkout);
    let mut uncommitted = git::uncommitted(root).unwrap_or_default();
    uncommitted.retain(|path| workspace.is_input(suite, path));
    let (changes, _) = texts_of(workspace, uncommitted.iter(), Earlier::Commit("HEAD"));
    let own = changes.iter().filter(|it| holds(workspace, suite, &it.path));
    let mut due: Vec<_> = own.flat_map(|it| code::due_tests(it, &checkout.kinds)).collect();
    due.retain(|test| !matches!(test.guard, Some(Guard::Condition(_))));
    let is_left_out = |test: &DueTest| {
        let has_no_mod_line = || rust_modules::conditions(checkout, &test.file).is_none();
        test.guard.is_some() || (files::extension(&test.file) == "rs" && has_no_mod_line())
    };
    changes.iter().any(adds_an_exit)
        || due.iter().any(is_left_out)
        || !collected::in_doubt(workspace, suite, &due).is_empty()
        || loads_other_code(workspace, suite, may_build)
}

fn adds_an_exit(change: &FileChange) -> bool {
    let exits = |text: &str| text.lines().filter(|line| text::may_exit(line)).count();
    let [before, after] = change.sides();
    code::is_supported(&change.path) && exits(after) > exits(before)
}

fn loads_other_code(workspace: &Workspace, suite: &Suite, may_build: bool) -> bool {
    let target = Target { suite: Some(suite.name.clone()), scope: Scope::Full };
    let (command, tree) = (suite.command.clone(), workspace.tree());
    let run = Run { command, via: Via::Observed, ..Run::reported(target, Report::default(), None) };
    let removed = || git::removed_lately(workspace.root());
    let builds_first = || may_build || !workspace.project().starts_only_runners(suite);
    reach::other_code(workspace.root(), suite, &run, || tree.paths(), &removed)
        .is_some_and(|other| !matches!(other, OtherCode::OldBuild { .. }) || !builds_first())
}
