//! Making a finding, the same way for every linter.

use greenlatch_model::lint::{LintIssue, Severity};
use greenlatch_model::text::{MESSAGE_LIMIT, one_line};

/// Where a finding is. An unknown line or column is 0.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

impl Place<'_> {
    pub fn issue(self, severity: Severity, rule: Option<&str>, message: &str) -> LintIssue {
        LintIssue {
            file: self.file.to_owned(),
            line: self.line.max(1),
            column: self.column.max(1),
            severity,
            message: one_line(message, MESSAGE_LIMIT),
            rule: rule.filter(|rule| !rule.is_empty()).map(|rule| one_line(rule, 200)),
        }
    }
}

/// A linter's word for how grave a finding is. With none, it is an error.
pub fn severity(word: &str) -> Severity {
    match word.to_ascii_lowercase().as_str() {
        "" | "error" | "fatal" | "e" | "f" => Severity::Error,
        _ => Severity::Warning,
    }
}
