//! `GREENLATCH_LOG`: a log of why each command was or was not counted. It goes to a file, because
//! a hook's output is its answer and the witness must print nothing.

use std::env;
use std::fs::OpenOptions;
use std::path::PathBuf;

use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::fmt::writer::BoxMakeWriter;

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
    let writer = file.map_or_else(|| BoxMakeWriter::new(std::io::stderr), BoxMakeWriter::new);
    tracing_subscriber::fmt().with_max_level(LevelFilter::DEBUG).with_writer(writer).init();
}
