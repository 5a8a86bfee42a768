//! Tests of the public functions.

mod cases;
mod due;
mod edits;
mod harness;
mod languages;
mod same;
mod tables;
mod weakenings;

use greenlatch_model::event::FileChange;

fn change(path: &str, before: &str, after: &str) -> FileChange {
    let present = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    FileChange { path: path.to_owned(), before: present(before), after: present(after) }
}
