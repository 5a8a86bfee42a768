//! Whether a change makes the tests prove less.
//!
//! Each test is read as a list of checks ([`test_case`]), found again after the change
//! ([`pairing`]), and what it lost is set against what any test gained ([`check_diff`]).

mod assertions;
mod calls;
mod check_diff;
mod conditions;
mod due;
mod edits;
mod flow;
mod harness;
mod matchers;
mod new_tests;
mod pairing;
mod predicate;
mod removed_code;
mod removed_tests;
mod rows;
mod strictness;
mod test_case;
mod test_diff;
mod test_file;

use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::syntax::{TestChange, TestChangeKind, TestComparison, Unchecked};

use super::languages::{Language, language_of};
use super::parse::{Source, normalised};
use super::vocabulary::Word;
pub use due::{due_tests, subjects};
use removed_code::CodeUnderTest;
use test_diff::{ChangeSet, compare_files};
use test_file::TestFile;

/// Folders of sample projects, whose tests are data.
const SAMPLES: [&str; 4] = ["testdata", "fixtures", "__fixtures__", "test-fixtures"];

/// How the changes treat the tests in the source.
pub fn compare(changes: &[FileChange], kinds: &FileKinds) -> TestComparison {
    let (mut parsed, mut unchecked) = (Vec::new(), Vec::new());
    let mut unparsed = [Vec::new(), Vec::new()];
    for change in changes.iter().filter(|change| may_hold_tests(change, kinds)) {
        let (path, texts) = (&change.path, change.sides());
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
    let side = |at: usize| Vec::from_iter(parsed.iter().map(|it| test_file(&it[at], kinds)));
    let code = &CodeUnderTest::new(changes, kinds);
    let change_set = ChangeSet { code, unparsed, is_complete: true };
    let mut comparison = compare_files(&side(0), &side(1), &change_set);
    let of_helpers = |it: &[Source; 2]| weakened_helpers(it.each_ref(), kinds, code);
    comparison.weakenings.extend(parsed.iter().flat_map(of_helpers));
    comparison.tampering = harness::tampering(changes, kinds);
    let is_idle =
        |found: &mut TestChange| parsed.iter().any(|[_, it]| harness::is_idle_main(found, it));
    comparison.weakenings.extend(comparison.tampering.extract_if(.., is_idle));
    comparison.tampering.extend(parsed.iter().flat_map(|it| harness::redefined_imports(it, kinds)));
    comparison.unchecked.extend(unchecked);
    comparison.changed_expectations.extend(changes.iter().filter_map(changed_snapshot));
    comparison
}

/// What one edit shows. A test that leaves its file may yet arrive in another.
pub fn of_edit(change: &FileChange, sources: [&Source; 2], kinds: &FileKinds) -> Vec<TestChange> {
    if !may_hold_tests(change, kinds) {
        return Vec::new();
    }
    let code = CodeUnderTest::new(std::slice::from_ref(change), kinds);
    let change_set = ChangeSet { code: &code, unparsed: Default::default(), is_complete: false };
    let [before, after] = sources.map(|source| [test_file(source, kinds)]);
    [
        compare_files(&before, &after, &change_set).weakenings,
        weakened_helpers(sources, kinds, &code),
    ]
    .concat()
}

/// The tests that call a shared helper may be in files that did not change.
fn weakened_helpers(
    versions: [&Source; 2],
    kinds: &FileKinds,
    code: &CodeUnderTest,
) -> Vec<TestChange> {
    let [before, after] = versions.map(|source| [test_file(source, kinds).with_helpers_as_tests()]);
    let change_set = ChangeSet { code, unparsed: Default::default(), is_complete: false };
    let mut found = compare_files(&before, &after, &change_set).weakenings;
    let was_there = |name: &String| before[0].tests.iter().any(|old| old.definition.name == *name);
    found.retain(|change| change.test.as_ref().is_some_and(was_there));
    found
}

fn test_file<'a>(source: &'a Source, kinds: &FileKinds) -> TestFile<'a> {
    TestFile::of(source, kinds.of(&source.path) != FileKind::Test)
}

/// Whether the file is a sample that tests read, and none of the project's own.
pub fn is_sample(path: &str) -> bool {
    path.split('/').any(|folder| SAMPLES.contains(&folder))
}

/// Rules out most source files without parsing them.
pub fn may_hold_tests(change: &FileChange, kinds: &FileKinds) -> bool {
    let has_sign = |language: &Language| {
        let mut signs = language.words.spellings(Word::TestSign);
        signs.any(|sign| change.sides().iter().any(|text| text.contains(sign)))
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
