//! How one predicate stands to another: firmer, looser, or about a part of the same thing.

use super::predicate::{Predicate, Relation, Strength};
use super::predicate::{cells, is_blank, is_constant, literals, measured, number};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::{Meaning, Word, among};

impl Predicate {
    /// Whether it can take the place of `old`, though it may be about something else.
    pub fn stands_for(&self, old: &Self) -> bool {
        let says_little = literals(&old.expected).is_empty()
            && old.relation != Relation::Raises
            && !old.is_query();
        let is_elsewhere = self.subject != old.subject
            || (self.relation == Relation::Raises && is_blank(&old.expected));
        let was_whole = old.relation == Relation::Equal
            && !is_blank(&old.expected)
            && cells(&old.expected).len() != 1;
        let is_telling = self.relation != Relation::Type && self.strength() >= Strength::Broad;
        let is_fair_swap =
            says_little && is_elsewhere && is_telling && !(was_whole && is_related(old, self));
        // Only that there is something, where a particular thing was looked for.
        let is_bare = self.strength() <= Strength::Broad
            && self.subject.is(Kind::Member)
            && old.subject.is(Kind::Call)
            && old.relation == Relation::Unknown
            && literals(&old.subject).iter().any(|one| !literals(&self.subject).contains(one));
        let settles_for_one = old.subject.means(Word::All)
            && self.subject.means(Word::Any)
            && self.subject.children == old.subject.children;
        // A length and what is in the thing measured can't be ranked.
        let looks_inside = measured(&old.subject) == Some(&self.subject)
            && self.relation == Relation::Part
            && !self.negated;
        let asks_less = self.relation == Relation::Unknown
            && self.subject.text == old.subject.text
            && self.subject.walk().any(|part| part.is(Kind::Pair))
            && has_fewer_values(&cells(&self.subject), &cells(&old.subject));
        let only_counts = measured(&self.subject).is_some_and(|all| contains(&old.subject, all))
            && old.expected.is(Kind::List)
            && !is_blank(&old.expected);
        let is_looser = is_related(old, self) && self.loosens(old);
        let is_weaker = is_looser || is_bare || settles_for_one || only_counts || asks_less;
        !is_weaker && (self.is_as_firm_as(old) || is_fair_swap || looks_inside)
    }

    /// How often the expected value has the word.
    fn count(&self, word: Word) -> usize {
        self.expected.named().filter(|name| name.means(word)).count()
    }

    /// Whether it is as firm as `old`, if both are about the same thing.
    pub fn is_as_firm_as(&self, old: &Self) -> bool {
        let is_other = self.subject != old.subject;
        let has_same_items = self.relation == Relation::Part
            && old.expected.is(Kind::List)
            && self.expected.children == old.expected.children;
        let is_particular = || self.strength() >= Strength::Partial && !self.is_query();
        match old.relation {
            _ if self.strength() >= old.strength() => true,
            _ if has_same_items && ignores_order(old) => true,
            _ if self.is_query() && is_other && !is_related(old, self) => true,
            Relation::Unknown => (is_other && !old.expected.exists()) || is_particular(),
            Relation::Truthy => self.relation == Relation::Truthy,
            Relation::Equal => self.is_falsy() && is_blank(&old.expected),
            _ => false,
        }
    }

    /// Whether it is `old` with more room: a wider bound or tolerance, or fewer details.
    pub fn loosens(&self, old: &Self) -> bool {
        const ROUNDING: f64 = 1e-6;
        const CENT: f64 = 0.01;
        if (self.relation, self.negated) != (old.relation, old.negated) {
            return false;
        }
        let (now, before) = (cells(&self.expected), cells(&old.expected));
        let has_fewer = has_fewer_values(&now, &before);
        let allowed = if old.tolerance == 0.0 { CENT } else { old.tolerance.max(ROUNDING) };
        let is_choice = |predicate: &Self| predicate.expected.text == "|";
        let has_more = |word: Word| self.count(word) > old.count(word);
        if has_more(Word::OpenCount) && !self.negated {
            return true;
        }
        let has_lost_name = old.expected.names().any(|was| self.expected.names().all(|n| n != was))
            && now.iter().all(|kept| before.contains(kept));
        let has_new_name = || {
            let is_plain =
                self.expected.walk().all(|it| !it.is(Kind::Call) && !it.means(Word::Wildcard));
            is_plain
                && self.expected.names().any(|name| old.expected.names().all(|was| was != name))
        };
        // The fields that a matcher looks for, and the `..` of a pattern.
        let is_open_ended = |part: &Term| match part.kind {
            Kind::Pair => self.relation == Relation::Unknown,
            Kind::Call => part.spells(Word::ResponseCheck) && !now.is_empty(),
            kind => kind == Kind::Other && part.text.contains(".."),
        };
        match (self.relation, number(&self.expected), number(&old.expected)) {
            (Relation::Above, Some(now), Some(before)) if self.negated => now > before + ROUNDING,
            (Relation::Above, Some(now), Some(before)) => now < before - ROUNDING,
            _ if is_choice(self) => self.expected.children.len() > old.expected.children.len(),
            // A name that is new may hold the values that have gone.
            (Relation::Part, ..) if now.is_empty() && has_new_name() => false,
            (Relation::Part | Relation::Raises, ..) => has_fewer && !self.negated,
            _ if self.tolerance > allowed * (1.0 + ROUNDING) => true,
            _ if has_more(Word::Wildcard) => has_fewer || has_lost_name,
            _ => {
                has_fewer
                    && (self.strength() == Strength::Partial
                        || self.expected.walk().any(is_open_ended))
            }
        }
    }
}

fn ignores_order(predicate: &Predicate) -> bool {
    predicate.subject.names().any(|name| among(name, &["sort", "sorted", "set"]))
}

/// Whether `now` is `before` with some values left out.
fn has_fewer_values(now: &[&str], before: &[&str]) -> bool {
    now.len() < before.len() && now.iter().all(|kept| before.contains(kept))
}

pub fn contains(whole: &Term, part: &Term) -> bool {
    part.exists() && whole.walk().any(|inner| inner == part)
}

/// Whether one subject is the other, or is taken from it.
pub fn is_related(old: &Predicate, new: &Predicate) -> bool {
    let (old, new) = (&old.subject, &new.subject);
    let is_part = |whole: &Term, part: &Term| !is_constant(part) && contains(whole, part);
    old == new || is_part(old, new) || is_part(new, old)
}

/// Whether the new predicate looks at only one side of what the old one took whole.
pub fn narrows(old: &Predicate, new: &Predicate) -> bool {
    let is_view = new.subject != old.subject && contains(&new.subject, &old.subject);
    let is_summary = among(&new.subject.text, &["len", "keys", "calls", "type", "class"]);
    let is_piece = matches!(new.subject.kind, Kind::Member | Kind::Operator)
        && literals(&new.expected).len() < literals(&old.expected).len();
    let was_exact = old.strength() == Strength::Exact && !is_blank(&old.expected);
    is_view && was_exact && (is_summary || is_piece)
}

/// Whether `old` must hold where `new` does, as `x == [1]` says that `len(x) == 1`.
pub fn implies(new: &Predicate, old: &Predicate) -> bool {
    let is_firmer = new.strength() > old.strength();
    let is_equal = new.relation == Relation::Equal && new.strength() == Strength::Exact;
    let is_present = match old.relation {
        Relation::Equal => old.negated && is_blank(&old.expected),
        Relation::Truthy => !old.negated && !old.expected.exists(),
        Relation::Type => measured(&new.subject).is_some(),
        _ => false,
    };
    if new.subject == old.subject {
        let says_more = new.expected != old.expected
            && !new.loosens(old)
            && contains(&new.expected, &old.expected);
        return match new.relation == old.relation {
            true => is_firmer || (new.relation == Relation::Raises && says_more),
            false => is_firmer && is_equal,
        };
    }
    let is_called = old.mock() == Some(&new.subject);
    let is_listed = |whole: &Term| {
        *whole == new.subject || (new.expected.is(Kind::List) && contains(&new.subject, whole))
    };
    let counts_calls =
        old.subject.means(Word::Matcher(Meaning::Calls)) && is_listed(old.subject.receiver());
    // Go's `v, ok := f()` became `v, err := f()`.
    let is_error_now = old.subject.text == "1"
        && new.subject.spells(Word::ErrorValue)
        && old.subject.children == new.subject.children
        && (old.relation, old.negated) == (Relation::Truthy, new.negated);
    let fixes_count = is_equal && (counts_calls || measured(&old.subject).is_some_and(is_listed));
    let looks_inside = is_firmer && contains(&new.subject, &old.subject);
    fixes_count || is_error_now || (is_present && (is_called || looks_inside))
}
