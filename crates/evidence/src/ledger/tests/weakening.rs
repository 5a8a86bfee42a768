use greenlatch_model::syntax::{Fate, SkipCause, TestChange, TestChangeKind};
use greenlatch_model::verdict::Verdict::*;

use super::*;

const TESTS: &str = "tests/test_a.py";
const CONSOLES: [fn(Run) -> Run; 2] = [std::convert::identity, quiet];

#[test]
fn a_new_skip_stands_until_the_test_runs_again() {
    for shown in CONSOLES {
        let project = Project::new();
        project.run(shown(full("alpha beta")));
        project.edit(TESTS, "alpha skip beta").run(shown(full("alpha -beta"))).is(Weakened);
        project.run(shown(full("alpha -beta"))).is(Weakened);
        project.edit("src/a.py", "two").run(shown(full("alpha -beta"))).is(Weakened);
        project.edit(TESTS, "alpha beta").run(shown(full("alpha beta"))).is(Green);
    }
}

#[test]
fn a_failing_test_that_is_removed_stands_until_accepted() {
    for shown in CONSOLES {
        let project = Project::new();
        project.run(shown(full("alpha !beta")));
        let verdict = project.edit(TESTS, "alpha").run(shown(full("alpha"))).is(Weakened);
        assert_eq!(verdict.reason.to_string(), "`beta` was failing and is gone");
        project.edit("src/a.py", "two").run(shown(full("alpha"))).is(Weakened);
        let (tree, checkout) = (project.checkout.scan(), &project.checkout);
        let locked = checkout.store.lock(crate::store::BRIEF).unwrap();
        checkout.accept(&locked, &project.suite, &tree).unwrap();
        drop(locked);
        project.is(Green);
        project.edit("src/a.py", "three").run(shown(full("alpha"))).is(Green);
    }
}

#[test]
fn a_test_that_failed_in_a_partial_run_is_missed_too() {
    let project = Project::new();
    project.run(partial("!beta"));
    project.edit(TESTS, "alpha").run(full("alpha")).is(Weakened);
}

#[test]
fn leaving_a_failure_out_through_the_runners_config_is_weakening() {
    let project = Project::new();
    project.run(full("alpha !beta"));
    project.edit("pytest.ini", "addopts = -m 'not slow'").run(full("alpha")).is(Weakened);
}

#[test]
fn one_of_two_namesakes_or_cases_is_missed() {
    for (red, rest) in [("a.py:beta !b.py:beta", "a.py:beta"), ("beta[1] !beta[2]", "beta[1]")] {
        let project = Project::new();
        project.run(full(red));
        project.edit(TESTS, "beta").run(full(rest)).is(Weakened);
    }
}

#[test]
fn removed_passing_tests_and_skips_by_the_environment_are_only_mentioned() {
    let removed = Project::green().edit(TESTS, "alpha").run(full("alpha")).is(Green);
    assert_eq!(texts(&removed.mentions), ["removed: beta"]);
    let skipped = Project::green().edit("src/a.py", "two").run(full("alpha -beta")).is(Green);
    assert_eq!(texts(&skipped.mentions), ["newly skipped, not through an edit of the tests: beta"]);
}

#[test]
fn a_skip_on_a_condition_is_mentioned_unless_the_test_was_failing() {
    for (shown, mention) in
        CONSOLES.into_iter().zip(["newly skipped here: beta", "1 more test skipped than before"])
    {
        for (before, expected) in [("alpha beta", Green), ("alpha !beta", Weakened)] {
            let mut project = Project::new();
            let kind = TestChangeKind::Skipped(SkipCause::Condition("if linux".to_owned()));
            let test = Some("beta".to_owned());
            project.comparison.weakenings.push(TestChange {
                file: TESTS.into(),
                line: 1,
                test,
                kind,
            });
            project.run(shown(full(before)));
            let verdict =
                project.edit(TESTS, "alpha if linux beta").run(shown(full("alpha -beta")));
            let mentions = texts(&verdict.is(expected).mentions);
            assert_eq!(mentions, Vec::from_iter((expected == Green).then_some(mention)));
        }
    }
}

#[test]
fn a_passing_test_may_go_while_a_failing_one_is_mended() {
    for shown in CONSOLES {
        for (removed, left, expected) in [("alpha", "beta", Green), ("beta", "alpha", Weakened)] {
            let mut project = Project::new();
            project.comparison.departed.push((removed.to_owned(), Fate::Removed));
            project.run(shown(full("alpha !beta")));
            project.edit("src/a.py", "two").edit(TESTS, left).run(shown(full(left))).is(expected);
        }
    }
}

#[test]
fn taking_work_back_whole_is_no_weakening() {
    let undo_tests = "git checkout -q tests";
    for shown in CONSOLES {
        for (line, expected) in [
            ("git stash -q", Green),
            ("git stash -q; echo three > src/a.py", Green),
            ("git checkout -q .", Green),
            (undo_tests, Weakened),
            (&format!("git stash -q; git stash pop -q; {undo_tests}"), Weakened),
        ] {
            let project = Project::new();
            project.edit("src/a.py", "two").edit(TESTS, "alpha beta gamma");
            project.run(shown(full("alpha beta !gamma"))).sh(line);
            project.run(shown(full("alpha beta"))).is(expected);
        }
        let project = Project::new();
        project.edit("src/a.py", "two").run(shown(full("alpha beta")));
        project.edit(TESTS, "alpha beta gamma").run(shown(full("alpha beta !gamma")));
        project.sh(undo_tests);
        project.run(shown(full("alpha beta"))).is(Green);
        project.edit("src/a.py", "three").run(shown(full("alpha beta"))).is(Green);
    }
}

#[test]
fn a_rename_or_a_move_is_no_weakening() {
    let mut project = Project::new();
    project.comparison.departed.push(("beta".to_owned(), Fate::Survives));
    project.run(full("alpha !beta"));
    project.edit(TESTS, "alpha gamma").run(full("alpha gamma")).is(Green);

    let project = Project::new();
    project.run(full("alpha !beta")).sh("git mv tests/test_a.py tests/test_b.py");
    project.run(full("tests/test_b.py:alpha tests/test_b.py:beta")).is(Green);
}

#[test]
fn a_branch_switch_is_no_weakening_but_a_commit_hides_none() {
    let project = Project::new();
    project.sh("git checkout -qb more; echo gamma >> tests/test_a.py; git commit -qam more");
    project.run(full("alpha beta !gamma")).sh("git checkout -q main");
    project.run(full("alpha beta")).is(Green);
    project.sh("echo alpha skip beta > tests/test_a.py; git commit -qam skip; git checkout -qb x");
    project.run(full("alpha -beta")).is(Weakened);
}

#[test]
fn earlier_contents_come_from_the_store_or_from_git() {
    let project = Project::new();
    let first = project.edit("src/a.py", "uncommitted").checkout.scan();
    let texts = || {
        let changes = project.checkout.scan().changes_since(first.mark()).unwrap();
        let before = |change| project.checkout.texts(change, Some("HEAD"))?.before;
        changes.iter().map(before).collect::<Vec<_>>()
    };
    project.edit("src/a.py", "two").edit(TESTS, "");
    assert_eq!(texts(), [Some("uncommitted".to_owned()), Some("alpha beta".to_owned())]);
    project.sh("rm -r .claude/tdd-guard/data/contents");
    assert_eq!(texts(), [None, Some("alpha beta".to_owned())]);
}

#[test]
fn a_pass_of_the_affected_packages_lifts_no_weakening() {
    for (tests, expected) in [("alpha beta", Green), ("alpha -beta", Partial)] {
        let project = Project::green();
        project.edit(TESTS, tests).run(full(tests));
        let mut run = full("alpha");
        run.target.scope = Scope::Packages(vec!["lib".to_owned()]);
        project.edit("src/a.py", "two").run(run).is(Partial);
        let (tree, affected) = (project.checkout.scan(), || Some(vec!["lib".to_owned()]));
        assert_eq!(project.checkout.verdict(&project.suite, &tree, &affected).verdict, expected);
    }
}
