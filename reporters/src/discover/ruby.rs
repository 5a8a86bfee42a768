//! Ruby projects.

use super::{Discovery, Ecosystem, Part};
use crate::folder::Folder;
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
    if !part.suites.is_empty() {
        discovery.parts.push(part);
    }
}
