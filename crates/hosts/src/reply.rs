//! What the hook prints, and the parts of it that several hosts share.

use greenlatch_model::event::Decision;
use serde_json::{Map, Value, json};

/// Closes a refused stop where the host hands the refusal back as a prompt. Without it, the
/// refusal would pass for a person's prompt and refill the budget of refusals.
pub const STOP_SIGNATURE: &str = "(greenlatch stop hook)";

/// The hook's whole answer.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// For standard output.
    pub stdout: String,
    /// For standard error.
    pub stderr: String,
    /// The exit status.
    pub exit_code: u8,
}

/// A JSON answer under construction. An empty one prints nothing.
#[derive(Default)]
pub struct Answer(Map<String, Value>);

impl Answer {
    /// Sets `key` if there is a value for it.
    pub fn with(mut self, key: &str, value: Option<impl Into<Value>>) -> Self {
        if let Some(value) = value {
            self.0.insert(key.to_owned(), value.into());
        }
        self
    }

    /// The notice for the user, under the key that most hosts use.
    pub fn notice(decision: &Decision) -> Self {
        Self::default().with("systemMessage", decision.notice.as_deref())
    }

    /// Refuses, if there is a reason.
    pub fn block(self, reason: Option<String>) -> Self {
        self.with("decision", reason.is_some().then_some("block")).with("reason", reason)
    }

    /// Tells the agent `context`, if there is any.
    pub fn context(self, event_name: &str, context: Option<String>) -> Self {
        let output = |text| json!({"hookEventName": event_name, "additionalContext": text});
        self.with("hookSpecificOutput", context.map(output))
    }
}

impl From<Answer> for Reply {
    fn from(Answer(fields): Answer) -> Self {
        if fields.is_empty() {
            return Self::default();
        }
        Self { stdout: format!("{}\n", Value::Object(fields)), ..Self::default() }
    }
}

/// The texts that are present, as paragraphs.
pub fn paragraphs(texts: [&Option<String>; 2]) -> Option<String> {
    let present: Vec<_> = texts.into_iter().filter_map(Option::as_deref).collect();
    (!present.is_empty()).then(|| present.join("\n\n"))
}

/// Everything that is meant for the agent.
pub fn for_agent(decision: &Decision) -> Option<String> {
    paragraphs([&decision.refusal, &decision.context])
}

/// The refusal, followed by any context, since a host shows only the reason for a refusal.
pub fn reason(decision: &Decision) -> Option<String> {
    decision.refusal.as_ref().and_then(|_| for_agent(decision))
}

/// The context, unless [`reason`] carries it.
pub fn advice(decision: &Decision) -> Option<String> {
    decision.context.clone().filter(|_| decision.refusal.is_none())
}

/// A refused stop that can be recognised when it comes back.
pub fn signed(decision: &Decision) -> Option<String> {
    decision.refusal.as_ref().map(|refusal| format!("{refusal}\n{STOP_SIGNATURE}"))
}
