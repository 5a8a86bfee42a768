//! The latest test commands, and what came of each. The witness and the plug-ins print nothing, so
//! this is how the hook learns that a run is on record already, or that the agent must be told why
//! it is not. No verdict rests on it.

use greenlatch_evidence::ledger::{Recorded, Start};
use greenlatch_evidence::secrets;
use greenlatch_evidence::store::{self, BRIEF, Store};
use greenlatch_model::config::Suite;
use greenlatch_model::report::{OtherCode, Outcome};
use greenlatch_model::{Timestamp, text};
use serde::{Deserialize, Serialize};

use crate::workspace::Workspace;

const FILE: &str = "attempts.json";
const MAX_ENTRIES: usize = 64;

/// What came of a test command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attempt {
    /// It is on record, and did not fail.
    Recorded,
    /// It is on record as a failure.
    Failed,
    /// It passed, as one of several commands that its suite takes.
    Part,
    /// It does not count, for this reason, and the agent has yet to hear of that.
    Uncounted(Cause),
}

/// Why a run counts neither as a pass nor as a failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// No test passed. That lies in the tests, however they are started.
    NothingRan,
    /// It did not test this checkout, and no other way to start it would.
    OtherCode(OtherCode),
    /// The suite's `ready` command failed, as this clause tells.
    NotReady(String),
    /// It ended with this status and no result, as it would however it is started.
    GaveUp(i32),
    /// A clause, masked and bounded.
    Other(String),
}

impl Cause {
    pub fn other(clause: &str) -> Self {
        Self::Other(text::one_line(&secrets::masked(clause), 400))
    }
}

impl Attempt {
    pub fn of(run: &Recorded) -> Self {
        if run.outcome == Outcome::Failed { Self::Failed } else { Self::Recorded }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    began: Timestamp,
    /// A key of the suite's definition. The hook may be judging by an earlier one.
    suite: String,
    pub attempt: Attempt,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Attempts {
    entries: Vec<Entry>,
    /// The suites whose last attempt did not count, and for which only `greenlatch run` is advised.
    redirected: Vec<String>,
    /// The sessions whose shells have been given the witness.
    witnessed_sessions: Vec<String>,
}

fn key(suite: &Suite) -> String {
    store::key(&format!(
        "{:?}",
        (&suite.name, &suite.command, &suite.dir, &suite.paths, &suite.format)
    ))
}

impl Entry {
    pub fn is_of(&self, suite: &Suite) -> bool {
        self.suite == key(suite)
    }
}

/// Where this is lost, a run is at worst recorded twice.
fn change(store: &Store, apply: impl FnOnce(&mut Attempts)) {
    let _ = store.lock(BRIEF).and_then(|locked| {
        let mut all: Attempts = store.read_or_default(FILE);
        apply(&mut all);
        all.entries.drain(..all.entries.len().saturating_sub(MAX_ENTRIES));
        all.redirected.truncate(MAX_ENTRIES);
        all.witnessed_sessions.truncate(MAX_ENTRIES);
        locked.write(FILE, &all)
    });
}

pub fn note(workspace: &Workspace, start: &Start, suite: &Suite, attempt: Attempt) {
    let entry = Entry { began: start.time, suite: key(suite), attempt };
    change(&workspace.checkout.store, |all| {
        all.redirected.retain(|other| *other != entry.suite);
        all.entries.push(entry);
    });
}

/// Those that began at `time` or later.
pub fn since(workspace: &Workspace, time: Timestamp) -> Vec<Entry> {
    let all: Attempts = workspace.checkout.store.read_or_default(FILE);
    let span = time..=Timestamp::now();
    all.entries.into_iter().filter(|entry| span.contains(&entry.began)).collect()
}

/// When the suite's latest one began.
pub fn last_began(workspace: &Workspace, suite: &Suite) -> Option<Timestamp> {
    let all: Attempts = workspace.checkout.store.read_or_default(FILE);
    all.entries.iter().rfind(|entry| entry.is_of(suite)).map(|entry| entry.began)
}

pub fn redirect(workspace: &Workspace, suite: &Suite, is_redirected: bool) {
    change(&workspace.checkout.store, |all| {
        all.redirected.retain(|other| *other != key(suite));
        all.redirected.splice(..0, is_redirected.then(|| key(suite)));
    });
}

/// Whether asking for the suite's own command would ask for what has just been of no use.
pub fn is_redirected(workspace: &Workspace, suite: &Suite) -> bool {
    workspace.checkout.store.read_or_default::<Attempts>(FILE).redirected.contains(&key(suite))
}

pub fn note_witnessed(store: &Store, session: &str) {
    change(store, |all| {
        all.witnessed_sessions.retain(|other| other != session);
        all.witnessed_sessions.insert(0, session.to_owned());
    });
}

pub fn is_witnessed(store: &Store, session: &str) -> bool {
    store.read_or_default::<Attempts>(FILE).witnessed_sessions.iter().any(|own| own == session)
}
