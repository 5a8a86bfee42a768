//! The readers against real runners' output, and against what can happen to it on the way.

mod consoles;
mod corpus;
mod documents;
mod limits;
mod properties;

use std::fs;
use std::path::{Path, PathBuf};

use greenlatch_model::report::{Outcome, Report, TestState};
use serde::Deserialize;

/// A capture, with the truth about its run.
#[derive(Deserialize)]
struct Case {
    #[serde(skip)]
    name: String,
    #[serde(skip)]
    bytes: Vec<u8>,
    format: String,
    input: String,
    exit_code: i32,
    green: bool,
    passed: Option<u64>,
    failed: Option<u64>,
    skipped: Option<u64>,
    failing: Vec<String>,
    note: String,
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

fn case(name: &str) -> Case {
    let folder = folder("corpus").join(name);
    let case: Case =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    Case { name: name.to_owned(), bytes: fs::read(folder.join(&case.input)).unwrap(), ..case }
}

fn cases() -> Vec<Case> {
    let root = folder("corpus");
    let runners = entries(&root).into_iter().filter(|path| path.is_dir());
    let name = |path: &Path| path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
    let cases: Vec<_> = runners.flat_map(|it| entries(&it)).map(|it| case(&name(&it))).collect();
    assert!(cases.len() >= 125, "the corpus is incomplete");
    cases
}

fn read(input: impl AsRef<[u8]>) -> Report {
    super::read(input.as_ref(), None)
}

/// Whether the report is green when a pipe has hidden the exit status.
fn is_green(report: &Report) -> bool {
    report.outcome(None) == Outcome::Passed
}

fn failing(report: &Report) -> Vec<&str> {
    let failed = report.tests.iter().filter(|test| test.state == TestState::Failed);
    let mut names: Vec<_> = failed.map(|test| &*test.name).collect();
    names.sort_unstable();
    names
}
