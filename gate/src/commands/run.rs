//! `greenlatch run`

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use greenlatch_engine::{affected, branch, run};

use super::{exit_code, open_leniently};
use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// Run this suite, or count COMMAND for it alone
    #[arg(long, value_name = "NAME")]
    suite: Option<String>,
    /// Take the config from REF, as `check --base` does
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Run only the failing tests, and those that the changes since the last full pass can reach
    #[arg(long, conflicts_with = "command")]
    affected: bool,
    /// With --affected: show those tests and why, and run none
    #[arg(long, requires = "affected")]
    list: bool,
    /// The test command. Without one, every suite runs that is not green or has new skips
    #[arg(trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(Args { suite, base, affected, list, command }: Args, dir: &Path) -> Result<u8> {
    let workspace = match &base {
        Some(base) => branch::under_base(dir, base)?.0,
        None => open_leniently(dir)?,
    };
    if list {
        affected::run::list(&workspace, suite.as_deref())?
            .iter()
            .for_each(|line| console::say(line));
        return Ok(0);
    }
    if affected {
        let (have_passed, line) =
            affected::run::suites(&workspace, suite.as_deref(), console::warn)?;
        console::warn(&line);
        return Ok(u8::from(!have_passed));
    }
    if command.is_empty() {
        let overall = run::suites(&workspace, suite.as_deref(), console::warn)?;
        console::warn(&overall.line());
        return Ok(exit_code(&overall));
    }
    let (status, line) = run::command(&workspace, &command, dir, suite.as_deref(), console::warn)?;
    console::warn(&line);
    Ok(u8::try_from(status).unwrap_or(1))
}
