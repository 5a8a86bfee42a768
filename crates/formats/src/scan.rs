//! Small parsers for the pieces that runners' lines are made of.

use std::ops::Range;

use greenlatch_model::Timestamp;
use greenlatch_model::text::{self, MESSAGE_LIMIT};
use jiff::SignedDuration;

/// A duration beyond this is a writer's mistake.
const MAX_RUN_SECONDS: f64 = 7.0 * 24.0 * 3600.0;

/// Whether `text` may hold something that [`text::plain`] removes. Quick, since nearly none does.
fn has_controls(text: &str) -> bool {
    // 0xc2 and 0xe2 lead the C1 controls and the direction marks.
    let suspect = |byte: u8| (byte < 0x20 && byte != b'\t') || matches!(byte, 0x7f | 0xc2 | 0xe2);
    !is_printable_ascii(text) && text.bytes().fold(false, |found, byte| found | suspect(byte))
}

/// Tests eight bytes at a time: one outside `' '..='~'` sets a top bit in one of the terms.
fn is_printable_ascii(text: &str) -> bool {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let Some(last) = text.as_bytes().last_chunk() else {
        return text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    };
    let flags = |word: &[u8; 8]| {
        let word = u64::from_ne_bytes(*word);
        word | word.wrapping_sub(ONES * 0x20) | word.wrapping_add(ONES)
    };
    let words = text.as_bytes().as_chunks().0.iter();
    words.fold(flags(last), |all, word| all | flags(word)) & (ONES * 0x80) == 0
}

/// [`text::plain`] of a line without its byte-order mark, with a short cut for colours.
pub fn plain<'a>(line: &'a str, buffer: &'a mut String) -> &'a str {
    if is_printable_ascii(line) {
        return line;
    }
    buffer.clear();
    let mut rest = text::without_bom(line);
    while let Some(escape) = memchr::memchr(0x1b, rest.as_bytes()) {
        let Some(after) = after_colour(&rest[escape..]) else { break };
        buffer.push_str(&rest[..escape]);
        rest = after;
    }
    buffer.push_str(rest);
    if has_controls(buffer) {
        *buffer = text::plain(buffer);
    }
    buffer
}

fn after_colour(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("\x1b[")?;
    rest[rest.bytes().position(|byte| !matches!(byte, b'0'..=b'9' | b';'))?..].strip_prefix('m')
}

/// `starts_with`, for a long list of starts: it rules most of them out with no call.
#[inline]
pub fn starts(text: &str, start: &str) -> bool {
    text.as_bytes().first() == start.as_bytes().first() && text.starts_with(start)
}

/// `split_once`, for a separator that most lines lack: `contains` tells that far sooner.
#[inline]
pub fn split<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    text.contains(separator).then(|| text.split_once(separator))?
}

/// Whether a message can take no more.
pub fn is_full(message: &str) -> bool {
    message.len() >= MESSAGE_LIMIT && message.ends_with('…')
}

/// `text` made safe and short enough to store.
pub fn clean(text: &str) -> String {
    if text.len() <= MESSAGE_LIMIT && !has_controls(text) {
        return text.to_owned();
    }
    let start = &text[..text.floor_char_boundary(8 * MESSAGE_LIMIT)];
    text::shorten(&text::plain(start), MESSAGE_LIMIT)
}

/// Adds a line to a message, up to the limit for messages.
pub fn append(message: &mut String, line: &str) {
    if is_full(message) || line.trim().is_empty() {
        return;
    }
    if message.is_empty() {
        message.push_str(&clean(line.trim()));
    } else {
        message.push('\n');
        message.push_str(&clean(line.trim_end()));
    }
    if message.len() > MESSAGE_LIMIT {
        *message = text::shorten(message, MESSAGE_LIMIT);
    }
}

/// A number that is digits alone.
pub fn number(text: &str) -> Option<u64> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok()).flatten()
}

/// The number that `text` starts with, and the rest.
#[inline]
pub fn leading_number(text: &str) -> Option<(u64, &str)> {
    text.as_bytes().first().filter(|first| first.is_ascii_digit())?;
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

/// The title of a numbered item such as `  3) title`.
pub fn numbered(line: &str) -> Option<&str> {
    leading_number(line.trim_ascii_start())?.1.strip_prefix(") ")
}

/// The number of leading spaces, and the rest.
pub fn indented(line: &str) -> (usize, &str) {
    let rest = line.trim_ascii_start();
    (line.len() - rest.len(), rest)
}

/// The title in a line such as `=== title ===`.
#[inline]
pub fn framed(line: &str, frame: char) -> Option<&str> {
    let inner = line.strip_prefix(frame)?.strip_suffix(frame)?.trim_matches(frame);
    inner.strip_prefix(' ')?.strip_suffix(' ')
}

/// Labelled numbers, such as `1 failed, 2 passed`.
#[derive(Default)]
pub struct Figures<'a>(pub Vec<(u64, &'a str)>);

impl<'a> Figures<'a> {
    /// Reads a list whose every item is a number and a label.
    pub fn parse(text: &'a str, separator: &str) -> Option<Self> {
        leading_number(text)?;
        let figure = |item: &'a str| {
            let (count, label) = leading_number(item.trim())?;
            Some((count, label.strip_prefix(' ')?))
        };
        text.split(separator).map(figure).collect::<Option<_>>().map(Self)
    }

    /// Reads a list whose items have the label first, such as `errors=1, skipped=2`.
    pub fn parse_labelled(text: &'a str, sign: &str) -> Option<Self> {
        let figure = |item: &'a str| {
            let (label, count) = item.split_once(sign)?;
            Some((number(count)?, label))
        };
        text.split(", ").map(figure).collect::<Option<_>>().map(Self)
    }

    /// The sum of the numbers with one of these labels.
    pub fn of(&self, labels: &[&str]) -> u64 {
        let chosen = self.0.iter().filter(|(_, label)| labels.contains(label));
        chosen.fold(0, |sum, (count, _)| sum.saturating_add(*count))
    }

    pub fn has(&self, labels: &[&str]) -> bool {
        self.0.iter().any(|(_, label)| labels.contains(label))
    }
}

/// Milliseconds from a number of seconds, if that is a sensible duration.
pub fn from_seconds(seconds: f64) -> Option<u64> {
    (0.0..MAX_RUN_SECONDS).contains(&seconds).then_some((seconds * 1000.0) as u64)
}

/// Milliseconds from `1.5s`, `20 ms` or `3 seconds`.
pub fn duration(text: &str) -> Option<u64> {
    let text = text.trim();
    let (amount, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
    let scale = match unit {
        "ms" => 0.001,
        "s" | "second" | "seconds" => 1.0,
        "m" => 60.0,
        _ => return None,
    };
    amount.starts_with(|c: char| c.is_ascii_digit()).then_some(())?;
    from_seconds(amount.trim_end().parse::<f64>().ok()? * scale)
}

/// Splits `name (12 ms)` into the name and the milliseconds, given the brackets around the time.
pub fn timed<'a>(text: &'a str, open: &str, close: &str) -> (&'a str, Option<u64>) {
    let split = text.strip_suffix(close).and_then(|rest| rest.rsplit_once(open));
    match split.and_then(|(name, time)| Some((name, duration(time)?))) {
        Some((name, milliseconds)) => (name, Some(milliseconds)),
        None => (text, None),
    }
}

/// The latest moment that a timestamp can stand for. One with no zone stands for none.
pub fn moment(text: &str) -> Option<Timestamp> {
    let mail_style = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
    let moment = text.parse::<Timestamp>().ok().or_else(mail_style)?;
    let rounded_off = if text.contains('.') { 0 } else { 999 };
    // Reproducible builds write the epoch.
    (moment.as_second() > 86_400).then_some(())?;
    moment.checked_add(SignedDuration::from_millis(rounded_off)).ok()
}

/// The titles above an indented line of a tree of tests.
#[derive(Default)]
pub struct Outline {
    /// The titles end to end, since every line of a stack trace is entered as one.
    text: String,
    /// Each title's indentation, and its place in `text`.
    titles: Vec<(usize, Range<usize>)>,
}

impl Outline {
    const MAX_DEPTH: usize = 32;

    /// The title level with a line at `indent`.
    pub fn title_at(&self, indent: usize) -> Option<&str> {
        let (_, place) = self.titles.iter().find(|(depth, _)| *depth == indent)?;
        Some(&self.text[place.clone()])
    }

    /// The innermost title, with its indentation.
    pub fn innermost(&self) -> Option<(usize, &str)> {
        self.titles.last().map(|(depth, place)| (*depth, &self.text[place.clone()]))
    }

    /// Leaves the titles that a line at `indent` is not under.
    pub fn leave(&mut self, indent: usize) {
        while let Some((_, place)) = self.titles.pop_if(|(depth, _)| *depth >= indent) {
            self.text.truncate(place.start);
        }
    }

    pub fn enter(&mut self, indent: usize, title: &str) {
        self.leave(indent);
        if self.titles.len() < Self::MAX_DEPTH {
            let start = self.text.len();
            self.text.push_str(&title[..title.floor_char_boundary(MESSAGE_LIMIT)]);
            self.titles.push((indent, start..self.text.len()));
        }
    }

    /// The titles alone.
    pub fn joined(&self, separator: &str) -> String {
        let path = self.path("", separator);
        path.strip_suffix(separator).unwrap_or_default().to_owned()
    }

    /// The titles and then `leaf`.
    pub fn path(&self, leaf: &str, separator: &str) -> String {
        let titles = self.titles.iter().map(|(_, place)| &self.text[place.clone()]);
        titles.flat_map(|title| [title, separator]).chain([leaf]).collect()
    }
}

/// Explanations that a runner prints before it gives the tests' full identities.
#[derive(Default)]
pub struct Notes {
    pub entries: Vec<(String, String)>,
    writing: bool,
}

impl Notes {
    const MAX_ENTRIES: usize = 1000;

    pub fn start(&mut self, title: &str) {
        self.writing = self.entries.len() < Self::MAX_ENTRIES;
        if self.writing {
            self.entries.push((clean(title), String::new()));
        }
    }

    pub fn append_message(&mut self, line: &str) {
        if self.writing
            && let Some((_, message)) = self.entries.last_mut()
        {
            append(message, line);
        }
    }

    pub fn stop(&mut self) {
        self.writing = false;
    }

    pub fn take(&mut self, title: &str) -> Option<String> {
        self.writing = false;
        let index = self.entries.iter().position(|(known, _)| known == title)?;
        Some(self.entries.remove(index).1).filter(|message| !message.is_empty())
    }
}
