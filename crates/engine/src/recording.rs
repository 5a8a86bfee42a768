//! Brings a run to the ledger, whichever way it came in.

use std::fs::File;

use anyhow::Result;
use greenlatch_evidence::ledger::{
    Announcement, Recorded, RunContext, Start, Timing, unnamed_suite,
};
use greenlatch_evidence::{git, secrets};
use greenlatch_model::config::Suite;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::globs::{Globs, is_within};
use greenlatch_model::report::{Outcome, Report, TestCase};
use greenlatch_model::run::{Run, Scope, Target, Via};
use greenlatch_model::verdict::Verdict;
use greenlatch_model::{RelPath, Timestamp, text};
use greenlatch_reporters::discover;
use greenlatch_reporters::launch::{Finished, Launch, Options};
use greenlatch_reporters::reach;
use greenlatch_syntax::code;
use greenlatch_system::processes;
use jiff::SignedDuration;

use crate::affected::slow;
use crate::attempts::{self, Attempt, Cause};
use crate::expected::Expected;
use crate::gaps::collected;
use crate::reads::Reading;
use crate::workspace::Workspace;
use crate::{caches, readiness};

/// A command that we ran.
pub struct Ran {
    pub exit_code: i32,
    pub interrupted: bool,
    /// The suites for which it was recorded, and how each run ended.
    pub recorded: Vec<(Suite, Recorded)>,
    /// Those runs, as they were recorded.
    pub runs: Vec<Run>,
    /// What it printed, if that was not shown.
    pub output: String,
    /// What could not be recorded.
    pub fault: Option<anyhow::Error>,
}

/// Takes note of the content before a run of any suite.
pub fn begin(workspace: &Workspace) -> Start {
    let logs = processes::output_files().filter_map(|it| workspace.file_at(&it));
    if workspace.checkout.note_logs(logs).unwrap_or(false) {
        workspace.rescan();
    }
    workspace.take_in_foreign();
    if workspace.checkout.expire_caches(workspace.suites(), &workspace.tree()) {
        workspace.rescan();
    }
    let unnamed = unnamed_suite();
    workspace.checkout.start(workspace.suites().iter().chain([&unnamed]), &workspace.tree())
}

/// Records that a run of `targets` has begun, so that its death leaves no pass standing. It is alive
/// while the file is open. `watcher` is a process that may begin again.
pub fn announce(
    workspace: &Workspace,
    start: &Start,
    (targets, command, via): (&[Target], &str, Via),
    watcher: Option<u32>,
) -> Result<File> {
    let lock = workspace.checkout.store.hold_run(&start.id);
    // A watcher never ends, and would have every stop wait for it.
    for target in targets.iter().filter(|target| !target.watches()) {
        let suite = workspace.suite_or_unnamed(target.suite.as_deref());
        let run =
            Announcement { start, command, via, is_full: target.scope == Scope::Full, watcher };
        workspace.checkout.announce(&suite, &run, &workspace.tree())?;
    }
    lock
}

/// A command that has ended, and is taken to be alive until this is dropped.
pub struct Watched<'w> {
    workspace: &'w Workspace,
    pub start: Start,
    pub finished: Finished,
    _lock: Option<File>,
}

impl Drop for Watched<'_> {
    fn drop(&mut self) {
        self.workspace.checkout.store.release_run(&self.start.id);
    }
}

/// Takes note of the content, and runs a command. A fault in the state does not keep it from running.
/// The suites that are named in `unannounced` keep their verdict if it dies.
pub fn watch<'w>(
    workspace: &'w Workspace,
    launch: Launch<'_>,
    mut options: Options,
    unannounced: &[&String],
) -> Result<Watched<'w>> {
    let mut prepared = caches::prepare(workspace, launch.line(), launch.targets().iter());
    options.env.append(&mut prepared.env);
    let start = begin(workspace);
    let mut targets = launch.targets().to_vec();
    targets.retain(|it| it.suite.as_ref().is_none_or(|name| !unannounced.contains(&name)));
    // If this fails, the record does too, and says why.
    let _lock = announce(workspace, &start, (&targets, launch.command(), launch.via()), None).ok();
    let reading = Reading::begin(workspace, launch.targets());
    let expected = Expected::now(workspace, launch.via());
    let mut finished = launch.run(options)?;
    for run in &mut finished.runs {
        expected.apply(&mut run.target, &mut run.conditions);
    }
    prepared.note_end();
    reading.into_iter().for_each(Reading::end);
    Ok(Watched { workspace, start, finished, _lock })
}

/// Records a run against the workspace's last scan, which must be from after the run.
pub fn record(workspace: &Workspace, run: &mut Run, timing: &Timing) -> Result<(Suite, Recorded)> {
    let (suite, tree) = (workspace.suite_or_unnamed(run.target.suite.as_deref()), workspace.tree());
    let may_quote = |test: &TestCase| secrets::may_be_in(&test.name);
    if run.report.outcome(run.exit_code) == Outcome::Failed
        || run.report.tests.iter().any(may_quote)
    {
        // A failure's message, or a test's parameter, may quote any of the project's settings.
        let ignored = git::ignored(workspace.root()).unwrap_or_default();
        secrets::look_in_ignored(workspace.root(), ignored.iter());
        secrets::look_among(workspace.root(), tree.paths().chain(ignored));
    }
    narrow(workspace, &suite, run);
    readiness::weigh(workspace, &suite, run, run.via != Via::Observed);
    if run.report.outcome(run.exit_code) == Outcome::Passed {
        let removed = || git::removed_lately(workspace.root());
        run.report.other_code =
            reach::other_code(workspace.root(), &suite, run, || tree.paths(), &removed);
    }
    let context =
        RunContext { suite: &suite, timing, tree: &tree, insight: workspace, foreign: None };
    let recorded = workspace.checkout.record(run, &context)?;
    if let Some(trace) = run.trace.take().filter(|_| run.target.scope == Scope::Full)
        && recorded.overtaken_by.is_empty()
        && (recorded.outcome == Outcome::Passed
            || (recorded.outcome == Outcome::Failed && !run.fail_fast))
        && workspace.checkout.verdict(&suite, &tree, &|| None).verdict == Verdict::Green
        && let Err(fault) = workspace.checkout.keep_trace(&suite, &tree, &trace)
    {
        tracing::debug!(%fault, "the trace was not kept");
    }
    if run.via != Via::Witnessed && run.target.scope == Scope::Full && run.report.names_passes() {
        collected::keep(workspace, &suite);
    }
    slow::note(workspace, &suite, run, timing);
    Ok((suite, recorded))
}

/// Runs a command and records it.
pub fn launch(workspace: &Workspace, launch: Launch<'_>, options: Options) -> Result<Ran> {
    watch(workspace, launch, options, &[]).map(enter)
}

/// Records a command that has ended.
pub fn enter(mut watched: Watched<'_>) -> Ran {
    let workspace = watched.workspace;
    workspace.rescan();
    let (timing, mut recorded, mut fault) =
        (Timing::Watched(watched.start.clone()), Vec::new(), None);
    for run in &mut watched.finished.runs {
        match record(workspace, run, &timing) {
            Ok((suite, one)) => {
                attempts::note(workspace, &watched.start, &suite, Attempt::of(&one));
                recorded.push((suite, one));
            }
            Err(error) => fault = Some(error),
        }
    }
    let Finished { exit_code, interrupted, runs, output, .. } =
        std::mem::take(&mut watched.finished);
    Ran { exit_code, interrupted, recorded, runs, output, fault }
}

/// Why a run that was recorded counts neither as a pass nor as a failure.
pub fn why_uncounted(
    workspace: &Workspace,
    suite: &Suite,
    run: &Run,
    recorded: &Recorded,
) -> Option<Cause> {
    match (&recorded.outcome, &recorded.overtaken_by[..]) {
        (Outcome::Unfinished(_), _) if let Some(other) = &run.report.other_code => {
            Some(Cause::OtherCode(other.clone()))
        }
        (Outcome::Unfinished(cause), _) if run.report.not_ready => {
            Some(Cause::NotReady(cause.clone()))
        }
        (Outcome::Unfinished(_), _)
            if run.report.unreadable
                && run.via == Via::Witnessed
                && let Some(status @ 1..=127) = run.exit_code =>
        {
            Some(Cause::GaveUp(status))
        }
        (Outcome::Unfinished(cause), _) => Some(Cause::other(cause)),
        (Outcome::Failed, _) => None,
        (Outcome::NothingRan, _) => Some(Cause::NothingRan),
        _ if !workspace.suites().contains(suite) => {
            Some(Cause::other("it is of no suite that greenlatch knows"))
        }
        (_, []) => None,
        (_, changed) => {
            Some(Cause::other(&format!("{} changed while it ran", text::list(changed, 3))))
        }
    }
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

/// Makes a run partial if its output, a `.only` in its tests or the features of its build say so.
pub fn narrow(workspace: &Workspace, suite: &Suite, run: &mut Run) {
    if let Scope::Packages(packages) = &run.target.scope
        && suite.is_green_by_packages()
        && (run.report.outcome(run.exit_code) == Outcome::Passed
            || !suite.known_failures.is_empty())
        && let Some(cause) = workspace.project().built_otherwise(suite, packages)
    {
        run.target.scope = Scope::Partial(cause);
    }
    if run.target.scope != Scope::Full {
        return;
    }
    let stated = run.report.narrowed.clone().filter(|_| run.command.is_empty());
    let may_be_focused = run.honours_focus && run.report.outcome(run.exit_code) == Outcome::Passed;
    let focus = || may_be_focused.then(|| focus(workspace, suite, &run.report))?;
    let import_path = || {
        let is_needed =
            run.conditions.imports_more && discover::needs_current_folder(workspace.root(), suite);
        is_needed.then(|| {
            "run with the current folder on the import path, which the suite's command lacks"
                .to_owned()
        })
    };
    if let Some(cause) = stated.or_else(focus).or_else(import_path) {
        run.target.scope = Scope::Partial(cause);
    }
}

fn focus(workspace: &Workspace, suite: &Suite, report: &Report) -> Option<String> {
    const FOCUSING: &[&str] =
        &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "rb", "php", "scala"];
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
        let text = is_its_test.then(|| checkout.text(&path))??;
        let line = code::focused_test(&path, &text)
            .or_else(|| greenlatch_reporters::focused_test(&path, &text))?;
        is_in_run(&path)
            .then(|| format!("a test is focused at {}:{line}", text::one_line(&path, 200)))
    })
}
