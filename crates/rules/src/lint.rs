//! New lint findings wait while tests are red, and come first once they are green.

use greenlatch_model::config::{Level, NeededAt};
use greenlatch_model::lint::LintIssue;
use greenlatch_model::rule::RuleId;
use greenlatch_model::{files, text, tooling};

use crate::completion::{self, Assessment};
use crate::ruling::{Finding, Ruling};
use crate::{EditedFile, Facts, Job, LintJob};

fn is_on(facts: &Facts) -> bool {
    facts.config.rules.lint != Level::Off && !facts.config.linters.is_empty()
}

fn finding(issue: &LintIssue, level: Level, cause: &str) -> Finding {
    let rule = issue.rule.as_ref().map(|rule| format!(" ({rule})")).unwrap_or_default();
    let message = text::one_line(&issue.message, 200);
    let detail = format!("{}:{}:{}: {message}{rule}", issue.file, issue.line, issue.column);
    Finding::new(RuleId::Lint, level, cause).about(&issue.file, &message).detail(detail)
}

/// Whether the tests have nothing more to ask of the issue's file.
fn is_due(issue: &LintIssue, facts: &Facts) -> bool {
    let suites = facts.suites_of(&issue.file).into_iter();
    suites.filter(|suite| suite.is_needed_at(NeededAt::Stop)).all(|suite| {
        let verdict = facts.runs.verdict(suite);
        completion::assess(facts, suite, &verdict, suite.stop_needs) != Assessment::Unmet
    })
}

/// Tells the agent what an edit or a green run has just brought up.
pub(crate) fn tell(job: LintJob, facts: &Facts, ruling: &mut Ruling) -> Result<(), Job> {
    for issue in if is_on(facts) { facts.done.linted(job)? } else { &[] } {
        let finding = finding(issue, Level::Warn, "the linter has new findings.");
        ruling.find(finding.advice("Fix them once the tests are green, before other work."));
    }
    Ok(())
}

/// Files with findings, configs and edits about a finding pass, so that a fix is always possible.
pub(crate) fn at_edit(edits: &[&dyn EditedFile], facts: &Facts) -> Result<Vec<Finding>, Job> {
    let is_code = |path: &str| {
        files::is_code(path) && !facts.kinds.is_inert(path) && !tooling::is_setup(path)
    };
    let applies = is_on(facts) && edits.iter().any(|edit| is_code(edit.path()));
    let issues = if applies { facts.done.linted(LintJob::Overdue)? } else { &[] };
    let is_a_fix = edits.iter().any(|edit| issues.iter().any(|issue| may_fix(*edit, issue)));
    Ok(issues.iter().filter(|_| !is_a_fix).map(|issue| demand(issue, facts)).collect())
}

/// An unused function or an unresolved import is fixed where its name is to be used or defined.
fn may_fix(edit: &dyn EditedFile, issue: &LintIssue) -> bool {
    let is_apart = |c: char| !c.is_alphanumeric() && c != '_';
    let count = |text: &Option<String>, name: &str| {
        text.iter().flat_map(|text| text.split(is_apart)).filter(|word| *word == name).count()
    };
    let is_touched = |name: &str| {
        files::name(edit.path()).split('.').next() == Some(name)
            || edit.change().is_some_and(|it| count(&it.before, name) != count(&it.after, name))
    };
    let quoted = issue.message.split(['`', '\'', '"']).skip(1).step_by(2);
    let names = quoted.filter(|quote| !quote.contains(' ')).flat_map(|quote| quote.split(is_apart));
    issue.file == edit.path() || names.filter(|name| !name.is_empty()).any(is_touched)
}

pub(crate) fn at_completion(facts: &Facts, ruling: &mut Ruling) -> Result<(), Job> {
    if is_on(facts) {
        let due = facts.done.linted(LintJob::Open)?.iter().filter(|issue| is_due(issue, facts));
        ruling.findings.extend(due.map(|issue| demand(issue, facts)));
    }
    Ok(())
}

fn demand(issue: &LintIssue, facts: &Facts) -> Finding {
    let finding = finding(issue, facts.config.rules.lint, "your edits left lint findings.");
    finding.advice("Fix these before other work; those files stay writable.")
}
