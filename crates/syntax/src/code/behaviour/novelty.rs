//! Whether the words that an edit brings are new to the project, or came from its other files.
//!
//! Code that is moved and reshaped at once can't be matched with its origin, but keeps its words.

use std::collections::HashSet;

use memchr::memmem;

use crate::code::term::{Kind, Term};

/// The most words that are looked for.
const MAX_WORDS: usize = 48;
/// Fewer words than this may be together in any file.
const MIN_BORROWED: usize = 3;
/// Fewer than this may be spread over any project.
const MIN_GATHERED: usize = 10;

/// Files with their paths. One that the change under way has edited is there before and after.
type Files = [(String, String)];

/// The words that are new to the edited file, and where else they may be found.
pub struct Novelty<'a> {
    words: Vec<&'a Term>,
    others: &'a Files,
}

impl<'a> Novelty<'a> {
    /// `own` is the file before the edit.
    pub fn of(mut words: Vec<&'a Term>, own: &str, others: &'a Files) -> Self {
        words.truncate(4 * MAX_WORDS);
        words.retain(|word| !occurs(word, own));
        words.truncate(MAX_WORDS);
        Self { words, others }
    }

    /// Whether several are new to the project. One is what a rename or another idiom brings.
    pub fn is_telling(&self) -> bool {
        self.unheard().nth(1).is_some()
    }

    /// Whether they are many, and the other files together have three in four and every number.
    pub fn is_gathered(&self) -> bool {
        self.words.len() >= MIN_GATHERED && {
            let unheard: Vec<_> = self.unheard().collect();
            4 * unheard.len() <= self.words.len() && !unheard.iter().any(|it| it.is(Kind::Literal))
        }
    }

    /// Those that are neither in the standard library nor in another file.
    fn unheard(&self) -> impl Iterator<Item = &'a Term> {
        self.words.iter().copied().filter(|word| {
            let is_standard = word.is_named() && word.words().is_library(&word.text);
            !is_standard && !self.others.iter().any(|(_, text)| occurs(word, text))
        })
    }

    /// Whether one other file had two in three of them before the change under way, and every
    /// number: a move may reword a message, but a copy with another number does something else.
    pub fn is_borrowed(&self) -> bool {
        let is_origin = |text: &str| {
            let lacking: Vec<_> = self.words.iter().filter(|word| !occurs(word, text)).collect();
            3 * lacking.len() <= self.words.len() && !lacking.iter().any(|it| it.is(Kind::Literal))
        };
        let mut seen = HashSet::new();
        let mut earliest = self.others.iter().filter(|(path, _)| seen.insert(path));
        self.words.len() >= MIN_BORROWED && earliest.any(|(_, text)| is_origin(text))
    }
}

/// Whether each word was put into, or taken out of, one of these files.
pub fn have_changed_in(words: &[&Term], versions: &[[&str; 2]]) -> bool {
    let has_changed = |word: &&Term| {
        let count = |text| places(&word.text, text).count();
        versions.iter().any(|[one, other]| count(one) != count(other))
    };
    (1..=MAX_WORDS).contains(&words.len()) && words.iter().all(has_changed)
}

fn occurs(word: &Term, text: &str) -> bool {
    has_word(text, &word.text)
}

pub fn has_word(text: &str, word: &str) -> bool {
    places(word, text).next().is_some()
}

/// Where the text has the word, other than as part of a longer one.
pub fn places(word: &str, text: &str) -> impl Iterator<Item = usize> {
    let (text, wanted) = (text.as_bytes(), word.trim().trim_end_matches('!').as_bytes());
    let is_letter =
        move |at: usize| text.get(at).is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_');
    let is_joined = move |at: usize| at > 0 && is_letter(at - 1) && is_letter(at);
    let found = memmem::find_iter(text, wanted).take_while(move |_| !wanted.is_empty());
    found.filter(move |at| !is_joined(*at) && !is_joined(at + wanted.len()))
}
