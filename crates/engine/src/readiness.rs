//! A suite's `ready` command. While it fails, the tests that need a service may skip and leave a
//! pass that proves nothing.

use std::time::Duration;

use greenlatch_evidence::secrets;
use greenlatch_model::config::{StopNeeds, Suite};
use greenlatch_model::report::Outcome;
use greenlatch_model::run::{Run, Scope, Target};
use greenlatch_model::text;
use greenlatch_reporters::launch::{Captured, RUN_VARIABLE, capture};

use crate::workspace::Workspace;

const TIME_LIMIT: Duration = Duration::from_secs(120);
const UNASKED: &str = "the suite's `ready` command was not run before it";

/// Why a suite can't run here.
#[derive(Clone)]
pub struct NotReady {
    /// A clause, masked and bounded.
    pub cause: String,
    /// The signal that told us to stop while the command ran.
    pub interrupted_by: Option<i32>,
}

/// Whether a pass of this much of the suite could open the gate.
pub fn matters(suite: &Suite, scope: &Scope) -> bool {
    suite.ready.is_some()
        && (suite.stop_needs != StopNeeds::Full || !matches!(scope, Scope::Partial(_)))
}

/// The suites that must be ready for a run of `targets`.
pub fn needed_for<'w>(workspace: &'w Workspace, targets: &[Target]) -> Vec<&'w Suite> {
    let is_needed = |suite: &&Suite| {
        targets.iter().any(|it| it.suite.as_ref() == Some(&suite.name) && matters(suite, &it.scope))
    };
    workspace.known_suites().iter().filter(is_needed).collect()
}

/// Runs the suite's `ready` command, and keeps its answer for the run that follows.
pub fn ask(workspace: &Workspace, suite: &Suite) -> Option<NotReady> {
    let answer = suite.ready.as_ref().and_then(|line| run(workspace, suite, line));
    workspace.readiness.borrow_mut().insert(suite.name.clone(), answer.clone());
    answer
}

/// Whether the suite's `ready` command was asked, and failed.
pub fn has_failed(workspace: &Workspace, suite: &Suite) -> bool {
    workspace.readiness.borrow().get(&suite.name).is_some_and(Option::is_some)
}

fn run(workspace: &Workspace, suite: &Suite, line: &str) -> Option<NotReady> {
    let (dir, root) = (workspace.root().join(&suite.dir), workspace.root().to_string_lossy());
    let (ending, interrupted_by) =
        match capture(line, &dir, "", &[(RUN_VARIABLE, &root)], TIME_LIMIT) {
            Ok(Captured { exit_code: Some(0), interrupted_by: None, .. }) => return None,
            Ok(Captured { exit_code, interrupted_by, stdout, stderr }) => {
                let mut lines = stdout.lines().chain(stderr.lines());
                let said = lines.rfind(|line| !line.trim().is_empty());
                let said = said.map(|line| format!(": {line}")).unwrap_or_default();
                let ending = match (interrupted_by, exit_code) {
                    (Some(_), _) => "was interrupted".to_owned(),
                    (_, Some(code)) => format!("ended with status {code}{said}"),
                    (_, None) => format!("did not end within {} s{said}", TIME_LIMIT.as_secs()),
                };
                (ending, interrupted_by)
            }
            Err(error) => (format!("could not be started: {error}"), None),
        };
    secrets::look_in(&dir);
    secrets::learn(line);
    let shown = |text: &str, limit| text::one_line(&secrets::masked(&text::plain(text)), limit);
    let cause = format!("can't run here: `{}` {}", shown(line, 80), shown(&ending, 200));
    Some(NotReady { cause, interrupted_by })
}

/// Keeps a run from passing unless its suite was ready. Where nobody has asked yet, this does, if it
/// `may_ask`: the hook runs none of the project's code.
pub fn weigh(workspace: &Workspace, suite: &Suite, run: &mut Run, may_ask: bool) {
    if !matters(suite, &run.target.scope) && !has_failed(workspace, suite) {
        return;
    }
    let kept = workspace.readiness.borrow().get(&suite.name).cloned();
    match kept.or_else(|| may_ask.then(|| ask(workspace, suite))) {
        Some(None) => {}
        Some(Some(NotReady { cause, .. })) => {
            (run.report.unfinished, run.report.not_ready) = (Some(cause), true);
            // What fails now is not flaky for passing later, and what passes now mends nothing.
            run.conditions.laxer.push("not ready".to_owned());
        }
        None => {
            let has_passed = run.report.outcome(run.exit_code) == Outcome::Passed;
            run.partly_seen |= has_passed;
            run.report.unfinished.get_or_insert_with(|| UNASKED.to_owned());
        }
    }
}
