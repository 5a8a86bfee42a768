//! All that a rule may ask. Some answers cost a scan or a process, so a rule asks only for what it
//! needs, and the cheapest thing first.

use std::collections::BTreeSet;
use std::path::Path;

use greenlatch_model::Timestamp;
use greenlatch_model::command::{Command, Step};
use greenlatch_model::config::{Config, Suite};
use greenlatch_model::event::{Delegation, FileChange, Todo, TodoUpdate};
use greenlatch_model::files::FileKinds;
use greenlatch_model::lint::LintIssue;
use greenlatch_model::run::Fingerprint;
use greenlatch_model::syntax::{NewBehaviour, TestChange, TestComparison, TestDefinition};
use greenlatch_model::verdict::SuiteVerdict;

/// What a tool call does in one project.
#[derive(Clone, Copy)]
pub enum Act<'a> {
    /// Writes these files.
    Edit(&'a [&'a dyn EditedFile]),
    /// Writes a file that belongs to no project.
    EditElsewhere(&'a Path),
    /// Runs a command line.
    Shell(&'a Command),
    /// Changes the plan.
    Todos(&'a TodoUpdate),
    /// Starts a subagent.
    Delegate(&'a Delegation),
    /// Searches the tree.
    Search,
    /// Fetches documentation.
    FetchDocs,
    /// May do anything.
    Unknown,
}

/// One file of an edit, before and after.
pub trait EditedFile {
    /// Its path from the root.
    fn path(&self) -> &str;
    /// Its texts; `None` if the edit would not apply.
    fn change(&self) -> Option<&FileChange>;
    /// Whether no file has that path yet. The target of a move is new, and has an earlier text.
    fn is_new(&self) -> bool;
    /// Whether we have a grammar for its language.
    fn has_grammar(&self) -> bool;
    /// What the edit makes the code do that it did not at its last green.
    fn new_behaviour(&self) -> Vec<NewBehaviour>;
    /// The tests that the edit adds.
    fn added_tests(&self) -> Vec<TestDefinition>;
    /// How the edit makes tests prove less.
    fn weakenings(&self) -> Vec<TestChange>;
    /// Whether it changes nothing but tests.
    fn touches_only_tests(&self) -> bool;
    /// The judge's objection, if it has one; or why it could not be asked.
    fn objection(&self, todos: &[Todo]) -> Result<Option<String>, String>;
}

/// A suite whose inputs the agent has changed.
#[derive(Clone, Debug)]
pub struct ChangedSuite {
    /// The suite.
    pub suite: Suite,
    /// Those inputs; empty if they can't be named.
    pub changed: Vec<String>,
}

/// The two lists of words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermList {
    /// Forbidden terms.
    Blocklist,
    /// Gerunds that are fine.
    GerundsAllowlist,
}

/// What coverage says of the lines that the agent added.
#[derive(Clone, Debug, Default)]
pub struct Uncovered {
    /// Files, with their added lines that no test executed.
    pub lines: Vec<(String, Vec<u32>)>,
    /// Sentences on coverage that could not be used.
    pub unchecked: Vec<String>,
}

/// One project, under the policy that the turn began with.
pub trait Facts {
    /// The time.
    fn now(&self) -> Timestamp;
    /// The settings.
    fn config(&self) -> &Config;
    /// What each file is to the tests.
    fn kinds(&self) -> &FileKinds;
    /// The suites.
    fn suites(&self) -> &[Suite];
    /// The text of a list of words, if there is one.
    fn term_list(&self, list: TermList) -> Option<&str>;
    /// Whether this is the project in which the session lives, and not just one that it edited.
    fn is_home(&self) -> bool;
    /// The call that starts a subagent, in the host's own syntax.
    fn delegation_call(&self, agent: &str) -> String;
    /// An absolute path as seen from the root; `None` if it is not this project's.
    fn relative(&self, path: &Path) -> Option<String>;
    /// A command line with its test runs marked.
    fn command(&self, line: &str) -> Command;
    /// The line that runs a suite from the agent's folder, in a way that can count.
    fn command_of(&self, suite: &Suite) -> String;
    /// Whether a test plan lies in a plans folder.
    fn has_test_plan(&self) -> bool;
    /// The text of a small file, such as a commit message.
    fn text_of(&self, path: &Path) -> Option<String>;

    /// Whether the suite has a failure that no run has closed. It needs no scan.
    fn has_open_failure(&self, suite: &Suite) -> bool;
    /// Whether the suite's last run made it green. It needs no scan.
    fn was_left_green(&self, suite: &Suite) -> bool;
    /// The lint findings that the agent's edits brought and that still stand.
    fn lint_issues(&self) -> &[LintIssue];
    /// Those of them that have outlasted a green run. It needs no scan.
    fn overdue_lint_issues(&self) -> &[LintIssue];

    /// The suites whose inputs the agent has changed since the baseline.
    fn changed_suites(&self) -> &[ChangedSuite];
    /// The verdict on the content as it stands.
    fn verdict(&self, suite: &Suite) -> SuiteVerdict;
    /// Runs the suite, and gives the verdict after that.
    fn run(&self, suite: &Suite) -> SuiteVerdict;
    /// The fingerprint of a suite's inputs now.
    fn fingerprint(&self, suite: &Suite) -> Fingerprint;
    /// The same at the baseline.
    fn baseline_fingerprint(&self, suite: &Suite) -> Option<Fingerprint>;
    /// Whether a suite's inputs are again as at an earlier baseline, with this fingerprint or none.
    fn is_back_at(&self, suite: &Suite, origin: Option<&Fingerprint>) -> bool;
    /// The failures that were on record before the agent changed anything.
    fn old_failures(&self, suite: &Suite) -> Vec<String>;
    /// Whether the suite has any tests at all.
    fn has_tests(&self, suite: &Suite) -> bool;
    /// Whether the user has accepted this content as it is.
    fn is_accepted(&self, suite: &Suite) -> bool;
    /// The files changed since the last green, if only their formatting has.
    fn only_formatted(&self, suite: &Suite) -> Option<Vec<String>>;
    /// How the agent's changes treat the tests.
    fn test_comparison(&self) -> &TestComparison;
    /// Source files that gained behaviour by other means than an editing tool, with no red seen.
    fn changed_without_red(&self) -> Vec<String>;
    /// What coverage says of the agent's changes.
    fn uncovered(&self) -> Uncovered;
    /// What has changed of the policy and of our hook entries since the turn began.
    fn policy_changes(&self) -> Vec<String>;

    /// The files that differ from HEAD, on disk or in git's index.
    fn uncommitted(&self) -> &BTreeSet<String>;
    /// The files changed by commits that are not pushed.
    fn unpublished(&self) -> BTreeSet<String>;
    /// The same for a branch or tag; nothing if its content is that of HEAD.
    fn unpublished_elsewhere(&self, name: &str) -> BTreeSet<String>;
    /// The files that differ from git's index, each with whether git tracks it.
    fn unstaged(&self) -> Vec<(String, bool)>;

    /// Whether a step runs in this project. One whose folder is unknown may.
    fn runs_here(&self, step: &Step) -> bool {
        step.dir.as_ref().is_none_or(|dir| self.relative(dir).is_some())
    }

    /// The inputs that a step evidently writes.
    fn inputs_written(&self, step: &Step) -> Vec<String> {
        let paths = step.writes.iter().filter_map(|path| self.relative(path));
        paths.filter(|path| !self.kinds().is_inert(path)).collect()
    }
}
