//! The files that an agent writes: which are this checkout's, and making inputs of ignored ones.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use anyhow::Result;
use greenlatch_model::files::{CONFIG_FILE, Presumed};
use greenlatch_model::{RelPath, Timestamp};

use crate::extras::WRITTEN;
use crate::root::{self, Nesting};
use crate::store::BRIEF;
use crate::{Checkout, Tree};

const MAX_WRITTEN: usize = 500;
/// What an agent puts there and git ignores is for its own use.
const SCRATCH_FOLDERS: [&str; 5] = ["tmp", "temp", "scratch", ".tmp", ".scratch"];

impl Checkout {
    /// The path by which an absolute one is among this checkout's files. Unlike the project that a
    /// path belongs to, that takes in nested projects and what lies behind links.
    pub fn file_at(&self, path: &Path) -> Option<RelPath> {
        let real = root::resolve(path);
        let below = |folder: &Path, rest: &Path| {
            let is_plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
            root::relative(&self.root, &folder.join(is_plain.then_some(rest)?))
        };
        if let Some(inside) = root::relative(&self.root, &real) {
            let mut folders = real.ancestors().take_while(|folder| *folder != self.root);
            let is_apart = folders.any(|folder| root::nesting(folder) == Some(Nesting::Worktree));
            return (!is_apart).then_some(inside);
        }
        let as_typed = |above: &Path| below(&root::resolve(above), path.strip_prefix(above).ok()?);
        path.ancestors().skip(1).find_map(as_typed).or_else(|| {
            let named = self.extras.named();
            let mut links = named.links.iter();
            links.find_map(|(link, to)| below(&self.root.join(link), real.strip_prefix(to).ok()?))
        })
    }

    /// Makes inputs of these files, which an agent has just written, even if git ignores them.
    pub fn note_written(&self, paths: impl IntoIterator<Item = RelPath>) -> Result<()> {
        let counts = |path: &RelPath| {
            let file = self.root.join(path);
            let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.root);
            (self.kinds.presumed(path) == Some(Presumed::Installed) || !self.kinds.is_inert(path))
                && !path.split_once('/').is_some_and(|(top, _)| SCRATCH_FOLDERS.contains(&top))
                && file.is_file()
                && !folders.any(|folder| folder.join(CONFIG_FILE).exists())
        };
        let paths: Vec<_> = paths.into_iter().filter(counts).collect();
        if paths.is_empty() {
            return Ok(());
        }
        self.forget_logs(&paths)?;
        let locked = self.store.lock(BRIEF)?;
        let mut written = self.extras.written();
        written.extend(paths.into_iter().map(|path| (path, Timestamp::now())));
        if written.len() > MAX_WRITTEN {
            let mut by_worth = Vec::from_iter(written);
            by_worth.sort_by_cached_key(|(path, time)| (self.root.join(path).exists(), *time));
            written = by_worth.into_iter().rev().take(MAX_WRITTEN / 2).collect();
        }
        locked.write_unmasked(WRITTEN, &written)
    }

    /// The git-ignored inputs that something else has written since the agent did, as a build does.
    pub(crate) fn rebuilt(&self, tree: &Tree) -> BTreeSet<RelPath> {
        let is_rebuilt = |(path, noted): &(RelPath, Timestamp)| {
            tree.file(path).is_some_and(|file| file.is_extra)
                && tree.modified(path).is_some_and(|time| time > *noted)
        };
        self.extras.written().into_iter().filter(is_rebuilt).map(|(path, _)| path).collect()
    }
}
