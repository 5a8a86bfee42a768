//! Whether the suites and the `paths` in the config still fit the project.

use greenlatch_model::files::{FileKind, FileKinds};
use greenlatch_model::gap::{Gap, GlobOwner};
use greenlatch_model::globs::Globs;
use greenlatch_reporters::discover;

use super::{Findings, test_files};
use crate::gaps::{globs, suites};
use crate::workspace::Workspace;

pub fn check(workspace: &Workspace, findings: &mut Findings) {
    let (root, config) = (workspace.root(), &workspace.config);
    let mut files = globs::listed(root).unwrap_or_else(|| workspace.tree().paths().collect());
    test_files::check(workspace, &files, findings);
    let of_suites = config.suites.iter().map(|it| (GlobOwner::Suite(it.name.clone()), &it.paths));
    let of_rules =
        config.house_rules.iter().map(|it| (GlobOwner::HouseRule(it.reason.clone()), &it.paths));
    let of_linters =
        config.linters.iter().map(|it| (GlobOwner::Linter(it.command.clone()), &it.paths));
    let lists = of_suites
        .chain(of_rules)
        .chain(of_linters)
        .chain([(GlobOwner::Terms, &config.terms.paths)]);
    for (owner, paths) in lists {
        let matches = |glob: &Globs| files.iter().any(|path| glob.matches(path));
        let (dead, are_all) = globs::dead(root, paths, &matches);
        // A rule may be there for files to come.
        let is_grave = are_all && matches!(owner, GlobOwner::Suite(_));
        for glob in dead {
            tell(
                &Gap::DeadGlob { owner: owner.clone(), glob: glob.clone(), due: None },
                is_grave,
                findings,
            );
        }
    }
    if config.suites.is_empty() {
        return;
    }
    let (layout, kinds) = (discover::thorough_layout(root), FileKinds::new(&config.files));
    files.retain(|path| !kinds.is_inert(path));
    for (suite, _) in suites::unknown(&layout, &workspace.test_suites(), &files) {
        tell(
            &Gap::Package { command: suite.command_from_root(), needs_run: false },
            false,
            findings,
        );
    }
    files.retain(|path| kinds.of(path) == FileKind::Source);
    for (suite, dir, _) in suites::left_out(&layout, &config.suites, &files) {
        let gap = Gap::Dependency { suite: suite.name.clone(), dir: dir.clone(), due: None };
        tell(&gap, suite.paths.first().is_some_and(|first| first == "**"), findings);
    }
}

fn tell(gap: &Gap, is_grave: bool, findings: &mut Findings) {
    let (mut text, setting) = (gap.to_string(), gap.setting().unwrap_or_default());
    text[..1].make_ascii_uppercase();
    match is_grave {
        true => findings.problem(&format!("{text}."), &format!("{setting}.")),
        false => findings.note(&format!("{text}; {setting}.")),
    }
}
