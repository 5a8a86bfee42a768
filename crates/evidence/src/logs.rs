//! The files that test runs print to. They come and go around a run, and are no inputs.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use anyhow::Result;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::{RelPath, Timestamp};

use crate::ledger::is_output;
use crate::store::BRIEF;
use crate::{Checkout, Tree, git};

const LOGS: &str = "logs.json";
const MAX_LOGS: usize = 32;

/// Each with when it was last known for an untracked log.
type Logs = BTreeMap<RelPath, Timestamp>;

impl Checkout {
    /// Takes note that a test run prints to these files. Returns whether any is taken for a log.
    pub fn note_logs(&self, paths: impl IntoIterator<Item = RelPath>) -> Result<bool> {
        let tracked = LazyCell::new(|| git::tracked(&self.root).unwrap_or_default());
        let is_log = |path: &RelPath| {
            let ending = files::extension(path);
            let is_named_so = match self.kinds.of(path) {
                FileKind::Other => is_output(path) || matches!(&*ending, "" | "txt" | "err"),
                kind => kind == FileKind::Test && ending == "log",
            };
            is_named_so && !self.kinds.takes_back(path) && !tracked.contains(path)
        };
        let paths: Vec<_> = paths.into_iter().filter(is_log).collect();
        if paths.is_empty() {
            return Ok(false);
        }
        let locked = self.store.lock(BRIEF)?;
        let mut logs: Logs = self.store.read_or_default(LOGS);
        logs.extend(paths.into_iter().map(|path| (path, Timestamp::now())));
        let mut by_worth = Vec::from_iter(logs);
        by_worth.sort_by_cached_key(|(path, time)| (self.root.join(path).exists(), *time));
        let logs: Logs = by_worth.into_iter().rev().take(MAX_LOGS).collect();
        locked.write_unmasked(LOGS, &logs).map(|()| true)
    }

    /// Takes note that an agent has put text of its own in these files, so that they may be data.
    pub fn forget_logs(&self, paths: &[RelPath]) -> Result<()> {
        let is_filled = |path: &RelPath| paths.contains(path) && files::extension(path) != "log";
        if paths.is_empty() || !self.store.read_or_default::<Logs>(LOGS).keys().any(is_filled) {
            return Ok(());
        }
        let locked = self.store.lock(BRIEF)?;
        let mut logs: Logs = self.store.read_or_default(LOGS);
        logs.retain(|path, _| !is_filled(path));
        locked.write_unmasked(LOGS, &logs)
    }

    /// Takes the logs out of what a walk has found. One that `git add -A` swept up counts from its
    /// next change, so that the commit does not undo the pass.
    pub(crate) fn drop_logs(&self, tree: &mut Tree) {
        let tracked = LazyCell::new(|| git::tracked(&self.root).unwrap_or_default());
        for (path, noted) in self.store.read_or_default::<Logs>(LOGS) {
            let is_log = |written| written <= noted || !tracked.contains(&path);
            if !tree.modified(&path).is_some_and(is_log) {
                continue;
            }
            let (place, name) = path.as_bytes().split_at(path.len() - files::name(&path).len());
            if let Some(folder) = tree.folders.iter_mut().find(|folder| folder.path == place) {
                folder.files.retain(|file| *file.name != *name);
                folder.digest = folder.digest_of(|_| true).unwrap_or_default();
                folder.distrust();
            }
        }
    }
}
