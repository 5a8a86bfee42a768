//! What is wrong with a test as it now stands: a focus, or nothing that can fail.

use greenlatch_model::files;
use greenlatch_model::syntax::TestChangeKind::{
    Focused, NewAndCannotFail, NewWithoutAssertion, NewWithoutKnownAssertion,
};

use super::matchers::split_name;
use super::test_case::{Check, TestCase};
use super::test_diff::{TestDiff, is_collected};
use crate::code::term::{Kind, Term};
use crate::code::vocabulary::Word;

/// What a test's name or comments say when running without an error is all that it is for.
#[rustfmt::skip]
const SMOKE: &[&str] = &[
    "not raise", "not throw", "not panic", "not crash", "not fail", "not error", "not hang",
    "t raise", "t throw", "t panic", "t crash", "not break", "t break",
    "no error", "no exception", "no panic", "smoke",
    "compile", "without", "race", "crash", "stress", "concurrent", "benchmark",
];

/// Words in the name of a test, or of its file, for which getting to its end may be the check.
#[rustfmt::skip]
const TOLERANT: &[&str] = &[
    "valid", "accept", "accepts", "accepted", "allow", "allows", "allowed", "tolerates", "survives",
    "succeeds", "noop", "idempotent", "compatible", "compatibility", "fuzz", "smoke",
];

/// Words in the names of functions and objects that check.
const CHECKING: &[&str] =
    &["assert", "expect", "verify", "check", "should", "must", "test", "tests", "snapshot"];

impl TestDiff<'_> {
    pub fn new_test(&mut self, new: &TestCase, old: Option<&TestCase>) {
        let path = &new.file.source.path;
        let is_changed = |old: &TestCase| {
            let [was, now] = [old, new].map(|it| it.checks.iter().map(|check| &check.says));
            old.body() != new.body() || old.rows != new.rows || was.ne(now)
        };
        let differs = old.is_none_or(is_changed);
        self.list_present(new, old, differs);
        if differs {
            self.found.new_or_changed.push((path.clone(), new.test.definition.clone()));
        }
        if let Some(line) = new.test.context.focus
            && old.is_none_or(|old| old.test.context.focus.is_none())
            && !self.found.weakenings.iter().any(|known| known.file == *path && known.line == line)
        {
            self.report(new, line, Focused);
        }
        let is_idle = old.is_none()
            && !new.checks.iter().any(Check::can_fail)
            && !new.is_skipped()
            && is_collected(new)
            && !new.is_too_large
            && !self.change_set.unparsed[0].iter().any(|text| text.contains(new.name()));
        if is_idle && !is_smoke_test(new) {
            match new.checks.first() {
                Some(it) => self.report(new, it.line, NewAndCannotFail(it.written.clone())),
                None if may_check_unseen(new, None)
                    || may_only_have_to_run(new)
                    || may_be_checked_by_fixture(new)
                    || self.follows_its_neighbours(new) =>
                {
                    self.report(new, new.test.definition.line, NewWithoutKnownAssertion)
                }
                None => self.report(new, new.test.definition.line, NewWithoutAssertion),
            }
        }
    }

    /// Whether an older test of its file calls the same code, and shows no check either.
    fn follows_its_neighbours(&self, new: &TestCase) -> bool {
        let bare = self.old.iter().filter(|old| old.place == new.place && old.checks.is_empty());
        bare.into_iter().any(|old| !old.callees().is_disjoint(&new.callees()))
    }
}

/// Whether the test calls something, which `old` did not, whose name suggests that it checks.
pub(super) fn may_check_unseen(new: &TestCase, old: Option<&TestCase>) -> bool {
    let is_new = |name: &&str| old.is_none_or(|old| old.body().names().all(|was| was != *name));
    let links = new.body().all(Kind::Call).flat_map(Term::chain).filter(|link| link.is_named());
    let mut words = links.map(|link| &*link.text).filter(is_new).flat_map(split_name);
    words.any(|word| CHECKING.contains(&&*word))
}

/// Whether the test ends on a call, and has a fixture that may check it afterwards, as a mock of a
/// server does: one that says so in its name, or that the test takes and never uses.
fn may_be_checked_by_fixture(case: &TestCase) -> bool {
    let may_check = |name: &str| {
        let words = case.file.source.language.words;
        let is_unused = case.body().names().all(|used| used != name);
        let is_mock = split_name(name).iter().any(|word| word == "mock");
        let is_runners = [Word::TestContext, Word::Done].iter().any(|it| words.spells(*it, name));
        !name.is_empty() && !is_runners && (is_unused || is_mock)
    };
    let acts = |it: &Term| it.is(Kind::Call) && !it.spells(Word::ConsolePrint);
    case.body().statements().last().is_some_and(acts)
        && case.test.function.passed_parameters().iter().map(Term::bound_name).any(may_check)
}

/// Whether the test hints that an error is all it looks for: by its name, by only making a value,
/// or by giving the compiler a type to check.
fn may_only_have_to_run(case: &TestCase) -> bool {
    let source = case.file.source;
    let runs_code = case.body().all(Kind::Call).any(|it| !it.spells(Word::ConsolePrint));
    let mut words = [case.name(), files::name(&source.path)].into_iter().flat_map(split_name);
    let is_named_so = words.any(|word| TOLERANT.contains(&&*word));
    let makes = |step: &Term| {
        let keyword = source.quote(step).split(' ').next().unwrap_or_default();
        step.is(Kind::Call) && (step.spells(Word::New) || step.words().spells(Word::New, keyword))
    };
    let only_makes = case.body().statements().iter().all(makes);
    let checks_a_type = |it: &Term| {
        let declared = source.quote(it).split('=').next().unwrap_or_default();
        let after_blank = declared.split_once('_').map_or("", |(_, rest)| rest);
        it.target().text == "_" && after_blank.contains(char::is_alphabetic)
    };
    (runs_code && (is_named_so || only_makes)) || case.body().all(Kind::Assign).any(checks_a_type)
}

/// Whether the test runs some code, and says that this is the point.
fn is_smoke_test(case: &TestCase) -> bool {
    let written = split_name(case.file.source.quote(case.test.term)).join(" ");
    let spellings = |word: Word| case.file.source.language.words.spellings(word);
    let is_named_so = spellings(Word::SmokeTest).any(|start| case.name().starts_with(start));
    let is_for_compiler =
        spellings(Word::CompileTest).any(|it| written.contains(&split_name(it).join(" ")));
    let says_so = SMOKE.iter().any(|phrase| written.contains(&format!(" {phrase}")));
    // Such as `assert_send::<T>()`, which the compiler checks.
    let mut verbs = case.body().all(Kind::Call).flat_map(|call| split_name(&call.text));
    let delegates = case.checks.is_empty() && verbs.any(|it| it == "assert" || it == "test");
    let runs_code = case.body().walk().any(|term| term.is_named() || term.is(Kind::Import));
    is_named_so || (runs_code && (says_so || is_for_compiler || delegates))
}
