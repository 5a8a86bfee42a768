//! The use cases: a hook event, a run, `prove`, `init`. This is the only crate in which the others
//! meet. It prints nothing: a use case returns values, and tells of its progress through a callback.

pub mod affected;
mod attempts;
mod attribution;
mod blame;
pub mod branch;
mod caches;
pub mod doctor;
mod expected;
mod exports;
mod facts;
mod foreign;
mod gaps;
pub mod hook;
pub mod init;
mod jobs;
mod judge;
mod linting;
mod load_graph;
pub mod log;
mod moved;
mod new_tests;
pub mod overrule;
pub mod plugin;
mod policy;
pub mod prove;
mod readiness;
mod reads;
pub mod receipt;
mod recording;
pub mod refactor;
pub mod replay;
pub mod report;
mod retries;
pub mod run;
mod session_file;
pub mod status;
mod surroundings;
mod switch;
mod tampering;
pub mod uninstall;
mod verdicts;
mod vicinity;
pub mod waivers;
mod weakenings;
pub mod witness;
mod workspace;

pub use greenlatch_rules::waivers::Choice;
pub use verdicts::Overall;
pub use workspace::{Workspace, project_root};

/// Takes a line for the user, as soon as there is one.
pub type Tell = fn(&str);
