//! Works out what a scan found changed, so that a later verdict can name the files.

use std::collections::BTreeMap;

use greenlatch_model::RelPath;

use super::cache::{self, Cache};
use crate::tree::{Change, Folder, Step, Tree, path_text};

const MAX_STEPS: usize = 1000;
const MAX_CHANGES: usize = 20_000;
/// More files than this at once are a checkout, and git has their contents.
const MAX_KEPT: usize = 200;

/// Gives `tree` its past, and returns the files whose present content is worth keeping.
pub(super) fn extend(tree: &mut Tree, cache: Cache<'_>, now: i64) -> Vec<RelPath> {
    if cache.folders.is_empty() {
        tree.known_since = now;
        let is_small = tree.files().nth(MAX_KEPT).is_none();
        return if is_small { tree.paths().collect() } else { Vec::new() };
    }
    (tree.steps, tree.known_since) = (cache.steps, cache.known_since);
    if cache.mark == tree.mark {
        return Vec::new();
    }
    let changes = differences(&cache.folders, &tree.folders);
    let kept = if changes.len() <= MAX_KEPT { &changes[..] } else { &[] };
    let kept = kept.iter().map(|change| change.path.clone()).collect();
    tree.steps.push(Step { from: cache.mark, time: now, changes });

    let mut total = 0;
    let within_bounds = |step: &&Step| {
        total += step.changes.len();
        total <= MAX_CHANGES
    };
    let recent = tree.steps.iter().rev().take(MAX_STEPS).take_while(within_bounds).count();
    if let Some(dropped) = tree.steps.drain(..tree.steps.len() - recent).next_back() {
        tree.known_since = dropped.time;
    }
    kept
}

fn differences(known: &[(&[u8], &[u8])], found: &[Folder]) -> Vec<Change> {
    let mut unmatched: BTreeMap<_, _> = found.iter().map(|now| (&now.path[..], now)).collect();
    let mut changes = Vec::new();
    for (path, record) in known {
        let (before, after) = (cache::decode_folder(record), unmatched.remove(path));
        if before.as_ref().map(|folder| folder.digest) != after.map(|folder| folder.digest) {
            compare(path, before.as_ref(), after, &mut changes);
        }
    }
    for (path, folder) in unmatched {
        compare(path, None, Some(folder), &mut changes);
    }
    changes
}

fn compare(path: &[u8], before: Option<&Folder>, after: Option<&Folder>, into: &mut Vec<Change>) {
    let mut sides = BTreeMap::<&[u8], [_; 2]>::new();
    for (side, folder) in [before, after].into_iter().enumerate() {
        for file in folder.into_iter().flat_map(|folder| &folder.files) {
            sides.entry(&file.name).or_default()[side] = Some(file.content);
        }
    }
    let differing = sides.into_iter().filter(|(_, [before, after])| before != after);
    into.extend(differing.map(|(name, [before, after])| Change {
        path: path_text(path, name),
        before,
        after,
    }));
}
