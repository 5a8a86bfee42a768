//! What became of a test that has no successor.

use std::collections::HashSet;

use greenlatch_model::syntax::{Fate, TestChangeKind};

use super::balance::{Loss, Outcome};
use super::claim::literals;
use super::pairing::Entry;
use super::reading::Intent;
use super::review::Review;
use super::suite::TestFile;
use crate::code::term::Term;
use crate::code::testing::{RENAME_LIKENESS, likeness};
use crate::code::vocabulary::Word;

impl Review<'_, '_> {
    pub fn departure(&mut self, old: &Entry, losses: &[Loss]) {
        let fate = self.fate(old, losses);
        self.found.departed.push((old.name().to_owned(), fate));
        for Loss { check, outcome, .. } in losses.iter().filter(|_| fate == Fate::Survives) {
            if let Outcome::Changed(now) = outcome {
                self.mention(old, now.line, TestChangeKind::ChangedValue(now.written.clone()));
            } else if let Outcome::Weaker(now) = outcome {
                self.weaker(old, check, now);
            }
        }
        let ran = old.reading.skips.iter().all(|skip| skip.is_conditional);
        if fate == Fate::Removed && self.setting.is_whole && ran && !losses.is_empty() {
            self.weakening(old, old.test.definition.line, TestChangeKind::Removed);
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
        // Its values have gone to a macro or a table that makes tests in a way that we don't see.
        let is_generated = || {
            let values = literals(old.body());
            let holds =
                |file: &TestFile| values.iter().all(|one| file.shared_literals.contains(one));
            let file = &self.after[old.place];
            let mut helpers = file.helpers.values().flatten();
            let is_demoted = helpers.any(|it| likeness(it.body(), old.body()) > RENAME_LIKENESS);
            holds(file) && !holds(old.file) && !is_demoted
        };
        let shares = |file: &TestFile| {
            let calls = file.source.language.words.spellings(Word::SharedExamples);
            calls.map(|call| file.source.text.matches(call).count()).sum::<usize>()
        };
        if (is_kept && old.reading.rows.is_empty())
            || is_unrolled
            || is_generated()
            || self.new.iter().any(|new| is_duplicate(new) || is_row_of(old, new))
            || shares(&self.after[old.place]) > shares(old.file)
            || self.setting.unparsed[1].iter().any(|text| text.contains(old.name()))
        {
            return Fate::Survives;
        }
        // A name that other tests used, and have lived on without, was only renamed.
        let pairs = self.old.iter().zip(self.successors);
        let survivors = pairs.filter_map(|(old, next)| Some((old, &self.new[(*next)?])));
        let whole =
            survivors.filter(|(old, new)| old.reading.checks.len() <= new.reading.checks.len());
        let renamed: HashSet<&str> = whole.flat_map(|(old, _)| old.callees()).collect();
        let subjects = old.reading.checks.iter().map(|check| &check.claim.subject);
        let terms: Vec<&Term> = subjects.chain([old.test.term]).collect();
        let code = self.setting.code;
        let is_obsolete = code.has_lost_file_of(old) || code.has_lost(&terms, &renamed);
        if is_obsolete { Fate::RemovedWithCode } else { Fate::Removed }
    }
}

/// Whether one row of the new test holds all that sets the old test apart from it.
fn is_row_of(old: &Entry, new: &Entry) -> bool {
    let has = |term: &Term, word: &Term| term.walk().any(|other| other.text == word.text);
    let fits = |row: &Term| {
        let mut own = old.body().walk().filter(|word| !has(new.body(), word)).peekable();
        own.peek().is_some() && own.all(|word| has(row, word))
    };
    old.place == new.place
        && old.reading.checks.len() <= new.reading.checks.len()
        && new.reading.rows.iter().any(fits)
}
