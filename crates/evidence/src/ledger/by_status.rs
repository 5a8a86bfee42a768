//! An exit status does not stand in for results that a suite has shown before: something has
//! silenced its runner, or taken its place.

use greenlatch_model::config::Suite;
use greenlatch_model::report::Report;
use greenlatch_model::run::{Run, Scope};

use super::state::Ledger;
use crate::{store, tree};

const SILENCED: &str = "the command has shown its tests' results before, and showed none this time; if that is meant, the user can give the suite `format = \"exit-code\"`";

impl Ledger {
    /// Takes note of a run that shows results, or voids one that should have.
    pub(super) fn weigh_status(&mut self, suite: &Suite, run: &mut Run) {
        let key = store::key(&tree::definition(suite));
        if !run.report.is_by_status() {
            if run.target.scope == Scope::Full && run.report.counts.ran() > 0 {
                self.was_read_as = Some(key);
            }
            return;
        }
        // A ledger from before this was noted knows only that there was a full run.
        let was_read = self.was_read_as.as_ref().map_or(self.last_full.is_some(), |it| *it == key);
        // A runner that counts no tests may be silent whenever it passes.
        if was_read && suite.format.is_none() && !run.report.counts_packages {
            run.report = Report::unreadable(SILENCED);
        } else {
            self.was_read_as.get_or_insert_default();
        }
    }
}
