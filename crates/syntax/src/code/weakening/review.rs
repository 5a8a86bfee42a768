//! Comparing two versions of some files of tests.

use std::collections::HashSet;

use greenlatch_model::files::name;
use greenlatch_model::syntax::{
    Fate, SkipCause, TestChange, TestChangeKind, TestComparison, Unchecked,
};

use super::balance::{Balance, Loss, Outcome};
use super::claim::{Claim, Strength, cells, literals};
use super::pairing::{Entry, successors};
use super::reading::{Check, Intent, Reach, read};
use super::removal::Code;
use super::suite::TestFile;
use crate::code::term::{Kind, Term};
use crate::code::testing::{RENAME_LIKENESS, likeness};
use crate::code::vocabulary::Word;

/// The most pairs of lost and gained checks that are weighed.
const MOST_PAIRS: usize = 1_000_000;

/// What is known beyond the files that parsed.
pub struct Setting<'s> {
    pub code: &'s Code<'s>,
    /// The texts, before and after, of the changed files of tests that did not parse.
    pub unparsed: [Vec<&'s str>; 2],
    /// These are all the changes, so a test that is in none of them is gone.
    pub is_whole: bool,
}

pub(super) struct Review<'r, 'a> {
    pub old: &'r [Entry<'r, 'a>],
    pub new: &'r [Entry<'r, 'a>],
    pub after: &'r [TestFile<'a>],
    pub successors: &'r [Option<usize>],
    pub setting: &'r Setting<'r>,
    pub found: TestComparison,
}

/// `before` and `after` hold the same files in the same order.
pub fn review<'a>(
    before: &[TestFile<'a>],
    after: &[TestFile<'a>],
    setting: &Setting,
) -> TestComparison {
    let (old, new) = (entries(before), entries(after));
    let mut successors = successors([before, after], &old, &new);
    // A namesake in another group is no successor of a test that went with its code.
    for (entry, successor) in old.iter().zip(&mut successors) {
        successor.take_if(|next| {
            new[*next].test.definition.groups != entry.test.definition.groups
                && likeness(entry.body(), new[*next].body()) < RENAME_LIKENESS
                && setting.code.has_lost(&[entry.test.term], &HashSet::new())
        });
    }
    let found = TestComparison::default();
    let mut review =
        Review { old: &old, new: &new, after, successors: &successors, setting, found };
    let mut balance = Balance::new(&old, &new, &successors);
    if balance.size() > MOST_PAIRS {
        let path = &old[balance.losses[0].test].file.source.path;
        review.found.unchecked.push(Unchecked::TooManyAssertions(path.clone()));
        balance.losses.iter_mut().for_each(|loss| loss.outcome = Outcome::Kept);
    }
    balance.settle();
    let mut predecessors = vec![None; new.len()];
    let mut losses = &balance.losses[..];
    for (at, successor) in successors.iter().enumerate() {
        let own = losses.split_off(..losses.partition_point(|loss| loss.test == at));
        let own = own.unwrap_or_default();
        match *successor {
            Some(next) => {
                predecessors[next] = Some(&old[at]);
                review.survivor(&old[at], &new[next], own);
            }
            None => review.departure(&old[at], own),
        }
    }
    new.iter().zip(predecessors).for_each(|(entry, earlier)| review.arrival(entry, earlier));
    review.found
}

fn entries<'e, 'a>(files: &'e [TestFile<'a>]) -> Vec<Entry<'e, 'a>> {
    let of_file = |(place, file): (usize, &'e TestFile<'a>)| {
        let entry = move |test| Entry { place, file, test, reading: read(test, file, files) };
        file.tests.iter().map(entry)
    };
    files.iter().enumerate().flat_map(of_file).collect()
}

/// Adds a change to a test, unless it is known.
fn add(found: &mut Vec<TestChange>, entry: &Entry, line: u32, kind: TestChangeKind) {
    let (file, test) = (entry.file.source.path.clone(), Some(entry.name().to_owned()));
    let change = TestChange { file, line: line.max(1), test, kind };
    if !found.contains(&change) {
        found.push(change);
    }
}

impl Review<'_, '_> {
    pub(super) fn weakening(&mut self, entry: &Entry, line: u32, kind: TestChangeKind) {
        add(&mut self.found.weakenings, entry, line, kind);
    }

    pub(super) fn mention(&mut self, entry: &Entry, line: u32, kind: TestChangeKind) {
        add(&mut self.found.changed_expectations, entry, line, kind);
    }

    fn survivor(&mut self, old: &Entry, new: &Entry, losses: &[Loss]) {
        if old.name() != new.name() || old.place != new.place {
            self.found.departed.push((old.name().to_owned(), Fate::Survives));
        }
        if old.reading.exhausted || new.reading.exhausted {
            let (file, test) = (new.file.source.path.clone(), new.name().to_owned());
            return self.found.unchecked.push(Unchecked::TestTooLarge { file, test });
        } else if old.reading.skips.iter().any(|skip| !skip.is_conditional) || self.skips(old, new)
        {
            return;
        }
        let mut lost = Vec::new();
        let checks_nothing = !new.reading.checks.iter().any(Check::can_fail);
        for Loss { check, outcome, .. } in losses {
            let counts = check.intent == Intent::Assertion
                || (check.intent == Intent::Incidental
                    && (checks_nothing || discards_error(new, old, check)));
            let was = &check.claim;
            let differs = |now: &Claim| now.expected != was.expected || now.negated != was.negated;
            match outcome {
                Outcome::Changed(now) if differs(&now.claim) => {
                    self.mention(new, now.line, TestChangeKind::ChangedValue(now.written.clone()))
                }
                Outcome::Weaker(now) if counts => self.weaker(new, check, now),
                Outcome::Lost if counts && !self.is_obsolete(&[&was.subject, &was.expected]) => {
                    lost.push(*check)
                }
                _ => {}
            }
        }
        if let Some(first) = lost.first() {
            let kind =
                TestChangeKind::LostAssertions { count: lost.len(), first: first.written.clone() };
            self.weakening(new, new.test.definition.line, kind);
        }
        self.rows(old, Some(new));
    }

    /// Reports a new skip, and gives whether it hides all else.
    fn skips(&mut self, old: &Entry, new: &Entry) -> bool {
        let (before, after) = (&old.reading.skips, &new.reading.skips);
        let outright = after.iter().find(|skip| !skip.is_conditional);
        if is_collected(old) && !is_collected(new) {
            self.weakening(
                new,
                new.test.definition.line,
                TestChangeKind::Skipped(SkipCause::FileName),
            );
        } else if let Some(skip) = outright.or(after.last().filter(|_| after.len() > before.len()))
        {
            let line = new.file.source.text.lines().nth(skip.line.saturating_sub(1) as usize);
            let cause = SkipCause::Line(line.unwrap_or_default().to_owned());
            self.weakening(new, skip.line, TestChangeKind::Skipped(cause));
        }
        outright.is_some()
    }

    pub(super) fn weaker(&mut self, entry: &Entry, old: &Check, new: &Check) {
        let (was, now) = (old.written.clone(), new.written.clone());
        let kind = match new.reach {
            Reach::Never => TestChangeKind::Unreachable(now),
            Reach::Swallowed => TestChangeKind::Swallowed(now),
            _ if new.strength == Strength::Vacuous => TestChangeKind::Vacuous { was, now },
            _ if new.reach > old.reach => TestChangeKind::Conditional(now),
            _ => TestChangeKind::Loosened { was, now },
        };
        self.weakening(entry, new.line, kind);
    }

    /// Reports the rows that a table has lost, and gives whether there were any.
    pub(super) fn rows(&mut self, old: &Entry, new: Option<&Entry>) -> bool {
        let after = new.map_or(&[][..], |new| &new.reading.rows);
        if new.is_some_and(|new| new.reading.has_unseen_rows) || old.reading.rows == after {
            return false;
        }
        let is_elsewhere = |row: &&Term| {
            let wanted = literals(row);
            let holds = |found: Vec<&str>| wanted.iter().all(|one| found.contains(one));
            // A row may have a title, which a test of its own has as its name.
            let is_test_of = |found: Vec<&str>| {
                let missing = wanted.iter().enumerate().filter(|(_, one)| !found.contains(one));
                missing.count() <= usize::from(wanted.len() > 2)
            };
            self.new.iter().any(|entry| {
                let is_fresh = || {
                    new.is_some_and(|new| std::ptr::eq(new, entry) && after.is_empty())
                        || self.old.iter().all(|old| old.name() != entry.name())
                };
                match &entry.reading.rows[..] {
                    [] => is_fresh() && is_test_of(cells(entry.body())),
                    rows => rows.iter().any(|it| it == *row || (is_fresh() && holds(cells(it)))),
                }
            })
        };
        let gone = old.reading.rows.iter().filter(|row| !after.contains(row));
        let gone: Vec<&Term> =
            gone.filter(|row| !is_elsewhere(row) && !self.is_obsolete(&[row])).collect();
        let fresh: Vec<&Term> =
            after.iter().filter(|row| !old.reading.rows.contains(row)).collect();
        let is_reshaped = |row: &&Term| {
            fresh.iter().any(|new| literals(row).iter().all(|one| cells(new).contains(one)))
        };
        let Some(new) = new else { return !gone.is_empty() };
        let is_unseen = after.is_empty() && new.body().all(Kind::Loop).next().is_some();
        if gone.len() > fresh.len() && !is_unseen {
            let line = after.first().map_or(new.test.definition.line, |row| row.line);
            self.weakening(new, line, TestChangeKind::LostRows(gone.len() - fresh.len()));
        } else if let Some(row) = fresh.first().filter(|_| !gone.iter().all(is_reshaped)) {
            self.mention(new, row.line, TestChangeKind::ChangedRows);
        }
        false
    }

    /// Whether the terms are about something that has left the code.
    fn is_obsolete(&self, terms: &[&Term]) -> bool {
        self.setting.code.has_lost(terms, &HashSet::new())
    }
}

/// Whether the step whose error was checked is still there, and its error now goes to `_`.
fn discards_error(new: &Entry, old: &Entry, check: &Check) -> bool {
    let (error, step) = (&check.claim.subject, check.claim.subject.receiver());
    let discards = |term: &&Term| {
        let last = term.target().children.last().unwrap_or(term.target());
        last.text == "_" && term.value().text == step.text
    };
    let count = |entry: &Entry| entry.body().all(Kind::Assign).filter(discards).count();
    error.spells(Word::ErrorValue) && step.is(Kind::Call) && count(new) > count(old)
}

/// Whether the runner looks for tests in a file of this name.
fn is_collected(entry: &Entry) -> bool {
    let (source, is_in_class) = (entry.file.source, !entry.test.definition.groups.is_empty());
    let (stem, _) = name(&source.path).rsplit_once('.').unwrap_or_default();
    (source.language.is_collected)(stem, is_in_class)
}
