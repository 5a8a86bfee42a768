//! `[[suite]]`

use std::fmt;
use std::path::{Component, Path};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{KnownFailure, globs};
use crate::Timestamp;
use crate::globs::Globs;

/// A set of tests, the command that runs them all, and the files that they depend on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Suite {
    /// Its name; by default, its command.
    #[serde(default)]
    pub name: String,
    /// The shell command that runs all of it.
    pub command: String,
    /// Where the command runs, from the project's root.
    #[serde(default = "root_dir", deserialize_with = "folder")]
    pub dir: String,
    /// Its inputs, as globs from the project's root.
    #[serde(default = "everything", deserialize_with = "globs")]
    pub paths: Vec<String>,
    /// The first moment at which the hook demands a pass. `check` and `run` cover every suite.
    #[serde(default)]
    pub needed_at: NeededAt,
    /// What a stop and a commit need. A push always needs a full pass.
    #[serde(default)]
    pub stop_needs: StopNeeds,
    /// A glob, from `dir`, of the report files that the command writes.
    #[serde(default)]
    pub report: Option<String>,
    /// The output's format, where it is not recognised; `exit-code` trusts the exit status alone.
    #[serde(default)]
    pub format: Option<String>,
    /// The tests whose failure the user accepts: names, or tables with `name`, `reason` and `expires`.
    #[serde(default)]
    pub known_failures: Vec<KnownFailure>,
    /// How often `greenlatch run` tries a failed test again. One that then passes is flaky.
    #[serde(default)]
    pub retries: u8,
    /// A shell command, run in `dir` before the tests. While it fails, they can't run here.
    #[serde(default)]
    pub ready: Option<String>,
}

/// The moments at which a pass can be demanded, from first to last.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum NeededAt {
    /// A stop, a completed todo, a commit and a push.
    #[default]
    Stop,
    /// A commit and a push.
    Commit,
    /// A push.
    Push,
    /// Only `greenlatch check`, as in CI.
    Ci,
}

impl fmt::Display for NeededAt {
    /// "to commit", as in "needed only to commit".
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Stop => "to finish",
            Self::Commit => "to commit or push",
            Self::Push => "to push",
            Self::Ci => "in CI",
        })
    }
}

/// What a stop and a commit need of a suite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StopNeeds {
    /// A full pass.
    #[default]
    Full,
    /// Passes that cover the tests which the changes since the last full pass can reach.
    Affected,
    /// A fresh pass of some tests, with no failure left open.
    Partial,
}

impl Suite {
    /// Whether a pass of a cargo workspace's changed packages and their dependents is a full pass.
    /// Where the affected tests will do for a stop, a push is what needs them all.
    pub fn is_green_by_packages(&self) -> bool {
        self.stop_needs != StopNeeds::Affected
    }

    /// A suite at the root that depends on every input.
    pub fn new(name: impl Into<String>, command: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            command: command.into(),
            dir: root_dir(),
            paths: everything(),
            needed_at: NeededAt::Stop,
            stop_needs: StopNeeds::Full,
            report: None,
            format: None,
            known_failures: Vec::new(),
            retries: 0,
            ready: None,
        }
    }

    /// Whether the hook demands a pass at this moment.
    pub fn is_needed_at(&self, moment: NeededAt) -> bool {
        self.needed_at <= moment
    }

    /// The names of the known failures that have not expired.
    pub fn excused_at(&self, now: Timestamp) -> Vec<String> {
        let in_force = self.known_failures.iter().filter(|known| known.holds_at(now));
        in_force.map(|known| known.name.clone()).collect()
    }

    /// Whether its `paths` hold the file. For one that may not be code, ask `FileKinds::inputs_of`.
    pub fn depends_on(&self, path: &str) -> bool {
        Globs::new(&self.paths).admits(path)
    }

    /// The suite's command as typed at the project's root.
    pub fn command_from_root(&self) -> String {
        let needs_no_quotes = |c: char| c.is_alphanumeric() || "/._-@".contains(c);
        match self.dir.as_str() {
            "." => self.command.clone(),
            dir if dir.chars().all(needs_no_quotes) => format!("cd {dir} && {}", self.command),
            dir => format!("cd '{}' && {}", dir.replace('\'', r"'\''"), self.command),
        }
    }
}

fn root_dir() -> String {
    ".".to_owned()
}

fn everything() -> Vec<String> {
    vec!["**".to_owned()]
}

fn folder<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let typed = String::deserialize(deserializer)?.replace('\\', "/");
    let mut parts = Vec::new();
    for component in Path::new(&typed).components() {
        match component {
            Component::CurDir => {}
            Component::Normal(part) => parts.push(part.to_string_lossy()),
            _ => return Err(serde::de::Error::custom("`dir` must be a path inside the project")),
        }
    }
    Ok(if parts.is_empty() { root_dir() } else { parts.join("/") })
}
