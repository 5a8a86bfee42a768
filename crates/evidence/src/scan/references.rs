//! Finds the prose, the housekeeping files and those in agents' folders that a source file or a test
//! command names. Each is given as a key of [`Named`](crate::extras::Named).

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use greenlatch_model::files::{self, AGENTS_FOLDERS, FileKind, FileKinds};
use greenlatch_model::{housekeeping, tooling};

/// Goes up when a search finds more, since what it found is cached.
pub(super) const REVISION: u8 = 4;
const ENDINGS: [&str; 6] = [".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt"];
/// What a line has that reads a file, or finds one from where the code lies.
const READS: [&str; 11] = [
    "read", "Read", "open", "Open", "load", "include", "import", "require", "embed", "doctest",
    "testfile",
];
const ANCHORS: [&str; 7] =
    ["__file__", "__dirname", "__dir__", "import.meta", "MANIFEST_DIR", "ROOT", "go:embed"];
/// A test that makes a `README.md` of its own does not read the project's.
const MAKES: [&str; 7] = ["write", "Write", "tmp", "Tmp", "tempdir", "TempDir", "temp_"];
const BUILDS_PATH: [&str; 7] = ["path", "dir", "folder", "root", "join", " / ", "glob("];
const LISTS: [&str; 10] = [
    "go:embed",
    "include_dir!",
    "#[folder",
    "listdir(",
    "iterdir(",
    "scandir(",
    "readdir",
    "ReadDir(",
    "read_dir(",
    "FileSystemLoader(",
];
/// What a line of a config has that tells a runner what to run.
const RUNS: [&str; 8] = [
    "doctest",
    "pytest ",
    "testpaths",
    "addopts",
    "rustdoc",
    "\"test\":",
    "\"test:",
    "\"pretest\":",
];
const RUNS_ALL: [(&str, &str); 10] = [
    ("--markdown-docs", "*.md"),
    ("--codeblocks", "*.md"),
    ("mdcodeblocks", "*.md"),
    ("mdbook test", "*.md"),
    ("--doctest-rst", "*.rst"),
    ("-b doctest", "*.rst"),
    ("-M doctest", "*.rst"),
    ("make doctest", "*.rst"),
    ("doc doctest", "*.rst"),
    ("docs doctest", "*.rst"),
];
/// Leads the key for what a task of a config has another program run, such as Sphinx.
const BY_A_TASK: &str = "task:";
/// A model's prompts are mostly chosen by a name that only a setting or a variable holds.
const PROMPTS: &str = "prompts";
/// Words in the path of a data file that lists pages for a site or a tool, and not for the code.
#[rustfmt::skip]
const ABOUT_PROSE: [&str; 22] = [
    "mkdocs", "zensical", "docs", "docfx", "typedoc", "jsdoc", "mint", "book", "toc", "nav",
    "navigation", "sidebar", "sidebars", "site", "website", "quarto", "pkgdown", "hugo", "cspell",
    "release", "changelog", "lock",
];
/// What marks a part of a path that is put in at run time.
const WILDCARDS: [char; 5] = ['*', '{', '}', '$', '%'];
/// A longer line is generated.
const LONGEST_LINE: usize = 1000;
const MAX_FOLDERS: usize = 100;

/// Only a line with one of these is looked at, which keeps a first scan fast.
static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let others = ["docs/", "LICENSE", PROMPTS, "check-ignore", "rglob("];
    let all = [&ENDINGS[..], &LISTS, &AGENTS_FOLDERS, &RUNS_ALL.map(|it| it.0), &others].concat();
    AhoCorasick::new(all.into_iter().chain(housekeeping::signs())).expect("the signs are few")
});

/// How a text names files.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Speaker {
    Source,
    Test,
    /// Unquoted, and all of it is run.
    Command,
    Config,
    Data,
}

/// Whether the file can name an input.
pub(super) fn may_have(kinds: &FileKinds, path: &str) -> bool {
    speaker(kinds, path).is_some()
}

fn speaker(kinds: &FileKinds, path: &str) -> Option<Speaker> {
    let extension = files::extension(path);
    // What is found is cached, so it can't depend on the user's globs.
    if files::is_code(path) && FileKinds::default().of(path) == FileKind::Test {
        Some(if matches!(&*extension, "sh" | "bash") { Speaker::Command } else { Speaker::Test })
    } else if kinds.is_runner_config(path) {
        Some(Speaker::Config)
    } else if tooling::is_beside_the_product(path) && files::name(path) != "build.rs" {
        None
    } else if files::is_code(path) {
        Some(Speaker::Source)
    } else {
        matches!(&*extension, "json" | "yaml" | "yml" | "toml" | "ini").then_some(Speaker::Data)
    }
}

/// The keys for what the file at `path` names, one a line.
pub(super) fn in_file(kinds: &FileKinds, path: &str, bytes: &[u8]) -> Box<str> {
    let Some(speaker) = SIGNS.is_match(bytes).then(|| speaker(kinds, path)).flatten() else {
        return Box::default();
    };
    Vec::from_iter(Search::of(path, &String::from_utf8_lossy(bytes), speaker)).join("\n").into()
}

/// The keys for what a suite's command names.
pub(super) fn in_command(dir: &str, command: &str) -> BTreeSet<String> {
    Search::of(&joined(dir, "command").unwrap_or_default(), command, Speaker::Command)
}

/// The keys of files that hold under these commands. A runner that is called by name starts no task.
pub(super) fn in_force<'k>(
    keys: impl Iterator<Item = &'k str>,
    commands: &[(String, String)],
) -> impl Iterator<Item = &'k str> {
    const LAUNCHERS: [&str; 7] = ["uv", "poetry", "pdm", "run", "python", "python3", "-m"];
    let is_bare_runner = |(_, line): &(String, String)| {
        let leads = |word: &&str| word.contains('=') || LAUNCHERS.contains(&files::name(word));
        let words = line.split_whitespace().skip_while(leads);
        let words: Vec<_> = words.map(files::name).collect();
        matches!(words[..], ["pytest" | "unittest", ..] | ["cargo" | "go", "test", ..])
            && !line.contains(['&', ';', '|', '\n'])
    };
    let may_start_tasks = commands.is_empty() || !commands.iter().all(is_bare_runner);
    keys.filter_map(move |key| {
        key.strip_prefix(BY_A_TASK).map_or(Some(key), |key| may_start_tasks.then_some(key))
    })
}

struct Search<'a> {
    path: &'a str,
    text: &'a str,
    speaker: Speaker,
    keys: BTreeSet<String>,
    /// The endings of names that are put together at run time.
    open_endings: BTreeSet<&'a str>,
}

fn has(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

fn is_computed(word: &str) -> bool {
    word.contains(WILDCARDS)
}

impl<'a> Search<'a> {
    fn of(path: &'a str, text: &'a str, speaker: Speaker) -> BTreeSet<String> {
        let (keys, open_endings) = Default::default();
        let mut search = Self { path, text, speaker, keys, open_endings };
        let mut done = 0;
        for at in SIGNS.find_iter(text).map(|sign| sign.start()) {
            if at >= done {
                let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
                done = text[at..].find('\n').map_or(text.len(), |length| at + length);
                search.line(start, done);
            }
        }
        search.close_endings();
        search.keys
    }

    /// The line, with those above that a formatter may have split from it.
    fn statement(&self, mut start: usize, end: usize) -> &'a str {
        for _ in 0..if self.path.ends_with(".json") { 0 } else { 4 } {
            let above = self.text[..start].trim_end();
            if above.ends_with(['(', '[', ',', '/', '\\']) {
                start = above.rfind('\n').map_or(0, |end| end + 1);
            }
        }
        &self.text[start..end]
    }

    /// The words of a line that may be paths. In code, such a word is all or the end of a string.
    fn words(&self, line: &'a str, are_bare: bool) -> Vec<&'a str> {
        let has_backticks = !matches!(&*files::extension(self.path), "py" | "rs" | "rb" | "java");
        let is_quote = |c: char| matches!(c, '"' | '\'' | '?') || (c == '`' && has_backticks);
        let ends_word = |c: char| c.is_whitespace() || "\"'`?=,;()[]<>|&\\".contains(c);
        let (mut words, mut is_after_space) = (Vec::new(), true);
        for piece in line.split_inclusive(ends_word) {
            let word = piece.trim_end_matches(ends_word);
            let is_string = !is_after_space && piece.ends_with(is_quote);
            if (are_bare || is_string) && !word.is_empty() && !word.contains("://") {
                words.push(word);
            }
            is_after_space = piece.ends_with(char::is_whitespace);
        }
        words
    }

    fn line(&mut self, start: usize, end: usize) {
        let line = self.text[start..end].trim();
        if line.len() > LONGEST_LINE || is_comment(line) {
            return;
        }
        let statement = self.statement(start, end);
        let is_run = match self.speaker {
            Speaker::Command => true,
            Speaker::Config => has(statement, &RUNS),
            Speaker::Source | Speaker::Test => has(line, &["go:embed", "-m doctest"]),
            Speaker::Data => false,
        };
        let is_code = matches!(self.speaker, Speaker::Source | Speaker::Test);
        // Sphinx gives every project a Makefile with a target for doctests. Calling it is what counts.
        let is_stock = files::name(self.path) == "Makefile" && line.contains("$(SPHINXBUILD)");
        if !is_code && (!is_stock || self.path == "Makefile") {
            let all = RUNS_ALL.iter().filter(|(flag, _)| line.contains(flag));
            let key = |(flag, key): &(&str, &str)| {
                let is_task = self.speaker != Speaker::Command
                    && !flag.starts_with("--")
                    && flag.contains(' ');
                format!("{}{key}", if is_task { BY_A_TASK } else { "" })
            };
            self.keys.extend(all.map(key));
        }
        if self.speaker == Speaker::Data {
            self.values(line);
        }
        // What a suite's command reads is an input of that suite alone.
        if files::is_code(self.path) && (is_code || is_run) {
            self.housekeeping(line, statement, is_run);
        }
        let words = self.words(line, is_run || !is_code);
        let makes = |word: &str| {
            let may_be_its_own = self.speaker != Speaker::Source || is_common_name(word);
            may_be_its_own && has(&line.replace("tmpl", ""), &MAKES)
        };
        for word in Vec::from_iter(words.iter().copied().filter(|word| !makes(word))) {
            let parts: Vec<_> = word.split('/').filter(|part| !part.is_empty()).collect();
            let is_file = parts.last().is_some_and(|name| name.rfind('.') > Some(0));
            let is_folder = if is_code { !is_file } else { word.contains('/') };
            if is_folder && parts.contains(&PROMPTS) {
                self.keys.insert(format!("{PROMPTS}/*"));
            }
            if self.speaker != Speaker::Data {
                self.agents_folder(&parts, is_code || is_run);
            }
            if !(is_code || is_run) {
                continue;
            }
            let ending = ENDINGS.iter().find(|ending| word.ends_with(*ending));
            match ending.filter(|it| **it == word || is_computed(files::name(word))) {
                Some(ending) => self.pattern(word, ending, statement, words.len() == 1),
                None if is_file || word.contains("LICENSE") => self.file(word, statement, is_run),
                None if has(line, &LISTS) => self.folder(word, ""),
                None => {}
            }
        }
    }

    fn housekeeping(&mut self, line: &'a str, statement: &str, is_run: bool) {
        const STARTS: [&str; 5] = ["subprocess", "system(", "exec", "spawn", "Command"];
        const COPIES: [&str; 4] = ["copy", "Copy", "cpSync", "cp "];
        let is_test = self.speaker != Speaker::Source;
        if is_test && has(&line.replace("tmpl", ""), &MAKES) && !has(line, &COPIES) {
            return;
        }
        let is_shell = matches!(&*files::extension(self.path), "sh" | "bash");
        for word in self.words(line, is_run || is_shell || has(statement, &STARTS)) {
            let parts: Vec<_> = word.split('/').filter(|part| !part.is_empty()).collect();
            self.keys.extend(housekeeping::key_in(&parts));
            let walks_all =
                || line.contains("rglob(") && has(statement, &["ROOT", "root", "\".\""]);
            match word {
                "check-ignore" if is_test => self.keys.insert(".gitignore".to_owned()),
                _ if is_test && word.starts_with("*.y") && walks_all() => {
                    self.keys.insert(".github".to_owned())
                }
                _ => false,
            };
        }
    }

    /// The prose that a line of data has as a whole value.
    fn values(&mut self, line: &str) {
        let mut words = self.path.split(|c: char| !c.is_alphanumeric());
        if self.path.starts_with(['.', '_'])
            || tooling::is_workflow(self.path)
            || words.any(|word| ABOUT_PROSE.contains(&word))
            || line.to_lowercase().starts_with("readme")
        {
            return;
        }
        for value in line.split(['"', '\'', ',', '[', ']', '=', '#']).flat_map(|it| it.split(": "))
        {
            let value = value.trim_matches([' ', '}']).trim_start_matches("- ");
            let tail = value.trim_start_matches(['.', '/']);
            let is_path = !tail.contains([' ', ':']) && !is_computed(tail);
            if is_path
                && files::is_prose(tail)
                && ENDINGS.iter().any(|it| tail.ends_with(it))
                && !is_common_name(files::name(tail))
            {
                self.keys.insert(tail.to_owned());
            }
        }
    }

    fn agents_folder(&mut self, parts: &[&str], may_stand_alone: bool) {
        let Some(at) = parts.iter().position(|part| AGENTS_FOLDERS.contains(part)) else { return };
        let (folder, inner) = (parts[at], parts.get(at + 1).filter(|part| !is_computed(part)));
        let code = match inner {
            Some(inner) if !inner.contains('.') => Some(format!("{folder}/{inner}/**")),
            Some(file) => files::is_code(file).then(|| format!("{folder}/**")),
            None => may_stand_alone.then(|| format!("{folder}/**")),
        };
        self.keys.extend(code.into_iter().chain(may_stand_alone.then(|| format!("{folder}/"))));
    }

    fn file(&mut self, word: &str, statement: &str, is_run: bool) {
        let known_from = word.rfind(WILDCARDS);
        let rest = known_from.map_or(word, |at| word[at..].split_once('/').map_or("", |it| it.1));
        let tail = rest.trim_start_matches('/').trim_start_matches("./").trim_start_matches("../");
        let is_agents = tail.split('/').any(|part| AGENTS_FOLDERS.contains(&part));
        if !is_agents && !files::is_prose(&format!("docs/{}", files::name(tail))) {
            return;
        }
        if !(is_agents || is_common_name(tail)) || statement.contains("--doctest-glob") {
            self.keys.insert(tail.to_owned());
        } else if is_run
            || has(statement, &READS)
            || has(statement, &ANCHORS)
            || self.is_read_later(word, statement)
        {
            // What a compiler resolves starts at the file; anything else may start at any folder above.
            let is_compiled = rest.starts_with("../") && has(statement, &["include_", "import "]);
            let folders = std::iter::successors(Some(files::parent(self.path)), |folder| {
                (!folder.is_empty() && !is_compiled).then(|| files::parent(folder))
            });
            let places = folders.filter_map(|folder| joined(folder, rest));
            self.keys.extend(places.map(|place| format!("/{place}")));
        }
    }

    /// Whether a test that makes no files keeps `word` in a variable, and reads something.
    fn is_read_later(&self, word: &str, statement: &str) -> bool {
        let value = statement.split_once('=').map_or("", |(_, value)| value.trim());
        let value = value.trim_start_matches("pathlib.").trim_start_matches("Path(");
        self.speaker == Speaker::Test
            && value.trim_matches(['"', '\'', '`', ')', ';']) == word
            && has(self.text, &["read", "Read", "open("])
            && !has(self.text, &MAKES)
    }

    /// `word` stands for several files with this ending.
    fn pattern(&mut self, word: &str, ending: &'static str, statement: &str, is_alone: bool) {
        let is_glob = word.contains('*');
        let reaches_all = match self.speaker {
            Speaker::Test => is_alone && has(statement, &["ROOT", "root", "atterns", "**/"]),
            Speaker::Source => false,
            _ => true,
        };
        if last_folder(files::parent(word)).is_some() {
            self.folder(files::parent(word), ending);
        } else if is_glob && reaches_all {
            self.keys.insert(format!("*{ending}"));
        } else {
            self.open_endings.insert(ending);
        }
    }

    fn folder(&mut self, word: &str, ending: &str) {
        let word = word.trim_start_matches("all:");
        let name = last_folder(word)
            .filter(|name| name.starts_with(char::is_alphanumeric) || name.starts_with('_'));
        self.keys.extend(name.map(|name| format!("{name}/*{ending}")));
    }

    /// Such a name may lie in any folder that the file builds a path from, or beside the file.
    fn close_endings(&mut self) {
        let own = files::parent(self.path);
        for ending in std::mem::take(&mut self.open_endings) {
            let lines = self.text.lines().filter(|line| line.len() <= LONGEST_LINE);
            let lines = lines.filter(|line| !is_comment(line.trim()) && !has(line, &MAKES));
            let lines = lines
                .filter(|line| line.contains(ending) || has(&line.to_lowercase(), &BUILDS_PATH));
            let words = lines.flat_map(|line| self.words(line, false));
            let folders: Vec<_> =
                words.filter(|it| !files::name(it).contains('.')).take(MAX_FOLDERS).collect();
            folders.iter().for_each(|folder| self.folder(folder, ending));
            if !own.is_empty() && has(self.text, &ANCHORS) {
                self.keys.insert(format!("/{own}/*{ending}"));
            }
        }
    }
}

fn is_comment(line: &str) -> bool {
    let begins = |marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
    begins(&["//", "#", "/*", "* ", ";"]) && !begins(&["//go:embed", "#[", "#!["])
}

/// Names that code often has for other reasons than to read the project's own file.
fn is_common_name(path: &str) -> bool {
    const STEMS: [&str; 7] =
        ["AGENTS", "CLAUDE", "GEMINI", "CONTRIBUTING", "TODO", "NOTES", "PLAN"];
    let stem = path.split(['.', '-']).next().unwrap_or_default().to_ascii_uppercase();
    files::is_notice(&stem) || STEMS.contains(&&*stem)
}

/// The last part of a path that is spelt out.
fn last_folder(path: &str) -> Option<&str> {
    path.rsplit('/').find(|part| !matches!(*part, "" | "." | "..") && !is_computed(part))
}

/// `path` as seen from `folder`, given from the root; `None` if it leaves the root.
fn joined(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
