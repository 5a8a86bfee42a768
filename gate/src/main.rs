//! The `greenlatch` binary: one module for each subcommand, and the wiring between the crates.

mod attribution;
mod cli;
mod commands;
mod console;
mod foreign;
mod linting;
mod policy;
mod recording;
mod session_file;
mod situation;
mod switch;
mod verdicts;
mod workspace;

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(cli::run().unwrap_or_else(|error| {
        console::warn(&format!("{error:#}"));
        2
    }))
}
