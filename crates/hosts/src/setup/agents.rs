//! Short definitions of the agents that fill the delegation roles.

use greenlatch_model::config::{DelegationConfig, Role};

use super::{AgentFormat, Layout};

/// One agent's file.
#[derive(Debug)]
pub struct Definition {
    /// The agent's name.
    pub name: String,
    /// The file's name in the host's `agents` folder.
    pub file: String,
    /// Its text.
    pub text: String,
}

/// A definition for each agent that `config` names, apart from those that the host or a preset
/// brings, and those whose names can't be a file's.
pub fn definitions(layout: &Layout, config: &DelegationConfig) -> Vec<Definition> {
    let preset = DelegationConfig { preset: config.preset, ..DelegationConfig::default() };
    let mut definitions: Vec<Definition> = Vec::new();
    for role in Role::ALL {
        for name in config.agents(role) {
            let exists = layout.built_in_agents.contains(&name)
                || (config.preset.is_some() && preset.agents(role).contains(&name))
                || definitions.iter().any(|known| known.name.eq_ignore_ascii_case(name));
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
            if is_plain && !exists {
                definitions.push(define(layout.agents, name, role));
            }
        }
    }
    definitions
}

fn define(format: AgentFormat, name: &str, role: Role) -> Definition {
    let (description, instructions) = duties(role);
    let (file, text) = match format {
        AgentFormat::Markdown { suffix, extra } => (
            format!("{name}{suffix}"),
            format!(
                "---\nname: {name:?}\ndescription: {description}\n{extra}---\n{instructions}\n"
            ),
        ),
        AgentFormat::Toml => (
            format!("{name}.toml"),
            format!(
                "name = {name:?}\ndescription = {description:?}\n\
                 developer_instructions = {instructions:?}\n"
            ),
        ),
    };
    Definition { name: name.to_owned(), file, text }
}

fn duties(role: Role) -> (&'static str, &'static str) {
    match role {
        Role::Explore => (
            "Searches the code and reports what it finds. Use it before planning a change.",
            "Find the code, tests and conventions that bear on the task. Change no file. Report \
             paths and line numbers, each with one sentence on why it matters.",
        ),
        Role::Docs => (
            "Reads the documentation of libraries and tools, and reports what applies.",
            "Look up the documentation for the versions that this project uses. Change no file. \
             Report the facts that the task needs, each with its source.",
        ),
        Role::Planner => (
            "Plans the tests for a change before any is written.",
            "List the behaviours that the change needs, simplest first, with edge cases and \
             errors. Give each an input and the expected result. Write no test and no source.",
        ),
        Role::TestWriter => (
            "Writes the planned tests before the code that passes them.",
            "Write the tests that you are given, one at a time, in the project's style. Run them \
             and check that each fails for the expected reason. Leave the source alone.",
        ),
        Role::Implementer => (
            "Writes the least source that makes the failing tests pass.",
            "Make the failing tests pass with the simplest change, then tidy it. Don't skip, \
             delete or loosen a test; if one looks wrong, say so in your report.",
        ),
        Role::Runner => (
            "Runs the whole test suite and reports the result.",
            "Run `greenlatch run` at the project's root. Change no file. Report its verdict line \
             unchanged, and the name and message of each failing test.",
        ),
    }
}
