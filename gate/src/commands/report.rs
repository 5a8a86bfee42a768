//! `greenlatch report`

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use greenlatch_engine::report::{self, Options, Source};
use greenlatch_formats as formats;
use greenlatch_model::Timestamp;
use greenlatch_model::report::Outcome;

use super::open;
use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// The format, where it is not to be recognised from the content
    #[arg(long, value_parser = PossibleValuesParser::new(formats::names()))]
    format: Option<String>,
    /// The runner's exit status
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    exit_code: Option<i32>,
    /// The suite that ran
    #[arg(long, value_name = "NAME")]
    suite: Option<String>,
    /// Only some of the suite's tests ran
    #[arg(long)]
    partial: bool,
    /// Report files, folders of them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(args: Args, dir: &Path) -> Result<u8> {
    let is_piped = args.files.iter().any(|file| file.as_os_str() == "-");
    let outcome = record(&args, dir, is_piped);
    if is_piped && outcome.is_err() {
        // Our fault must not cut the runner off, nor swallow its output.
        let _ = io::copy(&mut io::stdin(), &mut io::stdout());
    }
    Ok(outcome?.map_or(2, |outcome| u8::from(outcome != Outcome::Passed)))
}

fn record(args: &Args, dir: &Path, is_piped: bool) -> Result<Option<Outcome>> {
    ensure!(!is_piped || args.files.len() == 1, "give either files or `-`, not both");
    let source = match is_piped {
        true => Source::Stream(&mut Echo(io::stdin().lock()), redirected_file_time()),
        false => Source::Files(&args.files),
    };
    let (format, suite) = (args.format.as_deref(), args.suite.as_deref());
    let options = Options { format, exit_code: args.exit_code, suite, partial: args.partial };
    report::record(&open(dir)?, source, &options, dir, console::warn)
}

/// With `< file`, the run is as old as that file.
fn redirected_file_time() -> Option<Timestamp> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    let file = std::fs::File::from(handle.ok()?).metadata().ok().filter(|file| file.is_file())?;
    Timestamp::try_from(file.modified().ok()?).ok()
}

/// Passes on what is read, at once and unchanged.
struct Echo<R>(R);

impl<R: Read> Read for Echo<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let mut output = io::stdout().lock();
        let _ = output.write_all(&buffer[..length]).and_then(|()| output.flush());
        Ok(length)
    }
}
