//! A crate from outside the workspace, with a feature that only some members switch on.

use super::start;
use crate::support::Project;

fn manifest(name: &str, more: &str) -> String {
    format!("[package]\nname = '{name}'\nedition = '2021'\n[lib]\ndoctest = false\n{more}")
}

#[test]
fn a_pass_of_the_changed_package_counts_only_if_it_was_built_as_among_all() {
    for (features, is_alike) in [("['sorted']", false), ("[]", true)] {
        let uses = |features| {
            format!("[dependencies]\nmap = {{ path = '../../map', features = {features} }}\n")
        };
        let old = "#[test] fn old() { assert!(map::size() > 0); }\n";
        let project = Project::with(&[
            ("../map/Cargo.toml", &manifest("map", "[features]\nsorted = []\n")),
            ("../map/src/lib.rs", "pub fn size() -> u8 { 1 + cfg!(feature = \"sorted\") as u8 }\n"),
            ("Cargo.toml", "[workspace]\nmembers = ['a', 'b']\nresolver = '2'\n"),
            ("a/Cargo.toml", &manifest("a", &uses("[]"))),
            ("b/Cargo.toml", &manifest("b", &uses(features))),
            ("a/src/lib.rs", old),
            ("b/src/lib.rs", old),
        ]);
        let agent = start(&project, "cargo test --workspace");
        let more = format!("{old}#[test] fn new() {{ assert_eq!(map::size(), 1); }}\n");
        let stop = agent.adds(&[("a/src/lib.rs", &more)], "cargo test -p a");
        if is_alike {
            stop.is_silent();
        } else {
            stop.refuses("without the feature `sorted` of `map`").says("`cargo test --workspace`");
            agent.bash("cargo test --workspace");
            project.is("red");
        }
    }
}
