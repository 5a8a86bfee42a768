//! Puts an event to the rules in one project, and commits what they changed.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use greenlatch_evidence::journal::Happening;
use greenlatch_evidence::secrets;
use greenlatch_evidence::store::{BRIEF, Locked, PATIENT, Store};
use greenlatch_model::event::{Decision, ToolResult};
use greenlatch_rules::{Act, Aftermath, LogItem, Nudges, Response, State};

use super::call::{Call, merge, notice};
use crate::facts::{SessionFacts, SessionInfo};
use crate::policy::Policy;
use crate::session_file::{Baseline, SessionFile};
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
}

/// All that a decision may change.
#[derive(Clone, PartialEq)]
struct Stored {
    file: SessionFile,
    nudges: Nudges,
}

impl<'c> Handler<'c> {
    /// Under the policy that the turn began with. A repaired config takes effect at once.
    pub fn in_turn(call: &'c Call<'c>, root: PathBuf) -> Self {
        let (file, _) = SessionFile::read(&Store::new(&root), &call.session);
        let kept = file.policy.clone().map(|policy| Workspace::under(policy, root.clone()));
        let workspace = kept.filter(|kept| kept.fault.is_none());
        let workspace = workspace.unwrap_or_else(|| Workspace::under(Policy::read(&root), root));
        Self::new(call, workspace, file, false)
    }

    /// Under the policy as it stands, which then holds for the turn.
    pub fn at_new_turn(call: &'c Call<'c>, root: PathBuf) -> Self {
        let (file, _) = SessionFile::read(&Store::new(&root), &call.session);
        Self::new(call, Workspace::under(Policy::for_turn(&root), root), file, true)
    }

    fn new(
        call: &'c Call<'c>,
        mut workspace: Workspace,
        file: SessionFile,
        begins_turn: bool,
    ) -> Self {
        workspace.reader_dir.clone_from(&call.cwd);
        let is_on_at = |home: &PathBuf| {
            let kept = SessionFile::read(&Store::new(home), &call.session).0.policy;
            kept.unwrap_or_else(|| Policy::read(home)).switch.guard_enabled
        };
        let elsewhere = call.home.as_ref().filter(|home| *home != workspace.root());
        let is_on = workspace.is_on() && elsewhere.is_none_or(is_on_at);
        Self { call, workspace, file, begins_turn, is_on }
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

    /// Decides on a tool call, or takes note of its `result`.
    pub fn act(&self, act: Act<'_>, result: Option<&ToolResult>) -> Decision {
        self.act_with(act, result, |_| Aftermath::default())
    }

    pub fn act_with(
        &self,
        act: Act<'_>,
        result: Option<&ToolResult>,
        aftermath: impl Fn(&SessionFacts<'_>) -> Aftermath,
    ) -> Decision {
        let (caller, once) = (&self.call.event.caller, std::cell::OnceCell::new());
        self.decide(|facts, state| match result {
            None => greenlatch_rules::before_tool(act, caller, facts, state),
            Some(result) => {
                let aftermath = once.get_or_init(|| aftermath(facts));
                greenlatch_rules::after_tool((act, result), aftermath, caller, facts, state)
            }
        })
    }

    /// Rules may scan or start a process, so they never run under the lock. If another hook has
    /// changed the state meanwhile, they are asked again.
    pub fn decide(&self, rules: impl Fn(&SessionFacts<'_>, &mut State) -> Response) -> Decision {
        let mut deadline = None;
        loop {
            let (file, damage) = SessionFile::read(self.store(), &self.call.session);
            let before = Stored { file, nudges: self.store().read_or_default(NUDGES) };
            let (after, mut response) = self.ask(&before, &rules);
            if let Some(damage) = damage.as_ref().filter(|_| self.is_on) {
                let repair = "it is replaced, and changes are measured from HEAD";
                merge(&mut response.decision, notice(&format!("{damage}; {repair}.")));
            }
            if after == before && response.log.is_empty() && damage.is_none() {
                return response.decision;
            }
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + PATIENT);
            match self.commit(&before, &after, &response.log, deadline) {
                Ok(true) => return response.decision,
                Ok(false) => {}
                Err(fault) => return self.without_state(response, &fault),
            }
        }
    }

    fn ask(
        &self,
        before: &Stored,
        rules: impl Fn(&SessionFacts<'_>, &mut State) -> Response,
    ) -> (Stored, Response) {
        let (mut file, workspace) = (before.file.clone(), &self.workspace);
        if self.begins_turn {
            file.policy = Some(workspace.policy.clone());
        }
        let mut state = State { session: file.rules.clone(), nudges: before.nudges.clone() };
        let facts = SessionFacts::new(workspace, &file, self.info());
        let mut response = if self.is_on { rules(&facts, &mut state) } else { Response::default() };
        for sentence in facts.notices.take().iter().filter(|it| state.session.is_news(it)) {
            merge(&mut response.decision, notice(sentence));
        }
        file.rules = state.session;
        if response.moves_baseline {
            file.move_baseline(Baseline::at_content(workspace));
        } else if file.baseline.is_none() && !file.rules.touches.is_empty() {
            file.baseline = Some(self.first_baseline());
            if !self.is_home() && file.policy.is_none() {
                file.policy = Some(Policy::for_turn(workspace.root()));
            }
        }
        (Stored { file, nudges: state.nudges }, response)
    }

    /// In a project that the session comes to, its work began when it did at home.
    fn first_baseline(&self) -> Baseline {
        let baseline = Baseline::at_head(&self.workspace);
        let home = self.call.home.as_ref().filter(|_| !self.is_home());
        let at_home = home
            .and_then(|home| SessionFile::read(&Store::new(home), &self.call.session).0.baseline);
        match at_home.filter(|at_home| at_home.mark.is_some()) {
            Some(Baseline { time, .. }) => Baseline { time, precedes_the_work: true, ..baseline },
            None => baseline,
        }
    }

    /// False if the state is no longer what the rules were shown.
    fn commit(
        &self,
        before: &Stored,
        after: &Stored,
        said: &[LogItem],
        deadline: Instant,
    ) -> Result<bool> {
        let (store, name, workspace) = (self.store(), &self.call.session, &self.workspace);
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
        note(&locked, said);
        let mark = |file: &SessionFile| file.baseline.as_ref().and_then(|it| it.mark.clone());
        if mark(&after.file) != mark(&file) {
            workspace.checkout.keep_uncommitted(&workspace.tree(), &locked);
        }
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
    fn without_state(&self, response: Response, fault: &anyhow::Error) -> Decision {
        SessionFile::mark_lost(self.store(), &self.call.session);
        let mut decision = response.decision;
        let protects = response.log.iter().any(|said| said.rule == "protect");
        match decision.refusal.take_if(|_| !protects) {
            Some(refusal) => {
                let cause = refusal.lines().next().unwrap_or_default();
                let sentence = format!("NOT VERIFIED (greenlatch's fault: {fault:#}): {cause}");
                merge(&mut decision, Decision { notice: Some(sentence), ..Decision::default() });
            }
            None if self.is_on => merge(&mut decision, notice(&format!("{fault:#}"))),
            None => {}
        }
        decision
    }
}

fn note(locked: &Locked<'_>, said: &[LogItem]) {
    for LogItem { rule, outcome, reason } in said {
        let (rule, outcome) = ((*rule).to_owned(), (*outcome).to_owned());
        locked.note(Happening::Decision { rule, outcome, reason: secrets::masked(reason) });
    }
}
