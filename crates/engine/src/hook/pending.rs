//! A test command, a commit or a visit to another checkout that has begun, kept in the session's home until it returns.

use std::collections::BTreeMap;
use std::path::PathBuf;

use greenlatch_evidence::ledger::Start;
use greenlatch_evidence::store::{self, BRIEF, Store};
use greenlatch_model::Timestamp;
use greenlatch_model::event::Decision;
use serde::{Deserialize, Serialize};

use super::call::{Call, notice};
use super::commits::Committing;
use crate::recording;
use crate::workspace::Workspace;

const CALLS: &str = "calls";
const MAX_CALLS: usize = 100;

#[derive(Serialize, Deserialize)]
pub struct Pending {
    pub dir: PathBuf,
    /// When it began, if it may run tests.
    #[serde(default)]
    pub began: Option<Timestamp>,
    /// When it began, if it has an unknown program look into another checkout.
    #[serde(default)]
    pub left_home: Option<Timestamp>,
    /// By root.
    starts: BTreeMap<String, Start>,
    /// The same.
    #[serde(default)]
    commits: BTreeMap<String, Committing>,
}

fn root_key(workspace: &Workspace) -> String {
    store::key(&workspace.root().to_string_lossy())
}

impl Pending {
    pub fn new(dir: PathBuf) -> Self {
        Self {
            dir,
            began: None,
            left_home: None,
            starts: BTreeMap::new(),
            commits: BTreeMap::new(),
        }
    }

    pub fn name(call: &Call<'_>, id: &str) -> String {
        format!("{CALLS}/{}", store::key(&format!("{} {id}", call.session)))
    }

    /// Takes note of the content, in case the run gets past the witness.
    pub fn begin(&mut self, workspace: &Workspace) {
        self.starts.insert(root_key(workspace), recording::begin(workspace));
    }

    pub fn start_in(&self, workspace: &Workspace) -> Option<&Start> {
        self.starts.get(&root_key(workspace))
    }

    pub fn expect_commit(&mut self, workspace: &Workspace, committing: Committing) {
        self.commits.insert(root_key(workspace), committing);
    }

    pub fn commit_in(&self, workspace: &Workspace) -> Option<&Committing> {
        self.commits.get(&root_key(workspace))
    }

    pub fn keep(&self, call: &Call<'_>, name: &str) -> Decision {
        let is_wanted = self.began.or(self.left_home).is_some() || !self.commits.is_empty();
        let Some(home) = call.home.as_ref().filter(|_| is_wanted) else {
            return Decision::default();
        };
        let store = Store::new(home);
        let kept = store.lock(BRIEF).and_then(|locked| {
            locked.trim(CALLS, MAX_CALLS, u64::MAX);
            locked.write_unmasked(name, self)
        });
        // Without it, a commit is only logged as not judged.
        kept.err()
            .filter(|_| self.began.is_some())
            .map(|fault| notice(&format!("{fault:#}")))
            .unwrap_or_default()
    }

    pub fn take(call: &Call<'_>, name: &str) -> Option<Self> {
        let store = Store::new(call.home.as_ref()?);
        let pending = store.read::<Self>(name).ok()??;
        let _ = std::fs::remove_file(store.path(name));
        Some(pending)
    }
}
