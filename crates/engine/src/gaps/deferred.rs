//! The tests of suites that a stop does not need.

use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::gap::Gap;
use greenlatch_model::verdict::Verdict;
use greenlatch_syntax::code;

use super::Runs;
use super::suites::holds;
use crate::blame::Blame;
use crate::workspace::Workspace;

/// Words of a path that mark a test as one of the whole product.
const END_TO_END: &[&str] = &["e2e", "cypress", "cy", "playwright", "browser"];

/// The suite whose test the file is, if a stop does not need that suite. Suites often share their
/// inputs, so where others hold the file too, something must tie it to this one.
pub(super) fn owner<'w>(workspace: &'w Workspace, path: &str) -> Option<&'w Suite> {
    let suites = workspace.known_suites();
    let is_due = |suite: &&Suite| suite.is_needed_at(NeededAt::Stop);
    if suites.iter().all(|suite| is_due(&suite)) {
        return None;
    }
    let holders = suites.iter().filter(|suite| holds(workspace, suite, path));
    let (due, later): (Vec<_>, Vec<_>) = holders.partition(is_due);
    let is_its_own = |suite: &&Suite| {
        let mut words = path.split(|c: char| !c.is_alphanumeric());
        let depth = |suite: &Suite| suite.dir.trim_start_matches('.').len();
        let is_named = |word: &str| {
            let word = word.trim_start_matches("./").trim_end_matches('/');
            !word.is_empty()
                && path
                    .trim_start_matches(&format!("{}/", suite.dir))
                    .starts_with(&format!("{word}/"))
                && due.iter().all(|other| !other.command.contains(word))
                && word != "test"
        };
        let uses_its_runner = || {
            let text = workspace.checkout.text(path).unwrap_or_default();
            text.contains("@playwright/") || text.contains("cy.visit(")
        };
        due.iter().all(|other| depth(other) < depth(suite))
            || suite.command.split_whitespace().any(is_named)
            || words.any(|word| END_TO_END.contains(&word) || word == suite.name)
            || uses_its_runner()
    };
    later.into_iter().find(is_its_own)
}

/// The test files of such suites that the agent has changed, and no run has had since.
pub(super) fn unrun(blame: &Blame<'_>, runs: &Runs<'_>) -> Vec<Gap> {
    let (workspace, kinds) = (blame.workspace, &blame.workspace.checkout.kinds);
    let is_test = |path: &str| kinds.of(path) == FileKind::Test && files::is_code(path);
    let mut gaps = Vec::new();
    for file in
        blame.own().paths.iter().filter(|it| is_test(it) && workspace.tree().modified(it).is_some())
    {
        let Some(suite) = owner(workspace, file) else { continue };
        let verdict = workspace.verdict(suite);
        let change = blame.texts().iter().find(|change| change.path == **file);
        let tests = change.map(|it| code::due_tests(it, kinds)).unwrap_or_default();
        let are_shown = || {
            let names = runs.names(false);
            !tests.is_empty() && tests.iter().all(|it| names.find(it).iter().any(|it| it.has_run))
        };
        let has_passed_since = || {
            let green = workspace.checkout.last_green(suite);
            let since = green.and_then(|green| workspace.tree().changes_since(&green.mark));
            since.is_some_and(|changes| changes.iter().all(|change| change.path != *file))
        };
        // A failure is told by itself.
        if !(verdict.verdict == Verdict::Red || has_passed_since() || are_shown()) {
            let (file, needed_at) = (file.clone(), suite.needed_at);
            gaps.push(Gap::Deferred { file, suite: suite.name.clone(), needed_at });
        }
    }
    gaps
}
