//! `test.json`: tdd-guard's schema, with our facts under one more key.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

use crate::report::{Counts, TestState};
use crate::run::Via;

/// The version of the `greenlatch` key.
pub const VERSION: u32 = 1;

/// The latest test run.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestJson<'a> {
    /// The tests that the runner named, by module.
    pub test_modules: Vec<Module<'a>>,
    /// Failures outside any test.
    pub unhandled_errors: Vec<UnhandledError<'a>>,
    /// How the run ended, whether or not the code has changed since.
    pub reason: Reason,
    /// What tdd-guard's schema has no place for.
    pub greenlatch: Provenance<'a>,
}

/// A file, class, package or binary of tests.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Module<'a> {
    /// Its name.
    pub module_id: &'a str,
    /// Its tests.
    pub tests: Vec<Test<'a>>,
}

/// One test.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Test<'a> {
    /// The leaf name.
    pub name: &'a str,
    /// The name with its prefixes.
    pub full_name: &'a str,
    /// How it ended.
    pub state: TestState,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<TestError<'a>>,
}

/// Why a test failed.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TestError<'a> {
    /// The runner's message, cut to a bounded size.
    pub message: &'a str,
}

/// A failure outside any test.
#[derive(Debug, Serialize, JsonSchema)]
pub struct UnhandledError<'a> {
    /// What failed.
    pub name: &'a str,
    /// How.
    pub message: Cow<'a, str>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    /// It finished, a test passed, and nothing failed.
    Passed,
    /// Something failed, or no test passed.
    Failed,
    /// It is still going, was cut short or can't be read.
    Interrupted,
}

/// Where a run came from.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Provenance<'a> {
    /// The version of this object.
    pub version: u32,
    /// The totals, exact even where the runner names only the failures.
    pub counts: Counts,
    /// A hash of the suite's inputs.
    pub fingerprint: &'a str,
    /// The suite's name; empty for a run that belongs to none.
    pub suite: &'a str,
    /// The command; empty where only a report was seen.
    pub command: &'a str,
    /// How the run came to be recorded.
    pub via: Via,
    /// `full` or `partial`.
    pub scope: &'a str,
    /// The runner's exit status, where known.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "i32", default)]
    pub exit_code: Option<i32>,
    /// When the run began, in RFC 3339.
    pub started: String,
    /// When it ended; absent while it goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String", default)]
    pub finished: Option<String>,
}
