//! `greenlatch run`: runs tests, passes their output on, and records them.

mod table;

use std::ffi::OsString;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};

use greenlatch_model::config::Suite;
use greenlatch_model::report::Outcome;
use greenlatch_model::run::Scope;
use greenlatch_model::verdict::Verdict;
use greenlatch_model::{Timestamp, text};
use greenlatch_reporters::launch::{Launch, Options};

use crate::verdicts::Overall;
use crate::witness::guard;
use crate::workspace::Workspace;
use crate::{Tell, retries};

/// Runs a command in `dir`, for the suite of this name or those that it evidently runs. Returns its
/// exit status, and a line on what that means for the project.
pub fn command(
    workspace: &Workspace,
    words: &[OsString],
    dir: &Path,
    suite: Option<&str>,
    tell: Tell,
) -> Result<(i32, String)> {
    let named = suite.filter(|_| workspace.fault.is_none());
    let suite = named.map(|name| workspace.suite_named(name)).transpose()?;
    let launch = || Launch::new(&workspace.project(), words, dir, suite);
    let began = Timestamp::now();
    let ran = retries::run(workspace, &launch, Options::default(), &tell)?;
    let fault = ran.fault.map(|fault| format!("{fault:#}")).or_else(|| workspace.fault.clone());
    let (counted, stray): (Vec<_>, Vec<_>) =
        ran.recorded.iter().partition(|(suite, _)| workspace.suites().contains(suite));
    let line = match (fault, &stray[..]) {
        (Some(fault), _) => format!("no verdict on this run: {fault}"),
        (None, [(_, run), ..]) if counted.is_empty() => {
            let ending = match &run.outcome {
                Outcome::Unfinished(cause) => format!(" ({})", text::one_line(cause, 200)),
                _ => String::new(),
            };
            let overall = Overall::of(workspace.verdicts()).line();
            format!("this run{ending} is of no known suite; the project is {overall}")
        }
        _ if counted.is_empty() => {
            format!(
                "this command runs no tests; the project is {}",
                Overall::of(workspace.verdicts()).line()
            )
        }
        _ => {
            Overall::of(counted.iter().map(|(suite, _)| workspace.verdict(suite)).collect()).line()
        }
    };
    let is_whole = ran.exit_code == 0 && ran.runs.iter().all(|run| run.target.scope == Scope::Full);
    let mut guards = counted.iter().filter(|_| is_whole);
    let objection = guards.find_map(|(suite, _)| guard::objection(workspace, suite, began));
    Ok(objection.map_or((ran.exit_code, line), |words| (1, words)))
}

/// The suite of this name, or else all.
pub(crate) fn chosen<'w>(workspace: &'w Workspace, name: Option<&str>) -> Result<&'w [Suite]> {
    workspace.ensure_sound()?;
    let chosen = name.map(|name| workspace.suite_named(name)).transpose()?;
    workspace.checkout.store.ensure_writable()?;
    let suites = chosen.map_or(workspace.known_suites(), std::slice::from_ref);
    ensure!(
        !suites.is_empty(),
        "no test suite was found; give the command, as in `greenlatch run -- make test`, or add a [[suite]] to greenlatch.toml"
    );
    Ok(suites)
}

/// Runs the suite of this name, or else all that are not green or have newly skipped tests, and gives
/// their verdict.
pub fn suites(workspace: &Workspace, name: Option<&str>, tell: Tell) -> Result<Overall> {
    let (suites, start) = (chosen(workspace, name)?, Timestamp::now());
    let (are_several, mut times) = (suites.len() > 1, vec![None; suites.len()]);
    for (at, suite) in suites.iter().enumerate() {
        let verdict = workspace.verdict(suite);
        let is_done =
            name.is_none() && verdict.verdict == Verdict::Green && !verdict.has_new_skips();
        if are_several {
            let doing = if is_done { "green already" } else { &suite.command };
            let line = format!("[{}/{}] {}: {doing}", at + 1, suites.len(), suite.name);
            tell(&text::one_line(&line, 200));
        }
        if is_done {
            continue;
        }
        let (began, launch) = (Instant::now(), || Launch::of_suite(&workspace.project(), suite));
        let ran = retries::run(workspace, &launch, Options::default(), &tell)?;
        times[at] = Some(began.elapsed());
        ran.fault.map_or(Ok(()), Err)?;
        if ran.interrupted {
            break;
        }
    }
    let verdicts: Vec<_> = suites.iter().map(|suite| workspace.verdict(suite)).collect();
    if are_several {
        table::lines(&verdicts, &times).iter().for_each(|line| tell(line));
    }
    let mut overall = Overall::of(verdicts);
    let mut guards = suites.iter().filter(|_| overall.verdict == Verdict::Green);
    if let Some(words) = guards.find_map(|suite| guard::objection(workspace, suite, start)) {
        (overall.verdict, overall.reason) = (Verdict::Partial, words);
    }
    Ok(overall)
}
