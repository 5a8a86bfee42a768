//! All that a rule may ask, in four read-only views. Some answers cost a scan or a call of git, so
//! a rule asks only for what it needs, and the cheapest thing first.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use greenlatch_model::command::{Command, Reach, Step};
use greenlatch_model::config::{Config, NeededAt, Suite, TermList};
use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKinds;
use greenlatch_model::gap::Gap;
use greenlatch_model::run::Fingerprint;
use greenlatch_model::syntax::{NewBehaviour, TestChange, TestComparison};
use greenlatch_model::verdict::SuiteVerdict;
use greenlatch_model::{RelPath, Timestamp};

use crate::jobs::JobResults;

/// A suite whose inputs the agent has changed.
#[derive(Clone, Debug)]
pub struct ChangedSuite {
    /// The suite.
    pub suite: Suite,
    /// Those inputs; empty if they can't be named.
    pub changed: Vec<RelPath>,
}

/// What coverage says of the lines that the agent added.
#[derive(Clone, Debug, Default)]
pub struct Uncovered {
    /// Files, with their added lines that no test executed.
    pub lines: Vec<(RelPath, Vec<u32>)>,
    /// The files that were measured, each with the file of coverage that tells of it.
    pub measured: Vec<(RelPath, RelPath)>,
    /// Clauses on why coverage could not be used.
    pub unchecked: Vec<String>,
}

/// A file that the agent's commands have changed since the baseline.
#[derive(Clone, Debug)]
pub struct ShellWrite {
    /// Its texts. A new file's earlier text is that of the files from which it may have moved.
    pub change: FileChange,
    /// No file had that path.
    pub is_new: bool,
    /// The earlier text is the baseline's. Otherwise it is a commit's, and may lack others' edits.
    pub is_exact: bool,
}

/// How a file differs between HEAD, git's index and the checkout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileStatus {
    /// The index differs from HEAD.
    pub is_staged: bool,
    /// The checkout differs from the index.
    pub is_unstaged: bool,
    /// HEAD lacks it.
    pub is_new: bool,
    /// How far a git command must reach to take it.
    pub reach: Reach,
}

/// A file of which a commit or push holds something other than the checkout does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftOut {
    /// Its path.
    pub path: RelPath,
    /// What is held.
    pub instead: Version,
    /// Git ignores it.
    pub is_ignored: bool,
}

/// A file's content as git has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// There is no such file.
    Absent,
    /// HEAD's.
    Head,
    /// The one that is staged.
    Index,
}

/// What the code shows of whether some changes need another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// Nothing links them.
    None,
    /// They lie together, or share a word.
    Faint,
    /// Some code loads both.
    Indirect,
    /// One loads the other.
    Direct,
}

/// One project, under the policy that the turn began with.
pub struct Facts<'a> {
    /// The time.
    pub now: Timestamp,
    /// The settings.
    pub config: &'a Config,
    /// What each file is to the tests.
    pub kinds: &'a FileKinds,
    /// The session lives in this project, and has not merely edited it.
    pub is_home: bool,
    /// How it is laid out.
    pub project: &'a dyn Project,
    /// What its tests have shown.
    pub runs: &'a dyn Runs,
    /// What the agent has changed.
    pub changes: &'a dyn Changes,
    /// What git has yet to store or send.
    pub git: &'a dyn Git,
    /// What has been run for this event.
    pub done: &'a JobResults,
}

/// How a project is laid out. No answer needs a scan.
pub trait Project {
    /// The suites.
    fn suites(&self) -> &[Suite];
    /// The text of a list of words, if there is one.
    fn term_list(&self, list: TermList) -> Option<&str>;
    /// The call that starts a subagent, in the host's own syntax.
    fn delegation_call(&self, agent: &str) -> String;
    /// An absolute path as seen from the root; `None` if it is not this project's.
    fn relative(&self, path: &Path) -> Option<RelPath>;
    /// The same, also in a nested project and behind a link, where its tests reach too.
    fn file_at(&self, path: &Path) -> Option<RelPath> {
        self.relative(path)
    }
    /// A command line with its test runs marked.
    fn command(&self, line: &str) -> Command;
    /// The same for a script that starts in `dir`.
    fn command_in(&self, dir: &Path, script: &str) -> Command;
    /// The line that runs a suite from the agent's folder, in a way that can count.
    fn command_of(&self, suite: &Suite) -> String;
    /// Whether the suite's runners may read the language of this file.
    fn may_test(&self, suite: &Suite, path: &str) -> bool;
    /// Whether the suite is a lint, type, format or build check, and so holds no tests.
    fn is_check(&self, suite: &Suite) -> bool;
    /// Whether a test plan lies in a plans folder.
    fn has_test_plan(&self) -> bool;
    /// The line of a script in the `package.json` nearest to a folder.
    fn script(&self, dir: &Path, name: &str) -> Option<String>;
    /// What a shell is given for a step that runs a script file, or a task of make or just.
    fn script_of(&self, step: &Step) -> Option<String>;
    /// Whether a file, a folder or a link lies at this absolute path.
    fn has_entry(&self, path: &Path) -> bool;
    /// Whether a file of the project lies there.
    fn has_file(&self, path: &RelPath) -> bool;
    /// Whether a folder with nothing in it lies there.
    fn is_empty_folder(&self, path: &RelPath) -> bool;
    /// The text of a small file, such as a commit message.
    fn text_of(&self, path: &Path) -> Option<String>;
}

/// What the recorded runs show of a suite.
pub trait Runs {
    /// Whether it has a failure that no run has closed. This needs no scan.
    fn has_open_failure(&self, suite: &Suite) -> bool;
    /// The names of those failures, without parameters. Nor does this.
    fn open_failures(&self, suite: &Suite) -> Vec<String>;
    /// Whether its last run made it green. Nor does this.
    fn was_left_green(&self, suite: &Suite) -> bool;
    /// The verdict on the content as it stands.
    fn verdict(&self, suite: &Suite) -> SuiteVerdict;
    /// The fingerprint of that content.
    fn fingerprint(&self, suite: &Suite) -> Fingerprint;
    /// Whether it has any tests at all.
    fn has_tests(&self, suite: &Suite) -> bool;
    /// Whether the user has accepted this content as it is.
    fn is_accepted(&self, suite: &Suite) -> bool;
    /// The files changed since the last green, if a formatter or a plain comment is all that did it.
    fn only_formatted(&self, suite: &Suite) -> Option<Vec<RelPath>>;
}

/// What the agent has changed since the baseline.
pub trait Changes {
    /// The suites whose inputs it has changed.
    fn suites(&self) -> &[ChangedSuite];
    /// The fingerprint of a suite's inputs at the baseline.
    fn baseline_fingerprint(&self, suite: &Suite) -> Option<Fingerprint>;
    /// Whether a suite's inputs are again as at an earlier baseline, with this fingerprint or none.
    fn is_back_at(&self, suite: &Suite, origin: Option<&Fingerprint>) -> bool;
    /// The failures that were on record before the agent changed anything.
    fn old_failures(&self, suite: &Suite) -> Vec<String>;
    /// How the changes treat the tests.
    fn test_comparison(&self) -> &TestComparison;
    /// How the tests in these files are weaker than HEAD's, whenever they were changed.
    fn uncommitted_weakenings(&self, files: &[RelPath]) -> Vec<TestChange>;
    /// The first few of the `wanted` source files that gained behaviour with no red seen.
    fn made_without_red(&self, wanted: &dyn Fn(&str) -> bool) -> Vec<(RelPath, NewBehaviour)>;
    /// Whether it has added to the suite's tests, or changed one.
    fn has_worked_on_tests(&self, suite: &Suite) -> bool;
    /// How its changes since it declared a refactor treat the tests.
    fn tests_in_refactor(&self) -> TestComparison;
    /// Whether it has evidently added a test since then. This needs no scan.
    fn has_left_refactor(&self) -> bool;
    /// The test files whose uncommitted changes git has taken out, where that is all that it did.
    fn tests_set_aside(&self) -> Vec<RelPath>;
    /// The text files that it may have changed by other means than an editing tool.
    fn by_shell(&self) -> Vec<ShellWrite>;
    /// The suites that have been green, had no failure at the baseline, and have one now.
    fn newly_failing(&self) -> Vec<&Suite>;
    /// What of the changes no suite's verdict is about.
    fn gaps(&self) -> Vec<Gap>;
    /// What coverage says of the changes.
    fn uncovered(&self) -> Uncovered;
    /// What has changed of the policy and of our hook entries since the turn began.
    fn to_policy(&self) -> Vec<String>;
}

/// What git has yet to store or send.
pub trait Git {
    /// The files that differ from HEAD, on disk or in git's index, and the agent's ignored code.
    fn status(&self) -> &BTreeMap<RelPath, FileStatus>;
    /// The files that git ignores, or their folder where it ignores all of that.
    fn ignored(&self) -> Vec<RelPath>;
    /// The same for what it neither tracks nor ignores.
    fn untracked(&self) -> Vec<RelPath>;
    /// The files changed by commits that are not pushed.
    fn unpublished(&self) -> BTreeSet<RelPath>;
    /// The same for a branch or tag; nothing if its content is that of HEAD.
    fn unpublished_elsewhere(&self, name: &str) -> BTreeSet<RelPath>;
    /// The files in which HEAD differs from a commit, each with whether that commit lacks it.
    fn committed_since(&self, name: &str) -> Option<BTreeMap<RelPath, bool>>;
    /// The branch that is checked out.
    fn branch(&self) -> Option<String>;
    /// The files that `tip` has changed since it parted from `other`.
    fn ahead(&self, tip: &str, other: &str) -> Option<BTreeSet<RelPath>>;
    /// For each file that is left out, how the changes to the `held` ones are tied to it.
    fn ties(&self, held: &BTreeSet<RelPath>, left_out: &[LeftOut]) -> Vec<Tie>;
    /// The inputs that have changed since the suite's last green, if git holds each as it was then.
    fn held_as_at_green(&self, suite: &Suite, left_out: &[LeftOut]) -> Option<Vec<RelPath>>;
    /// Whether the pre-commit hook does more to the code than format it, and commits the result.
    fn hook_rewrites_code(&self) -> bool;
    /// The line that runs git from the agent's folder, on paths from the root.
    fn line(&self, arguments: &[&str]) -> String;
}

impl<'a> Facts<'a> {
    /// Whether a step runs in this project. One whose folder is unknown may.
    pub(crate) fn runs_here(&self, step: &Step) -> bool {
        step.dir.as_ref().is_none_or(|dir| self.project.relative(dir).is_some())
    }

    /// The inputs that a step evidently writes.
    pub(crate) fn inputs_written(&self, step: &Step) -> Vec<RelPath> {
        let paths = step.writes.iter().filter_map(|path| self.project.file_at(path));
        paths.filter(|path| !self.kinds.is_inert(path)).collect()
    }

    pub(crate) fn suites_of(&self, path: &str) -> Vec<&Suite> {
        self.project.suites().iter().filter(|suite| self.is_input(suite, path)).collect()
    }

    /// Those of them that hold tests: a check that fails is no failing test.
    pub(crate) fn test_suites_of(&self, path: &str) -> Vec<&Suite> {
        self.suites_of(path).into_iter().filter(|suite| !self.project.is_check(suite)).collect()
    }

    /// Whether the suite reads this file, which is not inert.
    pub(crate) fn is_input(&self, suite: &Suite, path: &str) -> bool {
        self.kinds.inputs_of(suite).admits(path)
    }

    /// The suites of which a pass can be demanded at this moment.
    pub(crate) fn suites_needed_at(
        &self,
        moment: NeededAt,
    ) -> impl Iterator<Item = &'a Suite> + use<'a> {
        self.project.suites().iter().filter(move |suite| suite.is_needed_at(moment))
    }

    /// The changed suites that a stop needs.
    pub(crate) fn changes_due(&self) -> impl Iterator<Item = &ChangedSuite> {
        self.changes.suites().iter().filter(|it| it.suite.is_needed_at(NeededAt::Stop))
    }

    /// The fingerprint of all inputs, of whatever suite.
    pub(crate) fn content(&self) -> Fingerprint {
        self.runs.fingerprint(&Suite::new("", ""))
    }

    pub(crate) fn changes_to(&self, suite: &Suite) -> Option<&ChangedSuite> {
        self.changes.suites().iter().find(|changed| changed.suite.name == suite.name)
    }

    /// Whether the agent has changed suites, and the user has accepted all of them as they are.
    pub(crate) fn are_changes_accepted(&self) -> bool {
        let suites = self.changes.suites();
        !suites.is_empty() && suites.iter().all(|changed| self.runs.is_accepted(&changed.suite))
    }
}
