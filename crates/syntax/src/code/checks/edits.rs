use greenlatch_model::files::SOURCE_LIMIT;

use super::change;
use crate::code::{Company, Edit, focused_test, tests_in, with_old_source};

fn names(path: &str, text: &str) -> Vec<String> {
    let tests = tests_in(path, text).unwrap().into_iter();
    tests.map(|test| [test.groups, vec![test.name]].concat().join("/")).collect()
}

fn unasked() -> Vec<(String, String)> {
    panic!("the other files were asked for");
}

#[test]
fn tests_are_found_in_every_language() {
    for (path, text, expected) in [
        (
            "src/a.rs",
            "fn test_no() {} mod t { #[tokio::test] async fn a() {} #[rstest] #[case(1)] #[case(2)] fn b(#[case] n: u8) {} }",
            &["t/a", "t/b"][..],
        ),
        (
            "test_a.py",
            "@pytest.fixture\ndef test_db(): ...\n@pytest.mark.parametrize('n', [1, 2])\ndef test_a(n): ...\nclass TestB:\n  def test_b(self): ...\nclass Helper:\n  def test_no(self): ...",
            &["test_a", "TestB/test_b"],
        ),
        ("src/db.py", "def test_connection(): return ping()", &[]),
        (
            "a.test.js",
            "describe('g', () => { it.each([1, 2])('a %i', (n) => {}); test.todo('b'); test.beforeEach(() => {}); /x/.test('x') })",
            &["g/a %i", "g/b"],
        ),
        (
            "a.test.tsx",
            "test.each`a\n${1}`('a', () => <b />); test.describe('g', () => { test(`b`, async () => {}) })",
            &["a", "g/b"],
        ),
        (
            "a_test.go",
            "package a\nfunc TestMain(m *M) {}\nfunc Testify() {}\nfunc TestA(t *T) { t.Run(\"x\", func(t *T) {}) }",
            &["TestA"],
        ),
        (
            "ATest.java",
            "class ATest { @Test void a() {} void no() {} @Nested class B { @ParameterizedTest void b() {} } }",
            &["ATest/a", "ATest/B/b"],
        ),
        (
            "a_spec.rb",
            "RSpec.describe Cart do\n context 'empty' do\n it 'is free' do\n end\n end\nend",
            &["Cart/empty/is free"],
        ),
        (
            "a_test.rb",
            "class ATest < Minitest::Test\n def test_a; end\n def setup; end\nend",
            &["ATest/test_a"],
        ),
        (
            "ATest.php",
            "<?php class ATest { function testA() {} /** @test */ function b() {} #[Test] function c() {} function d() {} }",
            &["ATest/testA", "ATest/b", "ATest/c"],
        ),
        ("ATest.php", "<?php it('adds', function () {})->with([1, 2]);", &["adds"]),
        (
            "ATests.cs",
            "class A { [Theory] [InlineData(1)] [InlineData(2)] public void B(int n) {} }",
            &["A/B"],
        ),
    ] {
        assert_eq!(names(path, text), expected, "{path}");
    }
}

#[test]
fn only_a_real_focus_counts() {
    for (path, text, line) in [
        ("a.test.js", "// it.only('a', f)\nit('it.only(', () => {})", None),
        ("a.test.js", "it('a', () => { model.fit(x); input.focus(); fit(x, () => 1) })", None),
        ("a.test.js", "it('a', f);\nit.only('b', () => {})", Some(2)),
        ("a.test.ts", "\ndescribe.only.each([1])('g', () => {\nit('a', f) })", Some(2)),
        ("a.test.js", "fdescribe('g', () => { it('a', f) })", Some(1)),
        ("a.test.js", "test('a', { only: true }, () => {})", Some(1)),
        ("a.test.js", "test('a', { only: false }, () => {})", None),
        ("a_spec.rb", "describe A do\n it 'a', :focus do\n end\nend", Some(2)),
        ("a_spec.rb", "describe A do\n it 'focus' do\n end\nend", None),
    ] {
        assert_eq!(focused_test(path, text), line, "{text}");
    }
}

#[test]
fn renamed_moved_and_split_tests_are_not_added() {
    let added = |before: &str, after: &str, other: &str| {
        let change = change("test_a.py", before, after);
        let elsewhere = || vec![("test_b.py".to_owned(), other.to_owned())];
        Edit::parse(&change).unwrap().added_tests(&elsewhere).len()
    };
    let (one, two) =
        ("def test_a():\n  assert f(1) == 2\n", "def test_b():\n  assert g() is None\n");
    let both = format!("{one}{two}");
    assert_eq!(added("", &both, ""), 2);
    assert_eq!(added(one, &both, ""), 1);
    assert_eq!(added("", &both, &both), 0);
    assert_eq!(added(&both, &both.replace("test_", "test_new_"), ""), 0);
    assert_eq!(added(&both.replace("def test_b():\n", ""), &both, ""), 0);
    assert_eq!(
        added(one, &format!("{one}{}", one.replace("test_a", "test_c").replace('1', "5")), ""),
        1
    );
}

const CODE: &str = "fn f() -> u8 { 1 }\n";
const TESTS: &str =
    "#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { assert_eq!(f(), 2); }\n}\n";

#[test]
fn an_inline_test_module_is_not_code() {
    let adds_tests = change("src/a.rs", CODE, &format!("{CODE}\n{TESTS}"));
    let edit = Edit::parse(&adds_tests).unwrap();
    assert!(edit.touches_only_tests());
    assert_eq!(edit.new_behaviour(Company::Earlier, &unasked), []);
    let adds_both = change("src/a.rs", CODE, &format!("{}{TESTS}", CODE.replace("u8", "u16")));
    assert!(!Edit::parse(&adds_both).unwrap().touches_only_tests());
}

#[test]
fn new_tests_are_spliced_into_the_old_source() {
    let version = |code: &str, tests: &str| format!("mod inner {{\n{code}{tests}}}\n{tests}");
    let before = version(CODE, &TESTS.replace("fn a", "fn old"));
    let spliced =
        with_old_source(&change("src/a.rs", &before, &version("fn f() -> u8 { 2 }", TESTS)))
            .unwrap();
    assert_eq!(names("src/a.rs", &spliced), ["inner/tests/a", "tests/a"]);
    assert!(spliced.contains(CODE) && !spliced.contains("{ 2 }"));
    assert_eq!(with_old_source(&change("src/a.rs", CODE, "fn f() -> u8 { 2 }")), None);
}

#[test]
fn a_new_module_of_tests_in_another_file_is_declared_in_the_old_source() {
    let after = "fn f() -> u8 { 2 }\n#[cfg(test)]\nmod tests;\n";
    let spliced = with_old_source(&change("src/a.rs", CODE, after)).unwrap();
    assert_eq!(spliced, format!("{CODE}\n#[cfg(test)]\nmod tests;\n"));
}

#[test]
fn a_finding_names_the_line_and_the_novelty() {
    let before = "def f(a, b):\n    c = a * 2\n    return c - b\n";
    for (after, line, what) in [
        (before.replace('2', "42"), 2, "the literal `42`"),
        (before.replace('-', "/"), 3, "the operator `/`"),
        (before.replace("c - b", "b - c"), 3, "other operands for `-`"),
        (before.replace("c - b", "abs(c - b)"), 3, "a call of `abs`"),
        (before.replace("    c =", "    if a: return b\n    c ="), 2, "a new branch"),
    ] {
        let change = change("a.py", before, &after);
        let found = Edit::parse(&change).unwrap().new_behaviour(Company::Earlier, &Vec::new);
        assert_eq!((found[0].line, &*found[0].kind.to_string()), (line, what));
    }
}

#[test]
fn only_an_earlier_edit_vouches_for_a_condition() {
    let before = "def cost(job):\n    return job.minutes\n";
    let change = change("a.py", before, &before.replace(":\n", ":\n    if job.free: return 0\n"));
    let other = ["def f(x): return x", "def f(y): return y"];
    let versions = || other.map(|text| ("b.py".to_owned(), text.to_owned())).to_vec();
    let edit = Edit::parse(&change).unwrap();
    assert_eq!(edit.new_behaviour(Company::Earlier, &versions), []);
    assert_eq!(edit.new_behaviour(Company::Simultaneous, &versions)[0].line, 2);
}

#[test]
fn any_gain_may_be_behaviour_but_for_stubs_and_rearrangements() {
    let before = "class A:\n    def __init__(self):\n        self.a = 1\n    def f(self, x):\n        return cut(x, self.a)\n";
    for (old, new, line) in [
        ("cut(x, self.a)", "next(iter(cut(x, self.a)))", Some(5)),
        ("cut(x, self.a)", "cut(x)", None),
        ("self.a = 1\n", "self.a = 1\n        self.b = None\n", None),
        ("f(self, x)", "f(self, x, strict=False)", None),
        ("f(self, x):\n        return cut(x", "g(self, x):\n        return slash(x", None),
        ("    def f(", "    def g(self):\n        pass\n    def f(", None),
    ] {
        let change = change("a.py", before, &before.replace(old, new));
        let found = Edit::parse(&change).unwrap().possible_behaviour();
        assert_eq!(found.map(|it| it.line), line, "{new}");
    }
}

#[test]
fn syntax_that_the_grammar_lacks_does_not_hide_a_change() {
    for (path, rest) in [
        ("a.ts", "interface Get {\n  <K>(key: K): K[]\n  // Or all.\n  <\n    K\n  >(): K\n}"),
        (
            "a.tsx",
            "type Use = {\n\t<T>(a: T): [T]\n\t<T>(): T\n}\nconst b = () =>\n  <p>\n  <i/></p>",
        ),
        ("a.ts", "export type * as shop from './shop'"),
        ("a.ts", "interface Pipe<in A, out B> { send(a: A): B }"),
        ("a.ts", "const real = await load<typeof import('./é')>()\nlet all: import('./a').A[]"),
        ("a.go", "var name = new(title(\"a\"))"),
    ] {
        let limit = if path == "a.go" { "package a\nvar limit" } else { "const limit" };
        let [before, after] = [1, 2].map(|number| format!("{limit} = {number}\n{rest}\n"));
        let change = change(path, &before, &after);
        let found = Edit::parse(&change).expect(rest).new_behaviour(Company::Earlier, &Vec::new);
        assert_eq!(found[0].kind.to_string(), "the literal `2`", "{rest}");
    }
}

#[test]
fn broken_huge_and_deep_files_are_not_judged() {
    let huge = "x = 1\n".repeat(SOURCE_LIMIT as usize / 6 + 1);
    let deep = format!("x = {}1{}", "[".repeat(20_000), "]".repeat(20_000));
    for text in ["def f(:", &huge, &deep] {
        assert!(Edit::parse(&change("a.py", text, "x = 2")).is_none());
        assert!(Edit::parse(&change("a.py", "x = 2", text)).is_none());
        assert_eq!(tests_in("test_a.py", text), None);
    }
}
