//! Failures that the agent found rather than caused. Changing behaviour on request makes old tests
//! fail, and they are then updated or removed; a test that failed on the code as committed has no
//! such excuse, unless a commit has spelt the new value out.

use std::cell::LazyCell;

use greenlatch_evidence::ledger::FailedTest;
use greenlatch_evidence::{Change, git};
use greenlatch_model::RelPath;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, CONFIG_FILE, FileKind};
use greenlatch_model::syntax::{TestChange, TestComparison};
use greenlatch_rules::Changes;
use greenlatch_syntax::code;

use super::committed::RecentCommits;
use super::{Failures, Work, concerns, mark};
use crate::blame::Blame;
use crate::session_file::Baseline;

/// Makes weakenings of the expectations that were moved to match unchanged code, and of the tests
/// that were failing before they went with their code.
pub fn weigh(blame: &Blame<'_>, baseline: &Baseline, comparison: &mut TestComparison) {
    if comparison.changed_expectations.is_empty() && comparison.excused.is_empty() {
        return;
    }
    let (workspace, failures) =
        (blame.workspace, Failures::of(blame.workspace, Work::Turn(Some(baseline))));
    let own: Vec<_> = failures.all.iter().filter(|it| failures.is_of_work(it)).collect();
    let since_start = own.first().and(baseline.mark.as_ref());
    let Some(changes) = since_start.and_then(|mark| workspace.tree().changes_since(mark)) else {
        return;
    };
    let old: Vec<_> = workspace.suites().iter().flat_map(|it| blame.old_failures(it)).collect();
    let failed_at_start = |failed: &FailedTest| old.contains(&failed.full_name);
    // Otherwise the failure may be that of a first, mistyped draft of the change.
    let failed_as_it_stood = |failed: &FailedTest, file: &str| {
        let of_file = |all: &[Change]| all.iter().find(|it| *it.path == *file).cloned();
        let since = || workspace.tree().changes_since(&failed.failed.mark);
        failed_at_start(failed) || since().is_some_and(|all| of_file(&all) == of_file(&changes))
    };
    let began_as_committed = LazyCell::new(|| began_as_committed(blame, baseline, &changes));
    let is_code_unchanged = LazyCell::new(|| {
        blame.file.rules.touches.packages.is_empty()
            && !changes.iter().any(|it| may_change_behaviour(blame, &it.path))
            && *began_as_committed
    });

    let commits = LazyCell::new(|| RecentCommits::up_to(workspace, &baseline.position));
    let follows_a_commit = |change: &TestChange| {
        let file = blame.texts().iter().find(|it| it.path == change.file);
        file.is_some_and(|file| commits.call_for(file, change.line))
    };

    let mut found = Vec::new();
    for change in std::mem::take(&mut comparison.changed_expectations) {
        let is_its = |failed: &&&FailedTest| {
            (concerns(&change, failed, comparison) || is_snapshot_of(&change, failed))
                && *is_code_unchanged
                && failed_as_it_stood(failed, &change.file)
        };
        match own.iter().find(is_its).filter(|_| !follows_a_commit(&change)) {
            Some(failed) => {
                let test = change.test.clone().or_else(|| Some(failed.name.clone()));
                found.push(TestChange { test, ..change });
            }
            None => comparison.changed_expectations.push(change),
        }
    }
    for change in std::mem::take(&mut comparison.excused) {
        let was_failing =
            own.iter().any(|it| concerns(&change, it, comparison) && failed_at_start(it));
        if was_failing && *began_as_committed { &mut found } else { &mut comparison.excused }
            .push(change);
    }
    found.iter_mut().for_each(mark);
    comparison.weakenings.extend(found);
}

/// Whether the turn began with no change of behaviour under way, the user's or the agent's.
fn began_as_committed(blame: &Blame<'_>, baseline: &Baseline, changes: &[Change]) -> bool {
    let (root, kinds) = (blame.workspace.root(), &blame.workspace.checkout.kinds);
    let Some(commit) = baseline.position.commit.as_deref() else { return false };
    let was_uncommitted = |path: &RelPath| match changes.iter().find(|it| it.path == *path) {
        None => true,
        Some(change) => {
            let checkout = &blame.workspace.checkout;
            let before = |texts: Option<FileChange>| texts.map(|it| it.before);
            before(checkout.texts(change, Some(commit)))
                != before(checkout.texts_since_commit(path, commit))
        }
    };
    let is_product_code =
        |path: &RelPath| kinds.of(path) != FileKind::Test && may_be_behaviour(blame, path);
    !blame.file.earlier_touches.paths().any(is_product_code)
        && git::differing(root, &[commit])
            .is_some_and(|all| !all.iter().any(|it| is_product_code(it) && was_uncommitted(it)))
}

fn may_be_behaviour(blame: &Blame<'_>, path: &str) -> bool {
    !blame.workspace.checkout.kinds.is_inert(path)
        && !files::is_snapshot(path)
        && path != CONFIG_FILE
}

/// A test's data counts, and the tests inside a source file don't.
fn may_change_behaviour(blame: &Blame<'_>, path: &str) -> bool {
    let texts = || blame.texts().iter().find(|it| it.path == path);
    let is_within_tests = || match blame.workspace.checkout.kinds.of(path) {
        FileKind::Test => files::is_code(path),
        _ => texts().and_then(code::Edit::parse).is_some_and(|edit| edit.touches_only_tests()),
    };
    may_be_behaviour(blame, path) && files::extension(path) != "log" && !is_within_tests()
}

/// Snapshots are kept in a file that is named after that of their tests.
fn is_snapshot_of(change: &TestChange, failed: &FailedTest) -> bool {
    let stem = files::name(&change.file).split('.').next().unwrap_or_default();
    change.test.is_none()
        && !failed.name.is_empty()
        && failed.module.split(['/', '\\', '.']).any(|part| part == stem)
}
