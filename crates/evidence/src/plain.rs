//! Reading that can't hang.

use std::path::Path;
use std::{fs, io};

/// Reads a file, unless it is a pipe or a device, which might never end.
pub(crate) fn read_plain(path: &Path) -> io::Result<Vec<u8>> {
    if fs::metadata(path)?.is_file() { fs::read(path) } else { Err(io::Error::other("no file")) }
}
