//! Pairing a file's units with their earlier selves, and judging each.

use std::collections::HashSet;

use greenlatch_model::syntax::{BehaviourKind, NewBehaviour};

use super::equivalence::Equivalence;
use super::outline::{Outline, Scope, Unit};
use super::trace::{Fact, Role, Trace, trace};
use super::trace_diff::TraceDiff;
use super::values::{Form, Id, UNKNOWN, Value, Values};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

/// The most findings in one unit.
const MAX_FINDINGS: usize = 3;

/// One comparison of two versions of a file.
pub struct FileDiff<'a> {
    pub old: &'a Outline<'a>,
    pub new: &'a Outline<'a>,
    /// The project's other files, once they have been asked for.
    pub others: Option<&'a [Outline<'a>]>,
}

/// A unit of the new version that differs from its earlier self, or has none.
struct Change<'a> {
    index: usize,
    unit: &'a Unit<'a>,
    earlier: Option<&'a Unit<'a>>,
    old: Trace<'a>,
    new: Trace<'a>,
}

/// An old unit, out of which a new one may have been cut.
type Origin<'a> = (&'a Unit<'a>, Trace<'a>);

impl<'a> FileDiff<'a> {
    /// The new behaviour, each with the index of its unit.
    pub fn findings(&self) -> Vec<(usize, NewBehaviour)> {
        let mut values = Values::new(self.new.source.language.words);
        let changes = self.changes(&mut values);
        let edited = || changes.iter().filter(|change| change.earlier.is_some());
        let entered = edited().flat_map(|change| change.new.entered.iter().copied());
        let entered: HashSet<*const Term> = entered.map(std::ptr::from_ref).collect();
        let is_open = |change: &&Change| match change.earlier {
            Some(old) => !is_deletion(old, change.unit),
            None if change.unit.is_plain_constant() => false,
            None => !entered.contains(&std::ptr::from_ref(change.unit.terms[0])),
        };
        let open: Vec<&Change> = changes.iter().filter(is_open).collect();
        let is_new_logic = |one: &&Change| one.earlier.is_none() && !logic(&values, one).is_empty();
        let origins =
            if open.iter().any(is_new_logic) { self.origins(&mut values) } else { Vec::new() };
        let renamed = |old: &str, new: &str| self.is_rename(old, new);
        let mut findings = Vec::new();
        for change in open {
            let exact = Equivalence::new(&values, &renamed, false);
            let loose = Equivalence::new(&values, &renamed, true);
            // A function that became a method has a parameter less.
            let has_moved = |old: &Unit| {
                old.owner != change.unit.owner
                    && old.parameters().len() != change.unit.parameters().len()
            };
            let alike = if change.earlier.is_some_and(has_moved) { &loose } else { &exact };
            let diff = TraceDiff { alike, old: &change.old, new: &change.new };
            let mut facts = match change.earlier {
                Some(_) => diff.new_facts(),
                None if self.was_cut_out(change, &origins, &loose) => Vec::new(),
                None => logic(&values, change),
            };
            if change.earlier.is_some() && self.is_restructured(change) {
                facts.retain(|fact| !diff.is_rewired(fact, &|name| self.is_familiar(name)));
            }
            let only_adds = |old: &Unit| is_deletion(change.unit, old);
            if facts.is_empty() && !change.earlier.is_some_and(only_adds) {
                continue;
            }
            let repeated = diff.repeated_effect();
            if facts.is_empty() {
                facts.extend(repeated);
            }
            // A field that starts out blank is a declaration, wherever it is written.
            if change.unit.is_constructor() && diff.lost(Role::Outcome).next().is_none() {
                let is_blank =
                    |it: &Value| it.form == Form::Store && values.is_zero(it.operands[1]);
                facts.retain(|fact| !is_blank(&values[fact.value]));
            }
            if change.earlier.is_some_and(|old| !old.walk().any(|it| it.spells(Word::Super))) {
                facts.retain(|fact| !change.unit.is_constructor() || !hands_up(&values, fact));
            }
            let mut donors = edited().filter(|other| other.index != change.index);
            if facts.is_empty() || donors.any(|donor| has_given(donor, &facts, &exact, &loose)) {
                continue;
            }
            for fact in facts.into_iter().take(MAX_FINDINGS) {
                // A result is blamed on the line that spells its value.
                let spells = |data: &&Fact| data.role == Role::Data && data.value == fact.value;
                let origin =
                    change.new.facts.iter().rfind(spells).filter(|_| fact.role == Role::Outcome);
                let kind = match repeated {
                    Some(call) if std::ptr::eq(call, fact) => BehaviourKind::RepeatedCall,
                    _ => diff.kind_of(fact),
                };
                let line = origin.unwrap_or(fact).line.max(1);
                findings.push((change.index, NewBehaviour { line, kind }));
            }
        }
        findings
    }

    /// Whether the edit changes what is declared, as a refactor does and a fix in place does not.
    fn is_restructured(&self, change: &Change<'a>) -> bool {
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

    fn scope(&self, first: &[&'a Outline<'a>]) -> Scope<'a> {
        Scope::of(first.iter().copied().chain(self.others.unwrap_or_default()).collect())
    }

    fn changes(&self, values: &mut Values) -> Vec<Change<'a>> {
        // What is gone from this file may be on its way to another.
        let (old_scope, new_scope) = (self.scope(&[self.old]), self.scope(&[self.new, self.old]));
        let mut changes = Vec::new();
        for (index, unit) in self.new.units.iter().enumerate() {
            if self.old.has_unchanged(unit) {
                continue;
            }
            let earlier = self.earlier(unit);
            let old = earlier.map(|old| trace_old(old, &old_scope, values)).unwrap_or_default();
            let is_logic = |fact: &Fact| matches!(fact.role, Role::Computed | Role::Tested);
            let may_delegate = self.others.is_some()
                && old.facts.iter().any(is_logic)
                && earlier.is_some_and(|old| has_lost_code(old, unit));
            let words = values.words;
            let is_unwritten = |name: &str| {
                let is_known = self.old.mentioned.contains(name) || new_scope.declares(name);
                may_delegate && !is_known && !words.is_library(name)
            };
            let inputs = inputs(unit, earlier, values);
            let new = trace(unit, &inputs, &new_scope, values, &is_unwritten);
            let (old, new) = if old.is_too_large || new.is_too_large {
                // The helpers made it large. Those that both versions call are the same in both,
                // and where no code was given up, none that was there already can stand in for it.
                let mut hidden = called(unit);
                match earlier.filter(|old| has_lost_code(old, unit)).map(called) {
                    Some(was) => hidden.retain(|name| was.contains(name)),
                    None => hidden.retain(|name| self.old.defines(name) || !self.new.defines(name)),
                }
                let [old_scope, new_scope] =
                    [&old_scope, &new_scope].map(|scope| scope.hiding(hidden.clone()));
                let old = earlier.map(|old| trace_old(old, &old_scope, values)).unwrap_or_default();
                (old, trace(unit, &inputs, &new_scope, values, &is_unwritten))
            } else {
                (old, new)
            };
            changes.push(Change { index, unit, earlier, old, new });
        }
        changes
    }

    /// The old unit that became this one, among those of its name.
    fn earlier(&self, unit: &Unit) -> Option<&'a Unit<'a>> {
        let prefers = |old: &Unit, rival: &Unit| {
            let (was, now, theirs) = (old.parameters(), unit.parameters(), rival.parameters());
            let fits_better = rival.terms == old.terms || (theirs == was && now != was);
            rival.owner == old.owner && (old.owner != unit.owner || fits_better)
        };
        let rivals = || self.new.named(unit.name).filter(|new| !std::ptr::addr_eq(*new, unit));
        let namesakes =
            self.old.named(unit.name).filter(|old| !rivals().any(|it| prefers(old, it)));
        namesakes.max_by_key(|old| (old.owner == unit.owner, old.parameters() == unit.parameters()))
    }

    /// Every old unit, here or elsewhere, traced.
    fn origins(&self, values: &mut Values) -> Vec<Origin<'a>> {
        let mut origins = Vec::new();
        for outline in self.scope(&[self.old]).files {
            let scope = self.scope(&[outline]);
            origins.extend(outline.units.iter().map(|it| (it, trace_old(it, &scope, values))));
        }
        origins
    }

    /// Whether all that a new unit does was done by one old unit.
    fn was_cut_out(&self, change: &Change, origins: &[Origin], alike: &Equivalence) -> bool {
        let (values, unit) = (alike.values, change.unit);
        let logic = logic(values, change);
        let is_telling = |part: &&Value| {
            let is_common = matches!(&*part.text, "0" | "1" | "true" | "false" | "null" | "");
            part.form == Form::Element || (part.form != Form::Input && !is_common)
        };
        let telling: Vec<_> =
            values.parts(logic.iter().map(|fact| fact.value)).filter(is_telling).collect();
        let has_literal = telling.iter().any(|part| part.is_literal());
        // `a - b` is too common to tell where it came from, unless the names say so.
        let is_distinct = telling.len() > 1 || has_literal || unit.function().is_none();
        logic.is_empty()
            || origins.iter().any(|(origin, trace)| {
                let known =
                    || trace.facts.iter().map(|old| old.value).filter(|old| *old != UNKNOWN);
                let has = |fact: &&Fact| known().any(|old| alike.same(fact.value, old));
                let uses = |name: &str| origin.walk().any(|term| term.text == name);
                let mut names = unit.parameters().iter().map(Term::bound_name);
                let shares_names = !unit.parameters().is_empty() && names.all(uses);
                let is_gone = !self.new.defines(origin.name);
                let is_akin =
                    origin.name == unit.name || change.new.entered.contains(&origin.terms[0]);
                (is_distinct || is_gone || is_akin || shares_names) && logic.iter().all(has)
            })
    }

    /// Whether the name `old` has been changed to `new`, as opposed to naming something else.
    fn is_rename(&self, old: &str, new: &str) -> bool {
        let scope = self.scope(&[self.old, self.new]);
        let has_both = |file: &&Outline| file.declared.contains(old) && file.declared.contains(new);
        let words = self.new.source.language.words;
        let is_fixed =
            |name: &str| name.is_empty() || (words.is_library(name) && !scope.declares(name));
        let (was, now) = (&self.old.mentioned, &self.new.mentioned);
        let is_gone = self.others.is_some() && was.contains(old) && !now.contains(old);
        // A field may take the name of a variable.
        let is_free = !was.contains(new) || (self.old.has_member(old) && !self.old.has_member(new));
        let is_swapped = is_free && (scope.declares(old) || is_gone);
        is_swapped && !scope.files.iter().any(has_both) && !is_fixed(old) && !is_fixed(new)
    }
}

fn called<'a>(unit: &Unit<'a>) -> HashSet<&'a str> {
    unit.walk().filter(|term| term.is(Kind::Call)).map(|call| &*call.text).collect()
}

fn trace_old<'a>(unit: &Unit<'a>, scope: &Scope<'a>, values: &mut Values) -> Trace<'a> {
    trace(unit, &inputs(unit, None, values), scope, values, &|_| false)
}

/// Whether the facts are code that left `donor` in the same edit.
fn has_given(donor: &Change, facts: &[&Fact], exact: &Equivalence, loose: &Equivalence) -> bool {
    let diff = TraceDiff { alike: exact, old: &donor.old, new: &donor.new };
    let roles = [Role::Computed, Role::Tested, Role::Outcome];
    let lost: Vec<&Fact> = roles.into_iter().flat_map(|role| diff.lost(role)).collect();
    let is_work =
        |old: &&Fact| old.role != Role::Outcome || exact.values[old.value].form == Form::Store;
    let was_lost = |fact: &&Fact| lost.iter().any(|old| loose.same(fact.value, old.value));
    let mut computed = facts.iter().filter(|fact| fact.role == Role::Computed);
    lost.iter().any(is_work) && computed.all(was_lost) && facts.iter().any(was_lost)
}

/// Whether the fact hands on to the base class's constructor.
fn hands_up(values: &Values, fact: &Fact) -> bool {
    let value = &values[fact.value];
    value.form == Form::Access
        && [Word::Super, Word::Constructor].iter().any(|it| values.words.spells(*it, &value.text))
}

/// The facts that make a new unit more than a stub or plain storage.
fn logic<'c>(values: &Values, change: &'c Change) -> Vec<&'c Fact> {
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
            _ if hands_up(values, fact) => false,
            // Making one of the project's own values, with nothing worked out for it.
            (Role::Computed, Form::Access) if constructs => holds_data(fact.value),
            (Role::Computed | Role::Tested, _) | (_, Form::Throw) => true,
            (_, Form::Store) => holds_data(value.operands[1]),
            _ => holds_data(fact.value),
        }
    };
    change.new.facts.iter().filter(|_| !change.new.is_too_large).filter(is_logic).collect()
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
