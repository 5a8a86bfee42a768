//! Coverage files: which lines a run executed.

mod cobertura;
mod go;
mod lcov;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::runners::resolve;

const SIZE_LIMIT: u64 = 1 << 30;

/// Where runners leave coverage, from a suite's folder.
const FOLDERS: [&str; 10] = [
    ".",
    "coverage",
    "coverage/lcov",
    "reports",
    "build",
    "build/logs",
    "target",
    "target/coverage",
    "target/llvm-cov",
    "target/site/cobertura",
];

/// What one coverage file says.
#[derive(Debug, Default)]
pub struct Coverage {
    /// The folders that relative names start from, where the file says.
    sources: Vec<String>,
    /// By the name that the file uses, with forward slashes.
    files: BTreeMap<String, Vec<Stretch>>,
    /// Go names a file by its import path, and counts whole blocks.
    is_go: bool,
}

/// Lines that were counted together.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    first: u32,
    last: u32,
    executed: bool,
}

/// The coverage files in the usual places under a suite's folder, newest first.
pub fn find(dir: &Path) -> Vec<PathBuf> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    // `dotnet test` makes a new folder for each run.
    let dotnet_runs = entries(dir.join("TestResults")).map(|entry| entry.path());
    let folders = FOLDERS.iter().map(|folder| resolve(dir, folder)).chain(dotnet_runs);
    let named =
        folders.flat_map(entries).filter(|it| is_usual_name(&it.file_name().to_string_lossy()));
    let mut files: Vec<_> = named.map(|entry| entry.path()).collect();
    files.retain(|file| open(file).is_ok_and(|mut input| reader_for(&mut input).is_some()));
    files.sort_by_cached_key(|it| {
        (Reverse(it.metadata().and_then(|it| it.modified()).ok()), it.clone())
    });
    files
}

fn is_usual_name(name: &str) -> bool {
    match name.to_lowercase().rsplit_once('.') {
        Some((_, "lcov" | "cov" | "coverprofile")) | Some(("c" | "profile", "out")) => true,
        Some((stem, "info" | "xml" | "out" | "txt" | "dat")) => {
            stem.contains("cov") || stem.contains("cobertura")
        }
        _ => false,
    }
}

/// Reads LCOV, Cobertura or Go's profile, recognised from the content. A file that is cut off is
/// an error, since a later part may have executed what an earlier one did not.
pub fn read(file: &Path) -> anyhow::Result<Coverage> {
    let read = || {
        let mut input = open(file)?;
        let Some(reader) = reader_for(&mut input) else {
            bail!("it is not LCOV, Cobertura or a Go profile");
        };
        reader(&mut input)
    };
    read().with_context(|| format!("the coverage in {} can't be read", file.display()))
}

fn open(file: &Path) -> anyhow::Result<impl BufRead + use<>> {
    let metadata = file.metadata()?;
    ensure!(metadata.is_file(), "it is not a file");
    ensure!(metadata.len() <= SIZE_LIMIT, "it is larger than the limit of 1 GiB");
    let mut decoder = DecodeReaderBytesBuilder::new();
    let decoder = decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).strip_bom(true);
    let (mut text, mut head) = (decoder.build(File::open(file)?), Vec::new());
    text.by_ref().take(4096).read_to_end(&mut head)?;
    Ok(BufReader::new(std::io::Cursor::new(head).chain(text)))
}

type Reader = fn(&mut dyn BufRead) -> anyhow::Result<Coverage>;

fn reader_for(input: &mut impl BufRead) -> Option<Reader> {
    let head = String::from_utf8_lossy(input.fill_buf().ok()?);
    match head.trim_start() {
        head if head.starts_with("mode:") => Some(go::read),
        head if head.starts_with('<') => cobertura::starts(head).then_some(cobertura::read),
        head => lcov::starts(head).then_some(lcov::read),
    }
}

impl Coverage {
    /// The lines of a file that could have been executed and were not, in order. `None` if the
    /// file was not measured. `path` and the suite's `dir` are both given from `root`.
    pub fn unexecuted(&self, root: &Path, dir: &str, path: &str) -> Option<Vec<u32>> {
        let file = resolve(root, path);
        if self.is_go {
            return go::unexecuted(self, &file);
        }
        let stretches = self.stretches_of(&file, root, &resolve(root, dir))?;
        let mut lines = BTreeMap::new();
        for stretch in stretches {
            *lines.entry(stretch.first).or_insert(false) |= stretch.executed;
        }
        Some(lines.into_iter().filter(|(_, executed)| !executed).map(|(line, _)| line).collect())
    }

    fn stretches_of(&self, file: &Path, root: &Path, dir: &Path) -> Option<Vec<Stretch>> {
        let namesakes = || {
            self.files.iter().filter(|(name, _)| Path::new(name).file_name() == file.file_name())
        };
        let real = file.canonicalize().ok();
        let is_it =
            |path: &PathBuf| path == file || (real.is_some() && path.canonicalize().ok() == real);
        let sources: Vec<_> = self.sources.iter().map(|source| resolve(dir, source)).collect();
        // What a name can mean; the first of these that exists is what it does mean.
        let meanings = |name: &str| -> Vec<_> {
            let bases = sources.iter().map(PathBuf::as_path).chain([dir, root]);
            bases.map(|base| resolve(base, name)).collect()
        };
        let mut found: Vec<_> = namesakes()
            .filter(|(name, _)| {
                meanings(name).into_iter().find(|it| it.exists()).is_some_and(|it| is_it(&it))
            })
            .collect();
        if found.is_empty() {
            // A run in a container names files that are not here, under a folder of its own.
            let inside = file.strip_prefix(dir).ok()?;
            found.extend(namesakes().filter(|(name, _)| {
                let meanings = meanings(name);
                !meanings.iter().any(|it| it.exists())
                    && meanings.iter().any(|it| it.ends_with(inside))
            }));
            if found.len() != 1 {
                return None;
            }
        }
        Some(found.into_iter().flat_map(|(_, stretches)| stretches).copied().collect())
    }

    fn file(&mut self, name: &str) -> &mut Vec<Stretch> {
        self.files.entry(name.replace('\\', "/")).or_default()
    }
}

impl Stretch {
    /// One line, from its number and count as they are written. Counts can be huge or negative.
    fn line(number: &str, count: &str) -> Option<Self> {
        let line = number.trim().parse().ok()?;
        Some(Self { first: line, last: line, executed: count.trim().parse::<f64>().ok()? != 0.0 })
    }
}
