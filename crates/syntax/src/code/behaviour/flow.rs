//! Following blocks, branches, loops and exits.

use std::collections::HashMap;

use super::trace::{Role, Tracer};
use super::values::{Form, Id, NOTHING, UNKNOWN};
use crate::code::languages::Feature;
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

/// How far conjunctions are taken apart.
const MAX_LOGIC_DEPTH: usize = 8;

/// Where one arm of a branch ends up.
struct Path<'a> {
    condition: Id,
    value: Id,
    locals: HashMap<&'a str, Id>,
    guards: Vec<(Id, bool)>,
}

impl<'a> Tracer<'_, 'a> {
    /// The value of a block is that of its last statement.
    pub fn block(&mut self, statements: &'a [Term]) -> Id {
        let is_declared =
            |it: &&Term| it.is(Kind::Function) && it.is_named() && it.marks().is_empty();
        for function in statements.iter().filter(is_declared) {
            self.frame.local_functions.insert(&function.text, function);
        }
        let mut last = NOTHING;
        for statement in statements.iter().filter(|term| !is_declared(term)) {
            if self.ended {
                break;
            }
            last = self.value(statement);
            match statement.kind {
                Kind::Assign => last = NOTHING,
                Kind::Call if self.values[last].form == Form::Access => {
                    self.note(Role::Chosen, last, statement.line);
                }
                _ => {}
            }
        }
        last
    }

    /// A class inside a function: its methods are followed like closures.
    pub fn class(&mut self, class: &'a Term) -> Id {
        self.operands(class.body().statements());
        NOTHING
    }

    /// Follows a function's body in the present frame, and gives its result.
    pub fn body(&mut self, function: &'a Term) -> Id {
        let outer_results = std::mem::take(&mut self.frame.results);
        let outer_guard = std::mem::replace(&mut self.frame.first_guard, self.guards.len());
        let tail = self.value(function.body());
        let mut results = std::mem::replace(&mut self.frame.results, outer_results);
        let mut result = match self.ended {
            true => results.pop().map_or(NOTHING, |(_, value)| value),
            false if self.scope.has(Feature::ReturnsTail) => tail,
            false => NOTHING,
        };
        for (guards, value) in results.into_iter().rev() {
            let signed = |(id, truth): (Id, bool)| if truth { id } else { self.values.not(id) };
            let conditions: Vec<Id> = guards.into_iter().map(signed).collect();
            let all = conditions.into_iter().reduce(|a, b| self.values.operator("&&", &[a, b]));
            result = self.values.choice(all.unwrap_or(UNKNOWN), value, result);
        }
        self.guards.truncate(self.frame.first_guard);
        self.frame.first_guard = outer_guard;
        self.ended = false;
        result
    }

    pub fn exit(&mut self, term: &'a Term) -> Id {
        match term.kind {
            Kind::Return => {
                let value = self.value(term.value());
                let guards = &self.guards[self.frame.first_guard.min(self.guards.len())..];
                let guards = guards[guards.len().saturating_sub(MAX_LOGIC_DEPTH / 2)..].to_vec();
                self.frame.results.push((guards, value));
                // So that a finding points at this line and not at the function's first.
                self.note(Role::Data, value, term.line);
            }
            Kind::Throw => return self.throw(term, &term.children),
            Kind::Assert => {
                let condition = self.value(term.condition());
                self.test(condition, term.line, 0);
                return self.note(Role::Chosen, condition, term.line);
            }
            _ if term.text == "break" => {
                let jump = self.values.make(Form::Other, "break", &[]);
                self.note(Role::Outcome, jump, term.line);
            }
            _ => {}
        }
        self.ended = true;
        NOTHING
    }

    pub fn throw(&mut self, term: &'a Term, error: &'a [Term]) -> Id {
        if !term.walk().any(|part| part.words().means_unwritten(&part.text)) {
            // The cause that Python chains on is no part of the error.
            let error = if term.is(Kind::Throw) { &error[..error.len().min(1)] } else { error };
            let operands = self.operands(error);
            let thrown = self.values.make(Form::Throw, "", &operands);
            self.note(Role::Outcome, thrown, term.line);
        }
        self.ended = true;
        NOTHING
    }

    /// Notes the plain conditions that `condition` is made of.
    pub fn test(&mut self, condition: Id, line: u32, depth: usize) {
        let (core, _) = self.values.signed(condition);
        if !self.values.is_conjunction(core) {
            if !self.is_relayed(core) && !self.values[core].is_literal() {
                self.note(Role::Tested, core, line);
            }
        } else if depth < MAX_LOGIC_DEPTH {
            for operand in self.values[core].operands.clone() {
                self.test(operand, line, depth + 1);
            }
        }
    }

    /// Goes on under the assumption that `condition` has the given truth.
    pub fn assume(&mut self, condition: Id, truth: bool) {
        let mut pending = vec![(condition, truth)];
        for _ in 0..2 * MAX_LOGIC_DEPTH {
            let Some((condition, truth)) = pending.pop() else { break };
            let (core, sign) = self.values.signed(condition);
            if sign == truth && self.values.is_conjunction(core) {
                pending.extend(self.values[core].operands.iter().map(|operand| (*operand, true)));
            } else {
                self.guards.push((core, sign == truth));
            }
        }
    }

    /// The condition that `subject` fits `pattern`, whose names are bound on the way.
    pub fn fits(&mut self, subject: Id, pattern: &'a Term) -> Id {
        let is_binding = pattern.is(Kind::Name)
            && !pattern.is_capitalized()
            && self.scope.find(&pattern.text, self.frame.owner, None).is_none();
        let [is_some, is_ok, is_err] =
            [Word::SomeVariant, Word::OkVariant, Word::ErrVariant].map(|word| pattern.spells(word));
        match pattern.kind {
            Kind::Operator if matches!(&*pattern.text, "|" | "||") => {
                let each: Vec<Id> =
                    pattern.children.iter().map(|p| self.fits(subject, p)).collect();
                let either = each.into_iter().reduce(|a, b| self.values.operator("||", &[a, b]));
                either.unwrap_or(UNKNOWN)
            }
            Kind::Operator if pattern.children.len() == 1 => {
                let bound = self.value(pattern.left());
                let operator = if pattern.text == "!" { "!=" } else { &pattern.text };
                self.operate(operator, &[subject, bound], pattern.line)
            }
            Kind::Name if is_binding => {
                self.bind(pattern, subject);
                self.values.make(Form::Literal, "true", &[])
            }
            Kind::Call if (is_some || is_ok || is_err) && pattern.argument(0).is(Kind::Name) => {
                self.bind(pattern, subject);
                let (test, absent) = match is_some {
                    true => ("==", self.values.make(Form::Literal, "null", &[])),
                    false => ("is", self.values.make(Form::Other, "Err", &[])),
                };
                let fails = self.operate(test, &[subject, absent], pattern.line);
                if is_err { fails } else { self.values.not(fails) }
            }
            Kind::Call | Kind::List | Kind::Record | Kind::Other => {
                self.bind(pattern, subject);
                let fixed = pattern.walk().filter(|part| part.is_scalar() || part.is_capitalized());
                let mut operands = vec![subject];
                for part in fixed.filter(|part| !part.is(Kind::Name) || pattern.is(Kind::Other)) {
                    operands.push(match part.kind {
                        Kind::Literal | Kind::Text => self.value(part),
                        _ => self.values.member(NOTHING, &part.text),
                    });
                }
                self.operate("is", &operands, pattern.line)
            }
            _ => {
                let expected = self.value(pattern);
                self.operate("==", &[subject, expected], pattern.line)
            }
        }
    }

    fn condition(&mut self, subject: Option<Id>, arm: &'a Term) -> Option<Id> {
        let pattern = arm.condition().exists().then(|| match subject {
            Some(subject) => self.fits(subject, arm.condition()),
            None => self.value(arm.condition()),
        });
        let pattern = pattern.filter(|id| !self.values.is(*id, "true"));
        let guard = arm.guard().exists().then(|| self.value(arm.guard()));
        pattern.into_iter().chain(guard).reduce(|a, b| self.values.operator("&&", &[a, b]))
    }

    pub fn branch(&mut self, branch: &'a Term) -> Id {
        let subject = branch.subject().exists().then(|| self.value(branch.subject()));
        let outer = self.guards.len();
        let mut paths = Vec::new();
        let mut covered = false;
        // What holds afterwards because the arms so far have all left.
        let mut lasting = outer;
        for arm in branch.arms() {
            let condition = self.condition(subject, arm);
            // A helper's arms that these arguments rule out are no part of the caller.
            let is_decided = |truth| {
                self.stack.len() > 1 && condition.is_some_and(|id| self.values.is(id, truth))
            };
            if covered || is_decided("false") {
                continue;
            }
            let condition = condition.filter(|_| !is_decided("true"));
            let (locals, excluded) = (self.frame.locals.clone(), self.guards.len());
            if let Some(condition) = condition {
                self.test(condition, arm.line, 0);
                self.assume(condition, true);
                self.trace.arms += 1;
            }
            let value = self.value(arm.body());
            let reached = std::mem::replace(&mut self.frame.locals, locals);
            if !self.spend(reached.len() / 4 + (self.guards.len() - outer) / 16) {
                return UNKNOWN;
            } else if !std::mem::take(&mut self.ended) {
                let guards = self.guards[outer..].to_vec();
                let condition = condition.unwrap_or(UNKNOWN);
                paths.push(Path { condition, value, locals: reached, guards });
            }
            self.guards.truncate(excluded);
            match condition {
                Some(condition) => self.assume(condition, false),
                None => covered = true,
            }
            if paths.is_empty() {
                lasting = self.guards.len();
            }
        }
        let is_total = subject.is_some() && self.scope.has(Feature::ExhaustiveMatch);
        if !covered && !is_total {
            let (locals, guards) = (self.frame.locals.clone(), self.guards[outer..].to_vec());
            paths.push(Path { condition: UNKNOWN, value: NOTHING, locals, guards });
        }
        self.guards.truncate(if paths.len() == 1 { outer } else { lasting });
        self.merge(paths)
    }

    /// Goes on from where the paths meet.
    fn merge(&mut self, mut paths: Vec<Path<'a>>) -> Id {
        let Some(mut merged) = paths.pop() else {
            self.ended = true;
            return NOTHING;
        };
        if paths.is_empty() {
            self.guards.append(&mut merged.guards);
        }
        for path in paths.into_iter().rev() {
            merged.value = self.values.choice(path.condition, path.value, merged.value);
            let mut locals: Vec<_> = path.locals.into_iter().collect();
            locals.sort_unstable();
            for (name, value) in locals {
                let other = merged.locals.entry(name).or_insert(value);
                *other = self.values.choice(path.condition, value, *other);
            }
        }
        self.frame.locals = merged.locals;
        merged.value
    }

    pub fn repetition(&mut self, term: &'a Term) -> Id {
        self.trace.loops.push(&term.text);
        self.value(term.initializer());
        let source = self.operand(term.iterated());
        let outer = self.guards.len();
        self.carry(term.body());
        let element = self.values.make(Form::Element, "", &[source]);
        self.bind(term.pattern(), element);
        if term.condition().exists() {
            let condition = self.value(term.condition());
            self.test(condition, term.line, 0);
            self.assume(condition, true);
        } else if source != NOTHING {
            self.note(Role::Computed, element, term.line);
        }
        let value = self.operand(term.body());
        self.guards.truncate(outer);
        self.ended = false;
        self.carry(term.body());
        let collects = term.text == "comprehension";
        if collects { self.values.make(Form::Carried, "", &[value]) } else { NOTHING }
    }

    /// Marks the locals that `body` changes as depending on how often it runs.
    pub fn carry(&mut self, body: &'a Term) {
        let targets = body.all(Kind::Assign).flat_map(|term| match term.target() {
            list if list.is(Kind::List) => &list.children[..],
            single => std::slice::from_ref(single),
        });
        for target in targets.filter(|target| target.is(Kind::Name)) {
            if let Some(value) = self.frame.locals.get_mut(&*target.text)
                && self.values[*value].form != Form::Carried
            {
                *value = self.values.make(Form::Carried, "", &[*value]);
            }
        }
    }

    pub fn attempt(&mut self, term: &'a Term) -> Id {
        let (body, rest) = term.split_at_catch();
        let outer = self.guards.len();
        let mut paths = Vec::new();
        let mut value = self.block(body);
        let mut condition = UNKNOWN;
        for part in rest.iter().filter(|part| part.is(Kind::Catch)).map(Some).chain([None]) {
            if !std::mem::take(&mut self.ended) {
                let locals = self.frame.locals.clone();
                paths.push(Path { condition, value, locals, guards: Vec::new() });
            }
            self.guards.truncate(outer);
            let Some(catch) = part else { break };
            let types = self.operands(catch.caught_types());
            for caught in if types.is_empty() { vec![NOTHING] } else { types } {
                condition = self.values.make(Form::Other, "catch", &[caught]);
                self.note(Role::Tested, condition, catch.line);
            }
            self.assume(condition, true);
            self.trace.arms += 1;
            let error = self.values.make(Form::Slot, "error", &[]);
            self.frame.locals.insert(&catch.text, error);
            value = self.value(catch.body());
        }
        paths.reverse();
        let value = self.merge(paths);
        let ended = std::mem::take(&mut self.ended);
        for cleanup in rest.iter().filter(|part| !part.is(Kind::Catch)) {
            self.value(cleanup);
        }
        self.ended |= ended;
        value
    }
}
