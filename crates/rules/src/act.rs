//! A tool call, as the rules see it.

use std::path::Path;

use greenlatch_model::command::Command;
use greenlatch_model::event::{Delegation, FileChange, TodoUpdate};
use greenlatch_model::syntax::{AwaitedChange, NewBehaviour, TestChange, TestDefinition};

/// What a tool call does in one project.
#[derive(Clone, Copy)]
pub enum Act<'a> {
    /// Writes these files.
    Edit(&'a [&'a dyn EditedFile]),
    /// Writes a file that belongs to no project.
    EditElsewhere(&'a Path),
    /// Runs a command line.
    Shell(&'a Command),
    /// Changes the plan.
    Todos(&'a TodoUpdate),
    /// Starts a subagent.
    Delegate(&'a Delegation),
    /// Searches the tree.
    Search,
    /// Fetches documentation.
    FetchDocs,
    /// May do anything.
    Unknown,
}

/// One file of an edit, before and after.
pub trait EditedFile {
    /// Its path from the root.
    fn path(&self) -> &str;
    /// Its texts; `None` if the edit would not apply.
    fn change(&self) -> Option<&FileChange>;
    /// Whether no file has that path yet. The target of a move is new, and has an earlier text.
    fn is_new(&self) -> bool;
    /// Whether we have a grammar for its language.
    fn has_grammar(&self) -> bool;
    /// What the edit makes the code do that it did not at its last green.
    fn new_behaviour(&self) -> Vec<NewBehaviour>;
    /// A test that is new since the last green, if the edit may be what it waits for. Only files
    /// that `is_in_suite` takes are searched.
    fn awaited_change(&self, is_in_suite: &dyn Fn(&str) -> bool) -> Option<AwaitedChange>;
    /// The tests that the edit adds.
    fn added_tests(&self) -> Vec<TestDefinition>;
    /// The names of those of these tests that check only functions which the project lacks so far.
    fn ahead_of_the_code(&self, tests: &[TestDefinition]) -> Vec<String>;
    /// How the edit makes tests prove less.
    fn weakenings(&self) -> Vec<TestChange>;
    /// The same for the edit together with the turn's earlier changes, if those reach this file.
    fn weakenings_since_baseline(&self) -> Option<Vec<TestChange>>;
    /// Whether it changes nothing but tests.
    fn touches_only_tests(&self) -> bool;
}
