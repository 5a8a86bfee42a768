//! The runs on record, keyed by the content that they ran on, and the verdict that follows.
//!
//! Each suite has a ledger that verdicts read, a summary small enough for every edit to read, and a
//! list of its tests that only a new run reads.

mod affected;
mod analysis;
mod by_status;
mod caches;
mod context;
mod definitions;
mod failed_tests;
mod failures;
mod flaky;
mod foreign;
mod freshness;
mod loose_ends;
mod modules;
mod obsolete;
mod put_aside;
mod record;
mod results;
mod running;
mod shown;
mod skips;
mod state;
mod summary;
mod test_json;
mod test_list;
#[cfg(test)]
mod tests;
mod verdict;
mod weakening;
mod wording;

pub use affected::Parts;
pub use analysis::Insight;
pub use context::{Announcement, Recorded, RunContext};
pub use failed_tests::FailedTest;
pub use failures::{Moment, base_name, is_excused};
pub use flaky::FlakyTest;
pub use foreign::{Foreign, TEST_JSON};
pub(crate) use freshness::is_output;
pub use freshness::{Start, Timing};
pub use loose_ends::{LooseEnds, LooseFailure};
pub use shown::{Shown, ShownTest};
pub use state::unnamed_suite;
pub use summary::Summary;
