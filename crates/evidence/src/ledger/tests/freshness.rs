use greenlatch_model::Timestamp;
use greenlatch_model::verdict::Verdict::*;
use jiff::SignedDuration;

use super::*;
use crate::testing::tick;

impl Project {
    fn run_doing(&self, line: &str, run: Run) -> &Self {
        let start = self.start();
        tick();
        self.sh(line);
        self.finish(start, run)
    }

    fn report(&self, finished: Timestamp, run: Run) -> &Self {
        let timing = Timing::Reported { started: finished, finished, files: Vec::new() };
        self.try_record(&timing, run).unwrap();
        self
    }
}

fn moment() -> Timestamp {
    tick();
    let now = Timestamp::now();
    tick();
    now
}

#[test]
fn an_input_that_changes_under_a_run_makes_it_stale() {
    for (line, changed) in [
        ("echo > src/a.py", "src/a.py"),
        ("echo > src/new.py", "src/new.py"),
        ("echo > data.json", "data.json"),
        ("rm data.json", "data.json"),
    ] {
        for project in [Project::new(), Project::around(Scratch::without_git(FILES))] {
            assert_eq!(project.run_doing(line, full("alpha")).is(Stale).changed, [changed]);
        }
    }
}

#[test]
fn a_run_may_write_its_own_products() {
    let line = "echo $$ | tee Cargo.lock tests/a.snap run.log; cp src/a.py ../a; cp ../a src/a.py";
    for project in [Project::new(), Project::around(Scratch::without_git(FILES))] {
        project.run_doing(line, full("alpha")).is(Green);
        project.run_doing(line, full("alpha")).is(Green);
    }
}

#[test]
fn an_edit_that_is_undone_before_the_run_ends_still_makes_it_stale() {
    let project = Project::green();
    project.edit("src/a.py", "broken");
    let stashed = project.run_doing("git stash -q; git stash pop -q", full("alpha beta"));
    assert_eq!(stashed.is(Stale).changed, ["src/a.py"]);

    let project = Project::new();
    let start = project.start();
    project.edit("src/a.py", "mended").verdict();
    project.edit("src/a.py", "one").finish(start, full("alpha")).is(Stale);
}

#[test]
fn a_run_that_always_generates_the_same_code_gets_green() {
    let project = Project::green();
    project.run_doing("echo new > src/made.py", full("alpha beta")).is(Stale);
    project.run_doing("echo new > src/made.py", full("alpha beta")).is(Green);
    project
        .edit("src/a.py", "two")
        .run_doing("echo new > src/made.py", full("alpha beta"))
        .is(Green);
}

#[test]
fn a_log_hides_neither_a_failure_nor_a_pass() {
    let project = Project::green();
    project.run_doing("echo 1 > run.log", partial("alpha")).is(Green);
    project.run_doing("echo 2 > run.log", full("alpha !beta")).is(Red);
    project.run_doing("echo 3 > run.log", partial("alpha")).is(Red);

    let project = Project::green();
    project.run_doing("echo > core.dump", full("alpha !beta")).is(Red);
    project.sh("rm core.dump");
    project.is(Red);
}

#[test]
fn a_slow_pass_does_not_win_over_a_newer_failure() {
    for is_edited in [true, false] {
        let project = Project::new();
        let (slow, _lock) = project.announce(true);
        if is_edited {
            project.write("src/a.py", "two");
        }
        project.run(full("alpha !beta")).finish(slow, full("alpha beta")).is(Red);
        assert_eq!(project.test_json()["reason"], "failed");
        assert!(project.checkout.summary(&project.suite).has_open_failure);
    }
}

#[test]
fn a_report_is_stale_after_any_later_change() {
    let restored = "cp -p src/a.py ../a; printf eno > src/a.py; touch -r ../a src/a.py";
    for line in [restored, "echo > new.json", "rm src/a.py", "mv src lib", "chmod +x src/a.py"] {
        for was_scanned in [false, true] {
            let project = Project::around(Scratch::without_git(FILES));
            if was_scanned {
                project.verdict();
            }
            let finished = moment();
            project.sh(line);
            assert_eq!(project.report(finished, full("alpha")).verdict().verdict, Stale, "{line}");
            project.report(moment(), full("alpha")).is(Green);
        }
    }
}

#[test]
fn an_old_report_takes_no_newer_failure_back() {
    let (project, old) = (Project::new(), moment());
    project.run(full("!alpha")).report(old, full("alpha")).is(Red);
    project.report(moment(), full("alpha")).is(Green);
}

#[test]
fn a_report_from_before_the_clock_was_set_back_is_stale() {
    let project = Project::new();
    project.report(moment() + SignedDuration::from_hours(1), full("alpha")).is(Stale);
    project.report(moment(), full("alpha")).is(Green);
}
