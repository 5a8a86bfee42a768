//! A helper is often written one edit before the code that it replaces is taken out. Until then
//! nothing can call it, so the edit that does is the one to judge.

use super::balance::{Balance, Piece};
use super::novelty::{has_word, places};
use super::outline::Unit;
use crate::code::term::{Kind, Term};

impl Balance<'_> {
    /// Whether the edit only adds private functions that nothing names yet, here or in `others`,
    /// and that work on what one old function has at hand.
    pub fn only_prepares_helpers(&self, others: &[(String, String)]) -> bool {
        let source = self.new.source;
        let is_unused = |name: &str| {
            let mut others = others.iter().filter(|(path, _)| *path != source.path);
            places(name, &source.text).count() == 1 && !others.any(|(_, it)| has_word(it, name))
        };
        let is_helper = |unit: &Unit| {
            let Some(function) = unit.function() else { return false };
            let heading = source.text.lines().nth(function.line.saturating_sub(1) as usize);
            function.marks().is_empty()
                && (source.language.is_private)(unit.name, heading.unwrap_or_default())
                && is_unused(unit.name)
                && self.old.units.iter().any(|old| could_call(old, unit))
        };
        self.were.is_empty()
            && self.are.iter().all(|(_, unit)| is_helper(unit))
            && self.new_literals().all(|(_, it)| has_word(&self.old.source.text, &it.text))
    }
}

/// Whether `old` has a variable for each of the helper's parameters, and work of its own to hand on.
fn could_call(old: &Unit, helper: &Unit) -> bool {
    let has = |name: &str| old.walk().any(|term| term.is(Kind::Name) && term.text == name);
    old.function().is_some()
        && old.walk().any(Piece::is_decision)
        && !helper.parameters().is_empty()
        && helper.parameters().iter().map(Term::bound_name).all(has)
}
