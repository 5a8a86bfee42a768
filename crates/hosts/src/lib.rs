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
