//! The accounting that all readers share.
//!
//! A reader tells the tally what it sees: a run's start, results, errors, a summary. The tally
//! holds announced tests against finished ones, tells a test's imitation of a summary from the
//! real one where the numbers allow, and never lets a pass take back a failure.

mod run;

use std::collections::HashSet;
use std::mem;

use greenlatch_model::Timestamp;
use greenlatch_model::report::{Counts, Report, RunError, TestCase, TestState};

use self::run::{Results, Run};
use super::merge::MAX_ERRORS;
use super::scan;

/// How many bytes of names and messages are kept. Past that, tests are only counted.
const CONSOLE_BUDGET: usize = 32 << 20;
const DOCUMENT_BUDGET: usize = 256 << 20;
/// The part of the budget that only failures may use.
const FAILURE_RESERVE: usize = 8 << 20;
const MAX_NESTED_RUNS: usize = 8;
/// How far back a search among recent results goes.
const RECENT: usize = 256;

/// Whose message the next lines belong to.
#[derive(Clone, Copy)]
enum Focus {
    Test(usize),
    Error(usize),
}

/// What one reader has found so far.
#[derive(Default)]
pub struct Tally {
    /// Everything but tests and counts.
    facts: Report,
    settled: Results,
    run: Run,
    /// Runs that had no summary yet when another began.
    suspended: Vec<Run>,
    retried: HashSet<String>,
    focus: Option<Focus>,
    budget: usize,
    recognised: bool,
    active: bool,
}

impl Tally {
    pub fn for_console() -> Self {
        Self { budget: CONSOLE_BUDGET, ..Self::default() }
    }

    pub fn for_document() -> Self {
        Self { budget: DOCUMENT_BUDGET, ..Self::default() }
    }

    /// The line at hand belongs to this format beyond doubt.
    pub fn recognise(&mut self) {
        (self.recognised, self.active) = (true, true);
    }

    /// A run's first line.
    pub fn begin(&mut self) {
        if self.is_open() && self.suspended.len() < MAX_NESTED_RUNS {
            self.suspended.push(mem::take(&mut self.run));
        } else {
            self.settle();
        }
        self.focus = None;
        self.open();
    }

    /// A line that only a run in progress prints.
    pub fn open(&mut self) {
        self.leave_closed_run();
        self.run.opened = true;
        self.recognise();
    }

    /// The run says how many tests it holds.
    pub fn announce(&mut self, tests: Option<u64>) {
        self.run.announced = tests;
    }

    /// A run's summary.
    pub fn close(&mut self, summary: Counts) {
        if let Some(earlier) = self.run.summary {
            let imitation = !self.run.is_closed()
                && self.run.is_accounted_for(summary)
                && (earlier.failed == 0 || summary.failed > 0);
            if !imitation {
                self.settle();
            }
        }
        self.run.summary = Some(summary);
        self.recognise();
        if self.run.is_closed() && !self.suspended.is_empty() {
            self.settle();
        }
    }

    /// The end of a run that has no summary but names every test.
    pub fn close_as_named(&mut self) {
        self.leave_closed_run();
        self.close(self.run.named.counts);
    }

    /// For runners whose every run has a first line: more has come since a passing summary and
    /// no new run has begun, so a test printed that summary.
    pub fn reopen(&mut self) {
        if self.run.opened && self.run.summary.is_some_and(|summary| summary.failed == 0) {
            self.run.summary = None;
            self.recognise();
        }
    }

    /// Failures that the runner counts after the rest of its summary.
    pub fn amend(&mut self, change: impl FnMut(&mut Counts)) {
        self.run.summary.iter_mut().for_each(change);
    }

    /// Gives up on the run in progress.
    pub fn abandon(&mut self, cause: impl Into<String>) {
        self.unfinished(cause);
        self.run.opened = true;
        self.settle();
    }

    /// Forgets the results of runs inside this one, which the reader knows for a test's output.
    pub fn discard_inner_runs(&mut self) {
        self.run.inner = Results::default();
    }

    /// One test's result. Lines given to [`Self::append_message`] then explain it, if it failed.
    pub fn record(&mut self, test: TestCase) {
        self.leave_closed_run();
        self.push(test);
    }

    /// A failure that the output may mention more than once, even after the summary.
    pub fn failure(&mut self, test: TestCase) {
        let key = (test.module.clone(), test.full_name.clone());
        if let Some(&index) = self.run.failures.get(&key) {
            let explained = self.run.named.tests[index].message.is_some();
            self.focus = (!explained).then_some(Focus::Test(index));
            return;
        }
        self.push(TestCase { state: TestState::Failed, ..test });
        if let Some(Focus::Test(index)) = self.focus {
            self.budget = self.budget.saturating_sub(size_of_val(&key) + key.0.len() + key.1.len());
            self.run.failures.insert(key, index);
        }
    }

    /// Packages passed that name none of their tests.
    pub fn pass_packages(&mut self, count: u64) {
        self.settled.counts.passed += count;
        self.facts.counts_packages = true;
    }

    /// Takes back a recent pass, since the test's teardown has failed.
    pub fn withdraw_pass(&mut self, full_name: &str) {
        let named = &mut self.run.named;
        let mut recent = named.tests.iter_mut().enumerate().rev().take(RECENT);
        let found =
            recent.find(|(_, it)| it.state == TestState::Passed && it.full_name == full_name);
        if let Some((index, test)) = found {
            test.state = TestState::Failed;
            named.counts.passed -= 1;
            named.counts.failed += 1;
            self.run.failures.insert((test.module.clone(), test.full_name.clone()), index);
        }
    }

    /// An attempt failed and will be repeated, so a pass of this test is flaky.
    pub fn retry(&mut self, full_name: &str) {
        if self.retried.len() < RECENT {
            self.retried.insert(full_name.to_owned());
        }
    }

    /// Gives a module to the run's tests that have none.
    pub fn name_module(&mut self, module: &str) {
        for test in self.run.named.tests.iter_mut().filter(|test| test.module.is_empty()) {
            let Some(left) = self.budget.checked_sub(module.len()) else { return };
            self.budget = left;
            module.clone_into(&mut test.module);
        }
    }

    /// A failure outside any test. Lines given to [`Self::append_message`] then explain it further.
    pub fn error(&mut self, name: &str, message: &str) {
        let errors = &mut self.facts.errors;
        self.focus = None;
        if errors.len() < MAX_ERRORS && errors.iter().all(|error| error.name != name) {
            self.focus = Some(Focus::Error(errors.len()));
            errors.push(RunError { name: scan::clean(name), message: scan::clean(message.trim()) });
        }
    }

    /// Adds to the message of the latest failure or error.
    pub fn append_message(&mut self, line: &str) {
        let message = match self.focus {
            Some(_) if self.budget == 0 || line.is_empty() => return,
            Some(Focus::Test(index)) => self.run.named.tests[index].message.get_or_insert_default(),
            Some(Focus::Error(index)) => &mut self.facts.errors[index].message,
            None => return,
        };
        let before = message.len();
        scan::append(message, line);
        self.budget = self.budget.saturating_sub(message.len().saturating_sub(before));
    }

    /// Directs [`Self::append_message`] to the first unexplained failure of this leaf name.
    pub fn explain(&mut self, name: &str) {
        let tests = &self.run.named.tests;
        let failures = self.run.failures.values().take(RECENT).copied();
        let unexplained =
            |&index: &usize| tests[index].name == name && tests[index].message.is_none();
        self.focus = failures.filter(unexplained).min().map(Focus::Test);
    }

    /// The latest message has ended.
    pub fn end_message(&mut self) {
        self.focus = None;
    }

    /// The output does not show a whole run. The first cause is kept.
    pub fn unfinished(&mut self, cause: impl Into<String>) {
        self.facts.unfinished.get_or_insert_with(|| scan::clean(&cause.into()));
    }

    /// The output may be cut off, which only an exit status can rule out.
    pub fn open_ended(&mut self, sign: &str) {
        let cause = || scan::clean(&format!("{sign}, and the exit status is not known"));
        self.facts.open_ended.get_or_insert_with(cause);
    }

    /// The output shows that a filter left tests out.
    pub fn narrowed(&mut self, sign: &str) {
        self.facts.narrowed.get_or_insert_with(|| scan::clean(sign));
    }

    /// Something in the run happened at this moment.
    pub fn dated(&mut self, moment: Option<Timestamp>) {
        self.facts.started = self.facts.started.into_iter().chain(moment).min();
    }

    /// Something in the run took this long.
    pub fn took(&mut self, milliseconds: Option<u64>) {
        self.facts.duration_ms = self.facts.duration_ms.max(milliseconds);
    }

    pub fn is_open(&self) -> bool {
        self.run.opened && self.run.summary.is_none()
    }

    /// Whether a run or a message is in progress, which any line may belong to.
    pub fn is_busy(&self) -> bool {
        self.is_open() || self.focus.is_some()
    }

    pub fn is_recognised(&self) -> bool {
        self.recognised
    }

    pub fn has_errors(&self) -> bool {
        !self.facts.errors.is_empty()
    }

    /// The announced number of tests of the run in progress.
    pub fn announced(&self) -> Option<u64> {
        self.run.announced.filter(|_| !self.run.is_closed())
    }

    /// The results that the latest run has named.
    pub fn named(&self) -> Counts {
        self.run.named.counts
    }

    /// Whether the reader has recognised a line since the last call.
    pub fn take_activity(&mut self) -> bool {
        mem::take(&mut self.active)
    }

    pub fn finish(mut self) -> Report {
        while !self.suspended.is_empty() {
            self.settle();
        }
        self.settle();
        Report { tests: self.settled.tests, counts: self.settled.counts, ..self.facts }
    }

    /// The report of a format that names every test.
    pub fn finish_as_named(mut self) -> Report {
        self.close_as_named();
        self.finish()
    }

    fn push(&mut self, mut test: TestCase) {
        let named = &mut self.run.named;
        let (count, reserve) = match test.state {
            TestState::Passed => (&mut named.counts.passed, FAILURE_RESERVE),
            TestState::Skipped => (&mut named.counts.skipped, FAILURE_RESERVE),
            TestState::Failed => (&mut named.counts.failed, 0),
        };
        *count += 1;
        let retried = !self.retried.is_empty() && self.retried.remove(&test.full_name);
        test.flaky = (test.flaky || retried) && test.state == TestState::Passed;
        let texts = test.module.len() + test.name.len() + test.full_name.len();
        let size = 2 * size_of::<TestCase>() + texts + test.message.as_ref().map_or(0, String::len);
        self.focus = None;
        if self.budget >= size + reserve {
            self.budget -= size;
            self.focus =
                (test.state == TestState::Failed).then_some(Focus::Test(named.tests.len()));
            named.tests.push(test);
        }
    }

    fn leave_closed_run(&mut self) {
        if self.run.is_closed() {
            self.settle();
        }
    }

    /// Ends the current run and returns to the one around it.
    fn settle(&mut self) {
        self.focus = None;
        // Lines that merely look like results make no run.
        if !self.run.opened && self.run.summary.is_none() {
            self.run = self.suspended.pop().unwrap_or_default();
            return;
        }
        if let Some(cause) = self.run.shortfall() {
            self.unfinished(cause);
        }
        match self.suspended.pop() {
            Some(outer) => {
                let results = mem::replace(&mut self.run, outer).results();
                self.run.inner.add(results);
            }
            None => self.settled.add(mem::take(&mut self.run).results()),
        }
    }
}
