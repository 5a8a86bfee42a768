//! An edit leaves most functions as they were, and copying their terms is faster than lowering.

use std::collections::HashMap;

use super::parts::Parts;
use crate::code::term::{Kind, MAX_DEPTH, Term};

/// The functions of another version of a file, by their text.
#[derive(Default)]
pub struct Lowered<'s>(HashMap<&'s str, &'s Term>);

impl<'s> Lowered<'s> {
    pub fn of(root: &'s Term, text: &'s str) -> Self {
        let written = |function: &'s Term| Some((text.get(function.span.clone())?, function));
        Self(root.all(Kind::Function).filter_map(written).collect())
    }

    /// The function that is written as `node` is, in the place of `node`.
    pub fn copy(&self, node: &Parts, depth: usize) -> Option<Term> {
        let function = self.0.get(node.source)?;
        moved(function, function, node, depth)
    }
}

/// A copy of `term`, which lies in `from`, as if `from` stood where `to` does.
fn moved(term: &Term, from: &Term, to: &Parts, depth: usize) -> Option<Term> {
    if depth > MAX_DEPTH {
        return None;
    }
    let mut children = Vec::with_capacity(term.children.len());
    for child in &term.children {
        children.push(moved(child, from, to, depth + 1)?);
    }
    let (mut line, mut span) = (term.line, term.span.clone());
    // An absent part stands nowhere.
    if line > 0 {
        let offset = |at: usize| (at + to.span.start).checked_sub(from.span.start);
        line = (line + to.line).checked_sub(from.line)?;
        span = offset(span.start)?..offset(span.end)?;
    }
    Some(Term { text: term.text.clone(), children, line, span, ..*term })
}
