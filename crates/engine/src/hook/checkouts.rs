//! The projects in which a shell line acts.

use std::path::{Path, PathBuf};

use greenlatch_evidence::{CLOCK_TICK, git, reads, root};
use greenlatch_model::RelPath;
use greenlatch_model::command::{Action, Command, Step};
use greenlatch_model::files::{self, CONFIG_FILE, FileKinds};

use super::call::Call;

const MAX_NAMED: usize = 20;

/// Merely running some program in another checkout is not taken as work on it, unless it has a
/// config or, once the line `has_returned`, changed code.
pub fn of(call: &Call<'_>, command: &Command, has_returned: bool) -> Vec<PathBuf> {
    let mut roots = call.nearest_roots();
    for step in &command.steps {
        let acts = !matches!(step.action, Action::Contained | Action::Search);
        let dir = step.dir.as_ref().filter(|dir| acts && **dir != call.cwd);
        let is_work = |root: &PathBuf| {
            step.action != Action::Unknown
                || root.join(CONFIG_FILE).is_file()
                || call.all_roots().contains(root)
                || (has_returned && has_fresh_changes(call, root))
        };
        roots.extend(dir.and_then(|dir| call.root_of(&root::resolve(dir))).filter(is_work));
        roots.extend(
            step.writes.iter().take(100).filter_map(|path| call.root_of(&root::resolve(path))),
        );
    }
    let unknown = command.steps.iter().filter(|it| has_returned && it.action == Action::Unknown);
    let mut named: Vec<_> =
        unknown.flat_map(|step| paths_given(step, &command.text)).take(MAX_NAMED).collect();
    named = named.iter().filter_map(|path| call.root_of(&root::resolve(path))).collect();
    named.dedup();
    named.retain(|root| !roots.contains(root) && has_fresh_changes(call, root));
    [roots, named].concat()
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

/// Whether git sees changes to code there that are younger than the agent's turn. What an installer
/// or a fresh clone leaves is none.
fn has_fresh_changes(call: &Call<'_>, root: &Path) -> bool {
    let baseline = call.home.as_ref().and_then(|home| call.session_at(home).baseline);
    let Some(start) = baseline.map(|it| it.time - CLOCK_TICK) else { return false };
    let is_fresh = |path: &RelPath| {
        let time = reads::changed_at(&root.join(path));
        files::is_code(path) && !FileKinds::default().is_inert(path) && time >= Some(start)
    };
    git::changed_since(root, "HEAD").is_some_and(|changed| changed.iter().any(is_fresh))
}
