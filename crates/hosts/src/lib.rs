//! Each coding agent's dialect: payloads in, replies out, and its set-up files.
#![allow(unused_variables, missing_docs)]
use greenlatch_model::event::{Decision, Event};
use serde_json::Value;
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
}
pub trait Host: Sync {
    fn name(&self) -> &'static str;
    fn event(&self, payload: &Value, event_name: Option<&str>) -> Event;
    fn reply(&self, payload: &Value, event: &Event, decision: &Decision) -> Reply;
    fn delegation_call(&self, agent: &str) -> String;
}
pub fn for_payload(name: Option<&str>, payload: &Value) -> Option<&'static dyn Host> {
    None
}
pub mod edit {
    use greenlatch_model::event::{EditOperation, FileChange};
    pub fn change(
        path: String,
        on_disk: Option<String>,
        operation: &EditOperation,
    ) -> Option<FileChange> {
        None
    }
    pub fn view(path: &str, content: String) -> String {
        content
    }
}
pub mod setup {
    pub fn registered_entries(root: &std::path::Path) -> Vec<String> {
        Vec::new()
    }
}
