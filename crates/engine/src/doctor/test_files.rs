//! Test files that no suite runs, and those that keep one from running in full.

use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, CONFIG_FILE, DATA_DIR, FileKind};
use greenlatch_model::tooling::is_beside_the_product;
use greenlatch_model::{RelPath, text};
use greenlatch_syntax::code;

use super::Findings;
use crate::gaps::names::Names;
use crate::gaps::suites::{holds, may_read};
use crate::workspace::Workspace;

/// No more files than this are read.
const MAX_READ: usize = 5000;
/// What a test has that only one runner can run, and that runner.
const OWN_RUNNERS: [(&str, &str); 2] =
    [("@playwright/test", "playwright"), ("cy.visit(", "cypress")];

/// `files` are all of the project's.
pub fn check(workspace: &Workspace, files: &[RelPath], findings: &mut Findings) {
    let kinds = &workspace.checkout.kinds;
    let is_test = |path: &&str| {
        kinds.of(path) == FileKind::Test
            && files::is_code(path)
            && !code::is_sample(path)
            && !files::is_snapshot(path)
            && !is_beside_the_product(path)
    };
    let tests: Vec<_> = files.iter().map(|path| &**path).filter(is_test).take(MAX_READ).collect();
    let suites = workspace.test_suites();
    let mut unrun = tests.clone();
    for suite in &suites {
        let own = collected_by(workspace, suite, &tests);
        tell_of_focus(workspace, suite, &own, findings);
        let run = shown_by(workspace, suite, own);
        unrun.retain(|path| run.binary_search(path).is_err());
    }
    unrun.retain(|path| defines_tests(workspace, path));
    if !unrun.is_empty() && !suites.is_empty() {
        findings.note(&format!(
            "No suite runs {}: {}. If that is not meant, widen a suite or add one in {CONFIG_FILE}.",
            text::counted(unrun.len() as u64, "test file"),
            text::list(&unrun, 8)
        ));
    }
}

/// Those of `tests` that lie where the suite's runners look, sorted.
fn collected_by<'t>(workspace: &Workspace, suite: &Suite, tests: &[&'t str]) -> Vec<&'t str> {
    let project = workspace.project();
    let words = project.words_started_by(suite);
    let is_for_another = |path: &str| {
        let text = workspace.checkout.text(path).unwrap_or_default();
        OWN_RUNNERS.iter().any(|(sign, runner)| text.contains(sign) && !words.contains(*runner))
    };
    let reached = tests.iter().zip(project.may_collect(suite, tests)).filter(|it| it.1);
    let mut own: Vec<_> = reached.map(|(path, _)| *path).collect();
    own.retain(|it| {
        may_read(&suite.command, it) && holds(workspace, suite, it) && !is_for_another(it)
    });
    own.sort_unstable();
    own
}

/// Leaves out the files of which a full run on this content, that names all its tests, has none.
fn shown_by<'t>(workspace: &Workspace, suite: &Suite, mut files: Vec<&'t str>) -> Vec<&'t str> {
    let checkout = &workspace.checkout;
    if !workspace.root().join(DATA_DIR).is_dir() {
        return files;
    }
    let runs = checkout.shown(suite, &workspace.fingerprint(suite));
    let Some(run) = runs.iter().find(|run| run.is_full && run.names_all) else { return files };
    let names = Names::of([run].into_iter());
    files.retain(|path| {
        let whole =
            FileChange { path: (*path).to_owned(), before: None, after: checkout.text(path) };
        let tests = code::due_tests(&whole, &checkout.kinds);
        tests.is_empty()
            || tests.iter().any(|it| {
                it.is_shared || names.has_file_of(it) == Some(true) || !names.find(it).is_empty()
            })
    });
    files
}

/// In a language that we can't parse, the name must say so.
fn defines_tests(workspace: &Workspace, path: &str) -> bool {
    let text = workspace.checkout.text(path).unwrap_or_default();
    let name = files::name(path).to_lowercase();
    let by_name = || (name.contains("test") || name.contains("spec.")) && !name.contains("help");
    code::tests_in(path, &text).map_or_else(by_name, |tests| !tests.is_empty())
}

fn tell_of_focus(workspace: &Workspace, suite: &Suite, files: &[&str], findings: &mut Findings) {
    let focus = |path: &&str| {
        Some((path.to_string(), code::focused_test(path, &workspace.checkout.text(path)?)?))
    };
    if let Some((path, line)) = files.iter().find_map(focus) {
        findings.problem(
            &format!(
                "Suite {}: a test is focused at {path}:{line}, so no run is full.",
                suite.name
            ),
            "take the focus off.",
        );
    }
}
