//! What merges, rebases, cherry-picks, reverts and stashes have done to files that were also edited here.

use std::path::Path;

use bstr::ByteSlice;
use greenlatch_model::Timestamp;
use greenlatch_model::event::FileChange;
use greenlatch_model::syntax::{TestChange, TestChangeKind, TestComparison};

use super::{Move, Position, commit, content, differing, line, locate, moves_since};
use crate::ledger::Insight;

/// The work of others that has come in since `position`, with or without conflicts. A merge that
/// is still under way counts, and so does what a stash took away.
pub fn intakes(root: &Path, position: &Position) -> Vec<Intake> {
    let of_move = |step: Move| {
        let (command, detail) = step.action.split_once(": ")?;
        let is_merge = command == "commit (merge)"
            || (step.brings() && !command.starts_with("checkout") && !command.ends_with(')'));
        let tip = match is_merge && !detail.starts_with("Fast-forward") {
            true => format!("{}^2", step.to),
            false => step.to,
        };
        let is_joined = is_merge || command.ends_with("(start)");
        (is_joined || matches!(command, "cherry-pick" | "revert"))
            .then_some((step.from, tip, is_joined))
    };
    let is_merging = locate(root).is_some_and(|(_, dir)| dir.join("MERGE_HEAD").exists());
    let open = is_merging.then(|| ("HEAD".to_owned(), "MERGE_HEAD".to_owned(), true));
    let moves = moves_since(root, position);
    // Stashing takes the stash's changes back.
    let stash = moves.iter().any(Move::may_stash).then(|| {
        Some(Intake {
            base: commit(root, "refs/stash")?,
            tip: commit(root, "refs/stash^1")?,
            is_joined: true,
        })
    });
    let all = moves.into_iter().filter_map(of_move).chain(open);
    let intake = |(own, tip, is_joined): (String, String, bool)| {
        Some(Intake { base: line(root, &["merge-base", &own, &tip])?, tip, is_joined })
    };
    all.rev().take(20).filter_map(intake).chain(stash.flatten()).collect()
}

/// The changes between two commits.
pub struct Intake {
    /// Where they began.
    pub base: String,
    /// Where they end.
    pub tip: String,
    /// They are the other side of a merge or a rebase, and were not picked or reverted by choice.
    pub is_joined: bool,
}

impl Intake {
    /// Whether they hold an unpublished commit that was made after `time`, as in a worktree.
    pub fn has_work_after(&self, root: &Path, time: Timestamp) -> bool {
        let log = [
            "log",
            "--no-merges",
            "--format=%at",
            &self.tip,
            "--not",
            &self.base,
            "--remotes",
            "--",
        ];
        let is_later = |second: &str| second.parse().is_ok_and(|it: i64| it > time.as_second());
        line(root, &log).is_none_or(|log| log.lines().any(is_later))
    }

    /// What they do to a file.
    pub fn texts(&self, root: &Path, path: &str) -> FileChange {
        let [before, after] = [&self.base, &self.tip]
            .map(|side| Some(content(root, side, path)?.to_str_lossy().into_owned()));
        FileChange { path: path.to_owned(), before, after }
    }

    /// Takes out of `found`, a comparison of `changes`, what the other side of a merge or a rebase
    /// did to the tests, and gives that.
    pub fn claim(
        &self,
        root: &Path,
        (changes, found): (&[FileChange], &mut TestComparison),
        insight: &dyn Insight,
    ) -> Vec<TestChange> {
        let lists = [
            &mut found.weakenings,
            &mut found.changed_expectations,
            &mut found.excused,
            &mut found.tampering,
        ];
        if !self.is_joined || lists.iter().all(|it| it.is_empty()) {
            return Vec::new();
        }
        let changed = differing(root, &[&self.base, &self.tip]).unwrap_or_default();
        let is_named = |path: &str| lists.iter().flat_map(|it| it.iter()).any(|it| it.file == path);
        let files = changes.iter().filter(|it| changed.contains(&*it.path) && is_named(&it.path));
        let theirs =
            insight.compare_tests(&Vec::from_iter(files.map(|it| self.texts(root, &it.path))));
        let theirs =
            [theirs.weakenings, theirs.changed_expectations, theirs.excused, theirs.tampering]
                .concat();
        let is_theirs = |own: &mut TestChange| {
            let is_alike = |it: &TestChange| {
                it.kind == own.kind
                    || (it.kind.is_removal() && own.kind == TestChangeKind::RemovedWithCode)
            };
            theirs.iter().any(|it| (&it.file, &it.test) == (&own.file, &own.test) && is_alike(it))
        };
        lists.into_iter().flat_map(|list| list.extract_if(.., is_theirs)).collect()
    }
}
