//! Runs what a rule has asked for. These are the only commands of the user's that a hook starts,
//! apart from a linter's look at a file before its first edit.

use std::time::Duration;

use greenlatch_model::Timestamp;
use greenlatch_reporters::launch::{Launch, Options};
use greenlatch_rules::{Job, JobResults, LintJob};

use crate::facts::SessionFacts;
use crate::{judge, linting, recording};

/// A run at a stop must end before the host gives up on the hook, which would let the stop pass.
pub const RUN_TIME: Duration = Duration::from_secs(540);

/// Adds the job's result to `done`, even if it fails, so that it is not asked for again.
pub fn carry_out(job: Job, facts: &SessionFacts<'_>, done: &mut JobResults) {
    match job {
        Job::RunSuite(name) => {
            run_suite(&name, facts);
            done.suites.push(name);
        }
        Job::Judge(change, todos) => {
            let objection = judge::ask(facts.workspace, &change, &todos);
            done.objections.insert(change.path, objection);
        }
        Job::Lint(job) => {
            let issues = match &job {
                LintJob::AfterEdit(path) => linting::after_edit(facts, path),
                LintJob::AfterGreen => linting::after_green(facts),
                LintJob::Open => linting::open_issues(facts),
                LintJob::Overdue => linting::overdue(facts),
            };
            done.lint.insert(job, issues);
        }
    }
}

fn run_suite(name: &str, facts: &SessionFacts<'_>) {
    let time_limit =
        RUN_TIME.checked_sub(Timestamp::now().duration_since(facts.now).unsigned_abs());
    let (Ok(suite), Some(_)) = (facts.workspace.suite_named(name), time_limit) else { return };
    let launch = Launch::of_suite(&facts.workspace.project(), suite);
    let options = Options { quiet: true, time_limit, env: Vec::new() };
    let ran = recording::launch(facts.workspace, launch, options);
    if let Some(fault) = ran.map_or_else(Some, |ran| ran.fault) {
        facts.notice(format!("`run_on_stop` failed: {fault:#}"));
    }
}
