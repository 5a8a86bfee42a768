//! Whether a step's failure ends the script around it.

use greenlatch_model::command::{Command, Joint, Step};

/// Whether `set` has left this option on before step `at`.
fn is_set(command: &Command, at: usize, name: &str, letter: Option<char>) -> bool {
    let settings = command.steps[..at].iter().filter(|step| step.program() == "set");
    let mut changes = settings.flat_map(|step| step.words.windows(2)).filter_map(|pair| {
        let by_letter = pair[1].starts_with(['-', '+']) && pair[1].contains(|c| Some(c) == letter);
        if pair[1] == name { Some(&pair[0]) } else { by_letter.then_some(&pair[1]) }
    });
    changes.next_back().is_some_and(|flag| flag.starts_with('-'))
}

/// Whether `set -e` holds at step `at`.
pub fn stops_at_a_failure(command: &Command, at: usize) -> bool {
    is_set(command, at, "errexit", Some('e'))
}

/// Whether the line exits with an error if step `at` does.
pub fn is_passed_on(command: &Command, mut at: usize) -> bool {
    let steps = &command.steps;
    if steps[at].background || steps[at].nested {
        return false;
    }
    while let Some(reader) = steps[at].pipes_into.filter(|reader| *reader < steps.len()) {
        if !is_set(command, at, "pipefail", None) {
            return false;
        }
        at = reader;
    }
    let fails = |step: &Step| step.program() == "exit" && step.words[1..] != ["0"];
    match steps.get(at + 1) {
        None => true,
        Some(next) if next.joint == Joint::And => command.guards(at, steps.len() - 1),
        Some(next) if next.joint == Joint::Then && stops_at_a_failure(command, at) => true,
        Some(next) => fails(next),
    }
}
