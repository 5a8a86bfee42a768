//! `greenlatch witness`: stands between a shell and a test runner, and records the run.
//!
//! Nobody asked for us here. So nothing is printed, and whatever goes wrong on our side, the
//! command runs once and ends as it would have. The one exception is a run that guards a commit.

pub(crate) mod guard;
mod parts;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::{env, io};

use anyhow::Result;
use greenlatch_evidence::ledger::{Start, Timing, unnamed_suite};
use greenlatch_evidence::{root, secrets};
use greenlatch_hosts::witness::Prelude;
pub use greenlatch_hosts::witness::Shell;
use greenlatch_model::config::Suite;
use greenlatch_model::files::{CONFIG_FILE, DATA_DIR};
use greenlatch_model::run::{Run, Scope};
use greenlatch_model::text;
use greenlatch_reporters::launch::{Finished, Options, RUN_VARIABLE};
pub use greenlatch_reporters::witness::Environment;
use greenlatch_reporters::witness::{self, Role, Supervised};
use greenlatch_reporters::{Project, Share};

use crate::attempts::{self, Attempt, Cause};
use crate::policy::Policy;
use crate::workspace::Workspace;
use crate::{readiness, recording};

/// The code that has a shell start likely test commands through us.
pub(crate) fn prelude(project: Project) -> io::Result<Prelude> {
    let (programs, signs) = witness::vocabulary(project);
    Ok(Prelude { binary: env::current_exe()?, programs, signs })
}

/// The prelude for a person's own shell. It knows the suites of the project at `dir`, if any.
pub fn shell_code(shell: Shell, dir: &Path) -> Result<String> {
    let workspace = Workspace::open(dir).ok();
    Ok(prelude(workspace.as_ref().map_or(Project { root: dir, suites: &[] }, |own| Project {
        root: own.root(),
        suites: &own.config.suites,
    }))?
    .text(shell))
}

/// Runs `words`, and gives their exit status, or why they can't be started. `object` is told why a
/// status of 0 has become 1.
pub fn run(words: &[OsString], environment: &Environment, object: fn(&str)) -> io::Result<i32> {
    panic::set_hook(Box::new(|_| {}));
    let mut ended = None;
    let objection =
        panic::catch_unwind(AssertUnwindSafe(|| record(words, environment, &mut ended)));
    let Some((exit_code, killed_by)) = ended else { return witness::hand_over(words, environment) };
    killed_by.into_iter().for_each(witness::die_of);
    match objection.ok().flatten().filter(|_| exit_code == 0) {
        Some(words) => {
            object(&words);
            Ok(1)
        }
        None => Ok(exit_code),
    }
}

/// Leaves `ended` empty unless the command has run. Gives any objection to its pass.
fn record(
    words: &[OsString],
    environment: &Environment,
    ended: &mut Option<(i32, Option<i32>)>,
) -> Option<String> {
    let cwd = root::resolve(&env::current_dir().ok()?);
    let workspace = workspace_at(&cwd)?;
    let mut note_end = |finished: &Finished| {
        *ended = Some((finished.exit_code, finished.killed_by));
        workspace.rescan();
    };
    match workspace.project().role_of(words, &cwd, environment) {
        Role::Other => tracing::debug!(program = ?words[0], "no test run; handed to the program"),
        Role::Tests(launch, shares) => {
            let options = Options { env: environment.restored(), ..Options::default() };
            let command = launch.command().to_owned();
            secrets::look_in(&cwd);
            secrets::learn(&command);
            let mut suites = readiness::needed_for(&workspace, launch.targets());
            suites.extend(shares.iter().map(|(suite, _)| *suite));
            suites.dedup();
            let signal =
                suites.iter().find_map(|it| readiness::ask(&workspace, it)?.interrupted_by);
            if let Some(signal) = signal {
                note_end(&Finished {
                    exit_code: 128 + signal,
                    killed_by: Some(signal),
                    ..Finished::default()
                });
                return None;
            }
            // Such a step may leave no run behind, and so none may be awaited.
            let beside = shares.iter().filter(|(_, share)| share.is_beside_a_runner);
            let unannounced: Vec<_> = beside.map(|(suite, _)| &suite.name).collect();
            let mut watched = recording::watch(&workspace, *launch, options, &unannounced).ok()?;
            note_end(&watched.finished);
            let runs = std::mem::take(&mut watched.finished.runs);
            let step = parts::Step { command: &command, status: watched.finished.exit_code };
            return enter(&workspace, &watched.start, runs, &shares, step);
        }
        Role::Wrapper(supervision) => {
            let bash =
                prelude(Project { root: workspace.root(), suites: workspace.known_suites() })
                    .ok()?
                    .text(Shell::Bash);
            let (command, start) = (supervision.command().to_owned(), recording::begin(&workspace));
            secrets::learn(&command);
            let Supervised { finished, is_unexplained } =
                supervision.run(environment, &bash).ok()?;
            note_end(&finished);
            let shows_nothing = finished.runs.is_empty();
            enter(
                &workspace,
                &start,
                finished.runs,
                &[],
                parts::Step { command: &command, status: finished.exit_code },
            );
            let attempt = match is_unexplained && shows_nothing {
                true => Attempt::Uncounted(unexplained(&command)),
                false => Attempt::Recorded,
            };
            attempts::note(&workspace, &start, &unnamed_suite(), attempt);
        }
    }
    None
}

/// Why a wrapper's run does not count.
pub(crate) fn unexplained(command: &str) -> Cause {
    let command = text::one_line(&secrets::masked(command), 80);
    Cause::other(&format!("greenlatch can't tell which tests `{command}` ran"))
}

/// A shell may be anywhere, and must not leave a data folder in each project that it visits.
fn workspace_at(cwd: &Path) -> Option<Workspace> {
    let root = root::of_folder(cwd)?;
    let is_ours = root.join(CONFIG_FILE).is_file() || root.join(DATA_DIR).is_dir();
    let is_recorded = env::var_os(RUN_VARIABLE).is_some_and(|outer| root == outer);
    let workspace =
        (is_ours && !is_recorded).then(|| Workspace::under(Policy::read(&root), root))?;
    workspace.fault.is_none().then_some(workspace)
}

fn enter(
    workspace: &Workspace,
    start: &Start,
    mut runs: Vec<Run>,
    shares: &[(&Suite, Share)],
    step: parts::Step<'_>,
) -> Option<String> {
    let timing = Timing::Watched(start.clone());
    let mut unfinished = Vec::new();
    for (suite, share) in shares {
        let is_own = |run: &Run| run.target.suite.as_ref() == Some(&suite.name);
        // In the suite's whole command, a type checker that prints no results counts by its status too.
        let is_mute = |run: &Run| is_own(run) && run.report.unreadable && step.status == 0;
        if share.is_beside_a_runner && runs.iter().any(is_mute) {
            runs.retain(|run| !is_mute(run));
            attempts::note(workspace, start, suite, Attempt::Part);
        }
        let at = runs.iter().position(is_own);
        match parts::add(workspace, (suite, share), at.map(|at| &runs[at]), step, &timing) {
            Some(whole) => drop(runs.splice(at.map_or(0..0, |at| at..at + 1), [whole])),
            None if at.is_none() => runs.extend(parts::failure((suite, share), step)),
            None => unfinished.push(*suite),
        }
    }
    let mut guards = Vec::new();
    for mut run in runs {
        let is_whole = run.target.scope == Scope::Full && step.status == 0;
        // What can't be recorded here is left to the hook, which may be outside a sandbox.
        let Ok((suite, recorded)) = recording::record(workspace, &mut run, &timing) else {
            continue;
        };
        let attempt = match (
            recording::why_uncounted(workspace, &suite, &run, &recorded),
            Attempt::of(&recorded),
        ) {
            (Some(cause), _) => Attempt::Uncounted(cause),
            (None, Attempt::Recorded) if unfinished.contains(&&suite) => Attempt::Part,
            (None, attempt) => attempt,
        };
        tracing::debug!(?run.target, ?attempt, "witnessed");
        attempts::note(workspace, start, &suite, attempt);
        guards.extend(is_whole.then_some(suite));
    }
    guards.iter().find_map(|suite| guard::objection(workspace, suite, start.time))
}
