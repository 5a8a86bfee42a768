//! Finding each old test again, though it be renamed or in another file.

use std::collections::HashMap;

use super::matchers::split_name;
use super::test_case::TestCase;
use crate::code::testing::{RENAME_LIKENESS, likeness, pair_by_name};

/// The most pairs of bodies that are weighed against each other.
const MAX_WEIGHED: usize = 20_000;
/// How alike two tests of the same function in one file must be for one to replace the other.
const REWRITE_LIKENESS: f64 = 0.45;

/// For each old test, the place of its successor among the new.
pub fn successors(old: &[TestCase], new: &[TestCase]) -> Vec<Option<usize>> {
    let mut pairs = Pairs { successors: vec![None; old.len()], taken: vec![false; new.len()] };
    for cases in old.chunk_by(|a, b| a.place == b.place) {
        let (place, file) = (cases[0].place, cases[0].file);
        let [old_start, new_start] =
            [old, new].map(|all| all.partition_point(|it| it.place < place));
        let Some(now) = new.get(new_start).filter(|first| first.place == place) else { continue };
        for (at, earlier) in pair_by_name(&file.tests, &now.file.tests).into_iter().enumerate() {
            earlier.inspect(|earlier| pairs.join(old_start + earlier, new_start + at));
        }
    }
    pairs.by_key(old, new, |case| (case.name().to_owned(), case.body().digest()));
    pairs.by_key(old, new, |case| (String::new(), case.body().digest()));
    pairs.by_likeness(old, new);
    pairs.successors
}

struct Pairs {
    successors: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Pairs {
    fn join(&mut self, old: usize, new: usize) {
        if self.successors[old].is_none() && !self.taken[new] {
            (self.successors[old], self.taken[new]) = (Some(new), true);
        }
    }

    /// The old and the new tests that are still single.
    fn single(&self) -> (Vec<usize>, Vec<usize>) {
        let old = (0..self.successors.len()).filter(|at| self.successors[*at].is_none());
        (old.collect(), (0..self.taken.len()).filter(|at| !self.taken[*at]).collect())
    }

    fn by_key(&mut self, old: &[TestCase], new: &[TestCase], key: fn(&TestCase) -> (String, u64)) {
        let (gone, fresh) = self.single();
        let mut places: HashMap<_, Vec<usize>> = HashMap::new();
        fresh.into_iter().rev().for_each(|at| places.entry(key(&new[at])).or_default().push(at));
        for at in gone {
            let twin = places.get_mut(&key(&old[at])).and_then(Vec::pop);
            twin.inspect(|twin| self.join(at, *twin));
        }
    }

    fn by_likeness(&mut self, old: &[TestCase], new: &[TestCase]) {
        let (gone, fresh) = self.single();
        let is_crowded = gone.len() * fresh.len() > MAX_WEIGHED;
        let candidates = gone.iter().flat_map(|a| fresh.iter().map(move |b| (*a, *b)));
        let is_near =
            |old: &TestCase, new: &TestCase| old.name() == new.name() || old.place == new.place;
        let weighed = candidates.filter(|(a, b)| !is_crowded || is_near(&old[*a], &new[*b]));
        let scored = |(a, b): (usize, usize)| Some((score(&old[a], &new[b])?, a, b));
        let mut scored: Vec<_> = weighed.take(MAX_WEIGHED).filter_map(scored).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().for_each(|(_, a, b)| self.join(a, b));
    }
}

fn score(old: &TestCase, new: &TestCase) -> Option<f64> {
    // Plain tests that became a table are found again row by row.
    if old.rows.is_empty() && !new.rows.is_empty() && old.name() != new.name() {
        return None;
    }
    let alike = likeness(old.body(), new.body());
    let (before, after) = (old.callees(), new.callees());
    let is_same_subject = !before.is_disjoint(&after) || before.is_empty() || after.is_empty();
    if old.name() == new.name() && (is_same_subject || alike >= REWRITE_LIKENESS) {
        return Some(alike + 1.0);
    }
    let is_rewrite = old.place == new.place && !before.is_disjoint(&after);
    let least = if is_rewrite { REWRITE_LIKENESS } else { RENAME_LIKENESS };
    let is_retitled = old.place == new.place && shares_title(old.name(), new.name());
    (alike >= least || is_retitled).then_some(alike)
}

/// Whether most words of the old name are in the new.
fn shares_title(old: &str, new: &str) -> bool {
    let (mut old, new) = (split_name(old), split_name(new));
    old.retain(|word| !matches!(&**word, "test" | "should" | "it"));
    old.len() > 1 && old.iter().filter(|word| new.contains(word)).count() * 3 >= old.len() * 2
}
