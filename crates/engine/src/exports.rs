//! The variables that an agent's earlier commands have left in a shell that stays open. They make
//! a run as partial as those of its own line do.

use std::path::Path;

use greenlatch_evidence::secrets;
use greenlatch_model::command::Syntax;
use greenlatch_reporters::Project;
use serde::{Deserialize, Serialize};

const MAX_VARIABLES: usize = 64;
const MAX_VALUE: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exports {
    /// With secrets masked.
    pub variables: Vec<(String, String)>,
    is_powershell: bool,
}

impl Exports {
    /// Takes note of a line that has run in `dir`.
    pub fn follow(&mut self, (line, syntax): (&str, Syntax), dir: &Path) {
        if !["=", "export", "unset"].iter().any(|sign| line.contains(sign)) {
            return;
        }
        let all = greenlatch_shell::exported_after(syntax, line, (dir, &self.variables));
        secrets::learn(line);
        let stored = |(name, value): (String, String)| {
            (name, secrets::masked(&value).chars().take(MAX_VALUE).collect())
        };
        self.variables = all.into_iter().take(MAX_VARIABLES).map(stored).collect();
        self.is_powershell = !self.variables.is_empty() && syntax == Syntax::PowerShell;
    }

    /// What a line must start with for the suites' commands to count; mostly nothing.
    pub fn reset(&self, project: Project) -> String {
        let minded = self.variables.iter().filter(|it| project.minds_variable(it));
        let names: Vec<_> = minded.map(|(name, _)| name.as_str()).collect();
        match self.is_powershell {
            true => names.iter().map(|name| format!("$env:{name} = $null; ")).collect(),
            false if names.is_empty() => String::new(),
            false => format!("unset {} && ", names.join(" ")),
        }
    }
}
