//! Parsing, and lowering to [`Term`]s.

mod assemble;
mod control;
mod literals;
mod lower;
mod parts;
mod reuse;

use greenlatch_model::files::SOURCE_LIMIT;
use greenlatch_model::text::without_bom;
use tree_sitter::{InputEdit, Parser, Point, Tree};

use super::languages::{Language, language_of};
use super::term::Term;
pub use literals::format_style;
use reuse::Lowered;

/// Gives `(path, text)` for the last green of edited files, and for neighbouring files. Of two
/// versions of a file, the earlier comes first. It is called only when there would otherwise be
/// something to report.
pub type Elsewhere<'e> = &'e dyn Fn() -> Vec<(String, String)>;

/// A file that parsed.
pub struct Source {
    pub path: String,
    pub language: &'static Language,
    /// Its content with LF line ends and no byte-order mark.
    pub text: String,
    pub root: Term,
    syntax: Syntax,
}

/// A grammar's tree, from which another version of the file parses much faster than from nothing.
pub struct Syntax {
    pub tree: Tree,
    /// What the parser was given, which may be masked.
    input: String,
}

impl Source {
    /// `None` for an unknown language, a syntax error, or a file too large or too deeply nested.
    pub fn parse(path: &str, text: &str) -> Option<Self> {
        Self::parse_versions(path, [text]).map(|[source]| source)
    }

    /// Parses versions of one file in the same way, each from the tree of the one before.
    pub fn parse_versions<const N: usize>(path: &str, texts: [&str; N]) -> Option<[Self; N]> {
        Self::parse_after(None, path, texts)
    }

    /// As [`Self::parse`], and faster where `path` is this file's own.
    pub fn parse_other(&self, path: &str, text: &str) -> Option<Self> {
        let own = (path == self.path).then_some(self);
        Self::parse_after(own, path, [text]).map(|[source]| source)
    }

    fn parse_after<const N: usize>(
        known: Option<&Self>,
        path: &str,
        texts: [&str; N],
    ) -> Option<[Self; N]> {
        let language = language_of(path)?;
        let mut sources: Vec<Self> = Vec::new();
        let syntax = known.map(|it| &it.syntax);
        let respelled = || masked_trees(language, Some(language.respell?), syntax, &texts);
        for (text, syntax) in syntax_trees(language, syntax, &texts).or_else(respelled)? {
            let earlier = sources.last().or(known).map(|it| Lowered::of(&it.root, &it.text));
            let root = lower::lower(language, &syntax.tree, &text, &earlier.unwrap_or_default())?;
            sources.push(Self { path: path.to_owned(), language, text, root, syntax });
        }
        sources.try_into().ok()
    }

    /// The term as it is written.
    pub fn quote(&self, term: &Term) -> &str {
        self.text.get(term.span.clone()).unwrap_or_default()
    }
}

/// The normalised text and the tree of each version, if all are free of errors.
pub fn syntax_trees(
    language: &Language,
    known: Option<&Syntax>,
    texts: &[&str],
) -> Option<Vec<(String, Syntax)>> {
    let masked = language.mask.and_then(|mask| masked_trees(language, Some(mask), known, texts));
    masked.or_else(|| masked_trees(language, None, known, texts))
}

fn masked_trees(
    language: &Language,
    mask: Option<fn(&str) -> String>,
    known: Option<&Syntax>,
    texts: &[&str],
) -> Option<Vec<(String, Syntax)>> {
    if texts.iter().any(|text| text.len() as u64 > SOURCE_LIMIT) {
        return None;
    }
    let texts: Vec<String> = texts.iter().map(|text| normalised(text)).collect();
    let mut parser = Parser::new();
    parser.set_language(&(language.grammar)()).ok()?;
    let inputs = texts.iter().map(|text| mask.map_or_else(|| text.clone(), |mask| mask(text)));
    let trees = parse_each(&mut parser, known, inputs)?;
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

fn parse_each(
    parser: &mut Parser,
    known: Option<&Syntax>,
    inputs: impl Iterator<Item = String>,
) -> Option<Vec<Syntax>> {
    let mut parsed: Vec<Syntax> = Vec::new();
    for input in inputs {
        let edited = parsed.last().or(known).map(|previous| {
            let mut tree = previous.tree.clone();
            tree.edit(&difference(previous.input.as_bytes(), input.as_bytes()));
            tree
        });
        let tree = parser.parse(&input, edited.as_ref())?;
        if tree.root_node().has_error() {
            return None;
        }
        parsed.push(Syntax { tree, input });
    }
    Some(parsed)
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
