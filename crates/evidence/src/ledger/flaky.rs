//! The tests that have both failed and passed on one content, and how often.

use greenlatch_model::config::Suite;
use greenlatch_model::{Timestamp, text};
use serde::{Deserialize, Serialize};

use super::state::Ledger;
use crate::Checkout;

const MAX_FLAKY: usize = 100;

/// A test that has been flaky.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FlakyTest {
    /// Its name with those of its groups.
    pub name: String,
    /// How many runs have shown it so.
    pub times: u64,
    /// When the last of them ended.
    pub last: Timestamp,
}

impl Ledger {
    /// Counts the tests that one run has shown to be flaky.
    pub(super) fn count_flaky(&mut self, names: &[String], last: Timestamp) {
        for name in names.iter().map(|name| text::one_line(name, 200)) {
            let earlier = self.flaky.extract_if(.., |known| known.name == name).next();
            let times = earlier.map_or(0, |known| known.times) + 1;
            self.flaky.insert(0, FlakyTest { name, times, last });
        }
        self.flaky.truncate(MAX_FLAKY);
    }
}

impl Checkout {
    /// The suite's tests that have been flaky, on any content, the most frequent first.
    pub fn flaky_tests(&self, suite: &Suite) -> Vec<FlakyTest> {
        let mut tests = self.ledger(suite).unwrap_or_default().flaky;
        tests.sort_by_key(|test| std::cmp::Reverse(test.times));
        tests
    }
}
