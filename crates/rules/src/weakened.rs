//! Tests are not made to prove less. What evidently does is refused: a blatant change, or any
//! weakening of a test that was seen failing. The user hears of the rest.

use std::collections::BTreeSet;

use greenlatch_model::RelPath;
use greenlatch_model::command::{Command, Step};
use greenlatch_model::config::{Config, Level};
use greenlatch_model::rule::RuleId;
use greenlatch_model::run::Scope;
use greenlatch_model::syntax::{
    TestChange, TestChangeKind, TestComparison, Unchecked, is_reported_as,
};
use greenlatch_model::text::{self, Names};
use greenlatch_model::verdict::Mention;

use crate::response::Notice;
use crate::ruling::{Finding, Ruling};
use crate::session::Session;
use crate::{EditedFile, Facts, push_bounded, test_first};

/// More changes than this are remembered as one, so that they don't crowd out all else that was told.
const MAX_REMEMBERED: usize = 50;

pub(crate) fn is_on(config: &Config) -> bool {
    config.rules.weakened != Level::Off
}

fn finding(change: &TestChange, level: Level) -> Finding {
    Finding::new(RuleId::Weakened, level, "the tests now prove less.")
        .of_test(change.test.as_deref())
        .about(&change.file, &change.what())
        .detail(format!("{}. {}", change.placed(), change.repair()))
        .advice("Fix the code, not the test. If the test itself is wrong, tell the user.")
}

/// A new test that is there to print something. The stop refuses it if it stays.
fn is_a_probe(change: &TestChange, edit: &dyn EditedFile) -> bool {
    let prints = |text: &Option<String>| test_first::prints_in(text.as_deref().unwrap_or_default());
    change.kind == TestChangeKind::NewWithoutAssertion
        && edit.change().is_some_and(|file| prints(&file.after) > prints(&file.before))
}

/// Mentions wait for the commit or the stop, by when the edit may have been undone.
pub(crate) fn at_edit(edit: &dyn EditedFile, facts: &Facts, ruling: &mut Ruling) {
    if !is_on(facts.config) || facts.kinds.is_inert(edit.path()) {
        return;
    }
    let mut found = edit.weakenings();
    found.retain(|change| change.kind.is_evident() && !is_a_probe(change, edit));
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

/// `go env -w` sets a variable for all later runs, where none of them shows it.
pub(crate) fn at_command(command: &Command, facts: &Facts, ruling: &mut Ruling) {
    let is_write = |step: &&Step| {
        step.program() == "go" && step.words.get(1..3).is_some_and(|it| it == ["env", "-w"])
    };
    let settings = command.steps.iter().filter(is_write).flat_map(|step| &step.words[3..]);
    for flags in settings.filter_map(|it| it.strip_prefix("GOFLAGS=")) {
        let is_full = |flags: &str| {
            let line = format!("GOFLAGS='{}' go test ./...", flags.replace('\'', ""));
            let run = facts.project.command(&line);
            run.tests().flat_map(|(_, test)| &test.targets).any(|it| it.scope == Scope::Full)
        };
        if is_on(facts.config) && is_full("") && !is_full(flags) {
            let cause = format!(
                "`GOFLAGS={}` would narrow every later test run.",
                text::one_line(flags, 80)
            );
            let finding = Finding::new(RuleId::Weakened, facts.config.rules.weakened, cause);
            ruling.find(finding.advice("Give those flags to `go test` itself."));
        }
    }
}

/// How the agent's changes treat the tests, unless that is none of our business.
fn comparison<'f>(facts: &Facts<'f>) -> Option<&'f TestComparison> {
    (is_on(facts.config) && !facts.are_changes_accepted()).then(|| facts.changes.test_comparison())
}

/// What a stop or a commit is refused for.
pub(crate) fn at_completion(facts: &Facts, ruling: &mut Ruling) {
    let weakenings = comparison(facts).into_iter().flat_map(|it| &it.weakenings);
    for change in weakenings.filter(|change| change.kind.is_evident()) {
        ruling.find(finding(change, facts.config.rules.weakened));
    }
}

/// Keeps the weakenings among the findings of a stop that passes, since the baseline then moves.
pub(crate) fn remember(findings: &[Finding], session: &mut Session) {
    for one in findings.iter().filter(|one| one.rule == RuleId::Weakened && !one.asks_for_a_run) {
        let left = (RelPath::new(&one.file), one.tests.first().cloned());
        if !session.left_weakened.contains(&left) {
            push_bounded(&mut session.left_weakened, left, MAX_REMEMBERED);
        }
    }
}

/// Finds those again that are still in place and in no commit, and forgets the others.
pub(crate) fn recall(facts: &Facts, session: &mut Session, ruling: &mut Ruling) {
    let files: BTreeSet<_> = session.left_weakened.iter().map(|(file, _)| file.clone()).collect();
    if files.is_empty() || !is_on(facts.config) {
        return;
    }
    let mut found = facts.changes.uncommitted_weakenings(&Vec::from_iter(files));
    let place = |change: &TestChange| (RelPath::new(&change.file), change.test.clone());
    found.retain(|it| it.kind.is_evident() && session.left_weakened.contains(&place(it)));
    session.left_weakened.retain(|left| found.iter().any(|it| place(it) == *left));
    for one in found.iter().map(|change| finding(change, facts.config.rules.weakened)) {
        if !ruling.findings.iter().any(|it| (&it.file, &it.tests) == (&one.file, &one.tests)) {
            ruling.find(one);
        }
    }
}

fn mentioned(comparison: &TestComparison) -> Vec<&TestChange> {
    let doubtful = comparison.weakenings.iter().filter(|change| !change.kind.is_evident());
    comparison.tampering.iter().chain(doubtful).chain(&comparison.excused).collect()
}

/// What the user has yet to hear of the tests, for a stop or a commit that goes through.
pub(crate) fn mentions(facts: &Facts, session: &mut Session) -> Vec<Notice> {
    let Some(comparison) = comparison(facts) else { return Vec::new() };
    let mut sentences = Vec::new();
    for (opening, mut changes) in [
        ("the tests may prove less", mentioned(comparison)),
        ("what the tests expect was changed", comparison.changed_expectations.iter().collect()),
    ] {
        // A later edit may move it to another line, or remove the code of a test that is gone.
        let subject = |change: &&TestChange| {
            let mut change = (*change).clone();
            if change.kind == TestChangeKind::RemovedWithCode {
                change.kind = TestChangeKind::Removed;
            }
            format!("{}: {}", change.file, change.what())
        };
        if changes.len() <= MAX_REMEMBERED {
            changes.retain(|change| session.is_news(&subject(change)));
        } else if !session.is_news(&changes.iter().map(subject).collect::<String>()) {
            changes.clear();
        }
        if !changes.is_empty() {
            sentences.push(format!("{opening}: {}.", TestChange::summary(&changes)));
        }
    }
    let unchecked = comparison.unchecked.iter().take(3).map(ToString::to_string);
    sentences.extend(unchecked.filter(|one| session.is_news(one)));
    sentences.into_iter().map(Notice::Plain).collect()
}

/// Whether this rule names the tests that a run's mention is about, so that it would only repeat them.
pub(crate) fn names(mention: &Mention, facts: &Facts) -> bool {
    are_among(mention, || {
        comparison(facts)
            .map(|it| it.weakenings.iter().chain(&it.excused).collect())
            .unwrap_or_default()
    })
}

fn are_among<'c>(mention: &Mention, changes: impl Fn() -> Vec<&'c TestChange>) -> bool {
    fn is_absent(kind: &TestChangeKind) -> bool {
        use TestChangeKind::*;
        match kind {
            AfterFailing(kind) => is_absent(kind),
            kind => matches!(kind, Removed | RemovedWithCode | Skipped(_)),
        }
    }
    let absent = || -> Vec<&String> {
        changes().into_iter().filter(|it| is_absent(&it.kind)).flat_map(|it| &it.test).collect()
    };
    let has_all = |names: &Names| {
        let absent = absent();
        let is_there = |name: &String| absent.iter().any(|it| is_reported_as(it, name));
        names.total() <= absent.len() && names.first().iter().all(is_there)
    };
    match mention {
        Mention::Removed(names) | Mention::Skipped(names) => has_all(names),
        Mention::FewerTests(count) | Mention::MoreSkipped(count) => *count <= absent().len() as u64,
        _ => false,
    }
}

/// How a branch treats the tests of its base.
#[derive(Default)]
pub struct BranchReview {
    /// What evidently makes them prove less.
    pub weakenings: Vec<TestChange>,
    /// What may.
    pub mentions: Vec<TestChange>,
    /// Changed expected values and snapshots.
    pub changed_expectations: Vec<TestChange>,
    /// What could not be compared.
    pub unchecked: Vec<Unchecked>,
}

impl BranchReview {
    /// Why the branch fails, if it does.
    pub fn refusal(&self, config: &Config) -> Option<String> {
        let found: Vec<_> = self.weakenings.iter().map(TestChange::placed).collect();
        let refuses = config.in_effect(config.rules.weakened) > Level::Warn;
        (refuses && !found.is_empty()).then(|| text::list(&found, 4))
    }

    /// Whether it names the tests that a run's mention is about.
    pub fn names(&self, mention: &Mention) -> bool {
        are_among(mention, || self.weakenings.iter().chain(&self.mentions).collect())
    }
}

/// Applies the rule to how a branch treats the tests of `base`.
pub fn in_branch(mut comparison: TestComparison, config: &Config, base: &str) -> BranchReview {
    if !is_on(config) {
        let unchecked = vec![Unchecked::RuleOff { base: base.to_owned() }];
        return BranchReview { unchecked, ..BranchReview::default() };
    }
    // CI has no record of what failed, so the rest is only mentioned.
    let is_forced = |it: &mut TestChange| matches!(it.kind, TestChangeKind::ForcesPass(_));
    let forced: Vec<_> = comparison.tampering.extract_if(.., is_forced).collect();
    let mentions = mentioned(&comparison).into_iter().cloned().collect();
    let TestComparison { weakenings, changed_expectations, unchecked, .. } = comparison;
    let weakenings =
        weakenings.into_iter().filter(|it| it.kind.is_evident()).chain(forced).collect();
    BranchReview { weakenings, mentions, changed_expectations, unchecked }
}
