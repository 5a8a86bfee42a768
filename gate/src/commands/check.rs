//! `greenlatch check`: the verdict on the tree as it stands.

pub mod branch;

use std::path::Path;

use anyhow::Result;

use crate::console;
use crate::verdicts::Overall;
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also look for tests weakened since the branch left REF, under REF's config; print Markdown
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

pub fn run(args: Args, dir: &Path) -> Result<u8> {
    let checked = match &args.base {
        Some(base) => branch::check(dir, base, args.json),
        None => check(dir, args.json),
    };
    if let (Err(fault), true) = (&checked, args.json) {
        console::say(&serde_json::to_string(&Overall::fault(format!("{fault:#}")))?);
    }
    checked
}

fn check(dir: &Path, as_json: bool) -> Result<u8> {
    let workspace = Workspace::open(dir)?;
    workspace.checkout.store.ensure_writable()?;
    let overall = Overall::of(workspace.verdicts());
    console::say(&if as_json { serde_json::to_string(&overall)? } else { overall.line() });
    Ok(overall.exit_code())
}
