//! One call of the hook, and the projects that it concerns.

use std::path::{Path, PathBuf};

use greenlatch_evidence::root;
use greenlatch_evidence::store::Store;
use greenlatch_hosts::Host;
use greenlatch_model::event::{Decision, Event};
use greenlatch_model::files::CONFIG_FILE;
use greenlatch_model::text;

use super::handler::Handler;
use crate::session_file::{self, SessionFile};

const REFUSAL_LIMIT: usize = 1500;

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
    configured_only: bool,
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
        let mut call = Self { event, host, cwd, session, home: None, here: None, configured_only };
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

    fn acts_in(&self, root: &Path) -> bool {
        !self.configured_only || root.join(CONFIG_FILE).is_file()
    }

    /// The project to which a resolved path belongs.
    pub fn root_of(&self, path: &Path) -> Option<PathBuf> {
        let unmarked = || self.home.clone().filter(|home| path.starts_with(home));
        root::marked(path).or_else(unmarked).filter(|root| self.acts_in(root))
    }

    /// The session's home, and where the agent is now.
    pub fn nearest_roots(&self) -> Vec<PathBuf> {
        self.home.iter().chain(&self.here).cloned().collect()
    }

    /// Every project that the session has worked in.
    pub fn all_roots(&self) -> Vec<PathBuf> {
        let linked = self
            .home
            .iter()
            .flat_map(|home| SessionFile::read(&Store::new(home), &self.session).0.linked);
        self.nearest_roots().into_iter().chain(linked.filter(|root| root.is_dir())).collect()
    }

    pub fn at_home(&self, decide: impl FnMut(&Handler<'_>) -> Decision) -> Decision {
        self.at_each(self.home.clone(), decide)
    }

    /// Handles each root once, under the policy that the turn began with.
    pub fn at_each(
        &self,
        roots: impl IntoIterator<Item = PathBuf>,
        decide: impl FnMut(&Handler<'_>) -> Decision,
    ) -> Decision {
        self.handle_each(roots, Handler::in_turn, decide)
    }

    pub fn handle_each<'c>(
        &'c self,
        roots: impl IntoIterator<Item = PathBuf>,
        open: fn(&'c Call<'c>, PathBuf) -> Handler<'c>,
        mut decide: impl FnMut(&Handler<'_>) -> Decision,
    ) -> Decision {
        let (mut seen, mut merged) = (Vec::new(), Decision::default());
        for root in roots {
            if seen.contains(&root) {
                continue;
            }
            seen.push(root.clone());
            let handler = open(self, root);
            let mut decision = decide(&handler);
            if let (Some(refusal), false) = (&mut decision.refusal, handler.is_home()) {
                *refusal = text::shorten(
                    &format!("In {}: {refusal}", handler.workspace.root().display()),
                    REFUSAL_LIMIT,
                );
            }
            let is_about_work =
                |notice: &&mut String| notice.contains("NOT VERIFIED") && !handler.is_home();
            if let Some(notice) = decision.notice.as_mut().filter(is_about_work) {
                notice.push_str(&format!(
                    " (in {})",
                    text::plain(&handler.workspace.root().to_string_lossy())
                ));
            }
            merge(&mut merged, decision);
        }
        merged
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
    append(&mut into.refusal, other.refusal, REFUSAL_LIMIT);
    append(&mut into.context, other.context, usize::MAX);
    append(&mut into.notice, other.notice, usize::MAX);
}

/// Tells the user of something, under our name.
pub fn notice(sentence: &str) -> Decision {
    let notice = Some(format!("greenlatch: {}", text::one_line(sentence, REFUSAL_LIMIT)));
    Decision { notice, ..Decision::default() }
}
