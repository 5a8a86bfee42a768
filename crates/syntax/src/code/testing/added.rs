//! Telling new tests from renamed, moved and split ones.

use std::collections::HashMap;

use greenlatch_model::syntax::TestDefinition;

use super::discover::{Test, tests};
use crate::code::parse::{Elsewhere, Source};
use crate::code::term::{Kind, Term};

/// How alike two bodies must be for one to be the other, renamed.
pub const RENAME_LIKENESS: f64 = 0.7;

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
    let unpaired = (0..earlier.len()).filter(|at| !pairs.contains(&Some(*at)));
    let mut vanished: Vec<&Test> = unpaired.map(|at| &earlier[at]).collect();
    let mut fresh: Vec<&Test> =
        now.iter().zip(&pairs).filter(|(_, pair)| pair.is_none()).map(|(test, _)| test).collect();
    // The statements that have left the tests that they were in.
    let mut freed: Vec<&Term> = vanished.iter().flat_map(|test| test.body().statements()).collect();
    for (test, pair) in now.iter().zip(&pairs) {
        let old = pair.iter().flat_map(|at| earlier[*at].body().statements());
        freed.extend(old.filter(|statement| !test.body().statements().contains(statement)));
    }
    for least in [1.0, RENAME_LIKENESS] {
        fresh.retain(|test| {
            let origin = vanished.iter().position(|old| likeness(old.body(), test.body()) >= least);
            origin.map(|at| vanished.swap_remove(at)).is_none()
        });
    }
    fresh.retain(|test| {
        let last = test.body().statements().last();
        let was_split_off = last.is_some_and(|last| freed.contains(&last));
        let merges_old_tests = !test.context.tables.is_empty() && vanished.len() > 1;
        !was_split_off && !merges_old_tests
    });
    fresh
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
    let mut surplus: HashMap<(Kind, &str), i64> = HashMap::new();
    let mut total = 0;
    for (term, sign) in [(a, 1), (b, -1)] {
        for word in term.walk().filter(|word| !word.text.is_empty()) {
            *surplus.entry((word.kind, &word.text)).or_default() += sign;
            total += 1;
        }
    }
    1.0 - surplus.values().map(|count| count.abs()).sum::<i64>() as f64 / f64::from(total.max(1))
}
