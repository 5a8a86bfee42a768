//! What is plainly new in code that keeps its shape, where the traces show nothing: they take any
//! doubt for "the same", and know nothing of order.

use greenlatch_model::syntax::{BehaviourKind, NewBehaviour};
use greenlatch_model::text::words;

use super::asides::is_unobserved;
use super::balance::{Balance, Piece, observed};
use super::novelty::has_word;
use super::outline::{Outline, Unit};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

/// A finding, with the index of its unit.
type Found = (usize, NewBehaviour);

fn at((index, term): (usize, &Term), kind: BehaviourKind) -> Found {
    (index, NewBehaviour { line: term.line.max(1), kind })
}

impl<'a> Balance<'a> {
    /// The first thing that is plainly new. A literal that one of `others` has may be inlined.
    pub fn addition(&self, others: &[&Outline]) -> Option<Found> {
        if self.decides_more() {
            return self.added_decision();
        }
        let is_own = |(_, term): &(usize, &Term)| {
            !others.iter().any(|other| has_word(&other.source.text, &term.text))
        };
        let literal = self.says_more().then(|| self.new_literals().find(is_own)).flatten();
        let literal = literal.map(|found @ (_, term)| match term.kind {
            Kind::Text => at(found, BehaviourKind::Text(term.text.clone())),
            _ => at(found, BehaviourKind::Literal(term.text.clone())),
        });
        literal.or_else(|| self.added_effect()).or_else(|| self.moved_exit())
    }

    /// Whether the same declarations hold no less code than before, and a literal that is new.
    pub fn says_more(&self) -> bool {
        !self.sums.has_shrunk() && self.keeps_declarations() && self.new_literals().next().is_some()
    }

    /// The gained literals with a word that the changed code did not have. A string that was only
    /// split, joined or given its arguments in another way has none.
    pub fn new_literals(&self) -> impl Iterator<Item = (usize, &'a Term)> {
        let is_new = move |term: &&Term| {
            let is_telling = |word: &&str| word.len() > 1 || term.is(Kind::Literal);
            term.is_scalar()
                && self.has_gained(term)
                && !matches!(&*term.text, "0" | "1" | "-1" | "true" | "false" | "null")
                && words(&term.text).filter(is_telling).any(|word| !self.had_word(word))
        };
        self.are.iter().flat_map(move |&(index, unit)| {
            without_remarks(unit).filter(is_new).map(move |term| (index, term))
        })
    }

    /// The first piece that old code has gained, be it only another name. What it takes to make a
    /// stub compile is none: a parameter, or a field's first value.
    pub fn added_word(&self) -> Option<Found> {
        let is_edited = |unit| self.earlier(unit).next().is_some();
        let mut units = self.are.iter().filter(|(_, it)| is_edited(it) && !it.is_constructor());
        units.find_map(|&(index, unit)| {
            let is_known = |term: &Term| {
                !term.is(Kind::Name)
                    || self.old.mentioned.contains(&*term.text)
                    || self.new.imported.contains(&*term.text)
            };
            let body = unit.function().map_or(0, |function| function.body().span.start);
            let mut terms = without_remarks(unit).filter(|it| it.span.start >= body);
            let term = terms.find(|it| self.has_gained(it) && is_known(it))?;
            Some(at((index, term), BehaviourKind::ChangedCode))
        })
    }

    /// A call, or a store in a field, that was put into code which is otherwise as it was.
    fn added_effect(&self) -> Option<Found> {
        use Word::{Converter, Evaluator, Make, Memoizer, Preallocated, Transparent};
        if !self.sums.only_gains() || !self.keeps_declarations() {
            return None;
        }
        let is_added = |term: &&Term| {
            let hands_on = [Transparent, Converter, Memoizer, Evaluator, Make, Preallocated];
            let is_effect = match term.kind {
                Kind::Call => !term.means_any(&hands_on) && !term.spells(Converter),
                _ => term.target().is(Kind::Member) && self.has_gained(term.target()),
            };
            is_effect && self.has_gained(term)
        };
        let effects = |unit: &Unit<'a>| {
            // A field that starts out with a value is a declaration, wherever it is written.
            let declares = unit.is_constructor();
            observed(unit).filter(is_added).filter(move |it| it.is(Kind::Call) || !declares)
        };
        let found @ (_, effect) = self.first_new(effects, Term::digest)?;
        let mut earlier = self.were.iter().flat_map(|(_, it)| effects(it));
        let kind = match effect.kind {
            Kind::Assign => BehaviourKind::StoredValue,
            _ if earlier.any(|it| it.text == effect.text) => BehaviourKind::RepeatedCall,
            _ => BehaviourKind::Call(effect.text.clone()),
        };
        Some(at(found, kind))
    }

    /// The first decision that the old code did not make.
    fn added_decision(&self) -> Option<Found> {
        let is_added = |term: &&Term| Piece::is_decision(term) && self.has_gained(term);
        let question = |term: &Term| match term.kind {
            Kind::Operator => term.digest(),
            _ => term.condition().digest() ^ term.iterated().digest(),
        };
        let found = self.first_new(|unit| observed(unit).filter(is_added), question)?;
        let kind = match found.1.kind {
            Kind::Loop => BehaviourKind::Loop,
            Kind::Operator => BehaviourKind::ChangedCondition,
            _ => BehaviourKind::Branch,
        };
        Some(at(found, kind))
    }

    /// A way out of a function that has changed places with a step which it may now skip, or no
    /// longer skips.
    fn moved_exit(&self) -> Option<Found> {
        if !self.sums.is_even() {
            return None;
        }
        let blocks = |unit: &Unit<'a>| observed(unit).filter(|it| it.is(Kind::Block));
        self.are.iter().find_map(|&(index, unit)| {
            let earlier = self.earlier(unit).next()?;
            let mut pairs = blocks(unit).zip(blocks(earlier));
            let exit = pairs.find_map(|(new, old)| overtaken(&old.children, &new.children))?;
            Some(at((index, exit), BehaviourKind::MovedExit))
        })
    }

    /// The first of the new code's `terms` for which the old code has none left with its `key`.
    fn first_new<Terms: Iterator<Item = &'a Term>>(
        &self,
        terms: impl Fn(&Unit<'a>) -> Terms,
        key: impl Fn(&Term) -> u64,
    ) -> Option<(usize, &'a Term)> {
        let mut left: Vec<u64> = self.were.iter().flat_map(|(_, it)| terms(it)).map(&key).collect();
        let mut is_new = |term: &&Term| {
            let key = key(term);
            left.iter().position(|old| *old == key).map(|at| left.swap_remove(at)).is_none()
        };
        self.are.iter().find_map(|(index, unit)| Some((*index, terms(unit).find(&mut is_new)?)))
    }
}

/// Of the same statements in another order, a branch that may leave and has passed an effect.
fn overtaken<'t>(old: &[Term], new: &'t [Term]) -> Option<&'t Term> {
    const MAX_STATEMENTS: usize = 200;
    if old.len() != new.len() || new.len() > MAX_STATEMENTS || old == new {
        return None;
    }
    let mut taken = vec![false; old.len()];
    let mut place = |term: &'t Term| {
        let at = (0..old.len()).find(|at| !taken[*at] && old[*at] == *term)?;
        taken[at] = true;
        Some((at, term))
    };
    let placed: Vec<_> = new.iter().map(&mut place).collect::<Option<_>>()?;
    let ends = |term: &Term| matches!(term.kind, Kind::Return | Kind::Throw | Kind::Jump);
    let may_leave =
        |term: &Term| term.arms().iter().any(|arm| arm.body().statements().iter().any(ends));
    let acts = |term: &Term| {
        let mut steps = term.all(Kind::Block).flat_map(Term::statements).chain([term]);
        steps.any(|it| (it.is(Kind::Call) && !is_unobserved(it)) || it.target().is(Kind::Member))
    };
    let exits = placed.iter().enumerate().filter(|(_, (_, term))| may_leave(term));
    exits.into_iter().find_map(|(now, &(was, exit))| {
        let mut passed = placed.iter().enumerate().filter(|(at, it)| (*at < now) != (it.0 < was));
        passed.any(|(_, (_, other))| acts(other)).then_some(exit)
    })
}

/// A unit's terms without those that speak to its tools and its readers: attributes, casts, imports
/// and the reasons that are given for what can't happen.
fn without_remarks<'a>(unit: &Unit<'a>) -> impl Iterator<Item = &'a Term> + use<'a> {
    let mut remark_ends = 0;
    observed(unit).filter(move |term| {
        let is_remark = match term.kind {
            Kind::Call => {
                [Word::Unwrap, Word::Cast, Word::Import].iter().any(|it| term.spells(*it))
            }
            kind => matches!(kind, Kind::Mark | Kind::Assert),
        };
        if is_remark {
            remark_ends = remark_ends.max(term.span.end);
        }
        term.span.start >= remark_ends
    })
}
