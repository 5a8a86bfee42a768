//! The commits that a command makes. They are judged once made, since the line may run the tests
//! first, git's hooks may change or refuse them, and any program may commit without saying so.

use std::collections::BTreeSet;

use greenlatch_evidence::git::{self, Position};
use greenlatch_evidence::journal::Happening;
use greenlatch_evidence::secrets;
use greenlatch_evidence::store::BRIEF;
use greenlatch_model::command::{Action, Step};
use greenlatch_model::config::{Level, NeededAt, Suite};
use greenlatch_model::event::Decision;
use greenlatch_model::rule::WorkResult;
use greenlatch_model::verdict::{SuiteVerdict, Verdict};
use greenlatch_model::{RelPath, text};
use greenlatch_rules::{Bypass, Notice, Response};
use serde::{Deserialize, Serialize};

use crate::facts::suites::has_tests;
use crate::workspace::Workspace;

const MAX_COMMITS: usize = 10;

/// What the rules knew of a commit when they let its line through.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Foresight {
    /// They have judged its content.
    #[default]
    Judged,
    /// They may have trusted a run in the line.
    Guarded,
    /// The line only starts programs that may do anything.
    None,
}

/// A command that may be about to commit.
#[derive(Serialize, Deserialize)]
pub struct Committing {
    from: Position,
    /// What the rules held against it.
    doubt: Option<WorkResult>,
    #[serde(default)]
    foresight: Foresight,
}

impl Committing {
    /// For a line with these steps, unless none of them can commit.
    pub fn by(steps: &[&Step], workspace: &Workspace, response: &Response) -> Option<Self> {
        let has = |is_it: fn(&Action) -> bool| steps.iter().any(|step| is_it(&step.action));
        let foresight = match has(|it| matches!(it, Action::Commit(_))) {
            true if has(|it| matches!(it, Action::Test(_))) => Foresight::Guarded,
            true => Foresight::Judged,
            false => has(|it| *it == Action::Unknown).then_some(Foresight::None)?,
        };
        let mut doubt = response.doubt();
        if let Some(WorkResult::PartlyVerified(why) | WorkResult::NotVerified(why)) = &mut doubt {
            *why = secrets::masked(why);
        }
        Some(Self { from: git::position(workspace.root()), doubt, foresight })
    }

    /// For when the command has returned: logs its commits, and tells of one that got past the rules.
    pub fn conclude(&self, workspace: &Workspace) -> Decision {
        let moves = git::moves_since(workspace.root(), &self.from);
        let made: Vec<_> =
            moves.iter().filter_map(git::Move::committed).take(MAX_COMMITS).collect();
        self.journal(workspace, &made);
        let is_enforced = workspace.config.in_effect(workspace.config.rules.commit) > Level::Warn;
        let is_news = self.foresight != Foresight::Judged && !self.was_excused();
        let last = made.last().filter(|_| is_enforced && is_news);
        last.and_then(|id| Some(tell(id, &self.unproven(workspace, &made)?))).unwrap_or_default()
    }

    /// Whether the user has heard already that it goes through unproven.
    fn was_excused(&self) -> bool {
        self.foresight == Foresight::Guarded && self.doubt.is_some()
    }

    /// The verdict of a suite that these commits change, and that has not passed.
    fn unproven(&self, workspace: &Workspace, made: &[&str]) -> Option<SuiteVerdict> {
        let changed = git::changed_by_commits(workspace.root(), &[&["--no-walk"], made].concat())?;
        let differing = git::uncommitted(workspace.root())?;
        let is_due = |suite: &&Suite| {
            let has_input =
                |all: &BTreeSet<RelPath>| all.iter().any(|it| workspace.is_input(suite, it));
            // The line may have gone on to edit after a commit that was sound.
            let has_moved_on = self.foresight == Foresight::Guarded && has_input(&differing);
            suite.is_needed_at(NeededAt::Commit)
                && has_input(&changed)
                && !has_moved_on
                && has_tests(workspace, suite)
                && !workspace.checkout.is_accepted(suite, &workspace.tree())
        };
        let mut verdicts = workspace.suites().iter().filter(is_due).map(|it| workspace.verdict(it));
        verdicts.find(|it| it.verdict != Verdict::Green && !it.passes_so_far())
    }

    fn journal(&self, workspace: &Workspace, made: &[&str]) {
        let judged = made.iter().map(|&id| {
            let result =
                WorkResult::worst(judge(workspace, id).into_iter().chain(self.doubt.clone()));
            Happening::Commit { id: id.to_owned(), result }
        });
        let judged: Vec<_> = judged.collect();
        if let Some(Ok(locked)) = judged.first().map(|_| workspace.checkout.store.lock(BRIEF)) {
            judged.into_iter().for_each(|commit| locked.note(commit));
        }
    }
}

/// What has merely not been run yet is the agent's to see to; the user hears of a run that was no pass.
fn tell(commit: &str, verdict: &SuiteVerdict) -> Decision {
    let state = format!(
        "this command has made the commit {}, and the tests are {}: {}.",
        &commit[..7],
        verdict.verdict,
        text::one_line(&verdict.grounds().to_string(), 400)
    );
    let advice = format!("Run `{}`, and mend the commit unless that passes.", verdict.next);
    let has_run = !matches!(verdict.verdict, Verdict::Missing | Verdict::Stale);
    let notice =
        has_run.then(|| Notice::NotVerified(Bypass::LetThrough, vec![state.clone()]).text(None));
    Decision { refusal: None, context: Some(format!("greenlatch: {state} {advice}")), notice }
}

/// Verdicts are of the tree, so they speak for a commit as far as it holds the same.
fn judge(workspace: &Workspace, commit: &str) -> Option<WorkResult> {
    workspace.ensure_sound().ok()?;
    let changed = git::changed_by_commits(workspace.root(), &["--no-walk", commit])?;
    let differing = git::changed_since(workspace.root(), commit)?;
    let of_suite = |suite: &Suite| {
        let verdict = workspace.verdict(suite);
        let left_out = Vec::from_iter(differing.iter().filter(|it| workspace.is_input(suite, it)));
        let state = || format!("the tests are {}: {}", verdict.verdict, verdict.grounds());
        match verdict.verdict {
            Verdict::Green if left_out.is_empty() => WorkResult::Verified,
            Verdict::Green => WorkResult::PartlyVerified(format!(
                "the tests passed with changes to {} that it lacks",
                text::list(&left_out, 3)
            )),
            _ if verdict.passes_so_far() => WorkResult::PartlyVerified(state()),
            _ => WorkResult::NotVerified(state()),
        }
    };
    let is_changed = |suite: &&Suite| changed.iter().any(|path| workspace.is_input(suite, path));
    let (needed, later): (Vec<_>, Vec<_>) = workspace
        .suites()
        .iter()
        .filter(is_changed)
        .partition(|it| it.is_needed_at(NeededAt::Commit));
    let suites = if needed.is_empty() { later } else { needed };
    Some(WorkResult::worst(suites.into_iter().map(of_suite)).unwrap_or(WorkResult::Unchanged))
}
