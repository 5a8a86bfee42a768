//! Writes `test.json`, and tells our own from one that something else wrote.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use greenlatch_model::Timestamp;
use greenlatch_model::config::Suite;
use greenlatch_model::report::{Counts, Outcome, Report};
use greenlatch_model::run::{Run, Scope};
use greenlatch_model::test_json::{
    Module, Provenance, Reason, Test, TestError, TestJson, UnhandledError, VERSION,
};
use greenlatch_model::verdict::Trouble;
use serde::{Deserialize, Serialize};

use super::running::{Announcement, Running};
use super::{RunContext, Timing};
use crate::stamp::Stamp;
use crate::store::Locked;
use crate::{Checkout, secrets};

/// The file's name in the data folder.
pub const TEST_JSON: &str = "test.json";
pub(super) const STAMPS: &str = "seals.json";

/// Marks one version of `test.json` as known to the ledger.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct ReportStamp {
    size: u64,
    modified: i64,
    /// When its run began, if that run has ended.
    started: Option<Timestamp>,
}

impl ReportStamp {
    fn of(file: &File, started: Option<Timestamp>) -> io::Result<Self> {
        let Stamp { size, modified, .. } = Stamp::of(&file.metadata()?);
        Ok(Self { size, modified, started })
    }

    /// The last stamp is kept too, for a crash before the new file lands.
    fn add(self, locked: &Locked<'_>) -> Result<()> {
        let last = locked.store.read_or_default::<Vec<Self>>(STAMPS).pop();
        locked.write(STAMPS, &last.into_iter().chain([self]).collect::<Vec<_>>())
    }
}

/// A `test.json` that the ledger does not know.
#[derive(Debug)]
pub struct Foreign {
    /// Where it lies.
    pub path: PathBuf,
    /// When it was written.
    pub modified: Timestamp,
    stamp: ReportStamp,
}

impl Foreign {
    /// Records that the file has been dealt with.
    pub fn acknowledge(&self, locked: &Locked<'_>) -> Result<()> {
        self.stamp.clone().add(locked)
    }
}

impl Checkout {
    /// The present `test.json`, if it is foreign. A stamp adds no pass, so size and time will do.
    pub fn foreign_report(&self) -> Option<Foreign> {
        let path = self.store.path(TEST_JSON);
        let look =
            || ReportStamp::of(&File::open(path.is_file().then_some(&path)?).ok()?, None).ok();
        let stamp = look()?;
        let is_it =
            |known: &ReportStamp| (known.size, known.modified) == (stamp.size, stamp.modified);
        // A second look tells a foreign file from one of ours that was replaced meanwhile.
        if self.store.read_or_default::<Vec<ReportStamp>>(STAMPS).iter().any(is_it)
            || !is_it(&look()?)
        {
            return None;
        }
        let modified = Timestamp::try_from(fs::metadata(&path).ok()?.modified().ok()?).ok()?;
        Some(Foreign { path, modified, stamp })
    }
}

pub(super) fn write_begun(
    locked: &Locked<'_>,
    suite: &Suite,
    begun: &Announcement<'_>,
    run: &Running,
) -> Result<()> {
    let command = secrets::masked(begun.command);
    let file = TestJson {
        test_modules: Vec::new(),
        unhandled_errors: Vec::new(),
        reason: Reason::Interrupted,
        greenlatch: Provenance {
            version: VERSION,
            counts: Counts::default(),
            fingerprint: &run.fingerprint.0,
            suite: &suite.name,
            command: &command,
            via: begun.via,
            scope: scope(run.is_full),
            exit_code: None,
            started: run.time.to_string(),
            finished: None,
        },
    };
    write(locked, &file, None)
}

pub(super) fn write_finished(
    locked: &Locked<'_>,
    run: &Run,
    context: &RunContext<'_>,
    finished: Timestamp,
    is_fresh: bool,
) -> Result<()> {
    let (report, started) = (&run.report, context.timing.started());
    let outcome = report.outcome(run.exit_code);
    if let (Timing::Watched(_), Outcome::Passed) = (context.timing, &outcome) {
        let shown = locked
            .store
            .read_or_default::<Vec<ReportStamp>>(STAMPS)
            .pop()
            .and_then(|stamp| stamp.started);
        // A slow pass must not hide a run that began after it.
        if shown.is_some_and(|shown| started < shown && shown <= finished) {
            return Ok(());
        }
    }
    let errors = report.errors.iter();
    let mut errors: Vec<_> = errors
        .map(|error| UnhandledError { name: &error.name, message: (&error.message).into() })
        .collect();
    let (reason, cause) = match (outcome, run.exit_code) {
        (Outcome::Passed, _) => (Reason::Passed, None),
        (Outcome::Failed, Some(code)) if report.counts.failed == 0 && errors.is_empty() => {
            (Reason::Failed, Some(format!("the command exited with status {code}")))
        }
        (Outcome::Failed, _) => (Reason::Failed, None),
        (Outcome::NothingRan, _) => (Reason::Failed, Some(Trouble::NothingRan.to_string())),
        (Outcome::Unfinished(cause), _) => (Reason::Interrupted, Some(cause)),
    };
    errors.extend(cause.map(|cause| UnhandledError { name: "run", message: cause.into() }));
    let fingerprint = if is_fresh {
        context.tree.fingerprint(context.suite).0
    } else {
        context.timing.began_on(context.suite).map(ToString::to_string).unwrap_or_default()
    };
    let file = TestJson {
        test_modules: modules(report),
        unhandled_errors: errors,
        reason,
        greenlatch: Provenance {
            version: VERSION,
            counts: report.counts,
            fingerprint: &fingerprint,
            suite: &context.suite.name,
            command: &run.command,
            via: run.via,
            scope: scope(run.target.scope == Scope::Full),
            exit_code: run.exit_code,
            started: started.to_string(),
            finished: Some(finished.to_string()),
        },
    };
    write(locked, &file, Some(started))
}

fn scope(is_full: bool) -> &'static str {
    if is_full { "full" } else { "partial" }
}

fn modules(report: &Report) -> Vec<Module<'_>> {
    let (mut modules, mut places) = (Vec::new(), foldhash::HashMap::default());
    for test in &report.tests {
        let place = *places.entry(&test.module).or_insert_with(|| {
            modules.push(Module { module_id: &test.module, tests: Vec::new() });
            modules.len() - 1
        });
        let errors = test.message.iter().map(|message| TestError { message }).collect();
        let (name, full_name, state) = (&test.name, &test.full_name, test.state);
        modules[place].tests.push(Test { name, full_name, state, errors });
    }
    modules
}

fn write(locked: &Locked<'_>, file: &TestJson<'_>, started: Option<Timestamp>) -> Result<()> {
    let draft =
        locked.draft(TEST_JSON, |to| to.write_all(secrets::masked_json(file)?.as_bytes()))?;
    ReportStamp::of(draft.as_file(), started)?.add(locked)?;
    locked.land(draft, TEST_JSON)
}
