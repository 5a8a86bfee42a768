//! Pairing a file's units with their earlier selves, and judging each.

use std::collections::HashSet;

use greenlatch_model::syntax::{BehaviourKind, NewBehaviour};

use super::matching::Matcher;
use super::novelty::Comparison;
use super::outline::{Outline, Scope, Unit};
use super::trace::{Fact, Role, Trace, trace};
use super::values::{Form, Id, UNKNOWN, Value, Values};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

/// The most findings in one unit.
const MOST_FINDINGS: usize = 3;

/// One comparison of two versions of a file.
pub struct Judge<'j, 'a> {
    pub old: &'j Outline<'a>,
    pub new: &'j Outline<'a>,
    /// The project's other files, once they have been asked for.
    pub others: Option<&'j [Outline<'a>]>,
}

/// A unit of the new version that differs from its earlier self, or has none.
struct Change<'j, 'a> {
    index: usize,
    unit: &'j Unit<'a>,
    earlier: Option<&'j Unit<'a>>,
    old: Trace<'a>,
    new: Trace<'a>,
}

impl<'j, 'a> Judge<'j, 'a> {
    /// The new behaviour, each with the index of its unit.
    pub fn findings(&self) -> Vec<(usize, NewBehaviour)> {
        let mut values = Values::new(self.new.source.language.words);
        let changes = self.changes(&mut values);
        let edited = || changes.iter().filter(|change| change.earlier.is_some());
        let entered = edited().flat_map(|change| change.new.entered.iter().copied());
        let entered: HashSet<*const Term> = entered.map(std::ptr::from_ref).collect();
        let is_covered = |change: &Change| {
            change.earlier.is_none() && entered.contains(&std::ptr::from_ref(change.unit.terms[0]))
        };
        let is_open = |change: &&Change| {
            !is_covered(change) && !change.earlier.is_some_and(|old| is_deletion(old, change.unit))
        };
        let open: Vec<&Change> = changes.iter().filter(is_open).collect();
        let is_new_logic =
            |one: &&Change| one.earlier.is_none() && !demands(&values, one).is_empty();
        let hosts =
            if open.iter().any(is_new_logic) { self.hosts(&mut values) } else { Vec::new() };
        let renamed = |old: &str, new: &str| self.is_rename(old, new);
        let mut findings = Vec::new();
        for change in open {
            let exact = Matcher::new(&values, &renamed, false);
            let loose = Matcher::new(&values, &renamed, true);
            // A function that became a method has a parameter less.
            let has_moved = |old: &Unit| {
                old.owner != change.unit.owner
                    && old.parameters().len() != change.unit.parameters().len()
            };
            let matcher = if change.earlier.is_some_and(has_moved) { &loose } else { &exact };
            let comparison = Comparison { matcher, old: &change.old, new: &change.new };
            let mut facts = match change.earlier {
                Some(_) => comparison.novelties(),
                None if self.was_cut_out(change, &hosts, &loose) => Vec::new(),
                None => demands(&values, change),
            };
            if change.earlier.is_some() && self.is_restructured(change) {
                facts.retain(|fact| !comparison.is_rewired(fact, &|name| self.is_familiar(name)));
            }
            if facts.is_empty() && !change.earlier.is_some_and(|old| is_deletion(change.unit, old))
            {
                continue;
            }
            let repeated = comparison.repeated_effect();
            if facts.is_empty() {
                facts.extend(repeated);
            }
            // A field that starts out blank is a declaration, wherever it is written.
            if change.unit.is_constructor() && comparison.lost(Role::Outcome).next().is_none() {
                facts.retain(|fact| match &values[fact.value] {
                    store if store.form == Form::Store => !values.is_zero(store.operands[1]),
                    _ => true,
                });
            }
            let mut donors = edited().filter(|other| other.index != change.index);
            if facts.is_empty() || donors.any(|donor| has_given(donor, &facts, &exact, &loose)) {
                continue;
            }
            for fact in facts.into_iter().take(MOST_FINDINGS) {
                // A result is blamed on the line that spells its value.
                let spells = |data: &&Fact| data.role == Role::Data && data.value == fact.value;
                let origin =
                    change.new.facts.iter().rfind(spells).filter(|_| fact.role == Role::Outcome);
                let kind = match repeated {
                    Some(call) if std::ptr::eq(call, fact) => BehaviourKind::RepeatedCall,
                    _ => comparison.kind_of(fact),
                };
                let line = origin.unwrap_or(fact).line.max(1);
                findings.push((change.index, NewBehaviour { line, kind }));
            }
        }
        findings
    }

    /// Whether the edit changes what is declared, as a refactor does and a fix in place does not.
    fn is_restructured(&self, change: &Change<'j, 'a>) -> bool {
        let locals = |unit: &Unit<'a>| -> HashSet<&'a str> {
            let declarations = unit.walk().filter(|term| term.text == "let").map(Term::target);
            declarations.filter(|target| target.is(Kind::Name)).map(|name| &*name.text).collect()
        };
        let differs = |old: &Unit<'a>| {
            old.parameters() != change.unit.parameters() || locals(old) != locals(change.unit)
        };
        self.old.declared != self.new.declared || change.earlier.is_some_and(differs)
    }

    /// Whether the name was in the old code, or is that of a class or a parameter.
    fn is_familiar(&self, name: &str) -> bool {
        let is_class = self.new.declared.contains(name)
            && name.starts_with(char::is_uppercase)
            && !self.new.reassigned.contains(name);
        let mut parameters = self.new.units.iter().flat_map(Unit::parameters);
        self.old.mentioned.contains(name)
            || is_class
            || parameters.any(|one| one.bound_name() == name)
    }

    fn scope(&self, first: &[&'j Outline<'a>]) -> Scope<'j, 'a> {
        Scope(first.iter().copied().chain(self.others.unwrap_or_default()).collect())
    }

    fn changes(&self, values: &mut Values) -> Vec<Change<'j, 'a>> {
        // What is gone from this file may be on its way to another.
        let (old_scope, new_scope) = (self.scope(&[self.old]), self.scope(&[self.new, self.old]));
        let mut changes = Vec::new();
        for (index, unit) in self.new.units.iter().enumerate() {
            let is_same = |old: &Unit| old.terms == unit.terms && old.owner == unit.owner;
            if self.old.named(unit.name).any(is_same) {
                continue;
            }
            let earlier = self.earlier(unit);
            let old = earlier.map(|old| trace_old(old, &old_scope, values)).unwrap_or_default();
            let had_logic =
                old.facts.iter().any(|fact| matches!(fact.role, Role::Computed | Role::Tested));
            let awaited = |name: &str| {
                self.others.is_some()
                    && had_logic
                    && earlier.is_some_and(|old| has_lost_code(old, unit))
                    && !self.old.mentioned.contains(name)
                    && !self.new.source.language.words.is_library(name)
                    && !new_scope.declares(name)
            };
            let new = trace(unit, &inputs(unit, earlier, values), &new_scope, values, &awaited);
            changes.push(Change { index, unit, earlier, old, new });
        }
        changes
    }

    /// The old unit that became this one, among those of its name.
    fn earlier(&self, unit: &Unit) -> Option<&'j Unit<'a>> {
        let is_taken = |old: &Unit| {
            self.new.named(old.name).any(|new| {
                let fits_better = new.terms == old.terms
                    || (new.parameters() == old.parameters()
                        && unit.parameters() != old.parameters());
                !std::ptr::addr_eq(new, unit)
                    && new.owner == old.owner
                    && (old.owner != unit.owner || fits_better)
            })
        };
        let namesakes = self.old.named(unit.name).filter(|old| !is_taken(old));
        namesakes.max_by_key(|old| (old.owner == unit.owner, old.parameters() == unit.parameters()))
    }

    /// Every old unit, here or elsewhere, traced.
    fn hosts(&self, values: &mut Values) -> Vec<(&'j Unit<'a>, Trace<'a>)> {
        let mut hosts = Vec::new();
        for outline in self.scope(&[self.old]).0 {
            let scope = self.scope(&[outline]);
            hosts.extend(outline.units.iter().map(|unit| (unit, trace_old(unit, &scope, values))));
        }
        hosts
    }

    /// Whether all that a new unit does was done by one old unit.
    fn was_cut_out(&self, change: &Change, hosts: &[(&Unit, Trace)], matcher: &Matcher) -> bool {
        let (values, unit) = (matcher.values, change.unit);
        let demands = demands(values, change);
        let is_telling = |part: &&Value| {
            part.form != Form::Input
                && !matches!(&*part.text, "0" | "1" | "true" | "false" | "null" | "")
        };
        let telling: Vec<_> =
            values.parts(demands.iter().map(|fact| fact.value)).filter(is_telling).collect();
        let has_literal = telling.iter().any(|part| part.is_literal());
        // `a - b` is too common to tell where it came from, unless the names say so.
        let is_distinct = telling.len() > 1 || has_literal || unit.function().is_none();
        let is_host = |host: &Unit, trace: &Trace| {
            let has = |fact: &&Fact| {
                let explains =
                    |old: &Fact| old.value != UNKNOWN && matcher.same(fact.value, old.value);
                trace.facts.iter().any(explains)
            };
            let uses = |name: &str| host.walk().any(|term| term.text == name);
            let mut names = unit.parameters().iter().map(Term::bound_name);
            let shares_names = !unit.parameters().is_empty() && names.all(uses);
            let is_gone = !self.new.defines(host.name);
            let is_akin = host.name == unit.name || change.new.entered.contains(&host.terms[0]);
            (is_distinct || is_gone || is_akin || shares_names) && demands.iter().all(has)
        };
        demands.is_empty() || hosts.iter().any(|(host, trace)| is_host(host, trace))
    }

    /// Whether the name `old` has been changed to `new`, as opposed to naming something else.
    fn is_rename(&self, old: &str, new: &str) -> bool {
        let scope = self.scope(&[self.old, self.new]);
        let has_both = |file: &&Outline| file.declared.contains(old) && file.declared.contains(new);
        let words = self.new.source.language.words;
        let is_fixed =
            |name: &str| name.is_empty() || (words.is_library(name) && !scope.declares(name));
        let is_gone = self.others.is_some()
            && self.old.mentioned.contains(old)
            && !self.new.mentioned.contains(old);
        !self.old.mentioned.contains(new)
            && (scope.declares(old) || is_gone)
            && !scope.0.iter().any(has_both)
            && !is_fixed(old)
            && !is_fixed(new)
    }
}

fn trace_old<'a>(unit: &Unit<'a>, scope: &Scope<'_, 'a>, values: &mut Values) -> Trace<'a> {
    trace(unit, &inputs(unit, None, values), scope, values, &|_| false)
}

/// Whether the facts are code that left `donor` in the same edit.
fn has_given(donor: &Change, facts: &[&Fact], exact: &Matcher, loose: &Matcher) -> bool {
    let comparison = Comparison { matcher: exact, old: &donor.old, new: &donor.new };
    let roles = [Role::Computed, Role::Tested, Role::Outcome];
    let lost: Vec<&Fact> = roles.into_iter().flat_map(|role| comparison.lost(role)).collect();
    let is_work =
        |old: &&Fact| old.role != Role::Outcome || exact.values[old.value].form == Form::Store;
    let was_lost = |fact: &&Fact| lost.iter().any(|old| loose.same(fact.value, old.value));
    let mut computed = facts.iter().filter(|fact| fact.role == Role::Computed);
    lost.iter().any(is_work) && computed.all(was_lost) && facts.iter().any(was_lost)
}

/// The facts that make a new unit more than a stub or plain storage.
fn demands<'c>(values: &Values, change: &'c Change) -> Vec<&'c Fact> {
    let is_data =
        |part: &Value| part.is_literal() && !matches!(&*part.text, "0" | "false" | "null" | "");
    let holds_data = |id: Id| values.parts([id]).any(is_data);
    let is_logic = |fact: &&Fact| {
        let value = &values[fact.value];
        let is = |word: Word| values.words.spells(word, &value.text);
        let constructs = value.text.is_empty()
            || value.text == change.unit.owner
            || is(Word::New)
            || is(Word::Make)
            || (change.unit.is_named(Word::Factory) && value.is_capitalized());
        match (fact.role, value.form) {
            (Role::Data, _) => false,
            // Handing on to the base class's constructor.
            (_, Form::Access) if is(Word::Super) || is(Word::Constructor) => false,
            // Making one of the project's own values, with nothing worked out for it.
            (Role::Computed, Form::Access) if constructs => holds_data(fact.value),
            (Role::Computed | Role::Tested, _) | (_, Form::Throw) => true,
            (_, Form::Store) => holds_data(value.operands[1]),
            _ => holds_data(fact.value),
        }
    };
    change.new.facts.iter().filter(|_| !change.new.exhausted).filter(is_logic).collect()
}

/// The values of a unit's parameters, under the names that they had in `earlier`.
fn inputs(unit: &Unit, earlier: Option<&Unit>, values: &mut Values) -> Vec<Id> {
    let [new, old] = [unit, earlier.unwrap_or(unit)]
        .map(|it| Vec::from_iter(it.parameters().iter().map(Term::bound_name)));
    let mut vacated = old.iter().filter(|name| !new.contains(name));
    let input = |name: &&str| {
        let kept = old.iter().find(|old| *old == name);
        let was = kept.or_else(|| vacated.next().filter(|_| old.len() == new.len()));
        was.map_or(UNKNOWN, |name| values.make(Form::Input, name, &[]))
    };
    new.iter().map(input).collect()
}

/// Whether `new` is `old` with parts left out, none of them a lone negation.
fn is_deletion(old: &Unit, new: &Unit) -> bool {
    let is_word =
        |term: &&Term| !matches!(term.kind, Kind::Nothing | Kind::Block | Kind::List | Kind::Arm);
    let mut remaining = old.walk().filter(is_word);
    let was_there =
        |term: &Term| remaining.any(|old| old.kind == term.kind && old.text == term.text);
    let is_rarer = |wanted: &Term| {
        let count = |unit: &Unit| unit.walk().filter(|term| *term == wanted).count();
        count(new) < count(old)
    };
    let mut negations =
        old.walk().filter(|term| term.is(Kind::Operator) && term.children.len() == 1);
    new.walk().filter(is_word).all(was_there)
        && !negations.any(|negation| is_rarer(negation) && !is_rarer(negation.left()))
}

/// Whether some operation or call of `old` is no longer in `new`.
fn has_lost_code(old: &Unit, new: &Unit) -> bool {
    let is_work = |term: &&Term| matches!(term.kind, Kind::Operator | Kind::Call | Kind::Loop);
    let mut remaining: Vec<&str> = new.walk().filter(is_work).map(|term| &*term.text).collect();
    old.walk().filter(is_work).any(|term| {
        let kept = remaining.iter().position(|text| *text == term.text);
        kept.map(|at| remaining.swap_remove(at)).is_none()
    })
}
