//! Git's view of which files belong to a project: its ignore rules, and the files it tracks anyway.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bstr::ByteSlice;
use greenlatch_model::text;
use ignore::gitignore::{self, Gitignore, GitignoreBuilder};

use crate::stamp::Stamp;
use crate::tree::{Hash, short};
use crate::{Checkout, git, root, store};

/// The rules in force in one folder.
pub(super) struct Rules<'a> {
    outer: Option<&'a Rules<'a>>,
    /// Weakest first.
    files: Vec<RuleFile>,
    pub ignores_all: bool,
    pub hash: Hash,
}

/// Compiled only when a folder has to be listed again.
struct RuleFile {
    folder: PathBuf,
    text: Vec<u8>,
    compiled: OnceLock<Gitignore>,
}

impl RuleFile {
    fn read(folder: &Path, file: &Path) -> Option<Self> {
        let text = store::read_plain(file).ok()?;
        Some(Self { folder: folder.to_owned(), text, compiled: OnceLock::new() })
    }

    /// The user's rules and the repository's, which hold for all of a checkout.
    fn general(top: &Path, git_directory: &Path) -> Vec<Self> {
        let shared = fs::read_to_string(git_directory.join("commondir")).unwrap_or_default();
        let excludes = git_directory.join(shared.trim()).join("info/exclude");
        let files = gitignore::gitconfig_excludes_path().into_iter().chain([excludes]);
        files.filter_map(|file| Self::read(top, &file)).collect()
    }

    fn decide(&self, path: &Path, is_folder: bool) -> Option<bool> {
        let matcher = self.compiled.get_or_init(|| {
            let mut builder = GitignoreBuilder::new(&self.folder);
            for line in text::without_bom(&self.text.to_str_lossy()).lines() {
                let _ = builder.add_line(None, line);
            }
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        });
        let matched = matcher.matched(path, is_folder);
        (!matched.is_none()).then(|| matched.is_ignore())
    }
}

impl<'a> Rules<'a> {
    fn new(outer: Option<&'a Self>, seed: &[u8], files: Vec<RuleFile>, ignores_all: bool) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(seed).update(&[u8::from(ignores_all)]);
        for file in &files {
            hasher.update(&file.text).update(&[0]);
        }
        Self { outer, files, ignores_all, hash: short(hasher.finalize()) }
    }

    /// The rules that come from beyond the root: the user's, the repository's, outer folders'.
    pub fn outside(checkout: &Checkout) -> Self {
        let root = &checkout.root;
        let seed = [env!("CARGO_PKG_VERSION"), checkout.kinds.inert_key()].join("\n");
        let with = |files| Self::new(None, seed.as_bytes(), files, false);
        let Some((top, directory)) = root::locate(root) else { return with(Vec::new()) };
        let mut files = RuleFile::general(top, &directory);
        let mut below_top: Vec<_> = root.ancestors().take_while(|above| *above != top).collect();
        below_top.reverse();
        for folder in below_top {
            let outer = folder.parent().unwrap_or(top);
            files.extend(RuleFile::read(outer, &outer.join(".gitignore")));
            if files.iter().rev().find_map(|file| file.decide(folder, true)) == Some(true) {
                // The project is no part of the checkout around it.
                return with(Vec::new());
            }
        }
        with(files)
    }

    pub fn inside(&'a self, folder: &Path, is_top: bool, has_file: bool, ignored: bool) -> Self {
        let own = has_file.then(|| RuleFile::read(folder, &folder.join(".gitignore"))).flatten();
        let git_directory = is_top.then(|| root::directory_of(folder)).flatten();
        let general = git_directory.map(|directory| RuleFile::general(folder, &directory));
        let files = general.into_iter().flatten().chain(own).collect();
        Self::new((!is_top).then_some(self), &self.hash, files, ignored)
    }

    pub fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let levels = std::iter::successors(Some(self), |rules| rules.outer);
        let mut files = levels.flat_map(|rules| rules.files.iter().rev());
        self.ignores_all || files.find_map(|file| file.decide(path, is_folder)) == Some(true)
    }
}

/// The paths in the index of one checkout, asked for only when something ignored is met.
pub(super) struct Tracked {
    /// The root, or the top of a checkout nested in it.
    location: PathBuf,
    /// How much of a path from the root leads to `location`.
    prefix: usize,
    pub index: Stamp,
    /// `None` if git gave no answer.
    sorted: OnceLock<Option<Vec<Vec<u8>>>>,
}

impl Tracked {
    pub fn new(location: &Path, prefix: usize) -> Self {
        let index =
            root::locate(location).and_then(|(_, git)| fs::metadata(git.join("index")).ok());
        let index = index.as_ref().map(Stamp::of).unwrap_or_default();
        Self { location: location.to_owned(), prefix, index, sorted: OnceLock::new() }
    }

    /// Whether git tracks `path`, or something in it; `None` if it should know and did not say.
    pub fn holds(&self, path: &[u8], is_folder: bool) -> Option<bool> {
        if self.index == Stamp::default() {
            return Some(false);
        }
        let sorted = self.sorted.get_or_init(|| {
            let listed = git::output(&self.location, &["ls-files", "-z"])?;
            let mut paths: Vec<_> = listed.split_str("\0").map(Vec::from).collect();
            paths.sort_unstable();
            Some(paths)
        });
        let (sorted, path) = (sorted.as_ref()?, &path[self.prefix..]);
        let first_from =
            |wanted: &[u8]| sorted.get(sorted.partition_point(|one| one[..] < *wanted));
        let inside = [path, b"/"].concat();
        Some(
            first_from(path).is_some_and(|next| next == path)
                || (is_folder && first_from(&inside).is_some_and(|next| next.starts_with(&inside))),
        )
    }
}
