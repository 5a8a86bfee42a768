//! Following names, calls and closures.

use super::asides::is_unobserved;
use super::outline::Found;
use super::trace::{Frame, Role, Tracer};
use super::values::{Form, Id, NOTHING, UNKNOWN, Value};
use crate::code::languages::Feature;
use crate::code::parse::format_style;
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word::*;

/// How many calls deep the project's own functions are followed.
const MAX_CALL_DEPTH: usize = 8;

impl<'a> Tracer<'_, 'a> {
    pub fn name(&mut self, term: &'a Term) -> Id {
        match &*term.text {
            _ if term.spells(SelfName) => self.frame.this,
            _ if term.spells(Null) => self.values.make(Form::Literal, "null", &[]),
            name => match (self.frame.locals.get(name), self.frame.local_functions.get(name)) {
                (Some(value), _) => *value,
                (_, Some(function)) => self.closure(function),
                _ => self.field(term, self.frame.this, true),
            },
        }
    }

    pub fn member(&mut self, term: &'a Term) -> Id {
        let object = self.operand(term.receiver());
        self.field(term, object, self.is_ours(term.receiver(), object))
    }

    /// Whether the receiver is `self`, or the name of a class or module.
    fn is_ours(&self, receiver: &Term, value: Id) -> bool {
        let named = &self.values[value];
        let is_namespace = named.form == Form::Access
            && !receiver.is(Kind::Call)
            && !self.values.words.is_library(&named.text)
            && (receiver.is(Kind::Name) || named.is_capitalized());
        value == self.frame.this || value == NOTHING || is_namespace
    }

    /// A constant's value, a property's result, or else the name as it is.
    fn field(&mut self, term: &'a Term, object: Id, is_ours: bool) -> Id {
        if term.spells(TypeField) {
            return self.outside("type", NOTHING, vec![object], term.line);
        }
        let is_qualified = term.receiver().is(Kind::Name) && object != self.frame.this;
        let owner = if is_qualified { &term.receiver().text } else { self.frame.owner };
        let found = self.scope.find(&term.text, owner, Some(0));
        let Some(found) = found.filter(|(unit, _)| self.may_enter(unit.terms[0])) else {
            return self.values.member(object, &term.text);
        };
        let (definition, line) = (found.0.terms[0], term.line);
        let is_bare_call = term.is(Kind::Name) && self.scope.has(Feature::BareCalls);
        match found.0.function() {
            None if is_ours && definition.exists() && !is_state(definition) => {
                self.enter(found, line, NOTHING, |tracer| tracer.value(definition))
            }
            Some(function) if is_getter(function) || is_bare_call => {
                self.enter(found, line, object, |tracer| tracer.apply(function, &[]))
            }
            Some(function) if is_ours && is_computing(function) => {
                self.enter(found, line, object, |tracer| tracer.closure_result(function))
            }
            _ => self.values.member(object, &term.text),
        }
    }

    fn may_enter(&self, term: &Term) -> bool {
        self.stack.len() < MAX_CALL_DEPTH
            && !self.stack.iter().any(|open| std::ptr::eq(*open, term))
    }

    /// Runs `follow` in a fresh frame for `unit`.
    fn enter(
        &mut self,
        (unit, is_foreign): Found<'a>,
        line: u32,
        this: Id,
        follow: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        let call_line = self.frame.call_line.or(is_foreign.then_some(line));
        let mut frame = Frame { owner: unit.owner, this, call_line, ..Frame::default() };
        frame.locals.extend(unit.function().map(|it| (&*it.self_parameter().text, this)));
        let outer = std::mem::replace(&mut self.frame, frame);
        self.stack.push(unit.terms[0]);
        self.trace.entered.push(unit.terms[0]);
        let value = follow(self);
        self.stack.pop();
        self.frame = outer;
        value
    }

    /// Binds the arguments and follows the body.
    fn apply(&mut self, function: &'a Term, arguments: &[Id]) -> Id {
        for (index, parameter) in function.passed_parameters().iter().enumerate() {
            let placed =
                arguments.get(index).copied().filter(|id| self.values[*id].form != Form::Pair);
            let value = match self.keyword(arguments, parameter.bound_name()).or(placed) {
                Some(value) => value,
                None if parameter.default_value().exists() => self.value(parameter.default_value()),
                None => UNKNOWN,
            };
            self.bind(parameter, value);
        }
        self.body(function)
    }

    /// The argument that is passed under `name`.
    fn keyword(&self, arguments: &[Id], name: &str) -> Option<Id> {
        let mut given = arguments.iter().map(|id| &self.values[*id]);
        given.find(|one| one.form == Form::Pair && one.text == name).map(|pair| pair.operands[0])
    }

    fn closure_result(&mut self, function: &'a Term) -> Id {
        let count = function.passed_parameters().len();
        let slots: Vec<Id> =
            (0..count).map(|at| self.values.make(Form::Slot, &at.to_string(), &[])).collect();
        let result = self.apply(function, &slots);
        self.note_use(Role::Chosen, result, function.line, 0);
        self.values.make(Form::Closure, "", &[result])
    }

    pub fn closure(&mut self, function: &'a Term) -> Id {
        self.nested(function, |tracer| {
            tracer.carry(function.body());
            let value = tracer.closure_result(function);
            tracer.carry(function.body());
            value
        })
    }

    /// Runs `follow` for a function that sees, and may change, the locals around it.
    fn nested(&mut self, function: &'a Term, follow: impl FnOnce(&mut Self) -> Id) -> Id {
        if self.stack.iter().any(|open| std::ptr::eq(*open, function) && open.body().exists())
            && self.frame.local_functions.values().any(|local| std::ptr::eq(*local, function))
        {
            return UNKNOWN;
        }
        let names = function.parameters().iter().flat_map(Term::names);
        let shadowed: Vec<_> =
            names.map(|name| (name, self.frame.locals.get(name).copied())).collect();
        self.stack.push(function);
        let value = follow(self);
        self.stack.pop();
        for (name, outer) in shadowed {
            match outer {
                Some(outer) => self.frame.locals.insert(name, outer),
                None => self.frame.locals.remove(name),
            };
        }
        value
    }

    pub fn call(&mut self, term: &'a Term) -> Id {
        let (name, written) = (term.text.as_str(), term.receiver());
        if let Some(value) = self.special_form(term) {
            return value;
        }
        let receiver = if written.exists() { self.operand(written) } else { self.frame.this };
        let is_ours = self.is_ours(written, receiver);
        let arguments = self.operands(term.arguments());
        if !written.exists() {
            if let Some(&function) = self.frame.local_functions.get(name) {
                return self.nested(function, |tracer| tracer.apply(function, &arguments));
            } else if let Some(&callee) = self.frame.locals.get(name).filter(|_| !name.is_empty()) {
                return self.outside("", callee, arguments, term.line);
            }
        }
        let is_own = receiver == self.frame.this;
        let owner = if is_own { self.frame.owner } else { &written.text };
        let found = self.scope.find(name, owner, Some(arguments.len()));
        if let Some(found @ (unit, is_foreign)) = found
            && let Some(function) = unit.function().filter(|function| function.body().exists())
            && self.may_enter(function)
            && (unit.owner == owner || (is_own && !is_foreign) || !term.words().is_library(name))
            && (is_ours || !unit.owner.is_empty())
        {
            let is_static =
                unit.owner == owner || (is_ours && !self.scope.files[0].declared.contains(owner));
            let this = if is_static && !is_own { NOTHING } else { receiver };
            return self.enter(found, term.line, this, |tracer| tracer.apply(function, &arguments));
        } else if is_ours && (self.is_unwritten)(name) {
            return UNKNOWN;
        }
        self.library(term, receiver, arguments)
    }

    /// The value of a call whose arguments are not simply followed.
    fn special_form(&mut self, term: &'a Term) -> Option<Id> {
        let (receiver, first) = (term.receiver(), term.argument(0));
        let is_stub = || term.words().means_unwritten(&term.text);
        let throws = term.means(Thrower) && (!receiver.exists() || is_stub());
        Some(match (first.kind, &first.children[..]) {
            _ if throws => self.throw(term, term.arguments()),
            (Kind::Text, _) if term.means(Import) => UNKNOWN,
            _ if is_unobserved(term) => NOTHING,
            (Kind::Function, _) if term.spells(Memoizer) => self.value(first),
            (Kind::Function, _) if term.spells(Evaluator) => {
                self.nested(first, |tracer| tracer.apply(first, &[]))
            }
            // An anonymous class with one method is a lambda.
            (Kind::Block, [method]) if method.is(Kind::Function) && term.arguments().len() == 1 => {
                self.nested(method, |tracer| match method.body().statements() {
                    [only] if only.is(Kind::Call) && method.parameters().is_empty() => {
                        let result = tracer.value(only);
                        tracer.values.make(Form::Closure, "", &[result])
                    }
                    _ => tracer.closure_result(method),
                })
            }
            _ => return None,
        })
    }

    /// A call that is not the project's own.
    fn library(&mut self, term: &'a Term, receiver: Id, mut arguments: Vec<Id>) -> Id {
        let (name, written, line) = (term.text.as_str(), term.receiver(), term.line);
        let is_stub = |it: &Value| it.form == Form::Text && term.words().means_unwritten(&it.text);
        let is_free = !written.exists() || written.is_capitalized();
        let made = if term.spells(New) { written } else { term };
        let has_no_size = !term.argument(0).exists() || term.argument(0).text == "0";
        let is_empty = (arguments.is_empty() && is_free && made.means(Collection))
            || (arguments.len() == 1 && term.spells(Preallocated))
            || (has_no_size && term.spells(Make));
        let is_dict = || is_free && term.spells(Collection) && term.spells(Transparent);
        match arguments[..] {
            _ if is_empty => self.values.make(Form::List, "", &[]),
            // C#'s `new()` makes whatever is declared.
            [] if name.is_empty() && !written.exists() => UNKNOWN,
            [_, _] if is_free && term.means(Power) => self.operate("**", &arguments, line),
            [index] if written.exists() && term.spells(At) => {
                self.operate("[]", &[receiver, index], line)
            }
            [] if !is_free && term.means(Transparent) => receiver,
            [first, ..] if self.values[first].form == Form::Pair && is_dict() => {
                self.values.make(Form::Record, "", &arguments)
            }
            [only] if term.spells(Converter) || (is_free && term.means(Transparent)) => only,
            // The error that a stub returns.
            [only] if is_stub(&self.values[only]) => NOTHING,
            [only] if made.means(Set) && self.values[only].form == Form::List => only,
            [_] if term.spells(Collector) => receiver,
            [only] if term.spells(Repr) && !written.exists() => {
                let style = self.values.make(Form::Text, "r", &[]);
                let styled = self.values.join(&[only, style]);
                self.note(Role::Data, styled, line)
            }
            // A pattern does the same, compiled or not.
            [pattern, _, ..] if written.spells(RegexModule) && !term.spells(Converter) => {
                self.outside(name, pattern, arguments.split_off(1), line)
            }
            [_, value] if term.spells(Cast) => value,
            // Which side is asked matters only where one is null.
            [other] if written.exists() && term.spells(Equals) => {
                let (first, second) = (receiver.min(other), receiver.max(other));
                self.outside(name, first, vec![second], line)
            }
            [object, key] if term.spells(GetField) && !written.exists() => {
                match self.values.is_text(key) {
                    true => self.values.member(object, &self.values[key].text.clone()),
                    false => self.operate("[]", &[object, key], line),
                }
            }
            _ if term.spells(New) && written.is_capitalized() && !written.is(Kind::Call) => {
                self.outside(&written.text, NOTHING, arguments, line)
            }
            _ => self.formatting(term, receiver, arguments),
        }
    }

    /// A call that may take a format string, as its receiver or as an early argument.
    fn formatting(&mut self, term: &Term, receiver: Id, mut arguments: Vec<Id>) -> Id {
        let is_formatter = term.means(Formatter);
        let format = arguments.iter().take(2).position(|id| self.values.is_text(*id));
        if is_formatter && self.values.is_text(receiver) {
            return self.format(receiver, &arguments, term.line);
        } else if let Some(at) = format.filter(|_| is_formatter || term.means(Printer)) {
            let text = self.format(arguments[at], &arguments[at + 1..], term.line);
            if is_formatter {
                return text;
            }
            arguments.splice(at.., [text]);
        }
        self.outside(&term.text, receiver, arguments, term.line)
    }

    fn outside(&mut self, name: &str, receiver: Id, mut operands: Vec<Id>, line: u32) -> Id {
        operands.insert(0, receiver);
        let value = self.values.access(name, &operands);
        let role = if self.values[value].is_literal() { Role::Data } else { Role::Computed };
        self.note(role, value, line)
    }

    /// Fills in a format string's `{}`, `{0}`, `{name}` and `%s`.
    pub fn format(&mut self, format: Id, arguments: &[Id], line: u32) -> Id {
        let text = self.values[format].text.replace("%%", "\0");
        let mut unnamed = arguments.iter().copied();
        let mut pieces = Vec::new();
        let mut rest = text.as_str();
        while let Some((plain, key, style, after)) = placeholder(rest) {
            let value = self.keyword(arguments, key).or_else(|| match key.parse::<usize>() {
                _ if key.is_empty() => unnamed.next(),
                Ok(at) => arguments.get(at).copied(),
                Err(_) => self.frame.locals.get(key).copied(),
            });
            pieces.push(self.values.make(Form::Text, &plain.replace('\0', "%"), &[]));
            pieces.push(value.unwrap_or(UNKNOWN));
            pieces.push(self.values.make(Form::Text, style, &[]));
            rest = after;
        }
        pieces.push(self.values.make(Form::Text, &rest.replace('\0', "%"), &[]));
        let joined = self.values.join(&pieces);
        self.note(Role::Data, joined, line)
    }
}

/// The text before the first placeholder, its key, its style, and the text after it.
fn placeholder(text: &str) -> Option<(&str, &str, &str, &str)> {
    text.match_indices(['{', '%']).find_map(|(at, opener)| {
        let (before, rest) = (&text[..at], &text[at + 1..]);
        let closes = |c: char| if opener == "{" { c == '}' } else { c.is_ascii_alphabetic() };
        let (end, _) = rest.char_indices().take(40).find(|(_, c)| closes(*c))?;
        let inside = &rest[..end];
        let (key, style) = match opener {
            "{" => inside.split_at(inside.find([':', '!']).unwrap_or(end)),
            _ => ("", &rest[..=end]),
        };
        let is_placeholder = !inside.contains([' ', '{', '%', '"']);
        is_placeholder.then_some((before, key, format_style(style), &rest[end + 1..]))
    })
}

/// Lowering gives a getter of any language this mark.
fn is_getter(function: &Term) -> bool {
    function.marks().iter().any(|mark| mark.text.ends_with("property"))
}

/// Whether a method does something, and more than to hand out the field of its own name.
fn is_computing(function: &Term) -> bool {
    let body = function.body();
    !body.children.is_empty() && body.all(Kind::Member).all(|field| field.text != function.text)
}

/// An empty collection is there to be filled, and is told from others by its name.
fn is_state(value: &Term) -> bool {
    match value.kind {
        Kind::List | Kind::Record => value.children.is_empty(),
        Kind::Call => value.arguments().is_empty() && !value.means(Transparent),
        _ => false,
    }
}
