//! Which of the changes since the baseline are the agent's.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use greenlatch_evidence::{CLOCK_TICK, Change, git};
use greenlatch_model::event::FileChange;
use greenlatch_model::syntax::Unchecked;
use greenlatch_model::{RelPath, Timestamp, files};
use greenlatch_rules::Touches;
use greenlatch_syntax::references::{imports, loads};
use jiff::SignedDuration;

use crate::load_graph::MAX_READ;
use crate::session_file::{self, Baseline, SessionFile};
use crate::workspace::Workspace;

/// No more files than this are read for the syntax rules.
const MAX_COMPARED: usize = 1000;
/// How long after a tool was noted its write may still land.
const WRITE_DELAY: SignedDuration = SignedDuration::from_secs(2);

#[derive(Default)]
pub struct OwnChanges {
    /// The inputs that the agent changed.
    pub paths: Vec<RelPath>,
    /// Those that would be, had git not merely put stored content there.
    pub restored: Vec<RelPath>,
    /// For each of its merges and rebases, the files in which the result differs from either side.
    pub joined: Vec<[BTreeSet<RelPath>; 2]>,
    /// It may have changed others, which neither the scans nor git can name.
    pub is_open_ended: bool,
    /// By path, where the scans reach back to the baseline.
    scanned: Option<BTreeMap<RelPath, Change>>,
    commit: Option<String>,
}

/// Where the earlier side of a change comes from.
#[derive(Clone, Copy)]
pub enum Earlier<'a> {
    Commit(&'a str),
    /// What the scans kept, and the commit that was HEAD then.
    Scans(&'a BTreeMap<RelPath, Change>, Option<&'a str>),
}

impl OwnChanges {
    pub fn of(
        workspace: &Workspace,
        session: &str,
        baseline: Option<&Baseline>,
        (touches, earlier): (&Touches, &Touches),
    ) -> Self {
        if touches.is_empty() {
            return Self::default();
        }
        let (root, tree) = (workspace.root(), workspace.tree());
        let commit = baseline.map_or_else(|| git::position(root), |it| it.position.clone()).commit;
        let scanned = baseline.and_then(|baseline| tree.changes_since(baseline.mark.as_ref()?));
        let by_path = |change: Change| (change.path.clone(), change);
        let scanned = scanned.map(|all| all.into_iter().map(by_path).collect::<BTreeMap<_, _>>());
        let changed = match (&scanned, &commit) {
            (Some(changes), _) => Some(changes.keys().cloned().collect()),
            (None, Some(commit)) => git::changed_since(root, commit),
            (None, None) => git::uncommitted(root),
        };
        let Some(changed) = changed else {
            let paths = touches.paths().cloned().collect();
            return Self { paths, is_open_ended: touches.anything, ..Self::default() };
        };
        let inputs = changed.into_iter().filter(|path| !workspace.checkout.kinds.is_inert(path));
        let (mut paths, mut others): (Vec<_>, Vec<_>) = inputs.partition(|path| {
            touches.last_wrote(path).is_some() || (touches.snapshots && files::is_snapshot(path))
        });
        if !touches.anything {
            keep_rewritten_by_tests(workspace, touches, scanned.as_ref(), &mut others);
        }
        let mut joined = Vec::new();
        excuse_logs(workspace, &mut others);
        if let Some(baseline) = baseline.filter(|_| !others.is_empty()) {
            let moves = git::moves_since(root, &baseline.position);
            let brought = made_by_others(root, baseline, &moves);
            let is_older = |path: &str| {
                baseline.precedes_the_work
                    && tree.modified(path).is_some_and(|time| time + CLOCK_TICK < baseline.time)
            };
            others.retain(|path| !brought.contains(path) && !is_older(path));
            excuse_other_sessions(workspace, session, baseline.time, &mut others);
            if touches.anything {
                joined = git::joined_by(root, &moves);
                joined.extend(beneath_earlier_work(root, brought, earlier));
            }
        }
        paths.extend(others);
        paths.sort();
        Self { paths, joined, scanned, commit, ..Self::default() }
    }

    /// A stash or a checkout that leaves a commit's content is no edit, and nor is getting back what
    /// it took away. Restoring only some files is one: no test may have seen that mixture.
    pub fn excuse_restored(
        &mut self,
        workspace: &Workspace,
        baseline: &Baseline,
        file: &SessionFile,
    ) {
        let (touches, root) = (&file.rules.touches, workspace.root());
        if touches.restored.is_none() || self.paths.is_empty() || !self.joined.is_empty() {
            return;
        }
        if file.set_aside.as_ref() == Some(workspace.tree().mark()) {
            return self.paths.clear();
        }
        let is_as_committed = || {
            let start = baseline.position.commit.as_deref()?;
            let moves = git::moves_since(root, &baseline.position);
            let committed =
                &git::differing(root, &[start, "HEAD"])? - &made_by_others(root, baseline, &moves);
            let differing = git::differing(root, &["HEAD"])?;
            let tracked = git::tracked(root)?;
            let is_gits = |path: &RelPath| {
                touches.last_wrote(path) <= touches.restored
                    && !committed.contains(path)
                    && (tracked.contains(path) || !root.join(path).exists())
            };
            let is_clean = differing.iter().all(|path| workspace.checkout.kinds.is_inert(path));
            // Git leaves an untracked file in place, and it may need what was taken away.
            let needs_it = |path: &RelPath| {
                let loads_one = |text: String| self.paths.iter().any(|it| loads(path, &text, it));
                let (checkout, is_code) = (&workspace.checkout, files::is_code(path));
                is_code && !checkout.kinds.is_inert(path) && {
                    checkout.kinds.of(path) == files::FileKind::Test
                        || checkout.text(path).is_some_and(loads_one)
                }
            };
            let is_whole = is_clean && self.paths.iter().all(is_gits);
            Some(
                is_whole
                    && !git::untracked(root)?.iter().any(needs_it)
                    && !is_missed(workspace, &self.paths, &tracked),
            )
        };
        if is_as_committed() == Some(true) {
            self.restored = std::mem::take(&mut self.paths);
        }
    }

    /// A changed input as it was at the baseline and as it is, if both can be had.
    pub fn texts_at(&self, workspace: &Workspace, path: &str) -> Option<FileChange> {
        workspace.checkout.texts(self.scanned.as_ref()?.get(path)?, self.commit.as_deref())
    }

    /// The agent's changes to code and test configs, and what can't be read.
    pub fn texts(&self, workspace: &Workspace) -> (Vec<FileChange>, Vec<Unchecked>) {
        let earlier = match (&self.scanned, self.commit.as_deref()) {
            (Some(changes), commit) => Earlier::Scans(changes, commit),
            (None, Some(commit)) => Earlier::Commit(commit),
            (None, None) if self.paths.is_empty() => return Default::default(),
            (None, None) => return (Vec::new(), vec![Unchecked::NoEarlierState]),
        };
        texts_of(workspace, self.paths.iter(), earlier)
    }
}

/// Whether the commit imports one of these files that is gone. It may never have held it.
fn is_missed(workspace: &Workspace, paths: &[RelPath], tracked: &BTreeSet<RelPath>) -> bool {
    let is_lost = |path: &&RelPath| {
        files::is_code(path)
            && !workspace.root().join(path).exists()
            && !tracked.iter().any(|it| files::name(it) == files::name(path))
    };
    let lost: Vec<_> = paths.iter().filter(is_lost).collect();
    let names = |line: &str, path: &str| {
        let stem = files::name(path).split('.').next().unwrap_or_default();
        // `from os import path` is about no file of ours.
        let origin = line.trim_start().strip_prefix("from ").and_then(|it| it.split(' ').next());
        let is_ours = |origin: &str| {
            origin.starts_with('.')
                || origin.split('.').any(|it| it == stem || it == files::name(files::parent(path)))
        };
        imports(line, stem) && origin.is_none_or(is_ours)
    };
    let code = tracked.iter().filter(|it| !lost.is_empty() && files::is_code(it)).take(MAX_READ);
    let mut texts = code.filter_map(|it| workspace.checkout.text(it));
    texts.any(|text| text.lines().any(|line| lost.iter().any(|it| names(line, it))))
}

/// Stashing, pulling and popping joins two sides as a rebase does.
fn beneath_earlier_work(
    root: &Path,
    brought: BTreeSet<RelPath>,
    earlier: &Touches,
) -> Option<[BTreeSet<RelPath>; 2]> {
    brought.first().and(earlier.paths().next())?;
    let mut uncommitted = git::uncommitted(root)?;
    uncommitted.retain(|path| earlier.last_wrote(path).is_some());
    Some([brought, uncommitted])
}

/// Keeps what was written while the agent's tests or commits ran, and is no usual product of a run.
fn keep_rewritten_by_tests(
    workspace: &Workspace,
    touches: &Touches,
    scanned: Option<&BTreeMap<RelPath, Change>>,
    paths: &mut Vec<RelPath>,
) {
    let (kinds, tree, tracked) = (&workspace.checkout.kinds, workspace.tree(), OnceCell::new());
    let is_tracked = |path: &RelPath| {
        let is_new = scanned.and_then(|all| all.get(path)).is_some_and(Change::is_new);
        let all = || git::tracked(workspace.root()).unwrap_or_default();
        !is_new && tracked.get_or_init(all).contains(path)
    };
    paths.retain(|path| {
        tree.modified(path).map_or(touches.snapshots, |time| touches.test_runs.may_hold(time))
            && !kinds.is_product(path, true)
            && (!kinds.is_product(path, false) || is_tracked(path))
    });
}

/// Programs leave logs whatever they are run for. One that git tracks may be a fixture.
fn excuse_logs(workspace: &Workspace, paths: &mut Vec<RelPath>) {
    let is_log = |path: &RelPath| {
        files::extension(path) == "log"
            && workspace.checkout.kinds.of(path) == files::FileKind::Other
    };
    if paths.iter().any(is_log) {
        let tracked = git::tracked(workspace.root()).unwrap_or_default();
        paths.retain(|path| !is_log(path) || tracked.contains(path));
    }
}

/// What a pull or a checkout brought. Work committed in a worktree and merged here is none of it.
pub fn made_by_others(root: &Path, baseline: &Baseline, moves: &[git::Move]) -> BTreeSet<RelPath> {
    let brought = git::brought_by(root, moves);
    let base = baseline.position.commit.as_deref().filter(|_| !brought.is_empty());
    let Some(base) = base else { return brought };
    let mut own = git::authored_after(root, base, baseline.time).unwrap_or_default();
    let made = git::made_here(root, &baseline.position, baseline.time);
    if !made.is_empty() {
        let commits = ["--no-walk"].into_iter().chain(made.iter().map(|it| &*it.tip));
        own.extend(git::changed_by_commits(root, &Vec::from_iter(commits)).into_iter().flatten());
    }
    &brought - &own
}

/// Takes out the files whose last write was another session's.
fn excuse_other_sessions(
    workspace: &Workspace,
    own: &str,
    since: Timestamp,
    paths: &mut Vec<RelPath>,
) {
    let (store, tree) = (&workspace.checkout.store, workspace.tree());
    for (written, name) in session_file::newest_first(store) {
        if name == own || written < (since - WRITE_DELAY).into() {
            continue;
        }
        let (file, _) = SessionFile::read(store, &name);
        paths.retain(|path| {
            let theirs =
                file.rules.touches.last_wrote(path).max(file.earlier_touches.last_wrote(path));
            let theirs = theirs.filter(|time| *time >= since);
            !theirs.is_some_and(|time| {
                tree.modified(path).is_none_or(|last| last <= time + WRITE_DELAY)
            })
        });
    }
}

/// Both sides of those files that the syntax rules read, and what could not be read.
pub fn texts_of<'a>(
    workspace: &Workspace,
    paths: impl Iterator<Item = &'a RelPath>,
    earlier: Earlier<'_>,
) -> (Vec<FileChange>, Vec<Unchecked>) {
    let checkout = &workspace.checkout;
    read_compared(&checkout.kinds, paths, |path| match earlier {
        Earlier::Commit(commit) => checkout.texts_since_commit(path, commit),
        Earlier::Scans(scanned, commit) => checkout.texts(scanned.get(path)?, commit),
    })
}

/// The same, from any source of both sides.
pub fn read_compared<'a>(
    kinds: &files::FileKinds,
    paths: impl Iterator<Item = &'a RelPath>,
    read: impl Fn(&RelPath) -> Option<FileChange>,
) -> (Vec<FileChange>, Vec<Unchecked>) {
    let is_source = |path: &&RelPath| kinds.of(path) == files::FileKind::Source;
    let mut compared: Vec<_> = paths.filter(|path| kinds.is_compared(path)).collect();
    compared.sort_by_key(is_source);
    let (mut changes, mut unread) = (Vec::new(), Vec::new());
    if compared.len() > MAX_COMPARED {
        unread.push(Unchecked::TooManyFiles { compared: MAX_COMPARED, changed: compared.len() });
    }
    for path in compared.into_iter().take(MAX_COMPARED) {
        match read(path) {
            Some(change) => changes.push(change),
            None if is_source(&path) => {}
            None => unread.push(Unchecked::Unread(path.to_string())),
        }
    }
    (changes, unread)
}
