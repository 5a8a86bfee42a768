//! The handle on which the other modules hang what they know of a project.

use std::path::PathBuf;
use std::sync::Arc;

use greenlatch_model::files::FileKinds;

use crate::extras::Extras;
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
    /// The folder and the command of each suite, which may name inputs.
    pub commands: Vec<(String, String)>,
    pub(crate) extras: Arc<Extras>,
}

impl Checkout {
    /// Touches nothing on disk.
    pub fn new(root: PathBuf, kinds: FileKinds) -> Self {
        crate::secrets::look_in(&root);
        let store = Store::new(&root);
        let extras = Arc::new(Extras::new(store.clone()));
        Self {
            store,
            root,
            kinds: kinds.with_exceptions(extras.clone()),
            commands: Vec::new(),
            extras,
        }
    }
}
