//! Commits and pushes need green.

use std::collections::BTreeSet;

use greenlatch_model::command::{Action, Command, Commit};
use greenlatch_model::config::{Level, StopNeeds, Suite};
use greenlatch_model::run::Scope;
use greenlatch_model::verdict::{SuiteVerdict, Verdict};
use greenlatch_model::{globs, text};

use crate::Facts;
use crate::completion::{self, Standing, has_line, not_verified};
use crate::ruling::{Finding, Ruling};
use crate::session::Session;

pub(crate) fn check(
    command: &Command,
    facts: &dyn Facts,
    session: &mut Session,
    ruling: &mut Ruling,
) {
    let level = facts.config().rules.commit;
    if level == Level::Off {
        return;
    }
    let mut commits = false;
    for (at, step) in command.steps.iter().enumerate() {
        let (commit, no_verify) = match &step.action {
            Action::Commit(commit) => (Some(commit), commit.no_verify),
            Action::Publish { no_verify } => (None, *no_verify),
            _ => continue,
        };
        if !facts.runs_here(step) {
            continue;
        }
        if no_verify {
            let finding =
                Finding::new("commit", level, "`--no-verify` skips the project's own checks.");
            ruling
                .find(finding.advice("Run the command without it, and fix what the checks find."));
        }
        commits |= commit.is_some();
        let mut changed = if commits { facts.uncommitted().clone() } else { BTreeSet::new() };
        changed.extend(
            command.steps[..at]
                .iter()
                .filter(|_| commits)
                .flat_map(|step| facts.inputs_written(step)),
        );
        if commit.is_none() {
            changed.extend(facts.unpublished());
        }
        changed.retain(|path| !facts.kinds().is_inert(path));
        Attempt { command, at, commit, facts }.judge(&changed, session, ruling);
    }
}

/// One commit, or with no `commit` one push.
struct Attempt<'a> {
    command: &'a Command,
    at: usize,
    commit: Option<&'a Commit>,
    facts: &'a dyn Facts,
}

impl Attempt<'_> {
    fn judge(&self, changed: &BTreeSet<String>, session: &mut Session, ruling: &mut Ruling) {
        let (facts, rule) = (self.facts, ("commit", self.facts.config().rules.commit));
        let (mut unmet, mut old) = (Vec::new(), Vec::new());
        for suite in facts.suites() {
            let inputs: Vec<_> =
                changed.iter().filter(|path| suite.depends_on(path)).cloned().collect();
            if inputs.is_empty() || self.is_guarded(suite) {
                continue;
            }
            let needs = if self.commit.is_some() { suite.stop_needs } else { StopNeeds::Full };
            let mut verdict = facts.verdict(suite);
            let standing = if self.writes_between(0, suite) {
                let reason = "this very command changes the code first";
                verdict = SuiteVerdict::new(&suite.name, Verdict::Stale, reason, verdict.next);
                if facts.has_tests(suite) { Standing::Unmet } else { Standing::NoTests }
            } else {
                completion::assess(facts, suite, &verdict, needs)
            };
            match standing {
                Standing::Met | Standing::NoTests => {}
                Standing::Excused(why) => ruling.notice(format!("{why}.")),
                Standing::OldFailures => old.push(completion::old_failures(facts, rule, &verdict)),
                Standing::Unmet => unmet.push(completion::unmet(facts, rule, &verdict, &inputs)),
            }
        }
        let summaries =
            |findings: &[Finding]| findings.iter().map(Finding::summary).collect::<Vec<_>>();
        if !old.is_empty() && std::mem::replace(&mut session.old_failures_refused, true) {
            ruling
                .notices
                .push(not_verified(&summaries(&std::mem::take(&mut old)), "old failures"));
        }
        old.into_iter().for_each(|finding| ruling.find(finding));
        if unmet.is_empty() {
            self.warn_of_left_out(changed, ruling);
        } else if session.commit_refused && self.admits_it() {
            ruling.notices.push(not_verified(&summaries(&unmet), "the commit says so"));
        } else {
            session.commit_refused = true;
            let way_out = match self.commit {
                Some(_) => {
                    "If you can't, add a line that starts `UNVERIFIED:` to the commit message and say why."
                }
                None => "If you can't, don't push: tell the user why.",
            };
            for finding in unmet
                .into_iter()
                .filter(|new| ruling.findings.iter().all(|old| old.heading != new.heading))
                .collect::<Vec<_>>()
            {
                let advice = format!("{} {way_out}", finding.advice);
                ruling.find(finding.advice(advice));
            }
        }
    }

    /// Whether the line goes on only after a full pass of the suite.
    fn is_guarded(&self, suite: &Suite) -> bool {
        self.command.steps[..self.at].iter().enumerate().any(|(earlier, step)| {
            let Action::Test(test) = &step.action else { return false };
            let mut targets =
                test.targets.iter().filter(|target| target.suite.as_ref() == Some(&suite.name));
            let is_open_ended = self.command.steps[earlier..self.at]
                .iter()
                .any(|step| step.action == Action::Rewrite);
            targets.any(|target| target.scope == Scope::Full)
                && self.command.guards(earlier, self.at)
                && !is_open_ended
                && !self.writes_between(earlier + 1, suite)
        })
    }

    /// Whether a step from `first` on evidently writes the suite's code before this one.
    fn writes_between(&self, first: usize, suite: &Suite) -> bool {
        let mut written = self.command.steps[first..self.at]
            .iter()
            .flat_map(|step| self.facts.inputs_written(step));
        written.any(|path| suite.depends_on(&path) && !self.facts.kinds().is_product(&path, false))
    }

    fn admits_it(&self) -> bool {
        self.commit.is_some_and(|commit| {
            let from_file = commit.message_file.as_ref().and_then(|file| self.facts.text_of(file));
            has_line(&commit.message, "UNVERIFIED:")
                || from_file.is_some_and(|text| has_line(&text, "UNVERIFIED:"))
        })
    }

    fn warn_of_left_out(&self, tested: &BTreeSet<String>, ruling: &mut Ruling) {
        let Some(commit) = self.commit.filter(|_| !tested.is_empty()) else { return };
        let covers = |paths: &[std::path::PathBuf], path: &str| {
            let is_in = |given: String| {
                globs::is_within(path, &given) || globs::Globs::new(&[given]).matches(path)
            };
            paths.iter().filter_map(|given| self.facts.relative(given)).any(is_in)
        };
        let is_added = |path: &str| {
            let adds = |action: &Action| matches!(action, Action::Stage(paths) if paths.is_empty() || covers(paths, path));
            self.command.steps[..self.at].iter().any(|step| adds(&step.action))
        };
        let mut left_out: Vec<_> = if commit.paths.is_empty() {
            let unstaged = self.facts.unstaged().into_iter();
            unstaged
                .filter(|(path, tracked)| !(is_added(path) || commit.all && *tracked))
                .map(|(path, _)| path)
                .collect()
        } else {
            tested.iter().filter(|path| !covers(&commit.paths, path)).cloned().collect()
        };
        left_out
            .retain(|path| tested.contains(path) && !self.facts.kinds().is_product(path, false));
        if !left_out.is_empty() {
            let cause = format!(
                "this commit leaves out changes that the tests ran with: {}.",
                text::list(&left_out, 5)
            );
            ruling.find(
                Finding::new("commit", Level::Warn, cause)
                    .advice("Add them if it needs them to pass."),
            );
        }
    }
}
