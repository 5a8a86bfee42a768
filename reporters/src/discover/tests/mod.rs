mod cargo;
mod checks;
mod ecosystems;
mod inputs;
mod monorepos;
mod native;
mod own_command;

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
    let [quick, thorough] = [suites(root.path()), for_init(root.path()).suites].map(|found| {
        // Which name a bare Python has is this machine's affair.
        let typed = found.iter().map(Suite::command_from_root);
        typed.map(|it| it.replace("python3 -m pytest", "python -m pytest")).collect::<Vec<_>>()
    });
    assert_eq!(quick, thorough, "{files:?}");
    quick
}

/// The names of the suites that a change to `path` concerns.
fn demanded<'a>(suites: &'a [Suite], path: &str) -> Vec<&'a str> {
    let concerned =
        suites.iter().filter(|suite| suite.needed_at == NeededAt::Stop && suite.depends_on(path));
    concerned.map(|suite| suite.name.as_str()).collect()
}
