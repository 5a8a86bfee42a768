//! Comparing two versions of some files of tests, and putting what is found into words.

use std::collections::HashSet;

use greenlatch_model::files::name;
use greenlatch_model::syntax::{Fate, Remark, TestComparison};
use greenlatch_model::text::{counted, one_line};

use super::balance::{Balance, Loss, Outcome, cells};
use super::claim::{Strength, literals};
use super::matchers::words;
use super::pairing::{Entry, successors};
use super::reading::{Check, Intent, Reach, read};
use super::removal::Code;
use super::suite::TestFile;
use crate::code::tree::Term;

/// The most pairs of lost and gained checks that are weighed.
const MOST_PAIRS: usize = 1_000_000;
/// What a test's name or comments say when running without an error is all that it is for.
#[rustfmt::skip]
const SMOKE: [&str; 17] = [
    "not raise", "not throw", "not panic", "not crash", "not fail", "not error", "not hang",
    "t raise", "t throw", "t panic", "t crash", "no error", "no exception", "no panic", "smoke",
    "compile", "without",
];

/// What is known beyond the files that parsed.
pub struct Setting<'s> {
    pub code: &'s Code<'s>,
    /// The texts, before and after, of the changed files of tests that did not parse.
    pub unparsed: [Vec<&'s str>; 2],
    /// These are all the changes, so a test that is in none of them is gone.
    pub is_whole: bool,
}

struct Review<'r, 'a> {
    old: &'r [Entry<'r, 'a>],
    new: &'r [Entry<'r, 'a>],
    after: &'r [TestFile<'a>],
    successors: &'r [Option<usize>],
    setting: &'r Setting<'r>,
    found: TestComparison,
}

/// `before` and `after` hold the same files in the same order.
pub fn review<'a>(
    before: &[TestFile<'a>],
    after: &[TestFile<'a>],
    setting: &Setting,
) -> TestComparison {
    let (old, new) = (entries(before), entries(after));
    let successors = successors([before, after], &old, &new);
    let found = TestComparison::default();
    let mut review =
        Review { old: &old, new: &new, after, successors: &successors, setting, found };
    let mut balance = Balance::new(&old, &new, &successors);
    if balance.size() > MOST_PAIRS {
        let path = &old[balance.losses[0].test].file.source.path;
        let sentence = format!("Too many assertions changed in and around {path} to compare them.");
        review.found.unchecked.push(sentence);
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
        file.tests.iter().map(move |test| Entry {
            place,
            file,
            test,
            reading: read(test, file, files),
        })
    };
    files.iter().enumerate().flat_map(of_file).collect()
}

fn remark(entry: &Entry, line: u32, what: &str, repair: &str) -> Remark {
    Remark {
        file: entry.file.source.path.clone(),
        line: line.max(1),
        test: Some(entry.name().to_owned()),
        what: format!("`{}` {what}", one_line(entry.name(), 80)),
        repair: repair.to_owned(),
    }
}

fn quoted(check: &Check) -> String {
    format!("`{}`", one_line(&check.written, 80))
}

impl Review<'_, '_> {
    fn weakening(&mut self, entry: &Entry, line: u32, what: &str, repair: &str) {
        let remark = remark(entry, line, what, repair);
        if !self.found.weakenings.contains(&remark) {
            self.found.weakenings.push(remark);
        }
    }

    fn mention(&mut self, entry: &Entry, line: u32, what: &str) {
        let remark = remark(entry, line, what, "Make sure that the new value is the right one.");
        if !self.found.changed_expectations.contains(&remark) {
            self.found.changed_expectations.push(remark);
        }
    }

    fn survivor(&mut self, old: &Entry, new: &Entry, losses: &[Loss]) {
        if old.name() != new.name() || old.place != new.place {
            self.found.departed.push((old.name().to_owned(), Fate::Survives));
        }
        if old.reading.exhausted || new.reading.exhausted {
            let (name, path) = (one_line(new.name(), 80), &new.file.source.path);
            return self
                .found
                .unchecked
                .push(format!("`{name}` in {path} is too large to compare."));
        } else if old.reading.skips.iter().any(|skip| !skip.is_conditional) || self.skips(old, new)
        {
            return;
        }
        let mut lost = Vec::new();
        let checks_nothing = !new.reading.checks.iter().any(Check::can_fail);
        for Loss { check, outcome, .. } in losses {
            let counts = check.intent == Intent::Assertion
                || (checks_nothing && check.intent == Intent::Incidental);
            match outcome {
                Outcome::Changed(now)
                    if now.claim.expected != check.claim.expected
                        || now.claim.negated != check.claim.negated =>
                {
                    self.mention(new, now.line, &format!("now expects {}", quoted(now)))
                }
                Outcome::Weaker(now) if counts => self.weaker(new, check, now),
                Outcome::Lost
                    if counts
                        && !self.is_obsolete(&[&check.claim.subject, &check.claim.expected]) =>
                {
                    lost.push(*check)
                }
                _ => {}
            }
        }
        if let Some(first) = lost.first() {
            let what = match lost.len() {
                1 => format!("no longer checks {}", quoted(first)),
                more => format!("lost {more} assertions, the first {}", quoted(first)),
            };
            self.weakening(new, new.test.definition.line, &what, "Put back what it checked.");
        }
        self.rows(old, Some(new));
    }

    /// Reports a new skip, and gives whether it hides all else.
    fn skips(&mut self, old: &Entry, new: &Entry) -> bool {
        let (before, after) = (&old.reading.skips, &new.reading.skips);
        let outright = after.iter().find(|skip| !skip.is_conditional);
        if is_collected(old) && !is_collected(new) {
            let what = "is now skipped: the runner does not look in a file of this name";
            self.weakening(
                new,
                new.test.definition.line,
                what,
                "Give the file a test file's name.",
            );
        } else if let Some(skip) = outright.or(after.last().filter(|_| after.len() > before.len()))
        {
            let line = new.file.source.text.lines().nth(skip.line.saturating_sub(1) as usize);
            let what = format!(
                "is now skipped or allowed to fail, by `{}`",
                one_line(line.unwrap_or_default(), 80)
            );
            self.weakening(new, skip.line, &what, "Take that away and make the test pass.");
        }
        outright.is_some()
    }

    fn weaker(&mut self, entry: &Entry, old: &Check, new: &Check) {
        let (was, now) = (quoted(old), quoted(new));
        let restore = format!("Restore {was}.");
        let (what, repair) = match new.reach {
            Reach::Never => (format!("never reaches {now}"), "Remove what keeps it from running."),
            Reach::Swallowed => {
                (format!("swallows a failure of {now}"), "Let the failure through.")
            }
            _ if new.strength == Strength::Vacuous => {
                (format!("has {now}, which can't fail"), &*restore)
            }
            _ if old.claim == new.claim => {
                (format!("no longer always checks {now}"), "Check it on every run.")
            }
            _ => (format!("has {now}, which is weaker than before"), &*restore),
        };
        self.weakening(entry, new.line, &what, repair);
    }

    /// Reports the rows that a table has lost, and gives whether there were any.
    fn rows(&mut self, old: &Entry, new: Option<&Entry>) -> bool {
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
                entry
                    .reading
                    .rows
                    .iter()
                    .any(|other| other == *row || (is_fresh() && holds(cells(other))))
                    || (is_fresh()
                        && entry.reading.rows.is_empty()
                        && is_test_of(cells(entry.body())))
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
        let is_unseen = after.is_empty()
            && new.body().walk().any(|term| term.is(crate::code::tree::Kind::Loop));
        if gone.len() > fresh.len() && !is_unseen {
            let line = after.first().map_or(new.test.definition.line, |row| row.line);
            let what =
                format!("lost {} of its table", counted((gone.len() - fresh.len()) as u64, "row"));
            self.weakening(new, line, &what, "Put back each case that was taken out.");
        } else if let Some(row) = fresh.first().filter(|_| !gone.iter().all(is_reshaped)) {
            self.mention(new, row.line, "has other values in its table");
        }
        false
    }

    /// Whether the terms are about something that has left the code.
    fn is_obsolete(&self, terms: &[&Term]) -> bool {
        self.setting.code.has_lost(terms, &HashSet::new())
    }

    fn departure(&mut self, old: &Entry, losses: &[Loss]) {
        let fate = self.fate(old, losses);
        self.found.departed.push((old.name().to_owned(), fate));
        for Loss { check, outcome, .. } in losses.iter().filter(|_| fate == Fate::Survives) {
            if let Outcome::Changed(now) = outcome {
                self.mention(old, now.line, &format!("now expects {}", quoted(now)));
            } else if let Outcome::Weaker(now) = outcome {
                self.weaker(old, check, now);
            }
        }
        let ran = old.reading.skips.iter().all(|skip| skip.is_conditional);
        if fate == Fate::Removed && self.setting.is_whole && ran && !losses.is_empty() {
            let repair = "Put the test back, unless the user asked for its removal.";
            self.weakening(
                old,
                old.test.definition.line,
                "is gone, and the code that it tested is not",
                repair,
            );
        }
    }

    fn fate(&mut self, old: &Entry, losses: &[Loss]) -> Fate {
        let has_assertions = losses.iter().any(|loss| loss.check.intent == Intent::Assertion);
        let mut counted =
            losses.iter().filter(|loss| !has_assertions || loss.check.intent == Intent::Assertion);
        let is_kept =
            !losses.is_empty() && counted.all(|loss| !matches!(loss.outcome, Outcome::Lost));
        let is_unrolled = !old.reading.rows.is_empty() && !self.rows(old, None);
        let is_duplicate = |new: &Entry| {
            let steps = new.body().statements();
            new.reading.rows == old.reading.rows
                && new.reading.skips.len() <= old.reading.skips.len()
                && !old.body().children.is_empty()
                && old.body().statements().iter().all(|step| steps.contains(step))
        };
        let shares = |file: &TestFile| {
            ["it_behaves_like", "include_examples"]
                .iter()
                .map(|call| file.source.text.matches(call).count())
                .sum::<usize>()
        };
        if (is_kept && old.reading.rows.is_empty())
            || is_unrolled
            || self.new.iter().any(is_duplicate)
            || shares(&self.after[old.place]) > shares(old.file)
            || self.setting.unparsed[1].iter().any(|text| text.contains(old.name()))
        {
            return Fate::Survives;
        }
        // A name that other tests used, and have lived on without, was only renamed.
        let survivors = self
            .old
            .iter()
            .zip(self.successors)
            .filter_map(|(old, next)| Some((old, &self.new[(*next)?])));
        let whole =
            survivors.filter(|(old, new)| old.reading.checks.len() <= new.reading.checks.len());
        let renamed: HashSet<&str> = whole.flat_map(|(old, _)| old.callees()).collect();
        let subjects = old.reading.checks.iter().map(|check| &check.claim.subject);
        let terms: Vec<&Term> = subjects.chain([old.test.term]).collect();
        match self.setting.code.has_lost_file_of(old)
            || self.setting.code.has_lost(&terms, &renamed)
        {
            true => Fate::RemovedWithCode,
            false => Fate::Removed,
        }
    }

    fn arrival(&mut self, new: &Entry, old: Option<&Entry>) {
        let path = &new.file.source.path;
        let is_changed = |old: &Entry| {
            old.body() != new.body()
                || old.reading.rows != new.reading.rows
                || !old.reading.checks.iter().map(|c| &c.claim).eq(new
                    .reading
                    .checks
                    .iter()
                    .map(|c| &c.claim))
        };
        if old.is_none_or(is_changed) {
            self.found.new_or_changed.push((path.clone(), new.test.definition.clone()));
        }
        if let Some(line) = new.test.context.focus
            && old.is_none_or(|old| old.test.context.focus.is_none())
            && !self.found.weakenings.iter().any(|known| known.file == *path && known.line == line)
        {
            self.weakening(
                new,
                line,
                "is now focused, so that other tests don't run",
                "Remove the focus.",
            );
        }
        let is_idle = old.is_none()
            && !new.reading.checks.iter().any(Check::can_fail)
            && new.reading.skips.iter().all(|skip| skip.is_conditional)
            && !new.reading.exhausted
            && !self.setting.unparsed[0].iter().any(|text| text.contains(new.name()));
        match new.reading.checks.first().filter(|_| is_idle) {
            Some(check) if !is_smoke_test(new) => {
                let what = format!("is new, and {} can't fail it", quoted(check));
                self.weakening(new, check.line, &what, "Assert on what the code does.");
            }
            None if is_idle && !is_smoke_test(new) => {
                let repair =
                    "Assert on what the code does, or say in its name that it must not raise.";
                self.weakening(new, new.test.definition.line, "is new and asserts nothing", repair);
            }
            _ => {}
        }
    }
}

/// Whether the test runs some code, and says that this is the point.
fn is_smoke_test(entry: &Entry) -> bool {
    let written = words(entry.file.source.quote(entry.test.term)).join(" ");
    let is_go_special =
        entry.file.source.path.ends_with(".go") && !entry.name().starts_with("Test");
    let is_for_compiler =
        ["ts expect error", "is send", "is sync", "import"].iter().any(|w| written.contains(w));
    let says_so = SMOKE.iter().any(|phrase| written.contains(phrase));
    let runs_code =
        entry.body().walk().any(|term| term.is_named() || term.is(crate::code::tree::Kind::Import));
    is_go_special || (runs_code && (says_so || is_for_compiler))
}

/// Whether the runner looks for tests in a file of this name.
fn is_collected(entry: &Entry) -> bool {
    let name = name(&entry.file.source.path);
    match name.rsplit_once('.') {
        Some((stem, "go")) => stem.ends_with("_test"),
        Some((stem, "py")) => {
            stem.starts_with("test")
                || stem.ends_with("_test")
                || !entry.test.definition.groups.is_empty()
        }
        _ => true,
    }
}
