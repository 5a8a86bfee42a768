//! `greenlatch run`

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use greenlatch_engine::{branch, run};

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
    /// The test command. Without one, every suite that is not green runs
    #[arg(trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(Args { suite, base, command }: Args, dir: &Path) -> Result<u8> {
    let workspace = match &base {
        Some(base) => branch::under_base(dir, base)?.0,
        None => open_leniently(dir)?,
    };
    if command.is_empty() {
        let overall = run::suites(&workspace, suite.as_deref())?;
        console::warn(&overall.line());
        return Ok(exit_code(&overall));
    }
    let (status, line) = run::command(&workspace, &command, dir, suite.as_deref())?;
    console::warn(&line);
    Ok(u8::try_from(status).unwrap_or(1))
}
