//! The faults that need a hand inside the ledger. The rest are met through the binary.

use std::fs;

use greenlatch_model::verdict::Verdict::*;

use super::*;

#[test]
fn only_a_later_full_run_makes_up_for_one_that_could_not_be_recorded() {
    let project = Project::green();
    let slow = project.start();
    project.sh("cd .claude/tdd-guard/data; mv suites aside; echo > suites");
    let error = project.try_record(&Timing::Watched(project.start()), full("!alpha")).unwrap_err();
    assert!(error.to_string().contains("can't write .claude/tdd-guard/data/suites/"), "{error}");
    project.sh("cd .claude/tdd-guard/data; rm suites; mv aside suites");
    project.is(Incomplete);
    project.finish(slow, full("alpha beta")).is(Incomplete);
    project.run(partial("alpha")).is(Partial);
    project.run(full("alpha beta")).is(Green);
}

#[test]
fn a_failure_from_before_the_clock_was_set_back_can_be_closed() {
    let project = Project::new();
    project.run(full("!alpha"));
    let path = project
        .checkout
        .store
        .path(&crate::ledger::state::file_name(&project.suite, "ledger.json"));
    fs::write(&path, fs::read_to_string(&path).unwrap().replace(r#"time":"2"#, r#"time":"3"#))
        .unwrap();
    project.is(Red);
    let now = greenlatch_model::Timestamp::now();
    let timing = Timing::Reported { started: now, finished: now, files: Vec::new() };
    project.try_record(&timing, full("alpha")).unwrap();
    project.is(Green);
}

#[test]
#[ignore = "needs a minute; .ci/run runs it"]
fn state_stays_bounded_after_ten_thousand_runs() {
    let project = Project::around(Scratch::without_git(FILES));
    for number in 0..10_000 {
        if number % 2 == 0 {
            project.write("src/a.py", &number.to_string());
        }
        let tree = &project.checkout.scan();
        let timing = &Timing::Watched(project.checkout.start([], tree));
        let suite = &Suite::new(format!("suite {}", number % 4), "pytest");
        let mut run =
            full(&format!("alpha t{number} {}", if number % 3 == 0 { "!beta" } else { "beta" }));
        let entry = RunContext { suite, timing, tree, insight: &project, foreign: None };
        project.checkout.record(&mut run, &entry).unwrap();
    }
    let measure = |line| project.sh(line).trim().parse::<u64>().unwrap();
    assert!(measure("find .claude -type f | wc -l") < 2600);
    assert!(measure("find .claude -type f -exec cat {} + | wc -c") < 1 << 20);
}
