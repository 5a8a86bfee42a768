//! Whether a suite has any tests.

use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::globs::Globs;
use greenlatch_model::verdict::{Reason, Trouble};

use crate::workspace::Workspace;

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
