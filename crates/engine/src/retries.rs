//! A run that we start: the suite's `ready` command, the tests, and their `retries`.
//!
//! Failed tests are tried again before the run is recorded, so that it enters the ledger as one in
//! which they were flaky. Where they alone can't show that all is well, the whole command is repeated.

use std::time::Instant;

use anyhow::Result;
use greenlatch_evidence::ledger::{Timing, is_excused};
use greenlatch_model::config::Suite;
use greenlatch_model::report::{Report, TestCase, TestState};
use greenlatch_model::run::{Run, Scope, Target, Via};
use greenlatch_model::{Timestamp, text};
use greenlatch_reporters::launch::{Finished, Launch, Options};

use crate::readiness;
use crate::recording::{self, Ran};
use crate::workspace::Workspace;

/// Runs and records the command that `launch` makes, as often as it takes.
pub fn run<'w>(
    workspace: &'w Workspace,
    launch: &dyn Fn() -> Launch<'w>,
    options: Options,
    tell: &dyn Fn(&str),
) -> Result<Ran> {
    let (began, planned) = (Instant::now(), launch());
    if let Some(refused) = refuse_unready(workspace, &planned, tell) {
        return Ok(refused);
    }
    let suite = match planned.targets() {
        [only] => Some(workspace.suite_or_unnamed(only.suite.as_deref())),
        _ => None,
    };
    let Some(suite) = suite.filter(|suite| suite.retries > 0) else {
        return recording::launch(workspace, planned, time_left(&options, began));
    };
    let launch = &|| launch().past_failures();
    let mut retries = Retries { workspace, suite, launch, options, began, tell, used: 0 };
    loop {
        let mut watched =
            recording::watch(workspace, launch(), time_left(&retries.options, began), &[])?;
        let needs_whole_run = retries.try_failures(&mut watched.finished);
        let ran = recording::enter(watched);
        if !needs_whole_run || ran.fault.is_some() {
            return Ok(ran);
        }
        retries.used += 1;
        retries
            .announce(retries.used, "the whole command, as the failed tests alone would not tell");
    }
}

fn time_left(options: &Options, began: Instant) -> Options {
    let time_limit = options.time_limit.map(|limit| limit.saturating_sub(began.elapsed()));
    Options { time_limit, ..options.clone() }
}

/// Records that the command can't run here, if one of its suites is not ready.
fn refuse_unready(workspace: &Workspace, launch: &Launch<'_>, tell: &dyn Fn(&str)) -> Option<Ran> {
    let mut suites = readiness::needed_for(workspace, launch.targets()).into_iter();
    let (suite, why) = suites.find_map(|suite| Some((suite, readiness::ask(workspace, suite)?)))?;
    let target = Target { suite: Some(suite.name.clone()), scope: Scope::Full };
    let run = Run::reported(target, Report::unreadable(&why.cause), None);
    let mut run = Run { command: launch.command().to_owned(), via: Via::Run, ..run };
    workspace.rescan();
    let timing = Timing::Watched(recording::begin(workspace));
    let (recorded, fault) = match recording::record(workspace, &mut run, &timing) {
        Ok(recorded) => (vec![recorded], None),
        Err(fault) => {
            tell(&why.cause);
            (Vec::new(), Some(fault))
        }
    };
    let interrupted = why.interrupted_by.is_some();
    Some(Ran { exit_code: 1, interrupted, recorded, runs: vec![run], output: String::new(), fault })
}

struct Retries<'a, 'w> {
    workspace: &'w Workspace,
    suite: Suite,
    launch: &'a dyn Fn() -> Launch<'w>,
    options: Options,
    began: Instant,
    tell: &'a dyn Fn(&str),
    used: u8,
}

impl Retries<'_, '_> {
    /// Turns the failures that pass on a retry into flaky passes. Returns whether the whole command
    /// must run again instead.
    fn try_failures(&mut self, finished: &mut Finished) -> bool {
        let Finished { runs, exit_code, interrupted, timed_out: false, .. } = finished else {
            return false;
        };
        let [run] = &mut runs[..] else { return false };
        let excused = self.suite.excused_at(Timestamp::now());
        while !*interrupted && self.used < self.suite.retries {
            let open: Vec<_> = failed(&run.report).filter(|it| !is_excused(it, &excused)).collect();
            // A build error or a missed threshold is no test's bad luck.
            if open.is_empty() || !run.report.errors.is_empty() || run.report.is_by_status() {
                break;
            }
            // Twice in a row is no bad luck. It may need another test to fail, and would pass alone.
            let is_repeat = run.target.scope == Scope::Full
                && self.workspace.checkout.failed_in_last_full_run(&self.suite, &open);
            let narrowed =
                (self.tried_all(run) && !is_repeat).then(|| (self.launch)().narrowed_to(&open));
            let Some(narrowed) = narrowed.flatten() else { return true };
            let names: Vec<_> = open.iter().map(|test| &test.full_name).collect();
            self.announce(self.used + 1, &text::list(&names, 5));
            let Ok(retry) = narrowed.run(time_left(&self.options, self.began)) else { break };
            *interrupted = retry.interrupted;
            if retry.interrupted || retry.timed_out {
                break;
            }
            match &retry.runs[..] {
                [again] if settles(again, &open, &run.report) => mend(run, &again.report),
                _ => return true,
            }
            self.used += 1;
            *exit_code = run.exit_code.unwrap_or(*exit_code);
        }
        false
    }

    /// Whether the run gave each test its turn, as far as its results show.
    fn tried_all(&self, run: &Run) -> bool {
        let (counts, checkout) = (run.report.counts, &self.workspace.checkout);
        let is_shorter = run.target.scope == Scope::Full
            && checkout.size_of_last_full_run(&self.suite).is_some_and(|all| counts.ran() < all);
        is_whole(run) && !is_shorter
    }

    fn announce(&self, number: u8, what: &str) {
        (self.tell)(&format!("retry {number} of {}: {what}", self.suite.retries));
    }
}

fn failed(report: &Report) -> impl Iterator<Item = &TestCase> {
    report.tests.iter().filter(|test| test.state == TestState::Failed)
}

fn is_same(one: &TestCase, other: &TestCase) -> bool {
    (&one.module, &one.full_name) == (&other.module, &other.full_name)
}

/// Whether the run reached its end, and its named tests account for how it ended.
fn is_whole(run: &Run) -> bool {
    let report = &run.report;
    let is_status_explained = match report.counts.failed {
        0 => run.exit_code == Some(0),
        _ => matches!(run.exit_code, Some(0..=127)),
    };
    is_status_explained
        && !run.partly_seen
        && report.errors.is_empty()
        && report.cut_short(run.exit_code).is_none()
        && failed(report).count() as u64 == report.counts.failed
}

/// Whether a retry has a result for each of the `open` failures, and has no new ones.
fn settles(again: &Run, open: &[&TestCase], first: &Report) -> bool {
    let has_run = |test: &&TestCase| {
        let results = |report: &Report| {
            let own = report.tests.iter().filter(|other| is_same(test, other));
            own.filter(|other| other.state != TestState::Skipped).count()
        };
        results(&again.report) >= results(first)
    };
    is_whole(again)
        && open.iter().all(has_run)
        && failed(&again.report).all(|test| failed(first).any(|old| is_same(old, test)))
}

fn mend(run: &mut Run, again: &Report) {
    // A test that failed was traced only up to its failure.
    run.trace = None;
    let Report { tests, counts, .. } = &mut run.report;
    for test in tests.iter_mut().filter(|test| test.state == TestState::Failed) {
        let has = |state| again.tests.iter().any(|it| it.state == state && is_same(it, test));
        if has(TestState::Passed) && !has(TestState::Failed) {
            (test.state, test.message, test.flaky) = (TestState::Passed, None, true);
            (counts.passed, counts.failed) = (counts.passed + 1, counts.failed - 1);
        }
    }
    if counts.failed == 0 {
        run.exit_code = Some(0);
    }
}
