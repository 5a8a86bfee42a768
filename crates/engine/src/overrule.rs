//! `greenlatch on`, `off` and `accept`: the user's word.

use std::path::Path;

use anyhow::Result;

use greenlatch_evidence::store::{PATIENT, Store, Unusable};
use greenlatch_model::rule::{Effect, RuleId};
use greenlatch_model::verdict::Verdict;

use crate::session_file::{self, Baseline, SessionFile};
use crate::verdicts::Overall;
use crate::workspace::{Workspace, project_root};
use crate::{linting, switch, waivers};

/// Turns the rules on or off in the project at `dir`, and says so.
pub fn turn(dir: &Path, on: bool) -> Result<&'static str> {
    let store = Store::new(&project_root(dir)?);
    turn_in(&store, on)
}

/// To turn them on ends every waiver too.
pub(crate) fn turn_in(store: &Store, on: bool) -> Result<&'static str> {
    if on {
        waivers::end_all(store)?;
    }
    switch::set(store, on)
}

/// Takes the tests and the content as they stand, and says what came of that.
pub fn accept(workspace: &Workspace) -> Result<String> {
    workspace.ensure_sound()?;
    let (checkout, before) = (&workspace.checkout, Overall::of(workspace.verdicts()));
    let baseline = Baseline::at_content(workspace);
    let (tree, suites) = (workspace.tree(), workspace.suites());
    let uncommitted = checkout.uncommitted_inputs(&tree);
    let locked = checkout.store.lock(PATIENT)?;
    for suite in suites {
        checkout.accept(&locked, suite, &tree)?;
    }
    for (_, name) in session_file::newest_first(&checkout.store).into_iter().rev() {
        let (mut file, fault) = SessionFile::read(&checkout.store, &name);
        let left_weakened = !std::mem::take(&mut file.rules.left_weakened).is_empty();
        let has_changes =
            left_weakened || !(file.rules.unverified.is_empty() && file.rules.touches.is_empty());
        if has_changes && !matches!(fault, Some(Unusable::Newer(_))) {
            // What is accepted must not come up again with the session's next change.
            // A script of the agent's may be what called us.
            if let Some(policy) = file.policy.as_mut().filter(|_| file.rules.touches.anything) {
                policy.was_overruled = true;
            }
            file.rules.unverified.clear();
            file.rules.end_work();
            file.move_baseline(baseline.clone());
            file.save(&locked, &name)?;
        }
    }
    checkout.keep_contents(&locked, &uncommitted);
    linting::forget(&locked)?;
    locked.note_decision(RuleId::User, Effect::Accept, &before.line());
    drop(locked);
    let after = Overall::of(workspace.verdicts());
    Ok(match after.verdict {
        Verdict::Green => format!("Accepted. The verdict is {}.", after.line()),
        _ => format!(
            "Accepted: the agent may finish on this content. The verdict stays {}",
            after.line()
        ),
    })
}
