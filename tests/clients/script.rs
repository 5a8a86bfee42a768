//! What the scripted model does, in no client's dialect, and what it must hear in return.

use serde_json::Value;

pub enum Action {
    Say(&'static str),
    Shell(&'static str),
    Read(&'static str),
    Write(&'static str, &'static str),
    /// A file, one of its lines, and what replaces that.
    Edit(&'static str, &'static str, &'static str),
    /// What stands between a patch's first and last lines.
    Patch(&'static str),
    Search,
    Fetch,
    /// The plan's only item, and its status.
    Todo(&'static str, &'static str),
    /// A worker's name, and what it does.
    Delegate(&'static str, Vec<Step>),
    /// The same, without waiting for it. Only Claude Code has the choice.
    Launch(&'static str, Vec<Step>),
    /// A tool that only one client has, and its arguments.
    Call(&'static str, Value),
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
}

impl Step {
    /// What the model hears next has these words too.
    pub fn hears(mut self, words: &'static str) -> Self {
        self.words.push(words);
        self
    }
}
