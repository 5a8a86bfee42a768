//! Facts about code: its tests, what an edit adds to it, and how a change treats the tests.
//!
//! Every language is lowered to one kind of tree, so the rules are written once. A file that is
//! too large or does not parse yields no finding.

mod additions;
mod behaviour;
mod bodies;
#[cfg(test)]
mod checks;
mod languages;
mod parse;
mod same;
mod settings;
mod term;
mod testing;
mod vocabulary;
mod weakening;

use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKinds;
use greenlatch_model::syntax::{NewBehaviour, TestChange, TestDefinition};

pub use additions::AddedImport;
pub use behaviour::Company;
pub use bodies::{BodyEdits, python_body_edits};
use languages::language_of;
pub use parse::Elsewhere;
use parse::Source;
pub use same::{same_but_for_comments, same_tree};
pub use settings::settings;
use vocabulary::Word;
pub use weakening::{compare as compare_tests, due_tests, is_sample, may_hold_tests, subjects};

/// Whether the file's language has a table.
pub fn is_supported(path: &str) -> bool {
    language_of(path).is_some()
}

/// The tests that the file defines; `None` if it can't be parsed.
pub fn tests_in(path: &str, text: &str) -> Option<Vec<TestDefinition>> {
    let source = Source::parse(path, text)?;
    Some(testing::tests(&source).into_iter().map(|test| test.definition).collect())
}

/// Whether a source file's text has more signs of inline tests than before. It is not parsed.
pub fn has_more_test_marks(change: &FileChange) -> bool {
    let Some(language) = language_of(&change.path) else { return false };
    let [before, after] = change.sides().map(|text| {
        let signs = language.words.spellings(Word::TestSign);
        signs.map(|sign| text.matches(sign).count()).sum::<usize>()
    });
    after > before
}

/// The line of the first `.only`, `fit`, `fdescribe` or `:focus` that narrows a run.
pub fn focused_test(path: &str, text: &str) -> Option<u32> {
    let words = language_of(path)?.words;
    let has_focus = words.spellings(Word::TestCall).next().is_some()
        && words.spellings(Word::Focus).any(|word| text.contains(word));
    let source = has_focus.then(|| Source::parse(path, text))??;
    testing::tests(&source).iter().filter_map(|test| test.context.focus).min()
}

/// One file, parsed before and after an edit.
pub struct Edit<'a> {
    change: &'a FileChange,
    before: Source,
    after: Source,
}

impl<'a> Edit<'a> {
    /// `None` for an unknown language, or if either version is too large or does not parse.
    pub fn parse(change: &'a FileChange) -> Option<Self> {
        let [before, after] = Source::parse_versions(&change.path, change.sides())?;
        Some(Self { change, before, after })
    }

    /// The tests that the edit adds. Renamed, moved and split ones are none.
    pub fn added_tests(&self, elsewhere: Elsewhere) -> Vec<TestDefinition> {
        testing::added_tests(&self.before, &self.after, elsewhere)
    }

    /// What the code outside the tests does now and did not do before, by line.
    pub fn new_behaviour(&self, company: Company, elsewhere: Elsewhere) -> Vec<NewBehaviour> {
        if self.is_to_test_file() {
            return Vec::new();
        }
        behaviour::new_behaviour([&self.before, &self.after], company, elsewhere)
    }

    /// The first thing that the code outside the tests may do differently, for where there is
    /// other evidence that it is meant to.
    pub fn possible_behaviour(&self) -> Option<NewBehaviour> {
        let versions = (!self.is_to_test_file()).then_some([&self.before, &self.after])?;
        behaviour::possible_behaviour(versions)
    }

    fn is_to_test_file(&self) -> bool {
        testing::is_test_path(&self.change.path) && !testing::tests(&self.after).is_empty()
    }

    /// Whether a test is gone that the edit has not just renamed.
    pub fn removes_a_test(&self) -> bool {
        !testing::added_tests(&self.after, &self.before, &Vec::new).is_empty()
    }

    /// Whether the edit is to a test file, or stays within a source file's inline tests.
    pub fn touches_only_tests(&self) -> bool {
        let path = &self.change.path;
        let [before, after] = [&self.before, &self.after].map(testing::without_tests);
        let has_tests = before != self.before.text || after != self.after.text;
        testing::is_test_path(path)
            || (has_tests && (before.trim() == after.trim() || same_tree(path, &before, &after)))
    }

    /// The weakenings that are certain from this edit alone.
    pub fn weakenings(&self, kinds: &FileKinds) -> Vec<TestChange> {
        weakening::of_edit(self.change, [&self.before, &self.after], kinds)
    }
}

/// For a source file with inline tests, its old code with its new tests.
pub fn with_old_source(change: &FileChange) -> Option<String> {
    let edit = Edit::parse(change).filter(|edit| !testing::test_items(&edit.after).is_empty())?;
    testing::splice_tests(&edit.before, &edit.after)
}
