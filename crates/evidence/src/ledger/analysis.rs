//! What recording a run must learn from git, manifests and syntax trees. That is slow, and only the
//! ledger tells what is needed; so under the lock a question is only noted, and the run is entered
//! again once it has been answered outside.

use std::cell::RefCell;
use std::collections::BTreeMap;

use greenlatch_model::config::Suite;
use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKind, FileKinds};
use greenlatch_model::syntax::{
    Fate, SkipCause, TestChange, TestChangeKind, TestComparison, Unchecked, is_reported_as,
};
use greenlatch_model::{RelPath, text};

use super::failures::Moment;
use crate::{Checkout, Tree, git};

pub(super) const MAX_COMPARED: usize = 300;

/// What the ledger needs to know of code and manifests, which it does not read itself.
pub trait Insight {
    /// How a set of changes treats the tests.
    fn compare_tests(&self, changes: &[FileChange]) -> TestComparison;
    /// The packages of a suite that changes to these files can affect; `None` for all.
    fn affected_packages(&self, suite: &Suite, changed: &[RelPath]) -> Option<Vec<String>>;
}

/// The answers so far to one kind of question, and the questions that had none.
#[derive(Default)]
pub(super) struct Memo<Question, Answer> {
    answers: Vec<(Question, Answer)>,
    open: RefCell<Vec<Question>>,
    blank: Answer,
}

impl<Question: Clone + PartialEq, Answer> Memo<Question, Answer> {
    /// Without an answer this gives a blank, and whatever is built on that must be thrown away.
    pub fn get(&self, question: &Question) -> &Answer {
        let answer = self.answers.iter().find(|(known, _)| known == question);
        if answer.is_none() && !self.open.borrow().contains(question) {
            self.open.borrow_mut().push(question.clone());
        }
        answer.map_or(&self.blank, |(_, answer)| answer)
    }

    pub fn is_complete(&self) -> bool {
        self.open.borrow().is_empty()
    }

    pub fn complete(&mut self, answer: impl Fn(&Question) -> Answer) {
        self.answers.extend(self.open.take().iter().map(|it| (it.clone(), answer(it))));
    }
}

/// The edits made here since some moment, leaving out what a checkout or a pull brought and what
/// was put aside.
#[derive(Default)]
pub(super) struct Edits {
    /// Whether the ledger's memory reaches back that far.
    known: bool,
    /// Changed files that can hold or steer tests, with their texts where those can be had.
    files: BTreeMap<RelPath, Option<FileChange>>,
    /// All that were changed here, of any kind.
    paths: Vec<RelPath>,
    /// A checkout or a pull has changed files too.
    pub has_moved: bool,
    pub comparison: TestComparison,
    /// The weakenings that only follow the deletion of the code under test.
    obsolete: Vec<TestChange>,
    /// Deleted code has been written anew, so its tests have something to test again.
    pub bring_code_back: bool,
    /// What the other side of a merge did to the tests in these files.
    by_others: Vec<TestChange>,
    kinds: FileKinds,
}

impl Edits {
    pub fn since(
        since: &Moment,
        checkout: &Checkout,
        suite: &Suite,
        tree: &Tree,
        insight: &dyn Insight,
    ) -> Self {
        let (changes, kinds) = (tree.changes_for(suite, &since.mark), checkout.kinds.clone());
        let brought = git::brought_since(&checkout.root, &since.position);
        let matters =
            |path: &str| kinds.of(path) != FileKind::Other || kinds.is_runner_config(path);
        let own = changes.iter().flatten();
        let own = own.filter(|change| matters(&change.path) && !brought.contains(&change.path));
        let commit = since.position.commit.as_deref();
        let files: BTreeMap<_, _> = (own.enumerate())
            .map(|(rank, change)| {
                let texts = (rank < MAX_COMPARED).then(|| checkout.texts(change, commit));
                (change.path.clone(), texts.flatten())
            })
            .collect();
        let known = changes.is_some() || !brought.is_empty();
        let paths = changes.into_iter().flatten().map(|change| change.path).collect();
        let has_moved = !brought.is_empty();
        let mut edits = Self { known, files, paths, has_moved, kinds, ..Self::default() };
        edits.compare(insight);
        if edits.reach_tests() {
            let put_aside = checkout.put_aside(&edits.paths, &since.position);
            if !put_aside.is_empty() {
                edits.files.retain(|path, _| !put_aside.contains(path));
                edits.has_moved = true;
                edits.compare(insight);
            }
        }
        let texts: Vec<_> = edits.files.values().flatten().cloned().collect();
        for intake in git::intakes(&checkout.root, &since.position) {
            let found = (&texts[..], &mut edits.comparison);
            edits.by_others.extend(intake.claim(&checkout.root, found, &Vec::new, insight));
            edits.has_moved |= intake.way == git::Way::Joined || !edits.by_others.is_empty();
        }
        edits.bring_code_back =
            commit.is_some_and(|it| texts.iter().any(|file| checkout.brings_code_back(file, it)));
        let found = (&texts[..], &edits.comparison.weakenings[..]);
        edits.obsolete = checkout.following_deleted_code(found, commit, insight);
        edits
    }

    fn is_obsolete(&self, name: &str) -> bool {
        self.obsolete.iter().flat_map(|it| &it.test).any(|test| is_reported_as(test, name))
    }

    /// Whether only a stash or the other side of a merge has touched the test.
    pub fn leave_to_others(&self, name: &str) -> bool {
        self.by_others.iter().flat_map(|it| &it.test).any(|test| is_reported_as(test, name))
            && self.weakenings_of(name).next().is_none()
    }

    /// The titles of a module's tests that went with their code, if no test was lost in another way.
    pub fn titles_gone_with_code(&self, module: &str) -> impl Iterator<Item = &String> {
        let TestComparison { weakenings, excused, unchecked, .. } = &self.comparison;
        let is_all = unchecked.is_empty() && weakenings.iter().all(|it| self.obsolete.contains(it));
        let is_its = move |it: &&TestChange| is_all && module.ends_with(files::name(&it.file));
        self.obsolete.iter().chain(excused).filter(is_its).flat_map(|it| &it.test)
    }

    fn compare(&mut self, insight: &dyn Insight) {
        let texts: Vec<_> = self.files.values().flatten().cloned().collect();
        self.comparison = insight.compare_tests(&texts);
    }

    /// What the syntax shows of how the test was weakened.
    fn weakenings_of(&self, name: &str) -> impl Iterator<Item = &TestChangeKind> {
        let is_about_it = move |change: &&TestChange| {
            change.test.as_ref().is_some_and(|test| is_reported_as(test, name))
        };
        self.comparison.weakenings.iter().filter(is_about_it).map(|change| &change.kind)
    }

    /// The syntax shows that the test is now skipped, and only on a condition.
    pub fn skip_on_condition(&self, name: &str) -> bool {
        let mut skips = self
            .weakenings_of(name)
            .filter(|it| matches!(it, TestChangeKind::Skipped(_)))
            .peekable();
        skips.peek().is_some() && skips.all(|skip| !skip.is_evident())
    }

    /// The syntax shows an outright skip, a focus or a narrower config.
    pub fn switch_tests_off(&self) -> bool {
        self.comparison.weakenings.iter().any(|TestChange { test, kind, .. }| {
            let picks_tests = matches!(kind, TestChangeKind::Skipped(_) | TestChangeKind::Focused);
            kind.is_evident() && (picks_tests || test.is_none())
        })
    }

    /// How many tests were removed or are now skipped on a condition, and how many rows have gone.
    pub fn tests_let_go(&self) -> u64 {
        let removed = self.comparison.departed.iter().filter(|(_, fate)| *fate != Fate::Survives);
        let others = self.comparison.weakenings.iter().map(|change| match change.kind {
            TestChangeKind::Skipped(SkipCause::Condition(_)) => 1,
            TestChangeKind::LostRows(rows) => rows,
            _ => 0,
        });
        (removed.count() + others.sum::<usize>()) as u64
    }

    /// The syntax shows that this test is untouched, and which others make a run `fewer` tests shorter.
    pub fn spare(&self, name: &str, fewer: u64) -> bool {
        (1..=self.tests_let_go()).contains(&fewer)
            && self.fate(name).is_none()
            && self.weakenings_of(name).next().is_none()
            && self.comparison.unchecked.is_empty()
            && !self.switch_tests_off()
    }

    pub fn fate(&self, name: &str) -> Option<Fate> {
        let departed =
            self.comparison.departed.iter().find(|(departed, _)| is_reported_as(departed, name));
        departed.map(|(_, fate)| *fate)
    }

    /// The syntax shows that the test lives on, or went with its code.
    pub fn excuse(&self, name: &str) -> bool {
        matches!(self.fate(name), Some(Fate::Survives | Fate::RemovedWithCode))
            || self.is_obsolete(name)
    }

    /// The syntax shows that the test was removed or put out of action.
    pub fn condemn(&self, name: &str) -> bool {
        (self.fate(name) == Some(Fate::Removed) && !self.is_obsolete(name))
            || self.weakenings_of(name).any(|kind| matches!(kind, TestChangeKind::Skipped(_)))
    }

    pub fn are_understood(&self) -> bool {
        let comparison = &self.comparison;
        !(comparison.departed.is_empty() && comparison.weakenings.is_empty())
    }

    /// Whether any edit can have changed which tests run.
    pub fn reach_tests(&self) -> bool {
        let steers = |path: &RelPath| {
            self.kinds.of(path) == FileKind::Test || self.kinds.is_runner_config(path)
        };
        !self.known || self.are_understood() || self.files.keys().any(steers)
    }

    /// Whether the tests and what steers them are as they were.
    pub fn leave_tests_alone(&self) -> bool {
        !self.reach_tests() && !self.has_moved
    }

    /// Whether no edit, checkout or pull can have changed whether this test runs.
    pub fn leave_alone(&self, name: &str) -> bool {
        !self.reach(name) && !self.has_moved
    }

    /// Whether the tests are as they were but for new ones.
    pub fn only_add_tests(&self) -> bool {
        let adds_lines = |texts: &FileChange| {
            let mut after = texts.after.iter().flat_map(|it| it.lines());
            texts.before.iter().flat_map(|it| it.lines()).all(|old| after.any(|new| new == old))
        };
        let is_harmless = |(path, texts): (&RelPath, &Option<FileChange>)| {
            !self.kinds.is_runner_config(path)
                && (self.kinds.of(path) != FileKind::Test || texts.as_ref().is_some_and(adds_lines))
        };
        self.known
            && !self.has_moved
            && !self.are_understood()
            && self.files.iter().all(is_harmless)
    }

    /// A changed file with a call that can end the process.
    pub fn may_exit(&self) -> Option<&RelPath> {
        let has_one =
            |texts: &FileChange| texts.after.iter().flat_map(|it| it.lines()).any(text::may_exit);
        let mut files = self.files.iter().filter(|(path, _)| files::is_code(path));
        files.find(|(_, texts)| texts.as_ref().is_some_and(has_one)).map(|(path, _)| path)
    }

    /// Whether an edit can have done away with this file, class or package of tests. Breaking a
    /// file so that it does not parse does not count.
    pub fn explain_loss_of(&self, module: &str) -> bool {
        let is_unparsed = |path: &str| {
            self.comparison
                .unchecked
                .iter()
                .any(|it| matches!(it, Unchecked::Unparsed(own) if own == path))
        };
        let words: Vec<_> = module.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let names = |text: &str| text.split(['-', '.', ' ']).all(|word| words.contains(&word));
        let is_file = files::is_code(module);
        let concerns = |path: &RelPath| {
            let stem =
                files::name(path).rsplit_once('.').map_or(files::name(path), |(stem, _)| stem);
            let is_its_package =
                !is_file && words.last() == Some(&files::name(files::parent(path)));
            let is_test = self.kinds.of(path) == FileKind::Test;
            let has_tests = is_test || !files::is_code(path) || module.ends_with(files::name(path));
            let is_data = is_test && !files::is_code(path);
            self.kinds.is_runner_config(path)
                || is_data
                || (has_tests && (names(stem) || is_its_package) && !is_unparsed(path))
        };
        // Other modules don't say which files they are made of.
        let is_removed =
            |texts: &Option<FileChange>| texts.as_ref().is_none_or(|it| it.after.is_none());
        let is_rust = self.files.keys().any(|path| files::extension(path) == "rs");
        let may_be_any = || is_rust || self.are_understood() || self.files.values().any(is_removed);
        !self.known
            || self.has_moved
            || self.paths.iter().any(concerns)
            || (!is_file && may_be_any())
    }

    /// Whether an edit can have changed whether this test runs.
    pub fn reach(&self, name: &str) -> bool {
        let leaf = name.rsplit(['/', ':']).next().unwrap_or(name);
        let reaches = |(path, texts): (&RelPath, &Option<FileChange>)| {
            let sides = texts.iter().flat_map(|texts| [&texts.before, &texts.after]).flatten();
            let is_test_file = self.kinds.of(path) == FileKind::Test;
            let only_adds_tests = || {
                let added = self.comparison.new_or_changed.iter().any(|(file, _)| *path == file);
                added && !self.are_understood()
            };
            self.kinds.is_runner_config(path)
                || sides.clone().any(|text| text.contains(leaf))
                || (is_test_file && !only_adds_tests())
        };
        !self.known || self.condemn(name) || self.files.iter().any(reaches)
    }
}
