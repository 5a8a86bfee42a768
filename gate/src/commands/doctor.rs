//! `greenlatch doctor`

use std::path::Path;

use anyhow::Result;
use greenlatch_engine::doctor::{self, Diagnosis};
use greenlatch_model::text::{counted, one_line};

use crate::console;

pub fn run(dir: &Path) -> Result<u8> {
    let problems = doctor::run(dir, show)?;
    console::say(&match problems {
        0 => "The set-up is sound.".to_owned(),
        _ => format!("Found {}.", counted(problems, "problem")),
    });
    Ok(u8::from(problems > 0))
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
