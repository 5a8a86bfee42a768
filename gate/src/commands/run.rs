//! `greenlatch run`: runs tests, passes their output on, and records them.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, ensure};
use greenlatch_model::config::Suite;
use greenlatch_model::report::Outcome;
use greenlatch_model::text;
use greenlatch_model::verdict::Verdict;
use greenlatch_reporters::launch::{Launch, Options};

use crate::verdicts::Overall;
use crate::workspace::Workspace;
use crate::{console, recording};

#[derive(clap::Args)]
pub struct Args {
    /// Run this suite, or count COMMAND for it alone
    #[arg(long, value_name = "NAME")]
    suite: Option<String>,
    /// Take the config from REF, as `check --base` does
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The test command. Without one, every suite that is not green runs
    #[arg(trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(args: Args, dir: &Path) -> Result<u8> {
    let workspace = match &args.base {
        Some(base) => super::check::branch::under_base(dir, base)?.0,
        None => Workspace::open_leniently(dir)?,
    };
    let named = args.suite.as_deref().filter(|_| workspace.fault.is_none());
    let suite = named.map(|name| workspace.suite_named(name)).transpose()?;
    match args.command.is_empty() {
        true => run_suites(&workspace, suite),
        false => run_command(&workspace, &args.command, dir, suite),
    }
}

fn run_command(
    workspace: &Workspace,
    words: &[OsString],
    dir: &Path,
    suite: Option<&Suite>,
) -> Result<u8> {
    let launch = Launch::new(&workspace.project(), words, dir, suite);
    let ran = recording::launch(workspace, launch, Options::default())?;
    let fault = ran.fault.map(|fault| format!("{fault:#}")).or_else(|| workspace.fault.clone());
    let (counted, stray): (Vec<_>, Vec<_>) =
        ran.recorded.iter().partition(|(suite, _)| workspace.suites().contains(suite));
    console::warn(&match (fault, &stray[..]) {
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
    });
    Ok(u8::try_from(ran.exit_code).unwrap_or(1))
}

fn run_suites(workspace: &Workspace, chosen: Option<&Suite>) -> Result<u8> {
    workspace.ensure_sound()?;
    workspace.checkout.store.ensure_writable()?;
    let suites = chosen.map_or(workspace.known_suites(), std::slice::from_ref);
    ensure!(
        !suites.is_empty(),
        "no test suite was found; give the command, as in `greenlatch run -- make test`, or add a [[suite]] to greenlatch.toml"
    );
    for suite in suites {
        if chosen.is_none() && workspace.verdict(suite).verdict == Verdict::Green {
            continue;
        }
        let launch = Launch::of_suite(&workspace.project(), suite);
        let ran = recording::launch(workspace, launch, Options::default())?;
        ran.fault.map_or(Ok(()), Err)?;
        if ran.interrupted {
            break;
        }
    }
    let overall = Overall::of(suites.iter().map(|suite| workspace.verdict(suite)).collect());
    console::warn(&overall.line());
    Ok(overall.exit_code())
}
