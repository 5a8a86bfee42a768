//! `greenlatch report`: records a run from what its runner wrote.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;

use greenlatch_evidence::ledger::{Timing, unnamed_suite};

use greenlatch_formats as formats;
use greenlatch_model::config::Suite;
use greenlatch_model::report::{Outcome, Report};
use greenlatch_model::run::{Run, Scope, Target};
use greenlatch_model::verdict::{Reason, Trouble, Verdict};
use greenlatch_model::{Timestamp, text};
use greenlatch_reporters::reports::{self, ReportFile};
use jiff::SignedDuration;

use crate::gaps::reported;
use crate::verdicts::Overall;
use crate::workspace::Workspace;
use crate::{Tell, attempts, attribution, recording};

/// How long before us the runner at the other end of a pipe may have started.
const LAUNCH_DELAY: SignedDuration = SignedDuration::from_secs(1);
const MAX_NAMED: usize = 5;

/// What the caller knows of a run, besides its reports.
pub struct Options<'a> {
    /// The reports' format, where it is not to be recognised.
    pub format: Option<&'a str>,
    /// The runner's exit status.
    pub exit_code: Option<i32>,
    /// The suite that ran.
    pub suite: Option<&'a str>,
    /// Only some of the suite's tests ran.
    pub partial: bool,
}

/// Where the reports are.
pub enum Source<'a> {
    /// Files, or folders of them.
    Files(&'a [PathBuf]),
    /// A stream, and when the file behind it was written if it is no pipe.
    Stream(&'a mut dyn Read, Option<Timestamp>),
}

/// A run as its reports tell it.
struct Reading {
    report: Report,
    timing: Timing,
    suite: Suite,
    /// Shards that were left out for being older than the code.
    old_files: Vec<String>,
}

/// Records a run that was made in `dir`. Returns how it ended, or `None` if there was no report.
pub fn record(
    workspace: &Workspace,
    source: Source<'_>,
    args: &Options<'_>,
    dir: &Path,
    tell: Tell,
) -> Result<Option<Outcome>> {
    let chosen = args.suite.map(|name| workspace.suite_named(name)).transpose()?;
    // Shards are partial each, and full together.
    let is_one_file = matches!(source, Source::Files([only]) if dir.join(only).is_file());
    let Reading { report, timing, suite, old_files } = match source {
        Source::Stream(input, written) => {
            read_input(workspace, (input, written), args.format, dir, chosen, tell)
        }
        Source::Files(files) => read_files(workspace, files, args.format, dir, chosen),
    };
    let scope = match (args.partial, old_files.is_empty()) {
        (true, _) => Scope::Partial("reported with --partial".to_owned()),
        (_, false) => Scope::Partial(format!(
            "left out as older than the code: {}",
            text::list(&old_files, MAX_NAMED)
        )),
        _ if is_one_file => {
            cause_on_record(workspace, &suite, &timing).map_or(Scope::Full, Scope::Partial)
        }
        _ => Scope::Full,
    };
    let target = Target { suite: Some(suite.name.clone()), scope };
    let mut run = Run::reported(target, report, args.exit_code);
    if run.target.scope == Scope::Full
        && run.report.narrowed.is_none()
        && run.report.outcome(run.exit_code) == Outcome::Passed
        && let Some(cause) = reported::lacking(workspace, &suite, &run)
    {
        run.target.scope = Scope::Partial(cause);
    }
    let (suite, recorded) = recording::record(workspace, &mut run, &timing)?;

    let verdict = workspace.verdict(&suite);
    // What the verdict's own reason says is not said twice.
    let is_unfinished = matches!(verdict.reason, Reason::Incomplete(Trouble::Unfinished(_)));
    if let Some(cause) = run.report.unfinished.as_ref().filter(|_| !is_unfinished) {
        tell(&text::one_line(cause, 300));
    }
    let named = if verdict.verdict == Verdict::Partial && !args.partial { MAX_NAMED } else { 0 };
    old_files.iter().skip(named).for_each(|old| tell(&format!("{old} is old")));
    tell(&match workspace.suites().contains(&suite) {
        true => Overall::of(vec![verdict]).line(),
        false => "recorded, but for no suite; name the one that ran with --suite".to_owned(),
    });
    Ok((!run.report.unreadable).then_some(recorded.outcome))
}

/// What narrowed the run that wrote the report, if we saw that run ourselves.
fn cause_on_record(workspace: &Workspace, suite: &Suite, timing: &Timing) -> Option<String> {
    let Timing::Reported { finished: written, .. } = *timing else { return None };
    let verdict = workspace.verdict(suite);
    let Reason::NoFullPass { narrowed, .. } = verdict.reason else { return None };
    let during = attempts::last_began(workspace, suite)?..=verdict.finished?;
    narrowed.filter(|_| during.contains(&written))
}

fn suite_of(
    workspace: &Workspace,
    chosen: Option<&Suite>,
    report: &Report,
    places: &[&Path],
) -> Suite {
    let found = || match attribution::candidates(workspace, report, places)[..] {
        [only] => only.clone(),
        _ => unnamed_suite(),
    };
    chosen.cloned().unwrap_or_else(found)
}

fn read_input(
    workspace: &Workspace,
    (mut input, written): (&mut dyn Read, Option<Timestamp>),
    format: Option<&str>,
    dir: &Path,
    chosen: Option<&Suite>,
    tell: Tell,
) -> Reading {
    let (began, start) = (Timestamp::now(), recording::begin(workspace));

    let report = formats::read(&mut input, format);
    let _ = io::copy(&mut input, &mut io::sink());
    workspace.rescan();
    let timing = match written {
        Some(written) => recording::timing_of(&report, written, &[]),
        // As with `cat old.xml |`, the report itself may say that its run began before we did.
        None if report.started.is_some_and(|stated| stated < began - LAUNCH_DELAY) => {
            recording::timing_of(&report, stated_end(&report).unwrap_or(began).min(began), &[])
        }
        None if outlasts(&report, began) => {
            let (started, files) = (Timestamp::UNIX_EPOCH, Vec::new());
            tell("this report is old: its run took longer than the pipe was open");
            Timing::Reported { started, finished: began, files }
        }
        None => Timing::Watched(start),
    };
    let suite = suite_of(workspace, chosen, &report, &[dir]);
    Reading { report, timing, suite, old_files: Vec::new() }
}

/// Whether the run can't have taken place since `began`.
fn outlasts(report: &Report, began: Timestamp) -> bool {
    let open_for = Timestamp::now().duration_since(began) + LAUNCH_DELAY;
    report.duration_ms.is_some_and(|took| i128::from(took) > open_for.as_millis())
}

fn stated_end(report: &Report) -> Option<Timestamp> {
    let duration = SignedDuration::from_millis(report.duration_ms?.try_into().ok()?);
    report.started?.checked_add(duration + LAUNCH_DELAY).ok()
}

fn read_files(
    workspace: &Workspace,
    files: &[PathBuf],
    format: Option<&str>,
    dir: &Path,
    chosen: Option<&Suite>,
) -> Reading {
    workspace.take_in_foreign();
    let paths: Vec<_> = files.iter().map(|file| dir.join(file)).collect();
    let mut files = reports::read_files(&paths, format);
    let inside = files.iter().filter_map(|file| workspace.relative(&file.path));
    let (inside, tree): (Vec<_>, _) = (inside.collect(), workspace.rescan());
    let telling = files.iter().max_by_key(|file| (!file.report.unreadable, file.modified));
    let suite = telling.map_or_else(unnamed_suite, |file| {
        suite_of(workspace, chosen, &file.report, &[&file.path, dir])
    });
    let name =
        |file: &ReportFile| file.path.strip_prefix(dir).unwrap_or(&file.path).display().to_string();

    let mut old_files = Vec::new();
    if files.len() > 1 {
        let is_old = |file: &ReportFile| {
            let timing = recording::timing_of(&file.report, file.modified, &inside);
            !workspace.checkout.overtaken_by(&suite, &timing, &tree).is_empty()
        };
        let (old, fresh): (Vec<_>, Vec<_>) = files.into_iter().partition(is_old);
        (old_files, files) = if fresh.is_empty() {
            (Vec::new(), old)
        } else {
            (old.iter().map(name).collect(), fresh)
        };
    }
    let starts = files.iter().map(|file| recording::start_of(&file.report, file.modified));
    let timing = Timing::Reported {
        started: starts.min().unwrap_or_else(Timestamp::now),
        finished: files.iter().map(|file| file.modified).max().unwrap_or_else(Timestamp::now),
        files: inside,
    };
    let report = formats::merge(files.into_iter().map(|file| (name(&file), file.report)).collect());
    Reading { report, timing, suite, old_files }
}
