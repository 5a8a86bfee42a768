//! Signs of failure that come from around a runner, and that a pipe's exit status would hide.

use greenlatch_model::report::RunError;
use serde::de::IgnoredAny;

use crate::scan;

/// How a line about a missed coverage threshold starts, and something else that it holds.
const COVERAGE: &[(&str, &str)] = &[
    ("ERROR: Coverage for ", "threshold"),
    ("ERROR: Coverage failure: ", "fail-under"),
    ("Coverage failure: ", "fail-under"),
    ("FAIL Required test coverage ", "not reached"),
    ("Jest: ", "threshold"),
    ("ℹ Error: ", "coverage does not meet threshold"),
    ("# Error: ", "coverage does not meet threshold"),
    ("SimpleCov failed with exit ", ""),
];

/// The same for a crash of Node, for cargo's last word, and for a script runner whose script has failed.
const LATE: &[(&str, &str)] = &[
    ("Node.js v", "."),
    ("throw err;", ""),
    ("npm error Lifecycle script ", "failed"),
    ("npm ERR! Lifecycle script ", "failed"),
    ("npm ERR! Test failed", ""),
    ("ELIFECYCLE", "failed"),
    ("error Command failed with exit code ", ""),
    ("error: script \"", "exited with code"),
    ("error: Recipe `", "failed"),
    ("make: *** ", "Error"),
    ("error: ", " target failed:"),
    ("error: ", " targets failed:"),
];

/// How the next run or a failure starts, after output that is whole so far.
const SEQUELS: &[&str] = &[
    "running ",
    "=== RUN ",
    "--- FAIL:",
    "FAIL\t",
    "not ok",
    "error: test failed",
    "<?xml",
    "<testsuite",
];

/// Whether a last line with no end is the torn start of more results.
pub fn is_torn(line: &str) -> bool {
    let counted = line.strip_prefix("running ").and_then(scan::leading_number);
    let is_open = || serde_json::from_str::<IgnoredAny>(line).is_err_and(|error| error.is_eof());
    (!line.is_empty() && SEQUELS.iter().any(|sequel| sequel.starts_with(line)))
        || counted.is_some_and(|(_, rest)| " test".starts_with(rest))
        || (line.starts_with('{') && is_open())
}

/// Why a line shows that results around it are old ones.
pub fn replay(line: &str) -> Option<&'static str> {
    let is_replay = line.trim_ascii_start().starts_with("Nx read the output from the cache");
    is_replay.then_some("nx replayed a task from its cache; `--skip-nx-cache` runs it")
}

/// A missed coverage threshold.
pub fn coverage_failure(line: &str) -> Option<RunError> {
    find(COVERAGE, "coverage", line)
}

/// A failure of the command that the runner was part of.
pub fn late_failure(line: &str) -> Option<RunError> {
    let is_prose = line.starts_with("Node.js v") && line.matches(' ').count() > 1;
    find(LATE, "after the tests", line.trim_start()).filter(|_| !is_prose)
}

#[inline(always)]
fn find(signs: &[(&str, &str)], name: &str, line: &str) -> Option<RunError> {
    let found = signs.iter().any(|(start, more)| line.starts_with(start) && line.contains(more));
    found.then(|| RunError { name: name.to_owned(), message: scan::clean(line) })
}
