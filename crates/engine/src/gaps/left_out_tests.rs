//! A suite's command may run only one folder or marker, and so pass while other tests of the changed
//! code would fail.

use std::cell::LazyCell;

use greenlatch_model::RelPath;
use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::gap::Gap;
use greenlatch_model::syntax::{DueTest, Naming};
use greenlatch_model::tooling::{is_beside_the_product, is_set_apart};
use greenlatch_reporters::discover;
use greenlatch_syntax::code;

use super::suites::{holds, may_read};
use super::{Runs, deferred, names, tests_in};
use crate::load_graph::LoadGraph;
use crate::workspace::Workspace;

const MAX_PARSED: usize = 200;

/// One gap for each suite that leaves out tests which load a changed source file.
pub(super) fn at_stop(runs: &Runs<'_>, changed: &[RelPath]) -> Vec<Gap> {
    let (workspace, kinds) = (runs.workspace, &runs.workspace.checkout.kinds);
    let is_source = |path: &&RelPath| files::is_code(path) && kinds.of(path) == FileKind::Source;
    let sources: Vec<_> = changed.iter().filter(is_source).collect();
    let users = LazyCell::new(|| {
        LoadGraph::of(workspace, |_| true)
            .map(|it| it.above(sources.iter().copied()))
            .unwrap_or_default()
    });
    let (suites, names) = (workspace.test_suites(), LazyCell::new(|| runs.names(false)));
    let mut gaps = Vec::new();
    for suite in suites.iter().filter(|it| it.is_needed_at(NeededAt::Stop)) {
        if !sources.iter().any(|path| suite.depends_on(path)) {
            continue;
        }
        let is_in_no_run = |path: &RelPath| {
            let mut tests = tests_in(workspace, path, workspace.checkout.text(path));
            tests.retain(|it| !it.is_misplaced);
            let is_missing = |test: &DueTest| {
                names.find(test).is_empty()
                    && (names.has_file_of(test) == Some(false)
                        || (test.naming != Naming::Computed && !names::is_template(test)))
            };
            let has_run_whole = runs.iter().any(|(run, _)| !run.is_full && run.takes_whole(path));
            !has_run_whole && tests.iter().any(is_missing)
        };
        let (is_filtered, mut files) = may_be_left_out(runs, suite, &suites);
        // The agent's own tests are looked for one by one.
        files.retain(|path| !changed.contains(path) && users.contains(path));
        files.truncate(MAX_PARSED);
        files.retain(is_in_no_run);
        if !files.is_empty() {
            let has_plain = !is_filtered && files.iter().any(|path| !is_set_apart(path));
            let due = has_plain.then(|| wider_run(workspace, suite, &files)).flatten();
            gaps.push(Gap::LeftOutTests { suite: suite.name.clone(), files, due });
        }
    }
    gaps
}

/// Whether the suite picks tests by a filter, and its test files that no other suite may run: with a
/// filter all of them, and otherwise those that lie where it does not look.
fn may_be_left_out(runs: &Runs<'_>, suite: &Suite, suites: &[Suite]) -> (bool, Vec<RelPath>) {
    let (workspace, project) = (runs.workspace, runs.workspace.project());
    if !project.picks_tests(suite) {
        return (false, Vec::new());
    }
    let names_all = || {
        let own = runs.by_suite().iter().filter(|(_, own)| own == suite).flat_map(|it| &it.0);
        own.into_iter().any(|run| run.is_full && run.names_all)
    };
    let is_filtered = project.filters_tests(suite) && names_all();
    let is_its_test = |path: &RelPath| {
        files::is_code(path)
            && workspace.checkout.kinds.of(path) == FileKind::Test
            && !code::is_sample(path)
            && !is_beside_the_product(path)
    };
    let mut files: Vec<_> = workspace.tree().paths().filter(is_its_test).collect();
    if !is_filtered {
        let mut collected = project.seems_to_collect(suite, &paths_of(&files)).into_iter();
        files.retain(|_| collected.next() != Some(true));
    }
    files.retain(|path| {
        may_run(workspace, suite, path) && deferred::owner(workspace, path).is_none()
    });
    if files.is_empty() {
        return (false, files);
    }
    for other in suites.iter().filter(|other| *other != suite) {
        let mut collected = project.may_collect(other, &paths_of(&files)).into_iter();
        files.retain(|path| collected.next() != Some(true) || !may_run(workspace, other, path));
    }
    (is_filtered, files)
}

fn may_run(workspace: &Workspace, suite: &Suite, path: &str) -> bool {
    may_read(&suite.command, path) && holds(workspace, suite, path)
}

fn paths_of(files: &[RelPath]) -> Vec<&str> {
    files.iter().map(|it| &**it).collect()
}

/// The runner's usual command on the files that nothing sets apart, if the narrow one is not the
/// user's own choice.
fn wider_run(workspace: &Workspace, suite: &Suite, files: &[RelPath]) -> Option<String> {
    let is_here = |other: &Suite| other.dir == suite.dir && may_read(&other.command, &files[0]);
    discover::suites(workspace.root())
        .iter()
        .find(|it| is_here(it) && it.command == suite.command)?;
    let usual = discover::layout(workspace.root()).suites.into_iter().find(is_here)?;
    let plain: Vec<_> = files.iter().filter(|path| !is_set_apart(path)).cloned().collect();
    workspace.project().may_collect(&usual, &paths_of(&plain)).iter().all(|it| *it).then_some(())?;
    let below =
        plain.iter().map(|path| path.strip_prefix(&format!("{}/", suite.dir)).unwrap_or(path));
    let command = format!("{} {}", usual.command, shlex::try_join(below).ok()?);
    workspace
        .project()
        .takes_files(&usual)
        .then(|| workspace.command_of(&Suite { command, ..usual }))
}
