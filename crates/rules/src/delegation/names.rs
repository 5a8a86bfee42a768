//! Who is who among the agents, and how each is started.

use greenlatch_model::config::{DelegationConfig, Level, Preset, Role};
use greenlatch_model::event::{Caller, Delegation};

use crate::Facts;

/// The call that starts `agent`. The preset's plug-in brings a tool of its own.
pub(super) fn call(agent: &str, facts: &Facts) -> String {
    let own = facts.project.delegation_call(agent);
    match facts.config.delegation.preset {
        None => own,
        Some(Preset::Sisyphus) if agent == "Sisyphus-Junior" => {
            format!("{own} or delegate_task(category=\"...\", prompt=\"...\")")
        }
        Some(Preset::Sisyphus) => {
            format!("{own} or delegate_task(agent={agent:?}, prompt=\"...\")")
        }
    }
}

/// Without a plug-in's prefix or a bracketed suffix: `kit:Joshua (Test Runner)` is `Joshua`.
fn bare(name: &str) -> &str {
    let name = name.split(['(', '[']).next().unwrap_or(name);
    name.rsplit(':').next().unwrap_or(name).trim()
}

fn is_among(name: &str, names: &[&str]) -> bool {
    let name = bare(name).to_lowercase();
    names.iter().any(|listed| bare(listed).to_lowercase() == name)
}

/// The roles that an agent fills; none for an ordinary worker.
pub(super) fn roles_of(delegation: &Delegation, config: &DelegationConfig) -> Vec<Role> {
    let agent = delegation.agent.as_deref().unwrap_or_default();
    let mut roles: Vec<_> =
        Role::ALL.into_iter().filter(|role| is_among(agent, &config.agents(*role))).collect();
    if roles.is_empty() && delegation.category.is_some() && config.preset == Some(Preset::Sisyphus)
    {
        roles.push(Role::Implementer);
    }
    roles
}

/// How hard the rule holds this caller.
pub(super) fn level_for(caller: &Caller, config: &DelegationConfig, level: Level) -> Level {
    let orchestrators = config.orchestrating_agents();
    let is_held = match caller {
        Caller::Main(name) => {
            is_among("main", &orchestrators)
                || name.as_ref().is_some_and(|name| is_among(name, &orchestrators))
        }
        Caller::Worker(worker) => {
            !is_among(&worker.name, &["main"]) && is_among(&worker.name, &orchestrators)
        }
        Caller::Unknown => return level.min(Level::Warn),
    };
    if is_held { level } else { Level::Off }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_exactly_but_for_case_prefix_and_suffix() {
        let config =
            DelegationConfig { preset: Some(Preset::Sisyphus), ..DelegationConfig::default() };
        let roles = |agent: &str| {
            roles_of(&Delegation { agent: Some(agent.to_owned()), category: None }, &config)
        };
        assert_eq!(roles("kit:JOSHUA (Test Runner)"), [Role::Runner]);
        assert_eq!(roles("Johnny"), []);
        let level =
            |name: &str| level_for(&Caller::Main(Some(name.to_owned())), &config, Level::Block);
        assert_eq!([level("sisyphus [v2]"), level("Sisyphus-Junior")], [Level::Block, Level::Off]);
    }
}
