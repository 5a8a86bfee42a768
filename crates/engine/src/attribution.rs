//! Which suite a report belongs to, where no command tells.

use std::collections::BTreeSet;
use std::path::Path;

use greenlatch_evidence::root;
use greenlatch_model::config::Suite;
use greenlatch_model::globs::is_within;
use greenlatch_model::report::Report;

use crate::workspace::Workspace;

/// The suites that may have written `report`. `places` are its files and the present folder.
pub fn candidates<'w>(
    workspace: &'w Workspace,
    report: &Report,
    places: &[&Path],
) -> Vec<&'w Suite> {
    if workspace.known_suites().is_empty() {
        return workspace.suites().iter().collect();
    }
    let mut suites = match report.format.as_str() {
        "" => workspace.suites().iter().collect(),
        format => workspace.project().suites_for_format(format),
    };
    if suites.len() > 1 {
        let modules = report.tests.iter().take(1000).map(|test| test.module.as_str());
        let modules: BTreeSet<_> = modules.filter(|module| !module.is_empty()).collect();
        let depth_of_tests = |suite: &Suite| {
            let dir = workspace.root().join(&suite.dir);
            let is_its_file = |module: &&str| {
                let as_python = format!("{}.py", module.replace('.', "/"));
                [module, as_python.as_str()].iter().any(|name| {
                    let path = root::resolve(&dir.join(name));
                    path.is_file() && path.starts_with(root::resolve(&dir))
                })
            };
            modules.iter().take(20).any(is_its_file).then(|| depth(suite))
        };
        keep_best(&mut suites, depth_of_tests);
    }
    for place in places.iter().filter_map(|place| workspace.relative(place)) {
        keep_best(&mut suites, |suite| {
            (suite.dir != "." && is_within(&place, &suite.dir)).then(|| depth(suite))
        });
    }
    suites
}

fn depth(suite: &Suite) -> usize {
    suite.dir.split('/').filter(|part| *part != ".").count()
}

/// Keeps the suites that fit best, or all if none fits.
fn keep_best(suites: &mut Vec<&Suite>, fit: impl Fn(&Suite) -> Option<usize>) {
    let best = suites.iter().map(|suite| fit(suite)).max().flatten();
    suites.retain(|suite| fit(suite) == best);
}
