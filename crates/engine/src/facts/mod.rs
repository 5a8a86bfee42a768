//! Answers the rules' questions about one session in one project.

pub mod edited;
mod formatting;
mod git;
mod git_hooks;
mod subjects;
pub(crate) mod suites;
mod ties;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use greenlatch_evidence::ledger::{Insight, base_name};
use greenlatch_model::command::{Command, Step};
use greenlatch_model::config::{Suite, TermList};
use greenlatch_model::files::{FileKind, SOURCE_LIMIT};
use greenlatch_model::run::Fingerprint;
use greenlatch_model::verdict::SuiteVerdict;
use greenlatch_model::{RelPath, Timestamp};
use greenlatch_rules::{Changes, Facts, FileStatus, Git, JobResults, Project, Runs};
use greenlatch_shell as shell;

use crate::blame::Blame;
use crate::session_file::{SessionFile, SessionInfo};
use crate::workspace::Workspace;

const PLANS_FOLDERS: [&str; 3] = [".claude/plans", ".paul/plans", ".sisyphus/plans"];

pub struct SessionFacts<'a> {
    pub workspace: &'a Workspace,
    pub info: SessionInfo<'a>,
    pub blame: Blame<'a>,
    pub now: Timestamp,
    /// Faults that jobs have met, for the user.
    pub notices: RefCell<Vec<String>>,
    lists: [OnceCell<Option<String>>; 2],
    status: OnceCell<BTreeMap<RelPath, FileStatus>>,
}

impl<'a> SessionFacts<'a> {
    pub fn new(workspace: &'a Workspace, file: &'a SessionFile, info: SessionInfo<'a>) -> Self {
        let (notices, lists, status) = Default::default();
        let (blame, now) = (Blame::new(workspace, file, info), Timestamp::now());
        Self { workspace, info, blame, now, notices, lists, status }
    }

    /// The views that the rules get.
    pub fn views<'v>(&'v self, done: &'v JobResults) -> Facts<'v> {
        let (config, kinds) = (&self.workspace.config, &self.workspace.checkout.kinds);
        let (now, is_home, changes) = (self.now, self.info.is_home, &self.blame);
        Facts { now, config, kinds, is_home, project: self, runs: self, changes, git: self, done }
    }

    pub fn notice(&self, notice: String) {
        self.notices.borrow_mut().push(notice);
    }

    /// The packages that the agent's changes and the uncommitted ones can affect; `None` for all.
    fn affected_packages(&self, suite: &Suite) -> Option<Vec<String>> {
        let own = Some(self.blame.own()).filter(|own| !own.is_open_ended)?;
        let paths = own.paths.iter().chain(self.status().keys());
        let inputs: Vec<_> =
            paths.filter(|it| self.workspace.is_input(suite, it)).cloned().collect();
        (!inputs.is_empty()).then(|| self.workspace.affected_packages(suite, &inputs))?
    }
}

impl Project for SessionFacts<'_> {
    fn suites(&self) -> &[Suite] {
        self.workspace.suites()
    }

    fn term_list(&self, list: TermList) -> Option<&str> {
        let Workspace { policy, checkout, config, .. } = self.workspace;
        let cell = &self.lists[list as usize];
        let read = || policy.list(checkout, config, list).map_err(|it| self.notice(it)).ok()?;
        cell.get_or_init(read).as_deref()
    }

    fn delegation_call(&self, agent: &str) -> String {
        self.info.host.delegation_call(agent)
    }

    fn relative(&self, path: &Path) -> Option<RelPath> {
        self.workspace.relative(path)
    }

    fn file_at(&self, path: &Path) -> Option<RelPath> {
        self.workspace.file_at(path)
    }

    fn command(&self, line: &str) -> Command {
        self.command_in(&self.workspace.reader_dir, line)
    }

    fn command_in(&self, dir: &Path, script: &str) -> Command {
        self.workspace.with_tests_marked(shell::parse(script, dir))
    }

    fn command_of(&self, suite: &Suite) -> String {
        match self.workspace.needs_own_run(suite) {
            true => self.workspace.own_run_for(suite),
            false => self.workspace.command_of(suite),
        }
    }

    fn may_test(&self, suite: &Suite, path: &str) -> bool {
        !greenlatch_reporters::is_for_other_languages(&suite.command, path)
    }

    fn is_check(&self, suite: &Suite) -> bool {
        self.workspace.project().is_check(suite)
    }

    fn has_test_plan(&self) -> bool {
        let folders =
            PLANS_FOLDERS.iter().flat_map(|it| fs::read_dir(self.workspace.root().join(it)));
        let mut names = folders.flatten().flatten().map(|entry| entry.file_name());
        names.any(|name| name.to_string_lossy().to_lowercase().ends_with("-tests.md"))
    }

    fn script(&self, dir: &Path, name: &str) -> Option<String> {
        let text = dir.ancestors().find_map(|dir| self.text_of(&dir.join("package.json")))?;
        let manifest: serde_json::Value = serde_json::from_str(&text).ok()?;
        manifest["scripts"][name].as_str().map(str::to_owned)
    }

    fn script_of(&self, step: &Step) -> Option<String> {
        self.workspace.project().script_of(step)
    }

    fn has_entry(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok()
    }

    fn has_file(&self, path: &RelPath) -> bool {
        self.workspace.root().join(path).is_file()
    }

    fn is_empty_folder(&self, path: &RelPath) -> bool {
        fs::read_dir(self.workspace.root().join(path)).is_ok_and(|mut it| it.next().is_none())
    }

    fn text_of(&self, path: &Path) -> Option<String> {
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= SOURCE_LIMIT)?;
        fs::read_to_string(path).ok()
    }
}

impl Runs for SessionFacts<'_> {
    fn has_open_failure(&self, suite: &Suite) -> bool {
        self.workspace.summary(suite).has_open_failure
    }

    fn open_failures(&self, suite: &Suite) -> Vec<String> {
        let failures = self.workspace.checkout.open_failures(suite);
        failures.iter().map(|name| base_name(name).to_owned()).collect()
    }

    fn was_left_green(&self, suite: &Suite) -> bool {
        self.workspace.summary(suite).was_left_green
    }

    fn verdict(&self, suite: &Suite) -> SuiteVerdict {
        self.workspace.verdict_given(suite, &|| self.affected_packages(suite))
    }

    fn fingerprint(&self, suite: &Suite) -> Fingerprint {
        self.workspace.fingerprint(suite)
    }

    fn has_tests(&self, suite: &Suite) -> bool {
        let kinds = &self.workspace.checkout.kinds;
        let is_its_test =
            |path: &RelPath| kinds.of(path) == FileKind::Test && suite.depends_on(path);
        // Deleting every test makes no project one without tests.
        suites::has_tests(self.workspace, suite)
            || self.blame.own().paths.iter().any(is_its_test)
            || !self.blame.test_comparison().departed.is_empty()
    }

    fn is_accepted(&self, suite: &Suite) -> bool {
        self.workspace.checkout.is_accepted(suite, &self.workspace.tree())
    }

    fn only_formatted(&self, suite: &Suite) -> Option<Vec<RelPath>> {
        formatting::only_formatted(self.workspace, &self.blame.file.rules, suite)
    }
}
