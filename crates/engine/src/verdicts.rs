//! All suites' verdicts as one, and as a line for a person.

use greenlatch_model::text;
use greenlatch_model::verdict::{Reason, SuiteVerdict, Verdict};
use serde::Serialize;

/// What `check --json` prints.
#[derive(Serialize)]
pub struct Overall {
    /// The worst suite's.
    pub verdict: Verdict,
    /// Why, as a clause.
    pub reason: String,
    /// The command to run next.
    pub next: String,
    pub(crate) changed: Vec<String>,
    pub(crate) failing: Vec<String>,
    pub(crate) mentions: Vec<String>,
    pub(crate) weakenings: Vec<ShownWeakening>,
    pub(crate) suites: Vec<SuiteVerdict>,
}

/// A weakening that the runs show. `check --base` gives those of the source, which have a place too.
#[derive(Serialize)]
pub(crate) struct ShownWeakening {
    what: String,
}

impl Overall {
    /// The worst suite speaks for all.
    pub(crate) fn of(suites: Vec<SuiteVerdict>) -> Self {
        let Some(worst) = suites.iter().rev().max_by_key(|suite| suite.verdict) else {
            return Self::fault("there is no suite".to_owned());
        };
        let reason = match suites.len() {
            1 => worst.grounds(),
            all if worst.verdict == Verdict::Green => format!("all {all} suites passed"),
            _ => {
                let open = suites.iter().filter(|suite| suite.verdict != Verdict::Green);
                let said =
                    open.map(|it| format!("`{}` is {}: {}", it.suite, it.verdict, it.grounds()));
                said.collect::<Vec<_>>().join("; ")
            }
        };
        let weakenings = suites.iter().flat_map(|suite| match &suite.reason {
            Reason::Weakened(all) => &all[..],
            _ => &[],
        });
        Self {
            weakenings: weakenings.map(|it| ShownWeakening { what: it.to_string() }).collect(),
            verdict: worst.verdict,
            reason,
            next: worst.next.clone(),
            changed: once_each(suites.iter().flat_map(|suite| &suite.changed)),
            failing: once_each(suites.iter().flat_map(|suite| &suite.failing)),
            mentions: once_each(suites.iter().flat_map(|suite| &suite.mentions)),
            suites,
        }
    }

    /// For when we can't judge.
    pub fn fault(reason: String) -> Self {
        let (verdict, next) = (Verdict::Incomplete, "greenlatch doctor".to_owned());
        let (changed, failing, mentions, weakenings, suites) = Default::default();
        Self { verdict, reason, next, changed, failing, mentions, weakenings, suites }
    }

    /// "stale: a.py changed since the last run. Next: pytest"
    pub fn line(&self) -> String {
        let mut line = format!("{}: {}", self.verdict, self.reason);
        if !self.mentions.is_empty() {
            line.push_str(&format!("; {}", text::list(&self.mentions, 3)));
        }
        line = text::one_line(&line, 1200);
        match self.verdict {
            Verdict::Green => line,
            _ => {
                format!("{}. Next: {}", line.trim_end_matches('.'), text::one_line(&self.next, 300))
            }
        }
    }
}

fn once_each(items: impl Iterator<Item = impl ToString>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    items.map(|item| item.to_string()).filter(|item| seen.insert(item.clone())).collect()
}
