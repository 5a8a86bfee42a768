//! Whether a suite's runner is known to look for a test, without a run on the present content that
//! names it: by the command and the config, or by an earlier run under the same ones.

use greenlatch_evidence::ledger::Shown;
use greenlatch_evidence::store;
use greenlatch_model::config::Suite;
use greenlatch_model::syntax::DueTest;
use greenlatch_reporters::Sought;

use super::names::Names;
use crate::workspace::Workspace;

/// A key of all that tells the suite's runners which tests to look for.
fn setup(workspace: &Workspace, suite: &Suite) -> String {
    let (checkout, tree) = (&workspace.checkout, workspace.tree());
    let configs =
        tree.paths().filter(|it| checkout.kinds.is_runner_config(it) && suite.depends_on(it));
    let keys =
        configs.map(|it| format!("{it} {}", store::key(&checkout.text(&it).unwrap_or_default())));
    store::key(&format!("{} {} {}", suite.dir, suite.command, keys.collect::<String>()))
}

/// For when a full run that names its passes is on record, so that it need not be asked for again.
pub fn keep(workspace: &Workspace, suite: &Suite) {
    let fingerprint = workspace.fingerprint(suite);
    if let Err(fault) =
        workspace.checkout.keep_collected(suite, &fingerprint, || setup(workspace, suite))
    {
        tracing::debug!(%fault, "the collected tests were not kept");
    }
}

/// Those of the tests, which come file by file, that the suite's runner may pass over.
pub fn in_doubt(workspace: &Workspace, suite: &Suite, tests: &[DueTest]) -> Vec<DueTest> {
    let of_file = |tests| {
        let sought = workspace.project().sought(suite, tests).unwrap_or_default();
        sought.into_iter().zip(tests).filter(|(sought, _)| *sought != Sought::Surely)
    };
    let mut unsure: Vec<_> = tests.chunk_by(|a, b| a.file == b.file).flat_map(of_file).collect();
    let recall = |_| workspace.checkout.collected(suite, || setup(workspace, suite));
    let earlier: Option<Shown> = unsure.first().and_then(recall);
    let names = Names::of(earlier.iter());
    unsure.retain(|(sought, test)| {
        let is_file_known = *sought == Sought::IfItsFileIs && names.has_file_of(test) == Some(true);
        !is_file_known && names.find(test).is_empty()
    });
    unsure.into_iter().map(|(_, test)| test.clone()).collect()
}
