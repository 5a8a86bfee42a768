//! Pairing a file's units with their earlier selves, and judging each.

use std::collections::HashSet;

use greenlatch_model::syntax::{BehaviourKind, NewBehaviour};

use super::matching::Matcher;
use super::novelty::{Comparison, parts};
use super::outline::{Outline, Scope, Unit, parameter_name};
use super::trace::{Fact, Role, Trace, trace};
use super::values::{Form, Id, UNKNOWN, Values};
use super::vocabulary::is_library;
use crate::code::tree::{Kind, Term};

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
        let mut values = Values::new();
        let changes = self.changes(&mut values);
        let entered: HashSet<*const Term> = changes
            .iter()
            .filter(|change| change.earlier.is_some())
            .flat_map(|change| change.new.entered.iter().map(|term| std::ptr::from_ref(*term)))
            .collect();
        let is_covered = |change: &Change| {
            change.earlier.is_none() && entered.contains(&std::ptr::from_ref(change.unit.terms[0]))
        };
        let is_open = |change: &&Change| {
            !is_covered(change) && !change.earlier.is_some_and(|old| is_deletion(old, change.unit))
        };
        let open: Vec<&Change> = changes.iter().filter(is_open).collect();
        let needs_hosts = open
            .iter()
            .any(|change| change.earlier.is_none() && !demands(&values, change).is_empty());
        let hosts = if needs_hosts { self.hosts(&mut values) } else { Vec::new() };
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
            // Code that left one function for another in the same edit.
            for donor in changes
                .iter()
                .filter(|other| other.index != change.index && other.earlier.is_some())
            {
                if facts.is_empty() {
                    break;
                }
                let gave = Comparison { matcher: &exact, old: &donor.old, new: &donor.new };
                let lost: Vec<&Fact> = [Role::Computed, Role::Tested, Role::Outcome]
                    .into_iter()
                    .flat_map(|role| gave.lost(role))
                    .collect();
                if lost
                    .iter()
                    .any(|old| old.role != Role::Outcome || values[old.value].form == Form::Store)
                    && facts
                        .iter()
                        .filter(|fact| fact.role == Role::Computed)
                        .all(|fact| lost.iter().any(|old| loose.same(fact.value, old.value)))
                    && facts
                        .iter()
                        .any(|fact| lost.iter().any(|old| loose.same(fact.value, old.value)))
                {
                    facts.clear();
                }
            }
            findings.extend(facts.into_iter().take(MOST_FINDINGS).map(|fact| {
                let mut origins = change.new.facts.iter().rev();
                let origin = origins.find(|data| {
                    fact.role == Role::Outcome
                        && data.role == Role::Data
                        && data.value == fact.value
                });
                let line = origin.unwrap_or(fact).line.max(1);
                let kind = match repeated {
                    Some(call) if std::ptr::eq(call, fact) => BehaviourKind::RepeatedCall,
                    _ => comparison.kind_of(fact),
                };
                (change.index, NewBehaviour { line, kind })
            }));
        }
        findings
    }

    /// Whether the edit changes what is declared, as a refactor does and a fix in place does not.
    fn is_restructured(&self, change: &Change<'j, 'a>) -> bool {
        let locals = |unit: &Unit<'a>| -> HashSet<&'a str> {
            let declarations =
                unit.walk().filter(|term| term.is(Kind::Assign) && term.text == "let");
            let targets =
                declarations.map(|term| term.at(0)).filter(|target| target.is(Kind::Name));
            targets.map(|name| &*name.text).collect()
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
            || parameters.any(|one| parameter_name(one) == name)
    }

    fn scope(&self, first: &[&'j Outline<'a>]) -> Scope<'j, 'a> {
        Scope(first.iter().copied().chain(self.others.unwrap_or_default()).collect())
    }

    fn changes(&self, values: &mut Values) -> Vec<Change<'j, 'a>> {
        // What is gone from this file may be on its way to another.
        let (old_scope, new_scope) = (self.scope(&[self.old]), self.scope(&[self.new, self.old]));
        let mut changes = Vec::new();
        for (index, unit) in self.new.units.iter().enumerate() {
            if self
                .old
                .named(unit.name)
                .any(|old| old.terms == unit.terms && old.owner == unit.owner)
            {
                continue;
            }
            let earlier = self.earlier(unit);
            let old = earlier
                .map(|old| trace(old, &inputs(old, None, values), &old_scope, values, &|_| false));
            let old = old.unwrap_or_default();
            let had_logic =
                old.facts.iter().any(|fact| matches!(fact.role, Role::Computed | Role::Tested));
            let awaited = |name: &str| {
                self.others.is_some()
                    && had_logic
                    && earlier.is_some_and(|old| has_lost_code(old, unit))
                    && !self.old.mentioned.contains(name)
                    && !is_library(name)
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
            for unit in &outline.units {
                hosts.push((
                    unit,
                    trace(unit, &inputs(unit, None, values), &scope, values, &|_| false),
                ));
            }
        }
        hosts
    }

    /// Whether all that a new unit does was done by one old unit.
    fn was_cut_out(&self, change: &Change, hosts: &[(&Unit, Trace)], matcher: &Matcher) -> bool {
        let (values, unit) = (matcher.values, change.unit);
        let demands = demands(values, change);
        let parts = parts(values, demands.iter().map(|fact| fact.value));
        let is_telling = |text: &str| !matches!(text, "0" | "1" | "true" | "false" | "null" | "");
        let weight =
            parts.iter().filter(|part| is_telling(&part.text) && part.form != Form::Input).count();
        let has_literal = parts
            .iter()
            .any(|part| matches!(part.form, Form::Literal | Form::Text) && is_telling(&part.text));
        let is_host = |host: &Unit, trace: &Trace| {
            let has = |fact: &&Fact| {
                let explains =
                    |old: &Fact| old.value != UNKNOWN && matcher.same(fact.value, old.value);
                trace.facts.iter().any(explains)
            };
            // `a - b` is too common to tell where it came from, unless the names say so.
            let names: Vec<&str> = unit.parameters().iter().map(parameter_name).collect();
            let shares_names = || {
                !names.is_empty()
                    && names.iter().all(|name| host.walk().any(|term| term.text == *name))
            };
            let is_gone = self.new.named(host.name).next().is_none();
            let is_distinct = weight > 1 || has_literal || unit.function().is_none();
            demands.iter().all(has)
                && (is_distinct
                    || is_gone
                    || host.name == unit.name
                    || change.new.entered.contains(&host.terms[0])
                    || shares_names())
        };
        demands.is_empty() || hosts.iter().any(|(host, trace)| is_host(host, trace))
    }

    /// Whether the name `old` has been changed to `new`, as opposed to naming something else.
    fn is_rename(&self, old: &str, new: &str) -> bool {
        let scope = self.scope(&[self.old, self.new]);
        let has_both = |file: &&Outline| file.declared.contains(old) && file.declared.contains(new);
        let is_fixed = |name: &str| name.is_empty() || (is_library(name) && !scope.declares(name));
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

/// The facts that make a new unit more than a stub or plain storage.
fn demands<'c>(values: &Values, change: &'c Change) -> Vec<&'c Fact> {
    let holds_data = |id: Id| {
        parts(values, [id]).iter().any(|part| {
            matches!(part.form, Form::Literal | Form::Text)
                && !matches!(&*part.text, "0" | "false" | "null" | "")
        })
    };
    let is_demand = |fact: &&Fact| match (fact.role, &values[fact.value]) {
        (Role::Data, _) => false,
        // Handing on to the base class's constructor.
        (_, call)
            if call.form == Form::Access
                && matches!(&*call.text, "super" | "__init__" | "__construct") =>
        {
            false
        }
        // Making one of the project's own values, with nothing worked out for it.
        (Role::Computed, call)
            if call.form == Form::Access && is_construction(&call.text, change.unit) =>
        {
            holds_data(fact.value)
        }
        (Role::Computed | Role::Tested, _) => true,
        (_, stored) if stored.form == Form::Store => holds_data(stored.operands[1]),
        (_, value) => value.form == Form::Throw || holds_data(fact.value),
    };
    if change.new.exhausted {
        Vec::new()
    } else {
        change.new.facts.iter().filter(is_demand).collect()
    }
}

fn is_construction(callee: &str, unit: &Unit) -> bool {
    matches!(callee, "" | "new" | "make")
        || callee == unit.owner
        || (unit.name == "from" && callee.starts_with(char::is_uppercase))
}

/// The values of a unit's parameters, under the names that they had in `earlier`.
fn inputs(unit: &Unit, earlier: Option<&Unit>, values: &mut Values) -> Vec<Id> {
    let names = |unit: &Unit| {
        unit.parameters().iter().map(|p| parameter_name(p).to_owned()).collect::<Vec<_>>()
    };
    let new = names(unit);
    let old = earlier.map_or_else(|| new.clone(), names);
    let mut vacated = old.iter().filter(|name| !new.contains(name));
    let input = |name: &String| match old.iter().find(|old| *old == name) {
        None if old.len() != new.len() => UNKNOWN,
        same => same
            .or_else(|| vacated.next())
            .map_or(UNKNOWN, |name| values.make(Form::Input, name, &[])),
    };
    new.iter().map(input).collect()
}

/// Whether `new` is `old` with parts left out, none of them a lone negation.
fn is_deletion(old: &Unit, new: &Unit) -> bool {
    let is_word =
        |term: &&Term| !matches!(term.kind, Kind::Nothing | Kind::Block | Kind::List | Kind::Arm);
    let mut remaining = old.walk().filter(is_word);
    let is_subsequence = new
        .walk()
        .filter(is_word)
        .all(|term| remaining.any(|old| old.kind == term.kind && old.text == term.text));
    let count = |unit: &Unit, wanted: &Term| unit.walk().filter(|term| *term == wanted).count();
    let mut negations =
        old.walk().filter(|term| term.is(Kind::Operator) && term.children.len() == 1);
    is_subsequence
        && !negations.any(|negation| {
            count(new, negation) < count(old, negation)
                && count(new, negation.at(0)) >= count(old, negation.at(0))
        })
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
