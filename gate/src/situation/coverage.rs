//! The agent's added lines that no test executed.

use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKind;
use greenlatch_model::{Timestamp, text};
use greenlatch_reporters::coverage;
use greenlatch_rules::{Owed, Uncovered};

use super::blame::added_lines;
use crate::workspace::Workspace;

/// `changes` is asked only where there is fresh coverage.
pub fn uncovered<'a>(
    workspace: &Workspace,
    owed: &[Owed],
    changes: impl Fn() -> &'a [FileChange],
) -> Uncovered {
    let (mut uncovered, tree) = (Uncovered::default(), workspace.tree());
    let is_source = |path: &String| workspace.checkout.kinds.of(path) == FileKind::Source;
    for Owed { suite, changed } in owed.iter().filter(|owed| owed.changed.iter().any(is_source)) {
        let Some(file) = coverage::find(&workspace.root().join(&suite.dir)).into_iter().next()
        else {
            continue;
        };
        let name = workspace.relative(&file).unwrap_or_default();
        let written = file.metadata().and_then(|file| file.modified()).ok();
        let written = written.and_then(|time| Timestamp::try_from(time).ok());
        let is_code = |path: &&String| greenlatch_model::files::is_code(path);
        let newer: Vec<_> =
            changed.iter().filter(is_code).filter(|path| tree.modified(path) > written).collect();
        if !newer.is_empty() {
            let newer = text::list(&newer, 1);
            uncovered.unchecked.push(format!(
                "coverage was not checked: {name} is stale, as {newer} changed after it."
            ));
            continue;
        }
        let measured = match coverage::read(&file) {
            Ok(measured) => measured,
            Err(error) => {
                uncovered.unchecked.push(format!("coverage was not checked: {error:#}."));
                continue;
            }
        };
        for change in
            changes().iter().filter(|it| is_source(&it.path) && changed.contains(&it.path))
        {
            let mut lines =
                measured.unexecuted(workspace.root(), &suite.dir, &change.path).unwrap_or_default();
            let added = added_lines(change);
            lines.retain(|line| added.contains(line));
            if !lines.is_empty() && uncovered.lines.iter().all(|(path, _)| *path != change.path) {
                uncovered.lines.push((change.path.clone(), lines));
            }
        }
    }
    uncovered
}
