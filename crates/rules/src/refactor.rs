//! No test can fail for a speed-up or a new structure, so `test_first` alone would be a dead end
//! for one. On green, the agent may declare a refactor: it then needs no failing test, and must
//! finish with the tests that it began with.

use std::collections::BTreeSet;

use greenlatch_model::command::{Action, Command, Step};
use greenlatch_model::config::{Level, Suite};
use greenlatch_model::files::FileKind;
use greenlatch_model::rule::RuleId;
use greenlatch_model::syntax::{Fate, TestChange};
use greenlatch_model::verdict::{SuiteVerdict, Verdict};
use greenlatch_model::{Timestamp, text};
use serde::{Deserialize, Serialize};

use crate::completion::{self, Assessment};
use crate::nudges::digest;
use crate::ruling::{Finding, Ruling};
use crate::session::Session;
use crate::{Facts, push_bounded};

const MAX_REASONS: usize = 5;

/// A declared refactor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refactor {
    /// The agent's words, for each declaration.
    pub reasons: Vec<String>,
    /// A key of the last of them, from before any secret in it was masked.
    #[serde(default)]
    key: String,
    /// When it began. The tests are compared with those of that moment.
    pub since: Timestamp,
    /// When it was last declared.
    pub declared: Timestamp,
    /// The suites that were green, whose source needs no failing test.
    suites: BTreeSet<String>,
    /// The turn in which it was declared is over. What the stop needs is not.
    has_lapsed: bool,
}

impl Refactor {
    pub(crate) fn lapse(&mut self) {
        self.has_lapsed = true;
    }

    pub(crate) fn covered(&self, suite: &Suite) -> bool {
        self.suites.contains(&suite.name)
    }

    /// Whether it was declared in this turn, in these words.
    pub fn stands_for(&self, reason: &str) -> bool {
        !self.has_lapsed && self.key == digest(&[tidied(reason)])
    }

    /// Whether it lifts `test_first` for the source of some suite.
    pub fn is_in_force(&self, facts: &Facts) -> bool {
        !self.has_lapsed && !facts.changes.has_left_refactor()
    }
}

fn tidied(reason: &str) -> String {
    text::one_line(reason, 200)
}

/// The first edits of a refactor often pass undeclared, and half of one can't be made green.
fn has_just_begun(suite: &Suite, verdict: &SuiteVerdict, facts: &Facts) -> bool {
    verdict.verdict == Verdict::Stale
        && facts.runs.was_left_green(suite)
        && !verdict.changed.is_empty()
        && verdict.changed.iter().all(|path| facts.kinds.of(path) == FileKind::Source)
}

/// Declares a refactor, or says why not and what to do.
pub fn declare(reason: &str, facts: &Facts, session: &mut Session) -> Result<(), String> {
    if !facts.config.gate.allow_refactor {
        return Err("this project takes no declared refactors (`allow_refactor = false`). Write a failing test first, or ask the user in a line that starts `QUESTION:`.".to_owned());
    }
    if tidied(reason).is_empty() {
        return Err("a refactor needs a reason, which the user will read.".to_owned());
    }
    let (mut green, mut lacking) = (BTreeSet::new(), Vec::new());
    let mut suites =
        Vec::from_iter(facts.project.suites().iter().filter(|it| !facts.project.is_check(it)));
    suites.sort_by_key(|suite| suite.needed_at);
    for suite in suites {
        let verdict = facts.runs.verdict(suite);
        match completion::assess(facts, suite, &verdict, suite.stop_needs) {
            Assessment::Met | Assessment::Excused(_) => _ = green.insert(suite.name.clone()),
            _ if has_just_begun(suite, &verdict, facts) => _ = green.insert(suite.name.clone()),
            _ => lacking.push(verdict),
        }
    }
    if let Some(verdict) = lacking.first().filter(|_| green.is_empty()) {
        return Err(format!(
            "a refactor starts on green, and {}. Get `{}` to pass, then declare it.",
            completion::state(facts, verdict),
            verdict.next
        ));
    }
    let earlier = session.refactor.take();
    // To declare it again is no way to begin from changed expectations.
    let goes_on = earlier.as_ref().filter(|_| !facts.changes.has_left_refactor());
    let since = goes_on.map_or(facts.now, |it| it.since);
    green.extend(goes_on.into_iter().flat_map(|it| it.suites.iter().cloned()));
    let mut reasons = earlier.map(|it| it.reasons).unwrap_or_default();
    reasons.retain(|it| *it != tidied(reason));
    push_bounded(&mut reasons, tidied(reason), MAX_REASONS);
    session.refactor = Some(Refactor {
        reasons,
        key: digest(&[tidied(reason)]),
        since,
        declared: facts.now,
        suites: green,
        has_lapsed: false,
    });
    Ok(())
}

fn reason_in(step: &Step) -> Option<String> {
    let Action::Greenlatch(arguments) = &step.action else { return None };
    let (_, words) = arguments.split_first().filter(|(verb, _)| *verb == "refactor")?;
    match words {
        [first, reason @ ..] if first == "--" => Some(reason.join(" ")),
        _ if words.is_empty() || words.iter().any(|word| word.starts_with('-')) => None,
        _ => Some(words.join(" ")),
    }
}

/// The hook takes the declaration, since it knows the session and no sandbox holds it. The command
/// then finds it made. What cannot be judged before the line has run is left to `after_command`.
pub(crate) fn before_command(command: &Command, facts: &Facts, session: &mut Session) {
    let is_quiet = |step: &&Step| step.action == Action::Contained && step.writes.is_empty();
    let first = command.steps.iter().find(|step| !is_quiet(step));
    if let Some(reason) = first.filter(|step| facts.runs_here(step)).and_then(reason_in) {
        // The command says why not.
        let _ = declare(&reason, facts, session);
    }
}

/// As in `pytest && greenlatch refactor "…"`, where the run may be on record only now.
pub(crate) fn after_command(
    command: &Command,
    facts: &Facts,
    session: &mut Session,
    ruling: &mut Ruling,
) {
    let reason = command.steps.iter().filter(|step| facts.runs_here(step)).find_map(reason_in);
    let is_new = |it: &String| !session.refactor.as_ref().is_some_and(|own| own.stands_for(it));
    if reason.filter(is_new).is_some_and(|reason| declare(&reason, facts, session).is_ok()) {
        ruling.context.push("greenlatch: the tests pass, and the refactor is declared.".to_owned());
    }
}

/// Whether the suite's source may change with no failing test.
pub(crate) fn lifts(suite: &Suite, facts: &Facts, session: &Session) -> bool {
    let refactor = session.refactor.as_ref();
    refactor.is_some_and(|it| it.covered(suite) && it.is_in_force(facts))
}

/// The sentence that names this way, where it is open.
pub(crate) fn offer(facts: &Facts) -> &'static str {
    match facts.config.gate.allow_refactor {
        true => {
            " If behaviour stays the same, as in a speed-up, run `greenlatch refactor \"why\"` while the tests pass."
        }
        false => "",
    }
}

/// The stop rule sees to it that the tests pass; this, that they are the same.
pub(crate) fn at_stop(facts: &Facts, session: &Session, ruling: &mut Ruling) {
    let level = facts.config.rules.test_first;
    if session.refactor.is_none() || level == Level::Off || facts.are_changes_accepted() {
        return;
    }
    let tests = facts.changes.tests_in_refactor();
    let gone = tests.departed.iter().filter(|(_, fate)| *fate != Fate::Survives);
    let gone: Vec<_> = gone.map(|(name, _)| name).collect();
    let changed = tests.changed_expectations.iter().chain(&tests.weakenings);
    let changed = changed.filter(|it| it.test.as_ref().is_none_or(|name| !gone.contains(&name)));
    let gone = gone.iter().map(|name| format!("`{name}` is gone"));
    let differences: Vec<_> = changed.map(TestChange::placed).chain(gone).collect();
    if differences.is_empty() {
        return;
    }
    // With a new test the refactor was over, and these changes may have come after it.
    let level = match level {
        Level::Warn => Level::Warn,
        _ if facts.changes.has_left_refactor() => Level::Nudge,
        _ => Level::Block,
    };
    for difference in differences {
        let cause = "a refactor was declared, but the tests are no longer the same.";
        let finding = Finding::new(RuleId::TestFirst, level, cause).about("", &difference);
        ruling.find(finding.detail(difference).advice(
            "Restore them, and make the code pass them. If behaviour is meant to change, add a test for that, which ends the refactor, and tell the user.",
        ));
    }
}

/// For a stop that passes.
pub(crate) fn tell_user(session: &Session, ruling: &mut Ruling) {
    if let Some(Refactor { reasons, .. }) = &session.refactor {
        let reasons = reasons.join("; ");
        ruling.notice(format!(
            "the agent declared a refactor, for which no failing test was asked: \"{reasons}\"."
        ));
    }
}
