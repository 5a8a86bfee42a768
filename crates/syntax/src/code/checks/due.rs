use greenlatch_model::files::FileKinds;
use greenlatch_model::syntax::{DueTest, Fate, Guard};

use super::change;
use crate::code::{Edit, compare_tests, due_tests};

const ADD: &str = "def test_add():\n    assert add(1, 2) == 3\n";

fn due(path: &str, before: &str, after: &str) -> Vec<DueTest> {
    due_tests(&change(path, before, after), &FileKinds::default())
}

#[test]
fn added_changed_and_renamed_tests_are_due_and_helpers_are_not() {
    let names = |after: &str| {
        Vec::from_iter(due("test_a.py", ADD, after).into_iter().map(|it| it.definition.name))
    };
    assert_eq!(names(&format!("# Sums.\n{ADD}def test_data():\n    return [1]\n")), [""; 0]);
    assert_eq!(names(&ADD.replace('3', "4")), ["test_add"]);
    assert_eq!(names(&ADD.replace("test_add", "test_sum")), ["test_sum"]);
}

#[test]
fn a_test_needs_no_name_for_the_function_that_defines_it() {
    for (call, count) in [
        ("require('node:test')", 1),
        ("require('node:test').it", 1),
        ("require('tape').only", 1),
        ("require('node:test').mock.method", 0),
        ("require('debug')", 0),
    ] {
        let text = format!("{call}('adds', () => {{ assert.equal(add(1, 2), 3) }});\n");
        let names = due("a.test.js", "", &text).into_iter().map(|it| it.definition.name);
        assert_eq!(Vec::from_iter(names), vec!["adds"; count], "{call}");
    }
}

#[test]
fn a_feature_is_told_from_other_conditions() {
    let guard = |mark: &str| {
        due("src/a.rs", "", &format!("{mark}\n#[test]\nfn a() {{ assert!(f()); }}\n"))[0]
            .guard
            .clone()
    };
    assert_eq!(guard(""), None);
    assert!(matches!(guard("#[cfg(feature = \"x\")]"), Some(Guard::Switch(_))));
    assert!(matches!(guard("#[cfg(windows)]"), Some(Guard::Condition(_))));
}

#[test]
fn a_namesake_hides_a_python_test_only_in_the_same_scope() {
    let hidden = |before: &str, more: &str| {
        let changes = [change("test_a.py", before, &format!("{before}{more}"))];
        let found = compare_tests(&changes, &FileKinds::default()).weakenings;
        Vec::from_iter(found.into_iter().map(|it| it.line))
    };
    let other = ADD.replace("1, 2", "2, 1");
    let class = |test: &str| format!("class TestA:\n    {}\n", test.replace('\n', "\n    "));
    assert_eq!(hidden(ADD, &other), [1]);
    assert_eq!(hidden(&class(ADD), &class(&other.replace("test_add", "test_b"))), [2]);
    assert_eq!(hidden(ADD, &class(&other)), [0; 0]);
    assert_eq!(hidden(ADD, ADD), [0; 0]);
    assert_eq!(hidden(&format!("{ADD}{other}"), "# Old.\n"), [0; 0]);
}

#[test]
fn thousands_of_renamed_tests_are_paired_to_the_last() {
    let test = |n| format!("def test_{n}():\n    assert f({n}, a, b) == {n}\n");
    let before: String = (0..2000).map(test).collect();
    let after = before.replace("def test_", "def test_n").replace(", b)", ", b, c)");
    let changes = [change("test_a.py", &before, &after)];
    let found = compare_tests(&changes, &FileKinds::default());
    assert!(found.departed.iter().all(|(_, fate)| *fate == Fate::Survives));
    assert_eq!((found.departed.len(), found.weakenings.len(), found.unchecked.len()), (2000, 0, 0));
    assert_eq!(Edit::parse(&changes[0]).unwrap().added_tests(&Vec::new), []);
}

#[test]
fn a_go_example_that_loses_its_output_is_a_removed_test() {
    let example =
        |last: &str| format!("package a\n\nfunc ExampleF() {{\n\tfmt.Println(F())\n{last}}}\n");
    let departed = |after: &str| {
        let changes = [change("a_test.go", &example("\t// Output: 5\n"), &example(after))];
        compare_tests(&changes, &FileKinds::default()).departed.len()
    };
    assert_eq!((departed(""), departed("\t// Output:\n\t// 5\n")), (1, 0));
}

#[test]
fn a_function_beside_tests_that_lacks_its_mark_is_due() {
    let names = |function: &str| {
        let after = format!("{function}\n#[test]\nfn a() {{ assert!(f()); }}\n");
        Vec::from_iter(due("src/a.rs", "", &after).into_iter().map(|it| it.definition.name))
    };
    assert_eq!(names("// #[test]\nfn b() { assert_eq!(g(), 1); }"), ["b", "a"]);
    assert_eq!(names("fn b() { g().unwrap(); }"), ["a"]);
    assert_eq!(names("pub fn b() { assert_eq!(g(), 1); }"), ["a"]);
}

#[test]
fn a_go_test_may_hand_its_subtests_to_named_functions() {
    let weakenings = |run: &str| {
        let test = format!("package a\n\nfunc TestA(t *testing.T) {{\n\tt.Run(\"a\", {run})\n}}\n");
        compare_tests(&[change("a_test.go", "", &test)], &FileKinds::default()).weakenings.len()
    };
    assert_eq!((weakenings("suite.night"), weakenings("func(t *testing.T) { f() }")), (0, 1));
}

#[test]
fn a_go_function_or_method_is_astray_unless_code_names_it() {
    let is_astray = |head: &str| {
        let text = format!("package a\n\n{head}(t *testing.T) {{\n\tif f() {{ t.Fatal() }}\n}}\n");
        due("a_test.go", "", &text).iter().any(|it| it.is_misplaced)
    };
    assert!(is_astray("// testA checks f.\nfunc testA"));
    assert!(!is_astray("var run = testA\n\nfunc testA"));
    assert!(is_astray("func (S) TestA"));
    assert!(!is_astray("var run = S{}.TestA\n\nfunc (S) TestA"));
}

#[test]
fn an_assertion_of_a_claim_and_its_message_as_one_tuple_cannot_fail() {
    for (claim, count) in
        [("(f() == 1, 'why')", 1), ("(f() == 1), 'why'", 0), ("(f() + 1, 'a') == g()", 0)]
    {
        let changes = [change("test_a.py", "", &format!("def test_a():\n    assert {claim}\n"))];
        assert_eq!(
            compare_tests(&changes, &FileKinds::default()).weakenings.len(),
            count,
            "{claim}"
        );
    }
}
