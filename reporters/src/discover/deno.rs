//! Deno projects.

use super::{Discovery, Ecosystem, Part};
use crate::folder::{Folder, Search};
use crate::runners::picking::JAVASCRIPT;
use crate::runners::{Clues, deno};

pub(super) fn detect(folder: &Folder, discovery: &mut Discovery) {
    let is_project = folder.has_any(deno::MANIFESTS) || folder.has_any(&["deno.lock", "deps.ts"]);
    // A package for Node may have a `deno.json` just to be published.
    let has_script = || folder.read("package.json").contains("\"test\":");
    if !is_project || has_script() || discovery.is_claimed(Ecosystem::Node, &folder.dir) {
        return;
    }
    let mut test = String::new();
    let is_test = |inner: &Folder, name: &str| {
        let (stem, ending) = name.rsplit_once('.').unwrap_or_default();
        let is_named_so =
            stem.rsplit(['.', '_']).next() == Some("test") && JAVASCRIPT.contains(&ending);
        test = if is_named_so { inner.read(name) } else { String::new() };
        is_named_so
    };
    if folder.search(|_| true, is_test) != Search::Found {
        return;
    }
    let manifests = &folder.read_all(|name| deno::MANIFESTS.contains(&name));
    let clues = Clues { folder, manifests, tests: &[(String::new(), test)], launcher: "" };
    if let Some(suite) = (deno::RUNNER.discover)(&clues) {
        // `deno test` goes through all folders below.
        discovery.claim(Ecosystem::Node, &folder.dir);
        discovery.parts.push(Part::new(Ecosystem::Node, folder, manifests).with_suite(suite));
    }
}
