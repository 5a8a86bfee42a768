//! What is known of a checkout: its content, the runs on record, and earlier contents of files.

mod checkout;
mod contents;
mod extras;
pub mod git;
pub mod journal;
pub mod ledger;
mod logs;
mod plain;
pub mod reads;
pub mod root;
mod scan;
pub mod secrets;
pub mod snapshot;
mod stamp;
pub mod store;
#[cfg(test)]
#[cfg_attr(windows, allow(dead_code, reason = "most tests that use it need Unix"))]
mod testing;
mod tree;
mod version;
mod written;

pub use checkout::Checkout;
pub use scan::Progress;
pub use stamp::CLOCK_TICK;
pub use tree::{Change, Mark, Tree};
