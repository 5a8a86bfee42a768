//! A file, a line of `====` and a patch: no panic, and no line that neither of the two had.
#![no_main]

use greenlatch_hosts::{edit, named};
use greenlatch_model::event::{EditOperation, EventKind, Tool};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((file, patch)) = text.split_once("====\n") else { return };
    let payload = json!({"tool_name": "apply_patch", "tool_input": {"command": patch}});
    let EventKind::BeforeTool(call) = named("codex").unwrap().event(&payload, None).kind else {
        return;
    };
    let Tool::Edit(edits) = call.tool else { return };
    for one in edits {
        let after = edit::change("a".into(), Some(file.into()), &one.operation);
        if let (EditOperation::Patch(_), Some(change)) = (&one.operation, after) {
            let is_known = |line: &str| text.contains(line.trim_matches(['\u{feff}', '\r']));
            assert!(change.after.unwrap().lines().all(is_known));
        }
    }
});
