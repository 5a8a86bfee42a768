//! Keeps secrets out of what we store. They are gathered for the whole process, from its
//! environment, the projects' `.env` files and the commands that it has seen, and the store masks
//! them in all that it writes.

mod digests;
mod find;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{env, fs, mem};

use aho_corasick::AhoCorasick;
use greenlatch_model::{RelPath, files};
use serde::Serialize;
use serde_json::Value;

use crate::plain::read_plain;
pub(crate) use digests::recall;
pub use digests::remember;

const MASK: &str = "***";
const MAX_VALUES: usize = 2000;
const MAX_FILES: usize = 100;
const MAX_FILE_BYTES: u64 = 1 << 20;

static SOURCES: Mutex<Sources> = Mutex::new(Sources {
    folders: Vec::new(),
    unread: Vec::new(),
    values: BTreeSet::new(),
    compiled: None,
});

struct Sources {
    folders: Vec<PathBuf>,
    /// The folders whose `.env` files are to be read once something is masked.
    unread: Vec<PathBuf>,
    values: BTreeSet<String>,
    compiled: Option<Arc<Secrets>>,
}

fn sources() -> MutexGuard<'static, Sources> {
    SOURCES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sources {
    /// A value that names a file, as `--no-cache --auth tests/api` has, only says where to look.
    fn add(&mut self, values: Vec<String>) {
        for value in values {
            let is_path = || self.folders.iter().any(|folder| folder.join(&value).exists());
            if self.values.len() < MAX_VALUES && !self.values.contains(&value) && !is_path() {
                self.values.insert(value);
                self.compiled = None;
            }
        }
    }

    fn read(&mut self, file: &Path) {
        if let Some(text) = text_of(file) {
            let is_key_file =
                file.file_name().is_some_and(|it| find::is_key_file(&it.to_string_lossy()));
            self.add(if is_key_file { find::in_key_file(&text) } else { find::in_env_file(&text) });
        }
    }
}

/// Counts the `.env` files in `folder` among the sources. Touches nothing on disk.
pub fn look_in(folder: &Path) {
    let mut sources = sources();
    if !sources.folders.iter().any(|known| known == folder) {
        sources.folders.push(folder.to_owned());
        sources.unread.push(folder.to_owned());
    }
}

/// Counts those among these files of the project at `root`, wherever they lie.
pub fn look_among(root: &Path, paths: impl Iterator<Item = RelPath>) {
    let own = paths.filter(|path| holds_secrets(files::name(path))).take(MAX_FILES);
    let mut sources = sources();
    own.for_each(|path| sources.read(&root.join(&path)));
}

/// Counts the secrets in git-ignored settings and keys. A folder's path ends in a slash.
pub fn look_in_ignored<'p>(root: &Path, paths: impl Iterator<Item = &'p RelPath>) {
    let files_of = |path: &RelPath| match path.strip_suffix('/') {
        Some(folder) if find::is_key_file(files::name(folder)) => fs::read_dir(root.join(folder))
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path())
            .collect(),
        None if find::may_hold_some(files::name(path)) => vec![root.join(path)],
        _ => Vec::new(),
    };
    // An agent's host keeps its own file out of git, or the whole folder is ignored.
    let hosts = [root.join(".claude/settings.local.json")];
    for file in paths.flat_map(files_of).take(MAX_FILES).chain(hosts) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        sources().add(find::in_settings(&name, &text_of(&file).unwrap_or_default()));
    }
}

fn text_of(file: &Path) -> Option<String> {
    let is_small = file.metadata().is_ok_and(|file| file.len() <= MAX_FILE_BYTES);
    let bytes = is_small.then(|| read_plain(file))?.ok()?;
    // PowerShell writes UTF-16, in which every other byte of plain letters is 0.
    Some(String::from_utf8_lossy(&bytes).replace('\0', ""))
}

fn holds_secrets(name: &str) -> bool {
    find::is_env_file(name) || find::is_key_file(name)
}

/// Whether a test's name has a word with the look of a key or a password.
pub fn may_be_in(name: &str) -> bool {
    name.split(|c: char| !c.is_alphanumeric()).any(find::is_mixed)
}

/// Counts what a command assigns, is given, or loads from a file.
pub fn learn(command: &str) {
    let mut sources = sources();
    sources.add(find::in_command(command));
    for file in find::env_files_of(command) {
        sources.folders.clone().iter().for_each(|folder| sources.read(&folder.join(file)));
    }
}

/// `text` without the known secrets, or any that it gives as a command would.
pub fn masked(text: &str) -> String {
    let mut text = text.to_owned();
    Secrets::known().mask(&mut text, Text::Free);
    let own = find::in_command(&text);
    if !own.is_empty() {
        Secrets::of(own).mask(&mut text, Text::Free);
    }
    text
}

/// Whether source code holds what is evidently a key, though nothing else has told us of it.
pub(crate) fn spells_one_out(bytes: &[u8]) -> bool {
    let found = find::in_settings("", &String::from_utf8_lossy(bytes));
    found.iter().any(|value| !find::in_key_file(value).is_empty())
}

/// What is being masked.
#[derive(Clone, Copy)]
pub(crate) enum Text {
    /// Words for people.
    Free,
    /// A name or a path, which must still match its like.
    Name,
}

/// Values to hide.
pub(crate) struct Secrets {
    values: Vec<String>,
    finder: AhoCorasick,
}

impl Secrets {
    pub fn known() -> Arc<Self> {
        let mut sources = sources();
        for folder in mem::take(&mut sources.unread) {
            // dotenv looks upwards, and so finds the first checkout's file from a worktree in it.
            let above = folder
                .ancestors()
                .skip(1)
                .flat_map(|it| [".env", ".env.local"].map(|name| it.join(name)));
            above.for_each(|file| sources.read(&file));
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            let files = entries.filter(|it| holds_secrets(&it.file_name().to_string_lossy()));
            files.for_each(|file| sources.read(&file.path()));
        }
        if sources.compiled.is_none() {
            for (name, value) in env::vars_os() {
                sources.add(find::in_variable(&name.to_string_lossy(), &value.to_string_lossy()));
            }
        }
        let Sources { values, compiled, .. } = &mut *sources;
        Arc::clone(compiled.get_or_insert_with(|| Arc::new(Self::of(values.iter().cloned()))))
    }

    fn of(values: impl IntoIterator<Item = String>) -> Self {
        // JSON, and the runners that quote a value, escape it.
        let escaped = |value: &str| value.replace('\\', r"\\").replace('"', "\\\"");
        let forms =
            values.into_iter().flat_map(|value| [escaped(&value), as_in_a_url(&value), value]);
        let values = Vec::from_iter(BTreeSet::from_iter(forms));
        let mut builder = AhoCorasick::builder();
        let finder = builder.kind(Some(aho_corasick::AhoCorasickKind::NoncontiguousNFA));
        Self { finder: finder.build(&values).expect("the values are bounded"), values }
    }

    /// Where the values stand in `text`, leaving out those that are ordinary words there.
    fn places<'a>(&'a self, text: &'a [u8], kind: Text) -> impl Iterator<Item = Range<usize>> + 'a {
        let is_secret = move |found: &aho_corasick::Match| {
            let (before, after) = (text[..found.start()].last(), text.get(found.end()));
            let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
            let is_alone = !before.into_iter().chain(after).any(is_in_word);
            !is_ordinary(&self.values[found.pattern()])
                || match kind {
                    Text::Free => is_alone,
                    Text::Name => is_alone && before.is_some_and(|it| b"[(=".contains(it)),
                }
        };
        // An empty finder would still step through every byte.
        let searched = if self.values.is_empty() { &[] } else { text };
        self.finder.find_overlapping_iter(searched).filter(is_secret).map(|found| found.range())
    }

    /// Where the start or the end of a value stands, as in pytest's `'abcdefgh...stuvwxyz'`.
    fn cut_short(&self, text: &str) -> Vec<Range<usize>> {
        const SHORTEST: usize = 6;
        let is_piece = |piece: &str| {
            let keys = self.values.iter().filter(|it| !is_ordinary(it));
            piece.len() >= SHORTEST
                && keys.into_iter().any(|it| it.starts_with(piece) || it.ends_with(piece))
        };
        let is_in_value = |c: char| !c.is_whitespace() && !"'\"`=\\.".contains(c);
        let mut places = Vec::new();
        for (at, dots) in text.match_indices("...").chain(text.match_indices('…')) {
            let (start, end) = (text[..at].trim_end_matches(is_in_value).len(), at + dots.len());
            let rest = text[end..].trim_start_matches(is_in_value);
            places.extend(
                [start..at, end..text.len() - rest.len()]
                    .into_iter()
                    .filter(|it| is_piece(&text[it.clone()])),
            );
        }
        places
    }

    pub fn occur_in(&self, bytes: &[u8]) -> bool {
        self.places(bytes, Text::Name)
            .any(|place| !str::from_utf8(&bytes[place]).is_ok_and(is_ordinary))
    }

    pub fn mask(&self, text: &mut String, kind: Text) {
        let mut places: Vec<_> = self.places(text.as_bytes(), kind).collect();
        places.extend(find::url_passwords(text));
        places.extend(self.cut_short(text));
        if places.is_empty() {
            return;
        }
        places.sort_by_key(|place| place.start);
        let (mut kept, mut done) = (String::new(), 0);
        for place in places {
            if place.start >= done {
                kept.extend([&text[done..place.start], MASK]);
            }
            done = done.max(place.end);
        }
        *text = kept + &text[done..];
    }

    fn mask_within(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.mask(text, Text::Name),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_within(item)),
            Value::Object(fields) => fields.values_mut().for_each(|item| self.mask_within(item)),
            _ => {}
        }
    }
}

/// `value` as JSON, with each of its strings masked.
pub(crate) fn masked_json(value: &impl Serialize) -> serde_json::Result<String> {
    let (secrets, json) = (Secrets::known(), serde_json::to_string(value)?);
    let places = secrets.places(json.as_bytes(), Text::Name);
    if places.chain(find::url_passwords(&json)).next().is_none()
        && secrets.cut_short(&json).is_empty()
    {
        return Ok(json);
    }
    let mut value = serde_json::to_value(value)?;
    secrets.mask_within(&mut value);
    Ok(value.to_string())
}

fn as_in_a_url(value: &str) -> String {
    let encoded = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    value.bytes().map(encoded).collect()
}

/// A password such as `postgres` or `123456` also turns up in tests' names, paths and times.
fn is_ordinary(value: &str) -> bool {
    let is_words = value.chars().all(|c| c.is_alphabetic() || matches!(c, '_' | '-' | ' '));
    value.len() < 16 && (is_words || value.bytes().all(|byte| byte.is_ascii_digit()))
}
