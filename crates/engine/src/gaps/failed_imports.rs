//! Tests that skip themselves when an import fails also do so when the agent has broken that code.

use std::collections::HashSet;

use greenlatch_evidence::ledger::base_name;
use greenlatch_model::RelPath;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::gap::{Absence, Gap};
use greenlatch_model::syntax::DueTest;
use greenlatch_syntax::references::{names_in, names_of, optional_imports};

use super::suites::holds;
use super::{Runs, tests_in};
use crate::load_graph::LoadGraph;

const MAX_PARSED: usize = 200;
/// Of each file.
const MAX_SOUGHT: usize = 200;

/// One gap for each file with such a test, if its import leads to `changed` code. The test must run
/// again if it is among those that `ran_before`; otherwise it may need a package that is missing here.
pub(super) fn at_stop(runs: &Runs<'_>, changed: &[RelPath], ran_before: &[String]) -> Vec<Gap> {
    let (workspace, kinds) = (runs.workspace, &runs.workspace.checkout.kinds);
    let is_source = |path: &&RelPath| files::is_code(path) && kinds.of(path) == FileKind::Source;
    let sources: Vec<_> = changed.iter().filter(is_source).collect();
    let mut suites = workspace.test_suites();
    suites.retain(|suite| {
        sources.iter().any(|path| suite.depends_on(path))
            && workspace.verdict(suite).counts.is_some_and(|it| it.skipped > 0)
    });
    let is_alike = |path: &RelPath| {
        let ending = files::extension(path);
        ["py", "js"].iter().any(|own| files::share_a_toolchain(own, &ending))
    };
    let is_worth_it = !suites.is_empty() && sources.iter().any(|path| is_alike(path));
    let Some(graph) = is_worth_it.then(|| LoadGraph::of(workspace, is_alike)).flatten() else {
        return Vec::new();
    };
    let users = |paths: &HashSet<RelPath>| {
        let wanted: HashSet<_> = paths.iter().flat_map(|path| names_of(path)).collect();
        let tries_one = |(path, text): &&(RelPath, String)| {
            !names_in(path, &optional_imports(text)).is_disjoint(&wanted)
        };
        HashSet::<&RelPath>::from_iter(graph.code.iter().filter(tries_one).map(|(path, _)| path))
    };
    let direct = users(&sources.iter().copied().cloned().collect());
    let candidates = match ran_before {
        [] => direct.iter().copied().cloned().collect(),
        _ => graph.above(users(&graph.above(sources.iter().copied()))),
    };
    let names = std::cell::LazyCell::new(|| runs.names(false));
    let ran_before: HashSet<_> = ran_before.iter().map(String::as_str).collect();
    let gap = |(path, text): &(RelPath, String)| {
        let suite = suites.iter().find(|suite| holds(workspace, suite, path))?;
        runs.iter().any(|(run, is_full)| is_full && run.names_all).then_some(())?;
        // To miss a test, all names are gone through, so each search ends at its first.
        let is_unrun = |test: &&DueTest| !names.find(test).iter().any(|it| it.has_run);
        let tests = tests_in(workspace, path, Some(text.clone()));
        let mut known =
            tests.iter().filter(|it| ran_before.contains(base_name(&it.definition.name)));
        let (test, cause) = match known.find(is_unrun) {
            Some(test) => (test.clone(), Absence::FailedImport),
            // The agent's own tests are looked for one by one.
            None if direct.contains(path) && !changed.contains(path) => {
                (tests.iter().take(MAX_SOUGHT).find(is_unrun)?.clone(), Absence::Skipped)
            }
            None => return None,
        };
        Some(Gap::Unrun { test, cause, next: workspace.command_of(suite) })
    };
    let is_test = |(path, _): &&(RelPath, String)| {
        candidates.contains(path) && kinds.of(path) == FileKind::Test
    };
    graph.code.iter().filter(is_test).take(MAX_PARSED).filter_map(gap).collect()
}
