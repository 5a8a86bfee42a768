//! Hears Ctrl-C, `kill` and the end of a child while a command runs, and passes the first two on.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGINT, SIGTERM, SIGWINCH};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

/// True while nobody listens. A handler is never removed, so it must then act as the default does.
static UNHEEDED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let unheeded = Arc::new(AtomicBool::new(true));
    for signal in [SIGINT, SIGTERM] {
        let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&unheeded));
    }
    unheeded
});
static LISTENERS: Mutex<usize> = Mutex::new(0);

/// Something that happened to us.
pub enum Event {
    /// We are told to stop. A terminal tells our whole process group.
    Stop { signal: Signal, by_terminal: bool },
    /// Our terminal changed its size.
    Resize,
}

/// Listens for as long as it lives.
pub struct Listener(SignalDelivery<UnixStream, WithRawSiginfo>);

impl Listener {
    pub fn new() -> io::Result<Self> {
        let (read, write) = UnixStream::pair()?;
        let signals = [SIGINT, SIGTERM, SIGCHLD, SIGWINCH];
        let delivery = SignalDelivery::with_pipe(read, write, WithRawSiginfo, signals)?;
        count_listeners(1);
        Ok(Self(delivery))
    }

    /// Becomes readable at each signal.
    pub fn bell(&self) -> &UnixStream {
        self.0.get_read()
    }

    /// What has happened since the last call.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        self.0.pending().filter_map(|info| {
            #[cfg(target_vendor = "apple")]
            let by_terminal = info.si_pid == 0;
            #[cfg(not(target_vendor = "apple"))]
            let by_terminal = info.si_code > 0;
            match info.si_signo {
                SIGINT => Some(Event::Stop { signal: Signal::INT, by_terminal }),
                SIGTERM => Some(Event::Stop { signal: Signal::TERM, by_terminal }),
                SIGWINCH => Some(Event::Resize),
                _ => None,
            }
        })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        count_listeners(-1);
    }
}

fn count_listeners(change: isize) {
    let mut listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
    *listeners = listeners.saturating_add_signed(change);
    UNHEEDED.store(*listeners == 0, Ordering::SeqCst);
}

/// Signals a child, and its descendants where the system lists them: a shell passes nothing on.
pub fn signal_family(child: Pid, signal: Signal) {
    let mut family = vec![child];
    let mut at = 0;
    while let Some(parent) = family.get(at) {
        let threads = std::fs::read_dir(format!("/proc/{}/task", parent.as_raw_nonzero()));
        for thread in threads.into_iter().flatten().flatten() {
            let children = std::fs::read_to_string(thread.path().join("children"));
            let children = children.unwrap_or_default();
            family.extend(
                children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)),
            );
        }
        at += 1;
    }
    for process in family {
        // It may have ended meanwhile.
        let _ = kill_process(process, signal);
    }
}
