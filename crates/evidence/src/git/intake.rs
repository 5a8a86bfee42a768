//! What merges, rebases, cherry-picks, reverts and stashes have done to files that were also edited here.

use std::collections::HashSet;
use std::path::Path;

use bstr::ByteSlice;
use greenlatch_model::Timestamp;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{FileKind, FileKinds};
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
        let way = match command {
            "cherry-pick" => Way::Picked,
            "revert" => Way::Reverted,
            _ if is_merge || command.ends_with("(start)") => Way::Joined,
            _ => return None,
        };
        Some((step.from, tip, way))
    };
    let is_merging = locate(root).is_some_and(|(_, dir)| dir.join("MERGE_HEAD").exists());
    let open = is_merging.then(|| ("HEAD".to_owned(), "MERGE_HEAD".to_owned(), Way::Joined));
    let moves = moves_since(root, position);
    let stash = waiting_stash(root, &moves);
    let all = moves.into_iter().filter_map(of_move).chain(open);
    let intake = |(own, tip, way): (String, String, Way)| {
        Some(Intake { base: line(root, &["merge-base", &own, &tip])?, tip, way })
    };
    all.rev().take(20).filter_map(intake).chain(stash).collect()
}

/// What the newest stash took away, if one of the moves may have made it, and its changes to the source
/// have not been applied again. Stashing resets to HEAD, so the reflog tells for free that none did.
pub(super) fn waiting_stash(root: &Path, moves: &[Move]) -> Option<Intake> {
    moves.iter().find(|step| step.action == "reset: moving to HEAD")?;
    let (base, tip) = (commit(root, "refs/stash")?, commit(root, "refs/stash^1")?);
    let (stash, kinds) = (Intake { base, tip, way: Way::Stashed }, FileKinds::default());
    let (mut stashed, mut applied) = (0, 0);
    let paths = differing(root, &[&stash.base, &stash.tip]).unwrap_or_default();
    for path in paths.iter().filter(|path| kinds.of(path) == FileKind::Source).take(20) {
        let texts = stash.texts(root, path);
        let now = std::fs::read_to_string(root.join(path)).unwrap_or_default();
        let [with, without] = texts.sides();
        let [with, without, now] =
            [with, without, &now].map(|it| it.lines().collect::<HashSet<_>>());
        stashed += with.difference(&without).count();
        applied += with.difference(&without).filter(|line| now.contains(*line)).count();
    }
    (2 * applied <= stashed).then_some(stash)
}

/// How changes have come in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// As the other side of a merge or a rebase.
    Joined,
    /// By a stash, which takes its own changes back.
    Stashed,
    /// By `git cherry-pick`.
    Picked,
    /// By `git revert`.
    Reverted,
}

/// The changes between two commits.
pub struct Intake {
    /// Where they began.
    pub base: String,
    /// Where they end.
    pub tip: String,
    /// How they came in.
    pub way: Way,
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
        // A pick keeps its author's time, and a revert has none but its own.
        self.way != Way::Reverted && line(root, &log).is_none_or(|log| log.lines().any(is_later))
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
        let is_by_choice = matches!(self.way, Way::Picked | Way::Reverted);
        if is_by_choice || lists.iter().all(|it| it.is_empty()) {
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
