//! Takes out of a command's output what only our flags put there: a runner's word of the report
//! that it wrote, and the flags themselves where a package manager echoes its script.

use std::borrow::Cow;

use memchr::memmem::{self, Finder};

use super::Stream;

pub struct Traces {
    /// The name of our temporary folder, which each trace holds.
    folder: Finder<'static>,
    first_flag: String,
    /// The rest of a line that was dropped is still to come.
    is_in_line: [bool; 2],
}

impl Traces {
    pub fn new(folder: &str, first_flag: &str) -> Self {
        let name = first_flag.split(folder).next().unwrap_or(first_flag).to_owned();
        Self { folder: Finder::new(folder).into_owned(), first_flag: name, is_in_line: [false; 2] }
    }

    pub fn removed<'a>(&mut self, stream: Stream, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let is_in_line = &mut self.is_in_line[stream as usize];
        if !*is_in_line && self.folder.find(bytes).is_none() {
            return bytes.into();
        }
        let mut kept = Vec::with_capacity(bytes.len());
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            match self.folder.find(line) {
                None if !*is_in_line => kept.extend_from_slice(line),
                Some(at) if let Some(parts) = around_flags(line, &self.first_flag, at) => {
                    kept.extend(parts.concat());
                }
                _ => *is_in_line = !line.ends_with(b"\n"),
            }
        }
        kept.into()
    }
}

/// What stands before and after our flags, the last of which holds the folder at `folder`.
fn around_flags<'a>(line: &'a [u8], first_flag: &str, folder: usize) -> Option<[&'a [u8]; 2]> {
    let is_quote = |byte: &u8| b"\"'".contains(byte);
    let mut before = &line[..memmem::rfind(&line[..folder], first_flag.as_bytes())?];
    before =
        before.split_last().filter(|(last, _)| is_quote(last)).map_or(before, |(_, rest)| rest);
    before = before.strip_suffix(b" ")?;
    let ends_word =
        |byte: &u8| byte.is_ascii_whitespace() || byte.is_ascii_control() || *byte == b'`';
    let end = line[folder..].iter().position(ends_word).map_or(line.len(), |at| folder + at);
    Some([before, &line[end..]])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_left_of_our_flags() {
        for (pieces, expected) in [
            (&["a\n- generated xml file: /tmp/ours/r.xml -\nb"][..], "a\nb"),
            (&["a\nwritten to ../ours/r.json", "", "\nb\n"], "a\nb\n"),
            (&["> vitest run --run --out=/tmp/ours/r.json\n\n"], "> vitest run\n\n"),
            (
                &["\x1b[2m$ vitest \"--run\" \"--out=/tmp/ours/r\"\x1b[0m\n"],
                "\x1b[2m$ vitest\x1b[0m\n",
            ),
        ] {
            let mut traces = Traces::new("ours", "--run");
            let shown = pieces
                .iter()
                .flat_map(|it| traces.removed(Stream::Out, it.as_bytes()).into_owned());
            assert_eq!(String::from_utf8(shown.collect()).unwrap(), expected);
        }
    }
}
