//! `[[linter]]` and `[judge]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::globs;

/// A linter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Linter {
    /// The shell command. `{file}` stands for the edited file.
    pub command: String,
    /// The files that it checks.
    #[serde(default, deserialize_with = "globs")]
    pub paths: Vec<String>,
    /// When it runs. By default after each edit if the command has `{file}`, else after a green run.
    #[serde(default)]
    pub when: Option<LintTime>,
    /// Its time limit, in seconds. By default 20 after an edit and 120 after a green run.
    #[serde(default)]
    pub timeout: Option<u64>,
}

/// When a linter runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LintTime {
    /// After each edit, on that file.
    Edit,
    /// After a green run, on the whole project.
    Green,
}

impl Linter {
    /// When it runs.
    pub fn time(&self) -> LintTime {
        self.when.unwrap_or(if self.command.contains("{file}") {
            LintTime::Edit
        } else {
            LintTime::Green
        })
    }

    /// Its time limit.
    pub fn seconds(&self) -> u64 {
        self.timeout.unwrap_or(if self.time() == LintTime::Edit { 20 } else { 120 })
    }
}

/// A command that asks a model about source edits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct JudgeConfig {
    /// The shell command. It gets the prompt on standard input.
    pub command: String,
    /// Its time limit, in seconds; 60 by default.
    #[serde(default)]
    pub timeout: Option<u64>,
}

impl JudgeConfig {
    /// Its time limit.
    pub fn seconds(&self) -> u64 {
        self.timeout.unwrap_or(60)
    }
}
