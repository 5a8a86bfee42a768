//! Shell scripts that are tested with Bats, which has no manifest.

use super::{Discovery, Ecosystem, Part};
use crate::folder::Folder;
use crate::runners::{Clues, bats};

pub(super) fn detect(folder: &Folder, discovery: &mut Discovery) {
    let is_run_by_script = || {
        let manifest = serde_json::from_str(&folder.read("package.json"));
        let manifest: serde_json::Value = manifest.unwrap_or_default();
        manifest["scripts"]["test"].as_str().is_some_and(|script| script.contains("bats"))
    };
    if !folder.dir.is_empty() {
        return;
    }
    let clues = Clues { folder, manifests: "", tests: &[], launcher: "" };
    if let Some(suite) = (bats::RUNNER.discover)(&clues).filter(|_| !is_run_by_script()) {
        let mut part = Part::new(Ecosystem::Other, folder, "").with_suite(suite);
        // A script can start any program of the project.
        part.used_paths.push("*".to_owned());
        discovery.parts.push(part);
    }
}
