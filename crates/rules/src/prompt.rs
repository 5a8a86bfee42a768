//! What a prompt means: a quick command, a new turn, or only the host talking.

use greenlatch_model::event::Caller;

use crate::response::Response;
use crate::ruling::Ruling;
use crate::session::{Session, State};
use crate::{Facts, delegation};

/// A prompt that is answered without the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuickCommand {
    /// Turn the rules on.
    On,
    /// Turn them off.
    Off,
    /// Show the verdicts.
    Status,
    /// Accept the tests and the content as they stand.
    Accept,
}

/// Only a whole prompt counts, since subagents' text arrives the same way.
pub fn quick_command(prompt: &str) -> Option<QuickCommand> {
    Some(match prompt.trim().to_lowercase().as_str() {
        "greenlatch on" | "tdd-guard on" => QuickCommand::On,
        "greenlatch off" | "tdd-guard off" => QuickCommand::Off,
        "greenlatch status" => QuickCommand::Status,
        "greenlatch accept" => QuickCommand::Accept,
        _ => return None,
    })
}

/// Whether a prompt is our own refusal, which some hosts hand back as one.
pub fn is_echo(prompt: &str, session: &Session) -> bool {
    session
        .last_refusal
        .as_ref()
        .is_some_and(|(opening, _)| !session.turn_ended && prompt.contains(opening))
}

/// Takes note of a prompt. Only a person's begins a turn.
pub fn prompt(from_person: bool, caller: &Caller, facts: &Facts, state: &mut State) -> Response {
    let (session, mut ruling) = (&mut state.session, Ruling::default());
    delegation::tell_verdict(caller, facts, &mut session.cycle, &mut ruling);
    if !from_person {
        // This may be the news that it has ended.
        if session.left_a_writer {
            session.note_anything();
        }
        return ruling.response(None);
    }
    session.begin_turn();
    delegation::at_prompt(facts, &mut session.cycle);
    let moves_baseline = std::mem::take(&mut session.turn_ended) || session.touches.is_empty();
    Response { moves_baseline, ..ruling.response(None) }
}
