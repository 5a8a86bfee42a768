//! Which of a branch's added lines its tests ran.

use greenlatch_evidence::git;
use greenlatch_model::RelPath;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKind;
use greenlatch_model::verdict::SuiteVerdict;
use greenlatch_rules::ChangedSuite;

use crate::blame;
use crate::moved::new_lines;
use crate::workspace::Workspace;

/// The source files to which a branch adds lines.
#[derive(Default)]
pub struct Coverage {
    /// Those that were measured, each with the added lines that no test ran.
    pub measured: Vec<(RelPath, Vec<u32>)>,
    /// The others.
    pub unmeasured: Vec<RelPath>,
    /// Clauses on why coverage could not be used.
    pub unusable: Vec<String>,
}

pub(super) fn of(
    workspace: &Workspace,
    verdicts: &[SuiteVerdict],
    changes: &[FileChange],
) -> Coverage {
    let (root, kinds) = (workspace.root(), &workspace.checkout.kinds);
    let is_source = |it: &&FileChange| {
        it.after.is_some() && kinds.of(&it.path) == FileKind::Source && !kinds.is_exempt(&it.path)
    };
    let sources: Vec<_> = changes.iter().filter(is_source).collect();
    let has_run = workspace.suites().iter().zip(verdicts).filter(|(_, it)| it.ran_in_full);
    let suites = has_run.map(|(suite, _)| {
        let inputs = changes.iter().filter(|it| workspace.is_input(suite, &it.path));
        let changed = inputs.map(|it| RelPath::new(&it.path)).collect();
        ChangedSuite { suite: suite.clone(), changed }
    });
    let mut found = blame::uncovered(workspace, &Vec::from_iter(suites), None, || changes);

    // A checkout gives a committed file of coverage the time of a fresh one.
    let mut reports: Vec<_> = found.measured.iter().map(|(_, report)| report.clone()).collect();
    reports.dedup();
    reports.retain(|report| {
        let committed = git::content(root, "HEAD", report);
        committed.is_some() && committed == std::fs::read(root.join(report)).ok()
    });
    found.measured.retain(|(_, report)| !reports.contains(report));
    let committed = reports.iter().map(|it| format!("{it} is as it was committed"));
    found.unchecked.extend(committed);

    let mut coverage = Coverage { unusable: found.unchecked, ..Coverage::default() };
    for source in sources.into_iter().filter(|it| !new_lines(it, changes).is_empty()) {
        let path = RelPath::new(&source.path);
        if found.measured.iter().any(|(measured, _)| *measured == path) {
            let lines = found.lines.iter().find(|(file, _)| *file == path);
            coverage.measured.push((path, lines.map(|it| it.1.clone()).unwrap_or_default()));
        } else {
            coverage.unmeasured.push(path);
        }
    }
    coverage
}
