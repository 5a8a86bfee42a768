//! `greenlatch doctor`

use std::path::Path;

use anyhow::Result;
use greenlatch_engine::doctor::{self, Diagnosis, Health};
use greenlatch_model::text::{counted, one_line};

use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// Run each suite once, and show what was read of it
    #[arg(long)]
    run: bool,
}

pub fn run(Args { run }: Args, dir: &Path) -> Result<u8> {
    let health = doctor::run(dir, run, show)?;
    let advice = if run { "" } else { "; `greenlatch doctor --run` tries them" };
    console::say(&match health {
        Health::Sound => "The set-up is sound.".to_owned(),
        Health::Untried => {
            format!("Found no problem, but not every suite has passed here{advice}.")
        }
        Health::Problems(problems) => format!("Found {}.", counted(problems, "problem")),
    });
    Ok(u8::from(matches!(health, Health::Problems(_))))
}

fn show(diagnosis: Diagnosis<'_>) {
    let line = |label, text: &str| console::say(&format!("{label:<8} {}", one_line(text, 600)));
    match diagnosis {
        Diagnosis::Sound(text) => line("ok", text),
        Diagnosis::Note(text) => line("note", text),
        Diagnosis::Problem(text, repair) => {
            line("problem", text);
            line("", &format!("Repair: {repair}"));
        }
    }
}
