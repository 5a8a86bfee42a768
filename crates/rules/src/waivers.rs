//! The user allows one finding that was refused. That holds until the agent has finished a turn.

use std::str::FromStr;

use greenlatch_model::rule::RuleId;
use greenlatch_model::syntax::is_reported_as;
use greenlatch_model::verdict::{Reason, Weakening};
use greenlatch_model::waiver::{SHELF_LIFE, Waiver};
use greenlatch_model::{Timestamp, text};
use serde::{Deserialize, Serialize};

use crate::nudges::digest;
use crate::ruling::{Finding, Ruling};
use crate::{Nudges, push_bounded};

const MAX_REFUSED: usize = 9;
const MAX_ALLOWED: usize = 50;

/// Which of the refused findings the user means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// That of the last refusal.
    Last,
    /// That of this rule's last refusal.
    Rule(RuleId),
    /// The one with this number in the list.
    Number(usize),
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let rule = || serde_json::from_value(word.to_lowercase().replace('-', "_").into()).ok();
        let choice = word.parse().ok().map(Self::Number).or_else(|| rule().map(Self::Rule));
        choice.ok_or_else(|| {
            let word = text::one_line(word, 40);
            format!("`{word}` is neither a rule nor a number from `greenlatch allow --list`")
        })
    }
}

/// A finding as it is remembered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Remembered {
    /// It keeps this while it is remembered, so a list that the user has read stays true.
    number: usize,
    rule: RuleId,
    key: String,
    summary: String,
    tests: Vec<String>,
    /// When it was refused, or allowed.
    time: Timestamp,
}

impl Remembered {
    fn is_current(&self, now: Timestamp) -> bool {
        now.duration_since(self.time) < SHELF_LIFE
    }

    fn as_waiver(&self) -> Waiver {
        Waiver::Finding { rule: self.rule, finding: self.summary.clone() }
    }
}

/// One session's refused and allowed findings, the latest last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Waivers {
    refused: Vec<Remembered>,
    allowed: Vec<Remembered>,
}

/// Narrower than the key for a retry: to allow one red is not to allow other failures.
fn key(finding: &Finding) -> String {
    digest(&[&*finding.key(), &finding.cause])[..16].to_owned()
}

/// The tests that make a verdict `weakened`; none unless each weakening is of one test.
pub(crate) fn weakened_tests(reason: &Reason) -> Vec<String> {
    let Reason::Weakened(all) = reason else { return Vec::new() };
    let test = |weakening: &Weakening| match weakening {
        Weakening::FailureSkipped(it) | Weakening::FailureGone(it) | Weakening::Skipped(it) => {
            Some(it.clone())
        }
        _ => None,
    };
    all.iter().map(test).collect::<Option<_>>().unwrap_or_default()
}

impl Waivers {
    /// When a finding that can be allowed was last refused.
    pub fn last_refusal(&self) -> Option<Timestamp> {
        self.refused.last().map(|it| it.time)
    }

    /// The waivers that hold.
    pub fn in_force(&self, now: Timestamp) -> Vec<Waiver> {
        self.allowed.iter().filter(|it| it.is_current(now)).map(Remembered::as_waiver).collect()
    }

    /// Ends them.
    pub fn end(&mut self) {
        self.allowed.clear();
    }

    /// The findings that can be allowed, with their numbers, the latest first.
    pub fn list(&self, now: Timestamp) -> String {
        let line = |it: &Remembered| format!("\n  {}  {}", it.number, it.as_waiver());
        let lines: String = self.choices(now).map(line).collect();
        match lines.is_empty() {
            true => "Nothing that can be allowed was refused lately.".to_owned(),
            false => format!("Refused lately; `greenlatch allow N` allows one:{lines}"),
        }
    }

    /// Allows one finding, or says why the choice does not pick one.
    pub fn allow(&mut self, choice: Choice, now: Timestamp) -> Result<Waiver, String> {
        let fits = |it: &&Remembered| match choice {
            Choice::Last => true,
            Choice::Rule(rule) => it.rule == rule,
            Choice::Number(number) => it.number == number,
        };
        let fitting: Vec<_> = self.choices(now).filter(fits).collect();
        let chosen = match fitting[..] {
            [] => return Err(format!("nothing was allowed. {}", self.list(now))),
            [last, other, ..] if other.time == last.time => {
                return Err(format!("that refusal had several findings. {}", self.list(now)));
            }
            [last, ..] => Remembered { time: now, ..last.clone() },
        };
        let waiver = chosen.as_waiver();
        self.allowed.retain(|it| it.key != chosen.key);
        push_bounded(&mut self.allowed, chosen, MAX_ALLOWED);
        Ok(waiver)
    }

    fn choices(&self, now: Timestamp) -> impl Iterator<Item = &Remembered> {
        self.refused.iter().rev().filter(move |it| it.is_current(now))
    }

    pub(crate) fn summaries(&mut self) -> impl Iterator<Item = &mut String> {
        self.refused.iter_mut().map(|it| &mut it.summary)
    }

    /// Takes the findings that the user has allowed out of those that count.
    pub(crate) fn apply(&self, ruling: &mut Ruling, now: Timestamp) {
        let allowed = || self.allowed.iter().filter(|it| it.is_current(now));
        // One skip is found in the edit, and again in the verdict of the run that follows it.
        let is_allowed = |reported: &String| {
            let mut tests = allowed().flat_map(|it| &it.tests);
            tests.any(|name| is_reported_as(name, reported))
        };
        let is_covered = |one: &mut Finding| {
            allowed().any(|it| it.key == key(one))
                || (one.asks_for_a_run && !one.tests.is_empty() && one.tests.iter().all(is_allowed))
        };
        ruling.waived.extend(ruling.findings.extract_if(.., is_covered));
    }

    /// Remembers what refuses now, for the user to choose from. `protect` has no waiver.
    pub(crate) fn note_refused(&mut self, findings: &[Finding], nudges: &Nudges, now: Timestamp) {
        let can_be_allowed =
            |one: &&Finding| one.rule != RuleId::Protect && one.refuses(nudges, now);
        for one in findings.iter().filter(can_be_allowed) {
            let (key, summary, tests) = (key(one), one.summary(), one.tests.clone());
            let next = self.refused.iter().map(|it| it.number).max().unwrap_or(0) + 1;
            let known = self.refused.extract_if(.., |it| it.key == key).next();
            let number = known.map_or(next, |it| it.number);
            let refused = Remembered { number, rule: one.rule, key, summary, tests, time: now };
            push_bounded(&mut self.refused, refused, MAX_REFUSED);
        }
    }
}
