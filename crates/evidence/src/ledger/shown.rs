//! The tests that each run on the latest content has named.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;
use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_model::globs::is_within;
use greenlatch_model::report::{TestCase, TestState};
use greenlatch_model::run::{Fingerprint, Run, Scope, Via};
use serde::{Deserialize, Serialize};

use super::state::{Ledger, MAX_RUNS, file_name, slot};
use crate::Checkout;
use crate::store::{self, BRIEF, Locked};

const MAX_TESTS: usize = 200_000;
const COLLECTED: &str = "collected.json";

/// What one run named.
#[derive(Debug, Serialize, Deserialize)]
pub struct Shown<'a> {
    fingerprint: Fingerprint,
    /// It left out no test of the packages that it ran.
    pub is_full: bool,
    /// The files and folders that it took whole, if it is not full.
    #[serde(default)]
    places: Vec<RelPath>,
    /// Its command, if it is not full.
    #[serde(default)]
    command: String,
    /// Only what a host showed of its output was seen.
    #[serde(default)]
    pub is_observed: bool,
    /// Its report's format.
    pub format: String,
    /// A test that it does not name did not run.
    pub names_all: bool,
    /// The tests, by module.
    pub modules: Vec<(Cow<'a, str>, Vec<ShownTest<'a>>)>,
}

#[derive(Serialize, Deserialize)]
struct Collected<Names> {
    setup: String,
    shown: Names,
}

/// A test's leaf name, its full name, and whether it really ran.
pub type ShownTest<'a> = (Cow<'a, str>, Cow<'a, str>, bool);

impl<'a> Shown<'a> {
    /// Whether it left out no test of this file.
    pub fn takes_whole(&self, file: &str) -> bool {
        self.is_full || self.places.iter().any(|place| is_within(file, place))
    }

    /// Whether its command asked for this very file, and it does not say what passed.
    pub fn was_given(&self, file: &str) -> bool {
        let is_it = |word: &str| {
            let word = word.trim_matches(['"', '\'']).trim_start_matches("./");
            Path::new(file).ends_with(word) && !word.is_empty() || Path::new(word).ends_with(file)
        };
        !self.names_all && self.command.split(' ').any(is_it)
    }

    /// What a run that is yet to be recorded names.
    pub fn unrecorded(run: &Run) -> Shown<'static> {
        let owned = |text: Cow<str>| Cow::from(text.into_owned());
        let test = |(name, full_name, has_run)| (owned(name), owned(full_name), has_run);
        let Shown {
            fingerprint,
            is_full,
            places,
            command,
            is_observed,
            format,
            names_all,
            modules,
        } = Shown::of(run, Fingerprint::default(), true);
        let modules = modules.into_iter();
        let modules =
            modules.map(|(it, tests)| (owned(it), tests.into_iter().map(test).collect())).collect();
        Shown { fingerprint, is_full, places, command, is_observed, format, names_all, modules }
    }

    fn of(run: &'a Run, fingerprint: Fingerprint, reached_end: bool) -> Self {
        let report = &run.report;
        let tests = if report.tests.len() > MAX_TESTS { &[] } else { &report.tests[..] };
        let test = |it: &'a TestCase| {
            (Cow::from(&it.name), Cow::from(&it.full_name), it.state != TestState::Skipped)
        };
        let module =
            |all: &'a [TestCase]| (Cow::from(&all[0].module), all.iter().map(test).collect());
        let is_partial = matches!(run.target.scope, Scope::Partial(_));
        Self {
            fingerprint,
            is_full: reached_end && !is_partial,
            command: if reached_end && is_partial { run.command.clone() } else { String::new() },
            is_observed: run.via == Via::Observed,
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

    /// Where one full run on this content has named its passes and another has not, keeps those names
    /// for later runs of the second kind. They hold for as long as the runners' `setup` is the same.
    pub fn keep_collected(
        &self,
        suite: &Suite,
        fingerprint: &Fingerprint,
        setup: impl Fn() -> String,
    ) -> Result<()> {
        let slots = self.ledger(suite).unwrap_or_default().shown;
        if slots.iter().filter(|(known, _)| known == fingerprint).count() < 2 {
            return Ok(());
        }
        let full = self.shown(suite, fingerprint).into_iter().filter(|it| it.is_full);
        let (named, unnamed): (Vec<_>, Vec<_>) = full.partition(|it| it.names_all);
        let Some(shown) = unnamed.first().and(named.first()) else { return Ok(()) };
        let collected = Collected { setup: setup(), shown };
        self.store.lock(BRIEF)?.write(&file_name(suite, COLLECTED), &collected)
    }

    /// The names that were kept so.
    pub fn collected(&self, suite: &Suite, setup: impl Fn() -> String) -> Option<Shown<'static>> {
        let kept: Collected<Shown> = self.store.read(&file_name(suite, COLLECTED)).ok()??;
        (kept.setup == setup()).then_some(kept.shown)
    }

    /// How many tests a full run on this content had.
    pub fn total_on(&self, suite: &Suite, fingerprint: &Fingerprint) -> Option<u64> {
        let ledger = self.ledger(suite).ok()?;
        let results = ledger.results_on(fingerprint)?;
        (results.ran_in_full && !results.counts_packages)
            .then(|| results.counts.ran().saturating_add(results.counts.skipped))
    }
}
