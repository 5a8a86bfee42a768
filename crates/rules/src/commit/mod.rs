//! Commits and pushes need green, on the content that they will hold.

mod contents;
mod detours;
mod left_out;
mod scripts;

use std::path::PathBuf;

use contents::Contents;
use greenlatch_model::affected::AFFECTED_ONLY;
use greenlatch_model::command::{Action, Command, Commit, IndexChange, Step};
use greenlatch_model::config::{Level, NeededAt, StopNeeds, Suite};
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::rule::RuleId;
use greenlatch_model::run::Scope;
use greenlatch_model::verdict::{Reason, SuiteVerdict, Verdict};
use greenlatch_model::{RelPath, text, tooling};
use greenlatch_shell::Transfer;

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
                Assessment::Unmet => unmet.push(completion::unmet(facts, rule, &verdict, &inputs)),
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
            let lacks =
                next.map(|it| left_out::judge(act, &self.contents.held, &left_out, &it, facts));
            let lacks = lacks.map(|lacks| lacks.into_iter().chain(self.gaps()));
            for finding in lacks.into_iter().flatten().chain(self.weakenings(session, ruling)) {
                match finding.level {
                    Level::Block => unmet.push(finding),
                    _ => ruling.find(finding),
                }
            }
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
            for finding in unmet {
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
        ruling.notices.extend(weakened::mentions(self.facts, session));
        own.findings.retain(|one| self.contents.changed.contains(one.file.as_str()));
        own.findings
    }

    /// What green suites don't vouch for. A run in the line itself may yet close that.
    fn gaps(&self) -> Vec<Finding> {
        let is_test = |step: &Step| matches!(step.action, Action::Test(_));
        if self.command.steps[..self.at].iter().any(is_test) || self.facts.are_changes_accepted() {
            return Vec::new();
        }
        gaps::at_commit(self.facts, &self.contents.changed, self.level())
    }

    /// Whether this is a push of a commit that the line makes, with code that git's hook rewrites.
    fn follows_a_rewriting_hook(&self) -> bool {
        let steps = self.command.steps[..self.at].iter().enumerate();
        let mut commits = steps.filter(|(_, step)| matches!(step.action, Action::Commit(_)));
        let holds_code = |at| {
            Contents::of(self.command, at, self.facts).held.iter().any(|it| files::is_code(it))
        };
        self.commit.is_none()
            && commits.next_back().is_some_and(|(at, _)| {
                !self.command.steps[at..self.at]
                    .iter()
                    .any(|it| matches!(it.action, Action::Test(_)))
                    && holds_code(at)
                    && self.facts.git.hook_rewrites_code()
            })
    }

    /// Whether a step changes files here that it does not name, as `git stash pop` and `patch` do.
    fn rewrites_unnamed(&self, step: &Step) -> bool {
        let edits = || greenlatch_shell::edits_code(step, &self.command.text);
        let makes_the_commit = || step.action == Action::Unknown && self.has_nothing_to_stage();
        ((step.rewrites() && step.writes.is_empty())
            || edits()
            || makes_the_commit()
            || self.may_edit_what_is_staged(step))
            && self.facts.runs_here(step)
            && !self.only_changes_branch(step)
    }

    /// Whether a step may change any code, and a later one stages more than docs.
    fn may_edit_what_is_staged(&self, step: &Step) -> bool {
        let (steps, project) = (&self.command.steps[..=self.at], self.facts.project);
        let later = steps.iter().skip_while(|one| !std::ptr::eq(*one, step));
        let mut stagings = later.filter_map(|one| one.staging.as_ref());
        let is_doc = |path: &PathBuf| {
            project.relative(path).is_some_and(|path| self.facts.kinds.is_inert(&path))
        };
        stagings.any(|it| {
            matches!(it.change, IndexChange::Add(_) | IndexChange::Pick)
                && (it.paths.is_empty() || !it.paths.iter().all(is_doc))
        }) && (greenlatch_shell::may_edit_code(step, &|dir, name| project.script(dir, name))
            || scripts::edits_code(step, self.facts))
    }

    /// Whether the line changes code after its last commit, so that a test run is not of its push.
    fn pushes_other_content(&self) -> bool {
        let is_commit = |step: &Step| matches!(step.action, Action::Commit(_));
        let earlier = self.command.steps[..self.at].iter().rev();
        self.commit.is_none()
            && earlier.take_while(|step| !is_commit(step)).any(|step| {
                let stays_out = step.action == Action::Unknown
                    || matches!(Transfer::of(step), Some(Transfer::Pop | Transfer::Uncommitted));
                (stays_out && self.rewrites_unnamed(step)) || scripts::edits_code(step, self.facts)
            })
    }

    /// Whether a step before a commit goes to a branch that has the inputs of the present one.
    fn only_changes_branch(&self, step: &Step) -> bool {
        let moves_branches = |step: &Step| {
            matches!(step.action, Action::Commit(_) | Action::Unknown)
                || step.words.iter().any(|word| word == "fetch" || word == "branch")
        };
        let steps = &self.command.steps[..=self.at];
        let place = steps.iter().position(|one| std::ptr::eq(one, step)).unwrap_or(self.at);
        let is_known = !steps[..place].iter().any(moves_branches)
            && steps[place..].iter().any(|one| matches!(one.action, Action::Commit(_)));
        let name = step.moves_to.as_ref().filter(|_| is_known);
        let differing = name.and_then(|name| self.facts.git.committed_since(name));
        differing.is_some_and(|files| files.keys().all(|path| self.facts.kinds.is_inert(path)))
    }

    /// Whether the line stages files, though none that we know of has changed.
    fn has_nothing_to_stage(&self) -> bool {
        let steps = &self.command.steps[..=self.at];
        steps.iter().any(|step| step.staging.is_some())
            && steps.iter().all(|step| step.moves_to.is_none())
            && steps
                .iter()
                .flat_map(|step| &step.writes)
                .all(|it| self.facts.project.file_at(it).is_none())
            && self.facts.git.status().is_empty()
    }

    /// Whether the line first brings in changes that git can't list yet. A pull adds none to a push,
    /// unless HEAD has changes that the pulled branch lacks.
    fn brings_unknown_work(&self) -> bool {
        let adds_commits = |step: &Step| {
            let verbs = ["merge", "cherry-pick", "revert", "am", "rebase", "checkout", "switch"];
            if let Some(Transfer::Pull(remote, branch)) = Transfer::of(step) {
                let own = self.facts.git.ahead("HEAD", &format!("{remote}/{branch}"));
                return own.is_none_or(|own| own.iter().any(|it| !self.facts.kinds.is_inert(it)));
            }
            step.words.iter().any(|word| verbs.contains(&word.as_str()))
        };
        let earlier = self.command.steps[..self.at].iter();
        let mut rewrites = earlier.filter(|step| self.rewrites_unnamed(step));
        rewrites.any(|step| self.commit.is_some() || adds_commits(step))
    }

    /// Whether the line goes on only after a pass of as much of the suite as is needed.
    fn is_guarded(&self, suite: &Suite, needs: StopNeeds) -> bool {
        let part_will_do = needs == StopNeeds::Partial
            && !self.facts.runs.has_open_failure(suite)
            && !matches!(self.facts.runs.verdict(suite).reason, Reason::PassedAlone(_));
        self.command.steps[..self.at].iter().enumerate().any(|(earlier, step)| {
            let Action::Test(test) = &step.action else { return false };
            let mut targets =
                test.targets.iter().filter(|target| target.suite.as_ref() == Some(&suite.name));
            let between = &self.command.steps[earlier..self.at];
            let may_differ =
                || between.iter().any(Step::rewrites) || self.writes_between(earlier + 1, suite);
            let runs_enough = targets.any(|target| match &target.scope {
                Scope::Full => true,
                Scope::Partial(cause) if cause == AFFECTED_ONLY => needs != StopNeeds::Full,
                _ => part_will_do,
            });
            runs_enough
                && !test.hides_status
                // A runner's status says nothing of `ready`.
                && (suite.ready.is_none() || test.records_itself)
                && self.command.guards(earlier, self.at)
                && !may_differ()
                && !self.pushes_other_content()
                && !self.writes_tests_first(suite)
        })
    }

    /// Tests that the line has yet to write can't be compared, and would pass if it guts them.
    fn writes_tests_first(&self, suite: &Suite) -> bool {
        let (steps, facts) = (&self.command.steps[..self.at], self.facts);
        let steers = |path: RelPath| {
            let is_test = facts.kinds.of(&path) == FileKind::Test && files::is_code(&path);
            suite.depends_on(&path) && (is_test || facts.kinds.is_runner_config(&path))
        };
        weakened::is_on(facts.config)
            && steps.iter().flat_map(|step| facts.inputs_written(step)).any(steers)
    }

    /// No suite reads a workflow, and one that the line has yet to change can't be compared.
    fn rewrites_a_workflow(&self, (rule, level): (RuleId, Level)) -> Option<Finding> {
        let project = self.facts.project;
        let written = self.command.steps[..self.at].iter().flat_map(|step| &step.writes);
        let mut existing = written.filter_map(|path| {
            project
                .relative(path)
                .filter(|it| tooling::is_workflow(it) && project.text_of(path).is_some())
        });
        let path = existing.next().filter(|_| weakened::is_on(self.facts.config))?;
        let finding = Finding::new(rule, level, format!("this very command changes {path} first."));
        Some(finding.advice("Run that part by itself, then the rest."))
    }

    /// Whether a step from `first` on evidently writes the suite's code before this one.
    fn writes_between(&self, first: usize, suite: &Suite) -> bool {
        let (steps, facts) = (&self.command.steps[first..self.at], self.facts);
        let mut written = steps.iter().flat_map(|step| facts.inputs_written(step));
        steps.iter().any(|step| self.rewrites_unnamed(step))
            || written
                .any(|path| facts.is_input(suite, &path) && !facts.kinds.is_product(&path, false))
    }

    fn changes_code_first(
        &self,
        (rule, level): (RuleId, Level),
        verdict: &SuiteVerdict,
    ) -> Finding {
        let mut steps = self.command.steps[..self.at].iter();
        let cause = match steps.find(|step| self.may_edit_what_is_staged(step)) {
            Some(step) => {
                let program = text::one_line(&step.words.join(" "), 60);
                format!("`{program}` may change the code before this command stages it.")
            }
            None => "this very command changes the code first.".to_owned(),
        };
        let advice = format!("Run that part by itself, then `{}`, then the rest.", verdict.next);
        Finding::new(rule, level, cause).about(&verdict.suite, "changes first").advice(advice)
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
