//! The names and places of tests, of their samples and of throw-away scripts.

use super::{extension, folders, is_code, name};

pub(super) fn is_test(path: &str) -> bool {
    let name = name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let snake = [
        "_test",
        "_tests",
        "_spec",
        ".test",
        ".spec",
        ".cy",
        ".e2e-spec",
        "-test",
        "-tests",
        "_unittest",
    ];
    let by_class = ["java", "kt", "scala", "groovy", "cs", "fs", "php", "swift"];
    let is_test_class = ["Test", "Tests", "Spec", "IT"].iter().any(|ending| stem.ends_with(ending))
        && by_class.contains(&extension(path).as_str());
    let has_affix = stem.starts_with("test_") || snake.iter().any(|ending| stem.ends_with(ending));
    let is_of_cpp =
        ["Test.cpp", "Tests.cpp", "Test.cc"].iter().any(|ending| name.ends_with(ending));
    let named_as_test =
        has_affix || is_of_cpp || is_test_class || matches!(stem, "test" | "tests" | "conftest");
    (named_as_test && is_code(path)) || is_snapshot(path) || folders(path).any(is_test_folder_name)
}

pub(super) fn is_test_folder_name(folder: &str) -> bool {
    matches!(
        folder,
        "test"
            | "tests"
            | "Test"
            | "Tests"
            | "spec"
            | "__tests__"
            | "__mocks__"
            | "__fixtures__"
            | "testdata"
            | "e2e"
            | "unittests"
            | "integration_test"
    ) || [".Tests", ".Test", ".UnitTests"].iter().any(|ending| folder.ends_with(ending))
}

/// Whether the file is a stored expectation that a runner writes.
pub fn is_snapshot(path: &str) -> bool {
    matches!(extension(path).as_str(), "snap" | "ambr" | "pending-snap" | "snapshot")
        || path.ends_with(".snap.new")
        || folders(path).any(|folder| matches!(folder, "__snapshots__" | "tap-snapshots"))
}

/// Whether the file lies where tests keep what they read.
pub fn is_among_samples(path: &str) -> bool {
    const ANYWHERE: [&str; 4] = ["fixtures", "__fixtures__", "testdata", "test_data"];
    const AMONG_TESTS: [&str; 6] = ["data", "samples", "resources", "golden", "expected", "assets"];
    let mut below_tests = folders(path).skip_while(|folder| !is_test_folder_name(folder));
    folders(path).any(|folder| ANYWHERE.contains(&folder))
        || below_tests.any(|folder| AMONG_TESTS.contains(&folder))
}

/// Whether the path is one that a throw-away script gets, like `repro.py` or `tmp/a.js`.
pub fn is_named_as_scratch(path: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "scratch", "tmp", "temp", "repro", "reproduce", "reproduction", "debug", "dbg", "try",
        "probe", "check", "verify", "bench", "benchmark", "demo", "experiment", "poc",
    ];
    match path.split_once('/') {
        Some(("tools" | "cmd", rest)) => {
            is_named_as_scratch(rest.split('/').next().unwrap_or(rest))
        }
        Some((top, _)) => ["scratch", "tmp"].contains(&top.trim_start_matches(['.', '_'])),
        None => {
            let first = path.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
            first.is_some_and(|word| WORDS.contains(&&*word.to_lowercase()))
        }
    }
}
