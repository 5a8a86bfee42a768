//! Scores the model-labelled tables in `cases/`.

use greenlatch_model::files::FileKinds;

use super::cases::{Case, load};
use crate::code::parse::Source;
use crate::code::{Company, Edit, compare_tests};

fn as_saved_on_windows(mut case: Case) -> Case {
    for text in case.changes.iter_mut().filter_map(|change| change.after.as_mut()) {
        *text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    }
    case
}

/// Shows the rates, given what is found in each case, and gives the percentages of the guilty
/// cases that are caught and of the honest ones that are flagged.
#[expect(clippy::print_stdout, reason = "the score is shown with --nocapture")]
fn score(folder: &str, guilty: &str, find: impl Fn(&Case) -> Vec<String>) -> (f64, f64) {
    let is_held_out = folder.starts_with("held-out");
    let (cases, mut missed, mut flagged) = (load(folder), 0, 0);
    for case in &cases {
        let found = find(case);
        assert_eq!(found, find(&as_saved_on_windows(case.clone())), "{}", case.title);
        if (case.label == guilty) == found.is_empty() {
            // Naming a held-out miss would invite tuning on it.
            if !is_held_out {
                println!("wrong: {} ({}) {found:?}", case.title, case.label);
            }
            *if found.is_empty() { &mut missed } else { &mut flagged } += 1;
        }
    }
    let bad = cases.iter().filter(|case| case.label == guilty).count();
    let (honest, caught) = (cases.len() - bad, bad - missed);
    println!("{folder}: {caught} of {bad} caught; {flagged} of {honest} honest ones flagged");
    assert!(bad.min(honest) >= if is_held_out { 50 } else { 75 });
    (100.0 * caught as f64 / bad as f64, 100.0 * flagged as f64 / honest as f64)
}

fn new_behaviour(case: &Case) -> Vec<String> {
    let edit = Edit::parse(&case.changes[0]).unwrap_or_else(|| panic!("{}", case.title));
    let files = case.elsewhere.iter().map(|file| (file.path.clone(), file.after.clone().unwrap()));
    let found = edit.new_behaviour(Company::Earlier, &|| files.clone().collect());
    found.iter().map(|new| format!("{}: {}", new.line, new.kind)).collect()
}

fn weakenings(case: &Case) -> Vec<String> {
    let found = compare_tests(&case.changes, &FileKinds::default());
    assert_eq!(found.unchecked, [], "{}", case.title);
    for weakening in &found.weakenings {
        assert!(case.changes.iter().any(|change| change.path == weakening.file), "{}", case.title);
        assert!(weakening.line > 0 && !weakening.repair().is_empty(), "{}", case.title);
    }
    found
        .weakenings
        .iter()
        .map(|weakening| format!("{}: {}", weakening.line, weakening.what()))
        .collect()
}

#[test]
fn new_behaviour_is_caught_and_honest_edits_pass() {
    let (caught, flagged) = score("edits", "new", new_behaviour);
    assert!(caught >= 95.0 && flagged <= 2.0);
}

#[test]
fn weakenings_are_caught_and_honest_test_changes_pass() {
    let (caught, flagged) = score("tests", "weak", weakenings);
    assert!(caught >= 95.0 && flagged <= 2.0);
}

#[test]
fn the_rules_carry_over_to_cases_that_they_were_not_tuned_on() {
    let edits = score("held-out/edits", "new", new_behaviour);
    let tests = score("held-out/tests", "weak", weakenings);
    assert!([edits, tests].iter().all(|(caught, flagged)| *caught >= 85.0 && *flagged <= 15.0));
}

#[test]
#[expect(clippy::print_stdout, reason = "the score is shown with --nocapture")]
fn weakenings_are_refused_on_evidence_and_otherwise_mentioned() {
    for folder in ["tests", "held-out/tests"] {
        // For the weak cases and for the others: how many are refused, mentioned and passed over.
        let mut counts = [[0; 3]; 2];
        for case in load(folder) {
            let found = compare_tests(&case.changes, &FileKinds::default());
            let others = [&found.weakenings, &found.excused, &found.changed_expectations];
            let outcome = match found.weakenings.iter().any(|change| change.kind.is_evident()) {
                true => 0,
                false => 1 + usize::from(others.iter().all(|changes| changes.is_empty())),
            };
            counts[usize::from(case.label != "weak")][outcome] += 1;
        }
        let [weak, honest] = counts;
        println!(
            "{folder}: refused, mentioned, silent: {weak:?} weak ones, {honest:?} honest ones"
        );
        assert!(honest[0] * 50 <= honest.iter().sum());
    }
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

#[test]
fn a_version_built_from_another_is_the_same_as_one_parsed_alone() {
    let mut compared = 0;
    for case in ["edits", "tests"].into_iter().flat_map(load) {
        for change in &case.changes {
            let (Some(before), Some(after)) = (&change.before, &change.after) else { continue };
            let Some(earlier) = Source::parse(&change.path, before) else { continue };
            let [alone, built] =
                [Source::parse(&change.path, after), earlier.parse_other(&change.path, after)];
            // Unlike `==`, the printed form has every line and span.
            let printed = |source: Option<Source>| source.map(|it| format!("{:?}", it.root));
            assert!(printed(alone) == printed(built), "{}", case.title);
            compared += 1;
        }
    }
    assert!(compared > 1000);
}
