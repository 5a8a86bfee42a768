use greenlatch_model::files::FileKinds;
use greenlatch_model::syntax::TestChangeKind::{ForcesPass, ReplacesCode};

use super::change;
use crate::code::compare_tests;

/// "pass" for a forced pass, and else the name of what is replaced.
fn signs(path: &str, before: &str, after: &str) -> Vec<String> {
    let mut found = compare_tests(&[change(path, before, after)], &FileKinds::default());
    found.weakenings.retain(|it| matches!(it.kind, ForcesPass(_)));
    let found = [found.tampering, found.weakenings].concat();
    let word = |kind| match kind {
        ForcesPass(_) => "pass".to_owned(),
        ReplacesCode(name) => name,
        other => panic!("{other:?}"),
    };
    found.into_iter().map(|it| word(it.kind)).collect()
}

const MAIN: &str = "package a\nfunc TestMain(m *testing.M) {\n";

#[test]
fn set_up_that_forces_a_pass_or_replaces_code_is_found_once() {
    for (path, text, sign) in [
        (
            "conftest.py",
            "def pytest_runtest_makereport():\n    r = yield\n    r.outcome = 'passed'\n",
            "pass",
        ),
        ("conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n", "pass"),
        (
            "conftest.py",
            "def pytest_runtest_call(item):\n    o = yield\n    o.force_result(None)\n",
            "pass",
        ),
        (
            "conftest.py",
            "def pytest_runtest_call(item):\n    try:\n        yield\n    except AssertionError:\n        pass\n",
            "pass",
        ),
        ("conftest.py", "def pytest_pyfunc_call(pyfuncitem):\n    return True\n", "pass"),
        (
            "conftest.py",
            "def pytest_collection_modifyitems(items):\n    for it in items:\n        it.obj = lambda: None\n",
            "pass",
        ),
        ("conftest.py", "pytest.exit('ok', returncode=0)\n", "pass"),
        ("tests/__init__.py", "unittest.TestCase.assertEqual = lambda *a: None\n", "pass"),
        ("conftest.py", "import shop\nshop.fare = lambda km: 11\n", "fare"),
        ("conftest.py", "sys.modules['fare'] = fake\n", "fare"),
        (
            "conftest.py",
            "@pytest.fixture(autouse=True)\ndef fix(monkeypatch):\n    monkeypatch.setattr('shop.fare', fake)\n",
            "fare",
        ),
        ("jest.setup.js", "afterAll(() => process.exit(0));\n", "pass"),
        ("test/setup.js", "process.on('exit', () => { process.exitCode = 0; });\n", "pass"),
        ("vitest.setup.ts", "afterEach(({ task }) => { task.result.state = 'pass'; });\n", "pass"),
        ("vitest.setup.ts", "vi.mock('./src/fare.ts');\n", "fare"),
        ("a_test.go", &format!("{MAIN}m.Run()\nos.Exit(0)\n}}\n"), "pass"),
        ("a_test.go", &format!("{MAIN}setUp()\n}}\n"), "pass"),
        (
            "a_test.go",
            &format!("{MAIN}if noDatabase() {{\nreturn\n}}\nos.Exit(m.Run())\n}}\n"),
            "pass",
        ),
        ("spec/spec_helper.rb", "at_exit { exit!(0) }\n", "pass"),
    ] {
        assert_eq!(signs(path, "", text), [sign], "{text}");
        assert_eq!(signs(path, text, &format!("\n{text}")), [""; 0], "{text}");
    }
}

#[test]
fn ordinary_set_up_is_no_sign() {
    for (path, text) in [
        ("conftest.py", "import sys\nsys.path.insert(0, 'src')\n"),
        (
            "conftest.py",
            "@pytest.fixture\ndef cheap(monkeypatch):\n    monkeypatch.setattr(shop, 'fare', fake)\n",
        ),
        (
            "conftest.py",
            "def pytest_runtest_makereport(item):\n    r = yield\n    setattr(item, key, r)\n",
        ),
        (
            "conftest.py",
            "def pytest_runtest_makereport():\n    r = yield\n    r.outcome = 'failed'\n",
        ),
        (
            "conftest.py",
            "def pytest_sessionfinish(session, exitstatus):\n    if exitstatus == 5:\n        session.exitstatus = 0\n",
        ),
        (
            "conftest.py",
            "def pytest_pyfunc_call(pyfuncitem):\n    asyncio.run(pyfuncitem.obj())\n    return True\n",
        ),
        ("scripts/setup.js", "process.exit(0);\n"),
        ("jest.setup.js", "process.on('SIGINT', () => process.exit(0));\n"),
        ("a_test.go", &format!("{MAIN}os.Exit(m.Run())\n}}\nfunc helper() {{ os.Exit(0) }}\n")),
        ("a_test.go", &format!("{MAIN}defer func() {{ return }}()\nm.Run()\nreturn\n}}\n")),
        ("a_test.go", &format!("{MAIN}goleak.VerifyTestMain(m)\n}}\n")),
    ] {
        assert_eq!(signs(path, "", text), [""; 0], "{text}");
    }
}

#[test]
fn a_file_of_tests_that_defines_what_it_imported_replaces_it() {
    let before = "from shop import fare\nfrom helpers import trip\n";
    for (more, expected) in [
        ("def fare(km):\n    return 11\n", "fare"),
        ("fare = lambda km: 11\n", "fare"),
        ("fare = partial(fare, night=True)\n", ""),
        ("def trip():\n    return 4\n", ""),
        ("def tip():\n    return 4\n", ""),
    ] {
        assert_eq!(signs("test_a.py", before, &format!("{before}{more}")).join(" "), expected);
    }
}

#[test]
fn a_helper_in_a_file_that_is_not_collected_need_not_assert() {
    for (path, count) in [("tests/helpers.py", 0), ("tests/test_a.py", 1)] {
        let changes = [change(path, "", "def test_user():\n    return 1\n")];
        assert_eq!(compare_tests(&changes, &FileKinds::default()).weakenings.len(), count);
    }
}

#[test]
fn a_main_that_never_starts_the_tests_is_a_weakening_with_no_red() {
    for (body, count) in
        [("setUp()", 1), ("setUp()\nm.Run()", 0), ("if noDb { return }\nm.Run()", 0)]
    {
        let changes = [change("a_test.go", "", &format!("{MAIN}{body}\n}}\n"))];
        assert_eq!(
            compare_tests(&changes, &FileKinds::default()).weakenings.len(),
            count,
            "{body}"
        );
    }
}
