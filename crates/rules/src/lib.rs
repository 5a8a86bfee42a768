//! greenlatch's decisions. They do no I/O: they ask [`Facts`] for what they need, and change only
//! the [`State`] that they are handed.

mod briefing;
mod commit;
mod completion;
pub mod delegation;
mod facts;
mod house;
pub mod judge;
mod lint;
mod nudges;
pub mod prompt;
mod protect;
mod ruling;
mod session;
mod stop;
mod test_first;
mod todo;
mod tools;
mod vocabulary;
pub mod weakened;

pub use briefing::session_start;
pub use facts::{Act, ChangedSuite, EditedFile, Facts, TermList, Uncovered};
pub use nudges::Nudges;
pub use ruling::{LogItem, Response};
pub use session::{Session, State, Touches};
pub use stop::stop;
pub use tools::{Aftermath, after_tool, before_tool, worker_stop};
pub use vocabulary::check_list;
