//! The recent runs and decisions, for people to read. No verdict rests on it.

use std::fs;
use std::io::Write;

use greenlatch_model::Timestamp;
use greenlatch_model::report::Counts;
use serde::{Deserialize, Serialize};

use crate::store::{Locked, Store, VERSION, Versioned, read_plain};

const CURRENT: &str = "journal.jsonl";
const PREVIOUS: &str = "journal.previous.jsonl";
const MAX_BYTES: u64 = 256 << 10;

/// Something that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JournalEntry {
    /// When.
    pub time: Timestamp,
    /// What.
    #[serde(flatten)]
    pub happening: Happening,
}

/// A run or a decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Happening {
    /// A test run was recorded.
    Run(RunEntry),
    /// A rule spoke, or the user overruled one.
    Decision {
        /// The rule's name.
        rule: String,
        /// `refused`, `warned`, `noticed`, or the user's command.
        outcome: String,
        /// What was said.
        reason: String,
    },
}

/// A recorded run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunEntry {
    /// The suite's name.
    pub suite: String,
    /// The command.
    pub command: String,
    /// `passed`, `failed` or `incomplete`.
    pub outcome: String,
    /// What kept it from being a full pass of the content, besides failures.
    pub remark: Option<String>,
    /// Its totals.
    pub counts: Counts,
    /// The first failures, by name and message.
    pub failures: Vec<(String, String)>,
    /// The tests that both failed and passed on this content.
    pub flaky: Vec<String>,
}

impl Locked<'_> {
    /// Adds to the journal. A line that can't be written is not worth a fault.
    pub fn note(&self, happening: Happening) {
        let data = JournalEntry { time: Timestamp::now(), happening };
        let Ok(line) = serde_json::to_string(&Versioned { version: VERSION, data }) else { return };
        let current = self.store.path(CURRENT);
        if fs::metadata(&current).is_ok_and(|file| file.len() > MAX_BYTES) {
            let _ = fs::rename(&current, self.store.path(PREVIOUS));
        }
        // The break comes first, so that a torn line never swallows the next one.
        let append = |mut file: fs::File| file.write_all(format!("\n{line}").as_bytes());
        let _ = self.store.open_for_append(CURRENT).and_then(append);
    }
}

impl Store {
    /// The journal, oldest first.
    pub fn journal(&self) -> Vec<JournalEntry> {
        let text = [PREVIOUS, CURRENT].map(|name| read_plain(&self.path(name)).unwrap_or_default());
        let entry = |line| serde_json::from_slice::<Versioned<JournalEntry>>(line).ok();
        let entries =
            text.iter().flat_map(|text| text.split(|byte| *byte == b'\n')).filter_map(entry);
        entries.map(|entry| entry.data).collect()
    }
}
