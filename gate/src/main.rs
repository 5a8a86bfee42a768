//! The `greenlatch` binary: one module for each subcommand, and the wiring between the crates.

mod cli;
mod commands;
mod console;

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(cli::run().unwrap_or_else(|error| {
        console::warn(&format!("{error:#}"));
        2
    }))
}
