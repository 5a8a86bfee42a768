//! Comparing two versions of some files of tests.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use greenlatch_model::files::name;
use greenlatch_model::syntax::TestChangeKind::{self, *};
use greenlatch_model::syntax::{
    Fate, SkipCause, TestChange, TestComparison, TestDefinition, Unchecked,
};

use super::check_diff::{CheckDiff, CheckFate, Loss};
use super::new_tests::may_check_unseen;
use super::pairing::successors;
use super::predicate::{Predicate, Relation, Strength, cells, literals};
use super::removed_code::CodeUnderTest;
use super::test_case::{Check, Intent, Reach, TestCase};
use super::test_file::TestFile;
use crate::code::term::{Kind, Term};
use crate::code::testing::{RENAME_LIKENESS, likeness, shadowed};
use crate::code::vocabulary::Word;

/// What is known beyond the files that parsed.
pub struct ChangeSet<'s> {
    pub code: &'s CodeUnderTest<'s>,
    /// The texts, before and after, of the changed files of tests that did not parse.
    pub unparsed: [Vec<&'s str>; 2],
    /// These are all the changes, so a test that is in none of them is gone.
    pub is_complete: bool,
}

pub(super) struct TestDiff<'a> {
    pub old: &'a [TestCase<'a>],
    pub new: &'a [TestCase<'a>],
    pub after: &'a [TestFile<'a>],
    pub successors: &'a [Option<usize>],
    pub change_set: &'a ChangeSet<'a>,
    pub found: TestComparison,
    pub survivors: &'a OnceCell<Survivors<'a>>,
}

/// What is asked of the new tests for each removed one, worked out once.
pub(super) struct Survivors<'a> {
    pub by_statement: HashMap<u64, Vec<&'a TestCase<'a>>>,
    pub tables: Vec<&'a TestCase<'a>>,
    /// A name that other tests used, and have lived on without, was only renamed.
    pub renamed: HashSet<&'a str>,
}

/// `before` and `after` hold the same files in the same order.
pub fn compare_files(
    before: &[TestFile],
    after: &[TestFile],
    change_set: &ChangeSet,
) -> TestComparison {
    let (old, new) = (TestCase::all_in(before), TestCase::all_in(after));
    let mut successors = successors(&old, &new);
    // A namesake in another group is no successor of a test that went with its code.
    for (case, successor) in old.iter().zip(&mut successors) {
        successor.take_if(|next| {
            new[*next].test.definition.groups != case.test.definition.groups
                && likeness(case.body(), new[*next].body()) < RENAME_LIKENESS
                && change_set.code.has_lost(&[case.test.term], &HashSet::new())
        });
    }
    let (found, survivors) = (TestComparison::default(), &OnceCell::new());
    let mut tests = TestDiff {
        old: &old,
        new: &new,
        after,
        successors: &successors,
        change_set,
        found,
        survivors,
    };
    let mut diff = CheckDiff::new(&old, &new, &successors);
    if let Some(test) = diff.explain() {
        let path = &old[test].file.source.path;
        tests.found.unchecked.push(Unchecked::TooManyAssertions(path.clone()));
    }
    let mut predecessors = vec![None; new.len()];
    let mut losses = &diff.losses[..];
    for (at, successor) in successors.iter().enumerate() {
        let own = losses.split_off(..losses.partition_point(|loss| loss.test == at));
        let own = own.unwrap_or_default();
        match *successor {
            Some(next) => {
                predecessors[next] = Some(&old[at]);
                tests.kept_test(&old[at], &new[next], own);
            }
            None => tests.removed_test(&old[at], own),
        }
    }
    new.iter().zip(predecessors).for_each(|(case, earlier)| tests.new_test(case, earlier));
    for (before, after) in before.iter().zip(after) {
        tests.found.weakenings.extend(newly_shadowed(before, after));
    }
    tests.found
}

fn newly_shadowed(before: &TestFile, after: &TestFile) -> Vec<TestChange> {
    let mut now = shadowed(after.source, &after.tests);
    if !now.is_empty() {
        let old = shadowed(before.source, &before.tests);
        now.retain(|test| old.iter().all(|old| old.definition.name != test.definition.name));
    }
    let change = |test: &TestDefinition| TestChange {
        file: after.source.path.clone(),
        line: test.line,
        test: Some(test.name.clone()),
        kind: Skipped(SkipCause::Namesake),
    };
    now.iter().map(|test| change(&test.definition)).collect()
}

impl TestDiff<'_> {
    /// Adds a change to a test, unless it is known.
    pub fn report(&mut self, case: &TestCase, line: u32, kind: TestChangeKind) {
        let found = match kind {
            ChangedValue(_) | ChangedRows => &mut self.found.changed_expectations,
            RemovedWithCode => &mut self.found.excused,
            _ => &mut self.found.weakenings,
        };
        let (file, test) = (case.file.source.path.clone(), Some(case.name().to_owned()));
        let change = TestChange { file, line: line.max(1), test, kind };
        if !found.contains(&change) {
            found.push(change);
        }
    }

    fn kept_test(&mut self, old: &TestCase, new: &TestCase, losses: &[Loss]) {
        if old.name() != new.name() || old.place != new.place {
            self.found.departed.push((old.name().to_owned(), Fate::Survives));
        }
        if old.name() != new.name() {
            self.found.renamed.push((old.name().to_owned(), new.name().to_owned()));
        }
        if old.is_too_large || new.is_too_large {
            let (file, test) = (new.file.source.path.clone(), new.name().to_owned());
            return self.found.unchecked.push(Unchecked::TestTooLarge { file, test });
        } else if old.is_skipped() || self.skips(old, new) {
            return;
        }
        let mut lost = Vec::new();
        let checks_nothing = !new.checks.iter().any(Check::can_fail);
        for Loss { check, fate, .. } in losses {
            let counts = match check.intent {
                Intent::Incidental => checks_nothing || discards_error(new, old, check),
                intent => intent == Intent::Assertion,
            };
            let was = &check.says;
            let differs =
                |now: &Predicate| now.expected != was.expected || now.negated != was.negated;
            match fate {
                CheckFate::Changed(now) if differs(&now.says) => {
                    self.report(new, now.line, ChangedValue(now.written.clone()))
                }
                CheckFate::Weaker(now) if counts => self.weaker(new, check, now),
                CheckFate::Lost if counts && !self.is_obsolete(&[&was.subject, &was.expected]) => {
                    lost.push(*check)
                }
                _ => {}
            }
        }
        if let Some(first) = lost.first() {
            let (count, first) = (lost.len(), first.written.clone());
            let kind = if is_gutted(old, new, &lost) {
                LeftWithoutCheck(first)
            } else {
                LostAssertions { count, first }
            };
            self.report(new, new.test.definition.line, kind);
        }
        self.rows(old, Some(new));
    }

    /// Reports a new skip, and gives whether it hides all else.
    fn skips(&mut self, old: &TestCase, new: &TestCase) -> bool {
        let (before, after) = (&old.skips, &new.skips);
        let outright = after.iter().find(|skip| !skip.is_conditional);
        let added = outright.or(after.last().filter(|_| after.len() > before.len()));
        if is_collected(old) && !is_collected(new) {
            self.report(new, new.test.definition.line, Skipped(SkipCause::FileName));
        } else if let Some(skip) = added {
            let cause = if skip.is_conditional { SkipCause::Condition } else { SkipCause::Line };
            self.report(new, skip.line, Skipped(cause(opening(&new.file.source.text, skip.line))));
        }
        outright.is_some()
    }

    pub fn weaker(&mut self, case: &TestCase, old: &Check, new: &Check) {
        let (was, now) = (old.written.clone(), new.written.clone());
        let kind = match new.reach {
            Reach::Never => Unreachable(now),
            Reach::Swallowed => Swallowed(now),
            _ if new.strength == Strength::Vacuous => Vacuous { was, now },
            _ if new.reach > old.reach => Conditional(now),
            _ => Loosened { was, now },
        };
        self.report(case, new.line, kind);
    }

    /// Reports the rows that a table has lost, and gives whether there were any.
    pub fn rows(&mut self, old: &TestCase, new: Option<&TestCase>) -> bool {
        let after = new.map_or(&[][..], |new| &new.rows);
        if new.is_some_and(|new| new.has_unseen_rows) || old.rows == after {
            return false;
        }
        let is_elsewhere = |row: &&Term| {
            let wanted = literals(row);
            let holds = |found: Vec<&str>| wanted.iter().all(|one| found.contains(one));
            // A row may have a title, which a test of its own has as its name.
            let is_test_of = |found: Vec<&str>| {
                let missing = wanted.iter().filter(|one| !found.contains(one));
                missing.count() <= usize::from(wanted.len() > 2)
            };
            self.new.iter().any(|case| {
                let is_fresh = || {
                    new.is_some_and(|new| std::ptr::eq(new, case) && after.is_empty())
                        || self.old.iter().all(|old| old.name() != case.name())
                };
                match &case.rows[..] {
                    [] => is_fresh() && is_test_of(cells(case.body())),
                    rows => rows.iter().any(|it| it == *row || (is_fresh() && holds(cells(it)))),
                }
            })
        };
        let gone = old.rows.iter().filter(|row| !after.contains(row));
        let gone: Vec<&Term> =
            gone.filter(|row| !is_elsewhere(row) && !self.is_obsolete(&[row])).collect();
        let fresh: Vec<&Term> = after.iter().filter(|row| !old.rows.contains(row)).collect();
        let is_reshaped = |row: &&Term| {
            fresh.iter().any(|new| literals(row).iter().all(|one| cells(new).contains(one)))
        };
        let Some(new) = new else { return !gone.is_empty() };
        let is_unseen = after.is_empty() && new.body().all(Kind::Loop).next().is_some();
        if gone.len() > fresh.len() && !is_unseen {
            let line = after.first().map_or(new.test.definition.line, |row| row.line);
            self.report(new, line, LostRows(gone.len() - fresh.len()));
        } else if let Some(row) = fresh.first().filter(|_| !gone.iter().all(is_reshaped)) {
            self.report(new, row.line, ChangedRows);
        }
        false
    }

    /// Whether the terms are about something that has left the code.
    fn is_obsolete(&self, terms: &[&Term]) -> bool {
        self.change_set.code.has_lost(terms, &HashSet::new())
    }
}

/// Whether the test has nothing in place of what it `lost`. A step that can fail, as `unwrap` does,
/// may stand for a check that there was no error, and not for that of a value.
fn is_gutted(old: &TestCase, new: &TestCase, lost: &[&Check]) -> bool {
    let had_value = lost.iter().any(|Check { says, .. }| {
        says.relation != Relation::Raises && !literals(&says.expected).is_empty()
    });
    let stands_in =
        |check: &Check| check.can_fail() && (check.intent != Intent::Incidental || !had_value);
    !new.checks.iter().any(stands_in) && !may_check_unseen(new, Some(old))
}

/// A line of the text, with the next if it only opens a bracket.
fn opening(text: &str, line: u32) -> String {
    let mut lines = text.lines().skip(line.saturating_sub(1) as usize).map(str::trim);
    let first = lines.next().unwrap_or_default();
    [first, lines.next().filter(|_| first.ends_with('(')).unwrap_or_default()].concat()
}

/// Whether the step whose error was checked is still there, and its error now goes to `_`.
fn discards_error(new: &TestCase, old: &TestCase, check: &Check) -> bool {
    let (error, step) = (&check.says.subject, check.says.subject.receiver());
    let discards = |term: &&Term| {
        let last = term.target().children.last().unwrap_or(term.target());
        last.text == "_" && term.value().text == step.text
    };
    let count = |case: &TestCase| case.body().all(Kind::Assign).filter(discards).count();
    error.spells(Word::ErrorValue) && step.is(Kind::Call) && count(new) > count(old)
}

/// Whether the runner looks for tests in a file of this name.
pub(super) fn is_collected(case: &TestCase) -> bool {
    let (source, is_in_class) = (case.file.source, !case.test.definition.groups.is_empty());
    let (stem, _) = name(&source.path).rsplit_once('.').unwrap_or_default();
    (source.language.is_collected)(stem, is_in_class)
}
