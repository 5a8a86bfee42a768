//! Shell command lines, parsed with a real grammar and flattened into their simple commands.

mod defined;
mod editors;
mod effects;
mod formatters;
mod git;
pub mod launchers;
mod packages;
mod powershell;
mod releasers;
mod scripts;
mod state;
mod status;
#[cfg(test)]
mod tests;
mod transfers;
mod walk;
mod words;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use greenlatch_model::command::{Action, Command, Step, Syntax};

pub use editors::{edits_code, may_edit_code, mentions_fixing};
pub use formatters::{Scripts, only_formats, script_text};
pub use git::{removes_ignored, removes_untracked_folders, restores_files};
pub use packages::replaced_packages;
pub use releasers::git_line_of;
pub use state::ENV_FILE;
pub use status::{is_passed_on, stops_at_a_failure};
pub use transfers::Transfer;

/// Gives what a git alias stands for in a folder.
pub type Aliases = fn(&Path, &str) -> Option<String>;

/// Reads a command line that starts in `cwd`. Steps that run tests come out as unknown ones.
pub fn parse(line: &str, cwd: &Path) -> Command {
    parse_as(Syntax::Posix, line, (cwd, &[]), None)
}

/// A shell's folder, and the variables that its earlier lines have exported.
pub type Start<'a> = (&'a Path, &'a [(String, String)]);

/// The same in either language, and `aliases` is asked about each git subcommand that we don't know.
pub fn parse_as(syntax: Syntax, line: &str, start: Start<'_>, aliases: Option<Aliases>) -> Command {
    let walk = walk::Walk::over(syntax, line, start, aliases);
    Command { text: line.to_owned(), steps: walk.steps, understood: walk.understood }
}

/// The variables that a shell has exported once it has run the line.
pub fn exported_after(syntax: Syntax, line: &str, start: Start<'_>) -> Vec<(String, String)> {
    let latest: BTreeMap<_, _> =
        walk::Walk::over(syntax, line, start, None).shell.exported.into_iter().collect();
    latest.into_iter().collect()
}

/// `word` as an absolute path with `..` folded; `None` if that depends on something unknown.
fn locate(dir: Option<&Path>, word: &str) -> Option<PathBuf> {
    if word.starts_with(['$', '`']) || word.is_empty() {
        return None;
    }
    let path = cfg!(windows).then(|| from_git_bash(word)).flatten().unwrap_or_else(|| word.into());
    let whole = if path.has_root() { path } else { dir?.join(path) };
    let mut folded = PathBuf::new();
    for component in whole.components() {
        match component {
            Component::ParentDir => drop(folded.pop()),
            other => folded.push(other),
        }
    }
    Some(folded)
}

/// What a path of Git's bash, such as `/c/work` or `/tmp/a`, is to Windows.
fn from_git_bash(word: &str) -> Option<PathBuf> {
    let rest = word.strip_prefix("/cygdrive/").or(word.strip_prefix('/'))?;
    let (top, rest) = rest.split_once('/').unwrap_or((rest, ""));
    match top.as_bytes() {
        [drive] if drive.is_ascii_alphabetic() => {
            Some(format!("{}:/{rest}", top.to_uppercase()).into())
        }
        b"tmp" => Some(std::env::temp_dir().join(rest)),
        _ => None,
    }
}

/// The arguments that are no options. Those in `valued` take the next word as their value.
fn operands<'a>(arguments: &'a [String], valued: &[&str]) -> Vec<&'a str> {
    let (mut found, mut rest) = (Vec::new(), arguments.iter().map(String::as_str));
    while let Some(word) = rest.next() {
        match word {
            "--" => found.extend(rest.by_ref()),
            _ if valued.contains(&word) => drop(rest.next()),
            _ if word.starts_with('-') => {}
            _ => found.push(word),
        }
    }
    found
}

/// A blank, and the word in quotes.
fn quoted(word: &str) -> String {
    format!(" '{}'", word.replace('\'', r"'\''"))
}

/// Notes that the step writes `path`. A glob or an expansion may stand for other files too.
fn note_write(step: &mut Step, path: &str, dynamic: bool) {
    let located = locate(step.dir.as_deref(), path);
    let is_open_ended = dynamic || located.is_none() || path.contains(['*', '?', '{', '[']);
    if is_open_ended && matches!(step.action, Action::Contained | Action::Search) {
        step.action = Action::Rewrite;
    }
    step.writes.extend(located);
}

/// Whether an option is given, by its long name or by a letter among short ones.
fn has_option(arguments: &[String], letters: &[char], long: &str) -> bool {
    arguments.iter().take_while(|word| *word != "--").any(|word| match word.strip_prefix("--") {
        Some(name) => name.split('=').next() == Some(long),
        None => word.starts_with('-') && word.contains(letters),
    })
}
