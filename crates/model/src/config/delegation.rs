use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Who must delegate what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DelegationConfig {
    /// The agents that are held to the rule. `main` is the top-level agent, whatever its name.
    pub orchestrators: Option<Vec<String>>,
}
