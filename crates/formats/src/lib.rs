//! Readers for what test runners, linters and coverage tools write. They know no project.
//!
//! One pass over a runner's output serves every format: each line goes to the console readers that
//! it can concern, and one that starts an XML or JSON report hands the stream to that report's.

mod console;
pub mod coverage;
mod documents;
mod input;
mod json;
pub mod lint;
mod merge;
mod naming;
mod scan;
mod stream;
mod tally;
#[cfg(test)]
mod tests;

use std::io::Read;

use greenlatch_model::report::Report;

pub use console::node::FILE_WITHOUT_TESTS;
pub use input::{MAX_DOCUMENT_SIZE, TOO_LARGE};
pub use merge::merge;

/// The name of every format, as [`read`] takes it.
pub fn names() -> Vec<&'static str> {
    let documents = documents::FORMATS.iter().map(|format| format.name);
    documents.chain(console::FORMATS.iter().map(|format| format.name)).collect()
}

/// Reads a runner's output to its end, in bounded memory.
///
/// Without a `format`, every format is recognised from the content, and the output of several
/// runners makes one report. With one, all others are noise.
pub fn read(mut input: impl Read, format: Option<&str>) -> Report {
    let mut input = input::Input::new(&mut input, MAX_DOCUMENT_SIZE);
    if let Some(unknown) = format.filter(|name| !names().contains(name)) {
        input.drain();
        let known = names().join(", ");
        return Report::unreadable(format!("`{unknown}` is not a format; use one of {known}"));
    }
    stream::read(&mut input, format)
}
