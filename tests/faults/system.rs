//! Faults of the machine: a kill, a full disk, a read-only folder, a clock that jumps.

use super::*;

/// What a signal leaves as the exit status, here or through `timeout`.
fn was_killed(output: &Output) -> bool {
    matches!(output.code, -1 | 137)
}

#[test]
fn a_kill_at_any_point_of_a_failing_run_leaves_whole_files_and_no_pass() {
    let subject = Subject::green();
    let restore = subject.save_state();
    for is_edited in [false, true] {
        let mut kills = 0;
        loop {
            restore();
            if is_edited {
                subject.break_code();
            }
            let run = subject.under(&[BREAK, ("KILL_AT", &(kills + 1).to_string())], RUN);
            if !was_killed(&run) {
                break;
            }
            kills += 1;
            assert!(subject.test_json()["reason"].is_string());
            // Until the test has run, the earlier pass of the same content is the truth.
            if is_edited || run.stdout.contains("FAILED") {
                subject.is_not_green(&[]).exits(1).never_says("damaged");
            }
            subject.may_edit(&[]);
            subject.heals();
        }
        assert!(kills >= 10, "the shim met only {kills} changes");
        subject.is("red");
        subject.heals();
    }
}

#[test]
fn a_kill_at_any_point_of_a_stop_does_not_release_the_next() {
    let subject = Subject::green();
    subject.break_code();
    let restore = subject.save_state();
    let stop = json!({"hook_event_name": "Stop", "last_assistant_message": "Done."});
    let survived = (1..).find(|point: &u32| {
        restore();
        let first = subject.hook(&[("KILL_AT", &point.to_string())], stop.clone());
        subject.hook(&[], stop.clone()).refuses("");
        !was_killed(&first)
    });
    assert!(survived > Some(3));
}

#[test]
fn a_disk_that_fills_at_any_point_of_a_failing_run_leaves_no_pass() {
    let subject = Subject::green();
    let restore = subject.save_state();
    let recorded = (1..).find(|point: &u32| {
        restore();
        let run = subject.under(&[BREAK, ("FULL_FROM", &point.to_string())], RUN);
        assert_ne!(run.code, 0, "{run:?}");
        run.says("adds ... FAILED");
        let still_full = [("FULL_FROM", "1")];
        subject.is_not_green(&still_full);
        subject.may_edit(&still_full);
        subject.is_not_green(&[]).exits(1).never_says("damaged");
        subject.heals();
        !run.stderr.contains("No space left")
    });
    assert!(recorded > Some(8));
}

#[test]
fn a_read_only_folder_is_named_and_is_not_green() {
    for (flag, folder) in [("-R", ""), ("", ""), ("", "suites"), ("", "drafts")] {
        let subject = Subject::green();
        subject.sh(&format!("chmod {flag} a-w {DATA_DIR}/{folder}")).exits(0);
        subject.under(&[BREAK], RUN).says("adds ... FAILED").says(DATA_DIR).says("writable");
        subject.is_not_green(&[]);
        subject.break_code();
        subject.stop_is_not_silent(&[]);
        subject.sh(&format!("chmod -R u+w {DATA_DIR}")).exits(0);
        subject.heals();
    }
}

#[test]
fn a_clock_that_jumps_back_changes_no_verdict() {
    for (before, after) in [("86400", "0"), ("0", "-86400")] {
        let (before, after) = ([("CLOCK_BY", before)], [("CLOCK_BY", after)]);
        let subject = Subject::new();
        let is = |verdict: &str| {
            let check = subject.under(&after, &["check", "--json"]).json();
            assert_eq!(check["verdict"], verdict, "{check:#}");
        };
        subject.under(&before, RUN).exits(0);
        is("green");
        subject.under(&[after[0], BREAK], RUN).exits(1);
        is("red");
        assert_eq!(subject.test_json()["reason"], "failed");
        subject.under(&[before[0], BREAK], RUN).exits(1);
        subject.under(&after, RUN).exits(0);
        is("green");
        assert_eq!(subject.test_json()["reason"], "passed");
        subject.may_edit(&after);
        subject.write("src/calc.py", CODE.replace('+', "-"));
        is("stale");
        subject.stop_is_not_silent(&after);
    }
}

#[test]
fn a_report_from_before_the_clock_jumped_back_does_not_cover_a_later_edit() {
    let subject = Subject::new();
    subject.sh("sh suite.sh > ../report.txt && touch -d tomorrow ../report.txt").exits(0);
    subject.break_code();
    subject.under(&[], &["report", "../report.txt"]);
    subject.is("stale");
    subject.heals();
}
