//! `greenlatch completions`: prints a shell's completion script.

use anyhow::Result;

use clap_complete::Shell;

use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete in
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(Args { shell }: Args, mut command: clap::Command) -> Result<u8> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "greenlatch", &mut script);
    console::say(String::from_utf8(script)?.trim_end());
    Ok(0)
}
