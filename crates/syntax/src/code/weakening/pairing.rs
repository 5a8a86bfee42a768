//! Finding each old test again, though it be renamed or in another file.

use std::collections::{HashMap, HashSet};

use super::matchers::words;
use super::reading::Reading;
use super::suite::TestFile;
use crate::code::term::{Kind, Term};
use crate::code::testing::{RENAME_LIKENESS, Test, likeness, pair_by_name};

/// The most pairs of bodies that are weighed against each other.
const MOST_WEIGHED: usize = 20_000;
/// How alike two tests of the same function in one file must be for one to replace the other.
const REWRITE_LIKENESS: f64 = 0.45;

/// A test with its file and what it checks.
pub struct Entry<'e, 'a> {
    /// The place of its file among the changed ones, the same before and after.
    pub place: usize,
    pub file: &'e TestFile<'a>,
    pub test: &'e Test<'a>,
    pub reading: Reading,
}

impl<'a> Entry<'_, 'a> {
    pub fn name(&self) -> &str {
        &self.test.definition.name
    }

    pub fn body(&self) -> &'a Term {
        self.test.body()
    }

    /// The project's functions whose results it checks.
    pub fn callees(&self) -> HashSet<&str> {
        let subjects = self.reading.checks.iter().flat_map(|check| check.claim.subject.walk());
        let is_blind = self.reading.checks.iter().all(|check| !check.claim.subject.exists());
        let subjects = subjects.chain(self.body().walk().filter(|_| is_blind));
        let calls =
            subjects.filter(|term| term.is(Kind::Call) && !term.words().is_library(&term.text));
        calls.map(|call| &*call.text).collect()
    }
}

/// For each old test, the place of its successor among the new.
pub fn successors(files: [&[TestFile]; 2], old: &[Entry], new: &[Entry]) -> Vec<Option<usize>> {
    let mut pairs = Pairs { successors: vec![None; old.len()], taken: vec![false; new.len()] };
    let (mut old_start, mut new_start) = (0, 0);
    for (before, after) in files[0].iter().zip(files[1]) {
        for (at, earlier) in pair_by_name(&before.tests, &after.tests).into_iter().enumerate() {
            earlier.inspect(|earlier| pairs.join(old_start + earlier, new_start + at));
        }
        old_start += before.tests.len();
        new_start += after.tests.len();
    }
    pairs.by_key(old, new, |entry| (entry.name().to_owned(), entry.body().digest()));
    pairs.by_key(old, new, |entry| (String::new(), entry.body().digest()));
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

    fn by_key(&mut self, old: &[Entry], new: &[Entry], key: impl Fn(&Entry) -> (String, u64)) {
        let (gone, fresh) = self.single();
        let mut places: HashMap<_, Vec<usize>> = HashMap::new();
        fresh.into_iter().rev().for_each(|at| places.entry(key(&new[at])).or_default().push(at));
        for at in gone {
            let twin = places.get_mut(&key(&old[at])).and_then(Vec::pop);
            twin.inspect(|twin| self.join(at, *twin));
        }
    }

    fn by_likeness(&mut self, old: &[Entry], new: &[Entry]) {
        let (gone, fresh) = self.single();
        let is_crowded = gone.len() * fresh.len() > MOST_WEIGHED;
        let candidates = gone.iter().flat_map(|a| fresh.iter().map(move |b| (*a, *b)));
        let is_near = |old: &Entry, new: &Entry| old.name() == new.name() || old.place == new.place;
        let weighed = candidates.filter(|(a, b)| !is_crowded || is_near(&old[*a], &new[*b]));
        let scored =
            weighed.take(MOST_WEIGHED).filter_map(|(a, b)| Some((score(&old[a], &new[b])?, a, b)));
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().for_each(|(_, a, b)| self.join(a, b));
    }
}

fn score(old: &Entry, new: &Entry) -> Option<f64> {
    // Plain tests that became a table are found again row by row.
    if old.reading.rows.is_empty() && !new.reading.rows.is_empty() && old.name() != new.name() {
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
    let (mut old, new) = (words(old), words(new));
    old.retain(|word| !matches!(&**word, "test" | "should" | "it"));
    old.len() > 1 && old.iter().filter(|word| new.contains(word)).count() * 3 >= old.len() * 2
}
