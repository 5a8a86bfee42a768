use greenlatch_model::event::{BackgroundTask, Stop};
use greenlatch_model::lint::{LintIssue, Severity};
use greenlatch_model::syntax::{TestChange, TestChangeKind, TestDefinition};
use greenlatch_model::text::Names;
use greenlatch_model::verdict::{Mention, Reason, Trouble, Weakening};

use super::Expect;
use crate::fake::{Fake, SOURCE, missing, partial, red};
use crate::{Job, LintJob};

const DONE: &str = "Done.";

fn stale() -> Reason {
    Reason::Changed { files: Vec::new(), during_run: false, are_output: false, ignored_pass: false }
}

fn weakened() -> Reason {
    Reason::Weakened(vec![Weakening::FailureGone("test_add".to_owned())])
}

#[test]
fn a_change_needs_green_and_no_change_needs_nothing() {
    Fake::new(Reason::Passed(2), "").says(DONE).is_silent();
    for reason in
        [missing(), stale(), partial(), red(), weakened(), Reason::Incomplete(Trouble::Killed)]
    {
        Fake::new(reason.clone(), "")
            .says(DONE)
            .refuses(&format!("{}: {reason}", reason.verdict()));
        let mut fake = Fake::new(reason, "");
        fake.changed.clear();
        fake.says(DONE).is_silent();
    }
}

#[test]
fn an_admission_counts_only_after_a_refusal_and_is_repeated_until_the_cause_is_gone() {
    let ways_out: [fn(&mut Fake); 3] = [
        |fake| fake.reason = Reason::Passed(2),
        |fake| fake.is_undone = true,
        |fake| fake.is_accepted = true,
    ];
    for way_out in ways_out {
        let mut fake = Fake::new(red(), "");
        fake.says("UNVERIFIED: no database").refuses("test_add");
        fake.says("**UNVERIFIED:** no database").notices("NOT VERIFIED (the agent says so)");
        fake.changed.clear();
        fake.says(DONE).notices("NOT VERIFIED (from an earlier stop)");
        way_out(&mut fake);
        fake.says(DONE).is_silent();
    }
}

#[test]
fn a_question_passes_and_lets_nothing_off() {
    let mut fake = Fake::new(missing(), "");
    fake.says("QUESTION: which one?").notices("not verified yet");
    fake.says(DONE).refuses("Run `pytest`.");
}

#[test]
fn refusals_end_at_the_limit() {
    let mut fake = Fake::new(red(), "[gate]\nmax_blocks = 2");
    fake.says(DONE).refuses("`QUESTION:`");
    fake.says(DONE).refuses("Or end with a line");
    fake.says(DONE).notices("the limit of refusals was reached");
}

#[test]
fn old_failures_are_refused_once() {
    let mut fake = Fake::new(red(), "");
    fake.old_failures = vec!["test_add".to_owned()];
    fake.says(DONE).refuses("before you changed anything");
    fake.says(DONE).notices("NOT VERIFIED");
}

#[test]
fn settings_lower_what_is_needed() {
    Fake::new(partial(), "stop_needs = 'partial'").says(DONE).is_silent();
    Fake::new(red(), "stop_needs = 'partial'").says(DONE).refuses("test_add");
    Fake::new(weakened(), "[rules]\nweakened = 'off'").says(DONE).is_silent();
    Fake::new(red(), "[rules]\nstop = 'warn'").says(DONE).notices("NOT VERIFIED (let through)");
    Fake::new(red(), "[rules]\nstop = 'off'").says(DONE).is_silent();
}

#[test]
fn what_no_run_could_mend_is_told_and_not_refused() {
    let newer = Reason::Incomplete(Trouble::Newer("a.json".to_owned()));
    Fake::new(newer, "[gate]\nrun_on_stop = true").says(DONE).notices("a.json is from a newer");
    Fake::new(Reason::Incomplete(Trouble::Running), "").says(DONE).notices("still going");
    let mut fake = Fake::new(missing(), "");
    fake.has_tests = false;
    fake.says(DONE).notices("no tests were found");
    fake.says(DONE).is_silent();
    let mut fake = Fake::new(stale(), "");
    fake.only_formatted = true;
    fake.says(DONE).notices("only the formatting of src/calc.py");
}

#[test]
fn work_that_ends_is_waited_for_and_a_watcher_is_not() {
    let with = |task| {
        let stop = Stop { background: vec![task], ..Stop::default() };
        Fake::new(missing(), "").try_stop(&stop).unwrap()
    };
    with(BackgroundTask::Worker).is_silent();
    with(BackgroundTask::Shell("pytest".to_owned())).is_silent();
    with(BackgroundTask::Shell("pytest --watch".to_owned())).refuses("missing");
    with(BackgroundTask::Shell("npm run dev".to_owned())).refuses("missing");
}

#[test]
fn run_on_stop_asks_for_one_run_where_that_may_help() {
    const ON: &str = "[gate]\nrun_on_stop = true";
    let mut fake = Fake::new(missing(), ON);
    assert_eq!(fake.try_stop(&Stop::default()), Err(Job::RunSuite("calc".to_owned())));
    fake.says("QUESTION: which one?").notices("question");
    fake.done.suites.push("calc".to_owned());
    fake.says(DONE).refuses("missing");
    Fake::new(red(), ON).says(DONE).refuses("test_add");
}

#[test]
fn the_linters_are_asked_for_and_their_findings_refused() {
    let mut fake = Fake::new(Reason::Passed(2), "[[linter]]\ncommand = 'lint {file}'");
    assert_eq!(fake.try_stop(&Stop::default()), Err(Job::Lint(LintJob::Open)));
    let (file, message) = (SOURCE.to_owned(), "unused".to_owned());
    let issue =
        LintIssue { file, line: 1, column: 2, severity: Severity::Error, message, rule: None };
    fake.done.lint.insert(LintJob::Open, vec![issue]);
    fake.says(DONE).refuses("src/calc.py:1:2: unused");
}

#[test]
fn a_removed_test_is_named_once_and_refused_only_if_it_was_failing() {
    let removing = |reason, kind| {
        let mut fake = Fake::new(reason, "");
        let (file, test) = ("tests/test_calc.py".to_owned(), Some("test_sub".to_owned()));
        fake.comparison.weakenings.push(TestChange { file, line: 3, test, kind });
        fake
    };
    let of_failing = TestChangeKind::AfterFailing(Box::new(TestChangeKind::Removed));
    removing(Reason::Passed(1), of_failing).says(DONE).refuses("was failing, and was removed");
    let mut fake = removing(Reason::Passed(1), TestChangeKind::Removed);
    fake.says(DONE).notices("tests/test_calc.py:3: `test_sub` was removed.");
    fake.mentions.push(Mention::Removed(Names::new(&["test_sub"], 5)));
    fake.says(DONE).is_silent();
    let mut fake = removing(red(), TestChangeKind::Removed);
    fake.says(DONE).refuses("(stop)");
    fake.says("UNVERIFIED: no time").notices("`test_sub` was removed.");
}

#[test]
fn a_changed_policy_is_shown() {
    let mut fake = Fake::new(Reason::Passed(2), "");
    fake.policy_changes.push("greenlatch.toml".to_owned());
    fake.says(DONE).notices("greenlatch.toml changed during this turn");
}

#[test]
fn a_red_that_no_change_explains_is_told_if_it_follows_a_green() {
    let mut fake = Fake::new(red(), "");
    fake.changed.clear();
    fake.says(DONE).is_silent();
    fake.was_green = true;
    fake.says(DONE).notices("NOT VERIFIED (it was green, and turned red during this turn)");
}

#[test]
fn a_way_out_is_known_in_any_markdown_but_not_in_a_sentence() {
    let leads =
        ["**", "_", "- **", "* ", "+ ", "12. ", "3) __", "> > ", "### ", "- [ ] `", "⚠️ **"];
    for lead in leads {
        let message = format!("So far so good.\r\n  {lead}QUESTION**: which one?");
        Fake::new(missing(), "").says(&message).notices("has a question");
    }
    for message in ["No QUESTION: all done.", "\"QUESTION:\" is for asking.", "// QUESTION: why?"] {
        Fake::new(missing(), "").says(message).refuses("missing");
    }
}

#[test]
fn prove_is_asked_only_where_it_decides_and_may_run() {
    let with_a_new_test = |settings| {
        let mut fake = Fake::new(Reason::Passed(2), settings);
        let test = TestDefinition { name: "test_new".to_owned(), groups: Vec::new(), line: 1 };
        fake.comparison.new_or_changed.push(("tests/test_calc.py".to_owned(), test));
        fake.adds_behaviour = true;
        fake
    };
    with_a_new_test("").says(DONE).is_silent();
    let mut fake = with_a_new_test("[gate]\nrun_on_stop = true");
    assert_eq!(fake.try_stop(&Stop::default()), Err(Job::Prove));
    fake.try_stop(&Stop { is_planning: true, ..Stop::default() }).unwrap().is_silent();
    fake.adds_behaviour = false;
    fake.says(DONE).is_silent();
}
