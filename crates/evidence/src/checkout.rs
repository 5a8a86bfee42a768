//! The handle on which the other modules hang what they know of a project.

use std::path::PathBuf;

use greenlatch_model::files::FileKinds;

use crate::store::Store;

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
        crate::secrets::look_in(&root);
        Self { store: Store::new(&root), root, kinds }
    }
}
