//! Telling a rewrite from a change, where the values can't be followed through it.

use std::collections::HashSet;

use super::novelty::{Comparison, parts};
use super::trace::{Fact, Role, Trace};
use super::values::{Form, Value};
use super::vocabulary::{idiom, is_library};

impl<'c> Comparison<'c> {
    /// Whether all that sets the fact apart is how its values get to it, in code that does no more
    /// than before. `is_known` tells the names that are not new to the file.
    pub fn is_rewired(&self, fact: &Fact, is_known: &dyn Fn(&str) -> bool) -> bool {
        let work = |trace: &Trace| {
            let computed = trace.facts.iter().filter(|fact| fact.role == Role::Computed);
            computed.map(|fact| fact.value).collect::<HashSet<_>>().len()
        };
        let old = self.words(self.old);
        let is_old = |part: &Value| {
            old.contains(&*part.text)
                || match part.form {
                    Form::Literal | Form::Text | Form::Operator => false,
                    Form::Access => {
                        let transforms = fact.role == Role::Computed
                            && is_library(&part.text)
                            && idiom(&part.text).is_none();
                        !part.text.contains(char::is_alphabetic)
                            || (is_known(&part.text) && !transforms)
                    }
                    _ => true,
                }
        };
        !self.old.facts.is_empty()
            && !self.is_accounted_for(fact)
            && self.new.arms <= self.old.arms
            && work(self.new) <= work(self.old) + usize::from(work(self.old) > 1)
            && self.replaced(fact).is_none()
            && parts(self.values(), [fact.value]).into_iter().all(is_old)
    }

    /// Whether a loop, a branch or an idiom made way for another construct. Values can't be
    /// followed through such a rewrite, so only its words are compared.
    pub fn is_restyled(&self) -> bool {
        let count =
            |trace: &Trace, form: &str| trace.loops.iter().filter(|each| **each == form).count();
        let lost_loop =
            self.old.loops.iter().any(|form| count(self.old, form) > count(self.new, form));
        let operations = |trace: &Trace| -> HashSet<&str> {
            let all = parts(self.values(), trace.facts.iter().map(|fact| fact.value)).into_iter();
            all.filter(|part| part.form != Form::Text).map(|part| &*part.text).collect()
        };
        let (old, new) = (operations(self.old), operations(self.new));
        let uses = |trace: &Trace, word: &str| {
            let computed = trace.facts.iter().filter(|fact| fact.role == Role::Computed);
            computed.filter(|fact| self.values()[fact.value].text == word).count()
        };
        let is_idiom = |word: &&&str| idiom(word).is_some() || matches!(**word, "in" | "??" | "is");
        let is_rarer =
            |word: &&str| !new.contains(word) || uses(self.new, word) < uses(self.old, word);
        let lost_idiom = old.iter().filter(is_idiom).any(is_rarer);
        let gained_idiom = new.difference(&old).any(|word| is_idiom(&word));
        let lost_test = || self.lost(Role::Tested).next().is_some();
        let lost_logic = self.new.arms > self.old.arms && old.contains("&&") && !new.contains("&&");
        lost_loop
            || lost_idiom
            || lost_logic
            || self.new.arms < self.old.arms
            || (gained_idiom && lost_test())
    }

    /// Whether written-out code made way for a call or two that we don't know, which may well do
    /// the same: a library's helper, or the constructor of a class that holds the old values.
    pub fn is_rebuilt(&self) -> bool {
        const MOST_NEW_CALLS: usize = 2;
        let values = self.values();
        let of = |trace: &Trace, form: Form| -> HashSet<&str> {
            let all = parts(values, trace.facts.iter().map(|fact| fact.value)).into_iter();
            all.filter(|part| part.form == form).map(|part| &*part.text).collect()
        };
        let (operators, calls) = (of(self.old, Form::Operator), of(self.old, Form::Access));
        let mut new_calls = of(self.new, Form::Access);
        new_calls.retain(|name| !calls.contains(name) && !is_library(name));
        let is_packed = |fact: &Fact| {
            let value = &values[fact.value];
            value.form == Form::Access
                && value.text.starts_with(char::is_uppercase)
                && value.operands.len() > 1
        };
        let was_loose = |old: &Fact| {
            matches!(values[old.value].form, Form::List | Form::Record | Form::Store)
                && !values.is_zero(old.value)
        };
        let is_repacked = self.lost(Role::Outcome).any(was_loose)
            && self.new.facts.iter().any(|fact| fact.role == Role::Outcome && is_packed(fact));
        let has_less = calls.difference(&of(self.new, Form::Access)).count() > new_calls.len()
            || self.new.loops.len() < self.old.loops.len()
            || self.new.arms < self.old.arms
            || !operators.is_subset(&of(self.new, Form::Operator))
            || (!of(self.old, Form::Carried).is_empty() && of(self.new, Form::Carried).is_empty());
        let has_more = self.new.arms > self.old.arms
            || self.new.loops.len() > self.old.loops.len()
            || !of(self.new, Form::Operator).is_subset(&operators);
        let says_more = !new_calls.is_empty() || is_repacked;
        (has_less || is_repacked) && says_more && !has_more && new_calls.len() <= MOST_NEW_CALLS
    }

    /// The operators, names and literals in a trace.
    pub fn words(&self, trace: &Trace) -> HashSet<&'c str> {
        let parts = parts(self.values(), trace.facts.iter().map(|fact| fact.value));
        parts
            .into_iter()
            .map(|part| if part.form == Form::Join { "+" } else { &part.text })
            .collect()
    }

    pub fn has_new_word(&self, fact: &Fact, is_rebuilt: bool) -> bool {
        let values = self.values();
        let mut old = self.words(self.old);
        old.extend(old.iter().filter_map(|word| idiom(word)).collect::<Vec<_>>());
        let is_known = |word: &str| {
            old.contains(word) || old.iter().any(|old| self.matcher.same_name(word, old))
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
            Form::Access
                if is_rebuilt
                    && !is_library(&part.text)
                    && (part.operands.len() > 1 || !part.text.starts_with(char::is_uppercase)) =>
            {
                false
            }
            Form::Access
                if part.text.starts_with(char::is_uppercase) && part.operands.len() == 1 =>
            {
                fact.role != Role::Computed && values[fact.value] == *part
            }
            Form::Access => idiom(&part.text)
                .is_none_or(|needs| !matches!(needs, "" | "==") && !old.contains(needs)),
            _ => false,
        };
        parts(values, [fact.value]).into_iter().any(is_new)
            || (!is_rebuilt && self.replaced(fact).is_some())
    }

    /// The lost operation that differs from this one only in its name or its operands' order.
    fn replaced(&self, fact: &Fact) -> Option<&'c Value> {
        let values = self.values();
        let new = &values[fact.value];
        let is_distinct = |name: &str| {
            new.form == Form::Operator
                || idiom(name) != Some("")
                || ["any", "all", "some", "every"]
                    .iter()
                    .any(|word| name.to_lowercase().starts_with(word))
        };
        if fact.role != Role::Computed || values.is_vague(fact.value) {
            return None;
        }
        self.lost(Role::Computed).map(|old| &values[old.value]).find(|old| {
            let is_swapped = old.text == new.text && old.operands.iter().rev().eq(&new.operands);
            let is_renamed = old.operands == new.operands
                && ((is_distinct(&old.text) && is_distinct(&new.text))
                    || [&old.text, &new.text]
                        .iter()
                        .any(|name| matches!(name.as_str(), "reject" | "none?")))
                && (idiom(&old.text), idiom(&new.text)) != (Some("=="), Some("=="));
            old.form == new.form && (is_swapped || is_renamed)
        })
    }
}
