//! Which new tests check something that the project does not have yet.

use std::collections::BTreeSet;

use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::syntax::TestDefinition;
use greenlatch_syntax::code;

use crate::blame::Blame;

const MAX_TESTS: usize = 20;
// In a larger project the search is given up, and only a run tells.
const MAX_SEARCHED: usize = 400;
const SEARCHED_BYTES: usize = 4 << 20;

/// The names of those of the added `tests` that check only functions which no code mentions.
pub fn ahead_of_the_code(
    blame: &Blame<'_>,
    change: &FileChange,
    tests: &[TestDefinition],
) -> Vec<String> {
    let (kinds, after) = (&blame.workspace.checkout.kinds, change.after.as_deref().unwrap_or(""));
    let subjects =
        |names: &[String]| code::subjects(&change.path, after, names, kinds).unwrap_or_default();
    let names: Vec<_> = tests.iter().take(MAX_TESTS).map(|test| test.name.clone()).collect();
    let is_helper = |name: &str| {
        let forms = ["def _", "fn _", "func _", "function _", "class _", "struct _", "_ ="];
        forms.iter().any(|form| mentions(after, &form.replace('_', name)))
    };
    let is_here = |name: &str| is_helper(name) || change.before.iter().any(|it| mentions(it, name));
    let wanted = subjects(&names).into_iter().filter(|name| !is_here(name)).collect();
    let lacking = not_in_project(blame, change, wanted).unwrap_or_default();
    let is_ahead = |name: &String| {
        let own = subjects(std::slice::from_ref(name));
        !own.is_empty() && own.iter().all(|subject| lacking.contains(subject))
    };
    names.into_iter().filter(|name| !lacking.is_empty() && is_ahead(name)).collect()
}

fn mentions(text: &str, words: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(words).any(|(at, _)| {
        !text[..at].ends_with(is_word) && !text[at + words.len()..].starts_with(is_word)
    })
}

/// Those of `names` that no other code mentions; `None` if not all of it could be searched.
fn not_in_project(
    blame: &Blame<'_>,
    change: &FileChange,
    mut names: BTreeSet<String>,
) -> Option<BTreeSet<String>> {
    names.first()?;
    let checkout = &blame.workspace.checkout;
    let known: BTreeSet<_> = checkout.last_scan().paths().collect();
    known.first()?;
    let written = blame.file.rules.touches.paths();
    let mut paths: Vec<_> = known.iter().chain(written).filter(|it| files::is_code(it)).collect();
    paths.retain(|path| **path != change.path.as_str());
    // The source that the file is named for mostly ends the search.
    paths.sort_by_cached_key(|path| {
        let stem = files::name(path).split('.').next().unwrap_or_default();
        (!files::name(&change.path).contains(stem), checkout.kinds.of(path) != FileKind::Source)
    });
    let mut read = 0;
    for (rank, path) in paths.into_iter().enumerate() {
        (rank < MAX_SEARCHED && read < SEARCHED_BYTES && !names.is_empty()).then_some(())?;
        let text = checkout.text(path).unwrap_or_default();
        read += text.len();
        names.retain(|name| !mentions(&text, name));
    }
    Some(names)
}
