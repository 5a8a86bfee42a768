//! What a language's file fills in, and all the names that it needs for that.

pub use super::shape::Shape::{self, *};
pub use crate::code::term::{Kind, Term};
pub use crate::code::vocabulary::{Meaning::*, Vocabulary, Word::*};
pub use Feature::*;

pub struct Language {
    pub extensions: &'static [&'static str],
    pub grammar: fn() -> tree_sitter::Language,
    /// The grammar's node kinds, where they differ from the common ones. White space parts them.
    pub shapes: &'static [(Shape, &'static str)],
    pub words: &'static Vocabulary,
    pub features: &'static [Feature],
    /// Rewrites the text for the parser, keeping every offset.
    pub mask: Option<fn(&str) -> String>,
    /// Respells what the grammar lacks, keeping every offset. It is tried on a file that does not
    /// parse, and may drop what does not run.
    pub respell: Option<fn(&str) -> String>,
    /// Beginnings of comments that a compiler or a runner reads.
    pub directives: &'static [&'static str],
    /// What stands before a variable that other code may change.
    pub lends: &'static [&'static str],
    /// Whether any comment in a file with this text may be code.
    pub compiles_comments: fn(&str) -> bool,
    /// Whether a function with this name and first line is for its own file or package alone.
    pub is_private: fn(&str, &str) -> bool,
    /// Whether a mark or a condition keeps code out of all but test builds.
    pub is_test_only: fn(&Term) -> bool,
    /// Whether a mark's arguments make it a skip.
    pub is_skip: fn(&Term) -> bool,
    /// Whether a class, function or assignment keeps the runner from finding tests by name.
    pub hides_tests: fn(&Term) -> bool,
    /// Whether a function that the runner passes over looks as if it was meant for a test.
    pub seems_a_test: fn(&Term) -> bool,
    /// The index of a line that may keep the whole file from running.
    pub skipping_line: fn(&str) -> Option<usize>,
    /// Whether the runner finds a test, given its file's stem and whether it is in a class.
    pub is_collected: fn(&str, bool) -> bool,
}

/// A rule that only some languages, or their test frameworks, have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    /// A function's last expression is its result.
    ReturnsTail,
    SemicolonDiscards,
    ExhaustiveMatch,
    /// A function or a class replaces an earlier one of its name, with no error.
    LastNameWins,
    /// A bare name can be a call.
    BareCalls,
    /// A call without a receiver may be of an inherited method.
    ImplicitSelf,
    /// A name that ends in `!` is a macro's.
    Macros,
    /// A variable such as `__all__` describes its module.
    DunderMetadata,
    Docstrings,
    /// A doc comment is an attribute, which tests and macros read.
    DocAttributes,
    /// An example's expected output is a comment.
    OutputComments,
    /// A doc comment's `@tags` are read like attributes.
    MarksInComments,
    /// Single and double quotes mean the same.
    EitherQuotes,
    /// They do where the string has no escape and no interpolation.
    EitherQuotesIfPlain,
    /// The habit is `assertEquals(expected, actual)`.
    ExpectedFirst,
    /// An assertion's message may come first, as in JUnit 4.
    MessageFirst,
    /// Each assertion has a twin ending in `f` that takes a format, as in testify.
    FormatTwins,
}

/// The defaults, of which a language replaces at least the extensions and the grammar.
pub const PLAIN: Language = Language {
    extensions: &[],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    shapes: &[],
    words: &crate::code::vocabulary::COMMON,
    features: &[],
    mask: None,
    respell: None,
    directives: &[],
    lends: &[],
    compiles_comments: |_| false,
    is_private: |_, heading| heading.trim_start().starts_with("private "),
    is_test_only: |_| false,
    is_skip: |_| false,
    hides_tests: |_| false,
    seems_a_test: |_| false,
    skipping_line: |_| None,
    is_collected: |_, _| true,
};

impl Language {
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }
}
