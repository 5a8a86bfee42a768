//! Runs what a rule has asked for. These are the only commands of the user's that a hook starts,
//! apart from a linter's look at a file before its first edit.

use std::time::Duration;

use greenlatch_model::Timestamp;
use greenlatch_model::config::StopNeeds;
use greenlatch_reporters::launch::{Launch, Options};
use greenlatch_rules::{Changes, Job, JobResults, LintJob};

use crate::facts::SessionFacts;
use crate::prove::{self, TestResult};
use crate::{affected, judge, linting, retries};

/// A run at a stop must end before the host gives up on the hook, which would let the stop pass.
pub const RUN_TIME: Duration = Duration::from_secs(540);

/// Adds the job's result to `done`, even if it fails, so that it is not asked for again.
pub fn carry_out(job: Job, facts: &SessionFacts<'_>, done: &mut JobResults) {
    match job {
        Job::RunSuite(name) => {
            run_suite(&name, facts);
            done.suites.push(name);
        }
        Job::Prove => done.unproven = Some(unproven(facts)),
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

/// Only a test that has been tried counts against the agent.
fn unproven(facts: &SessionFacts<'_>) -> Vec<String> {
    let commit = facts.blame.file.baseline.as_ref().and_then(|it| it.position.commit.as_deref());
    let tests = &facts.blame.test_comparison().new_or_changed;
    let Some(commit) = commit.filter(|_| !tests.is_empty()) else { return Vec::new() };
    let results = prove::of_tests(facts.workspace, commit, tests).unwrap_or_else(|fault| {
        facts.notice(format!("the new tests could not be tried on the old source: {fault:#}"));
        Vec::new()
    });
    let all_passed = results.iter().all(|(_, result)| *result == TestResult::PassedBefore);
    results.into_iter().filter(|_| all_passed).map(|(test, _)| test).collect()
}

fn run_suite(name: &str, facts: &SessionFacts<'_>) {
    let options = || {
        let left =
            RUN_TIME.checked_sub(Timestamp::now().duration_since(facts.now).unsigned_abs())?;
        Some(Options { quiet: true, time_limit: Some(left), env: Vec::new() })
    };
    let (Ok(suite), Some(first)) = (facts.workspace.suite_named(name), options()) else { return };
    let fault = if suite.stop_needs == StopNeeds::Affected {
        affected::run::at_stop(facts.workspace, suite, &options).err()
    } else {
        let launch = || Launch::of_suite(&facts.workspace.project(), suite);
        retries::run(facts.workspace, &launch, first, &|_| {}).map_or_else(Some, |ran| ran.fault)
    };
    if let Some(fault) = fault {
        facts.notice(format!("`run_on_stop` failed: {fault:#}"));
    }
}
