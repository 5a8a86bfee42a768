//! Adds the [extras](crate::extras) to the inputs that the walk has found.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bstr::ByteSlice;
use greenlatch_model::RelPath;
use greenlatch_model::files::{self, FileKind, FileKinds, SOURCE_LIMIT};
use greenlatch_system::real_path;
use ignore::WalkBuilder;

use super::listing::GENERATED_SIGNS;
use super::{Scan, cache, references};
use crate::extras::Named;
use crate::root;
use crate::stamp::{Directory, LINK, Stamp};
use crate::tree::{File, Folder, Tree, path_text};

/// A folder with more entries than this is a store of data, which every scan could not afford.
const MAX_ENTRIES: usize = 2000;
const MAX_KEYS: usize = 20_000;
const MAX_LINKS: usize = 200;

impl Scan<'_> {
    /// Returns what the tree's own files lead to.
    pub(super) fn add_extras(&self, tree: &mut Tree) -> Arc<Named> {
        let checkout = self.checkout;
        let named = Arc::new(self.named_by(tree));
        checkout.extras.set_named(Arc::clone(&named));

        let mut wanted = BTreeSet::new();
        for (folder, name) in set_aside(tree).filter(|_| !named.keys.is_empty()) {
            let path = path_text(&folder.path, name);
            if !path.ends_with('/') {
                wanted.extend(named.holds(&path).then_some(path));
            } else if named.keys.iter().any(|key| key.starts_with(&*name.to_str_lossy())) {
                let inside = self.files_in(&path, &checkout.root.join(&path), false);
                wanted.extend(inside.into_iter().filter(|path| !checkout.kinds.is_inert(path)));
            }
        }
        for (link, target) in named.links.iter().filter(|(_, target)| target.is_dir()) {
            let is_live = |path: &str| {
                matches!(
                    &*files::extension(path),
                    "log" | "pid" | "tmp" | "db" | "sqlite" | "sqlite3"
                )
            };
            let inside = self.files_in(&format!("{link}/"), target, true).into_iter();
            wanted.extend(inside.filter(|path| !checkout.kinds.is_inert(path) && !is_live(path)));
        }
        let (found, ignored): (Vec<_>, Vec<_>) =
            checkout.extras.written().into_keys().partition(|path| tree.file(path).is_some());
        if !found.is_empty() {
            let _ = checkout.extras.forget_written(&found);
        }
        wanted.extend(ignored.into_iter().filter(|path| !checkout.kinds.is_inert(path)));
        self.add(tree, &wanted);
        named
    }

    fn named_by(&self, tree: &Tree) -> Named {
        let (root, commands) = (&self.checkout.root, &self.checkout.commands);
        let (mut keys, mut links) = (BTreeSet::new(), BTreeMap::new());
        for (folder, file) in tree.files() {
            if !file.references.is_empty() {
                keys.extend(file.references.lines());
            }
            if file.content.mode == LINK && links.len() < MAX_LINKS {
                let path = path_text(&folder.path, &file.name);
                let is_apart = |to: &PathBuf| !to.starts_with(root) && !root.starts_with(to);
                let target = real_path(root.join(&path)).ok().filter(is_apart);
                // Bazel links to its outputs, and to its mirror of the checkout.
                let target = target
                    .filter(|to| to.to_str().is_some() && !to.iter().any(|it| it == "execroot"));
                links.extend(target.map(|target| (path, target)));
            }
        }
        let keys = references::in_force(keys.into_iter(), commands);
        let mut keys: BTreeSet<_> = keys.take(MAX_KEYS).map(str::to_owned).collect();
        keys.extend(commands.iter().flat_map(|(dir, line)| references::in_command(dir, line)));
        for (folder, name) in set_aside(tree).filter(|(_, name)| name.ends_with(b"/")) {
            // Unlike other runners, jest and vitest look for tests in hidden folders too.
            let hooks = format!("{}hooks/", path_text(&folder.path, name));
            let is_test = |path: &RelPath| {
                files::share_a_toolchain(&files::extension(path), "js")
                    && FileKinds::default().of(&path[hooks.len()..]) == FileKind::Test
            };
            if self.files_in(&hooks, &root.join(&hooks), false).iter().any(is_test) {
                keys.insert(format!("{}hooks/**", name.to_str_lossy()));
            }
        }
        Named { keys, links }
    }

    /// The small files below `location`, each under `prefix`; none if there are too many.
    fn files_in(&self, prefix: &str, location: &Path, obeys_git: bool) -> Vec<RelPath> {
        let is_left_out = |name: &str, folder: &Path| {
            let is_generated =
                GENERATED_SIGNS.iter().any(|it| folder.join(it.to_path_lossy()).exists());
            is_generated || FileKinds::default().is_inert_folder(name)
        };
        let is_link_left_out = || is_left_out(files::name(prefix.trim_end_matches('/')), location);
        if !location.is_dir() || (obeys_git && is_link_left_out()) {
            return Vec::new();
        }
        let mut walk = WalkBuilder::new(location);
        walk.standard_filters(false).git_ignore(obeys_git).parents(obeys_git).require_git(false);
        walk.filter_entry(move |entry| {
            let name = entry.file_name().to_string_lossy();
            let is_state = matches!(&*name, "tdd-guard" | "worktrees");
            !entry.file_type().is_some_and(|kind| kind.is_dir())
                || !(is_state || is_left_out(&name, entry.path()))
        });
        let entries: Vec<_> = walk.build().flatten().take(MAX_ENTRIES + 1).collect();
        let is_small =
            |path: &Path| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= SOURCE_LIMIT);
        let paths = entries.iter().map(ignore::DirEntry::path);
        let paths = paths.filter(|path| entries.len() <= MAX_ENTRIES && is_small(path));
        paths
            .filter_map(|path| {
                Some(RelPath::new(format!("{prefix}{}", root::relative(location, path)?)))
            })
            .collect()
    }

    fn add(&self, tree: &mut Tree, wanted: &BTreeSet<RelPath>) {
        let mut by_folder = BTreeMap::<&[u8], Vec<&[u8]>>::new();
        for path in wanted.iter().filter(|path| tree.file(path).is_none()) {
            let (folder, name) = path.as_bytes().split_at(path.len() - files::name(path).len());
            by_folder.entry(folder).or_default().push(name);
        }
        let walked = tree.folders.len();
        for (path, names) in by_folder {
            let location = self.checkout.root.join(path.to_path_lossy());
            let Ok((directory, _)) = Directory::open(&location) else { continue };
            let known = self.known.get(path).and_then(|record| cache::decode_folder(record));
            let known = known.map(|known| known.files).unwrap_or_default();
            let at = tree.folders[..walked].binary_search_by(|folder| folder.path[..].cmp(path));
            let at = at.unwrap_or_else(|_| {
                tree.folders.push(Folder { path: path.to_vec(), ..Folder::default() });
                tree.folders.len() - 1
            });
            let folder = &mut tree.folders[at];
            for name in names {
                let mut file = File { is_extra: true, ..File::among(&known, name) };
                let was_read = self.refresh(path, &mut file, &directory);
                if file.stamp != Stamp::default() {
                    self.cache_outdated.fetch_or(was_read, Relaxed);
                    folder.files.push(file);
                }
            }
            folder.files.sort_by(|one, other| one.name.cmp(&other.name));
            folder.digest = folder.digest_of(|_| true).unwrap_or_default();
        }
        if tree.folders.len() > walked {
            tree.folders.sort_by(|one, other| one.path.cmp(&other.path));
        }
    }
}

fn set_aside(tree: &Tree) -> impl Iterator<Item = (&Folder, &[u8])> {
    tree.folders.iter().flat_map(|folder| folder.aside.iter().map(move |name| (folder, &name[..])))
}
