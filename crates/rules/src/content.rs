//! The rules on what a file may hold. An edit meets them at once, and what the shell wrote at the
//! stop.

use greenlatch_model::config::Level;
use greenlatch_model::event::FileChange;
use greenlatch_model::rule::RuleId;

use crate::ruling::{Finding, Ruling};
use crate::session::Session;
use crate::writer::{Writer, has_content_rules};
use crate::{Facts, ShellWrite, house, vocabulary};

pub(crate) fn check(
    change: &FileChange,
    is_new: &dyn Fn() -> bool,
    writer: Writer,
    facts: &Facts,
    ruling: &mut Ruling,
) {
    vocabulary::check(change, writer, facts, ruling);
    house::at_write(change, is_new, writer, facts, ruling);
}

/// What an edit got through with is not raised again at the stop.
pub(crate) fn let_through(ruling: &Ruling, session: &mut Session) {
    let is_ours =
        |one: &&Finding| matches!(one.rule, RuleId::Terms | RuleId::Gerunds | RuleId::HouseRule);
    for finding in ruling.findings.iter().chain(&ruling.waived).filter(is_ours) {
        session.is_news(&finding.key());
    }
}

pub(crate) fn at_stop(facts: &Facts, session: &Session, ruling: &mut Ruling) {
    if session.touches.is_empty() || !has_content_rules(facts) {
        return;
    }
    for ShellWrite { change, is_new, is_exact } in facts.changes.by_shell() {
        let mut own = Ruling::default();
        check(&change, &|| is_new, Writer::Shell, facts, &mut own);
        for mut finding in own.findings.into_iter().filter(|one| !session.has_told(&one.key())) {
            if !is_exact {
                finding.level = finding.level.min(Level::Nudge);
            }
            ruling.find(finding);
        }
    }
}
