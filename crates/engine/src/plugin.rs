//! `greenlatch plugin`: what the runners' plug-ins call at the start and the end of a run.

use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};
use greenlatch_evidence::ledger::{Start, Timing};
use greenlatch_evidence::store::{self, PATIENT};
use greenlatch_evidence::{root, secrets};
use greenlatch_formats as formats;
use greenlatch_model::report::Report;
use greenlatch_model::run::{Conditions, Run, Scope, Target, Via};
use greenlatch_reporters::Invocation;
use greenlatch_reporters::launch::RUN_VARIABLE;
use greenlatch_system::processes;
use serde::{Deserialize, Serialize};

use crate::attempts::{self, Attempt};
use crate::expected::Expected;
use crate::workspace::Workspace;
use crate::{foreign, recording};

const BEGUN: &str = "plugins";

#[derive(Serialize, Deserialize)]
struct Begun {
    start: Start,
    targets: Vec<Target>,
    command: String,
    fail_fast: bool,
    honours_focus: bool,
    #[serde(default)]
    conditions: Conditions,
}

fn file_of(token: &str) -> String {
    format!("{BEGUN}/{}", store::key(token))
}

/// Whether a plug-in's run in `dir` is to be recorded. One under `greenlatch run` already is.
pub fn is_wanted(dir: &Path) -> bool {
    let under_run = env::var_os(RUN_VARIABLE);
    root::of_folder(dir).is_some_and(|root| under_run.is_none_or(|ours| root != ours))
}

/// Marks the start of a run by process `pid`. Returns its token, unless it is of no suite.
pub fn begin(
    workspace: &Workspace,
    dir: &Path,
    runner: &str,
    pid: u32,
    arguments: &[String],
) -> Result<Option<String>> {
    let Invocation { mut targets, fail_fast, honours_focus, mut conditions } =
        workspace.project().invocation(runner, arguments, dir);
    if targets.is_empty() {
        return Ok(None);
    }
    let expected = Expected::now(workspace, Via::Plugin);
    targets.iter_mut().for_each(|target| expected.apply(target, &mut conditions));
    let words = [runner].into_iter().chain(arguments.iter().map(String::as_str));
    let begun = Begun {
        start: recording::begin(workspace),
        targets,
        command: secrets::masked(&shlex::try_join(words)?),
        fail_fast,
        honours_focus,
        conditions,
    };
    let run = (&begun.targets[..], &*begun.command, Via::Plugin);
    let lock = recording::announce(workspace, &begun.start, run, Some(pid))?;
    // This process ends at once, so another keeps the run's lock open.
    let mut holder = Command::new(env::current_exe()?);
    holder.args(["plugin", "hold", "--pid", &pid.to_string(), "--token", &begun.start.id]);
    processes::spawn_silent(holder.current_dir(workspace.root()).stdin(lock))?;
    let locked = workspace.checkout.store.lock(PATIENT)?;
    locked.trim(BEGUN, 64, u64::MAX);
    locked.write_unmasked(&file_of(&begun.start.id), &begun)?;
    Ok(Some(begun.start.id))
}

/// Returns when process `pid` is gone, or the run that began with `token` has been recorded.
pub fn hold(workspace: &Workspace, pid: u32, token: &str) {
    while processes::is_at_work(pid) && workspace.checkout.store.is_running(token) {
        thread::sleep(Duration::from_millis(20));
    }
}

/// Reads what a plug-in sends at the end of its run.
pub fn read(input: impl Read) -> Report {
    formats::read(input, Some(foreign::FORMAT))
}

/// Records the run that began with `token`. `partial` is what narrowed it, besides its arguments.
pub fn finish(
    workspace: &Workspace,
    (token, arguments): (&str, &[String]),
    report: &Report,
    exit_code: Option<i32>,
    partial: Option<String>,
) -> Result<()> {
    secrets::learn(&shlex::try_join(arguments.iter().map(String::as_str))?);
    let store = &workspace.checkout.store;
    let begun = store.read::<Begun>(&file_of(token))?;
    let Begun { start, targets, command, fail_fast, honours_focus, conditions } =
        begun.context("this run is not recorded, as its start is no longer on record")?;
    let timing = Timing::Watched(start.clone());
    for mut target in targets {
        target.scope = partial.clone().map_or(target.scope, Scope::Partial);
        let run = Run::reported(target, report.clone(), exit_code);
        let mut run =
            Run { command: command.clone(), via: Via::Plugin, fail_fast, honours_focus, ..run };
        run.conditions.clone_from(&conditions);
        let (suite, recorded) = recording::record(workspace, &mut run, &timing)?;
        attempts::note(workspace, &start, &suite, Attempt::of(&recorded));
    }
    store.release_run(token);
    store.lock(PATIENT)?.remove(&file_of(token))
}
