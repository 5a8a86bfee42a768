//! What the runs and git add to a comparison of the tests: which of the weakened tests were seen
//! failing in this work, and which changes only take back uncommitted work.

mod committed;
pub mod inherited;
pub mod merged;

use std::collections::BTreeMap;
use std::path::Path;

use greenlatch_evidence::ledger::{FailedTest, Insight, Moment};
use greenlatch_evidence::{Change, git};
use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKind;
use greenlatch_model::syntax::{TestChange, TestChangeKind, TestComparison, is_reported_as};
use greenlatch_model::{RelPath, files};

use crate::blame::{Earlier, texts_of};
use crate::gaps::names::{fits_title, in_source};
use crate::session_file::Baseline;
use crate::workspace::Workspace;

/// Of how many closed failures the edits that led to the pass are looked into.
const MAX_RETRACED: usize = 20;

/// The work whose failures count.
#[derive(Clone, Copy)]
pub enum Work<'a> {
    /// What a session has done since its baseline.
    Turn(Option<&'a Baseline>),
    /// What was done on top of this commit.
    Branch(&'a str),
    /// All that is on record.
    Any,
}

/// Marks the weakenings of tests that failed in the work, and adds those of the work's own tests,
/// which its start lacks.
pub fn weigh(workspace: &Workspace, work: Work<'_>, comparison: &mut TestComparison) {
    let failures = Failures::of(workspace, work);
    failures.mark(comparison);
    comparison.weakenings.extend(failures.left_behind(comparison));
    let is_own = |failed: &&FailedTest| {
        let mut tests = comparison.new_or_changed.iter();
        // It may have been renamed as it lost its assertions.
        let may_be_it = |it: &TestChange| {
            it.kind == TestChangeKind::NewWithoutKnownAssertion && may_lie_in(failed, &it.file)
        };
        tests.any(|(file, test)| is_named(failed, &test.name) && may_lie_in(failed, file))
            || comparison.weakenings.iter().any(may_be_it)
    };
    let closed = failures.all.iter().filter(|it| it.closed.is_some());
    let own: Vec<_> = closed.filter(is_own).take(MAX_RETRACED).collect();
    let files: Vec<_> = comparison.new_or_changed.iter().map(|(file, _)| &**file).collect();
    for together in own.chunk_by(|a, b| (&a.failed, &a.closed) == (&b.failed, &b.closed)) {
        for change in failures.eased(together, &files) {
            let is_known = |it: &TestChange| (&it.file, &it.test) == (&change.file, &change.test);
            comparison.weakenings.retain(|it| !is_known(it) || it.kind.is_evident());
            if !comparison.weakenings.iter().any(is_known) {
                comparison.weakenings.push(change);
            }
        }
    }
}

/// The same for what one edit shows.
pub fn weigh_edit(
    workspace: &Workspace,
    work: Work<'_>,
    edit: Option<&FileChange>,
    weakenings: Vec<TestChange>,
) -> Vec<TestChange> {
    let mut comparison = TestComparison { weakenings: weakenings.clone(), ..Default::default() };
    if !weakenings.is_empty() {
        Failures::of(workspace, work).mark(&mut comparison);
    }
    if let Some(edit) = edit.filter(|_| comparison.weakenings != weakenings) {
        let found = (std::slice::from_ref(edit), &weakenings[..]);
        let obsolete = workspace.checkout.following_deleted_code(found, Some("HEAD"), workspace);
        let mut plain = weakenings.iter();
        comparison.weakenings.retain(|_| plain.next().is_some_and(|it| !obsolete.contains(it)));
    }
    comparison.weakenings
}

/// Excuses the weakenings that come of a stash, of throwing all uncommitted work away, or of going
/// back to content that was green. Taking from what HEAD holds is none of those.
pub fn excuse_undoing(
    workspace: &Workspace,
    baseline: &Baseline,
    (paths, texts): (&[RelPath], &[FileChange]),
    comparison: &mut TestComparison,
) {
    if !comparison.weakenings.iter().any(|change| change.kind.is_evident()) {
        return;
    }
    let (checkout, tree) = (&workspace.checkout, workspace.tree());
    let put_aside = checkout.put_aside(paths, &baseline.position);
    let is_back_at_green = |file: &FileChange| {
        let mut suites =
            workspace.suites().iter().filter(|it| it.depends_on(&file.path)).peekable();
        let committed = || checkout.texts_since_commit(&file.path, "HEAD")?.before;
        suites.peek().is_some()
            && suites.all(|suite| checkout.was_green_before(suite, &tree, baseline.time))
            && committed() != file.before
    };
    let weakened =
        texts.iter().filter(|file| comparison.weakenings.iter().any(|it| it.file == file.path));
    let undone = weakened.filter(|file| put_aside.contains(&*file.path) || is_back_at_green(file));
    let undone: Vec<_> = undone.map(|file| &file.path).collect();
    comparison
        .excused
        .extend(comparison.weakenings.extract_if(.., |it| undone.contains(&&it.file)));
}

struct Failures<'a> {
    workspace: &'a Workspace,
    work: Work<'a>,
    /// Those on record, of this work or an earlier one.
    all: Vec<FailedTest>,
}

impl<'a> Failures<'a> {
    fn of(workspace: &'a Workspace, work: Work<'a>) -> Self {
        let all = workspace
            .suites()
            .iter()
            .flat_map(|suite| workspace.checkout.failed_tests(suite))
            .collect();
        Self { workspace, work, all }
    }

    /// Whether the failure was open at some time during the work.
    fn is_of_work(&self, failed: &FailedTest) -> bool {
        let Some((time, moment)) = &failed.closed else { return true };
        match self.work {
            Work::Any => true,
            Work::Turn(baseline) => baseline.is_some_and(|baseline| *time >= baseline.time),
            Work::Branch(fork) => moment.position.commit.as_ref().is_some_and(|head| {
                let question = ["merge-base", "--is-ancestor", fork, head];
                git::output(self.workspace.root(), &question).is_some()
            }),
        }
    }

    fn mark(&self, comparison: &mut TestComparison) {
        let mut weakenings = std::mem::take(&mut comparison.weakenings);
        for change in weakenings.iter_mut().filter(|change| !change.kind.is_evident()) {
            let is_about = |it| {
                concerns(change, it, comparison)
                    || self.silences_file(change, it)
                    || self.silences_binary(change, it)
            };
            if self.all.iter().any(|it| is_about(it) && self.is_of_work(it)) {
                mark(change);
            }
        }
        comparison.weakenings = weakenings;
    }

    /// CTest and Meson name a whole binary as failed. A test that has gone from it, while the source
    /// stayed as it was, is taken for the one that failed.
    fn silences_binary(&self, change: &TestChange, failed: &FailedTest) -> bool {
        let is_source =
            |it: &Change| self.workspace.checkout.kinds.of(&it.path) == FileKind::Source;
        let is_binary = !failed.name.is_empty() && !failed.name.contains(['.', ' ']);
        change.kind == TestChangeKind::Removed
            && files::share_a_toolchain("cc", &files::extension(&change.file))
            && is_binary
            && self
                .workspace
                .tree()
                .changes_since(&failed.failed.mark)
                .is_some_and(|all| !all.iter().any(is_source))
    }

    /// A file that does not load names no test as failed. It often fails to while a test is ahead of
    /// its code, so only what does away with the whole file's failure counts.
    fn silences_file(&self, change: &TestChange, failed: &FailedTest) -> bool {
        let is_in_path = |c: char| c.is_alphanumeric() || "_-./".contains(c);
        let is_the_file = |word: &str| {
            Path::new(&change.file).ends_with(word) || Path::new(word).ends_with(&change.file)
        };
        let silences = || match &change.kind {
            TestChangeKind::Removed => !self.workspace.root().join(&change.file).exists(),
            kind => matches!(kind, TestChangeKind::Skipped(_)),
        };
        let mut words = failed.full_name.split(|c| !is_in_path(c)).filter(|it| !it.is_empty());
        // A command that is judged by its status is named with its files, which may be sound.
        failed.name.is_empty()
            && !failed.full_name.contains('`')
            && words.any(is_the_file)
            && silences()
    }

    /// The failing tests that went away with the source, as into a stash, and have not come back with it.
    fn left_behind(&self, known: &TestComparison) -> Vec<TestChange> {
        let (workspace, mut found) = (self.workspace, Vec::new());
        let is_source = |it: &Change| workspace.checkout.kinds.of(&it.path) == FileKind::Source;
        let since = |moment: &Moment| workspace.tree().changes_since(&moment.mark);
        let closed: Vec<_> =
            self.all.iter().filter(|it| it.closed.is_some()).take(MAX_RETRACED).collect();
        for together in closed.chunk_by(|a, b| (&a.failed, &a.closed) == (&b.failed, &b.closed)) {
            if let FailedTest { failed, closed: Some((_, passed)), .. } = together[0]
                && let Some(edits) = since(failed).filter(|all| !all.iter().any(is_source))
                && since(passed).is_some_and(|all| all.iter().any(is_source))
            {
                found.extend(
                    self.eased(together, &Vec::from_iter(edits.iter().map(|it| &*it.path))),
                );
            }
        }
        found.retain(|change| known.weakenings.iter().all(|it| it.test != change.test));
        found
    }

    /// How tests in these files, which failed and then passed together, were weakened in between
    /// and still are.
    fn eased(&self, together: &[&FailedTest], files: &[&str]) -> Vec<TestChange> {
        let (first, workspace) = (together[0], self.workspace);
        let changes_since = |moment: &Moment| {
            let changes = workspace.tree().changes_since(&moment.mark)?.into_iter();
            Some(changes.map(|it| (it.path.clone(), it)).collect::<BTreeMap<_, _>>())
        };
        let Some((_, passed)) = &first.closed else { return Vec::new() };
        let (Some(since_red), Some(since_pass)) =
            (changes_since(&first.failed), changes_since(passed))
        else {
            return Vec::new();
        };
        let was_edited = |file: &&str| {
            let [red, green] = [&since_red, &since_pass].map(|all| all.get(*file));
            red.is_some() && red != green
        };
        if !files.iter().any(was_edited) || !self.is_of_work(first) {
            return Vec::new();
        }
        let of_these = |changes: &[FileChange]| {
            let mut comparison = workspace.compare_tests(changes);
            let mut found = std::mem::take(&mut comparison.weakenings);
            found.retain(|change| together.iter().any(|it| concerns(change, it, &comparison)));
            found
        };
        let earlier = Earlier::Scans(&since_red, first.failed.position.commit.as_deref());
        let (mut changes, _) = texts_of(workspace, since_red.keys(), earlier);
        let mut found = of_these(&changes);
        let commit = first.failed.position.commit.as_deref();
        let obsolete =
            workspace.checkout.following_deleted_code((&changes, &found), commit, workspace);
        found.retain(|change| !obsolete.contains(change));
        if found.is_empty() {
            return found;
        }
        for change in &mut changes {
            let later = since_pass.get(&*change.path);
            let commit = passed.position.commit.as_deref();
            if let Some(later) = later.and_then(|it| workspace.checkout.texts(it, commit)) {
                change.after = later.before;
            }
        }
        let at_pass = of_these(&changes);
        found.retain(|change| at_pass.iter().any(|it| it.test == change.test));
        found.iter_mut().filter(|change| !change.kind.is_evident()).for_each(mark);
        found
    }
}

fn mark(change: &mut TestChange) {
    change.kind = TestChangeKind::AfterFailing(Box::new(change.kind.clone()));
}

/// Whether the change is to the test that failed, which may have had another name or file then.
/// A test may follow the deleted code that it failed for want of.
fn concerns(change: &TestChange, failed: &FailedTest, comparison: &TestComparison) -> bool {
    let Some(name) = &change.test else { return false };
    if failed.follows_deletion && change.kind.is_removal() {
        return false;
    }
    let former = comparison.renamed.iter().filter(|(_, new)| new == name).map(|(old, _)| old);
    let has_moved = |name: &String| {
        change.kind != TestChangeKind::Removed
            && comparison.departed.iter().any(|(it, _)| it == name)
    };
    let mut names = former.chain([name]).filter(|name| is_named(failed, name));
    names.any(|name| may_lie_in(failed, &change.file) || has_moved(name))
}

fn is_named(failed: &FailedTest, name: &str) -> bool {
    if failed.name.is_empty() {
        return false;
    }
    let reported = in_source(&failed.name, &failed.full_name);
    let is_case = |rest: &str| rest.starts_with(" (") || rest.starts_with(" with data set ");
    is_reported_as(name, reported)
        || fits_title(name, reported)
        || reported.strip_prefix(name).is_some_and(is_case)
}

/// Only a runner that names files can tell a test from its namesake in another.
fn may_lie_in(failed: &FailedTest, file: &str) -> bool {
    let stem = files::name(file).rsplit_once('.').map_or(file, |(stem, _)| stem);
    files::extension(&failed.module) != files::extension(file) || failed.module.contains(stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_found_under_each_runners_name_for_it() {
        for (in_source, name, full_name, expected) in [
            ("adds", "adds", "tests::adds", true),
            ("adds", "case_2", "tests::adds::case_2", true),
            ("TestAdd", "big", "TestAdd/big", true),
            ("adds", "adds(int)", "CalcTest.adds(int)", true),
            ("adds %i", "adds 2", "calc > adds 2", true),
            ("test_add", "test_add (n=2)", "T.test_add (n=2)", true),
            ("testAdd", "testAdd with data set #1", "T::testAdd with data set #1", true),
            ("test_add", "test_add_all", "test_add_all", false),
            ("adds", "adds twice", "adds twice", false),
        ] {
            let (name, full_name) = (name.to_owned(), full_name.to_owned());
            let (module, failed, closed, follows_deletion) = Default::default();
            let test = FailedTest { module, name, full_name, failed, closed, follows_deletion };
            assert_eq!(is_named(&test, in_source), expected, "{test:?}");
        }
    }
}
