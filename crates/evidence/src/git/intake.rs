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

const MAX_MADE: usize = 100;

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
        Some(Intake { base: line(root, &["merge-base", &own, &tip])?, tip, own, way })
    };
    all.rev().take(20).filter_map(intake).chain(stash).collect()
}

/// The commits that were made in this repository, in any worktree, since `position` and `time`. Only
/// the reflogs know them for ours once they have been pushed, or squashed by a forge.
pub fn made_here(root: &Path, position: &Position, time: Timestamp) -> Vec<Intake> {
    let since = format!("--since=@{}", time.as_second());
    let log =
        ["log", "--walk-reflogs", "--all", "--no-merges", "--format=%at %H %gs", &since, "--"];
    let in_any = |entry: &str| {
        let (second, (id, action)) =
            entry.split_once(' ').and_then(|(a, b)| Some((a, b.split_once(' ')?)))?;
        // A branch takes its reflog along when it goes, and the remote's then still tells.
        let is_made = action.starts_with("commit") || action == "update by push";
        (is_made && second.parse::<i64>().ok()? > time.as_second())
            .then(|| (format!("{id}^"), id.to_owned()))
    };
    let is_plain =
        |step: &Move| step.committed().is_some() && !step.action.starts_with("commit (merge)");
    let here = moves_since(root, position).into_iter().filter(is_plain).map(|it| (it.from, it.to));
    let log = line(root, &log).unwrap_or_default();
    let mut seen = HashSet::new();
    let all = here.chain(log.lines().filter_map(in_any)).filter(|(_, id)| seen.insert(id.clone()));
    let intake =
        |(base, tip): (String, String)| Intake { own: base.clone(), base, tip, way: Way::Joined };
    all.take(MAX_MADE).map(intake).collect()
}

/// What the newest stash took away, if one of the moves may have made it, and its changes to the source
/// have not been applied again. Stashing resets to HEAD, so the reflog tells for free that none did.
pub(super) fn waiting_stash(root: &Path, moves: &[Move]) -> Option<Intake> {
    moves.iter().find(|step| step.action == "reset: moving to HEAD")?;
    let (base, tip) = (commit(root, "refs/stash")?, commit(root, "refs/stash^1")?);
    Some(Intake { own: base.clone(), base, tip, way: Way::Stashed }).filter(|it| it.lasts(root))
}

/// What going to another branch has changed since `position`, unless the one that was left has
/// been brought over since.
pub fn change_of_branch(root: &Path, position: &Position) -> Option<Intake> {
    let last =
        moves_since(root, position).into_iter().rfind(|it| it.action.starts_with("checkout"));
    let (base, tip) = (position.commit.clone()?, last?.to);
    let holds_base = |name| line(root, &["merge-base", "--is-ancestor", &base, name]).is_some();
    (base != tip && (!holds_base("HEAD") || holds_base(&tip))).then_some(())?;
    Some(Intake { own: base.clone(), base, tip, way: Way::Switched }).filter(|it| it.lasts(root))
}

/// How changes have come in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// As the other side of a merge or a rebase.
    Joined,
    /// By a stash, which takes its own changes back.
    Stashed,
    /// By going to another branch.
    Switched,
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
    /// Where HEAD stood when they came in.
    pub own: String,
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

    /// Whether most of the source lines that they took away have not been put back.
    fn lasts(&self, root: &Path) -> bool {
        let (kinds, mut taken, mut back) = (FileKinds::default(), 0, 0);
        let paths = differing(root, &[&self.base, &self.tip]).unwrap_or_default();
        for path in paths.iter().filter(|path| kinds.of(path) == FileKind::Source).take(20) {
            let texts = self.texts(root, path);
            let now = std::fs::read_to_string(root.join(path)).unwrap_or_default();
            let [with, without] = texts.sides();
            let [with, without, now] =
                [with, without, &now].map(|it| it.lines().collect::<HashSet<_>>());
            taken += with.difference(&without).count();
            back += with.difference(&without).filter(|line| now.contains(*line)).count();
        }
        2 * back <= taken
    }

    /// What they do to a file.
    pub fn texts(&self, root: &Path, path: &str) -> FileChange {
        let [before, after] = [&self.base, &self.tip]
            .map(|side| Some(content(root, side, path)?.to_str_lossy().into_owned()));
        FileChange { path: path.to_owned(), before, after }
    }

    /// How they treat the tests in these files.
    pub fn compare(&self, root: &Path, files: &[&str], insight: &dyn Insight) -> TestComparison {
        let changed = differing(root, &[&self.base, &self.tip]).unwrap_or_default();
        let files = files.iter().filter(|it| changed.contains(**it));
        insight.compare_tests(&Vec::from_iter(files.map(|it| self.texts(root, it))))
    }

    /// All in that which may make tests prove less.
    pub fn changes_to_tests(
        &self,
        root: &Path,
        files: &[&str],
        insight: &dyn Insight,
    ) -> Vec<TestChange> {
        let found = self.compare(root, files, insight);
        [found.weakenings, found.changed_expectations, found.excused, found.tampering].concat()
    }

    /// Whether they are a part of HEAD's history, or of a merge under way. An aborted rebase's are not.
    pub fn is_joined(&self, root: &Path) -> bool {
        let is_ancestor =
            || line(root, &["merge-base", "--is-ancestor", &self.tip, "HEAD"]).is_some();
        self.way == Way::Joined && (self.tip == "MERGE_HEAD" || is_ancestor())
    }

    /// Takes out of `found`, a comparison of `changes`, what the other side of a merge or a rebase
    /// did to the tests, and gives that. What is also in one of our `own` commits only came back.
    pub fn claim(
        &self,
        root: &Path,
        (changes, found): (&[FileChange], &mut TestComparison),
        own: &dyn Fn() -> Vec<Self>,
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
        let is_named = |path: &str| lists.iter().flat_map(|it| it.iter()).any(|it| it.file == path);
        let files: Vec<_> = changes.iter().map(|it| &*it.path).filter(|it| is_named(it)).collect();
        let mut theirs = self.changes_to_tests(root, &files, insight);
        for commit in theirs.first().map(|_| own()).unwrap_or_default() {
            let ours = commit.changes_to_tests(root, &files, insight);
            theirs.retain(|it| {
                !ours.iter().any(|own| (&own.file, &own.test) == (&it.file, &it.test))
            });
        }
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
