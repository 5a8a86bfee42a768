//! The last scan, on disk. It is binary and split by folder, so that threads decode it as they go.
//! A checksum closes it: whatever does not match is no cache, and everything is read afresh.

use std::io::{self, Write};

use greenlatch_model::RelPath;

use super::references;
use crate::stamp::Stamp;
use crate::tree::{Change, Content, File, Folder, Mark, Step, Tree};

/// Marks an ignored entry in the list of those that are no inputs. No name begins so.
const IGNORED: &[u8] = b"/";
const HEADER: &[u8] = b"greenlatch inputs 2\n";
/// Its folders' records end after the subfolders.
const HEADER_1: &[u8] = b"greenlatch inputs 1\n";

#[derive(Default)]
pub(super) struct Cache<'a> {
    pub began: i64,
    pub known_since: i64,
    pub mark: Mark,
    pub steps: Vec<Step>,
    /// Each folder's path and its record, still encoded.
    pub folders: Vec<(&'a [u8], &'a [u8])>,
}

impl<'a> Cache<'a> {
    pub fn decode(bytes: &'a [u8]) -> Option<Self> {
        let rest = bytes.strip_prefix(HEADER).or_else(|| bytes.strip_prefix(HEADER_1))?;
        let (body, checksum) = rest.split_last_chunk()?;
        let mut reader = (blake3::hash(body) == *checksum).then_some(Reader(body))?;
        let mut cache = Self {
            began: reader.time()?,
            known_since: reader.time()?,
            mark: Mark(reader.text()?),
            steps: reader.list(Reader::step)?,
            folders: reader.list(|reader| {
                let record = reader.bytes()?;
                Some((Reader(record).bytes()?, record))
            })?,
        };
        if reader.array() != Some([references::REVISION]) {
            // No stamp vouches for a file then, so each is searched again.
            cache.began = 0;
        }
        Some(cache)
    }
}

pub(super) fn decode_folder(record: &[u8]) -> Option<Folder> {
    let mut reader = Reader(record);
    let mut folder = Folder {
        path: reader.bytes()?.to_vec(),
        stamp: reader.stamp()?,
        rules: reader.array()?,
        digest: reader.array()?,
        has_ignore_file: reader.flag()?,
        is_top: reader.flag()?,
        index: reader.list(Reader::stamp)?.pop(),
        files: reader.list(|reader| {
            let name = reader.bytes()?.into();
            let (stamp, content) = (reader.stamp()?, reader.content()?);
            Some(File { name, stamp, content, ..File::default() })
        })?,
        subfolders: reader.list(|reader| Some((reader.bytes()?.into(), reader.flag()?)))?,
        aside: Vec::new(),
        ignored: Vec::new(),
    };
    if reader.0.is_empty() {
        // What its files name is not known, so they are read again.
        folder.distrust();
        folder.files.iter_mut().for_each(|file| file.stamp.size = u64::MAX);
        return Some(folder);
    }
    for name in reader.list(Reader::bytes)? {
        match name.strip_prefix(IGNORED) {
            Some(name) => folder.ignored.push(name.into()),
            None => folder.aside.push(name.into()),
        }
    }
    while let Some(at) = reader.array().map(u32::from_le_bytes) {
        let file = folder.files.get_mut(at as usize)?;
        (file.is_extra, file.references) = (reader.flag()?, reader.text()?.into());
    }
    Some(folder)
}

pub(super) fn encode(tree: &Tree, began: i64, to: &mut impl Write) -> io::Result<()> {
    let mut writer = Writer::default();
    writer.time(began).time(tree.known_since).bytes(tree.mark.0.as_bytes());
    writer.list(&tree.steps, Writer::step);
    let mut record = Writer::default();
    writer.list(&tree.folders, |writer, folder| {
        record.0.clear();
        writer.bytes(&record.folder(folder).0)
    });
    writer.0.push(references::REVISION);
    [HEADER, &writer.0, blake3::hash(&writer.0).as_bytes()]
        .iter()
        .try_for_each(|part| to.write_all(part))
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn flag(&mut self) -> Option<bool> {
        Some(self.array()? != [0])
    }

    fn length(&mut self) -> Option<usize> {
        Some(u32::from_le_bytes(self.array()?) as usize).filter(|length| *length <= self.0.len())
    }

    fn time(&mut self) -> Option<i64> {
        self.array().map(i64::from_le_bytes)
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.length()?;
        self.0.split_off(..length)
    }

    fn text(&mut self) -> Option<String> {
        String::from_utf8(self.bytes()?.to_vec()).ok()
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let length = self.length()?;
        let mut items = Vec::with_capacity(length);
        for _ in 0..length {
            items.push(item(self)?);
        }
        Some(items)
    }

    fn stamp(&mut self) -> Option<Stamp> {
        let (size, inode) = (u64::from_le_bytes(self.array()?), u64::from_le_bytes(self.array()?));
        Some(Stamp { size, inode, modified: self.time()?, changed: self.time()? })
    }

    fn content(&mut self) -> Option<Content> {
        Some(Content { hash: self.array()?, mode: u8::from_le_bytes(self.array()?) })
    }

    fn step(&mut self) -> Option<Step> {
        let change = |reader: &mut Self| {
            let path = reader.text()?;
            let mut side = || Some(reader.list(Self::content)?.pop());
            Some(Change { path: RelPath::new(path), before: side()?, after: side()? })
        };
        Some(Step { from: Mark(self.text()?), time: self.time()?, changes: self.list(change)? })
    }
}

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn time(&mut self, time: i64) -> &mut Self {
        self.raw(&time.to_le_bytes())
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.raw(&(bytes.len() as u32).to_le_bytes()).raw(bytes)
    }

    fn list<T>(
        &mut self,
        items: &[T],
        mut item: impl for<'w> FnMut(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        items.iter().fold(self.raw(&(items.len() as u32).to_le_bytes()), |to, each| item(to, each))
    }

    fn stamp(&mut self, stamp: Stamp) -> &mut Self {
        self.raw(&stamp.size.to_le_bytes()).raw(&stamp.inode.to_le_bytes());
        self.time(stamp.modified).time(stamp.changed)
    }

    fn content(&mut self, content: &Content) -> &mut Self {
        self.raw(&content.hash).raw(&[content.mode])
    }

    fn step(&mut self, step: &Step) -> &mut Self {
        self.bytes(step.from.0.as_bytes()).time(step.time).list(&step.changes, |writer, change| {
            writer.bytes(change.path.as_bytes());
            writer.list(change.before.as_slice(), Self::content);
            writer.list(change.after.as_slice(), Self::content)
        })
    }

    fn folder(&mut self, folder: &Folder) -> &mut Self {
        self.bytes(&folder.path).stamp(folder.stamp).raw(&folder.rules).raw(&folder.digest);
        self.raw(&[folder.has_ignore_file, folder.is_top].map(u8::from));
        self.list(folder.index.as_slice(), |writer, index| writer.stamp(*index));
        self.list(&folder.files, |writer, file| {
            writer.bytes(&file.name).stamp(file.stamp).content(&file.content)
        });
        self.list(&folder.subfolders, |writer, (name, ignored)| {
            writer.bytes(name).raw(&[u8::from(*ignored)])
        });
        let ignored = folder.ignored.iter().map(|name| [IGNORED, name].concat().into());
        let others: Vec<Box<[u8]>> = folder.aside.iter().cloned().chain(ignored).collect();
        self.list(&others, |writer, name| writer.bytes(name));
        for (at, file) in (0u32..).zip(&folder.files) {
            if file.is_extra || !file.references.is_empty() {
                self.raw(&at.to_le_bytes()).raw(&[u8::from(file.is_extra)]);
                self.bytes(file.references.as_bytes());
            }
        }
        self
    }
}
