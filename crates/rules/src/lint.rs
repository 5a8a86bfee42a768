//! New lint findings wait while tests are red, and come first once they are green.

use greenlatch_model::config::Level;
use greenlatch_model::lint::LintIssue;
use greenlatch_model::{files, text};

use crate::ruling::{Finding, Ruling};
use crate::{EditedFile, Facts};

fn is_on(facts: &dyn Facts) -> bool {
    facts.config().rules.lint != Level::Off && !facts.config().linters.is_empty()
}

fn finding(issue: &LintIssue, level: Level, cause: &str) -> Finding {
    let rule = issue.rule.as_ref().map(|rule| format!(" ({rule})")).unwrap_or_default();
    let message = text::one_line(&issue.message, 200);
    let detail = format!("{}:{}:{}: {message}{rule}", issue.file, issue.line, issue.column);
    Finding::new("lint", level, cause).about(&issue.file, &message).detail(detail)
}

fn is_due(issue: &LintIssue, facts: &dyn Facts) -> bool {
    let mut suites = facts.suites().iter().filter(|suite| suite.depends_on(&issue.file));
    suites.all(|suite| facts.was_left_green(suite))
}

/// Tells the agent what its edit or a green run has just brought up.
pub(crate) fn tell(issues: &[LintIssue], ruling: &mut Ruling) {
    for issue in issues {
        let finding = finding(issue, Level::Warn, "the linter has new findings.");
        ruling.find(finding.advice("Fix them once the tests are green, before other work."));
    }
}

/// Files with findings, and configs, stay writable, so that a fix is always possible.
pub(crate) fn at_edit(edits: &[&dyn EditedFile], facts: &dyn Facts, ruling: &mut Ruling) {
    let is_code = |path: &str| {
        files::is_code(path)
            && !facts.kinds().is_inert(path)
            && !files::name(path).contains("config")
    };
    if is_on(facts) && edits.iter().any(|edit| is_code(edit.path())) {
        let has_findings = |edit: &&dyn EditedFile| {
            facts.lint_issues().iter().any(|issue| issue.file == edit.path())
        };
        if !edits.iter().any(has_findings) {
            at_completion(facts, ruling);
        }
    }
}

pub(crate) fn at_completion(facts: &dyn Facts, ruling: &mut Ruling) {
    if !is_on(facts) {
        return;
    }
    for issue in facts.lint_issues().iter().filter(|issue| is_due(issue, facts)) {
        let finding = finding(
            issue,
            facts.config().rules.lint,
            "the tests are green, and your edits left lint findings.",
        );
        ruling.find(finding.advice("Fix these first; those files stay writable."));
    }
}
