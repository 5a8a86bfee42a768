//! `greenlatch allow` and `off --for`: the user's exceptions that end by themselves.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use greenlatch_evidence::journal::Happening;
use greenlatch_evidence::store::{BRIEF, PATIENT, Store};
use greenlatch_model::Timestamp;
use greenlatch_model::waiver::{Pause, PauseLength, Waiver};
use greenlatch_rules::waivers::Choice;

use crate::session_file::{self, SessionFile};
use crate::switch;
use crate::workspace::project_root;

/// `protect` sees the agent's own command line, but not what a script of the agent's starts.
fn ensure_users(command: &str) -> Result<()> {
    ensure!(
        !greenlatch_hosts::is_in_agents_shell(),
        "`greenlatch {command}` is the user's decision, and this is an agent's shell; type it as a prompt, or in a terminal of your own"
    );
    Ok(())
}

/// Pauses the rules in the project at `dir`, and says so.
pub fn pause(dir: &Path, length: PauseLength) -> Result<String> {
    ensure_users("off --for")?;
    let store = Store::new(&project_root(dir)?);
    let (pause, mut waits) = (begin_pause(&store, length)?, false);
    let locked = store.lock(PATIENT)?;
    for (name, mut file) in oldest_first(&store).filter(|_| !pause.one_turn) {
        // As with `off`, a turn keeps its rules if a script of the agent's may be what called us.
        if file.rules.touches.anything {
            waits |= file.rules.is_mid_work();
        } else if let Some(policy) = &mut file.policy {
            policy.switch.pause = Some(pause);
            file.save(&locked, &name)?;
        }
    }
    let delay =
        if waits { " For the agent at work, that begins with your next prompt." } else { "" };
    Ok(paused(pause) + delay)
}

pub(crate) fn begin_pause(store: &Store, length: PauseLength) -> Result<Pause> {
    let (pause, locked) = (Pause::new(length, Timestamp::now()), store.lock(PATIENT)?);
    switch::set_pause(&locked, Some(pause))?;
    locked.note(Happening::Waiver(Waiver::Rules(pause)));
    Ok(pause)
}

pub(crate) fn paused(pause: Pause) -> String {
    match pause.one_turn {
        true => "The rules are paused for the turn of your next prompt.".to_owned(),
        false => format!("The rules are paused {pause}; `greenlatch on` ends that sooner."),
    }
}

/// A turn has begun under this pause, and keeps it. The next one will not find it.
pub(crate) fn use_up_pause(store: &Store) -> Result<()> {
    switch::set_pause(&store.lock(BRIEF)?, None)
}

/// Allows a finding of the session that was last refused in the project at `dir`, and says so.
/// With no `choice`, it lists them.
pub fn allow(dir: &Path, choice: Option<Choice>) -> Result<String> {
    if choice.is_some() {
        ensure_users("allow")?;
    }
    let root = project_root(dir)?;
    let store = Store::new(&root);
    allow_in(session_file::recent(&store).map(|(name, _)| (root.clone(), name)), choice)
}

/// The same for these sessions, each given by its project's root and its file's name.
pub(crate) fn allow_in(
    sessions: impl Iterator<Item = (PathBuf, String)>,
    choice: Option<Choice>,
) -> Result<String> {
    let refused = sessions.filter_map(|(root, name)| {
        let store = Store::new(&root);
        Some((SessionFile::read(&store, &name).0.rules.waivers.last_refusal()?, store, name))
    });
    let (_, store, name) = (refused.max_by_key(|(time, ..)| *time))
        .context("nothing that can be allowed was refused lately")?;
    let (locked, now) = (store.lock(PATIENT)?, Timestamp::now());
    let (mut file, _) = SessionFile::read(&store, &name);
    let Some(choice) = choice else { return Ok(file.rules.waivers.list(now)) };
    let waiver = file.rules.waivers.allow(choice, now).map_err(anyhow::Error::msg)?;
    file.save(&locked, &name)?;
    let answer = format!("Allowed until the agent has finished a turn: {waiver}");
    locked.note(Happening::Waiver(waiver));
    Ok(answer)
}

/// In this order, saving them leaves the newest the newest.
fn oldest_first(store: &Store) -> impl Iterator<Item = (String, SessionFile)> {
    session_file::recent(store).collect::<Vec<_>>().into_iter().rev()
}

/// Ends the sessions' pauses and allowed findings.
pub(crate) fn end_all(store: &Store) -> Result<()> {
    let (locked, now) = (store.lock(PATIENT)?, Timestamp::now());
    for (name, mut file) in oldest_first(store) {
        let pause = file.policy.as_mut().and_then(|policy| policy.switch.pause.take());
        if pause.is_some() || !file.rules.waivers.in_force(now).is_empty() {
            file.rules.waivers.end();
            file.save(&locked, &name)?;
        }
    }
    Ok(())
}
