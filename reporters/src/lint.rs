//! Linters' output, recognised from its content.

mod json;
#[cfg(test)]
mod tests;
mod text;

use std::collections::HashSet;

use greenlatch_model::lint::{LintIssue, Severity};
use greenlatch_model::text::{MESSAGE_LIMIT, one_line, plain, without_bom};

/// The findings in a linter's output, each once. `None` if the output is in no known form, as when
/// the linter did not start. Blank output has no findings: many linters are silent when content.
///
/// Reads the JSON and the text of ESLint, Ruff, clippy, golangci-lint and RuboCop, SARIF, and any
/// `file:line:column: message` lines.
pub fn read(output: &str) -> Option<Vec<LintIssue>> {
    let output = plain(without_bom(output));
    let mut issues = json::read(&output).or_else(|| text::read(&output))?;
    let mut seen = HashSet::new();
    issues.retain(|it| seen.insert((it.file.clone(), it.line, it.column, it.message.clone())));
    // Some linters tell of their own fault, and then count no findings.
    let is_fault = |line: &str| ["Error: ", "level=error "].iter().any(|it| line.starts_with(it));
    (!issues.is_empty() || !output.lines().any(is_fault)).then_some(issues)
}

/// Where a finding is. An unknown line or column is 0.
#[derive(Clone, Copy)]
struct Place<'a> {
    file: &'a str,
    line: u32,
    column: u32,
}

impl Place<'_> {
    fn issue(self, severity: Severity, rule: Option<&str>, message: &str) -> LintIssue {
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
fn severity(word: &str) -> Severity {
    match word.to_ascii_lowercase().as_str() {
        "" | "error" | "fatal" | "e" | "f" => Severity::Error,
        _ => Severity::Warning,
    }
}
