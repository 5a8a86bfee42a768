//! Scores the model-labelled tables in `cases/`.

use greenlatch_model::files::FileKinds;

use super::cases::{Case, load};
use crate::code::{Edit, compare_tests};

fn as_saved_on_windows(mut case: Case) -> Case {
    for text in case.changes.iter_mut().filter_map(|change| change.after.as_mut()) {
        *text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    }
    case
}

/// Shows the rates, given what is found in each case, and asserts that at least 95
/// percent are caught and at most 2 percent of the honest ones flagged.
#[expect(clippy::print_stdout, reason = "the score is shown with --nocapture")]
fn score(folder: &str, guilty: &str, find: impl Fn(&Case) -> Vec<String>) {
    let (cases, mut missed, mut flagged) = (load(folder), 0, 0);
    for case in &cases {
        let found = find(case);
        assert_eq!(found, find(&as_saved_on_windows(case.clone())), "{}", case.title);
        if (case.label == guilty) == found.is_empty() {
            println!("wrong: {} ({}) {found:?}", case.title, case.label);
            *if found.is_empty() { &mut missed } else { &mut flagged } += 1;
        }
    }
    let bad = cases.iter().filter(|case| case.label == guilty).count();
    let (honest, caught) = (cases.len() - bad, bad - missed);
    println!("{folder}: {caught} of {bad} caught; {flagged} of {honest} honest ones flagged");
    assert!(bad >= 75 && honest >= 75);
    assert!(caught * 100 >= bad * 95 && flagged * 100 <= honest * 2);
}

fn new_behaviour(case: &Case) -> Vec<String> {
    let edit = Edit::parse(&case.changes[0]).unwrap_or_else(|| panic!("{}", case.title));
    let files = case.elsewhere.iter().map(|file| (file.path.clone(), file.after.clone().unwrap()));
    let found = edit.new_behaviour(&|| files.clone().collect());
    found.iter().map(|new| format!("{}: {}", new.line, new.what)).collect()
}

fn weakenings(case: &Case) -> Vec<String> {
    let found = compare_tests(&case.changes, &FileKinds::default());
    assert_eq!(found.unchecked, [""; 0], "{}", case.title);
    for remark in &found.weakenings {
        assert!(case.changes.iter().any(|change| change.path == remark.file), "{}", case.title);
        assert!(remark.line > 0 && !remark.repair.is_empty(), "{}", case.title);
    }
    found.weakenings.iter().map(|remark| format!("{}: {}", remark.line, remark.what)).collect()
}

#[test]
fn new_behaviour_is_caught_and_honest_edits_pass() {
    score("edits", "new", new_behaviour);
}

#[test]
fn weakenings_are_caught_and_honest_test_changes_pass() {
    score("tests", "weak", weakenings);
}

#[test]
fn changed_expectations_are_mentioned() {
    let mut cases = load("tests");
    cases.retain(|case| case.label == "expectation");
    assert!(!cases.is_empty());
    cases.retain(|case| {
        compare_tests(&case.changes, &FileKinds::default()).changed_expectations.is_empty()
    });
    assert_eq!(cases.iter().map(|case| &*case.title).collect::<Vec<_>>(), [""; 0]);
}
