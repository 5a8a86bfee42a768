//! What may excuse a suite that is not green.

use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::globs::Globs;
use greenlatch_model::verdict::{Reason, Trouble};
use greenlatch_syntax::code;

use crate::workspace::Workspace;

const MAX_FORMATTED: usize = 500;

/// A suite that the user declared is taken to have tests until a run of it finds none.
pub fn has_tests(workspace: &Workspace, suite: &Suite) -> bool {
    let checkout = &workspace.checkout;
    if checkout.last_green(suite).is_some() || !checkout.seen_red(suite).is_empty() {
        return true;
    }
    let verdict = workspace.verdict(suite);
    let found_none = verdict.reason == Reason::Incomplete(Trouble::NothingRan)
        && verdict.counts.is_some_and(|counts| counts.skipped == 0);
    if !workspace.config.suites.is_empty() && !found_none {
        return true;
    }
    let holds_tests = |path: RelPath| match checkout.kinds.of(&path) {
        FileKind::Test => files::is_code(&path),
        FileKind::Source if files::extension(&path) == "rs" => {
            let signs = ["test]", "#[cfg(test)", "/// ```", "//! ```"];
            checkout.text(&path).is_some_and(|text| signs.iter().any(|sign| text.contains(sign)))
        }
        _ => false,
    };
    let inputs = Globs::new(&suite.paths);
    workspace.tree().paths().filter(|path| inputs.admits(path)).any(holds_tests)
}

/// The files changed since the last green, if their syntax trees are all as they were.
pub fn only_formatted(workspace: &Workspace, suite: &Suite) -> Option<Vec<RelPath>> {
    let checkout = &workspace.checkout;
    let green =
        checkout.last_green(suite).filter(|_| !workspace.summary(suite).has_open_failure)?;
    let changes = workspace.tree().changes_for(suite, &green.mark)?;
    let could_be = (1..=MAX_FORMATTED).contains(&changes.len())
        && changes.iter().all(|change| change.is_in_place() && code::is_supported(&change.path));
    could_be.then_some(())?;
    let if_formatted = |change| {
        let texts = checkout.texts(change, green.position.commit.as_deref())?;
        code::same_tree(&texts.path, texts.before.as_deref()?, texts.after.as_deref()?)
            .then(|| RelPath::new(texts.path))
    };
    changes.iter().map(if_formatted).collect()
}
