//! What the rules on content share: who added it, and whether any of them is on.

use std::fmt;

use greenlatch_model::config::{Level, TermList};

use crate::Facts;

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

pub(crate) fn has_content_rules(facts: &Facts) -> bool {
    let rules = &facts.config.rules;
    let mut house = facts.config.active_house_rules();
    rules.gerunds != Level::Off
        || house.any(|rule| rule.forbid_content.is_some() || rule.file_case.is_some())
        || (rules.terms != Level::Off && facts.project.term_list(TermList::Blocklist).is_some())
}
