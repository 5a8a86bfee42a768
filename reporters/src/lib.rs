//! Reporters record and never judge: they find a project's suites, recognise and start test
//! commands, and read what the runners write.

pub mod coverage;
pub mod discover;
pub mod launch;
pub mod observe;
mod project;
pub mod reach;
pub mod reports;
mod runners;
pub mod witness;

pub use project::{Pick, Project, Share, Wanted};
