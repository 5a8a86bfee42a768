//! Tests are not made to prove less. The syntax shows how a test's text changed, and the ledger
//! which tests no longer run; what follows from either is decided here.

use greenlatch_model::config::{Config, Level};
use greenlatch_model::rule::RuleId;
use greenlatch_model::syntax::{Fate, TestChange, TestChangeKind, TestComparison, Unchecked};
use greenlatch_model::text;
use greenlatch_model::verdict::Mention;

use crate::ruling::{Finding, Ruling};
use crate::session::Session;
use crate::{ChangedSuite, EditedFile, Facts};

pub(crate) fn is_on(config: &Config) -> bool {
    config.rules.weakened != Level::Off
}

/// "tests/a.py:3: `test_add` is now skipped"
pub fn placed(change: &TestChange) -> String {
    text::one_line(&format!("{}:{}: {}", change.file, change.line, change.what()), 300)
}

fn finding(change: &TestChange, level: Level) -> Finding {
    Finding::new(RuleId::Weakened, level, "the tests now prove less.")
        .of_test(change.test.as_deref())
        .about(&change.file, &change.what())
        .detail(format!("{}. {}", placed(change), change.repair()))
        .advice("Fix the code, not the test. If the test itself is wrong, tell the user.")
}

pub(crate) fn at_edit(edit: &dyn EditedFile, facts: &Facts, ruling: &mut Ruling) {
    if !is_on(facts.config) || facts.kinds.is_inert(edit.path()) {
        return;
    }
    let mut found = edit.weakenings();
    // A test that this turn wrote is a draft, and the user loses nothing by it, unless it is failing.
    let is_red = || facts.suites_of(edit.path()).iter().any(|it| facts.runs.has_open_failure(it));
    if !found.is_empty()
        && !is_red()
        && let Some(in_turn) = edit.weakenings_since_baseline()
    {
        found.retain(|change| in_turn.iter().any(|it| it.test == change.test));
    }
    found.iter().for_each(|change| ruling.find(finding(change, facts.config.rules.weakened)));
}

pub(crate) fn at_stop(facts: &Facts, session: &mut Session, ruling: &mut Ruling) {
    if !is_on(facts.config) || facts.are_changes_accepted() {
        return;
    }
    let comparison = facts.changes.test_comparison();
    let is_passing = ruling.findings.iter().all(|finding| finding.rule != RuleId::Stop);
    let found = comparison.weakenings.iter().filter(|change| !is_only_mentioned(change, facts));
    found.for_each(|change| ruling.find(finding(change, facts.config.rules.weakened)));
    if is_passing {
        let changed = comparison.changed_expectations.iter().map(placed);
        let changed: Vec<_> = changed.filter(|one| session.is_news(one)).collect();
        if !changed.is_empty() {
            let changed = text::list(&changed, 5);
            ruling.notice(format!("what the tests expect was changed: {changed}."));
        }
        let tampering = comparison.tampering.iter().map(placed);
        tampering.filter(|one| session.is_news(one)).for_each(|one| ruling.notice(one + "."));
        let unchecked = comparison.unchecked.iter().take(3).map(ToString::to_string);
        unchecked.filter(|one| session.is_news(one)).for_each(|one| ruling.notice(one));
    }
}

/// A removed test that the ledger saw pass is only mentioned, by the verdict.
fn is_only_mentioned(change: &TestChange, facts: &Facts) -> bool {
    let is_removed = |(name, fate): &(String, Fate)| {
        *fate == Fate::Removed && change.test.as_ref() == Some(name)
    };
    let tells_of_removal = |ChangedSuite { suite, .. }: &ChangedSuite| {
        let is_removal = |mention: &Mention| matches!(mention, Mention::Removed(_));
        suite.depends_on(&change.file) && facts.runs.verdict(suite).mentions.iter().any(is_removal)
    };
    facts.changes.test_comparison().departed.iter().any(is_removed)
        && facts.changes.suites().iter().any(tells_of_removal)
}

/// Applies the rule to how a branch treats the tests of `base`. Returns why it fails, if it does.
pub fn in_branch(comparison: &mut TestComparison, config: &Config, base: &str) -> Option<String> {
    if !is_on(config) {
        let unchecked = vec![Unchecked::RuleOff { base: base.to_owned() }];
        *comparison = TestComparison { unchecked, ..TestComparison::default() };
    }
    // A branch has no record of what failed, so a replacement may be of anything.
    let tampering = std::mem::take(&mut comparison.tampering).into_iter();
    comparison
        .weakenings
        .extend(tampering.filter(|it| matches!(it.kind, TestChangeKind::ForcesPass(_))));
    let found: Vec<_> = comparison.weakenings.iter().map(placed).collect();
    (config.rules.weakened > Level::Warn && !found.is_empty()).then(|| text::list(&found, 4))
}
