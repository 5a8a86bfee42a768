//! Finds a project's suites from its manifests.
#![allow(unused_variables, missing_docs)]
use greenlatch_model::config::Suite;
use std::path::Path;
#[derive(Default)]
pub struct Found {
    pub suites: Vec<Suite>,
    pub inert: Vec<String>,
    pub notes: Vec<String>,
}
pub fn suites(root: &Path) -> Vec<Suite> {
    Vec::new()
}
pub fn for_init(root: &Path) -> Found {
    Found::default()
}
pub mod cargo {
    use std::path::Path;
    pub fn affected_packages(root: &Path, dir: &Path, changed: &[String]) -> Option<Vec<String>> {
        None
    }
}
