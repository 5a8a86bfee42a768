//! What to do with a command that a shell starts through us.
//!
//! Agents pipe most runs through `tail` or `grep`, and edit in the same line, so what a host shows
//! of a run proves little. Here we have the runner's real arguments, output and status.

mod environment;
mod processes;
mod shims;
mod supervision;
mod vocabulary;
mod wrappers;

use std::ffi::OsString;
use std::io;
use std::path::Path;

use greenlatch_model::command::{Action, Command, Step, program_name};
use greenlatch_model::config::Suite;
use greenlatch_model::run::{Target, Via};
use greenlatch_shell::launchers;

pub use environment::Environment;
pub use supervision::{Supervised, Supervision};
use vocabulary::DETACHING;
pub use vocabulary::vocabulary;
use wrappers::Purpose;

use crate::launch::{self, Launch};
use crate::project::{Plan, SuiteCommand, is_ours};
use crate::{Project, Share};

/// What a command is to us.
pub enum Role<'a> {
    /// It runs tests, or a part of a suite's command, and we know which.
    Tests(Box<Launch<'a>>, Vec<(&'a Suite, Share)>),
    /// It may start test runners, which we must look out for.
    Wrapper(Supervision<'a>),
    /// It is none of our business.
    Other,
}

impl<'a> Project<'a> {
    /// What `words` are, when started in `cwd`.
    pub fn role_of(&self, words: &[OsString], cwd: &Path, environment: &Environment) -> Role<'a> {
        let command = launch::command_of(words, cwd, environment.changes());
        let plan = Plan::of(*self, &command);
        let typed: Vec<_> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let (prefix, inner) = typed.split_at(typed.len() - launchers::innermost(&typed).len());
        let is_behind =
            |names: &[&str]| prefix.iter().any(|word| names.contains(&program_name(word)));
        if !is_ours(self.root, cwd) || is_behind(&DETACHING) || never_ends(&plan) {
            return Role::Other;
        }
        let supervised =
            |purpose| Role::Wrapper(Supervision::new(*self, words, &command.text, purpose));
        // What a shell or `xargs` starts is seen when it does.
        if is_behind(&["xargs"]) || launchers::inline_script(inner, None).is_some() {
            let may_test = !plan.runs.is_empty() || self.wrapper_in(&command).is_some();
            return if may_test { supervised(Purpose::Checks) } else { Role::Other };
        }
        let Some(shares) = self.shares_in(&plan) else { return Role::Other };
        if plan.runs.is_empty() && shares.is_empty() {
            let purpose = command.steps.first().and_then(|step| wrappers::purpose(*self, step));
            return purpose.map_or(Role::Other, supervised);
        }
        shims::mark_used();
        let launch = Launch::planned(self, words, cwd, (command, plan), Via::Witnessed);
        Role::Tests(Box::new(launch), shares)
    }

    /// The suites of which the plan runs a part. `None` if only the line as typed can be compared
    /// with a suite's command, which leaves it to the hook.
    fn shares_in(&self, plan: &Plan) -> Option<Vec<(&'a Suite, Share)>> {
        let calls = plan.calls.iter().map(|(_, call)| call).filter(|call| call.member.is_none());
        let calls: Vec<_> = calls.collect();
        let is_near = |suite: &&Suite| {
            calls.iter().any(|call| call.dir.starts_with(self.root.join(&suite.dir)))
        };
        let mut shares = Vec::new();
        for suite in self.suites.iter().filter(is_near) {
            let definition = SuiteCommand::of(*self, suite);
            if definition.is_dynamic() && plan.runs.iter().any(|own| own.suite == Some(suite)) {
                return None;
            }
            shares.extend(definition.share_of(&calls).map(|share| (suite, share)));
        }
        Some(shares)
    }

    /// The first step that by its name runs tests, though it is no suite's command and no runner.
    pub fn wrapper_in<'c>(&self, command: &'c Command) -> Option<&'c Step> {
        let is_here = |step: &&Step| step.dir.as_ref().is_some_and(|dir| is_ours(self.root, dir));
        let mut steps =
            command.steps.iter().filter(|step| step.action == Action::Unknown).filter(is_here);
        steps.find(|step| wrappers::purpose(*self, step) == Some(Purpose::Tests))
    }
}

/// A watcher never ends, so it is left to the runner's plug-in.
fn never_ends(plan: &Plan) -> bool {
    let mut selections = plan.calls.iter().filter_map(|(_, call)| call.selection.as_ref());
    plan.targets().iter().any(Target::watches) || selections.any(|own| (own.runner.waits)(own))
}

/// Becomes the program, as if we had not been there. Where a system can't, gives its exit status.
pub fn hand_over(words: &[OsString], environment: &Environment) -> io::Result<i32> {
    launch::replace_with(environment.untouched(words))
}

/// Ends this process as one that `signal` has killed.
pub fn die_of(signal: i32) {
    launch::die_of(signal);
}
