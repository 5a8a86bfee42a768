//! One call of the hook, and the projects that it concerns.

use std::path::{Path, PathBuf};

use greenlatch_evidence::root;
use greenlatch_evidence::store::Store;
use greenlatch_hosts::Host;
use greenlatch_model::event::{Decision, Event};
use greenlatch_model::files::CONFIG_FILE;
use greenlatch_rules::{MAX_MESSAGE, Notice};

use super::claims::Claims;
use crate::exports::Exports;
use crate::session_file::{self, SessionFile};

pub struct Call<'e> {
    pub event: &'e Event,
    pub host: &'static dyn Host,
    pub cwd: PathBuf,
    /// The name of the session's file, in every project.
    pub session: String,
    /// The project in which the session lives.
    pub home: Option<PathBuf>,
    /// The project of the agent's present folder.
    here: Option<PathBuf>,
    /// The projects of an editor's open folders.
    open: Vec<PathBuf>,
    configured_only: bool,
    /// The folder of the agent's shell, for which advice is worded; `None` if it is not known.
    pub shell_dir: Option<PathBuf>,
    pub exports: Exports,
    claims: Option<&'e Claims>,
}

impl<'e> Call<'e> {
    pub fn new(
        event: &'e Event,
        host: &'static dyn Host,
        dir: Option<PathBuf>,
        configured_only: bool,
    ) -> Self {
        let ours = dir.unwrap_or_else(|| ".".into());
        let cwd =
            root::resolve(&event.cwd.as_ref().map_or_else(|| ours.clone(), |cwd| ours.join(cwd)));
        let session = session_file::name_of(event.session.as_deref().unwrap_or_default());
        let mut call = Self {
            event,
            host,
            shell_dir: Some(cwd.clone()),
            cwd,
            session,
            home: None,
            here: None,
            open: Vec::new(),
            configured_only,
            exports: Exports::default(),
            claims: None,
        };
        call.here = root::of_folder(&call.cwd).filter(|root| call.acts_in(root));
        let launched = root::launch().filter(|launch| call.here.as_ref() != Some(launch));
        let launched = launched.and_then(|launch| root::of_folder(&launch));
        let holds_session =
            |root: &PathBuf| call.acts_in(root) && Store::new(root).path(&call.session).exists();
        call.home = launched.filter(holds_session).or_else(|| call.here.clone());
        // A plain folder that the agent has stepped into is no project.
        if call.here != call.home && root::marked(&call.cwd).is_none() {
            call.here = None;
        }
        call
    }

    /// An editor's session lives in the event's folder, wherever its agent goes.
    pub fn in_editor(self, open: Vec<PathBuf>, claims: &'e Claims) -> Self {
        let home = root::of_folder(&self.cwd).filter(|root| self.acts_in(root));
        Self { here: home.clone(), home, open, claims: Some(claims), ..self }
    }

    pub fn with_shell(self, shell_dir: Option<PathBuf>, exports: Exports) -> Self {
        Self { shell_dir, exports, ..self }
    }

    /// False if another of our entries has judged this event in the project at `root`.
    pub fn judges(&self, root: &Path) -> bool {
        self.claims.is_none_or(|claims| claims.covers(root))
    }

    fn acts_in(&self, root: &Path) -> bool {
        !self.configured_only || root.join(CONFIG_FILE).is_file()
    }

    /// The project to which a resolved path belongs.
    pub fn root_of(&self, path: &Path) -> Option<PathBuf> {
        let unmarked = || self.home.clone().filter(|home| path.starts_with(home));
        root::marked(path).or_else(unmarked).filter(|root| self.acts_in(root))
    }

    /// The session's home, where the agent is now, and what its editor has open.
    pub fn nearest_roots(&self) -> Vec<PathBuf> {
        self.home.iter().chain(&self.here).chain(&self.open).cloned().collect()
    }

    /// Every project that the session has worked in.
    pub fn all_roots(&self) -> Vec<PathBuf> {
        let linked = self.home.iter().flat_map(|home| self.session_at(home).linked);
        self.nearest_roots().into_iter().chain(linked.filter(|root| root.is_dir())).collect()
    }

    /// The session's file in the project at `root`.
    pub fn session_at(&self, root: &Path) -> SessionFile {
        SessionFile::read(&Store::new(root), &self.session).0
    }
}

/// Adds a decision to another. A refusal that no longer fits waits for the next attempt.
pub fn merge(into: &mut Decision, other: Decision) {
    let append = |known: &mut Option<String>, more: Option<String>, limit: usize| {
        let Some(more) = more else { return };
        let known = known.get_or_insert_with(|| more.clone());
        if !known.contains(&more) && known.chars().count() + more.chars().count() < limit {
            known.extend(["\n", &more]);
        }
    };
    append(&mut into.refusal, other.refusal, MAX_MESSAGE);
    append(&mut into.context, other.context, usize::MAX);
    append(&mut into.notice, other.notice, usize::MAX);
}

/// Tells the user of something, under our name.
pub fn notice(sentence: &str) -> Decision {
    Decision { notice: Some(Notice::Plain(sentence.to_owned()).text(None)), ..Decision::default() }
}
