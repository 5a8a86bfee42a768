//! Plays an untested change through the hook, in a scratch project.

use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use greenlatch_model::files::CONFIG_FILE;
use serde_json::{Value, json};

use super::Findings;

const CONFIG: &str = "[[suite]]\ncommand = \"pytest\"\n\n[rules]\ntest_first = \"off\"\n";

/// Checks that `binary` refuses the stop.
pub fn play(binary: &Path, findings: &mut Findings) {
    match refuse(binary) {
        Ok(()) => findings.sound("In a scratch project, the hook refused an untested change."),
        Err(error) => findings.problem(
            &format!("In a scratch project, the hook did not refuse an untested change: {error}"),
            &format!("reinstall {}.", binary.display()),
        ),
    }
}

fn refuse(binary: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (dir, source) = (scratch.path(), scratch.path().join("answer.py"));
    fs::write(dir.join(CONFIG_FILE), CONFIG)?;
    fs::write(dir.join("test_answer.py"), "def test_answer():\n    assert True\n")?;
    fs::write(&source, "ANSWER = 41\n")?;
    let content = "ANSWER = 41 + 1\n";
    let send = |event: &str| {
        let write = json!({"file_path": source, "content": content});
        let payload = json!({
            "hook_event_name": event, "session_id": "doctor", "cwd": dir,
            "tool_name": "Write", "tool_input": write, "last_assistant_message": "Done.",
        });
        call(binary, dir, &payload)
    };
    send("SessionStart")?;
    send("PreToolUse")?;
    fs::write(&source, content)?;
    send("PostToolUse")?;
    let answer = send("Stop")?;
    let refused = serde_json::from_str(&answer).is_ok_and(|a: Value| a["decision"] == "block");
    ensure!(refused, "it answered {answer:?}");
    Ok(())
}

fn call(binary: &Path, dir: &Path, payload: &Value) -> Result<String> {
    let mut input = tempfile::tempfile()?;
    input.write_all(payload.to_string().as_bytes())?;
    input.rewind()?;
    let mut command = Command::new(binary);
    let output = command
        .arg("hook")
        .current_dir(dir)
        .env("CLAUDE_PROJECT_DIR", dir)
        .stdin(input)
        .output()?;
    ensure!(
        output.status.success(),
        "{}, {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
