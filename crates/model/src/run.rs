//! A test run as the reporters hand it over to be recorded.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::RelPath;
use crate::affected::Trace;
use crate::report::Report;

/// The cause given for a run in watch mode.
pub const WATCH_MODE: &str = "run in watch mode";

/// How much of a suite a run covers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Nothing narrowed it.
    Full,
    /// All tests of these packages of a cargo workspace. Enough if they are all a change can affect.
    Packages(Vec<String>),
    /// Narrowed, with the cause in a few words: "filtered by `-k`".
    Partial(String),
}

/// The part of a command that concerns one suite.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// The suite's name, or `None` for a run that belongs to no known suite.
    pub suite: Option<String>,
    /// What the command line and the environment say of its scope.
    pub scope: Scope,
}

impl Target {
    /// Whether the runner waits for changes, and so never ends.
    pub fn watches(&self) -> bool {
        matches!(&self.scope, Scope::Partial(cause) if cause == WATCH_MODE)
    }
}

/// The way in which a run came to be recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    /// A shell started the runner through us.
    Witnessed,
    /// `greenlatch run`, or `run_on_stop`.
    Run,
    /// One of our plug-ins, inside the runner.
    Plugin,
    /// `greenlatch report`, or another tool's `test.json`.
    Report,
    /// The hook read what the host showed of its output.
    Observed,
}

impl fmt::Display for Via {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Witnessed => "witnessed",
            Self::Run => "run",
            Self::Plugin => "plugin",
            Self::Report => "report",
            Self::Observed => "observed",
        })
    }
}

/// How a run's flags, variables and steps differ from those of the suite's command.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conditions {
    /// A hash of each difference that may let a test pass.
    pub laxer: Vec<String>,
    /// The checks that it adds, as typed.
    pub stricter: Vec<String>,
    /// A hash of each difference that only a test at fault would notice, as in order or workers.
    pub incidental: Vec<String>,
    /// It also imports from the current folder, as `python -m pytest` does.
    pub imports_more: bool,
    /// Its tests have another current folder than under the suite's command.
    pub is_elsewhere: bool,
}

impl Conditions {
    /// Whether it has no leniency that `other` lacks.
    pub fn allow_no_more_than(&self, other: &Self) -> bool {
        self.laxer.iter().all(|own| other.laxer.contains(own))
    }

    /// Whether it has no incidental difference that `other` lacks.
    pub fn differ_no_more_than(&self, other: &Self) -> bool {
        self.incidental.iter().all(|own| other.incidental.contains(own))
    }

    /// Whether it has every check that `other` adds.
    pub fn check_as_much_as(&self, other: &Self) -> bool {
        other.stricter.iter().all(|theirs| self.stricter.contains(theirs))
    }
}

/// One suite's share of a finished command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// The suite, and how much of it was run.
    pub target: Target,
    /// The command as typed. Empty where only a report was seen.
    pub command: String,
    /// How it came in.
    pub via: Via,
    /// What the output says.
    pub report: Report,
    /// The runner's exit status, where known. A signal is 128 plus its number.
    pub exit_code: Option<i32>,
    /// The runner gives up at a failure, so a red run may have left tests untried.
    pub fail_fast: bool,
    /// A `.only` in a test file narrows this runner without a trace on the command line.
    pub honours_focus: bool,
    /// Only part of the output was seen. If it shows no failure, it tells nothing either way.
    pub partly_seen: bool,
    /// How it may be laxer or stricter than the suite's command.
    pub conditions: Conditions,
    /// The files and folders that a partial run takes whole, and as strictly as that command.
    pub places: Vec<RelPath>,
    /// What its tests used, where that was asked for.
    pub trace: Option<Trace>,
}

impl Run {
    /// A run of which only the report was seen.
    pub fn reported(target: Target, report: Report, exit_code: Option<i32>) -> Self {
        let (command, via) = (String::new(), Via::Report);
        let (fail_fast, honours_focus, partly_seen) = (false, true, false);
        Self {
            target,
            command,
            via,
            report,
            exit_code,
            fail_fast,
            honours_focus,
            partly_seen,
            conditions: Conditions::default(),
            places: Vec::new(),
            trace: None,
        }
    }
}

/// A hash of the path, content and run bit of a set of inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fingerprint(pub String);

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
