//! Following a unit symbolically, to list what it does.
//!
//! Locals and constants are replaced by their values and the project's own functions by their
//! bodies, so renaming, extracting and inlining leave the list as it was.

use std::collections::{HashMap, HashSet};

use super::outline::{Scope, Unit};
use super::values::{Form, Id, NOTHING, UNKNOWN, Values};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

/// The most terms that one trace visits.
const MAX_STEPS: usize = 30_000;
const MAX_DEPTH: usize = 200;
/// How many of the innermost conditions a fact remembers.
const MAX_GUARDS: usize = 12;

/// The part that a value plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A literal or a collection, wherever it goes.
    Data,
    /// The result of an operator or a call.
    Computed,
    /// What a branch depends on.
    Tested,
    /// One side of a choice, or a call made for its effect.
    Chosen,
    /// What is returned, thrown or stored.
    Outcome,
}

/// One thing that the code does.
pub struct Fact {
    pub role: Role,
    pub value: Id,
    /// The conditions under which it happens, each with its truth.
    pub guards: Vec<(Id, bool)>,
    pub line: u32,
}

/// All that a unit does.
#[derive(Default)]
pub struct Trace<'a> {
    pub facts: Vec<Fact>,
    /// The form of each loop.
    pub loops: Vec<&'a str>,
    /// How many conditional arms there are.
    pub arms: usize,
    /// The values that went into a longer chain of the same operator, which is judged for them.
    pub links: HashSet<Id>,
    /// The units whose code was followed.
    pub entered: Vec<&'a Term>,
    /// It was too large to follow to its end.
    pub is_too_large: bool,
}

impl Trace<'_> {
    /// The values that play `role`.
    pub fn values_in(&self, role: Role) -> impl Iterator<Item = Id> {
        self.facts.iter().filter(move |fact| fact.role == role).map(|fact| fact.value)
    }
}

/// The state of one running function.
#[derive(Default)]
pub(super) struct Frame<'a> {
    pub locals: HashMap<&'a str, Id>,
    pub local_functions: HashMap<&'a str, &'a Term>,
    pub owner: &'a str,
    pub this: Id,
    /// Each result, under the conditions that came up since the function began.
    pub results: Vec<(Vec<(Id, bool)>, Id)>,
    pub first_guard: usize,
    /// The line to blame while the code is in another file.
    pub call_line: Option<u32>,
}

pub(super) struct Tracer<'t, 'a> {
    pub values: &'t mut Values,
    pub scope: &'t Scope<'a>,
    pub trace: Trace<'a>,
    pub frame: Frame<'a>,
    pub guards: Vec<(Id, bool)>,
    /// The functions being followed, outermost first.
    pub stack: Vec<&'a Term>,
    /// The present path has returned, thrown or jumped.
    pub ended: bool,
    /// Calls that are taken for helpers yet to be written.
    pub is_unwritten: &'t dyn Fn(&str) -> bool,
    pub steps_left: usize,
    depth: usize,
}

/// What `unit` does when its parameters are `inputs`.
pub fn trace<'a>(
    unit: &Unit<'a>,
    inputs: &[Id],
    scope: &Scope<'a>,
    values: &mut Values,
    is_unwritten: &dyn Fn(&str) -> bool,
) -> Trace<'a> {
    let mut tracer = Tracer {
        values,
        scope,
        trace: Trace::default(),
        frame: Frame { owner: unit.owner, ..Frame::default() },
        guards: Vec::new(),
        stack: vec![unit.terms[0]],
        ended: false,
        is_unwritten,
        steps_left: MAX_STEPS,
        depth: 0,
    };
    if let Some(function) = unit.function() {
        tracer.frame.locals.insert(&function.self_parameter().text, NOTHING);
        for (parameter, input) in unit.parameters().iter().zip(inputs) {
            tracer.bind(parameter, *input);
            let default = tracer.value(parameter.default_value());
            if !tracer.values.is_zero(default) || !tracer.values.is_vague(*input) {
                tracer.default_value(parameter, *input, default);
            }
        }
        let result = tracer.body(function);
        tracer.note_use(Role::Outcome, result, function.line, 0);
    } else {
        let role = if unit.is_loose() { Role::Chosen } else { Role::Outcome };
        for term in &unit.terms {
            let value = tracer.value(term);
            tracer.note_use(role, value, term.line, 0);
            tracer.ended = false;
        }
    }
    tracer.trace
}

impl<'a> Tracer<'_, 'a> {
    /// Follows a term.
    pub fn value(&mut self, term: &'a Term) -> Id {
        if !self.spend(1) || self.depth > MAX_DEPTH {
            self.trace.is_too_large = true;
            return UNKNOWN;
        }
        self.depth += 1;
        let value = match term.kind {
            Kind::Nothing | Kind::Import | Kind::Type | Kind::Mark => NOTHING,
            Kind::Name => self.name(term),
            Kind::Member => self.member(term),
            Kind::Call => self.call(term),
            Kind::Function => self.closure(term),
            Kind::Assign => self.assignment(term),
            Kind::Block | Kind::With | Kind::Arm => self.block(&term.children),
            Kind::Class => self.class(term),
            Kind::Branch => self.branch(term),
            Kind::Loop => self.repetition(term),
            Kind::Try => self.attempt(term),
            Kind::Return | Kind::Throw | Kind::Jump | Kind::Assert => self.exit(term),
            _ => self.expression(term),
        };
        self.depth -= 1;
        value
    }

    pub fn spend(&mut self, amount: usize) -> bool {
        self.steps_left = self.steps_left.saturating_sub(amount);
        self.trace.is_too_large |= self.steps_left == 0;
        self.steps_left > 0
    }

    pub fn note(&mut self, role: Role, value: Id, line: u32) -> Id {
        let kept = if matches!(role, Role::Chosen | Role::Outcome) { MAX_GUARDS } else { 0 };
        let guards = self.guards[self.guards.len().saturating_sub(kept)..].to_vec();
        let line = self.frame.call_line.unwrap_or(line);
        self.trace.facts.push(Fact { role, value, guards, line });
        value
    }

    /// Notes a value that is put to use, each side of a choice under its own condition.
    pub fn note_use(&mut self, role: Role, value: Id, line: u32, depth: usize) {
        if let (Form::Choice, &[condition, then, otherwise]) =
            (self.values[value].form, self.values[value].operands.as_slice())
        {
            if depth > MAX_DEPTH || !self.spend(1) {
                self.trace.is_too_large = true;
                return;
            }
            for (side, truth) in [(then, true), (otherwise, false)] {
                let outer = self.guards.len();
                self.assume(condition, truth);
                self.note_use(role, side, line, depth + 1);
                self.guards.truncate(outer);
            }
        } else if value != NOTHING {
            self.note(role, value, line);
        }
    }

    /// Follows a term whose value goes into another.
    pub fn operand(&mut self, term: &'a Term) -> Id {
        let value = self.value(term);
        if self.values[value].form == Form::Choice {
            self.note_use(Role::Chosen, value, term.line, 0);
        }
        value
    }

    pub fn operands(&mut self, terms: &'a [Term]) -> Vec<Id> {
        terms.iter().map(|term| self.operand(term)).collect()
    }

    fn expression(&mut self, term: &'a Term) -> Id {
        let form = match term.kind {
            Kind::Literal => Form::Literal,
            Kind::Text => Form::Text,
            Kind::List => Form::List,
            Kind::Record if term.children.is_empty() => Form::List,
            Kind::Record => Form::Record,
            Kind::Pair => return self.pair(term),
            Kind::Matches => {
                let subject = self.value(term.subject());
                return self.fits(subject, term.pattern());
            }
            _ => Form::Other,
        };
        let had_ended = self.ended;
        let operands = self.operands(&term.children);
        // The right side of `found ?? throw missing` does not always run.
        self.ended = had_ended;
        let value = match term.kind {
            Kind::Operator => return self.operate(&term.text, &operands, term.line),
            Kind::Template => self.values.join(&operands),
            Kind::List | Kind::Record => self.values.make(form, "", &operands),
            _ => self.values.make(form, &term.text, &operands),
        };
        self.note(Role::Data, value, term.line)
    }

    fn pair(&mut self, term: &'a Term) -> Id {
        let (key, value) = (term.key(), self.operand(term.value()));
        let is_label = key.is(Kind::Name) && !key.is_capitalized();
        let resolved = if is_label { NOTHING } else { self.value(key) };
        let resolved = &self.values[resolved];
        let name = if resolved.is_literal() { resolved.text.clone() } else { key.text.clone() };
        self.values.make(Form::Pair, &name, &[value])
    }

    pub fn operate(&mut self, operator: &str, operands: &[Id], line: u32) -> Id {
        let value = match (operator, operands) {
            ("%", &[format, arguments]) if self.values.is_text(format) => {
                let given = &self.values[arguments];
                let all =
                    if given.form == Form::List { given.operands.clone() } else { vec![arguments] };
                self.format(format, &all, line)
            }
            ("[]", &[list, index]) if self.values[list].form == Form::List => {
                match self.values[index].text.parse() {
                    Ok(at) if self.values[index].is_literal() => self.values.part(list, at, 0),
                    _ => self.values.operator(operator, operands),
                }
            }
            _ => self.values.operator(operator, operands),
        };
        let (core, _) = self.values.signed(value);
        let operands = operands.iter().map(|id| self.values.signed(*id).0);
        let is_link = |id: &Id| {
            *id != core
                && self.values.is_chain(*id, &self.values[core].text)
                && !self.values[core].operands.iter().any(|kept| self.values.signed(*kept).0 == *id)
        };
        self.trace.links.extend(operands.filter(is_link));
        if self.values.is_conjunction(core) {
            self.test(core, line, 0);
        }
        let is_computed = self.values[core].form == Form::Operator && !self.is_relayed(core);
        self.note(if is_computed { Role::Computed } else { Role::Data }, core, line);
        value
    }

    /// Whether a condition only asks which way an earlier branch went, as `err != nil` does
    /// after a helper.
    pub fn is_relayed(&self, condition: Id) -> bool {
        let value = &self.values[condition];
        let is_choice = |id: &Id| self.values[*id].form == Form::Choice;
        let is_null = |id: &Id| self.values.is(*id, "null");
        let compares = value.form == Form::Operator && matches!(&*value.text, "==" | "is");
        let asks_for_error = value.text == "is" || value.operands.iter().any(is_null);
        is_choice(&condition)
            || (compares && asks_for_error && value.operands.iter().any(is_choice))
    }

    fn default_value(&mut self, parameter: &'a Term, input: Id, default: Id) {
        // A new parameter whose default was a literal in the body keeps the behaviour.
        if input == UNKNOWN {
            self.frame.locals.insert(parameter.bound_name(), default);
        } else if default != NOTHING {
            let stored = self.values.make(Form::Store, "default", &[input, default]);
            self.note(Role::Outcome, stored, parameter.line);
        }
    }

    /// Gives the names in a pattern their parts of `value`.
    pub fn bind(&mut self, pattern: &'a Term, value: Id) {
        match pattern.kind {
            Kind::Name => drop(self.frame.locals.insert(&pattern.text, value)),
            Kind::Parameter => self.bind(pattern.pattern(), value),
            Kind::Pair => {
                let field = self.values.member(value, &pattern.key().text);
                self.bind(pattern.value(), field);
            }
            Kind::List | Kind::Call => {
                let parts =
                    if pattern.is(Kind::Call) { pattern.arguments() } else { &pattern.children };
                let unwraps = pattern.spells(Word::SomeVariant) || pattern.spells(Word::OkVariant);
                for (index, inner) in parts.iter().enumerate() {
                    let is_whole = unwraps || inner.is(Kind::Parameter) || inner.is(Kind::Pair);
                    let part = if is_whole { value } else { self.values.part(value, index, 0) };
                    self.bind(inner, part);
                }
            }
            Kind::Record => {
                for entry in &pattern.children {
                    let named = self.values.member(value, entry.bound_name());
                    self.bind(entry, if entry.is(Kind::Parameter) { named } else { value });
                }
            }
            Kind::Member | Kind::Literal | Kind::Text => {}
            _ => pattern.children.iter().for_each(|inner| self.bind(inner, value)),
        }
    }

    fn assignment(&mut self, term: &'a Term) -> Id {
        let (target, written) = (term.target(), term.value());
        if written.is(Kind::Function) && target.is(Kind::Name) && term.text == "let" {
            self.frame.local_functions.insert(&target.text, written);
            return NOTHING;
        }
        let mut value = self.value(written);
        if !matches!(&*term.text, "" | "let") {
            let old = self.value(target);
            value = self.operate(&term.text, &[old, value], term.line);
        }
        if target.is(Kind::List) && target.children.iter().any(|part| !part.is(Kind::Name)) {
            for (index, part) in target.children.iter().enumerate() {
                let value = self.values.part(value, index, 0);
                self.store(part, value, term);
            }
        } else {
            self.store(target, value, term);
        }
        // An assignment inside a condition stands for its value.
        if self.is_local(target, term) { value } else { NOTHING }
    }

    fn is_local(&self, target: &Term, assignment: &Term) -> bool {
        assignment.text == "let" || self.frame.locals.contains_key(&*target.text)
    }

    fn store(&mut self, target: &'a Term, value: Id, assignment: &Term) {
        let place = match target.kind {
            Kind::Name if !self.is_local(target, assignment) && target.text != "_" => {
                self.values.member(NOTHING, &target.text)
            }
            Kind::Member => {
                let object = self.value(target.receiver());
                self.values.make(Form::Access, &target.text, &[object])
            }
            Kind::Operator => self.value(target),
            _ => return self.bind(target, value),
        };
        let stored = self.stored(place, value, 0);
        self.note_use(Role::Outcome, stored, assignment.line, 0);
    }

    /// Storing a choice is a choice of stores.
    fn stored(&mut self, place: Id, value: Id, depth: usize) -> Id {
        match (self.values[value].form, self.values[value].operands.as_slice()) {
            (Form::Choice, &[condition, then, otherwise]) if depth < 6 => {
                let then = self.stored(place, then, depth + 1);
                let otherwise = self.stored(place, otherwise, depth + 1);
                self.values.choice(condition, then, otherwise)
            }
            // A blank side is most often what a helper hands back beside an error.
            _ if place == value || (depth > 0 && self.values.is_zero(value)) => NOTHING,
            _ => self.values.make(Form::Store, "", &[place, value]),
        }
    }
}
