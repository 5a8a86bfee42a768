//! Starts a test command, passes its output on, and reads what it says.

mod capture;
mod cargo_order;
mod cross_check;
mod machine;
mod passes;
#[cfg_attr(unix, path = "launch/unix.rs")]
#[cfg_attr(windows, path = "launch/windows.rs")]
mod platform;
mod process;
mod retry;
#[cfg(unix)]
mod signals;
#[cfg(all(test, unix))]
mod tests;
mod traces;
mod transcript;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use greenlatch_model::command::{Command, Ending};
use greenlatch_model::config::Suite;
use greenlatch_model::report::Report;
use greenlatch_model::run::{Run, Target, Via};
use greenlatch_system::programs;

use crate::Project;
use crate::affected::Tracer;
use crate::observe::Execution;
use crate::project::{Plan, SuiteCommand};
use crate::reach::Imports;
use crate::reports::{self, Since};
use crate::runners::calls::{ends_with_step, quoted};
use crate::runners::selection::Selection;
use crate::runners::{Delivery, owned, resolve, variables};
pub use capture::{Captured, capture};
use cross_check::CrossCheck;
use passes::Passes;
pub(crate) use platform::{die_of, replace_with};
pub(crate) use process::Process;
pub use process::{Finished, Options, scratch_folder};

/// Names the project whose run a process is part of. Plug-ins and the witness then keep out of it.
pub const RUN_VARIABLE: &str = "GREENLATCH_RUN";

/// A test command that is ready to start.
pub struct Launch<'a> {
    project: Project<'a>,
    /// The program and its arguments, or nothing for a line that goes through the shell.
    words: Vec<OsString>,
    dir: PathBuf,
    command: Command,
    plan: Plan<'a>,
    targets: Vec<Target>,
    via: Via,
    /// Words for its runner, after all others.
    last_words: Vec<String>,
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
    /// It gets each signal and a closed pipe as if we were not there.
    stands_in: bool,
    time_limit: Option<Duration>,
}

/// How a process ended.
#[derive(Default)]
struct Exit {
    /// `None` if it ran out of time.
    code: Option<i32>,
    /// The signal that we passed on to it.
    signal: Option<i32>,
    killed_by: Option<i32>,
    /// We closed one of its outputs, as ours was closed.
    is_cut_off: bool,
}

impl<'a> Launch<'a> {
    /// A program and its arguments, run in `cwd`. With `suite`, it counts for that suite only.
    pub fn new(
        project: &Project<'a>,
        words: &[OsString],
        cwd: &Path,
        suite: Option<&'a Suite>,
    ) -> Self {
        let command = command_of(words, cwd, &variables::of_line());
        let plan = Plan::of_request(*project, &command, suite);
        Self::planned(project, words, cwd, (command, plan), Via::Run)
    }

    pub(crate) fn planned(
        project: &Project<'a>,
        words: &[OsString],
        cwd: &Path,
        (mut command, plan): (Command, Plan<'a>),
        via: Via,
    ) -> Self {
        plan.mark(&mut command);
        let (words, dir, targets) = (words.to_vec(), cwd.to_owned(), plan.targets());
        Self { project: *project, words, dir, command, plan, targets, via, last_words: Vec::new() }
    }

    /// A suite's own command, run by the shell in the suite's folder.
    pub fn of_suite(project: &Project<'a>, suite: &'a Suite) -> Self {
        let (command, plan) = Plan::of_suite(*project, suite, &variables::of_line());
        let (dir, targets) = (resolve(project.root, &suite.dir), plan.targets());
        Self {
            project: *project,
            words: Vec::new(),
            dir,
            command,
            plan,
            targets,
            via: Via::Run,
            last_words: Vec::new(),
        }
    }

    /// A line that runs a part of the suite, by the shell in the suite's folder.
    pub fn of_part(project: &Project<'a>, suite: &'a Suite, line: &str) -> Self {
        let dir = resolve(project.root, &suite.dir);
        let (mut command, inherited) = (greenlatch_shell::parse(line, &dir), variables::of_line());
        let own = SuiteCommand::of(*project, suite).non_incremental(&inherited);
        let env = [inherited, own].concat();
        command.steps.iter_mut().for_each(|step| drop(step.env.splice(..0, env.iter().cloned())));
        let plan = Plan::of_request(*project, &command, Some(suite));
        Self::planned(project, &[], &dir, (command, plan), Via::Run)
    }

    /// Adds a word for its runner that changes nothing of what the run counts for.
    pub(crate) fn with_last_word(mut self, word: String) -> Self {
        self.last_words.push(word);
        self
    }

    /// Whether we choose how its runner reports.
    pub(crate) fn gets_machine_report(&self) -> bool {
        self.added_flags(Path::new("")).1.is_some()
    }

    /// What it will cover, as far as the command tells.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// The way in which its runs come in.
    pub fn via(&self) -> Via {
        self.via
    }

    /// Its steps.
    pub fn line(&self) -> &Command {
        &self.command
    }

    /// The command as a person would type it.
    pub fn command(&self) -> &str {
        &self.command.text
    }

    /// Runs it to its end. An error is our own fault, from before its start; a command that can't
    /// start is a result.
    pub fn run(self, options: Options) -> anyhow::Result<Finished> {
        let scratch = scratch_folder()?;
        let (flags, delivery) = self.added_flags(scratch.path());
        let (render, file) = match delivery {
            Some(Delivery::Stdout(render)) => (Some(render), None),
            other => (None, other),
        };
        let since = self.report_files();
        let tracer = Tracer::ask(self.project, &self.plan, scratch.path());
        let mut command = self.process(&flags, tracer.as_ref());
        let home = self.plan.calls.last().map_or(&self.dir, |(_, call)| &call.dir);
        let passes = Passes::ask(&self.plan, scratch.path());
        let imports = Imports::watch(&mut command, self.project.root, home, scratch.path());
        let cross_check = CrossCheck::ask(&self.plan, &mut command, scratch.path());
        let program = command.get_program().to_string_lossy().into_owned();
        let process = Process {
            command,
            scratch: &scratch,
            stands_in: self.via == Via::Witnessed,
            format: self.plan.runs.first().and_then(|planned| planned.suite?.format.as_deref()),
            render,
            first_flag: flags.iter().map(String::as_str).find(|flag| *flag != "--"),
        };
        let (ended, console) = match process.run(&options)? {
            Ok(ended) => ended,
            Err(error) if self.via == Via::Witnessed => return Err(error.into()),
            Err(error) => return Ok(self.unstarted(&program, &error)),
        };
        let execution = Execution {
            project: self.project,
            command: &self.command,
            plan: &self.plan,
            via: self.via,
            machine: file.and_then(|file| machine::report(&file, &console, ended.status())),
            console,
            cut: false,
            ending: Ending::Exit(ended.status()),
            since,
            own_line: self.words.is_empty() || self.command.steps.len() <= 1,
        };
        let output = options.quiet.then(|| execution.console.text().ok()).flatten();
        let (mut runs, other_code) = (execution.runs(), imports.and_then(|own| own.other_code()));
        runs.iter_mut().for_each(|run| run.report.other_code.clone_from(&other_code));
        runs.iter_mut().for_each(|run| run.trace = tracer.as_ref().and_then(Tracer::read));
        passes.iter().zip(&mut runs).for_each(|(passes, run)| passes.add_to(run));
        cross_check.iter().for_each(|check| check.add_failures(&mut runs));
        Ok(Finished { output: output.unwrap_or_default().to_owned(), ..ended.with(runs) })
    }

    /// The flags that get a fresh machine report, where the line is one runner that flags can reach.
    fn added_flags(&self, scratch: &Path) -> (Vec<String>, Option<Delivery>) {
        let Some((selection, separators)) = self.reachable_runner() else {
            return Default::default();
        };
        let mut suites = self.plan.runs.iter().filter_map(|planned| planned.suite);
        let is_ours_to_choose =
            suites.all(|suite| suite.report.is_none() && suite.format.is_none());
        let instrument =
            is_ours_to_choose.then(|| (selection.runner.instrument)(selection, scratch));
        let (flags, delivery) = instrument.flatten().map(|own| (own.flags, own.delivery)).unzip();
        let mut flags =
            [(selection.runner.uncached)(self.via, scratch), flags.unwrap_or_default()].concat();
        flags.extend_from_slice(&self.last_words);
        if !flags.is_empty() {
            flags.splice(..0, owned(separators));
        }
        (flags, delivery)
    }

    fn reachable_runner(&self) -> Option<(&Selection, &[&'static str])> {
        let mut tests = self.plan.calls.iter().filter(|(_, call)| call.may_run_tests());
        let (at, call) = tests.next().filter(|_| tests.next().is_none())?;
        let selection = call.selection.as_ref().filter(|own| (own.runner.is_certain)(own))?;
        let is_reachable = at + 1 == self.command.steps.len()
            && ends_with_step(&self.command.text, &self.command.steps[*at])
            && !call.words.iter().any(|word| word == "--")
            // It takes flags for its own, and passes none on to the runner.
            && call.program() != "rake";
        Some((selection, call.separators.as_deref().filter(|_| is_reachable)?))
    }

    fn report_files(&self) -> Since {
        let suites = self.plan.runs.iter().filter_map(|planned| planned.suite);
        let listings = suites.filter_map(|suite| {
            Some(reports::listing(&resolve(self.project.root, &suite.dir), suite.report.as_ref()?))
        });
        Since::Listing(listings.flatten().collect())
    }

    fn process(&self, flags: &[String], tracer: Option<&Tracer>) -> std::process::Command {
        let line =
            tracer.map_or_else(|| self.command.text.clone(), |it| it.kept_in(&self.command.text));
        let mut child = match self.words.split_first() {
            Some((program, arguments)) => {
                let flags = flags.iter().map(OsString::from);
                programs::command(program, arguments.iter().cloned().chain(flags), &self.dir)
            }
            None if flags.is_empty() => programs::shell_line(&line, &self.dir),
            None => {
                let flags = quoted(flags.iter().map(String::as_str));
                programs::shell_line(&format!("{} {flags}", line.trim_end()), &self.dir)
            }
        };
        for suite in
            self.plan.runs.iter().filter_map(|run| run.suite).filter(|_| self.words.is_empty())
        {
            child
                .envs(SuiteCommand::of(self.project, suite).non_incremental(&variables::of_line()));
        }
        child.current_dir(&self.dir).env(RUN_VARIABLE, self.project.root);
        if self.via == Via::Run && self.plan.calls.iter().any(|(_, call)| call.fans_out.is_some()) {
            // What turbo or nx replays from its cache is no run, and nx may hide its tasks' output.
            child.env("TURBO_FORCE", "true").env("NX_SKIP_NX_CACHE", "true");
            child.env("NX_DEFAULT_OUTPUT_STYLE", "static");
        }
        child
    }

    fn unstarted(&self, program: &str, error: &io::Error) -> Finished {
        let (exit_code, cause) = match error.kind() {
            _ if !self.dir.is_dir() => {
                (127, format!("the folder {} is missing", self.dir.display()))
            }
            ErrorKind::NotFound if cfg!(windows) && program == programs::SHELL => {
                let cause =
                    "its program was not found, or the line needs the `sh` of Git for Windows";
                (127, cause.to_owned())
            }
            ErrorKind::NotFound => (127, format!("`{program}` was not found")),
            _ => (126, format!("`{program}` could not be started: {error}")),
        };
        let run = |target: &Target| Run {
            command: self.command.text.clone(),
            via: self.via,
            honours_focus: false,
            ..Run::reported(target.clone(), Report::unreadable(&cause), Some(exit_code))
        };
        let runs = self.targets.iter().map(run).collect();
        Finished { exit_code, runs, output: cause, ..Finished::default() }
    }
}

/// A program and its arguments, as the line that would start them with `env`.
pub(crate) fn command_of(words: &[OsString], cwd: &Path, env: &[(String, String)]) -> Command {
    let readable: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
    let mut command = greenlatch_shell::parse(&quoted(readable.iter().map(AsRef::as_ref)), cwd);
    command.steps.iter_mut().for_each(|step| drop(step.env.splice(..0, env.iter().cloned())));
    command
}
