//! `GREENLATCH_LOG`: a log of why each command was or was not counted. It goes to a file, because
//! a hook's output is its answer and the witness must print nothing.

use std::env;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use greenlatch_evidence::secrets;
use tracing_subscriber::filter::LevelFilter;

/// The variable holds the file's absolute path. Any other value but `0` means standard error.
pub fn start() {
    let Some(value) = env::var_os("GREENLATCH_LOG").filter(|it| !it.is_empty() && it != "0") else {
        return;
    };
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let path = Some(PathBuf::from(value)).filter(|path| path.is_absolute());
    let file = path.and_then(|path| options.create(true).append(true).open(path).ok());
    let writer = Mutex::new(Masked(file));
    tracing_subscriber::fmt().with_max_level(LevelFilter::DEBUG).with_writer(writer).init();
}

/// The file, or else standard error. Each write is one whole entry.
struct Masked(Option<File>);

impl Write for Masked {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        let text = secrets::masked(&String::from_utf8_lossy(entry));
        match &mut self.0 {
            Some(file) => file.write_all(text.as_bytes())?,
            None => io::stderr().write_all(text.as_bytes())?,
        }
        Ok(entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
