//! Tells which of a project's suites a command runs, and how much of each.

mod collection;
mod definition;
#[cfg(test)]
pub(crate) mod fixture;
mod obstacles;
mod picks;
mod plan;
mod sought;
mod started;
#[cfg(test)]
mod tests;
mod unfound;
mod unification;

use std::path::Path;
use std::slice;

use greenlatch_model::affected::AFFECTED_ONLY;
use greenlatch_model::command::{Action, Command, Step, TestCommand};
use greenlatch_model::config::Suite;
use greenlatch_model::report::EXIT_CODE_FORMAT;
use greenlatch_model::run::{Conditions, Scope, Target};

use crate::Project;
use crate::runners::calls::{Call, quoted};
use crate::runners::{Runner, resolve, variables};
pub use definition::Share;
pub(crate) use definition::SuiteCommand;
pub use obstacles::Obstacle;
pub use picks::{Pick, Wanted};
pub(crate) use plan::{Plan, SuiteRun, is_ours};
pub use sought::Sought;
pub use unfound::Unfound;

/// What the arguments of a runner that is at work say of its run.
pub struct Invocation {
    /// What it covers. Empty if they keep it from running any test.
    pub targets: Vec<Target>,
    /// It gives up at a failure.
    pub fail_fast: bool,
    /// A `.only` in a test file narrows it.
    pub honours_focus: bool,
    /// How its flags differ from those of the suite's command.
    pub conditions: Conditions,
}

/// Whether the config has the suite judged by its exit status.
pub(crate) fn is_by_exit_code(suite: &Suite) -> bool {
    suite.format.as_deref() == Some(EXIT_CODE_FORMAT)
}

impl<'a> Project<'a> {
    /// Gives [`Action::Test`] to the steps that run tests. It starts no process.
    ///
    /// Where a suite's command has several steps, the last one holds the target. A step whose
    /// redirection hides nothing that the suite is judged by loses its mark as redirected.
    pub fn mark_tests(&self, command: &mut Command) {
        let plan = Plan::of_typed(*self, command);
        plan.mark(command);
        plan.mark_hidden_statuses(*self, command);
        for step in &mut command.steps {
            if let Some(targets) = self.targets_of_our_run(step) {
                step.action = Action::Test(TestCommand {
                    targets,
                    records_itself: true,
                    hides_status: false,
                });
            }
        }
    }

    /// What a runner, named as in `pytest` or `jest`, does with these arguments in `dir`.
    pub fn invocation(&self, runner: &str, arguments: &[String], dir: &Path) -> Invocation {
        let Some(runner) = Runner::named(runner) else {
            let scope = Scope::Partial("run by an unknown runner".to_owned());
            let targets = vec![Target { suite: None, scope }];
            return Invocation {
                targets,
                fail_fast: true,
                honours_focus: true,
                conditions: Conditions::default(),
            };
        };
        let call = Call::of_runner(runner, arguments, dir);
        let fail_fast = call.selection.as_ref().is_some_and(|own| own.fails_fast());
        let plan = Plan::of_call(*self, call);
        let conditions = plan.runs.first().map(|run| run.conditions.clone()).unwrap_or_default();
        Invocation {
            targets: plan.targets(),
            fail_fast,
            honours_focus: runner.honours_focus,
            conditions,
        }
    }

    /// The suites to which a report of this format can belong.
    pub fn suites_for_format(&self, format: &str) -> Vec<&'a Suite> {
        let can_write = |suite: &&Suite| match suite.format.as_deref() {
            Some(own) if own == format => true,
            Some(EXIT_CODE_FORMAT) => false,
            _ => SuiteCommand::of(*self, suite).may_write(format),
        };
        self.suites.iter().filter(can_write).collect()
    }

    /// Whether the hook can tell a pass from what the suite's own command prints.
    pub fn is_observable(&self, suite: &Suite) -> bool {
        let definition = SuiteCommand::of(*self, suite);
        let shows_result = suite.report.is_some()
            || definition.by_exit_code()
            || definition.calls().all(|call| call.why_silent().is_none());
        shows_result
            && definition.line == suite.command
            && definition.non_incremental(&[]).is_empty()
    }

    /// Whether a suite's own command is not full where this variable is set.
    pub fn minds_variable(&self, variable: &(String, String)) -> bool {
        let targets = |suite, env| Plan::of_suite(*self, suite, env).1.targets();
        let is_the_sessions = variables::of_session(&variable.0).as_ref() == Some(&variable.1);
        !is_the_sessions
            && self
                .suites
                .iter()
                .any(|it| targets(it, slice::from_ref(variable)) != targets(it, &[]))
    }

    /// The targets of a step that is `greenlatch run`.
    fn targets_of_our_run(&self, step: &Step) -> Option<Vec<Target>> {
        let Action::Greenlatch(arguments) = &step.action else { return None };
        let mut words = arguments.iter().map(String::as_str).peekable();
        words.next().filter(|subcommand| *subcommand == "run")?;
        let (mut dir, mut chosen, mut is_limited) = (step.dir.clone(), None, false);
        while let Some(word) = words.next_if(|word| word.starts_with('-')) {
            match word {
                "--" => break,
                "-h" | "--help" | "--list" => return None,
                "--affected" => is_limited = true,
                "-C" => dir = dir.zip(words.next()).map(|(dir, path)| resolve(&dir, path)),
                "--suite" => chosen = words.next(),
                _ => chosen = word.strip_prefix("--suite=").or(chosen),
            }
        }
        let Some(dir) = dir.filter(|dir| dir.starts_with(self.root)) else {
            return Some(vec![Target { suite: None, scope: Scope::Full }]);
        };
        let mut suites =
            self.suites.iter().filter(|own| chosen.is_none_or(|name| name == own.name));
        if is_limited {
            let scope = Scope::Partial(AFFECTED_ONLY.to_owned());
            let target =
                |own: &Suite| Target { suite: Some(own.name.clone()), scope: scope.clone() };
            return Some(suites.map(target).collect());
        }
        if words.peek().is_none() {
            let targets = |suite| Plan::of_suite(*self, suite, &step.env).1.targets();
            return Some(suites.flat_map(targets).collect());
        }
        let mut inner = greenlatch_shell::parse(&quoted(words), &dir);
        for own in &mut inner.steps {
            own.env.splice(..0, step.env.iter().cloned());
            own.dynamic |= step.dynamic;
        }
        Some(Plan::of_request(*self, &inner, chosen.and_then(|_| suites.next())).targets())
    }
}
