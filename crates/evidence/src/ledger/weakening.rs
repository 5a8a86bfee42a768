//! Notices when an edit made the tests pass by running fewer of them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::report::Counts;
use greenlatch_model::syntax::{Fate, TestChangeKind, TestComparison};
use greenlatch_model::text;
use serde::{Deserialize, Serialize};

use super::failures::{Failure, base_name};
use super::test_list::{Earlier, TestList, TestLists};
use super::{Insight, Ledger, Moment};
use crate::{Checkout, Tree, git};

const MAX_WEAKENINGS: usize = 100;
const MAX_COMPARED: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Weakening {
    pub what: String,
    /// The test's base name and how many of that name ran before, where known.
    test: Option<(String, u32)>,
    /// The totals before, for a console that names no passing test.
    counts: Counts,
    since: Moment,
}

/// The edits made here since some moment, leaving out what a checkout or a pull brought.
struct Edits {
    /// Whether the ledger's memory reaches back that far.
    known: bool,
    /// Changed files that can hold or steer tests, with their texts where those can be had.
    files: BTreeMap<String, Option<FileChange>>,
    comparison: TestComparison,
}

/// Compares a run that reached its end, and covered its suite, with those before it.
pub(super) struct Review<'a> {
    pub checkout: &'a Checkout,
    pub suite: &'a Suite,
    pub tree: &'a Tree,
    pub insight: &'a dyn Insight,
    pub counts: Counts,
    /// The run counts no tests, so only the syntax can show that one is gone, or back.
    pub counts_packages: bool,
    /// The run left out packages that the changes can't affect.
    pub by_packages: bool,
    pub lists: &'a TestLists<'a>,
    pub edits: EditsCache,
}

#[derive(Default)]
pub(super) struct EditsCache(RefCell<Vec<(Moment, Rc<Edits>)>>);

impl Review<'_> {
    /// Updates the ledger's weakenings. `vanished` are the open failures that the run did not fail
    /// again, each with whether it seems to have passed. Returns what to mention to the user.
    pub fn apply(&self, ledger: &mut Ledger, vanished: &[(bool, Failure)]) -> Vec<String> {
        ledger.weakened.retain(|weakening| !self.is_restored(weakening));
        let before = ledger.last_full.clone();
        let counts = before.as_ref().map(|(_, counts)| *counts).unwrap_or_default();
        let mut found = Vec::new();
        for (seems_passed, failure) in vanished {
            found.extend(self.of_failure(failure, *seems_passed, counts));
        }
        let mut mentions = Vec::new();
        if let Some((since, counts)) = &before {
            match (&self.lists.now, &self.lists.earlier) {
                (Some(_), Earlier::Same) => {}
                (Some(now), Earlier::Other(earlier)) => {
                    self.by_names((now, earlier), since, *counts, &mut found, &mut mentions)
                }
                _ if self.by_packages || self.counts_packages || !found.is_empty() => {}
                _ => self.by_counts(since, *counts, &mut found, &mut mentions),
            }
        }
        for weakening in found {
            let name = |weakening: &Weakening| weakening.test.clone().map(|(name, _)| name);
            let is_new = ledger.weakened.iter().all(|known| name(known) != name(&weakening));
            if is_new && ledger.weakened.len() < MAX_WEAKENINGS {
                ledger.weakened.push(weakening);
            }
        }
        if self.counts_packages && ledger.weakened.iter().any(|it| it.counts.ran() > 0) {
            mentions.push("this run names no tests; `greenlatch run` shows which are back".into());
        }
        mentions
    }

    fn now(&self, name: &str) -> Option<(u32, u32)> {
        self.lists.now.as_ref().map(|list| list.get(name).copied().unwrap_or_default())
    }

    fn is_restored(&self, weakening: &Weakening) -> bool {
        let by_counts = self.counts.ran() >= weakening.counts.ran()
            && self.counts.skipped <= weakening.counts.skipped;
        let edits = self.edits_since(&weakening.since);
        let Some((name, ran_before)) = &weakening.test else {
            return by_counts || !edits.reach_tests(self.checkout);
        };
        match self.now(name) {
            Some((ran, skipped)) => {
                ran >= *ran_before
                    || (skipped == 0 && edits.excuse(name))
                    || !edits.reach(name, self.checkout)
            }
            None => (by_counts && !edits.condemn(name)) || !edits.reach(name, self.checkout),
        }
    }

    fn of_failure(
        &self,
        failure: &Failure,
        seems_passed: bool,
        counts: Counts,
    ) -> Option<Weakening> {
        // The syntax knows a Go subtest only by its parent.
        let is_subtest = failure.full_name.ends_with(&format!("/{}", failure.name));
        let parent =
            failure.full_name.split('/').next().filter(|_| self.counts_packages && is_subtest);
        let (name, since) = (base_name(parent.unwrap_or(&failure.name)), &failure.origin.moment);
        let ran_before = self.lists.ran_before(name).unwrap_or(1);
        let more_skipped = self.counts.skipped > counts.skipped;
        let (is_missing, is_skipped) = match self.now(name) {
            Some((ran, skipped)) => (ran < ran_before, skipped > 0),
            None => (!seems_passed, more_skipped),
        };
        if !is_missing && self.lists.now.is_some() {
            return None;
        }
        let edits = self.edits_since(since);
        let is_renamed_unseen = || {
            !edits.are_understood()
                && self.counts.ran() >= failure.origin.ran
                && failure.origin.full
        };
        let is_innocent = !is_skipped && (edits.excuse(name) || is_renamed_unseen());
        let is_guilty = if is_missing {
            edits.reach(name, self.checkout) && !is_innocent
        } else {
            edits.condemn(name)
        };
        let fate = if is_skipped { "is now skipped" } else { "is gone" };
        let ran = if self.counts_packages { 0 } else { counts.ran().max(failure.origin.ran) };
        is_guilty.then(|| Weakening {
            what: format!("`{}` was failing and {fate}", text::one_line(&failure.name, 120)),
            test: Some((name.to_owned(), ran_before)),
            counts: Counts { passed: ran, failed: 0, skipped: counts.skipped },
            since: since.clone(),
        })
    }

    fn by_names(
        &self,
        (now, earlier): (&TestList<&str>, &TestList<String>),
        since: &Moment,
        counts: Counts,
        found: &mut Vec<Weakening>,
        mentions: &mut Vec<String>,
    ) {
        let lost = earlier.iter().filter_map(|(name, &(ran_before, skipped_before))| {
            let (ran, skipped) = now.get(name.as_str()).copied().unwrap_or_default();
            (ran < ran_before).then_some((name.as_str(), (ran_before, skipped > skipped_before)))
        });
        let (mut environment, mut removed) = (Vec::new(), Vec::new());
        for (name, (ran_before, is_skipped)) in lost.collect::<BTreeMap<_, _>>() {
            let edits = self.edits_since(since);
            let is_hidden = edits.fate(name).is_none() && edits.condemn(name);
            let is_looked_into = found.len() + environment.len() < MAX_COMPARED;
            if is_hidden || (is_skipped && is_looked_into && edits.reach(name, self.checkout)) {
                let what = format!("`{}` ran before and is now skipped", text::one_line(name, 120));
                let test = Some((name.to_owned(), ran_before));
                found.push(Weakening { what, test, counts, since: since.clone() });
            } else if is_skipped {
                environment.push(name);
            } else if !self.by_packages
                && edits.fate(name) != Some(Fate::Survives)
                && edits.reach_tests(self.checkout)
            {
                removed.push(name);
            }
        }
        for (what, names) in
            [("newly skipped, not through an edit of the tests", environment), ("removed", removed)]
        {
            if !names.is_empty() {
                mentions.push(format!("{what}: {}", text::list(&names, 5)));
            }
        }
    }

    fn by_counts(
        &self,
        since: &Moment,
        before: Counts,
        found: &mut Vec<Weakening>,
        mentions: &mut Vec<String>,
    ) {
        let fewer = before.ran().saturating_sub(self.counts.ran());
        let more_skipped = self.counts.skipped.saturating_sub(before.skipped);
        if fewer == 0 && more_skipped == 0 {
            return;
        }
        let edits = self.edits_since(since);
        let skipped = text::counted(more_skipped, "more test");
        let is_edited = edits.reach_tests(self.checkout);
        if more_skipped > 0 && is_edited && (fewer > 0 || !edits.comparison.weakenings.is_empty()) {
            let what = format!("the run skips {skipped} than before");
            found.push(Weakening { what, test: None, counts: before, since: since.clone() });
        } else if more_skipped > 0 {
            mentions.push(format!("{skipped} skipped than before"));
        } else if is_edited {
            mentions.push(format!("{} fewer than before", text::counted(fewer, "test")));
        }
    }

    fn edits_since(&self, since: &Moment) -> Rc<Edits> {
        let mut cache = self.edits.0.borrow_mut();
        if let Some((_, edits)) = cache.iter().find(|(moment, _)| moment == since) {
            return edits.clone();
        }
        let changes = self.tree.changes_for(self.suite, &since.mark);
        let brought = git::brought_since(&self.checkout.root, &since.position);
        let kind = |path: &str| self.checkout.kinds.of(path);
        let matters = |path: &str| kind(path) != FileKind::Other || files::is_runner_config(path);
        let own = changes
            .iter()
            .flatten()
            .filter(|change| matters(&change.path) && !brought.contains(&change.path));
        let commit = since.position.commit.as_deref();
        let files: BTreeMap<_, _> = (own.enumerate())
            .map(|(rank, change)| {
                let texts = (rank < MAX_COMPARED).then(|| self.checkout.texts(change, commit));
                (change.path.clone(), texts.flatten())
            })
            .collect();
        let texts: Vec<_> = files.values().flatten().cloned().collect();
        let known = changes.is_some() || !brought.is_empty();
        let edits = Rc::new(Edits { known, files, comparison: self.insight.compare_tests(&texts) });
        cache.push((since.clone(), edits.clone()));
        edits
    }
}

impl Edits {
    fn fate(&self, name: &str) -> Option<Fate> {
        let departed =
            self.comparison.departed.iter().find(|(departed, _)| is_same(departed, name));
        departed.map(|(_, fate)| *fate)
    }

    /// The syntax shows that the test lives on, or went with its code.
    fn excuse(&self, name: &str) -> bool {
        matches!(self.fate(name), Some(Fate::Survives | Fate::RemovedWithCode))
    }

    /// The syntax shows that the test was removed or put out of action.
    fn condemn(&self, name: &str) -> bool {
        let is_about_it = |test: &String| is_same(test, name);
        let mut changes = self.comparison.weakenings.iter();
        self.fate(name) == Some(Fate::Removed)
            || changes.any(|change| {
                change.test.as_ref().is_some_and(is_about_it)
                    && matches!(change.kind, TestChangeKind::Skipped(_))
            })
    }

    fn are_understood(&self) -> bool {
        let comparison = &self.comparison;
        !(comparison.departed.is_empty() && comparison.weakenings.is_empty())
    }

    /// Whether any edit can have changed which tests run.
    fn reach_tests(&self, checkout: &Checkout) -> bool {
        let steers = |path: &String| {
            checkout.kinds.of(path) == FileKind::Test || files::is_runner_config(path)
        };
        !self.known || self.are_understood() || self.files.keys().any(steers)
    }

    /// Whether an edit can have changed whether this test runs.
    fn reach(&self, name: &str, checkout: &Checkout) -> bool {
        let leaf = name.rsplit(['/', ':']).next().unwrap_or(name);
        let reaches = |(path, texts): (&String, &Option<FileChange>)| {
            let sides = texts.iter().flat_map(|texts| [&texts.before, &texts.after]).flatten();
            let is_test_file = checkout.kinds.of(path) == FileKind::Test;
            let only_adds_tests = || {
                let added = self.comparison.new_or_changed.iter().any(|(file, _)| file == path);
                added && !self.are_understood()
            };
            files::is_runner_config(path)
                || sides.clone().any(|text| text.contains(leaf))
                || (is_test_file && !only_adds_tests())
        };
        !self.known || self.condemn(name) || self.files.iter().any(reaches)
    }
}

/// A runner may add groups before the name in the source, or a subtest's name after it.
fn is_same(in_source: &str, reported: &str) -> bool {
    let is_boundary = |c: char| !c.is_alphanumeric() && c != '_';
    in_source == reported
        || reported.strip_suffix(in_source).is_some_and(|groups| groups.ends_with(is_boundary))
        || reported.strip_prefix(in_source).is_some_and(|subtest| subtest.starts_with(['/', '(']))
}
