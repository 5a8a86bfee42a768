//! Puts an event to the rules in one project, and commits what they changed.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use greenlatch_evidence::journal::Happening;
use greenlatch_evidence::store::{self, BRIEF, PATIENT, Store, Unusable};
use greenlatch_model::RelPath;
use greenlatch_model::event::{Decision, EventKind, ToolResult};
use greenlatch_model::rule::RuleId;
use greenlatch_model::waiver::Pause;
use greenlatch_rules::{
    Act, Bypass, Facts, Job, JobResults, Notice, Nudges, Response, State, TurnEdge,
};

use super::call::{Call, merge};
use crate::facts::SessionFacts;
use crate::jobs;
use crate::policy::Policy;
use crate::session_file::{Baseline, SessionFile, SessionInfo};
use crate::workspace::Workspace;

const NUDGES: &str = "nudges.json";
const MAX_LINKED: usize = 16;

pub struct Handler<'c> {
    pub call: &'c Call<'c>,
    pub workspace: Workspace,
    /// The session's file when the event came in.
    pub file: SessionFile,
    /// A turn begins, so the workspace's policy is to be kept for it.
    begins_turn: bool,
    is_on: bool,
    /// The user's pause, if one holds for this event.
    pub pause: Option<Pause>,
}

/// All that a decision may change.
#[derive(Clone, PartialEq)]
struct Stored {
    file: SessionFile,
    nudges: Nudges,
}

/// The rules for one kind of event.
type Rules<'r> = &'r dyn Fn(&Facts, &mut State) -> Result<Response, Job>;

impl Call<'_> {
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
        let (mut seen, mut merged) = (HashSet::new(), Decision::default());
        for root in roots.into_iter().filter(|root| seen.insert(root.clone()) && self.judges(root))
        {
            merge(&mut merged, decide(&open(self, root)));
        }
        merged
    }
}

impl<'c> Handler<'c> {
    /// Under the policy that the turn began with. A repaired config takes effect at once.
    pub fn in_turn(call: &'c Call<'c>, root: PathBuf) -> Self {
        let file = call.session_at(&root);
        let kept = file.policy.clone().map(|policy| Workspace::under(policy, root.clone()));
        let workspace = kept.filter(|kept| kept.fault.is_none());
        let workspace = workspace.unwrap_or_else(|| Workspace::under(Policy::read(&root), root));
        Self::new(call, workspace, file, false)
    }

    /// Under the policy as it stands, which then holds for the turn.
    pub fn at_new_turn(call: &'c Call<'c>, root: PathBuf) -> Self {
        let file = call.session_at(&root);
        Self::new(call, Workspace::under(Policy::for_turn(&root), root), file, true)
    }

    fn new(
        call: &'c Call<'c>,
        mut workspace: Workspace,
        file: SessionFile,
        begins_turn: bool,
    ) -> Self {
        // Advice that works from outside the project works from anywhere.
        workspace.reader_dir = call.shell_dir.clone().unwrap_or_else(|| "/".into());
        workspace.reader_exports.clone_from(&call.exports);
        workspace.checkout.store.session = Some(store::key(&call.session)[..8].to_owned());
        let switch_at = |home: &PathBuf| {
            call.session_at(home).policy.unwrap_or_else(|| Policy::read(home)).switch
        };
        let at_home = call.home.as_ref().filter(|home| *home != workspace.root()).map(switch_at);
        let is_on = workspace.is_on() && at_home.as_ref().is_none_or(|it| it.guard_enabled);
        let pause = workspace.policy.switch.pause_in_force();
        let pause = pause.or_else(|| at_home?.pause_in_force());
        // The briefing outlasts a pause.
        if pause.is_some() && !matches!(call.event.kind, EventKind::SessionStart(_)) {
            workspace.config.pause();
        }
        Self { call, workspace, file, begins_turn, is_on, pause }
    }

    /// Whether the rules apply: off at the session's home is off everywhere.
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn is_home(&self) -> bool {
        self.call.home.as_deref() == Some(self.workspace.root())
    }

    pub fn store(&self) -> &Store {
        &self.workspace.checkout.store
    }

    pub fn info(&self) -> SessionInfo<'_> {
        SessionInfo { session: &self.call.session, host: self.call.host, is_home: self.is_home() }
    }

    /// Has files count as inputs once a tool has written them, whatever git ignores.
    pub fn note_written(
        &self,
        paths: impl IntoIterator<Item = RelPath>,
        result: Option<&ToolResult>,
    ) {
        if self.is_on && result.is_some_and(|result| *result != ToolResult::Failed) {
            // A store that can't be written is named when the session's state is saved.
            let _ = self.workspace.checkout.note_written(paths);
        }
    }

    /// Decides on a tool call, or takes note of its `result`.
    pub fn act(&self, act: Act<'_>, result: Option<&ToolResult>) -> Decision {
        self.in_words(self.respond_to(act, result))
    }

    pub fn respond_to(&self, act: Act<'_>, result: Option<&ToolResult>) -> Response {
        let caller = &self.call.event.caller;
        self.respond(&|facts, state| match result {
            None => greenlatch_rules::before_tool(act, caller, facts, state),
            Some(result) => greenlatch_rules::after_tool(act, result, caller, facts, state),
        })
    }

    pub fn decide(&self, rules: Rules<'_>) -> Decision {
        self.in_words(self.respond(rules))
    }

    /// Rules may scan or wait for a job, so they never run under the lock. If another hook has
    /// changed the state meanwhile, they are asked again.
    fn respond(&self, rules: Rules<'_>) -> Response {
        let (mut deadline, mut done) = (None, JobResults::default());
        loop {
            let (file, fault) = SessionFile::read(self.store(), &self.call.session);
            let before = Stored { file, nudges: self.store().read_or_default(NUDGES) };
            let (after, mut response) = self.ask(&before, rules, &mut done);
            if self.is_on
                && let Some(Unusable::Damaged(damage)) = &fault
            {
                let repair = "it is replaced, and changes are measured from HEAD";
                response.notices.push(Notice::Plain(format!("{damage}; {repair}.")));
            }
            let log = happenings(&response);
            if after == before && log.is_empty() && fault.is_none() {
                break response;
            }
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + PATIENT);
            match self.commit(&before, &after, log, deadline) {
                Ok(true) => break response,
                Ok(false) => {}
                Err(fault) => break self.without_state(response, &fault),
            }
        }
    }

    pub fn in_words(&self, response: Response) -> Decision {
        let place = (!self.is_home()).then(|| self.workspace.root().to_string_lossy());
        response.into_decision(place.as_deref())
    }

    fn ask(&self, before: &Stored, rules: Rules<'_>, done: &mut JobResults) -> (Stored, Response) {
        let (mut file, workspace) = (before.file.clone(), &self.workspace);
        if self.begins_turn {
            file.policy = Some(workspace.policy.clone());
        }
        let facts = SessionFacts::new(workspace, &file, self.info());
        let (mut state, mut response) = loop {
            let mut state = State { session: file.rules.clone(), nudges: before.nudges.clone() };
            match self.is_on.then(|| rules(&facts.views(done), &mut state)).transpose() {
                Ok(response) => break (state, response.unwrap_or_default()),
                Err(job) => jobs::carry_out(job, &facts, done),
            }
        };
        let news = facts.notices.take().into_iter().filter(|fault| state.session.is_news(fault));
        response.notices.extend(news.map(Notice::Plain));
        file.update(state.session, workspace);
        if response.moves_baseline {
            file.move_baseline(Baseline::at_content(workspace));
        } else if file.baseline.is_none() && !file.rules.touches.is_empty() {
            let home = self.call.home.as_ref().filter(|_| !self.is_home());
            let at_home = home.and_then(|home| self.call.session_at(home).baseline);
            file.baseline = Some(Baseline::first(workspace, at_home));
            if !self.is_home() && file.policy.is_none() {
                file.policy = Some(Policy::for_turn(workspace.root()));
            }
        }
        (Stored { file, nudges: state.nudges }, response)
    }

    /// False if the state is no longer what the rules were shown.
    fn commit(
        &self,
        before: &Stored,
        after: &Stored,
        log: Vec<Happening>,
        deadline: Instant,
    ) -> Result<bool> {
        let (store, name, workspace) = (self.store(), &self.call.session, &self.workspace);
        let mark =
            |it: &Stored| it.file.baseline.as_ref().and_then(|baseline| baseline.mark.clone());
        let (checkout, has_moved) = (&workspace.checkout, mark(after) != mark(before));
        let uncommitted = has_moved.then(|| checkout.uncommitted_inputs(&workspace.tree()));
        let locked = store.lock(BRIEF)?;
        let nudges_changed = after.nudges != before.nudges;
        let (file, damage) = SessionFile::read(store, name);
        if file != before.file
            || (nudges_changed && store.read_or_default::<Nudges>(NUDGES) != before.nudges)
        {
            ensure!(Instant::now() < deadline, "other hooks kept changing the session's state");
            return Ok(false);
        }
        if nudges_changed {
            locked.write(NUDGES, &after.nudges)?;
        }
        if let Some(policy) =
            after.file.policy.as_ref().filter(|_| after.file.policy != file.policy)
        {
            policy.keep_lists(workspace.root(), &workspace.config, &locked)?;
        }
        if after.file != file || damage.is_some() {
            after.file.save(&locked, name)?;
        }
        log.into_iter().for_each(|happening| locked.note(happening));
        after.file.journal_refactor(&file, &locked);
        checkout.keep_contents(&locked, &uncommitted.unwrap_or_default());
        drop(locked);
        if after.file.rules.touches != file.rules.touches && !after.file.rules.touches.is_empty() {
            self.link()?;
        }
        Ok(true)
    }

    /// Has the session's stops judge this project too.
    fn link(&self) -> Result<()> {
        let (root, name) = (self.workspace.root().to_owned(), &self.call.session);
        let Some(home) = self.call.home.as_ref().filter(|home| **home != root) else {
            return Ok(());
        };
        let store = Store::new(home);
        let locked = store.lock(BRIEF)?;
        let (mut file, _) = SessionFile::read(&store, name);
        if file.linked.contains(&root) {
            return Ok(());
        }
        file.linked.drain(..file.linked.len().saturating_sub(MAX_LINKED - 1));
        file.linked.push(root);
        file.save(&locked, name)
    }

    /// With no state, a retry or a test run could not lift a refusal, so only `protect` refuses.
    fn without_state(&self, mut response: Response, fault: &anyhow::Error) -> Response {
        SessionFile::mark_lost(self.store(), &self.call.session);
        let (fault, protects) =
            (format!("{fault:#}"), response.log.iter().any(|it| it.rule == RuleId::Protect));
        response.notices.extend(match response.refusal.take_if(|_| !protects) {
            Some(refusal) => {
                let cause = refusal.lines().take(1).map(str::to_owned).collect();
                Some(Notice::NotVerified(Bypass::OurFault(fault), cause))
            }
            None => self.is_on.then_some(Notice::Plain(fault)),
        });
        response
    }
}

fn happenings(response: &Response) -> Vec<Happening> {
    let edge = response.turn.clone().map(|edge| match edge {
        TurnEdge::Prompt => Happening::Prompt,
        TurnEdge::Stop(result) => Happening::Stop { result },
    });
    response.log.iter().cloned().map(Happening::Decision).chain(edge).collect()
}
