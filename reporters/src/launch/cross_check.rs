//! A second report, for a command whose own leaves some failures out and then ends with status 0.

use std::path::{Path, PathBuf};
use std::process::Command;

use greenlatch_model::run::Run;

use crate::project::Plan;
use crate::reports::read_file;
use crate::runners::variables;

pub struct CrossCheck(PathBuf);

impl CrossCheck {
    /// Has `command` write the report, if its one runner needs it.
    pub fn ask(plan: &Plan, command: &mut Command, scratch: &Path) -> Option<Self> {
        let mut tests = plan.calls.iter().map(|(_, call)| call).filter(|call| call.may_run_tests());
        let call = tests.next().filter(|_| tests.next().is_none())?;
        let (selection, file) = (call.selection.as_ref()?, scratch.join("cross-check"));
        let flags = (selection.runner.cross_check)(selection, &file)?;
        let name = *selection.runner.flag_variables.first()?;
        let own = variables::value(&variables::of_line(), name).unwrap_or_default();
        command.env(name, format!("{flags} {own}"));
        Some(Self(file))
    }

    /// Adds what failed outside the tests to the runs that show nothing of the kind.
    pub fn add_failures(&self, runs: &mut [Run]) {
        let errors = read_file(&self.0, None).errors;
        for run in runs.iter_mut().filter(|run| run.report.errors.is_empty()) {
            run.report.errors.clone_from(&errors);
        }
    }
}
