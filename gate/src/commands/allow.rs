//! `greenlatch allow`

use std::path::Path;

use anyhow::Result;
use greenlatch_engine::{Choice, waivers};

use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// A rule, for its last finding, or a number from --list [default: the last refusal's]
    #[arg(value_name = "RULE|N")]
    which: Option<Choice>,
    /// Show the findings that can be allowed, and allow none
    #[arg(long, conflicts_with = "which")]
    list: bool,
}

pub fn run(Args { which, list }: Args, dir: &Path) -> Result<u8> {
    console::say(&waivers::allow(dir, (!list).then(|| which.unwrap_or(Choice::Last)))?);
    Ok(0)
}
