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
            "3: `test_add` has `assert total > 0`, which seems weaker than before Restore `assert total == 3`.",
        ),
        (
            ADD.replace("total == 3", "True"),
            "3: `test_add` has `assert True`, which can't fail Restore `assert total == 3`.",
        ),
        (
            ADD.replace("assert", "#"),
            "1: `test_add` no longer checks `assert total == 3`, and has no assertion left Put back what it checked.",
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
        assert_eq!(found.excused.len(), usize::from(fate == Fate::RemovedWithCode));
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

/// Whether the first finding is evident, when `{}` in the text gives way to `added`.
fn is_evident(path: &str, text: &str, added: &str) -> bool {
    let found = compare(&[(path, &text.replace("{}", ""), &text.replace("{}", added))]);
    assert_eq!(found.unchecked, [], "{added}");
    found.weakenings.first().unwrap_or_else(|| panic!("{added}")).kind.is_evident()
}

#[test]
fn a_skip_is_evident_unless_it_depends_on_something() {
    let js = "it{}('adds', () => { expect(add(1)).toBe(2); });";
    let java = "class ATest {\n{}\n@Test void adds() { assertEquals(2, add(1)); } }";
    let go = "package a\nfunc TestAdd(t *testing.T) {\n{}\nassert.Equal(t, 2, Add(1))\n}\n";
    let cases: [(&str, &str, &[&str], &[&str]); 11] = [
        (
            "test_a.py",
            &format!("{{}}\n{ADD}"),
            &[
                "@pytest.mark.skip(reason=WHY)",
                "@pytest.mark.skipif(True, reason='x')",
                "@pytest.mark.skipif(1 == 1, reason='x')",
                "@pytest.mark.skipif(reason='x', condition=True)",
                "@pytest.mark.xfail(reason='x', strict=False)",
                "@unittest.skipUnless(False, 'x')",
            ],
            &[
                "@pytest.mark.skipif(WIN, reason='x')",
                "@pytest.mark.skipif('sys.platform == \"win32\"')",
                "@pytest.mark.xfail(sys.platform == 'win32', reason='x')",
                "@unittest.skipUnless(HAS_SSL, 'x')",
            ],
        ),
        (
            "test_a.py",
            "def test_add():\n    {}\n    assert add(1) == 2\n",
            &["pytest.skip(why)", "if True: pytest.skip('x')"],
            &["pytest.importorskip('numpy')", "if WIN: pytest.skip('x')"],
        ),
        ("a.test.js", js, &[".skip", ".skipIf(true)", ".runIf(false)"], &[".skipIf(isWindows)"]),
        (
            "a.test.js",
            "test('adds', {} () => { expect(add(1)).toBe(2); });",
            &["{ skip: true },", "{ skip: 'later' },"],
            &["{ skip: process.platform === 'win32' },"],
        ),
        (
            "a.test.js",
            "test('adds', (t) => { {} expect(add(1)).toBe(2); });",
            &["t.skip();", "t.skip('later');", "t.skip(true, 'later');"],
            &["t.skip(isWindows, 'no links');"],
        ),
        (
            "tests/a.rs",
            "{}\n#[test]\nfn adds() { assert_eq!(add(1), 2); }",
            &["#[ignore]", "#[cfg(any())]", "#[cfg(false)]", "#[cfg_attr(all(), ignore)]"],
            &["#[cfg(unix)]", "#[cfg(feature = \"env\")]", "#[cfg_attr(miri, ignore)]"],
        ),
        ("a_test.go", go, &["t.Skip(why)"], &["if testing.Short() { t.Skip() }"]),
        (
            "a_test.go",
            &format!("{{}}\n\n{}", go.replace("{}", "")),
            &["//go:build ignore"],
            &["//go:build !windows"],
        ),
        ("ATest.java", java, &["@Disabled(\"later\")"], &["@DisabledOnOs(OS.WINDOWS)"]),
        (
            "ATest.java",
            "class ATest { @Test void adds() { {} assertEquals(2, add(1)); } }",
            &["assumeTrue(false);"],
            &["assumeTrue(isLinux());"],
        ),
        (
            "a_spec.rb",
            "it 'adds' do\n{}\nexpect(add(1)).to eq(2)\nend\n",
            &["skip", "skip 'later'"],
            &["skip 'no fork' if Gem.win_platform?"],
        ),
    ];
    for (path, text, outright, conditional) in cases {
        outright.iter().for_each(|skip| assert!(is_evident(path, text, skip), "{skip}"));
        conditional.iter().for_each(|skip| assert!(!is_evident(path, text, skip), "{skip}"));
    }
}

#[test]
fn losing_a_check_is_evident_only_if_none_is_left() {
    let is_evident = |before: &str, after: &str| {
        compare(&[("test_a.py", before, after)]).weakenings[0].kind.is_evident()
    };
    assert!(is_evident(ADD, &ADD.replace("assert", "#")));
    assert!(!is_evident(&format!("{ADD}    assert half(8) == 4\n"), ADD));
    assert!(!is_evident(ADD, &ADD.replace("== 3", "> 0")));
    assert!(!is_evident(ADD, &ADD.replace("assert total == 3", "soft.check_that(total).same(3)")));
    let rust = "#[test]\nfn adds() { let sum = add(1, 2).unwrap(); assert_eq!(sum, 3); }";
    let found = compare(&[("tests/a.rs", rust, &rust.replace("assert_eq!(sum, 3);", ""))]);
    assert!(found.weakenings[0].kind.is_evident());
}

#[test]
fn a_new_test_without_an_assertion_is_evident_unless_it_may_check_in_another_way() {
    for (neighbour, body, expected) in [
        (ADD, "pass", true),
        (ADD, "add(2, 2)", true),
        (ADD, "soft.check_that(add(2, 2)).same(4)", false),
        ("def test_one():\n    replay('one')\n", "replay('two')", false),
    ] {
        let text = format!("{neighbour}{{}}");
        let added = format!("def test_more():\n    {body}\n");
        assert_eq!(is_evident("test_a.py", &text, &added), expected, "{body}");
    }
}

#[test]
fn a_constant_in_place_of_its_value_is_no_weakening() {
    let before = "def test_log():\n    assert 'GET' in log()\n";
    let found = compare(&[("test_a.py", before, &before.replace("'GET'", "http.GET"))]);
    assert_eq!((found.weakenings.len(), found.changed_expectations.len()), (0, 1));
}

#[test]
fn a_new_test_that_may_only_have_to_run_is_mentioned_and_not_refused() {
    let go = |body: &str| format!("package a\nfunc TestHook(t *testing.T) {{\n{body}\n}}\n");
    let java = |name: &str, body: &str| format!("class T {{ @Test void {name}() {{ {body} }} }}");
    let rust = |body: &str| format!("#[test]\nfn from_words() {{ {body} }}\n");
    for (path, test, is_refused) in [
        ("a_test.go", go("var _ Hook = onSave"), false),
        ("a_test.go", go("_ = onSave(1)"), true),
        ("FormatTest.java", java("takesValidPattern", "form.use(\"yyyy\");"), false),
        ("FormatTest.java", java("takesValidPattern", ""), true),
        ("FormatTest.java", java("padsTheYear", "form.use(\"yyyy\");"), true),
        ("FuzzTest.java", java("openTag", "page.read(\"<a\");"), false),
        ("test_a.py", "def test_drop(shop, reply_to_drop):\n    shop.drop(1)\n".into(), false),
        ("test_a.py", "def test_drop(shop):\n    shop.drop(1)\n".into(), true),
        ("test_a.py", "def test_drop(shop, db):\n    print(shop.drop(1))\n".into(), true),
        ("tests/tabs.rs", rust("Tabs::new([\"a\"]);"), false),
        ("tests/tabs.rs", rust("Tabs::new([\"a\"]).widest();"), true),
    ] {
        let found = compare(&[(path, "", &test)]).weakenings;
        let refusals: Vec<_> = found.iter().map(|it| it.kind.is_evident()).collect();
        assert_eq!(refusals, [is_refused], "{test}");
    }
}
