//! Each coding agent's dialect: payloads in, replies out, and its set-up files.
//!
//! Adapters translate and never judge. What they don't recognise becomes an event that no rule
//! refuses, and no reply grants a permission or changes a tool's arguments.

mod dialects;
pub mod edit;
mod host;
mod payload;
mod reply;
pub mod setup;
mod tools;
mod transcript;
pub mod witness;

pub use host::Host;
pub use reply::Reply;
use serde_json::Value;

use crate::dialects::{claude_code, codex, copilot, gemini, opencode};

/// Every host.
pub const HOSTS: [&dyn Host; 5] = [
    &claude_code::ClaudeCode,
    &opencode::OpenCode,
    &codex::Codex,
    &gemini::Gemini,
    &copilot::Copilot,
];

/// The host with this value for `--host`.
pub fn named(name: &str) -> Option<&'static dyn Host> {
    HOSTS.into_iter().find(|host| host.name().eq_ignore_ascii_case(name))
}

/// The host to answer as, given `--host`. `None` for an unknown name, and for a call that the
/// host also makes through another entry of ours.
pub fn for_payload(name: Option<&str>, payload: &Value) -> Option<&'static dyn Host> {
    let host = named(name.unwrap_or(host::DEFAULT))?;
    if host.name() == host::DEFAULT && copilot::borrows_claude_hook(payload) {
        return (!copilot::has_own_hooks(payload)).then_some(&copilot::Copilot);
    }
    Some(host)
}

/// Whether this process was started, however indirectly, by an agent's shell.
pub fn is_in_agents_shell() -> bool {
    const MARKS: [&str; 5] =
        ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "COPILOT_CLI", "OPENCODE"];
    MARKS.iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
}
