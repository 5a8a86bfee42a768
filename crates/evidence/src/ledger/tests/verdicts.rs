use greenlatch_model::report::RunError;
use greenlatch_model::verdict::Verdict::*;

use super::*;

#[test]
fn evidence_is_keyed_by_content() {
    let project = Project::new();
    assert_eq!(project.is(Missing).next, "pytest");
    project.run(full("alpha beta")).is(Green);
    assert_eq!(project.edit("src/a.py", "two").is(Stale).changed, ["src/a.py"]);
    assert_eq!(project.run(full("alpha !beta")).is(Red).failing, ["beta"]);
    project.edit("src/a.py", "one").is(Green);
    project.edit("src/a.py", "two").is(Red);
}

#[test]
fn only_a_full_run_makes_green_and_a_partial_pass_leaves_it() {
    let project = Project::new();
    assert!(project.run(partial("alpha")).is(Partial).reason.to_string().contains("`-k`"));
    project.run(partial("beta")).is(Partial);
    project.run(full("alpha beta")).is(Green);
    project.run(partial("alpha")).is(Green);
    project.run(partial("")).is(Green);
    project.run(partial("!alpha")).is(Red);
}

#[test]
fn a_failure_stands_until_that_test_passes() {
    for shown in [std::convert::identity, quiet] {
        let project = Project::green();
        project.run(shown(full("alpha !beta"))).is(Red);
        project.run(shown(partial("alpha"))).is(Red);
        project.run(shown(full("alpha -beta"))).is(Red);
        project.run(shown(full("alpha"))).is(Red);
        project.run(shown(partial("beta"))).is(Partial);
        let mentions = project.run(shown(full("alpha beta"))).is(Green).mentions;
        assert_eq!(texts(&mentions), ["flaky: beta"]);
    }
}

#[test]
fn a_pass_alone_makes_up_only_for_a_failure_alone() {
    for project in [Project::new(), Project::green()] {
        project.run(full("alpha !beta")).run(partial("!beta")).is(Red);
        let verdict = project.run(partial("beta")).is(Partial);
        assert!(verdict.reason.to_string().contains("full run is what is missing: beta"));
        assert!(!verdict.passes_so_far() && verdict.mentions.is_empty());
        project.run(full("alpha beta")).is(Green);
        project.run(partial("!beta")).is(Red);
        project.run(partial("beta")).is(Green);
        let flaky = project.checkout.flaky_tests(&project.suite);
        assert_eq!(Vec::from_iter(flaky.iter().map(|it| (&*it.name, it.times))), [("beta", 2)]);
    }
}

#[test]
fn a_test_that_now_skips_is_named_until_it_runs() {
    let project = Project::green();
    assert!(project.run(full("alpha -beta")).is(Green).has_new_skips());
    let later = project.edit("src/a.py", "two").run(full("alpha -beta")).is(Green);
    assert_eq!(texts(&later.mentions), ["newly skipped, not through an edit of the tests: beta"]);
    assert_eq!(project.run(full("alpha beta")).is(Green).mentions, []);

    let project = Project::new();
    assert!(!project.run(quiet(full("alpha beta -gamma"))).is(Green).has_new_skips());
    assert!(project.run(quiet(full("alpha -beta -gamma"))).is(Green).has_new_skips());
    assert!(!project.run(quiet(full("alpha beta -gamma"))).is(Green).has_new_skips());
}

#[test]
fn a_namesake_closes_nothing() {
    let project = Project::green();
    project.run(partial("!tests/a.py:works")).is(Red);
    project.run(partial("tests/b.py:works")).is(Red);
    project.run(partial("tests/unit/a.py:works")).is(Red);
    let mut other_format = partial("tests.a:works");
    other_format.report.format = "pytest".to_owned();
    project.run(other_format).is(Green);
}

#[test]
fn failures_with_odd_names_can_be_closed() {
    let long = "x".repeat(900);
    for (red, green) in [(&long[..], &long[..]), ("at[0x7f01]", "at[0x7f99]")] {
        let project = Project::new();
        project.run(full(&format!("alpha !{red}"))).is(Red);
        project.run(full(&format!("alpha {green}"))).is(Green);
    }
}

#[test]
fn more_failures_than_are_stored_need_a_full_pass() {
    let names = |mark: &str, count| (0..count).map(|n| format!("{mark}t{n} ")).collect::<String>();
    let project = Project::green();
    project.run(full(&names("!", 300))).is(Red);
    project.run(partial(&names("", 299))).is(Red);
    project.run(full(&names("", 300))).is(Green);
}

#[test]
fn a_failure_outside_the_tests_is_red() {
    let mut unbuilt = full("alpha beta");
    unbuilt.report.errors.push(RunError { name: "build".into(), message: "no".into() });
    for run in [unbuilt, Run { exit_code: Some(3), ..full("alpha beta") }] {
        let project = Project::green();
        project.run(run).is(Red);
        assert_eq!(project.test_json()["reason"], "failed");
        project.run(partial("alpha")).is(Red);
        project.run(full("alpha beta")).is(Green);
    }
}

#[test]
fn a_full_run_that_proves_nothing_takes_the_pass_back() {
    let signalled = Run { exit_code: Some(137), ..full("alpha") };
    let unreadable = Run { report: Report::unreadable("it is empty"), ..full("") };
    let project = Project::green();
    for run in [cut_short(full("alpha")), full(""), full("-alpha -beta"), signalled, unreadable] {
        project.run(run).is(Incomplete);
        assert_ne!(project.test_json()["reason"], "passed");
        project.run(partial("alpha")).is(Partial);
        project.run(full("alpha beta")).is(Green);
    }
}

#[test]
fn output_that_was_partly_seen_says_nothing_unless_it_fails() {
    let seen = |words| Run { partly_seen: true, ..cut_short(full(words)) };
    Project::new().run(seen("alpha")).is(Incomplete);
    let project = Project::green();
    project.run(seen("alpha")).is(Green);
    project.run(seen("!alpha")).is(Red);
}

#[test]
fn a_run_that_is_going_or_was_killed_is_incomplete() {
    let project = Project::green();
    let (start, _lock) = project.announce(true);
    assert!(project.is(Incomplete).running);
    assert_eq!(project.test_json()["reason"], "interrupted");
    project.finish(start, full("alpha beta")).is(Green);
    assert!(project.crash(true).is(Incomplete).reason.to_string().contains("killed"));
    project.run(partial("alpha")).is(Partial);
    project.run(full("alpha beta")).is(Green);
}

#[test]
fn known_failures_are_excused_only_in_a_whole_run_and_while_listed() {
    let mut project = Project::new();
    project.suite.known_failures = vec!["beta".into()];
    project.run(Run { fail_fast: true, ..full("alpha !beta") }).is(Partial);
    assert_eq!(
        texts(&project.run(full("alpha !beta")).is(Green).mentions),
        ["known failures: beta"]
    );
    project.suite.known_failures[0].expires = Some("2001-02-03".parse().unwrap());
    assert_eq!(
        texts(&project.is(Red).mentions),
        ["the `known_failures` entry for beta expired on 2001-02-03"]
    );
    project.suite.known_failures.clear();
    project.is(Red);
}

#[test]
fn the_packages_that_a_change_can_affect_are_enough() {
    let packages = |name: &str| {
        let mut run = full("alpha");
        run.target.scope = Scope::Packages(vec![name.to_owned()]);
        run
    };
    Project::new().run(packages("src")).is(Partial);
    let project = Project::green();
    project.edit("src/a.py", "two").edit("lib/b.py", "").run(packages("src")).is(Partial);
    project.run(packages("lib")).is(Green);
    project.edit("data.json", "[]").run(packages("src")).is(Partial);
}

#[test]
fn test_json_is_ours_until_something_else_writes_it() {
    let project = Project::green();
    let ours = &project.test_json()["greenlatch"];
    assert_eq!(ours["counts"], serde_json::json!({"passed": 2, "failed": 0, "skipped": 0}));
    assert_eq!(ours["fingerprint"], project.checkout.scan().fingerprint(&project.suite).0);
    assert!(project.checkout.foreign_report().is_none());
    std::fs::write(project.checkout.store.path(TEST_JSON), "{}").unwrap();
    let foreign = project.checkout.foreign_report().unwrap();
    foreign.acknowledge(&project.checkout.store.lock(crate::store::BRIEF).unwrap()).unwrap();
    assert!(project.checkout.foreign_report().is_none());
}

#[test]
fn stored_text_is_private_masked_plain_and_short() {
    let (project, mut run) = (Project::new(), full("!hunter22.py:login[hunter22]"));
    run.command = "API_TOKEN=hunter22 pytest".to_owned();
    run.report.tests[0].message = Some(format!("\x1b[31mhunter22{}", "x".repeat(100_000)));
    project.run(run).is(Red);
    let data = "cd .claude/tdd-guard; ! grep -r -e hunter22 -e u001b data";
    assert_eq!(project.sh(&format!("{data} && find data -perm -044 -o -size +40")), "");
    assert_eq!(project.sh("git status --porcelain"), "");
}
