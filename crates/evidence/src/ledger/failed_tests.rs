//! Which tests have been seen failing, and until when.

use greenlatch_model::Timestamp;
use greenlatch_model::config::Suite;
use serde::{Deserialize, Serialize};

use super::failures::{Failure, Moment, Origin, base_name};
use super::state::Ledger;
use crate::Checkout;

const MAX_CLOSED: usize = 200;

/// A test that a run has shown failing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailedTest {
    /// Its file, class or package, as the runner named it.
    pub module: String,
    /// Its name without any parameters. Empty where no single test failed, as in a file that did not load.
    pub name: String,
    /// Its name with those of its groups.
    pub full_name: String,
    /// When it last failed.
    pub failed: Moment,
    /// The run that closed the failure, if one has.
    pub closed: Option<(Timestamp, Moment)>,
    /// It passed until code was deleted, with no other change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_deletion: bool,
}

impl FailedTest {
    fn of(failure: &Failure) -> Self {
        let (module, name) = (failure.module.clone(), base_name(&failure.name).to_owned());
        let (full_name, failed) = (failure.full_name.clone(), failure.origin.moment.clone());
        let follows_deletion = failure.origin.follows_deletion;
        Self { module, name, full_name, failed, closed: None, follows_deletion }
    }

    fn is_same_as(&self, other: &Self) -> bool {
        (&self.name, &self.module) == (&other.name, &other.module)
            && (!self.name.is_empty() || self.full_name == other.full_name)
    }
}

impl Ledger {
    /// Remembers those of the failures that `run` has closed.
    pub(super) fn note_closed(&mut self, were_open: &[Failure], run: &Origin) {
        let is_open = |old: &Failure| {
            let is_it = |it: &Failure| FailedTest::of(it).is_same_as(&FailedTest::of(old));
            self.open.iter().any(|it| it.name == old.name && is_it(it))
        };
        for failure in were_open.iter().filter(|it| !is_open(it)) {
            let closed = Some((run.time, run.moment.clone()));
            let test = FailedTest { closed, ..FailedTest::of(failure) };
            self.closed.retain(|it| !it.is_same_as(&test));
            self.closed.insert(0, test);
        }
        self.closed.truncate(MAX_CLOSED);
    }
}

impl Checkout {
    /// The suite's tests that are failing, and then those that were, the latest first.
    pub fn failed_tests(&self, suite: &Suite) -> Vec<FailedTest> {
        let ledger = self.ledger(suite).unwrap_or_default();
        ledger.open.iter().map(FailedTest::of).chain(ledger.closed).collect()
    }
}
