//! The events of editing tools.

use std::fs;
use std::path::{Path, PathBuf};

use greenlatch_evidence::root;
use greenlatch_evidence::store::BRIEF;
use greenlatch_hosts::edit;
use greenlatch_model::config::Level;
use greenlatch_model::event::{Decision, EditOperation, FileEdit, ToolResult};
use greenlatch_model::files::SOURCE_LIMIT;
use greenlatch_rules::{Act, EditedFile};
use greenlatch_syntax::code;

use super::call::{Call, merge};
use super::handler::Handler;
use super::turn::config_fault;
use crate::facts::SessionFacts;
use crate::facts::edited::{Edited, Planned};
use crate::linting;

/// A file over this size is not read; its edit is noted and not judged.
const READ_LIMIT: u64 = 64 << 20;

/// One path that a call writes. A move writes two.
struct Written<'e> {
    path: PathBuf,
    /// The same with no link resolved.
    typed: PathBuf,
    root: Option<PathBuf>,
    /// The file whose content the operation starts from.
    source: PathBuf,
    operation: &'e EditOperation,
}

pub fn decide(call: &Call<'_>, edits: &[FileEdit], result: Option<&ToolResult>) -> Decision {
    let mut written = Vec::new();
    for FileEdit { path, move_to, operation } in edits {
        let from = call.cwd.join(path);
        let source = root::resolve(&from);
        let moved =
            move_to.as_ref().map(|to| call.cwd.join(to)).filter(|to| root::resolve(to) != source);
        let vacated = moved.is_some().then(|| (from.clone(), &EditOperation::Delete));
        for (typed, operation) in vacated.into_iter().chain([(moved.unwrap_or(from), operation)]) {
            let path = root::resolve(&typed);
            written.push(Written {
                root: call.root_of(&path),
                path,
                typed,
                source: source.clone(),
                operation,
            });
        }
    }
    let roots: Vec<_> = written.iter().filter_map(|file| file.root.clone()).collect();
    let mut decision = call.at_each(roots, |handler| in_project(handler, &written, result));
    for file in written.iter().filter(|file| file.root.is_none() || file.root != call.home) {
        merge(&mut decision, call.at_home(|handler| elsewhere(handler, file, result)));
    }
    decision
}

/// A file of a nested project, or one behind a link, is an input of this project too.
fn elsewhere(handler: &Handler<'_>, file: &Written<'_>, result: Option<&ToolResult>) -> Decision {
    let input = handler.workspace.file_at(&file.typed);
    let path = match (&input, &file.root) {
        (Some(_), _) => &file.typed,
        (None, None) => &file.path,
        (None, Some(_)) => return Decision::default(),
    };
    handler.note_written(input, result);
    handler.act(Act::EditElsewhere(path), result)
}

fn in_project(
    handler: &Handler<'_>,
    written: &[Written<'_>],
    result: Option<&ToolResult>,
) -> Decision {
    if !handler.is_on() {
        return Decision::default();
    }
    let root = handler.workspace.root();
    let plan = |file: &Written<'_>| {
        let path = root::relative(root, &file.path)?;
        let on_disk = result.is_none().then(|| on_disk(&file.source)).flatten();
        let change = on_disk.and_then(|text| edit::change(path.to_string(), text, file.operation));
        Some((path, change))
    };
    let own = written.iter().filter(|file| file.root.as_deref() == Some(root));
    let planned: Vec<Planned> = own.filter_map(plan).collect();
    handler.note_written(planned.iter().map(|(path, _)| path.clone()), result);
    let facts = SessionFacts::new(&handler.workspace, &handler.file, handler.info());
    let edited = Edited::all(&facts.blame, &planned);
    let edited: Vec<_> = edited.iter().map(|file| file as &dyn EditedFile).collect();
    let mut decision = handler.act(Act::Edit(&edited), result);
    if result.is_none() && decision.refusal.is_none() {
        remember(&facts, &planned);
        merge(&mut decision, config_fault(handler));
    }
    decision
}

/// A file's text, or none if it is missing; `None` if it is there and not to be read.
fn on_disk(path: &Path) -> Option<Option<String>> {
    let Ok(file) = path.metadata() else { return Some(None) };
    let bytes = (file.is_file() && file.len() <= READ_LIMIT).then(|| fs::read(path).ok())??;
    Some(Some(String::from_utf8_lossy(&bytes).into_owned()))
}

/// Keeps what later edits are compared with: the files' texts and their lint findings.
fn remember(facts: &SessionFacts<'_>, planned: &[Planned]) {
    let (checkout, rules) = (&facts.workspace.checkout, &facts.workspace.config.rules);
    let compares_texts = rules.test_first != Level::Off || rules.one_test != Level::Off;
    for change in planned.iter().filter_map(|(_, change)| change.as_ref()) {
        let (path, before) = (&change.path, change.before.as_deref().unwrap_or_default());
        let can_be_parsed = code::is_supported(path) && before.len() as u64 <= SOURCE_LIMIT;
        if compares_texts && can_be_parsed && !checkout.is_edited_since_green(path) {
            // Without the text, a refactor is merely harder to recognise.
            let _ = checkout
                .store
                .lock(BRIEF / 10)
                .and_then(|locked| checkout.note_edit(&locked, path, before));
        }
        linting::before_edit(facts, path);
    }
}
