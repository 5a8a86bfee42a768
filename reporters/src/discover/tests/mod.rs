mod cargo;
mod ecosystems;
mod monorepos;
mod native;

use std::fs;

use greenlatch_model::globs::Globs;
use tempfile::TempDir;

use super::*;

const PYTEST: &str = "def test_adds():\n    assert 1 + 1 == 2\n";
const RUST_TEST: &str = "#[test]\nfn adds() {}\n";
const JEST: &str = r#"{"scripts": {"test": "jest"}}"#;

type Files<'a> = &'a [(&'a str, &'a str)];

fn project(files: Files) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

/// The suites' commands, as typed at the root. The quick and the thorough look must agree.
#[track_caller]
fn commands(files: Files) -> Vec<String> {
    let root = project(files);
    let found = suites(root.path());
    assert_eq!(found, for_init(root.path()).suites, "{files:?}");
    found.iter().map(Suite::command_from_root).collect()
}

/// The names of the suites that a change to `path` concerns.
fn demanded<'a>(suites: &'a [Suite], path: &str) -> Vec<&'a str> {
    let concerned = suites.iter().filter(|suite| Globs::new(&suite.paths).matches(path));
    concerned.map(|suite| suite.name.as_str()).collect()
}
