//! Readers for what test runners write.
#![allow(unused_variables, missing_docs)]
use greenlatch_model::report::Report;
pub fn names() -> Vec<&'static str> {
    Vec::new()
}
pub fn read(input: impl std::io::Read, format: Option<&str>) -> Report {
    Report::unreadable("no reader")
}
pub fn merge(reports: Vec<(String, Report)>) -> Report {
    Report::unreadable("no reader")
}
