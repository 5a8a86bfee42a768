//! Notices when an edit made the tests pass by running fewer of them.

use std::collections::BTreeMap;

use greenlatch_model::report::Counts;
use greenlatch_model::syntax::Fate;
use greenlatch_model::text::{self, Names};
use greenlatch_model::verdict::{Mention, Weakening};
use serde::{Deserialize, Serialize};

use super::analysis::{Edits, MAX_COMPARED, Memo};
use super::failures::{Failure, Moment, base_name};
use super::test_list::{Earlier, TestList, TestLists};

const MAX_WEAKENINGS: usize = 100;

/// A weakening that holds until its test is restored, with what it takes to tell that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct OpenWeakening {
    pub what: Weakening,
    /// The test's base name and how many of that name ran before, where known.
    test: Option<(String, u32)>,
    /// The totals before, for a console that names no passing test.
    counts: Counts,
    since: Moment,
}

/// Compares a run that reached its end, and covered its suite, with those before it.
pub(super) struct Review<'a> {
    pub counts: Counts,
    /// The run counts no tests, so only the syntax can show that one is gone, or back.
    pub counts_packages: bool,
    /// The run left out packages that the changes can't affect.
    pub by_packages: bool,
    /// The last full run was made by the same command.
    pub is_repeat: bool,
    /// This very content has been green before, so the edits since then were taken back.
    pub was_green: bool,
    pub lists: &'a TestLists<'a>,
    pub edits: &'a Memo<Moment, Edits>,
}

/// What a run shows that the user should know.
#[derive(Default)]
pub(super) struct News {
    pub mentions: Vec<Mention>,
    /// The tests that only the surroundings can have skipped, and how many of each name ran before.
    pub skipped: Vec<(String, u32)>,
}

impl Review<'_> {
    /// Updates the `open` weakenings. `before` is the last full run, and `vanished` are the open
    /// failures that this one did not fail again, each with whether it seems to have passed.
    pub fn apply(
        &self,
        open: &mut Vec<OpenWeakening>,
        before: &Option<(Moment, Counts)>,
        vanished: &[(bool, Failure)],
    ) -> News {
        open.retain(|weakening| !self.is_restored(weakening));
        let counts = before.as_ref().map(|(_, counts)| *counts).unwrap_or_default();
        let mut found = Vec::new();
        for (seems_passed, failure) in vanished {
            found.extend(self.of_failure(failure, *seems_passed, counts));
        }
        let mut news = News::default();
        if let Some((since, counts)) = before {
            match (&self.lists.now, &self.lists.earlier) {
                (Some(_), Earlier::Same) => {}
                (Some(now), Earlier::Other(earlier)) => {
                    self.by_names((now, earlier), since, *counts, &mut found, &mut news)
                }
                _ if self.by_packages || self.counts_packages || !found.is_empty() => {}
                _ => self.by_counts(since, *counts, &mut found, &mut news.mentions),
            }
        }
        // Neither the syntax nor an earlier list need know a test that followed its code.
        // Nor a case that came from a file of data.
        let has_fewer_cases = |name: &str| {
            let ran = self.now(name).map(|(ran, _)| ran).filter(|ran| *ran > 0);
            ran.is_some() && ran < self.lists.ran_before(name)
        };
        let gone = vanished.iter().filter(|(passed, _)| !passed).filter_map(|(_, it)| {
            let name = base_name(&it.name);
            let is_lost_case =
                || has_fewer_cases(name) && self.edits.get(&it.origin.moment).leave_alone(name);
            if it.origin.follows_deletion {
                Some(name)
            } else {
                is_lost_case().then_some(it.name.as_str())
            }
        });
        let gone: Vec<_> = gone.collect();
        let is_told = news.mentions.iter().any(|it| matches!(it, Mention::Removed(_)));
        if !gone.is_empty() && !is_told && found.is_empty() {
            news.mentions.push(Mention::Removed(Names::new(&gone, 5)));
        }
        if self.was_green {
            open.clear();
            return news;
        }
        for weakening in found {
            let name = |weakening: &OpenWeakening| weakening.test.clone().map(|(name, _)| name);
            let is_new = open.iter().all(|known| name(known) != name(&weakening));
            if is_new && open.len() < MAX_WEAKENINGS {
                open.push(weakening);
            }
        }
        if self.counts_packages && open.iter().any(|it| it.counts.ran() > 0) {
            news.mentions.push(Mention::NamesNoTests);
        }
        news
    }

    /// Whether a failure's test has not run, though no edit took it away. Runs that are `unrelated`
    /// say nothing of each other's tests.
    pub fn leaves_out(&self, failure: &Failure, unrelated: bool) -> bool {
        let (name, edits) = (base_name(&failure.name), self.edits.get(&failure.origin.moment));
        (unrelated && !edits.excuse(name))
            || (self.now(name).is_none_or(|(ran, _)| ran == 0) && !edits.reach(name))
    }

    /// The tests that the same command no longer names, though no edit took them away.
    pub fn lost(&self, (since, counts): &(Moment, Counts)) -> Vec<String> {
        let (Some(now), Earlier::Other(earlier)) = (&self.lists.now, &self.lists.earlier) else {
            return Vec::new();
        };
        let total = |counts: &Counts| counts.ran().saturating_add(counts.skipped);
        if !self.is_repeat || self.by_packages || total(&self.counts) >= total(counts) {
            return Vec::new();
        }
        let gone =
            earlier.iter().filter(|(name, (ran, _))| *ran > 0 && !now.contains_key(&***name));
        let gone = gone.map(|(name, _)| name).take(MAX_WEAKENINGS);
        gone.filter(|name| !self.edits.get(since).reach(name)).cloned().collect()
    }

    pub fn has_run(&self, name: &str) -> bool {
        self.now(name).is_some_and(|(ran, _)| ran > 0)
    }

    /// How many tests of this name ran and were skipped, if the run names them.
    pub fn now(&self, name: &str) -> Option<(u32, u32)> {
        self.lists.now.as_ref().map(|list| list.get(name).copied().unwrap_or_default())
    }

    fn is_restored(&self, weakening: &OpenWeakening) -> bool {
        let by_counts = self.counts.ran() >= weakening.counts.ran()
            && self.counts.skipped <= weakening.counts.skipped;
        let edits = self.edits.get(&weakening.since);
        let Some((name, ran_before)) = &weakening.test else {
            return by_counts || !edits.reach_tests();
        };
        match self.now(name) {
            Some((ran, skipped)) => {
                ran >= *ran_before || (skipped == 0 && edits.excuse(name)) || !edits.reach(name)
            }
            None => (by_counts && !edits.condemn(name)) || !edits.reach(name),
        }
    }

    fn of_failure(
        &self,
        failure: &Failure,
        seems_passed: bool,
        counts: Counts,
    ) -> Option<OpenWeakening> {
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
        let edits = self.edits.get(since);
        let went_with_its_code = failure.origin.follows_deletion
            && !is_skipped
            && !edits.switch_tests_off()
            && !edits.bring_code_back;
        if went_with_its_code || edits.leave_to_others(name) {
            return None;
        }
        let is_renamed_unseen = || {
            !edits.are_understood()
                && self.counts.ran() >= failure.origin.ran
                && failure.origin.full
        };
        let fewer = failure.origin.ran.saturating_sub(self.counts.ran());
        // A title that no run has shown is computed, as in a loop, and may have stood for this one.
        let was_generated = || {
            let mut titles = edits.titles_gone_with_code(&failure.module);
            self.now(name).is_some()
                && edits.fate(name).is_none()
                && titles.any(|title| self.lists.ran_before(title).is_none_or(|ran| ran == 0))
        };
        let is_innocent = (!is_skipped
            && (edits.excuse(name) || is_renamed_unseen() || was_generated()))
            || (self.lists.now.is_none() && edits.spare(name, fewer));
        let is_guilty =
            if is_missing { edits.reach(name) && !is_innocent } else { edits.condemn(name) };
        let kind = if is_skipped { Weakening::FailureSkipped } else { Weakening::FailureGone };
        let ran = if self.counts_packages { 0 } else { counts.ran().max(failure.origin.ran) };
        is_guilty.then(|| OpenWeakening {
            what: kind(text::one_line(&failure.name, 120)),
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
        found: &mut Vec<OpenWeakening>,
        News { mentions, skipped: lasting }: &mut News,
    ) {
        let lost = earlier.iter().filter_map(|(name, &(ran_before, skipped_before))| {
            let (ran, skipped) = now.get(name.as_str()).copied().unwrap_or_default();
            (ran < ran_before).then_some((name.as_str(), (ran_before, skipped > skipped_before)))
        });
        // A module that skips itself as it loads is listed as one skipped test, in place of its own.
        let has_new_skip = now.iter().any(|(name, it)| it.1 > 0 && !earlier.contains_key(*name));
        let (mut skipped, mut environment, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        for (name, (ran_before, is_skipped)) in lost.collect::<BTreeMap<_, _>>() {
            let edits = self.edits.get(since);
            let is_hidden = edits.fate(name).is_none() && edits.condemn(name);
            let is_looked_into = found.len() + environment.len() < MAX_COMPARED;
            let is_skipped_by_edit = || is_skipped && is_looked_into && edits.reach(name);
            if found.iter().any(|it| it.test.as_ref().is_some_and(|(failed, _)| failed == name)) {
                continue;
            } else if edits.leave_to_others(name) {
                if is_skipped { &mut skipped } else { &mut removed }.push(name);
            } else if edits.skip_on_condition(name) {
                skipped.push(name);
            } else if is_hidden || is_skipped_by_edit() {
                let what = Weakening::Skipped(text::one_line(name, 120));
                let test = Some((name.to_owned(), ran_before));
                found.push(OpenWeakening { what, test, counts, since: since.clone() });
            } else if is_skipped || (has_new_skip && !self.by_packages && edits.leave_alone(name)) {
                environment.push(name);
                // A pull may bring a skip that is meant to stay.
                lasting.extend((!edits.has_moved).then(|| (name.to_owned(), ran_before)));
            } else if !self.by_packages
                && edits.fate(name) != Some(Fate::Survives)
                && edits.reach_tests()
            {
                removed.push(name);
            }
        }
        let names = |all: &[&str]| (!all.is_empty()).then(|| Names::new(all, 5));
        mentions.extend(names(&skipped).map(Mention::Skipped));
        mentions.extend(names(&environment).map(Mention::SkippedUnedited));
        mentions.extend(names(&removed).map(Mention::Removed));
    }

    fn by_counts(
        &self,
        since: &Moment,
        before: Counts,
        found: &mut Vec<OpenWeakening>,
        mentions: &mut Vec<Mention>,
    ) {
        let fewer = before.ran().saturating_sub(self.counts.ran());
        let more_skipped = self.counts.skipped.saturating_sub(before.skipped);
        if fewer == 0 && more_skipped == 0 {
            return;
        }
        let edits = self.edits.get(since);

        let is_edited = edits.reach_tests();
        let hides_old_tests = edits.switch_tests_off() || (fewer > 0 && edits.tests_let_go() == 0);
        if more_skipped > 0 && is_edited && hides_old_tests {
            let what = Weakening::MoreSkipped(more_skipped);
            found.push(OpenWeakening { what, test: None, counts: before, since: since.clone() });
        } else if more_skipped > 0 {
            mentions.push(Mention::MoreSkipped(more_skipped));
        } else if is_edited || (self.is_repeat && edits.leave_tests_alone()) {
            mentions.push(Mention::FewerTests(fewer));
        }
    }
}
