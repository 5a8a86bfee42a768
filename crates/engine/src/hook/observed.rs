//! A shell line that has returned. Its test runs that the witness missed are recorded from what the
//! host shows of them, and the agent is told at once of any that does not count.

use anyhow::Result;
use greenlatch_evidence::ledger::{Start, Timing, unnamed_suite};
use greenlatch_model::command::{Action, Command, CommandOutput, Ending, Joint, Step};
use greenlatch_model::config::Suite;
use greenlatch_model::event::Decision;
use greenlatch_model::report::Outcome;
use greenlatch_model::run::{Run, Scope};
use greenlatch_model::text;
use greenlatch_model::verdict::Verdict;
use greenlatch_reporters::observe;

use super::call::{merge, notice};
use super::handler::Handler;
use super::pending::Pending;
use super::prelude;
use crate::attempts::{self, Attempt, Cause, Entry};
use crate::reads::Reading;
use crate::workspace::Workspace;
use crate::{recording, witness};

/// A run that does not count.
struct Uncounted {
    suite: Suite,
    cause: Cause,
    /// The rest of the line is to blame, so the suite's command would count by itself.
    is_about_the_line: bool,
}

pub fn record(
    handler: &Handler<'_>,
    command: &Command,
    output: &CommandOutput,
    pending: &Pending,
) -> Decision {
    let workspace = &handler.workspace;
    greenlatch_evidence::secrets::learn(&command.text);
    let attempts = pending.began.map_or(Vec::new(), |began| attempts::since(workspace, began));
    let wrapper = workspace.project().wrapper_in(command);
    let goes_on = matches!(output.ending, Ending::Background | Ending::TimedOut)
        || command.tests().map(|(step, _)| step).chain(wrapper).any(|step| step.background);
    if goes_on && attempts.is_empty() && prelude::is_in_place(handler) {
        tracing::debug!("still going; left to the witness");
        return Decision::default();
    }
    let (mut decision, mut uncounted) = (Decision::default(), untold(workspace, &attempts));
    if command.tests().any(|(_, test)| !test.records_itself) {
        let observation = Observation::new(handler, command, output, pending);
        let runs = observe::read(&workspace.project(), command, output, observation.start.time);
        let is_of_many = runs.len() > 1;
        let is_about_the_line = observe::obstacle(command).is_some()
            || !is_alone(command)
            || handler.call.shell_dir.is_none();
        // The line broke off before its tests: the witness saw none start, and none shows.
        let has_broken_off = attempts.is_empty()
            && matches!(output.ending, Ending::Exit(1..=127))
            && command.tests().all(|(step, _)| step.joint == Joint::And)
            && prelude::is_in_place(handler);
        let was_not_reached = |run: &Run| {
            has_broken_off
                && run.exit_code.is_none()
                && run.report.counts.ran() == 0
                && run.report.errors.is_empty()
        };
        for mut run in runs.into_iter().filter(|run| !was_not_reached(run)) {
            let suite = workspace.suite_or_unnamed(run.target.suite.as_deref());
            let is_known = is_on_record(&attempts, &suite, &run);
            let entered = if is_known { Ok(None) } else { observation.enter(&suite, &mut run) };
            tracing::debug!(?run.target, is_known, uncounted = ?entered, "observed");
            let is_about_the_line = is_about_the_line || !workspace.suites().contains(&suite);
            match entered {
                Ok(cause) => {
                    uncounted.extend(cause.map(|cause| Uncounted {
                        suite,
                        cause,
                        is_about_the_line,
                    }));
                }
                Err(fault) => {
                    merge(&mut decision, notice(&format!("a test run was not recorded: {fault:#}")))
                }
            }
        }
        // A workspace command replays or skips the packages that have not changed.
        uncounted
            .retain(|run| !is_of_many || workspace.verdict(&run.suite).verdict != Verdict::Green);
    } else if attempts.is_empty()
        && let Some(step) = wrapper
    {
        let cause = witness::unexplained(&step.words.join(" "));
        uncounted.push(Uncounted { suite: unnamed_suite(), cause, is_about_the_line: false });
    }
    for run in uncounted {
        merge(&mut decision, tell(workspace, &run, output.ending));
    }
    decision
}

/// Whether the line is its test commands and nothing else.
fn is_alone(command: &Command) -> bool {
    command.steps.iter().filter(|step| step.program() != "cd").count() == command.tests().count()
}

/// What the witness could not count, unless a later run of that suite made up for it.
fn untold(workspace: &Workspace, attempts: &[Entry]) -> Vec<Uncounted> {
    let suites = workspace.known_suites().iter().cloned().chain([unnamed_suite()]);
    let last_cause =
        |suite: Suite| match &attempts.iter().rfind(|entry| entry.is_of(&suite))?.attempt {
            Attempt::Uncounted(cause) => {
                Some(Uncounted { cause: cause.clone(), suite, is_about_the_line: false })
            }
            _ => None,
        };
    suites.filter_map(last_cause).collect()
}

/// One run is recorded once. But the witness may have seen only some of the line's runs: a failure
/// that it knows nothing of is not dropped, and neither is a suite of which it saw just a part.
fn is_on_record(attempts: &[Entry], suite: &Suite, run: &Run) -> bool {
    let own: Vec<_> = attempts.iter().filter(|it| it.is_of(suite)).map(|it| &it.attempt).collect();
    let is_witnessed = |attempt: &&Attempt| **attempt != Attempt::Part;
    let has_passed = run.report.outcome(run.exit_code) == Outcome::Passed
        && !run.partly_seen
        && run.target.scope == Scope::Full;
    match own.iter().any(is_witnessed) {
        true => run.report.counts.failed == 0 || own.iter().any(|it| **it != Attempt::Recorded),
        false => own.contains(&&Attempt::Part) && !has_passed && run.report.counts.failed == 0,
    }
}

struct Observation<'a> {
    workspace: &'a Workspace,
    start: Start,
    saw_start: bool,
    /// No other program of the line has opened the project's files.
    is_only_tests: bool,
    /// Why the line proves nothing, whatever it prints.
    obstacle: Option<String>,
}

impl<'a> Observation<'a> {
    fn new(
        handler: &'a Handler<'_>,
        command: &Command,
        output: &CommandOutput,
        pending: &Pending,
    ) -> Self {
        let workspace = &handler.workspace;
        let seen = pending.start_in(workspace).cloned();
        let obstacle = match output.ending {
            Ending::Background => {
                Some("it runs in the background, where its end is not seen".to_owned())
            }
            _ if handler.call.shell_dir.is_none() => {
                Some("it is not known in which folder the shell is".to_owned())
            }
            _ => observe::obstacle(command),
        };
        let now = || workspace.checkout.start(workspace.suites(), &workspace.tree());
        let opens_none = |step: &Step| {
            matches!(step.action, Action::Test(_))
                || step.joint == Joint::Pipe
                || step.program() == "cd"
        };
        let (saw_start, is_only_tests) = (seen.is_some(), command.steps.iter().all(opens_none));
        Self { workspace, saw_start, is_only_tests, start: seen.unwrap_or_else(now), obstacle }
    }

    /// Returns why the run does not count, if the agent should hear of that.
    fn enter(&self, suite: &Suite, run: &mut Run) -> Result<Option<Cause>> {
        let (workspace, timing) = (self.workspace, Timing::Watched(self.start.clone()));
        let has_failed = run.report.outcome(run.exit_code) == Outcome::Failed;
        if let Some(obstacle) = &self.obstacle {
            // Such a failure is held against no content, yet it is a red that was seen.
            if has_failed
                && !workspace.checkout.overtaken_by(suite, &timing, &workspace.tree()).is_empty()
            {
                recording::record(workspace, run, &timing)?;
                return Ok(None);
            }
            return Ok(Some(Cause::other(obstacle)));
        }
        if !self.saw_start && !has_failed {
            // A hook that is registered twice hears of each run twice.
            let is_needed = workspace.verdict(suite).verdict != Verdict::Green;
            return Ok(is_needed.then(|| Cause::other("its start was not seen")));
        }
        let targets = std::slice::from_ref(&run.target);
        let reading = Reading::since(workspace, targets, self.start.time, self.is_only_tests);
        reading.into_iter().for_each(Reading::end);
        let (_, recorded) = recording::record(workspace, run, &timing)?;
        let cause = recording::why_uncounted(workspace, suite, run, &recorded);
        if cause.is_none() && attempts::is_redirected(workspace, suite) {
            attempts::redirect(workspace, suite, false);
        }
        Ok(cause)
    }
}

/// The command that has just been of no use is never asked for again, here or at the stop.
fn tell(workspace: &Workspace, run: &Uncounted, ending: Ending) -> Decision {
    let told = |cause: &str, advice: &str| {
        let context = format!("greenlatch: this test run does not count: {cause}. {advice}");
        Decision { context: Some(text::one_line(&context, 1200)), ..Decision::default() }
    };
    let cause = match &run.cause {
        Cause::NothingRan => {
            return told(
                "no test passed in it",
                "See that it finds tests, and does not skip them all.",
            );
        }
        Cause::OtherCode(other) => return told(&other.to_string(), "Then run the tests again."),
        Cause::NotReady(cause) => {
            return told(cause, "Start what the tests need, then run them again.");
        }
        Cause::GaveUp(status) => {
            return told(
                &format!("it ended with status {status} and showed no test's result"),
                "Mend what it printed. If the suite's command can't work on this machine, tell the user, who can change it in greenlatch.toml.",
            );
        }
        Cause::Other(cause) => cause,
    };
    let (own_run, known) = (workspace.own_run(), workspace.known_suites());
    let suite = match known {
        [only] => Some(only),
        _ => known.iter().find(|own| **own == run.suite),
    };
    let through_us = match (suite, known.len()) {
        (_, 0) => "greenlatch run -- <the test command>".to_owned(),
        (Some(suite), 2..) => {
            format!("{own_run} --suite {}", shlex::try_quote(&suite.name).unwrap_or_default())
        }
        _ => own_run,
    };
    let advice = match (ending, suite) {
        (Ending::Background | Ending::TimedOut, _) => {
            format!("Run `{through_us}` in the background; it records itself.")
        }
        (_, Some(suite)) if run.is_about_the_line && !workspace.needs_own_run(suite) => {
            format!(
                "`{}` counts when run by itself, and so does `{through_us}`.",
                workspace.command_of(suite)
            )
        }
        _ => {
            let concerned = suite.map_or(known, std::slice::from_ref);
            concerned.iter().for_each(|own| attempts::redirect(workspace, own, true));
            format!("`{through_us}` counts.")
        }
    };
    told(cause, &advice)
}
