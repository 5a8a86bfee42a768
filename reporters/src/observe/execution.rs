//! Puts a command's output, its reports and its exit status together into runs.

use std::borrow::Cow;

use greenlatch_model::command::{Command, Ending, Joint};
use greenlatch_model::report::{Outcome, Report, RunError};
use greenlatch_model::run::{Run, Scope, Via};
use greenlatch_model::text::one_line;

use super::console::{self, Console};
use super::line::{self, PipeFilter};
use crate::Project;
use crate::affected::places_run_whole;
use crate::project::{Plan, SuiteCommand, SuiteRun, is_by_exit_code};
use crate::reports::{self, Since};
use crate::runners::calls::Call;
use crate::runners::selection::Selection;
use crate::runners::{
    Excerpt, Runner, builds, catch2, ctest, gradle, gtest, recipes, resolve, tools,
};
use greenlatch_formats as formats;

/// How make, just and the package managers tell that what they ran has failed.
#[rustfmt::skip]
const FAILURE_NOTICES: &[&str] = &[
    "make: *** ", "]: *** ", "error: Recipe `", "npm error ", "npm ERR! ", " ELIFECYCLE ",
    "ERR_PNPM_RECURSIVE_RUN", "error Command failed", "error: script \"", "ERROR  run failed",
];

/// No second run would mend that.
const UNREADABLE_HINT: &str = "; if it never prints more, the user must give the suite a `report` or a `format` in greenlatch.toml";

/// A command line that has ended, and all that is known of it.
pub struct Execution<'a> {
    pub project: Project<'a>,
    pub command: &'a Command,
    pub plan: &'a Plan<'a>,
    pub via: Via,
    pub console: Console<'a>,
    /// The host left some of the console out.
    pub cut: bool,
    pub ending: Ending,
    /// What tells a new report file from an old one.
    pub since: Since,
    /// The line is a suite's command and nothing else, so its shape is the user's choice.
    pub own_line: bool,
    /// The report that we asked the runner for, already weighed against the console.
    pub machine: Option<Report>,
}

/// What the output says of one run.
struct Found<'t> {
    report: Report,
    /// The part of the console that is the run's, where it is not all of it.
    text: Option<Cow<'t, str>>,
    /// Why the report proves no pass though the run may have been one.
    doubt: Option<String>,
}

impl From<Report> for Found<'_> {
    fn from(report: Report) -> Self {
        Self { report, text: None, doubt: None }
    }
}

impl Found<'_> {
    fn nothing(cause: String) -> Self {
        Self { doubt: Some(cause.clone()), ..Report::unreadable(cause).into() }
    }
}

impl Execution<'_> {
    /// One run for each in the plan.
    pub fn runs(&self) -> Vec<Run> {
        self.plan.runs.iter().map(|planned| self.run(planned)).collect()
    }

    fn run(&self, planned: &SuiteRun) -> Run {
        let (mut report, exit_code, doubt) = self.weigh(planned);
        if doubt.is_none() {
            self.name_failed_step(planned, &mut report, exit_code);
        }
        let selections = || self.plan.calls_of(planned).filter_map(|call| call.selection.as_ref());
        let picks_by_name = selections().any(|own| own.has(&["--test-name-pattern"]));
        if picks_by_name && planned.scope != Scope::Full && exit_code == Some(0) {
            report.unfinished.take_if(|cause| cause.ends_with(formats::FILE_WITHOUT_TESTS));
        }
        let partly_seen = doubt.is_some();
        report.unfinished = doubt.or(report.unfinished);
        let mut target = planned.target();
        let is_all_it_prints = self.own_line && exit_code == Some(0) && target.scope == Scope::Full;
        if let Some(cause) =
            report.unfinished.as_mut().filter(|_| is_all_it_prints && report.unreadable)
        {
            cause.push_str(UNREADABLE_HINT);
        }
        if let Some(sign) = report.narrowed.as_ref().filter(|sign| !explains(planned, sign))
            && !matches!(target.scope, Scope::Partial(_))
        {
            target.scope = Scope::Partial(format!("narrowed ({})", one_line(sign, 120)));
        }
        if let Some(cause) = self.lacks_build(planned, &report.format) {
            target.scope = Scope::Partial(cause);
        }
        let shown_by = Runner::of_console(&report.format);
        // What we can't see into may stop at a failure, and so does `a && b`.
        let is_plain = planned.calls.len() == 1 && selections().count() == 1;
        let mut runners = selections().map(|own| own.runner).chain(shown_by);
        Run {
            target,
            command: self.command.text.clone(),
            via: self.via,
            exit_code,
            fail_fast: !is_plain || selections().any(Selection::fails_fast),
            honours_focus: runners.any(|runner| runner.honours_focus),
            partly_seen,
            conditions: planned.conditions.clone(),
            places: places_run_whole(self.project, (self.command, self.plan, planned), &report),
            trace: None,
            report,
        }
    }

    /// The run's report, its exit status, and why it proves no pass.
    fn weigh(&self, planned: &SuiteRun) -> (Report, Option<i32>, Option<String>) {
        if let Some(cause) = line::changes_code(self.command).filter(|_| !self.own_line) {
            return (Report::default(), None, Some(cause));
        }
        if planned.suite.is_some_and(is_by_exit_code) {
            let code = self.exit_code(planned, false);
            let hidden = || "the command hides the exit status that this suite is judged by".into();
            let doubt = self.stopped().or_else(|| code.is_none().then(hidden));
            return (self.report_of_status(planned, code.filter(|_| doubt.is_none())), code, doubt);
        }
        if let Some(cause) = self.idleness(planned) {
            let report = Report { unfinished: Some(cause), ..Report::default() };
            return (report, self.exit_code(planned, false), None);
        }
        let files = self.report_files(planned);
        let from_files = files.is_some();
        let mut found = files.map_or_else(|| self.printed(planned), Found::from);
        if let Some(report) = self.fall_back_on_status(planned, &found.report) {
            return (report, self.exit_code(planned, true), None);
        }
        let code = self.exit_code(planned, !found.report.unreadable);
        let is_silent = |call: &Call| call.runner().is_some_and(|own| own.output.passes_silently);
        if found.report.unreadable
            && code == Some(0)
            && self.plan.calls_of(planned).all(is_silent)
            && !planned.calls.is_empty()
        {
            found = Report { counts_packages: true, ..self.report_of_status(planned, code) }.into();
        }
        let replay = from_files.then(|| self.replay(planned)).flatten();
        replay.iter().for_each(|cause| found.report.mark_replayed(cause.clone()));
        let mut doubt = self.stopped().or(replay);
        let selections = self.plan.calls_of(planned).filter_map(|call| call.selection.as_ref());
        if found.report.unreadable
            && selections.into_iter().any(|own| !(own.runner.is_certain)(own))
        {
            doubt = doubt.or(found.report.unfinished.clone());
        }
        if code != Some(0)
            && !from_files
            && self.may_be_anothers_error(planned, &found.report, code)
        {
            found.report.errors.clear();
            doubt = doubt.or(Some("the error in the output may be another command's".to_owned()));
        }
        if !self.own_line || code.is_none() {
            let foreign = (!from_files).then(|| line::foreign_text(self.project, self.command));
            let hidden = line::hides_run(self.command);
            if foreign.as_ref().is_some_and(Option::is_some)
                && (code == Some(0) || hidden.is_some())
            {
                found.report = Report::default();
            }
            let is_silent = found.report.counts.passed == 0 && code.is_none_or(|code| code == 0);
            let mute = self.plan.calls_of(planned).find_map(Call::why_silent).filter(|_| is_silent);
            doubt = doubt
                .or(hidden)
                .or(mute.map(String::from))
                .or_else(|| self.gap(planned, &found, code, from_files));
            let needs_cross_check = |call: &Call| {
                let own = call
                    .selection
                    .as_ref()
                    .filter(|_| !self.own_line && found.report.format == "junit");
                own.is_some_and(|own| (own.runner.cross_check)(own, self.project.root).is_some())
            };
            let unchecked = self.plan.calls_of(planned).any(needs_cross_check);
            let unchecked =
                unchecked.then(|| "that report does not show a hook that fails".to_owned());
            doubt = doubt.or(foreign.flatten()).or(unchecked);
        }
        (found.report, code, doubt.or(found.doubt))
    }

    /// Why the run may be of an old binary, where we can't tell how the suite's is built.
    fn lacks_build(&self, planned: &SuiteRun, format: &str) -> Option<String> {
        let is_compiled = [&ctest::RUNNER, &gtest::RUNNER, &catch2::RUNNER].map(|own| own.name);
        let suite = planned.suite.filter(|_| is_compiled.contains(&format))?;
        let shown = builds::unbuilt(SuiteCommand::of(self.project, suite).calls())?.shown();
        Some(format!(
            "run with no build before {shown}; the user must add it to the suite's command"
        ))
    }

    /// A failure before any test began, or after all had passed, is that of another step.
    fn name_failed_step(&self, planned: &SuiteRun, report: &mut Report, code: Option<i32>) {
        const MAX_LINES: usize = 12;
        let Some(code @ 1..=125) = code.filter(|_| planned.suite.is_some()) else { return };
        let [before, after] = self.plan.steps_around(planned);
        let steps = match report.outcome(Some(0)) {
            _ if report.format.is_empty() => before,
            Outcome::Passed => after,
            _ => Vec::new(),
        };
        let mut names: Vec<_> = steps.iter().map(|call| call.shown()).collect();
        if names.is_empty() && report.format.is_empty() {
            names.extend(self.recipe_with_checks(planned));
        }
        if names.is_empty() {
            return;
        }
        let lines: Vec<_> = self.console.text().unwrap_or_default().trim_end().lines().collect();
        let end = lines[lines.len().saturating_sub(MAX_LINES)..].join("\n");
        report.errors.push(RunError::of_step(&names.join(" or "), code, &end));
        (report.unfinished, report.unreadable) = (None, false);
    }

    /// The suite's task of make or the like, if it has steps that check. Its status is that of any.
    fn recipe_with_checks(&self, planned: &SuiteRun) -> Option<String> {
        let suite = planned.suite.filter(|_| planned.scope == Scope::Full)?;
        let task = self.plan.calls_of(planned).find(|it| recipes::scripts_of(it).is_some())?;
        let calls = self.project.calls_started_by(suite);
        calls.iter().any(|it| tools::only_checks(&it.words)).then(|| task.shown())
    }

    /// A linter or a build in the same line prints errors in the words of the runner's own.
    fn may_be_anothers_error(
        &self,
        planned: &SuiteRun,
        report: &Report,
        code: Option<i32>,
    ) -> bool {
        let steps = self.command.steps.iter().enumerate();
        let mut others =
            steps.filter(|(at, step)| !planned.steps.contains(at) && line::may_report_errors(step));
        // A status that is not 0 is the runner's, unless an earlier step kept it from starting.
        let may_be_its =
            |at: usize| code.is_none() || (at < *planned.steps.start() && report.counts.ran() == 0);
        !self.own_line
            && report.counts.failed == 0
            && !report.errors.is_empty()
            && others.any(|(at, _)| may_be_its(at))
    }

    fn stopped(&self) -> Option<String> {
        let cause = match self.ending {
            Ending::Exit(_) | Ending::Unknown | Ending::NoFailureShown => return None,
            Ending::Background => "it runs on in the background",
            Ending::TimedOut => "it timed out",
            Ending::Interrupted => "it was interrupted",
        };
        Some(cause.to_owned())
    }

    fn exit_code(&self, planned: &SuiteRun, showed: bool) -> Option<i32> {
        let code = match self.ending {
            Ending::Exit(code) if self.own_line => code,
            ending => line::exit_code(self.command, &planned.steps, ending, showed)?,
        };
        // A failure of one step may be that of another suite in the same script or workspace.
        let is_shared =
            |other: &SuiteRun| other.steps == planned.steps && other.calls != planned.calls;
        let in_package = self
            .plan
            .calls_of(planned)
            .any(|call| call.member.as_ref().is_some_and(|own| !own.alone));
        let whole = self.plan.calls_of(planned).any(|call| call.fans_out.is_some());
        (code == 0 || whole || !(in_package || self.plan.runs.iter().any(is_shared)))
            .then_some(code)
    }

    /// Why no test ran, whatever the output claims.
    fn idleness(&self, planned: &SuiteRun) -> Option<String> {
        let mut calls = self.plan.calls_of(planned);
        // A run of no suite counts for nothing, and a suite's own command is the user's choice.
        let is_declared = planned.suite.is_none() || planned.scope == Scope::Full;
        if calls.clone().any(Call::may_run_tests) || (planned.calls.is_empty() && is_declared) {
            return None;
        }
        let only_prints = |call: &Call| {
            (call.depth > 0 || !is_declared)
                && (tools::is_echo(&call.words) || tools::is_silent(&call.words))
        };
        let flag = calls.clone().find_map(Call::idle_flag);
        flag.map(|flag| format!("{flag} keeps the tests from running"))
            .or_else(|| calls.all(only_prints).then(|| "the command runs no tests".into()))
    }

    /// What the files that the suite's `report` names say, unless the console serves as well.
    fn report_files(&self, planned: &SuiteRun) -> Option<Report> {
        let suite = planned.suite.filter(|_| self.machine.is_none())?;
        let (glob, dir) = (suite.report.as_deref()?, resolve(self.project.root, &suite.dir));
        let fresh = reports::read_fresh(&dir, glob, &self.since, suite.format.as_deref());
        let has_console =
            |call: &Call| call.runner().is_some_and(|own| !own.output.console.is_empty());
        fresh.or_else(|| {
            let cause = format!("the run wrote no new report that matches `{glob}`");
            (!self.plan.calls_of(planned).any(has_console)).then(|| Report::unreadable(cause))
        })
    }

    /// Why some of the suite's reports are an earlier run's, whatever their times.
    fn replay(&self, planned: &SuiteRun) -> Option<String> {
        let suite = planned.suite?;
        let (glob, dir) = (suite.report.as_deref()?, resolve(self.project.root, &suite.dir));
        let files = || reports::listing(&dir, glob).into_iter().map(|(path, _)| path).collect();
        gradle::replay(self.console.text().ok()?, &dir, files)
    }

    /// What the console says of the run.
    fn printed(&self, planned: &SuiteRun) -> Found<'_> {
        if let Some(report) = &self.machine {
            return report.clone().into();
        }
        self.divide(planned).unwrap_or_else(Found::nothing)
    }

    fn divide(&self, planned: &SuiteRun) -> Result<Found<'_>, String> {
        let tests = |id: &usize| self.plan.calls[*id].1.may_run_tests();
        let own: Vec<_> = planned.calls.iter().copied().filter(tests).collect();
        let calls: Vec<_> = own.iter().map(|id| &self.plan.calls[*id].1).collect();
        if let Some(member) = calls.first().and_then(|call| call.member.as_ref()) {
            let section = console::section_of(member, self.console.text()?)
                .ok_or_else(|| format!("the output shows no run in {}", member.folder))?;
            let report = console::report_of_section(&section);
            let doubt = section.replay();
            return Ok(Found { report, text: Some(section.text.into()), doubt });
        }
        if let [Call { fans_out: Some(script), .. }] = calls.as_slice() {
            return Ok(console::report_of_workspace(self.console.text()?, script).into());
        }
        let mut all: Vec<_> =
            self.plan.runs.iter().flat_map(|planned| planned.calls.clone()).collect();
        all.retain(tests);
        all.sort_unstable();
        all.dedup();
        let is_piped = self.command.steps.get(planned.steps.end() + 1).map(|next| next.joint)
            == Some(Joint::Pipe);
        if let ([call], [_], true) = (calls.as_slice(), all.as_slice(), is_piped)
            && let Some(runner) = call.runner().filter(|runner| runner.output.is_split)
            && let Some(text) = console::without_late_start(runner, self.console.text()?)
        {
            return Ok(console::report_by(runner, &text).into());
        }
        let is_opaque = |id: &usize| self.plan.calls[*id].1.selection.is_none();
        if all == own && (own.len() <= 1 || own.iter().any(is_opaque)) {
            let format = planned.suite.and_then(|suite| suite.format.as_deref());
            let read = calls.iter().find_map(|call| call.runner()?.output.read);
            let own =
                read.filter(|_| calls.len() == 1).and_then(|read| read(self.console.text().ok()?));
            return Ok(own.unwrap_or_else(|| self.console.report_of_any(format)).into());
        }
        // After `a && b` has failed at `a`, there is no part for `b`.
        let part = |id: &usize| self.part_of(*id, &all).unwrap_or_else(Found::nothing);
        let mut parts: Vec<_> = own.iter().map(part).collect();
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        let doubt = parts.iter().find_map(|part| part.doubt.clone());
        let named = calls.iter().zip(parts).map(|(call, part)| (call.words.join(" "), part.report));
        Ok(Found { report: formats::merge(named.collect()), text: None, doubt })
    }

    /// What the console says of one call among `all`.
    fn part_of(&self, id: usize, all: &[usize]) -> Result<Found<'_>, String> {
        const MIXED: &str = "the output of the test commands in this line can't be told apart";
        let runner_of = |id: &usize| self.plan.calls[*id].1.runner();
        let runner = runner_of(&id).filter(|_| all.iter().all(|id| runner_of(id).is_some()));
        let runner = runner.ok_or(MIXED)?;
        let is_alike = |id: &&usize| {
            runner_of(id).is_some_and(|other| other.output.console == runner.output.console)
        };
        let alike: Vec<_> = all.iter().filter(is_alike).collect();
        let text = self.console.text()?;
        let runs = if alike.len() == 1 { vec![text] } else { console::runs_in(runner, text) };
        let position = alike.iter().position(|other| **other == id);
        let text = *position.and_then(|at| runs.get(at)).ok_or(MIXED)?;
        let doubt = (runs.len() != alike.len()).then(|| MIXED.to_owned());
        Ok(Found { report: console::report_by(runner, text), text: Some(text.into()), doubt })
    }

    /// What is missing from the output for it to prove a pass.
    fn gap(
        &self,
        planned: &SuiteRun,
        found: &Found,
        code: Option<i32>,
        from_files: bool,
    ) -> Option<String> {
        let pipe_filter = match line::pipe_filter(self.command, *planned.steps.end()) {
            // Hosts trim blank lines at both ends.
            PipeFilter::Head(room) => match self.console.text() {
                Ok(text) if text.lines().count() + 4 < room => PipeFilter::Whole,
                _ => PipeFilter::Filtered("`head`".to_owned()),
            },
            pipe_filter => pipe_filter,
        };
        let drops_stderr = self
            .command
            .steps
            .get(planned.steps.clone())?
            .iter()
            .any(|step| step.stderr_redirected);
        match &pipe_filter {
            _ if from_files && code.is_some() => return None,
            PipeFilter::Filtered(filter) => return Some(format!("{filter} filters the output")),
            _ if self.cut => return Some("the output was cut off".to_owned()),
            _ if drops_stderr && (code.is_none() || found.report.unreadable) => {
                return Some("its standard error is redirected away".to_owned());
            }
            PipeFilter::Whole if code.is_some() => return None,
            _ => {}
        }
        let whole = match self.console.text() {
            Ok(text) => text,
            Err(cause) => return Some(cause),
        };
        let calls: Vec<_> =
            self.plan.calls_of(planned).filter(|call| call.may_run_tests()).collect();
        let mut runners: Vec<_> = calls.iter().filter_map(|call| call.runner()).collect();
        runners.extend(Runner::of_console(&found.report.format).filter(|_| runners.is_empty()));
        let is_cut = pipe_filter != PipeFilter::Whole;
        let sums_up = runners.iter().all(|runner| runner.output.sums_up);
        let is_one_run = matches!(calls.as_slice(), [only] if announces_failure(only));
        if is_cut && !(sums_up && is_one_run) && !is_uncut(&pipe_filter, whole, &runners) {
            return Some("`tail` shows only the last part of the run".to_owned());
        }
        let is_untold = matches!(self.ending, Ending::Unknown | Ending::NoFailureShown);
        if !sums_up && self.command.text.contains("timeout ") && !is_untold {
            return Some("the exit status is hidden, and `timeout` may have ended the run".into());
        }
        let [_, after] = self.plan.steps_around(planned);
        if let Some(step) = after.first().filter(|_| code.is_none()) {
            return Some(format!(
                "the exit status is hidden, and {} may have failed",
                step.shown()
            ));
        }
        let text = found.text.as_deref().unwrap_or(whole);
        let mut selections = calls.iter().filter_map(|call| call.selection.as_ref());
        let with_coverage = selections.any(Selection::measures_coverage);
        let seen = Excerpt { text, cut: is_cut, with_coverage, report: &found.report };
        let is_wrapped = calls.iter().any(|call| call.selection.is_none() || call.depth > 0);
        let failed = is_wrapped && FAILURE_NOTICES.iter().any(|notice| text.contains(notice));
        let doubt = runners.iter().find_map(|runner| (runner.output.doubt)(&seen));
        let doubt = doubt
            .or(failed.then_some("the command that ran the tests says that it failed"))
            .or((from_files && runners.is_empty()).then_some("report files alone prove no pass"))
            .or(found.report.unreadable.then_some("the output shows no test results"));
        let doubt = doubt.map(|cause| format!("the exit status is not known, and {cause}"));
        doubt.or_else(|| found.report.unfinished.clone().filter(|_| is_cut))
    }
}

/// A script may go on after a failure, and leave a clean summary at its end.
fn announces_failure(call: &Call) -> bool {
    call.selection.is_some() || matches!(call.program(), "make" | "just")
}

/// Whether `tail` evidently had room for all of it. Hosts trim blank lines at both ends.
fn is_uncut(pipe_filter: &PipeFilter, text: &str, runners: &[&Runner]) -> bool {
    let has_room =
        matches!(pipe_filter, PipeFilter::Tail(Some(room)) if text.lines().count() + 2 < *room);
    has_room && !runners.is_empty() && runners.iter().all(|runner| runner.output.shows_start(text))
}

/// A `.only` is never the suite's own doing.
fn explains(planned: &SuiteRun, sign: &str) -> bool {
    planned.expects_filter && ![".only", "focus"].iter().any(|word| sign.contains(word))
}
