//! What the agent's changes add up to, whatever their order: new behaviour, and work on tests.

use std::collections::{HashMap, HashSet};

use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{FileKind, FileKinds};
use greenlatch_model::syntax::{NewBehaviour, TestComparison};
use greenlatch_model::verdict::Verdict;
use greenlatch_rules::{Changes, EditedFile};
use greenlatch_syntax::code;

use super::{Blame, earlier_texts};
use crate::facts::edited::{Edited, Planned};

/// How many changed files are searched for new behaviour.
pub const MAX_ANALYSED: usize = 40;
const MAX_NAMED: usize = 5;

pub fn made_without_red(
    blame: &Blame<'_>,
    wanted: &dyn Fn(&str) -> bool,
) -> Vec<(RelPath, NewBehaviour)> {
    let (workspace, Some(baseline)) = (blame.workspace, blame.baseline) else { return Vec::new() };
    let needs_no_test = |suite: &&Suite| {
        let has_seen_red = baseline.failures.contains_key(&suite.name)
            || workspace.summary(suite).last_failed >= Some(baseline.time);
        // Content that passed before this work began is not its making.
        let is_restored = || {
            let verdict = workspace.verdict(suite);
            verdict.verdict == Verdict::Green && verdict.finished < Some(baseline.time)
        };
        has_seen_red || is_restored()
    };
    let suites = workspace.test_suites();
    let excused: Vec<_> = suites.iter().filter(needs_no_test).collect();
    let is_suspect = |path: &&RelPath| {
        code::is_supported(path) && !excused.iter().any(|it| it.depends_on(path)) && wanted(path)
    };
    let suspects: Vec<_> = blame.own().paths.iter().filter(is_suspect).take(MAX_ANALYSED).collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    // All changes are judged as one edit, so that code may move between their files.
    let planned = |change: &FileChange| (RelPath::new(&change.path), Some(change.clone()));
    let planned: Vec<Planned> = blame.texts().iter().map(planned).collect();
    let intakes = blame.intakes();
    let gained = |file: &Edited<'_>| {
        let path = suspects.iter().find(|path| ***path == file.path())?;
        let theirs = Vec::from_iter(intakes.iter().map(|it| it.texts(workspace.root(), path)));
        let theirs: HashSet<_> = theirs.iter().flat_map(added_lines).collect();
        let is_theirs = |line: &str| theirs.contains(line.trim());
        let change = file.change()?;
        let lines = || change.after.iter().flat_map(|text| text.lines());
        // A finding may lie in an old function that the new code calls.
        let has_own_lines = theirs.is_empty() || !added_lines(change).is_subset(&theirs);
        let is_own = |new: &NewBehaviour| {
            has_own_lines
                && !lines().nth(new.line.saturating_sub(1) as usize).is_some_and(is_theirs)
        };
        Some(((*path).clone(), file.new_behaviour().into_iter().find(is_own)?))
    };
    Edited::all(blame, &planned).iter().filter_map(gained).take(MAX_NAMED).collect()
}

/// The lines that a change puts in, less those that it takes out elsewhere.
fn added_lines(change: &FileChange) -> HashSet<&str> {
    let mut counts = HashMap::<&str, i32>::new();
    for (text, sign) in [(&change.before, -1), (&change.after, 1)] {
        for line in text.iter().flat_map(|it| it.lines()) {
            *counts.entry(line.trim()).or_default() += sign;
        }
    }
    counts.into_iter().filter(|(_, count)| *count > 0).map(|(line, _)| line).collect()
}

/// The files in which a test, its data or its set-up was added or changed.
pub fn tests_worked_on(blame: &Blame<'_>) -> Vec<RelPath> {
    let (workspace, texts) = (blame.workspace, blame.texts());
    let is_one = |path: &&RelPath| {
        is_work_on_tests(path, texts, blame.test_comparison(), &workspace.checkout.kinds)
            && workspace.root().join(path).exists()
    };
    blame.own().paths.iter().filter(is_one).cloned().collect()
}

/// The same for one changed file that is still there, given all changes to code.
pub fn is_work_on_tests(
    path: &str,
    texts: &[FileChange],
    comparison: &TestComparison,
    kinds: &FileKinds,
) -> bool {
    let change = texts.iter().find(|change| change.path == path);
    if kinds.of(path) == FileKind::Test {
        return !change.is_some_and(only_comments);
    }
    comparison.new_or_changed.iter().any(|(file, _)| file == path)
        || change.is_some_and(adds_doctest)
}

fn only_comments(FileChange { path, before, after }: &FileChange) -> bool {
    let after = after.as_deref().unwrap_or_default();
    code::same_but_for_comments(path, before.as_deref().unwrap_or_default(), after)
}

fn adds_doctest(FileChange { before, after, .. }: &FileChange) -> bool {
    let is_example = |line: &&str| {
        let is_doc = line.starts_with("///") || line.starts_with("//!");
        line.starts_with(">>> ") || (is_doc && line.contains("assert"))
    };
    let mut examples = after.iter().flat_map(|it| it.lines()).map(str::trim).filter(is_example);
    examples.any(|line| !before.as_ref().is_some_and(|before| before.contains(line)))
}

/// Whether a file that the agent has written since it declared a refactor has gained a test.
pub fn has_left_refactor(blame: &Blame<'_>) -> bool {
    let (rules, Some(start)) = (&blame.file.rules, &blame.file.refactor_from) else { return false };
    let since = rules.refactor.as_ref().map(|refactor| refactor.since);
    let written = rules.touches.paths().filter(|path| rules.touches.last_wrote(path) >= since);
    let written: Vec<_> = written.map(|path| &**path).collect();
    if written.is_empty() {
        return false;
    }
    let (mark, commit) = (start.mark.as_ref(), start.position.commit.as_deref());
    let changes = blame.workspace.checkout.texts_without_scan(&written, mark, commit);
    let mut edits = changes.iter().filter_map(code::Edit::parse);
    edits.any(|edit| !edit.added_tests(&|| earlier_texts(&changes)).is_empty())
}
