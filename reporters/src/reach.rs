//! Whether a run loads this checkout's code. An editable install or a link in `node_modules` leads
//! from every worktree to the first one, so its tests pass whatever the agent does here.

mod assertions;
pub mod cargo;
mod compiled;
pub mod go;
mod javascript;
mod programs;
mod python;

use std::path::Path;

use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_model::report::OtherCode;
use greenlatch_model::run::{Run, Via};
pub(crate) use python::{Imports, adds_nothing};

/// Gives the files that have lately left the checkout. No build or install takes their copies away.
pub type Removed<'a> = &'a dyn Fn() -> Vec<RelPath>;

/// What the files on disk say that a run has loaded in place of the checkout's code. `paths` gives
/// every input.
pub fn other_code<Paths: Iterator<Item = RelPath>>(
    root: &Path,
    suite: &Suite,
    run: &Run,
    paths: impl Fn() -> Paths,
    removed: Removed<'_>,
) -> Option<OtherCode> {
    let installed = match run.via {
        // It may have run on another machine.
        Via::Report => return None,
        Via::Observed => python::other_code(root, suite, &run.command, &paths, removed),
        _ => None,
    };
    installed
        .or_else(|| python::old_build(root, suite, &paths))
        .or_else(|| compiled::old_module(root, suite, &paths))
        .or_else(|| assertions::other_code(root, suite))
        .or_else(|| {
            go::other_code(root, suite, &paths).filter(|_| run.report.format.starts_with("go"))
        })
        .or_else(|| programs::old_program(root, suite, &paths))
        .or_else(|| javascript::other_code(root, suite, paths, removed))
}
