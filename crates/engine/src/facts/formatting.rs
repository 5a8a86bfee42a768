//! Whether all that has changed since a suite's last green is its code's formatting.

use greenlatch_evidence::Change;
use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_rules::Session;
use greenlatch_syntax::code;

use crate::workspace::Workspace;

const MAX_FORMATTED: usize = 500;

/// The changed files, if each differs only in plain comments, or was last written by a formatter
/// and has the syntax tree that it had. Equal trees alone don't show that a file still compiles,
/// and a suite's linter reads comments too.
pub fn only_formatted(
    workspace: &Workspace,
    session: &Session,
    suite: &Suite,
) -> Option<Vec<RelPath>> {
    let (checkout, tree) = (&workspace.checkout, workspace.tree());
    let green =
        checkout.last_green(suite).filter(|_| !workspace.summary(suite).has_open_failure)?;
    let changes = tree.changes_for(suite, &green.mark)?;
    let could_be = (1..=MAX_FORMATTED).contains(&changes.len())
        && changes.iter().all(|change| change.is_in_place() && code::is_supported(&change.path));
    could_be.then_some(())?;
    let lints = workspace.project().lints(suite);
    let if_formatted = |change: &Change| {
        let (path, texts) =
            (&change.path, checkout.texts(change, green.position.commit.as_deref())?);
        let run = tree.modified(path).and_then(|time| session.formatter_runs.start_of(time));
        let is_formatters = run > session.touches.last_wrote(path);
        (is_formatters || !lints).then_some(())?;
        let is_same = if is_formatters { code::same_tree } else { code::same_but_for_comments };
        is_same(path, texts.before.as_deref()?, texts.after.as_deref()?).then(|| path.clone())
    };
    changes.iter().map(if_formatted).collect()
}
