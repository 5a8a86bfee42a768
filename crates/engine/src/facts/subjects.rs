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

/// The names of those of the added `tests` that check only functions which no code mentions, and
/// that call nothing which the source defines.
pub fn ahead_of_the_code(
    blame: &Blame<'_>,
    change: &FileChange,
    tests: &[TestDefinition],
) -> Vec<String> {
    let (kinds, after) = (&blame.workspace.checkout.kinds, change.after.as_deref().unwrap_or(""));
    let before = change.before.as_deref().unwrap_or_default();
    let subjects =
        |names: &[String]| code::subjects(&change.path, after, names, kinds).unwrap_or_default();
    let mut tests: Vec<_> = tests.iter().take(MAX_TESTS).collect();
    let names: Vec<_> = tests.iter().map(|test| test.name.clone()).collect();
    let mut wanted: BTreeSet<_> = subjects(&names).into_iter().collect();
    wanted.retain(|name| !defines(after, name) && !mentions(before, name));
    let lacking = not_found(blame, change, wanted, |_, text, name| mentions(text, name));
    let Some(lacking) = lacking.filter(|names| !names.is_empty()) else { return Vec::new() };
    tests.retain(|test| {
        let own = subjects(std::slice::from_ref(&test.name));
        !own.is_empty() && own.iter().all(|subject| lacking.contains(subject))
    });

    // A test may run the project's code, and check the result through a library.
    let all = code::tests_in(&change.path, after).unwrap_or_default();
    let calls = |test: &TestDefinition| {
        let end = all.iter().map(|other| other.line).filter(|line| *line > test.line).min();
        let lines = after.lines().take(end.map_or(usize::MAX, |line| line as usize - 1));
        lines.skip(test.line as usize - 1).flat_map(called_in).collect::<Vec<_>>()
    };
    let is_sources = |path: &str, text: &str, name: &str| {
        kinds.of(path) == FileKind::Source && defines(text, name)
    };
    let called = tests.iter().flat_map(|test| calls(test));
    let called = called.filter(|name| !is_sources(&change.path, before, name)).collect();
    let foreign = not_found(blame, change, called, is_sources).unwrap_or_default();
    tests.retain(|test| calls(test).iter().all(|name| foreign.contains(name)));
    tests.into_iter().map(|test| test.name.clone()).collect()
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The names that a line calls, or renders as JSX.
fn called_in(line: &str) -> impl Iterator<Item = String> {
    let calls =
        line.match_indices('(').filter_map(|(at, _)| line[..at].rsplit(|c| !is_word(c)).next());
    let elements = line.split('<').skip(1).filter_map(|rest| rest.split(|c| !is_word(c)).next());
    calls.chain(elements).filter(|name| !name.is_empty()).map(str::to_owned)
}

fn defines(text: &str, name: &str) -> bool {
    let forms = ["def _", "fn _", "func _", "function _", "class _", "struct _", "_ ="];
    text.contains(name) && forms.iter().any(|form| mentions(text, &form.replace('_', name)))
}

fn mentions(text: &str, words: &str) -> bool {
    text.match_indices(words).any(|(at, _)| {
        !text[..at].ends_with(is_word) && !text[at + words.len()..].starts_with(is_word)
    })
}

/// Those of `names` that no other code `has`, given its path and text; `None` if not all of it
/// could be searched.
fn not_found(
    blame: &Blame<'_>,
    change: &FileChange,
    mut names: BTreeSet<String>,
    has: impl Fn(&str, &str, &str) -> bool,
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
        names.retain(|name| !has(path, &text, name));
    }
    Some(names)
}
