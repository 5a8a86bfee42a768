//! Reporters record and never judge: they find a project's suites, recognise and start test
//! commands, and read what the runners write.

pub mod affected;
pub mod coverage;
pub mod discover;
mod folder;
pub mod launch;
pub mod narrowing;
pub mod observe;
mod project;
pub mod reach;
pub mod reports;
mod runners;
mod settings;
pub mod witness;

use std::path::Path;

use greenlatch_model::config::Suite;

pub use project::{Invocation, Obstacle, Pick, Share, Sought, Unfound, Wanted};
pub use runners::configs::is_runner_config;
pub use runners::go::module_name as go_module_name;
pub use runners::is_for_other_languages;
pub use runners::picking::variables_that_name_passes;
pub use runners::sbt::focused_test;
pub use settings::differ_in_what_is_locked;

/// A checkout and its suites.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    /// The absolute path of its top folder.
    pub root: &'a Path,
    /// Its suites.
    pub suites: &'a [Suite],
}
