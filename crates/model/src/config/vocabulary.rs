use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::globs;

/// Where the term lists are, and which files they govern.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TermsConfig {
    /// The list of forbidden terms, from the project's root.
    pub blocklist: String,
    /// The list of gerunds that are fine.
    pub gerunds_allowlist: String,
    /// The files that the two rules govern; all, if empty.
    #[serde(deserialize_with = "globs")]
    pub paths: Vec<String>,
}

impl Default for TermsConfig {
    fn default() -> Self {
        Self {
            blocklist: ".claude/terms.blocklist.jsonc".to_owned(),
            gerunds_allowlist: ".claude/terms.gerunds.allowlist.jsonc".to_owned(),
            paths: Vec::new(),
        }
    }
}

/// One of the project's own rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HouseRule {
    /// What the agent is told.
    pub reason: String,
}
