//! Each coding agent's dialect: payloads in, replies out, and its set-up files.
//!
//! Adapters translate and never judge. What they don't recognise becomes an event that no rule
//! refuses, and no reply grants a permission or changes a tool's arguments.

mod dialects;
pub mod edit;
mod payload;
mod reply;
pub mod setup;
mod tools;
mod transcript;
pub mod witness;

use greenlatch_model::event::{Decision, Event};
pub use reply::Reply;
use serde_json::Value;

use crate::dialects::{claude_code, codex, copilot, gemini, opencode};

/// Every host. The first is the default.
pub const HOSTS: [&dyn Host; 5] = [
    &claude_code::ClaudeCode,
    &opencode::OpenCode,
    &codex::Codex,
    &gemini::Gemini,
    &copilot::Copilot,
];

/// A coding agent that calls the hook.
pub trait Host: Sync {
    /// Its value for `--host`.
    fn name(&self) -> &'static str;

    /// What `payload` means. `event_name` is for a host that leaves it out of the payload.
    fn event(&self, payload: &Value, event_name: Option<&str>) -> Event;

    /// How `decision` is said to this host.
    fn reply(&self, payload: &Value, event: &Event, decision: &Decision) -> Reply;

    /// The tool call that hands work to `agent`, as this host's model would write it.
    fn delegation_call(&self, agent: &str) -> String;

    /// Where this host keeps its hooks and its agents.
    fn layout(&self) -> &'static setup::Layout;
}

/// The host with this value for `--host`.
pub fn named(name: &str) -> Option<&'static dyn Host> {
    HOSTS.into_iter().find(|host| host.name().eq_ignore_ascii_case(name))
}

/// The host to answer as, given `--host`. `None` for an unknown name, and for a call that the
/// host also makes through another entry of ours.
pub fn for_payload(name: Option<&str>, payload: &Value) -> Option<&'static dyn Host> {
    let host = name.map_or(Some(HOSTS[0]), named)?;
    if host.name() == claude_code::NAME && copilot::borrows_claude_hook(payload) {
        return (!copilot::has_own_hooks(payload)).then_some(&copilot::Copilot);
    }
    Some(host)
}
