//! The names and paths that a manifest or a source file mentions, in any language.

use std::path::Path;

use greenlatch_model::files;
use ignore::WalkBuilder;

use crate::folder;
pub use crate::folder::resolve;

/// The words of `text` that could name a package.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || "-_./@".contains(c)))
        .filter(|word| !word.is_empty())
}

/// The texts between quotes on a line.
pub fn literals(line: &str) -> impl Iterator<Item = &str> {
    ['"', '\'', '`'].into_iter().flat_map(|quote| line.split(quote).skip(1).step_by(2))
}

/// The paths in `text` that climb out of `dir`, given from the root.
pub fn paths<'a>(dir: &'a str, text: &'a str) -> impl Iterator<Item = String> + 'a {
    let climbing = text.lines().filter(|line| line.contains("../") || line.contains("..\\"));
    let unquoted =
        |line: &'a str| line.split(|c: char| c.is_whitespace() || "\"'`,;)<".contains(c));
    climbing
        .flat_map(move |line| literals(line).chain(unquoted(line)))
        .filter_map(|word| word.find("../").or_else(|| word.find("..\\")).map(|at| &word[at..]))
        .filter_map(move |path| resolve(dir, path))
}

/// The path from the root and the text of each source file and runner config below `dir`.
pub fn sources<'a>(root: &'a Path, dir: &str) -> impl Iterator<Item = (String, String)> + 'a {
    let wanted = listed(root, dir).filter(|it| files::is_code(it) || crate::is_runner_config(it));
    wanted.filter_map(|path| folder::read(&root.join(&path)).map(|text| (path, text)))
}

/// The files below `dir`, from the root, that are not hidden, ignored or installed.
pub fn listed<'a>(root: &'a Path, dir: &str) -> impl Iterator<Item = String> + 'a {
    let is_installed = |path: &Path| {
        path.ends_with("node_modules")
            || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|marker| path.join(marker).exists())
    };
    let is_folder = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
    let mut walk = WalkBuilder::new(root.join(dir));
    walk.require_git(false).parents(false).ignore(false);
    walk.filter_entry(move |entry| !(is_folder(entry) && is_installed(entry.path())));
    let files = walk.build().flatten().filter(move |entry| !is_folder(entry));
    files.filter_map(move |entry| from_root(root, entry.path()))
}

/// An absolute path given from the root, with forward slashes.
pub fn from_root(root: &Path, path: &Path) -> Option<String> {
    resolve("", path.strip_prefix(root).ok()?.to_str()?)
}

/// A glob for exactly this path from the root.
pub fn glob_for(path: &str) -> String {
    let escape = |c: char| if "*?[]{}".contains(c) { format!("[{c}]") } else { c.to_string() };
    let anchor = if path.starts_with('!') { "/" } else { "" };
    anchor.to_owned() + &path.chars().map(escape).collect::<String>()
}
