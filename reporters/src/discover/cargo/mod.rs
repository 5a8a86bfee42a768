//! Cargo packages and workspaces.

mod affected;
mod doctests;
mod workspace;

use std::path::Path;

use greenlatch_model::config::Suite;

pub use affected::{affected_packages, packages_by_change};
pub use doctests::has_doctests;

use super::{Discovery, Ecosystem, Part, mentions};
use crate::folder::{Folder, Search};
use workspace::Workspace;

/// How many source files are read in search of a test before one is assumed.
const READ_LIMIT: usize = 40;

/// The packages that a bare `cargo test` runs in `dir`; `None` if that is the whole workspace.
pub fn packages_selected_by_default(dir: &Path) -> Option<Vec<String>> {
    let (workspace, nearest) = Workspace::around(dir)?;
    workspace.default_selection(&nearest)
}

pub(super) fn detect(folder: &Folder, discovery: &mut Discovery) {
    if !folder.has("Cargo.toml") || discovery.is_claimed(Ecosystem::Cargo, &folder.dir) {
        return;
    }
    let top = folder.path("");
    let text = folder.read("Cargo.toml");
    let mut part = Part::new(Ecosystem::Cargo, folder, "");
    part.used_paths.extend(mentions::paths(&folder.dir, &text));
    let Some(workspace) = Workspace::at(&top) else {
        // Cargo will say what is wrong, and until then the project is not green.
        discovery.claim(Ecosystem::Cargo, &folder.dir);
        discovery.parts.push(part.with_suite(Suite::new("cargo", "cargo test --workspace")));
        return;
    };
    let dirs: Vec<_> = (workspace.members.iter())
        .filter_map(|member| Some((mentions::from_root(folder.root(), &member.dir)?, member)))
        .collect();
    for (dir, member) in dirs.iter().filter(|(dir, _)| *dir != folder.dir) {
        discovery.claim(Ecosystem::Cargo, dir);
        part.used_paths.push(format!("{dir}/Cargo.toml"));
        let outside = member.path_dependencies();
        part.used_paths.extend(outside.filter_map(|path| mentions::resolve(dir, path)));
    }
    let has_tests = workspace.members.iter().any(|member| member.table.contains_key("test"))
        || dirs.iter().any(|(dir, _)| has_tests(&Folder::open(folder.root(), dir)));
    if has_tests || dirs.len() < workspace.members.len() {
        let is_whole = workspace.default_selection(&top).is_none();
        let command = if is_whole { "cargo test" } else { "cargo test --workspace" };
        discovery.parts.push(part.with_suite(Suite::new("cargo", command)));
    }
}

fn has_tests(package: &Folder) -> bool {
    const SIGNS: [&str; 5] = ["test]", "::test(", "cfg(test)", "#[test_case", "doc = include_str!"];
    let mut read = 0;
    let holds_a_test = |folder: &Folder, name: &str| {
        if !name.ends_with(".rs") {
            return false;
        }
        read += 1;
        if read > READ_LIMIT || package.relative(&folder.dir) == "tests" {
            return true;
        }
        let text = folder.read(name);
        SIGNS.iter().any(|sign| text.contains(sign))
            || (name != "main.rs" && doctests::in_source(&text))
    };
    package.search(|inner| !inner.has("Cargo.toml"), holds_a_test) != Search::Absent
}
