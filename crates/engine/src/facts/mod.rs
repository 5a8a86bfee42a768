//! Answers the rules' questions about one session in one project, each at most once.

pub mod blame;
mod coverage;
pub mod edited;
mod judge;
pub mod moved;
mod suites;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::time::Duration;

use blame::Blame;
use greenlatch_evidence::git;
use greenlatch_evidence::ledger::Insight;
use greenlatch_hosts::Host;
use greenlatch_model::Timestamp;
use greenlatch_model::command::Command;
use greenlatch_model::config::{Config, Suite};
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{FileKind, FileKinds, SOURCE_LIMIT};
use greenlatch_model::globs::Globs;
use greenlatch_model::lint::LintIssue;
use greenlatch_model::run::Fingerprint;
use greenlatch_model::syntax::{TestComparison, Unchecked};
use greenlatch_model::verdict::{SuiteVerdict, Verdict};
use greenlatch_reporters::launch::{Launch, Options};
use greenlatch_rules::{ChangedSuite, Facts, TermList, Uncovered};
use greenlatch_shell as shell;
use greenlatch_syntax::code;

use crate::session_file::{Baseline, SessionFile};
use crate::workspace::Workspace;
use crate::{linting, recording};

const PLANS_FOLDERS: [&str; 3] = [".claude/plans", ".paul/plans", ".sisyphus/plans"];
/// A run at a stop must end before the host gives up on the hook, which would let the stop pass.
pub const RUN_TIME: Duration = Duration::from_secs(540);

/// Who asks.
#[derive(Clone, Copy)]
pub struct SessionInfo<'a> {
    /// The name of the session's file.
    pub session: &'a str,
    pub host: &'static dyn Host,
    pub is_home: bool,
}

pub struct SessionFacts<'a> {
    pub workspace: &'a Workspace,
    pub info: SessionInfo<'a>,
    /// Faults met on the way, for the user.
    pub notices: RefCell<Vec<String>>,
    file: &'a SessionFile,
    now: Timestamp,
    lists: [OnceCell<Option<String>>; 2],
    blame: OnceCell<Blame>,
    texts: OnceCell<(Vec<FileChange>, Vec<Unchecked>)>,
    owed: OnceCell<Vec<ChangedSuite>>,
    comparison: OnceCell<TestComparison>,
    lint_issues: OnceCell<Vec<LintIssue>>,
    overdue_lint_issues: OnceCell<Vec<LintIssue>>,
    uncommitted: OnceCell<BTreeSet<String>>,
}

impl<'a> SessionFacts<'a> {
    pub fn new(workspace: &'a Workspace, file: &'a SessionFile, info: SessionInfo<'a>) -> Self {
        Self {
            workspace,
            info,
            notices: RefCell::default(),
            file,
            now: Timestamp::now(),
            lists: Default::default(),
            blame: OnceCell::new(),
            texts: OnceCell::new(),
            owed: OnceCell::new(),
            comparison: OnceCell::new(),
            lint_issues: OnceCell::new(),
            overdue_lint_issues: OnceCell::new(),
            uncommitted: OnceCell::new(),
        }
    }

    pub fn notice(&self, notice: String) {
        self.notices.borrow_mut().push(notice);
    }

    fn baseline(&self) -> Option<&Baseline> {
        self.file.baseline.as_ref()
    }

    fn blame(&self) -> &Blame {
        self.blame.get_or_init(|| {
            let mut touches = self.file.rules.touches.clone();
            // Where the session's start was not seen, neither may its first changes have been.
            touches.anything |=
                self.info.is_home && self.baseline().is_none_or(|it| it.mark.is_none());
            Blame::of(self.workspace, self.info.session, self.baseline(), &touches)
        })
    }

    fn texts(&self) -> &(Vec<FileChange>, Vec<Unchecked>) {
        self.texts.get_or_init(|| self.blame().texts(self.workspace))
    }

    /// The agent's changes to code, before and after.
    pub fn changes(&self) -> &[FileChange] {
        &self.texts().0
    }

    /// Whether the packages that passed are all that the changes at hand can affect.
    fn packages_suffice(&self, suite: &Suite, verdict: &SuiteVerdict) -> bool {
        if verdict.packages.is_empty() || verdict.open_failure || self.blame().is_open_ended {
            return false;
        }
        let paths = self.blame().paths.iter().chain(self.uncommitted());
        let inputs = paths.filter(|path| !self.kinds().is_inert(path) && suite.depends_on(path));
        let inputs: Vec<_> = inputs.cloned().collect();
        let affected =
            (!inputs.is_empty()).then(|| self.workspace.affected_packages(suite, &inputs));
        affected
            .flatten()
            .is_some_and(|names| names.iter().all(|name| verdict.packages.contains(name)))
    }

    /// Where git can't tell, as before a `git init` in the same line, any input may be among them.
    fn or_all(&self, paths: Option<BTreeSet<String>>) -> BTreeSet<String> {
        paths.unwrap_or_else(|| self.workspace.tree().paths().collect())
    }

    fn has_seen_red(&self, suite: &Suite) -> bool {
        let summary = self.workspace.summary(suite);
        self.baseline().map_or(summary.last_failed.is_some(), |baseline| {
            baseline.failures.contains_key(&suite.name)
                || summary.last_failed >= Some(baseline.time)
        })
    }
}

impl Facts for SessionFacts<'_> {
    fn now(&self) -> Timestamp {
        self.now
    }

    fn config(&self) -> &Config {
        &self.workspace.config
    }

    fn kinds(&self) -> &FileKinds {
        &self.workspace.checkout.kinds
    }

    fn suites(&self) -> &[Suite] {
        self.workspace.suites()
    }

    fn term_list(&self, list: TermList) -> Option<&str> {
        let Workspace { policy, checkout, config, .. } = self.workspace;
        let cell = &self.lists[usize::from(list == TermList::GerundsAllowlist)];
        cell.get_or_init(|| policy.list(checkout, config, list)).as_deref()
    }

    fn is_home(&self) -> bool {
        self.info.is_home
    }

    fn delegation_call(&self, agent: &str) -> String {
        self.info.host.delegation_call(agent)
    }

    fn relative(&self, path: &Path) -> Option<String> {
        self.workspace.relative(path)
    }

    fn command(&self, line: &str) -> Command {
        self.workspace.with_tests_marked(shell::parse(line, &self.workspace.reader_dir))
    }

    fn command_of(&self, suite: &Suite) -> String {
        match self.workspace.project().is_observable(suite) {
            true => self.workspace.command_of(suite),
            false => self.workspace.own_run(),
        }
    }

    fn has_test_plan(&self) -> bool {
        let folders =
            PLANS_FOLDERS.iter().flat_map(|it| fs::read_dir(self.workspace.root().join(it)));
        let mut names = folders.flatten().flatten().map(|entry| entry.file_name());
        names.any(|name| name.to_string_lossy().to_lowercase().ends_with("-tests.md"))
    }

    fn text_of(&self, path: &Path) -> Option<String> {
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= SOURCE_LIMIT)?;
        fs::read_to_string(path).ok()
    }

    fn has_open_failure(&self, suite: &Suite) -> bool {
        self.workspace.summary(suite).has_open_failure
    }

    fn was_left_green(&self, suite: &Suite) -> bool {
        self.workspace.summary(suite).was_left_green
    }

    fn lint_issues(&self) -> &[LintIssue] {
        self.lint_issues.get_or_init(|| linting::open_issues(self))
    }

    fn overdue_lint_issues(&self) -> &[LintIssue] {
        self.overdue_lint_issues.get_or_init(|| linting::overdue(self))
    }

    fn changed_suites(&self) -> &[ChangedSuite] {
        self.owed.get_or_init(|| {
            let blame = self.blame();
            let owed = |suite: &Suite| {
                let inputs = Globs::new(&suite.paths);
                let changed: Vec<_> =
                    blame.paths.iter().filter(|path| inputs.admits(path)).cloned().collect();
                let is_as_it_was = || {
                    self.baseline_fingerprint(suite)
                        .is_some_and(|was| was == self.fingerprint(suite))
                };
                ((blame.is_open_ended || !changed.is_empty()) && !is_as_it_was())
                    .then(|| ChangedSuite { suite: suite.clone(), changed })
            };
            let is_blameless = blame.paths.is_empty() && !blame.is_open_ended;
            if is_blameless { Vec::new() } else { self.suites().iter().filter_map(owed).collect() }
        })
    }

    fn verdict(&self, suite: &Suite) -> SuiteVerdict {
        let mut verdict = self.workspace.verdict(suite);
        if verdict.verdict == Verdict::Partial && self.packages_suffice(suite, &verdict) {
            verdict.verdict = Verdict::Green;
            verdict.reason = "the changed packages and their dependents passed".to_owned();
        }
        verdict
    }

    fn run(&self, suite: &Suite) -> SuiteVerdict {
        let spent = Timestamp::now().duration_since(self.now).unsigned_abs();
        let time_limit = RUN_TIME.checked_sub(spent).filter(|_| !suite.command.is_empty());
        if time_limit.is_some() {
            let launch = Launch::of_suite(&self.workspace.project(), suite);
            let options = Options { quiet: true, time_limit, env: Vec::new() };
            let ran = recording::launch(self.workspace, launch, options);
            if let Some(fault) = ran.map_or_else(Some, |ran| ran.fault) {
                self.notice(format!("`run_on_stop` failed: {fault:#}"));
            }
        }
        self.verdict(suite)
    }

    fn fingerprint(&self, suite: &Suite) -> Fingerprint {
        self.workspace.tree().fingerprint(suite)
    }

    fn baseline_fingerprint(&self, suite: &Suite) -> Option<Fingerprint> {
        self.baseline()?.fingerprints.get(&suite.name).cloned()
    }

    fn is_back_at(&self, suite: &Suite, origin: Option<&Fingerprint>) -> bool {
        let is_input = |path: &String| !self.kinds().is_inert(path) && suite.depends_on(path);
        let changed =
            || git::changed_since(self.workspace.root(), self.file.first_commit.as_ref()?);
        match origin {
            Some(origin) => *origin == self.fingerprint(suite),
            None => changed().is_some_and(|paths| !paths.iter().any(is_input)),
        }
    }

    fn old_failures(&self, suite: &Suite) -> Vec<String> {
        let kept = self.baseline().and_then(|baseline| baseline.failures.get(&suite.name));
        let since = self
            .baseline_fingerprint(suite)
            .map(|was| self.workspace.checkout.failures_on(suite, &was));
        kept.cloned().into_iter().chain(since).flatten().collect()
    }

    fn has_tests(&self, suite: &Suite) -> bool {
        // Deleting every test makes no project one without tests.
        suites::has_tests(self.workspace, suite)
            || self
                .blame()
                .paths
                .iter()
                .any(|path| self.kinds().of(path) == FileKind::Test && suite.depends_on(path))
            || !self.test_comparison().departed.is_empty()
    }

    fn is_accepted(&self, suite: &Suite) -> bool {
        self.workspace.checkout.is_accepted(suite, &self.workspace.tree())
    }

    fn only_formatted(&self, suite: &Suite) -> Option<Vec<String>> {
        suites::only_formatted(self.workspace, suite)
    }

    fn test_comparison(&self) -> &TestComparison {
        self.comparison.get_or_init(|| {
            let mut comparison = self.workspace.compare_tests(self.changes());
            comparison.unchecked.extend(self.texts().1.iter().cloned());
            comparison
        })
    }

    fn changed_without_red(&self) -> Vec<String> {
        let is_suspect = |path: &String| {
            let mut suites = self.suites().iter().filter(|suite| suite.depends_on(path)).peekable();
            self.kinds().of(path) == FileKind::Source
                && !self.file.rules.touches.edited.contains_key(path)
                && suites.peek().is_some_and(|suite| !suite.command.is_empty())
                && !suites.any(|suite| self.has_seen_red(suite))
        };
        if self.baseline().is_none() || !self.blame().paths.iter().any(is_suspect) {
            return Vec::new();
        }
        let earlier = || {
            let before = |change: &FileChange| Some((change.path.clone(), change.before.clone()?));
            self.changes().iter().filter_map(before).collect()
        };
        let adds_behaviour = |change: &&FileChange| {
            code::Edit::parse(change).is_some_and(|edit| !edit.new_behaviour(&earlier).is_empty())
        };
        let suspects = self.changes().iter().filter(|change| is_suspect(&change.path)).take(20);
        suspects.filter(adds_behaviour).map(|change| change.path.clone()).collect()
    }

    fn uncovered(&self) -> Uncovered {
        match self.changed_suites() {
            [] => Uncovered::default(),
            owed => coverage::uncovered(self.workspace, owed, || self.changes()),
        }
    }

    fn policy_changes(&self) -> Vec<String> {
        let began_with = self.file.policy.as_ref();
        began_with
            .map(|policy| policy.changes(self.workspace.root(), self.config()))
            .unwrap_or_default()
    }

    fn uncommitted(&self) -> &BTreeSet<String> {
        self.uncommitted.get_or_init(|| {
            let root = self.workspace.root();
            let mut paths = self.or_all(git::uncommitted(root));
            paths.extend(git::differing(root, &["--cached"]).unwrap_or_default());
            paths
        })
    }

    fn unpublished(&self) -> BTreeSet<String> {
        self.or_all(git::unpublished(self.workspace.root()))
    }

    fn unpublished_elsewhere(&self, name: &str) -> BTreeSet<String> {
        git::unpublished_elsewhere(self.workspace.root(), name).unwrap_or_default()
    }

    fn unstaged(&self) -> Vec<(String, bool)> {
        let root = self.workspace.root();
        let tracked = git::differing(root, &[]).into_iter().flatten().map(|path| (path, true));
        tracked
            .chain(git::untracked(root).into_iter().flatten().map(|path| (path, false)))
            .collect()
    }
}
