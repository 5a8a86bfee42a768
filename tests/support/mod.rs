//! A scratch project, and the ways in which users and agents act on it.

mod agent;
pub mod calc;
mod output;
mod project;
mod transcript;

pub use agent::Agent;
pub use output::Output;
pub use project::{BINARY, Project, repository};
pub use transcript::Transcript;
