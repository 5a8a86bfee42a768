//! What the agent has changed since its session's baseline. Blaming too little lets untested work
//! through, and blaming too much holds the agent to others' work; so every question about "the
//! agent's changes" is answered here, from one list, and at most once.

mod authorship;
mod coverage;
mod outcome;
mod shell_writes;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use authorship::OwnChanges;
pub use authorship::{Earlier, read_compared, texts_of};
pub use coverage::uncovered;
use greenlatch_evidence::git;
use greenlatch_evidence::ledger::Insight;
use greenlatch_model::RelPath;
use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKind;
use greenlatch_model::gap::Gap;
use greenlatch_model::run::Fingerprint;
use greenlatch_model::syntax::{NewBehaviour, TestChange, TestComparison, Unchecked};
use greenlatch_rules::{ChangedSuite, Changes, ShellWrite, Uncovered};
pub use outcome::{MAX_ANALYSED, is_work_on_tests};

use crate::session_file::{Baseline, SessionFile, SessionInfo};
use crate::weakenings::{self, Work};
use crate::workspace::Workspace;

pub struct Blame<'a> {
    pub workspace: &'a Workspace,
    info: SessionInfo<'a>,
    pub file: &'a SessionFile,
    baseline: Option<&'a Baseline>,
    own: OnceCell<OwnChanges>,
    texts: OnceCell<(Vec<FileChange>, Vec<Unchecked>)>,
    suites: OnceCell<Vec<ChangedSuite>>,
    comparison: OnceCell<TestComparison>,
    tests_worked_on: OnceCell<Vec<RelPath>>,
    has_left_refactor: OnceCell<bool>,
}

impl<'a> Blame<'a> {
    pub fn new(workspace: &'a Workspace, file: &'a SessionFile, info: SessionInfo<'a>) -> Self {
        let (own, texts, suites, comparison, tests_worked_on, has_left_refactor) =
            Default::default();
        let baseline = file.baseline.as_ref();
        Self {
            workspace,
            info,
            file,
            baseline,
            own,
            texts,
            suites,
            comparison,
            tests_worked_on,
            has_left_refactor,
        }
    }

    /// Where the session's start was not seen, neither may its first changes have been.
    fn may_have_changed_anything(&self) -> bool {
        let is_start_unseen = self.baseline.is_none_or(|baseline| baseline.mark.is_none());
        self.file.rules.touches.anything || (self.info.is_home && is_start_unseen)
    }

    pub fn own(&self) -> &OwnChanges {
        self.own.get_or_init(|| {
            let mut touches = self.file.rules.touches.clone();
            touches.anything = self.may_have_changed_anything();
            let both = (&touches, &self.file.earlier_touches);
            let mut own = OwnChanges::of(self.workspace, self.info.session, self.baseline, both);
            if let Some(baseline) = self.baseline {
                own.excuse_restored(self.workspace, baseline, self.file);
            }
            own
        })
    }

    /// The work that git has brought in since the baseline, less branches that were made meanwhile.
    fn intakes(&self) -> Vec<git::Intake> {
        let (root, Some(baseline)) = (self.workspace.root(), self.baseline) else {
            return Vec::new();
        };
        let mut all = git::intakes(root, &baseline.position);
        all.extend(git::change_of_branch(root, &baseline.position));
        all.retain(|it| !it.has_work_after(root, baseline.time));
        all
    }

    /// The agent's changes to code, before and after.
    pub fn texts(&self) -> &[FileChange] {
        &self.texts_and_unread().0
    }

    fn texts_and_unread(&self) -> &(Vec<FileChange>, Vec<Unchecked>) {
        self.texts.get_or_init(|| self.own().texts(self.workspace))
    }

    /// The same for an edit of `path`, which may not scan: only what the agent evidently wrote.
    pub fn texts_without_scan(&self, path: &str) -> Vec<FileChange> {
        let written = self.file.rules.touches.paths().map(|path| &**path);
        let written: Vec<_> =
            written.chain(self.may_have_changed_anything().then_some(path)).collect();
        let head = || git::position(self.workspace.root());
        let commit = self.baseline.map_or_else(head, |it| it.position.clone()).commit;
        let mark = self.baseline.and_then(|baseline| baseline.mark.as_ref());
        self.workspace.checkout.texts_without_scan(&written, mark, commit.as_deref())
    }
}

/// The files that were there before these changes, with their texts back then.
pub fn earlier_texts(changes: &[FileChange]) -> Vec<(String, String)> {
    changes.iter().filter_map(|it| Some((it.path.clone(), it.before.clone()?))).collect()
}

impl Changes for Blame<'_> {
    fn suites(&self) -> &[ChangedSuite] {
        self.suites.get_or_init(|| {
            let OwnChanges { paths, joined, is_open_ended, .. } = self.own();
            let changes = |suite: &Suite| {
                let inputs = self.workspace.checkout.kinds.inputs_of(suite);
                let changed: Vec<_> =
                    paths.iter().filter(|it| inputs.admits(it)).cloned().collect();
                let is_undone =
                    || self.baseline_fingerprint(suite) == Some(self.workspace.fingerprint(suite));
                // Two sides that each pass may fail together.
                let differs = |side: &BTreeSet<RelPath>| {
                    side.iter().any(|path| self.workspace.is_input(suite, path))
                };
                let is_joined = joined.iter().any(|sides| sides.iter().all(differs));
                ((*is_open_ended || is_joined || !changed.is_empty()) && !is_undone())
                    .then(|| ChangedSuite { suite: suite.clone(), changed })
            };
            let is_blameless = paths.is_empty() && joined.is_empty() && !is_open_ended;
            let suites = if is_blameless { &[] } else { self.workspace.suites() };
            suites.iter().filter_map(changes).collect()
        })
    }

    fn baseline_fingerprint(&self, suite: &Suite) -> Option<Fingerprint> {
        self.baseline?.fingerprints.get(&suite.name).cloned()
    }

    fn is_back_at(&self, suite: &Suite, origin: Option<&Fingerprint>) -> bool {
        let workspace = self.workspace;
        let changed = || git::changed_since(workspace.root(), self.file.first_commit.as_ref()?);
        match origin {
            Some(origin) => *origin == workspace.fingerprint(suite),
            None => {
                changed().is_some_and(|all| !all.iter().any(|it| workspace.is_input(suite, it)))
            }
        }
    }

    fn old_failures(&self, suite: &Suite) -> Vec<String> {
        let kept = self.baseline.and_then(|baseline| baseline.failures.get(&suite.name));
        let was = self.baseline_fingerprint(suite);
        let since = was.map(|was| self.workspace.checkout.failures_on(suite, &was));
        kept.cloned().into_iter().chain(since).flatten().collect()
    }

    fn test_comparison(&self) -> &TestComparison {
        self.comparison.get_or_init(|| {
            let (changes, unread) = self.texts_and_unread();
            let mut comparison = self.workspace.compare_tests(changes);
            comparison.unchecked.extend_from_slice(unread);
            let root = self.workspace.root();
            let made_here = || {
                let made = |it: &Baseline| git::made_here(root, &it.position, it.time);
                self.baseline.map(made).unwrap_or_default()
            };
            let intakes = self.intakes();
            for intake in &intakes {
                intake.claim(root, (changes, &mut comparison), &made_here, self.workspace);
            }
            comparison.tampering.extend(crate::tampering::namesakes(self.workspace, changes));
            comparison
                .tampering
                .extend(crate::tampering::skipped_hooks(self.workspace, &self.own().paths));
            crate::tampering::weigh(self.workspace, self.baseline, &mut comparison);
            weakenings::weigh(self.workspace, Work::Turn(self.baseline), &mut comparison);
            if let Some(baseline) = self.baseline {
                weakenings::inherited::weigh(self, baseline, &mut comparison);
                let own = (&self.own().paths[..], &changes[..]);
                weakenings::excuse_undoing(self.workspace, baseline, own, &mut comparison);
                if self.may_have_changed_anything() {
                    weakenings::merged::add(self.workspace, baseline, &intakes, &mut comparison);
                }
            }
            comparison
        })
    }

    fn uncommitted_weakenings(&self, files: &[RelPath]) -> Vec<TestChange> {
        let (changes, _) = texts_of(self.workspace, files.iter(), Earlier::Commit("HEAD"));
        let mut comparison = self.workspace.compare_tests(&changes);
        weakenings::weigh(self.workspace, Work::Any, &mut comparison);
        comparison.weakenings
    }

    fn made_without_red(&self, wanted: &dyn Fn(&str) -> bool) -> Vec<(RelPath, NewBehaviour)> {
        outcome::made_without_red(self, wanted)
    }

    fn has_worked_on_tests(&self, suite: &Suite) -> bool {
        let files = self.tests_worked_on.get_or_init(|| outcome::tests_worked_on(self));
        files.iter().any(|path| suite.depends_on(path))
    }

    fn tests_in_refactor(&self) -> TestComparison {
        let since = |start| Self {
            baseline: Some(start),
            ..Self::new(self.workspace, self.file, self.info)
        };
        let start = self.file.refactor_from.as_ref();
        start.map(|start| since(start).test_comparison().clone()).unwrap_or_default()
    }

    fn has_left_refactor(&self) -> bool {
        *self.has_left_refactor.get_or_init(|| outcome::has_left_refactor(self))
    }

    fn tests_set_aside(&self) -> Vec<RelPath> {
        let is_test = |path: &&RelPath| self.workspace.checkout.kinds.of(path) == FileKind::Test;
        self.own().restored.iter().filter(is_test).cloned().collect()
    }

    fn by_shell(&self) -> Vec<ShellWrite> {
        shell_writes::of(self)
    }

    fn newly_failing(&self) -> Vec<&Suite> {
        let (workspace, Some(baseline)) = (self.workspace, self.baseline) else {
            return Vec::new();
        };
        let has_turned = |suite: &&Suite| {
            let summary = workspace.summary(suite);
            summary.has_open_failure
                && summary.last_failed >= Some(baseline.time)
                && !baseline.failures.contains_key(&suite.name)
                && workspace.checkout.last_green(suite).is_some()
        };
        // Looking for suites would be slow, and the turn's start has found none.
        let has_none =
            workspace.config.suites.is_empty() && workspace.policy.detected_suites.is_empty();
        if has_none && self.file.rules.touches.is_empty() {
            return Vec::new();
        }
        workspace.suites().iter().filter(has_turned).collect()
    }

    fn gaps(&self) -> Vec<Gap> {
        crate::gaps::at_stop(self)
    }

    fn uncovered(&self) -> Uncovered {
        let since = self.file.baseline.as_ref().map(|it| it.time);
        coverage::uncovered(self.workspace, self.suites(), since, || self.texts())
    }

    fn to_policy(&self) -> Vec<String> {
        let (root, config) = (self.workspace.root(), &self.workspace.config);
        self.file.policy.iter().flat_map(|policy| policy.changes(root, config)).collect()
    }
}
