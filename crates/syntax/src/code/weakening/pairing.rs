//! Finding each old test again, though it be renamed or in another file.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::matchers::split_name;
use super::test_case::TestCase;
use crate::code::testing::{RENAME_LIKENESS, Words, nearby, pair_by_name};

/// The most pairs of namesakes, and of tests in different files, that are weighed.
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
        let weighed = match gone.len() * fresh.len() > MAX_WEIGHED {
            true => likely_pairs((old, &gone), (new, &fresh)),
            false => gone.iter().flat_map(|a| fresh.iter().map(move |b| (*a, *b))).collect(),
        };
        let [before, after] =
            [old, new].map(|all| Vec::from_iter(all.iter().map(|_| OnceCell::new())));
        let scored = |(a, b): (usize, usize)| {
            let old = before[a].get_or_init(|| Profile::of(&old[a]));
            Some((score(old, after[b].get_or_init(|| Profile::of(&new[b])))?, a, b))
        };
        let mut scored: Vec<_> = weighed.into_iter().filter_map(scored).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().for_each(|(_, a, b)| self.join(a, b));
    }
}

/// Where there are too many to weigh all: namesakes, and neighbours in one file.
fn likely_pairs(
    (old, gone): (&[TestCase], &[usize]),
    (new, fresh): (&[TestCase], &[usize]),
) -> Vec<(usize, usize)> {
    let mut by_name: HashMap<_, Vec<usize>> = HashMap::new();
    fresh.iter().for_each(|at| by_name.entry(new[*at].name()).or_default().push(*at));
    let namesakes = |a: &usize| {
        let (a, all) = (*a, by_name.get(old[*a].name()));
        all.into_iter().flatten().map(move |b| (a, *b))
    };
    let mut pairs: Vec<_> = gone.iter().flat_map(namesakes).take(MAX_WEIGHED).collect();
    for own in gone.chunk_by(|a, b| old[*a].place == old[*b].place) {
        let start_of = |place| fresh.partition_point(|at| new[*at].place < place);
        let others = &fresh[start_of(old[own[0]].place)..start_of(old[own[0]].place + 1)];
        for (rank, a) in own.iter().enumerate() {
            pairs.extend(others[nearby(rank, (own.len(), others.len()))].iter().map(|b| (*a, *b)));
        }
    }
    pairs
}

/// What is compared of a test, worked out once.
struct Profile<'a> {
    case: &'a TestCase<'a>,
    words: Words<'a>,
    callees: HashSet<&'a str>,
    title: Vec<String>,
}

impl<'a> Profile<'a> {
    fn of(case: &'a TestCase<'a>) -> Self {
        Self {
            case,
            words: Words::of(case.body()),
            callees: case.callees(),
            title: split_name(case.name()),
        }
    }
}

fn score(earlier: &Profile, later: &Profile) -> Option<f64> {
    let (old, new) = (earlier.case, later.case);
    // Plain tests that became a table are found again row by row.
    if old.rows.is_empty() && !new.rows.is_empty() && old.name() != new.name() {
        return None;
    }
    let alike = earlier.words.likeness(&later.words);
    let (before, after) = (&earlier.callees, &later.callees);
    let is_same_subject = !before.is_disjoint(after) || before.is_empty() || after.is_empty();
    if old.name() == new.name() && (is_same_subject || alike >= REWRITE_LIKENESS) {
        return Some(alike + 1.0);
    }
    let is_rewrite = old.place == new.place && !before.is_disjoint(after);
    let least = if is_rewrite { REWRITE_LIKENESS } else { RENAME_LIKENESS };
    let is_retitled = old.place == new.place && shares_title(&earlier.title, &later.title);
    (alike >= least || is_retitled).then_some(alike)
}

/// Whether most words of the old name are in the new.
fn shares_title(old: &[String], new: &[String]) -> bool {
    let old = old.iter().filter(|word| !matches!(word.as_str(), "test" | "should" | "it"));
    let count = old.clone().count();
    count > 1 && old.filter(|word| new.contains(word)).count() * 3 >= count * 2
}
