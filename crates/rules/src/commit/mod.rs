//! Commits and pushes need green, on the content that they will hold.

mod branches;
mod contents;
mod detours;
mod earlier_steps;
mod git_calls;
mod harmless;
mod left_out;
mod programs;
mod scripts;

use contents::Contents;
use greenlatch_model::command::{Action, Command, Commit, Step};
use greenlatch_model::config::{Level, NeededAt, StopNeeds, Suite};
use greenlatch_model::rule::RuleId;
use greenlatch_model::verdict::Verdict;
use greenlatch_model::{RelPath, text};

use crate::completion::{self, Assessment, has_line};
use crate::response::{Bypass, Notice};
use crate::ruling::{Finding, Ruling, summaries};
use crate::session::Session;
use crate::{Facts, LeftOut, Nudges, deferred, gaps, weakened};

pub(crate) fn check(
    command: &Command,
    facts: &Facts,
    (session, nudges): (&mut Session, &Nudges),
    ruling: &mut Ruling,
) {
    let told = session.told.clone();
    judge_steps(&scripts::spelt_out(command, facts), facts, session, ruling);
    check_scripts(command, facts, ruling);
    if ruling.refuses(nudges, facts.now) {
        // Not every host shows the user a notice that comes with a refusal.
        session.told = told;
        return;
    }
    let weakenings = ruling.findings.iter().filter(|one| one.rule == RuleId::Weakened);
    let causes = summaries(&weakenings.cloned().collect::<Vec<_>>());
    if !causes.is_empty() {
        ruling.notices.push(Notice::NotVerified(Bypass::LetThrough, causes));
    }
}

/// The script may be the project's, which the agent can't take apart, so this refuses only once.
fn check_scripts(command: &Command, facts: &Facts, ruling: &mut Ruling) {
    let level = facts.config.rules.commit.min(Level::Nudge);
    let steps = command.steps.iter().filter(|_| level != Level::Off);
    for step in steps.filter(|step| scripts::commits_own_edit(step, facts)) {
        let script = text::one_line(&step.words.join(" "), 60);
        let cause = format!("`{script}` changes code and commits it untested.");
        let advice = "Make the change, run the tests, and then commit. If the script must do both, run it again and test what it has committed.";
        ruling.find(Finding::new(RuleId::Commit, level, cause).advice(advice));
    }
}

fn judge_steps(command: &Command, facts: &Facts, session: &mut Session, ruling: &mut Ruling) {
    let level = facts.config.rules.commit;
    if level == Level::Off {
        return;
    }
    for (at, step) in command.steps.iter().enumerate() {
        let (commit, no_verify) = match &step.action {
            Action::Commit(commit) => (Some(commit), commit.no_verify),
            Action::Publish { no_verify, .. } => (None, *no_verify),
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
        if let Action::Publish { sources, .. } = &step.action {
            check_other_branches(sources, facts, ruling);
        }
        let (command, merged) = &detours::without(command, at, facts);
        let mut contents = Contents::of(command, at, facts);
        contents.held.extend(merged.iter().cloned());
        contents.changed.extend(merged.iter().cloned());
        Attempt { command, at, commit, contents, facts }.judge(session, ruling);
    }
}

/// Evidence is of the checkout. A branch that is not checked out may have been tested in another
/// worktree, so this refuses only once.
fn check_other_branches(sources: &[String], facts: &Facts, ruling: &mut Ruling) {
    for name in sources.iter().take(8) {
        let is_input = |path: &RelPath| {
            let is_demanded =
                |it: &Suite| it.is_needed_at(NeededAt::Push) && facts.runs.has_tests(it);
            !facts.kinds.is_inert(path) && facts.suites_of(path).into_iter().any(is_demanded)
        };
        if facts.git.unpublished_elsewhere(name).iter().any(is_input) {
            let subject = match name.starts_with('-') {
                true => "one of the branches".to_owned(),
                false => format!("`{}`", text::one_line(name, 100)),
            };
            let cause =
                format!("{subject} is not checked out here, so no test run here speaks for it.");
            let level = facts.config.rules.commit.min(Level::Nudge);
            ruling.find(
                Finding::new(RuleId::Commit, level, cause)
                    .advice("Push it from where it is checked out and green."),
            );
        }
    }
}

/// One commit, or with no `commit` one push.
struct Attempt<'a> {
    command: &'a Command,
    at: usize,
    commit: Option<&'a Commit>,
    contents: Contents,
    facts: &'a Facts<'a>,
}

impl Attempt<'_> {
    fn judge(&self, session: &mut Session, ruling: &mut Ruling) {
        let (facts, rule) = (self.facts, (RuleId::Commit, self.level()));
        let (mut unmet, mut old, mut next) = (Vec::new(), Vec::new(), None);
        let mut left_out: Vec<LeftOut> = Vec::new();
        let moment = if self.commit.is_some() { NeededAt::Commit } else { NeededAt::Push };
        ruling.notices.extend(deferred::failures(moment, facts, session));
        unmet.extend(self.rewrites_a_workflow(rule));
        for suite in facts.suites_needed_at(moment) {
            let changed = self.contents.changed.iter();
            let inputs: Vec<_> = changed.filter(|it| facts.is_input(suite, it)).cloned().collect();
            if inputs.is_empty() && !self.brings_unknown_work() {
                continue;
            }
            let needs = if self.commit.is_some() { suite.stop_needs } else { StopNeeds::Full };
            let (mut verdict, writes_first) =
                (facts.runs.verdict(suite), self.writes_between(0, suite));
            verdict.affected.take_if(|_| needs != StopNeeds::Affected);
            let (lacking, holds_green) = self.lacking_from(suite);
            left_out.extend(
                lacking.into_iter().filter(|it| !left_out.contains(it)).collect::<Vec<_>>(),
            );
            next.get_or_insert_with(|| verdict.next.clone());
            // Another run of the same weakened tests would pass too.
            let stays_weakened = verdict.verdict == Verdict::Weakened && !writes_first;
            if holds_green || (self.is_guarded(suite, needs) && !stays_weakened) {
                continue;
            }
            if writes_first {
                unmet.extend(
                    facts.runs.has_tests(suite).then(|| self.changes_code_first(rule, &verdict)),
                );
                continue;
            }
            match completion::assess_claim(facts, session, suite, &verdict, needs) {
                Assessment::Met => {
                    let skips = verdict.mentions.iter().filter(|it| it.is_of_new_skips());
                    completion::mention(skips, facts, session, ruling);
                }
                Assessment::NoTests => {}
                Assessment::Excused(why) => ruling.notice(format!("{why}.")),
                Assessment::CannotJudge => {
                    let cause = format!("{}.", completion::state(facts, &verdict));
                    ruling.notices.push(Notice::NotVerified(Bypass::CannotJudge, vec![cause]));
                }
                Assessment::OldFailures => {
                    old.push(completion::old_failures(facts, rule, &verdict))
                }
                Assessment::Unmet => {
                    let finding = completion::unmet(facts, rule, &verdict, &inputs);
                    unmet.push(self.with_word_on_status(finding));
                }
            }
        }
        if !old.is_empty() && std::mem::replace(&mut session.old_failures_refused, true) {
            ruling.notices.push(Notice::NotVerified(Bypass::OldFailures, summaries(&old)));
        } else {
            old.into_iter().for_each(|finding| ruling.find(finding));
        }
        let holds_work = next.is_some() || !self.contents.changed.is_empty();
        if holds_work && unmet.is_empty() && !self.follows_a_refusal(ruling) {
            let act = if self.commit.is_some() { "commit" } else { "push" };
            let gaps = self.gaps(next.is_some());
            let lacks = next
                .and_then(|it| left_out::judge(act, &self.contents.held, &left_out, &it, facts));
            for finding in lacks.into_iter().chain(gaps).chain(self.weakenings(session, ruling)) {
                match finding.level {
                    Level::Block => unmet.push(finding),
                    _ => ruling.find(finding),
                }
            }
        } else if !holds_work && !self.contents.inert.is_empty() {
            unmet.extend(self.gaps(false));
        }
        if unmet.is_empty() && self.follows_a_rewriting_hook() {
            let cause = "the pre-commit hook may change the code before this push.";
            let finding = Finding::new(rule.0, rule.1, cause);
            return ruling.find(finding.advice("Commit first, and push with another command."));
        }
        if unmet.is_empty() {
            return;
        }
        if session.commit_refused && self.admits_it() {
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
            for mut finding in unmet {
                if self.commit.is_none() {
                    // To allow a commit is not to allow its push.
                    let (file, subject) = (finding.file.clone(), finding.subject());
                    finding = finding.about(&file, &format!("{subject} at a push"));
                }
                let advice = format!("{} {way_out}", finding.advice);
                ruling.find(finding.advice(advice));
            }
        }
    }

    /// A commit in the middle of a rebase need not pass, and the stop judges where that ends.
    fn level(&self) -> Level {
        let level = self.facts.config.rules.commit;
        if self.commit.is_some_and(|it| it.replays) { level.min(Level::Nudge) } else { level }
    }

    /// Whether an earlier commit of this line has been found to lack something.
    fn follows_a_refusal(&self, ruling: &Ruling) -> bool {
        let is_ours = |one: &Finding| matches!(one.rule, RuleId::Commit | RuleId::Weakened);
        let commits = |step: &Step| matches!(step.action, Action::Commit(_));
        self.command.steps[..self.at].iter().any(commits)
            && ruling.findings.iter().any(|one| is_ours(one) && one.level > Level::Warn)
    }

    /// The suite's inputs that were tested and are left out, and whether what is held in place of
    /// all later changes is the content of its last green.
    fn lacking_from(&self, suite: &Suite) -> (Vec<LeftOut>, bool) {
        let (facts, all) = (self.facts, self.contents.left_out.iter());
        let mut own: Vec<_> = all.filter(|it| facts.is_input(suite, &it.path)).cloned().collect();
        if own.is_empty() || !facts.runs.has_tests(suite) || facts.runs.is_accepted(suite) {
            return (Vec::new(), false);
        }
        let later =
            self.contents.is_sure.then(|| facts.git.held_as_at_green(suite, &own)).flatten();
        own.retain(|file| later.as_ref().is_none_or(|later| !later.contains(&file.path)));
        (own, later.is_some())
    }

    /// What the stop would say of the tests in it, by when it would be too late.
    fn weakenings(&self, session: &mut Session, ruling: &mut Ruling) -> Vec<Finding> {
        let mut own = Ruling::default();
        weakened::at_completion(self.facts, &mut own);
        weakened::recall(self.facts, session, &mut own);
        // Half-way through a rebase, the tests of its later commits are yet to come back.
        if !self.commit.is_some_and(|it| it.replays) {
            ruling.notices.extend(weakened::mentions(self.facts, session));
        }
        own.findings.retain(|one| self.contents.changed.contains(one.file.as_str()));
        own.findings
    }

    /// What green suites don't vouch for. A run in the line itself may yet close that.
    fn gaps(&self, has_inputs: bool) -> Vec<Finding> {
        let is_test = |step: &Step| matches!(&step.action, Action::Test(it) if !it.hides_status);
        if self.command.steps[..self.at].iter().any(is_test) || self.facts.are_changes_accepted() {
            return Vec::new();
        }
        gaps::at_commit(
            self.facts,
            &(&self.contents.changed | &self.contents.inert),
            has_inputs,
            self.level(),
        )
    }

    fn admits_it(&self) -> bool {
        self.commit.is_some_and(|commit| {
            let from_file =
                commit.message_file.as_ref().and_then(|file| self.facts.project.text_of(file));
            has_line(&commit.message, "UNVERIFIED:")
                || from_file.is_some_and(|text| has_line(&text, "UNVERIFIED:"))
        })
    }
}
