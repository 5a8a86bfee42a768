//! `pytest && git commit` is let through before anything has run, on the word of an exit status.
//! A run can end with 0 and prove nothing, so there the witness makes the status tell.

use greenlatch_evidence::git;
use greenlatch_evidence::ledger::Insight;
use greenlatch_model::command::{Action, Command};
use greenlatch_model::config::{Level, Suite};
use greenlatch_model::run::Scope;
use greenlatch_model::syntax::TestChange;
use greenlatch_model::verdict::Verdict;
use greenlatch_model::{Timestamp, text};

use crate::blame::{Earlier, texts_of};
use crate::expected::{LONGEST_LINE, leave_word};
use crate::weakenings::{self, Work};
use crate::workspace::Workspace;
use crate::{facts, gaps};

const FILE: &str = "guards.json";

/// Takes note of the guards in a line that is about to start; of none, once it ends.
pub fn note(workspace: &Workspace, line: Option<&Command>) {
    let suites = line.into_iter().flat_map(|it| suites_in(it, workspace));
    leave_word(workspace, FILE, &Vec::from_iter(suites.map(|suite| (suite, Timestamp::now()))));
}

/// For a line that no witness will see: takes the trust from the runs whose status may mislead.
pub fn distrust(workspace: &Workspace, line: &mut Command) {
    let mut names: Vec<_> = suites_in(line, workspace).into_iter().cloned().collect();
    let may_build = line.steps.iter().any(|step| step.action == Action::Unknown);
    names.retain(|name| {
        let suite = workspace.suite_named(name);
        suite.is_ok_and(|suite| gaps::foreseen::status_may_mislead(workspace, suite, may_build))
    });
    for step in &mut line.steps {
        if let Action::Test(test) = &mut step.action {
            let mut suites = test.targets.iter().flat_map(|target| &target.suite);
            test.hides_status |= !test.records_itself && suites.any(|it| names.contains(it));
        }
    }
}

/// Whether a run of the suite that began at `start` is one of those.
fn is_expected(workspace: &Workspace, suite: &Suite, start: Timestamp) -> bool {
    let guards: Vec<(String, Timestamp)> = workspace.checkout.store.read_or_default(FILE);
    guards
        .iter()
        .any(|(name, began)| *name == suite.name && start.duration_since(*began) < LONGEST_LINE)
}

/// The suites whose full run must pass for the line to get to a commit or a push.
fn suites_in<'c>(command: &'c Command, workspace: &Workspace) -> Vec<&'c String> {
    let (steps, config) = (&command.steps, &workspace.config);
    let stores =
        |at: &usize| matches!(steps[*at].action, Action::Commit(_) | Action::Publish { .. });
    let mut suites = Vec::new();
    for (at, step) in
        steps.iter().enumerate().filter(|_| config.in_effect(config.rules.commit) == Level::Block)
    {
        if let Action::Test(test) = &step.action
            && (at + 1..steps.len()).filter(stores).any(|store| command.needs_success_of(at, store))
        {
            let whole = test.targets.iter().filter(|target| target.scope == Scope::Full);
            suites.extend(whole.filter_map(|target| target.suite.as_ref()));
        }
    }
    suites
}

/// What to tell the agent, if the full run that has just ended with 0 guards a commit, and is no
/// ground for one.
pub fn objection(workspace: &Workspace, suite: &Suite, start: Timestamp) -> Option<String> {
    is_expected(workspace, suite, start).then_some(())?;
    let verdict = workspace.verdict(suite);
    let cause = match verdict.verdict {
        Verdict::Green => unproven(workspace, start)?,
        Verdict::Weakened if workspace.config.rules.weakened <= Level::Warn => return None,
        // A project may have no tests yet.
        Verdict::Incomplete if !facts::suites::has_tests(workspace, suite) => return None,
        _ => verdict.reason.to_string(),
    };
    Some(format!(
        "this run is no pass, so the rest of the line must not commit or push: {}. Mend that, and run the tests and git as separate commands.",
        text::one_line(&cause, 600)
    ))
}

/// The uncommitted tests that the runner did not find, or whose failure it wrote into a snapshot.
fn unproven(workspace: &Workspace, start: Timestamp) -> Option<String> {
    let uncommitted = git::uncommitted(workspace.root())?;
    let (changes, _) = texts_of(workspace, uncommitted.iter(), Earlier::Commit("HEAD"));
    let mut comparison = workspace.compare_tests(&changes);
    weakenings::weigh(workspace, Work::Any, &mut comparison);
    let is_its_doing = |change: &&TestChange| {
        change.kind.is_evident()
            && workspace.config.rules.weakened > Level::Warn
            && workspace.tree().modified(&change.file) >= Some(start)
    };
    let weakened = comparison.weakenings.iter().filter(is_its_doing).map(TestChange::placed);
    let unrun =
        gaps::on_branch(workspace, &changes, &comparison).into_iter().filter(gaps::is_passed_over);
    let found: Vec<_> = weakened.chain(unrun.map(|gap| gap.to_string())).collect();
    (!found.is_empty()).then(|| text::list(&found, 3))
}
