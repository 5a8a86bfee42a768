//! Which files a run opens among those that are not its inputs. Linux tells a watcher; elsewhere, and
//! after the fact, there are only the files' times of access.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use greenlatch_model::config::Suite;
use greenlatch_model::{RelPath, Timestamp};

use crate::stamp::CLOCK_TICK;
use crate::store::BRIEF;
use crate::tree::path_text;
use crate::{Checkout, Tree, git, root};

const READS: &str = "reads.json";
const MAX_KEPT: usize = 1000;

/// By suite, the files that its runs have opened, each with when the last of those ended.
type Reads = BTreeMap<String, BTreeMap<RelPath, Timestamp>>;

/// Files that are being watched. It can't tell who opens them.
pub struct Watch {
    /// When each had last changed. File times lag behind the clock, so only they tell of a write.
    before: BTreeMap<RelPath, Option<Timestamp>>,
    #[cfg(target_os = "linux")]
    watcher: (std::os::fd::OwnedFd, Vec<(i32, RelPath)>),
}

impl Watch {
    #[cfg(target_os = "linux")]
    fn of(root: &std::path::Path, before: BTreeMap<RelPath, Option<Timestamp>>) -> Option<Self> {
        use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        // Each file reports once, so nobody need empty the queue while the tests run.
        let flags = WatchFlags::OPEN | WatchFlags::ONESHOT;
        let watched =
            |path: RelPath| Some((inotify::add_watch(&queue, root.join(&path), flags).ok()?, path));
        let files = before.keys().cloned().filter_map(watched).collect();
        Some(Self { before, watcher: (queue, files) })
    }

    #[cfg(not(target_os = "linux"))]
    fn of(_: &std::path::Path, _: BTreeMap<RelPath, Option<Timestamp>>) -> Option<Self> {
        None
    }

    fn opened(&self) -> Vec<&RelPath> {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::inotify::{ReadFlags, Reader};
            let (queue, files) = &self.watcher;
            let (mut buffer, mut opened) =
                ([std::mem::MaybeUninit::uninit(); 4096], BTreeSet::new());
            let mut events = Reader::new(queue, &mut buffer);
            while let Ok(event) = events.next() {
                opened.extend(event.events().contains(ReadFlags::OPEN).then(|| event.wd()));
            }
            files.iter().filter(|(id, _)| opened.contains(id)).map(|(_, path)| path).collect()
        }
        #[cfg(not(target_os = "linux"))]
        Vec::new()
    }
}

/// When a file last changed or, if it is gone, the nearest folder that is left.
pub fn changed_at(path: &std::path::Path) -> Option<Timestamp> {
    path.ancestors().find_map(|it| it.metadata().ok())?.modified().ok()?.try_into().ok()
}

impl Tree {
    /// The files that the scan has met and passed over as inert, such as prose.
    pub fn set_aside(&self) -> impl Iterator<Item = RelPath> {
        let all = self
            .folders
            .iter()
            .flat_map(|it| it.aside.iter().map(|name| path_text(&it.path, name)));
        all.filter(|path| !path.ends_with('/') && self.file(path).is_none())
    }
}

impl Checkout {
    /// Begins to watch these files, if the system lets us.
    pub fn watch(&self, files: &BTreeSet<RelPath>) -> Option<Watch> {
        let dated = files.iter().map(|path| (path.clone(), self.changed_at(path)));
        let dated = dated.collect();
        self.settle_index(&dated);
        Watch::of(&self.root, dated)
    }

    /// A run may ask git for its version, and git opens each file that was written in its index's
    /// last second, as after a checkout. Once refreshed, it has no need to.
    fn settle_index(&self, files: &BTreeMap<RelPath, Option<Timestamp>>) {
        let index = root::locate(&self.root).and_then(|(_, git)| changed_at(&git.join("index")));
        let is_racy = |time: &Timestamp| index.is_some_and(|it| it.as_second() == time.as_second());
        if files.values().flatten().any(is_racy) {
            git::output(&self.root, &["update-index", "-q", "--refresh"]);
        }
    }

    fn reads(&self) -> Reads {
        self.store.read_or_default(READS)
    }

    fn changed_at(&self, path: &str) -> Option<Timestamp> {
        changed_at(&self.root.join(path))
    }

    /// The files that the suite's runs have opened and that have changed since, each with when.
    pub fn changed_reads(&self, suite: &Suite) -> Vec<(Timestamp, RelPath)> {
        let if_changed = |(path, read): (RelPath, Timestamp)| {
            let time = self.changed_at(&path)?;
            (time + CLOCK_TICK > read || !self.root.join(&path).exists()).then_some((time, path))
        };
        self.reads().remove(&suite.name).into_iter().flatten().filter_map(if_changed).collect()
    }

    /// Those of the watched files that have been opened, and not written.
    pub fn opened_under(&self, watch: &Watch) -> Vec<RelPath> {
        let is_unwritten =
            |path: &&RelPath| watch.before.get(*path) == Some(&self.changed_at(path));
        watch.opened().into_iter().filter(is_unwritten).cloned().collect()
    }

    /// Whether the file has not been written since `time`.
    pub fn is_as_at(&self, path: &str, time: Timestamp) -> bool {
        self.changed_at(path).is_some_and(|it| it < time)
    }

    /// Whether the file is known to have been read since `time`. Most systems note only the first
    /// read after a write, and some none.
    pub fn was_read_since(&self, path: &str, time: Timestamp) -> bool {
        let accessed = self.root.join(path).metadata().and_then(|it| it.accessed());
        accessed.is_ok_and(|it| it >= time.into())
    }

    /// Keeps what a full run of the suites has opened. A cached test opens nothing, so a file is
    /// forgotten only when a run has done without it since it changed.
    pub fn keep_reads(&self, suites: &[&Suite], opened: &[RelPath]) -> Result<()> {
        let now = Timestamp::now();
        if opened.is_empty() && self.reads().is_empty() {
            return Ok(());
        }
        let locked = self.store.lock(BRIEF)?;
        let mut reads = self.reads();
        for suite in suites {
            let own = reads.entry(suite.name.clone()).or_default();
            own.retain(|path, time| self.is_as_at(path, *time) && self.root.join(path).exists());
            let room = MAX_KEPT.saturating_sub(own.len());
            own.extend(opened.iter().take(room).map(|path| (path.clone(), now)));
        }
        reads.retain(|_, own| !own.is_empty());
        locked.write_unmasked(READS, &reads)
    }
}
