//! What each part's sources show that it uses, beyond what its manifests declare.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::globs::is_within;

use super::commands::{Place, names_end_to_end};
use super::{Ecosystem, Part, mentions};
use crate::folder;
use crate::runners::program_name;

/// `init` reads no more than this, so that it stays quick in a huge checkout.
const MAX_FILES: usize = 10_000;
const MAX_BYTES: usize = 40 << 20;

/// Words in a file that starts other programs.
#[rustfmt::skip]
const STARTS_PROGRAMS: &[&str] = &[
    "subprocess", "os.system", "child_process", "execa", "Bun.spawn", "os/exec", "Command::new",
    "ProcessBuilder", "Open3", "system(", "proc_open", "shell_exec", "ProcessStartInfo",
];
/// Words, in lower case, on a line that opens or lists files.
#[rustfmt::skip]
const OPENS_FILES: &[&str] = &[
    "path", "dir", "file", "open(", "read", "glob", "embed", "cwd", "include", "walk", "root", "url(",
];

/// Words in JavaScript that reads files.
#[rustfmt::skip]
const USES_THE_DISK: &[&str] = &[
    "'fs", "\"fs", "node:", "Sync(", "readFile", "glob(", "import.meta.url", "__dirname", "Bun.", "Deno.",
];
/// Words, in lower case, on a line whose path may start above its package.
#[rustfmt::skip]
const CLIMBS: &[&str] = &[
    "..", "parent.parent", "parents[", "dirname(os", "root", "base", "repo", "project", "workspace",
];

/// The files of a checkout that git does not ignore, apart from hidden ones.
#[derive(Default)]
pub struct Listing {
    /// Sorted.
    paths: Vec<String>,
    /// Some part has more source than we read.
    pub is_cut_short: bool,
}

impl Listing {
    pub fn has_file(&self, path: &str) -> bool {
        self.paths.binary_search_by(|own| own.as_str().cmp(path)).is_ok()
    }

    /// The files below a folder, at any depth.
    pub fn below(&self, dir: &str) -> &[String] {
        let start = if dir.is_empty() { String::new() } else { format!("{dir}/") };
        let rest = &self.paths[self.paths.partition_point(|path| *path < start)..];
        &rest[..rest.partition_point(|path| path.starts_with(&start))]
    }

    pub fn has(&self, path: &str) -> bool {
        self.has_file(path) || !self.below(path).is_empty()
    }
}

/// Adds to each part the names, paths and other languages that its files refer to.
pub fn read(root: &Path, parts: &mut [Part]) -> Listing {
    if parts.len() < 2 {
        return Listing::default();
    }
    let mut listing = Listing { paths: mentions::listed(root, "").collect(), is_cut_short: false };
    listing.paths.sort_unstable();
    let languages: BTreeSet<_> = parts.iter().map(|part| part.ecosystem).collect();
    let mut by_dir: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, part) in parts.iter_mut().enumerate() {
        by_dir.entry(part.dir.clone()).or_default().push(index);
        let is_known = !part.runs_anything && part.ecosystem != Ecosystem::Other;
        part.reads = is_known.then(BTreeSet::new);
        if is_known && languages.len() > 1 {
            part.reads = Some(languages_in_commands(root, part));
        }
    }
    let mut names: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in listing.paths.iter().filter(|_| languages.len() > 1) {
        names.entry(files::name(path)).or_default().push(path);
    }
    let (mut count, mut bytes, mut is_cut_short) = (0, 0, false);
    for path in listing.paths.iter().filter(|path| is_worth_reading(path)) {
        let holders = holders(path, &by_dir, parts);
        if count >= MAX_FILES || bytes >= MAX_BYTES {
            is_cut_short |= !holders.is_empty();
            holders.into_iter().for_each(|index| parts[index].reads = None);
            continue;
        }
        let Some(text) = holders.first().and_then(|_| folder::read(&root.join(path))) else {
            continue;
        };
        (count, bytes) = (count + 1, bytes + text.len());
        let source = Source { path, text: &text, listing: &listing, names: &names };
        for index in holders {
            source.add_imports(&mut parts[index]);
            source.add_files_and_languages(&mut parts[index], &languages);
        }
    }
    Listing { is_cut_short, paths: listing.paths }
}

/// Whether the text of the file at `path`, whose tests run in `dir`, spells out a path to `target`.
pub fn refers_to(path: &str, text: &str, dir: &str, target: &str) -> bool {
    let bare = target.rsplit_once('.').map_or(target, |(bare, _)| bare);
    let bare = bare.strip_suffix("/index").unwrap_or(bare);
    let is_test = || FileKinds::default().of(path) == FileKind::Test;
    let in_line = |line: &str| {
        let (lower, literals) =
            (line.to_ascii_lowercase(), Vec::from_iter(mentions::literals(line)));
        let opens = OPENS_FILES.iter().any(|sign| lower.contains(sign)) || is_test();
        let leads_there = |word: &str| {
            let from = |start| mentions::resolve(start, word);
            let is_near = word.starts_with("./") || word.starts_with("../");
            let starts = [files::parent(path), dir, ""];
            (is_near
                && is_import(line)
                && from(starts[0]).is_some_and(|it| it == target || it == bare))
                || (opens
                    && !word.starts_with('/')
                    && starts.into_iter().any(|it| from(it).is_some_and(|it| it == target)))
        };
        // A path may be given in parts, or among a command's words.
        let parts = (0..literals.len()).take(8).map(|first| {
            let last = literals.iter().rposition(|it| target.ends_with(it) && !it.is_empty());
            last.and_then(|last| literals.get(first..=last)).unwrap_or_default().join("/")
        });
        literals.iter().flat_map(|it| it.split(' ')).any(leads_there)
            || parts.into_iter().any(|it| leads_there(&it))
    };
    let name = files::name(bare);
    let is_comment = |line: &&str| line.starts_with(['#', '*']) || line.starts_with("//");
    let lines = || text.lines().filter(|line| line.contains(name)).map(str::trim_start);
    text.contains(name) && lines().filter(|line| !is_comment(line)).any(in_line)
}

fn is_worth_reading(path: &str) -> bool {
    let is_manifest = || Ecosystem::of(path).is_some() && !path.contains("lock");
    (files::is_code(path) || is_manifest() || crate::is_runner_config(path))
        && !path.ends_with(".min.js")
}

/// The parts that a file belongs to. The root's has none that a package of their language holds.
fn holders(path: &str, by_dir: &BTreeMap<String, Vec<usize>>, parts: &[Part]) -> Vec<usize> {
    let folders = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
    let mut found: Vec<_> = folders.filter_map(|dir| by_dir.get(dir)).flatten().copied().collect();
    let language = Ecosystem::of(path);
    let is_taken = found
        .iter()
        .map(|index| &parts[*index])
        .any(|part| !part.suites.is_empty() && language.is_none_or(|own| own == part.ecosystem));
    let at_root = by_dir.get("").into_iter().flatten().filter(|_| !is_taken);
    found.extend(at_root.filter(|at| language.is_none_or(|own| own == parts[**at].ecosystem)));
    found
}

/// The languages whose programs or files a part's test commands name.
fn languages_in_commands(root: &Path, part: &Part) -> BTreeSet<Ecosystem> {
    let place = Place { root, dir: &part.dir };
    let calls: Vec<_> = part.due_suites().flat_map(|suite| place.calls(&suite.command)).collect();
    let words = calls.iter().flat_map(|call| &call.words).flat_map(|word| word.split(' '));
    let named = words.filter_map(|word| language_run_by(word).or_else(|| Ecosystem::of(word)));
    let makes = calls.iter().any(|call| matches!(call.program(), "make" | "just" | "docker"));
    named.chain(Ecosystem::KNOWN.into_iter().filter(|_| makes)).collect()
}

fn language_run_by(program: &str) -> Option<Ecosystem> {
    Ecosystem::KNOWN.into_iter().find(|own| own.programs().contains(&program_name(program)))
}

struct Source<'a> {
    path: &'a str,
    text: &'a str,
    listing: &'a Listing,
    /// The paths of the files of each name.
    names: &'a BTreeMap<&'a str, Vec<&'a str>>,
}

impl Source<'_> {
    fn add_imports(&self, part: &mut Part) {
        let climbing = mentions::paths(files::parent(self.path), self.text);
        part.used_paths
            .extend(climbing.filter(|it| part.dir.is_empty() || !is_within(it, &part.dir)));
        let is_python = part.ecosystem == Ecosystem::Python && self.path.ends_with(".py");
        for line in self.text.lines().map(str::trim_start) {
            if is_python {
                let imported = line.strip_prefix("import ").or_else(|| line.strip_prefix("from "));
                let modules = mentions::words(imported.unwrap_or_default());
                part.used_names.extend(modules.flat_map(|name| name.split('.')).map(Into::into));
            } else if line.contains(['"', '\'']) && is_import(line) {
                let specifiers: Vec<_> = mentions::literals(line).collect();
                part.used_names.extend(specifiers.iter().map(|it| package_of(it).to_owned()));
                let near =
                    specifiers.iter().filter(|it| part.dir.is_empty() && it.starts_with("./"));
                let near = near.filter_map(|it| mentions::resolve(files::parent(self.path), it));
                part.used_paths.extend(near);
            }
        }
    }

    /// End-to-end tests start the whole application, which says nothing of the other suites.
    fn add_files_and_languages(&self, part: &mut Part, languages: &BTreeSet<Ecosystem>) {
        let (name, language) = (files::name(self.path), Ecosystem::of(self.path));
        if language == Some(Ecosystem::Cargo) && !part.dir.is_empty() {
            part.reads.iter_mut().for_each(|reads| reads.extend([Ecosystem::Cargo]));
        }
        let is_test = FileKinds::default().of(self.path) == FileKind::Test;
        let is_its_own = language.map_or(is_test, |own| own == part.ecosystem);
        if !is_its_own
            || names_end_to_end(self.path)
            || (languages.len() < 2 && !part.dir.is_empty())
        {
            return;
        }
        let others = || languages.iter().copied().filter(|other| *other != part.ecosystem);
        let is_bridged =
            |other: &Ecosystem| other.bridges().iter().any(|it| self.text.contains(it));
        let mut reads: Vec<_> = others().filter(is_bridged).collect();
        let starts_programs = STARTS_PROGRAMS.iter().any(|sign| self.text.contains(sign));
        let is_source = files::is_code(self.path);
        // Code for a browser speaks of paths and files, and can open none.
        let can_open = part.ecosystem != Ecosystem::Node
            || !is_source
            || is_test
            || starts_programs
            || name.contains(".config.")
            || USES_THE_DISK.iter().any(|sign| self.text.contains(sign));
        let lines = self.text.lines().filter(|_| name != "package.json").map(str::trim_start);
        let mut paths = Vec::new();
        for line in lines {
            let embedded = line.strip_prefix("//go:embed ");
            let is_comment = line.starts_with(['#', '*']) || line.starts_with("//");
            if embedded.is_none() && (is_comment || !line.contains(['"', '\'', '`'])) {
                continue;
            }
            let lower = line.to_ascii_lowercase();
            let opens = can_open
                && OPENS_FILES.iter().any(|sign| lower.contains(sign))
                && !["exclude", "ignore"].iter().any(|sign| lower.contains(sign));
            let embedded = embedded.into_iter().flat_map(str::split_whitespace);
            for literal in mentions::literals(line).chain(embedded) {
                let words = || literal.split(' ');
                if starts_programs {
                    reads.extend(words().next().and_then(language_run_by));
                    if is_test && words().take(2).any(|word| self.is_script(word, &part.dir)) {
                        reads.extend(others());
                    }
                }
                for word in words().filter(|_| is_source && (opens || is_test || starts_programs)) {
                    let Some(other) = Ecosystem::of(word).filter(|it| *it != part.ecosystem) else {
                        continue;
                    };
                    let named = self.names.get(files::name(word));
                    let is_pattern = files::name(word).starts_with(['*', '.']);
                    if (is_pattern && opens)
                        || (named.is_some() && starts_programs && files::is_code(word))
                    {
                        reads.push(other);
                    }
                    let fits = |path: &&&str| {
                        word.starts_with(['.', '$', '/', '{']) || path.ends_with(word)
                    };
                    paths.extend(
                        named.into_iter().flatten().filter(fits).map(|it| (*it).to_owned()),
                    );
                }
                if opens && !(is_source && line.starts_with("import ")) {
                    let climbs = CLIMBS.iter().any(|sign| lower.contains(sign));
                    paths.extend(self.found(literal, &part.dir, climbs));
                }
            }
        }
        part.used_paths.extend(paths);
        part.reads.iter_mut().for_each(|own| own.extend(&reads));
    }

    /// Whether the word starts a task or a script of the project's, which may run any of its code.
    fn is_script(&self, word: &str, part: &str) -> bool {
        let is_script = match &*files::extension(word) {
            "" => word.contains('/'),
            ending => ending == "sh",
        };
        let mut places = [files::parent(self.path), part, ""].into_iter();
        let is_in =
            |start| mentions::resolve(start, word).is_some_and(|it| self.listing.has_file(&it));
        (word == "make" && self.listing.has_file("Makefile")) || (is_script && places.any(is_in))
    }

    /// What a string names as a path from this file, from its part or, if its line `climbs`, from
    /// the root. A folder that holds this file is named to find the part's own code.
    fn found(&self, literal: &str, part: &str, climbs: bool) -> Option<String> {
        let fixed = literal.split('*').next()?.trim_start_matches("all:");
        if fixed.is_empty() || fixed.contains(' ') {
            return None;
        }
        let starts = [files::parent(self.path), part, if climbs { "" } else { part }];
        let mut paths = starts.into_iter().filter_map(|start| mentions::resolve(start, fixed));
        paths.find(|path| !is_within(self.path, path) && self.listing.has(path))
    }
}

fn is_import(line: &str) -> bool {
    ["import", "from ", "require"].iter().any(|word| line.contains(word))
}

/// The package in a JavaScript specifier such as `@shop/cart/totals`.
fn package_of(specifier: &str) -> &str {
    let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    end.map_or(specifier, |(end, _)| &specifier[..end])
}
