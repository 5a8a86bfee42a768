//! The end of a host's transcript, for facts that its payloads leave out.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use memchr::memmem;
use serde_json::Value;

/// How much of the end is read: first what nearly always suffices, then the most that we will.
const WINDOWS: [u64; 2] = [64 << 10, 8 << 20];

/// What `pick` makes of the last JSON line that contains `needle` and that it accepts.
pub fn last<T>(path: &Path, needle: &str, pick: impl Fn(Value) -> Option<T>) -> Option<T> {
    let size = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    let finder = memmem::Finder::new(needle);
    for window in WINDOWS {
        let tail = read_from(path, size.saturating_sub(window)).ok()?;
        let lines = tail.rsplit(|&byte| byte == b'\n').filter(|line| finder.find(line).is_some());
        let found = lines.filter_map(|line| serde_json::from_slice(line).ok()).find_map(&pick);
        if found.is_some() || size <= window {
            return found;
        }
    }
    None
}

fn read_from(path: &Path, offset: u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
