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
}

/// A command that asks a model about source edits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct JudgeConfig {
    /// The shell command. It gets the prompt on standard input.
    pub command: String,
}
