//! How a command may be laxer or stricter than a suite's, apart from the tests that it picks.
//!
//! `pytest -W ignore` and `cargo test --release` run every test, and pass where the suite's own
//! command fails. So a difference counts against a run unless it is known to be harmless.

use std::hash::{DefaultHasher, Hash, Hasher};

use greenlatch_model::run::Conditions;

use super::flags::{Effect, Flag};
use super::selection::Selection;

#[derive(Clone, Debug, Default)]
pub struct Differences {
    /// Why it may pass where the suite's command fails: the first cause that was found.
    pub cause: Option<String>,
    pub conditions: Conditions,
}

impl Differences {
    /// Those between the flags of two runs of one runner.
    pub fn of_flags(run: &Selection, suite: &Selection) -> Self {
        let mut found = Self::default();
        for flag in run.flags.iter().filter(|flag| !is_met(flag, suite)) {
            match flag.effect {
                Effect::Setting => {
                    found.laxer(format!("possibly narrowed by {}", flag.shown()), &flag.values)
                }
                Effect::Laxer => {
                    found.laxer(format!("made laxer by {}", flag.shown()), &flag.values)
                }
                Effect::Stricter => found.conditions.stricter.push(flag.typed()),
                Effect::Harmless if !flag.only_shows() => found.incidental(flag.typed()),
                _ => {}
            }
        }
        let needed = suite.with(Effect::Stricter).chain(suite.with(Effect::Setting));
        // A number that the suite's own command lowers again is not asked for.
        for flag in needed.filter(|flag| is_met(flag, suite) && !is_met(flag, run)) {
            found.laxer(format!("run without the suite's {}", flag.shown()), ());
        }
        if run.time_limit > suite.time_limit {
            found.laxer("run with a longer time limit".to_owned(), run.time_limit.to_bits());
        }
        found
    }

    /// Adds a way in which the run may be laxer. `value` may be a secret, so only a hash is kept.
    pub fn laxer(&mut self, cause: String, value: impl Hash) {
        self.conditions.laxer.push(hash_of((&cause, value)));
        self.cause.get_or_insert(cause);
    }

    /// Adds one that leaves the run full, yet may be why a test that has failed now passes.
    pub fn incidental(&mut self, difference: impl Hash) {
        self.conditions.incidental.push(hash_of(difference));
    }
}

fn hash_of(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

/// Whether `other` has the flag, or asks for at least as much by a flag of that name.
fn is_met(flag: &Flag, other: &Selection) -> bool {
    let number = |flag: &Flag| flag.value().parse::<f64>().ok();
    match number(flag).filter(|_| flag.effect == Effect::Stricter) {
        Some(least) => {
            let last = other.flags.iter().rfind(|theirs| theirs.is(&[&flag.name]));
            last.and_then(number).is_some_and(|theirs| theirs >= least)
        }
        None => other.flags.iter().any(|theirs| theirs.equals(flag)),
    }
}
