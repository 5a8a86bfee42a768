//! PHP projects.

use serde_json::Value;

use super::{Discovery, Ecosystem, Part};
use crate::folder::{Folder, Search};
use crate::runners::{Clues, phpunit};

pub(super) fn detect(folder: &Folder, discovery: &mut Discovery) {
    if !(folder.has("composer.json") || folder.has_any(phpunit::RUNNER.configs.files)) {
        return;
    }
    let mut first = String::new();
    let is_test = |inner: &Folder, name: &str| {
        first = inner.join(name);
        name.ends_with("Test.php")
    };
    if folder.search(|inner| !inner.has("composer.json"), is_test) != Search::Found {
        return;
    }
    let text = folder.read("composer.json");
    let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
    let tests = &[(first, String::new())];
    let mut part = Part::new(Ecosystem::Php, folder, &text);
    part.suites.extend(
        Clues { folder, manifests: &text, tests, launcher: "vendor/bin/" }.suites("php").next(),
    );
    part.name = manifest["name"].as_str().map(str::to_owned);
    discovery.parts.push(part);
}
