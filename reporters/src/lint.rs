//! Linters' output.
#![allow(unused_variables, missing_docs)]
use greenlatch_model::lint::LintIssue;
pub fn read(output: &str) -> Option<Vec<LintIssue>> {
    None
}
