//! What a rule wants run. A rule that lacks a job's result returns the job, by `?`; the engine
//! throws away what the rules did so far, carries the job out, and asks them again.

use std::collections::BTreeMap;

use greenlatch_model::event::{FileChange, Todo};
use greenlatch_model::lint::LintIssue;

/// Something of the user's choosing that the engine runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Job {
    /// Run and record the suite of this name.
    RunSuite(String),
    /// Try the tests that the agent added or changed on the old source.
    Prove,
    /// Put this change, and the agent's plan, to the judge.
    Judge(FileChange, Vec<Todo>),
    /// Run linters.
    Lint(LintJob),
}

/// Which of the agent's lint findings are wanted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LintJob {
    /// Those that an edit of this file has just brought.
    AfterEdit(String),
    /// Those that the whole-project linters newly have, now that a run is green.
    AfterGreen,
    /// All that are not fixed.
    Open,
    /// Those of them that have outlasted a green run. This needs no scan.
    Overdue,
}

/// What came of the jobs for one event.
#[derive(Debug, Default)]
pub struct JobResults {
    /// The suites that were run.
    pub suites: Vec<String>,
    /// The tests that `prove` tried, if all of them pass on the old source too; else none.
    pub unproven: Option<Vec<String>>,
    /// By path: the judge's objection, if it has one; or why it could not be asked.
    pub objections: BTreeMap<String, Result<Option<String>, String>>,
    /// The findings.
    pub lint: BTreeMap<LintJob, Vec<LintIssue>>,
}

impl JobResults {
    pub(crate) fn linted(&self, job: LintJob) -> Result<&[LintIssue], Job> {
        self.lint.get(&job).map(Vec::as_slice).ok_or(Job::Lint(job))
    }
}
