//! Runs that the agent typed and the hook saw.

mod by_status;
mod console;
mod execution;
mod line;
mod log;
#[cfg(test)]
mod tests;

use greenlatch_model::Timestamp;
use greenlatch_model::command::{Command, CommandOutput};
use greenlatch_model::run::{Run, Via};

use crate::Project;
use crate::project::Plan;
use crate::reports::Since;
pub(crate) use console::{Console, MAX_HELD};
pub(crate) use execution::Execution;

/// Why the test run in this line can't be counted, whatever it prints; a clause such as "it runs
/// in the background". The line must have been through [`Project::mark_tests`].
pub fn obstacle(command: &Command) -> Option<String> {
    let logged = log::of(command).map(|(_, command)| command);
    line::changes_code(command).or_else(|| line::hides_run(logged.as_ref().unwrap_or(command)))
}

/// The runs that the host's output shows, for a line that began at `started`.
///
/// Steps that go through `greenlatch run` record themselves and are left out.
pub fn read(
    project: &Project,
    command: &Command,
    output: &CommandOutput,
    started: Timestamp,
) -> Vec<Run> {
    let plan = Plan::of_typed(*project, command);
    let logged = log::of(command).filter(|(log, _)| log::is_fresh(log, started));
    let (log, logged) = logged.unzip();
    let command = logged.as_ref().unwrap_or(command);
    let saved = log.or(output.saved_to.as_deref().filter(|path| path.is_file()));
    let execution = Execution {
        project: *project,
        command,
        plan: &plan,
        via: Via::Observed,
        console: saved.map_or_else(
            || Console::of_text(&output.text),
            |path| Console::of_file(path.to_owned()),
        ),
        cut: output.cut && saved.is_none(),
        ending: output.ending,
        since: Since::Moment(started),
        own_line: false,
        machine: None,
    };
    execution.runs()
}
