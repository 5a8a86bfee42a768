//! `[delegation]`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

/// Who must delegate what.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DelegationConfig {
    /// A ready-made set of agent names, for the lists that are not given.
    pub preset: Option<Preset>,
    /// The agents that are held to the rule. `main` is the top-level agent, whatever its name.
    pub orchestrators: Option<Vec<String>>,
    /// Searches that an orchestrator may make before it must delegate.
    pub search_budget: u32,
    /// Documentation fetches that an orchestrator may make before it must delegate.
    pub docs_budget: u32,
    /// The phases of a cycle; all, if not given.
    pub phases: Option<Vec<Phase>>,
    /// The agents that fill each role.
    pub roles: Roles,
}

impl Default for DelegationConfig {
    fn default() -> Self {
        Self {
            preset: None,
            orchestrators: None,
            search_budget: 3,
            docs_budget: 3,
            phases: None,
            roles: Roles::default(),
        }
    }
}

/// A ready-made set of agent names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// The names of an oh-my-opencode set-up.
    Sisyphus,
}

/// The agents that fill each role.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Roles {
    /// Search the code.
    pub explore: Option<Vec<String>>,
    /// Read documentation.
    pub docs: Option<Vec<String>>,
    /// Plan the tests.
    pub planner: Option<Vec<String>>,
    /// Write the tests.
    pub test_writer: Option<Vec<String>>,
    /// Write the source.
    pub implementer: Option<Vec<String>>,
    /// Run the tests.
    pub runner: Option<Vec<String>>,
}

/// A kind of work that is delegated, in the order of a cycle. It is shown as its key in the config.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Searches the code.
    Explore,
    /// Reads documentation.
    Docs,
    /// Plans the tests.
    Planner,
    /// Writes the tests.
    TestWriter,
    /// Writes the source.
    Implementer,
    /// Runs the tests.
    Runner,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 6] = [
        Self::Explore,
        Self::Docs,
        Self::Planner,
        Self::TestWriter,
        Self::Implementer,
        Self::Runner,
    ];
}

/// A step of a delegated cycle.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Phase {
    /// An explore or docs agent has to finish.
    Research,
    /// The planner has to finish, or a `*-tests.md` plan has to exist.
    TestPlanning,
    /// A test writer has to finish.
    TestWriting,
    /// An implementer has to finish.
    Implementation,
    /// The runner has to finish, and the evidence has to be green.
    Verification,
    /// Nothing is left to do.
    Complete,
}

impl DelegationConfig {
    /// The agents that fill `role`.
    pub fn agents(&self, role: Role) -> Vec<&str> {
        let roles = &self.roles;
        let (given, default, sisyphus): (_, &[&str], &[&str]) = match role {
            Role::Explore => (&roles.explore, &["explore"], &["explore"]),
            Role::Docs => (&roles.docs, &["librarian"], &["librarian"]),
            Role::Planner => (&roles.planner, &["test-planner"], &["Solomon"]),
            Role::TestWriter => {
                (&roles.test_writer, &["test-writer", "e2e-writer"], &["Peter", "John"])
            }
            Role::Implementer => (&roles.implementer, &["implementer"], &["Sisyphus-Junior"]),
            Role::Runner => (&roles.runner, &["test-runner"], &["Joshua"]),
        };
        self.names(given, default, sisyphus)
    }

    /// The agents that are held to the rule.
    pub fn orchestrating_agents(&self) -> Vec<&str> {
        self.names(&self.orchestrators, &["main"], &["Paul", "Sisyphus", "orchestrator-sisyphus"])
    }

    fn names<'a>(
        &self,
        given: &'a Option<Vec<String>>,
        default: &[&'a str],
        sisyphus: &[&'a str],
    ) -> Vec<&'a str> {
        match (given, self.preset) {
            (Some(names), _) => names.iter().map(|n| n.trim()).filter(|n| !n.is_empty()).collect(),
            (None, Some(Preset::Sisyphus)) => sisyphus.to_vec(),
            (None, None) => default.to_vec(),
        }
    }
}
