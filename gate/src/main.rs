//! The `greenlatch` binary: arguments, printing and exit codes. The work is the engine's.

mod cli;
mod commands;
mod console;
mod diagnostics;

use std::process::ExitCode;

fn main() -> ExitCode {
    diagnostics::start();
    ExitCode::from(cli::run().unwrap_or_else(|error| {
        console::warn(&format!("{error:#}"));
        2
    }))
}
