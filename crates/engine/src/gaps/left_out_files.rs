//! `init` leaves other packages and languages out of a suite's `paths`. Its code may come to use one
//! of their files later, which no manifest shows.

use greenlatch_model::RelPath;
use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::gap::Gap;
use greenlatch_model::globs::{Globs, is_within};
use greenlatch_model::tooling::is_beside_the_product;
use greenlatch_reporters::discover::refers_to;

use super::suites::{has_paths_of_init, may_read};
use super::{MAX_SEARCHED, due_run};
use crate::workspace::Workspace;

const MAX_LOOKED_FOR: usize = 50;

/// One gap for each suite whose code names a changed file that its `paths` leave out.
pub(super) fn at_stop(workspace: &Workspace, changed: &[RelPath], known: &[Gap]) -> Vec<Gap> {
    let (checkout, mut budget) = (&workspace.checkout, MAX_SEARCHED);
    let is_told = |suite: &Suite| {
        known
            .iter()
            .any(|it| matches!(it, Gap::Dependency { suite: name, .. } if *name == suite.name))
    };
    let mut gaps = Vec::new();
    for suite in workspace.known_suites().iter().filter(|it| has_paths_of_init(it) && !is_told(it))
    {
        let (globs, dir) =
            (Globs::new(&suite.paths), if suite.dir == "." { "" } else { &suite.dir });
        let outside = changed.iter().filter(|path| {
            !globs.admits(path)
                && (checkout.kinds.of(path) != FileKind::Test || !files::is_code(path))
        });
        let outside: Vec<_> = outside.take(MAX_LOOKED_FOR).collect();
        if outside.is_empty()
            || !suite.is_needed_at(NeededAt::Stop)
            || workspace.project().is_check(suite)
        {
            continue;
        }
        let is_its_code = |path: &RelPath| {
            is_within(path, dir)
                && files::is_code(path)
                && globs.admits(path)
                && may_read(&suite.command, path)
                && !is_beside_the_product(path)
        };
        let mut used = Vec::new();
        for path in workspace.tree().paths().filter(is_its_code).take(budget) {
            budget -= 1;
            let text = checkout.text(&path).unwrap_or_default();
            used.extend(outside.iter().copied().filter(|it| refers_to(&path, &text, dir, it)));
        }
        gaps.extend(used.first().map(|file| Gap::LeftOutFile {
            suite: suite.name.clone(),
            file: (*file).clone(),
            due: due_run(workspace, suite, &used),
        }));
    }
    gaps
}
