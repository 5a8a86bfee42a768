//! A suite that is not needed yet is not demanded, but the user hears of its failures.

use greenlatch_model::config::NeededAt;
use greenlatch_model::text;
use greenlatch_model::verdict::Verdict;

use crate::response::{Bypass, Notice};
use crate::session::Session;
use crate::{Facts, completion};

/// One notice for each run that left such a suite failing, at each kind of `moment`.
pub(crate) fn failures(moment: NeededAt, facts: &Facts, session: &mut Session) -> Vec<Notice> {
    let mut notices = Vec::new();
    let later = facts.project.suites().iter().filter(|suite| !suite.is_needed_at(moment));
    for suite in later.filter(|it| facts.runs.has_open_failure(it) && !facts.runs.is_accepted(it)) {
        let verdict = facts.runs.verdict(suite);
        let cause = match verdict.verdict {
            Verdict::Green => continue,
            Verdict::Red => format!("{}.", completion::state(facts, &verdict)),
            _ => format!(
                "the suite `{}` has failed, and has not been seen to pass since.",
                text::one_line(&suite.name, 60)
            ),
        };
        if session.is_news(&format!("{moment:?} {} {:?}", suite.name, verdict.finished)) {
            notices.push(Notice::NotVerified(Bypass::NotNeededYet(suite.needed_at), vec![cause]));
        }
    }
    notices
}
