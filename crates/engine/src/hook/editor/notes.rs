//! What is remembered of one session of an editor, from event to event.

use anyhow::Result;
use greenlatch_evidence::store::{self, BRIEF, Store};
use serde::{Deserialize, Serialize};

use super::terminal::Shell;
use crate::exports::Exports;

const EDITORS: &str = "editors";
const MAX_SESSIONS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// It was opened or prompted, as no subagent is.
    pub is_chat: bool,
    /// The session for which it works.
    pub parent: Option<String>,
    pub shell: Shell,
    pub exports: Exports,
    pub is_planning: bool,
    /// Those that the agent's latest message takes.
    pub ways_out: Option<String>,
    /// Keys of the prompts that subagents are about to get.
    pub worker_prompts: Vec<String>,
    /// A key of the last stop's notice.
    pub last_notice: Option<String>,
    /// A notice has resumed the agent in this turn.
    pub has_resumed: bool,
}

fn name_of(session: &str) -> String {
    format!("{EDITORS}/{}.json", store::key(session))
}

impl Notes {
    /// Where they are damaged, the shell may be anywhere.
    pub fn read(store: &Store, session: &str) -> Self {
        let lost = || Self { shell: Shell::LOST, ..Self::default() };
        store.read(&name_of(session)).map_or_else(|_| lost(), Option::unwrap_or_default)
    }

    /// Stores what has changed since `before`, beside what parallel tool calls have noted.
    pub fn save(self, before: &Self, store: &Store, session: &str) -> Result<()> {
        if self == *before {
            return Ok(());
        }
        let (locked, name) = (store.lock(BRIEF)?, name_of(session));
        if !store.path(&name).exists() {
            locked.trim(EDITORS, MAX_SESSIONS, u64::MAX);
        }
        let now = Self::read(store, session);
        let shell = if self.shell == before.shell { now.shell } else { self.shell };
        let exports = if self.exports == before.exports { now.exports } else { self.exports };
        let mut worker_prompts = now.worker_prompts;
        worker_prompts.retain(|key| !before.worker_prompts.contains(key));
        worker_prompts.splice(..0, self.worker_prompts);
        locked.write_unmasked(&name, &Self { shell, exports, worker_prompts, ..self })
    }
}
