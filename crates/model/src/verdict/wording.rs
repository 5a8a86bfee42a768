//! The sentences for a verdict's grounds. No code may depend on their words.

use std::fmt::{Display, Formatter, Result};

use super::{Mention, Reason, Trouble, Weakening};
use crate::config::KnownFailure;
use crate::text::{counted, list, one_line};

/// Two suites that each write a log would otherwise make each other stale for ever.
const OUTPUT_HINT: &str = " (if that is a program's output, add it to .gitignore)";
const PASS_IGNORED: &str = " (another tool wrote test.json; its passes count only under `[compat] tdd_guard_reporters = true`, for a suite that it evidently ran)";

impl Display for Reason {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let when = |applies: &bool, hint| if *applies { hint } else { "" };
        match self {
            Self::Passed(tests) => write!(f, "{} passed", counted(*tests, "test")),
            Self::PackagesPassed(all) => write!(f, "{} passed", counted(*all, "package")),
            Self::PassedByStatus => write!(f, "the command passed, by exit status alone"),
            Self::ChangedPackagesPassed => {
                write!(f, "the changed packages and their dependents passed")
            }
            Self::Weakened(all) => f.write_str(&list(all, 4)),
            Self::NoFullPass { narrowed, open_failures } => {
                let cause =
                    one_line(narrowed.as_deref().unwrap_or("cut short at a known failure"), 200);
                let open = when(&!open_failures.is_empty(), "; not seen to pass since it failed: ");
                let names = list(open_failures, 3);
                write!(f, "no full run has passed; the last one was partial ({cause}){open}{names}")
            }
            Self::PassedAlone(names) => write!(
                f,
                "a passing full run is what is missing: {names} failed in the last one, and a pass alone does not excuse that"
            ),
            Self::NoRun { ignored_pass } => {
                write!(f, "no run is on record{}", when(ignored_pass, PASS_IGNORED))
            }
            Self::Changed { files, during_run, are_output, ignored_pass } => {
                let (what, since) = match (&files[..], during_run) {
                    ([], _) => ("the inputs or the suite's settings".into(), "since the last run"),
                    (_, false) => (list(files, 5), "since the last run"),
                    (_, true) => (list(files, 5), "after the last run began"),
                };
                let hints = [when(are_output, OUTPUT_HINT), when(ignored_pass, PASS_IGNORED)];
                write!(f, "{what} changed {since}{}", hints.concat())
            }
            Self::Incomplete(trouble) => trouble.fmt(f),
            Self::Failing(names) => write!(f, "failing: {names}"),
        }
    }
}

impl Display for Trouble {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Running => write!(f, "a run is still going"),
            Self::Killed => write!(f, "the last run was killed before it ended"),
            Self::NothingRan => write!(f, "no test passed: none ran, or all were skipped"),
            Self::Unfinished(cause) | Self::NotReady(cause) => f.write_str(&one_line(cause, 300)),
            Self::NotRecorded => write!(f, "the last run could not be recorded"),
            Self::Damaged(fault) => write!(f, "{fault}; the next run replaces it"),
            Self::Newer(file) => {
                write!(f, "{file} is from a newer greenlatch; upgrade, or delete that file")
            }
        }
    }
}

impl Display for Weakening {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::FailureSkipped(test) => write!(f, "`{test}` was failing and is now skipped"),
            Self::FailureGone(test) => write!(f, "`{test}` was failing and is gone"),
            Self::Skipped(test) => write!(f, "`{test}` ran before and is now skipped"),
            Self::MoreSkipped(more) => {
                write!(f, "the run skips {} than before", counted(*more, "more test"))
            }
        }
    }
}

impl Display for Mention {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Flaky(names) => write!(f, "flaky: {names}"),
            Self::KnownFailures(names) => write!(f, "known failures: {names}"),
            Self::Expired(KnownFailure { name, reason, expires }) => {
                write!(f, "the `known_failures` entry for {} expired", one_line(name, 120))?;
                expires.iter().try_for_each(|last| write!(f, " on {last}"))?;
                reason.iter().try_for_each(|reason| write!(f, " ({})", one_line(reason, 120)))
            }
            Self::NotReady(cause) => f.write_str(&one_line(cause, 300)),
            Self::Removed(names) => write!(f, "removed: {names}"),
            Self::Skipped(names) => write!(f, "newly skipped here: {names}"),
            Self::SkippedUnedited(names) => {
                write!(f, "newly skipped, not through an edit of the tests: {names}")
            }
            Self::MoreSkipped(more) => {
                write!(f, "{} skipped than before", counted(*more, "more test"))
            }
            Self::NamesNoTests => {
                write!(f, "this run names no tests; `greenlatch run` shows which are back")
            }
            Self::FewerTests(fewer) => write!(f, "{} fewer than before", counted(*fewer, "test")),
        }
    }
}
