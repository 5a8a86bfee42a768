//! Failures that keep no suite from being green.

use std::cell::LazyCell;

use greenlatch_evidence::Mark;
use greenlatch_evidence::ledger::{LooseEnds, LooseFailure, base_name};
use greenlatch_model::gap::Gap;
use greenlatch_model::{RelPath, files};
use greenlatch_syntax::code;

use super::names::{fits_title, in_source};
use super::{Runs, files_with};

/// Those that are of this checkout's files: the agent may have tested another project, or have
/// deleted a scratch test since. `start` is the content before its changes.
pub(super) fn of(runs: &Runs<'_>, ends: &[LooseEnds], start: Option<&Mark>) -> Vec<Gap> {
    let failures: Vec<_> = ends.iter().flat_map(|it| &it.failures).collect();
    let of_tests =
        failures.iter().filter(|it| !it.name.is_empty()).map(|it| in_source(&it.name, &it.shown));
    // The rest of a title may come from a template.
    let first_words: Vec<_> =
        of_tests.filter_map(|it| it.split(' ').next()).map(Into::into).collect();
    let tests_in = |(path, text): (RelPath, String)| (code::tests_in(&path, &text), path, text);
    let sources: Vec<_> = files_with(runs.workspace, &first_words).map(tests_in).collect();
    let in_full = LazyCell::new(|| runs.names(true));
    let file_of = |failure: &LooseFailure| {
        let (name, shown) = (in_source(&failure.name, &failure.shown), failure.shown.as_str());
        if name.is_empty() {
            let is_it =
                |path: &RelPath| path.ends_with(&format!("/{shown}")) || shown.ends_with(&**path);
            return runs.workspace.tree().paths().find(|path| files::is_code(path) && is_it(path));
        }
        // A case's name may come from the code, and so have changed with the fix.
        let is_open = |title: &str| {
            fits_title(title, name)
                && (title == base_name(&failure.name) || !in_full.has_run(title))
        };
        let defining = sources.iter().filter(|(tests, _, text)| match tests {
            Some(tests) => tests.iter().any(|test| is_open(&test.name)),
            None => text.contains(name),
        });
        let mut paths = defining.map(|(_, path, _)| path);
        // A name that gives its file is not that of a namesake elsewhere.
        match shown.split_once("::").filter(|(file, _)| files::is_code(file)) {
            Some((file, _)) => paths.find(|path| files::name(path) == files::name(file)).cloned(),
            None => paths.next().cloned(),
        }
    };
    let gap = |failure: &LooseFailure| {
        let (name, is_old) = (failure.shown.clone(), start == Some(&failure.mark));
        Some(Gap::Failure { name, file: file_of(failure)?, is_old })
    };
    failures.into_iter().filter_map(gap).collect()
}
