//! A suite whose command is several, as in `cargo nextest run && cargo test --doc`. The shell starts
//! each by itself, so their passes on one content are kept until they add up to a full run.

use greenlatch_evidence::ledger::Timing;
use greenlatch_evidence::secrets;
use greenlatch_evidence::store::{self, PATIENT};
use greenlatch_formats as formats;
use greenlatch_model::config::Suite;
use greenlatch_model::report::{Outcome, Report, RunError};
use greenlatch_model::run::{Fingerprint, Run, Scope, Target, Via};
use greenlatch_model::text;
use greenlatch_reporters::Share;
use serde::{Deserialize, Serialize};

use crate::readiness;
use crate::workspace::Workspace;

const FOLDER: &str = "parts";
const MAX_FILES: usize = 32;

/// The command that has just ended.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub command: &'a str,
    pub status: i32,
}

#[derive(Serialize, Deserialize)]
struct Passes {
    fingerprint: Fingerprint,
    passes: Vec<Pass>,
}

#[derive(Serialize, Deserialize)]
struct Pass {
    covered: Vec<bool>,
    command: String,
    /// `None` for a step that runs no tests.
    report: Option<Report>,
    honours_focus: bool,
}

/// Takes in a step with its run, if it has one. Gives the full run, if that step completes it.
pub fn add(
    workspace: &Workspace,
    (suite, share): (&Suite, &Share),
    run: Option<&Run>,
    step: Step<'_>,
    timing: &Timing,
) -> Option<Run> {
    let (checkout, tree) = (&workspace.checkout, workspace.tree());
    let has_passed = step.status == 0
        && !(run.is_some() && readiness::has_failed(workspace, suite))
        && run.is_none_or(|run| run.report.outcome(run.exit_code) == Outcome::Passed)
        && ((run.is_none() && !share.compiles)
            || checkout.overtaken_by(suite, timing, &tree).is_empty());
    let (name, fingerprint) =
        (format!("{FOLDER}/{}", store::key(&suite.name)), tree.fingerprint(suite));

    let locked = checkout.store.lock(PATIENT).ok()?;
    let kept = checkout.store.read::<Passes>(&name).ok().flatten();
    let mut passes =
        kept.filter(|kept| kept.fingerprint == fingerprint).map_or(Vec::new(), |kept| kept.passes);
    let replaces = |part: usize| share.covered.get(part) != Some(&false) || part >= share.outdates;
    passes.retain(|pass| !pass.covered.iter().enumerate().any(|(part, it)| *it && replaces(part)));
    passes.extend(has_passed.then(|| Pass {
        covered: share.covered.clone(),
        command: secrets::masked(step.command),
        report: run.map(|run| without_text(&run.report)),
        honours_focus: run.is_some_and(|run| run.honours_focus),
    }));
    let is_covered = |part: usize| passes.iter().any(|pass| pass.covered.get(part) == Some(&true));
    if !(0..share.covered.len()).all(is_covered) {
        locked.trim(FOLDER, MAX_FILES, u64::MAX);
        let _ = locked.write(&name, &Passes { fingerprint, passes });
        return None;
    }
    locked.remove(&name).ok()?;
    let honours_focus = passes.iter().any(|pass| pass.honours_focus);
    let command = passes.iter().map(|pass| pass.command.as_str()).collect::<Vec<_>>().join(" && ");
    let reports = passes.into_iter().filter_map(|pass| Some((pass.command, pass.report?)));
    let target = Target { suite: Some(suite.name.clone()), scope: Scope::Full };
    let run = Run::reported(target, formats::merge(reports.collect()), Some(0));
    Some(Run { command, via: Via::Witnessed, honours_focus, ..run })
}

/// The red run that a step is which runs no tests and has failed.
pub fn failure((suite, share): (&Suite, &Share), step: Step<'_>) -> Option<Run> {
    let Step { command, status } = step;
    let errors = vec![RunError::of_step(&format!("`{}`", text::one_line(command, 60)), status, "")];
    let scope = Scope::Partial("one step of the suite's command".to_owned());
    let target = Target { suite: Some(suite.name.clone()), scope };
    let run = Run::reported(target, Report { errors, ..Report::default() }, Some(status));
    // A higher status says that it was not found, or was killed.
    (share.is_decisive && (1..=125).contains(&status)).then(|| Run {
        command: command.to_owned(),
        via: Via::Witnessed,
        ..run
    })
}

/// A pass needs no messages.
fn without_text(report: &Report) -> Report {
    let mut report = report.clone();
    report.tests.iter_mut().for_each(|test| test.message = None);
    report
}
