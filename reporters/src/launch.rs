//! Starts a test command.
#![allow(unused_variables, missing_docs)]
use crate::Project;
use greenlatch_model::{
    config::Suite,
    run::{Run, Target},
};
use std::{ffi::OsString, path::Path, time::Duration};
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub quiet: bool,
    pub time_limit: Option<Duration>,
    pub env: Vec<(OsString, OsString)>,
}
pub struct Finished {
    pub exit_code: i32,
    pub runs: Vec<Run>,
}
pub struct Launch;
impl Launch {
    pub fn new(project: &Project, words: &[OsString], cwd: &Path, suite: Option<&Suite>) -> Self {
        Self
    }
    pub fn of_suite(project: &Project, suite: &Suite) -> Self {
        Self
    }
    pub fn targets(&self) -> &[Target] {
        &[]
    }
    pub fn command(&self) -> &str {
        ""
    }
    pub fn run(self, options: Options) -> anyhow::Result<Finished> {
        anyhow::bail!("not written yet")
    }
}
