//! Tests that the other side of a merge brought, and that did not outlast it. The turn's start never
//! had them, so resolving a conflict to our own side would otherwise look like no change at all.

use greenlatch_evidence::git::{self, Intake};
use greenlatch_evidence::ledger::Insight;
use greenlatch_model::syntax::{TestChange, TestComparison};

use super::{Failures, Work};
use crate::blame::{Earlier, texts_of};
use crate::gaps::may_hold_tests;
use crate::session_file::Baseline;
use crate::workspace::Workspace;

/// The most files of tests that are compared for one merge.
const MAX_FILES: usize = 50;

/// Adds what has become of them. The `intakes` come newest first.
pub fn add(
    workspace: &Workspace,
    baseline: &Baseline,
    intakes: &[Intake],
    comparison: &mut TestComparison,
) {
    for (at, intake) in intakes.iter().enumerate() {
        let Some(mut found) = lost(workspace, intake, &intakes[..at]) else { continue };
        Failures::of(workspace, Work::Turn(Some(baseline))).mark(&mut found);
        let TestComparison { weakenings, excused, .. } = comparison;
        for (known, found) in [(weakenings, found.weakenings), (excused, found.excused)] {
            let news: Vec<_> = found.into_iter().filter(|it| !is_among(it, known)).collect();
            known.extend(news);
        }
    }
}

fn is_among(change: &TestChange, all: &[TestChange]) -> bool {
    all.iter().any(|it| (&it.file, &it.test) == (&change.file, &change.test))
}

/// How the tests that the other side added or changed prove less here than there, if any does.
fn lost(workspace: &Workspace, intake: &Intake, later: &[Intake]) -> Option<TestComparison> {
    let root = workspace.root();
    intake.is_joined(root).then_some(())?;
    let differing = git::changed_since(root, &intake.tip)?;
    let brought = git::differing(root, &[&intake.base, &intake.tip])?;
    let files = brought.intersection(&differing).filter(|it| may_hold_tests(workspace, it));
    let files: Vec<&str> = files.take(MAX_FILES).map(|it| &**it).collect();
    let theirs = intake.compare(root, &files, workspace).new_or_changed;
    theirs.first()?;
    // A test may have moved to any file, or gone with the code of any.
    let (changes, _) = texts_of(workspace, differing.iter(), Earlier::Commit(&intake.tip));
    let mut found = workspace.compare_tests(&changes);
    for other in later {
        other.claim(root, (&changes, &mut found), &Vec::new, workspace);
    }
    let (base, tip, own) = (intake.base.clone(), intake.own.clone(), intake.tip.clone());
    let our_side = Intake { base, tip, own, way: intake.way };
    let earlier = our_side.changes_to_tests(root, &files, workspace);
    let is_lost = |change: &TestChange| {
        let is_it = |name: &String| change.test.as_ref() == Some(name);
        theirs.iter().any(|(file, test)| *file == change.file && is_it(&test.name))
            && !is_among(change, &earlier)
    };
    found.weakenings.retain(is_lost);
    found.excused.retain(is_lost);
    Some(found)
}
