//! What makes the line that an agent is running partial. With no witness, a plug-in or `greenlatch run`
//! can't tell the line's variables from the session's, so the hook leaves word.

use greenlatch_evidence::store::{self, BRIEF};
use greenlatch_model::Timestamp;
use greenlatch_model::affected::AFFECTED_ONLY;
use greenlatch_model::command::{Step, TestCommand};
use greenlatch_model::run::{Conditions, Scope, Target, Via};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::workspace::Workspace;

const FILE: &str = "expected.json";
/// A line that the user has denied never ends.
pub const LONGEST_LINE: SignedDuration = SignedDuration::from_mins(5);

#[derive(Serialize, Deserialize)]
struct Narrowed {
    suite: String,
    cause: String,
    via: Via,
    began: Timestamp,
}

/// Takes note of the test steps of a line that is about to start; of none, once it ends.
pub fn note(workspace: &Workspace, tests: &[(&Step, &TestCommand)]) {
    let is_whole = |suite: &String| {
        let mut targets = tests.iter().flat_map(|(_, test)| &test.targets);
        targets.any(|it| it.suite.as_ref() == Some(suite) && it.scope == Scope::Full)
    };
    let mut narrowed = Vec::new();
    for (_, test) in tests.iter().filter(|(step, it)| !(it.records_itself && step.env.is_empty())) {
        let (via, began) =
            (if test.records_itself { Via::Run } else { Via::Plugin }, Timestamp::now());
        for target in &test.targets {
            if let (Some(suite), Scope::Partial(cause)) = (&target.suite, &target.scope)
                && !is_whole(suite)
                && cause != AFFECTED_ONLY
            {
                narrowed.push(Narrowed { suite: suite.clone(), cause: cause.clone(), via, began });
            }
        }
    }
    leave_word(workspace, FILE, &narrowed);
}

/// Stores what a line's runs must know. Most lines have nothing, and then cost one look at the disk.
pub fn leave_word(workspace: &Workspace, file: &str, entries: &[impl Serialize]) {
    let store = &workspace.checkout.store;
    if !entries.is_empty() {
        let _ = store.lock(BRIEF).and_then(|locked| locked.write(file, &entries));
    } else if store.path(file).exists() {
        let _ = store.lock(BRIEF).and_then(|locked| locked.remove(file));
    }
}

/// What holds for the runs that start now, and come in by one way.
pub struct Expected(Vec<Narrowed>);

impl Expected {
    pub fn now(workspace: &Workspace, via: Via) -> Self {
        let mut all: Vec<Narrowed> = workspace.checkout.store.read_or_default(FILE);
        all.retain(|it| it.via == via && Timestamp::now().duration_since(it.began) < LONGEST_LINE);
        Self(all)
    }

    /// Narrows a run that takes itself for full.
    pub fn apply(&self, target: &mut Target, conditions: &mut Conditions) {
        let own = self.0.iter().find(|it| target.suite.as_ref() == Some(&it.suite));
        if let Some(Narrowed { cause, .. }) = own.filter(|_| target.scope == Scope::Full) {
            conditions.laxer.push(store::key(cause));
            target.scope = Scope::Partial(cause.clone());
        }
    }
}
