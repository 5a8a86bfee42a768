//! A word counts in the language that has it, and in no other.

use greenlatch_model::files::FileKinds;

use super::change;
use crate::code::{Company, Edit, compare_tests, focused_test};

/// A file whose one function returns `result`.
fn returning(path: &str, result: &str) -> String {
    match path {
        "a.py" => format!("def f(x):\n    return {result}\n"),
        "a.rb" => format!("def f(x)\n  return {result}\nend\n"),
        "a.js" => format!("function f(x) {{ return {result}; }}"),
        "a.rs" => format!("fn f(x: T) -> T {{ {result} }}"),
        "a.go" => format!("package a\nfunc f(x T) T {{ return {result} }}"),
        _ => format!("class A {{ T f(T x) {{ return {result}; }} }}"),
    }
}

fn is_new(path: &str, before: &str, after: &str) -> bool {
    let change = change(path, before, after);
    !Edit::parse(&change).unwrap().new_behaviour(Company::Earlier, &Vec::new).is_empty()
}

fn is_weakened(path: &str, before: &str, after: &str) -> bool {
    let found = compare_tests(&[change(path, before, after)], &FileKinds::default());
    assert_eq!(found.unchecked, [], "{after}");
    !found.weakenings.is_empty()
}

#[test]
fn a_call_changes_nothing_only_in_its_own_language() {
    for (after, own, other) in [
        ("x.freeze()", "a.rb", "a.py"),
        ("x.unwrap()", "a.rs", "a.js"),
        ("x.borrow()", "a.rs", "A.java"),
        ("x.stream()", "A.java", "a.py"),
        ("x.collect(toSet)", "A.java", "a.rb"),
        ("Ok(x)", "a.rs", "A.cs"),
        ("cast(T, x)", "a.py", "a.go"),
        ("list(x)", "a.py", "a.js"),
    ] {
        let [in_own, in_other] =
            [own, other].map(|path| is_new(path, &returning(path, "x"), &returning(path, after)));
        assert_eq!((in_own, in_other), (false, true), "{after}");
    }
}

#[test]
fn a_helper_may_have_the_name_of_another_languages_keyword() {
    let before = "function f(x) { if (x.bad) return reply(400); return reply(200); }";
    for name in ["fail", "panic", "raise"] {
        let helper = format!("function {name}() {{ return reply(400); }}\n");
        let after = helper + &before.replace("reply(400)", &format!("{name}()"));
        assert!(!is_new("a.js", before, &after), "{name}");
        assert!(is_new("a.js", before, &after.replace("400", "404")), "{name}");
    }
}

#[test]
fn only_a_languages_own_declarations_are_no_behaviour() {
    assert!(!is_new("a.rb", "X = 1\n", "X = 1\nautoload(X, 'x')\n"));
    assert!(is_new("a.py", "X = 1\n", "X = 1\nautoload(X, 'x')\n"));
    assert!(!is_new("a.py", "__debug_level__ = 1\n", "__debug_level__ = 2\n"));
    assert!(is_new("a.js", "const __debug_level__ = 1", "const __debug_level__ = 2"));
}

#[test]
fn a_csharp_out_variable_is_a_local() {
    let before = "class A { T F(K k) { if (d.ContainsKey(k)) { return d[k]; } return null; } }";
    let after = before.replace("ContainsKey(k)", "TryGetValue(k, out var hit)");
    assert!(!is_new("A.cs", before, &after.replace("d[k]", "hit")));
}

#[test]
fn only_gos_check_of_err_guards_a_step() {
    let python = "def test_a():\n  out, err = run()\n  assert err is None\n  assert out == 1\n";
    assert!(is_weakened("test_a.py", python, &python.replace("assert err is None", "")));
    let guard = "if err != nil { t.Fatal(err) }";
    let go = format!(
        "package a\nfunc TestA(t *T) {{\nout, err := run()\n{guard}\nif out != 1 {{ t.Fail() }}\n}}"
    );
    assert!(!is_weakened("a_test.go", &go, &go.replace(guard, "").replace(", err", "")));
}

#[test]
fn only_junit_puts_the_message_first() {
    let java = "class ATest { @Test void a() { assertTrue(f()); } }";
    assert!(!is_weakened("ATest.java", java, &java.replace("(f()", "(\"why\", f()")));
    let python = "class TestA:\n  def test_a(self):\n    self.assertTrue(f())\n";
    assert!(is_weakened("test_a.py", python, &python.replace("(f()", "('why', f()")));
}

#[test]
fn testify_and_the_standard_library_compare_errors_alike() {
    let test = |check: &str| format!("package a\nfunc TestA(t *T) {{\n_, err := f()\n{check}\n}}");
    let plain = test("if !errors.Is(err, ErrGone) { t.Fail() }");
    let found = compare_tests(
        &[change("a_test.go", &plain, &test("assert.ErrorIs(t, err, ErrGone)"))],
        &FileKinds::default(),
    );
    assert_eq!((found.weakenings, found.changed_expectations), (vec![], vec![]));
}

#[test]
fn an_option_focuses_only_where_the_runner_reads_it() {
    assert_eq!(focused_test("a.test.js", "test('focus', { only: true }, () => {})"), Some(1));
    assert_eq!(focused_test("a_spec.rb", "it 'focus', only: :admin do\nend"), None);
}
