//! What goes into recording a run besides the run, and what comes out.

use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_model::report::Outcome;
use greenlatch_model::run::Via;

use super::{Foreign, Insight, Start, Timing};
use crate::Tree;

/// A run that begins.
pub struct Announcement<'a> {
    /// The state that it begins on.
    pub start: &'a Start,
    /// Its command.
    pub command: &'a str,
    /// The way in which it comes in.
    pub via: Via,
    /// It covers its whole suite.
    pub is_full: bool,
    /// The process of a runner that may begin again, and so give this run up.
    pub watcher: Option<u32>,
}

/// The circumstances of a run.
pub struct RunContext<'a> {
    /// Its suite.
    pub suite: &'a Suite,
    /// When it took place.
    pub timing: &'a Timing,
    /// The inputs now that it has ended.
    pub tree: &'a Tree,
    /// Reads code and manifests.
    pub insight: &'a dyn Insight,
    /// The `test.json` that it was read from, which then stays as it is.
    pub foreign: Option<&'a Foreign>,
}

/// What became of a run.
#[derive(Debug)]
pub struct Recorded {
    /// How it ended, taken by itself.
    pub outcome: Outcome,
    /// The inputs that changed under it, so that it counts for no content.
    pub overtaken_by: Vec<RelPath>,
}
