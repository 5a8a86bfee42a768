//! A report does not say by which command it was made. Set beside the tests that have been written
//! since the last green, it still shows that it was filtered, or is from before them.

use std::cell::{LazyCell, OnceCell};

use greenlatch_evidence::Change;
use greenlatch_evidence::ledger::Shown;
use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::gap::{Absence, Gap};
use greenlatch_model::globs::is_within;
use greenlatch_model::run::Run;
use greenlatch_model::syntax::{DueTest, TestComparison};
use greenlatch_model::{RelPath, text};
use greenlatch_reporters::{Sought, discover};

use super::suites::may_read;
use super::unrun::{self, Work};
use super::{MAX_SEARCHED, Runs, may_hold_tests, tests_in};
use crate::workspace::Workspace;

/// How many files that seem to be lacking are looked into.
const MAX_SUSPECTS: usize = 20;

/// A clause on the new tests that the suite's command surely runs, and that the report lacks.
pub fn lacking(workspace: &Workspace, suite: &Suite, run: &Run) -> Option<String> {
    let changed = changed_test_files(workspace, suite).filter(|it| !it.is_empty())?;
    let shown = Some(Shown::unrecorded(run)).filter(|it| it.names_all)?;
    let runs = Runs { workspace, all: OnceCell::from(vec![(vec![shown], suite.clone())]) };
    let names = runs.names(false);
    let (mut texts, mut suspects, mut is_comparable) = (Vec::new(), Vec::new(), false);
    let layout = LazyCell::new(|| discover::layout(workspace.root()).suites);
    let is_in_inner_package = |file: &str| {
        let is_inner = |it: &&Suite| it.dir != suite.dir && is_within(&it.dir, &suite.dir);
        layout.iter().filter(is_inner).any(|it| is_within(file, &it.dir))
    };
    for FileChange { path, before, after } in changed {
        let path = RelPath::new(path);
        // A file that skips itself as it loads is listed as one skipped test.
        let may_skip = |text: &String| text.to_lowercase().contains("skip");
        if run.report.counts.skipped > 0 && after.as_ref().is_some_and(may_skip) {
            continue;
        }
        let (found, mut missing): (Vec<_>, Vec<_>) = tests_in(workspace, &path, after.clone())
            .into_iter()
            .partition(|test| !names.find(test).is_empty());
        is_comparable |= !found.is_empty();
        let old = tests_in(workspace, &path, before);
        let is_new =
            |test: &DueTest| old.iter().all(|it| it.definition.name != test.definition.name);
        missing.retain(|test| test.guard.is_none() && !test.is_misplaced && is_new(test));
        if texts.len() < MAX_SUSPECTS && !missing.is_empty() && !is_in_inner_package(&path) {
            let sure = surely_sought(workspace, suite, missing);
            texts.extend(sure.first().map(|_| FileChange {
                path: path.to_string(),
                before: None,
                after,
            }));
            suspects.extend(sure);
        } else if texts.len() == MAX_SUSPECTS && is_comparable {
            break;
        }
    }
    // With no test in common and no file of their kind, the names are only spelled in another way.
    let has_file = |test: &DueTest| names.has_file_of(test).is_some();
    (is_comparable || suspects.iter().any(has_file)).then_some(())?;
    let work = Work { texts: &texts, comparison: &TestComparison::default(), origin: &|_| None };
    let lacking = unrun::of(&work, &runs, &[], &[]).into_iter().filter_map(|gap| match gap {
        Gap::Unrun { test, cause: Absence::NotCollected, .. } if suspects.contains(&test) => {
            Some(format!("`{}` of {}", text::one_line(&test.definition.name, 60), test.file))
        }
        _ => None,
    });
    let lacking = Some(Vec::from_iter(lacking)).filter(|it| !it.is_empty())?;
    Some(format!("its report lacks {}", text::list(&lacking, 2)))
}

/// The suite's test files that have changed since it was last green.
fn changed_test_files(workspace: &Workspace, suite: &Suite) -> Option<Vec<FileChange>> {
    let checkout = &workspace.checkout;
    let green = checkout.last_green(suite)?;
    let mut changes = workspace.tree().changes_for(suite, &green.mark)?;
    changes.retain(|Change { path, .. }| {
        may_hold_tests(workspace, path)
            && is_within(path, &suite.dir)
            && may_read(&suite.command, path)
    });
    let texts = |change: &Change| {
        let (path, after) = (change.path.to_string(), checkout.text(&change.path));
        let all_new = FileChange { path, before: None, after };
        checkout.texts(change, green.position.commit.as_deref()).unwrap_or(all_new)
    };
    Some(changes.iter().take(MAX_SEARCHED).map(texts).collect())
}

/// Those of one file's tests that the suite's runner is sure to look for.
fn surely_sought(workspace: &Workspace, suite: &Suite, tests: Vec<DueTest>) -> Vec<DueTest> {
    let sought = workspace.project().sought(suite, &tests).unwrap_or_default();
    let sure = tests.into_iter().zip(sought).filter(|(_, sought)| *sought == Sought::Surely);
    sure.map(|(test, _)| test).collect()
}
