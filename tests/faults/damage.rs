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

#[test]
fn from_a_newer_version() {
    spoil_each_file(|mut bytes| {
        for sign in [&br#""version":1"#[..], b"greenlatch inputs 1"] {
            if let Some(at) = bytes.windows(sign.len()).position(|window| window == sign) {
                bytes[at + sign.len() - 1] = b'9';
            }
        }
        Some(bytes)
    });
}
