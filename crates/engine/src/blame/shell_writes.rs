//! The texts that the agent's commands have written, prose included.

use std::collections::BTreeSet;

use greenlatch_evidence::git;
use greenlatch_model::event::FileChange;
use greenlatch_model::{RelPath, Timestamp, files};
use greenlatch_rules::ShellWrite;

use super::Blame;
use super::authorship::made_by_others;

const MAX_READ: usize = 200;

pub fn of(blame: &Blame<'_>) -> Vec<ShellWrite> {
    let (workspace, touches) = (blame.workspace, &blame.file.rules.touches);
    let Some(baseline) = blame.baseline else { return Vec::new() };
    if !touches.anything && touches.written.is_empty() && touches.prose.is_empty() {
        return Vec::new();
    }
    let (checkout, root) = (&workspace.checkout, workspace.root());
    let commit = baseline.position.commit.as_deref();
    let mut prose = touches.prose.clone();
    // No scan sees an inert file.
    if let Some(commit) = commit.filter(|_| touches.anything || !touches.written.is_empty()) {
        let is_recent = |path: &RelPath| {
            let time = root.join(path).metadata().and_then(|file| file.modified()).ok();
            let time = time.and_then(|time| Timestamp::try_from(time).ok());
            time.is_none_or(|time| time >= baseline.time)
        };
        let may_be_own = |path: &RelPath| touches.anything || touches.last_wrote(path).is_some();
        let changed = git::changed_since(root, commit).into_iter().flatten();
        let changed =
            changed.filter(|it| checkout.kinds.is_inert(it) && may_be_own(it) && is_recent(it));
        let brought = made_by_others(root, baseline, &git::moves_since(root, &baseline.position));
        prose.extend(&changed.collect::<BTreeSet<_>>() - &brought);
    }
    let is_authored = |path: &&RelPath| {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        !checkout.kinds.is_product(path, true)
            && files::extension(path) != "log"
            && !folders.any(|folder| checkout.kinds.is_inert_folder(folder))
    };
    let read = |path: &RelPath| {
        let exact = blame.own().texts_at(workspace, path);
        let is_exact = exact.is_some();
        let change = exact.or_else(|| match commit {
            Some(commit) => checkout.texts_since_commit(path, commit),
            None => Some(FileChange {
                path: path.to_string(),
                before: None,
                after: checkout.text(path),
            }),
        })?;
        let is_text = !change.after.as_ref().is_some_and(|text| text.contains('\0'));
        is_text.then(|| ShellWrite { is_new: change.before.is_none(), change, is_exact })
    };
    let paths = blame.own().paths.iter().chain(&prose).filter(is_authored).take(MAX_READ);
    let mut writes: Vec<_> = paths.filter_map(read).collect();
    let removed = writes.iter().filter(|it| it.change.after.is_none());
    let removed: Vec<_> = removed.filter_map(|it| it.change.before.as_deref()).collect();
    let removed = removed.join("\n");
    for write in writes.iter_mut().filter(|write| write.is_new) {
        write.change.before = Some(removed.clone());
    }
    writes
}
