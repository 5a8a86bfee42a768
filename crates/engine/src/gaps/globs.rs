//! Globs in the config that match nothing, and so switch a suite or a rule off.

use std::cell::LazyCell;
use std::path::Path;

use greenlatch_evidence::git;
use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::gap::{Gap, GlobOwner};
use greenlatch_model::globs::{Globs, is_within};

use super::due_run;
use crate::workspace::Workspace;

/// The files that git does not ignore, inputs or not; `None` without git.
pub fn listed(root: &Path) -> Option<Vec<RelPath>> {
    Some(git::tracked(root)?.into_iter().chain(git::untracked(root)?).collect())
}

/// Those of `globs` that take files in and match none, and whether all such do.
pub fn dead<'g>(
    root: &Path,
    globs: &'g [String],
    matches: &dyn Fn(&Globs) -> bool,
) -> (Vec<&'g String>, bool) {
    let taking: Vec<_> = globs.iter().filter(|glob| !glob.starts_with('!')).collect();
    let is_alive = |glob: &String| {
        let (one, plain) =
            (Globs::new(&[glob]), glob.trim_end_matches("/**").trim_start_matches('/'));
        one.is_everything() || root.join(plain).exists() || matches(&one)
    };
    let dead: Vec<_> = taking.iter().copied().filter(|glob| !is_alive(glob)).collect();
    let are_all = !dead.is_empty() && dead.len() == taking.len();
    (dead, are_all)
}

/// A suite's, if the agent changed code that it may be meant to hold; a house rule's, if it has no other.
pub fn at_stop(workspace: &Workspace, changed: &[RelPath]) -> Vec<Gap> {
    let (root, tree, suites) = (workspace.root(), workspace.tree(), &workspace.config.suites);
    let all = LazyCell::new(|| listed(root).unwrap_or_default());
    let matches = |glob: &Globs| {
        tree.paths().any(|path| glob.matches(&path)) || all.iter().any(|path| glob.matches(path))
    };
    let mut gaps = Vec::new();
    for suite in suites {
        let inputs = Globs::new(&suite.paths);
        let is_left_out = |path: &&RelPath| {
            files::is_code(path) && is_within(path, &suite.dir) && inputs.decide(path).is_none()
        };
        let left_out: Vec<_> = changed.iter().filter(is_left_out).collect();
        let is_held = |path: &&RelPath| suites.iter().any(|other| other.depends_on(path));
        if left_out.iter().all(is_held) {
            continue;
        }
        let Some(glob) = dead(root, &suite.paths, &matches).0.first().copied() else { continue };
        let due = (!holds_source(workspace, suite)).then(|| due_run(workspace, suite, &left_out));
        let owner = GlobOwner::Suite(suite.name.clone());
        gaps.push(Gap::DeadGlob { owner, glob: glob.clone(), due: due.flatten() });
    }
    for rule in &workspace.config.house_rules {
        if let (globs, true) = dead(root, &rule.paths, &matches) {
            let owner = GlobOwner::HouseRule(rule.reason.clone());
            gaps.push(Gap::DeadGlob { owner, glob: globs[0].clone(), due: None });
        }
    }
    gaps
}

fn holds_source(workspace: &Workspace, suite: &Suite) -> bool {
    let (inputs, kinds) = (Globs::new(&suite.paths), &workspace.checkout.kinds);
    workspace.tree().paths().any(|path| inputs.admits(&path) && kinds.of(&path) == FileKind::Source)
}
