//! `[terms]` and `[[house_rule]]`

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Level, globs};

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

/// The two lists of words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermList {
    /// Forbidden terms.
    Blocklist,
    /// Gerunds that are fine.
    GerundsAllowlist,
}

impl TermList {
    /// Both, in the order of their numbers.
    pub const ALL: [Self; 2] = [Self::Blocklist, Self::GerundsAllowlist];

    /// Where the list lies, from the project's root.
    pub fn path(self, config: &TermsConfig) -> &str {
        match self {
            Self::Blocklist => &config.blocklist,
            Self::GerundsAllowlist => &config.gerunds_allowlist,
        }
    }
}

/// One of the project's own rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HouseRule {
    /// What the agent is told.
    pub reason: String,
    /// How hard it pushes.
    #[serde(default = "block")]
    pub level: Level,
    /// The files that it governs; for `forbid_command`, the folders. All, if empty.
    #[serde(default, deserialize_with = "globs")]
    pub paths: Vec<String>,
    /// A program with some of its words and options, such as `git push --force`.
    #[serde(default)]
    pub forbid_command: Option<String>,
    /// A regular expression that an edit may not add a match of.
    #[serde(default, deserialize_with = "regex")]
    pub forbid_content: Option<String>,
    /// How the names of new files are written.
    #[serde(default)]
    pub file_case: Option<Case>,
    /// A command that must have succeeded on the present content before the command `before`.
    #[serde(default)]
    pub require_command: Option<String>,
    /// The command that `require_command` guards.
    #[serde(default)]
    pub before: Option<String>,
}

/// A way to write a name of several words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Case {
    /// `two-words`
    #[serde(alias = "kebab-case")]
    Kebab,
    /// `two_words`
    #[serde(alias = "snake_case")]
    Snake,
    /// `twoWords`
    #[serde(alias = "camelCase")]
    Camel,
    /// `TwoWords`
    #[serde(alias = "PascalCase")]
    Pascal,
}

fn block() -> Level {
    Level::Block
}

/// Checked while parsing, so that the error has a line and a column.
fn regex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let pattern = String::deserialize(deserializer)?;
    regex_syntax::parse(&pattern).map_err(serde::de::Error::custom)?;
    Ok(Some(pattern))
}
