use greenlatch_model::files::FileKinds;
use greenlatch_model::syntax::{Fate, TestComparison};

use super::change;
use crate::code::{Edit, compare_tests};

const ADD: &str = "def test_add():\n    total = add(1, 2)\n    assert total == 3\n";
const HALF: &str = "def test_half():\n    assert half(8) is None\n";

fn compare(changes: &[(&str, &str, &str)]) -> TestComparison {
    let changes: Vec<_> = changes.iter().map(|(path, old, new)| change(path, old, new)).collect();
    compare_tests(&changes, &FileKinds::default())
}

fn at_edit(path: &str, before: &str, after: &str) -> Vec<String> {
    let change = change(path, before, after);
    let found = Edit::parse(&change).unwrap().weakenings(&FileKinds::default());
    found.iter().map(|one| format!("{}: {} {}", one.line, one.what(), one.repair())).collect()
}

#[test]
fn a_finding_has_its_line_and_its_repair() {
    for (after, expected) in [
        (
            format!("\n@skip\n{ADD}"),
            "2: `test_add` is now skipped or allowed to fail, by `@skip` Take that away and make the test pass.",
        ),
        (
            ADD.replace("== 3", "> 0"),
            "3: `test_add` has `assert total > 0`, which is weaker than before Restore `assert total == 3`.",
        ),
        (
            ADD.replace("total == 3", "True"),
            "3: `test_add` has `assert True`, which can't fail Restore `assert total == 3`.",
        ),
        (
            ADD.replace("assert", "#"),
            "1: `test_add` no longer checks `assert total == 3` Put back what it checked.",
        ),
        (
            ADD.replace("assert", "return\n    assert"),
            "4: `test_add` never reaches `assert total == 3` Remove what keeps it from running.",
        ),
    ] {
        assert_eq!(at_edit("test_a.py", ADD, &after), [expected]);
    }
}

#[test]
fn a_test_that_leaves_its_file_is_judged_only_with_all_changes() {
    let both = format!("{ADD}{HALF}");
    assert_eq!(at_edit("test_a.py", &both, ADD), [""; 0]);
    let code = "def add(a, b): return a + b\n";
    for (other, fate) in [
        (("test_b.py", "", HALF), Fate::Survives),
        (("a.py", &format!("{code}def half(n): pass\n"), code), Fate::RemovedWithCode),
        (("a.py", code, &code.replace('+', "-")), Fate::Removed),
    ] {
        let found = compare(&[("test_a.py", &both, ADD), other]);
        assert_eq!(found.departed, [("test_half".to_owned(), fate)]);
        assert_eq!(found.weakenings.len(), usize::from(fate == Fate::Removed));
    }
}

#[test]
fn only_new_and_changed_tests_are_listed_as_such() {
    let listed = |after: &str| -> Vec<String> {
        let found = compare(&[("test_a.py", ADD, after)]).new_or_changed;
        found.into_iter().map(|(path, test)| format!("{path}:{}", test.name)).collect()
    };
    assert_eq!(listed(&format!("# Sums.\n{ADD}{HALF}")), ["test_a.py:test_half"]);
    assert_eq!(listed(&ADD.replace('3', "4")), ["test_a.py:test_add"]);
    assert_eq!(listed(&ADD.replace("test_add", "test_sum")), [""; 0]);
}

#[test]
fn what_does_not_parse_is_unchecked_and_no_finding() {
    let broken = format!("{ADD}def (");
    for changes in [
        &[("test_a.py", ADD, "def test_add(:")][..],
        &[("test_a.py", ADD, ""), ("test_b.py", "", &broken)],
        &[("ATest.kt", "fun a() { check(true) }", "fun a() {}")],
    ] {
        let found = compare(changes);
        assert_eq!((found.weakenings.len(), found.unchecked.len()), (0, 1), "{changes:?}");
        assert!(found.unchecked[0].to_string().contains(changes[changes.len() - 1].0));
    }
}

#[test]
fn helpers_that_call_each_other_without_end_are_given_up() {
    let helper = |n: usize| {
        format!("def h{n}(x):\n{}", format!("    h{}([x, x, x])\n", (n + 1) % 6).repeat(30))
    };
    let text = format!("{}def test_a():\n    h0(1)\n", (0..6).map(helper).collect::<String>());
    let found = compare(&[("test_a.py", &text, &text.replace("h0(1)", "h0(2)"))]);
    assert_eq!((found.weakenings.len(), found.unchecked.len()), (0, 1));
}
