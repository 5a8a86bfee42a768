//! What is wrong with a test as it now stands: a focus, or nothing that can fail.

use greenlatch_model::syntax::TestChangeKind;

use super::matchers::words;
use super::pairing::Entry;
use super::reading::Check;
use super::review::Review;
use crate::code::tree::Kind;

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
            self.weakening(new, line, TestChangeKind::Focused);
        }
        let is_idle = old.is_none()
            && !new.reading.checks.iter().any(Check::can_fail)
            && new.reading.skips.iter().all(|skip| skip.is_conditional)
            && !new.reading.exhausted
            && !self.setting.unparsed[0].iter().any(|text| text.contains(new.name()));
        match new.reading.checks.first().filter(|_| is_idle) {
            Some(check) if !is_smoke_test(new) => {
                let kind = TestChangeKind::NewAndCannotFail(check.written.clone());
                self.weakening(new, check.line, kind);
            }
            None if is_idle && !is_smoke_test(new) => {
                self.weakening(new, new.test.definition.line, TestChangeKind::NewWithoutAssertion);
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
    let says_so = SMOKE.iter().any(|phrase| written.contains(&format!(" {phrase}")));
    // Such as `assert_send::<T>()`, which the compiler checks.
    let delegates = entry.reading.checks.is_empty()
        && entry.body().walk().any(|term| {
            term.is(Kind::Call)
                && words(&term.text).iter().any(|word| word == "assert" || word == "test")
        });
    let runs_code = entry.body().walk().any(|term| term.is_named() || term.is(Kind::Import));
    is_go_special
        || entry.name() == "contextLoads"
        || (runs_code && (says_so || is_for_compiler || delegates))
}
