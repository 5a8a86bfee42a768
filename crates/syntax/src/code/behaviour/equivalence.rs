//! Whether a value of the new code is one of the old code's, allowing for renames and unknowns.
//!
//! Doubt counts as "the same": a finding refuses an edit, so it needs evidence.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use super::values::{Form, Id, NOTHING, UNKNOWN, Value, Values, commutes};
use crate::code::vocabulary::Word;

const MAX_DEPTH: usize = 100;
/// The most pairs of values that are compared. Past it we are unsure, and all is alike.
const MAX_STEPS: usize = 200_000;

/// Whether the old name has become the new one.
type IsRename<'m> = &'m dyn Fn(&str, &str) -> bool;

pub struct Equivalence<'m> {
    pub values: &'m Values,
    renamed: IsRename<'m>,
    /// The new code comes from another function, so its parameters may stand for anything.
    is_moved: bool,
    known: RefCell<HashMap<(Id, Id), bool>>,
    steps_left: Cell<usize>,
}

impl<'m> Equivalence<'m> {
    pub fn new(values: &'m Values, renamed: IsRename<'m>, is_moved: bool) -> Self {
        Self {
            values,
            renamed,
            is_moved,
            known: RefCell::default(),
            steps_left: Cell::new(MAX_STEPS),
        }
    }

    pub fn same(&self, new: Id, old: Id) -> bool {
        self.same_at(new, old, 0)
    }

    pub fn same_name(&self, new: &str, old: &str) -> bool {
        new == old || (self.renamed)(old, new)
    }

    fn same_at(&self, new: Id, old: Id, depth: usize) -> bool {
        let (a, b) = (&self.values[new], &self.values[old]);
        let is_free = self.is_moved && matches!(a.form, Form::Input | Form::Slot);
        self.steps_left.set(self.steps_left.get().saturating_sub(1));
        let is_unsure =
            new == UNKNOWN || old == UNKNOWN || depth > MAX_DEPTH || self.steps_left.get() == 0;
        let names_literal = || {
            b.is_literal()
                && !self.values.is(old, "null")
                && is_named_constant(a)
                && self.is_qualified(NOTHING, a.operands[0])
        };
        if new == old || is_unsure || is_free || names_literal() {
            return true;
        } else if a.operands.is_empty() && b.operands.is_empty() {
            return false;
        } else if let Some(known) = self.known.borrow().get(&(new, old)) {
            return *known;
        }
        let same = |new: Id, old: Id| self.same_at(new, old, depth + 1);
        let verdict = match (a.form, b.form) {
            // The sides of a choice are judged on their own.
            (Form::Choice, _) => a.operands[1..].iter().any(|side| same(*side, old)),
            (_, Form::Choice) => b.operands[1..].iter().any(|side| same(new, *side)),
            // A callback's steps are judged on their own, and its last may be handed back or not.
            (Form::Closure, Form::Closure) if [a.operands[0], b.operands[0]].contains(&NOTHING) => {
                true
            }
            (Form::Access, Form::Operator) => self.key_of(b, a).is_some_and(|(b, a)| same(a, b)),
            (Form::Operator, Form::Access) => self.key_of(a, b).is_some_and(|(a, b)| same(a, b)),
            (Form::Join, Form::Text | Form::Join) if self.is_moved && self.fills_in(a, b) => true,
            // Fields that were given by position, and strings that were put together with `+`.
            (Form::Record, Form::List) | (Form::Join, Form::Operator) => {
                (b.form == Form::List || b.text == "+")
                    && a.operands.len() == b.operands.len()
                    && a.operands.iter().all(|new| b.operands.iter().any(|old| same(*new, *old)))
            }
            _ if self.names_bound(new, old, &same) || self.is_fallback(a, old, &same) => true,
            _ if a.form == b.form => self.same_parts(a, b, &same),
            // A keyword argument for a positional one.
            (Form::Pair, _) => same(a.operands[0], old),
            (_, Form::Pair) => same(new, b.operands[0]),
            // What a loop changes may now be passed to a helper and back.
            (Form::Carried, _) => same(a.operands[0], old),
            (_, Form::Carried) => same(new, b.operands[0]),
            (Form::Slot, Form::Element) | (Form::Element, Form::Slot) => true,
            _ => false,
        };
        self.known.borrow_mut().insert((new, old), verdict);
        verdict
    }

    /// Whether a comparison with a literal is now one with a constant, which may lie one further:
    /// `x >= 128` as `x > MAX_ASCII`.
    fn names_bound(&self, new: Id, old: Id, same: &dyn Fn(Id, Id) -> bool) -> bool {
        let [new, old] = [new, old].map(|id| &self.values[self.values.signed(id).0]);
        let (&[a, b], &[x, y]) = (&new.operands[..], &old.operands[..]) else { return false };
        let names = |new: Id, old: Id| {
            is_named_constant(&self.values[new]) && self.values[old].is_literal()
        };
        new.text == "<"
            && old.text == "<"
            && (names(a, y) || names(b, x))
            && same(a, y)
            && same(b, x)
    }

    /// Whether `a ?? b` stands where `a || b` did, which is `!(!a && !b)`.
    fn is_fallback(&self, new: &Value, old: Id, same: &dyn Fn(Id, Id) -> bool) -> bool {
        let core = |id: Id| self.values.signed(id).0;
        let was_there =
            |side: &Id| self.values[core(old)].operands.iter().any(|it| same(*side, core(*it)));
        (new.form, &*new.text) == (Form::Operator, "??")
            && self.values.is_conjunction(core(old))
            && new.operands.iter().all(was_there)
    }

    /// Whether a helper's string gives the old one, with parameters where the old had words.
    fn fills_in(&self, template: &Value, old: &Value) -> bool {
        let piece = |id: &Id| &self.values[*id];
        let spelled: String = match old.form {
            Form::Text => old.text.clone(),
            _ => (old.operands.iter().map(piece))
                .map(|it| if it.is_literal() { &*it.text } else { "\0" })
                .collect(),
        };
        let pieces = || template.operands.iter().map(piece);
        let (mut rest, mut is_open) = (spelled.as_str(), false);
        let fits = pieces().all(|it| {
            if it.is_literal() {
                let at = rest.find(&it.text).filter(|at| is_open || *at == 0);
                (rest, is_open) = (at.map_or("", |at| &rest[at + it.text.len()..]), false);
                at.is_some()
            } else {
                is_open = true;
                it.form == Form::Input || rest.contains('\0')
            }
        });
        fits && (is_open || rest.is_empty()) && pieces().any(Value::is_literal)
    }

    /// For `x["name"]` and `y.name`, the `x` and the `y`.
    fn key_of(&self, index: &Value, field: &Value) -> Option<(Id, Id)> {
        let (&[x, key], &[y]) = (&index.operands[..], &field.operands[..]) else { return None };
        let is_any = self.is_moved && self.values.parts([key]).any(|it| it.form == Form::Input);
        (index.text == "[]" && (is_any || self.values[key].text == field.text)).then_some((x, y))
    }

    fn same_parts(&self, a: &Value, b: &Value, same: &dyn Fn(Id, Id) -> bool) -> bool {
        let (new, old) = (&a.operands[..], &b.operands[..]);
        let in_order = |new: &[Id], old: &[Id]| {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| same(*new, *old))
        };
        let is_among = |new: &Id| {
            let passes_on = self.values[*new].operands == [UNKNOWN];
            passes_on || old.contains(new) || old.iter().any(|old| same(*new, *old))
        };
        match a.form {
            Form::Access => {
                let is_keyword = |id: &Id| self.values[*id].form == Form::Pair;
                let known: Vec<Id> = new[1..].iter().copied().filter(|id| *id != UNKNOWN).collect();
                let shuffled = || {
                    let placed = new.iter().position(is_keyword).unwrap_or(new.len()).max(1);
                    new.len() == old.len()
                        && in_order(&new[1..placed], &old[1..placed])
                        && new[placed..].iter().all(is_among)
                };
                let [owner, old_owner] = [new[0], old[0]].map(|id| &*self.values[id].text);
                let is_standard = self.values.words.means(Word::Module, owner);
                // Go's `sort.Ints` is now `slices.Sort`.
                let was_module = is_standard && a.text.eq_ignore_ascii_case(old_owner);
                let keeps_name = a.text == b.text || was_module;
                let has_moved = is_standard && keeps_name && self.is_qualified(NOTHING, old[0]);
                let omits_class = a.text.is_empty() && b.is_capitalized();
                let is_renamed = || !is_standard && self.same_name(&a.text, &b.text);
                let has_fewer =
                    || old.get(1..new.len()).is_some_and(|kept| in_order(&new[1..], kept));
                (keeps_name || omits_class || is_renamed())
                    && (has_moved || self.is_qualified(new[0], old[0]) || same(new[0], old[0]))
                    && (has_fewer() || in_order(&known, &old[1..]) || shuffled())
            }
            Form::Pair => self.same_name(&a.text, &b.text) && in_order(new, old),
            Form::Record => new.iter().all(is_among),
            _ if a.text != b.text => false,
            Form::Operator if commutes(&a.text) && new.len() == 2 => {
                in_order(new, old) || in_order(&[new[1], new[0]], old)
            }
            Form::Operator if commutes(&a.text) => {
                let is_kept = |old: &Id| new.iter().any(|new| same(*new, *old));
                let is_as_long = new.len() == old.len() || new.contains(&UNKNOWN);
                is_as_long && new.iter().all(is_among) && old.iter().all(is_kept)
            }
            _ => in_order(new, old),
        }
    }

    /// Whether one receiver is absent where the other only says where the name lives.
    fn is_qualified(&self, new: Id, old: Id) -> bool {
        let is_name = |link: &Value| link.form == Form::Access && link.operands.len() == 1;
        let inner = |id: &Id| self.values[*id].operands.first().copied();
        let links = |id: Id| std::iter::successors(Some(id), inner);
        let is_path = |id: Id| links(id).all(|id| id == NOTHING || is_name(&self.values[id]));
        (new == NOTHING && (self.is_moved || is_path(old))) || (old == NOTHING && is_path(new))
    }
}

/// A constant or an enum's member whose value we don't see, and that may be any literal.
fn is_named_constant(value: &Value) -> bool {
    let is_upper_case = !value.text.contains(char::is_lowercase);
    value.form == Form::Access
        && value.is_capitalized()
        && matches!(value.operands[..], [owner] if is_upper_case || owner != NOTHING)
}
