//! A feature is often removed code first: its tests fail, and then they go too.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::report::{TestCase, TestState};
use greenlatch_model::run::Run;
use greenlatch_model::syntax::{Fate, TestChange, TestChangeKind};
use greenlatch_model::{RelPath, text};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::analysis::{Insight, MAX_COMPARED};
use super::definitions::code_lines;
use super::failures::Moment;
use crate::git::Position;
use crate::{Checkout, Tree, git};

impl Checkout {
    /// Whether source was deleted, and no input has gained anything, since the suite was green or,
    /// if that was before it, since the last commit. No test may have been failing by then.
    pub(super) fn has_only_lost_code(
        &self,
        suite: &Suite,
        run: &Run,
        tree: &Tree,
        head: &Position,
    ) -> bool {
        let Ok(ledger) = self.ledger(suite) else { return false };
        let green = ledger.last_green_for(suite);
        let since_green = |green: &Moment| {
            let commit = green.position.commit.as_deref();
            let changes = tree.changes_for(suite, &green.mark)?;
            self.loss_in(changes.iter().map(|change| self.texts(change, commit)))
        };
        let since_head = || {
            let is_tested = green.is_some_and(|it| it.position.commit == head.commit);
            let (commit, inputs) =
                (head.commit.as_deref().filter(|_| !is_tested)?, self.kinds.inputs_of(suite));
            let mut paths = git::changed_since(&self.root, commit)?;
            paths.retain(|path| !self.kinds.is_inert(path) && inputs.admits(path));
            let loss = self.loss_in(paths.iter().map(|path| self.texts_since_commit(path, commit)));
            // Nobody has seen that commit pass, so a test that is far from the loss may fail there too.
            let mut failed = run.report.tests.iter().filter(|it| it.state == TestState::Failed);
            loss.filter(|_| failed.all(|test| self.may_use_one(suite, test, &paths)))
        };
        // The loss of one line or less, such as a term or a statement, is more likely a slip.
        ledger.open.iter().all(|it| !it.is_test() || it.origin.follows_deletion)
            && green.and_then(since_green).or_else(since_head) > Some(1)
    }

    /// Whether the test's file or its failure names one of these source files, as far as is known.
    fn may_use_one(&self, suite: &Suite, test: &TestCase, paths: &BTreeSet<RelPath>) -> bool {
        let names = [test.module.clone(), test.module.replace('.', "/") + ".py"];
        let mut places = names.iter().flat_map(|it| [it.clone(), format!("{}/{it}", suite.dir)]);
        let Some(code) = places.find_map(|it| self.text(it.trim_start_matches("./"))) else {
            return true;
        };
        let said =
            format!("{} {code} {}", test.module, test.message.as_deref().unwrap_or_default());
        paths.iter().filter(|path| self.kinds.of(path) == FileKind::Source).any(|path| {
            let stem = files::name(path).split('.').next().unwrap_or_default();
            // A package's top file is loaded by any of its names.
            matches!(stem, "__init__" | "__main__" | "index" | "main") || said.contains(stem)
        })
    }

    /// How many lines the source has lost, if these changes only delete, and nothing that it still uses.
    fn loss_in(&self, changes: impl ExactSizeIterator<Item = Option<FileChange>>) -> Option<usize> {
        let size = |text: &str| code_lines(text).count();
        let loss = |change: Option<FileChange>| {
            let change = change?;
            let [before, after] = change.sides();
            only_deletes(before, after).then_some(())?;
            match self.kinds.of(&change.path) {
                FileKind::Source if self.leaves_a_use(&change) => None,
                FileKind::Source => Some(size(before).saturating_sub(size(after))),
                _ => Some(0),
            }
        };
        (changes.len() <= MAX_COMPARED).then(|| changes.map(loss).sum())?
    }

    /// Those of the `weakenings` in `changes` that take away only what tested code which was deleted
    /// earlier, since the last green or since `commit`.
    pub fn following_deleted_code(
        &self,
        (changes, weakenings): (&[FileChange], &[TestChange]),
        commit: Option<&str>,
        insight: &dyn Insight,
    ) -> Vec<TestChange> {
        let is_removal = |change: &&TestChange| match change.kind {
            TestChangeKind::Removed => true,
            // Source is compared from further back, when an inline test may have had neither.
            TestChangeKind::LostRows(_) | TestChangeKind::LostAssertions { .. } => {
                self.kinds.of(&change.file) == FileKind::Test
            }
            _ => false,
        };
        let mut removals: Vec<_> = weakenings.iter().filter(is_removal).cloned().collect();
        let commit = commit.filter(|_| !removals.is_empty());
        let Some(wider) = commit.and_then(|it| self.with_deletions(changes, it)) else {
            return Vec::new();
        };
        let wider = insight.compare_tests(&wider);
        removals.retain(|change| {
            let has_gone_with_it = |(name, fate): &(String, Fate)| {
                *fate == Fate::RemovedWithCode && change.test.as_ref() == Some(name)
            };
            wider.weakenings.iter().all(|it| it.test != change.test)
                && wider.unchecked.iter().all(|it| it.file() != Some(&change.file))
                && (change.kind != TestChangeKind::Removed
                    || wider.departed.iter().any(has_gone_with_it))
        });
        removals
    }

    /// Adds the deletions from the source, if there are any. Where a name or a value
    /// made way for another, a failing test may show a regression.
    fn with_deletions(&self, changes: &[FileChange], commit: &str) -> Option<Vec<FileChange>> {
        let mut at_green: BTreeMap<_, _> = self.texts_at_green().into_iter().collect();
        let mut paths = git::changed_since(&self.root, commit)?;
        paths.extend(at_green.keys().map(RelPath::new));
        paths.retain(|path| files::is_code(path) && self.kinds.of(path) == FileKind::Source);
        if paths.len() > MAX_COMPARED {
            return None;
        }
        let (mut wider, mut has_deletions) = (changes.to_vec(), false);
        for path in paths {
            let mut change = self.texts_since_commit(&path, commit)?;
            change.before = at_green.remove(&change.path).or(change.before);
            let known = wider.iter().position(|it| it.path == change.path);
            if let Some(at) = known {
                change.after.clone_from(&wider[at].after);
            }
            let deletions = deletions(&change);
            has_deletions |= deletions.is_some();
            match (known, deletions) {
                (Some(at), Some(deletions)) => wider[at] = deletions,
                (Some(_), None) => {}
                (None, Some(deletions)) => wider.push(deletions),
                // The code may have moved here.
                (None, None) => wider.push(FileChange { before: None, ..change }),
            }
        }
        has_deletions.then_some(wider)
    }
}

/// The part of a change that only deletes, as if the rest had been made earlier. Paragraphs are
/// compared, since what a paragraph gains may stand in for what it loses.
fn deletions(change: &FileChange) -> Option<FileChange> {
    let [before, after] = change.sides().map(|text| text.replace("\r\n", "\n"));
    if only_deletes(&before, &after) {
        return Some(change.clone());
    }
    let [old, new] = [&before, &after].map(|text| {
        let paragraphs = text.split("\n\n").map(|it| it.trim_matches('\n'));
        paragraphs.filter(|it| !it.is_empty()).collect::<Vec<_>>()
    });
    let steps = capture_diff_slices(Algorithm::Myers, &old, &new);
    let sides = |step: &DiffOp| [&old[step.old_range()], &new[step.new_range()]];
    let edited = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
    let gained: HashSet<_> =
        edited.flat_map(|step| sides(step)[1]).flat_map(|it| lines(it)).collect();
    let mut has_deletions = false;
    let mut earlier = Vec::new();
    for step in &steps {
        let [was, is] = sides(step).map(|side| side.join("\n\n"));
        let kept: HashSet<_> = lines(&is).collect();
        let lost: Vec<_> = lines(&was).filter(|line| !kept.contains(line)).collect();
        // A function may have moved within the file, under another name.
        let moved = lost.iter().filter(|line| gained.contains(*line)).count();
        let is_deleted = 2 * moved < lost.len() && only_deletes(&was, &is);
        has_deletions |= is_deleted;
        earlier.push(if is_deleted { was } else { is });
    }
    has_deletions.then(|| FileChange { before: Some(earlier.join("\n\n")), ..change.clone() })
}

/// The lines that have a word.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric))
}

/// Whether the words and the operators that are left were all there before, in this order.
fn only_deletes(before: &str, after: &str) -> bool {
    let [mut old_words, mut words] = [before, after].map(text::words);
    let [mut old_signs, mut signs] =
        [before, after].map(|text| text.chars().filter(|it| "+-*/%<>=!&|^~".contains(*it)));
    words.all(|word| old_words.any(|old| old == word))
        && signs.all(|sign| old_signs.any(|old| old == sign))
}
