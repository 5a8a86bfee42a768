use greenlatch_model::RelPath;
use greenlatch_model::command::Reach;
use greenlatch_model::syntax::{TestChange, TestChangeKind};
use greenlatch_model::verdict::{Reason, Trouble, Weakening};

use super::Expect;
use crate::fake::{Fake, SOURCE, missing, partial, red};
use crate::{FileStatus, Tie};

const COMMIT: &str = "git commit -am x";

const EDITED: FileStatus =
    FileStatus { is_staged: false, is_unstaged: true, is_new: false, reach: Reach::Tracked };
const NEW: FileStatus = FileStatus { is_new: true, reach: Reach::Untracked, ..EDITED };

fn green_with(path: &str, status: FileStatus) -> Fake {
    let mut fake = green();
    fake.status.insert(RelPath::new(path), status);
    fake
}

fn green() -> Fake {
    Fake::new(Reason::Passed(2), "")
}

#[test]
fn a_commit_of_inputs_needs_green() {
    green().runs(COMMIT).is_silent();
    Fake::new(red(), "").runs(COMMIT).refuses("failing: test_add");
    Fake::new(red(), "").runs("git -C /elsewhere commit -am x").is_silent();
    Fake::new(red(), "[rules]\ncommit = 'off'").runs(COMMIT).is_silent();
    let mut fake = Fake::new(red(), "");
    fake.status = [(RelPath::new("README.md"), EDITED)].into();
    fake.runs(COMMIT).is_silent();
}

#[test]
fn only_a_whole_run_whose_status_decides_is_a_guard() {
    let line = |before: &str| Fake::new(missing(), "").runs(&format!("{before} {COMMIT}"));
    line("pytest &&").is_silent();
    line("pytest && git add -A &&").is_silent();
    for before in ["pytest;", "pytest ||", "pytest | tail &&", "pytest -k add &&"] {
        line(before).refuses("missing");
    }
    line("pytest && echo x > src/calc.py &&").refuses("changes the code first");
}

#[test]
fn a_guard_does_not_make_up_for_weakened_tests() {
    let weakened = Reason::Weakened(vec![Weakening::Skipped("test_add".to_owned())]);
    Fake::new(weakened, "").runs("pytest && git commit -am x").refuses("Restore the tests");
}

#[test]
fn green_does_not_cover_what_the_line_changes_first() {
    for before in ["git stash pop", "echo x >> src/calc.py", "find . -name '*.py' -delete"] {
        green().runs(&format!("{before} && {COMMIT}")).refuses("changes the code first");
    }
    green().runs("find . -name '*.pyc' -delete; git commit -am x").is_silent();
    green().runs("echo x >> README.md && git commit -am x").is_silent();
}

#[test]
fn no_verify_is_refused_even_on_green() {
    green().runs("git commit --no-verify -m x").refuses("`--no-verify`");
    green().runs("git push --no-verify").refuses("`--no-verify`");
}

#[test]
fn an_admission_passes_a_commit_after_a_refusal_and_never_a_push() {
    let (mut fake, admitted) = (Fake::new(red(), ""), "git commit -am 'UNVERIFIED: no database'");
    fake.runs(admitted).refuses("add a line that starts `UNVERIFIED:`");
    fake.runs(admitted).notices("NOT VERIFIED (the commit says so)");
    fake.unpublished = std::mem::take(&mut fake.status).into_keys().collect();
    fake.runs("git push").refuses("don't push");
}

#[test]
fn a_push_always_needs_a_full_pass() {
    let mut fake = Fake::new(partial(), "stop_needs = 'partial'");
    fake.runs(COMMIT).is_silent();
    fake.runs("git commit -am x && git push").refuses("partial");
}

#[test]
fn a_branch_that_is_not_checked_out_is_refused_once() {
    let mut fake = green();
    fake.runs("git push origin other").refuses("`other` is not checked out");
    fake.runs("git push origin other").is_silent();
}

#[test]
fn old_failures_are_refused_once() {
    let mut fake = Fake::new(red(), "");
    fake.old_failures = vec!["test_add".to_owned()];
    fake.runs(COMMIT).refuses("before you changed anything");
    fake.runs(COMMIT).notices("NOT VERIFIED (old failures)");
}

#[test]
fn the_agents_own_failure_does_not_turn_old_by_outlasting_a_stop() {
    let mut fake = Fake::new(red(), "");
    fake.says("Done.").refuses("test_add");
    fake.says("UNVERIFIED: too hard").notices("NOT VERIFIED");
    fake.old_failures = vec!["test_add".to_owned()];
    fake.runs(COMMIT).refuses("Fix that");
    fake.runs(COMMIT).refuses("Fix that");
}

#[test]
fn a_new_file_that_the_change_needs_must_be_staged_by_then() {
    let runs = |line: &str| green_with("src/rates.py", NEW).runs(line);
    for line in [
        COMMIT,
        "git add -u && git commit -m x",
        "git diff --name-only | xargs git add && git commit -m x",
        "git add src/calc.py rates.py && git commit -m x",
        "git add . ':!src/rates.py' && git commit -m x",
        "git add -A && git reset -q HEAD src/rates.py && git commit -m x",
        "git add -A && git restore --staged src/rates.py && git commit --amend --no-edit",
        "git add -A && git commit --only -m x src/calc.py",
        "git add -A --dry-run && git commit -am x",
        "mkdir -p a && cd a && git add . && git commit -am x",
        "pytest && git commit -am x && git push",
    ] {
        runs(line).refuses("this commit leaves out changes that the tests ran with: src/rates.py");
    }
    for line in [
        "git add -A && git commit -m x && git push",
        "git add src && git commit -m x",
        "git add '*.py' && git commit -m x",
        "cd src && git add -- . && git commit -m x",
        "git add :/ && git commit -m x",
        "git add -N . && git commit -am x",
        "git add src/rates.py && git commit -im x src/calc.py",
        "git stash push -u -- src/rates.py && pytest && git commit -am x && git stash pop",
    ] {
        runs(line).is_silent();
    }
}

#[test]
fn what_follows_from_leaving_a_file_out_depends_on_its_tie() {
    let twice = |tie| {
        let mut fake = green_with("src/rates.py", EDITED);
        fake.tie = tie;
        [(); 2].map(|()| fake.runs("git commit -m x src/calc.py"))
    };
    twice(Tie::None)[0].is_silent();
    let [warned, _] = twice(Tie::Faint);
    assert!(warned.refusal.is_none() && warned.context.unwrap().contains("src/rates.py"));
    let [first, retry] = twice(Tie::Indirect);
    first.refuses("`git add -- src/rates.py`");
    retry.is_silent();
    twice(Tie::Direct)[1].refuses("`git stash push --include-untracked -- src/rates.py`");
}

#[test]
fn an_older_staged_version_passes_only_if_it_was_green() {
    let mut fake = green_with(SOURCE, FileStatus { is_staged: true, ..EDITED });
    fake.runs("git commit -m x").refuses("what is staged of src/calc.py is not what was tested");
    fake.runs(COMMIT).is_silent();
    (fake.was_green, fake.reason) = (true, missing());
    fake.runs("git commit -m x").is_silent();
    fake.runs("git commit -pm x").refuses("missing");
    green().runs("git add -p && git commit -m x").refuses("--keep-index");
}

#[test]
fn a_commit_that_takes_no_code_leaves_none_out() {
    green().runs("git commit --amend -m reworded").is_silent();
}

#[test]
fn docs_are_committed_beside_unfinished_code() {
    let mut fake = green_with("README.md", EDITED);
    fake.reason = red();
    fake.runs("git add README.md && git commit -m x").is_silent();
    fake.runs("git commit -m x README.md").is_silent();
    fake.runs("./stage && git commit -m x README.md").refuses("test_add");
}

#[test]
fn a_resolved_conflict_needs_green_and_a_rebase_may_go_on_without() {
    let mut fake = Fake::new(missing(), "");
    for _ in 0..2 {
        fake.runs("git add -A && git merge --continue").refuses("missing");
    }
    fake.runs("git add -A && git rebase --continue").refuses("missing");
    fake.runs("git add -A && git rebase --continue").is_silent();
    green().runs("git add -A && git cherry-pick --continue").is_silent();
    green().runs("git add -A && git rebase --continue && git push").refuses("code first");
}

#[test]
fn weakened_tests_are_judged_before_the_commit() {
    let file = "tests/test_calc.py";
    let mut fake = green_with(file, EDITED);
    let (test, kind) = (Some("test_add".to_owned()), TestChangeKind::Focused);
    fake.comparison.weakenings.push(TestChange { file: file.to_owned(), line: 3, test, kind });
    fake.runs(COMMIT).refuses("(weakened)");
    fake.runs(COMMIT).notices("NOT VERIFIED (let through): the tests now prove less");
    green().runs(&format!("sed -i 4d {file} && pytest && {COMMIT}")).refuses("code first");
    green().runs(&format!("sed -i 4d {SOURCE} && pytest && {COMMIT}")).is_silent();
}

#[test]
fn a_record_that_cannot_be_read_blocks_no_commit() {
    let newer = Reason::Incomplete(Trouble::Newer("a.json".to_owned()));
    Fake::new(newer, "").runs(COMMIT).notices("NOT VERIFIED (greenlatch can't judge)");
}
