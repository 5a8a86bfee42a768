//! Whether all that has changed since a suite's last green is its code's formatting.

use std::collections::BTreeSet;

use greenlatch_evidence::Change;
use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_model::files::{self, FileKind};
use greenlatch_rules::Session;
use greenlatch_syntax::{code, references};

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
    let formatted: Vec<_> = changes.iter().map(if_formatted).collect::<Option<_>>()?;
    (!may_be_read_as_text(workspace, suite, &formatted)).then_some(formatted)
}

/// Whether a test may see the layout of one of these files: it is a sample, or a test or what that
/// expects names it other than in an import, or the file looks at its own line numbers.
fn may_be_read_as_text(workspace: &Workspace, suite: &Suite, paths: &[RelPath]) -> bool {
    const LINE_NUMBERS: [&str; 4] = ["lineno", "getsource", "line!(", "runtime.Caller"];
    let checkout = &workspace.checkout;
    let mut signs = BTreeSet::new();
    for path in paths {
        let (ending, folder) = (files::extension(path), files::parent(path));
        // Samples of any other name lie in a folder below that of the tests, which these list.
        if folder.contains('/') && checkout.kinds.of(path) == FileKind::Test {
            signs.extend(['"', '\''].map(|quote| format!("{}{quote}", files::name(folder))));
        }
        signs.extend([
            files::name(path).to_owned(),
            format!("*.{ending}"),
            format!("\".{ending}\""),
            format!("'.{ending}'"),
        ]);
    }
    let reads_one = |test: RelPath| {
        let text = checkout.text(&test).unwrap_or_default();
        let mut lines = references::other_than_imports(&text);
        lines.any(|line| signs.iter().any(|sign| line.contains(sign)))
            || (paths.contains(&test) && LINE_NUMBERS.iter().any(|it| text.contains(it)))
    };
    let is_test =
        |path: &RelPath| checkout.kinds.of(path) == FileKind::Test && suite.depends_on(path);
    paths.iter().any(|path| files::is_among_samples(path))
        || workspace.tree().paths().filter(is_test).any(reads_one)
}
