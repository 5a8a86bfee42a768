//! From a suite's ledger and the present content to one of the seven verdicts.

use greenlatch_model::config::Suite;
use greenlatch_model::text;
use greenlatch_model::verdict::{SuiteVerdict, Verdict};

use super::results::ContentResults;
use super::{Ledger, lost_marker};
use crate::{Checkout, Tree};

pub(super) const KILLED: &str = "the last run was killed before it ended";

impl Checkout {
    /// What the record says of the suite on this content.
    pub fn verdict(&self, suite: &Suite, tree: &Tree) -> SuiteVerdict {
        let incomplete =
            |reason| SuiteVerdict::new(&suite.name, Verdict::Incomplete, reason, next(suite, None));
        if self.store.path(&lost_marker(suite)).exists() {
            return incomplete("the last run could not be recorded".to_owned());
        }
        match self.ledger(suite) {
            Ok(ledger) => judge(&ledger, suite, tree),
            Err(damaged) => incomplete(format!("{damaged}; the next run replaces it")),
        }
    }
}

fn next(suite: &Suite, ledger: Option<&Ledger>) -> String {
    let last = ledger.and_then(|ledger| ledger.last.as_ref()).map(|last| last.command.as_str());
    match last.filter(|command| !command.is_empty()) {
        _ if !suite.command.is_empty() => suite.command_from_root(),
        Some(command) => format!("greenlatch run -- {command}"),
        None => "greenlatch run -- <the test command>".to_owned(),
    }
}

fn judge(ledger: &Ledger, suite: &Suite, tree: &Tree) -> SuiteVerdict {
    let fingerprint = tree.fingerprint(suite);
    let mut verdict = SuiteVerdict::new(
        &suite.name,
        Verdict::Missing,
        "no run is on record",
        next(suite, Some(ledger)),
    );
    verdict.open_failure = !ledger.open.is_empty();
    let (alive, killed): (Vec<_>, Vec<_>) = ledger.running.iter().partition(|run| run.is_alive());
    verdict.running = !alive.is_empty();

    if let Some(results) = ledger.by_content.iter().find(|one| one.fingerprint == fingerprint) {
        describe(&mut verdict, results, suite);
    } else if let Some(last) = &ledger.last {
        let since = tree.changes_for(suite, &last.mark).into_iter().flatten();
        verdict.changed =
            last.overtaken_by.iter().cloned().chain(since.map(|change| change.path)).collect();
        verdict.changed.sort();
        verdict.changed.dedup();
        let files = text::list(&verdict.changed, 5);
        verdict.reason = match (&verdict.changed[..], &last.overtaken_by[..]) {
            ([], _) => "the inputs or the suite's settings changed since the last run".to_owned(),
            (_, []) => format!("{files} changed since the last run"),
            _ => format!("{files} changed after the last run began"),
        };
        (verdict.verdict, verdict.counts, verdict.finished) =
            (Verdict::Stale, Some(last.counts), Some(last.finished));
    }

    let unfinished = [(alive, "a run is still going"), (killed, KILLED)]
        .into_iter()
        .find(|(runs, _)| runs.iter().any(|run| run.fingerprint == fingerprint));
    if let Some((_, reason)) = unfinished.filter(|_| verdict.verdict != Verdict::Red) {
        (verdict.verdict, verdict.reason) = (Verdict::Incomplete, reason.to_owned());
    }
    verdict
}

fn describe(verdict: &mut SuiteVerdict, results: &ContentResults, suite: &Suite) {
    let (known, failures): (Vec<_>, Vec<_>) =
        results.failures.iter().partition(|failure| failure.is_among(&suite.known_failures));
    verdict.failing = failures.iter().map(|failure| failure.shown()).collect();
    verdict.first_message = failures.first().and_then(|failure| failure.message.clone());
    (verdict.counts, verdict.finished) = (Some(results.counts), Some(results.finished));
    verdict.packages = results.packages.clone();
    verdict.ran_in_full = results.ran_in_full;
    verdict.mentions = results.mentions.clone();
    let known: Vec<_> = known.iter().map(|failure| failure.full_name.clone()).collect();
    for (what, names) in [("flaky", &results.flaky), ("known failures", &known)] {
        if !names.is_empty() {
            verdict.mentions.push(format!("{what}: {}", text::list(names, 5)));
        }
    }
    (verdict.verdict, verdict.reason) = if !failures.is_empty() {
        (Verdict::Red, format!("failing: {}", text::list(&verdict.failing, 5)))
    } else if let Some(trouble) = &results.trouble {
        (Verdict::Incomplete, text::one_line(trouble, 300))
    } else if !results.has_full_pass(&suite.known_failures) {
        let cause = results.narrowed.as_deref().unwrap_or("cut short at a known failure");
        (
            Verdict::Partial,
            format!(
                "no full run has passed; the last one was partial ({})",
                text::one_line(cause, 200)
            ),
        )
    } else if !results.weakened.is_empty() {
        (Verdict::Weakened, text::list(&results.weakened, 4))
    } else {
        let unit = if results.counts_packages { "package" } else { "test" };
        (Verdict::Green, format!("{} passed", text::counted(results.counts.passed, unit)))
    };
}
