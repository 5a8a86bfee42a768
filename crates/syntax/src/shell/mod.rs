//! Shell command lines.
#![allow(unused_variables, missing_docs)]
pub fn parse(line: &str, cwd: &std::path::Path) -> greenlatch_model::command::Command {
    Default::default()
}
