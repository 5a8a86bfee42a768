//! Passes a command's output on as it comes, and keeps a copy on disk to be read afterwards.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::{Stream, platform};
use crate::runners::Render;

/// A longer line is written out in pieces, so that memory stays flat.
const LONGEST_LINE: usize = 1 << 20;
/// The readers refuse more than 1 GiB, so a little more is enough for them to say so.
const MOST_KEPT: usize = (1 << 30) + (2 << 20);

/// Both outputs, merged line by line.
pub struct Transcript {
    file: BufWriter<File>,
    kept: usize,
    fault: Option<io::Error>,
    /// The unfinished line of each stream.
    open_lines: [Vec<u8>; 2],
    shown: bool,
    render: Option<Box<dyn Render>>,
}

impl Transcript {
    pub fn new(path: &Path, shown: bool, render: Option<Box<dyn Render>>) -> io::Result<Self> {
        let file = BufWriter::new(File::create(path)?);
        Ok(Self { file, kept: 0, fault: None, open_lines: Default::default(), shown, render })
    }

    /// Takes in what the command has just written.
    pub fn take(&mut self, stream: Stream, bytes: &[u8]) {
        if self.shown && (self.render.is_none() || stream == Stream::Err) {
            platform::show(stream, bytes);
        }
        let mut open = std::mem::take(&mut self.open_lines[stream as usize]);
        let whole = memchr::memrchr(b'\n', bytes).map(|at| open.len() + at + 1);
        open.extend_from_slice(bytes);
        if let Some(end) = whole.or((open.len() > LONGEST_LINE).then_some(open.len())) {
            self.keep(stream, &open[..end]);
            open.drain(..end);
        }
        self.open_lines[stream as usize] = open;
    }

    /// Ends the copy, and tells whether it is whole.
    pub fn finish(mut self) -> io::Result<()> {
        for stream in [Stream::Out, Stream::Err] {
            let mut open = std::mem::take(&mut self.open_lines[stream as usize]);
            if !open.is_empty() {
                open.push(b'\n');
                self.keep(stream, &open);
            }
        }
        self.fault.map_or_else(|| self.file.flush(), Err)
    }

    fn keep(&mut self, stream: Stream, lines: &[u8]) {
        let split = || lines.split_inclusive(|byte| *byte == b'\n');
        if let Some(render) = self.render.as_mut().filter(|_| self.shown && stream == Stream::Out) {
            platform::show(
                stream,
                &split().flat_map(|line| render.render(line)).collect::<Vec<_>>(),
            );
        }
        if self.fault.is_some() || self.kept > MOST_KEPT {
            return;
        }
        self.kept += lines.len();
        self.fault = match memchr::memchr(b'\r', lines) {
            None => self.file.write_all(lines),
            Some(_) => split().try_for_each(|line| self.file.write_all(last_drawn(line))),
        }
        .err();
    }
}

/// A progress bar returns to the start of its line and is drawn over.
fn last_drawn(line: &[u8]) -> &[u8] {
    let start = memchr::memrchr(b'\r', line.trim_ascii_end()).map_or(0, |at| at + 1);
    &line[start..]
}
