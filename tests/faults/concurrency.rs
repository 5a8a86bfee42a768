use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fs, thread};

use super::*;

impl Subject {
    /// Starts a run, and returns once its test has read the code. It ends when `../go` exists.
    fn slow_run(&self) -> Child {
        let wait = "echo begun; while [ -d ../home -a ! -e ../go ]; do sleep 0.02; done";
        let mut run = self.faulty(&[("MEANWHILE", wait)], RUN).spawn().unwrap();
        BufReader::new(run.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        run
    }
}

#[test]
fn thirty_two_writers_and_readers_tear_nothing_and_lose_no_failure() {
    let (subject, is_over) = (Subject::green(), AtomicBool::new(false));
    subject.under(&[BREAK], RUN).exits(1);
    let names: Vec<_> = (0..32).map(|number| format!("case_{number}")).collect();
    let is_red = || {
        let check = subject.under(&[], &["check", "--json"]);
        check.never_says("damaged");
        assert_eq!(check.exits(1).json()["verdict"], "red");
    };
    thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            while !is_over.load(Relaxed) {
                assert_ne!(subject.test_json()["reason"], "passed");
                thread::sleep(std::time::Duration::from_millis(1));
            }
        });
        let mut workers = Vec::new();
        for name in &names {
            let write = || _ = subject.under(&[BREAK, ("NAME", name)], RUN).exits(1);
            workers.push(scope.spawn(write));
            workers.push(scope.spawn(|| (0..2).for_each(|_| is_red())));
            workers.push(scope.spawn(|| subject.may_edit(&[])));
        }
        let results: Vec<_> = workers.into_iter().map(|worker| worker.join()).collect();
        is_over.store(true, Relaxed);
        assert!(watcher.join().is_ok() && results.iter().all(Result::is_ok));
    });
    let failing = subject.is("red")["failing"].clone();
    for name in &names {
        assert!(failing.as_array().unwrap().contains(&json!(name)), "{name} is lost: {failing}");
    }
}

#[test]
fn a_slow_pass_does_not_win_over_a_newer_failure() {
    for is_edited in [true, false] {
        let subject = Subject::new();
        let slow = subject.slow_run();
        if is_edited {
            subject.break_code();
        }
        subject.under(&[BREAK], RUN).exits(1);
        subject.write("../go", "");
        finished(slow.wait_with_output().unwrap()).exits(0);
        assert_eq!(subject.is("red")["failing"], json!(["adds"]));
        assert_eq!(subject.test_json()["reason"], "failed");
        subject.heals();
    }
}

#[test]
fn a_run_that_is_going_or_was_killed_leaves_no_pass_standing() {
    let subject = Subject::green();
    let slow = subject.slow_run();
    subject.is("incomplete");
    // `timeout` leads a process group of its own.
    subject.sh(&format!("kill -KILL -{}", slow.id())).exits(0);
    slow.wait_with_output().unwrap();
    subject.is("incomplete");
    assert_eq!(subject.test_json()["reason"], "interrupted");
    subject.heals();
}

#[test]
fn a_lock_that_is_never_released_hangs_nothing() {
    let subject = Subject::green();
    let locks = ["greenlatch.lock", "inputs.lock"].map(|name| {
        let file = fs::File::open(subject.data(name)).unwrap();
        file.lock().map(|()| file).unwrap()
    });
    thread::scope(|scope| {
        scope.spawn(|| subject.may_edit(&[]));
        scope.spawn(|| _ = subject.is_not_green(&[]).says("greenlatch.lock"));
        subject.under(&[BREAK], RUN).says("adds ... FAILED").says("greenlatch.lock");
    });
    locks.iter().for_each(|file| file.unlock().unwrap());
    subject.is("incomplete");
    subject.heals();
}
