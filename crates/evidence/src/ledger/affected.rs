//! What the choice of affected tests rests on: the last full pass, what its tests used, and the
//! parts of the suite that have passed since.

use std::collections::BTreeSet;

use anyhow::Result;
use greenlatch_model::affected::{Reach, Trace};
use greenlatch_model::config::Suite;
use greenlatch_model::run::Fingerprint;
use greenlatch_model::{RelPath, Timestamp};
use serde::{Deserialize, Serialize};

use super::failures::Moment;
use super::state::{definition_key, file_name};
use crate::store::{BRIEF, PATIENT};
use crate::{Checkout, Tree, git};

const TRACE: &str = "trace.json";
const REACH: &str = "reach.json";

#[derive(Serialize, Deserialize)]
struct StoredTrace<T> {
    moment: Moment,
    definition: String,
    trace: T,
}

#[derive(Serialize, Deserialize)]
struct StoredReach<R> {
    fingerprint: Fingerprint,
    /// The last full pass at the time.
    base: Option<Moment>,
    reach: R,
}

/// The parts of a suite that have passed on one content, and what stands against them.
#[derive(Debug, Default)]
pub struct Parts {
    /// The files and folders whose tests have all run.
    pub places: Vec<RelPath>,
    /// The same for cargo's packages.
    pub packages: Vec<String>,
    /// The modules with an open failure.
    pub failing: Vec<String>,
    /// A test was weakened, which only a full run can clear.
    pub has_weakening: bool,
}

impl Checkout {
    /// What partial runs on this content add up to.
    pub fn parts(&self, suite: &Suite, tree: &Tree) -> Parts {
        let ledger = self.ledger(suite).unwrap_or_default();
        let results = ledger.results_on(&tree.fingerprint(suite));
        Parts {
            places: results.map(|it| it.places.clone()).unwrap_or_default(),
            packages: results.map(|it| it.packages.clone()).unwrap_or_default(),
            failing: ledger.open.iter().map(|failure| failure.module.clone()).collect(),
            has_weakening: !ledger.weakened.is_empty(),
        }
    }

    /// Keeps the trace of a run that has just made the suite green.
    pub fn keep_trace(&self, suite: &Suite, tree: &Tree, trace: &Trace) -> Result<()> {
        let Some(moment) = self.last_green(suite).filter(|it| it.mark == *tree.mark()) else {
            return Ok(());
        };
        let stored = StoredTrace { moment, definition: definition_key(suite), trace };
        let locked = self.store.lock(PATIENT)?;
        locked.remove(&file_name(suite, REACH))?;
        locked.write_unmasked(&file_name(suite, TRACE), &stored)
    }

    /// The last full pass that was traced.
    pub fn trace(&self, suite: &Suite) -> Option<(Moment, Trace)> {
        let stored: StoredTrace<Trace> = self.store.read(&file_name(suite, TRACE)).ok()??;
        (stored.definition == definition_key(suite)).then_some((stored.moment, stored.trace))
    }

    /// Keeps what the changes up to this content can reach.
    pub fn keep_reach(&self, suite: &Suite, tree: &Tree, reach: &Reach) -> Result<()> {
        let (fingerprint, base) = (tree.fingerprint(suite), self.last_green(suite));
        let stored = StoredReach { fingerprint, base, reach };
        self.store.lock(BRIEF)?.write_unmasked(&file_name(suite, REACH), &stored)
    }

    /// What was kept for this very content.
    pub fn kept_reach(&self, suite: &Suite, tree: &Tree) -> Option<Reach> {
        let stored: StoredReach<Reach> = self.store.read(&file_name(suite, REACH)).ok()??;
        (stored.fingerprint == tree.fingerprint(suite) && stored.base == self.last_green(suite))
            .then_some(stored.reach)
    }

    /// The files that differ from the commit at which HEAD left its upstream branch, and the
    /// ignored inputs that were seen to change.
    pub fn changed_since_upstream(&self, tree: &Tree) -> Option<BTreeSet<RelPath>> {
        let commit = self.fork_point()?;
        let (mut changed, tracked) =
            (git::changed_since(&self.root, &commit)?, git::tracked(&self.root)?);
        let seen = tree.seen_changing(Timestamp::UNIX_EPOCH);
        changed
            .extend(seen.filter(|it| !tracked.contains(*it) && tree.file(it).is_some()).cloned());
        Some(changed)
    }

    /// The files that have come since that commit. Of those that git ignores, that is not known.
    pub fn new_since_upstream(&self) -> Option<BTreeSet<RelPath>> {
        let added = git::differing(&self.root, &["--diff-filter=A", &self.fork_point()?])?;
        Some(added.into_iter().chain(git::untracked(&self.root)?).collect())
    }

    fn fork_point(&self) -> Option<String> {
        let fork = |name| git::line(&self.root, &["merge-base", "HEAD", name]);
        fork("@{upstream}").or_else(|| fork("refs/remotes/origin/HEAD"))
    }
}
