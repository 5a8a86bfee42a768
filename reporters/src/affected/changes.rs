//! The changes that tests are picked for, and how a new file ties in with the others.

use std::path::Path;

use greenlatch_model::RelPath;
use greenlatch_model::affected::Trace;
use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::globs::is_within;

use crate::folder;

/// The changes since the tests were last known to pass.
pub struct Changes<'a> {
    /// The project's root.
    pub root: &'a Path,
    /// The suite's inputs that differ.
    pub paths: &'a [RelPath],
    /// Whether one of those did not exist before.
    pub is_new: &'a dyn Fn(&str) -> bool,
    /// A changed file's earlier text, where it can be had.
    pub earlier: &'a dyn Fn(&str) -> Option<String>,
    /// All of the suite's inputs.
    pub inputs: &'a dyn Fn() -> Vec<RelPath>,
    /// What each file is to the tests.
    pub kinds: &'a FileKinds,
    /// What the tests used before the changes.
    pub trace: Option<&'a Trace>,
}

impl Changes<'_> {
    /// Whether the file is new among the tests, and only code that has changed as well names it.
    pub(super) fn is_data_of_changed_code(&self, path: &str) -> bool {
        let name = files::name(path);
        let is_unchanged = |it: &&RelPath| !self.paths.contains(it);
        self.kinds.of(path) == FileKind::Test
            && self.is_named_by_a_change(path, name.split('.').next().unwrap_or(name))
            && (self.is_new)(path)
            && !(self.inputs)().iter().filter(is_unchanged).any(|it| self.code_names(it, name))
    }

    /// Whether changed code other than `path` has this name.
    pub(super) fn is_named_by_a_change(&self, path: &str, name: &str) -> bool {
        !name.is_empty() && self.paths.iter().any(|it| *it != path && self.code_names(it, name))
    }

    fn code_names(&self, file: &str, name: &str) -> bool {
        let is_of_a_word = |c: char| c.is_alphanumeric() || c == '_';
        let text = files::is_code(file).then(|| folder::read(&self.root.join(file))).flatten();
        text.is_some_and(|text| {
            text.match_indices(name).any(|(at, _)| {
                !text[..at].ends_with(is_of_a_word)
                    && !text[at + name.len()..].starts_with(is_of_a_word)
            })
        })
    }

    /// The folders whose listing shows that the file has come or gone: its own, and those above
    /// as far as a folder may have come or gone with it.
    pub(super) fn folders_showing<'p>(&self, path: &'p str) -> Vec<&'p str> {
        let inputs = (self.inputs)();
        let stays = |folder| inputs.iter().any(|it| is_within(it, folder) && !(self.is_new)(it));
        let (mut folder, mut folders) = (path, Vec::new());
        while !folder.is_empty() && (folders.is_empty() || !stays(folder)) {
            folder = files::parent(folder);
            folders.push(folder);
        }
        folders
    }
}
