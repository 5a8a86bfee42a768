//! Starts a test command, passes its output on, and reads what it says.

mod capture;
mod machine;
#[cfg_attr(unix, path = "launch/unix.rs")]
#[cfg_attr(not(unix), path = "launch/portable.rs")]
mod platform;
#[cfg(unix)]
mod signals;
#[cfg(all(test, unix))]
mod tests;
mod transcript;
mod weave;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process;
use std::time::Duration;

use anyhow::Context;
use greenlatch_model::command::{Command, Ending};
use greenlatch_model::config::Suite;
use greenlatch_model::report::Report;
use greenlatch_model::run::{Run, Target};

use crate::Project;
use crate::observe::{Console, Reading};
use crate::project::Plan;
use crate::reports::{self, Since};
use crate::runners::calls::{ends_with_step, quoted};
use crate::runners::{Delivery, Instrument, resolve};
pub use capture::{Captured, capture};
use transcript::Transcript;

/// The exit status of a command that ran out of time, as `timeout` gives it.
const TIMED_OUT: i32 = 124;

/// How to run a command.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Show none of its output, and give it no input.
    pub quiet: bool,
    /// End it and all that it started after this long. It then gets no input.
    pub time_limit: Option<Duration>,
    /// More variables for it.
    pub env: Vec<(OsString, OsString)>,
}

/// A command that has ended.
#[derive(Debug)]
pub struct Finished {
    /// Its exit status: 128 plus the number of a signal, 127 if it is missing, 124 out of time.
    pub exit_code: i32,
    /// One run for each of [`Launch::targets`].
    pub runs: Vec<Run>,
    /// We were told to stop while it ran, so nothing more should be started.
    pub interrupted: bool,
    /// It ran out of time.
    pub timed_out: bool,
    /// What it printed, if that was not shown.
    pub output: String,
}

/// A test command that is ready to start.
pub struct Launch<'a> {
    project: Project<'a>,
    /// The program and its arguments, or nothing for a line that goes through the shell.
    words: Vec<OsString>,
    dir: PathBuf,
    command: Command,
    plan: Plan<'a>,
    targets: Vec<Target>,
}

/// One of a command's two outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stream {
    Out,
    Err,
}

/// How a command is wired up.
#[derive(Default)]
struct Wiring {
    /// Its output goes on to ours, so it may use our terminal.
    shown: bool,
    /// Its two outputs must not share a pipe.
    separate: bool,
    time_limit: Option<Duration>,
}

/// How a process ended.
struct Exit {
    /// `None` if it ran out of time.
    code: Option<i32>,
    /// The signal that we passed on to it.
    signal: Option<i32>,
}

impl<'a> Launch<'a> {
    /// A program and its arguments, run in `cwd`. With `suite`, it counts for that suite only.
    pub fn new(
        project: &Project<'a>,
        words: &[OsString],
        cwd: &Path,
        suite: Option<&'a Suite>,
    ) -> Self {
        let readable: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
        let line = quoted(readable.iter().map(AsRef::as_ref));
        let mut command = greenlatch_shell::parse(&line, cwd);
        command.text = line;
        let plan = Plan::of_request(*project, &command, suite);
        plan.mark(&mut command);
        let (words, dir, targets) = (words.to_vec(), cwd.to_owned(), plan.targets());
        Self { project: *project, words, dir, command, plan, targets }
    }

    /// A suite's own command, run by the shell in the suite's folder.
    pub fn of_suite(project: &Project<'a>, suite: &'a Suite) -> Self {
        let (mut command, plan) = Plan::of_suite(*project, suite, &[]);
        command.text.clone_from(&suite.command);
        let (dir, targets) = (resolve(project.root, &suite.dir), plan.targets());
        Self { project: *project, words: Vec::new(), dir, command, plan, targets }
    }

    /// What it will cover, as far as the command tells.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// The command as a person would type it.
    pub fn command(&self) -> &str {
        &self.command.text
    }

    /// Runs it to its end. An error is our own fault; a command that can't start is a result.
    pub fn run(self, options: Options) -> anyhow::Result<Finished> {
        let scratch = scratch_folder()?;
        let (flags, delivery) =
            self.instrument(scratch.path()).map(|own| (own.flags, own.delivery)).unzip();
        let (render, file) = match delivery {
            Some(Delivery::Stdout(render)) => (Some(render), None),
            other => (None, other),
        };
        let since = self.report_files();
        let wiring = Wiring {
            shown: !options.quiet,
            separate: render.is_some(),
            time_limit: options.time_limit,
        };
        let mut child = self.process(&flags.unwrap_or_default());
        child.envs(options.env);
        if options.quiet || options.time_limit.is_some() {
            child.stdin(process::Stdio::null());
        }
        let log = scratch.path().join("console");
        let mut transcript = Transcript::new(&log, wiring.shown, render)?;
        let program = child.get_program().to_string_lossy().into_owned();
        let exit =
            match platform::run(child, &wiring, |stream, bytes| transcript.take(stream, bytes)) {
                Ok(exit) => exit,
                Err(error) => return Ok(self.unstarted(&program, &error)),
            };
        transcript.finish().context("can't keep the command's output; check the room in TMPDIR")?;

        let exit_code = exit.code.unwrap_or(TIMED_OUT);
        let console = Console::of_file(&log);
        let reading = Reading {
            project: self.project,
            command: &self.command,
            plan: &self.plan,
            machine: file.and_then(|file| machine::report(&file, &console, exit_code)),
            console,
            cut: false,
            ending: Ending::Exit(exit.code.unwrap_or(128 + 9)),
            since,
            own_line: self.words.is_empty() || self.command.steps.len() <= 1,
        };
        let stopped = match (exit.code, exit.signal, options.time_limit) {
            (None, _, Some(limit)) => {
                Some(format!("it did not end within {:.0} s", limit.as_secs_f32().ceil()))
            }
            (_, Some(signal), _) => Some(format!("it was interrupted by signal {signal}")),
            _ => None,
        };
        let mut runs = reading.runs();
        for run in &mut runs {
            run.report.unfinished = stopped.clone().or(run.report.unfinished.take());
        }
        let output = options.quiet.then(|| reading.console.text().ok()).flatten();
        Ok(Finished {
            exit_code,
            runs,
            interrupted: exit.signal.is_some(),
            timed_out: exit.code.is_none(),
            output: output.unwrap_or_default().to_owned(),
        })
    }

    /// The flags that get a machine report, where the line is one runner that flags can reach.
    fn instrument(&self, scratch: &Path) -> Option<Instrument> {
        let mut tests = self.plan.calls.iter().filter(|(_, call)| call.may_run_tests());
        let (at, call) = tests.next().filter(|_| tests.next().is_none())?;
        let selection = call.selection.as_ref()?;
        let mut suites = self.plan.trials.iter().filter_map(|trial| trial.suite);
        let reachable = at + 1 == self.command.steps.len()
            && ends_with_step(&self.command.text, &self.command.steps[*at])
            && !call.words.iter().any(|word| word == "--")
            && suites.all(|suite| suite.report.is_none() && suite.format.is_none());
        let separators = call.separators.as_ref().filter(|_| reachable)?;
        let mut instrument = (selection.runner.instrument)(selection, scratch)?;
        instrument.flags.splice(..0, separators.iter().map(|word| (*word).to_owned()));
        Some(instrument)
    }

    fn report_files(&self) -> Since {
        let suites = self.plan.trials.iter().filter_map(|trial| trial.suite);
        let listings = suites.filter_map(|suite| {
            Some(reports::listing(&resolve(self.project.root, &suite.dir), suite.report.as_ref()?))
        });
        Since::Listing(listings.flatten().collect())
    }

    fn process(&self, flags: &[String]) -> process::Command {
        let mut child = match self.words.split_first() {
            Some((program, arguments)) => {
                let mut child = process::Command::new(program);
                child.args(arguments).args(flags);
                child
            }
            None if flags.is_empty() => shell(&self.command.text),
            None => {
                let flags = quoted(flags.iter().map(String::as_str));
                shell(&format!("{} {flags}", self.command.text.trim_end()))
            }
        };
        child.current_dir(&self.dir).env("GREENLATCH_RUN", self.project.root);
        if self.plan.calls.iter().any(|(_, call)| call.fans_out.is_some()) {
            // What turbo replays from its cache is no run.
            child.env("TURBO_FORCE", "true");
        }
        child
    }

    fn unstarted(&self, program: &str, error: &io::Error) -> Finished {
        let (exit_code, cause) = match error.kind() {
            _ if !self.dir.is_dir() => {
                (127, format!("the folder {} is missing", self.dir.display()))
            }
            ErrorKind::NotFound => (127, format!("`{program}` was not found")),
            _ => (126, format!("`{program}` could not be started: {error}")),
        };
        let run = |target: &Target| Run {
            target: target.clone(),
            command: self.command.text.clone(),
            report: Report::unreadable(&cause),
            exit_code: Some(exit_code),
            fail_fast: false,
            honours_focus: false,
            partly_seen: false,
        };
        let runs = self.targets.iter().map(run).collect();
        Finished { exit_code, runs, interrupted: false, timed_out: false, output: cause }
    }
}

/// A temporary folder that only the user can enter.
pub fn scratch_folder() -> anyhow::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("greenlatch-").tempdir().context("can't make a temporary folder; check TMPDIR")
}

/// `line` as a POSIX shell runs it. On Windows, git brings one.
fn shell(line: &str) -> process::Command {
    let mut command = process::Command::new("sh");
    command.arg("-c").arg(line);
    command
}
