//! What the evidence says of the content as it stands.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::report::Counts;

/// The seven verdicts, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// A full run passed on this content.
    Green,
    /// Passing, but an edit skipped a test or removed a failing one.
    Weakened,
    /// Passing so far, with no full run.
    Partial,
    /// No run on record.
    Missing,
    /// No run on this content.
    Stale,
    /// Crashed, killed, still running, no test passed, or unreadable.
    Incomplete,
    /// A test, build or load failure on this content.
    Red,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Green => "green",
            Self::Weakened => "weakened",
            Self::Partial => "partial",
            Self::Missing => "missing",
            Self::Stale => "stale",
            Self::Incomplete => "incomplete",
            Self::Red => "red",
        })
    }
}

/// One suite's verdict, with its grounds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SuiteVerdict {
    /// The suite's name.
    pub suite: String,
    /// The verdict.
    pub verdict: Verdict,
    /// Why, as a clause.
    pub reason: String,
    /// The command that would settle it, as typed at the project's root.
    pub next: String,
    /// The inputs that changed since the last run.
    pub changed: Vec<String>,
    /// The tests that fail on this content, and errors outside tests.
    pub failing: Vec<String>,
    /// What the user should know of a pass: flaky, removed and newly skipped tests.
    pub mentions: Vec<String>,
    /// The totals of the run that the verdict rests on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<Counts>,
    /// When that run ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished: Option<Timestamp>,
    /// The first failure's message.
    #[serde(skip)]
    pub first_message: Option<String>,
    /// The packages of a cargo workspace whose tests have all passed on this content.
    #[serde(skip)]
    pub packages: Vec<String>,
    /// A run of the whole suite has ended on this content, passing or not.
    #[serde(skip)]
    pub ran_in_full: bool,
    /// A failure from any content has not been seen to pass since.
    #[serde(skip)]
    pub open_failure: bool,
    /// A live process is running the suite now.
    #[serde(skip)]
    pub running: bool,
}

impl SuiteVerdict {
    /// A verdict with no details yet.
    pub fn new(suite: &str, verdict: Verdict, reason: impl Into<String>, next: String) -> Self {
        Self {
            suite: suite.to_owned(),
            verdict,
            reason: reason.into(),
            next,
            changed: Vec::new(),
            failing: Vec::new(),
            mentions: Vec::new(),
            counts: None,
            finished: None,
            first_message: None,
            packages: Vec::new(),
            ran_in_full: false,
            open_failure: false,
            running: false,
        }
    }

    /// Whether a fresh pass of some tests, with no failure left open, stands.
    pub fn passes_so_far(&self) -> bool {
        self.verdict == Verdict::Green || (self.verdict == Verdict::Partial && !self.open_failure)
    }
}
