//! Which facts of a new trace an old one does not account for.

use std::collections::HashSet;

use greenlatch_model::syntax::BehaviourKind;

use super::equivalence::Equivalence;
use super::trace::{Fact, Role, Trace};
use super::values::{Form, Id, UNKNOWN, Value, Values};
use crate::code::vocabulary::Word;

/// Two traces side by side.
pub struct TraceDiff<'c> {
    pub alike: &'c Equivalence<'c>,
    pub old: &'c Trace<'c>,
    pub new: &'c Trace<'c>,
}

impl<'c> TraceDiff<'c> {
    pub fn values(&self) -> &'c Values {
        self.alike.values
    }

    /// The facts that are new behaviour.
    pub fn new_facts(&self) -> Vec<&'c Fact> {
        if self.old.is_too_large || self.new.is_too_large {
            return Vec::new();
        }
        let is_rebuilt = self.is_rebuilt();
        let is_restyled = is_rebuilt || self.is_restyled();
        let is_new = |fact: &&Fact| match self.is_accounted_for(fact) {
            true => self.is_reversed(fact),
            false => !is_restyled || self.has_new_word(fact, is_rebuilt),
        };
        self.new.facts.iter().filter(is_new).collect()
    }

    /// A call that is made for its effect in more places than before.
    pub fn repeated_effect(&self) -> Option<&'c Fact> {
        let values = self.values();
        let count =
            |trace: &Trace, call| trace.values_in(Role::Chosen).filter(|id| *id == call).count();
        self.new.facts.iter().filter(|_| !self.old.is_too_large).find(|fact| {
            fact.role == Role::Chosen
                && values[fact.value].form == Form::Access
                && !values.is_vague(fact.value)
                && (1..count(self.new, fact.value)).contains(&count(self.old, fact.value))
        })
    }

    /// The old facts that match `value` in one of `roles`.
    fn like(&self, value: Id, roles: &'static [Role]) -> impl Iterator<Item = &Fact> {
        self.old.facts.iter().filter(move |old| {
            // Something unknown in the old code explains no whole fact of the new.
            let is_blank = old.value == UNKNOWN && old.role != Role::Outcome;
            roles.contains(&old.role) && !is_blank && self.alike.same(value, old.value)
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
                new.role == role && new.value != UNKNOWN && self.alike.same(new.value, old.value)
            };
            old.role == role && !kept.contains(&old.value) && !self.new.facts.iter().any(lives_on)
        })
    }

    pub fn is_accounted_for(&self, fact: &Fact) -> bool {
        use Role::*;
        let (values, value) = (self.values(), &self.values()[fact.value]);
        match fact.role {
            Data => true,
            Computed if self.new.links.contains(&fact.value) => true,
            Computed | Tested if self.was_truth_of_search(value) => true,
            Computed => self.has(fact.value, &[Computed, Tested]),
            Tested => self.has(fact.value, &[Tested, Chosen, Outcome]),
            Chosen => {
                let is_plain = value.form != Form::Join && !value.is_literal();
                let is_null = values.is(fact.value, "null");
                is_plain || is_null || self.has(fact.value, &[Data, Chosen, Outcome])
            }
            Outcome if self.has(fact.value, &[Outcome, Chosen]) => true,
            Outcome if values.is(fact.value, "null") => self.lost(Outcome).next().is_none(),
            // `return ok` written out as a branch.
            Outcome if values.is(fact.value, "true") || values.is(fact.value, "false") => {
                let is_guard = |old: Id| fact.guards.iter().any(|it| it.0 == values.signed(old).0);
                self.old.values_in(Outcome).any(is_guard)
            }
            // A new parameter that is only kept.
            Outcome if value.form == Form::Store => {
                value.operands[1] == UNKNOWN && !self.old.facts.is_empty()
            }
            Outcome => false,
        }
    }

    /// Whether the value compares a search's result with null, where the old code took its truth.
    fn was_truth_of_search(&self, value: &Value) -> bool {
        let values = self.values();
        let stands_for = |null, found: Id| {
            values.is(null, "null")
                && values.words.means(Word::Search, &values[found].text)
                && self.has(found, &[Role::Tested])
        };
        matches!(value.operands[..], [a, b] if value.text == "==" && (stands_for(a, b) || stands_for(b, a)))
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
        let earlier = || self.like(fact.value, &[Role::Outcome, Role::Chosen]);
        earlier().any(|old| old.value == fact.value) && earlier().all(contradicts)
    }

    /// What is new about one of the new facts.
    pub fn kind_of(&self, fact: &Fact) -> BehaviourKind {
        use BehaviourKind::*;
        let (values, value) = (self.values(), &self.values()[fact.value]);
        let old = self.old_words();
        let literal =
            values.parts([fact.value]).find(|part| part.is_literal() && !old.contains(&*part.text));
        let is_condition = self.new.values_in(Role::Tested).any(|id| id == fact.value);
        let is_new_word = !old.contains(&*value.text);
        let word = value.text.clone();
        match (value.form, literal) {
            _ if self.is_accounted_for(fact) => ReversedCondition,
            _ if is_condition && self.new.arms > self.old.arms => Branch,
            (Form::Element, _) if self.new.loops.len() > self.old.loops.len() => Loop,
            (Form::Access, _) if is_new_word && fact.role == Role::Computed => Call(word),
            (_, Some(new)) if new.form == Form::Text => Text(new.text.clone()),
            (_, Some(new)) => Literal(new.text.clone()),
            // These stand for several operators each.
            (Form::Operator, _) if matches!(&*word, "<" | "==" | "&&") => ChangedCondition,
            (Form::Operator, _) if is_new_word => Operator(word),
            (Form::Operator, _) => Operands(word),
            (Form::Access, _) if fact.role == Role::Computed => Arguments(word),
            (Form::Throw, _) => Error,
            (Form::Store, _) => StoredValue,
            _ if is_condition => ChangedCondition,
            _ => Result,
        }
    }
}
