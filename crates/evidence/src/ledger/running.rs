//! Runs that have begun and not ended. Without them, a killed run would leave the last pass standing.

use anyhow::Result;
use greenlatch_model::Timestamp;
use greenlatch_model::config::Suite;
use greenlatch_model::run::Fingerprint;
use serde::{Deserialize, Serialize};

use super::{Start, test_json};
use crate::store::PATIENT;
use crate::{Checkout, Tree};

const MAX_RUNNING: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Running {
    pub id: String,
    pub fingerprint: Fingerprint,
    pub time: Timestamp,
    pub is_full: bool,
    pid: u32,
    /// Tells the process from a later one with the same id.
    birth: Option<String>,
}

impl Running {
    pub fn is_alive(&self) -> bool {
        self.birth.is_some() && birth(self.pid) == self.birth
    }
}

impl Checkout {
    /// Records that process `pid` has begun to run a suite.
    pub fn announce(
        &self,
        suite: &Suite,
        run: (&Start, &str, bool),
        pid: u32,
        tree: &Tree,
    ) -> Result<()> {
        self.try_announce(suite, run, pid, tree).inspect_err(|_| self.mark_lost(suite))
    }

    fn try_announce(
        &self,
        suite: &Suite,
        (start, command, is_full): (&Start, &str, bool),
        pid: u32,
        tree: &Tree,
    ) -> Result<()> {
        let locked = self.store.lock(PATIENT)?;
        let mut ledger = self.ledger(suite).unwrap_or_default();
        let fingerprint = tree.fingerprint(suite);
        let id = start.id.clone();
        let running =
            Running { id, fingerprint, time: start.time, is_full, pid, birth: birth(pid) };
        // A watcher that begins again has given up its last run.
        ledger.running.retain(|earlier| earlier.pid != pid || !earlier.is_alive());
        ledger.running.drain(..ledger.running.len().saturating_sub(MAX_RUNNING));
        ledger.running.push(running.clone());
        self.save(&locked, suite, &ledger)?;
        test_json::write_begun(&locked, suite, command, &running)
    }
}

/// `None` if no such process is at work.
#[cfg(target_os = "linux")]
fn birth(pid: u32) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = status.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|state| *state != "Z")?;
    fields.nth(18).map(str::to_owned)
}

#[cfg(all(unix, not(target_os = "linux")))]
fn birth(pid: u32) -> Option<String> {
    let pid = rustix::process::Pid::from_raw(pid.try_into().ok()?)?;
    rustix::process::test_kill_process(pid).ok().map(|()| String::new())
}

/// With no way to tell, a run that has not ended counts as killed.
#[cfg(not(unix))]
fn birth(_: u32) -> Option<String> {
    None
}
