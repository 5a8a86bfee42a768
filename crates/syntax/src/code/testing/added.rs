//! Telling new tests from renamed, moved and split ones.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use greenlatch_model::syntax::TestDefinition;

use super::discover::{Test, tests};
use crate::code::parse::{Elsewhere, Source};
use crate::code::term::Term;

/// How alike two bodies must be for one to be the other, renamed.
pub const RENAME_LIKENESS: f64 = 0.7;

/// The most pairs of bodies that are all weighed against each other.
const MAX_WEIGHED: usize = 4_000;

type Fit<'f> = &'f dyn Fn(&Test, &Test) -> bool;

pub fn added_tests(before: &Source, after: &Source, elsewhere: Elsewhere) -> Vec<TestDefinition> {
    let now = tests(after);
    let mut added = unexplained(&tests(before), &now);
    if added.is_empty() {
        return Vec::new();
    }
    for (path, text) in elsewhere() {
        let may_hold = |test: &&Test| {
            let lines = after.quote(test.body()).lines().map(str::trim);
            text.contains(&test.definition.name)
                || text.contains(lines.max_by_key(|line| line.len()).unwrap_or("\0"))
        };
        let is_green = path == after.path;
        if !is_green && !added.iter().any(may_hold) {
            continue;
        }
        let Some(other) = before.parse_other(&path, &text) else { continue };
        let theirs = tests(&other);
        if is_green {
            // What was removed since the last green has only come back.
            let still_new = unexplained(&theirs, &now);
            added.retain(|test| still_new.iter().any(|new| std::ptr::eq(*new, *test)));
        } else {
            added.retain(|test| !theirs.iter().any(|old| is_copy(old, test)));
        }
    }
    added.into_iter().map(|test| test.definition.clone()).collect()
}

/// Whether a test in one file is the test in another.
fn is_copy(old: &Test, new: &Test) -> bool {
    let has_same_name = old.definition.name == new.definition.name;
    let body = new.body();
    (*old.body() == *body && (has_same_name || !body.children.is_empty()))
        || (has_same_name && likeness(old.body(), body) > 0.9)
}

/// The tests of `now` that come from none of `earlier`.
fn unexplained<'t, 'a>(earlier: &[Test], now: &'t [Test<'a>]) -> Vec<&'t Test<'a>> {
    let pairs = pair_by_name(earlier, now);
    let paired: HashSet<_> = pairs.iter().flatten().collect();
    let unpaired = (0..earlier.len()).filter(|at| !paired.contains(at));
    let vanished: Vec<&Test> = unpaired.map(|at| &earlier[at]).collect();
    let mut fresh: Vec<&Test> =
        now.iter().zip(&pairs).filter(|(_, pair)| pair.is_none()).map(|(test, _)| test).collect();
    // The statements that have left the tests that they were in.
    let mut freed: Vec<&Term> = vanished.iter().flat_map(|test| test.body().statements()).collect();
    for (test, pair) in now.iter().zip(&pairs) {
        let old = pair.iter().flat_map(|at| earlier[*at].body().statements());
        freed.extend(old.filter(|statement| !test.body().statements().contains(statement)));
    }
    let freed: HashSet<u64> = freed.into_iter().map(Term::digest).collect();
    let mut vanished: Vec<_> = vanished.into_iter().map(Some).collect();
    let mut by_body: HashMap<u64, Vec<usize>> = HashMap::new();
    for (at, old) in vanished.iter().flatten().enumerate() {
        by_body.entry(old.body().digest()).or_default().push(at);
    }
    fresh.retain(|test| {
        let twin = by_body.get_mut(&test.body().digest()).and_then(Vec::pop);
        twin.and_then(|at| vanished[at].take()).is_none()
    });
    let mut vanished: Vec<_> =
        vanished.iter().flatten().map(|old| Some(Words::of(old.body()))).collect();
    let (sizes, mut ranks) = ((fresh.len(), vanished.len()), 0..);
    fresh.retain(|test| {
        let near = nearby(ranks.next().unwrap_or_default(), sizes);
        let words = Words::of(test.body());
        let scored = near.filter_map(|at| Some((vanished[at].as_ref()?.likeness(&words), at)));
        let origin = scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 >= RENAME_LIKENESS);
        origin.and_then(|(_, at)| vanished[at].take()).is_none()
    });
    let left = vanished.iter().flatten().count();
    fresh.retain(|test| {
        let last = test.body().statements().last();
        let was_split_off = last.is_some_and(|last| freed.contains(&last.digest()));
        let merges_old_tests = !test.context.tables.is_empty() && left > 1;
        !was_split_off && !merges_old_tests
    });
    fresh
}

/// Which of `others` tests to weigh against the one of this `rank` among `own`: all if they are
/// few, and else those about as far down their list, since a mass rename keeps the order.
pub fn nearby(rank: usize, (own, others): (usize, usize)) -> Range<usize> {
    if own * others <= MAX_WEIGHED {
        return 0..others;
    }
    let (middle, reach) = (rank * others / own, (MAX_WEIGHED / own / 2).max(1));
    middle.saturating_sub(reach)..others.min(middle + reach + 1)
}

/// For each test of `now`, its place in `earlier`: by its whole path, or else by its name.
pub fn pair_by_name(earlier: &[Test], now: &[Test]) -> Vec<Option<usize>> {
    let mut free: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, test) in earlier.iter().enumerate() {
        free.entry(&test.definition.name).or_default().push(at);
    }
    let same_body = |old: &Test, new: &Test| old.body() == new.body();
    let same_groups = |old: &Test, new: &Test| old.definition.groups == new.definition.groups;
    let rounds: [Fit; 4] = [
        &|old, new| same_groups(old, new) && same_body(old, new),
        &same_groups,
        &same_body,
        &|_, _| true,
    ];
    let mut pairs = vec![None; now.len()];
    for fits in rounds {
        for (test, pair) in now.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            let Some(places) = free.get_mut(&*test.definition.name) else { continue };
            *pair =
                places.iter().position(|at| fits(&earlier[*at], test)).map(|at| places.remove(at));
        }
    }
    pairs
}

/// The share of their words that two terms have in common, from 0 to 1.
pub fn likeness(a: &Term, b: &Term) -> f64 {
    Words::of(a).likeness(&Words::of(b))
}

/// A term's words in order, for one that is weighed against many.
pub struct Words<'a>(Vec<(u8, &'a str)>);

impl<'a> Words<'a> {
    pub fn of(term: &'a Term) -> Self {
        let words = term.walk().filter(|word| !word.text.is_empty());
        let mut words: Vec<_> = words.map(|word| (word.kind as u8, &*word.text)).collect();
        words.sort_unstable();
        Self(words)
    }

    pub fn likeness(&self, other: &Self) -> f64 {
        let (mut own, mut theirs, mut shared) = (0, 0, 0);
        while own < self.0.len() && theirs < other.0.len() {
            let order = self.0[own].cmp(&other.0[theirs]);
            own += usize::from(order.is_le());
            theirs += usize::from(order.is_ge());
            shared += usize::from(order.is_eq());
        }
        let total = self.0.len() + other.0.len();
        1.0 - (total - 2 * shared) as f64 / total.max(1) as f64
    }
}
