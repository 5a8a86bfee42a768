//! What is kept of one agent session in one project.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use greenlatch_evidence::git::{self, Position};
use greenlatch_evidence::journal::Happening;
use greenlatch_evidence::store::{self, Locked, Store, Unusable};
use greenlatch_evidence::{Mark, secrets};
use greenlatch_hosts::Host;
use greenlatch_model::Timestamp;
use greenlatch_model::config::Suite;
use greenlatch_model::run::Fingerprint;
use greenlatch_rules::{Session, Touches};
use serde::{Deserialize, Serialize};

use crate::policy::Policy;
use crate::workspace::Workspace;

const SESSIONS: &str = "sessions";
const MAX_SESSIONS: usize = 200;
const MAX_OLD_FAILURES: usize = 200;

/// The session on whose behalf a project is looked at.
#[derive(Clone, Copy)]
pub struct SessionInfo<'a> {
    /// The name of its file.
    pub session: &'a str,
    pub host: &'static dyn Host,
    /// It lives in that project.
    pub is_home: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionFile {
    pub baseline: Option<Baseline>,
    /// The policy that the turn began with.
    pub policy: Option<Policy>,
    /// The other projects that the session has worked in.
    pub linked: Vec<PathBuf>,
    pub rules: Session,
    /// The commit of a baseline that had no content on record, once that has moved on.
    pub first_commit: Option<String>,
    /// What the agent wrote before the baseline moved, for other sessions not to be blamed for it.
    pub earlier_touches: Touches,
    /// The point at which the declared refactor began.
    pub refactor_from: Option<Baseline>,
    /// Content that was not the agent's to verify, and that git then took away, as by a stash.
    pub set_aside: Option<Mark>,
}

/// The point from which the agent's changes are measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// The content; `None` where the session was first seen at an event that may not scan.
    pub mark: Option<Mark>,
    pub position: Position,
    pub time: Timestamp,
    /// With no `mark`: the agent wrote nothing here before `time`.
    #[serde(default)]
    pub precedes_the_work: bool,
    /// No earlier stop had left any of that content unverified.
    #[serde(default)]
    pub is_clear: bool,
    /// By suite.
    pub fingerprints: BTreeMap<String, Fingerprint>,
    pub failures: BTreeMap<String, Vec<String>>,
}

impl Baseline {
    /// The commit alone, for which no scan is needed.
    fn at_head(workspace: &Workspace) -> Self {
        let failing = workspace.suites().iter().filter(|it| workspace.summary(it).has_open_failure);
        let failures = |suite: &Suite| {
            let mut names = workspace.checkout.open_failures(suite);
            names.truncate(MAX_OLD_FAILURES);
            (suite.name.clone(), names)
        };
        Self {
            mark: None,
            position: git::position(workspace.root()),
            time: Timestamp::now(),
            precedes_the_work: false,
            is_clear: false,
            fingerprints: BTreeMap::new(),
            failures: failing.map(failures).collect(),
        }
    }

    /// For a session that first writes here. If it has a baseline at its home, its work began then.
    pub fn first(workspace: &Workspace, at_home: Option<Self>) -> Self {
        let baseline = Self::at_head(workspace);
        match at_home.filter(|at_home| at_home.mark.is_some()) {
            Some(Self { time, .. }) => Self { time, precedes_the_work: true, ..baseline },
            None => baseline,
        }
    }

    /// The content as it stands.
    pub fn at_content(workspace: &Workspace) -> Self {
        let tree = workspace.tree();
        let fingerprint = |suite: &Suite| (suite.name.clone(), tree.fingerprint(suite));
        let fingerprints = workspace.suites().iter().map(fingerprint).collect();
        Self { mark: Some(tree.mark().clone()), fingerprints, ..Self::at_head(workspace) }
    }
}

/// The name of a session's file in the data folder.
pub fn name_of(session: &str) -> String {
    format!("{SESSIONS}/{}.json", store::key(session))
}

fn lost_marker(name: &str) -> String {
    format!("{name}.lost")
}

impl SessionFile {
    /// Where a note of the agent's doings was lost, it may have changed anything.
    pub fn read(store: &Store, name: &str) -> (Self, Option<Unusable>) {
        let (mut file, damage) = match store.read::<Self>(name) {
            Ok(file) => (file.unwrap_or_default(), None),
            Err(damage) => (Self::default(), Some(damage)),
        };
        file.rules.touches.anything |= damage.is_some() || store.path(&lost_marker(name)).exists();
        (file, damage)
    }

    /// Measures changes from `baseline` from now on.
    pub fn move_baseline(&mut self, baseline: Baseline) {
        let baseline = Baseline { is_clear: self.rules.unverified.is_empty(), ..baseline };
        let was_restored = self.rules.touches.restored.is_some();
        match self.baseline.replace(baseline) {
            Some(old) if old.mark.is_none() => self.first_commit = old.position.commit,
            Some(old) if old.is_clear && was_restored => self.set_aside = old.mark,
            _ => {}
        }
        let touches = std::mem::take(&mut self.rules.touches);
        if !(touches.edited.is_empty() && touches.written.is_empty()) {
            self.earlier_touches = touches;
        }
    }

    /// Takes over what the rules have made of the session.
    pub fn update(&mut self, mut rules: Session, workspace: &Workspace) {
        let since = |rules: &Session| rules.refactor.as_ref().map(|it| it.since);
        if since(&rules) != since(&self.rules) {
            self.refactor_from = since(&rules).map(|_| Baseline::at_content(workspace));
        }
        if (&rules.refactor, &rules.waivers) != (&self.rules.refactor, &self.rules.waivers) {
            rules.quotes().for_each(|quote| *quote = secrets::masked(quote));
        }
        self.rules = rules;
    }

    /// Adds a refactor to the journal, if it was declared since the file was `earlier`.
    pub fn journal_refactor(&self, earlier: &Self, locked: &Locked<'_>) {
        let declared = |file: &Self| file.rules.refactor.as_ref().map(|it| it.declared);
        let reason = self.rules.refactor.as_ref().and_then(|it| it.reasons.last());
        if let Some(reason) = reason.filter(|_| declared(self) != declared(earlier)) {
            locked.note(Happening::Refactor { reason: reason.clone() });
        }
    }

    pub fn save(&self, locked: &Locked<'_>, name: &str) -> Result<()> {
        if !locked.store.path(name).exists() {
            locked.trim(SESSIONS, MAX_SESSIONS, u64::MAX);
        }
        locked.write_unmasked(name, self)?;
        locked.remove(&lost_marker(name))
    }

    /// Leaves an empty file, for which neither the lock nor free space is needed.
    pub fn mark_lost(store: &Store, name: &str) {
        let _ = fs::create_dir_all(store.path(SESSIONS));
        let _ = File::create(store.path(&lost_marker(name)));
    }
}

/// The sessions' files with when each was last written, the newest first.
pub fn newest_first(store: &Store) -> Vec<(SystemTime, String)> {
    let names = store.names_in(SESSIONS).into_iter().filter(|name| name.ends_with(".json"));
    let dated = |name: String| Some((store.path(&name).metadata().ok()?.modified().ok()?, name));
    let mut files: Vec<_> = names.filter_map(dated).collect();
    files.sort_unstable_by(|one, other| other.cmp(one));
    files
}

/// The sessions that were written lately enough to be still open, the newest first.
pub fn recent(store: &Store) -> impl Iterator<Item = (String, SessionFile)> {
    const MAX_OPEN: usize = 20;
    newest_first(store).into_iter().take(MAX_OPEN).filter_map(|(_, name)| {
        let file = store.read(&name).ok()??;
        Some((name, file))
    })
}

/// The commit at which the newest session's open changes began.
pub fn latest_baseline_commit(store: &Store) -> Option<String> {
    let (file, _) = SessionFile::read(store, &newest_first(store).first()?.1);
    file.baseline.filter(|_| !file.rules.touches.is_empty())?.position.commit
}
