//! The inputs as one scan saw them, and how they came to be so.

use std::collections::BTreeMap;
use std::time::SystemTime;

use bstr::ByteSlice;
use greenlatch_model::config::Suite;
use greenlatch_model::files::FileKinds;
use greenlatch_model::run::Fingerprint;
use greenlatch_model::{RelPath, Timestamp};
use serde::{Deserialize, Serialize};

use crate::stamp::{Stamp, nanoseconds};

pub(crate) type Hash = [u8; 16];

pub(crate) fn short(hash: blake3::Hash) -> Hash {
    std::array::from_fn(|index| hash.as_bytes()[index])
}

pub(crate) fn hex(hash: &Hash) -> String {
    format!("{:032x}", u128::from_be_bytes(*hash))
}

/// Names the content of all inputs at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Mark(pub(crate) String);

/// What the fingerprint takes from one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Content {
    pub hash: Hash,
    /// 0 for a plain file, 1 with the run bit, 2 for a link.
    pub mode: u8,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct File {
    pub name: Box<[u8]>,
    pub stamp: Stamp,
    pub content: Content,
    /// The keys for the inert files that it names, one a line.
    pub references: Box<str>,
    /// It is no part of its folder's listing.
    pub is_extra: bool,
}

impl File {
    /// The file of this name as a sorted list has it, or else one that is yet to be read.
    pub(crate) fn among(known: &[Self], name: &[u8]) -> Self {
        match known.binary_search_by(|file| file.name[..].cmp(name)) {
            Ok(at) => known[at].clone(),
            Err(_) => Self { name: name.into(), ..Self::default() },
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Folder {
    /// From the root, ending in `/` unless it is the root.
    pub path: Vec<u8>,
    pub stamp: Stamp,
    /// A hash of all ignore rules that apply in it.
    pub rules: Hash,
    pub has_ignore_file: bool,
    /// Git's index, where the listing depends on what git tracks.
    pub index: Option<Stamp>,
    /// It is the top of a nested checkout, which outer rules don't reach.
    pub is_top: bool,
    pub digest: Hash,
    pub files: Vec<File>,
    /// Each with whether git ignores it, so that only tracked files count in it.
    pub subfolders: Vec<(Box<[u8]>, bool)>,
    /// The prose, and with a closing `/` the agents' folders, that the code may turn out to name.
    pub aside: Vec<Box<[u8]>>,
    /// The entries that git ignores and does not track.
    pub ignored: Vec<Box<[u8]>>,
}

/// One input that differs from an earlier moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The path from the root.
    pub path: RelPath,
    pub(crate) before: Option<Content>,
    pub(crate) after: Option<Content>,
}

/// What one scan found changed. Keeping these, not whole trees, makes a mark cost a few bytes.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub from: Mark,
    /// When the scan was made, in nanoseconds since the epoch.
    pub time: i64,
    pub changes: Vec<Change>,
}

/// Every input of a checkout at one moment.
#[derive(Debug, Default)]
pub struct Tree {
    /// Sorted by path.
    pub(crate) folders: Vec<Folder>,
    pub(crate) mark: Mark,
    /// Oldest first.
    pub(crate) steps: Vec<Step>,
    /// When the first scan that the steps build on was made.
    pub(crate) known_since: i64,
    pub(crate) kinds: FileKinds,
}

/// A name that is not UTF-8 is shown with escapes, which keeps two such names apart.
pub(crate) fn path_text(folder: &[u8], name: &[u8]) -> RelPath {
    let text = String::from_utf8([folder, name].concat());
    RelPath::new(text.unwrap_or_else(|error| error.as_bytes().escape_bytes().to_string()))
}

impl Folder {
    /// Has the next scan list the folder again, since a passing fault may have hidden an entry.
    pub(crate) fn distrust(&mut self) {
        self.stamp.size = u64::MAX;
    }

    pub(crate) fn digest_of(&self, admits: impl Fn(&File) -> bool) -> Option<Hash> {
        let mut bytes = Vec::new();
        for file in self.files.iter().filter(|file| admits(file)) {
            bytes.extend_from_slice(&file.name);
            bytes.extend_from_slice(&[0, file.content.mode]);
            bytes.extend_from_slice(&file.content.hash);
        }
        let mut hasher = blake3::Hasher::new();
        (!bytes.is_empty())
            .then(|| short(hasher.update(&self.path).update(&[0]).update(&bytes).finalize()))
    }
}

pub(crate) fn combined(digests: impl Iterator<Item = Hash>) -> Mark {
    Mark(hex(&short(blake3::hash(digests.collect::<Vec<_>>().as_flattened()))))
}

impl Tree {
    /// Names this content.
    pub fn mark(&self) -> &Mark {
        &self.mark
    }

    /// Every input's path.
    pub fn paths(&self) -> impl Iterator<Item = RelPath> {
        self.files().map(|(folder, file)| path_text(&folder.path, &file.name))
    }

    /// The files and whole folders that git ignores, other than inert ones.
    pub fn ignored(&self) -> impl Iterator<Item = RelPath> {
        self.folders.iter().flat_map(|it| it.ignored.iter().map(|name| path_text(&it.path, name)))
    }

    /// The inputs that are not this suite's.
    pub fn left_out_of<'a>(&'a self, suite: &'a Suite) -> Vec<RelPath> {
        let own = self.kinds.inputs_of(suite);
        let mixed = self.folders.iter().filter(|it| !own.hold_all_in(&it.path.to_str_lossy()));
        let paths =
            mixed.flat_map(|it| it.files.iter().map(|file| path_text(&it.path, &file.name)));
        paths.filter(|path| !own.admits(path)).collect()
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = (&Folder, &File)> {
        self.folders.iter().flat_map(|folder| folder.files.iter().map(move |file| (folder, file)))
    }

    /// A hash of the suite's inputs, and of its definition: another command is another suite.
    pub fn fingerprint(&self, suite: &Suite) -> Fingerprint {
        let own = self.kinds.inputs_of(suite);
        let digest = |folder: &Folder| match own.hold_all_in(&folder.path.to_str_lossy()) {
            true => (!folder.files.is_empty()).then_some(folder.digest),
            false => folder.digest_of(|file| own.admits(&path_text(&folder.path, &file.name))),
        };
        let inputs = combined(self.folders.iter().filter_map(digest));
        let definition = format!("{}\0{}", inputs.0, definition(suite));
        Fingerprint(hex(&short(blake3::hash(definition.as_bytes()))))
    }

    /// The inputs that differ from what they were at `mark`; `None` if that is too long ago.
    pub fn changes_since(&self, mark: &Mark) -> Option<Vec<Change>> {
        if *mark == self.mark {
            return Some(Vec::new());
        }
        let first = self.steps.iter().rposition(|step| step.from == *mark)?;
        let mut net = BTreeMap::<&str, Change>::new();
        for change in self.steps[first..].iter().flat_map(|step| &step.changes) {
            net.entry(&change.path).or_insert_with(|| change.clone()).after = change.after;
        }
        Some(net.into_values().filter(|change| change.before != change.after).collect())
    }

    /// Whether a scan has found the content `mark` since one last found `earlier`.
    pub(crate) fn has_been_at(&self, mark: &Mark, earlier: &Mark) -> bool {
        let last = |mark: &Mark| self.steps.iter().rposition(|step| step.from == *mark);
        *earlier != self.mark && last(earlier).is_some_and(|at| last(mark) > Some(at))
    }

    /// Like [`Tree::changes_since`], for one suite's inputs.
    pub fn changes_for(&self, suite: &Suite, mark: &Mark) -> Option<Vec<Change>> {
        let (inputs, mut changes) = (self.kinds.inputs_of(suite), self.changes_since(mark)?);
        changes.retain(|change| inputs.admits(&change.path));
        Some(changes)
    }

    /// The inputs that scans after `time` found changed, whether or not that was undone later.
    pub(crate) fn seen_changing(&self, time: Timestamp) -> impl Iterator<Item = &RelPath> {
        let since = time.as_nanosecond() as i64..=nanoseconds(SystemTime::now());
        // Going by order as well as by time leaves out the steps from before a clock was set back.
        let steps = self.steps.iter().rev().take_while(move |step| since.contains(&step.time));
        steps.flat_map(|step| &step.changes).map(|change| &change.path)
    }

    /// When an input was last written.
    pub fn modified(&self, path: &str) -> Option<Timestamp> {
        Timestamp::from_nanosecond(self.file(path)?.stamp.changed.into()).ok()
    }

    pub(crate) fn file(&self, path: &str) -> Option<&File> {
        let (folder, name) = path.as_bytes().split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let at = self.folders.binary_search_by(|known| known.path[..].cmp(folder)).ok()?;
        let files = &self.folders[at].files;
        files.get(files.binary_search_by(|file| file.name[..].cmp(name)).ok()?)
    }
}

/// The settings that decide what a run of the suite means.
pub(crate) fn definition(suite: &Suite) -> String {
    let settings = [&suite.command, &suite.dir, suite.format.as_deref().unwrap_or_default()];
    settings.into_iter().chain(suite.ready.as_deref()).collect::<Vec<_>>().join("\0")
}

impl Change {
    /// Whether the file did not exist before.
    pub fn is_new(&self) -> bool {
        self.before.is_none()
    }

    /// Whether the file kept its run bit and was neither added nor removed.
    pub fn is_in_place(&self) -> bool {
        self.before.zip(self.after).is_some_and(|(before, after)| before.mode == after.mode)
    }
}
