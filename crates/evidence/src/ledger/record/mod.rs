//! Enters a finished run in its suite's ledger, and then in `test.json`.

mod comparison;

use anyhow::Result;
use greenlatch_model::config::Suite;
use greenlatch_model::globs::Globs;
use greenlatch_model::report::{Counts, Outcome};
use greenlatch_model::run::{Fingerprint, Run, Scope};
use greenlatch_model::verdict::{Trouble, Verdict};
use greenlatch_model::{RelPath, Timestamp, text};
use indexmap::IndexSet;

use super::analysis::{Edits, Memo};
use super::failures::{self, Failure, Moment, Origin, Showing, base_name};
use super::results::ContentResults;
use super::state::{LEDGER, LastRun, Ledger, definition_key, file_name, lost_marker};
use super::wording::{journal_entry, make_storable};
use super::{Recorded, RunContext, Timing, test_json};
use crate::journal::{Happening, RunEntry};
use crate::store::{self, Locked, PATIENT};
use crate::{Checkout, git, secrets};

const MAX_CONTENTS: usize = 32;
const MAX_SEEN_RED: usize = 500;
const MAX_NAMES: usize = 50;
const MAX_SUITE_FILES: usize = 3000;

#[derive(Default)]
struct Analysis {
    edits: Memo<Moment, Edits>,
    /// The packages that changes to some files can affect.
    packages: Memo<Vec<RelPath>, Option<Vec<String>>>,
}

impl Analysis {
    fn is_complete(&self) -> bool {
        self.edits.is_complete() && self.packages.is_complete()
    }
}

struct Recorder<'a> {
    checkout: &'a Checkout,
    locked: Locked<'a>,
    context: &'a RunContext<'a>,
    analysis: &'a Analysis,
    ledger: Ledger,
    origin: Origin,
    milliseconds: Option<u64>,
    /// The names of the known failures that have not expired.
    excused: &'a [String],
}

impl Checkout {
    /// Records a run. Its text is masked and bounded in place, and its scope may widen.
    pub fn record(&self, run: &mut Run, context: &RunContext<'_>) -> Result<Recorded> {
        secrets::look_in(&self.root.join(&context.suite.dir));
        secrets::recall(&self.store, &run.report);
        make_storable(run);
        self.try_record(run, context).inspect_err(|_| self.mark_lost(context.suite))
    }

    pub(super) fn mark_lost(&self, suite: &Suite) {
        let _ = self.store.open_for_append(&lost_marker(suite));
    }

    fn try_record(&self, run: &mut Run, context: &RunContext<'_>) -> Result<Recorded> {
        let RunContext { suite, timing, tree, insight, .. } = *context;
        self.ensure_recordable(suite)?;
        let milliseconds = timing.milliseconds(run);
        let overtaken_by = self.overtaken_by(suite, timing, tree);
        let rewritten = self.rewritten(suite, timing, tree);
        let position = git::position(&self.root);
        let follows_deletion = run.report.counts.failed > 0
            && overtaken_by.is_empty()
            && self.has_only_lost_code(suite, run, tree, &position);
        let origin = Origin {
            sequence: 0,
            time: timing.finished(),
            moment: Moment { mark: tree.mark().clone(), position },
            command: store::key(&run.command),
            format: run.report.format.clone(),
            ran: run.report.counts.ran(),
            full: run.target.scope == Scope::Full,
            conditions: run.conditions.clone(),
            follows_deletion,
        };
        let excused = &suite.excused_at(Timestamp::now());
        let (scope, mut analysis) = (run.target.scope.clone(), Analysis::default());
        loop {
            let locked = self.store.lock(PATIENT)?;
            let mut ledger = self.ledger(suite).unwrap_or_default();
            ledger.sequence += 1;
            let origin = Origin { sequence: ledger.sequence, ..origin.clone() };
            let recorder = Recorder {
                checkout: self,
                locked,
                context,
                analysis: &analysis,
                ledger,
                origin,
                milliseconds,
                excused,
            };
            if let Some(recorded) = recorder.record(run, overtaken_by.clone(), &rewritten)? {
                return Ok(recorded);
            }
            analysis.edits.complete(|since| Edits::since(since, self, suite, tree, insight));
            analysis.packages.complete(|paths| insight.affected_packages(suite, paths));
            run.target.scope = scope.clone();
        }
    }
}

impl Recorder<'_> {
    /// Returns `None`, with nothing written, if the analysis lacks an answer.
    fn record(
        mut self,
        run: &mut Run,
        mut overtaken_by: Vec<RelPath>,
        rewritten: &[RelPath],
    ) -> Result<Option<Recorded>> {
        let RunContext { suite, timing, foreign, .. } = *self.context;
        if overtaken_by.is_empty() {
            let is_habit = |path: &&RelPath| self.ledger.rewritten.contains(&store::key(path));
            overtaken_by.extend(rewritten.iter().filter(|path| !is_habit(path)).cloned());
        }
        self.ledger.rewritten = rewritten.iter().map(|path| store::key(path)).collect();
        let was_lost = self.checkout.has_lost_a_run(suite);
        if was_lost {
            // The lost run may have failed on any content.
            for results in &mut self.ledger.by_content {
                (results.full_pass, results.places) = (None, Vec::new());
                results.packages.clear();
            }
        }
        let flaky = self.enter(run, &overtaken_by)?;
        let Self { checkout, locked, context, analysis, ledger, origin, milliseconds, .. } = self;
        if !analysis.is_complete() {
            return Ok(None);
        }
        checkout.save(&locked, suite, &ledger)?;
        locked.flush(&file_name(suite, LEDGER))?;
        if was_lost && timing.follows_the_loss(suite) {
            locked.remove(&lost_marker(suite))?;
        }
        let is_fresh = overtaken_by.is_empty();
        match foreign {
            Some(foreign) => foreign.acknowledge(&locked)?,
            None => test_json::write_finished(&locked, run, context, origin.time, is_fresh)?,
        }
        let recorded = Recorded { outcome: run.report.outcome(run.exit_code), overtaken_by };
        let entry = journal_entry(run, suite, &recorded, &origin, flaky);
        locked.note(Happening::Run(RunEntry { milliseconds, ..entry }));
        if ledger.sequence % 32 == 1 {
            locked.remove_old_drafts();
            locked.trim("suites", MAX_SUITE_FILES, u64::MAX);
        }
        Ok(Some(recorded))
    }

    /// Returns the tests that turned out flaky.
    fn enter(&mut self, run: &mut Run, overtaken_by: &[RelPath]) -> Result<Vec<String>> {
        let RunContext { suite, timing, tree, .. } = *self.context;
        self.ledger.weigh_status(suite, run);
        let failed = failures::of_run(run, &self.origin);
        self.end_running(run);
        let is_fresh = overtaken_by.is_empty();
        let were_open = self.ledger.open.clone();
        let flaky = if is_fresh { self.enter_fresh(run, &failed)? } else { Vec::new() };

        let unknown = failed.into_iter().filter(|failure| !failure.is_among(self.excused));
        let unknown: Vec<_> = unknown.collect();
        let ledger = &mut self.ledger;
        ledger.count_flaky(&flaky, self.origin.time);
        ledger.note_retried(run);
        failures::merge(&mut ledger.open, &unknown);
        ledger.note_closed(&were_open, &self.origin);
        if !unknown.is_empty() {
            ledger.last_failed = Some(self.origin.time);
        }
        for name in unknown.iter().filter(|one| one.is_test()).map(|one| base_name(&one.name)) {
            ledger.seen_red.retain(|seen| seen != name);
            ledger.seen_red.push(name.to_owned());
        }
        ledger.seen_red.drain(..ledger.seen_red.len().saturating_sub(MAX_SEEN_RED));
        let is_superseded =
            ledger.last.as_ref().is_some_and(|last| last.finished > timing.started());
        if is_fresh || !is_superseded {
            ledger.last = Some(LastRun {
                mark: tree.mark().clone(),
                command: run.command.clone(),
                counts: run.report.counts,
                finished: self.origin.time,
                overtaken_by: overtaken_by.iter().take(MAX_NAMES).cloned().collect(),
            });
        }
        Ok(flaky)
    }

    /// Takes this run off the running ones, and enters those that were killed as such.
    fn end_running(&mut self, run: &Run) {
        let Ledger { running, by_content, .. } = &mut self.ledger;
        if let Timing::Watched(start) = self.context.timing {
            running.retain(|other| other.id != start.id);
        }
        let says_nothing = run.partly_seen && run.report.outcome(run.exit_code) != Outcome::Failed;
        for killed in
            running.extract_if(.., |other| !says_nothing && !other.is_alive(&self.checkout.store))
        {
            let same = by_content.iter_mut().find(|one| one.fingerprint == killed.fingerprint);
            if let Some(results) = same.filter(|_| killed.is_full) {
                results.full_pass = None;
                results.trouble = Some(Trouble::Killed);
            }
        }
    }

    fn enter_fresh(&mut self, run: &mut Run, failed: &[Failure]) -> Result<Vec<String>> {
        let RunContext { suite, timing, tree, .. } = *self.context;
        let mut results = self.take_results(tree.fingerprint(suite), run, failed);
        let was_green = results.reason(self.excused).verdict() == Verdict::Green;
        let by_packages = self.covers_the_changes(run, &results);
        if by_packages {
            run.target.scope = Scope::Full;
        }

        let modules = (!by_packages).then(|| self.compare_modules(run, failed)).flatten();

        let Ledger { open, left_out, .. } = &mut self.ledger;
        let showing = Showing::new(run, results.failures.iter().chain(&*open).chain(&*left_out));
        let is_earlier = |failure: &Failure| timing.follows(suite, &failure.origin);
        let fails_again = |old: &Failure| failed.iter().any(|new| new.name == old.name);
        left_out.retain(|old| !(fails_again(old) || (is_earlier(old) && showing.closes(old))));
        let closed =
            results.failures.extract_if(.., |one| is_earlier(one) && showing.closes_unchanged(one));
        let closed: Vec<_> = closed.filter(|one| showing.shows_flaky(one)).collect();
        let retried = run.report.tests.iter().filter(|test| test.flaky);
        let flaky: IndexSet<_> = (closed.into_iter().map(|failure| failure.full_name))
            .chain(retried.map(|test| text::one_line(&test.full_name, 200)))
            .take(MAX_NAMES)
            .collect();
        let flaky = Vec::from_iter(flaky);
        results.flaky.retain(|name| !flaky.contains(name));
        results.flaky.splice(..0, flaky.iter().cloned());
        results.flaky.truncate(MAX_NAMES);
        failures::merge(&mut results.failures, failed);

        let reached_end = reached_its_end(run, failed);
        let known = self.excused;
        let is_known = |failure: &Failure| failure.is_among(known);
        let excused =
            (reached_end && !failed.is_empty() && failed.iter().all(is_known)).then_some(failed);
        let had_run_in_full = results.ran_in_full;
        results.add(run, excused, self.origin.time);
        if run.target.scope == Scope::Full {
            results.milliseconds = self.milliseconds;
        }
        // A full pass that skipped the test has not shown it passing among the others.
        let is_full_pass = run.target.scope == Scope::Full && results.full_pass.is_some();
        results.failed_in_full.take_if(|_| is_full_pass && results.failures.iter().all(is_known));
        results.take_back_pass(run, &Vec::from_iter(failed.iter().filter(|it| !is_known(it))));
        // A run that gave up at one failure may hide others.
        let is_shorter = |(_, whole): &(_, Counts)| run.report.counts.ran() < whole.ran();
        let gave_up = run.fail_fast && !failed.is_empty();
        if gave_up && self.ledger.last_full.as_ref().is_some_and(is_shorter) {
            results.ran_in_full = had_run_in_full;
        }
        if reached_end && run.target.scope == Scope::Full {
            let vanished =
                self.ledger.open.extract_if(.., |old| is_earlier(old) && !fails_again(old));
            let vanished: Vec<_> = vanished.collect();
            let is_hidden =
                |old: &&Failure| showing.is_too_lax_for(old) && seems_passed(&showing, run, old);
            self.ledger.left_out.splice(..0, vanished.iter().filter(is_hidden).cloned());
            // Work that was given up, test and all, leaves no failure to account for.
            let green = self.ledger.last_green_for(suite);
            let was_given_up = |old: &Failure| {
                green.is_some_and(|green| tree.has_been_at(&green.mark, &old.origin.moment.mark))
            };
            let tests = vanished.into_iter().filter(|old| old.is_test() && !was_given_up(old));
            let vanished: Vec<_> =
                tests.map(|old| (seems_passed(&showing, run, &old), old)).collect();
            self.review(run, &vanished, modules, was_green, &mut results)?;
        } else {
            self.ledger.open.retain(|old| !(is_earlier(old) && showing.closes(old)));
        }

        if self.analysis.is_complete() {
            self.ledger.keep_names(
                &self.locked,
                (suite, &results.fingerprint),
                run,
                reached_end,
            )?;
        }
        let is_green = results.reason(self.excused).verdict() == Verdict::Green;
        if is_green && self.analysis.is_complete() {
            results.first_green.get_or_insert(self.origin.time);
            self.ledger.last_green = Some((self.origin.moment.clone(), definition_key(suite)));
            let inputs = Globs::new(&suite.paths);
            self.checkout.forget_edits(&self.locked, |path| inputs.admits(path))?;
        }
        let by_content = &mut self.ledger.by_content;
        if let Some(began_on) = self.checkout.without_new_output(suite, timing, tree) {
            by_content.retain(|other| other.fingerprint != *began_on);
            by_content.push(ContentResults { fingerprint: began_on.clone(), ..results.clone() });
        }
        by_content.drain(..by_content.len().saturating_sub(MAX_CONTENTS - 1));
        // Of old contents it is enough to know that they were red.
        for old in by_content.iter_mut().rev().skip(2) {
            failures::condense(&mut old.failures);
            old.places.truncate(MAX_NAMES);
        }
        by_content.push(results);
        Ok(flaky)
    }

    /// What is known of the content that the run left. A run that writes a log ends on other content
    /// than it began on, yet it tested the same code: neither side may forget the other's failures.
    fn take_results(
        &mut self,
        fingerprint: Fingerprint,
        run: &Run,
        failed: &[Failure],
    ) -> ContentResults {
        let RunContext { suite, timing, tree, .. } = *self.context;
        let by_content = &mut self.ledger.by_content;
        let known = by_content.extract_if(.., |results| results.fingerprint == fingerprint).next();
        let mut results = known.unwrap_or(ContentResults { fingerprint, ..Default::default() });
        let began_on = timing.began_on(suite);
        if let Some(before) = by_content.iter_mut().find(|one| Some(&one.fingerprint) == began_on) {
            if self.checkout.wrote_only_output(suite, timing, tree) {
                failures::merge(&mut results.failures, &before.failures);
                let ContentResults { fingerprint, failures, .. } = results;
                results = ContentResults { fingerprint, failures, ..before.clone() };
            }
            failures::merge(&mut before.failures, failed);
            if run.report.outcome(run.exit_code) != Outcome::Passed {
                before.add(run, None, self.origin.time);
                let unknown = failed.iter().filter(|it| !it.is_among(self.excused));
                before.take_back_pass(run, &Vec::from_iter(unknown));
            }
        }
        results
    }
}

/// In a run that names only its failures, an earlier one has passed unless fewer tests ran.
fn seems_passed(showing: &Showing<'_>, run: &Run, failure: &Failure) -> bool {
    showing.passes(failure)
        || run.report.counts_packages
        || (!run.report.names_passes() && run.report.counts.ran() >= failure.origin.ran)
}

/// Whether every test that the command selects had its turn.
fn reached_its_end(run: &Run, failed: &[Failure]) -> bool {
    let report = &run.report;
    let gave_up = !failed.is_empty() && (run.fail_fast || run.partly_seen);
    let was_ended =
        report.cut_short(run.exit_code).is_some() || matches!(run.exit_code, Some(129..=192));
    let all_loaded = report.counts.passed > 0 && failed.iter().all(Failure::is_test);
    all_loaded && !gave_up && !was_ended && report.other_code.is_none()
}
