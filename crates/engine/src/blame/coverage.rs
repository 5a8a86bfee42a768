//! The agent's added lines that no test executed.

use std::path::{Path, PathBuf};

use greenlatch_evidence::CLOCK_TICK;
use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::{RelPath, Timestamp, text};
use greenlatch_reporters::coverage::{self, Coverage};
use greenlatch_rules::{ChangedSuite, Uncovered};

use crate::moved::new_lines;
use crate::workspace::Workspace;

/// `changes` is asked only where there is fresh coverage. A file from before `since` is left over
/// from other work, and nobody expects it to speak of this.
pub fn uncovered<'a>(
    workspace: &Workspace,
    suites: &[ChangedSuite],
    since: Option<Timestamp>,
    changes: impl Fn() -> &'a [FileChange],
) -> Uncovered {
    let mut uncovered = Uncovered::default();
    let is_source = |path: &RelPath| workspace.checkout.kinds.of(path) == FileKind::Source;
    for ChangedSuite { suite, changed } in
        suites.iter().filter(|it| it.changed.iter().any(is_source))
    {
        let (report, measured) = match measured(workspace, suite, changed, since) {
            Ok(Some(measured)) => measured,
            Ok(None) => continue,
            Err(cause) => {
                uncovered.unchecked.push(cause);
                continue;
            }
        };
        for path in changed.iter().filter(|path| is_source(path)) {
            let Some(change) = changes().iter().find(|change| *path == &change.path) else {
                continue;
            };
            let lines = coverage::unexecuted(&measured, workspace.root(), &suite.dir, path);
            let Some(mut lines) = lines else { continue };
            uncovered.measured.push((path.clone(), report.clone()));
            if !lines.is_empty() {
                let added = new_lines(change, changes());
                lines.retain(|line| added.contains(line));
            }
            if !lines.is_empty() && uncovered.lines.iter().all(|(known, _)| known != path) {
                uncovered.lines.push((path.clone(), lines));
            }
        }
    }
    uncovered
}

/// The suite's newest coverage after its file's name, or why it says nothing of the present content.
fn measured(
    workspace: &Workspace,
    suite: &Suite,
    changed: &[RelPath],
    since: Option<Timestamp>,
) -> Result<Option<(RelPath, Coverage)>, String> {
    let (dir, runs) =
        (workspace.root().join(&suite.dir), workspace.checkout.store.journalled_runs());
    let runs: Vec<_> = runs.filter(|(_, run)| run.suite == suite.name).collect();
    let named = runs.last().map(|(_, run)| named_by(&run.command, &dir)).unwrap_or_default();
    let candidates = coverage::find(&dir).into_iter().take(1).chain(named);
    let Some(file) = candidates.max_by_key(|file| modified(file)) else { return Ok(None) };
    let (name, written) = (workspace.relative(&file).unwrap_or_default(), modified(&file));
    let tree = workspace.tree();
    if let Some(newer) = changed.iter().find(|it| files::is_code(it) && tree.modified(it) > written)
    {
        if written.map(|it| it + CLOCK_TICK) < since {
            return Ok(None);
        }
        return Err(format!("{name} is stale, as {} changed after it", text::one_line(newer, 200)));
    }
    // The run that wrote it is the first to be recorded afterwards.
    let writer = runs.iter().find(|(recorded, _)| Some(*recorded) >= written);
    if writer.is_some_and(|(_, run)| run.caveat.is_some()) {
        return Err(format!("{name} is not from a full run"));
    }
    coverage::read(&file).map(|it| Some((name, it))).map_err(|error| format!("{error:#}"))
}

/// The coverage files among a command's words, as in `--cov-report=lcov:out/lines.info`.
fn named_by(command: &str, dir: &Path) -> Vec<PathBuf> {
    let words = command.split([' ', '=', ':', '"', '\'']).filter(|word| !files::is_code(word));
    let files = words.map(|word| dir.join(word)).filter(|file| file.is_file());
    files.filter(|file| coverage::read(file).is_ok()).collect()
}

fn modified(file: &Path) -> Option<Timestamp> {
    Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()
}
