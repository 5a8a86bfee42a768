//! The code around a changed file, from which code that seems new may have come.

use std::fs;

use greenlatch_evidence::Checkout;
use greenlatch_evidence::snapshot::Snapshot;
use greenlatch_hosts::edit::view;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKinds};
use greenlatch_model::syntax::NewBehaviour;
use greenlatch_syntax::code::{Company, Edit};

use crate::moved;

const MAX_NEIGHBOURS: usize = 60;
const MAX_LISTED: usize = 2000;
const NEIGHBOUR_BYTES: usize = 1 << 20;

/// Paths, each with a text that the file has or had.
pub type Texts = Vec<(String, String)>;

/// A project's files: on disk, or in a commit.
pub trait Files {
    /// Up to `most` of the paths in a folder, sorted, each with whether it is a folder.
    fn listing(&self, folder: &str, most: usize) -> Vec<(String, bool)>;
    /// A file's text, unless the syntax rules can't read it.
    fn text(&self, path: &str) -> Option<String>;
    /// The files that tools have edited since the last green, as they were then.
    fn texts_at_green(&self) -> Texts;
}

fn path_in(folder: &str, name: &str) -> String {
    format!("{folder}/{name}").trim_start_matches('/').to_owned()
}

impl Files for Checkout {
    fn listing(&self, folder: &str, most: usize) -> Vec<(String, bool)> {
        let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
        let described = |entry: fs::DirEntry| {
            let is_folder = entry.file_type().is_ok_and(|it| it.is_dir());
            (path_in(folder, &entry.file_name().to_string_lossy()), is_folder)
        };
        let mut listing: Vec<_> = entries.take(most).map(described).collect();
        listing.sort();
        listing
    }

    fn text(&self, path: &str) -> Option<String> {
        Checkout::text(self, path)
    }

    fn texts_at_green(&self) -> Texts {
        Checkout::texts_at_green(self)
    }
}

impl Files for Snapshot<'_> {
    fn listing(&self, folder: &str, most: usize) -> Vec<(String, bool)> {
        let inside = self.inside(folder);
        let mut names: Vec<_> =
            inside.map(|it| it.split_once('/').map_or((it, false), |it| (it.0, true))).collect();
        names.dedup();
        names
            .into_iter()
            .take(most)
            .map(|(name, is_folder)| (path_in(folder, name), is_folder))
            .collect()
    }

    fn text(&self, path: &str) -> Option<String> {
        Snapshot::text(self, path)
    }

    fn texts_at_green(&self) -> Texts {
        Vec::new()
    }
}

/// One change, among the project's files and the changes that are made with it.
pub struct Vicinity<'a> {
    pub files: &'a dyn Files,
    pub kinds: &'a FileKinds,
    pub change: &'a FileChange,
    /// The changes to other files.
    pub others: Vec<&'a FileChange>,
    /// The earlier texts of what the work under way has already deleted.
    pub lost: Box<dyn Fn() -> Texts + 'a>,
}

impl Vicinity<'_> {
    /// What the change's `edit` does that no code near or far did before.
    pub fn new_behaviour(&self, edit: &Edit<'_>) -> Vec<NewBehaviour> {
        let company = if self.others.is_empty() { Company::Earlier } else { Company::Simultaneous };
        let found = edit.new_behaviour(company, &|| self.amid_versions(self.near()));
        if found.is_empty() || !moved::may_span_files(self.change) {
            return found;
        }
        edit.new_behaviour(company, &|| self.amid_versions(self.anywhere()))
    }

    /// The edited files and the neighbours.
    pub fn near(&self) -> Texts {
        let mut texts = self.files.texts_at_green();
        texts.extend(
            self.others.iter().filter_map(|it| Some((it.path.clone(), it.before.clone()?))),
        );
        let mut room = NEIGHBOUR_BYTES;
        for path in self.neighbours().into_iter().take(MAX_NEIGHBOURS) {
            if let Some(text) = self.files.text(&path).filter(|text| text.len() <= room) {
                room -= text.len();
                texts.push((path.clone(), view(&path, text)));
            }
        }
        texts
    }

    /// The same, and what takes longer to find: distant files, and deleted code.
    pub fn anywhere(&self) -> Texts {
        let mut texts = moved::origins(self.files, self.kinds, self.change);
        texts.extend((self.lost)());
        for near in self.near() {
            if !texts.contains(&near) {
                texts.push(near);
            }
        }
        texts
    }

    /// `texts` between the earlier and the later versions of the files that the change under way
    /// has edited: an edit may only follow their lead.
    fn amid_versions(&self, texts: Texts) -> Texts {
        let greens = self.files.texts_at_green();
        let edited = greens.iter().filter(|(path, _)| *path != self.change.path);
        let now = (edited.take(MAX_NEIGHBOURS))
            .filter_map(|(path, _)| Some((path.clone(), view(path, self.files.text(path)?))));
        let planned = |version: fn(&FileChange) -> &Option<String>| {
            let others = self.others.iter();
            others.map(move |it| (it.path.clone(), version(it).clone().unwrap_or_default()))
        };
        let earlier = greens.iter().cloned().chain(planned(|change| &change.before));
        let mut all = Vec::new();
        for version in earlier.chain(texts).chain(now).chain(planned(|change| &change.after)) {
            if !all.contains(&version) {
                all.push(version);
            }
        }
        all
    }

    /// The files of the same kind and language in its folder; for a new file, in the one above too.
    fn neighbours(&self) -> Vec<String> {
        let (own, kinds) = (self.change.path.as_str(), self.kinds);
        let folder = files::parent(own);
        let above =
            (self.change.before.is_none() && !folder.is_empty()).then(|| files::parent(folder));
        let is_alike = |path: &String| {
            files::extension(path) == files::extension(own)
                && path != own
                && kinds.of(path) == kinds.of(own)
        };
        let listed =
            [folder].into_iter().chain(above).flat_map(|it| self.files.listing(it, MAX_LISTED));
        listed.map(|(path, _)| path).filter(is_alike).collect()
    }
}
