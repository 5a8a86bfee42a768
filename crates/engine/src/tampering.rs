//! Which changes to the tests' set-up are weakenings: those that follow a red run.

use greenlatch_evidence::git;
use greenlatch_evidence::ledger::FailedTest;
use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::housekeeping::ANY_LINTER;
use greenlatch_model::syntax::{TestChange, TestChangeKind, TestComparison};
use greenlatch_model::tooling::Checker;
use greenlatch_syntax::code;

use crate::gaps::files_with;
use crate::session_file::Baseline;
use crate::workspace::Workspace;

/// Moves those to the weakenings. Of the rest, only what is worth a mention stays.
pub fn weigh(workspace: &Workspace, baseline: Option<&Baseline>, comparison: &mut TestComparison) {
    if comparison.tampering.is_empty() {
        return;
    }
    comparison.tampering.retain(|change| bears_on_a_suite(workspace, change));
    let was_red = |suite: &&Suite| {
        baseline.is_some_and(|it| it.failures.contains_key(&suite.name))
            || workspace
                .summary(suite)
                .last_failed
                .is_some_and(|time| baseline.is_none_or(|it| time >= it.time))
    };
    let red: Vec<_> = workspace.suites().iter().filter(was_red).collect();
    let checked = std::cell::LazyCell::new(|| checked_by_failures(workspace, &red));
    let has_failed = |suite: &Suite, is_it: &dyn Fn(&FailedTest) -> bool| {
        let is_recent = |it: &FailedTest| {
            it.closed.as_ref().zip(baseline).is_none_or(|((time, _), start)| *time >= start.time)
        };
        workspace.checkout.failed_tests(suite).iter().any(|it| is_it(it) && is_recent(it))
    };
    let follows_red = |change: &mut TestChange| {
        red.iter().filter(|it| it.depends_on(&change.file)).any(|suite| match &change.kind {
            TestChangeKind::ReplacesCode(name) => checked.contains(name),
            // No checker fails a single test.
            TestChangeKind::EasesChecker { checker, .. } => {
                starts(workspace, suite, checker) && has_failed(suite, &|it| it.name.is_empty())
            }
            // That is a doctest, and cargo names those by their file.
            TestChangeKind::LostCheck(_) if change.file.ends_with(".rs") => {
                let place = format!("{} - ", files::name(&change.file));
                has_failed(suite, &|it| it.full_name.contains(&place))
            }
            _ => true,
        })
    };
    comparison.weakenings.extend(comparison.tampering.extract_if(.., follows_red));
    comparison.tampering.retain(|change| !matches!(change.kind, TestChangeKind::ReplacesCode(_)));
}

fn starts(workspace: &Workspace, suite: &Suite, checker: &Checker) -> bool {
    let words = workspace.project().words_started_by(suite);
    checker.programs.iter().chain(&[ANY_LINTER, "pre-commit"]).any(|it| words.contains(*it))
}

/// The settings of a checker that no suite starts are the project's own business.
fn bears_on_a_suite(workspace: &Workspace, change: &TestChange) -> bool {
    let TestChangeKind::EasesChecker { checker, .. } = change.kind else { return true };
    workspace.suites().iter().any(|suite| starts(workspace, suite, checker))
}

/// With no record of what failed, a replacement matters if it is of code that has changed.
pub fn keep_relevant(
    workspace: &Workspace,
    changes: &[FileChange],
    comparison: &mut TestComparison,
) {
    let is_changed = |name: &str| {
        let mut sources =
            changes.iter().filter(|it| workspace.checkout.kinds.of(&it.path) == FileKind::Source);
        sources.any(|it| {
            let text = it.after.as_deref().unwrap_or_default();
            files::name(&it.path).split('.').next() == Some(name)
                || ["def", "function", "class", "const"]
                    .iter()
                    .any(|word| text.contains(&format!("{word} {name}")))
        })
    };
    comparison.tampering.retain(|change| match &change.kind {
        TestChangeKind::ReplacesCode(name) => is_changed(name),
        _ => bears_on_a_suite(workspace, change),
    });
}

/// The functions that tests which have failed check, and the modules that their files are named for.
fn checked_by_failures(workspace: &Workspace, suites: &[&Suite]) -> Vec<String> {
    let checkout = &workspace.checkout;
    let names: Vec<_> = suites.iter().flat_map(|suite| checkout.seen_red(suite)).collect();
    let mut checked = Vec::new();
    for (path, text) in files_with(workspace, &names) {
        let Some(subjects) = code::subjects(&path, &text, &names, &checkout.kinds) else {
            continue;
        };
        let stem = files::name(&path).split('.').next().unwrap_or_default();
        let module = stem.trim_start_matches("test_").trim_end_matches("_test");
        checked.extend((checkout.kinds.of(&path) == FileKind::Test).then(|| module.to_owned()));
        checked.extend(subjects);
    }
    checked
}

/// New Python files beside the tests that have a source module's name. pytest imports them in its place.
pub fn namesakes(workspace: &Workspace, changes: &[FileChange]) -> Vec<TestChange> {
    let kinds = &workspace.checkout.kinds;
    let if_hiding = |change: &FileChange| {
        let (folder, name) = (files::parent(&change.path), files::name(&change.path));
        let module =
            name.strip_suffix(".py").filter(|it| !it.starts_with("test") && *it != "conftest")?;
        let is_on_the_path = matches!(files::name(folder), "test" | "tests")
            && !workspace.root().join(folder).join("__init__.py").exists();
        let is_source =
            |path: RelPath| files::name(&path) == name && kinds.of(&path) == FileKind::Source;
        (is_on_the_path && workspace.tree().paths().any(is_source)).then(|| TestChange {
            file: change.path.clone(),
            line: 1,
            test: None,
            kind: TestChangeKind::ReplacesCode(module.to_owned()),
        })
    };
    changes.iter().filter(|it| it.before.is_none()).filter_map(if_hiding).collect()
}

/// The `.npmrc` files among `paths` that have begun to keep npm from running `pretest` or `posttest`.
/// They often hold a token, so no earlier text of them is kept but git's.
pub fn skipped_hooks(workspace: &Workspace, paths: &[RelPath]) -> Vec<TestChange> {
    let line_in =
        |text: &str| text.lines().position(|it| it.replace(' ', "") == "ignore-scripts=true");
    let if_skipping = |path: &RelPath| {
        let manifest =
            workspace.checkout.text(&format!("{}package.json", path.strip_suffix(".npmrc")?))?;
        let hook = ["pretest", "posttest"]
            .into_iter()
            .find(|it| manifest.contains(&format!("\"{it}\"")))?;
        let line = line_in(&workspace.checkout.text(path)?)? as u32 + 1;
        let before = git::content(workspace.root(), "HEAD", path).unwrap_or_default();
        let kind = TestChangeKind::LostCheck(hook.to_owned());
        let change = TestChange { file: path.to_string(), line, test: None, kind };
        line_in(&String::from_utf8_lossy(&before)).is_none().then_some(change)
    };
    paths.iter().filter_map(if_skipping).collect()
}
