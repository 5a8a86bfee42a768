//! What is wrong with a test as it now stands: a focus, or nothing that can fail.

use greenlatch_model::syntax::TestChangeKind;

use super::matchers::words;
use super::pairing::Entry;
use super::reading::Check;
use super::review::Review;
use crate::code::term::Kind;
use crate::code::vocabulary::Word;

/// What a test's name or comments say when running without an error is all that it is for.
#[rustfmt::skip]
const SMOKE: &[&str] = &[
    "not raise", "not throw", "not panic", "not crash", "not fail", "not error", "not hang",
    "t raise", "t throw", "t panic", "t crash", "no error", "no exception", "no panic", "smoke",
    "compile", "without", "race", "crash", "stress", "concurrent", "benchmark",
];

impl Review<'_, '_> {
    pub fn arrival(&mut self, new: &Entry, old: Option<&Entry>) {
        let path = &new.file.source.path;
        let is_changed = |old: &Entry| {
            let [was, now] =
                [old, new].map(|it| it.reading.checks.iter().map(|check| &check.claim));
            old.body() != new.body() || old.reading.rows != new.reading.rows || was.ne(now)
        };
        if old.is_none_or(is_changed) {
            self.found.new_or_changed.push((path.clone(), new.test.definition.clone()));
        }
        if let Some(line) = new.test.context.focus
            && old.is_none_or(|old| old.test.context.focus.is_none())
            && !self.found.weakenings.iter().any(|known| known.file == *path && known.line == line)
        {
            self.weakening(new, line, TestChangeKind::Focused);
        }
        let is_idle = old.is_none()
            && !new.reading.checks.iter().any(Check::can_fail)
            && new.reading.skips.iter().all(|skip| skip.is_conditional)
            && !new.reading.exhausted
            && !self.setting.unparsed[0].iter().any(|text| text.contains(new.name()));
        if is_idle && !is_smoke_test(new) {
            let (line, kind) = match new.reading.checks.first() {
                Some(check) => {
                    (check.line, TestChangeKind::NewAndCannotFail(check.written.clone()))
                }
                None => (new.test.definition.line, TestChangeKind::NewWithoutAssertion),
            };
            self.weakening(new, line, kind);
        }
    }
}

/// Whether the test runs some code, and says that this is the point.
fn is_smoke_test(entry: &Entry) -> bool {
    let written = words(entry.file.source.quote(entry.test.term)).join(" ");
    let spellings = |word: Word| entry.file.source.language.words.spellings(word);
    let is_named_so = spellings(Word::SmokeTest).any(|start| entry.name().starts_with(start));
    let is_for_compiler =
        spellings(Word::CompileTest).any(|it| written.contains(&words(it).join(" ")));
    let says_so = SMOKE.iter().any(|phrase| written.contains(&format!(" {phrase}")));
    // Such as `assert_send::<T>()`, which the compiler checks.
    let mut verbs = entry.body().all(Kind::Call).flat_map(|call| words(&call.text));
    let delegates =
        entry.reading.checks.is_empty() && verbs.any(|it| it == "assert" || it == "test");
    let runs_code = entry.body().walk().any(|term| term.is_named() || term.is(Kind::Import));
    is_named_so || (runs_code && (says_so || is_for_compiler || delegates))
}
