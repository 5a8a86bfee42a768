//! Brings a run to the ledger, whichever way it came in.

use anyhow::Result;
use greenlatch_evidence::ledger::{Recorded, RunContext, Start, Timing, unnamed_suite};
use greenlatch_model::config::Suite;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::globs::{Globs, is_within};
use greenlatch_model::report::{Outcome, Report};
use greenlatch_model::run::{Run, Scope, Target};
use greenlatch_model::{RelPath, Timestamp, text};
use greenlatch_reporters::launch::{Launch, Options};
use greenlatch_syntax::code;
use jiff::SignedDuration;

use crate::workspace::Workspace;

/// A command that we ran.
pub struct Ran {
    pub exit_code: i32,
    pub interrupted: bool,
    /// The suites for which it was recorded, and how each run ended.
    pub recorded: Vec<(Suite, Recorded)>,
    /// What could not be recorded.
    pub fault: Option<anyhow::Error>,
}

/// Takes note of the content before a run of any suite.
pub fn begin(workspace: &Workspace) -> Start {
    workspace.take_in_foreign();
    let unnamed = unnamed_suite();
    workspace.checkout.start(workspace.suites().iter().chain([&unnamed]), &workspace.tree())
}

/// Records that process `pid` is at work on `targets`, so that its death leaves no pass standing.
pub fn announce(
    workspace: &Workspace,
    start: &Start,
    targets: &[Target],
    command: &str,
    pid: u32,
) -> Result<()> {
    // A watcher never ends, and would have every stop wait for it.
    targets.iter().filter(|target| !target.watches()).try_for_each(|target| {
        let suite = workspace.suite_or_unnamed(target.suite.as_deref());
        let run = (start, command, target.scope == Scope::Full);
        workspace.checkout.announce(&suite, run, pid, &workspace.tree())
    })
}

/// Records a run against the workspace's last scan, which must be from after the run.
pub fn record(workspace: &Workspace, run: &mut Run, timing: &Timing) -> Result<(Suite, Recorded)> {
    let (suite, tree) = (workspace.suite_or_unnamed(run.target.suite.as_deref()), workspace.tree());
    narrow(workspace, &suite, run);
    let context =
        RunContext { suite: &suite, timing, tree: &tree, insight: workspace, foreign: None };
    let recorded = workspace.checkout.record(run, &context)?;
    Ok((suite, recorded))
}

/// Runs a command and records it. A fault in the state does not keep the tests from running.
pub fn launch(workspace: &Workspace, launch: Launch<'_>, options: Options) -> Result<Ran> {
    let start = begin(workspace);
    // If this fails, the record does too, and says why.
    let _ = announce(workspace, &start, launch.targets(), launch.command(), std::process::id());
    let finished = launch.run(options)?;
    workspace.rescan();
    let (timing, mut recorded, mut fault) = (Timing::Watched(start), Vec::new(), None);
    for mut run in finished.runs {
        match record(workspace, &mut run, &timing) {
            Ok(one) => recorded.push(one),
            Err(error) => fault = Some(error),
        }
    }
    Ok(Ran { exit_code: finished.exit_code, interrupted: finished.interrupted, recorded, fault })
}

/// When a run took place, by its report and by when that was `written`.
pub fn timing_of(report: &Report, written: Timestamp, files: &[RelPath]) -> Timing {
    Timing::Reported {
        started: start_of(report, written),
        finished: written,
        files: files.to_vec(),
    }
}

/// The latest moment at which a run can have begun.
pub fn start_of(report: &Report, written: Timestamp) -> Timestamp {
    let milliseconds = i64::try_from(report.duration_ms.unwrap_or(0)).unwrap_or(i64::MAX);
    let by_duration = written.checked_sub(SignedDuration::from_millis(milliseconds));
    let by_duration = by_duration.unwrap_or(Timestamp::UNIX_EPOCH).max(Timestamp::UNIX_EPOCH);
    report.started.map_or(by_duration, |stated| stated.min(by_duration))
}

/// Makes a run partial if its output or a `.only` in its tests says so.
pub fn narrow(workspace: &Workspace, suite: &Suite, run: &mut Run) {
    if run.target.scope != Scope::Full {
        return;
    }
    let stated = run.report.narrowed.clone().filter(|_| run.command.is_empty());
    let may_be_focused = run.honours_focus && run.report.outcome(run.exit_code) == Outcome::Passed;
    let focus = || may_be_focused.then(|| focus(workspace, suite, &run.report))?;
    if let Some(cause) = stated.or_else(focus) {
        run.target.scope = Scope::Partial(cause);
    }
}

fn focus(workspace: &Workspace, suite: &Suite, report: &Report) -> Option<String> {
    const FOCUSING: [&str; 9] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "rb"];
    let (checkout, inputs) = (&workspace.checkout, Globs::new(&suite.paths));
    let can_focus = |path: &str| FOCUSING.contains(&files::extension(path).as_str());
    // Where the report names its files, one that another runner owns is not held against it.
    let is_in_run = |path: &str| {
        let names_files =
            report.names_passes() && report.tests.iter().all(|test| files::is_code(&test.module));
        !names_files || report.tests.iter().any(|test| test.module.ends_with(files::name(path)))
    };
    workspace.tree().paths().filter(|path| can_focus(path)).find_map(|path| {
        let is_its_test = is_within(&path, &suite.dir)
            && inputs.admits(&path)
            && checkout.kinds.of(&path) == FileKind::Test;
        let line = code::focused_test(&path, &is_its_test.then(|| checkout.text(&path))??)?;
        is_in_run(&path)
            .then(|| format!("a test is focused at {}:{line}", text::one_line(&path, 200)))
    })
}
