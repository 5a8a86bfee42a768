//! What git knows of a checkout. Git is optional, so every answer can be "no idea".

mod intake;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use greenlatch_model::{RelPath, Timestamp};
pub use intake::{Intake, Way, change_of_branch, intakes, made_here};
use serde::{Deserialize, Serialize};

use crate::root::locate;

/// A git command that never takes the user's index lock.
pub(crate) fn command(root: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(["--no-optional-locks", "--literal-pathspecs"]).args(arguments).current_dir(root);
    // Git sets these for its hooks, where they would turn `root` into another checkout's top.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command.stdin(Stdio::null()).stderr(Stdio::null());
    command
}

/// What a git command prints, if it succeeds.
pub fn output(root: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    locate(root)?;
    let output = command(root, arguments).output().ok()?;
    output.status.success().then_some(output.stdout)
}

/// The paths that a command lists under `-z`.
pub fn paths(root: &Path, arguments: &[&str]) -> Option<BTreeSet<RelPath>> {
    let listed = output(root, arguments)?;
    let paths = listed.split_str("\0").filter(|path| !path.is_empty());
    Some(paths.map(|path| RelPath::new(path.to_str_lossy())).collect())
}

/// The single line that a command prints.
pub fn line(root: &Path, arguments: &[&str]) -> Option<String> {
    Some(output(root, arguments)?.trim_ascii().to_str_lossy().into_owned())
}

/// The commit that a name stands for.
pub fn commit(root: &Path, name: &str) -> Option<String> {
    line(root, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
}

/// The files that differ between what `revisions` name, as `git diff` takes them.
pub fn differing(root: &Path, revisions: &[&str]) -> Option<BTreeSet<RelPath>> {
    let diff = ["diff", "--name-only", "-z", "--no-renames", "--relative", "--no-ext-diff"];
    paths(root, &[&diff, revisions, &["--"]].concat())
}

/// The files that git tracks.
pub fn tracked(root: &Path) -> Option<BTreeSet<RelPath>> {
    paths(root, &["ls-files", "-z"])
}

/// The files that git would track and does not yet.
pub fn untracked(root: &Path) -> Option<BTreeSet<RelPath>> {
    paths(root, &["ls-files", "-z", "--others", "--exclude-standard"])
}

/// The tracked files that git does not look at: those outside a sparse checkout, and those marked
/// `skip-worktree` or `assume-unchanged`.
pub fn unwatched(root: &Path) -> BTreeSet<RelPath> {
    let listed = paths(root, &["ls-files", "-z", "-v"]).unwrap_or_default();
    let tagged = listed.iter().filter_map(|entry| entry.split_once(' '));
    tagged.filter(|(tag, _)| matches!(*tag, "S" | "s" | "h")).map(|it| RelPath::new(it.1)).collect()
}

/// The files, new ones included, that differ from a commit.
pub fn changed_since(root: &Path, commit: &str) -> Option<BTreeSet<RelPath>> {
    Some(differing(root, &[commit])?.into_iter().chain(untracked(root)?).collect())
}

/// The files that differ from HEAD; before the first commit, all.
pub fn uncommitted(root: &Path) -> Option<BTreeSet<RelPath>> {
    changed_since(root, "HEAD")
        .or_else(|| paths(root, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"]))
}

/// The files that commits which no remote has yet have changed.
pub fn unpublished(root: &Path) -> Option<BTreeSet<RelPath>> {
    differing(root, &["@{upstream}...HEAD"])
        .or_else(|| changed_by_commits(root, &["HEAD", "--not", "--remotes"]))
}

/// The same for a branch or tag, as far as the files differ from HEAD's, or for `--branches`.
pub fn unpublished_elsewhere(root: &Path, name: &str) -> Option<BTreeSet<RelPath>> {
    if name == "--branches" {
        return changed_by_commits(root, &[name, "--not", "HEAD", "--remotes"]);
    }
    let tip = commit(root, name)?;
    let unpublished = changed_by_commits(root, &[&tip, "--not", "--remotes"])?;
    Some(&unpublished & &differing(root, &[&tip, "HEAD"])?)
}

/// The files that unpublished commits, made after `time` in any worktree, have changed since `base`.
pub fn authored_after(root: &Path, base: &str, time: Timestamp) -> Option<BTreeSet<RelPath>> {
    let log = line(
        root,
        &["log", "--no-merges", "--format=%at %H", "HEAD", "--not", base, "--remotes", "--"],
    )?;
    // A rebase keeps the author's date, where `--since` goes by the committer's.
    let is_later =
        |(second, _): &(&str, &str)| second.parse().is_ok_and(|it: i64| it > time.as_second());
    let commits = log.lines().filter_map(|line| line.split_once(' ')).filter(is_later);
    let commits: Vec<_> = commits.map(|(_, id)| id).take(500).collect();
    commits.first()?;
    changed_by_commits(root, &[&["--no-walk"], &commits[..]].concat())
}

/// The files that the commits which `revisions` name have changed, as `git log` takes them.
pub fn changed_by_commits(root: &Path, revisions: &[&str]) -> Option<BTreeSet<RelPath>> {
    let log = ["log", "-m", "--format=", "--name-only", "-z", "--no-renames", "--relative"];
    paths(root, &[&log, revisions, &["--"]].concat())
}

/// The files that the uncommitted work or one of the last commits has removed or renamed.
pub fn removed_lately(root: &Path) -> Vec<RelPath> {
    let changed = [differing(root, &["HEAD"]), changed_by_commits(root, &["-20", "HEAD"])];
    changed.into_iter().flatten().flatten().filter(|path| !root.join(path).exists()).collect()
}

/// A file's content at a commit, as a checkout would write it.
pub fn content(root: &Path, commit: &str, path: &str) -> Option<Vec<u8>> {
    output(root, &["cat-file", "--filters", &format!("{commit}:./{path}")])
}

/// The files that differ between HEAD, the index and the checkout, each with the two letters that
/// `git status --short` gives it. One that is staged for removal and still there comes twice.
pub fn status(root: &Path) -> Option<Vec<(RelPath, [u8; 2])>> {
    let options = ["--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"];
    let listed = output(root, &[&["status", "--porcelain", "-z"], &options[..], &["."]].concat())?;
    let below = root.strip_prefix(locate(root)?.0).ok()?.components().count();
    let entry = |line: &[u8]| {
        let path = line.get(3..)?.to_str_lossy();
        let path = path.trim_end_matches('/').splitn(below + 1, '/').nth(below)?;
        Some((RelPath::new(path), [line[0], line[1]]))
    };
    Some(listed.split_str("\0").filter_map(entry).collect())
}

/// Those of these files that git ignores.
pub fn ignored_among(root: &Path, files: &[&str]) -> Option<BTreeSet<RelPath>> {
    files.first()?;
    let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
    paths(root, &[&list, files].concat())
}

/// What git ignores. A folder in which it ignores everything is one entry, which ends in a slash.
pub fn ignored(root: &Path) -> Option<BTreeSet<RelPath>> {
    paths(root, &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])
}

/// The same for what it neither tracks nor ignores, empty folders too.
pub fn untracked_entries(root: &Path) -> Option<BTreeSet<RelPath>> {
    paths(root, &["ls-files", "-z", "--others", "--exclude-standard", "--directory"])
}

/// Whether git ignores the path, as a file or as a folder. It need not exist.
pub fn would_ignore(root: &Path, path: &str) -> bool {
    output(root, &["--no-literal-pathspecs", "check-ignore", "--", path, &format!("{path}/")])
        .is_some()
}

/// The script that git runs before a commit.
pub fn pre_commit_hook(root: &Path) -> Option<PathBuf> {
    Some(root.join(line(root, &["rev-parse", "--git-path", "hooks/pre-commit"])?))
}

/// What an alias stands for.
pub fn alias(dir: &Path, name: &str) -> Option<String> {
    line(dir, &["config", "--get", &format!("alias.{name}")])
}

/// Where HEAD stood at some moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The commit.
    pub commit: Option<String>,
    /// The length of HEAD's reflog: in bytes, or in moves where it is a reftable.
    reflog: u64,
}

/// Where HEAD stands. The reflog tells without a process being started.
pub fn position(root: &Path) -> Position {
    let tabled = || {
        let mut moves = moves_in_reftable(root)?;
        Some(Position { reflog: moves.len() as u64, commit: Some(moves.pop()?.to) })
    };
    let asked = || Position { commit: commit(root, "HEAD"), reflog: 0 };
    logged_position(root).or_else(tabled).unwrap_or_else(asked)
}

/// The same, only if no process is needed.
pub(crate) fn logged_position(root: &Path) -> Option<Position> {
    let length = reflog(root)?.metadata().ok()?.len();
    let tail = reflog_from(root, length.saturating_sub(4096))?;
    Some(Position { commit: Some(Move::parse(tail.lines().next_back()?)?.to), reflog: length })
}

/// The branch that is checked out, if git's files tell. A reftable leaves a placeholder there.
pub fn branch(root: &Path) -> Option<String> {
    let head = std::fs::read_to_string(locate(root)?.1.join("HEAD")).ok()?;
    let name = head.trim().strip_prefix("ref: refs/heads/")?;
    (name != ".invalid").then(|| name.to_owned())
}

/// The files that a pull or a checkout has changed since `position`, and nobody here.
pub fn brought_since(root: &Path, position: &Position) -> BTreeSet<RelPath> {
    brought_by(root, &moves_since(root, position))
}

/// The files that these moves have brought, and nobody here has changed.
pub fn brought_by(root: &Path, moves: &[Move]) -> BTreeSet<RelPath> {
    let moves = moves.iter().filter(|step| step.from != step.to);
    let (bringing, own): (Vec<_>, Vec<_>) = moves.partition(|step| step.brings());
    let changed_by = |moves: &[&Move]| -> BTreeSet<RelPath> {
        moves.iter().filter_map(|step| differing(root, &[&step.from, &step.to])).flatten().collect()
    };
    let brought = changed_by(&bringing);
    if brought.is_empty() {
        return brought;
    }
    &(&brought - &changed_by(&own)) - &uncommitted(root).unwrap_or_default()
}

/// The files that the newest stash holds, if it may have been made since `position` and is not applied.
pub fn stashed_since(root: &Path, position: &Position) -> BTreeSet<RelPath> {
    if intake::waiting_stash(root, &moves_since(root, position)).is_none() {
        return BTreeSet::new();
    }
    let untracked = paths(root, &["ls-tree", "-r", "-z", "--name-only", "refs/stash^3"]);
    let tracked = differing(root, &["refs/stash^1", "refs/stash"]);
    tracked.into_iter().chain(untracked).flatten().collect()
}

/// For each merge and rebase among these moves, the files in which its result differs from the one
/// side and from the other. What differs from both has been on neither.
pub fn joined_by(root: &Path, moves: &[Move]) -> Vec<[BTreeSet<RelPath>; 2]> {
    let mut start = None;
    let sides = moves.iter().filter_map(|step| {
        let (command, detail) = step.action.split_once(": ").filter(|_| step.brings())?;
        let sides = if command.ends_with("(start)") {
            start = Some(step);
            return None;
        } else if command.ends_with("(finish)") {
            start.take().map(|start| [start.from.clone(), start.to.clone()])?
        } else {
            let is_merge = !command.starts_with("checkout") && !command.ends_with(')');
            (is_merge && !detail.starts_with("Fast-forward")).then_some(())?;
            [step.from.clone(), format!("{}^2", step.to)]
        };
        Some(sides.map(|side| differing(root, &[&side, &step.to]).unwrap_or_default()))
    });
    sides.collect()
}

/// One line of the reflog.
pub struct Move {
    from: String,
    to: String,
    action: String,
}

impl Move {
    fn parse(line: &[u8]) -> Option<Self> {
        let line = line.to_str_lossy();
        let (commits, action) = line.split_once('\t').unwrap_or((&line, ""));
        let is_id = |id: &&str| id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let mut ids = commits.split(' ').take_while(is_id).map(str::to_owned);
        Some(Self { from: ids.next()?, to: ids.next()?, action: action.to_owned() })
    }

    /// The commit that it made, if it is a plain commit or an amendment.
    pub fn committed(&self) -> Option<&str> {
        self.action.starts_with("commit").then_some(&self.to)
    }

    /// A rebase that continues does so with whatever was made of a conflict here.
    fn brings(&self) -> bool {
        ["checkout", "pull", "merge", "rebase"].iter().any(|verb| self.action.starts_with(verb))
            && !self.action.contains("(continue): ")
    }
}

/// How HEAD has moved since `position`, in order.
pub fn moves_since(root: &Path, position: &Position) -> Vec<Move> {
    match reflog_from(root, position.reflog) {
        Some(log) => log.lines().filter_map(Move::parse).collect(),
        None => {
            moves_in_reftable(root).into_iter().flatten().skip(position.reflog as usize).collect()
        }
    }
}

/// Only git can read a reftable. It tells where each move ended, which is where the next began.
fn moves_in_reftable(root: &Path) -> Option<Vec<Move>> {
    locate(root)?.1.join("reftable").is_dir().then_some(())?;
    let log = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"];
    let mut moves: Vec<Move> = Vec::new();
    for entry in line(root, &log)?.lines().rev() {
        let (to, action) = entry.split_once(' ').unwrap_or((entry, ""));
        let from = moves.last().map_or(to, |last| &last.to).to_owned();
        moves.push(Move { from, to: to.to_owned(), action: action.to_owned() });
    }
    Some(moves)
}

fn reflog(root: &Path) -> Option<File> {
    File::open(locate(root)?.1.join("logs/HEAD")).ok()
}

fn reflog_from(root: &Path, offset: u64) -> Option<Vec<u8>> {
    let (mut file, mut text) = (reflog(root)?, Vec::new());
    file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_to_end(&mut text)).ok()?;
    Some(text)
}
