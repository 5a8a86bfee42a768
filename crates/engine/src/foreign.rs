//! A `test.json` that another tool wrote. Its failures count; its passes only under `[compat]`.

use std::fs::File;

use anyhow::Result;

use greenlatch_evidence::ledger::{RunContext, TEST_JSON};
use greenlatch_formats as formats;
use greenlatch_model::config::Suite;
use greenlatch_model::files::DATA_DIR;
use greenlatch_model::report::{Counts, Outcome, Report, TestState};
use greenlatch_model::run::{Run, Scope, Target};

use crate::workspace::Workspace;
use crate::{attribution, readiness, recording};

pub const FORMAT: &str = "tdd-guard";

impl Workspace {
    /// Enters what another tool has left in `test.json`, before it is judged or overwritten.
    pub(crate) fn take_in_foreign(&self) {
        if !self.has_looked_for_foreign.replace(true) {
            // Where it can't be entered, the ledger marks the run as lost.
            let _ = take_in(self);
        }
    }
}

fn take_in(workspace: &Workspace) -> Result<()> {
    let Some(foreign) = workspace.checkout.foreign_report() else { return Ok(()) };
    let mut report = formats::read(File::open(&foreign.path)?, Some(FORMAT));
    if let Some(cause) = &mut report.unfinished {
        *cause = format!(
            "{DATA_DIR}/{TEST_JSON} shows no whole run ({cause}); the next run replaces it"
        );
    }
    let mut suites = attribution::candidates(workspace, &report, &[]);
    if suites.is_empty() {
        suites = workspace.suites().iter().collect();
    }
    let is_trusted = workspace.config.compat.tdd_guard_reporters && suites.len() == 1;
    if !is_trusted {
        if report.outcome(None) == Outcome::Passed {
            return Ok(());
        }
        report.tests.retain(|test| test.state == TestState::Failed);
        report.counts = Counts { failed: report.counts.failed, ..Counts::default() };
    }
    let (timing, tree) = (recording::timing_of(&report, foreign.modified, &[]), workspace.tree());
    for suite in suites {
        let scope = match is_trusted {
            true => scope(workspace, suite, &report),
            false => Scope::Partial("written by another tool".to_owned()),
        };
        let target = Target { suite: Some(suite.name.clone()), scope };
        let mut run = Run::reported(target, report.clone(), None);
        recording::narrow(workspace, suite, &mut run);
        readiness::weigh(workspace, suite, &mut run, false);
        let (tree, foreign) = (&*tree, Some(&foreign));
        let context = RunContext { suite, timing: &timing, tree, insight: workspace, foreign };
        workspace.checkout.record(&mut run, &context)?;
    }
    Ok(())
}

/// The file does not say whether its run was filtered, so it must hold as many tests as before.
fn scope(workspace: &Workspace, suite: &Suite, report: &Report) -> Scope {
    match workspace.checkout.size_of_last_full_run(suite) {
        Some(before) if report.counts.ran() < before => Scope::Partial(format!(
            "tdd-guard's reporter shows {} of the {before} tests that ran before",
            report.counts.ran()
        )),
        _ => Scope::Full,
    }
}
