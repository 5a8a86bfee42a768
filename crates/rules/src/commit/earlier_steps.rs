//! What the steps before a commit or push do to its content, and whether a test run among them guards it.

use std::path::PathBuf;

use greenlatch_model::affected::AFFECTED_ONLY;
use greenlatch_model::command::{Action, IndexChange, Step};
use greenlatch_model::config::{Level, StopNeeds, Suite};
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::rule::RuleId;
use greenlatch_model::run::Scope;
use greenlatch_model::verdict::{Reason, SuiteVerdict};
use greenlatch_model::{RelPath, text, tooling};
use greenlatch_shell::Transfer;

use super::contents::Contents;
use super::{Attempt, harmless, scripts};
use crate::ruling::Finding;
use crate::weakened;

impl Attempt<'_> {
    /// Whether this is a push of a commit that the line makes, with code that git's hook rewrites.
    pub(super) fn follows_a_rewriting_hook(&self) -> bool {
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
        }) && (harmless::may_edit_code(step, self.facts) || scripts::edits_code(step, self.facts))
    }

    /// Whether the line changes code after its last commit, so that a test run is not of its push.
    fn pushes_other_content(&self) -> bool {
        let is_commit = |step: &Step| matches!(step.action, Action::Commit(_));
        let earlier = self.command.steps[..self.at].iter().rev();
        self.commit.is_none()
            && earlier.take_while(|step| !is_commit(step)).any(|step| {
                let stays_out = step.action == Action::Unknown
                    || matches!(
                        Transfer::of(step),
                        Some(Transfer::Pop | Transfer::Squash(_) | Transfer::Uncommitted)
                    );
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
    pub(super) fn brings_unknown_work(&self) -> bool {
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
    pub(super) fn is_guarded(&self, suite: &Suite, needs: StopNeeds) -> bool {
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
                && self.command.needs_success_of(earlier, self.at)
                && !may_differ()
                && !self.pushes_other_content()
                && !self.writes_tests_first(suite)
        })
    }

    /// Says why a run in the line is not enough, where it only looks like a guard.
    pub(super) fn with_word_on_status(&self, finding: Finding) -> Finding {
        let seems_to_guard = |(earlier, step): (usize, &Step)| {
            matches!(&step.action, Action::Test(test) if test.hides_status)
                && self.command.needs_success_of(earlier, self.at)
        };
        if !self.command.steps[..self.at].iter().enumerate().any(seems_to_guard) {
            return finding;
        }
        let why =
            "Here the tests may end with 0 and be no pass, so they must run by themselves first.";
        let advice = format!("{why} {}", finding.advice);
        finding.advice(advice)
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
    pub(super) fn rewrites_a_workflow(&self, (rule, level): (RuleId, Level)) -> Option<Finding> {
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
    pub(super) fn writes_between(&self, first: usize, suite: &Suite) -> bool {
        let (steps, facts) = (&self.command.steps[first..self.at], self.facts);
        let mut written = steps.iter().flat_map(|step| facts.inputs_written(step));
        steps.iter().any(|step| self.rewrites_unnamed(step))
            || written
                .any(|path| facts.is_input(suite, &path) && !facts.kinds.is_product(&path, false))
    }

    pub(super) fn changes_code_first(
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
}
