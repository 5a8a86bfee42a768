//! What an edit brings to a file and what it takes away, wherever in the file that stands.
//!
//! New behaviour is mostly put beside the old code, while a refactor trades one form for another.
//! Values can seldom be followed through a large trade, so there the sums decide.

use std::collections::{HashMap, HashSet};

use greenlatch_model::syntax::{BehaviourKind, NewBehaviour};

use super::asides::is_unobserved;
use super::outline::{Outline, Unit};
use crate::code::term::{Kind, Term};

/// A fix in place takes away no more pieces than this.
const MAX_LOST_IN_PLACE: usize = 4;
/// Code has grown if it has gained more than this many pieces for each that it lost.
const GROWTH: usize = 3;

/// What a term counts as. Pieces that are equal make up for each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Piece<'a> {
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
}

/// The units of one version that the other does not have as they are, each with its index.
type Changed<'a> = Vec<(usize, &'a Unit<'a>)>;

/// The sums of one edit.
pub struct Balance<'a> {
    old: &'a Outline<'a>,
    new: &'a Outline<'a>,
    were: Changed<'a>,
    are: Changed<'a>,
    /// How many more of each piece there are now.
    surplus: HashMap<Piece<'a>, isize>,
}

impl<'a> Balance<'a> {
    pub fn of(old: &'a Outline<'a>, new: &'a Outline<'a>) -> Self {
        let changed = |one: &'a Outline<'a>, other: &Outline| -> Changed<'a> {
            one.units.iter().enumerate().filter(|(_, unit)| !other.has_unchanged(unit)).collect()
        };
        let (were, are) = (changed(old, new), changed(new, old));
        let mut surplus = HashMap::new();
        for (units, sign) in [(&were, -1), (&are, 1)] {
            for piece in units.iter().flat_map(|(_, unit)| observed(unit)).filter_map(Piece::of) {
                *surplus.entry(piece).or_default() += sign;
            }
        }
        Self { old, new, were, are, surplus }
    }

    fn gained(&self) -> usize {
        self.surplus.values().map(|more| more.max(&0).unsigned_abs()).sum()
    }

    fn lost(&self) -> usize {
        self.surplus.values().map(|more| more.min(&0).unsigned_abs()).sum()
    }

    /// Whether the edit gives up a declaration, a list of parameters, or more than a fix would.
    pub fn is_rewrite(&self) -> bool {
        let names = |unit: &Unit<'a>| unit.parameters().iter().map(Term::bound_name);
        let has_other_parameters = |(_, unit): &(usize, &Unit<'a>)| {
            let is_namesake = |old: &&Unit| (old.owner, old.name) == (unit.owner, unit.name);
            let mut earlier = self.were.iter().map(|(_, old)| *old).filter(is_namesake).peekable();
            earlier.peek().is_some() && earlier.all(|old| names(old).ne(names(unit)))
        };
        self.lost() > MAX_LOST_IN_PLACE
            || !self.old.declared.is_subset(&self.new.declared)
            || self.are.iter().any(has_other_parameters)
    }

    pub fn has_grown(&self) -> bool {
        self.gained() > GROWTH * self.lost()
    }

    /// Whether the file declares what it did, and has grown by a decision.
    pub fn decides_more(&self) -> bool {
        let decisions = self.surplus.iter().filter(|(it, _)| matches!(it, Piece::Decision(_)));
        decisions.map(|(_, more)| more).sum::<isize>() > 0
            && self.has_grown()
            && self.old.declared == self.new.declared
    }

    /// The first decision that the old code did not make, with the index of its unit.
    pub fn added_decision(&self) -> Option<(usize, NewBehaviour)> {
        let is_added = |term: &&Term| matches!(Piece::of(term), Some(it @ Piece::Decision(_)) if self.surplus[&it] > 0);
        let question = |term: &Term| match term.kind {
            Kind::Operator => term.digest(),
            _ => term.condition().digest() ^ term.iterated().digest(),
        };
        let decisions = |unit: &Unit<'a>| observed(unit).filter(is_added);
        let mut asked: Vec<u64> =
            self.were.iter().flat_map(|(_, unit)| decisions(unit)).map(question).collect();
        let mut is_new = |term: &&Term| {
            let question = question(term);
            asked.iter().position(|old| *old == question).map(|at| asked.swap_remove(at)).is_none()
        };
        self.are.iter().find_map(|(index, unit)| {
            let term = decisions(unit).find(&mut is_new)?;
            let kind = match term.kind {
                Kind::Loop => BehaviourKind::Loop,
                Kind::Operator => BehaviourKind::ChangedCondition,
                _ => BehaviourKind::Branch,
            };
            Some((*index, NewBehaviour { line: term.line.max(1), kind }))
        })
    }

    /// The names that the edit puts in the place of other code, if it gains nothing else.
    pub fn only_names(&self) -> Option<Vec<&'a Term>> {
        let mut seen = HashSet::new();
        let is_gained = |term: &&'a Term| {
            Piece::of(term).is_some_and(|it| self.surplus[&it] > 0 && seen.insert(it))
        };
        let terms = self.are.iter().flat_map(|(_, unit)| observed(unit));
        let gained: Vec<_> = terms.filter(is_gained).collect();
        (self.lost() > 0 && gained.iter().all(|term| term.is_named())).then_some(gained)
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

/// A unit's terms in source order, without its logging.
fn observed<'a>(unit: &Unit<'a>) -> impl Iterator<Item = &'a Term> + use<'a> {
    let mut pending: Vec<&Term> = unit.terms.iter().rev().copied().collect();
    std::iter::from_fn(move || {
        let term = std::iter::from_fn(|| pending.pop()).find(|term| !is_unobserved(term))?;
        pending.extend(term.children.iter().rev());
        Some(term)
    })
}
