//! Whether a failing test makes the script around it fail.

use greenlatch_model::command::{Command, Joint, Step};

use super::calls::{Call, Resolver};
use super::recipes::scripts_of;
use crate::Project;
use crate::discover::tasks::UNKNOWN;

/// Whether the line exits with an error if step `at` does.
pub fn is_passed_on(command: &Command, mut at: usize) -> bool {
    let steps = &command.steps;
    let settings = steps[..at].iter().filter(|step| step.program() == "set");
    let settings: Vec<_> = settings.flat_map(|step| &step.words).collect();
    if steps[at].background || steps[at].nested {
        return false;
    }
    while let Some(reader) = steps[at].pipes_into.filter(|reader| *reader < steps.len()) {
        if !settings.iter().any(|word| *word == "pipefail") {
            return false;
        }
        at = reader;
    }
    let stops =
        |word: &&String| *word == "errexit" || (word.starts_with('-') && word.contains('e'));
    let fails = |step: &Step| step.program() == "exit" && step.words[1..] != ["0"];
    match steps.get(at + 1) {
        None => true,
        Some(next) if next.joint == Joint::And => command.guards(at, steps.len() - 1),
        Some(next) if next.joint == Joint::Then && settings.iter().any(stops) => true,
        Some(next) => fails(next),
    }
}

/// Whether the call may end well though tests fail, as far as its script or recipe shows.
pub fn is_hidden(project: Project, call: &Call) -> bool {
    let hides = |script: &String| {
        let command = greenlatch_shell::parse(script, &call.dir);
        command.steps.iter().enumerate().any(|(at, step)| {
            let calls = Resolver::calls(project, step);
            let is_lost = |own: &Call| own.hides_status || !is_passed_on(&command, at);
            let is_unknown =
                |own: &Call| own.program().starts_with('$') || own.program() == UNKNOWN;
            calls.iter().any(|own| (own.runs_tests() || is_unknown(own)) && is_lost(own))
        })
    };
    call.may_run_tests() && (call.hides_status || scripts_of(call).iter().flatten().any(hides))
}
