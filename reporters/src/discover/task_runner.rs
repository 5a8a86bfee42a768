//! The last resort of `init`: a `test` target in a Makefile or a justfile.

use greenlatch_model::config::Suite;

use super::{Discovery, Ecosystem, Part};
use crate::folder::Folder;

pub(super) fn detect(root: &Folder, discovery: &mut Discovery) {
    let has_target = |file: &str| {
        let recipes = root.read_all(|name| name.eq_ignore_ascii_case(file));
        let mut targets = recipes.lines().filter_map(|line| line.split_once(':'));
        targets.any(|(target, rest)| target.trim_end() == "test" && !rest.starts_with('='))
    };
    let tools = [("justfile", "just"), ("Makefile", "make")];
    let Some((_, tool)) = tools.into_iter().find(|(file, _)| has_target(file)) else { return };
    let suite = Suite::new(tool, format!("{tool} test"));
    discovery.note(format!(
        "If greenlatch does not recognise what `{tool} test` prints, give the suite a `report` \
        glob of JUnit files, or `format = \"exit-code\"`."
    ));
    discovery.parts.push(Part::new(Ecosystem::Other, root, "").with_suite(suite));
}
