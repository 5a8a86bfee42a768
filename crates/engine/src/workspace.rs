//! One project under one policy: its config, its suites, and its content, scanned when first asked.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use greenlatch_evidence::ledger::{Insight, Summary, unnamed_suite};
use greenlatch_evidence::{Checkout, Tree, root};
use greenlatch_model::command::{Action, Command, Step};
use greenlatch_model::config::{Config, ConfigError, Level, Levels, NeededAt, Parsed, Suite};
use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKinds;
use greenlatch_model::run::Fingerprint;
use greenlatch_model::slashed;
use greenlatch_model::syntax::TestComparison;
use greenlatch_model::verdict::{Reason, SuiteVerdict, Verdict};
use greenlatch_model::{RelPath, text};
use greenlatch_reporters::{Project, discover};
use greenlatch_reporters::{is_runner_config, narrowing};
use greenlatch_shell as shell;

use crate::exports::Exports;
use crate::policy::Policy;
use crate::readiness::NotReady;
use crate::surroundings::OnDisk;

/// One project under one policy.
pub struct Workspace {
    pub(crate) checkout: Checkout,
    pub(crate) config: Config,
    pub(crate) policy: Policy,
    /// Why the config can't be used. The rules are then off, but for `protect` if it is broken.
    pub(crate) fault: Option<String>,
    /// Sentences on settings that have no effect.
    pub warnings: Vec<String>,
    /// Is told how many files a scan has read so far, and `None` when it has ended.
    pub scan_progress: fn(Option<usize>),
    /// The folder in which whoever reads a verdict's next command will type it.
    pub(crate) reader_dir: PathBuf,
    /// What is exported in that reader's shell.
    pub(crate) reader_exports: Exports,
    suites: OnceCell<Vec<Suite>>,
    tree: RefCell<Option<Rc<Tree>>>,
    pub(crate) has_looked_for_foreign: Cell<bool>,
    /// The last answer of each suite's `ready` command, by the suite's name.
    pub(crate) readiness: RefCell<HashMap<String, Option<NotReady>>>,
}

/// The root of the project in which a command was started.
pub fn project_root(dir: &Path) -> Result<PathBuf> {
    if !dir.is_dir() {
        bail!("there is no folder {}", dir.display());
    }
    root::of_folder(dir).context("this folder can't be a project; go to one, put a greenlatch.toml in it if it is your home folder, or set up all your projects with `greenlatch init --user`")
}

impl Workspace {
    /// The project at or above `dir`, even if its config is broken.
    pub fn open(dir: &Path) -> Result<Self> {
        let root = project_root(dir)?;
        Ok(Self::under(Policy::read(&root), root))
    }

    pub(crate) fn under(policy: Policy, root: PathBuf) -> Self {
        let (Parsed { config, warnings }, fault) = match policy.parse() {
            Ok(parsed) => (parsed, None),
            Err(fault) => {
                let mut config = Config { rules: Levels::only_protect(), ..Config::default() };
                if let Some(ConfigError::NeedsUpgrade(_)) = fault.downcast_ref() {
                    config.rules.protect = Level::Off;
                }
                (Parsed { config, warnings: Vec::new() }, Some(fault.to_string()))
            }
        };
        let kinds = FileKinds::new(&config.files).with_runner_configs(is_runner_config);
        let kinds = kinds.with_surroundings(Arc::new(OnDisk::new(root.clone())));
        let mut checkout = Checkout::new(root.clone(), kinds);
        checkout.commands =
            config.suites.iter().map(|suite| (suite.dir.clone(), suite.command.clone())).collect();
        Self {
            reader_dir: root,
            reader_exports: Exports::default(),
            checkout,
            config,
            policy,
            fault,
            warnings,
            scan_progress: |_| {},
            suites: OnceCell::new(),
            tree: RefCell::default(),
            has_looked_for_foreign: Cell::new(false),
            readiness: RefCell::default(),
        }
    }

    /// Fails if the config is broken.
    pub fn ensure_sound(&self) -> Result<()> {
        self.fault.as_ref().map_or(Ok(()), |fault| bail!("{fault}"))
    }

    pub(crate) fn root(&self) -> &Path {
        &self.checkout.root
    }

    pub(crate) fn is_on(&self) -> bool {
        self.policy.switch.guard_enabled
    }

    /// The suites. Where none is known, a nameless one stands in, so that runs are still recorded.
    pub(crate) fn suites(&self) -> &[Suite] {
        if !self.config.suites.is_empty() {
            return &self.config.suites;
        }
        self.suites.get_or_init(|| {
            let kept = Some(self.policy.detected_suites.clone()).filter(|kept| !kept.is_empty());
            let suites = kept.unwrap_or_else(|| discover::suites(self.root()));
            if suites.is_empty() { vec![unnamed_suite()] } else { suites }
        })
    }

    /// The suites that have a command.
    pub(crate) fn known_suites(&self) -> &[Suite] {
        match self.suites() {
            [only] if *only == unnamed_suite() => &[],
            suites => suites,
        }
    }

    /// Those of them that are no lint, type, format or build checks.
    pub(crate) fn test_suites(&self) -> Vec<Suite> {
        self.known_suites().iter().filter(|it| !self.project().is_check(it)).cloned().collect()
    }

    /// The suite that `--suite` names.
    pub(crate) fn suite_named(&self, name: &str) -> Result<&Suite> {
        self.known_suites().iter().find(|suite| suite.name == name).with_context(|| {
            let names: Vec<_> = self.known_suites().iter().map(|suite| &suite.name).collect();
            match names.is_empty() {
                true => format!("there is no suite `{name}`; add a [[suite]] to greenlatch.toml"),
                false => format!("there is no suite `{name}`; there is {}", text::list(&names, 20)),
            }
        })
    }

    /// The suite under which a run for the suite of this name, or for none, is recorded.
    pub(crate) fn suite_or_unnamed(&self, name: Option<&str>) -> Suite {
        let named = self.suites().iter().find(|suite| Some(suite.name.as_str()) == name);
        named.cloned().unwrap_or_else(unnamed_suite)
    }

    pub(crate) fn project(&self) -> Project<'_> {
        Project { root: self.root(), suites: self.known_suites() }
    }

    /// The line that runs a suite from the reader's folder. In another, it would run a part or fail.
    pub(crate) fn command_of(&self, suite: &Suite) -> String {
        let dir = root::resolve(&self.root().join(&suite.dir));
        let dir = match root::relative(&self.reader_dir, &dir) {
            _ if self.reader_dir == self.root() => suite.dir.clone(),
            Some(below) if below.is_empty() => ".".to_owned(),
            _ => slashed(dir),
        };
        self.typed(&Suite { dir, ..suite.clone() })
    }

    fn typed(&self, suite: &Suite) -> String {
        self.reader_exports.reset(self.project()) + &suite.command_from_root()
    }

    /// Whether the suite's own command may not count if the agent types it.
    pub(crate) fn needs_own_run(&self, suite: &Suite) -> bool {
        let is_nested = self.relative(&self.root().join(&suite.dir)).is_none();
        is_nested
            || suite.ready.is_some()
            || !self.project().is_observable(suite)
            || crate::attempts::is_redirected(self, suite)
    }

    /// The line that runs this project's suites through us, from the reader's folder.
    pub(crate) fn own_run(&self) -> String {
        let is_inside = self.relative(&self.reader_dir).is_some();
        let dir = if is_inside { ".".into() } else { slashed(self.root()) };
        self.typed(&Suite { dir, ..Suite::new("", "greenlatch run") })
    }

    /// The same for one suite, if it would otherwise start those that a stop does not need.
    pub(crate) fn own_run_for(&self, suite: &Suite) -> String {
        match self.known_suites().iter().all(|other| other.is_needed_at(NeededAt::Stop)) {
            true => self.own_run(),
            false => {
                let name = shlex::try_quote(&suite.name).unwrap_or_default();
                format!("{} --suite {name}", self.own_run())
            }
        }
    }

    /// `command` with the steps marked that run this project's tests.
    pub(crate) fn with_tests_marked(&self, mut command: Command) -> Command {
        self.project().mark_tests(&mut command);
        command
    }

    /// The same, with what `greenlatch run -- …` does besides testing as steps of its own, so that
    /// wrapping a command hides it from no rule.
    pub(crate) fn unwrapped(&self, parsed: &Command) -> Command {
        let marked = self.with_tests_marked(parsed.clone());
        let mut command = Command { steps: Vec::new(), ..marked.clone() };
        for (typed, step) in parsed.steps.iter().zip(marked.steps) {
            if let Some(line) = wrapped_line(typed) {
                let dir = typed.dir.as_deref().unwrap_or(self.root());
                let inner = self.with_tests_marked(shell::parse(&line, dir));
                command.understood &= inner.understood;
                let others =
                    inner.steps.into_iter().filter(|it| !matches!(it.action, Action::Test(_)));
                command.steps.extend(others.map(|it| Step {
                    joint: step.joint,
                    nested: true,
                    ..it
                }));
            }
            command.steps.push(step);
        }
        command
    }

    /// An absolute path as seen from the root, unless it lies outside or in a nested project.
    pub(crate) fn relative(&self, path: &Path) -> Option<RelPath> {
        let path = root::resolve(path);
        let relative = root::relative(self.root(), &path)?;
        root::marked(&path).is_none_or(|owner| owner == self.root()).then_some(relative)
    }

    /// The same, also behind a link, and in a nested project that a suite from outside it may use.
    pub(crate) fn file_at(&self, path: &Path) -> Option<RelPath> {
        let file = self.checkout.file_at(path)?;
        let owner = root::marked(&root::resolve(path));
        let Some(nested) = owner.filter(|it| it != self.root() && it.starts_with(self.root()))
        else {
            return Some(file);
        };
        let may_use = |suite: &Suite| {
            suite.depends_on(&file) && !self.root().join(&suite.dir).starts_with(&nested)
        };
        self.known_suites().iter().any(may_use).then_some(file)
    }

    /// The inputs, as the last scan saw them.
    pub(crate) fn tree(&self) -> Rc<Tree> {
        let scanned = self.tree.borrow().clone();
        scanned.unwrap_or_else(|| self.rescan())
    }

    pub(crate) fn rescan(&self) -> Rc<Tree> {
        let progress = self.scan_progress;
        let tree = Rc::new(self.checkout.scan_with(&|files| progress(Some(files))));
        progress(None);
        self.tree.replace(Some(Rc::clone(&tree)));
        tree
    }

    /// How a suite's runs have gone, with no scan unless a foreign report waits.
    pub(crate) fn summary(&self, suite: &Suite) -> Summary {
        self.take_in_foreign();
        self.checkout.summary(suite)
    }

    pub(crate) fn verdict(&self, suite: &Suite) -> SuiteVerdict {
        self.verdict_given(suite, &|| None)
    }

    /// The verdict where only the `affected` packages must pass, with the reader's next command.
    pub(crate) fn verdict_given(
        &self,
        suite: &Suite,
        affected: &dyn Fn() -> Option<Vec<String>>,
    ) -> SuiteVerdict {
        self.take_in_foreign();
        let mut verdict = self.checkout.verdict(suite, &self.tree(), affected);
        let may_be_flaky = suite.retries > 0
            && matches!(verdict.reason, Reason::Failing(_) | Reason::PassedAlone(_));
        if may_be_flaky || (verdict.verdict != Verdict::Green && self.needs_own_run(suite)) {
            verdict.next = self.own_run_for(suite);
        } else if !suite.command.is_empty() {
            verdict.next = self.command_of(suite);
        }
        verdict.affected = crate::affected::progress(self, suite, &verdict);
        verdict
    }

    pub(crate) fn fingerprint(&self, suite: &Suite) -> Fingerprint {
        self.tree().fingerprint(suite)
    }

    pub(crate) fn is_input(&self, suite: &Suite, path: &str) -> bool {
        let kinds = &self.checkout.kinds;
        !kinds.is_inert(path) && kinds.inputs_of(suite).admits(path)
    }

    pub(crate) fn verdicts(&self) -> Vec<SuiteVerdict> {
        self.suites().iter().map(|suite| self.verdict(suite)).collect()
    }
}

/// The command that a `greenlatch run` step is given.
fn wrapped_line(step: &Step) -> Option<String> {
    let Action::Greenlatch(arguments) = &step.action else { return None };
    let mut words = arguments.iter().map(String::as_str).peekable();
    words.next().filter(|subcommand| *subcommand == "run")?;
    while let Some(option) = words.next_if(|word| word.starts_with('-')) {
        match option {
            "--" => break,
            "--suite" => drop(words.next()),
            _ => {}
        }
    }
    words.peek()?;
    shlex::try_join(words).ok()
}

impl Insight for Workspace {
    fn compare_tests(&self, changes: &[FileChange]) -> TestComparison {
        let changes = narrowing::with_replaced_settings(self.root(), changes);
        let mut comparison = narrowing::compare_tests(&changes, &self.checkout.kinds);
        let definition = |class: &str| {
            let headers = [format!("class {class}("), format!("class {class}:")];
            let mut files = crate::gaps::files_with(self, &headers).map(|(_, text)| text);
            files.next().filter(|_| files.next().is_none())
        };
        let never_run = narrowing::never_run(&changes, &comparison.new_or_changed, &definition);
        comparison.weakenings.extend(never_run);
        comparison
    }

    fn affected_packages(&self, suite: &Suite, changed: &[RelPath]) -> Option<Vec<String>> {
        let changed: Vec<_> = changed.iter().map(RelPath::to_string).collect();
        discover::cargo::affected_packages(self.root(), &self.root().join(&suite.dir), &changed)
    }
}
