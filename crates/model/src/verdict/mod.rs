//! What the evidence says of the content as it stands. `wording` has the sentences.

mod wording;

use serde::{Deserialize, Serialize, Serializer};
use strum::Display;

use crate::affected::Affected;
use crate::config::KnownFailure;
use crate::report::Counts;
use crate::text::Names;
use crate::{RelPath, Timestamp};

/// The seven verdicts, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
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

/// Why a suite has its verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A full run passed this many tests.
    Passed(u64),
    /// A full run that does not count its tests passed this many packages.
    PackagesPassed(u64),
    /// A full run that shows no results ended with status 0.
    PassedByStatus,
    /// The packages that passed are all that the changes at hand can affect.
    ChangedPackagesPassed,
    /// A full run passed, but only after these.
    Weakened(Vec<Weakening>),
    /// Only some of the tests have passed.
    NoFullPass {
        /// What narrowed the last pass; `None` if a known failure cut it short.
        narrowed: Option<String>,
        /// The tests that have not been seen to pass since they failed.
        open_failures: Vec<String>,
    },
    /// These failed in a full run, and have since passed only without the other tests.
    PassedAlone(Names),
    /// No run is on record.
    NoRun {
        /// Another tool has written a `test.json` whose pass does not count.
        ignored_pass: bool,
    },
    /// The runs on record are of other content.
    Changed {
        /// The inputs that differ, if they can be named.
        files: Vec<RelPath>,
        /// Some changed while the last run went on.
        during_run: bool,
        /// All look like what a program writes, and git tracks none.
        are_output: bool,
        /// As for `NoRun`.
        ignored_pass: bool,
    },
    /// The record proves nothing either way.
    Incomplete(Trouble),
    /// These tests, or steps around them, fail.
    Failing(Names),
}

/// What keeps the record from proving anything.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    /// A run has not ended yet.
    Running,
    /// A run's process is gone, and left no result.
    Killed,
    /// A run ended in good order with no test passed.
    NothingRan,
    /// A run crashed or can't be read, in its reader's words.
    Unfinished(String),
    /// The suite's `ready` command failed; with what it said.
    NotReady(String),
    /// A run could not be written down.
    NotRecorded,
    /// What is wrong with the ledger's file.
    Damaged(String),
    /// The path of a file that a later version wrote, so that no run can be recorded.
    Newer(String),
}

/// How an edit made a run pass by running less. A string is a test's name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Weakening {
    /// It was failing, and is now skipped.
    FailureSkipped(String),
    /// It was failing, and is gone.
    FailureGone(String),
    /// It ran, and is now skipped.
    Skipped(String),
    /// A run that names no passing test skips this many more.
    MoreSkipped(u64),
}

/// What the user should know of a pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mention {
    /// These both failed and passed on this content.
    Flaky(Names),
    /// These fail, and the config accepts that.
    KnownFailures(Names),
    /// This entry would excuse a failure, had it not expired.
    Expired(KnownFailure),
    /// The tests failed while the suite's `ready` command did; with what that said.
    NotReady(String),
    /// These passed before, and an edit removed them.
    Removed(Names),
    /// These passed before, and an edit has them skipped on a condition that holds here.
    Skipped(Names),
    /// These ran before and are now skipped, though no edit reached them.
    SkippedUnedited(Names),
    /// A run that names no passing test skips this many more.
    MoreSkipped(u64),
    /// Such a run has this many fewer.
    FewerTests(u64),
    /// The run names no tests, so it can't show that a missing one is back.
    NamesNoTests,
}

impl Mention {
    /// Whether it tells of tests that used to run and are now skipped.
    pub fn is_of_new_skips(&self) -> bool {
        matches!(self, Self::Skipped(_) | Self::SkippedUnedited(_) | Self::MoreSkipped(_))
    }

    /// Whether it tells why a suite is red.
    pub fn explains_red(&self) -> bool {
        matches!(self, Self::Expired(_) | Self::NotReady(_))
    }
}

impl Reason {
    /// The verdict that it is a reason for.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Passed(_)
            | Self::PassedByStatus
            | Self::PackagesPassed(_)
            | Self::ChangedPackagesPassed => Verdict::Green,
            Self::Weakened(_) => Verdict::Weakened,
            Self::NoFullPass { .. } | Self::PassedAlone(_) => Verdict::Partial,
            Self::NoRun { .. } => Verdict::Missing,
            Self::Changed { .. } => Verdict::Stale,
            Self::Incomplete(_) => Verdict::Incomplete,
            Self::Failing(_) => Verdict::Red,
        }
    }
}

/// One suite's verdict, with its grounds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SuiteVerdict {
    /// The suite's name.
    pub suite: String,
    /// The verdict.
    pub verdict: Verdict,
    /// Why.
    #[serde(serialize_with = "as_text")]
    pub reason: Reason,
    /// The command that would bring it up to date, as typed at the project's root.
    pub next: String,
    /// The inputs that changed since the last run.
    pub changed: Vec<RelPath>,
    /// The tests that fail on this content, and errors outside tests.
    pub failing: Vec<String>,
    /// What the user should know of a pass: flaky, removed and newly skipped tests.
    #[serde(serialize_with = "as_texts")]
    pub mentions: Vec<Mention>,
    /// The totals of the run that the verdict rests on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counts: Option<Counts>,
    /// When that run ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished: Option<Timestamp>,
    /// How far the affected tests have passed, where those are asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub affected: Option<Affected>,
    /// The first failure's message.
    #[serde(skip)]
    pub first_message: Option<String>,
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
    /// Its reason, and how much of what is affected has passed.
    pub fn grounds(&self) -> String {
        match self.affected.as_ref().filter(|_| self.verdict != Verdict::Red) {
            Some(affected) => format!("{}; {affected}", self.reason),
            None => self.reason.to_string(),
        }
    }

    /// Whether a fresh pass of some tests, with no failure left open, stands.
    pub fn passes_so_far(&self) -> bool {
        self.verdict == Verdict::Green
            || (matches!(self.reason, Reason::NoFullPass { .. }) && !self.open_failure)
    }

    /// Whether all that is known is that the suite's `ready` command failed.
    pub fn is_not_ready(&self) -> bool {
        matches!(self.reason, Reason::Incomplete(Trouble::NotReady(_)))
    }

    /// Whether tests that used to run were skipped.
    pub fn has_new_skips(&self) -> bool {
        self.mentions.iter().any(Mention::is_of_new_skips)
    }
}

fn as_text<S: Serializer>(reason: &Reason, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(reason)
}

fn as_texts<S: Serializer>(mentions: &[Mention], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(mentions.iter().map(Mention::to_string))
}
