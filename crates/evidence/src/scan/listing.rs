//! Decides which entries of a folder are inputs.

use std::fs;
use std::path::Path;

use bstr::ByteVec;

use super::ignores::Rules;
use super::{Scan, Stamp};
use crate::git::{self, Nesting};
use crate::tree::{Content, File, Folder, path_text};

/// Build folders and virtual environments announce themselves, whatever their names.
const GENERATED_SIGNS: [&[u8]; 3] = [b"CACHEDIR.TAG", b"pyvenv.cfg", b".rustc_info.json"];

impl Scan<'_> {
    /// Fills in the entries of `folder`. Files that `known` has keep their stamps and hashes.
    pub(super) fn list(
        &self,
        mut folder: Folder,
        location: &Path,
        rules: &Rules<'_>,
        known: Option<Folder>,
    ) -> Folder {
        folder.rules = rules.hash;
        if folder.is_top && git::nesting(location) == Some(Nesting::Worktree) {
            return folder;
        }
        let entries = entries(location);
        let generated = !folder.path.is_empty()
            && entries.iter().any(|(name, _)| GENERATED_SIGNS.contains(&&name[..]));
        let known = known.map(|known| known.files).unwrap_or_default();
        let kinds = &self.checkout.kinds;
        for (name, is_folder) in entries {
            let path = path_text(&folder.path, &name);
            if if is_folder { kinds.is_inert_folder(&path) } else { kinds.is_inert(&path) } {
                continue;
            }
            let ignored = generated || rules.ignore(&self.checkout.root.join(&path), is_folder);
            folder.has_ignored |= ignored;
            let tracked = || self.tracked.holds(&[&folder.path, &name[..]].concat(), is_folder);
            if ignored && !kinds.takes_back(&path) && !tracked() {
                continue;
            }
            if is_folder {
                folder.subfolders.push((name, ignored));
            } else if let Ok(at) = known.binary_search_by(|file| file.name.cmp(&name)) {
                folder.files.push(File { name, ..known[at] });
            } else {
                folder.files.push(File {
                    name,
                    stamp: Stamp::default(),
                    content: Content::default(),
                });
            }
        }
        folder
    }
}

/// Names in order, each with whether it is a folder. Links are never followed.
fn entries(location: &Path) -> Vec<(Box<[u8]>, bool)> {
    let named = |entry: fs::DirEntry| {
        let name = Vec::from_os_string(entry.file_name()).ok()?;
        Some((name.into_boxed_slice(), entry.file_type().ok()?.is_dir()))
    };
    let listed = fs::read_dir(location).into_iter().flatten().flatten();
    let mut entries: Vec<_> = listed.filter_map(named).collect();
    entries.sort_unstable();
    entries
}
