//! Which facts of a new trace an old one does not account for.

use std::collections::HashSet;

use greenlatch_model::text::one_line;

use super::matching::Matcher;
use super::trace::{Fact, Role, Trace};
use super::values::{Form, Id, UNKNOWN, Value, Values};
use super::vocabulary::{idiom, is_library};

/// Two traces side by side.
pub struct Comparison<'c> {
    pub matcher: &'c Matcher<'c>,
    pub old: &'c Trace<'c>,
    pub new: &'c Trace<'c>,
}

impl<'c> Comparison<'c> {
    fn values(&self) -> &'c Values {
        self.matcher.values
    }

    /// The facts that are new behaviour.
    pub fn novelties(&self) -> Vec<&'c Fact> {
        if self.old.exhausted || self.new.exhausted {
            return Vec::new();
        }
        let is_rebuilt = self.is_rebuilt();
        let is_restyled = is_rebuilt || self.is_restyled();
        let facts = self.new.facts.iter();
        facts
            .filter(|fact| match self.is_accounted_for(fact) {
                true => self.is_reversed(fact),
                false => !is_restyled || self.has_new_word(fact, is_rebuilt),
            })
            .collect()
    }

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
                        !part.text.contains(char::is_alphabetic) || is_known(&part.text)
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

    /// The old facts that match `value` in one of `roles`.
    fn like(&self, value: Id, roles: &'static [Role]) -> impl Iterator<Item = &Fact> {
        self.old.facts.iter().filter(move |old| {
            // Something unknown in the old code explains no whole fact of the new.
            let is_blank = old.value == UNKNOWN && old.role != Role::Outcome;
            roles.contains(&old.role) && !is_blank && self.matcher.same(value, old.value)
        })
    }

    fn has(&self, value: Id, roles: &'static [Role]) -> bool {
        self.like(value, roles).next().is_some()
    }

    /// The old facts of `role` that the new code no longer has.
    pub fn lost(&self, role: Role) -> impl Iterator<Item = &'c Fact> {
        let kept: HashSet<Id> = self.new.facts.iter().map(|fact| fact.value).collect();
        self.old.facts.iter().filter(move |old| {
            let lives_on = |new: &Fact| {
                new.role == role && new.value != UNKNOWN && self.matcher.same(new.value, old.value)
            };
            old.role == role && !kept.contains(&old.value) && !self.new.facts.iter().any(lives_on)
        })
    }

    pub fn is_accounted_for(&self, fact: &Fact) -> bool {
        use Role::*;
        let (values, value) = (self.values(), &self.values()[fact.value]);
        match fact.role {
            Data => true,
            Computed if values.is_conjunction(fact.value) && self.new.arms < self.old.arms => true,
            Computed => self.has(fact.value, &[Computed, Tested]),
            Tested => {
                self.has(fact.value, &[Tested, Chosen, Outcome]) || self.was_compared(fact.value)
            }
            Chosen => {
                let is_plain = value.form != Form::Join && !values.is_literal(fact.value);
                is_plain
                    || values.is(fact.value, "null")
                    || self.has(fact.value, &[Data, Chosen, Outcome])
            }
            Outcome if self.has(fact.value, &[Outcome, Chosen]) => true,
            Outcome if values.is(fact.value, "null") => self.lost(Outcome).next().is_none(),
            // `return ok` written out as a branch.
            Outcome if values.is(fact.value, "true") || values.is(fact.value, "false") => {
                let was_returned = |old: &Fact| {
                    let (core, _) = values.signed(old.value);
                    old.role == Outcome && fact.guards.iter().any(|(guard, _)| *guard == core)
                };
                self.old.facts.iter().any(was_returned)
            }
            // A new parameter that is only kept.
            Outcome if value.form == Form::Store => {
                value.operands[1] == UNKNOWN && !self.old.facts.is_empty()
            }
            Outcome => false,
        }
    }

    /// Whether the old code compared the value with zero or null, where the new takes its truth.
    fn was_compared(&self, tested: Id) -> bool {
        let values = self.values();
        self.old.facts.iter().any(|old| match values[old.value].operands[..] {
            [a, b] if old.role == Role::Computed && values[old.value].form == Form::Operator => {
                let stands_for =
                    |zero, other| values.is_zero(zero) && self.matcher.same(tested, other);
                stands_for(a, b) || stands_for(b, a)
            }
            _ => false,
        })
    }

    /// Whether it now happens only where it never did before.
    fn is_reversed(&self, fact: &Fact) -> bool {
        let values = self.values();
        let contradicts = |old: &Fact| {
            fact.guards.iter().any(|&(guard, truth)| {
                let opposes = |guards: &[(Id, bool)]| guards.contains(&(guard, !truth));
                !values.is_vague(guard)
                    && opposes(&old.guards)
                    && !opposes(&fact.guards)
                    && !old.guards.contains(&(guard, truth))
            })
        };
        if fact.guards.is_empty() || values.is_vague(fact.value) || values.is(fact.value, "null") {
            return false;
        }
        let mut earlier = self.like(fact.value, &[Role::Outcome, Role::Chosen]).peekable();
        earlier.peek().is_some() && earlier.all(contradicts)
    }

    /// Whether a loop, a branch or an idiom made way for another construct. Values can't be
    /// followed through such a rewrite, so only its words are compared.
    fn is_restyled(&self) -> bool {
        let count =
            |trace: &Trace, form: &str| trace.loops.iter().filter(|each| **each == form).count();
        let lost_loop =
            self.old.loops.iter().any(|form| count(self.old, form) > count(self.new, form));
        let (old, new) = (self.words(self.old), self.words(self.new));
        let lost_idiom = old
            .difference(&new)
            .any(|word| idiom(word).is_some() || matches!(*word, "in" | "??" | "is"));
        let gained_idiom = new
            .difference(&old)
            .any(|word| idiom(word).is_some() || matches!(*word, "in" | "??" | "is"));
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
    fn is_rebuilt(&self) -> bool {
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
        let has_less = self.new.loops.len() < self.old.loops.len()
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
    fn words(&self, trace: &Trace) -> HashSet<&'c str> {
        let parts = parts(self.values(), trace.facts.iter().map(|fact| fact.value));
        parts
            .into_iter()
            .map(|part| if part.form == Form::Join { "+" } else { &part.text })
            .collect()
    }

    fn has_new_word(&self, fact: &Fact, is_rebuilt: bool) -> bool {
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

    /// What is new about the fact, in a few words.
    pub fn describe(&self, fact: &Fact) -> String {
        let (values, value) = (self.values(), &self.values()[fact.value]);
        let old = self.words(self.old);
        let literal = parts(values, [fact.value]).into_iter().find(|part| {
            matches!(part.form, Form::Literal | Form::Text) && !old.contains(&*part.text)
        });
        let is_condition = self
            .new
            .facts
            .iter()
            .any(|other| other.role == Role::Tested && other.value == fact.value);
        let is_new_word = !old.contains(&*value.text);
        let word = one_line(&value.text, 40);
        match (value.form, literal) {
            _ if self.is_accounted_for(fact) => "a reversed condition".to_owned(),
            _ if is_condition && self.new.arms > self.old.arms => "a new branch".to_owned(),
            (Form::Element, _) if self.new.loops.len() > self.old.loops.len() => {
                "a new loop".to_owned()
            }
            (Form::Access, _) if is_new_word && fact.role == Role::Computed => {
                format!("a call of `{word}`")
            }
            (_, Some(literal)) if literal.form == Form::Text => {
                format!("the literal `\"{}\"`", one_line(&literal.text, 40))
            }
            (_, Some(literal)) => format!("the literal `{}`", one_line(&literal.text, 40)),
            // These stand for several operators each.
            (Form::Operator, _) if matches!(&*word, "<" | "==" | "&&") => {
                "a changed condition".to_owned()
            }
            (Form::Operator, _) if is_new_word => format!("the operator `{word}`"),
            (Form::Operator, _) => format!("other operands for `{word}`"),
            (Form::Access, _) if fact.role == Role::Computed => {
                format!("other arguments for `{word}`")
            }
            (Form::Throw, _) => "a new error".to_owned(),
            (Form::Store, _) => "a new stored value".to_owned(),
            _ if is_condition => "a changed condition".to_owned(),
            _ => "a new result".to_owned(),
        }
    }
}

/// The values and all that they are made of, each once.
pub fn parts(values: &Values, roots: impl IntoIterator<Item = Id>) -> Vec<&Value> {
    let mut pending: Vec<Id> = roots.into_iter().collect();
    let mut seen = HashSet::new();
    let mut parts = Vec::new();
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            parts.push(&values[id]);
            pending.extend(&values[id].operands);
        }
    }
    parts
}
