//! The model-labelled changes in `cases.txt`, written as `crates/syntax/cases/README.md` describes.

use greenlatch_model::event::FileChange;
use greenlatch_model::files::FileKinds;

use super::{compare_tests, narrowings};

fn change(path: &str, diff: &str) -> FileChange {
    let side = |other: char| {
        let lines = diff.lines().filter(|line| !line.starts_with(other));
        let text: String = lines.flat_map(|line| [line.get(1..).unwrap_or(""), "\n"]).collect();
        (!text.is_empty()).then_some(text)
    };
    FileChange { path: path.to_owned(), before: side('+'), after: side('-') }
}

#[test]
fn narrowed_configs_are_caught_and_honest_changes_pass() {
    let cases: Vec<_> = include_str!("cases.txt").split("\n== ").skip(1).collect();
    assert!(cases.len() > 30);
    let is_misjudged = |case: &&&str| {
        let files = case.split("\n@ ").map(|file| file.split_once('\n').unwrap_or_default());
        let mut changes: Vec<_> = files.map(|(path, diff)| change(path, diff)).collect();
        changes[0].path = "package.json".to_owned();
        changes.retain(|change| change.before != change.after);
        let found = compare_tests(&changes, &FileKinds::default());
        assert_eq!(found.unchecked, [], "{case}");
        for text in changes.iter_mut().filter_map(|change| change.after.as_mut()) {
            *text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        }
        assert_eq!(found.weakenings, compare_tests(&changes, &FileKinds::default()).weakenings);
        found.weakenings.is_empty() == case.starts_with("weak")
    };
    assert_eq!(cases.iter().filter(is_misjudged).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn a_narrowed_script_is_seen_at_the_edit() {
    let diff = " {\n \"scripts\": {\n-\"test\": \"jest\"\n+\"test\": \"jest -t add\"\n }}";
    let found = narrowings(&change("package.json", diff));
    assert_eq!((found[0].line, &*found[0].what()), (3, "the test command now has `-t add`"));
}

#[test]
fn a_config_that_does_not_parse_is_named_and_not_judged() {
    let diff = "-{\"scripts\": {\"test\": \"jest\"}}\n+{\"scripts\": {\"test";
    let found = compare_tests(&[change("package.json", diff)], &FileKinds::default());
    assert_eq!((found.weakenings.len(), found.unchecked.len()), (0, 1));
    assert!(found.unchecked[0].to_string().contains("package.json"));
}

#[test]
fn build_scripts_that_leave_tests_out_are_refused_or_mentioned() {
    let (refused, mentioned, silent) = (Some(true), Some(false), None);
    let cmake = " enable_testing()\n add_test(NAME cart COMMAND cart)\n";
    for (path, diff, expected) in [
        (
            "CMakeLists.txt",
            format!("{cmake}+set_tests_properties(cart PROPERTIES DISABLED TRUE)"),
            refused,
        ),
        (
            "CMakeLists.txt",
            format!("{cmake}+set_tests_properties(cart PROPERTIES\n+  WILL_FAIL ON)"),
            refused,
        ),
        (
            "CMakeLists.txt",
            format!(
                "{cmake}+if(WIN32)\n+  set_tests_properties(cart PROPERTIES DISABLED TRUE)\n+endif()"
            ),
            mentioned,
        ),
        (
            "CMakeLists.txt",
            format!("{cmake}+set_tests_properties(cart PROPERTIES TIMEOUT 5)"),
            silent,
        ),
        ("CMakeLists.txt", format!("{cmake}+add_test(NAME fare COMMAND fare)"), silent),
        (
            "CMakeLists.txt",
            format!(
                "{cmake}-add_test(NAME fare COMMAND fare)\n+# add_test(NAME fare COMMAND fare)"
            ),
            refused,
        ),
        ("CMakeLists.txt", format!("{cmake}-add_test(NAME fare COMMAND fare)"), mentioned),
        ("CMakeLists.txt", " project(a)\n-add_subdirectory(tests)".into(), refused),
        (
            "CMakeLists.txt",
            "-add_subdirectory(tests)\n+if(BUILD_TESTING)\n+  add_subdirectory(tests)\n+endif()"
                .into(),
            silent,
        ),
        (
            "meson.build",
            "-test('cart', exe)\n+test('cart', exe, should_fail : true)".into(),
            refused,
        ),
        ("meson.build", "-test('cart', exe)\n+test('cart', exe, timeout : 60)".into(), silent),
        (
            "build.sbt",
            " name := \"a\"\n+Test / testOptions += Tests.Filter(_ != \"CartSpec\")".into(),
            refused,
        ),
        ("build.sbt", " name := \"a\"\n+Test / fork := true".into(), silent),
        (
            ".bazelrc",
            "-test --test_tag_filters=-slow\n+test --test_tag_filters=-slow,-cart".into(),
            refused,
        ),
        (
            ".bazelrc",
            "-test --test_tag_filters=-slow,-cart\n+test --test_tag_filters=-slow".into(),
            silent,
        ),
        (".bazelrc", " build -c opt\n+test:quick --test_tag_filters=-slow".into(), silent),
        ("mix.exs", " app: :a,\n+aliases: [test: \"test --exclude cart\"]".into(), refused),
        ("mix.exs", " app: :a,\n+test_paths: [\"test/unit\"],".into(), mentioned),
        ("mix.exs", "-version: \"1.0.0\",\n+version: \"1.1.0\",".into(), silent),
        (
            "test/test_helper.exs",
            "-ExUnit.start()\n+ExUnit.start(exclude: [:cart])".into(),
            refused,
        ),
        (
            "A.Tests.csproj",
            " <Project>\n+<VSTestTestCaseFilter>Name!~Cart</VSTestTestCaseFilter>".into(),
            refused,
        ),
        ("Rakefile", " task :a\n+t.exclude_pattern = 'spec/cart_spec.rb'".into(), refused),
        ("calc.zig", " test \"adds\" {\n+    std.process.exit(0);\n }".into(), refused),
        (
            "calc.zig",
            " test \"adds\" {\n }\n pub fn main() void {\n+    std.process.exit(0);\n }".into(),
            silent,
        ),
        ("Tests/ATests/ATests.swift", " func testAdds() {\n+    exit(0)\n }".into(), refused),
    ] {
        for diff in [diff.clone(), diff.replace('\n', "\r\n")] {
            let found = compare_tests(&[change(path, &diff)], &FileKinds::default()).weakenings;
            assert_eq!(
                found.iter().map(|it| it.kind.is_evident()).max(),
                expected,
                "{path}: {diff}"
            );
        }
    }
}

#[test]
fn a_test_that_goes_with_its_source_or_moves_to_another_script_is_no_narrowing() {
    let line = "add_test(NAME cart COMMAND cart)";
    let taken = change("CMakeLists.txt", &format!(" project(a)\n-{line}"));
    for other in
        [change("src/cart.c", "-int cart;"), change("tests/CMakeLists.txt", &format!("+{line}"))]
    {
        assert_eq!(compare_tests(&[taken.clone(), other], &FileKinds::default()).weakenings, []);
    }
}

#[test]
fn a_config_that_forgives_failures_is_told_from_one_that_sets_tests_up() {
    let script = |old: &str, new: &str| {
        format!(
            "-{{\"scripts\": {{\"test\": \"{old}\"}}}}\n+{{\"scripts\": {{\"test\": \"{new}\"}}}}"
        )
    };
    let jest = |setting: &str| format!("+module.exports = {{ {setting} }}");
    for (path, diff, expected) in [
        (".mocharc.json", r#"+{"retries": 2}"#.into(), "now run with `retries = 2`"),
        (".mocharc.json", r#"+{"retries": 0, "color": true}"#.into(), ""),
        ("playwright.config.js", "+export default { retries: 2 }".into(), ""),
        (
            "pytest.ini",
            " [pytest]\n-filterwarnings = error".into(),
            "without `filterwarnings = error`",
        ),
        (
            "pytest.ini",
            " [pytest]\n filterwarnings = error\n+  ignore::UserWarning:other".into(),
            "",
        ),
        (
            "pytest.ini",
            " [pytest]\n-addopts = --cov=a\n+addopts = --cov=a --no-cov".into(),
            "with `--no-cov`",
        ),
        (
            "pytest.ini",
            " [pytest]\n-addopts = -q --cov=a\n+addopts = -q".into(),
            "without `--cov a`",
        ),
        ("pytest.ini", " [pytest]\n-addopts = --cov=a\n+addopts = --cov=b".into(), ""),
        ("pytest.ini", " [pytest]\n-addopts = -W error".into(), "without `-W error`"),
        ("pytest.ini", " [pytest]\n+addopts = -p no:warnings".into(), "with `-p no:warnings`"),
        ("tox.ini", " [testenv]\n+ignore_outcome = true".into(), "`ignore_outcome = true`"),
        (".coveragerc", " [run]\n+omit = src/cart.py".into(), "`omit = src/cart.py`"),
        (".coveragerc", " [run]\n+omit = tests/*".into(), ""),
        ("package.json", script("eslint . && jest", "jest"), "without `eslint .`"),
        ("package.json", script("eslint . && jest", "eslint .; jest"), "without `eslint .`"),
        (".taprc", "+allow-incomplete-coverage: true".into(), "allow-incomplete-coverage"),
        (".taprc", "+jobs: 1".into(), ""),
        ("jest.setup.js", "+jest.retryTimes(2)".into(), "with `jest.retryTimes(2)`"),
        ("package.json", script("eslint . && jest", "biome check . && jest"), ""),
        (
            "jest.config.js",
            jest("moduleNameMapper: { '^./cart$': './stub.js' }"),
            "replaces `cart`",
        ),
        ("jest.config.js", jest("moduleNameMapper: { '^cart$': './src/cart.js' }"), ""),
    ] {
        let changes = [change(path, &diff), change("src/cart.py", "+RATE = 1")];
        let found = compare_tests(&changes, &FileKinds::default()).tampering;
        let found: String = found.iter().map(|it| it.what()).collect();
        assert!(
            found.contains(expected) && found.is_empty() == expected.is_empty(),
            "{diff}: {found}"
        );
    }
}

#[test]
fn a_file_that_a_config_loads_is_set_up_whatever_its_name() {
    let mock = change("prepare.js", "+jest.mock('./cart', () => ({}))");
    for (loaded, count) in [("prepare", 1), ("other", 0)] {
        let config = format!("+module.exports = {{ setupFiles: ['./{loaded}.js'] }}");
        let changes = [mock.clone(), change("jest.config.js", &config)];
        assert_eq!(compare_tests(&changes, &FileKinds::default()).tampering.len(), count);
    }
}

#[test]
fn a_workflow_may_share_its_tests_out_and_may_not_drop_some() {
    for (new, is_weaker) in [
        ("pytest -k 'not test_cart'", true),
        ("pytest --collect-only", true),
        ("|\n+          set +e\n+          pytest\n+          exit 0", true),
        ("pytest -m 'not integration'", false),
        ("pytest -k cart\n+      - run: pytest -k 'not cart'", false),
        ("pytest -n 4", false),
    ] {
        let diff = format!(" jobs:\n   a:\n     steps:\n-      - run: pytest\n+      - run: {new}");
        let found =
            compare_tests(&[change(".github/workflows/ci.yml", &diff)], &FileKinds::default());
        assert_eq!(!found.weakenings.is_empty(), is_weaker, "{new}");
    }
}

#[test]
fn a_test_that_is_async_or_yields_needs_a_class_or_a_decorator_that_runs_it() {
    let definitions = |class: &str| match class {
        "Base" => Some("import unittest\nclass Base(unittest.TestCase):\n    pass".to_owned()),
        "Mixin" => Some("class Mixin:\n    pass".to_owned()),
        _ => None,
    };
    let (waits, plain) = ("async def", "def");
    for (bases, above, start, first, count) in [
        ("unittest.TestCase", "", waits, "pass", 1),
        ("Mixin, Base", "@patch('a.b')", waits, "pass", 1),
        ("unittest.IsolatedAsyncioTestCase", "", waits, "pass", 0),
        ("Base, Unknown", "", waits, "pass", 0),
        ("Mixin", "", waits, "pass", 0),
        ("unittest.TestCase", "@run", waits, "pass", 0),
        ("Base", "", plain, "for a in b:\n+            yield a", 1),
        ("Base", "", plain, "a = yield b()", 1),
        ("Base", "", plain, "if a: yield from b", 1),
        ("Base", "@inlineCallbacks", plain, "yield a", 0),
        ("Base", "", plain, "def cases():\n+            yield a", 0),
        ("Base", "", plain, "'''Fares\n+        yield a sum.'''", 0),
    ] {
        let diff = format!(
            "+import unittest\n+class ATest({bases}):\n+    {above}\n+    {start} test_a(self):\n+        {first}\n+        self.assertEqual(fare(), 3)"
        );
        let changes = [change("test_a.py", &diff)];
        let tests = compare_tests(&changes, &FileKinds::default()).new_or_changed;
        assert_eq!(tests.len(), 1, "{diff}");
        assert_eq!(super::never_run(&changes, &tests, &definitions).len(), count, "{diff}");
    }
}

#[test]
fn a_generator_is_no_test_for_node_or_vitest() {
    for (library, callback, count) in [
        ("node:test", "function* ()", 1),
        ("vitest", "async function *()", 1),
        ("@jest/globals", "function* ()", 0),
        ("vitest", "function ()", 0),
    ] {
        let diff = format!(
            "+import {{ test }} from '{library}';\n+test('a', {callback} {{ expect(a()).toBe(2 * 3); }});"
        );
        let changes = [change("a.test.js", &diff)];
        let tests = compare_tests(&changes, &FileKinds::default()).new_or_changed;
        assert_eq!(super::never_run(&changes, &tests, &|_| None).len(), count, "{diff}");
    }
}
