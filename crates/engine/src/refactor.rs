//! `greenlatch refactor`. The hook has mostly taken the declaration before the command starts, so
//! this works where a sandbox lets it write nothing.

use anyhow::{Context, Result};
use greenlatch_evidence::store::PATIENT;
use greenlatch_hosts::HOSTS;
use greenlatch_rules::{JobResults, refactor};

use crate::facts::SessionFacts;
use crate::session_file::{self, SessionFile, SessionInfo};
use crate::workspace::Workspace;

/// Declares a refactor for the newest session. The inner error says why that is not to be had.
pub fn declare(workspace: Workspace, reason: &str) -> Result<Result<(), String>> {
    let store = workspace.checkout.store.clone();
    let sessions: Vec<_> = session_file::recent(&store).collect();
    let declared = |(_, file): &&(String, SessionFile)| {
        file.rules.refactor.as_ref().is_some_and(|it| it.stands_for(reason))
    };
    let taken = sessions.iter().find(declared);
    let (name, file) = taken.or(sessions.first()).context(
        "no agent is at work here; a refactor is the agent's to declare, during its turn",
    )?;
    let mut in_turn = match file.policy.clone() {
        Some(policy) => Workspace::under(policy, workspace.root().to_owned()),
        None => workspace,
    };
    in_turn.ensure_sound()?;
    in_turn.reader_dir = std::env::current_dir().unwrap_or(in_turn.reader_dir);
    let info = SessionInfo { session: name, host: HOSTS[0], is_home: true };
    let (facts, done) = (SessionFacts::new(&in_turn, file, info), JobResults::default());
    let (facts, mut rules) = (facts.views(&done), file.rules.clone());
    if taken.is_some() && rules.refactor.as_ref().is_some_and(|it| it.is_in_force(&facts)) {
        return Ok(Ok(()));
    }
    if let Err(why_not) = refactor::declare(reason, &facts, &mut rules) {
        return Ok(Err(why_not));
    }
    let mut declared = file.clone();
    declared.update(rules, &in_turn);
    // Where this can't be written, the hook takes the declaration once the command has returned.
    let Ok(locked) = store.lock(PATIENT) else { return Ok(Ok(())) };
    let (mut latest, _) = SessionFile::read(&store, name);
    (latest.rules.refactor, latest.refactor_from) =
        (declared.rules.refactor, declared.refactor_from);
    if latest.save(&locked, name).is_ok() {
        latest.journal_refactor(file, &locked);
    }
    Ok(Ok(()))
}
