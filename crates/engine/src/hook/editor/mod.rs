//! An editor's event. What its payload leaves out is filled in from the events before it.

mod notes;
mod parents;
mod terminal;

use std::env;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use greenlatch_evidence::root;
use greenlatch_evidence::store::{self, Store};
use greenlatch_hosts::{Editor, Host};
use greenlatch_model::event::{Decision, Event, EventKind, Tool, ToolCall};
use greenlatch_model::files::CONFIG_FILE;
use greenlatch_rules::ways_out;

use self::notes::Notes;
use self::terminal::Terminal;
use super::Options;
use super::call::{Call, merge, notice};
use super::claims::Claims;

const MAX_WORKER_PROMPTS: usize = 16;
/// The closing message's own event may run beside the stop.
const MESSAGE_POLLS: u32 = 20;
const POLL_PAUSE: Duration = Duration::from_millis(25);

pub fn decide(event: &Event, host: &'static dyn Host, editor: &Editor, args: &Options) -> Decision {
    let folders: Vec<_> = editor.folders.iter().map(|folder| root::resolve(folder)).collect();
    let projects = || folders.iter().filter_map(|folder| Some((folder, configured(folder)?)));
    let cwd = projects().map(|(folder, _)| folder).chain(&folders).next();
    let mut event = Event { cwd: cwd.or(event.cwd.as_ref()).cloned(), ..event.clone() };
    let claims = Claims::new(editor, entry(args));
    let open = |event| {
        let others = projects().map(|(_, root)| root).collect();
        Call::new(event, host, args.dir.clone(), args.configured_only).in_editor(others, &claims)
    };
    let as_sent = event.clone();
    let Call { home: Some(home), cwd, .. } = open(&as_sent) else {
        // A folder with no config may hold projects that have one.
        let decision = super::decide(&open(&as_sent));
        claims.settle();
        return decision;
    };
    if !claims.covers(&home) {
        return Decision::default();
    }

    let (store, id) = (Store::new(&home), event.session.clone().unwrap_or_default());
    let before = Notes::read(&store, &id);
    let mut notes = before.clone();
    if editor.workers_have_own_sessions {
        parents::join(&mut event, editor, &mut notes, &store);
    }
    if editor.says_closing_message_apart {
        fill_in_message(&mut event, &mut notes, || Notes::read(&store, &id));
    }
    follow_turn(&mut event, &mut notes, editor);
    let terminal = Terminal { start: cwd, editor, bounds: [&folders[..], &[home]].concat() };
    let folder = terminal.place(&mut event, &mut notes.shell);

    let call = open(&event).with_shell(folder.clone(), notes.exports.clone());
    let mut decision = super::decide(&call);
    if let EventKind::AfterTool(ToolCall { tool: Tool::Shell { command, syntax, .. }, .. }, _) =
        &event.kind
    {
        notes.exports.follow((command, *syntax), &terminal.start);
    }
    if decision.refusal.is_none() {
        terminal.follow(&event, folder, &mut notes.shell);
    }
    if editor.notices_resume_the_agent {
        spare_notice(&event, &mut decision, &mut notes);
    }
    let noted = notes.is_chat.then(|| parents::note(&event, &store)).transpose();
    if let Err(fault) = noted.and(notes.save(&before, &store, &id)) {
        match event.kind {
            // With nothing noted, each notice would bring on a stop that gets another.
            EventKind::Stop(_) => _ = decision.notice.take_if(|_| editor.has_resumed),
            _ => merge(&mut decision, notice(&format!("{fault:#}"))),
        }
    }
    claims.settle();
    decision
}

fn configured(folder: &Path) -> Option<PathBuf> {
    root::marked(folder).filter(|root| root.join(CONFIG_FILE).is_file())
}

/// All that tells one of our hook entries from another.
fn entry(Options { host, event, dir, configured_only }: &Options) -> String {
    let place = (env::current_dir().ok(), env::var_os("CLAUDE_PLUGIN_ROOT"));
    store::key(&format!("{:?}", (host, event, dir, configured_only, place)))
}

/// Only the message's ways out are kept, and only until the agent does or hears anything else.
fn fill_in_message(event: &mut Event, notes: &mut Notes, reread: impl Fn() -> Notes) {
    match (&mut event.kind, notes.ways_out.take()) {
        (EventKind::Said(message), _) => notes.ways_out = Some(ways_out(message)),
        (EventKind::Stop(stop), Some(said)) => stop.message = said,
        (EventKind::Stop(stop), None) if stop.message.is_empty() => {
            let late = (0..MESSAGE_POLLS).find_map(|_| {
                thread::sleep(POLL_PAUSE);
                reread().ways_out
            });
            stop.message = late.unwrap_or_default();
        }
        _ => {}
    }
}

/// Keeps the mode for the stop, and knows a subagent's prompt from the user's.
fn follow_turn(event: &mut Event, notes: &mut Notes, editor: &Editor) {
    notes.is_planning = editor.is_planning.unwrap_or(notes.is_planning);
    match &mut event.kind {
        EventKind::Prompt { text, from_person } => {
            let key = store::key(text.trim());
            if let Some(at) = notes.worker_prompts.iter().position(|known| *known == key) {
                notes.worker_prompts.remove(at);
                *from_person = false;
            }
            notes.has_resumed &= !*from_person;
        }
        // The mode may have changed with no prompt.
        EventKind::BeforeTool(ToolCall { tool: Tool::Edit(_) | Tool::Shell { .. }, .. }) => {
            notes.is_planning = false;
        }
        EventKind::BeforeTool(_) => {
            let prompts = &mut notes.worker_prompts;
            prompts.extend(editor.worker_prompt.iter().map(|text| store::key(text.trim())));
            prompts.drain(..prompts.len().saturating_sub(MAX_WORKER_PROMPTS));
        }
        EventKind::Stop(stop) => stop.is_planning |= notes.is_planning,
        _ => {}
    }
}

/// A notice that costs the agent another answer is given once in a turn, if it is news. The
/// agent's own way out is the news of a lone notice, and a question must stay the last word.
fn spare_notice(event: &Event, decision: &mut Decision, notes: &mut Notes) {
    let EventKind::Stop(stop) = &event.kind else { return };
    let said = decision.notice.as_deref().filter(|_| decision.refusal.is_none());
    let last = std::mem::replace(&mut notes.last_notice, said.map(store::key));
    let Some(said) = said else { return };
    let is_evident = said.lines().count() == 1 && !ways_out(&stop.message).is_empty();
    if is_evident || notes.has_resumed || last == notes.last_notice {
        decision.notice = None;
    } else {
        notes.has_resumed = true;
    }
}
