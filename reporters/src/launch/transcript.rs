//! Passes a command's output on as it comes, and reads it meanwhile, so that the verdict does not
//! wait for a second pass over it. A copy of bounded size is kept, for output that must be divided.

use std::fs::File;
use std::io::{self, BufWriter, PipeWriter, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use greenlatch_model::report::Report;

use super::cargo_order::CargoOrder;
use super::traces::Traces;
use super::{Stream, platform};
use crate::observe::{Console, MAX_HELD};
use crate::runners::Render;

/// A longer line is written out in pieces, so that memory stays flat.
const MAX_LINE: usize = 1 << 20;
const BUFFER_SIZE: usize = 64 << 10;

/// Both outputs, merged line by line.
pub struct Transcript {
    sink: Sink,
    reader: JoinHandle<Report>,
    format: Option<String>,
    /// The unfinished line of each stream.
    open_lines: [Vec<u8>; 2],
    order: CargoOrder,
    display: Option<Display>,
}

/// What is shown of the output.
pub struct Display {
    /// Rebuilds the console from a machine report on standard output.
    pub render: Option<Box<dyn Render>>,
    /// Takes out what our own flags made the command print.
    pub traces: Option<Traces>,
    /// Nobody reads this stream any more.
    pub is_closed: [bool; 2],
}

struct Sink {
    reader: BufWriter<PipeWriter>,
    /// `None` once it is too long, or the disk is full; neither must disturb the run.
    copy: Option<(PathBuf, BufWriter<File>)>,
    size: u64,
}

impl Sink {
    fn write(&mut self, text: &[u8]) {
        let _ = self.reader.write_all(text);
        self.size += text.len() as u64;
        self.copy.take_if(|(_, file)| self.size > MAX_HELD || file.write_all(text).is_err());
    }
}

impl Display {
    fn show(&mut self, stream: Stream, bytes: &[u8]) {
        let without = self.traces.as_mut().map(|traces| traces.removed(stream, bytes));
        let bytes = without.as_deref().unwrap_or(bytes);
        self.is_closed[stream as usize] |= !platform::show(stream, bytes);
    }

    fn render(&mut self, step: impl FnOnce(&mut dyn Render, &mut [Vec<u8>; 2])) {
        let mut due = Default::default();
        if let Some(render) = &mut self.render {
            step(render.as_mut(), &mut due);
            self.show(Stream::Err, &due[1]);
            self.show(Stream::Out, &due[0]);
        }
    }
}

impl Transcript {
    pub fn new(path: &Path, format: Option<&str>, display: Option<Display>) -> io::Result<Self> {
        let copy =
            Some((path.to_owned(), BufWriter::with_capacity(BUFFER_SIZE, File::create(path)?)));
        let (input, output) = io::pipe()?;
        let (format, own) = (format.map(String::from), format.map(String::from));
        let reader = thread::Builder::new()
            .spawn(move || greenlatch_formats::read(input, own.as_deref()))?;
        let sink = Sink { reader: BufWriter::with_capacity(BUFFER_SIZE, output), copy, size: 0 };
        let (open_lines, order) = Default::default();
        Ok(Self { sink, reader, format, open_lines, order, display })
    }

    /// Takes in what the command has just written. False if nobody reads that stream any more.
    pub fn take(&mut self, stream: Stream, bytes: &[u8]) -> bool {
        let is_raw = |display: &&mut Display| display.render.is_none() || stream == Stream::Err;
        if let Some(display) = self.display.as_mut().filter(is_raw) {
            display.show(stream, bytes);
        }
        let mut open = std::mem::take(&mut self.open_lines[stream as usize]);
        let whole = memchr::memrchr(b'\n', bytes).map(|at| open.len() + at + 1);
        open.extend_from_slice(bytes);
        if let Some(end) = whole.or((open.len() > MAX_LINE).then_some(open.len())) {
            self.keep(stream, &open[..end]);
            open.drain(..end);
        }
        self.open_lines[stream as usize] = open;
        self.display.as_ref().is_none_or(|display| !display.is_closed[stream as usize])
    }

    /// All that the command printed.
    pub fn finish(mut self) -> Console<'static> {
        for stream in [Stream::Out, Stream::Err] {
            let mut open = std::mem::take(&mut self.open_lines[stream as usize]);
            if !open.is_empty() {
                open.push(b'\n');
                self.keep(stream, &open);
            }
        }
        if let Some(display) = &mut self.display {
            display.render(|render, due| render.end(due));
        }
        self.order.release(|line| self.sink.write(line));
        let Sink { reader, copy, .. } = self.sink;
        drop(reader);
        let copy = copy.and_then(|(path, mut file)| file.flush().is_ok().then_some(path));
        let crashed =
            |_| Report::unreadable("greenlatch crashed on this output, which is our fault");
        Console::of_stream(self.format, self.reader.join().unwrap_or_else(crashed), copy)
    }

    fn keep(&mut self, stream: Stream, text: &[u8]) {
        let lines = || text.split_inclusive(|byte| *byte == b'\n');
        if let Some(display) = self.display.as_mut().filter(|_| stream == Stream::Out) {
            display.render(|render, due| lines().for_each(|line| render.line(line, due)));
        }
        if self.order.lets_through(stream, text) {
            return self.sink.write(text);
        }
        lines().for_each(|line| self.order.line(stream, line, |due| self.sink.write(due)));
    }
}
