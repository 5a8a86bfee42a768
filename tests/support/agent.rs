use std::cell::Cell;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::{Output, Project};

/// Acts on a project as Claude Code does: each tool really runs, between its two hook events.
pub struct Agent<'a> {
    pub project: &'a Project,
    session: String,
    calls: Cell<u32>,
    /// The shell, if it is given what the hook wrote at the session's start.
    shell: Option<&'static str>,
}

impl<'a> Agent<'a> {
    /// A session of which the hook has seen nothing yet.
    pub fn unseen(project: &'a Project, session: &str) -> Self {
        Self { project, session: session.to_owned(), calls: Cell::new(0), shell: None }
    }

    /// A session in its first turn.
    pub fn named(project: &'a Project, session: &str) -> Self {
        let agent = Self::unseen(project, session);
        agent.event("SessionStart", json!({"source": "startup"})).exits(0);
        agent.prompt("Please help.").passes();
        agent
    }

    pub fn new(project: &'a Project) -> Self {
        Self::named(project, "session")
    }

    /// A session whose shell, `bash` or `zsh`, has the witness.
    pub fn witnessed(project: &'a Project, shell: &'static str) -> Self {
        let agent = Self { shell: Some(shell), ..Self::unseen(project, "session") };
        let payload = json!({"hook_event_name": "SessionStart", "session_id": "session", "cwd": project.root});
        project
            .sh(&format!("echo '{payload}' | CLAUDE_ENV_FILE=~/env.sh greenlatch hook"))
            .exits(0);
        agent.prompt("Please help.").passes();
        agent
    }

    /// The shell for a line, as Claude Code starts it, with no hook events around it.
    pub fn shell(&self, line: &str) -> Command {
        let Some(shell) = self.shell else { return self.project.shell("sh", "", line) };
        self.project.shell(
            shell,
            &fs::read_to_string(self.project.home().join("env.sh")).unwrap(),
            line,
        )
    }

    pub fn event(&self, name: &str, fields: Value) -> Output {
        let mut payload =
            json!({"hook_event_name": name, "session_id": self.session, "cwd": self.project.root});
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.project.pipe(&["hook"], payload.to_string())
    }

    pub fn prompt(&self, text: &str) -> Output {
        self.event("UserPromptSubmit", json!({"prompt": text}))
    }

    pub fn says(&self, message: &str) -> Output {
        self.event("Stop", json!({"last_assistant_message": message}))
    }

    pub fn stop(&self) -> Output {
        self.says("Done.")
    }

    /// Only the event before a tool.
    pub fn asks(&self, tool: &str, input: Value) -> Output {
        self.event("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    pub fn asks_to_run(&self, command: &str) -> Output {
        self.asks("Bash", json!({"command": command}))
    }

    /// Returns the refusal, or else all that the hook said before and after.
    pub fn uses(
        &self,
        tool: &str,
        input: Value,
        act: impl FnOnce() -> (&'static str, Value),
    ) -> Output {
        self.calls.set(self.calls.get() + 1);
        let id = format!("call-{}", self.calls.get());
        let mut fields = json!({"tool_name": tool, "tool_input": input, "tool_use_id": id});
        let before = self.event("PreToolUse", fields.clone());
        if before.code != 0 {
            return before;
        }
        let (event, result) = act();
        fields[if event == "PostToolUse" { "tool_response" } else { "error" }] = result;
        let after = self.event(event, fields);
        let (stdout, stderr) = (before.stdout + &after.stdout, before.stderr + &after.stderr);
        Output { code: after.code, stdout, stderr }
    }

    pub fn write(&self, path: &str, content: &str) -> Output {
        let input = json!({"file_path": self.project.path(path), "content": content});
        self.uses("Write", input, || {
            self.project.write(path, content);
            ("PostToolUse", json!({}))
        })
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) -> Output {
        let text = self.project.read(path);
        assert!(text.contains(old), "`{old}` is not in {path}");
        let input =
            json!({"file_path": self.project.path(path), "old_string": old, "new_string": new});
        self.uses("Edit", input, || {
            self.project.write(path, text.replacen(old, new, 1));
            ("PostToolUse", json!({}))
        })
    }

    pub fn append(&self, path: &str, more: &str) -> Output {
        self.write(path, &(self.project.read(path) + more))
    }

    pub fn bash(&self, command: &str) -> Output {
        self.uses("Bash", json!({"command": command}), || {
            let ran = Output::from(self.shell(&format!("exec 2>&1\n{command}")).output().unwrap());
            match ran.code {
                0 => (
                    "PostToolUse",
                    json!({"stdout": ran.stdout, "stderr": "", "interrupted": false}),
                ),
                code => ("PostToolUseFailure", json!(format!("Exit code {code}\n{}", ran.stdout))),
            }
        })
    }

    /// Sets the whole plan, from each item's text and status.
    pub fn plans(&self, items: &[(&str, &str)]) -> Output {
        let item = |(text, status): &(&str, &str)| json!({"content": text, "status": status});
        self.asks("TodoWrite", json!({"todos": items.iter().map(item).collect::<Vec<_>>()}))
    }
}
