//! Tells which of a project's suites a command runs, and how much of each.
#![allow(unused_variables, missing_docs)]
use greenlatch_model::{command::Command, config::Suite, run::Target};
use std::path::Path;
#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub root: &'a Path,
    pub suites: &'a [Suite],
    pub parse_shell: fn(&str, &Path) -> Command,
}
impl<'a> Project<'a> {
    pub fn mark_tests(&self, command: &mut Command) {}
    pub fn targets_of(&self, runner: &str, arguments: &[String], dir: &Path) -> Vec<Target> {
        Vec::new()
    }
    pub fn suites_for_format(&self, format: &str) -> Vec<&'a Suite> {
        self.suites.iter().collect()
    }
}
