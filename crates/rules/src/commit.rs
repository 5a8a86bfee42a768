//! Commits and pushes need green.

use std::collections::BTreeSet;

use greenlatch_model::command::{Action, Command, Commit, Step};
use greenlatch_model::config::{Level, StopNeeds, Suite};
use greenlatch_model::rule::RuleId;
use greenlatch_model::run::Scope;
use greenlatch_model::verdict::{SuiteVerdict, Verdict};
use greenlatch_model::{RelPath, globs, text};

use crate::Facts;
use crate::completion::{self, Assessment, has_line};
use crate::response::{Bypass, Notice};
use crate::ruling::{Finding, Ruling, summaries};
use crate::session::Session;

pub(crate) fn check(command: &Command, facts: &Facts, session: &mut Session, ruling: &mut Ruling) {
    let level = facts.config.rules.commit;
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
            let finding = Finding::new(
                RuleId::Commit,
                level,
                "`--no-verify` skips the project's own checks.",
            );
            ruling
                .find(finding.advice("Run the command without it, and fix what the checks find."));
        }
        commits |= commit.is_some();
        let mut changed = BTreeSet::new();
        if commits {
            changed.clone_from(facts.git.uncommitted());
            changed.extend(command.steps[..at].iter().flat_map(|step| facts.inputs_written(step)));
        }
        if commit.is_none() {
            changed.extend(facts.git.unpublished());
            check_other_branches(step, facts, ruling);
        }
        changed.retain(|path| !facts.kinds.is_inert(path));
        Attempt { command, at, commit, facts }.judge(&changed, session, ruling);
    }
}

/// Evidence is of the checkout. A branch that is not checked out may have been tested in another
/// worktree, so this refuses only once.
fn check_other_branches(push: &Step, facts: &Facts, ruling: &mut Ruling) {
    let operands =
        push.words.iter().skip_while(|word| *word != "push").filter(|word| !word.starts_with('-'));
    for refspec in operands.skip(2).take(8) {
        let name = refspec.trim_start_matches('+').split(':').next().unwrap_or_default();
        let is_input = |path: &RelPath| {
            let has_tests = |suite| facts.runs.has_tests(suite);
            !facts.kinds.is_inert(path) && facts.suites_of(path).into_iter().any(has_tests)
        };
        if facts.git.unpublished_elsewhere(name).iter().any(is_input) {
            let cause = format!(
                "`{}` is not checked out here, so no test run here speaks for it.",
                text::one_line(name, 100)
            );
            let level = facts.config.rules.commit.min(Level::Nudge);
            ruling.find(
                Finding::new(RuleId::Commit, level, cause)
                    .advice("Push it from where it is checked out and green."),
            );
        }
    }
}

/// Whether a step changes files that it does not name, as `git stash pop` and `patch` do.
fn rewrites_unnamed(step: &Step) -> bool {
    step.action == Action::Rewrite && step.writes.is_empty()
}

/// One commit, or with no `commit` one push.
struct Attempt<'a> {
    command: &'a Command,
    at: usize,
    commit: Option<&'a Commit>,
    facts: &'a Facts<'a>,
}

impl Attempt<'_> {
    fn judge(&self, changed: &BTreeSet<RelPath>, session: &mut Session, ruling: &mut Ruling) {
        let (facts, rule) = (self.facts, (RuleId::Commit, self.facts.config.rules.commit));
        let (mut unmet, mut old) = (Vec::new(), Vec::new());
        for suite in facts.project.suites() {
            let inputs: Vec<_> =
                changed.iter().filter(|path| suite.depends_on(path)).cloned().collect();
            if inputs.is_empty() && !self.brings_unknown_work() {
                continue;
            }
            let needs = if self.commit.is_some() { suite.stop_needs } else { StopNeeds::Full };
            let (verdict, writes_first) =
                (facts.runs.verdict(suite), self.writes_between(0, suite));
            // Another run of the same weakened tests would pass too.
            let stays_weakened = verdict.verdict == Verdict::Weakened && !writes_first;
            if self.is_guarded(suite, needs) && !stays_weakened {
                continue;
            }
            if writes_first {
                unmet.extend(
                    facts.runs.has_tests(suite).then(|| changes_code_first(rule, &verdict)),
                );
                continue;
            }
            match completion::assess_claim(facts, session, suite, &verdict, needs) {
                Assessment::Met | Assessment::NoTests => {}
                Assessment::Excused(why) => ruling.notice(format!("{why}.")),
                Assessment::CannotJudge => {
                    let cause = format!("{}.", completion::state(facts, &verdict));
                    ruling.notices.push(Notice::NotVerified(Bypass::CannotJudge, vec![cause]));
                }
                Assessment::OldFailures => {
                    old.push(completion::old_failures(facts, rule, &verdict))
                }
                Assessment::Unmet => unmet.push(completion::unmet(facts, rule, &verdict, &inputs)),
            }
        }
        if !old.is_empty() && std::mem::replace(&mut session.old_failures_refused, true) {
            ruling.notices.push(Notice::NotVerified(Bypass::OldFailures, summaries(&old)));
        } else {
            old.into_iter().for_each(|finding| ruling.find(finding));
        }
        if unmet.is_empty() {
            self.warn_of_left_out(changed, ruling);
        } else if session.commit_refused && self.admits_it() {
            ruling.notices.push(Notice::NotVerified(Bypass::CommitSaysSo, summaries(&unmet)));
        } else {
            session.commit_refused = true;
            let way_out = match self.commit {
                Some(_) => {
                    "If you can't, add a line that starts `UNVERIFIED:` to the commit message and say why."
                }
                None => {
                    "If you can't, don't push: tell the user why, who may say `greenlatch accept`."
                }
            };
            unmet.retain(|new| ruling.findings.iter().all(|old| old.heading() != new.heading()));
            for finding in unmet {
                let advice = format!("{} {way_out}", finding.advice);
                ruling.find(finding.advice(advice));
            }
        }
    }

    /// Whether the line first brings in changes that git can't list yet. A pull adds none to a push.
    fn brings_unknown_work(&self) -> bool {
        let adds_commits = |step: &Step| {
            let verbs = ["merge", "cherry-pick", "revert", "am", "checkout", "switch"];
            step.words.iter().any(|word| verbs.contains(&word.as_str()))
        };
        let earlier = self.command.steps[..self.at].iter();
        let mut rewrites =
            earlier.filter(|step| rewrites_unnamed(step) && self.facts.runs_here(step));
        rewrites.any(|step| self.commit.is_some() || adds_commits(step))
    }

    /// Whether the line goes on only after a pass of as much of the suite as is needed.
    fn is_guarded(&self, suite: &Suite, needs: StopNeeds) -> bool {
        let part_will_do = needs == StopNeeds::Partial && !self.facts.runs.has_open_failure(suite);
        self.command.steps[..self.at].iter().enumerate().any(|(earlier, step)| {
            let Action::Test(test) = &step.action else { return false };
            let mut targets =
                test.targets.iter().filter(|target| target.suite.as_ref() == Some(&suite.name));
            let between = &self.command.steps[earlier..self.at];
            let may_differ = || {
                between.iter().any(|step| step.action == Action::Rewrite)
                    || self.writes_between(earlier + 1, suite)
            };
            let runs_enough = targets.any(|target| target.scope == Scope::Full || part_will_do);
            runs_enough && self.command.guards(earlier, self.at) && !may_differ()
        })
    }

    /// Whether a step from `first` on evidently writes the suite's code before this one.
    fn writes_between(&self, first: usize, suite: &Suite) -> bool {
        let (steps, facts) = (&self.command.steps[first..self.at], self.facts);
        let mut written = steps.iter().flat_map(|step| facts.inputs_written(step));
        steps.iter().any(|step| rewrites_unnamed(step) && facts.runs_here(step))
            || written.any(|path| suite.depends_on(&path) && !facts.kinds.is_product(&path, false))
    }

    fn admits_it(&self) -> bool {
        self.commit.is_some_and(|commit| {
            let from_file =
                commit.message_file.as_ref().and_then(|file| self.facts.project.text_of(file));
            has_line(&commit.message, "UNVERIFIED:")
                || from_file.is_some_and(|text| has_line(&text, "UNVERIFIED:"))
        })
    }

    fn warn_of_left_out(&self, tested: &BTreeSet<RelPath>, ruling: &mut Ruling) {
        if tested.is_empty() {
            return;
        }
        let commits_first = self.command.steps[..self.at]
            .iter()
            .any(|step| matches!(step.action, Action::Commit(_)));
        let (act, mut left_out) = match self.commit {
            Some(commit) => ("commit", self.left_out_of(commit, tested)),
            None if commits_first => return,
            None => ("push", self.facts.git.uncommitted().iter().cloned().collect()),
        };
        let kinds = self.facts.kinds;
        left_out.retain(|path| !kinds.is_inert(path) && !kinds.is_product(path, false));
        if !left_out.is_empty() {
            let cause = format!(
                "this {act} leaves out changes that the tests ran with: {}.",
                text::list(&left_out, 5)
            );
            ruling.find(
                Finding::new(RuleId::Commit, Level::Warn, cause)
                    .advice("Add them if it needs them to pass."),
            );
        }
    }

    fn left_out_of(&self, commit: &Commit, tested: &BTreeSet<RelPath>) -> Vec<RelPath> {
        let covers = |paths: &[std::path::PathBuf], path: &str| {
            let is_in = |given: RelPath| {
                globs::is_within(path, &given) || globs::Globs::new(&[&*given]).matches(path)
            };
            paths.iter().filter_map(|given| self.facts.project.relative(given)).any(is_in)
        };
        let is_added = |path: &str| {
            let adds = |action: &Action| matches!(action, Action::Stage(paths) if paths.is_empty() || covers(paths, path));
            self.command.steps[..self.at].iter().any(|step| adds(&step.action))
        };
        let mut left_out: Vec<_> = if commit.paths.is_empty() {
            let unstaged = self.facts.git.unstaged().into_iter();
            unstaged
                .filter(|(path, tracked)| !(is_added(path) || commit.all && *tracked))
                .map(|(path, _)| path)
                .collect()
        } else {
            tested.iter().filter(|path| !covers(&commit.paths, path)).cloned().collect()
        };
        left_out.retain(|path| tested.contains(path));
        left_out
    }
}

fn changes_code_first((rule, level): (RuleId, Level), verdict: &SuiteVerdict) -> Finding {
    let finding = Finding::new(rule, level, "this very command changes the code first.");
    let advice = format!("Run that part by itself, then `{}`, then the rest.", verdict.next);
    finding.about(&verdict.suite, "changes first").advice(advice)
}
