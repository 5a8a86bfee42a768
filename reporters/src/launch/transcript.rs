//! Passes a command's output on as it comes, and keeps a copy on disk to be read afterwards.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::weave::Weave;
use super::{Stream, platform};
use crate::runners::Render;

/// A longer line is written out in pieces, so that memory stays flat.
const LONGEST_LINE: usize = 1 << 20;
/// The readers refuse more than 1 GiB, so a little more is enough for them to say so.
const MOST_KEPT: usize = (1 << 30) + (2 << 20);

/// Both outputs, merged line by line.
pub struct Transcript {
    spool: Spool,
    /// The unfinished line of each stream.
    open_lines: [Vec<u8>; 2],
    weave: Weave,
    shown: bool,
    render: Option<Box<dyn Render>>,
}

/// A full disk must not disturb the run, so its error waits for the end.
struct Spool {
    file: BufWriter<File>,
    size: usize,
    fault: Option<io::Error>,
}

impl Spool {
    fn write(&mut self, line: &[u8]) {
        if self.fault.is_none() && self.size <= MOST_KEPT {
            self.size += line.len();
            self.fault = self.file.write_all(line).err();
        }
    }
}

impl Transcript {
    pub fn new(path: &Path, shown: bool, render: Option<Box<dyn Render>>) -> io::Result<Self> {
        let file = BufWriter::with_capacity(64 << 10, File::create(path)?);
        let spool = Spool { file, size: 0, fault: None };
        Ok(Self { spool, open_lines: Default::default(), weave: Weave::default(), shown, render })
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
        self.weave.release(|line| self.spool.write(line));
        self.spool.fault.map_or_else(|| self.spool.file.flush(), Err)
    }

    fn keep(&mut self, stream: Stream, text: &[u8]) {
        let lines = || text.split_inclusive(|byte| *byte == b'\n');
        if let Some(render) = self.render.as_mut().filter(|_| self.shown && stream == Stream::Out) {
            let rendered: Vec<_> = lines().flat_map(|line| render.render(line)).collect();
            platform::show(stream, &rendered);
        }
        lines().for_each(|line| self.weave.line(stream, line, |due| self.spool.write(due)));
    }
}
