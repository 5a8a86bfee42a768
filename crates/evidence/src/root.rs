//! Which project a path belongs to.

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use bstr::ByteSlice;
use greenlatch_model::RelPath;
use greenlatch_model::files::{CONFIG_FILE, DATA_DIR};
use greenlatch_system::real_path;

use crate::plain::read_plain;

/// The nearest folder at or above `path` that holds a config or is the top of a checkout.
pub fn marked(path: &Path) -> Option<PathBuf> {
    let is_marked = |folder: &Path| {
        folder.join(CONFIG_FILE).is_file()
            || matches!(nesting(folder), Some(Nesting::Repository | Nesting::Worktree))
    };
    candidates(path).find(|folder| is_marked(folder)).map(Path::to_owned)
}

/// The root for work in `folder`. With no mark it is where state already lies, else the folder in
/// which the agent was started, else `folder` itself.
pub fn of_folder(folder: &Path) -> Option<PathBuf> {
    let folder = resolve(folder);
    marked(&folder).or_else(|| {
        let with_state = candidates(&folder).find(|above| above.join(DATA_DIR).is_dir());
        let launched = || candidates(&folder).find(|above| Some(*above) == launch().as_deref());
        with_state.or_else(launched).or_else(|| candidates(&folder).next()).map(Path::to_owned)
    })
}

/// The folder in which the agent was started, where its host tells.
pub fn launch() -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os("CLAUDE_PROJECT_DIR")?);
    folder.is_absolute().then(|| resolve(&folder))
}

/// `path` and the folders above it, short of the top of the file system. A repository in the home
/// folder mostly holds dotfiles, so only a config makes that folder a project.
fn candidates(path: &Path) -> impl Iterator<Item = &Path> {
    let home = home();
    let is_home = move |at: &Path| Some(at) == home.as_deref();
    let mut is_past_home = false;
    path.ancestors().take_while(move |at| {
        let is_above_home = is_past_home;
        is_past_home |= is_home(at);
        let is_admitted = !is_past_home || (!is_above_home && at.join(CONFIG_FILE).is_file());
        at.parent().is_some() && is_admitted
    })
}

pub(crate) fn home() -> Option<PathBuf> {
    env::home_dir().map(|home| resolve(&home))
}

/// An absolute path with links and `..` resolved, whether or not its last parts exist.
pub fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let existing = path
        .ancestors()
        .find_map(|above| Some((real_path(above).ok()?, path.strip_prefix(above).ok()?)));
    let Some((mut resolved, rest)) = existing else { return path };
    for component in rest.components() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
    }
    resolved
}

/// A resolved `path` as seen from `root`, with `/`; `None` if it lies outside.
pub fn relative(root: &Path, path: &Path) -> Option<RelPath> {
    let parts = path.strip_prefix(root).ok()?.iter().map(|part| part.to_string_lossy());
    Some(RelPath::new(parts.collect::<Vec<_>>().join("/")))
}

/// What a folder's `.git` makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Nesting {
    Repository,
    Worktree,
    Submodule,
}

pub(crate) fn nesting(folder: &Path) -> Option<Nesting> {
    let own = folder.join(".git");
    let directory = directory_of(folder)?;
    Some(if directory == own {
        Nesting::Repository
    } else if directory.join("commondir").exists() {
        Nesting::Worktree
    } else if directory.iter().any(|part| part == "modules") {
        Nesting::Submodule
    } else {
        Nesting::Repository
    })
}

/// The same folder in the main checkout, if `root` lies in a linked worktree.
pub fn in_main_checkout(root: &Path) -> Option<PathBuf> {
    let (top, directory) = locate(root)?;
    let common = read_plain(&directory.join("commondir")).ok()?;
    let main = resolve(&directory.join(common.trim_ascii().to_path_lossy()));
    Some(main.parent()?.join(root.strip_prefix(top).ok()?))
}

/// Where git keeps its own files for the checkout whose top is `top`.
pub(crate) fn directory_of(top: &Path) -> Option<PathBuf> {
    let own = top.join(".git");
    if fs::metadata(&own).ok()?.is_dir() {
        // A sandbox leaves an empty one where it forbids making a repository.
        return own.join("HEAD").exists().then_some(own);
    }
    let pointer = read_plain(&own).ok()?;
    Some(top.join(pointer.strip_prefix(b"gitdir:")?.trim_ascii().to_path_lossy()))
}

/// The top of the checkout that holds `root`, and its git directory.
pub(crate) fn locate(root: &Path) -> Option<(&Path, PathBuf)> {
    candidates(root).find_map(|top| Some((top, directory_of(top)?)))
}
