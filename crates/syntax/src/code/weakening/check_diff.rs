//! Setting the checks that tests have lost against those that tests have gained.
//!
//! Splitting, merging or parametrising tests moves checks around, so no test is judged alone.

use std::collections::{HashMap, HashSet};

use super::predicate::{
    Predicate, Relation, Strength, cells, is_blank, is_constant, literals, measured,
};
use super::strictness::{contains, implies, is_related, narrows};
use super::test_case::{Check, Intent, TestCase};
use crate::code::term::Kind;

/// Beyond this many pairs of checks, each test is first set against its successor alone.
const CROWDED: usize = 10_000;
/// The most pairs of checks of different tests that are weighed.
const MAX_PAIRS: usize = 250_000;

/// What became of a check that is no longer as it was.
#[derive(Clone, Copy)]
pub enum CheckFate<'a> {
    Kept,
    /// It expects something else now.
    Changed(&'a Check),
    /// This is what is left of it.
    Weaker(&'a Check),
    Lost,
}

/// A check of an old test that its successor lacks.
pub struct Loss<'a> {
    pub test: usize,
    pub check: &'a Check,
    pub fate: CheckFate<'a>,
}

/// A check of a new test that its predecessor lacks, or that runs on new rows.
struct Gain<'a> {
    test: usize,
    check: &'a Check,
    is_used: bool,
}

pub struct CheckDiff<'a> {
    old: &'a [TestCase<'a>],
    new: &'a [TestCase<'a>],
    successors: &'a [Option<usize>],
    pub losses: Vec<Loss<'a>>,
    gains: Vec<Gain<'a>>,
    all_gains: Vec<usize>,
    /// The places of each new test's gains.
    gains_by_test: HashMap<usize, Vec<usize>>,
}

type Step<'a> = fn(&CheckDiff<'a>, &Loss, &Gain<'a>) -> Option<CheckFate<'a>>;

impl<'a> CheckDiff<'a> {
    pub fn new(old: &'a [TestCase], new: &'a [TestCase], successors: &'a [Option<usize>]) -> Self {
        let mut fresh: Vec<Vec<&Check>> =
            new.iter().map(|case| case.checks.iter().collect()).collect();
        // Takes the check that an old one has become out of its test's successor.
        let mut take = |test: usize, old: &Check, fits: fn(&Check, &Check) -> bool| {
            let checks = &mut fresh[successors[test]?];
            checks.iter().position(|new| fits(old, new)).map(|at| checks.remove(at))
        };
        let mut losses = Vec::new();
        for (test, case) in old.iter().enumerate() {
            let gone = case.checks.iter().filter(|check| take(test, check, is_twin).is_none());
            let gone = gone.filter(|check| check.can_fail());
            losses.extend(gone.map(|check| Loss { test, check, fate: CheckFate::Lost }));
        }
        // An assertion that is written as it was stands, whatever became of the set-up before it.
        losses.retain_mut(|loss| {
            let Some(now) = take(loss.test, loss.check, is_untouched) else { return true };
            loss.fate = CheckFate::Changed(now);
            is_constant(&now.says.expected) && is_constant(&loss.check.says.expected)
        });
        let mut gains = Vec::new();
        for (test, checks) in fresh.into_iter().enumerate() {
            gains.extend(checks.into_iter().map(|check| Gain { test, check, is_used: false }));
        }
        for (case, next) in old.iter().zip(successors) {
            if let Some(test) = next.filter(|next| new[*next].rows != case.rows) {
                let checks = new[test].checks.iter();
                gains.extend(checks.map(|check| Gain { test, check, is_used: true }));
            }
        }
        let mut gains_by_test: HashMap<_, Vec<_>> = HashMap::new();
        for (at, gain) in gains.iter().enumerate() {
            gains_by_test.entry(gain.test).or_default().push(at);
        }
        Self {
            old,
            new,
            successors,
            losses,
            all_gains: (0..gains.len()).collect(),
            gains,
            gains_by_test,
        }
    }

    /// How many pairs of checks there are to weigh.
    fn size(&self) -> usize {
        let open = self.losses.iter().filter(|loss| matches!(loss.fate, CheckFate::Lost));
        open.count() * self.gains.len()
    }

    /// Explains each loss as well as it can be. Gives an old test whose losses had to be let go
    /// because there were too many, if there is one.
    pub fn explain(&mut self) -> Option<usize> {
        if self.size() > CROWDED {
            self.weigh(|diff, loss| diff.successors[loss.test].map_or(&[], |it| diff.gains_of(it)));
        }
        let mut given_up = None;
        if self.size() > MAX_PAIRS {
            for loss in self.losses.iter_mut().filter(|it| matches!(it.fate, CheckFate::Lost)) {
                (loss.fate, given_up) = (CheckFate::Kept, given_up.or(Some(loss.test)));
            }
        }
        self.weigh(|diff, _| &diff.all_gains);
        for at in 0..self.losses.len() {
            if !matches!(self.losses[at].fate, CheckFate::Kept) && self.is_implied(at) {
                self.losses[at].fate = CheckFate::Kept;
            }
        }
        given_up
    }

    fn gains_of(&self, test: usize) -> &[usize] {
        self.gains_by_test.get(&test).map_or(&[], Vec::as_slice)
    }

    /// Sets each open loss against its `candidates`, the surest explanations first.
    fn weigh(&mut self, candidates: for<'d> fn(&'d Self, &Loss) -> &'d [usize]) {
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
                if !matches!(loss.fate, CheckFate::Lost) {
                    continue;
                }
                let mut gains = candidates(self, loss).iter().map(|at| (*at, &self.gains[*at]));
                let found = gains.find_map(|(at, gain)| Some((at, step(self, loss, gain)?)));
                if let Some((gain, fate)) = found {
                    // Another old test may need its own gain too.
                    let home = self.gains[gain].test;
                    let is_shared = self.successors[loss.test] != Some(home)
                        && self.successors.contains(&Some(home))
                        && !is_twin(loss.check, self.gains[gain].check);
                    self.gains[gain].is_used |= !is_shared;
                    self.losses[at].fate = fate;
                }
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
                && is_related(&loss.check.says, &gain.check.says)
                && !self.successors.contains(&Some(gain.test)))
    }

    /// Whether the gain can fail as surely as the loss could. A table's rows may take turns.
    fn is_in_force(&self, loss: &Loss, gain: &Gain) -> bool {
        let takes_turns =
            !self.new[gain.test].rows.is_empty() && loss.check.says != gain.check.says;
        gain.check.can_fail() && (gain.check.reach <= loss.check.reach || takes_turns)
    }

    /// Whether the gain is an assertion of the successor that says something in particular.
    fn is_telling(&self, loss: &Loss, gain: &Gain) -> bool {
        let is_particular =
            gain.check.intent == Intent::Assertion && gain.check.strength >= Strength::Partial;
        is_particular && self.is_successor(loss, gain) && self.is_in_force(loss, gain)
    }

    /// The unused gains of the same test.
    fn rivals(&self, gain: &Gain) -> impl Iterator<Item = &Gain<'a>> {
        self.gains_of(gain.test).iter().map(|at| &self.gains[*at]).filter(|other| !other.is_used)
    }

    fn moved(&self, loss: &Loss, gain: &Gain<'a>) -> Option<CheckFate<'a>> {
        (!gain.is_used && is_twin(loss.check, gain.check)).then_some(CheckFate::Kept)
    }

    /// The same expectation, as firmly, of what may be spelled another way.
    fn respelled(&self, loss: &Loss, gain: &Gain<'a>) -> Option<CheckFate<'a>> {
        let (old, new) = (&loss.check.says, &gain.check.says);
        let is_same = old.expected == new.expected
            || (new.relation == Relation::Raises && contains(&new.expected, &old.expected))
            || (new.relation == Relation::Truthy && is_blank(&old.expected) == new.negated);
        let is_same_way = old.negated == new.negated || old.relation != new.relation;
        let is_alike = !gain.is_used && old.subject == new.subject && is_same && is_same_way;
        let is_firm = || new.is_as_firm_as(old) && !new.loosens(old);
        (is_alike && self.is_in_force(loss, gain) && is_firm()).then_some(CheckFate::Kept)
    }

    /// Its values are now a row of a table, part of a larger value, or spread over several checks.
    fn absorbed(&self, loss: &Loss, gain: &Gain<'a>) -> Option<CheckFate<'a>> {
        let (old, new, home) = (&loss.check.says, &gain.check.says, &self.new[gain.test]);
        let raises = old.relation == Relation::Raises;
        let is_firm = |check: &Check| {
            let is_message = raises && check.strength >= Strength::Partial;
            check.is_sure() && (check.says.is_as_firm_as(old) || is_message)
        };
        let is_same_sort = new.negated == old.negated
            && (new.expected == old.expected || new.relation == Relation::Raises);
        let is_table = !home.rows.is_empty() && (!is_constant(&new.expected) || is_same_sort);
        let is_compound = new.expected.children.len() > 1 && !is_constant(&new.subject);
        let is_same = old.subject == new.subject;
        let is_free = !gain.is_used || is_table || (is_compound && !is_same);
        let is_looser = || is_same && !raises && new.loosens(old);
        if !is_free || !is_firm(gain.check) || !self.is_in_force(loss, gain) || is_looser() {
            return None;
        }
        let (inputs, wanted) = (literals(&old.subject), literals(&old.expected));
        let siblings = self.gains_of(gain.test).iter().map(|at| &self.gains[*at]);
        let siblings = siblings.filter(|other| is_firm(other.check));
        let found: HashSet<&str> = match wanted.len() > 1 || raises {
            true => siblings.flat_map(|other| literals(&other.check.says.expected)).collect(),
            false => literals(&new.expected).into_iter().collect(),
        };
        if self.is_successor(loss, gain) && !is_table {
            let is_covered = !wanted.is_empty() && wanted.iter().all(|one| found.contains(one));
            let is_field = is_compound && old.subject.children.first() == Some(&new.subject);
            let adds_only = !is_same || literals(&new.expected).len() <= wanted.len();
            let is_same_way = !is_same || old.negated == new.negated;
            return ((is_covered && adds_only && is_same_way) || (is_field && wanted.is_empty()))
                .then_some(CheckFate::Kept);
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
            true => home.rows.iter().any(|row| covers(&cells(row))),
            false => covers(&[]) && (!wanted.is_empty() || old.subject.text == new.subject.text),
        };
        (is_akin && is_covered).then_some(CheckFate::Kept)
    }

    /// The same check, where it can no longer fail the test, or not always.
    fn put_out_of_action(&self, loss: &Loss, gain: &Gain<'a>) -> Option<CheckFate<'a>> {
        let is_same = loss.check.says == gain.check.says && self.is_successor(loss, gain);
        (!gain.is_used && is_same).then_some(CheckFate::Weaker(gain.check))
    }

    /// Another predicate about the same thing.
    fn revised(&self, loss: &Loss, gain: &Gain<'a>) -> Option<CheckFate<'a>> {
        let (old, new) = (&loss.check.says, &gain.check.says);
        if !is_open(loss, gain) || !is_related(old, new) || !self.is_near(loss, gain) {
            return None;
        }
        let holds = |gain: &Gain| {
            let new = &gain.check.says;
            // The truth that was a column of the table is now written out.
            let was_column = new.relation == Relation::Truthy
                && !is_constant(&old.expected)
                && self.old[loss.test].rows != self.new[gain.test].rows;
            let is_as_good = (was_column || new.stands_for(old)) && !narrows(old, new);
            is_as_good && self.is_in_force(loss, gain)
        };
        if self.merged(loss, gain).is_some() {
            return Some(CheckFate::Kept);
        } else if holds(gain) {
            return Some(CheckFate::Changed(gain.check));
        }
        let has_better = self.rivals(gain).any(|other| {
            is_handed_over(&self.old[loss.test], other.check)
                || (is_related(old, &other.check.says) && holds(other))
        });
        (!has_better).then_some(CheckFate::Weaker(gain.check))
    }

    /// A helper that we don't see, or a table, may do it now.
    fn handed_over(&self, loss: &Loss, gain: &Gain<'a>) -> Option<CheckFate<'a>> {
        let (from, home) = (&self.old[loss.test], &self.new[gain.test]);
        let is_tabled = home.has_unseen_rows
            && gain.check.can_fail()
            && !is_constant(&gain.check.says.expected)
            && !from.callees().is_disjoint(&home.callees());
        let is_helped = is_handed_over(from, gain.check)
            && (self.is_successor(loss, gain) || is_related(&loss.check.says, &gain.check.says));
        (is_tabled || is_helped).then_some(CheckFate::Kept)
    }

    /// A check of the whole has taken the place of several of its parts.
    fn merged(&self, loss: &Loss, gain: &Gain<'a>) -> Option<CheckFate<'a>> {
        let (old, new) = (&loss.check.says, &gain.check.says);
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
        is_covered.then_some(CheckFate::Kept)
    }

    /// Some other check has taken its place.
    fn replaced(&self, loss: &Loss, gain: &Gain<'a>) -> Option<CheckFate<'a>> {
        let (old, new) = (&loss.check.says, &gain.check.says);
        if !is_open(loss, gain) || !self.is_successor(loss, gain) {
            return None;
        }
        let is_firm = |gain: &Gain| {
            gain.check.intent == Intent::Assertion
                && self.is_in_force(loss, gain)
                && gain.check.says.stands_for(old)
        };
        if !is_firm(gain) {
            return (!self.rivals(gain).any(is_firm)).then_some(CheckFate::Weaker(gain.check));
        }
        let is_written_out = is_constant(&old.expected) && is_constant(&new.expected);
        let is_changed = is_written_out && old.expected != new.expected;
        Some(if is_changed { CheckFate::Changed(gain.check) } else { CheckFate::Kept })
    }

    /// The checks of the same thing were rewritten, and we can't tell whether they say as much.
    fn reworked(&self, loss: &Loss, gain: &Gain<'a>) -> Option<CheckFate<'a>> {
        let (old, new) = (&loss.check.says.subject, &gain.check.says.subject);
        let whole = measured(old).or(loss.check.says.mock()).unwrap_or(old);
        let is_weaker = |other: &Loss| match other.fate {
            CheckFate::Weaker(by) => std::ptr::eq(by, gain.check),
            _ => false,
        };
        let is_same_thing =
            || !is_constant(whole) && (contains(whole, new) || contains(new, whole));
        let drops_values =
            || is_bare_matcher(gain.check) && !cells(&loss.check.says.expected).is_empty();
        let fits = self.is_telling(loss, gain) && is_same_thing() && !drops_values();
        (fits && !self.losses.iter().any(is_weaker)).then_some(CheckFate::Changed(gain.check))
    }

    /// Whether a check that remains says as much.
    fn is_implied(&self, at: usize) -> bool {
        let Loss { test, check, .. } = self.losses[at];
        // "Called once with" is one assertion, and is judged by its arguments.
        let is_twofold = |other: &Loss| {
            other.test == test
                && other.check.line == check.line
                && matches!(other.fate, CheckFate::Kept)
                && check.says.mock() == Some(&other.check.says.subject)
        };
        if check.says.mock().is_some() && self.losses.iter().any(is_twofold) {
            return true;
        }
        let remaining = self.successors[test].iter().flat_map(|next| &self.new[*next].checks);
        let mut in_force = remaining.filter(|new| new.is_sure() && new.reach <= check.reach);
        in_force.any(|new| implies(&new.says, &check.says))
    }
}

/// Whether both are assertions, and the gain explains no other loss yet.
fn is_open(loss: &Loss, gain: &Gain) -> bool {
    !gain.is_used && [loss.check, gain.check].iter().all(|it| it.intent == Intent::Assertion)
}

fn is_twin(old: &Check, new: &Check) -> bool {
    new.reach <= old.reach && old.says == new.says
}

/// Whether the check is a matcher that we don't know, and that is given nothing to expect.
fn is_bare_matcher(check: &Check) -> bool {
    let Predicate { relation, expected, .. } = &check.says;
    *relation == Relation::Unknown && expected.is(Kind::Call) && expected.arguments().is_empty()
}

fn is_untouched(old: &Check, new: &Check) -> bool {
    old.spelling == new.spelling
        && new.reach <= old.reach
        && new.strength >= old.strength
        && (old.says.relation, old.intent) == (new.says.relation, new.intent)
        && !new.says.loosens(&old.says)
}

/// Whether the check is a helper that we don't see, and that the old test did not call.
fn is_handed_over(old: &TestCase, check: &Check) -> bool {
    let Predicate { relation, subject, expected, .. } = &check.says;
    let is_helper = *relation == Relation::Unknown && subject.is(Kind::Call) && !expected.exists();
    let checks = check.can_fail() && check.intent != Intent::Incidental;
    is_helper && checks && old.body().names().all(|name| name != subject.text)
}
