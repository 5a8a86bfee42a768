//! How one claim stands to another: firmer, looser, or about a part of the same thing.

use super::claim::{
    Claim, Relation, Strength, WILDCARDS, cells, is_blank, is_constant, literals, measured, number,
};
use crate::code::behaviour::among;
use crate::code::languages::Words;
use crate::code::tree::{Kind, Term};

/// Words that leave the number of a mock's calls open.
const LEEWAY: Words =
    &["atleast", "atleastonce", "atmost", "atmostonce", "anytimes", "zeroormoretimes", "maybe"];

impl Claim {
    /// Whether it can take the place of `old`, though it may be about something else.
    pub fn stands_for(&self, old: &Self) -> bool {
        let says_little = literals(&old.expected).is_empty()
            && old.relation != Relation::Raises
            && !old.is_query();
        let is_fair_swap = says_little
            && (self.subject != old.subject
                || (self.relation == Relation::Raises && is_blank(&old.expected)))
            && self.relation != Relation::Sort
            && self.strength() >= Strength::Broad
            && !(is_related(old, self)
                && old.relation == Relation::Equal
                && !is_blank(&old.expected)
                && cells(&old.expected).len() != 1);
        // Only that there is something, where a particular thing was looked for.
        let is_bare = self.strength() <= Strength::Broad
            && self.subject.is(Kind::Member)
            && old.subject.is(Kind::Call)
            && old.relation == Relation::Unknown
            && literals(&old.subject).iter().any(|one| !literals(&self.subject).contains(one));
        let settles_for_one = among(&old.subject.text, &["all", "every", "allmatch"])
            && among(&self.subject.text, &["any", "some", "anymatch"])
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
        (self.is_as_firm_as(old) || is_fair_swap || looks_inside)
            && !(is_related(old, self) && self.loosens(old))
            && !is_bare
            && !settles_for_one
            && !only_counts
            && !asks_less
    }

    /// How many parts of the expected value may be anything.
    fn wildcards(&self) -> usize {
        self.expected.names().filter(|name| among(name, WILDCARDS)).count()
    }

    /// Whether it is as firm as `old`, if both are about the same thing.
    pub fn is_as_firm_as(&self, old: &Self) -> bool {
        let is_truthy = self.relation == Relation::Truthy;
        let says_blank = old.relation == Relation::Equal && is_blank(&old.expected);
        self.strength() >= old.strength()
            || (ignores_order(old)
                && self.relation == Relation::Part
                && self.expected.children == old.expected.children
                && old.expected.is(Kind::List))
            || (self.is_query() && self.subject != old.subject && !is_related(old, self))
            || (old.relation == Relation::Unknown
                && ((!old.expected.exists() && self.subject != old.subject)
                    || (self.strength() >= Strength::Partial && !self.is_query())))
            || (is_truthy && (old.relation == Relation::Truthy || (self.negated && says_blank)))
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
        let is_choice = |claim: &Self| claim.expected.text == "|";
        let leeway = |claim: &Self| claim.expected.names().filter(|n| among(n, LEEWAY)).count();
        if leeway(self) > leeway(old) && !self.negated {
            return true;
        }
        let has_lost_name = old.expected.names().any(|was| self.expected.names().all(|n| n != was))
            && now.iter().all(|kept| before.contains(kept));
        // The fields that a matcher looks for, and the `..` of a pattern.
        let is_open_ended = |part: &Term| match part.kind {
            Kind::Pair => self.relation == Relation::Unknown,
            Kind::Call => part.text == "andExpect" && !now.is_empty(),
            kind => kind == Kind::Other && part.text.contains(".."),
        };
        match (self.relation, number(&self.expected), number(&old.expected)) {
            (Relation::Above, Some(now), Some(before)) if self.negated => now > before + ROUNDING,
            (Relation::Above, Some(now), Some(before)) => now < before - ROUNDING,
            _ if is_choice(self) => self.expected.children.len() > old.expected.children.len(),
            (Relation::Part | Relation::Raises, ..) => has_fewer && !self.negated,
            _ => {
                self.tolerance > allowed * (1.0 + ROUNDING)
                    || ((has_fewer || has_lost_name) && self.wildcards() > old.wildcards())
                    || (has_fewer && self.expected.walk().any(is_open_ended))
                    || (has_fewer && self.strength() == Strength::Partial)
            }
        }
    }
}

fn ignores_order(claim: &Claim) -> bool {
    claim.subject.names().any(|name| among(name, &["sort", "sorted", "set"]))
}

/// Whether `now` is `before` with some values left out.
fn has_fewer_values(now: &[&str], before: &[&str]) -> bool {
    now.len() < before.len() && now.iter().all(|kept| before.contains(kept))
}

pub fn contains(whole: &Term, part: &Term) -> bool {
    part.exists() && whole.walk().any(|inner| inner == part)
}

/// Whether one subject is the other, or is taken from it.
pub fn is_related(old: &Claim, new: &Claim) -> bool {
    let is_part = |whole: &Term, part: &Term| !is_constant(part) && contains(whole, part);
    old.subject == new.subject
        || is_part(&old.subject, &new.subject)
        || is_part(&new.subject, &old.subject)
}

/// Whether the new claim looks at only one side of what the old one took whole.
pub fn narrows(old: &Claim, new: &Claim) -> bool {
    let is_view = new.subject != old.subject && contains(&new.subject, &old.subject);
    let is_summary = among(&new.subject.text, &["len", "keys", "calls", "type", "class"]);
    let is_piece = matches!(new.subject.kind, Kind::Member | Kind::Operator)
        && literals(&new.expected).len() < literals(&old.expected).len();
    is_view
        && old.strength() == Strength::Exact
        && !is_blank(&old.expected)
        && (is_summary || is_piece)
}

/// Whether `old` must hold where `new` does, as `x == [1]` says that `len(x) == 1`.
pub fn implies(new: &Claim, old: &Claim) -> bool {
    let is_firmer = new.strength() > old.strength();
    let is_equal = new.relation == Relation::Equal && new.strength() == Strength::Exact;
    let is_present = match old.relation {
        Relation::Equal => old.negated && is_blank(&old.expected),
        Relation::Truthy => !old.negated && !old.expected.exists(),
        Relation::Sort => measured(&new.subject).is_some(),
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
    let is_called = old.subject.text == "calls" && *old.subject.at(0) == new.subject;
    let is_listed = |whole: &Term| {
        *whole == new.subject || (new.expected.is(Kind::List) && contains(&new.subject, whole))
    };
    let counts_calls = among(&old.subject.text, &["callcount"]) && is_listed(old.subject.at(0));
    // Go's `v, ok := f()` became `v, err := f()`.
    let is_error_now = (&*old.subject.text, &*new.subject.text) == ("1", "err")
        && old.subject.children == new.subject.children
        && (old.relation, old.negated) == (Relation::Truthy, new.negated);
    (is_equal && (counts_calls || measured(&old.subject).is_some_and(is_listed)))
        || is_error_now
        || (is_present && is_called)
        || (is_present && is_firmer && contains(&new.subject, &old.subject))
}
