//! Tells the user of `stop_needs = "affected"`, once, after a slow full run.

use greenlatch_evidence::ledger::Timing;
use greenlatch_evidence::store::BRIEF;
use greenlatch_model::config::{NeededAt, StopNeeds, Suite};
use greenlatch_model::run::{Run, Scope};
use greenlatch_model::text;
use greenlatch_reporters::affected::Selector;
use serde::{Deserialize, Serialize};

use crate::workspace::Workspace;

const FILE: &str = "slow.json";
const SLOW_SECONDS: u64 = 60;

/// The first slow run.
#[derive(Serialize, Deserialize)]
struct Slow {
    suite: String,
    seconds: u64,
    is_told: bool,
}

fn would_gain(suite: &Suite) -> bool {
    suite.stop_needs == StopNeeds::Full && suite.is_needed_at(NeededAt::Commit)
}

/// Takes note of a run, if it is the first slow one.
pub(crate) fn note(workspace: &Workspace, suite: &Suite, run: &Run, timing: &Timing) {
    let (store, seconds) =
        (&workspace.checkout.store, timing.milliseconds(run).unwrap_or(0) / 1000);
    let is_news = seconds > SLOW_SECONDS
        && run.target.scope == Scope::Full
        && would_gain(suite)
        && !store.path(FILE).exists()
        && Selector::of(workspace.project(), suite).is_ok();
    if is_news && let Ok(locked) = store.lock(BRIEF) {
        let _ = locked.write(FILE, &Slow { suite: suite.name.clone(), seconds, is_told: false });
    }
}

/// The notice, unless it has been given.
pub(crate) fn untold(workspace: &Workspace) -> Option<String> {
    let slow: Slow = workspace.checkout.store.read(FILE).ok()??;
    let suite = workspace.suite_named(&slow.suite).ok();
    suite.filter(|suite| !slow.is_told && would_gain(suite)).map(|suite| {
        format!(
            "a full run of `{}` took {} s. With `stop_needs = \"affected\"` in its [[suite]] in greenlatch.toml, a stop or a commit needs only the tests that the changes can reach.",
            text::one_line(&suite.name, 60),
            slow.seconds
        )
    })
}

pub(crate) fn mark_told(workspace: &Workspace) {
    let store = &workspace.checkout.store;
    if let (Ok(Some(slow)), Ok(locked)) = (store.read(FILE), store.lock(BRIEF)) {
        let _ = locked.write(FILE, &Slow { is_told: true, ..slow });
    }
}
