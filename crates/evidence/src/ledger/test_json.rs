//! Writes `test.json`.

use std::io::Write;

use anyhow::Result;
use greenlatch_model::Timestamp;
use greenlatch_model::config::Suite;
use greenlatch_model::report::{Counts, Outcome, Report};
use greenlatch_model::run::{Fingerprint, Run, Scope};
use greenlatch_model::test_json::{
    Module, Provenance, Reason, Test, TestError, TestJson, UnhandledError, VERSION,
};
use greenlatch_model::verdict::Trouble;

use super::foreign::{ReportStamp, STAMPS, TEST_JSON};
use super::{Announcement, RunContext, Timing};
use crate::secrets;
use crate::store::Locked;

pub(super) fn write_begun(
    locked: &Locked<'_>,
    suite: &Suite,
    begun: &Announcement<'_>,
    fingerprint: &Fingerprint,
) -> Result<()> {
    let command = secrets::masked(begun.command);
    let file = TestJson {
        test_modules: Vec::new(),
        unhandled_errors: Vec::new(),
        reason: Reason::Interrupted,
        greenlatch: Provenance {
            version: VERSION,
            counts: Counts::default(),
            fingerprint: &fingerprint.0,
            suite: &suite.name,
            command: &command,
            via: begun.via,
            scope: scope(begun.is_full),
            exit_code: None,
            started: begun.start.time.to_string(),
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
