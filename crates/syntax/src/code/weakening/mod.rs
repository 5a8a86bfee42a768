//! Whether a change makes the tests prove less.
//!
//! Each test is read as a list of checks ([`reading`]), found again after the change
//! ([`pairing`]), and what it lost is set against what any test gained ([`balance`]).

mod arrivals;
mod assertions;
mod balance;
mod calls;
mod claim;
mod conditions;
mod departures;
mod flow;
mod matchers;
mod pairing;
mod reading;
mod relating;
mod removal;
mod review;
mod rows;
mod suite;

use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::syntax::{TestChange, TestChangeKind, TestComparison, Unchecked};

use super::languages::{Language, language_of};
use super::parse::{Source, normalised, versions};
use super::vocabulary::Word;
use removal::Code;
use review::{Setting, review};
use suite::TestFile;

/// Folders of sample projects, whose tests are data.
const SAMPLES: [&str; 4] = ["testdata", "fixtures", "__fixtures__", "test-fixtures"];

pub fn compare(changes: &[FileChange], kinds: &FileKinds) -> TestComparison {
    let (mut parsed, mut unparsed, mut unchecked) =
        (Vec::new(), [Vec::new(), Vec::new()], Vec::new());
    for change in changes.iter().filter(|change| may_hold_tests(change, kinds)) {
        let (path, texts) = (&change.path, versions(change));
        if let Some(versions) = Source::parse_versions(path, texts) {
            parsed.push(versions);
            continue;
        }
        unparsed.iter_mut().zip(texts).for_each(|(side, text)| side.push(text));
        unchecked.push(match language_of(path) {
            Some(_) => Unchecked::Unparsed(path.clone()),
            None => Unchecked::UnknownLanguage(path.clone()),
        });
    }
    let side = |at: usize| -> Vec<TestFile> {
        parsed.iter().map(|versions| test_file(&versions[at], kinds)).collect()
    };
    let setting = Setting { code: &Code::new(changes, kinds), unparsed, is_whole: true };
    let mut comparison = review(&side(0), &side(1), &setting);
    let of_helpers =
        |[before, after]: &[Source; 2]| weakened_helpers([before, after], kinds, setting.code);
    comparison.weakenings.extend(parsed.iter().flat_map(of_helpers));
    comparison.unchecked.extend(unchecked);
    comparison.changed_expectations.extend(changes.iter().filter_map(changed_snapshot));
    comparison
}

/// What one edit shows. A test that leaves its file may yet arrive in another.
pub fn of_edit(change: &FileChange, sources: [&Source; 2], kinds: &FileKinds) -> Vec<TestChange> {
    if !may_hold_tests(change, kinds) {
        return Vec::new();
    }
    let code = Code::new(std::slice::from_ref(change), kinds);
    let setting = Setting { code: &code, unparsed: Default::default(), is_whole: false };
    let [before, after] = sources.map(|source| [test_file(source, kinds)]);
    [review(&before, &after, &setting).weakenings, weakened_helpers(sources, kinds, &code)].concat()
}

/// The tests that call a shared helper may be in files that did not change.
fn weakened_helpers(versions: [&Source; 2], kinds: &FileKinds, code: &Code) -> Vec<TestChange> {
    let [before, after] = versions.map(|source| [test_file(source, kinds).with_helpers_as_tests()]);
    let setting = Setting { code, unparsed: Default::default(), is_whole: false };
    let mut found = review(&before, &after, &setting).weakenings;
    found.retain(|change| {
        before[0].tests.iter().any(|old| change.test.as_ref() == Some(&old.definition.name))
    });
    found
}

fn test_file<'a>(source: &'a Source, kinds: &FileKinds) -> TestFile<'a> {
    TestFile::of(source, kinds.of(&source.path) != FileKind::Test)
}

pub fn is_sample(path: &str) -> bool {
    path.split('/').any(|folder| SAMPLES.contains(&folder))
}

/// Rules out most source files without parsing them.
fn may_hold_tests(change: &FileChange, kinds: &FileKinds) -> bool {
    let has_sign = |language: &Language| {
        let mut signs = language.words.spellings(Word::TestSign);
        signs.any(|sign| versions(change).iter().any(|text| text.contains(sign)))
    };
    !is_sample(&change.path)
        && match kinds.of(&change.path) {
            FileKind::Test => files::is_code(&change.path),
            FileKind::Source => language_of(&change.path).is_some_and(has_sign),
            FileKind::Inert | FileKind::Other => false,
        }
}

fn changed_snapshot(change: &FileChange) -> Option<TestChange> {
    if !files::is_snapshot(&change.path) && files::extension(&change.path) != "golden" {
        return None;
    }
    let (before, after) = (normalised(change.before.as_ref()?), normalised(change.after.as_ref()?));
    // Lines that are only added belong to new tests.
    let mut now = after.lines();
    let kept = before.lines().take_while(|line| now.any(|other| other == *line)).count();
    (kept < before.lines().count()).then(|| TestChange {
        file: change.path.clone(),
        line: (kept + 1).min(after.lines().count()) as u32,
        test: None,
        kind: TestChangeKind::ChangedSnapshot,
    })
}
