//! Decides which entries of a folder are inputs.

use std::path::Path;
use std::{fs, io};

use bstr::ByteVec;
use greenlatch_model::files::{self, AGENTS_FOLDERS};

use super::ignores::{Rules, Tracked};
use crate::Checkout;
use crate::root::{self, Nesting};
use crate::tree::{File, Folder, path_text};

/// Build folders and virtual environments announce themselves, whatever their names.
pub(super) const GENERATED_SIGNS: [&[u8]; 5] =
    [b"CACHEDIR.TAG", b"pyvenv.cfg", b".rustc_info.json", b"CMakeCache.txt", b"meson-private"];

/// Fills in the entries of `folder`. Files that `known` has keep their stamps and hashes.
pub(super) fn list(
    checkout: &Checkout,
    mut folder: Folder,
    location: &Path,
    rules: &Rules<'_>,
    tracked: &Tracked,
    known: Option<Folder>,
) -> Folder {
    folder.rules = rules.hash;
    if folder.is_top && root::nesting(location) == Some(Nesting::Worktree) {
        return folder;
    }
    let Ok(entries) = entries(location) else {
        folder.distrust();
        return folder;
    };
    // CMake can build among the sources.
    let generated = !folder.path.is_empty()
        && entries.iter().all(|(name, _)| &name[..] != b"CMakeLists.txt")
        && entries.iter().any(|(name, _)| GENERATED_SIGNS.contains(&&name[..]));
    let known = known.map(|known| known.files).unwrap_or_default();
    let kinds = &checkout.kinds;
    for (name, is_folder) in entries {
        let path = path_text(&folder.path, &name);
        let is_inert =
            if is_folder { kinds.is_inert_folder(&path) } else { kinds.is_inert_by_path(&path) };
        if is_inert && is_folder && AGENTS_FOLDERS.contains(&files::name(&path)) {
            folder.aside.push([&name[..], b"/"].concat().into());
        }
        if is_inert && (is_folder || kinds.presumed(&path).is_none()) {
            continue;
        }
        let ignored = generated || rules.ignore(&checkout.root.join(&path), is_folder);
        let is_taken_back =
            || kinds.takes_back(&path) || (is_folder && kinds.takes_back_inside(&path));
        if ignored && !is_taken_back() {
            folder.index = Some(tracked.index);
            let is_tracked = tracked.holds(&[&folder.path, &name[..]].concat(), is_folder);
            if is_tracked.is_none() {
                folder.distrust();
            }
            if is_tracked != Some(true) {
                folder.ignored.extend((!generated).then_some(name));
                continue;
            }
        }
        if is_folder {
            folder.subfolders.push((name, ignored));
        } else if is_inert {
            folder.aside.push(name);
        } else {
            folder.files.push(File::among(&known, &name));
        }
    }
    folder
}

/// Names in order, each with whether it is a folder. A link is no folder, and pipes, sockets
/// and devices have no content.
fn entries(location: &Path) -> io::Result<Vec<(Box<[u8]>, bool)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(location)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        if kind.is_file() || kind.is_dir() || kind.is_symlink() {
            let name = Vec::from_os_str_lossy(&entry.file_name()).into_owned();
            entries.push((name.into_boxed_slice(), kind.is_dir()));
        }
    }
    entries.sort_unstable();
    Ok(entries)
}
