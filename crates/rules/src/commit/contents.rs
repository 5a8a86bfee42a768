//! What a commit or push will hold, once the steps before it have staged what they do.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use greenlatch_model::RelPath;
use greenlatch_model::command::{Action, Command, IndexChange, Reach, Staging, Step};
use greenlatch_model::globs::{self, Globs};

use crate::{Facts, FileStatus, LeftOut, Version};

pub(super) struct Contents {
    /// The files whose changes it holds.
    pub held: BTreeSet<RelPath>,
    /// Those, and any whose changes it may hold.
    pub changed: BTreeSet<RelPath>,
    /// The inert files that it holds besides, which a test may turn out to read.
    pub inert: BTreeSet<RelPath>,
    pub left_out: Vec<LeftOut>,
    /// No step before it may have staged or written more than we know.
    pub is_sure: bool,
}

impl Contents {
    /// For the step `at`.
    pub fn of(command: &Command, at: usize, facts: &Facts) -> Self {
        let (mut files, mut left_out) = (facts.git.status().clone(), Vec::new());
        let (mut held, mut changed) = (BTreeSet::new(), BTreeSet::new());
        let mut is_sure = command.understood;
        for (rank, step) in command.steps[..=at].iter().enumerate() {
            for path in facts.inputs_written(step) {
                files.entry(path).or_default().is_unstaged = true;
                is_sure = false;
            }
            if !facts.runs_here(step) {
                continue;
            }
            let undone = undone_by(step, facts);
            for (path, is_new) in undone.iter().flatten() {
                let file = files.entry(path.clone()).or_default();
                (file.is_staged, file.is_new, is_sure) = (true, *is_new, false);
            }
            // One path that does not exist makes `git add` stage none, and `;` goes on.
            let is_lacking = |given: &PathBuf| {
                facts.project.relative(given).is_some_and(|path| {
                    !path.contains(['*', '?', '[', '{'])
                        && !facts.project.has_entry(given)
                        && !files.keys().any(|it| globs::is_within(it, &path))
                })
            };
            let fails = |staging: &&Staging| {
                let is_add = step.words.get(1).is_some_and(|it| it == "add");
                is_sure
                    && is_add
                    && !command.guards(rank, at)
                    && staging.paths.iter().any(is_lacking)
            };
            if let Some(staging) = step.staging.as_ref().filter(|it| !fails(it)) {
                let is_named = |path: &str| undone.is_some() || names(step, staging, path, facts);
                let named = files.iter_mut().filter(|(path, _)| is_named(path));
                match staging.change {
                    // It is popped again, which leaves only new files staged.
                    IndexChange::Stash { .. } if !step.rewrites() => named
                        .filter(|(_, file)| !file.is_new)
                        .for_each(|(_, file)| apply(IndexChange::Unstage, file)),
                    change => named.for_each(|(_, file)| apply(change, file)),
                }
                let is_worked_out = step.dynamic && !matches!(step.action, Action::Commit(_));
                is_sure &= staging.change != IndexChange::Pick && !is_worked_out;
            }
            if let Action::Commit(commit) = &step.action {
                let only = step.staging.as_ref().filter(|_| commit.only);
                let is_taken = |path: &RelPath| only.is_none_or(|it| names(step, it, path, facts));
                let staged = files.iter().filter(|(path, file)| file.is_staged && is_taken(path));
                let taken: BTreeSet<_> = staged.map(|(path, _)| path.clone()).collect();
                // An empty commit fails, so we have missed what stages its files.
                if !is_sure || taken.is_empty() {
                    changed.extend(uncommitted(&files));
                }
                held.extend(taken.iter().cloned());
                left_out = differing(&files, &taken);
                for (_, file) in files.iter_mut().filter(|(path, _)| taken.contains(*path)) {
                    (file.is_staged, file.is_new) = (false, file.reach != Reach::Tracked);
                }
            }
            is_sure &= rank == at || !(step.rewrites() || step.action == Action::Unknown);
        }
        if matches!(command.steps[at].action, Action::Publish { .. }) {
            held.extend(facts.git.unpublished());
            left_out = differing(&files, &BTreeSet::new());
        }
        let (inert, held): (BTreeSet<_>, _) =
            held.into_iter().partition(|path| facts.kinds.is_inert(path));
        changed.extend(held.iter().cloned());
        changed.retain(|path| !facts.kinds.is_inert(path));
        left_out.retain(|file| !facts.kinds.is_inert(&file.path));
        Self { held, changed, inert, left_out, is_sure }
    }
}

/// The changes that a step takes back out of commits, each with whether it adds its file.
fn undone_by(step: &Step, facts: &Facts) -> Option<BTreeMap<RelPath, bool>> {
    let name = step.moves_to.as_ref().filter(|_| !step.rewrites())?;
    let unpublished = || facts.git.unpublished().into_iter().map(|path| (path, false)).collect();
    if step.dynamic { Some(unpublished()) } else { facts.git.committed_since(name) }
}

fn uncommitted(files: &BTreeMap<RelPath, FileStatus>) -> BTreeSet<RelPath> {
    let differs =
        |file: &FileStatus| file.is_staged || (file.is_unstaged && file.reach != Reach::Ignored);
    files.iter().filter(|(_, file)| differs(file)).map(|(path, _)| path.clone()).collect()
}

/// The files in which the checkout differs from HEAD with the staged versions of those `taken`.
fn differing(files: &BTreeMap<RelPath, FileStatus>, taken: &BTreeSet<RelPath>) -> Vec<LeftOut> {
    let if_differing = |(path, file): (&RelPath, &FileStatus)| {
        let is_taken = taken.contains(path);
        (file.is_unstaged || (file.is_staged && !is_taken)).then_some(())?;
        let instead = match is_taken {
            true if file.reach == Reach::Tracked => Version::Index,
            false if !file.is_new => Version::Head,
            _ => Version::Absent,
        };
        Some(LeftOut { path: path.clone(), instead, is_ignored: file.reach == Reach::Ignored })
    };
    files.iter().filter_map(if_differing).collect()
}

fn apply(change: IndexChange, file: &mut FileStatus) {
    let differs = file.is_staged || file.is_unstaged;
    match change {
        IndexChange::Add(reach) if file.reach <= reach => {
            (file.is_staged, file.is_unstaged, file.reach) = (differs, false, Reach::Tracked);
        }
        IndexChange::Track if file.reach == Reach::Untracked => file.reach = Reach::Tracked,
        IndexChange::Pick if file.reach == Reach::Tracked => file.is_staged = differs,
        IndexChange::Unstage => {
            (file.is_staged, file.is_unstaged) = (false, differs);
            file.reach =
                file.reach.max(if file.is_new { Reach::Untracked } else { Reach::Tracked });
        }
        IndexChange::Untrack if file.reach == Reach::Tracked => {
            (file.is_staged, file.is_unstaged, file.reach) = (!file.is_new, true, Reach::Untracked);
        }
        IndexChange::Stash { reach, keeps_index } if file.reach <= reach => {
            (file.is_staged, file.is_unstaged) = (file.is_staged && keeps_index, false);
        }
        _ => {}
    }
}

fn names(step: &Step, staging: &Staging, path: &str, facts: &Facts) -> bool {
    let holds = |given: &PathBuf| match facts.project.relative(given) {
        Some(glob) if glob.contains(['*', '?', '[', '{']) => {
            // Git's `*` also matches a slash.
            let deep = glob.replacen("/*", "/**/*", 1);
            globs::is_within(path, &glob) || Globs::new(&[&*glob, &deep]).matches(path)
        }
        Some(place) => globs::is_within(path, &place),
        // The project is one folder of its repository.
        None => step.dir.as_ref().is_some_and(|dir| dir.starts_with(given)),
    };
    (staging.paths.is_empty() || staging.paths.iter().any(holds))
        && !staging.excluded.iter().any(holds)
}
