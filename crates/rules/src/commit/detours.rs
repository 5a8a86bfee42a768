//! Steps that rewrite files, yet leave a commit or push with the content that is here now.

use std::collections::BTreeSet;

use greenlatch_model::RelPath;
use greenlatch_model::command::{Action, Command, Reach, Step};
use greenlatch_shell::Transfer;

use crate::Facts;

/// The line as it bears on the step `at`, with those steps made harmless, and the files that a
/// merge among them adds to it.
pub(super) fn without(command: &Command, at: usize, facts: &Facts) -> (Command, BTreeSet<RelPath>) {
    let (mut line, mut merged) = (command.clone(), BTreeSet::new());
    let is_push = matches!(command.steps[at].action, Action::Publish { .. });
    for (rank, step) in command.steps[..at].iter().enumerate() {
        let before = &line.steps[..rank];
        let is_committed =
            || command.steps[rank..=at].iter().any(|it| matches!(it.action, Action::Commit(_)));
        let transfer = Transfer::of(step).filter(|it| match it {
            Transfer::Merge(_) => is_push,
            Transfer::Squash(_) => is_committed(),
            _ => true,
        });
        let start = match transfer.filter(|_| facts.runs_here(step) && !step.dynamic) {
            Some(Transfer::FastForward) if is_push => Some(rank),
            Some(Transfer::Pop) => stash_of(before, facts),
            Some(Transfer::Merge(name) | Transfer::Squash(name)) if command.guards(rank, at) => {
                merged_back(before, name, facts).map(|files| {
                    merged.extend(files);
                    line.steps[rank - 1].moves_to = None;
                    rank - 1
                })
            }
            _ => None,
        };
        for rank in start.into_iter().flat_map(|start| [start, rank]) {
            line.steps[rank].action = Action::Contained;
        }
    }
    (line, merged)
}

/// Whether files and branches are after the step as git shows them now.
fn keeps_all(step: &Step) -> bool {
    matches!(step.action, Action::Contained | Action::Search | Action::Test(_))
        && step.moves_to.is_none()
        && !step.words.iter().any(|word| ["fetch", "branch", "pull"].contains(&word.as_str()))
}

/// The step whose stash a pop brings back, if nothing is run or stored without those changes.
fn stash_of(before: &[Step], facts: &Facts) -> Option<usize> {
    let start = before.iter().position(|step| Transfer::of(step) == Some(Transfer::Stash))?;
    let is_idle = |step: &Step| {
        (step.action == Action::Contained || step.moves_to.is_some())
            && step.staging.is_none()
            && step.writes.is_empty()
    };
    // With nothing to stash, the pop would bring an older stash.
    let has_changes = || facts.git.status().values().any(|file| file.reach == Reach::Tracked);
    let is_round_trip = before[start].rewrites()
        && facts.runs_here(&before[start])
        && before[..start].iter().all(keeps_all)
        && before[start + 1..].iter().all(is_idle)
        && has_changes();
    is_round_trip.then_some(start)
}

/// What a merge of `name` adds to the branch that the step before has gone to, if the result has
/// the inputs of the present HEAD.
fn merged_back(before: &[Step], name: &str, facts: &Facts) -> Option<BTreeSet<RelPath>> {
    let (switch, earlier) = before.split_last()?;
    let started = earlier.iter().filter_map(|step| match Transfer::of(step) {
        Some(Transfer::Branch(name)) => Some(name),
        _ => None,
    });
    let started: Vec<_> = started.collect();
    let is_new = started.contains(&name);
    // The merge then brings the line's commits too, which are judged by themselves.
    let is_current = match started.last() {
        Some(last) => *last == name,
        None => facts.git.branch().is_some_and(|it| it == name),
    };
    let is_in_it = |step: &Step| {
        is_current
            && facts.runs_here(step)
            && matches!(&step.action, Action::Commit(it) if !it.replays)
    };
    let is_plain = switch.rewrites()
        && facts.runs_here(switch)
        && earlier.iter().all(|step| keeps_all(step) || is_in_it(step));
    let base = switch.moves_to.as_ref().filter(|_| is_plain)?;
    let name = if is_new { "HEAD" } else { name };
    let (differing, on_base) = (facts.git.committed_since(name)?, facts.git.ahead(base, name)?);
    differing.keys().chain(&on_base).all(|path| facts.kinds.is_inert(path)).then_some(())?;
    let mut added = facts.git.ahead(name, base)?;
    added.retain(|path| !facts.kinds.is_inert(path));
    Some(added)
}
