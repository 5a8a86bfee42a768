//! Runs that are judged by their exit status alone.

use greenlatch_model::command::Ending;
use greenlatch_model::report::{Counts, EXIT_CODE_FORMAT, Report, RunError};
use greenlatch_model::run::{Scope, Via};
use greenlatch_model::text::one_line;

use super::Execution;
use crate::project::{SuiteCommand, SuiteRun};
use crate::runners::calls::Call;

/// How much of a failed command's output is kept as its message.
const MAX_LINES: usize = 12;
/// How make says that it has run no recipe, as when a folder has the task's name.
const IDLE_MAKE: [&str; 2] = [" is up to date.", ": Nothing to be done for "];

impl Execution<'_> {
    /// The report that an exit status amounts to.
    pub(super) fn report_of_status(&self, planned: &SuiteRun, code: Option<i32>) -> Report {
        let mut report = Report { format: EXIT_CODE_FORMAT.to_owned(), ..Report::default() };
        let text = self.console.text().unwrap_or_default().trim();
        let is_idle = |line: &str| {
            line.starts_with("make") && IDLE_MAKE.iter().any(|sign| line.contains(sign))
        };
        match code {
            None => {}
            Some(0) if !text.is_empty() && text.lines().all(is_idle) => {
                report.unfinished = Some("make ran nothing; is the target `.PHONY`?".to_owned());
            }
            Some(0) => report.counts = Counts { passed: 1, ..Counts::default() },
            Some(124) => report.unfinished = Some("the command timed out".to_owned()),
            Some(126 | 127) => {
                report.unfinished = Some("the command could not be started".to_owned());
            }
            Some(code @ 129..=192) => {
                report.unfinished = Some(format!("the command was ended by signal {}", code - 128));
            }
            Some(code) => {
                let command = planned.suite.map_or(&self.command.text, |suite| &suite.command);
                let lines: Vec<_> = text.lines().collect();
                let end = lines[lines.len().saturating_sub(MAX_LINES)..].join("\n");
                report.errors.push(RunError {
                    name: format!("`{}`, by exit status alone", one_line(command, 80)),
                    message: format!("it ended with status {code}\n{end}").trim_end().to_owned(),
                });
            }
        }
        report
    }

    /// The report for a suite's own command that has printed nothing we can read, if we saw its
    /// true status and it starts no runner that we know.
    pub(super) fn fall_back_on_status(&self, planned: &SuiteRun, read: &Report) -> Option<Report> {
        let suite = planned.suite.filter(|it| it.format.is_none() && it.report.is_none())?;
        let Ending::Exit(code) = self.ending else { return None };
        let says_nothing = read.unreadable && read.format.is_empty();
        let is_seen = self.own_line && matches!(self.via, Via::Witnessed | Via::Run);
        if !is_seen || !(says_nothing || self.project.is_check(suite)) {
            return None;
        }
        let definition = SuiteCommand::of(self.project, suite);
        let is_its_step = |call: &Call| definition.has_step(call);
        let is_its_own = planned.scope == Scope::Full
            || self.plan.calls.iter().all(|(_, call)| is_its_step(call));
        if !is_its_own || !self.project.may_go_by_status(suite) {
            return None;
        }
        Some(match self.project.dropped_status(suite).filter(|_| code == 0) {
            Some(call) => {
                let cause = format!("it prints no results, and drops the exit status of {call}");
                Report { unfinished: Some(cause), ..Report::default() }
            }
            None => self.report_of_status(planned, Some(code)),
        })
    }
}
