//! Each state file in turn, spoiled in each way.

use std::fs;

use super::*;

fn spoil_each_file(spoil: impl Fn(Vec<u8>) -> Option<Vec<u8>>) {
    let subject = Subject::green();
    subject.break_code();
    subject.under(&[], RUN).exits(1);
    subject.stop_is_not_silent(&[]);
    let (restore, names) = (subject.save_state(), subject.state_files());
    for part in ["test.json", "ledger", "summary", "roster", "inputs.cache", "sessions/"] {
        assert!(names.iter().any(|name| name.contains(part)), "no {part} in {names:?}");
    }
    for name in names.iter().filter(|name| !name.ends_with(".lock")) {
        let _context = NamedOnPanic(name);
        subject.write("src/calc.py", BROKEN_CODE);
        restore();
        let path = subject.data(name);
        match spoil(fs::read(&path).unwrap()) {
            Some(bytes) => fs::write(&path, bytes).unwrap(),
            None => fs::remove_file(&path).unwrap(),
        }
        let check = subject.is_not_green(&[]);
        if name.contains("ledger") && path.exists() {
            check.says(name).says("the next run");
        }
        subject.stop_is_not_silent(&[]);
        subject.may_edit(&[]);
        subject.heals();
        subject.under(&[], &["status"]).never_says("damaged").never_says("newer");
        assert_eq!(subject.sh("git status --porcelain").stdout, "");
    }
}

/// Says which file a failed assertion was about.
struct NamedOnPanic<'a>(&'a str);

impl Drop for NamedOnPanic<'_> {
    #[expect(clippy::print_stderr, reason = "the test harness shows it with the failure")]
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the spoiled file was {}", self.0);
        }
    }
}

#[test]
fn cut_short() {
    spoil_each_file(|bytes| Some(bytes[..bytes.len() / 2].to_vec()));
}

#[test]
fn emptied() {
    spoil_each_file(|_| Some(Vec::new()));
}

#[test]
fn zeroed_as_by_a_power_cut() {
    spoil_each_file(|bytes| Some(vec![0; bytes.len()]));
}

#[test]
fn removed() {
    spoil_each_file(|_| None);
}

/// Any reporter may replace `test.json`, so a later version's is no more than another tool's.
#[test]
fn a_test_json_from_a_newer_version() {
    let subject = Subject::green();
    subject.break_code();
    subject.under(&[], RUN).exits(1);
    let path = subject.data("test.json");
    fs::write(&path, as_newer(&fs::read(&path).unwrap()).unwrap()).unwrap();
    subject.is_not_green(&[]);
    subject.stop_is_not_silent(&[]);
    subject.heals();
}

fn as_newer(bytes: &[u8]) -> Option<Vec<u8>> {
    [&br#""version":"#[..], b"greenlatch inputs "].iter().find_map(|sign| {
        let at = bytes.windows(sign.len()).position(|window| window == *sign)? + sign.len();
        Some([&bytes[..at], b"9", &bytes[at + 1..]].concat())
    })
}

#[test]
fn a_file_from_a_newer_version_is_left_alone_and_named_and_blocks_nothing() {
    let subject = Subject::green();
    subject.break_code();
    subject.under(&[], RUN).exits(1);
    let (restore, mut tried) = (subject.save_state(), 0);
    for name in subject.state_files().iter().filter(|name| *name != "test.json") {
        let _context = NamedOnPanic(name);
        subject.write("src/calc.py", BROKEN_CODE);
        restore();
        let path = subject.data(name);
        let Some(newer) = as_newer(&fs::read(&path).unwrap()) else { continue };
        fs::write(&path, &newer).unwrap();
        tried += 1;
        let check = subject.is_not_green(&[]);
        let stop = subject.hook(&[], json!({"hook_event_name": "Stop"}));
        if name.starts_with("journal") {
            subject.under(&[], &["log"]).exits(0).says(name).says("newer");
        } else if name == "attempts.json" {
            // No verdict rests on it.
            stop.refuses("red");
        } else {
            stop.passes().says("NOT VERIFIED").says(name).says("newer");
            assert!(name.starts_with("sessions/") || check.text().contains(name), "{check:?}");
        }
        subject.may_edit(&[]);
        subject.write("src/calc.py", CODE);
        subject.under(&[], RUN).exits(0);
        subject.under(&[], &["accept"]);
        assert!(fs::read(&path).unwrap().starts_with(&newer));
        fs::remove_file(&path).unwrap();
        subject.heals();
    }
    assert_eq!(tried, 11);
}
