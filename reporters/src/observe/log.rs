//! A run whose whole output goes to a file, as in `pytest > out.log 2>&1; tail out.log`. The file
//! is read in place of the console.

use std::fs;
use std::path::Path;

use greenlatch_model::Timestamp;
use greenlatch_model::command::{Action, Command, Joint, Step};

use super::line;

/// The file, and the line as if the file were its console. Nothing else may be able to write it.
pub fn of(command: &Command) -> Option<(&Path, Command)> {
    let mut tests = command.steps.iter().enumerate().filter(|(_, step)| line::is_observed(step));
    let (at, test) = tests.next().filter(|_| tests.next().is_none())?;
    let log = test.log.as_deref().filter(|_| test.stdout_redirected && test.stderr_in_log)?;
    let may_write = |step: &Step| {
        step.writes.iter().any(|path| log.starts_with(path))
            || step.action == Action::Rewrite
            || (step.action == Action::Unknown && !line::is_harmless(step))
    };
    let mut command = command.clone();
    for (position, step) in command.steps.iter_mut().enumerate() {
        if position != at && may_write(step) {
            return None;
        }
        (step.stdout_redirected, step.stderr_redirected) = (position != at, position != at);
        if position > at && step.joint == Joint::Pipe {
            step.joint = Joint::Then;
        }
    }
    Some((log, command))
}

/// Whether the file is from this run, and not left over because the run never started.
pub fn is_fresh(log: &Path, started: Timestamp) -> bool {
    let written = fs::metadata(log).ok().filter(|file| file.is_file());
    let written = written.and_then(|file| Timestamp::try_from(file.modified().ok()?).ok());
    written.is_some_and(|written| written >= started)
}
