//! Following names, calls and closures.

use super::outline::{Unit, parameter_name, passed_parameters};
use super::trace::{Frame, Role, Tracer};
use super::values::{Form, Id, NOTHING, UNKNOWN};
use super::vocabulary::*;
use crate::code::tree::{Kind, Term, format_style};

/// How many calls deep the project's own functions are followed.
const CALL_DEPTH: usize = 8;

impl<'s, 'a> Tracer<'_, 's, 'a> {
    pub fn name(&mut self, term: &'a Term) -> Id {
        match &*term.text {
            "self" | "this" | "cls" | "Self" | "static" => self.frame.this,
            "None" => self.values.make(Form::Literal, "null", &[]),
            name => match (self.frame.locals.get(name), self.frame.local_functions.get(name)) {
                (Some(value), _) => *value,
                (_, Some(function)) => self.closure(function),
                _ => self.field(term, self.frame.this, true),
            },
        }
    }

    pub fn member(&mut self, term: &'a Term) -> Id {
        let object = self.operand(term.at(0));
        self.field(term, object, self.is_ours(term.at(0), object))
    }

    /// Whether the receiver is `self`, or the name of a class or module.
    fn is_ours(&self, receiver: &Term, value: Id) -> bool {
        let named = &self.values[value];
        let is_namespace = named.form == Form::Access
            && !receiver.is(Kind::Call)
            && !is_library(&named.text)
            && (receiver.is(Kind::Name) || named.text.starts_with(char::is_uppercase));
        value == self.frame.this || value == NOTHING || is_namespace
    }

    /// A constant's value, a property's result, or else the name as it is.
    fn field(&mut self, term: &'a Term, object: Id, is_ours: bool) -> Id {
        let owner = if term.at(0).is(Kind::Name) && object != self.frame.this {
            &term.at(0).text
        } else {
            self.frame.owner
        };
        let found = self
            .scope
            .find(&term.text, owner, Some(0))
            .filter(|(unit, _)| self.may_enter(unit.terms[0]));
        let Some((unit, is_foreign)) = found else { return self.values.member(object, &term.text) };
        let language = self.scope.0[0].source.language;
        match unit.function() {
            None if is_ours && unit.terms[0].exists() && !self.is_state(unit) => {
                self.enter(unit, is_foreign, term.line, NOTHING, |tracer| {
                    tracer.value(unit.terms[0])
                })
            }
            Some(function)
                if is_getter(function)
                    || (language.calls_without_parentheses && term.is(Kind::Name)) =>
            {
                self.enter(unit, is_foreign, term.line, object, |tracer| {
                    tracer.apply(function, &[])
                })
            }
            Some(function)
                if is_ours && !function.body().children.is_empty() && !is_accessor(function) =>
            {
                self.enter(unit, is_foreign, term.line, object, |tracer| {
                    tracer.closure_result(function)
                })
            }
            _ => self.values.member(object, &term.text),
        }
    }

    /// An empty collection is there to be filled, and is told from others by its name.
    fn is_state(&self, unit: &Unit) -> bool {
        let value = unit.terms[0];
        let is_collection =
            matches!(value.kind, Kind::List | Kind::Record) && value.children.is_empty();
        is_collection
            || (value.is(Kind::Call) && value.rest().is_empty() && !among(&value.text, TRANSPARENT))
    }

    fn may_enter(&self, term: &Term) -> bool {
        self.stack.len() < CALL_DEPTH && !self.stack.iter().any(|open| std::ptr::eq(*open, term))
    }

    /// Runs `follow` in a fresh frame for `unit`.
    fn enter(
        &mut self,
        unit: &Unit<'a>,
        is_foreign: bool,
        line: u32,
        this: Id,
        follow: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        let call_line = self.frame.call_line.or(is_foreign.then_some(line));
        let mut frame = Frame { owner: unit.owner, this, call_line, ..Frame::default() };
        frame.locals.extend(unit.function().map(|function| (&*function.at(3).text, this)));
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
        let is_keyword = |id: Id, tracer: &Self| tracer.values[id].form == Form::Pair;
        for (index, parameter) in passed_parameters(function).iter().enumerate() {
            let name = parameter_name(parameter);
            let keyword = arguments
                .iter()
                .find(|id| is_keyword(**id, self) && self.values[**id].text == name);
            let value = match (keyword, arguments.get(index)) {
                (Some(pair), _) => self.values[*pair].operands[0],
                (_, Some(id)) if !is_keyword(*id, self) => *id,
                _ if parameter.at(1).exists() => self.value(parameter.at(1)),
                _ => UNKNOWN,
            };
            self.bind(parameter, value);
        }
        self.body(function)
    }

    fn closure_result(&mut self, function: &'a Term) -> Id {
        let count = passed_parameters(function).len();
        let slots: Vec<Id> =
            (0..count).map(|at| self.values.make(Form::Slot, &at.to_string(), &[])).collect();
        let result = self.apply(function, &slots);
        self.settle(Role::Chosen, result, function.line, 0);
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
        let names = function.at(1).names();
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
        let name = term.text.as_str();
        if matches!(name, "todo!" | "unimplemented!")
            || (among(name, THROWERS) && !term.at(0).exists())
        {
            return self.throw(term, term.rest());
        } else if among(name, &["require", "import"]) && term.at(1).is(Kind::Text) {
            return UNKNOWN;
        } else if is_logging(&term.at(0).text, name)
            || (term.at(0).text == "Collectors" && name == "toList")
        {
            return NOTHING;
        } else if matches!(name, "useCallback" | "memo") && term.at(1).is(Kind::Function) {
            return self.value(term.at(1));
        } else if let ([body], [method]) = (term.rest(), &term.at(1).children[..])
            && body.is(Kind::Block)
            && method.is(Kind::Function)
        {
            // An anonymous class with one method is a lambda.
            return self.nested(method, |tracer| {
                let result = match method.body().statements() {
                    [only] if only.is(Kind::Call) && method.parameters().is_empty() => {
                        tracer.value(only)
                    }
                    _ => return tracer.closure_result(method),
                };
                tracer.values.make(Form::Closure, "", &[result])
            });
        } else if name == "useMemo" && term.at(1).is(Kind::Function) {
            return self.nested(term.at(1), |tracer| tracer.apply(term.at(1), &[]));
        }
        let receiver = if term.at(0).exists() { self.operand(term.at(0)) } else { self.frame.this };
        let is_ours = self.is_ours(term.at(0), receiver);
        let arguments = self.operands(term.rest());
        if !term.at(0).exists() {
            if let Some(&function) = self.frame.local_functions.get(name) {
                return self.nested(function, |tracer| tracer.apply(function, &arguments));
            } else if let Some(&callee) = self.frame.locals.get(name).filter(|_| !name.is_empty()) {
                return self.outside("", callee, arguments, term.line);
            }
        }
        let is_own = receiver == self.frame.this;
        let owner = if is_own { self.frame.owner } else { &term.at(0).text };
        let found = self.scope.find(name, owner, Some(arguments.len()));
        if let Some((unit, is_foreign)) = found
            && let Some(function) = unit.function().filter(|function| function.body().exists())
            && self.may_enter(function)
            && (unit.owner == owner || (is_own && !is_foreign) || !is_library(name))
            && (is_ours || !unit.owner.is_empty())
        {
            let is_static = is_ours && !is_own && !self.scope.0[0].declared.contains(owner);
            let this = if is_static || unit.owner == owner && !is_own { NOTHING } else { receiver };
            return self.enter(unit, is_foreign, term.line, this, |tracer| {
                tracer.apply(function, &arguments)
            });
        }
        if is_ours && (self.awaited)(name) {
            return UNKNOWN;
        }
        self.library(term, receiver, arguments)
    }

    fn library(&mut self, term: &'a Term, receiver: Id, mut arguments: Vec<Id>) -> Id {
        let name = term.text.as_str();
        let is_text = |id: Id| self.values[id].form == Form::Text;
        let is_type =
            term.at(0).text.starts_with(char::is_uppercase) || term.at(0).text == "strconv";
        let is_free = !term.at(0).exists() || is_type;
        let made = if name == "new" { &term.at(0).text } else { name };
        let is_formatter = among(name, FORMATTERS);
        match arguments[..] {
            [] if is_free && among(made, EMPTY) => return self.values.make(Form::List, "", &[]),
            // C#'s `new()` makes whatever is declared.
            [] if name.is_empty() && !term.at(0).exists() => return UNKNOWN,
            [_] if name == "with_capacity" => return self.values.make(Form::List, "", &[]),
            _ if name == "make" && (!term.at(1).exists() || term.at(1).text == "0") => {
                return self.values.make(Form::List, "", &[]);
            }
            [_, _] if is_free && among(name, &["pow"]) => {
                return self.operate("**", &arguments, term.line);
            }
            [] if !is_free && among(name, TRANSPARENT) && name != "ok" => return receiver,
            [first, ..] if name == "dict" && self.values[first].form == Form::Pair => {
                return self.values.make(Form::Record, "", &arguments);
            }
            [only] if is_free && among(name, TRANSPARENT) => return only,
            // The error that a stub returns.
            [only] if is_text(only) && means_unwritten(&self.values[only].text) => return NOTHING,
            [_] if name == "defaultdict" => return self.values.make(Form::List, "", &[]),
            [only]
                if among(made, &["set", "frozenset"]) && self.values[only].form == Form::List =>
            {
                return only;
            }
            [_] if name == "collect" => return receiver,
            // A pattern does the same, compiled or not.
            [pattern] if name == "compile" && term.at(0).text == "re" => return pattern,
            [pattern, _, ..] if term.at(0).text == "re" && name != "compile" => {
                return self.outside(name, pattern, arguments.split_off(1), term.line);
            }
            [_, value] if name == "cast" => return value,
            _ if is_formatter && is_text(receiver) => {
                return self.format(receiver, &arguments, term.line);
            }
            _ => {}
        }
        let format = arguments.iter().take(2).position(|id| is_text(*id));
        if let Some(at) = format.filter(|_| is_formatter || among(name, PRINTERS)) {
            let text = self.format(arguments[at], &arguments[at + 1..], term.line);
            if is_formatter {
                return text;
            }
            arguments.splice(at.., [text]);
        }
        match name {
            "new" if is_type && !term.at(0).is(Kind::Call) => {
                self.outside(made, NOTHING, arguments, term.line)
            }
            _ => self.outside(name, receiver, arguments, term.line),
        }
    }

    fn outside(&mut self, name: &str, receiver: Id, mut operands: Vec<Id>, line: u32) -> Id {
        operands.insert(0, receiver);
        let value = self.values.access(name, &operands);
        self.note(
            if self.values.is_literal(value) { Role::Data } else { Role::Computed },
            value,
            line,
        )
    }

    /// Fills in a format string's `{}`, `{0}`, `{name}` and `%s`.
    pub fn format(&mut self, format: Id, arguments: &[Id], line: u32) -> Id {
        let text = self.values[format].text.replace("%%", "\0");
        let mut unnamed = arguments.iter().copied();
        let mut pieces = Vec::new();
        let mut rest = text.as_str();
        while let Some((plain, key, style, after)) = placeholder(rest) {
            let keyword = arguments
                .iter()
                .find(|id| self.values[**id].form == Form::Pair && self.values[**id].text == key);
            let value = match (keyword, key.parse::<usize>()) {
                (Some(pair), _) => Some(self.values[*pair].operands[0]),
                _ if key.is_empty() => unnamed.next(),
                (_, Ok(at)) => arguments.get(at).copied(),
                _ => self.frame.locals.get(key).copied(),
            };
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

fn is_getter(function: &Term) -> bool {
    function.marks().iter().any(|mark| mark.text.ends_with("property"))
}

/// A method that only returns the field of its own name.
fn is_accessor(function: &Term) -> bool {
    function.body().walk().any(|term| term.is(Kind::Member) && term.text == function.text)
}
