//! What the scripted model does, in no client's dialect, and what it must hear in return.

use serde_json::{Value, json};

use super::Client;

/// The mock model has no such page; the attempt is what counts.
const DOCS: &str = "http://$MOCK/docs";

pub enum Action {
    Say(&'static str),
    Shell(&'static str),
    Write(&'static str, &'static str),
    Search,
    Fetch,
    /// The plan's only item, and its status.
    Todo(&'static str, &'static str),
    /// A worker's name, and what it does.
    Delegate(&'static str, Vec<Step>),
}

pub struct Step {
    pub action: Action,
    pub refused: bool,
    pub words: Vec<&'static str>,
}

impl Action {
    /// The gate lets it pass.
    pub fn passes(self) -> Step {
        Step { action: self, refused: false, words: Vec::new() }
    }

    /// The gate refuses it with these words.
    pub fn refused(self, words: &'static str) -> Step {
        Step { action: self, refused: true, words: vec![words] }
    }

    /// The step in the driver's format. `lane` marks a worker's prompt.
    pub fn for_client(&self, client: Client, root: &str, lane: &str) -> Value {
        use Client::{ClaudeCode, Codex, Copilot, Gemini, OpenCode};
        let (tool, arguments) = match (self, client) {
            (Self::Say(text), _) => return json!({"text": text}),
            (Self::Shell(line), ClaudeCode) => ("Bash", json!({"command": line})),
            (Self::Shell(line), Codex) => {
                ("exec_command", json!({"cmd": line, "login": false, "yield_time_ms": 30_000}))
            }
            (Self::Shell(line), Gemini) => ("run_shell_command", json!({"command": line})),
            (Self::Shell(line), _) => ("bash", json!({"command": line, "description": "Run it"})),
            (Self::Write(path, text), _) => {
                let path = format!("{root}/{path}");
                match client {
                    ClaudeCode => ("Write", json!({"file_path": path, "content": text})),
                    OpenCode => ("write", json!({"filePath": path, "content": text})),
                    Gemini => ("write_file", json!({"file_path": path, "content": text})),
                    Copilot => ("create", json!({"path": path, "file_text": text})),
                    Codex => {
                        let lines: String = text.lines().flat_map(|l| ["+", l, "\n"]).collect();
                        let patch =
                            format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch");
                        return json!({"tool": "apply_patch", "input": patch});
                    }
                }
            }
            (Self::Search, ClaudeCode) => ("Grep", json!({"pattern": "add"})),
            (Self::Search, _) => ("grep", json!({"pattern": "add"})),
            (Self::Fetch, ClaudeCode) => ("WebFetch", json!({"url": DOCS, "prompt": "Read it"})),
            (Self::Fetch, _) => ("webfetch", json!({"url": DOCS, "format": "text"})),
            (Self::Todo(text, status), _) => {
                let (tool, key) = match client {
                    ClaudeCode => ("TodoWrite", "activeForm"),
                    _ => ("todowrite", "priority"),
                };
                (tool, json!({"todos": [{"content": text, "status": status, key: "high"}]}))
            }
            (Self::Delegate(agent, _), _) => {
                let mut call =
                    json!({"subagent_type": agent, "description": "Work", "prompt": lane});
                if client == ClaudeCode {
                    call["run_in_background"] = json!(false);
                }
                (if client == ClaudeCode { "Agent" } else { "task" }, call)
            }
        };
        json!({"tool": tool, if client == ClaudeCode { "input" } else { "args" }: arguments})
    }
}

impl Step {
    /// What the model hears next has these words too.
    pub fn hears(mut self, words: &'static str) -> Self {
        self.words.push(words);
        self
    }
}
