//! The XML under a JUnit report: attributes and text, read leniently and in bounded memory.

use std::borrow::Cow;
use std::io::BufRead;

use greenlatch_model::text::MESSAGE_LIMIT;
use quick_xml::events::BytesStart;

use crate::input::Input;

/// How much of an element's text is kept, in bytes.
pub const MAX_TEXT_SIZE: usize = 4 * MESSAGE_LIMIT;

/// The attributes that matter on any element. Absent ones are empty.
#[derive(Default)]
pub struct Attributes<'a> {
    pub name: Cow<'a, str>,
    pub classname: Cow<'a, str>,
    pub file: Cow<'a, str>,
    pub time: Cow<'a, str>,
    pub timestamp: Cow<'a, str>,
    pub status: Cow<'a, str>,
    pub message: Cow<'a, str>,
    pub kind: Cow<'a, str>,
    pub tests: Option<u64>,
    /// It counts failures or errors.
    pub counts_failures: bool,
    pub has_uuid: bool,
}

impl<'a> Attributes<'a> {
    pub fn of(element: &'a BytesStart) -> Self {
        let mut found = Self::default();
        for attribute in element.attributes().with_checks(false).flatten() {
            let value = attribute.value;
            let slot = match attribute.key.into_inner() {
                "name" => &mut found.name,
                "classname" => &mut found.classname,
                "file" => &mut found.file,
                "time" => &mut found.time,
                "timestamp" => &mut found.timestamp,
                "status" => &mut found.status,
                // GoogleTest gives a skipped test the status `run`.
                "result" if value == "skipped" => &mut found.status,
                "message" => &mut found.message,
                "type" => &mut found.kind,
                key => {
                    match key {
                        "tests" => found.tests = value.parse().ok(),
                        "failures" | "errors" => {
                            found.counts_failures |=
                                value.trim().parse().is_ok_and(|it: f64| it > 0.0);
                        }
                        "uuid" => found.has_uuid = true,
                        _ => {}
                    }
                    continue;
                }
            };
            *slot = if value.contains('&') { unescape(&value).into() } else { value };
        }
        found
    }
}

/// Whether a test case starts within the next stretch of the input.
pub fn shows_test_case(input: &mut Input) -> bool {
    const STRETCH: usize = 32 * 1024;
    let ahead = input.peek(STRETCH);
    memchr::memmem::find(&ahead[..ahead.len().min(STRETCH)], b"<testcase").is_some()
}

/// Resolves character references and XML's five entities. Anything else stays as it is.
fn unescape(text: &str) -> String {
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
pub fn pass_text(input: &mut Input, mut kept: Option<&mut String>) {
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
