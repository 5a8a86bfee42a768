//! `greenlatch witness`, and `greenlatch shell`, which prints the code that calls it.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use greenlatch_engine::witness::{self, Environment};

#[derive(clap::Args)]
pub struct ShellArgs {
    /// The shell; put `eval "$(greenlatch shell bash)"` at the end of its start-up file
    shell: Shell,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shell {
    Bash,
    Zsh,
}

pub fn print_code(ShellArgs { shell }: ShellArgs, dir: &Path) -> Result<u8> {
    let shell = match shell {
        Shell::Bash => witness::Shell::Bash,
        Shell::Zsh => witness::Shell::Zsh,
    };
    let _ = io::stdout().write_all(witness::shell_code(shell, dir)?.as_bytes());
    Ok(0)
}

/// The command, if our arguments are `witness -- COMMAND`.
pub fn command(arguments: &[OsString]) -> Option<&[OsString]> {
    match arguments {
        [name, separator, words @ ..]
            if name == "witness" && separator == "--" && !words.is_empty() =>
        {
            Some(words)
        }
        _ => None,
    }
}

/// Ends as the command does. One that can't start ends as a shell would have it.
pub fn run(words: &[OsString]) -> u8 {
    // SAFETY: the process has started no thread yet.
    let environment = unsafe { Environment::take() };
    let object = |words: &str| drop(writeln!(io::stderr(), "greenlatch: {words}"));
    let status = witness::run(words, &environment, object).unwrap_or_else(|error| {
        let is_missing = error.kind() == ErrorKind::NotFound;
        let cause = if is_missing { "command not found".to_owned() } else { error.to_string() };
        let _ = writeln!(io::stderr(), "{}: {cause}", words[0].to_string_lossy());
        if is_missing { 127 } else { 126 }
    });
    u8::try_from(status).unwrap_or(1)
}
