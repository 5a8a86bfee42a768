//! What a runner's output says, whatever its format.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// How one test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TestState {
    /// It ran and passed, possibly on a retry.
    Passed,
    /// It failed, errored or timed out.
    Failed,
    /// It did not run, or its result is not held against it (todo, expected failure).
    Skipped,
}

/// One test's result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestCase {
    /// The file, class, package or binary that holds the test. Empty where the format hides it.
    pub module: String,
    /// The leaf name with its parameters, without file, class or `describe` prefix.
    pub name: String,
    /// The name as the runner shows it to people, with its prefixes.
    pub full_name: String,
    /// How it ended.
    pub state: TestState,
    /// Why it failed.
    pub message: Option<String>,
    /// It passed only on a retry.
    pub flaky: bool,
}

/// Numbers of tests. They are exact even where a console names only the failures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    /// Tests that passed.
    pub passed: u64,
    /// Tests that failed.
    pub failed: u64,
    /// Tests that were skipped.
    pub skipped: u64,
}

impl Counts {
    /// Tests that really ran.
    pub fn ran(self) -> u64 {
        self.passed.saturating_add(self.failed)
    }
}

/// A failure outside any test: a build or load error, a suite hook, a coverage threshold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunError {
    /// What failed, such as a file's path or `build`.
    pub name: String,
    /// The runner's explanation.
    pub message: String,
}

impl RunError {
    /// A lint, a build or another step of a suite's command has failed, and printed `output` last.
    pub fn of_step(step: &str, status: i32, output: &str) -> Self {
        let message = format!("the command ended with status {status}\n{output}");
        Self { name: format!("the step {step}"), message: message.trim_end().to_owned() }
    }
}

/// Everything that one run's output says. A reader states facts here and judges nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// The format's name, as `report --format` takes it. Empty if none was recognised.
    pub format: String,
    /// The tests that the output names.
    pub tests: Vec<TestCase>,
    /// The totals, named or not.
    pub counts: Counts,
    /// Some of the passes are whole packages, as plain `go test` shows them, so the totals say
    /// nothing of how many tests ran or were skipped.
    pub counts_packages: bool,
    /// Failures outside any test.
    pub errors: Vec<RunError>,
    /// Why the output does not show a whole run: cut off, crashed, tests unaccounted for.
    pub unfinished: Option<String>,
    /// Why the output may go on past its end, though it shows a whole run. An exit status settles it.
    pub open_ended: Option<String>,
    /// The tests loaded something else in place of this checkout's code.
    #[serde(default)]
    pub other_code: Option<OtherCode>,
    /// The input is no report at all: empty, malformed or of no known format.
    pub unreadable: bool,
    /// The suite's `ready` command failed, as `unfinished` tells.
    #[serde(default)]
    pub not_ready: bool,
    /// The output's own sign of a filter, such as `3 deselected`.
    pub narrowed: Option<String>,
    /// The latest moment at which the run can have begun, where the output dates itself.
    pub started: Option<Timestamp>,
    /// The least time that the run can have taken, in milliseconds.
    pub duration_ms: Option<u64>,
}

/// What a run tested in place of the checkout's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the wording says it")]
pub enum OtherCode {
    /// An installed copy of a Python module.
    Installed { source: String },
    /// A workspace package, through a link in another checkout's `node_modules`.
    Linked { package: String, install: String },
    /// A Go module of this checkout, for which a `go.work` names another folder.
    Replaced { module: String },
    /// Build output that is older than its source.
    OldBuild { output: String, source: String, build: String },
    /// Binaries from a build folder with an option that takes `assert` out.
    NoAssertions { option: String, repair: String },
}

impl fmt::Display for OtherCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Installed { source } => write!(
                formatter,
                "the tests loaded an installed copy that differs from {source}; install the project from this folder, with `pip install -e .`"
            ),
            Self::Linked { package, install } => write!(
                formatter,
                "node_modules leads to another checkout's `{package}`; run `{install}` in this one"
            ),
            Self::NoAssertions { option, repair } => write!(
                formatter,
                "the build folder has {option}, which takes `assert` out and is not in the suite's command; run `{repair}`"
            ),
            Self::Replaced { module } => write!(
                formatter,
                "go.work leads to another checkout's `{module}`; have it `use` this one's"
            ),
            Self::OldBuild { output, source, build } => {
                write!(
                    formatter,
                    "the tests load {output}, which is older than {source}; run `{build}`"
                )
            }
        }
    }
}

/// How a run ended, taken by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It finished, a test passed, and nothing failed.
    Passed,
    /// A test, the build or the runner reported a failure.
    Failed,
    /// It ended in good order with no test passed.
    NothingRan,
    /// It crashed, was cut short or can't be read; with the cause.
    Unfinished(String),
}

/// The `format` of a suite that is judged by its exit status alone.
pub const EXIT_CODE_FORMAT: &str = "exit-code";

impl Report {
    /// A report of input that says nothing usable.
    pub fn unreadable(cause: impl Into<String>) -> Self {
        Self { unfinished: Some(cause.into()), unreadable: true, ..Self::default() }
    }

    /// Whether it stands for an exit status, and no output was read.
    pub fn is_by_status(&self) -> bool {
        self.format == EXIT_CODE_FORMAT
    }

    /// How the run ended, given the runner's exit status where it is known.
    pub fn outcome(&self, exit_code: Option<i32>) -> Outcome {
        if self.counts.failed > 0 || !self.errors.is_empty() {
            return Outcome::Failed;
        }
        if let Some(cause) = self.cut_short(exit_code) {
            return Outcome::Unfinished(cause.clone());
        }
        match exit_code {
            _ if self.counts.passed == 0 => Outcome::NothingRan,
            None | Some(0) if let Some(other) = &self.other_code => {
                Outcome::Unfinished(other.to_string())
            }
            None | Some(0) => Outcome::Passed,
            Some(code @ 129..=192) => {
                Outcome::Unfinished(format!("the runner was ended by signal {}", code - 128))
            }
            Some(_) => Outcome::Failed,
        }
    }

    /// Why the run is not known to have reached its end.
    pub fn cut_short(&self, exit_code: Option<i32>) -> Option<&String> {
        self.unfinished.as_ref().or(self.open_ended.as_ref().filter(|_| exit_code.is_none()))
    }

    /// Some of it comes from a cache. Which passes are old is unknown, so none may close a failure.
    pub fn mark_replayed(&mut self, cause: String) {
        self.tests.retain(|test| test.state != TestState::Passed);
        (self.counts.passed, self.unfinished, self.unreadable) = (0, Some(cause), false);
    }

    /// Whether every test that passed is named, so that a missing name means a missing test.
    pub fn names_passes(&self) -> bool {
        let named = self.tests.iter().filter(|test| test.state == TestState::Passed).count();
        named as u64 >= self.counts.passed
    }
}
