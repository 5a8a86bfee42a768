//! Bounded looks at a project's folders and small files.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use greenlatch_model::files::{self, SOURCE_LIMIT};
use greenlatch_model::globs::Globs;
use greenlatch_model::text::without_bom;

/// How many folders one search for tests may list.
const SEARCH_LIMIT: usize = 150;

/// A folder, listed once.
#[derive(Clone)]
pub struct Folder<'a> {
    root: &'a Path,
    /// From the root; empty for the root itself.
    pub dir: String,
    files: Vec<String>,
    folders: Vec<String>,
}

/// How a bounded search ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    Found,
    Absent,
    GaveUp,
}

impl<'a> Folder<'a> {
    /// Lists a folder. One that can't be read is empty, and links to folders are not followed.
    pub fn open(root: &'a Path, dir: &str) -> Self {
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(root.join(dir)).into_iter().flatten().flatten() {
            if let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) {
                if kind.is_dir() { &mut folders } else { &mut files }.push(name);
            }
        }
        files.sort();
        folders.sort();
        Self { root, dir: dir.to_owned(), files, folders }
    }

    pub fn root(&self) -> &'a Path {
        self.root
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str)
    }

    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.files().chain(self.folders()).any(|entry| entry == name)
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    /// The path from the root of something in this folder.
    pub fn join(&self, name: &str) -> String {
        if self.dir.is_empty() { name.to_owned() } else { format!("{}/{name}", self.dir) }
    }

    /// The path from this folder of something given from the root.
    pub fn relative<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(&self.dir).unwrap_or(path).trim_start_matches('/')
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(&self.dir).join(name)
    }

    pub fn child(&self, name: &str) -> Self {
        Self::open(self.root, &self.join(name))
    }

    /// The text of a file in this folder; empty if there is none.
    pub fn read(&self, name: &str) -> String {
        self.has(name).then(|| read(&self.path(name))).flatten().unwrap_or_default()
    }

    /// The texts of all the files whose names are `wanted`, one after another.
    pub fn read_all(&self, wanted: impl Fn(&str) -> bool) -> String {
        self.files().filter(|name| wanted(name)).map(|name| self.read(name) + "\n").collect()
    }

    /// Whether this is another checkout, an installed environment or a build's output.
    pub fn is_foreign(&self) -> bool {
        self.has_any(&[".git", "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "meson-private"])
            || (self.has("CMakeCache.txt") && !self.has("CMakeLists.txt"))
    }

    /// Looks for a file here and below, in test folders first and only in folders to `enter`.
    pub fn search(
        &self,
        enter: impl Fn(&Folder) -> bool,
        mut wanted: impl FnMut(&Folder, &str) -> bool,
    ) -> Search {
        let mut queue = VecDeque::new();
        let mut current = Some(self.clone());
        for _ in 0..SEARCH_LIMIT {
            if let Some(folder) = current {
                if folder.files().any(|name| wanted(&folder, name)) {
                    return Search::Found;
                }
                for name in folder.folders().filter(|name| may_hold_own_code(name)) {
                    let path = folder.join(name);
                    let inner = self.relative(&path).to_ascii_lowercase();
                    if inner.contains("test") || inner.starts_with("spec") {
                        queue.push_front(path);
                    } else {
                        queue.push_back(path);
                    }
                }
            }
            let Some(next) = queue.pop_front() else { return Search::Absent };
            current = Some(Self::open(self.root, &next))
                .filter(|folder| !folder.is_foreign() && enter(folder));
        }
        Search::GaveUp
    }

    /// Whether the subfolder `place` holds a file with a `wanted` name, at any depth.
    pub fn holds(&self, place: &str, wanted: fn(&str) -> bool) -> bool {
        self.has(place)
            && self.child(place).search(|_| true, |_, name| wanted(name)) == Search::Found
    }

    /// The folders, from the root, that a workspace's member pattern names.
    pub fn expand(&self, pattern: &str) -> Vec<String> {
        let Some(pattern) = resolve(&self.dir, pattern) else { return Vec::new() };
        let own = if pattern.starts_with(&self.dir) { self.dir.as_str() } else { "" };
        let mut found = vec![own.to_owned()];
        for segment in pattern[own.len()..].split('/').filter(|segment| !segment.is_empty()) {
            found = found.iter().flat_map(|dir| self.step(dir, segment)).collect();
        }
        found
    }

    fn step(&self, dir: &str, segment: &str) -> Vec<String> {
        if !segment.contains(['*', '?', '[', '{']) {
            return resolve(dir, segment).into_iter().collect();
        }
        let folder = Self::open(self.root, dir);
        let inner =
            folder.folders().filter(|name| !name.starts_with('.') && *name != "node_modules");
        if segment == "**" {
            let below = inner.flat_map(|name| self.step(&folder.join(name), segment));
            return [dir.to_owned()].into_iter().chain(below).collect();
        }
        let glob = Globs::new(&[segment]);
        inner.filter(|name| glob.matches(name)).map(|name| folder.join(name)).collect()
    }
}

/// The start of a regular file as text, in UTF-8 or, with a byte-order mark, UTF-16.
pub fn read(path: &Path) -> Option<String> {
    // Opening a named pipe would wait for a writer.
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let mut bytes = Vec::new();
    // The decoder asks for a few bytes at a time.
    DecodeReaderBytes::new(BufReader::new(file.take(SOURCE_LIMIT))).read_to_end(&mut bytes).ok()?;
    Some(without_bom(&String::from_utf8_lossy(&bytes)).to_owned())
}

/// Whether some code in or below `dir`, in a language that goes with `ending`, is `wanted`.
pub fn has_code(dir: &Path, ending: &str, wanted: impl Fn(&str) -> bool) -> bool {
    let is_it = |folder: &Folder, name: &str| {
        files::share_a_toolchain(ending, &files::extension(name)) && wanted(&folder.read(name))
    };
    // Flags are also weighed with no project, at the top of the disk.
    dir.parent().is_some() && Folder::open(dir, "").search(|_| true, is_it) == Search::Found
}

/// The first bytes of a regular file.
pub fn start<const N: usize>(path: &Path) -> Option<[u8; N]> {
    let (mut file, mut bytes) = (path.is_file().then(|| File::open(path))?.ok()?, [0; N]);
    file.read_exact(&mut bytes).ok().map(|()| bytes)
}

/// Whether a folder of this name can hold the project's own code or tests.
pub fn may_hold_own_code(name: &str) -> bool {
    const OTHERS: [&str; 19] = [
        "__fixtures__",
        "__pycache__",
        "bower_components",
        "build",
        "dist",
        "example",
        "examples",
        "fixture",
        "fixtures",
        "node_modules",
        "obj",
        "samples",
        "site-packages",
        "target",
        "testdata",
        "third-party",
        "third_party",
        "vendor",
        "venv",
    ];
    !name.starts_with('.') && !OTHERS.contains(&name)
}

/// `path`, as seen from `dir`, given from the root; `None` if it leaves the root.
pub fn resolve(dir: &str, path: &str) -> Option<String> {
    if path.starts_with('/') {
        return None;
    }
    let mut parts = Vec::new();
    for part in dir.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
