//! What an edit brings to a file and what it takes away, wherever in the file that stands.
//!
//! New behaviour is mostly put beside the old code, while a refactor trades one form for another.
//! Values can seldom be followed through a large trade, so there the sums decide.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Add;

use greenlatch_model::text::words;

use super::asides::is_unobserved;
use super::outline::{Outline, Unit};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

/// A fix in place takes away no more pieces than this.
const MAX_LOST_IN_PLACE: usize = 4;
/// One that leaves less code than it found takes away no more than this.
const MAX_LOST_IN_SHORTENING: usize = 2;
/// As many as `items[items.length - 1]` has.
const MAX_SHORT_EXPRESSION: usize = 6;
/// Code has grown if it has gained more than this many pieces for each that it lost.
const GROWTH: usize = 3;
/// Functions that are longer by more pieces than this were not just put in other words.
const MAX_RESTYLED: usize = 20;

/// How much code a change gains and loses.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    gained: usize,
    lost: usize,
}

impl Sums {
    /// Adds up how many more there are of each piece.
    pub fn of(surpluses: impl Iterator<Item = isize>) -> Self {
        let one = |more: isize| Self {
            gained: more.max(0).unsigned_abs(),
            lost: more.min(0).unsigned_abs(),
        };
        surpluses.map(one).fold(Self::default(), Add::add)
    }

    /// Whether more is lost than a fix in place takes away.
    pub fn is_trade(self) -> bool {
        self.lost > MAX_LOST_IN_PLACE
    }

    pub fn has_grown(self) -> bool {
        self.gained > GROWTH * self.lost
    }

    pub fn has_shrunk(self) -> bool {
        self.gained < self.lost
    }

    pub fn only_gains(self) -> bool {
        self.lost == 0
    }

    pub fn is_even(self) -> bool {
        self.gained == 0 && self.lost == 0
    }
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { gained: self.gained + other.gained, lost: self.lost + other.lost }
    }
}

/// What a term counts as. Pieces that are equal make up for each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Piece<'a> {
    /// An arm, a loop, a catch or a logical operator.
    Decision(Kind),
    Statement(Kind),
    /// A name, a call, a literal or any other operator.
    Word(Kind, &'a str),
}

impl<'a> Piece<'a> {
    fn of(term: &'a Term) -> Option<Self> {
        use Kind::*;
        match term.kind {
            Arm => term.condition().exists().then_some(Self::Decision(Arm)),
            Loop | Catch => Some(Self::Decision(term.kind)),
            Operator if matches!(&*term.text, "&&" | "||" | "??") => Some(Self::Decision(Operator)),
            Assign | Return | Throw | Jump => Some(Self::Statement(term.kind)),
            Name | Member | Call | Operator | Literal | Text => {
                Some(Self::Word(term.kind, &term.text))
            }
            _ => None,
        }
    }

    pub fn is_decision(term: &Term) -> bool {
        matches!(Piece::of(term), Some(Piece::Decision(_)))
    }
}

/// The units of one version that the other does not have as they are, each with its index.
type Changed<'a> = Vec<(usize, &'a Unit<'a>)>;

/// The sums of one edit.
pub struct Balance<'a> {
    pub old: &'a Outline<'a>,
    pub new: &'a Outline<'a>,
    pub were: Changed<'a>,
    pub are: Changed<'a>,
    /// How many more of each piece there are now.
    surplus: HashMap<Piece<'a>, isize>,
    pub sums: Sums,
    /// See [`Self::had_word`]. Most edits never ask.
    old_words: OnceCell<HashSet<&'a str>>,
}

impl<'a> Balance<'a> {
    pub fn of(old: &'a Outline<'a>, new: &'a Outline<'a>) -> Self {
        let changed = |one: &'a Outline<'a>, other: &Outline| -> Changed<'a> {
            one.units.iter().enumerate().filter(|(_, unit)| !other.has_unchanged(unit)).collect()
        };
        let (were, are) = (changed(old, new), changed(new, old));
        let surplus = surplus(were.iter().map(|it| it.1), are.iter().map(|it| it.1));
        let sums = Sums::of(surplus.values().copied());
        Self { old, new, were, are, surplus, sums, old_words: OnceCell::new() }
    }

    /// The changed units of the old code that have this one's name.
    pub fn earlier(&self, unit: &'a Unit<'a>) -> impl Iterator<Item = &'a Unit<'a>> {
        let is_namesake = move |old: &&Unit| (old.owner, old.name) == (unit.owner, unit.name);
        self.were.iter().map(|(_, old)| *old).filter(is_namesake)
    }

    /// The changed units that were there before.
    pub fn edited(&self) -> impl Iterator<Item = &'a Unit<'a>> {
        self.are.iter().map(|(_, unit)| *unit).filter(|unit| self.earlier(unit).next().is_some())
    }

    /// Whether there are more of the term's like than before.
    pub fn has_gained(&self, term: &Term) -> bool {
        Piece::of(term).is_some_and(|it| self.surplus.get(&it).is_some_and(|more| *more > 0))
    }

    /// Whether the word was in the code that changed, or in a unit that this named and may have
    /// inlined. A word of some other function is as new here as any.
    pub fn had_word(&self, word: &str) -> bool {
        let collect = || {
            let own = || self.were.iter().flat_map(|(_, unit)| unit.walk());
            let names: HashSet<_> = own().filter(|it| it.is_named()).map(|it| &*it.text).collect();
            let named = names.into_iter().flat_map(|name| self.old.named(name));
            own().chain(named.flat_map(Unit::walk)).flat_map(|term| words(&term.text)).collect()
        };
        self.old_words.get_or_init(collect).contains(word)
    }

    /// Whether the edit stops using something that it imported, and little else stands out: the
    /// rest is then what it takes to use another library, or none.
    pub fn is_migration(&self) -> bool {
        !self.old.imported.is_subset(&self.new.imported)
            && self.edited().count() == self.are.len()
            && !self.has_new_number()
    }

    pub fn has_new_number(&self) -> bool {
        self.new_literals().any(|(_, it)| it.is(Kind::Literal))
    }

    /// Whether the file declares the same names as before, with the same parameters.
    pub fn keeps_declarations(&self) -> bool {
        let keeps_parameters =
            |unit| self.earlier(unit).any(|old| old.parameters() == unit.parameters());
        self.old.declared == self.new.declared && self.edited().all(keeps_parameters)
    }

    /// Whether the edit gives up a declaration, a parameter, an import, or more than a fix would.
    pub fn is_rewrite(&self) -> bool {
        let names = |unit: &Unit<'a>| unit.parameters().iter().map(Term::bound_name);
        let lacks_a_parameter = |unit| {
            self.earlier(unit).all(|old| names(old).any(|name| names(unit).all(|it| it != name)))
        };
        // What is put in a variable is written less often, and is not given up.
        let only_repeats_less =
            self.sums.gained > self.sums.lost && self.old.mentioned.is_subset(&self.new.mentioned);
        let gives_up = (self.sums.is_trade() && !only_repeats_less)
            || (self.sums.has_shrunk() && self.sums.lost > MAX_LOST_IN_SHORTENING)
            || !self.old.declared.is_subset(&self.new.declared)
            || self.edited().any(lacks_a_parameter)
            || (self.sums.lost > 0 && self.new.imported.len() < self.old.imported.len());
        let is_longer = self.sums.gained > self.sums.lost + MAX_RESTYLED;
        let can_be_traced = is_longer || self.shortens_to_a_number();
        gives_up && !(can_be_traced && self.keeps_declarations()) && !self.says_more()
    }

    /// Whether one short expression made way for little more than a number, as in `.at(-2)`.
    fn shortens_to_a_number(&self) -> bool {
        let is_number = |piece: &Piece| match piece {
            Piece::Word(Kind::Literal, text) => text.parse::<i64>().is_ok(),
            _ => false,
        };
        self.sums.lost <= MAX_SHORT_EXPRESSION
            && self.sums.gained < self.sums.lost
            && self.surplus.iter().any(|(piece, more)| *more > 0 && is_number(piece))
    }

    /// Whether more code has left its functions than is new. The rest is what it takes to call a
    /// helper and hand its result back.
    pub fn is_extraction(&self) -> bool {
        if self.edited().count() == self.are.len() {
            return false;
        }
        let left = |unit| Sums::of(surplus(self.earlier(unit).take(1), [unit]).into_values());
        let left = self.edited().map(left).fold(Sums::default(), Add::add);
        left.is_trade() && self.sums.gained < left.lost && self.new_literals().next().is_none()
    }

    /// How many more decisions the file makes.
    pub fn decisions(&self) -> isize {
        let decisions = self.surplus.iter().filter(|(it, _)| matches!(it, Piece::Decision(_)));
        decisions.map(|(_, more)| more).sum()
    }

    /// How many more the functions make that were there before.
    pub fn decisions_in_place(&self) -> isize {
        let count = |unit| observed(unit).filter(|it| Piece::is_decision(it)).count() as isize;
        self.edited().map(|unit| count(unit) - self.earlier(unit).next().map_or(0, count)).sum()
    }

    /// Whether the file has grown by a decision. Where it declares more, one may only have come
    /// with the rewiring, so the old functions must have gained several.
    pub fn decides_more(&self) -> bool {
        self.decisions() > 0
            && self.sums.has_grown()
            && self.old.declared.is_subset(&self.new.declared)
            && (self.old.declared == self.new.declared || self.decisions_in_place() > 1)
    }

    /// The names that the edit brings or takes away, other than those that any code has.
    pub fn involved(&self) -> HashSet<&'a str> {
        let changed = self.surplus.iter().filter(|(_, more)| **more != 0);
        let used = changed.filter_map(|(piece, _)| match piece {
            Piece::Word(Kind::Name | Kind::Member | Kind::Call, name) => Some(*name),
            _ => None,
        });
        let declared = self.old.declared.symmetric_difference(&self.new.declared).copied();
        let words = self.new.source.language.words;
        let is_telling = |name: &&str| name.len() > 2 && !words.spells(Word::SelfName, name);
        used.chain(declared).filter(is_telling).collect()
    }

    /// The names that the edit puts in the place of other code, if it gains nothing else.
    pub fn only_names(&self) -> Option<Vec<&'a Term>> {
        let mut seen = HashSet::new();
        let is_gained = |term: &&'a Term| self.has_gained(term) && seen.insert(Piece::of(term));
        let terms = self.are.iter().flat_map(|(_, unit)| observed(unit));
        let gained: Vec<_> = terms.filter(is_gained).collect();
        (self.sums.lost > 0 && gained.iter().all(|term| term.is_named())).then_some(gained)
    }

    /// The literals, calls and fields that the edit brings, other than what the file declares.
    pub fn brought(&self) -> Vec<&'a Term> {
        let is_brought = |term: &&Term| match term.kind {
            Kind::Literal => !matches!(&*term.text, "0" | "1" | "true" | "false" | "null"),
            Kind::Text => !term.text.trim().is_empty(),
            Kind::Call | Kind::Member => {
                term.is_named() && !self.new.declared.contains(&*term.text)
            }
            _ => false,
        };
        let mut seen: HashSet<&str> =
            self.were.iter().flat_map(|(_, unit)| unit.walk()).map(|term| &*term.text).collect();
        let terms = self.are.iter().flat_map(|(_, unit)| observed(unit));
        terms.filter(is_brought).filter(|term| seen.insert(&term.text)).collect()
    }
}

/// How many more of each piece the `new` units have than the `old`.
fn surplus<'a>(
    old: impl IntoIterator<Item = &'a Unit<'a>>,
    new: impl IntoIterator<Item = &'a Unit<'a>>,
) -> HashMap<Piece<'a>, isize> {
    let mut surplus = HashMap::new();
    let signed = old.into_iter().map(|it| (it, -1)).chain(new.into_iter().map(|it| (it, 1)));
    for (unit, sign) in signed {
        for piece in observed(unit).filter_map(Piece::of) {
            *surplus.entry(piece).or_default() += sign;
        }
    }
    surplus
}

/// A unit's terms in source order, without its logging.
pub fn observed<'a>(unit: &Unit<'a>) -> impl Iterator<Item = &'a Term> + use<'a> {
    let mut pending: Vec<&Term> = unit.terms.iter().rev().copied().collect();
    std::iter::from_fn(move || {
        let term = std::iter::from_fn(|| pending.pop()).find(|term| !is_unobserved(term))?;
        pending.extend(term.children.iter().rev());
        Some(term)
    })
}
