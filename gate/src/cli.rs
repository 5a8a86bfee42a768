//! The command line.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::commands::{completions, doctor, init, log, uninstall};

/// Lets a coding agent finish only on a real pass of the code as it stands.
#[derive(Parser)]
#[command(name = "greenlatch", version)]
pub struct Cli {
    /// Act as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    dir: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the suites, write greenlatch.toml and register the hooks
    Init(init::Args),
    /// Show the recent runs and decisions
    Log(log::Args),
    /// Check the set-up, and say how to repair it
    Doctor(doctor::Args),
    /// Take our entries out of the agents' settings
    Uninstall(uninstall::Args),
    /// Print the completion script for a shell
    Completions(completions::Args),
}

/// Runs the command and returns its exit code.
pub fn run() -> Result<u8> {
    let cli = Cli::parse();
    let dir = greenlatch_evidence::root::resolve(&cli.dir.unwrap_or_else(|| ".".into()));
    match cli.command {
        Command::Init(args) => init::run(args, &dir),
        Command::Log(args) => log::run(args, &dir),
        Command::Doctor(args) => doctor::run(args, &dir),
        Command::Uninstall(args) => uninstall::run(args, &dir),
        Command::Completions(args) => completions::run(args),
    }
}
