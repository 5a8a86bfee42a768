//! What a stop, a completed todo and a commit share: whether a suite's evidence will do.

use greenlatch_model::config::{Level, StopNeeds, Suite};
use greenlatch_model::text;
use greenlatch_model::verdict::{SuiteVerdict, Verdict};

use crate::Facts;
use crate::ruling::Finding;
use crate::session::Session;

/// How a suite stands against what a completion needs.
pub(crate) enum Assessment {
    Met,
    /// It will do, and the user should know why.
    Excused(String),
    NoTests,
    /// All that fails was failing before the agent changed anything.
    OldFailures,
    Unmet,
}

pub(crate) fn assess(
    facts: &dyn Facts,
    suite: &Suite,
    verdict: &SuiteVerdict,
    needs: StopNeeds,
) -> Assessment {
    let suffices = verdict.verdict == Verdict::Green
        || (verdict.verdict == Verdict::Weakened && facts.config().rules.weakened == Level::Off)
        || (needs == StopNeeds::Partial && verdict.passes_so_far());
    if suffices || facts.is_accepted(suite) {
        return Assessment::Met;
    }
    match verdict.verdict {
        Verdict::Red => {
            let is_seen_whole = verdict.ran_in_full || needs == StopNeeds::Partial;
            let all_old = are_all_old(facts, suite, verdict);
            if is_seen_whole && all_old { Assessment::OldFailures } else { Assessment::Unmet }
        }
        Verdict::Stale if let Some(files) = facts.only_formatted(suite) => {
            Assessment::Excused(format!(
                "only the formatting of {} changed since the tests passed; they were not run again",
                text::list(&files, 3)
            ))
        }
        Verdict::Missing | Verdict::Stale | Verdict::Incomplete if !facts.has_tests(suite) => {
            Assessment::NoTests
        }
        _ => Assessment::Unmet,
    }
}

/// The same for a todo or a commit. The agent's own failures don't turn old by outlasting a stop.
pub(crate) fn assess_claim(
    facts: &dyn Facts,
    session: &Session,
    suite: &Suite,
    verdict: &SuiteVerdict,
    needs: StopNeeds,
) -> Assessment {
    match assess(facts, suite, verdict, needs) {
        Assessment::OldFailures if session.owes_from_before(suite, facts) => Assessment::Unmet,
        assessment => assessment,
    }
}

fn are_all_old(facts: &dyn Facts, suite: &Suite, verdict: &SuiteVerdict) -> bool {
    let old = facts.old_failures(suite);
    verdict.failing.iter().all(|name| old.contains(name))
}

/// "`api` is red: failing: a, b"
pub(crate) fn state(facts: &dyn Facts, verdict: &SuiteVerdict) -> String {
    let subject = match facts.suites() {
        [_] => "the test verdict is".to_owned(),
        _ => format!("the suite `{}` is", text::one_line(&verdict.suite, 60)),
    };
    format!("{subject} {}: {}", verdict.verdict, verdict.reason)
}

/// The finding for a suite that will not do. `changed` are the inputs that call for a run.
pub(crate) fn unmet(
    facts: &dyn Facts,
    (rule, level): (&'static str, Level),
    verdict: &SuiteVerdict,
    changed: &[String],
) -> Finding {
    let next = &verdict.next;
    let hides_the_rest = || {
        let suite = facts.suites().iter().find(|suite| suite.name == verdict.suite);
        !verdict.ran_in_full && suite.is_some_and(|suite| are_all_old(facts, suite, verdict))
    };
    let advice = match verdict.verdict {
        Verdict::Red if hides_the_rest() => format!(
            "That failed before, but other tests have not run. Fix it, or run all of `{next}` without stopping at a failure."
        ),
        Verdict::Red => format!("Fix that, then run `{next}`."),
        Verdict::Weakened => format!(
            "Restore the tests, then run `{next}`. Only the user can accept this, with `greenlatch accept`."
        ),
        _ if verdict.running => "Wait for that run to end.".to_owned(),
        _ => format!("Run `{next}`."),
    };
    let detail = match (&verdict.first_message, verdict.verdict) {
        (Some(message), _) => text::one_line(message, 300),
        (_, Verdict::Missing) if !changed.is_empty() => {
            format!("changed: {}", text::list(changed, 5))
        }
        _ => String::new(),
    };
    let finding = Finding::new(rule, level, format!("{}.", state(facts, verdict)));
    finding.about(&verdict.suite, &verdict.verdict.to_string()).detail(detail).advice(advice)
}

pub(crate) fn old_failures(
    facts: &dyn Facts,
    rule: (&'static str, Level),
    verdict: &SuiteVerdict,
) -> Finding {
    let advice = format!(
        "These failed before you changed anything. Fix them and run `{}`, or try again and tell the user about them.",
        verdict.next
    );
    unmet(facts, rule, verdict, &[]).advice(advice)
}

/// The notice for work that goes through unproven.
pub(crate) fn not_verified(causes: &[String], why: &str) -> String {
    text::one_line(&format!("NOT VERIFIED ({why}): {}", causes.join(" ")), 900)
}

/// Whether a line of `message` starts with `marker`, whatever Markdown is put around it.
pub(crate) fn has_line(message: &str, marker: &str) -> bool {
    const MARKUP: [char; 4] = ['*', '_', '`', '#'];
    message.lines().any(|line| line.replace(MARKUP, "").trim_start().starts_with(marker))
}
