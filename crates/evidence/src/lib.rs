//! What is known of a checkout: its content, the runs on record, and earlier contents of files.

mod contents;
pub mod git;
pub mod journal;
pub mod ledger;
pub mod root;
mod scan;
pub mod secrets;
pub mod store;
#[cfg(test)]
mod testing;
mod tree;

use std::path::PathBuf;

use greenlatch_model::files::FileKinds;
pub use scan::Progress;
use store::Store;
pub use tree::{Change, Mark, Tree};

/// A project's folder, with the state that we keep for it.
#[derive(Clone, Debug)]
pub struct Checkout {
    /// The absolute, resolved root.
    pub root: PathBuf,
    /// What each file is to the tests.
    pub kinds: FileKinds,
    /// The data folder.
    pub store: Store,
}

impl Checkout {
    /// Touches nothing on disk.
    pub fn new(root: PathBuf, kinds: FileKinds) -> Self {
        Self { store: Store::new(&root), root, kinds }
    }
}
