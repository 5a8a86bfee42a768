//! `greenlatch hook`: one event in, one answer out, in the host's dialect.

mod call;
mod checkouts;
mod claims;
mod commits;
mod editor;
mod edits;
mod handler;
mod observed;
mod pending;
mod prelude;
mod shell;
mod stranger;
mod turn;

use std::io::Read;
use std::path::PathBuf;
use std::{env, panic};

use anyhow::{Context, Result, ensure};
use call::Call;
use greenlatch_evidence::secrets;
use greenlatch_hosts::{Reply, Stranger};
use greenlatch_model::event::{Decision, EventKind, TodoUpdate, Tool, ToolCall, ToolResult};
use greenlatch_rules::{Act, Bypass, Notice};
use regex::{Captures, Regex};
use serde_json::Value;

use crate::judge::INSIDE_JUDGE;

const PAYLOAD_LIMIT: u64 = 64 << 20;

/// How the host's settings call the hook.
pub struct Options {
    /// The host's name, where it is not to be told from the payload.
    pub host: Option<String>,
    /// The event, for a host that leaves it out of the payload.
    pub event: Option<String>,
    /// The folder to act in, if not the present one.
    pub dir: Option<PathBuf>,
    /// Act only in projects that have a config.
    pub configured_only: bool,
}

/// Answers the event that `input` holds.
pub fn answer(args: Options, input: impl Read) -> Result<Reply> {
    let payload = read_payload(input)?;
    if env::var_os(INSIDE_JUDGE).is_some() {
        return Ok(Reply::default());
    }
    let host = greenlatch_hosts::for_payload(args.host.as_deref(), &payload);
    if let Some(stranger) = Stranger::of(args.host.as_deref(), host, &payload) {
        return Ok(Stranger::reply(&stranger::decide(&stranger, &args)));
    }
    let Some(host) = host else { return Ok(Reply::default()) };
    let event = host.event(&payload, args.event.as_deref());
    let decision = match &event.kind {
        EventKind::Other
        | EventKind::BeforeTool(ToolCall { tool: Tool::ReadOnly, .. })
        | EventKind::AfterTool(ToolCall { tool: Tool::ReadOnly, .. }, _) => Decision::default(),
        _ => {
            let decide = || {
                if let Some(editor) = host.editor(&payload) {
                    return editor::decide(&event, host, &editor, &args);
                }
                let call = Call::new(&event, host, args.dir, args.configured_only);
                let decision = decide(&call);
                prelude::install(&call);
                decision
            };
            panic::catch_unwind(panic::AssertUnwindSafe(decide)).unwrap_or_else(|_| {
                let advice = vec!["Check the work with `greenlatch check`.".to_owned()];
                let crash = Notice::NotVerified(Bypass::OurFault("it crashed".to_owned()), advice);
                Decision { notice: Some(crash.text(None)), ..Decision::default() }
            })
        }
    };
    Ok(host.reply(&payload, &event, &decision))
}

fn read_payload(input: impl Read) -> Result<Value> {
    let mut bytes = Vec::new();
    input
        .take(PAYLOAD_LIMIT + 1)
        .read_to_end(&mut bytes)
        .context("standard input can't be read")?;
    ensure!(bytes.len() as u64 <= PAYLOAD_LIMIT, "the hook's payload is over the limit of 64 MiB");
    let payload = String::from_utf8_lossy(&bytes);
    // PowerShell puts a byte-order mark before the one that it read from Cursor's file.
    let payload = payload.trim_start_matches('\u{feff}');
    ensure!(!payload.trim().is_empty(), "standard input is empty; `hook` takes an event as JSON");
    serde_json::from_str(payload)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(payload)))
        .context("standard input is not JSON; `hook` takes an event as JSON")
}

/// A host written in JavaScript may cut a command's output in the middle of a character.
fn without_lone_surrogates(json: &str) -> String {
    let escapes = r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})";
    let mended = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| "\u{fffd}").to_owned();
    Regex::new(escapes).expect("the pattern is valid").replace_all(json, mended).into_owned()
}

fn decide(call: &Call<'_>) -> Decision {
    match &call.event.kind {
        EventKind::SessionStart(opening) => turn::session_start(call, *opening),
        EventKind::Prompt { text, from_person } => turn::prompt(call, text, *from_person),
        EventKind::BeforeTool(tool) => at_tool(call, tool, None),
        EventKind::AfterTool(tool, result) => at_tool(call, tool, Some(result)),
        EventKind::WorkerStop(worker) => call.at_each(call.all_roots(), |handler| {
            handler.decide(&|facts, state| Ok(greenlatch_rules::worker_stop(worker, facts, state)))
        }),
        EventKind::Stop(stop) => turn::stop(call, stop),
        EventKind::Said(_) | EventKind::Other => Decision::default(),
    }
}

/// `result` is there once the tool has run.
fn at_tool(call: &Call<'_>, tool: &ToolCall, result: Option<&ToolResult>) -> Decision {
    let at_home = |act| call.at_home(|handler| handler.act(act, result));
    match &tool.tool {
        Tool::Edit(edits) => edits::decide(call, edits, result),
        Tool::Shell { command, syntax, dir, .. } => {
            shell::decide(call, tool.id.as_deref(), (command, *syntax, dir.as_deref()), result)
        }
        Tool::Todos(update) => {
            let update = without_secrets(update.clone());
            call.at_each(call.all_roots(), |handler| handler.act(Act::Todos(&update), result))
        }
        // The worker may have had a checkout of its own.
        Tool::Delegate(delegation) if result.is_some() => {
            call.at_each(call.all_roots(), |handler| handler.act(Act::Delegate(delegation), result))
        }
        Tool::Delegate(delegation) => at_home(Act::Delegate(delegation)),
        Tool::Search => at_home(Act::Search),
        Tool::FetchDocs => at_home(Act::FetchDocs),
        Tool::Unknown => {
            call.at_each(call.nearest_roots(), |handler| handler.act(Act::Unknown, result))
        }
        Tool::ReadOnly => Decision::default(),
    }
}

/// The plan is stored with the session.
fn without_secrets(mut update: TodoUpdate) -> TodoUpdate {
    let todos = match &mut update {
        TodoUpdate::List(todos) => &mut todos[..],
        TodoUpdate::Item(todo) => std::slice::from_mut(todo),
    };
    todos.iter_mut().for_each(|todo| todo.text = secrets::masked(&todo.text));
    update
}
