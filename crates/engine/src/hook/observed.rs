//! Test runs that the agent typed itself, recorded from what the host shows of them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use greenlatch_evidence::ledger::{Start, Timing};
use greenlatch_evidence::store::{self, BRIEF, Store};
use greenlatch_model::command::{Command, CommandOutput, Ending};
use greenlatch_model::config::Suite;
use greenlatch_model::event::Decision;
use greenlatch_model::report::Outcome;
use greenlatch_model::run::Run;
use greenlatch_model::text;
use greenlatch_model::verdict::Verdict;
use greenlatch_reporters::observe;
use serde::{Deserialize, Serialize};

use super::call::{Call, merge, notice};
use super::handler::Handler;
use crate::plugin;
use crate::recording;
use crate::workspace::Workspace;

const CALLS: &str = "calls";
const MAX_CALLS: usize = 100;

/// A test command that has begun, kept in the session's home until it returns.
#[derive(Serialize, Deserialize)]
pub struct Pending {
    pub dir: PathBuf,
    /// By root.
    starts: BTreeMap<String, Start>,
}

fn root_key(workspace: &Workspace) -> String {
    store::key(&workspace.root().to_string_lossy())
}

impl Pending {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, starts: BTreeMap::new() }
    }

    pub fn name(call: &Call<'_>, id: &str) -> String {
        format!("{CALLS}/{}", store::key(&format!("{} {id}", call.session)))
    }

    pub fn begin(&mut self, workspace: &Workspace) {
        self.starts.insert(root_key(workspace), recording::begin(workspace));
    }

    pub fn keep(&self, call: &Call<'_>, name: &str) -> Decision {
        let Some(home) = call.home.as_ref().filter(|_| !self.starts.is_empty()) else {
            return Decision::default();
        };
        let store = Store::new(home);
        let kept = store.lock(BRIEF).and_then(|locked| {
            locked.trim(CALLS, MAX_CALLS, u64::MAX);
            locked.write(name, self)
        });
        kept.err().map(|fault| notice(&format!("{fault:#}"))).unwrap_or_default()
    }

    pub fn take(call: &Call<'_>, name: &str) -> Option<Self> {
        let store = Store::new(call.home.as_ref()?);
        let pending = store.read::<Self>(name).ok()??;
        let _ = std::fs::remove_file(store.path(name));
        Some(pending)
    }
}

/// Records the runs in a line's output, and tells the agent of one that can't be counted.
pub fn record(
    handler: &Handler<'_>,
    command: &Command,
    output: &CommandOutput,
    pending: &Pending,
) -> Decision {
    let workspace = &handler.workspace;
    let seen = pending.starts.get(&root_key(workspace)).cloned();
    let obstacle = match output.ending {
        Ending::Background => {
            Some("it runs in the background, where its end is not seen".to_owned())
        }
        _ => observe::obstacle(command),
    };
    let start = seen
        .clone()
        .unwrap_or_else(|| workspace.checkout.start(workspace.suites(), &workspace.tree()));
    let observation = Observation { workspace, start: &start, saw_start: seen.is_some(), obstacle };
    let mut decision = Decision::default();
    let runs = observe::read(&workspace.project(), command, output, start.time);
    let is_of_many = runs.len() > 1;
    for mut run in runs {
        let suite = workspace.suite_or_unnamed(run.target.suite.as_deref());
        merge(
            &mut decision,
            match observation.enter(&suite, &mut run) {
                Ok(None) => Decision::default(),
                // A workspace command replays or skips the packages that have not changed.
                Ok(Some(_))
                    if is_of_many && workspace.verdict(&suite).verdict == Verdict::Green =>
                {
                    Decision::default()
                }
                Ok(Some(cause)) => uncounted(workspace, &suite, &cause, output.ending),
                Err(fault) => notice(&format!("a test run was not recorded: {fault:#}")),
            },
        );
    }
    decision
}

struct Observation<'a> {
    workspace: &'a Workspace,
    start: &'a Start,
    saw_start: bool,
    /// Why the line proves nothing, whatever it prints.
    obstacle: Option<String>,
}

impl Observation<'_> {
    /// Returns why the run does not count, if the agent should hear of that.
    fn enter(&self, suite: &Suite, run: &mut Run) -> Result<Option<String>> {
        let Self { workspace, start, .. } = *self;
        let (checkout, timing) = (&workspace.checkout, Timing::Watched(start.clone()));
        let outcome = run.report.outcome(run.exit_code);
        let is_clear =
            self.obstacle.is_none() && matches!(outcome, Outcome::Passed | Outcome::Failed);
        let came_another_way = self.saw_start
            && (plugin::has_recorded_since(workspace, suite, start.time)
                || (!is_clear && start.is_followed_by_run(checkout, suite)));
        if came_another_way {
            return Ok(None);
        }
        if let Some(obstacle) = &self.obstacle {
            // Such a failure is held against no content, yet it is a red that was seen.
            if outcome == Outcome::Failed
                && !checkout.overtaken_by(suite, &timing, &workspace.tree()).is_empty()
            {
                recording::record(workspace, run, &timing)?;
                return Ok(None);
            }
            return Ok(Some(obstacle.clone()));
        }
        if !self.saw_start && outcome != Outcome::Failed {
            // A hook that is registered twice hears of each run twice.
            let is_needed = workspace.verdict(suite).verdict != Verdict::Green;
            return Ok(is_needed.then(|| "its start was not seen".to_owned()));
        }
        let (_, recorded) = recording::record(workspace, run, &timing)?;
        Ok(match (recorded.outcome, &recorded.overtaken_by[..]) {
            (Outcome::Unfinished(cause), _) => Some(cause),
            (Outcome::Failed, _) => None,
            (Outcome::NothingRan, _) => Some("no test passed in it".to_owned()),
            _ if !workspace.suites().contains(suite) => {
                Some("it is of no suite that greenlatch knows".to_owned())
            }
            (_, []) => None,
            (_, changed) => Some(format!("{} changed while it ran", text::list(changed, 3))),
        })
    }
}

fn uncounted(workspace: &Workspace, suite: &Suite, cause: &str, ending: Ending) -> Decision {
    let own_run = workspace.own_run();
    let command = match workspace.known_suites() {
        _ if !suite.command.is_empty() => workspace.command_of(suite),
        [only] => workspace.command_of(only),
        [] => "greenlatch run -- <the test command>".to_owned(),
        _ => own_run.clone(),
    };
    let through_us = match (suite.command.is_empty(), workspace.known_suites().len()) {
        (_, 0) => command.clone(),
        (false, 2..) => {
            format!("{own_run} --suite {}", shlex::try_quote(&suite.name).unwrap_or_default())
        }
        _ => own_run,
    };
    let advice = match ending {
        Ending::Background | Ending::TimedOut => {
            format!("Run `{through_us}` in the background; it records itself.")
        }
        _ if !workspace.project().is_observable(suite) => format!("`{through_us}` counts."),
        _ if command == through_us => format!("`{command}` counts."),
        _ => format!("`{command}` counts when run by itself, and so does `{through_us}`."),
    };
    let cause = text::one_line(cause, 400);
    let context = format!(
        "greenlatch: this test run does not count: {cause}. {}",
        text::one_line(&advice, 800)
    );
    Decision { context: Some(context), ..Decision::default() }
}
