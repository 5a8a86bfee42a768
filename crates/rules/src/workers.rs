//! A subagent's report may say "all pass" of changes that no test has seen. Its parent hears what
//! the record says.

use std::collections::BTreeSet;

use greenlatch_model::config::{Level, NeededAt};
use greenlatch_model::event::Caller;
use serde::{Deserialize, Serialize};

use crate::completion::{self, Assessment};
use crate::ruling::Ruling;
use crate::{Act, ChangedSuite, Facts, delegation};

const MAX_WRITERS: usize = 50;
/// Stands for a subagent that the host does not tell from its parent.
const UNNAMED: &str = "";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Workers {
    /// The ids of those at work that may have changed a file.
    writers: BTreeSet<String>,
    /// One of them has ended, and its parent has yet to hear.
    has_news: bool,
}

impl Workers {
    /// Takes note of an act that goes ahead.
    pub fn note(&mut self, act: Act<'_>, caller: &Caller) {
        let may_write = match act {
            Act::Edit(_) | Act::EditElsewhere(_) | Act::Unknown => true,
            Act::Shell(it) => it.may_change_anything() || it.writes().next().is_some(),
            _ => false,
        };
        if let Act::Delegate(_) = act {
            self.writers.remove(UNNAMED);
        }
        let id = match caller {
            Caller::Worker(worker) if may_write => &worker.id,
            Caller::Unknown if may_write => UNNAMED,
            _ => return,
        };
        if self.writers.len() >= MAX_WRITERS {
            self.writers.pop_first();
        }
        self.writers.insert(id.to_owned());
    }

    /// Takes note that a subagent has ended.
    pub fn ended(&mut self, id: Option<&str>) {
        self.has_news |= self.writers.remove(id.unwrap_or(UNNAMED));
    }

    /// A stop says all that there is to say.
    pub fn drop_news(&mut self) {
        self.has_news = false;
    }

    /// Tells the parent, who is the `caller`, if the changes are not verified.
    pub fn tell_parent(&mut self, caller: &Caller, facts: &Facts, ruling: &mut Ruling) {
        // An orchestrator gets the verdict after each implementer anyway.
        if !std::mem::take(&mut self.has_news)
            || facts.config.rules.stop == Level::Off
            || delegation::level_for(caller, facts) != Level::Off
        {
            return;
        }
        for ChangedSuite { suite, .. } in facts.changes.suites() {
            let verdict = facts.runs.verdict(suite);
            if suite.needed_at == NeededAt::Stop
                && completion::assess(facts, suite, &verdict, suite.stop_needs) == Assessment::Unmet
            {
                ruling.context.push(format!(
                    "greenlatch: a subagent has ended, and the changes are not verified: {}. Whatever it reported, `{}` must pass before you finish.",
                    completion::state(facts, &verdict),
                    verdict.next
                ));
            }
        }
    }
}
