//! Symbolic values in a normal form, so that two spellings of one computation are one value.

use std::collections::{HashMap, HashSet};

use crate::code::vocabulary::{Vocabulary, Word};

/// A value's place in [`Values`]. Equal values have equal ids.
pub type Id = usize;

pub const NOTHING: Id = 0;
/// A value that we can't follow. It matches any other.
pub const UNKNOWN: Id = 1;

/// What a value is. The brackets give its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Nothing,
    Unknown,
    Literal,
    Text,
    /// A parameter of the function under comparison.
    Input,
    /// A closure's parameter, by position.
    Slot,
    /// A name, field or call: `[receiver, arguments...]`. There is no receiver for `self`.
    Access,
    Operator,
    Not,
    /// Strings put together, in whatever way.
    Join,
    List,
    Record,
    /// `[value]` under a key.
    Pair,
    /// `[condition, then, otherwise]`
    Choice,
    /// `[result]`
    Closure,
    /// `[collection]`: the variable of a loop.
    Element,
    /// `[value]`: a variable that a loop changes.
    Carried,
    /// `[target, value]`
    Store,
    /// `[error]`
    Throw,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub form: Form,
    pub text: String,
    pub operands: Vec<Id>,
}

impl Value {
    pub fn is_literal(&self) -> bool {
        matches!(self.form, Form::Literal | Form::Text)
    }

    pub fn is_capitalized(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }
}

/// All the values of one comparison.
pub struct Values {
    /// The words of the edited file's language.
    pub words: &'static Vocabulary,
    all: Vec<(Value, bool)>,
    ids: HashMap<Value, Id>,
}

impl std::ops::Index<Id> for Values {
    type Output = Value;

    fn index(&self, id: Id) -> &Value {
        &self.all[id].0
    }
}

impl Values {
    pub fn new(words: &'static Vocabulary) -> Self {
        let mut values = Self { words, all: Vec::new(), ids: HashMap::new() };
        values.make(Form::Nothing, "", &[]);
        values.make(Form::Unknown, "", &[]);
        values
    }

    pub fn make(&mut self, form: Form, text: &str, operands: &[Id]) -> Id {
        let value = Value { form, text: text.to_owned(), operands: operands.to_vec() };
        if let Some(id) = self.ids.get(&value) {
            return *id;
        }
        let is_vague = form == Form::Unknown || operands.iter().any(|id| self.is_vague(*id));
        self.ids.insert(value.clone(), self.all.len());
        self.all.push((value, is_vague));
        self.all.len() - 1
    }

    /// Whether some part of the value is unknown.
    pub fn is_vague(&self, id: Id) -> bool {
        self.all[id].1
    }

    pub fn is_text(&self, id: Id) -> bool {
        self[id].form == Form::Text
    }

    /// The values and all that they are made of, each once.
    pub fn parts(&self, roots: impl IntoIterator<Item = Id>) -> impl Iterator<Item = &Value> {
        let (mut pending, mut seen) = (Vec::from_iter(roots), HashSet::new());
        std::iter::from_fn(move || {
            let id = std::iter::from_fn(|| pending.pop()).find(|id| seen.insert(*id))?;
            pending.extend(&self[id].operands);
            Some(&self[id])
        })
    }

    /// Whether the value is the given number, truth value or `null`.
    pub fn is(&self, id: Id, literal: &str) -> bool {
        self[id].form == Form::Literal && self[id].text == literal
    }

    /// Whether it is what a variable holds before anything happens.
    pub fn is_zero(&self, id: Id) -> bool {
        let value = &self[id];
        let is_plain = |id: &Id| match self[*id].form {
            Form::Literal => matches!(&*self[*id].text, "0" | "false" | "null"),
            Form::Text => self[*id].text.is_empty(),
            Form::Nothing | Form::List => self[*id].operands.is_empty(),
            _ => false,
        };
        is_plain(&id) || (value.form == Form::List && value.operands.iter().all(is_plain))
    }

    pub fn not(&mut self, id: Id) -> Id {
        match self[id].form {
            Form::Not => self[id].operands[0],
            _ if self.is(id, "true") => self.make(Form::Literal, "false", &[]),
            _ if self.is(id, "false") => self.make(Form::Literal, "true", &[]),
            _ => self.make(Form::Not, "", &[id]),
        }
    }

    /// The value without a negation around it, and whether there was none.
    pub fn signed(&self, id: Id) -> (Id, bool) {
        if self[id].form == Form::Not { (self[id].operands[0], false) } else { (id, true) }
    }

    pub fn is_conjunction(&self, id: Id) -> bool {
        self[id].form == Form::Operator && self[id].text == "&&"
    }

    pub fn choice(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        match self.signed(condition) {
            _ if then == otherwise || self.is(condition, "true") => then,
            _ if self.is(condition, "false") => otherwise,
            _ if self.is(then, "true") && self.is(otherwise, "false") => condition,
            _ if self.is(then, "false") && self.is(otherwise, "true") => self.not(condition),
            (condition, true) => self.make(Form::Choice, "", &[condition, then, otherwise]),
            (condition, false) => self.make(Form::Choice, "", &[condition, otherwise, then]),
        }
    }

    /// Comparisons come out as `<` and `==`, and logic as `&&`, each perhaps negated.
    pub fn operator(&mut self, operator: &str, operands: &[Id]) -> Id {
        let is_text = |id: Id| matches!(self[id].form, Form::Text | Form::Join);
        let (operator, operands) = match (operator, operands) {
            ("!", &[only]) => return self.not(only),
            (">", &[a, b]) => return self.operator("<", &[b, a]),
            ("==", &[a, b] | &[b, a]) if self.is(b, "true") => return a,
            ("==", &[a, b] | &[b, a]) if self.is(b, "false") => return self.not(a),
            ("==", &[a, b]) if self[a].is_literal() && self[b].is_literal() => {
                return self.make(Form::Literal, &(a == b).to_string(), &[]);
            }
            // A length is never below zero, so each test for emptiness is the same.
            ("==", &[a, b] | &[b, a]) if self.is_length(a) && self.is(b, "0") => ("<", [b, a]),
            ("<", &[a, b]) if self.is_length(a) && self.is(b, "1") => {
                ("<", [self.make(Form::Literal, "0", &[]), a])
            }
            ("[]", &[list, index]) if let Some(back) = self.distance_from_end(list, index) => {
                let index = self.make(Form::Literal, &format!("-{back}"), &[]);
                return self.arithmetic("[]", &[list, index]);
            }
            ("==", &[a, b] | &[b, a]) if self.asks_if_undefined(a, b) => {
                let (subject, null) = (self[a].operands[0], self.make(Form::Literal, "null", &[]));
                return self.operator("==", &[subject, null]);
            }
            (".", _) => return self.join(operands),
            ("+", &[a, b]) if is_text(a) || is_text(b) => return self.join(operands),
            (">=", &[a, b]) | ("<=", &[b, a]) => ("<", [a, b]),
            ("!=", &[a, b]) => ("==", [a, b]),
            ("not in", &[a, b]) => ("in", [a, b]),
            ("||", &[a, b]) => ("&&", [self.not(a), self.not(b)]),
            _ => return self.arithmetic(operator, operands),
        };
        let opposite = self.operator(operator, &operands);
        self.not(opposite)
    }

    fn arithmetic(&mut self, operator: &str, operands: &[Id]) -> Id {
        let whole =
            |id: Id| self[id].text.parse::<i64>().ok().filter(|_| self[id].form == Form::Literal);
        let mut operands = operands.to_vec();
        match (operator, &operands[..]) {
            ("-", &[a, b]) if whole(b) == Some(0) => return a,
            ("-", &[a, b]) if let Some(rest) = whole(a).and_then(|a| a.checked_sub(whole(b)?)) => {
                return self.make(Form::Literal, &rest.to_string(), &[]);
            }
            ("<<", &[a, b])
                if let Some(moved) = whole(a)
                    .zip(whole(b))
                    .and_then(|(a, b)| a.checked_mul(2_i64.checked_pow(b.try_into().ok()?)?)) =>
            {
                return self.make(Form::Literal, &moved.to_string(), &[]);
            }
            // A chain is one operation, however it is bracketed, with its whole numbers folded.
            ("+" | "*" | "&&", [_, _]) => {
                let links = |id: &Id| match self.is_chain(*id, operator) {
                    true => self[*id].operands.clone(),
                    false => vec![*id],
                };
                operands = operands.iter().flat_map(links).collect();
                let neutral = i64::from(operator == "*");
                let mut number = neutral;
                operands.retain(|id| {
                    let folded = whole(*id).and_then(|next| match operator {
                        "+" => number.checked_add(next),
                        "*" => number.checked_mul(next),
                        _ => None,
                    });
                    number = folded.unwrap_or(number);
                    folded.is_none()
                });
                if number != neutral || operands.is_empty() {
                    operands.push(self.make(Form::Literal, &number.to_string(), &[]));
                }
                if let [only] = operands[..] {
                    return only;
                }
            }
            _ => {}
        }
        if commutes(operator) {
            operands.sort_unstable();
        }
        self.make(Form::Operator, operator, &operands)
    }

    /// Whether the value is a use of `operator` that another may lengthen.
    pub fn is_chain(&self, id: Id, operator: &str) -> bool {
        const MAX_LINKS: usize = 16;
        let value = &self[id];
        matches!(operator, "+" | "*" | "&&")
            && (value.form, &*value.text) == (Form::Operator, operator)
            && (2..MAX_LINKS).contains(&value.operands.len())
    }

    /// The `n` of an index that is the list's own length less `n`.
    fn distance_from_end(&self, list: Id, index: Id) -> Option<usize> {
        let &[length, back] = &self[index].operands[..] else { return None };
        let is_own = self.is_length(length) && self[length].operands.last() == Some(&list);
        self[back].text.parse().ok().filter(|_| is_own && self[index].text == "-")
    }

    fn asks_if_undefined(&self, asked: Id, answer: Id) -> bool {
        self[asked].form == Form::Operator
            && self.words.spells(Word::TypeOf, &self[asked].text)
            && self[answer].text == "undefined"
    }

    fn is_length(&self, id: Id) -> bool {
        self[id].form == Form::Access && self.words.means(Word::Length, &self[id].text)
    }

    /// A name, field or call. The length of a string that is written out is a number.
    pub fn access(&mut self, name: &str, operands: &[Id]) -> Id {
        match *operands {
            [text] | [NOTHING, text]
                if self.is_text(text) && self.words.means(Word::Length, name) =>
            {
                self.make(Form::Literal, &self[text].text.len().to_string(), &[])
            }
            _ => self.make(Form::Access, name, operands),
        }
    }

    /// Concatenation, templates and format calls alike.
    pub fn join(&mut self, parts: &[Id]) -> Id {
        const MAX_PIECES: usize = 64;
        const MAX_TEXT: usize = 4096;
        let mut pieces: Vec<Id> = Vec::new();
        let flat = parts.iter().flat_map(|&part| match &self[part] {
            Value { form: Form::Join, operands, .. } if operands.len() < MAX_PIECES => {
                operands.clone()
            }
            _ => vec![part],
        });
        for piece in flat.collect::<Vec<_>>() {
            let merges = |id: Id| self[id].is_literal() && self[id].text.len() < MAX_TEXT;
            match pieces.last_mut() {
                _ if self.is_text(piece) && self[piece].text.is_empty() => {}
                Some(last) if merges(*last) && merges(piece) => {
                    let text = format!("{}{}", self[*last].text, self[piece].text);
                    *last = self.make(Form::Text, &text, &[]);
                }
                _ => pieces.push(piece),
            }
        }
        match pieces[..] {
            [] => self.make(Form::Text, "", &[]),
            [only] => only,
            _ => self.make(Form::Join, "", &pieces),
        }
    }

    /// A field of a value.
    pub fn member(&mut self, object: Id, name: &str) -> Id {
        let mut entries = self[object].operands.iter().map(|entry| &self[*entry]);
        match entries.find(|entry| entry.form == Form::Pair && entry.text == name) {
            Some(entry) if self[object].form == Form::Record => entry.operands[0],
            _ if object == UNKNOWN => UNKNOWN,
            _ => self.access(name, &[object]),
        }
    }

    /// One of the values that a tuple is taken apart into.
    pub fn part(&mut self, whole: Id, index: usize, depth: usize) -> Id {
        match (self[whole].form, self[whole].operands.clone().as_slice()) {
            (Form::List, parts) if index < parts.len() => parts[index],
            (Form::Choice, &[condition, then, otherwise]) if depth < 6 => {
                let then = self.part(then, index, depth + 1);
                let otherwise = self.part(otherwise, index, depth + 1);
                self.choice(condition, then, otherwise)
            }
            (Form::Unknown | Form::Choice, _) => UNKNOWN,
            _ => {
                let index = self.make(Form::Literal, &index.to_string(), &[]);
                self.make(Form::Operator, "[]", &[whole, index])
            }
        }
    }
}

/// Whether the order of the operands is of no account.
pub fn commutes(operator: &str) -> bool {
    matches!(operator, "+" | "*" | "==" | "&&" | "&" | "|" | "^")
}
