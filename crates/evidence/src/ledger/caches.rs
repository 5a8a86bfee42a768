//! Build tools keep what they built for as long as the source's time looks the same or older. A file
//! that is moved back into place keeps its old time, so cargo would test the last content again; and
//! Python takes two edits of one size within a second for one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use greenlatch_model::config::Suite;
use greenlatch_model::{RelPath, Timestamp};

use crate::stamp::{LINK, Stamp};
use crate::store::BRIEF;
use crate::tree::path_text;
use crate::{Checkout, Tree};

const DATED: &str = "dated.json";
const MAX_DATED: usize = 1000;
/// An editor writes a file and gives it its name within this many nanoseconds.
const SAVING_TIME: i64 = 20_000_000;

/// Whether the file came to its place so long after it was written that a build may lie between.
fn was_moved(file: &crate::tree::File) -> bool {
    file.stamp.changed > file.stamp.modified + SAVING_TIME && file.content.mode != LINK
}

/// When the file came to its place. Dated so, it is newer than the builds before that and no others.
fn arrival(file: &crate::tree::File) -> SystemTime {
    UNIX_EPOCH + Duration::from_nanos(file.stamp.changed.unsigned_abs())
}

impl Checkout {
    /// When the suite's last run ended, and the inputs that differ from what it began on.
    pub fn since_last_run(&self, suite: &Suite, tree: &Tree) -> Option<(Timestamp, Vec<RelPath>)> {
        let last = self.ledger(suite).ok()?.last?;
        let changes = tree.changes_for(suite, &last.mark)?.into_iter().map(|change| change.path);
        Some((last.finished, changes.chain(last.overtaken_by).collect()))
    }

    /// Makes such caches notice the inputs that changed since the suites last ran. True if that
    /// changed a file's time, so that `tree` is out of date.
    pub fn expire_caches(&self, suites: &[Suite], tree: &Tree) -> bool {
        let is_moved =
            |(_, file): &(_, &crate::tree::File)| file.stamp.changed > file.stamp.modified;
        let moved: Vec<_> = tree.files().filter(is_moved).collect();
        let (mut changed, mut backdated) = (BTreeSet::new(), BTreeMap::new());
        for suite in suites {
            let Some(last) = self.ledger(suite).ok().and_then(|ledger| ledger.last) else {
                let seen = || tree.seen_changing(Timestamp::UNIX_EPOCH).cloned();
                changed.extend(seen());
                for path in seen() {
                    if let Some(file) = tree.file(&path).filter(|it| was_moved(it)) {
                        backdated.entry(path).or_insert(arrival(file));
                    }
                }
                continue;
            };
            let finished = last.finished.as_nanosecond() as i64;
            let edited =
                tree.changes_for(suite, &last.mark).into_iter().flatten().map(|it| it.path);
            let moved = moved.iter().filter(|(_, file)| file.stamp.changed > finished);
            for path in
                edited.chain(moved.map(|(folder, file)| path_text(&folder.path, &file.name)))
            {
                let looks_old = |file: &crate::tree::File| {
                    (file.stamp.modified < finished && file.content.mode != LINK) || was_moved(file)
                };
                if let Some(file) =
                    tree.file(&path).filter(|it| looks_old(it) && suite.depends_on(&path))
                {
                    let time = if file.stamp.changed > finished {
                        arrival(file)
                    } else {
                        SystemTime::now()
                    };
                    let latest = backdated.entry(path.clone()).or_insert(time);
                    *latest = time.max(*latest);
                }
                changed.insert(path);
            }
        }
        self.remove_bytecode(&changed);
        !backdated.is_empty() && self.date_anew(backdated, tree)
    }

    /// Setting a file's time looks like another move, so the files that we have dated are noted.
    fn date_anew(&self, mut times: BTreeMap<RelPath, SystemTime>, tree: &Tree) -> bool {
        let mut dated: BTreeMap<RelPath, i64> = self.store.read_or_default(DATED);
        dated
            .retain(|path, changed| tree.file(path).is_some_and(|it| it.stamp.changed == *changed));
        times.retain(|path, time| {
            let set = || File::open(self.root.join(path))?.set_modified(*time);
            !dated.contains_key(path) && set().is_ok()
        });
        let stamped =
            |path: &RelPath| Some((path.clone(), Stamp::at(&self.root.join(path)).ok()?.changed));
        dated.extend(times.keys().filter_map(stamped).take(MAX_DATED.saturating_sub(dated.len())));
        if !times.is_empty() {
            // Without the note, a file is only dated once more.
            let _ = self.store.lock(BRIEF).and_then(|it| it.write_unmasked(DATED, &dated));
        }
        !times.is_empty()
    }

    fn remove_bytecode(&self, changed: &BTreeSet<RelPath>) {
        let sources = changed.iter().filter(|path| path.ends_with(".py"));
        let folders: BTreeSet<_> =
            sources.map(|path| greenlatch_model::files::parent(path)).collect();
        for folder in folders {
            for entry in fs::read_dir(self.root.join(folder).join("__pycache__"))
                .into_iter()
                .flatten()
                .flatten()
            {
                let name = entry.file_name().to_string_lossy().into_owned();
                let source = format!("{folder}/{}.py", name.split('.').next().unwrap_or_default());
                if name.ends_with(".pyc") && changed.contains(source.trim_start_matches('/')) {
                    let _ = fs::remove_file(entry.path());
                }
            }
        }
    }
}
