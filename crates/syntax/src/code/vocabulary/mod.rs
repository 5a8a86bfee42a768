//! What the names of one language mean.
//!
//! A name can't be judged without its language: `freeze` hands on its receiver in Ruby and may do
//! anything in Python. So the analyses ask for a [`Word`], and each language lists its spellings.

mod common;
mod word;

use std::fmt;
use std::sync::OnceLock;

pub use word::{Meaning, Word};

/// Each word with its spellings, which white space parts.
type Rows = &'static [(Word, &'static str)];

/// One language's words, together with the common ones.
pub struct Vocabulary {
    own: Rows,
    sorted: OnceLock<Vec<(Word, &'static str)>>,
}

/// For a term that no file spells.
pub static COMMON: Vocabulary = Vocabulary::new(&[]);

/// Each kind of idiom, with the operator that its long form needs.
const IDIOMS: [(Word, &str); 4] =
    [(Word::Idiom, ""), (Word::Adds, "+"), (Word::Orders, "<"), (Word::Equates, "==")];

impl Vocabulary {
    pub const fn new(own: Rows) -> Self {
        Self { own, sorted: OnceLock::new() }
    }

    fn entries(&self) -> &[(Word, &'static str)] {
        self.sorted.get_or_init(|| {
            let mut rows = [self.own, common::WORDS].concat();
            rows.sort_by_key(|(word, _)| *word);
            let spread = |(word, all): (Word, &'static str)| {
                all.split_ascii_whitespace().map(move |spelling| (word, spelling))
            };
            rows.into_iter().flat_map(spread).collect()
        })
    }

    pub fn spellings(&self, word: Word) -> impl Iterator<Item = &'static str> {
        let entries = self.entries();
        let rest = &entries[entries.partition_point(|entry| entry.0 < word)..];
        rest.iter().take_while(move |entry| entry.0 == word).map(|entry| entry.1)
    }

    /// Whether the name is the word, letter for letter.
    pub fn spells(&self, word: Word, name: &str) -> bool {
        !name.is_empty() && self.spellings(word).any(|spelling| spelling == name)
    }

    /// Whether the name is the word, whatever its case and underscores.
    pub fn means(&self, word: Word, name: &str) -> bool {
        !name.is_empty() && self.spellings(word).any(alike(name))
    }

    /// The meaning of a matcher's name, once the fillers are taken out of it.
    pub fn matcher(&self, name: &str) -> Option<Meaning> {
        let is_it = alike(name);
        self.entries().iter().find_map(|(word, spelling)| match word {
            Word::Matcher(meaning) if is_it(spelling) => Some(*meaning),
            _ => None,
        })
    }

    /// For an idiom, the operator that it implies; empty if it implies none.
    pub fn idiom(&self, name: &str) -> Option<&'static str> {
        IDIOMS.iter().find(|(word, _)| self.means(*word, name)).map(|(_, operator)| *operator)
    }

    /// Whether the name is one of the standard library's, or an HTML tag.
    pub fn is_library(&self, name: &str) -> bool {
        use Word::*;
        let words = [Library, Transparent, Printer, TypeBase, Generic];
        name.starts_with('<')
            || self.idiom(name).is_some()
            || words.iter().any(|word| self.means(*word, name))
    }

    /// Whether an error's type or message says that the code is yet to be written.
    pub fn means_unwritten(&self, text: &str) -> bool {
        let letters = text.to_lowercase().replace(|c: char| !c.is_ascii_alphabetic(), "");
        self.spellings(Word::Unwritten).any(|phrase| letters.contains(phrase))
            || matches!(&*letters, "todo" | "stub")
            || text.starts_with("TODO")
    }
}

impl fmt::Debug for Vocabulary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Vocabulary")
    }
}

/// Whether the name is one of some plain English words, whatever its case and underscores.
pub fn among(name: &str, words: &[&str]) -> bool {
    words.iter().copied().any(alike(name))
}

fn alike(name: &str) -> impl Fn(&str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| *byte != b'_').map(|byte| byte.to_ascii_lowercase())
    }
    // The first letter rules out nearly every spelling.
    let first = letters(name).next().unwrap_or_default();
    move |word| word.as_bytes()[0].to_ascii_lowercase() == first && letters(word).eq(letters(name))
}
