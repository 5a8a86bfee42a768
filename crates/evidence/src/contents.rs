//! Earlier contents of changed files, which the syntax rules compare against. They are kept by
//! hash, within bounds; git supplies those that were committed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;

use anyhow::Result;
use greenlatch_model::RelPath;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::SOURCE_LIMIT;
use greenlatch_model::globs::is_within;

use crate::secrets::{self, Secrets};
use crate::store::Locked;
use crate::tree::{Change, Content, Hash, Mark, Tree, hex, short};
use crate::{Checkout, git};

const CONTENTS: &str = "contents";
pub(crate) const EDITED: &str = "edited.json";
const MAX_FILES: usize = 2000;
const MAX_BYTES: u64 = 32 << 20;
const MAX_EDITED: usize = 200;

/// For each file that a tool has edited since the last green, the name of its content back then.
type Edited = BTreeMap<String, String>;

fn hash_of(bytes: &[u8]) -> Hash {
    short(blake3::hash(bytes))
}

fn name_of(hash: &Hash) -> String {
    format!("{CONTENTS}/{}", hex(hash))
}

impl Checkout {
    /// A file's text, unless it is missing, too large for the syntax rules, or no plain file.
    pub fn text(&self, path: &str) -> Option<String> {
        self.bytes(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        let path = self.root.join(path);
        fs::metadata(&path).ok().filter(|file| file.is_file() && file.len() <= SOURCE_LIMIT)?;
        fs::read(path).ok()
    }

    /// Both sides of a change; `None` if one can't be had. `commit` was HEAD at the earlier side.
    pub fn texts(&self, change: &Change, commit: Option<&str>) -> Option<FileChange> {
        let path = &change.path;
        let earlier = |hash: Hash| {
            let committed = || git::content(&self.root, commit?, path);
            let kept = fs::read(self.store.path(&name_of(&hash))).ok();
            let is_it = |bytes: &Vec<u8>| hash_of(bytes) == hash;
            let bytes = kept.filter(is_it).or_else(|| committed().filter(is_it))?;
            Some(String::from_utf8_lossy(&bytes).into_owned())
        };
        let before = match change.before {
            Some(content) => Some(earlier(content.hash)?),
            None => None,
        };
        let after = if change.after.is_some() { Some(self.text(path)?) } else { None };
        Some(FileChange { path: path.to_string(), before, after })
    }

    /// A file at a commit and now; `None` if it is there and can't be read.
    pub fn texts_since_commit(&self, path: &str, commit: &str) -> Option<FileChange> {
        let before = git::content(&self.root, commit, path);
        let before = before.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let after = if self.root.join(path).exists() { Some(self.text(path)?) } else { None };
        Some(FileChange { path: path.to_owned(), before, after })
    }

    /// What has changed in these files and folders since the content was `mark` and HEAD `commit`.
    /// It reads them and the last scan's cache, and does not walk the tree.
    pub fn texts_without_scan(
        &self,
        written: &[&str],
        mark: Option<&Mark>,
        commit: Option<&str>,
    ) -> Vec<FileChange> {
        let tree = self.last_scan();
        let scanned = mark.and_then(|mark| tree.changes_since(mark));
        let known = tree.paths().chain(scanned.iter().flatten().map(|change| change.path.clone()));
        let inside = known.filter(|path| written.iter().any(|place| is_within(path, place)));
        let paths: BTreeSet<_> =
            inside.chain(written.iter().map(|&path| RelPath::new(path))).collect();
        let texts = |path: RelPath| {
            let Some(scanned) = &scanned else { return self.texts_since_commit(&path, commit?) };
            let seen = scanned.iter().find(|change| change.path == path);
            let before = seen.map_or_else(|| Some(tree.file(&path)?.content), |seen| seen.before);
            let after = self.root.join(&path).exists().then(Content::default);
            self.texts(&Change { path, before, after }, commit)
        };
        let compared =
            paths.into_iter().filter(|path| self.kinds.is_compared(path)).take(MAX_EDITED);
        compared.filter_map(texts).filter(|change| change.before != change.after).collect()
    }

    /// The inputs whose content git could not give back later.
    pub fn uncommitted_inputs(&self, tree: &Tree) -> Vec<RelPath> {
        let paths = git::uncommitted(&self.root).unwrap_or_else(|| tree.paths().collect());
        paths.into_iter().filter(|path| !self.kinds.is_inert(path)).collect()
    }

    /// Keeps the present contents of these files.
    pub fn keep_contents(&self, locked: &Locked<'_>, paths: &[RelPath]) {
        let mut crossed_a_mark = false;
        for path in paths.iter().filter(|path| self.kinds.is_compared(path)).take(MAX_FILES / 2) {
            let kept = self.bytes(path).and_then(|bytes| keep(locked, &bytes).ok());
            // Hashes are even, so this trims once in 64 files without a counter.
            crossed_a_mark |= kept.is_some_and(|hash| hash[0] < 4);
        }
        if crossed_a_mark {
            locked.trim(CONTENTS, MAX_FILES, MAX_BYTES);
        }
    }

    /// Whether a tool has edited the file since the last green.
    pub fn is_edited_since_green(&self, path: &str) -> bool {
        self.store.read_or_default::<Edited>(EDITED).contains_key(path)
    }

    /// Keeps a file's text from before its first edit since the last green.
    pub fn note_edit(&self, locked: &Locked<'_>, path: &str, before: &str) -> Result<()> {
        let mut edited: Edited = self.store.read_or_default(EDITED);
        if edited.len() < MAX_EDITED && !edited.contains_key(path) {
            edited.insert(path.to_owned(), name_of(&keep(locked, before.as_bytes())?));
            locked.write_unmasked(EDITED, &edited)?;
        }
        Ok(())
    }

    /// The files that tools have edited since the last green, with their texts back then where
    /// those are still kept.
    pub fn texts_at_green(&self) -> Vec<(String, String)> {
        let edited = self.store.read_or_default::<Edited>(EDITED).into_iter();
        let text = |name: &str| fs::read_to_string(self.store.path(name)).ok();
        edited.filter_map(|(path, name)| Some((path, text(&name)?))).collect()
    }

    pub(crate) fn forget_edits(
        &self,
        locked: &Locked<'_>,
        is_green: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let mut edited: Edited = self.store.read_or_default(EDITED);
        edited.retain(|path, _| !is_green(path));
        if edited.is_empty() {
            locked.remove(EDITED)
        } else {
            locked.write_unmasked(EDITED, &edited)
        }
    }
}

/// A file that holds a secret is not kept.
fn keep(locked: &Locked<'_>, bytes: &[u8]) -> Result<Hash> {
    let hash = hash_of(bytes);
    let name = name_of(&hash);
    let is_kept =
        fs::metadata(locked.store.path(&name)).is_ok_and(|kept| kept.len() == bytes.len() as u64);
    if !is_kept && !Secrets::known().occur_in(bytes) && !secrets::spells_one_out(bytes) {
        locked.write_with(&name, |file| file.write_all(bytes))?;
    }
    Ok(hash)
}
