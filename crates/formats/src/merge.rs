//! Making one run of several reports.

use greenlatch_model::report::{Counts, Report};
use greenlatch_model::text;

/// The most errors outside tests that a report lists.
pub(super) const MAX_ERRORS: usize = 200;
/// The most tests that a report names, beyond which it only counts them.
const MAX_NAMED_TESTS: usize = 2_000_000;

/// Makes one run of named reports, such as the shards of a CI job.
///
/// A part that is unreadable or unfinished makes the whole unfinished, and is named in the cause.
pub fn merge(reports: Vec<(String, Report)>) -> Report {
    let mut causes = Vec::new();
    let mut whole: Option<Report> = None;
    for (name, mut part) in reports {
        let unreadable = part.unreadable.then(|| "it is unreadable".to_owned());
        if let Some(cause) = part.unfinished.take().or(unreadable) {
            causes.push(format!("{}: {cause}", text::one_line(&name, 300)));
        }
        match &mut whole {
            Some(whole) => absorb(whole, part),
            None => whole = Some(part),
        }
    }
    let Some(whole) = whole else { return Report::unreadable("there is no report to read") };
    if causes.len() > 5 {
        let more = causes.split_off(5).len();
        causes.push(format!("and {more} more"));
    }
    Report { unfinished: (!causes.is_empty()).then(|| causes.join("; ")), ..whole }
}

/// Adds `part` to `whole`. Namesakes stay apart, so a pass never replaces a failure.
pub(super) fn absorb(whole: &mut Report, part: Report) {
    if whole.format.is_empty() {
        whole.format = part.format;
    }
    let room = MAX_NAMED_TESTS.saturating_sub(whole.tests.len());
    whole.tests.extend(part.tests.into_iter().take(room));
    whole.counts = sum(whole.counts, part.counts);
    whole.counts_packages |= part.counts_packages;
    let room = MAX_ERRORS.saturating_sub(whole.errors.len());
    whole.errors.extend(part.errors.into_iter().take(room));
    whole.unfinished = whole.unfinished.take().or(part.unfinished);
    whole.open_ended = whole.open_ended.take().or(part.open_ended);
    whole.unreadable &= part.unreadable;
    whole.narrowed = whole.narrowed.take().or(part.narrowed);
    whole.started = whole.started.into_iter().chain(part.started).min();
    // Parts may have run side by side.
    whole.duration_ms = whole.duration_ms.max(part.duration_ms);
}

/// Whether anything failed, in a test or outside.
pub(super) fn has_failure(report: &Report) -> bool {
    report.counts.failed > 0 || !report.errors.is_empty()
}

pub(super) fn sum(left: Counts, right: Counts) -> Counts {
    Counts {
        passed: left.passed.saturating_add(right.passed),
        failed: left.failed.saturating_add(right.failed),
        skipped: left.skipped.saturating_add(right.skipped),
    }
}

pub(super) fn total(counts: Counts) -> u64 {
    counts.ran().saturating_add(counts.skipped)
}
