//! Finds the few readers that a line can concern.
//!
//! Nearly all of a chatty run is the tests' own logs, and the runner waits while we read them, so
//! they must not go to every reader. A cue is one of:
//! - how a line starts after its indentation, where a leading number stands for any number;
//! - `" "`, for any indented line;
//! - `"*"` and a line's last character;
//! - `"@"` and its 14th, which follows the column of statuses that Rust's tools print.
//!
//! Only a start's first two bytes are compared, so a reader still gets lines that are not its own.

use super::reader::Cues;

/// Sets of readers, one bit for each.
pub struct CueIndex {
    by_start: Vec<u64>,
    by_end: [u64; 256],
    by_column: [u64; 256],
    indented: u64,
    always: u64,
}

impl CueIndex {
    pub fn new(readers: impl Iterator<Item = Cues>) -> Self {
        let mut index = Self {
            by_start: vec![0; 1 << 16],
            by_end: [0; 256],
            by_column: [0; 256],
            indented: 0,
            always: 0,
        };
        for (position, cues) in readers.enumerate() {
            let reader = 1 << position;
            index.always |= if cues.is_none() { reader } else { 0 };
            for cue in cues.unwrap_or_default() {
                let sets = match *cue.as_bytes() {
                    [b' '] => std::slice::from_mut(&mut index.indented),
                    [b'*', last] => &mut index.by_end[last.into()..=last.into()],
                    [b'@', byte] => &mut index.by_column[byte.into()..=byte.into()],
                    [first] => &mut index.by_start[usize::from(first) << 8..][..256],
                    _ => &mut index.by_start[key(cue).expect("a cue is no bare number")..][..1],
                };
                sets.iter_mut().for_each(|set| *set |= reader);
            }
        }
        index
    }

    /// The readers for which `line` may be a cue. One that is too short to tell goes to all.
    pub fn readers(&self, line: &str) -> u64 {
        let text = line.trim_ascii_start();
        let (Some(start), Some(last)) = (key(text), text.bytes().last()) else { return u64::MAX };
        let indented = if text.len() < line.len() { self.indented } else { 0 };
        let by_column =
            line.as_bytes().get(13).map_or(0, |byte| self.by_column[usize::from(*byte)]);
        self.always | indented | by_column | self.by_start[start] | self.by_end[usize::from(last)]
    }
}

/// The first two bytes, with a leading number as `0`.
fn key(text: &str) -> Option<usize> {
    let (first, second) = match text.as_bytes() {
        [b'0'..=b'9', ..] => (b'0', text.bytes().find(|byte| !byte.is_ascii_digit())?),
        [first, second, ..] => (*first, *second),
        _ => return None,
    };
    Some(u16::from_be_bytes([first, second]).into())
}
