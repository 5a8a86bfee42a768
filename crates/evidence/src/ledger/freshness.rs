//! Whether a run tested the content as it now stands.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use greenlatch_model::config::Suite;
use greenlatch_model::files;
use greenlatch_model::run::{Fingerprint, Run, Via};
use greenlatch_model::{RelPath, Timestamp};
use serde::{Deserialize, Serialize};

use super::failures::Origin;

use crate::stamp::{CLOCK_TICK, Stamp, nanoseconds};
use crate::tree::{Folder, path_text};
use crate::{Change, Checkout, Mark, Tree, git, store};

const UNKNOWN_FILES: &str = "some inputs";
/// Stands in for the files where a report is dated in the future, so that no edit looks later.
const CLOCK_WENT_BACK: &str = "the clock";
/// How far a file server's clock may be ahead of ours.
const CLOCK_SLACK: Duration = Duration::from_secs(5);
const MAX_REWRITTEN: usize = 200;

/// The state of things when a run began.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    /// Tells this run from any other.
    pub id: String,
    /// When it began.
    pub time: Timestamp,
    mark: Mark,
    /// For each suite, its fingerprint and how many runs it had on record.
    suites: BTreeMap<String, (Fingerprint, u64)>,
    /// The suites whose last run could not be recorded.
    #[serde(default)]
    lost: Vec<String>,
}

/// What is known of when a run took place.
#[derive(Clone, Debug)]
pub enum Timing {
    /// We saw it begin.
    Watched(Start),
    /// Only its report files tell.
    Reported {
        /// The latest moment at which it can have begun.
        started: Timestamp,
        /// When its last file was written.
        finished: Timestamp,
        /// Those files, from the root.
        files: Vec<RelPath>,
    },
}

impl Timing {
    pub(super) fn started(&self) -> Timestamp {
        match self {
            Self::Watched(start) => start.time,
            Self::Reported { started, .. } => *started,
        }
    }

    pub(super) fn finished(&self) -> Timestamp {
        match self {
            Self::Watched(_) => Timestamp::now(),
            Self::Reported { finished, .. } => *finished,
        }
    }

    /// How long the run took, by our clock or else by its report.
    pub fn milliseconds(&self, run: &Run) -> Option<u64> {
        match self {
            // The hook's two events also enclose the wait for the user's consent.
            Self::Watched(start) if run.via != Via::Observed => {
                u64::try_from(Timestamp::now().duration_since(start.time).as_millis()).ok()
            }
            _ => run.report.duration_ms,
        }
    }

    /// Whether this run came after that of a failure. Only then can it take the failure back.
    pub(super) fn follows(&self, suite: &Suite, origin: &Origin) -> bool {
        match self {
            Self::Watched(start) => {
                start.suites.get(&suite.name).is_none_or(|(_, seen)| *seen >= origin.sequence)
            }
            // A failure dated in the future is from before the clock was set back.
            Self::Reported { finished, .. } => {
                *finished >= origin.time || origin.time > Timestamp::now()
            }
        }
    }

    /// Whether this run came after the one that could not be recorded.
    pub(super) fn follows_the_loss(&self, suite: &Suite) -> bool {
        match self {
            Self::Watched(start) => {
                start.lost.contains(&suite.name) || !start.suites.contains_key(&suite.name)
            }
            Self::Reported { .. } => true,
        }
    }

    pub(super) fn began_on(&self, suite: &Suite) -> Option<&Fingerprint> {
        let Self::Watched(start) = self else { return None };
        start.suites.get(&suite.name).map(|(fingerprint, _)| fingerprint)
    }
}

impl Checkout {
    /// Takes note of the state before a run of any of `suites`.
    pub fn start<'a>(&self, suites: impl IntoIterator<Item = &'a Suite>, tree: &Tree) -> Start {
        let time = Timestamp::now();
        let state = |suite: &Suite| {
            let sequence = self.ledger(suite).map_or(0, |ledger| ledger.sequence);
            (suite.name.clone(), (tree.fingerprint(suite), sequence))
        };
        let suites: Vec<_> = suites.into_iter().collect();
        let lost = suites.iter().filter(|suite| self.has_lost_a_run(suite));
        Start {
            lost: lost.map(|suite| suite.name.clone()).collect(),
            id: store::key(&format!("{time} {}", std::process::id())),
            time,
            mark: tree.mark().clone(),
            suites: suites.into_iter().map(state).collect(),
        }
    }

    /// The suite's inputs that changed after the run began, other than the run's own products.
    pub fn overtaken_by(&self, suite: &Suite, timing: &Timing, tree: &Tree) -> Vec<RelPath> {
        match timing {
            Timing::Watched(start) => match tree.changes_for(suite, &start.mark) {
                Some(changes) => {
                    let new = changes.iter().filter(|change| change.is_new());
                    let new: BTreeSet<_> = new.map(|change| &*change.path).collect();
                    let mut paths: BTreeSet<_> =
                        changes.iter().map(|change| &change.path).collect();
                    // An edit that was undone before the end was tested all the same. Files that
                    // came and went are the run's own.
                    let inputs = self.kinds.inputs_of(suite);
                    let undone = tree.seen_changing(start.time);
                    paths.extend(
                        undone.filter(|path| inputs.admits(path) && tree.modified(path).is_some()),
                    );
                    let paths = paths.into_iter().cloned().collect();
                    self.without_products(tree, paths, |path| new.contains(path))
                }
                None => match start.suites.get(&suite.name) {
                    Some((before, _)) if *before == tree.fingerprint(suite) => Vec::new(),
                    _ => vec![RelPath::new(UNKNOWN_FILES)],
                },
            },
            Timing::Reported { started, finished, files } => {
                let [started, finished] =
                    [started, finished].map(|time| time.as_nanosecond() as i64);
                if finished > nanoseconds(SystemTime::now() + CLOCK_SLACK) {
                    return vec![RelPath::new(CLOCK_WENT_BACK)];
                }
                let mut paths = self.touched(tree, started, finished);
                let inputs = self.kinds.inputs_of(suite);
                paths.retain(|path| inputs.admits(path) && !files.contains(path));
                if !paths.is_empty() && self.is_checked_out_from_before(started, files) {
                    return Vec::new();
                }
                // What is written once the report is, or removed, is no product of the run.
                let is_late = |path: &RelPath| {
                    tree.modified(path).is_none_or(|time| time.as_nanosecond() as i64 > finished)
                        && !is_output(path)
                };
                let (late, during): (Vec<_>, _) = paths.into_iter().partition(is_late);
                [late, self.without_products(tree, during, |_| false)].concat()
            }
        }
    }

    /// The inputs edited since the last green that were written to during the run. Their content may
    /// be the same at both ends and still not be what was tested, as after `git stash` and `pop`.
    pub(super) fn rewritten(&self, suite: &Suite, timing: &Timing, tree: &Tree) -> Vec<RelPath> {
        let Timing::Watched(start) = timing else { return Vec::new() };
        let green = self.last_green(suite).and_then(|green| tree.changes_for(suite, &green.mark));
        let edited: BTreeSet<_> = match &green {
            Some(changes) => changes.iter().map(|change| &change.path).collect(),
            None => tree.seen_changing(Timestamp::UNIX_EPOCH).collect(),
        };
        let (inputs, during) = (self.kinds.inputs_of(suite), start.time..Timestamp::now());
        let is_rewritten = |path: &&RelPath| {
            inputs.admits(path) && tree.modified(path).is_some_and(|time| during.contains(&time))
        };
        let paths = edited.into_iter().filter(is_rewritten).take(MAX_REWRITTEN);
        self.without_products(tree, paths.cloned().collect(), |_| true)
    }

    /// Whether all that a fresh run changed is output that no test reads.
    pub(super) fn wrote_only_output(&self, suite: &Suite, timing: &Timing, tree: &Tree) -> bool {
        let Timing::Watched(start) = timing else { return false };
        let changes = tree.changes_for(suite, &start.mark);
        changes.is_some_and(|changes| changes.iter().all(|change| is_output(&change.path)))
    }

    /// The content that a fresh run began on, if it has only added output outside the tests' folders.
    /// Removing that output leads back there.
    pub(super) fn without_new_output<'t>(
        &self,
        suite: &Suite,
        timing: &'t Timing,
        tree: &Tree,
    ) -> Option<&'t Fingerprint> {
        let Timing::Watched(start) = timing else { return None };
        let changes = tree.changes_for(suite, &start.mark).filter(|all| !all.is_empty())?;
        let is_litter = |it: &Change| {
            it.is_new() && is_output(&it.path) && self.kinds.of(&it.path) == files::FileKind::Other
        };
        timing.began_on(suite).filter(|_| changes.iter().all(is_litter))
    }

    fn without_products(
        &self,
        tree: &Tree,
        mut paths: Vec<RelPath>,
        is_new: impl Fn(&str) -> bool,
    ) -> Vec<RelPath> {
        let rebuilt = self.rebuilt(tree);
        paths.retain(|path| !self.kinds.is_product(path, true) && !rebuilt.contains(path));
        if paths.iter().any(|path| self.kinds.is_product(path, false)) {
            let tracked = git::tracked(&self.root);
            let is_tracked = |path: &RelPath| match &tracked {
                Some(tracked) => tracked.contains(path),
                None => !is_new(path) && !is_output(path),
            };
            paths.retain(|path| !self.kinds.is_product(path, is_tracked(path)));
        }
        paths
    }

    /// The inputs written or removed since a run began, as far as the file system's times tell.
    fn touched(&self, tree: &Tree, started: i64, finished: i64) -> Vec<RelPath> {
        let is_touched = |stamp: Stamp| stamp.modified > started || stamp.changed > finished;
        // A time in the future says nothing of when the file was written.
        let written =
            tree.files().filter(|(_, file)| is_touched(file.stamp) && file.stamp.changed > started);
        let mut paths: BTreeSet<_> =
            written.map(|(folder, file)| path_text(&folder.path, &file.name)).collect();

        // Moving a folder leaves the times of its files alone.
        let is_moved = |folder: &&Folder| {
            let Stamp { modified, changed, .. } = folder.stamp;
            !folder.path.is_empty() && changed > finished.max(modified)
        };
        for moved in tree.folders.iter().filter(is_moved) {
            let from = tree.folders.partition_point(|folder| folder.path < moved.path);
            let inside = tree.folders[from..].iter();
            for folder in inside.take_while(|folder| folder.path.starts_with(&moved.path)) {
                paths.extend(folder.files.iter().map(|file| path_text(&folder.path, &file.name)));
            }
        }

        let late: Vec<_> =
            tree.folders.iter().filter(|folder| folder.stamp.modified > finished).collect();
        let changes =
            tree.steps.iter().filter(|step| step.time > finished).flat_map(|step| &step.changes);
        for removed in changes.filter(|change| change.after.is_none()) {
            let holds_it = |folder: &&Folder| removed.path.as_bytes().starts_with(&folder.path);
            let nearest = tree.folders.iter().rfind(holds_it);
            if nearest.is_some_and(|folder| folder.stamp.modified > finished) {
                paths.insert(removed.path.clone());
            }
        }
        if tree.known_since > finished {
            // Making our own folder explains the root's time too, so git is asked as well.
            let is_late = |path: &RelPath| {
                let folder = &path.as_bytes()[..path.rfind('/').map_or(0, |slash| slash + 1)];
                late.iter().any(|late| late.path == folder) && !self.kinds.is_inert(path)
            };
            let deleted = git::paths(&self.root, &["ls-files", "-z", "--deleted"]);
            paths.extend(deleted.into_iter().flatten().filter(is_late));
            let emptied = late.into_iter().filter(|folder| self.has_lost_an_entry(folder));
            paths.extend(emptied.map(|folder| path_text(&folder.path, b"(a removed file)")));
        }
        paths.into_iter().collect()
    }

    /// Whether no entry of the folder is young enough to explain the folder's own time.
    fn has_lost_an_entry(&self, folder: &Folder) -> bool {
        const TICK: i64 = CLOCK_TICK.as_nanos() as i64;
        let entries =
            fs::read_dir(self.root.join(folder.path.to_path_lossy())).into_iter().flatten();
        let mut stamps = entries.filter_map(|entry| Stamp::of_entry(&entry.ok()?).ok());
        !stamps.any(|stamp| stamp.changed + TICK >= folder.stamp.modified)
    }

    /// A CI job that gathers shards checks the code out after they ran, so its files' times say
    /// nothing. There, an untouched checkout of a commit older than the run will do.
    fn is_checked_out_from_before(&self, started: i64, reports: &[RelPath]) -> bool {
        let committed =
            || git::line(&self.root, &["log", "-1", "--format=%ct"])?.parse::<i64>().ok();
        let is_harmless = |path: &RelPath| self.kinds.is_inert(path) || reports.contains(path);
        std::env::var_os("CI").is_some()
            && committed().is_some_and(|seconds| seconds < started / 1_000_000_000)
            && git::uncommitted(&self.root).is_some_and(|paths| paths.iter().all(is_harmless))
    }
}

/// Whether a file's name marks it as something that a run writes.
pub(crate) fn is_output(path: &str) -> bool {
    let lower = path.to_lowercase();
    let signs = ["report", "result", "junit", "coverage", "shard"];
    matches!(files::extension(path).as_str(), "log" | "out" | "tap" | "tmp")
        || (!files::is_code(path) && signs.iter().any(|sign| lower.contains(sign)))
}
