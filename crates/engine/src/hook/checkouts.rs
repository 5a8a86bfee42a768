//! The projects in which a shell line acts.

use std::path::{Path, PathBuf};

use greenlatch_evidence::{CLOCK_TICK, git, reads, root};
use greenlatch_model::command::{Action, Command, Step};
use greenlatch_model::files::{self, CONFIG_FILE, FileKinds};
use greenlatch_model::{RelPath, Timestamp};

use super::call::Call;
use super::pending::Pending;

const MAX_NAMED: usize = 20;

/// Merely running some program in another checkout, or on a path there, is not taken as work on it,
/// unless it has a config or, once the line `has_returned`, code that changed meanwhile.
pub fn of(
    call: &Call<'_>,
    command: &Command,
    pending: &mut Pending,
    has_returned: bool,
) -> Vec<PathBuf> {
    let (mut roots, mut visited) = (call.nearest_roots(), Vec::new());
    let root_of = |path: &PathBuf| call.root_of(&root::resolve(path));
    for step in &command.steps {
        let acts = !matches!(step.action, Action::Contained | Action::Search);
        let dir = step.dir.as_ref().filter(|dir| acts && **dir != call.cwd);
        if let Some(root) = dir.and_then(root_of) {
            let is_work = step.action != Action::Unknown
                || root.join(CONFIG_FILE).is_file()
                || call.all_roots().contains(&root);
            if is_work { &mut roots } else { &mut visited }.push(root);
        }
        roots.extend(step.writes.iter().take(100).filter_map(root_of));
    }
    let unknown = command.steps.iter().filter(|it| it.action == Action::Unknown);
    let named = unknown.flat_map(|step| paths_given(step, &command.text)).take(MAX_NAMED);
    visited.extend(named.filter_map(|path| root_of(&path)));
    visited.dedup();
    visited.retain(|root| !roots.contains(root));
    if has_returned {
        roots.extend(
            visited.into_iter().filter(|it| has_fresh_changes(call, it, pending.left_home)),
        );
    } else if !visited.is_empty() {
        pending.left_home = Some(Timestamp::now());
    }
    roots
}

/// What exists of the paths among a program's arguments, and in quotes in its inline code.
fn paths_given<'a>(step: &'a Step, line: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    let texts = step.words.iter().skip(1).map(String::as_str);
    let texts = texts.chain(step.inline_input.then_some(line));
    let words = texts.flat_map(|text| text.split(['\'', '"', '=']));
    let words = words.filter(|word| word.contains(['/', '\\']) && !word.contains('\n'));
    let fixed = words.filter_map(|word| word.split('*').next()).take(MAX_NAMED);
    fixed.filter_map(|word| Some(step.dir.as_ref()?.join(word))).filter(|path| path.exists())
}

/// Whether git sees changes to code there that are younger than the line or, if it is not known when
/// that `began`, than the agent's turn. What an installer or a fresh clone leaves is none.
fn has_fresh_changes(call: &Call<'_>, root: &Path, began: Option<Timestamp>) -> bool {
    let turn = || Some(call.session_at(call.home.as_ref()?).baseline?.time);
    let Some(start) = began.or_else(turn).map(|time| time - CLOCK_TICK) else { return false };
    let is_fresh = |path: &RelPath| {
        let time = reads::changed_at(&root.join(path));
        files::is_code(path) && !FileKinds::default().is_inert(path) && time >= Some(start)
    };
    git::changed_since(root, "HEAD").is_some_and(|changed| changed.iter().any(is_fresh))
}
