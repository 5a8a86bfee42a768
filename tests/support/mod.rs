//! A scratch project, and the ways in which users and agents act on it.

mod output;
mod project;

pub use output::Output;
pub use project::{BINARY, Project, repository};
