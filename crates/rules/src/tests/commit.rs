use greenlatch_model::RelPath;
use greenlatch_model::verdict::{Reason, Trouble, Weakening};

use super::Expect;
use crate::fake::{Fake, SOURCE, missing, partial, red};

const COMMIT: &str = "git commit -am x";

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
    fake.uncommitted = [RelPath::new("README.md")].into();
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
    for before in ["git stash pop", "echo x >> src/calc.py"] {
        green().runs(&format!("{before} && {COMMIT}")).refuses("changes the code first");
    }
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
    fake.unpublished = std::mem::take(&mut fake.uncommitted);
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
fn leaving_out_a_tested_change_is_a_warning() {
    let mut fake = green();
    fake.unstaged = vec![(RelPath::new(SOURCE), true)];
    let decision = fake.runs("git commit -m x");
    assert_eq!(decision.refusal, None);
    assert!(
        decision
            .context
            .unwrap()
            .contains("leaves out changes that the tests ran with: src/calc.py")
    );
    fake.runs(COMMIT).is_silent();
    fake.runs("git add src && git commit -m x").is_silent();
}

#[test]
fn a_record_that_cannot_be_read_blocks_no_commit() {
    let newer = Reason::Incomplete(Trouble::Newer("a.json".to_owned()));
    Fake::new(newer, "").runs(COMMIT).notices("NOT VERIFIED (greenlatch can't judge)");
}
