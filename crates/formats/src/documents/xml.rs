//! The XML under a report: elements, attributes and text, read leniently and in bounded memory.

use std::io::BufRead;

use greenlatch_model::report::Report;
use greenlatch_model::text::MESSAGE_LIMIT;
use quick_xml::events::{BytesStart, Event};

use crate::input::Input;
use crate::merge::total;

/// How much of an element's text is kept, in bytes.
pub const MAX_TEXT_SIZE: usize = 4 * MESSAGE_LIMIT;

const MAX_DEPTH: usize = 256;
const CUT_OFF: &str = "the XML report is cut off";

/// Makes a report of a document's elements.
pub trait Reader {
    /// The document's first element. An error says why it is no test report.
    fn root(&mut self, element: &BytesStart, tag: &str, _rest: &mut Input) -> Result<(), String> {
        self.start(element, tag);
        Ok(())
    }

    fn start(&mut self, element: &BytesStart, tag: &str);

    /// Where the text of the open element goes, if it is wanted.
    fn text(&mut self) -> Option<&mut String>;

    fn comment(&mut self, _comment: &str) {}

    fn end(&mut self);

    /// `cut` says why the document is not whole.
    fn finish(self, cut: Option<&str>) -> Report;
}

/// Reads one document, up to the end of its root.
pub fn read(input: &mut Input, mut document: impl Reader) -> Result<Report, String> {
    let mut reader = quick_xml::Reader::from_reader(input);
    let (mut buffer, mut depth) = (Vec::new(), 0_usize);
    loop {
        pass_text(reader.get_mut(), document.text());
        buffer.clear();
        let (element, ends) = match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(element)) => (Some(element), false),
            Ok(Event::Empty(element)) => (Some(element), true),
            Ok(Event::End(_)) => (None, true),
            Ok(Event::Comment(comment)) => {
                document.comment(&comment);
                continue;
            }
            Ok(Event::DocType(declaration)) => {
                let cause = "the XML has a DTD, which is not accepted";
                let is_report = declaration.trim_start().get(..4) != Some("html");
                if !is_report {
                    return Err(cause.into());
                }
                reader.get_mut().drain();
                return Ok(Report::unreadable(cause));
            }
            Ok(Event::Eof) => return Ok(document.finish(Some(CUT_OFF))),
            Ok(_) => continue,
            Err(quick_xml::Error::Syntax(_)) if reader.get_mut().peek(1).is_empty() => {
                return Ok(document.finish(Some(CUT_OFF)));
            }
            Err(error) => {
                let report = document.finish(Some(&format!("the XML is malformed: {error}")));
                return Ok(Report { unreadable: total(report.counts) == 0, ..report });
            }
        };
        if let Some(element) = element {
            let tag = element.local_name().into_inner();
            match depth {
                0 => document.root(&element, tag, reader.get_mut())?,
                MAX_DEPTH.. => {
                    let cause = format!("the XML is nested deeper than {MAX_DEPTH} levels");
                    // What follows would be taken for further reports.
                    reader.get_mut().drain();
                    return Ok(Report::unreadable(cause));
                }
                _ => document.start(&element, tag),
            }
            depth += 1;
        }
        if ends {
            document.end();
            depth = depth.saturating_sub(1);
            if depth == 0 {
                return Ok(document.finish(None));
            }
        }
    }
}

/// The name of the root of the document that `bytes` start with, if they reach that far.
pub fn root_of(bytes: &[u8]) -> Option<String> {
    let mut reader = quick_xml::Reader::from_reader(bytes);
    loop {
        match reader.read_event().ok()? {
            Event::Start(root) | Event::Empty(root) => {
                return Some(root.local_name().into_inner().to_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// An attribute's value, or nothing.
pub fn attribute(element: &BytesStart, name: &str) -> String {
    let mut all = element.attributes();
    let found = all.with_checks(false).flatten().find(|own| own.key.into_inner() == name);
    found.map(|own| unescape(own.value.trim())).unwrap_or_default()
}

/// Resolves character references and XML's five entities. Anything else stays as it is.
pub fn unescape(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let resolved = piece.split_once(';').and_then(|(name, rest)| Some((entity(name)?, rest)));
        let (character, rest) = resolved.unwrap_or(('&', piece));
        plain.push(character);
        plain.push_str(rest);
    }
    plain
}

fn entity(name: &str) -> Option<char> {
    let code = match name.strip_prefix('#') {
        None => return quick_xml::escape::resolve_xml_entity(name)?.chars().next(),
        Some(code) => code.strip_prefix('x').map_or(code.parse(), |it| u32::from_str_radix(it, 16)),
    };
    char::from_u32(code.ok()?)
}

/// Moves past text and CDATA to the next markup, adding the start of it to `kept` if given.
///
/// The parser would hold each in memory whole, and captured output can be most of a report.
fn pass_text(input: &mut Input, mut kept: Option<&mut String>) {
    const CDATA: &[u8] = b"<![CDATA[";
    let mut bytes = Vec::new();
    loop {
        let room = kept.as_ref().map_or(0, |kept| MAX_TEXT_SIZE.saturating_sub(kept.len()));
        input.skip_to(b'<', &mut bytes, room);
        let escaped = bytes.len();
        let has_cdata = input.peek(CDATA.len()).starts_with(CDATA);
        if has_cdata {
            input.consume(CDATA.len());
            while input.skip_to(b']', &mut bytes, room) && !input.peek(3).starts_with(b"]]>") {
                bytes.extend((bytes.len() < room).then_some(b']'));
                input.consume(1);
            }
            input.consume(3);
        }
        if let Some(kept) = &mut kept {
            kept.push_str(&unescape(&String::from_utf8_lossy(&bytes[..escaped])));
            kept.push_str(&String::from_utf8_lossy(&bytes[escaped..]));
        }
        if !has_cdata {
            return;
        }
        bytes.clear();
    }
}
