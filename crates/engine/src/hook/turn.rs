//! The events that begin and end a turn.

use anyhow::Result;
use greenlatch_model::config::Level;
use greenlatch_model::event::{Decision, Opening, Stop};
use greenlatch_model::text;
use greenlatch_rules::prompt::{self, QuickCommand};
use greenlatch_rules::{Bypass, Changes, Notice, Response};

use super::call::{Call, merge, notice};
use super::handler::Handler;
use crate::blame::Blame;
use crate::switch;
use crate::workspace::Workspace;
use crate::{overrule, status};

pub fn session_start(call: &Call<'_>, opening: Opening) -> Decision {
    let open = if opening == Opening::Compacted { Handler::in_turn } else { Handler::at_new_turn };
    call.handle_each(call.home.clone(), open, |handler| {
        let (caller, warnings) = (&call.event.caller, &handler.workspace.warnings);
        let mut decision = handler.decide(&|facts, state| {
            Ok(greenlatch_rules::session_start(opening, caller, warnings, facts, state))
        });
        if !handler.is_on() {
            return notice("greenlatch is off in this project. Say `greenlatch on` to turn it on.");
        }
        merge(&mut decision, config_fault(handler));
        decision
    })
}

/// Tells the user of a broken config, under which nothing is checked.
pub fn config_fault(handler: &Handler<'_>) -> Decision {
    let fault = handler.workspace.fault.as_ref().filter(|_| handler.is_on());
    fault
        .map(|fault| notice(&format!("{fault}. Until then nothing is verified.")))
        .unwrap_or_default()
}

pub fn prompt(call: &Call<'_>, text: &str, from_person: bool) -> Decision {
    if let Some(command) = prompt::quick_command(text).filter(|_| from_person) {
        return call.handle_each(call.home.clone(), Handler::at_new_turn, |handler| {
            let answer =
                answer(handler, command).unwrap_or_else(|fault| format!("greenlatch: {fault:#}"));
            Decision { refusal: Some(text::plain(&answer)), ..Decision::default() }
        });
    }
    let roots = call.all_roots();
    let is_echo = |root: &std::path::PathBuf| prompt::is_echo(text, &call.session_at(root).rules);
    let from_person = from_person && !roots.iter().any(is_echo);
    call.handle_each(
        roots,
        if from_person { Handler::at_new_turn } else { Handler::in_turn },
        |handler| {
            let mut decision = handler.decide(&|facts, state| {
                Ok(prompt::prompt(from_person, &call.event.caller, facts, state))
            });
            if from_person {
                merge(&mut decision, policy_taken_over(handler));
                merge(&mut decision, config_fault(handler));
            }
            decision
        },
    )
}

/// An interrupted turn has no stop at which the user would hear that its policy was changed.
fn policy_taken_over(handler: &Handler<'_>) -> Decision {
    let Some(policy) = handler.file.policy.clone().filter(|_| handler.file.rules.is_mid_work())
    else {
        return Decision::default();
    };
    let old = Workspace::under(policy, handler.workspace.root().to_owned());
    let changes = old.policy.changes(old.root(), &old.config);
    if changes.is_empty() || !old.is_on() || old.config.rules.protect == Level::Off {
        return Decision::default();
    }
    notice(&format!(
        "{} changed while work was open, and that holds from now on.",
        changes.join(", ")
    ))
}

fn answer(handler: &Handler<'_>, command: QuickCommand) -> Result<String> {
    match command {
        QuickCommand::Status => status::describe(&handler.workspace, handler.info()),
        QuickCommand::Accept => {
            let root = handler.workspace.root();
            for other in handler.call.all_roots().into_iter().filter(|other| other != root) {
                overrule::accept(&Handler::at_new_turn(handler.call, other).workspace)?;
            }
            overrule::accept(&handler.workspace)
        }
        QuickCommand::On | QuickCommand::Off => {
            let answer = switch::set(handler.store(), command == QuickCommand::On)?;
            // The person's own word holds at once.
            Handler::at_new_turn(handler.call, handler.workspace.root().to_owned())
                .decide(&|_, _| Ok(Response::default()));
            Ok(answer.to_owned())
        }
    }
}

pub fn stop(call: &Call<'_>, stop: &Stop) -> Decision {
    call.at_each(call.all_roots(), |handler| {
        if !handler.is_on() {
            return Decision::default();
        }
        let unwritable =
            || handler.store().ensure_writable().err().map(|fault| format!("{fault:#}"));
        if let Some(fault) = handler.workspace.fault.clone().or_else(unwritable) {
            return unjudged(handler, &fault);
        }
        handler
            .decide(&|facts, state| greenlatch_rules::stop(stop, &call.event.caller, facts, state))
    })
}

/// Our own fault blocks no stop, and is never silent about work that may have been done.
fn unjudged(handler: &Handler<'_>, fault: &str) -> Decision {
    let mut file = handler.file.clone();
    file.rules.touches.anything |= handler.workspace.fault.is_none();
    if Blame::new(&handler.workspace, &file, handler.info()).suites().is_empty() {
        return notice(fault);
    }
    let notices = vec![Notice::NotVerified(Bypass::CannotJudge, vec![fault.to_owned()])];
    handler.in_words(Response { notices, ..Response::default() })
}
