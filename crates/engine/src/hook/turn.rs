//! The events that begin and end a turn.

use anyhow::{Result, bail};
use std::cell::Cell;

use greenlatch_model::config::Level;
use greenlatch_model::event::{Decision, Opening, Stop};
use greenlatch_model::text;
use greenlatch_model::waiver::Waiver;
use greenlatch_rules::prompt::{self, QuickCommand};
use greenlatch_rules::{Bypass, Changes, Notice, Response};

use super::call::{Call, merge, notice};
use super::handler::Handler;
use crate::affected::slow;
use crate::blame::Blame;
use crate::workspace::Workspace;
use crate::{overrule, status, waivers};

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
        if let Some(pause) = handler.pause {
            merge(&mut decision, notice(&format!("{}.", Waiver::Rules(pause))));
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
                answer(handler, &command).unwrap_or_else(|fault| format!("greenlatch: {fault:#}"));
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
                merge(&mut decision, use_up_pause(handler));
            }
            decision
        },
    )
}

fn use_up_pause(handler: &Handler<'_>) -> Decision {
    let is_for_this_turn = handler.workspace.policy.switch.pause.is_some_and(|it| it.one_turn);
    let fault = is_for_this_turn.then(|| waivers::use_up_pause(handler.store()).err()).flatten();
    fault.map(|fault| notice(&format!("the pause goes on: {fault:#}"))).unwrap_or_default()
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

fn answer(handler: &Handler<'_>, command: &QuickCommand) -> Result<String> {
    let (call, store) = (handler.call, handler.store());
    // The person's own word holds at once.
    let holding = |answer: String| {
        Handler::at_new_turn(call, handler.workspace.root().to_owned())
            .decide(&|_, _| Ok(Response::default()));
        answer
    };
    let allow = |choice| {
        let sessions = call.all_roots().into_iter().map(|root| (root, call.session.clone()));
        waivers::allow_in(sessions, choice)
    };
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
            Ok(holding(overrule::turn_in(store, *command == QuickCommand::On)?.to_owned()))
        }
        QuickCommand::Pause(length) => {
            Ok(holding(waivers::paused(waivers::begin_pause(store, *length)?)))
        }
        QuickCommand::Allow(choice) => allow(Some(*choice)),
        QuickCommand::ListRefused => allow(None),
        QuickCommand::Mistyped(fault) => bail!("{fault}"),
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
        let tells_of_slow_run = Cell::new(false);
        let decision = handler.decide(&|facts, state| {
            let mut response = greenlatch_rules::stop(stop, &call.event.caller, facts, state)?;
            // Not every host shows the user a notice that comes with a refusal.
            let slow =
                response.refusal.is_none().then(|| slow::untold(&handler.workspace)).flatten();
            tells_of_slow_run.set(slow.is_some());
            response.notices.extend(slow.map(Notice::Plain));
            for notice in response.notices.iter_mut().filter(|_| handler.pause.is_some()) {
                if let Notice::NotVerified(why @ Bypass::LetThrough, _) = notice {
                    *why = Bypass::Paused;
                }
            }
            Ok(response)
        });
        if tells_of_slow_run.get() {
            slow::mark_told(&handler.workspace);
        }
        decision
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
