//! Coverage reports: which lines a run executed, by the names that the tool gave the files.

mod cobertura;
mod go;
mod lcov;
mod lines;

use std::io::{self, BufRead, BufReader, Read};

use anyhow::Context;

use crate::input::decoded;
pub use lines::{Coverage, LineRange};

type Reader = fn(&mut dyn BufRead) -> anyhow::Result<Coverage>;

/// Reads LCOV, Cobertura or Go's profile, recognised from the content. A report that is cut off
/// is an error, since a later part may have executed what an earlier one did not.
pub fn read(input: impl Read) -> anyhow::Result<Coverage> {
    let mut text = decoded(input);
    let head = head(&mut text)?;
    let reader = reader_for(&head).context("it is not LCOV, Cobertura or a Go profile")?;
    reader(&mut BufReader::new(head.chain(text)))
}

/// Whether `input` starts like something that [`read`] takes.
pub fn is_report(input: impl Read) -> bool {
    head(decoded(input)).is_ok_and(|head| reader_for(&head).is_some())
}

fn head(text: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    text.take(4096).read_to_end(&mut head)?;
    Ok(head)
}

fn reader_for(head: &[u8]) -> Option<Reader> {
    match String::from_utf8_lossy(head).trim_start() {
        head if head.starts_with("mode:") => Some(go::read),
        head if head.starts_with('<') => cobertura::starts(head).then_some(cobertura::read),
        head => lcov::starts(head).then_some(lcov::read),
    }
}
