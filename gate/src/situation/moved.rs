//! Code that seems new to a file, and came from another.

use std::collections::HashSet;

use greenlatch_model::event::FileChange;
use greenlatch_model::files;
use memchr::memmem;

use super::blame::added_lines;
use crate::workspace::Workspace;

const MOST_SEARCHED: usize = 2000;
const SEARCHED_BYTES: usize = 16 << 20;
const MOST_ORIGINS: usize = 4;
/// A shorter line, such as `return x`, may be anywhere.
const TELLING_LENGTH: usize = 12;

fn lines(text: &Option<String>) -> impl Iterator<Item = &str> {
    text.iter().flat_map(|text| text.lines()).map(str::trim)
}

/// The lines, from 1, that `change` adds, without those that another of `all` took away.
pub fn new_lines(change: &FileChange, all: &[FileChange]) -> Vec<u32> {
    let mut removed = HashSet::new();
    for other in all.iter().filter(|other| other.path != change.path) {
        let kept: HashSet<_> = lines(&other.after).collect();
        removed.extend(lines(&other.before).filter(|line| !kept.contains(line)));
    }
    let after: Vec<_> = lines(&change.after).collect();
    let mut added = added_lines(change);
    added.retain(|line| after.get(*line as usize - 1).is_none_or(|text| !removed.contains(text)));
    added
}

/// The files that hold most of the lines which `change` adds. The nearest are searched first.
pub fn origins(workspace: &Workspace, change: &FileChange) -> Vec<(String, String)> {
    let old: HashSet<_> = lines(&change.before).collect();
    let added = lines(&change.after).filter(|it| it.len() >= TELLING_LENGTH && !old.contains(it));
    let added: Vec<_> = added.take(40).map(memmem::Finder::new).collect();
    if added.is_empty() {
        return Vec::new();
    }
    let (own, kinds) = (&change.path, &workspace.checkout.kinds);
    let (ending, kind) = (files::extension(own), kinds.of(own));
    let is_alike =
        |path: &String| path != own && files::extension(path) == ending && kinds.of(path) == kind;
    let mut paths: Vec<_> = workspace.tree().paths().filter(is_alike).collect();
    paths.sort_by_cached_key(|path| {
        std::cmp::Reverse(path.bytes().zip(own.bytes()).take_while(|(a, b)| a == b).count())
    });
    let (mut found, mut read) = (Vec::new(), 0);
    for path in paths.into_iter().take(MOST_SEARCHED) {
        let Some(text) = workspace.checkout.text(&path) else { continue };
        read += text.len();
        let shared = added.iter().filter(|line| line.find(text.as_bytes()).is_some()).count();
        if shared > 0 {
            found.push((std::cmp::Reverse(shared), path, text));
        }
        if read > SEARCHED_BYTES {
            break;
        }
    }
    found.sort_by_key(|(shared, ..)| *shared);
    found.into_iter().take(MOST_ORIGINS).map(|(_, path, text)| (path, text)).collect()
}
