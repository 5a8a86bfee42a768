//! Linters' output, recognised from its content.

mod issue;
mod json;
#[cfg(test)]
mod tests;
mod text;

use std::collections::HashSet;

use greenlatch_model::lint::LintIssue;
use greenlatch_model::text::{plain, without_bom};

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
