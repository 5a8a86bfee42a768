//! Shares one stream out among the readers, and makes one report of what they found.

use std::borrow::Cow;
use std::io::BufRead;

use greenlatch_model::report::{Report, RunError};

use super::console::{self, Console, aftermath};
use super::documents::{self, Head};
use super::input::Input;
use super::merge::{absorb, has_failure};
use super::scan;
use super::tally::Tally;

/// How far ahead a report's start is examined.
const LOOK_AHEAD: usize = 4096;

/// A console format's reader and its findings.
struct Listener {
    name: &'static str,
    reader: Box<dyn Console>,
    tally: Tally,
    /// It found something outside any other runner's run, so it is not just a test's output.
    independent: bool,
}

#[derive(Default)]
struct Stream {
    listeners: Vec<Listener>,
    /// The listener whose run is in progress.
    owner: Option<usize>,
    /// The listeners, one bit each, that the next line goes to even if it is no cue for them.
    busy: u64,
    /// Those that listen at all.
    wanted: u64,
    documents: Option<Report>,
    /// Why something that looked like a structured report was none.
    foreign: Option<String>,
    coverage_failure: Option<RunError>,
    late_failure: Option<RunError>,
    replay: Option<&'static str>,
}

/// Reads all of `input` in the given format, or in any.
pub fn read(input: &mut Input, format: Option<&str>) -> Report {
    let wanted = |name: &str| format.is_none_or(|format| format == name);
    let listeners = console::FORMATS.iter().map(|format| {
        let (name, reader) = (format.name, (format.start)());
        Listener { name, reader, tally: Tally::for_console(), independent: false }
    });
    let bits = console::FORMATS.iter().enumerate().map(|(at, it)| u64::from(wanted(it.name)) << at);
    let (listeners, wanted_set) = (listeners.collect(), bits.sum());
    let mut stream = Stream { listeners, busy: u64::MAX, wanted: wanted_set, ..Stream::default() };
    let (mut spill, mut plain) = (Vec::new(), String::new());
    let (mut empty, mut at_boundary, mut is_torn) = (true, true, false);
    while !input.peek(1).is_empty() {
        // A report inside a run is a test's output.
        if stream.owner.is_none() && stream.try_document(input, at_boundary, wanted) {
            (empty, at_boundary) = (false, true);
            continue;
        }
        let (line, has_end) = input.next_line(&mut spill);
        if !line.trim_ascii().is_empty() {
            (empty, at_boundary) = (false, false);
        }
        // The strict check is much faster.
        let line = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from);
        let line = scan::plain(&line, &mut plain).trim_end();
        stream.line(line);
        is_torn = !has_end && aftermath::is_torn(line);
    }
    let cause = match (stream.foreign.take(), format) {
        (Some(cause), _) => cause,
        _ if empty => "the output is empty".to_owned(),
        (_, Some(format)) => format!("the output is not in the format `{format}`"),
        (_, None) => "the output holds no test results in a known format".to_owned(),
    };
    let mut report = stream.finish(format.is_some()).unwrap_or_else(|| Report::unreadable(cause));
    report.unfinished = input.failure.take().or(report.unfinished);
    let torn = "the output ends in the middle of a line, and the exit status is not known";
    report.open_ended = report.open_ended.or(is_torn.then(|| torn.to_owned()));
    report
}

impl Stream {
    /// Reads a structured report if one starts here. It may be indented only `at_boundary`.
    fn try_document(
        &mut self,
        input: &mut Input,
        at_boundary: bool,
        wanted: impl Fn(&str) -> bool,
    ) -> bool {
        let ahead = input.peek(LOOK_AHEAD);
        let ahead = &ahead[..ahead.len().min(LOOK_AHEAD)];
        let start = past_decoration(ahead, at_boundary);
        let Some(head) = Head::of(start, at_boundary) else { return false };
        let mut formats = documents::FORMATS.iter().filter(|format| wanted(format.name));
        let Some(format) = formats.find(|format| (format.starts)(&head)) else { return false };
        let decoration = ahead.len() - start.len();
        input.consume(decoration);
        match input.document(format.read) {
            Ok(report) => {
                let report = Report { format: format.name.to_owned(), ..report };
                match &mut self.documents {
                    Some(whole) => absorb(whole, report),
                    None => self.documents = Some(report),
                }
            }
            Err(cause) => self.foreign = Some(cause),
        }
        true
    }

    fn line(&mut self, line: &str) {
        let outer = self.owner;
        let mut due = (std::mem::take(&mut self.busy) | console::CUES.readers(line)) & self.wanted;
        while due != 0 {
            let index = due.trailing_zeros() as usize;
            due &= due - 1;
            let listener = &mut self.listeners[index];
            listener.reader.line(line, &mut listener.tally);
            let is_busy = listener.tally.is_busy() || listener.reader.is_busy(&listener.tally);
            self.busy |= u64::from(is_busy) << index;
            if listener.tally.take_activity() && outer.is_none_or(|owner| owner == index) {
                listener.independent = true;
                if listener.tally.is_open() {
                    self.owner.get_or_insert(index);
                }
            }
        }
        self.owner = self.owner.filter(|&owner| self.listeners[owner].tally.is_open());
        if outer.is_some() {
            return;
        }
        if let Some(document) = &mut self.documents
            && line.trim_start().starts_with("</testsuite")
        {
            document.unfinished.get_or_insert("the XML report lacks its start".to_owned());
        } else if let Some(cause) = aftermath::replay(line) {
            self.replay = Some(cause);
        } else if let Some(error) = aftermath::coverage_failure(line) {
            self.coverage_failure.get_or_insert(error);
        } else if let Some(error) = aftermath::late_failure(line)
            && (self.documents.is_some() || self.listeners.iter().any(|it| it.independent))
        {
            self.late_failure.get_or_insert(error);
        }
    }

    fn finish(self, format_given: bool) -> Option<Report> {
        let (mut parts, mut nested) = (Vec::new(), Vec::new());
        for Listener { name, mut reader, mut tally, independent } in self.listeners {
            reader.end(&mut tally);
            if tally.is_recognised() || (format_given && tally.has_errors()) {
                let report = Report { format: name.to_owned(), ..tally.finish() };
                if independent || format_given { &mut parts } else { &mut nested }.push(report);
            }
        }
        // One runner's output inside another's run is a test's doing, unless the two ran side
        // by side. So it counts only where it is the only sign of a failure.
        if !parts.iter().any(has_failure) {
            let under_nextest = parts.iter().any(|part| part.format == "nextest");
            nested.retain(|part| has_failure(part) && !(under_nextest && part.format == "libtest"));
            parts.append(&mut nested);
        }
        if let Some(mut document) = self.documents {
            // `jest --json` tells of one run twice.
            if let Some(twin) = parts.iter().position(|part| part.counts == document.counts) {
                let twin = parts.remove(twin);
                if document.errors.is_empty() {
                    document.errors = twin.errors;
                }
                document.unfinished = document.unfinished.or(twin.unfinished);
                document.open_ended = twin.open_ended;
                document.narrowed = document.narrowed.or(twin.narrowed);
            }
            parts.insert(0, document);
        }
        // The largest part names the format.
        parts.sort_by_key(|part| std::cmp::Reverse(part.counts.ran()));
        let mut report = parts.into_iter().reduce(|mut whole, part| {
            absorb(&mut whole, part);
            whole
        })?;
        self.replay.into_iter().for_each(|cause| report.mark_replayed(cause.to_owned()));
        if report.errors.is_empty() && report.unfinished.is_none() && report.counts.passed > 0 {
            // A missed floor is a failure of its own, which no known failure of a test excuses.
            let late = self.late_failure.filter(|_| !has_failure(&report));
            report.errors.extend(self.coverage_failure.or(late));
        }
        Some(report)
    }
}

/// `bytes` without leading escape sequences and byte-order marks, nor `indentation` if allowed.
fn past_decoration(mut bytes: &[u8], indentation: bool) -> &[u8] {
    loop {
        bytes = match bytes {
            [0xef, 0xbb, 0xbf, rest @ ..] => rest,
            [b' ' | b'\t', rest @ ..] if indentation => rest,
            [0x1b, b'[' | b'(', rest @ ..] => match rest.iter().position(u8::is_ascii_alphabetic) {
                Some(last) => &rest[last + 1..],
                None => return bytes,
            },
            _ => return bytes,
        };
    }
}
