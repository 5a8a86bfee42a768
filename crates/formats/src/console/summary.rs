//! What the summaries of several runners have in common.

use greenlatch_model::report::Counts;

use crate::merge::total;
use crate::tally::Tally;

/// The cause given for a summary whose first lines are missing.
pub const PARTIAL_SUMMARY: &str = "the output shows only part of the run's summary";

/// Closes a run whose summary counts `files`, out of a total, before it counts `tests`.
pub fn close(files: Option<(Counts, u64)>, tests: Counts, tally: &mut Tally) {
    match files {
        None => tally.unfinished(PARTIAL_SUMMARY),
        Some((files, all)) if total(files) < all => {
            tally.unfinished(format!("only {} of {all} test files finished", total(files)));
        }
        Some(_) => {}
    }
    let has_failed_file = files.is_some_and(|(files, _)| files.failed > 0);
    if has_failed_file && tests.failed == 0 && !tally.has_errors() {
        tally.error("test file", "a test file failed outside its tests");
    }
    tally.close(tests);
}
