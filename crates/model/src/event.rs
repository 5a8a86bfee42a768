//! What a coding agent is doing and what we answer, in no host's dialect.

use std::path::PathBuf;

use crate::command::{CommandOutput, Syntax};

/// One call of the hook.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Event {
    /// The top-level session's id, for its workers' events too.
    pub session: Option<String>,
    /// The agent's current folder.
    pub cwd: Option<PathBuf>,
    /// Who acts.
    pub caller: Caller,
    /// What happens.
    pub kind: EventKind,
}

/// Which agent an event comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Caller {
    /// The top-level agent, with its name where it has one.
    Main(Option<String>),
    /// A subagent.
    Worker(Worker),
    /// The host can't tell a worker from its parent.
    #[default]
    Unknown,
}

/// A subagent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Worker {
    /// The host's id for this instance; empty where it gives none.
    pub id: String,
    /// The name of its definition.
    pub name: String,
}

/// The moments that we act on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum EventKind {
    /// A session begins or goes on.
    SessionStart(Opening),
    /// Text is put to the top-level agent.
    Prompt {
        /// The text.
        text: String,
        /// False where the host itself evidently wrote it.
        from_person: bool,
    },
    /// A tool is about to run.
    BeforeTool(ToolCall),
    /// A tool has returned.
    AfterTool(ToolCall, ToolResult),
    /// A subagent has finished.
    WorkerStop(Worker),
    /// The agent has written this message to the user.
    Said(String),
    /// The top-level agent wants to end its turn.
    Stop(Stop),
    /// Anything else.
    #[default]
    Other,
}

/// How a session starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    /// With no past.
    New,
    /// An earlier session is taken up again.
    Resumed,
    /// Its context was summarised, possibly in the middle of a turn.
    Compacted,
}

/// A use of a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolCall {
    /// Pairs the events before and after, where the host has such an id.
    pub id: Option<String>,
    /// What the tool does.
    pub tool: Tool,
}

/// What a tool does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Writes files.
    Edit(Vec<FileEdit>),
    /// Runs a shell command line.
    Shell {
        /// The line.
        command: String,
        /// Its language.
        syntax: Syntax,
        /// Where it runs, if not in the event's folder. May be relative to that.
        dir: Option<PathBuf>,
        /// The host returns without waiting for it.
        background: bool,
    },
    /// Changes the agent's plan.
    Todos(TodoUpdate),
    /// Starts a subagent.
    Delegate(Delegation),
    /// Searches the tree.
    Search,
    /// Fetches documentation or searches the web.
    FetchDocs,
    /// Is known to change no file.
    ReadOnly,
    /// May do anything.
    Unknown,
}

/// How a tool call ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolResult {
    /// It did its work. For a delegation: the worker has finished.
    Done,
    /// It failed.
    Failed,
    /// A delegation returned while its worker goes on.
    Launched,
    /// The result of a shell command.
    Output(CommandOutput),
    /// A plan item was created under this id.
    TodoCreated(String),
}

/// One file's share of an editing tool's call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    /// The file; may be relative to the event's folder.
    pub path: PathBuf,
    /// Its new path, if it is moved too.
    pub move_to: Option<PathBuf>,
    /// What is done to its content.
    pub operation: EditOperation,
}

/// A change to a file's content, as tools express it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EditOperation {
    /// The whole new content.
    Write(String),
    /// Replacements, applied in order.
    Replace(Vec<Replacement>),
    /// The hunks of an `apply_patch` update, as text.
    Patch(String),
    /// A change to one cell of a notebook.
    Cell {
        /// The cell, or the one after which a new cell goes.
        id: Option<String>,
        /// Its new source; `None` deletes it.
        source: Option<String>,
        /// The cell is new.
        insert: bool,
        /// The cell is said to hold prose.
        prose: bool,
    },
    /// The file is removed.
    Delete,
    /// The call does not show what it makes of the file.
    Unknown,
}

/// One search and replace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    /// The text to find. Empty creates the file.
    pub old: String,
    /// The text to put there.
    pub new: String,
    /// Replace every occurrence.
    pub all: bool,
}

/// One file before and after an edit. Rules read this, never a tool's arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileChange {
    /// The path from the project's root, with `/`.
    pub path: String,
    /// The content before; `None` for a new file.
    pub before: Option<String>,
    /// The content after; `None` for a removed file.
    pub after: Option<String>,
}

impl FileChange {
    /// The text before and after; empty where there is no file.
    pub fn sides(&self) -> [&str; 2] {
        [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default())
    }
}

/// A change to the agent's plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TodoUpdate {
    /// The whole list anew.
    List(Vec<Todo>),
    /// One item is added or changed. Its text is empty where the host gives only the id.
    Item(Todo),
}

/// An item of the agent's plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Todo {
    /// The host's id, where it has one.
    pub id: Option<String>,
    /// What is to be done.
    pub text: String,
    /// How far it is.
    pub status: TodoStatus,
}

/// How far an item of the plan is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TodoStatus {
    /// Pending or in progress.
    #[default]
    Open,
    /// Claimed as done.
    Completed,
    /// Cancelled or deleted.
    Dropped,
}

/// A request to start a subagent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Delegation {
    /// The subagent's name, where one is given.
    pub agent: Option<String>,
    /// The kind of work, where the host picks the agent by that.
    pub category: Option<String>,
}

/// The end of a turn.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stop {
    /// The agent's closing message; empty where the host keeps it to itself.
    pub message: String,
    /// Work that still goes on.
    pub background: Vec<BackgroundTask>,
    /// The host is in its plan mode, in which the agent may neither edit nor run tests.
    pub is_planning: bool,
}

/// Work that outlasts the agent's turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BackgroundTask {
    /// A subagent.
    Worker,
    /// A shell command line.
    Shell(String),
}

/// Our answer to an event. The default has no opinion; there is no way to say "allow".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    /// Refuses the tool call or the stop, telling the agent this. At a prompt, it is the answer
    /// that the user gets in place of the model's.
    pub refusal: Option<String>,
    /// For the agent, who goes on. Never set at a stop.
    pub context: Option<String>,
    /// For the user.
    pub notice: Option<String>,
}
