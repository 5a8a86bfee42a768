//! The little of a ledger that an edit needs to know.

use anyhow::Result;
use greenlatch_model::Timestamp;
use greenlatch_model::config::Suite;
use greenlatch_model::run::Fingerprint;
use serde::{Deserialize, Serialize};

use super::state::{LEDGER, Ledger, SUMMARY, file_name};
use crate::Checkout;
use crate::store::Locked;

/// How a suite's runs have gone, on whatever content.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// How many runs were recorded.
    pub sequence: u64,
    /// A failure has not been seen to pass since.
    pub has_open_failure: bool,
    /// The last run made the suite green.
    pub was_left_green: bool,
    /// When a run last failed.
    pub last_failed: Option<Timestamp>,
    pub(super) accepted: Option<Fingerprint>,
}

impl Summary {
    fn of(ledger: &Ledger) -> Self {
        let green = ledger.last_green.as_ref().map(|(moment, _)| &moment.mark);
        let last = ledger.last.as_ref().map(|last| &last.mark);
        Self {
            sequence: ledger.sequence,
            has_open_failure: !ledger.open.is_empty(),
            was_left_green: ledger.open.is_empty() && green.is_some() && green == last,
            last_failed: ledger.last_failed,
            accepted: ledger.accepted.clone(),
        }
    }
}

impl Checkout {
    /// The suite's summary, read without a scan. Its loss must not block an edit, so where the
    /// ledger can't stand in, or no red can be recorded, a failure is taken to be open.
    pub fn summary(&self, suite: &Suite) -> Summary {
        let unknown = || Summary { has_open_failure: true, ..Summary::default() };
        if self.has_lost_a_run(suite) && self.ensure_recordable(suite).is_err() {
            return unknown();
        }
        match self.store.read(&file_name(suite, SUMMARY)) {
            Ok(summary) => summary.unwrap_or_default(),
            Err(_) => self.ledger(suite).map_or_else(|_| unknown(), |ledger| Summary::of(&ledger)),
        }
    }

    pub(super) fn save(&self, locked: &Locked<'_>, suite: &Suite, ledger: &Ledger) -> Result<()> {
        locked.write(&file_name(suite, LEDGER), ledger)?;
        locked.write(&file_name(suite, SUMMARY), &Summary::of(ledger))
    }
}
