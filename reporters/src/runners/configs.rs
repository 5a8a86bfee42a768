//! The files in which a project sets its runners up.

use std::fs;
use std::path::{Path, PathBuf};

use greenlatch_model::files::{is_code, name};
use greenlatch_model::syntax::Setting;

use super::{RUNNERS, Runner};
use crate::folder;

/// Keys that move the place from which tests are looked for.
pub const PLACING: [&str; 4] = ["rootDir", "root", "dir", "projects"];
/// Keys that say what a test is called.
pub const NAMING: [&str; 2] = ["python_functions", "python_classes"];
/// Code that decides which tests are collected.
pub const HOOKS: [&str; 2] = ["def pytest_ignore_collect", "def pytest_collection_modifyitems"];

/// A runner's config files, and the settings in them that decide which tests run.
#[derive(Debug)]
pub struct Configs {
    /// Their paths from the project's folder. A last `*` stands for any ending.
    pub files: &'static [&'static str],
    /// Whether a setting in the file of this name is the runner's, and not another tool's.
    pub holds: fn(&str, &Setting) -> bool,
    /// Keys whose values are left out of a run, or choose what is in it by name.
    pub excluding: &'static [&'static str],
    /// Keys whose values are where tests are looked for.
    pub including: &'static [&'static str],
    /// Keys and values that switch the tests, or their failures, off.
    pub switches: &'static [(&'static str, &'static str)],
}

impl Configs {
    pub const NONE: Self =
        Self { files: &[], holds: |_, _| true, excluding: &[], including: &[], switches: &[] };

    pub fn include(&self, path: &str) -> bool {
        self.files.iter().any(|file| fits(name(file), name(path)))
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}

/// Whether the file can tell a test runner what to run.
pub fn is_runner_config(path: &str) -> bool {
    matches!(name(path), "Makefile" | "justfile" | "Justfile")
// Those that are code are compared anyway.
|| (crate::narrowing::is_build_script(path) && !is_code(path))
        || RUNNERS.iter().any(|runner| runner.configs.include(path))
}

/// The runner whose tests a setting in the file at `path` steers.
pub fn owner(path: &str, setting: &Setting) -> Option<&'static Runner> {
    const ASIDE: [&str; 5] = ["coverage", "typecheck", "deps", "benchmark", "watch"];
    let holds = |runner: &&Runner| match name(path) {
        "package.json" => setting.keys.first().is_some_and(|first| first == runner.name),
        file => (runner.configs.holds)(file, setting),
    };
    let found = RUNNERS.iter().copied().filter(|runner| runner.configs.include(path)).find(holds);
    found.filter(|_| !ASIDE.iter().any(|word| setting.is_under(word)))
}

/// The values under `key`, split as a shell would.
pub fn words(settings: &[Setting], key: &str) -> Vec<String> {
    let values = settings.iter().filter(|one| one.key() == key).map(|one| &one.value);
    values.flat_map(|text| shlex::split(text).unwrap_or_else(|| vec![text.clone()])).collect()
}

/// Whether one of these files in `dir` holds `word` outside a comment line.
pub fn mentions(dir: &Path, files: &[&str], word: &str) -> bool {
    let is_comment = |line: &str| ["#", "//"].iter().any(|mark| line.trim().starts_with(mark));
    let holds_it =
        |text: &String| text.lines().any(|line| line.contains(word) && !is_comment(line));
    texts(dir, files).iter().any(holds_it)
}

/// The texts of those of these files that are in `dir`.
pub fn texts(dir: &Path, files: &[&str]) -> Vec<String> {
    files_in(dir, files).iter().filter_map(|path| folder::read(path)).collect()
}

/// Where they may lie.
pub fn files_in(dir: &Path, files: &[&str]) -> Vec<PathBuf> {
    let paths = |file: &&str| -> Vec<PathBuf> {
        if !file.ends_with('*') {
            return vec![dir.join(file)];
        }
        let entries = fs::read_dir(dir).into_iter().flatten().flatten();
        entries
            .filter(|it| fits(file, &it.file_name().to_string_lossy()))
            .map(|it| it.path())
            .collect()
    };
    files.iter().flat_map(paths).collect()
}

/// Whether a path or a pattern picks out particular tests.
pub fn names_a_test(value: &str) -> bool {
    let name = name(value);
    let is_test = ["test_", "_test.", ".test.", ".spec.", "_spec.", "Test.", "::"];
    !name.starts_with(['*', '.'])
        && !name.contains("_*")
        && is_test.iter().any(|sign| name.contains(sign))
}
