//! Go modules. `./...` stops at a nested module, so each is a suite of its own.

use greenlatch_model::config::Suite;

use super::folder::{Folder, Search};
use super::{Ecosystem, Part, Survey};

pub(super) fn detect(folder: &Folder, survey: &mut Survey) {
    if !folder.has("go.mod") {
        return;
    }
    let manifest = folder.read("go.mod");
    let mut part = Part::new(Ecosystem::Go, folder, &manifest);
    let module = manifest.lines().find_map(|line| line.trim().strip_prefix("module"));
    let module = module.and_then(|rest| rest.split_whitespace().next());
    part.name = module.map(|name| name.trim_matches('"').to_owned());
    if folder.root().join("go.work").exists() {
        // In a workspace, a module can import any other without requiring it.
        part.used_paths.push("*".to_owned());
    }
    let tests = folder.search(|inner| !inner.has("go.mod"), |_, name| name.ends_with("_test.go"));
    if tests != Search::Absent {
        survey.parts.push(part.with_suite(Suite::new("go", "go test ./...")));
    }
}
