//! Telling a rewrite from a change, where the values can't be followed through it.

use std::collections::HashSet;

use super::trace::{Fact, Role, Trace};
use super::trace_diff::TraceDiff;
use super::values::{Form, Value};
use crate::code::vocabulary::Word;

impl<'c> TraceDiff<'c> {
    /// Whether all that sets the fact apart is how its values get to it, in code that does no more
    /// than before. `is_known` tells the names that are not new to the file.
    pub fn is_rewired(&self, fact: &Fact, is_known: &dyn Fn(&str) -> bool) -> bool {
        let words = self.values().words;
        let work = |trace: &Trace| trace.values_in(Role::Computed).collect::<HashSet<_>>().len();
        let old = self.old_words();
        let transforms = |name: &str| {
            fact.role == Role::Computed && words.is_library(name) && words.idiom(name).is_none()
        };
        let is_old = |part: &Value| match part.form {
            _ if old.contains(&*part.text) => true,
            Form::Literal | Form::Text | Form::Operator => false,
            Form::Access if part.text.contains(char::is_alphabetic) => {
                is_known(&part.text) && !transforms(&part.text)
            }
            _ => true,
        };
        !self.old.facts.is_empty()
            && !self.is_accounted_for(fact)
            && self.new.arms <= self.old.arms
            && work(self.new) <= work(self.old) + usize::from(work(self.old) > 1)
            && self.replaced(fact).is_none()
            && self.values().parts([fact.value]).all(is_old)
    }

    /// Whether a loop, a branch or an idiom made way for another construct. Values can't be
    /// followed through such a rewrite, so only its words are compared.
    pub fn is_restyled(&self) -> bool {
        let count =
            |trace: &Trace, form: &str| trace.loops.iter().filter(|each| **each == form).count();
        let lost_loop =
            self.old.loops.iter().any(|form| count(self.old, form) > count(self.new, form));
        let [old, new] = self.texts(|form| form != Form::Text);
        let uses = |trace: &Trace, word: &str| {
            trace.values_in(Role::Computed).filter(|id| self.values()[*id].text == word).count()
        };
        let words = self.values().words;
        let is_idiom =
            |word: &&&str| words.idiom(word).is_some() || matches!(**word, "in" | "??" | "is");
        let is_rarer =
            |word: &&str| !new.contains(word) || uses(self.new, word) < uses(self.old, word);
        let lost_idiom = old.iter().filter(is_idiom).any(is_rarer);
        let gained_idiom = new.difference(&old).any(|word| is_idiom(&word));
        let lost_test = || self.lost(Role::Tested).next().is_some();
        let lost_logic = self.new.arms > self.old.arms && old.contains("&&") && !new.contains("&&");
        let lost_arm = self.new.arms < self.old.arms;
        lost_loop || lost_idiom || lost_logic || lost_arm || (gained_idiom && lost_test())
    }

    /// Whether written-out code made way for a call or two that we don't know, which may well do
    /// the same: a library's helper, or the constructor of a class that holds the old values.
    pub fn is_rebuilt(&self) -> bool {
        const MAX_NEW_CALLS: usize = 2;
        let values = self.values();
        let [old_operators, operators] = self.texts(|form| form == Form::Operator);
        let [old_calls, calls] = self.texts(|form| form == Form::Access);
        let [old_carried, carried] = self.texts(|form| form == Form::Carried);
        let new_calls =
            calls.difference(&old_calls).filter(|name| !values.words.is_library(name)).count();
        let is_packed = |value: &Value| {
            value.form == Form::Access && value.is_capitalized() && value.operands.len() > 1
        };
        let was_loose = |old: &Fact| {
            matches!(values[old.value].form, Form::List | Form::Record | Form::Store)
                && !values.is_zero(old.value)
        };
        let is_repacked = self.lost(Role::Outcome).any(was_loose)
            && self.new.values_in(Role::Outcome).any(|id| is_packed(&values[id]));
        let has_less = old_calls.difference(&calls).count() > new_calls
            || self.new.loops.len() < self.old.loops.len()
            || self.new.arms < self.old.arms
            || !old_operators.is_subset(&operators)
            || carried.len() < old_carried.len();
        let has_more = self.new.arms > self.old.arms
            || self.new.loops.len() > self.old.loops.len()
            || !operators.is_subset(&old_operators);
        let says_more = new_calls > 0 || is_repacked;
        (has_less || is_repacked) && says_more && !has_more && new_calls <= MAX_NEW_CALLS
    }

    fn parts(&self, trace: &Trace) -> impl Iterator<Item = &'c Value> {
        self.values().parts(trace.facts.iter().map(|fact| fact.value))
    }

    /// The texts of the old and of the new values that have a wanted form.
    fn texts(&self, is_wanted: impl Fn(Form) -> bool) -> [HashSet<&'c str>; 2] {
        let wanted = |trace| self.parts(trace).filter(|part| is_wanted(part.form));
        [self.old, self.new].map(|trace| wanted(trace).map(|part| &*part.text).collect())
    }

    /// The operators, names and literals of the old code.
    pub fn old_words(&self) -> HashSet<&'c str> {
        self.parts(self.old)
            .map(|part| if part.form == Form::Join { "+" } else { &part.text })
            .collect()
    }

    pub fn has_new_word(&self, fact: &Fact, is_rebuilt: bool) -> bool {
        let (values, words) = (self.values(), self.values().words);
        let mut old = self.old_words();
        old.extend(old.iter().filter_map(|word| words.idiom(word)).collect::<Vec<_>>());
        let is_known = |word: &str| {
            old.contains(word) || old.iter().any(|old| self.alike.same_name(word, old))
        };
        let is_new = |part: &Value| match part.form {
            _ if is_known(&part.text) => false,
            Form::Literal => !matches!(&*part.text, "0" | "1" | "-1" | "true" | "false" | "null"),
            Form::Text => !old.iter().any(|word| {
                word.contains(&part.text) || (word.len() > 1 && part.text.contains(word))
            }),
            Form::Operator if part.text.starts_with("..") => !old.contains("<"),
            Form::Operator => {
                !matches!(&*part.text, "==" | "&&" | "[]" | "in" | "is" | "??" | "<<")
            }
            Form::Access if part.is_capitalized() && part.operands.len() == 1 => {
                fact.role != Role::Computed && values[fact.value] == *part
            }
            Form::Access if is_rebuilt && !words.is_library(&part.text) => false,
            Form::Access => words
                .idiom(&part.text)
                .is_none_or(|needs| !matches!(needs, "" | "==") && !old.contains(needs)),
            _ => false,
        };
        values.parts([fact.value]).any(is_new) || (!is_rebuilt && self.replaced(fact).is_some())
    }

    /// The lost operation that differs from this one only in its name, its operands' order or its index.
    fn replaced(&self, fact: &Fact) -> Option<&'c Value> {
        let (values, words) = (self.values(), self.values().words);
        if fact.role != Role::Computed || values.is_vague(fact.value) {
            return None;
        }
        let new = &values[fact.value];
        let is_distinct = |name: &str| {
            let mut quantifiers = words.spellings(Word::All).chain(words.spellings(Word::Any));
            let is_quantifier = quantifiers.any(|word| name.to_lowercase().starts_with(word));
            new.form == Form::Operator || words.idiom(name) != Some("") || is_quantifier
        };
        self.lost(Role::Computed).map(|old| &values[old.value]).find(|old| {
            let names = [&*old.text, &*new.text];
            let is_swapped = old.text == new.text && old.operands.iter().rev().eq(&new.operands);
            let is_renamed = old.operands == new.operands
                && (names.into_iter().all(is_distinct)
                    || names.iter().any(|name| words.spells(Word::Rejects, name)))
                && !names.iter().all(|name| words.idiom(name) == Some("=="));
            let is_other_item = names == ["[]"; 2]
                && matches!((&old.operands[..], &new.operands[..]), (&[list, was], &[same, is])
                    if list == same && values[was].is_literal() && values[is].is_literal());
            old.form == new.form && (is_swapped || is_renamed || is_other_item)
        })
    }
}
