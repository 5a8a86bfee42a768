//! Tests of new behaviour come one at a time. Tests of what the code already does may come in any
//! number, so several are objected to only on evidence that they fail.

use greenlatch_model::config::Level;
use greenlatch_model::rule::RuleId;
use greenlatch_model::syntax::is_reported_as;
use greenlatch_model::text;

use crate::ruling::{Finding, Ruling};
use crate::session::Session;
use crate::{EditedFile, Facts, test_first};

const MAX_REMEMBERED: usize = 100;

pub(crate) fn check(
    edit: &dyn EditedFile,
    facts: &Facts,
    session: &mut Session,
    ruling: &mut Ruling,
) {
    let (path, level) = (edit.path(), facts.config.rules.one_test);
    if level == Level::Off || facts.kinds.is_inert(path) || facts.kinds.is_exempt(path) {
        return;
    }
    check_failing(edit, facts, session, ruling);
    let added = edit.added_tests();
    if added.len() < 2 {
        return;
    }
    let ahead = edit.ahead_of_the_code(&added);
    if ahead.len() < 2 {
        session.added_at_once = added.into_iter().take(MAX_REMEMBERED).map(|it| it.name).collect();
        return;
    }
    let cause = format!(
        "this edit adds {} tests of new behaviour to {path} at once: {}.",
        ahead.len(),
        text::list(&ahead, 5)
    );
    let finding = Finding::new(RuleId::OneTest, level, cause).about(path, "");
    ruling.find(finding.advice("Add one, see it fail, make it pass, then add the next."));
}

/// Only a run shows that tests of an existing function are of new behaviour. By then they can't be
/// taken out without weakening the suite, so this is said once.
fn check_failing(edit: &dyn EditedFile, facts: &Facts, session: &mut Session, ruling: &mut Ruling) {
    if session.added_at_once.is_empty() || !test_first::governs(edit.path(), facts) {
        return;
    }
    let suites = facts.test_suites_of(edit.path()).into_iter();
    let red = suites.filter(|suite| facts.runs.has_open_failure(suite));
    let failures: Vec<_> = red.flat_map(|suite| facts.runs.open_failures(suite)).collect();
    let fails = |name: &&String| failures.iter().any(|failure| is_reported_as(name, failure));
    let failing: Vec<_> = session.added_at_once.iter().filter(fails).collect();
    if failing.len() < 2 || edit.new_behaviour().is_empty() {
        return;
    }
    let cause = format!(
        "{} tests that were added at once are failing: {}.",
        failing.len(),
        text::list(&failing, 5)
    );
    let finding =
        Finding::new(RuleId::OneTest, facts.config.rules.one_test.min(Level::Nudge), cause);
    ruling.find(finding.advice("Make them pass one by one, and add the next ones singly."));
    session.added_at_once.clear();
}
