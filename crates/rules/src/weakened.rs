//! Tests are not made to prove less.

use greenlatch_model::config::Level;
use greenlatch_model::syntax::{Fate, TestChange};
use greenlatch_model::text;

use crate::ruling::{Finding, Ruling};
use crate::session::Session;
use crate::{ChangedSuite, EditedFile, Facts};

/// "tests/a.py:3: `test_add` is now skipped"
pub fn placed(change: &TestChange) -> String {
    text::one_line(&format!("{}:{}: {}", change.file, change.line, change.what()), 300)
}

fn finding(change: &TestChange, level: Level) -> Finding {
    Finding::new("weakened", level, "the tests now prove less.")
        .about(&change.file, &change.what())
        .detail(format!("{}. {}", placed(change), change.repair()))
        .advice("Fix the code, not the test. If the test itself is wrong, tell the user.")
}

pub(crate) fn at_edit(edit: &dyn EditedFile, facts: &dyn Facts, ruling: &mut Ruling) {
    let level = facts.config().rules.weakened;
    if level != Level::Off && !facts.kinds().is_inert(edit.path()) {
        edit.weakenings().iter().for_each(|change| ruling.find(finding(change, level)));
    }
}

pub(crate) fn at_stop(facts: &dyn Facts, session: &mut Session, ruling: &mut Ruling) {
    let level = facts.config().rules.weakened;
    if level == Level::Off
        || facts.changed_suites().iter().all(|owed| facts.is_accepted(&owed.suite))
    {
        return;
    }
    let comparison = facts.test_comparison();
    let is_passing = ruling.findings.iter().all(|finding| finding.rule != "stop");
    // A removed test that the ledger saw pass is only mentioned, by the verdict.
    let is_only_mentioned = |change: &&TestChange| {
        let is_removed = |(name, fate): &(String, Fate)| {
            *fate == Fate::Removed && change.test.as_ref() == Some(name)
        };
        let tells_of_removal = |owed: &ChangedSuite| {
            owed.suite.depends_on(&change.file)
                && facts
                    .verdict(&owed.suite)
                    .mentions
                    .iter()
                    .any(|one| one.starts_with("removed: "))
        };
        comparison.departed.iter().any(is_removed)
            && facts.changed_suites().iter().any(tells_of_removal)
    };
    let found = comparison.weakenings.iter().filter(|change| !is_only_mentioned(change));
    found.for_each(|change| ruling.find(finding(change, level)));
    if is_passing {
        let changed: Vec<_> = comparison
            .changed_expectations
            .iter()
            .map(placed)
            .filter(|one| session.is_news(one))
            .collect();
        if !changed.is_empty() {
            ruling
                .notice(format!("what the tests expect was changed: {}.", text::list(&changed, 5)));
        }
        comparison
            .unchecked
            .iter()
            .take(3)
            .map(ToString::to_string)
            .filter(|one| session.is_news(one))
            .for_each(|one| ruling.notice(one));
    }
}
