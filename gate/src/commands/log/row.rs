//! A journal entry in the words that the terminal and the page share.

use greenlatch_evidence::journal::{Happening, JournalEntry, RunEntry};
use greenlatch_model::report::Counts;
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
            Happening::Decision { rule, outcome, reason } => Self {
                time,
                tone: if outcome == "refused" { Tone::Refusal } else { Tone::Note },
                label: outcome,
                subject: rule,
                summary: reason.clone(),
                command: None,
                failures: &[],
                unlisted: 0,
                flaky: &[],
            },
        }
    }

    fn of_run(time: Zoned, run: &'a RunEntry) -> Self {
        let remark = run.remark.as_deref();
        let (tone, label, remark) = match (&*run.outcome, remark) {
            ("passed", None) => (Tone::Green, "passed", None),
            ("passed", Some(remark)) => match remark.split_once(": ") {
                Some((label @ ("partial" | "stale"), cause)) => (Tone::Amber, label, Some(cause)),
                _ => (Tone::Amber, "passed", Some(remark)),
            },
            ("failed", _) => (Tone::Red, "failed", remark),
            (other, _) => (Tone::Amber, other, remark),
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
