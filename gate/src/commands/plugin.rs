//! `greenlatch plugin`

use std::io;
use std::path::Path;

use anyhow::Result;
use greenlatch_engine::plugin;

use super::open;
use crate::console;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Mark the start of a run. Prints a token, or nothing if the run is not to be recorded
    Begin {
        /// pytest, jest or vitest
        #[arg(long)]
        runner: String,
        /// The runner's process
        #[arg(long)]
        pid: u32,
        /// The runner's arguments
        #[arg(last = true)]
        arguments: Vec<String>,
    },
    /// Keep standard input open while the run goes on
    Hold {
        /// The runner's process
        #[arg(long)]
        pid: u32,
        /// What `begin` printed
        #[arg(long)]
        token: String,
    },
    /// Record the run, from tdd-guard's format on standard input
    Finish {
        /// What `begin` printed
        #[arg(long)]
        token: String,
        /// The runner's exit status
        #[arg(long, allow_negative_numbers = true)]
        exit_code: Option<i32>,
        /// What narrowed the run, where its arguments don't tell
        #[arg(long, value_name = "CAUSE", allow_hyphen_values = true)]
        partial: Option<String>,
        /// The runner's arguments again, as the secrets among them were not stored
        #[arg(last = true)]
        arguments: Vec<String>,
    },
}

pub fn run(args: Args, dir: &Path) -> Result<u8> {
    match args {
        Args::Begin { .. } if !plugin::is_wanted(dir) => {}
        Args::Begin { runner, pid, arguments } => {
            let token = plugin::begin(&open(dir)?, dir, &runner, pid, &arguments)?;
            token.iter().for_each(|token| console::say(token));
        }
        Args::Hold { pid, token } => plugin::hold(&open(dir)?, pid, &token),
        Args::Finish { token, exit_code, partial, arguments } => {
            let report = plugin::read(io::stdin().lock());
            plugin::finish(&open(dir)?, (&token, &arguments), &report, exit_code, partial)?;
        }
    }
    Ok(0)
}
