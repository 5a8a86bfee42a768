//! A node's lowered children, from which its own term is put together.

use std::ops::Range;

use crate::code::languages::Language;
use crate::code::term::{Kind, Term};

/// A lowered child.
pub struct Part<'t> {
    /// The grammar's name for its place; empty if there is none.
    pub field: &'t str,
    pub term: Term,
}

/// A node while it is being lowered.
pub struct Parts<'t> {
    pub language: &'static Language,
    pub kind: &'t str,
    pub source: &'t str,
    pub line: u32,
    pub span: Range<usize>,
    pub items: Vec<Part<'t>>,
    /// Keywords and punctuation, each with the number of items before it.
    pub tokens: Vec<(&'t str, usize)>,
}

impl Parts<'_> {
    /// A term in this node's place.
    pub fn term(&self, kind: Kind, text: &str, children: Vec<Term>) -> Term {
        let (span, words) = (self.span.clone(), Some(self.language.words));
        Term { kind, text: text.to_owned(), children, line: self.line, span, words }
    }

    pub fn leaf(&self, kind: Kind, text: &str) -> Term {
        self.term(kind, text, Vec::new())
    }

    pub fn list(&self, items: Vec<Term>) -> Term {
        self.term(Kind::List, "", items)
    }

    /// Removes the first item in the first of `fields` that has one.
    pub fn take(&mut self, fields: &[&str]) -> Term {
        let place = |field: &&str| self.items.iter().position(|part| part.field == *field);
        fields.iter().find_map(place).map(|at| self.items.remove(at).term).unwrap_or_default()
    }

    /// As [`Self::take`], or else the first item.
    pub fn take_or_first(&mut self, fields: &[&str]) -> Term {
        match self.take(fields) {
            term if term.exists() || self.items.is_empty() => term,
            _ => self.items.remove(0).term,
        }
    }

    /// Removes the items in `fields`.
    pub fn take_all(&mut self, fields: &[&str]) -> Vec<Term> {
        self.take_if(|part| fields.contains(&part.field))
    }

    pub fn take_if(&mut self, wanted: impl Fn(&Part) -> bool) -> Vec<Term> {
        self.items.extract_if(.., |part| wanted(part)).map(|part| part.term).collect()
    }

    /// Removes all that is left.
    pub fn rest(&mut self) -> Vec<Term> {
        self.items.drain(..).map(|part| part.term).collect()
    }

    /// The one term, or several as one of `kind`.
    pub fn joined(&self, kind: Kind, mut terms: Vec<Term>) -> Term {
        match terms.len() {
            0 | 1 => terms.pop().unwrap_or_default(),
            _ => self.term(kind, "", terms),
        }
    }

    pub fn has_token(&self, token: &str) -> bool {
        self.tokens.iter().any(|(present, _)| *present == token)
    }

    /// The tokens that are more than punctuation.
    pub fn operator(&self) -> String {
        let tokens = self.tokens.iter().map(|(token, _)| *token);
        let is_punctuation = |token: &&str| matches!(*token, "(" | ")" | "[" | "]" | "," | ";");
        tokens.filter(|token| !is_punctuation(token)).collect::<Vec<_>>().join(" ")
    }
}
