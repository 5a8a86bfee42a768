//! Running a child where there is no `poll`: pipes, each read by a thread.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::{Exit, Stream, Wiring};

const PATIENCE: Duration = Duration::from_millis(20);
/// How many more reads a pipe gets that something else holds open after the child's end.
const LAST_READS: usize = 64;

/// Writes to one of our own outputs. False if nobody reads it any more.
pub fn show(stream: Stream, bytes: &[u8]) -> bool {
    let written = match stream {
        Stream::Out => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Stream::Err => io::stderr().write_all(bytes),
    };
    written.is_ok()
}

/// Runs `command` in our place, and gives its exit status.
pub fn replace_with(mut command: Command) -> io::Result<i32> {
    Ok(command.status()?.code().unwrap_or(1))
}

/// With no way to tell, a process counts as ended.
pub fn is_at_work(_id: u32) -> bool {
    false
}

/// There are no signals here.
pub fn die_of(_signal: i32) {}

/// Runs `command` to its end, and hands over its output as it comes.
pub fn run(
    mut command: Command,
    wiring: &Wiring,
    mut take: impl FnMut(Stream, &[u8]) -> bool,
) -> io::Result<Exit> {
    let (sender, chunks) = mpsc::sync_channel(4);
    let (out, their_out) = io::pipe()?;
    if wiring.separate || wiring.shown {
        command.stderr(Stdio::piped());
    } else {
        command.stderr(their_out.try_clone()?);
    }
    let mut child = command.stdout(their_out).spawn()?;
    drop(command);
    if let Some(err) = child.stderr.take() {
        forward(Stream::Err, err, sender.clone());
    }
    forward(Stream::Out, out, sender);
    let started = Instant::now();
    let code = loop {
        match chunks.recv_timeout(PATIENCE) {
            Ok((stream, bytes)) => drop(take(stream, &bytes)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => thread::sleep(Duration::from_millis(1)),
        }
        if let Some(status) = child.try_wait()? {
            break Some(status.code().unwrap_or(1));
        }
        if wiring.time_limit.is_some_and(|limit| started.elapsed() >= limit) {
            child.kill()?;
            break None;
        }
    };
    for (stream, bytes) in (0..LAST_READS).map_while(|_| chunks.recv_timeout(PATIENCE).ok()) {
        take(stream, &bytes);
    }
    Ok(Exit { code, ..Exit::default() })
}

fn forward(
    stream: Stream,
    mut pipe: impl Read + Send + 'static,
    to: SyncSender<(Stream, Vec<u8>)>,
) {
    thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            if to.send((stream, buffer[..count].to_vec())).is_err() {
                return;
            }
        }
    });
}
