//! Ruby projects.

use greenlatch_model::config::Suite;

use super::{Discovery, Ecosystem, Part};
use crate::folder::{Folder, Search};
use crate::runners::Clues;

pub(super) fn detect(folder: &Folder, discovery: &mut Discovery) {
    let is_manifest = |name: &str| {
        matches!(name, "Gemfile" | "Rakefile" | ".rspec") || name.ends_with(".gemspec")
    };
    let is_bare_root = folder.dir.is_empty() && discovery.parts.is_empty();
    if !(is_bare_root || folder.files().any(is_manifest)) {
        return;
    }
    let manifests = &folder.read_all(is_manifest);
    let launcher = if folder.has("Gemfile") { "bundle exec " } else { "" };
    let mut part = Part::new(Ecosystem::Ruby, folder, manifests);
    part.suites.extend(Clues { folder, manifests, tests: &[], launcher }.suites("rb"));
    if part.suites.len() > 1 && !has_own_minitests(folder) {
        part.suites.retain(|suite| suite.name != "minitest");
    }
    // Only the default task runs the features as well.
    if folder.has("features") && folder.read("Rakefile").contains("Cucumber") {
        part.suites = vec![Suite::new("rake", format!("{launcher}rake"))];
    }
    if !part.suites.is_empty() {
        discovery.parts.push(part);
    }
}

/// An application that uses RSpec may keep in `test` what Rails generated, or a file that only
/// sends `rails test` on to RSpec.
fn has_own_minitests(folder: &Folder) -> bool {
    let holds_a_test = |inner: &Folder, name: &str| {
        let text = if name.ends_with(".rb") { inner.read(name) } else { String::new() };
        let starts =
            |line: &str| ["test ", "def test_", "it "].iter().any(|it| line.starts_with(it));
        text.lines().map(str::trim_start).any(starts) && !text.to_lowercase().contains("rspec")
    };
    folder.child("test").search(|_| true, holds_a_test) != Search::Absent
}
