//! Parsing, and lowering to [`Term`]s.

mod assemble;
mod control;
mod literals;
mod lower;
mod parts;
mod term;

use std::borrow::Cow;

use greenlatch_model::files::SOURCE_LIMIT;
use greenlatch_model::text::without_bom;
use tree_sitter::{InputEdit, Parser, Point, Tree};

use super::languages::Language;
pub use literals::format_style;
pub use term::{Kind, Term};

/// A file that parsed.
pub struct Source {
    pub path: String,
    pub language: &'static Language,
    /// Its content with LF line ends and no byte-order mark.
    pub text: String,
    pub root: Term,
}

impl Source {
    /// `None` for an unknown language, a syntax error, or a file too large or too deeply nested.
    pub fn parse(path: &str, text: &str) -> Option<Self> {
        Self::parse_versions(path, [text]).map(|[source]| source)
    }

    /// Parses versions of one file in the same way, each from the tree of the one before.
    pub fn parse_versions<const N: usize>(path: &str, texts: [&str; N]) -> Option<[Self; N]> {
        let language = Language::of(path)?;
        let mut sources = Vec::new();
        for (text, tree) in syntax_trees(language, &texts)? {
            let root = lower::lower(language, &tree, &text)?;
            sources.push(Self { path: path.to_owned(), language, text, root });
        }
        sources.try_into().ok()
    }

    /// The term as it is written.
    pub fn quote(&self, term: &Term) -> &str {
        self.text.get(term.span.clone()).unwrap_or_default()
    }
}

/// The normalised text and the tree of each version, if all are free of errors.
pub fn syntax_trees(language: &Language, texts: &[&str]) -> Option<Vec<(String, Tree)>> {
    if texts.iter().any(|text| text.len() as u64 > SOURCE_LIMIT) {
        return None;
    }
    let texts: Vec<String> = texts.iter().map(|text| normalised(text)).collect();
    let mut parser = Parser::new();
    parser.set_language(&(language.grammar)()).ok()?;
    let masked = language
        .mask
        .and_then(|mask| parse_each(&mut parser, texts.iter().map(|text| Cow::Owned(mask(text)))));
    let trees = masked.or_else(|| parse_each(&mut parser, texts.iter().map(Cow::from)))?;
    Some(texts.into_iter().zip(trees).collect())
}

/// `text` with LF line ends, a final one too, and no byte-order mark.
pub fn normalised(text: &str) -> String {
    let mut text = without_bom(text).replace("\r\n", "\n");
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text
}

fn parse_each<'t>(
    parser: &mut Parser,
    texts: impl Iterator<Item = Cow<'t, str>>,
) -> Option<Vec<Tree>> {
    let mut trees: Vec<Tree> = Vec::new();
    let mut previous = Cow::from("");
    for text in texts {
        let edited = trees.last().cloned().map(|mut tree| {
            tree.edit(&difference(previous.as_bytes(), text.as_bytes()));
            tree
        });
        let tree = parser.parse(text.as_bytes(), edited.as_ref())?;
        if tree.root_node().has_error() {
            return None;
        }
        trees.push(tree);
        previous = text;
    }
    Some(trees)
}

/// The one replacement of whole lines that turns `old` into `new`.
fn difference(old: &[u8], new: &[u8]) -> InputEdit {
    let shared = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let start = memchr::memrchr(b'\n', &old[..shared]).map_or(0, |at| at + 1);
    let tails = old[start..].iter().rev().zip(new[start..].iter().rev());
    let shared = tails.take_while(|(a, b)| a == b).count();
    let kept = memchr::memchr(b'\n', &old[old.len() - shared..]).map_or(0, |at| shared - at - 1);
    let point = |text: &[u8]| Point {
        row: memchr::memchr_iter(b'\n', text).count(),
        column: text.len() - memchr::memrchr(b'\n', text).map_or(0, |at| at + 1),
    };
    InputEdit {
        start_byte: start,
        old_end_byte: old.len() - kept,
        new_end_byte: new.len() - kept,
        start_position: point(&old[..start]),
        old_end_position: point(&old[..old.len() - kept]),
        new_end_position: point(&new[..new.len() - kept]),
    }
}
