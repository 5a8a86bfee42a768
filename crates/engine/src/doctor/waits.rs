//! Whether a host waits as long as the config lets a hook take. One that gives up lets the agent
//! through without a word.

use greenlatch_hosts::setup::{HookEntry, Layout, Wait};
use greenlatch_model::config::{Config, JudgeConfig, Linter};

use super::Findings;
use crate::jobs::RUN_TIME;

/// Checks the entries of the hook file `name`.
pub fn check(
    layout: &Layout,
    name: &str,
    entries: &[HookEntry],
    config: &Config,
    out: &mut Findings,
) {
    for &(event, wait) in layout.events {
        let needed = seconds_needed(wait, config);
        for entry in entries.iter().filter(|entry| entry.event == event && needed > 0) {
            let (key, per_second) = layout.hooks.timeout_key();
            let given = entry.options.get(key).and_then(|value| value.as_f64());
            let waited = given.map_or(layout.default_wait, |units| units as u64 / per_second);
            if waited <= needed {
                let enough = needed.saturating_add(Wait::Scan as u64).saturating_mul(per_second);
                out.problem(
                    &format!(
                        "{name}: {} gives up on {event} after {waited} s and lets the agent \
                         through, but the config lets that hook take {needed} s.",
                        layout.title
                    ),
                    &format!("set that entry's `{key}` to {enough}."),
                );
            }
        }
    }
}

/// For one edited file.
fn seconds_needed(wait: Wait, config: &Config) -> u64 {
    let besides_linters = match wait {
        Wait::Scan => return 0,
        Wait::Tools => config.judge.as_ref().map_or(0, JudgeConfig::seconds),
        Wait::Tests => u64::from(config.gate.run_on_stop) * RUN_TIME.as_secs(),
    };
    config.linters.iter().map(Linter::seconds).fold(besides_linters, u64::saturating_add)
}
