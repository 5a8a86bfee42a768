//! What the runs have shown that no verdict is about.

use greenlatch_model::Timestamp;
use greenlatch_model::config::Suite;

use super::failures::Failure;
use crate::{Checkout, Mark};

/// What a suite's full runs have left out.
pub struct LooseEnds {
    /// Failures that no run has closed.
    pub failures: Vec<LooseFailure>,
    /// The base names of tests that the same command used to run.
    pub lost: Vec<String>,
    /// Those of tests that used to run, and now skip though no edit reached them.
    pub skipped: Vec<String>,
}

/// A failure that keeps no suite from being green.
pub struct LooseFailure {
    /// The test's leaf name; empty for a failure outside tests.
    pub name: String,
    /// The test's full name, or what failed.
    pub shown: String,
    /// The content on which it failed.
    pub mark: Mark,
}

impl Checkout {
    /// Those from `since` on. If the suite `is_stand_in` for runs of no suite, all its failures are.
    pub fn loose_ends(&self, suite: &Suite, is_stand_in: bool, since: Timestamp) -> LooseEnds {
        let ledger = self.ledger(suite).unwrap_or_default();
        let failures = ledger.left_out.iter().chain(ledger.open.iter().filter(|_| is_stand_in));
        let loose = |failure: &Failure| LooseFailure {
            name: failure.name.clone(),
            shown: failure.shown(),
            mark: failure.origin.moment.mark.clone(),
        };
        let lost = ledger.lost.iter().filter(|(_, time)| *time >= since && !is_stand_in);
        LooseEnds {
            failures: failures.filter(|it| it.origin.time >= since).map(loose).collect(),
            lost: lost.map(|(name, _)| name.clone()).collect(),
            skipped: ledger.skipped.iter().map(|(name, _)| name.clone()).collect(),
        }
    }
}
