//! The tests that each run on the latest content has named.

use std::borrow::Cow;

use anyhow::Result;
use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_model::globs::is_within;
use greenlatch_model::report::{TestCase, TestState};
use greenlatch_model::run::{Fingerprint, Run, Scope};
use serde::{Deserialize, Serialize};

use super::state::{Ledger, MAX_RUNS, slot};
use crate::Checkout;
use crate::store::{self, Locked};

const MAX_TESTS: usize = 200_000;

/// What one run named.
#[derive(Debug, Serialize, Deserialize)]
pub struct Shown<'a> {
    fingerprint: Fingerprint,
    /// It left out no test of the packages that it ran.
    pub is_full: bool,
    /// The files and folders that it took whole, if it is not full.
    #[serde(default)]
    places: Vec<RelPath>,
    /// Its report's format.
    pub format: String,
    /// A test that it does not name did not run.
    pub names_all: bool,
    /// The tests, by module.
    pub modules: Vec<(Cow<'a, str>, Vec<ShownTest<'a>>)>,
}

/// A test's leaf name, its full name, and whether it really ran.
pub type ShownTest<'a> = (Cow<'a, str>, Cow<'a, str>, bool);

impl<'a> Shown<'a> {
    /// Whether it left out no test of this file.
    pub fn takes_whole(&self, file: &str) -> bool {
        self.is_full || self.places.iter().any(|place| is_within(file, place))
    }

    fn of(run: &'a Run, fingerprint: Fingerprint, reached_end: bool) -> Self {
        let report = &run.report;
        let tests = if report.tests.len() > MAX_TESTS { &[] } else { &report.tests[..] };
        let test = |it: &'a TestCase| {
            (Cow::from(&it.name), Cow::from(&it.full_name), it.state != TestState::Skipped)
        };
        let module =
            |all: &'a [TestCase]| (Cow::from(&all[0].module), all.iter().map(test).collect());
        Self {
            fingerprint,
            is_full: reached_end && !matches!(run.target.scope, Scope::Partial(_)),
            places: if reached_end { run.places.clone() } else { Vec::new() },
            format: report.format.clone(),
            names_all: !tests.is_empty() && report.names_passes() && !report.counts_packages,
            modules: tests.chunk_by(|a, b| a.module == b.module).map(module).collect(),
        }
    }
}

impl Ledger {
    /// Keeps the run's names in the place of a repeat's, of an older content's, or else of the last.
    pub(super) fn keep_names(
        &mut self,
        locked: &Locked<'_>,
        (suite, fingerprint): (&Suite, &Fingerprint),
        run: &Run,
        reached_end: bool,
    ) -> Result<()> {
        let shown = Shown::of(run, fingerprint.clone(), reached_end);
        let kind = format!("{} {} {}", run.command, shown.is_full, shown.names_all);
        let entry = (fingerprint.clone(), store::key(&kind));
        let repeat = self.shown.iter().position(|known| *known == entry);
        let older = || self.shown.iter().position(|(known, _)| known != fingerprint);
        let at = repeat.or_else(older).unwrap_or(self.shown.len().min(MAX_RUNS - 1));
        self.shown.splice(at..self.shown.len().min(at + 1), [entry]);
        locked.write(&slot(suite, at), &shown)
    }
}

impl Checkout {
    /// What the runs on this content named, as far as that is still kept.
    pub fn shown(&self, suite: &Suite, fingerprint: &Fingerprint) -> Vec<Shown<'static>> {
        let slots = self.ledger(suite).unwrap_or_default().shown.into_iter().enumerate();
        let own = slots.filter(|(_, (known, _))| known == fingerprint);
        let read = own.filter_map(|(at, _)| self.store.read::<Shown>(&slot(suite, at)).ok()?);
        read.filter(|shown| shown.fingerprint == *fingerprint).collect()
    }

    /// How many tests a full run on this content had.
    pub fn total_on(&self, suite: &Suite, fingerprint: &Fingerprint) -> Option<u64> {
        let ledger = self.ledger(suite).ok()?;
        let results = ledger.results_on(fingerprint)?;
        (results.ran_in_full && !results.counts_packages)
            .then(|| results.counts.ran().saturating_add(results.counts.skipped))
    }
}
