//! The events that begin and end a turn.

use anyhow::Result;
use greenlatch_model::config::Level;
use greenlatch_model::event::{Decision, Opening, Stop};
use greenlatch_model::text;
use greenlatch_rules::prompt::{self, QuickCommand};
use greenlatch_rules::{Facts, Outcome};

use super::call::{Call, merge, notice};
use super::visit::Visit;
use crate::commands::{overrule, status};
use crate::situation::Situation;
use crate::workspace::Workspace;
use crate::{linting, switch};

pub fn session_start(call: &Call<'_>, opening: Opening) -> Decision {
    let open = if opening == Opening::Compacted { Visit::in_turn } else { Visit::at_new_turn };
    call.visit_each(call.home.clone(), open, |visit| {
        let mut decision = visit.decide(|facts, state| {
            let outcome =
                greenlatch_rules::session_start(opening, &call.event.caller, facts, state);
            facts.workspace.warnings.iter().for_each(|warning| facts.notice(warning.clone()));
            status::list_faults(facts).into_iter().for_each(|fault| facts.notice(fault));
            outcome
        });
        if !visit.is_on() {
            return notice("greenlatch is off in this project. Say `greenlatch on` to turn it on.");
        }
        merge(&mut decision, config_fault(visit));
        decision
    })
}

/// Tells the user of a broken config, under which nothing is checked.
pub fn config_fault(visit: &Visit<'_>) -> Decision {
    let fault = visit.workspace.fault.as_ref().filter(|_| visit.is_on());
    fault
        .map(|fault| notice(&format!("{fault}. Until then nothing is verified.")))
        .unwrap_or_default()
}

pub fn prompt(call: &Call<'_>, text: &str, from_person: bool) -> Decision {
    if let Some(command) = prompt::quick_command(text).filter(|_| from_person) {
        return call.visit_each(call.home.clone(), Visit::at_new_turn, |visit| {
            let answer =
                answer(visit, command).unwrap_or_else(|fault| format!("greenlatch: {fault:#}"));
            Decision { refusal: Some(text::plain(&answer)), ..Decision::default() }
        });
    }
    let roots = call.all_roots();
    let is_echo = |root: &std::path::PathBuf| {
        prompt::is_echo(text, &Visit::in_turn(call, root.clone()).file.rules)
    };
    let from_person = from_person && !roots.iter().any(is_echo);
    call.visit_each(roots, if from_person { Visit::at_new_turn } else { Visit::in_turn }, |visit| {
        let mut decision = visit
            .decide(|facts, state| prompt::prompt(from_person, &call.event.caller, facts, state));
        if from_person {
            merge(&mut decision, policy_taken_over(visit));
            merge(&mut decision, config_fault(visit));
        }
        decision
    })
}

/// An interrupted turn has no stop at which the user would hear that its policy was changed.
fn policy_taken_over(visit: &Visit<'_>) -> Decision {
    let Some(policy) = visit.file.policy.clone().filter(|_| visit.file.rules.is_mid_work()) else {
        return Decision::default();
    };
    let old = Workspace::under(policy, visit.workspace.root().to_owned());
    let changes = old.policy.changes(old.root(), &old.config);
    if changes.is_empty() || !old.is_on() || old.config.rules.protect == Level::Off {
        return Decision::default();
    }
    notice(&format!(
        "{} changed while work was open, and that holds from now on.",
        changes.join(", ")
    ))
}

fn answer(visit: &Visit<'_>, command: QuickCommand) -> Result<String> {
    match command {
        QuickCommand::Status => status::describe(&visit.workspace, visit.standpoint()),
        QuickCommand::Accept => {
            let root = visit.workspace.root();
            for other in visit.call.all_roots().into_iter().filter(|other| other != root) {
                overrule::accept(&Visit::at_new_turn(visit.call, other).workspace)?;
            }
            overrule::accept(&visit.workspace)
        }
        QuickCommand::On | QuickCommand::Off => {
            let answer = switch::set(visit.store(), command == QuickCommand::On)?;
            // The person's own word holds at once.
            Visit::at_new_turn(visit.call, visit.workspace.root().to_owned())
                .decide(|_, _| Outcome::default());
            Ok(answer.to_owned())
        }
    }
}

pub fn stop(call: &Call<'_>, stop: &Stop) -> Decision {
    call.at_each(call.all_roots(), |visit| {
        if !visit.is_on() {
            return Decision::default();
        }
        let unwritable = || visit.store().ensure_writable().err().map(|fault| format!("{fault:#}"));
        if let Some(fault) = visit.workspace.fault.clone().or_else(unwritable) {
            return unjudged(visit, &fault);
        }
        visit.decide(|facts, state| {
            linting::after_green(facts);
            greenlatch_rules::stop(stop, &call.event.caller, facts, state)
        })
    })
}

/// Our own fault blocks no stop, and is never silent about work that may have been done.
fn unjudged(visit: &Visit<'_>, fault: &str) -> Decision {
    let mut file = visit.file.clone();
    file.rules.touches.anything |= visit.workspace.fault.is_none();
    if Situation::new(&visit.workspace, &file, visit.standpoint()).owed().is_empty() {
        return notice(fault);
    }
    let notice = text::one_line(&format!("NOT VERIFIED (greenlatch can't judge): {fault}"), 900);
    Decision { notice: Some(notice), ..Decision::default() }
}
