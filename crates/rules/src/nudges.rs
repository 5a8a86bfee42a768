//! The `nudge` level: refuse once, then let the same thing through for a while.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use greenlatch_model::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const WINDOW_SECONDS: i64 = 300;
const MEMORY_SECONDS: i64 = 3600;
const MAX_RECORDS: usize = 5000;

/// When each rule, file and subject was last refused, by their SHA-256.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Nudges(BTreeMap<String, i64>);

pub(crate) fn digest(parts: &[impl Borrow<str>]) -> String {
    Sha256::digest(parts.join("\0")).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Nudges {
    /// Whether a refusal in the last five minutes lets this through. A retry does not extend that.
    pub(crate) fn lets_through(&self, key: &str, now: Timestamp) -> bool {
        self.0
            .get(key)
            .is_some_and(|refused| (0..WINDOW_SECONDS).contains(&(now.as_second() - refused)))
    }

    pub(crate) fn record(&mut self, key: String, now: Timestamp) {
        let now = now.as_second();
        let memory = if self.0.len() < MAX_RECORDS { MEMORY_SECONDS } else { WINDOW_SECONDS };
        self.0.retain(|_, refused| (now - *refused).abs() <= memory);
        self.0.insert(key, now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn a_retry_passes_for_five_minutes() {
        let mut nudges = Nudges::default();
        nudges.record("a".to_owned(), at(1000));
        let passes = |key, second| nudges.lets_through(key, at(second));
        assert!(passes("a", 1000) && passes("a", 1299));
        assert!(!passes("a", 1300) && !passes("a", 999) && !passes("b", 1000));
    }

    #[test]
    fn records_over_an_hour_old_are_dropped() {
        let mut nudges = Nudges::default();
        for (key, second) in [("old", 0), ("recent", 1), ("new", 3601)] {
            nudges.record(key.to_owned(), at(second));
        }
        assert_eq!(nudges.0.keys().collect::<Vec<_>>(), ["new", "recent"]);
    }
}
