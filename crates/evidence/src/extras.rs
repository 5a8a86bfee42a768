//! The inputs that neither git's rules nor a file's name would give: what the code names among
//! prose and in agents' folders, what lies behind links, and git-ignored files that an agent wrote.
//! They are kept on disk, so that an edit is known for one of an input without a scan.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use greenlatch_model::files::{self, AGENTS_FOLDERS, Exceptions, Presumed};
use greenlatch_model::{RelPath, Timestamp};
use serde::{Deserialize, Serialize};

use crate::store::Store;

pub(crate) const NAMED: &str = "named.json";
pub(crate) const WRITTEN: &str = "written.json";
/// What an agent keeps for itself inside its own folder.
const OWN_FOLDERS: [&str; 4] = ["plans", "notes", "tmp", "worktrees"];

/// What the inputs lead to, as the last scan found it.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Named {
    /// `/a/b.md` is that file and `a/b.md` any path that ends so. `*.md` is all such prose, `a/*.md`
    /// that in any folder named `a`, `/a/*.md` that in this one, and `a/*` any prose there.
    /// `.claude/` lets those reach into that folder, and `.claude/hooks/**` is the code there.
    pub keys: BTreeSet<String>,
    /// The links that lead out of the root, each with where.
    pub links: BTreeMap<RelPath, PathBuf>,
}

/// The files that agents wrote and no scan has found to be inputs anyway, each with when.
pub(crate) type Written = BTreeMap<RelPath, Timestamp>;

impl Named {
    pub fn holds(&self, path: &str) -> bool {
        let has = |key: &str| self.keys.contains(key);
        let parts: Vec<_> = path.split('/').collect();
        let Some(at) = parts.iter().position(|part| AGENTS_FOLDERS.contains(part)) else {
            return has(&format!("*.{}", files::extension(path))) || self.singles_out(path);
        };
        let (folder, inner) = (parts[at], parts.get(at + 1).copied().unwrap_or_default());
        if OWN_FOLDERS.contains(&inner) {
            false
        } else if files::is_code(path) {
            has(&format!("{folder}/**")) || has(&format!("{folder}/{inner}/**"))
        } else if files::is_prose(path) {
            has(&format!("{folder}/")) && self.singles_out(path)
        } else {
            has(&format!("/{path}"))
        }
    }

    fn singles_out(&self, path: &str) -> bool {
        let (has, ending) = (|key: &str| self.keys.contains(key), files::extension(path));
        let by_folder = |(end, _)| {
            let (folder, rest) = (&path[..end], &path[end + 1..]);
            let name = files::name(folder);
            has(rest)
                || has(&format!("{name}/*"))
                || has(&format!("{name}/*.{ending}"))
                || has(&format!("/{folder}/*.{ending}"))
        };
        has(path) || has(&format!("/{path}")) || path.match_indices('/').any(by_folder)
    }
}

/// Reads the stored files only when it is asked.
#[derive(Debug)]
pub(crate) struct Extras {
    store: Store,
    named: Mutex<Option<Arc<Named>>>,
}

impl Extras {
    pub fn new(store: Store) -> Self {
        Self { store, named: Mutex::default() }
    }

    fn slot(&self) -> MutexGuard<'_, Option<Arc<Named>>> {
        self.named.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn named(&self) -> Arc<Named> {
        Arc::clone(self.slot().get_or_insert_with(|| Arc::new(self.store.read_or_default(NAMED))))
    }

    pub fn set_named(&self, named: Arc<Named>) {
        *self.slot() = Some(named);
    }

    pub fn written(&self) -> Written {
        self.store.read_or_default(WRITTEN)
    }

    /// Makes room on the list. Nothing is lost if the lock is taken.
    pub fn forget_written(&self, paths: &[RelPath]) -> Result<()> {
        let locked = self.store.lock(Duration::ZERO)?;
        let mut written = self.written();
        written.retain(|path, _| !paths.contains(path));
        if written.is_empty() {
            locked.remove(WRITTEN)
        } else {
            locked.write_unmasked(WRITTEN, &written)
        }
    }
}

impl Exceptions for Extras {
    fn holds(&self, path: &str, presumed: Presumed) -> bool {
        match presumed {
            Presumed::Installed => self.written().contains_key(path),
            Presumed::Housekeeping => self.named().keys.contains(path),
            Presumed::Prose | Presumed::AgentsOwn => self.named().holds(path),
        }
    }
}
