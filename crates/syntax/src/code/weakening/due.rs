//! What a run should show of a changed file, and what its tests are about.

use std::slice;

use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::syntax::{DueTest, Guard, Naming};

use super::test_case::{Check, TestCase};
use super::{may_hold_tests, test_file};
use crate::code::parse::Source;
use crate::code::term::{Kind, Term};
use crate::code::testing::{Test, pair_by_name, tests_with_hidden};
use crate::code::vocabulary::Word;

/// Pieces of the names of classes that exist to be inherited.
const BASES: [&str; 6] = ["Base", "Abstract", "Mixin", "Common", "Contract", "Shared"];

/// The tests that the change adds to its file or alters there. A function that is named like a
/// test and checks nothing is taken for a helper.
pub fn due_tests(change: &FileChange, kinds: &FileKinds) -> Vec<DueTest> {
    let parse = || Source::parse_versions(&change.path, change.sides());
    let Some([before, after]) = may_hold_tests(change, kinds).then(parse).flatten() else {
        return Vec::new();
    };
    let mut file = test_file(&after, kinds);
    if kinds.of(&change.path) == FileKind::Test || change.path.ends_with(".rs") {
        file.tests = tests_with_hidden(&after);
    }
    let earlier = tests_with_hidden(&before);
    let label = label_in(&after);
    let due = |(case, old): (&TestCase, Option<usize>)| {
        let is_same = old.is_some_and(|old| earlier[old].term == case.test.term);
        (!is_same && case.checks.iter().any(Check::can_fail))
            .then(|| describe(case.test, &after, label, old.is_none()))
    };
    let cases = TestCase::all_in(slice::from_ref(&file));
    cases.iter().zip(pair_by_name(&earlier, &file.tests)).filter_map(due).collect()
}

/// The functions whose results the tests of these names check; `None` if the file has no such test.
pub fn subjects(
    path: &str,
    text: &str,
    names: &[String],
    kinds: &FileKinds,
) -> Option<Vec<String>> {
    let source = Source::parse(path, text)?;
    let mut file = test_file(&source, kinds);
    file.tests.retain(|test| names.contains(&test.definition.name));
    let cases = TestCase::all_in(slice::from_ref(&file));
    let checked = cases.iter().flat_map(|case| &case.checks).map(|check| &check.says.subject);
    let calls = checked.flat_map(|subject| subject.all(Kind::Call)).map(|call| call.text.clone());
    (!cases.is_empty()).then(|| calls.collect())
}

/// The line of a mark by which the runner's config may leave tests of the file out.
fn label_in(source: &Source) -> Option<u32> {
    let is_label = |term: &&Term| {
        let mut signs = source.language.words.spellings(Word::Label);
        let is_mark = term.is(Kind::Mark) && !term.spells(Word::TableMark);
        (is_mark || term.spells(Word::GroupMarks))
            && signs.any(|it| source.quote(term).contains(it))
    };
    source.root.walk().find(is_label).map(|term| term.line)
}

fn describe(test: &Test, source: &Source, label: Option<u32>, is_new: bool) -> DueTest {
    let Test { definition, context, title, term, .. } = test;
    let line = |number: u32| source.text.lines().nth(number as usize - 1).unwrap_or("").trim();
    let is_switch = |line: &&str| {
        source.language.words.spellings(Word::BuildSwitch).any(|sign| line.contains(sign))
    };
    let skips: Vec<_> = context.skips.iter().map(|skip| line(skip.line.max(1))).collect();
    let class = context.scopes.last().map(|body| {
        let header = (1..=body.line).rfind(|number| line(*number).starts_with("class "));
        header.unwrap_or(body.line.saturating_sub(1))
    });
    let other = label.or(class.filter(|_| context.hidden)).map(|number| line(number.max(1)));
    let condition = skips.iter().copied().find(|line| !is_switch(line)).or(other);
    let guard = condition.map(|line| Guard::Condition(line.to_owned()));
    let naming = match title {
        None if context.is_unmarked => Naming::Unmarked,
        None if term.marks().is_empty() => Naming::Written,
        None => Naming::Extended,
        Some(title) if source.quote(title).contains('\\') => Naming::Computed,
        Some(title) if matches!(title.kind, Kind::Text | Kind::Template) => Naming::Written,
        Some(_) => Naming::Computed,
    };
    let (stem, _) = files::name(&source.path).rsplit_once('.').unwrap_or_default();
    let is_base = |group: &String| BASES.iter().any(|base| group.contains(base));
    let is_named_for_tests = stem.split(['.', '_', '-']).any(|it| matches!(it, "test" | "spec"));
    // A Go method runs only if some test hands its type to a library such as testify.
    let is_idle_method = source.quote(term).starts_with("func (")
        && ![".Run(t", &format!(".{}", definition.name)].iter().any(|it| source.text.contains(it));
    DueTest {
        file: source.path.clone(),
        definition: definition.clone(),
        naming,
        guard: guard.or_else(|| skips.first().map(|line| Guard::Switch((*line).to_owned()))),
        is_shared: context.hidden || !is_named_for_tests || definition.groups.iter().any(is_base),
        is_misplaced: context.is_unmarked
            || is_idle_method
            || !(source.language.is_collected)(stem, definition.groups.iter().any(is_base)),
        is_new,
    }
}
