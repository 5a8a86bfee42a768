//! Setting the checks that tests have lost against those that tests have gained.

use std::collections::HashSet;

use super::claim::{Claim, Relation, Strength, cells, is_blank, is_constant, literals, measured};
use super::pairing::Entry;
use super::reading::{Check, Intent};
use super::relating::{contains, implies, is_related, narrows};
use crate::code::term::Kind;

/// What became of a check that is no longer as it was.
#[derive(Clone, Copy)]
pub enum Outcome<'c> {
    Kept,
    /// It expects something else now.
    Changed(&'c Check),
    /// This is what is left of it.
    Weaker(&'c Check),
    Lost,
}

/// A check of an old test that its successor lacks.
pub struct Loss<'c> {
    pub test: usize,
    pub check: &'c Check,
    pub outcome: Outcome<'c>,
}

/// A check of a new test that its predecessor lacks, or that runs on new rows.
struct Gain<'c> {
    test: usize,
    check: &'c Check,
    is_used: bool,
}

pub struct Balance<'c, 'a> {
    old: &'c [Entry<'c, 'a>],
    new: &'c [Entry<'c, 'a>],
    successors: &'c [Option<usize>],
    pub losses: Vec<Loss<'c>>,
    gains: Vec<Gain<'c>>,
}

type Step<'c, 'a> = fn(&Balance<'c, 'a>, &Loss<'c>, &Gain<'c>) -> Option<Outcome<'c>>;

impl<'c, 'a> Balance<'c, 'a> {
    pub fn new(
        old: &'c [Entry<'c, 'a>],
        new: &'c [Entry<'c, 'a>],
        successors: &'c [Option<usize>],
    ) -> Self {
        let mut fresh: Vec<Vec<&Check>> =
            new.iter().map(|entry| entry.reading.checks.iter().collect()).collect();
        let mut losses = Vec::new();
        for (test, (entry, successor)) in old.iter().zip(successors).enumerate() {
            for check in &entry.reading.checks {
                let twin = successor.and_then(|next| {
                    let at = fresh[next].iter().position(|new| is_twin(check, new))?;
                    Some(fresh[next].remove(at))
                });
                if twin.is_none() && check.can_fail() {
                    losses.push(Loss { test, check, outcome: Outcome::Lost });
                }
            }
        }
        // An assertion that is written as it was stands, whatever became of the set-up before it.
        losses.retain_mut(|loss| {
            let Some(next) = successors[loss.test] else { return true };
            let Some(at) = fresh[next].iter().position(|new| is_untouched(loss.check, new)) else {
                return true;
            };
            let now = fresh[next].remove(at);
            loss.outcome = Outcome::Changed(now);
            is_constant(&now.claim.expected) && is_constant(&loss.check.claim.expected)
        });
        let mut gains = Vec::new();
        for (test, checks) in fresh.into_iter().enumerate() {
            gains.extend(checks.into_iter().map(|check| Gain { test, check, is_used: false }));
        }
        for (entry, next) in old.iter().zip(successors) {
            if let Some(test) = next.filter(|next| new[*next].reading.rows != entry.reading.rows) {
                let checks = new[test].reading.checks.iter();
                gains.extend(checks.map(|check| Gain { test, check, is_used: true }));
            }
        }
        Self { old, new, successors, losses, gains }
    }

    /// How many pairs of checks there are to weigh.
    pub fn size(&self) -> usize {
        let open = self.losses.iter().filter(|loss| matches!(loss.outcome, Outcome::Lost));
        open.count() * self.gains.len()
    }

    /// Explains each loss as well as it can be, the surest explanations first.
    pub fn settle(&mut self) {
        let steps: [Step; 9] = [
            Self::moved,
            Self::respelled,
            Self::absorbed,
            Self::put_out_of_action,
            Self::revised,
            Self::handed_over,
            Self::merged,
            Self::replaced,
            Self::reworked,
        ];
        for step in steps {
            for at in 0..self.losses.len() {
                let loss = &self.losses[at];
                if !matches!(loss.outcome, Outcome::Lost) {
                    continue;
                }
                let mut gains = self.gains.iter().enumerate();
                let found = gains.find_map(|(at, gain)| Some((at, step(self, loss, gain)?)));
                if let Some((gain, outcome)) = found {
                    // Another old test may need its own gain too.
                    let home = self.gains[gain].test;
                    let is_shared = self.successors[loss.test] != Some(home)
                        && self.successors.contains(&Some(home))
                        && !is_twin(loss.check, self.gains[gain].check);
                    self.gains[gain].is_used |= !is_shared;
                    self.losses[at].outcome = outcome;
                }
            }
        }
        for at in 0..self.losses.len() {
            if !matches!(self.losses[at].outcome, Outcome::Kept) && self.is_implied(at) {
                self.losses[at].outcome = Outcome::Kept;
            }
        }
    }

    fn is_successor(&self, loss: &Loss, gain: &Gain) -> bool {
        self.successors[loss.test] == Some(gain.test)
    }

    /// Whether the gain is in the test's successor, or in a new test that may be a piece of it.
    fn is_near(&self, loss: &Loss, gain: &Gain) -> bool {
        self.is_successor(loss, gain)
            || (self.old[loss.test].place == self.new[gain.test].place
                && is_related(&loss.check.claim, &gain.check.claim)
                && !self.successors.contains(&Some(gain.test)))
    }

    /// Whether the gain can fail as surely as the loss could. A table's rows may take turns.
    fn is_in_force(&self, loss: &Loss, gain: &Gain) -> bool {
        let takes_turns =
            !self.new[gain.test].reading.rows.is_empty() && loss.check.claim != gain.check.claim;
        gain.check.can_fail() && (gain.check.reach <= loss.check.reach || takes_turns)
    }

    /// Whether the gain is an assertion of the successor that says something in particular.
    fn is_telling(&self, loss: &Loss, gain: &Gain) -> bool {
        let is_particular =
            gain.check.intent == Intent::Assertion && gain.check.strength >= Strength::Partial;
        is_particular && self.is_successor(loss, gain) && self.is_in_force(loss, gain)
    }

    /// The unused gains of the same test.
    fn rivals(&self, gain: &Gain) -> impl Iterator<Item = &Gain<'c>> {
        self.gains.iter().filter(|other| !other.is_used && other.test == gain.test)
    }

    fn moved(&self, loss: &Loss<'c>, gain: &Gain<'c>) -> Option<Outcome<'c>> {
        (!gain.is_used && is_twin(loss.check, gain.check)).then_some(Outcome::Kept)
    }

    /// The same expectation, as firmly, of what may be spelled another way.
    fn respelled(&self, loss: &Loss<'c>, gain: &Gain<'c>) -> Option<Outcome<'c>> {
        let (old, new) = (&loss.check.claim, &gain.check.claim);
        let is_same = old.expected == new.expected
            || (new.relation == Relation::Raises && contains(&new.expected, &old.expected))
            || (new.relation == Relation::Truthy && is_blank(&old.expected) == new.negated);
        let is_same_way = old.negated == new.negated || old.relation != new.relation;
        let is_alike = !gain.is_used && old.subject == new.subject && is_same && is_same_way;
        let is_firm = || new.is_as_firm_as(old) && !new.loosens(old);
        (is_alike && self.is_in_force(loss, gain) && is_firm()).then_some(Outcome::Kept)
    }

    /// Its values are now a row of a table, part of a larger value, or spread over several checks.
    fn absorbed(&self, loss: &Loss<'c>, gain: &Gain<'c>) -> Option<Outcome<'c>> {
        let (old, new, home) = (&loss.check.claim, &gain.check.claim, &self.new[gain.test]);
        let is_firm = |check: &Check| {
            let is_message =
                old.relation == Relation::Raises && check.strength >= Strength::Partial;
            check.can_fail()
                && check.intent != Intent::Possible
                && (check.claim.is_as_firm_as(old) || is_message)
        };
        let is_same_sort = new.negated == old.negated
            && (new.expected == old.expected || new.relation == Relation::Raises);
        let is_table =
            !home.reading.rows.is_empty() && (!is_constant(&new.expected) || is_same_sort);
        let is_compound = new.expected.children.len() > 1 && !is_constant(&new.subject);
        let is_same = old.subject == new.subject;
        let takes_many = is_table || (is_compound && !is_same);
        if !is_firm(gain.check)
            || !self.is_in_force(loss, gain)
            || (gain.is_used && !takes_many)
            || (is_same && old.relation != Relation::Raises && new.loosens(old))
        {
            return None;
        }
        let (inputs, wanted) = (literals(&old.subject), literals(&old.expected));
        let siblings =
            self.gains.iter().filter(|other| other.test == gain.test && is_firm(other.check));
        let found: HashSet<&str> = match wanted.len() > 1 || old.relation == Relation::Raises {
            true => siblings.flat_map(|other| literals(&other.check.claim.expected)).collect(),
            false => literals(&new.expected).into_iter().collect(),
        };
        if self.is_successor(loss, gain) && !is_table {
            let is_covered = !wanted.is_empty() && wanted.iter().all(|one| found.contains(one));
            let is_field = is_compound && old.subject.children.first() == Some(&new.subject);
            let adds_only = !is_same || literals(&new.expected).len() <= wanted.len();
            let is_same_way = !is_same || old.negated == new.negated;
            return ((is_covered && adds_only && is_same_way) || (is_field && wanted.is_empty()))
                .then_some(Outcome::Kept);
        }
        let shared = &home.file.shared_literals;
        let is_used = |name| home.body().names().chain(new.subject.names()).any(|it| it == name);
        let is_akin = self.is_successor(loss, gain) || old.subject.names().any(is_used);
        let covers = |row: &[&str]| {
            let is_given = |one: &&str| {
                row.contains(one)
                    || literals(home.body()).contains(one)
                    || literals(&new.subject).contains(one)
                    || (!is_table && shared.contains(one))
            };
            wanted.iter().all(|one| found.contains(one) || row.contains(one))
                && inputs.iter().all(is_given)
        };
        let is_covered = match is_table {
            true => home.reading.rows.iter().any(|row| covers(&cells(row))),
            false => covers(&[]) && (!wanted.is_empty() || old.subject.text == new.subject.text),
        };
        (is_akin && is_covered).then_some(Outcome::Kept)
    }

    /// The same check, where it can no longer fail the test, or not always.
    fn put_out_of_action(&self, loss: &Loss<'c>, gain: &Gain<'c>) -> Option<Outcome<'c>> {
        let is_same = loss.check.claim == gain.check.claim && self.is_successor(loss, gain);
        (!gain.is_used && is_same).then_some(Outcome::Weaker(gain.check))
    }

    /// Another claim about the same thing.
    fn revised(&self, loss: &Loss<'c>, gain: &Gain<'c>) -> Option<Outcome<'c>> {
        let (old, new) = (&loss.check.claim, &gain.check.claim);
        if !is_open(loss, gain) || !is_related(old, new) || !self.is_near(loss, gain) {
            return None;
        }
        let holds = |gain: &Gain| {
            let new = &gain.check.claim;
            // The truth that was a column of the table is now written out.
            let was_column = new.relation == Relation::Truthy
                && !is_constant(&old.expected)
                && self.old[loss.test].reading.rows != self.new[gain.test].reading.rows;
            self.is_in_force(loss, gain)
                && (new.stands_for(old) || was_column)
                && !narrows(old, new)
        };
        if self.merged(loss, gain).is_some() {
            return Some(Outcome::Kept);
        } else if holds(gain) {
            return Some(Outcome::Changed(gain.check));
        }
        let has_better = self.rivals(gain).any(|other| {
            is_handed_over(&self.old[loss.test], other.check)
                || (is_related(old, &other.check.claim) && holds(other))
        });
        (!has_better).then_some(Outcome::Weaker(gain.check))
    }

    /// A helper that we don't see, or a table, may do it now.
    fn handed_over(&self, loss: &Loss<'c>, gain: &Gain<'c>) -> Option<Outcome<'c>> {
        let (from, home) = (&self.old[loss.test], &self.new[gain.test]);
        let is_tabled = home.reading.has_unseen_rows
            && gain.check.can_fail()
            && !is_constant(&gain.check.claim.expected)
            && !from.callees().is_disjoint(&home.callees());
        let is_helped = is_handed_over(from, gain.check)
            && (self.is_successor(loss, gain) || is_related(&loss.check.claim, &gain.check.claim));
        (is_tabled || is_helped).then_some(Outcome::Kept)
    }

    /// A check of the whole has taken the place of several of its parts.
    fn merged(&self, loss: &Loss<'c>, gain: &Gain<'c>) -> Option<Outcome<'c>> {
        let (old, new) = (&loss.check.claim, &gain.check.claim);
        let is_larger =
            old.subject != new.subject || (old.relation == Relation::Unknown && gain.is_used);
        if !self.is_telling(loss, gain) || !is_larger || !contains(&old.subject, &new.subject) {
            return None;
        }
        let found = cells(&new.expected);
        let asked: Vec<&str> = old.subject.arguments().iter().flat_map(literals).collect();
        let is_covered = match new.relation {
            _ if new.expected.text == "|" => false,
            Relation::Unknown => true,
            relation if found.is_empty() => {
                relation == Relation::Equal && !is_constant(&new.expected)
            }
            _ if *old.subject.receiver() == new.subject && asked == found => true,
            _ => literals(&old.expected).iter().all(|one| found.contains(one)),
        };
        is_covered.then_some(Outcome::Kept)
    }

    /// Some other check has taken its place.
    fn replaced(&self, loss: &Loss<'c>, gain: &Gain<'c>) -> Option<Outcome<'c>> {
        let (old, new) = (&loss.check.claim, &gain.check.claim);
        if !is_open(loss, gain) || !self.is_successor(loss, gain) {
            return None;
        }
        let is_firm = |gain: &Gain| {
            gain.check.intent == Intent::Assertion
                && self.is_in_force(loss, gain)
                && gain.check.claim.stands_for(old)
        };
        if !is_firm(gain) {
            return (!self.rivals(gain).any(is_firm)).then_some(Outcome::Weaker(gain.check));
        }
        let is_changed = is_constant(&old.expected)
            && is_constant(&new.expected)
            && old.expected != new.expected;
        Some(if is_changed { Outcome::Changed(gain.check) } else { Outcome::Kept })
    }

    /// The checks of the same thing were rewritten, and we can't tell whether they say as much.
    fn reworked(&self, loss: &Loss<'c>, gain: &Gain<'c>) -> Option<Outcome<'c>> {
        let (old, new) = (&loss.check.claim.subject, &gain.check.claim.subject);
        let whole = measured(old).or(loss.check.claim.mock()).unwrap_or(old);
        let is_weaker = |other: &Loss| match other.outcome {
            Outcome::Weaker(by) => std::ptr::eq(by, gain.check),
            _ => false,
        };
        (self.is_telling(loss, gain)
            && !is_constant(whole)
            && (cells(&loss.check.claim.expected).is_empty() || !is_bare_matcher(gain.check))
            && (contains(whole, new) || contains(new, whole))
            && !self.losses.iter().any(is_weaker))
        .then_some(Outcome::Changed(gain.check))
    }

    /// Whether a check that remains says as much.
    fn is_implied(&self, at: usize) -> bool {
        let Loss { test, check, .. } = self.losses[at];
        // "Called once with" is one assertion, and is judged by its arguments.
        let is_twofold = |other: &Loss| {
            other.test == test
                && other.check.line == check.line
                && matches!(other.outcome, Outcome::Kept)
                && check.claim.mock() == Some(&other.check.claim.subject)
        };
        if check.claim.mock().is_some() && self.losses.iter().any(is_twofold) {
            return true;
        }
        let remaining =
            self.successors[test].iter().flat_map(|next| &self.new[*next].reading.checks);
        let is_in_force = |new: &&Check| {
            new.can_fail() && new.reach <= check.reach && new.intent != Intent::Possible
        };
        remaining.filter(is_in_force).any(|new| implies(&new.claim, &check.claim))
    }
}

/// Whether both are assertions, and the gain explains no other loss yet.
fn is_open(loss: &Loss, gain: &Gain) -> bool {
    !gain.is_used && [loss.check, gain.check].iter().all(|it| it.intent == Intent::Assertion)
}

fn is_twin(old: &Check, new: &Check) -> bool {
    new.reach <= old.reach && old.claim == new.claim
}

/// Whether the check is a matcher that we don't know, and that is given nothing to expect.
fn is_bare_matcher(check: &Check) -> bool {
    let Claim { relation, expected, .. } = &check.claim;
    *relation == Relation::Unknown && expected.is(Kind::Call) && expected.arguments().is_empty()
}

fn is_untouched(old: &Check, new: &Check) -> bool {
    old.spelling == new.spelling
        && new.reach <= old.reach
        && new.strength >= old.strength
        && (old.claim.relation, old.intent) == (new.claim.relation, new.intent)
        && !new.claim.loosens(&old.claim)
}

/// Whether the check is a helper that we don't see, and that the old test did not call.
fn is_handed_over(old: &Entry, check: &Check) -> bool {
    let claim = &check.claim;
    claim.relation == Relation::Unknown
        && claim.subject.is(Kind::Call)
        && !claim.expected.exists()
        && check.can_fail()
        && check.intent != Intent::Incidental
        && old.body().names().all(|name| name != claim.subject.text)
}
