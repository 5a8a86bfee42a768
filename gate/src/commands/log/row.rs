//! A journal entry in the words that the terminal and the page share.

use greenlatch_evidence::journal::{Caveat, Happening, JournalEntry, RunEntry, RunResult};
use greenlatch_model::report::Counts;
use greenlatch_model::rule::{DecisionEntry, Effect};
use greenlatch_model::run::Via;
use jiff::Zoned;
use jiff::tz::TimeZone;

/// What an entry means at a glance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    /// A full pass of the content.
    Green,
    Red,
    /// A run that proves less: partial, stale or incomplete.
    Amber,
    Refusal,
    /// Any other decision.
    Note,
}

pub struct Row<'a> {
    pub time: Zoned,
    pub tone: Tone,
    /// The outcome.
    pub label: &'a str,
    /// The suite or the rule.
    pub subject: &'a str,
    pub summary: String,
    pub command: Option<&'a str>,
    /// How a run came in.
    pub via: Option<Via>,
    /// Names and messages.
    pub failures: &'a [(String, String)],
    /// How many failed tests the journal does not name.
    pub unlisted: u64,
    pub flaky: &'a [String],
}

impl<'a> Row<'a> {
    pub fn of(entry: &'a JournalEntry, zone: &TimeZone) -> Self {
        let time = entry.time.to_zoned(zone.clone());
        match &entry.happening {
            Happening::Run(run) => Self::of_run(time, run),
            Happening::Decision(DecisionEntry { rule, outcome, reason }) => {
                let tone = if *outcome == Effect::Refused { Tone::Refusal } else { Tone::Note };
                Self { tone, ..Self::note(time, outcome.as_ref(), rule.as_ref(), reason.clone()) }
            }
            Happening::Waiver(waiver) => Self::note(time, "waiver", "user", waiver.to_string()),
            Happening::Refactor { reason } => Self::note(time, "refactor", "agent", reason.clone()),
        }
    }

    fn note(time: Zoned, label: &'a str, subject: &'a str, summary: String) -> Self {
        let (tone, (command, via, failures, unlisted, flaky)) = (Tone::Note, Default::default());
        Self { time, tone, label, subject, summary, command, via, failures, unlisted, flaky }
    }

    fn of_run(time: Zoned, run: &'a RunEntry) -> Self {
        let (tone, label, remark) = match (run.outcome, &run.caveat) {
            (RunResult::Passed, None) => (Tone::Green, "passed", None),
            (RunResult::Passed, Some(Caveat::Partial(why))) => {
                (Tone::Amber, "partial", Some(why.clone()))
            }
            (RunResult::Passed, Some(Caveat::Stale(why))) => {
                (Tone::Amber, "stale", Some(why.clone()))
            }
            (outcome, caveat) => {
                let tone = if outcome == RunResult::Failed { Tone::Red } else { Tone::Amber };
                (tone, run.outcome.as_ref(), caveat.as_ref().map(Caveat::to_string))
            }
        };
        let totals = totals(run.counts);
        let named = run.failures.len() as u64;
        Self {
            time,
            tone,
            label,
            subject: &run.suite,
            summary: remark.map_or_else(|| totals.clone(), |remark| format!("{totals} ({remark})")),
            command: Some(&*run.command).filter(|command| !command.is_empty()),
            via: run.via,
            failures: &run.failures,
            unlisted: if named == 0 { 0 } else { run.counts.failed.saturating_sub(named) },
            flaky: &run.flaky,
        }
    }
}

fn totals(Counts { passed, failed, skipped }: Counts) -> String {
    let figures = [(failed, "failed"), (passed, "passed"), (skipped, "skipped")];
    let figures = figures.iter().filter(|(count, _)| *count > 0);
    let figures: Vec<_> = figures.map(|(count, word)| format!("{count} {word}")).collect();
    if figures.is_empty() { "no test results".to_owned() } else { figures.join(", ") }
}
