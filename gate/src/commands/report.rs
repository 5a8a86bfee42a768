//! `greenlatch report`: records a run from what its runner wrote.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use greenlatch_evidence::ledger::{Timing, unnamed_suite};
use greenlatch_evidence::root;
use greenlatch_formats as formats;
use greenlatch_model::config::Suite;
use greenlatch_model::report::{Outcome, Report};
use greenlatch_model::run::{Run, Scope, Target};
use greenlatch_model::{Timestamp, text};
use greenlatch_reporters::reports::{self, ReportFile};
use jiff::SignedDuration;

use crate::verdicts::Overall;
use crate::workspace::Workspace;
use crate::{attribution, console, recording};

/// How long before us the runner at the other end of a pipe may have started.
const LAUNCH_DELAY: SignedDuration = SignedDuration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// The format, where it is not to be recognised from the content
    #[arg(long, value_parser = PossibleValuesParser::new(formats::names()))]
    format: Option<String>,
    /// The runner's exit status
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    exit_code: Option<i32>,
    /// The suite that ran
    #[arg(long, value_name = "NAME")]
    suite: Option<String>,
    /// Only some of the suite's tests ran
    #[arg(long)]
    partial: bool,
    /// Report files, folders of them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// A run as its reports tell it.
struct Reading {
    report: Report,
    timing: Timing,
    suite: Suite,
    /// Shards that were left out for being older than the code.
    old_files: Vec<String>,
}

pub fn run(args: Args, dir: &Path) -> Result<u8> {
    let is_piped = args.files.iter().any(|file| file.as_os_str() == "-");
    let outcome = record(&args, dir, is_piped);
    if is_piped && outcome.is_err() {
        // Our fault must not cut the runner off, nor swallow its output.
        let _ = io::copy(&mut io::stdin(), &mut io::stdout());
    }
    outcome
}

fn record(args: &Args, dir: &Path, is_piped: bool) -> Result<u8> {
    ensure!(!is_piped || args.files.len() == 1, "give either files or `-`, not both");
    let workspace = Workspace::open(dir)?;
    let chosen = args.suite.as_deref().map(|name| workspace.suite_named(name)).transpose()?;
    let Reading { report, timing, suite, old_files } = match is_piped {
        true => read_input(&workspace, args, dir, chosen),
        false => read_files(&workspace, args, dir, chosen),
    };
    let scope = match (args.partial, old_files.is_empty()) {
        (true, _) => Scope::Partial("reported with --partial".to_owned()),
        (_, false) => Scope::Partial(format!(
            "left out as older than the code: {}",
            text::list(&old_files, 5)
        )),
        _ => Scope::Full,
    };
    let target = Target { suite: Some(suite.name.clone()), scope };
    let mut run = Run::reported(target, report, args.exit_code);
    let (suite, recorded) = recording::record(&workspace, &mut run, &timing)?;

    let verdict = workspace.verdict(&suite);
    let trouble = run.report.unfinished.as_ref().map(|cause| text::one_line(cause, 300));
    let remarks = trouble.into_iter().chain(old_files.iter().map(|old| format!("{old} is old")));
    for remark in
        remarks.filter(|remark| !verdict.reason.contains(remark.trim_end_matches(" is old")))
    {
        console::warn(&remark);
    }
    console::warn(&match workspace.suites().contains(&suite) {
        true => Overall::of(vec![verdict]).line(),
        false => "recorded, but for no suite; name the one that ran with --suite".to_owned(),
    });
    Ok(match recorded.outcome {
        _ if run.report.unreadable => 2,
        Outcome::Passed => 0,
        _ => 1,
    })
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

fn read_input(workspace: &Workspace, args: &Args, dir: &Path, chosen: Option<&Suite>) -> Reading {
    let (began, start) = (Timestamp::now(), recording::begin(workspace));
    let mut input = Echo(io::stdin().lock());
    let report = formats::read(&mut input, args.format.as_deref());
    let _ = io::copy(&mut input, &mut io::sink());
    workspace.rescan();
    let timing = match redirected_file_time() {
        Some(written) => recording::timing_of(&report, written, &[]),
        // As with `cat old.xml |`, the report itself may say that its run began before we did.
        None if report.started.is_some_and(|stated| stated < began - LAUNCH_DELAY) => {
            recording::timing_of(&report, stated_end(&report).unwrap_or(began).min(began), &[])
        }
        None => Timing::Watched(start),
    };
    let suite = suite_of(workspace, chosen, &report, &[dir]);
    Reading { report, timing, suite, old_files: Vec::new() }
}

fn stated_end(report: &Report) -> Option<Timestamp> {
    let duration = SignedDuration::from_millis(report.duration_ms?.try_into().ok()?);
    report.started?.checked_add(duration + LAUNCH_DELAY).ok()
}

/// With `< file`, the run is as old as that file.
fn redirected_file_time() -> Option<Timestamp> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    let file = std::fs::File::from(handle.ok()?).metadata().ok().filter(|file| file.is_file())?;
    Timestamp::try_from(file.modified().ok()?).ok()
}

fn read_files(workspace: &Workspace, args: &Args, dir: &Path, chosen: Option<&Suite>) -> Reading {
    workspace.take_in_foreign();
    let paths: Vec<_> = args.files.iter().map(|file| dir.join(file)).collect();
    let mut files = reports::read_files(&paths, args.format.as_deref());
    let inside = files.iter().filter_map(|file| workspace.relative(&file.path));
    let (inside, tree): (Vec<_>, _) = (inside.collect(), workspace.rescan());
    let telling = files.iter().max_by_key(|file| (!file.report.unreadable, file.modified));
    let suite = telling.map_or_else(unnamed_suite, |file| {
        suite_of(workspace, chosen, &file.report, &[&file.path, dir])
    });
    let name = |file: &ReportFile| {
        root::relative(dir, &file.path).unwrap_or_else(|| file.path.display().to_string())
    };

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

/// Passes on what is read, at once and unchanged.
struct Echo<R>(R);

impl<R: Read> Read for Echo<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let mut output = io::stdout().lock();
        let _ = output.write_all(&buffer[..length]).and_then(|()| output.flush());
        Ok(length)
    }
}
