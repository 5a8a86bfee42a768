//! Sets a run beside the suite's earlier ones: what it lacks, and what it may leave out.

use anyhow::Result;
use greenlatch_model::report::{Counts, Outcome};
use greenlatch_model::run::{Run, Scope};
use greenlatch_model::text;

use super::{MAX_NAMES, Recorder, reached_its_end};
use crate::ledger::RunContext;
use crate::ledger::failures::{Failure, base_name};
use crate::ledger::modules::{MODULES, Modules};
use crate::ledger::results::ContentResults;
use crate::ledger::state::{Ledger, file_name};
use crate::ledger::test_list::{TEST_LIST, TestLists};
use crate::ledger::weakening::Review;

impl Recorder<'_> {
    /// Whether the packages that passed are all that the changes since the last green can affect.
    pub(super) fn covers_the_changes(&self, run: &Run, results: &ContentResults) -> bool {
        let RunContext { suite, tree, .. } = *self.context;
        let Scope::Packages(packages) = &run.target.scope else { return false };
        let affected = || {
            let changes = tree.changes_for(suite, &self.ledger.last_green_for(suite)?.mark)?;
            let paths: Vec<_> = changes.into_iter().map(|change| change.path).collect();
            (!paths.is_empty()).then(|| self.analysis.packages.get(&paths).as_ref())?
        };
        let has_passed = |name: &String| packages.contains(name) || results.packages.contains(name);
        suite.is_green_by_packages()
            && run.report.outcome(run.exit_code) == Outcome::Passed
            && affected().is_some_and(|affected| affected.iter().all(has_passed))
    }

    /// Gives the modules of the last full run and of this one, which is partial if it lacks some.
    pub(super) fn compare_modules(
        &self,
        run: &mut Run,
        failed: &[Failure],
    ) -> Option<[Modules; 2]> {
        if run.target.scope != Scope::Full || !reached_its_end(run, failed) {
            return None;
        }
        let earlier = self.checkout.store.read_or_default(&file_name(self.context.suite, MODULES));
        let now = Modules::of(run);
        if let Some((since, counts)) = &self.ledger.last_full {
            let mut lacking =
                now.lacking(run, (&earlier, *counts), || self.analysis.edits.get(since));
            // A failing test that an edit took away is a weakening, which says more.
            let is_edited =
                |old: &Failure| self.analysis.edits.get(since).reach(base_name(&old.name));
            lacking.retain(|name| {
                !self.ledger.open.iter().any(|old| old.module == **name && is_edited(old))
            });
            if !lacking.is_empty() {
                let cause =
                    format!("it lacks {}, which the last full run had", text::list(&lacking, 3));
                run.target.scope = Scope::Partial(cause);
            } else if let Some(cause) =
                now.shortfall(run, (&earlier, *counts), || self.analysis.edits.get(since))
            {
                run.target.scope = Scope::Partial(cause);
            }
        }
        Some([earlier, now])
    }

    /// With no `modules`, the run left out packages that the changes can't affect.
    pub(super) fn review(
        &mut self,
        run: &Run,
        vanished: &[(bool, Failure)],
        modules: Option<[Modules; 2]>,
        was_green: bool,
        results: &mut ContentResults,
    ) -> Result<()> {
        let file = file_name(self.context.suite, TEST_LIST);
        let lists = TestLists::read(&self.locked, &file, &run.report)?;
        let (counts_packages, edits) = (run.report.counts_packages, &self.analysis.edits);
        let counts = if counts_packages { Counts::default() } else { run.report.counts };
        let (suite, by_packages) = (self.context.suite, modules.is_none());
        let is_repeat = modules.as_ref().is_some_and(|[earlier, now]| now.is_like(earlier));
        let review = Review {
            counts,
            counts_packages,
            by_packages,
            is_repeat,
            was_green,
            lists: &lists,
            edits,
        };
        let Ledger { left_out, lost, last_full, .. } = &mut self.ledger;
        for (_, old) in vanished.iter().filter(|(seems_passed, _)| !seems_passed) {
            if review
                .leaves_out(old, suite.name.is_empty() && old.origin.command != self.origin.command)
            {
                left_out.insert(0, old.clone());
            }
        }
        left_out.truncate(MAX_NAMES);
        lost.retain(|(name, _)| !review.has_run(name));
        let newly_lost = last_full.iter().flat_map(|before| review.lost(before));
        lost.splice(..0, newly_lost.map(|name| (name, self.origin.time)));
        lost.truncate(MAX_NAMES);
        let Ledger { weakened, last_full, skipped, .. } = &mut self.ledger;
        let news = review.apply(weakened, last_full, vanished);
        review.update_mentions(&mut results.mentions, skipped, news, last_full);
        results.weakened = self.ledger.weakened.iter().map(|one| one.what.clone()).collect();
        if by_packages || counts_packages || !self.analysis.is_complete() {
            return Ok(());
        }
        self.ledger.last_full = Some((self.origin.moment.clone(), run.report.counts));
        if let Some([_, now]) = modules.filter(|[earlier, now]| earlier != now) {
            self.locked.write(&file_name(suite, MODULES), &now)?;
        }
        lists.save(&self.locked, &file)
    }
}
