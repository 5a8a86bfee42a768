//! The runs on record, keyed by the content that they ran on, and the verdict that follows.
//!
//! Each suite has a ledger that verdicts read, a summary small enough for every edit to read, and a
//! list of its tests that only a new run reads.

mod failures;
mod freshness;
mod record;
mod results;
mod running;
mod summary;
mod test_json;
mod test_list;
#[cfg(test)]
mod tests;
mod verdict;
mod weakening;
mod wording;

use anyhow::Result;
use failures::Failure;
pub use failures::base_name;
pub use freshness::{Start, Timing};
use greenlatch_model::Timestamp;
use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::report::Counts;
use greenlatch_model::run::Fingerprint;
use greenlatch_model::syntax::TestComparison;
pub use record::{Recorded, RunContext};
use results::ContentResults;
use running::Running;
use serde::{Deserialize, Serialize};
pub use summary::Summary;
pub use test_json::{Foreign, TEST_JSON};
use weakening::Weakening;

use crate::git::Position;
use crate::store::{self, Damaged, Locked};
use crate::{Checkout, Mark, Tree};

/// What the ledger needs to know of code and manifests, which it does not read itself.
pub trait Insight {
    /// How a set of changes treats the tests.
    fn compare_tests(&self, changes: &[FileChange]) -> TestComparison;
    /// The packages of a suite that changes to these files can affect; `None` for all.
    fn affected_packages(&self, suite: &Suite, changed: &[String]) -> Option<Vec<String>>;
}

/// The content and the commit at some point in the past.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// The content.
    pub mark: Mark,
    /// Where HEAD stood.
    pub position: Position,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Ledger {
    /// How many runs were recorded. It orders them where a clock can't be trusted.
    sequence: u64,
    /// One for each content that was tested, the latest last.
    #[serde(rename = "standings")]
    by_content: Vec<ContentResults>,
    /// Failures, on any content, that have not been seen to pass since.
    open: Vec<Failure>,
    weakened: Vec<Weakening>,
    /// The base names of tests that have failed, the latest last.
    seen_red: Vec<String>,
    running: Vec<Running>,
    /// Keys of the lately edited inputs that the last run wrote to.
    rewritten: Vec<String>,
    last: Option<LastRun>,
    last_full: Option<(Moment, Counts)>,
    /// With a key of the suite's definition at the time.
    last_green: Option<(Moment, String)>,
    last_failed: Option<Timestamp>,
    accepted: Option<Fingerprint>,
}

#[derive(Debug, Serialize, Deserialize)]
struct LastRun {
    mark: Mark,
    command: String,
    counts: Counts,
    finished: Timestamp,
    /// The inputs that changed under it, so that it counts for no content.
    overtaken_by: Vec<String>,
}

fn file_name(suite: &Suite, part: &str) -> String {
    format!("suites/{}.{part}", store::key(&suite.name))
}

/// An empty file that says a run could not be recorded. Even a full disk has room for it, and it
/// lies outside the ledger's folder, which may be what refused.
fn lost_marker(suite: &Suite) -> String {
    format!("{}.lost", store::key(&suite.name))
}

/// Stands in where a run belongs to no known suite.
pub fn unnamed_suite() -> Suite {
    Suite::new("", "")
}

impl Checkout {
    /// The present content and commit.
    pub fn moment(&self, tree: &Tree) -> Moment {
        Moment { mark: tree.mark().clone(), position: crate::git::position(&self.root) }
    }

    fn ledger(&self, suite: &Suite) -> Result<Ledger, Damaged> {
        self.store.read(&file_name(suite, "ledger.json")).map(Option::unwrap_or_default)
    }

    fn save(&self, locked: &Locked<'_>, suite: &Suite, ledger: &Ledger) -> Result<()> {
        locked.write(&file_name(suite, "ledger.json"), ledger)?;
        locked.write(&file_name(suite, "summary.json"), &Summary::of(ledger))
    }

    /// When the suite, as it is now defined, was last green.
    pub fn last_green(&self, suite: &Suite) -> Option<Moment> {
        self.ledger(suite).ok()?.last_green_for(suite).cloned()
    }

    /// The base names of the suite's tests that have been seen to fail.
    pub fn seen_red(&self, suite: &Suite) -> Vec<String> {
        self.ledger(suite).unwrap_or_default().seen_red
    }

    /// The names of the failures that no run has closed.
    pub fn open_failures(&self, suite: &Suite) -> Vec<String> {
        let open = self.ledger(suite).unwrap_or_default().open;
        open.iter().map(Failure::shown).collect()
    }

    /// The names of the failures on some content.
    pub fn failures_on(&self, suite: &Suite, fingerprint: &Fingerprint) -> Vec<String> {
        let by_content = self.ledger(suite).unwrap_or_default().by_content.into_iter();
        let failures =
            by_content.filter(|one| one.fingerprint == *fingerprint).flat_map(|one| one.failures);
        failures.map(|failure| failure.shown()).collect()
    }

    /// Records that the user takes the tests and the content as they stand.
    pub fn accept(&self, locked: &Locked<'_>, suite: &Suite, tree: &Tree) -> Result<()> {
        let (mut ledger, fingerprint) =
            (self.ledger(suite).unwrap_or_default(), tree.fingerprint(suite));
        ledger.weakened.clear();
        match ledger.by_content.iter_mut().find(|results| results.fingerprint == fingerprint) {
            Some(results) if results.ran_in_full => results.weakened.clear(),
            _ => {
                // The edit is accepted before any run saw it, so the next run has nothing to miss.
                (ledger.last_full, ledger.open) = (None, Vec::new());
                locked.remove(&file_name(suite, test_list::TEST_LIST))?;
            }
        }
        ledger.accepted = Some(fingerprint);
        self.save(locked, suite, &ledger)
    }

    /// Whether the user has accepted this very content.
    pub fn is_accepted(&self, suite: &Suite, tree: &Tree) -> bool {
        self.summary(suite).accepted.is_some_and(|accepted| accepted == tree.fingerprint(suite))
    }
}

impl Ledger {
    fn last_green_for(&self, suite: &Suite) -> Option<&Moment> {
        let (moment, definition) = self.last_green.as_ref()?;
        (*definition == definition_key(suite)).then_some(moment)
    }
}

fn definition_key(suite: &Suite) -> String {
    store::key(&[crate::tree::definition(suite), suite.paths.join("\0")].join("\n"))
}
