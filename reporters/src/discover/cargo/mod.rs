//! Cargo packages and workspaces.

mod affected;
mod doctests;
mod features;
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
/// A bare `cargo test` would leave out a member that the package gains, or that `default-members` loses.
const COMMAND: &str = "cargo test --workspace";

/// The packages that a bare `cargo test` runs in `dir`; `None` if that is the whole workspace.
pub fn packages_selected_by_default(dir: &Path) -> Option<Vec<String>> {
    let (workspace, nearest) = Workspace::around(dir)?;
    workspace.default_selection(&nearest)
}

/// Whether the workspace around `dir` has a target of this kind, `example` or `bench`.
pub fn has_targets(dir: &Path, kind: &str) -> bool {
    let folder = if kind == "bench" { "benches" } else { "examples" };
    Workspace::around(dir).is_some_and(|(workspace, _)| {
        let mut members = workspace.members.iter();
        members.any(|it| it.table.contains_key(kind) || it.dir.join(folder).is_dir())
    })
}

/// Whether a package of the workspace around `dir` has a feature that is off by default.
pub fn has_optional_features(dir: &Path) -> bool {
    let has_one = |member: &workspace::Manifest| {
        let default = member.get("features", "default").and_then(|it| it.as_array());
        let is_off = |name: &String| {
            name != "default" && !default.into_iter().flatten().any(|it| it.as_str() == Some(name))
        };
        let entries =
            |key| member.table.get(key).and_then(|it| it.as_table()).into_iter().flatten();
        entries("features").any(|(name, _)| is_off(name))
            || entries("dependencies")
                .any(|(name, it)| it.get("optional").is_some() && is_off(name))
    };
    Workspace::around(dir).is_some_and(|(workspace, _)| workspace.members.iter().any(has_one))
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
        discovery.parts.push(part.with_suite(Suite::new("cargo", COMMAND)));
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
        discovery.parts.push(part.with_suite(Suite::new("cargo", COMMAND)));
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
