//! Facts about code that the syntax crate finds and the rules use.

use serde::{Deserialize, Serialize};

/// A test as its source defines it. A parametrised test is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestDefinition {
    /// Its leaf name, as the runner reports it before any parameters.
    pub name: String,
    /// The modules, classes or `describe` blocks around it, outermost first.
    pub groups: Vec<String>,
    /// Its first line, from 1.
    pub line: u32,
}

/// Something that an edit makes the code do that it did not do before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NewBehaviour {
    /// The line in the edited file, from 1.
    pub line: u32,
    /// What is new, in a few words: "a new branch", "the literal `42`".
    pub what: String,
}

/// A remark about one place in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// The path from the project's root.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The test's leaf name, where the remark is about one.
    pub test: Option<String>,
    /// What happened, as a clause without the line: "`test_add` is now skipped".
    pub what: String,
    /// What to do about it, as a sentence.
    pub repair: String,
}

/// What became of a test that is no longer where it was, under the name it had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It lives on: renamed, moved, split or parametrised.
    Survives,
    /// It went together with the code that it tested.
    RemovedWithCode,
    /// It is gone, and its code is not.
    Removed,
}

/// How a set of changed files treats the tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestComparison {
    /// Changes that make the tests prove less.
    pub weakenings: Vec<Remark>,
    /// Changed expected values and snapshots.
    pub changed_expectations: Vec<Remark>,
    /// The tests that are no longer in their place, by leaf name.
    pub departed: Vec<(String, Fate)>,
    /// The tests that are new or whose bodies changed, with their files.
    pub new_or_changed: Vec<(String, TestDefinition)>,
    /// What could not be compared, as sentences that name the file.
    pub unchecked: Vec<String>,
}
