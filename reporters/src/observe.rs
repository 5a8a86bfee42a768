//! Runs that the agent typed and the hook saw.
#![allow(unused_variables, missing_docs)]
use crate::Project;
use greenlatch_model::{
    Timestamp,
    command::{Command, CommandOutput},
    run::Run,
};
pub fn obstacle(command: &Command) -> Option<String> {
    None
}
pub fn read(
    project: &Project,
    command: &Command,
    output: &CommandOutput,
    started: Timestamp,
) -> Vec<Run> {
    Vec::new()
}
