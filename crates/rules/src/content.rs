//! The rules on what a file may hold. An edit meets them at once, and what the shell wrote at the
//! stop.

use std::fmt;

use greenlatch_model::config::{Level, TermList};
use greenlatch_model::event::FileChange;
use greenlatch_model::rule::RuleId;

use crate::ruling::{Finding, Ruling};
use crate::session::Session;
use crate::{Facts, ShellWrite, house, vocabulary};

/// What adds the content. It is shown as the start of a sentence, with its verb.
#[derive(Clone, Copy)]
pub(crate) enum Writer {
    Edit,
    Shell,
}

impl fmt::Display for Writer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Edit => "this edit adds",
            Self::Shell => "a command has added",
        })
    }
}

pub(crate) fn has_rules(facts: &Facts) -> bool {
    let rules = &facts.config.rules;
    rules.gerunds != Level::Off
        || house::reads_files(facts)
        || (rules.terms != Level::Off && facts.project.term_list(TermList::Blocklist).is_some())
}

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
    for finding in ruling.findings.iter().filter(is_ours) {
        session.is_news(&finding.key());
    }
}

pub(crate) fn at_stop(facts: &Facts, session: &Session, ruling: &mut Ruling) {
    if session.touches.is_empty() || !has_rules(facts) {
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
