//! A project in memory, for the rules' tests. It lies at `/p`, and its one suite runs by `pytest`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use greenlatch_model::command::{Action, Command, TestCommand};
use greenlatch_model::config::{self, Config, Suite, TermList};
use greenlatch_model::event::{Caller, Decision, Opening, Stop};
use greenlatch_model::files::FileKinds;
use greenlatch_model::gap::Gap;
use greenlatch_model::run::{Fingerprint, Scope, Target};
use greenlatch_model::syntax::{BehaviourKind, NewBehaviour, TestChange, TestComparison};
use greenlatch_model::text::Names;
use greenlatch_model::verdict::{Mention, Reason, SuiteVerdict, Trouble};
use greenlatch_model::{RelPath, Timestamp};

use crate::{
    Act, ChangedSuite, Changes, Facts, FileStatus, Git, Job, JobResults, LeftOut, Project, Runs,
    ShellWrite, State, Tie, Uncovered,
};

pub const SOURCE: &str = "src/calc.py";

/// A test sets the fields that matter to it.
pub struct Fake {
    pub config: Config,
    pub reason: Reason,
    pub mentions: Vec<Mention>,
    pub has_tests: bool,
    pub is_accepted: bool,
    pub only_formatted: bool,
    pub changed: Vec<ChangedSuite>,
    pub is_undone: bool,
    pub old_failures: Vec<String>,
    pub comparison: TestComparison,
    pub gaps: Vec<Gap>,
    pub policy_changes: Vec<String>,
    pub status: BTreeMap<RelPath, FileStatus>,
    pub unpublished: BTreeSet<RelPath>,
    /// Of whatever a commit leaves out.
    pub tie: Tie,
    pub by_shell: Vec<ShellWrite>,
    pub was_green: bool,
    pub adds_behaviour: bool,
    pub done: JobResults,
    pub state: State,
    kinds: FileKinds,
}

pub fn red() -> Reason {
    Reason::Failing(Names::new(&["test_add"], 5))
}

pub fn missing() -> Reason {
    Reason::NoRun { ignored_pass: false }
}

pub fn partial() -> Reason {
    Reason::NoFullPass { narrowed: Some("filtered".to_owned()), open_failures: Vec::new() }
}

impl Fake {
    /// The agent has changed the source and not committed it. `settings` follow the suite's.
    pub fn new(reason: Reason, settings: &str) -> Self {
        let text = format!("[[suite]]\nname = 'calc'\ncommand = 'pytest'\n{settings}");
        let (config, source) = (config::parse(&text).unwrap().config, RelPath::new(SOURCE));
        let changed =
            ChangedSuite { suite: config.suites[0].clone(), changed: vec![source.clone()] };
        Self {
            config,
            reason,
            mentions: Vec::new(),
            has_tests: true,
            is_accepted: false,
            only_formatted: false,
            changed: vec![changed],
            is_undone: false,
            old_failures: Vec::new(),
            comparison: TestComparison::default(),
            gaps: Vec::new(),
            policy_changes: Vec::new(),
            status: [(source, FileStatus { is_unstaged: true, ..FileStatus::default() })].into(),
            unpublished: BTreeSet::new(),
            tie: Tie::Direct,
            by_shell: Vec::new(),
            was_green: false,
            adds_behaviour: false,
            done: JobResults::default(),
            state: State::default(),
            kinds: FileKinds::default(),
        }
    }

    /// As in the engine, rules that ask for a job leave the state as it was.
    fn ask(
        &mut self,
        rules: impl Fn(&Facts, &mut State) -> Result<crate::Response, Job>,
    ) -> Result<Decision, Job> {
        let (now, is_home, mut state) = (Timestamp::UNIX_EPOCH, true, self.state.clone());
        let Self { config, kinds, done, .. } = &*self;
        let (project, runs, changes, git) = (&*self, &*self, &*self, &*self);
        let facts = Facts { now, config, kinds, is_home, project, runs, changes, git, done };
        let response = rules(&facts, &mut state)?;
        self.state = state;
        Ok(response.into_decision(None))
    }

    pub fn try_stop(&mut self, stop: &Stop) -> Result<Decision, Job> {
        self.ask(|facts, state| crate::stop(stop, &Caller::Main(None), facts, state))
    }

    pub fn says(&mut self, message: &str) -> Decision {
        self.try_stop(&Stop { message: message.to_owned(), ..Stop::default() }).unwrap()
    }

    pub fn briefing(&mut self) -> String {
        let start = |facts: &Facts, state: &mut State| {
            Ok(crate::session_start(Opening::New, &Caller::Main(None), &[], facts, state))
        };
        self.ask(start).unwrap().context.unwrap_or_default()
    }

    pub fn acts(&mut self, act: Act<'_>) -> Decision {
        self.ask(|facts, state| crate::before_tool(act, &Caller::Main(None), facts, state)).unwrap()
    }

    pub fn runs(&mut self, line: &str) -> Decision {
        self.acts(Act::Shell(&self.command(line)))
    }
}

impl Project for Fake {
    fn suites(&self) -> &[Suite] {
        &self.config.suites
    }

    fn term_list(&self, _: TermList) -> Option<&str> {
        None
    }

    fn delegation_call(&self, agent: &str) -> String {
        format!("Agent({agent})")
    }

    fn relative(&self, path: &Path) -> Option<RelPath> {
        Some(RelPath::new(greenlatch_model::slashed(path.strip_prefix("/p").ok()?)))
    }

    /// `pytest` is the whole suite, and with any argument a part.
    fn command(&self, line: &str) -> Command {
        let mut command = greenlatch_shell::parse(line, Path::new("/p"));
        for step in command.steps.iter_mut().filter(|step| step.program() == "pytest") {
            let scope = if step.words.len() == 1 {
                Scope::Full
            } else {
                Scope::Partial("filtered".to_owned())
            };
            let targets = vec![Target { suite: Some("calc".to_owned()), scope }];
            step.action = Action::Test(TestCommand { targets, ..TestCommand::default() });
        }
        command
    }

    fn script_of(&self, _: &greenlatch_model::command::Step) -> Option<String> {
        None
    }

    fn command_in(&self, _: &Path, script: &str) -> Command {
        self.command(script)
    }

    fn command_of(&self, suite: &Suite) -> String {
        suite.command.clone()
    }

    fn may_test(&self, _: &Suite, _: &str) -> bool {
        true
    }

    fn is_check(&self, _: &Suite) -> bool {
        false
    }

    fn has_test_plan(&self) -> bool {
        false
    }

    fn script(&self, _: &Path, _: &str) -> Option<String> {
        None
    }

    fn has_entry(&self, path: &Path) -> bool {
        self.text_of(path).is_some()
    }

    fn has_file(&self, _: &RelPath) -> bool {
        true
    }

    fn is_empty_folder(&self, _: &RelPath) -> bool {
        false
    }

    fn text_of(&self, _: &Path) -> Option<String> {
        None
    }
}

impl Runs for Fake {
    fn has_open_failure(&self, _: &Suite) -> bool {
        matches!(self.reason, Reason::Failing(_))
    }

    fn open_failures(&self, _: &Suite) -> Vec<String> {
        let Reason::Failing(names) = &self.reason else { return Vec::new() };
        names.to_string().split(", ").map(str::to_owned).collect()
    }

    fn was_left_green(&self, _: &Suite) -> bool {
        matches!(self.reason, Reason::Passed(_))
    }

    fn verdict(&self, suite: &Suite) -> SuiteVerdict {
        SuiteVerdict {
            suite: suite.name.clone(),
            verdict: self.reason.verdict(),
            reason: self.reason.clone(),
            next: suite.command.clone(),
            changed: Vec::new(),
            failing: self.open_failures(suite),
            mentions: self.mentions.clone(),
            counts: None,
            finished: None,
            affected: None,
            first_message: None,
            ran_in_full: true,
            open_failure: self.has_open_failure(suite),
            running: self.reason == Reason::Incomplete(Trouble::Running),
        }
    }

    fn fingerprint(&self, _: &Suite) -> Fingerprint {
        Fingerprint("now".to_owned())
    }

    fn has_tests(&self, _: &Suite) -> bool {
        self.has_tests
    }

    fn is_accepted(&self, _: &Suite) -> bool {
        self.is_accepted
    }

    fn only_formatted(&self, _: &Suite) -> Option<Vec<RelPath>> {
        self.only_formatted.then(|| vec![RelPath::new(SOURCE)])
    }
}

impl Changes for Fake {
    fn suites(&self) -> &[ChangedSuite] {
        &self.changed
    }

    fn baseline_fingerprint(&self, _: &Suite) -> Option<Fingerprint> {
        Some(Fingerprint("before".to_owned()))
    }

    fn is_back_at(&self, _: &Suite, _: Option<&Fingerprint>) -> bool {
        self.is_undone
    }

    fn old_failures(&self, _: &Suite) -> Vec<String> {
        self.old_failures.clone()
    }

    fn test_comparison(&self) -> &TestComparison {
        &self.comparison
    }

    fn uncommitted_weakenings(&self, _: &[RelPath]) -> Vec<TestChange> {
        self.comparison.weakenings.clone()
    }

    fn made_without_red(&self, wanted: &dyn Fn(&str) -> bool) -> Vec<(RelPath, NewBehaviour)> {
        let gained = (RelPath::new(SOURCE), NewBehaviour { line: 3, kind: BehaviourKind::Branch });
        Vec::from_iter((self.adds_behaviour && wanted(SOURCE)).then_some(gained))
    }

    fn has_worked_on_tests(&self, _: &Suite) -> bool {
        !self.comparison.new_or_changed.is_empty()
    }

    fn tests_in_refactor(&self) -> TestComparison {
        self.comparison.clone()
    }

    fn has_left_refactor(&self) -> bool {
        !self.comparison.new_or_changed.is_empty()
    }

    fn tests_set_aside(&self) -> Vec<RelPath> {
        Vec::new()
    }

    fn by_shell(&self) -> Vec<ShellWrite> {
        self.by_shell.clone()
    }

    fn newly_failing(&self) -> Vec<&Suite> {
        self.config.suites.iter().filter(|it| self.was_green && self.has_open_failure(it)).collect()
    }

    fn gaps(&self) -> Vec<Gap> {
        self.gaps.clone()
    }

    fn uncovered(&self) -> Uncovered {
        Uncovered::default()
    }

    fn to_policy(&self) -> Vec<String> {
        self.policy_changes.clone()
    }
}

impl Git for Fake {
    fn ignored(&self) -> Vec<RelPath> {
        Vec::new()
    }

    fn untracked(&self) -> Vec<RelPath> {
        Vec::new()
    }

    fn hook_rewrites_code(&self) -> bool {
        false
    }

    fn branch(&self) -> Option<String> {
        None
    }

    fn ahead(&self, _: &str, _: &str) -> Option<BTreeSet<RelPath>> {
        None
    }

    fn status(&self) -> &BTreeMap<RelPath, FileStatus> {
        &self.status
    }

    fn unpublished(&self) -> BTreeSet<RelPath> {
        self.unpublished.clone()
    }

    fn unpublished_elsewhere(&self, name: &str) -> BTreeSet<RelPath> {
        (name == "other").then(|| RelPath::new(SOURCE)).into_iter().collect()
    }

    fn committed_since(&self, _: &str) -> Option<BTreeMap<RelPath, bool>> {
        None
    }

    fn ties(&self, _: &BTreeSet<RelPath>, left_out: &[LeftOut]) -> Vec<Tie> {
        vec![self.tie; left_out.len()]
    }

    fn held_as_at_green(&self, _: &Suite, left_out: &[LeftOut]) -> Option<Vec<RelPath>> {
        self.was_green.then(|| left_out.iter().map(|file| file.path.clone()).collect())
    }

    fn line(&self, arguments: &[&str]) -> String {
        format!("git {}", arguments.join(" "))
    }
}
