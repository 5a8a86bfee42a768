//! New tests in C++, Elixir, Dart and Zig. No run names them all, so the runner is asked instead.

use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::event::FileChange;
use greenlatch_model::gap::{Absence, Gap};
use greenlatch_model::syntax::{DueTest, Naming, TestDefinition};
use greenlatch_reporters::Unfound;
use greenlatch_syntax::code;

use super::Runs;
use super::suites::holds;
use super::unrun::is_apart;

const MAX_FILES: usize = 20;

/// One gap for each file whose new tests all of its suites pass over.
pub(super) fn of(runs: &Runs<'_>, changes: &[FileChange]) -> Vec<Gap> {
    let (workspace, project) = (runs.workspace, runs.workspace.project());
    let gap = |change: &FileChange| {
        let path = &change.path;
        let holds_it = |suite: &&Suite| holds(workspace, suite, path);
        let suites: Vec<_> = workspace.suites().iter().filter(holds_it).collect();
        let suite = suites.iter().find(|it| it.is_needed_at(NeededAt::Stop))?;
        let found = suites.iter().map(|suite| project.unfound_test(suite, change));
        let Unfound { name, line, is_conditional } = found.collect::<Option<Vec<_>>>()?.pop()?;
        let has_run_by_name = runs.iter().any(|(run, is_full)| !is_full && run.takes_whole(path));
        (!has_run_by_name && !runs.names(false).has_run(&name)).then_some(())?;
        let is_doubtful = is_conditional || is_apart(path, "");
        let test = DueTest {
            file: path.clone(),
            definition: TestDefinition { name, groups: Vec::new(), line },
            naming: Naming::Written,
            guard: None,
            is_shared: false,
            is_misplaced: false,
            is_new: true,
        };
        let cause = if is_doubtful { Absence::Unexplained } else { Absence::NotCollected };
        Some(Gap::Unrun { test, cause, next: workspace.command_of(suite) })
    };
    let has_new_test = |it: &&FileChange| !code::is_sample(&it.path) && Unfound::may_lie_in(it);
    changes.iter().filter(has_new_test).take(MAX_FILES).filter_map(gap).collect()
}
