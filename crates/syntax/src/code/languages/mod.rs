//! What each language calls things. A language is one table and one entry in [`LANGUAGES`].

mod common;
mod csharp;
mod go;
mod java;
mod javascript;
mod php;
mod python;
mod ruby;
mod rust;
mod typescript;

use greenlatch_model::files::extension;

const LANGUAGES: &[&Language] = &[
    &csharp::CSHARP,
    &go::GO,
    &java::JAVA,
    &javascript::JAVASCRIPT,
    &php::PHP,
    &python::PYTHON,
    &ruby::RUBY,
    &rust::RUST,
    &typescript::TSX,
    &typescript::TYPESCRIPT,
];

/// A list of names.
pub type Words = &'static [&'static str];

/// One language's table.
pub struct Language {
    pub extensions: Words,
    pub grammar: fn() -> tree_sitter::Language,
    /// The grammar's node kinds, where they differ from the common ones.
    pub shapes: &'static [(Shape, Words)],
    /// Rewrites the text for the parser, keeping every offset.
    pub mask: Option<fn(&str) -> String>,
    /// A function's last expression is its result.
    pub returns_tail: bool,
    /// A bare name can be a call.
    pub calls_without_parentheses: bool,
    /// A doc comment's `@tags` are read like attributes.
    pub marks_in_comments: bool,
    /// Node kinds in which a trailing comma after a lone element makes a tuple.
    pub one_tuples: Words,
    /// Beginnings of comments that a compiler or a runner reads.
    pub directives: Words,
    pub tests: TestStyle,
}

/// How a language's frameworks spell tests. Marks are named by their last segment.
pub struct TestStyle {
    /// Attributes that make a function a test.
    pub marks: Words,
    /// Beginnings of names that make a function a test.
    pub prefixes: Words,
    /// Calls that define a test.
    pub calls: Words,
    /// Calls that define a group of tests.
    pub group_calls: Words,
    /// Attributes, modifiers and options that keep a test from counting.
    pub skip_marks: Words,
    /// Calls that skip the running test.
    pub skip_calls: Words,
    /// Attributes of which each is one row of a parametrised test.
    pub row_marks: Words,
    /// Attributes and modifiers that hold a table of rows, or name one.
    pub table_marks: Words,
}

/// How a grammar's node becomes a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Ignored,
    Comment,
    Import,
    /// A declaration of a type, of which only the names matter.
    Type,
    Name,
    Number,
    /// `true`, `false` or null.
    Constant,
    Text,
    /// A piece of a string, or a literal that is taken as written.
    Fragment,
    /// A wrapper that stands for its content.
    Through,
    /// A wrapper whose children belong to its parent.
    Splice,
    Block,
    List,
    Record,
    Pair,
    /// A name that is both key and value.
    Shorthand,
    /// A value, perhaps with a name.
    Argument,
    Member,
    Call,
    New,
    Operator,
    Index,
    /// A value tested against a pattern.
    Matches,
    Assign,
    If,
    Unless,
    /// `a if condition else b`.
    InfixIf,
    Switch,
    Case,
    Loop,
    Comprehension,
    Try,
    Catch,
    With,
    Return,
    Throw,
    Jump,
    Assert,
    Function,
    Parameter,
    Class,
    Mark,
    /// A JSX element.
    Element,
    /// JSX text, in which white space is layout.
    Prose,
    /// A macro's unparsed input.
    Tokens,
    Other,
}

impl Language {
    /// The language of the file at `path`.
    pub fn of(path: &str) -> Option<&'static Self> {
        let extension = extension(path);
        LANGUAGES.iter().copied().find(|language| language.extensions.contains(&&*extension))
    }

    /// The shape of the grammar's node kind.
    pub fn shape(&self, kind: &str) -> Shape {
        let listed = self.shapes.iter().chain(common::SHAPES).find(|row| row.1.contains(&kind));
        match listed {
            Some((shape, _)) => *shape,
            None if kind.ends_with("_type") || kind.ends_with("_modifier") => Shape::Ignored,
            None => Shape::Other,
        }
    }
}
