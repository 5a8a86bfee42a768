//! Cobertura's XML. Its usual `DOCTYPE` is passed over, and no entity of its own is resolved.

use std::io::BufRead;

use anyhow::{Context, bail};
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::lines::{Coverage, LineRange};

/// Clover's XML has the same root, without a rate.
pub fn starts(head: &str) -> bool {
    head.split_once("<coverage").is_some_and(|(_, rest)| rest.contains("line-rate"))
}

pub fn read(input: &mut dyn BufRead) -> anyhow::Result<Coverage> {
    let mut reader = Reader::from_reader(input);
    let mut coverage = Coverage::default();
    let (mut buffer, mut text, mut file) = (Vec::new(), String::new(), String::new());
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer)? {
            Event::Start(element) | Event::Empty(element) => {
                text.clear();
                match element.name().into_inner() {
                    "class" => {
                        file = attribute(&element, "filename")?;
                        coverage.file(&file);
                    }
                    "line" => {
                        let (number, hits) =
                            (attribute(&element, "number")?, attribute(&element, "hits")?);
                        let line = LineRange::line(&number, &hits);
                        coverage
                            .file(&file)
                            .push(line.with_context(|| format!("a line of {file} has no count"))?);
                    }
                    _ => {}
                }
            }
            Event::Text(piece) => text.push_str(&piece),
            Event::GeneralRef(name) => text.push_str(&format!("&{};", &*name)),
            Event::End(element) => match element.name().into_inner() {
                "source" => coverage.sources.push(unescape(text.trim())?.replace('\\', "/")),
                "coverage" => return Ok(coverage),
                _ => {}
            },
            Event::Eof => bail!("it is cut off"),
            _ => {}
        }
    }
}

fn attribute(element: &BytesStart, name: &str) -> anyhow::Result<String> {
    let found = element.try_get_attribute(name)?;
    let found =
        found.with_context(|| format!("a <{}> has no `{name}`", element.name().into_inner()))?;
    Ok(unescape(&found.value)?.into_owned())
}
