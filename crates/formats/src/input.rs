//! The input as UTF-8, with look-ahead, bounded lines and a size limit for structured reports.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use quick_xml::events::Event;

/// The most bytes that one XML or JSON report may have.
pub const MAX_DOCUMENT_SIZE: u64 = 1 << 30;
/// The cause given for a report beyond that.
pub const TOO_LARGE: &str = "the report is larger than the limit of 1 GiB";
/// How much of a console line is kept.
const MAX_LINE_SIZE: usize = 64 * 1024;
const BUFFER_SIZE: usize = 64 * 1024;
const MAX_DECLARATION_SIZE: u64 = 128;

type Decoded<R> = DecodeReaderBytes<Chain<Cursor<Vec<u8>>, BufReader<R>>, Vec<u8>>;

/// Decodes by the byte-order mark, else by an XML declaration, else as UTF-8. Bad bytes are replaced.
pub fn decoded<R: Read>(source: R) -> Decoded<R> {
    let (mut source, mut head) = (BufReader::new(source), Vec::new());
    // A fault of the source comes up again at the next read.
    let _ = source.by_ref().take(MAX_DECLARATION_SIZE).read_until(b'>', &mut head);
    let encoding = declared_encoding(&head).unwrap_or(UTF_8);
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(encoding)).bom_override(true).strip_bom(true);
    decoder.build(Cursor::new(head).chain(source))
}

fn declared_encoding(head: &[u8]) -> Option<&'static Encoding> {
    let mut reader = quick_xml::Reader::from_reader(head.trim_ascii_start());
    let Event::Decl(declaration) = reader.read_event().ok()? else { return None };
    // A declaration that reads as ASCII is not in UTF-16, whatever it says.
    Some(Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?.output_encoding())
}

/// A buffered stream that never fails: a read error ends it and is kept for the report.
pub struct Input<'a> {
    source: Decoded<&'a mut dyn Read>,
    buffer: Box<[u8]>,
    start: usize,
    end: usize,
    ended: bool,
    /// Bytes taken from the source so far.
    fetched: u64,
    max_document_size: u64,
    document_start: Option<u64>,
    /// Why the stream ended before its end.
    pub failure: Option<String>,
}

impl<'a> Input<'a> {
    pub fn new(source: &'a mut dyn Read, max_document_size: u64) -> Self {
        Self {
            source: decoded(source),
            buffer: vec![0; BUFFER_SIZE].into(),
            start: 0,
            end: 0,
            ended: false,
            fetched: 0,
            max_document_size,
            document_start: None,
            failure: None,
        }
    }

    /// The unread bytes at hand: at least `wanted` of them, unless the stream ends first.
    #[inline]
    pub fn peek(&mut self, wanted: usize) -> &[u8] {
        if self.end - self.start < wanted && !self.ended {
            self.fetch(wanted);
        }
        &self.buffer[self.start..self.end]
    }

    fn fetch(&mut self, wanted: usize) {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while self.end < wanted && !self.ended {
            if self
                .document_start
                .is_some_and(|start| self.fetched - start > self.max_document_size)
            {
                return self.fail(TOO_LARGE.to_owned());
            }
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.ended = true,
                Ok(count) => {
                    self.end += count;
                    self.fetched += count as u64;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.fail(format!("the output could not be read: {error}")),
            }
        }
    }

    fn fail(&mut self, cause: String) {
        self.failure = Some(cause);
        self.ended = true;
    }

    /// Runs a structured report's reader under the size limit.
    pub fn document<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.document_start = Some(self.fetched - (self.end - self.start) as u64);
        let result = read(self);
        self.document_start = None;
        result
    }

    /// Moves up to the next `byte`, adding what it passes to `kept` until that has `limit` bytes.
    /// Returns whether the byte was found.
    #[inline]
    pub fn skip_to(&mut self, byte: u8, kept: &mut Vec<u8>, limit: usize) -> bool {
        self.skip_until(|bytes| memchr::memchr(byte, bytes), kept, limit)
    }

    #[inline]
    fn skip_until(
        &mut self,
        find: impl Fn(&[u8]) -> Option<usize>,
        kept: &mut Vec<u8>,
        limit: usize,
    ) -> bool {
        loop {
            let at_hand = self.peek(1);
            let found = find(at_hand);
            let length = found.unwrap_or(at_hand.len());
            kept.extend_from_slice(&at_hand[..length.min(limit.saturating_sub(kept.len()))]);
            self.start += length;
            if found.is_some() || length == 0 {
                return found.is_some();
            }
        }
    }

    /// Moves past the next line, and returns its start and whether it has an end: LF, CRLF, or the
    /// CR with which a progress display rewrites it. One that is not at hand is copied to `spill`.
    pub fn next_line<'s>(&'s mut self, spill: &'s mut Vec<u8>) -> (&'s [u8], bool) {
        let find = |bytes: &[u8]| memchr::memchr2(b'\n', b'\r', bytes);
        let at_hand = &self.buffer[self.start..self.end];
        if let Some(length) = find(at_hand).filter(|length| length + 3 <= at_hand.len()) {
            let line = self.start..self.start + length;
            self.start = line.end + line_end_length(&at_hand[length..]);
            return (&self.buffer[line], true);
        }
        spill.clear();
        let has_end = self.skip_until(find, spill, MAX_LINE_SIZE);
        let length = line_end_length(self.peek(3));
        self.consume(length);
        (spill, has_end)
    }

    /// Reads to the end, so that the writer of a pipe is not cut off.
    pub fn drain(&mut self) {
        while !self.peek(1).is_empty() {
            self.start = self.end;
        }
    }
}

fn line_end_length(bytes: &[u8]) -> usize {
    match bytes {
        // A terminal turns CRLF into CRCRLF.
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', b'\n', ..] => 2,
        _ => 1,
    }
}

impl Read for Input<'_> {
    #[inline]
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.peek(1).read(into)?;
        self.start += count;
        Ok(count)
    }
}

impl BufRead for Input<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        // The XML parser tells a tag's kind from the bytes at hand.
        Ok(self.peek(16))
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.start = (self.start + count).min(self.end);
    }
}
