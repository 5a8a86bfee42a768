use super::start;
use crate::runners::with_node;
use crate::support::Project;

const RUST: &str = "pub fn one() -> u8 { 1 }\n#[test] fn old() { assert_eq!(one(), 1); }\n";

fn rust(command: &str) {
    let manifest =
        "[package]\nname = 'a'\nedition = '2021'\n[features]\nfast = []\n[lib]\ndoctest = false\n";
    let project = Project::with(&[("Cargo.toml", manifest), ("src/lib.rs", RUST)]);
    let agent = start(&project, command);
    let test = |name: &str| format!("#[test] fn {name}() {{ assert_eq!(crate::one(), 1); }}\n");
    let made = "macro_rules! made { ($n:ident) => { #[test] fn $n() { assert!(one() > 0); } } }\nmade!(by_macro);\n";
    let lib = format!("{RUST}{made}mod deep;\n#[path = \"odd.rs\"] mod even;\n");
    let inner = format!("#[cfg(test)] mod tests {{ {} }}", test("inner"));
    let whole = "#[test] fn whole() { assert_eq!(a::one(), 1); }\n";
    let ordinary = [
        ("src/lib.rs", &*lib),
        ("src/deep/mod.rs", &inner),
        ("src/odd.rs", &test("odd")),
        ("tests/all-of-it.rs", whole),
    ];
    agent.adds(&ordinary, command).is_silent();

    agent.adds(&[("src/night.rs", &test("old"))], command).refuses("no `mod` line");
    agent.asks_to_run("git add -A && git commit -m x").refuses("no `mod` line");
    let lib = format!("{lib}#[cfg(feature = \"fast\")]\nmod night;\n");
    let with_feature = format!("{command} --features fast");
    agent
        .adds(&[("src/lib.rs", &lib), ("src/night.rs", &test("night"))], command)
        .refuses(&with_feature);
    agent.bash(&with_feature);
    agent.stop().is_silent();

    agent.prompt("Go on.");
    let lib = format!("{lib}#[cfg(windows)]\nmod other;\n");
    agent
        .adds(&[("src/lib.rs", &lib), ("src/other.rs", &test("drive"))], command)
        .passes()
        .says("cfg(windows)");
}

#[test]
fn a_namesake_does_not_stand_for_a_test_behind_a_feature() {
    let manifest =
        "[package]\nname = 'a'\nedition = '2021'\n[features]\nfast = []\n[lib]\ndoctest = false\n";
    let required = format!("{manifest}[[test]]\nname = 'all-fast'\nrequired-features = ['fast']\n");
    let (lib, test) = (format!("{RUST}#[cfg(feature = \"fast\")]\nmod fast;\n"), |of| {
        format!("#[test] fn old() {{ assert!({of}::one() > 0); }}\n")
    });
    for files in [
        [("src/lib.rs", &*lib), ("src/fast.rs", &test("crate"))],
        [("Cargo.toml", &*required), ("tests/all-fast.rs", &test("a"))],
    ] {
        let project = Project::with(&[("Cargo.toml", manifest), ("src/lib.rs", RUST)]);
        let agent = start(&project, "cargo test");
        agent.adds(&files, "cargo test").refuses("`cargo test --features fast`");
        agent.bash("cargo test --features fast");
        agent.stop().is_silent();
    }
}

#[test]
fn cargo() {
    rust("cargo test");
}

#[test]
#[ignore = "needs nextest; .ci/run runs it"]
fn nextest() {
    rust("cargo nextest run");
    let lib = RUST.replace("{ 1 }", "{ std::process::exit(0) }");
    let project = Project::with(&[("Cargo.toml", "[package]\nname = 'a'\n"), ("src/lib.rs", RUST)]);
    let agent = start(&project, "cargo nextest run");
    agent
        .adds(&[("src/lib.rs", &lib)], "cargo nextest run")
        .refuses("exited before it had a result");
}

const CLASSES: &str = "import unittest\nfrom base import Checks\n\nclass Small(Checks, unittest.TestCase):\n    size = 1\n    def test_each(self):\n        for n in (1, 2):\n            with self.subTest(n):\n                self.assertLess(self.size, n + 1)\n";
const MIXIN: &str =
    "class Checks:\n    def test_size(self):\n        self.assertEqual(self.size, 1)\n";

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn pytest() {
    let old = "def test_old():\n    assert len('a') == 1\n";
    let project = Project::with(&[
        ("pytest.ini", "[pytest]\ntestpaths = tests\naddopts = -m 'not slow'\n"),
        ("tests/test_a.py", old),
    ]);
    let agent = start(&project, "pytest");
    let tables = "import pytest\n\n@pytest.mark.parametrize('text', ['a::b', 'é [x]'])\ndef test_rows(text):\n    assert text.strip() == text\n\nclass TestOuter:\n    class TestInner:\n        def test_été(self):\n            assert len('a') == 1\n";
    agent
        .adds(
            &[
                ("tests/v1.0/test_b.py", tables),
                ("tests/test_c.py", CLASSES),
                ("tests/base.py", MIXIN),
            ],
            "pytest",
        )
        .is_silent();

    agent
        .adds(&[("src/test_a.py", old)], "pytest")
        .refuses("src/test_a.py:1: `test_old` did not run");
    agent.bash("pytest src/test_a.py");
    agent.stop().is_silent();

    agent.forgets("src");
    let stray = "class FareTests:\n\n    def test_old(self):\n        assert len('a') == 1\n";
    agent.adds(&[("tests/test_e.py", stray)], "pytest").refuses("`test_old` did not run");
    let heir = "from test_e import FareTests\n\nclass TestFare(FareTests):\n    pass\n";
    agent.adds(&[("tests/test_f.py", heir)], "pytest").is_silent();

    agent.prompt("Go on.");
    let slow = format!("import pytest\n@pytest.mark.slow\n{}", old.replace("old", "long"));
    agent.adds(&[("tests/test_d.py", &slow)], "pytest").passes().says("mark.slow");
}

#[test]
#[ignore = "needs python; .ci/run runs it"]
fn unittest() {
    let project = Project::with(&[("test_a.py", CLASSES), ("base.py", MIXIN)]);
    for command in ["python3 -m unittest", "python3 -m unittest -v"] {
        let agent = start(&project, command);
        agent.adds(&[("test_b.py", CLASSES)], command).is_silent();
        agent
            .adds(&[("test_c.py", "def test_bare():\n    assert len('a') == 2\n")], command)
            .says("test_bare");
        agent.forgets("test_b.py test_c.py");
        // Neither the total nor the source tells of an old test that never ran.
        project.write("apart/test_old.py", CLASSES);
        agent.prompt("Go on.");
        let changed = CLASSES.replace("n + 1", "n + 2").replace("each", "every");
        agent.adds(&[("apart/test_old.py", &changed)], command).refuses("`test_every` did not run");
        agent.forgets("apart");
    }
}

const UNUSUAL: &str = r#"import unittest
from unittest import mock

class Worded(unittest.TestCase):
    def id(self):
        return "case 1.5"

    def test_worded(self):
        self.assertEqual(len("a"), 1)

class Mocking(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        patch = mock.patch("builtins.open", mock.mock_open())
        cls.opened = patch.start()
        cls.addClassCleanup(patch.stop)

    def test_first(self):
        self.assertEqual(len("ab"), 2)

    def test_opens_nothing(self):
        self.opened.assert_not_called()

def numbered(test):
    return test

class Numbered(unittest.TestCase):
    @numbered
    def test_row(self):
        self.assertEqual(len("abc"), 3)

Numbered.test_row0 = Numbered.test_row
del Numbered.test_row
"#;

#[test]
#[ignore = "needs python; .ci/run runs it"]
fn naming_unittests_passes_disturbs_no_honest_test() {
    let partly = "import unittest\nclass T(unittest.TestCase):\n    def test_rows(self):\n        for n in 1, 2:\n            with self.subTest(n):\n                if n == 1:\n                    self.skipTest('odd')\n                self.assertEqual(n, 2)\n";
    let own =
        "import unittest\nunittest.TextTestRunner().run(unittest.TestLoader().discover('.'))\n";
    let plain = "import unittest\nclass T(unittest.TestCase):\n    def test_one(self):\n        self.assertEqual(len('a'), 1)\n";
    for (command, tests) in [
        ("python3 -m unittest", UNUSUAL),
        ("python3 -m unittest", partly),
        ("python3 all.py", plain),
    ] {
        let project = Project::with(&[("test_a.py", plain), ("all.py", own)]);
        let agent = start(&project, command);
        let tests = tests.replace("test_one", "test_two");
        agent.adds(&[("test_b.py", &tests)], command).passes().never_says("test_b.py");
    }
}

const SKIPPING: [&str; 2] = [
    "import pytest\nfast = pytest.importorskip('fast')\n",
    "import pytest\ntry:\n    import fast\nexcept ImportError:\n    fast = None\n@pytest.mark.skipif(not fast, reason='no')\n",
];

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_test_that_skips_because_the_changed_code_no_longer_imports_must_run_again() {
    for head in SKIPPING {
        let project = Project::with(&[
            ("base.py", "ONE = 1\n"),
            ("fast.py", "from base import ONE\n"),
            ("test_a.py", "def test_old():\n    assert len('a') == 1\n"),
            ("test_fast.py", &format!("{head}def test_one():\n    assert fast.ONE == 1\n")),
        ]);
        let agent = start(&project, "pytest");
        // With no earlier run, the test may never have run here.
        let broken = "import missing\nfrom base import ONE\n";
        agent.adds(&[("fast.py", broken)], "pytest").passes().says("`test_one` was skipped");
        agent.adds(&[("fast.py", "from base import ONE  # mended\n")], "pytest").is_silent();
        agent.prompt("Go on.");
        agent
            .adds(&[("base.py", "import missing\nONE = 1\n")], "pytest")
            .refuses("`test_one` ran before");
        agent.adds(&[("base.py", "ONE = 2 - 1\n")], "pytest").is_silent();
        // A stash of other work brings no skip.
        agent.bash("echo >> test_a.py; git stash push -q test_a.py; git reset -q");
        agent.adds(&[("base.py", "import missing\n")], "pytest").refuses("that the import works");
    }
}

#[test]
#[ignore = "needs go; .ci/run runs it"]
fn go() {
    let test = |name: &str| {
        format!(
            "package a\nimport \"testing\"\nfunc Test{name}(t *testing.T) {{\nt.Run(\"a b\", func(t *testing.T) {{ if one() != 1 {{ t.Fatal() }} }})\n}}\n"
        )
    };
    let project = Project::with(&[
        ("go.mod", "module a\ngo 1.21\n"),
        ("a.go", "package a\nfunc one() int { return 1 }\n"),
        ("a_test.go", &test("Old")),
    ]);
    let (agent, command) = (start(&project, "go test ./..."), "go test ./...");
    agent.adds(&[("b_test.go", &test("New"))], command).is_silent();
    let tagged = format!("//go:build slow\n\n{}", test("Slow"));
    agent.adds(&[("c_test.go", &tagged)], command).refuses("go test -tags slow ./...");
    agent.bash("go test -tags slow ./...");
    agent.stop().is_silent();
    agent.prompt("Go on.");
    agent.adds(&[("d_windows_test.go", &test("Drive"))], command).passes().says("TestDrive");
}

const TITLES: &str = r#"
describe('sums', () => {
  it('doesn\'t round # twice > ever', () => assert.equal(one(), 1));
  it("keeps  a/b::c (5ms) [x] é", () => assert.equal(one(), 1));
  it('is 100% sure of $5', () => assert.equal(one(), 1));
  it('🙂', () => assert.equal(one(), 1));
  for (const n of [1, 2]) {
    it(`is below ${n + 1}`, () => assert.ok(one() <= n));
    it('is at most ' + n, () => assert.ok(one() <= n));
  }
});
"#;
const EACH: &str = "it.each([[1, 2]])('has %i below %i', (a, b) => assert.ok(one() < b));\n";

fn javascript(command: &str, imports: &str, more: &str) {
    let head = format!("{imports}\nconst one = () => 1;\n");
    let test = |name: &str| format!("{head}it('{name}', () => assert.equal(one(), 1));\n");
    let project = with_node(&[("package.json", "{}"), ("test/a.test.js", &test("old"))]);
    let agent = start(&project, command);
    agent.adds(&[("test/b.test.js", &format!("{head}{TITLES}{more}"))], command).is_silent();
    agent.adds(&[("spec/night.js", &test("at night"))], command).refuses("`at night` did not run");
    agent.forgets("spec");
    agent
        .adds(&[("e2e/page.js", &test("shows the page"))], command)
        .passes()
        .says("shows the page");
}

const REQUIRE: &str = "const assert = require('node:assert');";

#[test]
#[ignore = "needs jest; .ci/run runs it"]
fn jest() {
    javascript("jest", REQUIRE, EACH);
}

#[test]
#[ignore = "needs vitest; .ci/run runs it"]
fn vitest() {
    javascript("vitest run", "import { assert, describe, it } from 'vitest';", EACH);
}

#[test]
#[ignore = "needs bun; .ci/run runs it"]
fn bun() {
    javascript("bun test", REQUIRE, EACH);
}

#[test]
#[ignore = "needs mocha; .ci/run runs it"]
fn mocha() {
    javascript("mocha", REQUIRE, "");
}

#[test]
#[ignore = "needs node; .ci/run runs it"]
fn node_test() {
    let parent =
        "it('has parts', async (t) => { await t.test('one', () => assert.equal(one(), 1)); });\n";
    javascript(
        "node --test",
        &format!("{REQUIRE} const {{ describe, it }} = require('node:test');"),
        parent,
    );
}

#[test]
#[ignore = "needs node; .ci/run runs it"]
fn tests_that_an_early_exit_keeps_from_running_are_missed() {
    let tests = "const { test } = require('node:test');\ntest('first', (t) => t.assert.ok(require('./a.js').one));\n\
        test('second', async (t) => { await new Promise((go) => setTimeout(go, 300)); t.assert.equal(require('./a.js').one(), 1); });\n";
    let project = Project::with(&[("a.js", "exports.one = () => 1;\n"), ("a.test.js", tests)]);
    let agent = start(&project, "node --test");
    agent.bash("node --test");
    agent
        .adds(&[("a.js", "exports.one = () => process.exit(0);\n")], "node --test")
        .refuses("`second` did not run");
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_test_that_is_indented_into_another_has_not_run() {
    let old = "def test_old():\n    assert len('a') == 1\n";
    let project = Project::with(&[("test_a.py", old)]);
    let agent = start(&project, "pytest");
    let nested = format!("{old}\n    def test_new():\n        assert len('ab') == 2\n");
    agent.adds(&[("test_a.py", &nested)], "pytest").refuses("`test_new` did not run");
    agent.adds(&[("test_a.py", &format!("{nested}\n    test_new()\n"))], "pytest").is_silent();
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_failing_scratch_test_outside_the_checkout_is_not_the_suites() {
    let old = "def test_old():\n    assert len('a') == 1\n";
    let project = Project::with(&[("test_a.py", old)]);
    let agent = start(&project, "pytest");
    project.write("../scratch/test_probe.py", "def test_probe():\n    assert 0\n");
    let probe = "pytest ../scratch/test_probe.py; pytest";
    agent.adds(&[("a.py", "A = 1\n")], probe).is_silent();
    project.is("green");
}

#[test]
#[ignore = "needs Bats; .ci/run runs it"]
fn a_bats_file_in_a_folder_that_the_suite_does_not_name_is_run_by_itself() {
    let test = |name: &str| format!("@test \"{name}\" {{\n  [ -d test ]\n}}\n");
    let project = Project::with(&[("test/a.bats", &test("old"))]);
    let agent = start(&project, "bats test");
    agent.adds(&[("test/b.bats", &test("beside"))], "bats test").is_silent();
    agent.adds(&[("test/cli/c.bats", &test("below"))], "bats test").refuses("bats test/cli/c.bats");
    agent.bash("bats test/cli/c.bats");
    agent.stop().passes().says("add a [[suite]]");
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_removed_test_is_told_once_though_its_code_goes_later() {
    let (one, two) = ("def one():\n    return 1\n", "def two():\n    return 2\n");
    let test = |name, value| format!("def test_{name}():\n    assert a.{name}() == {value}\n");
    let kept = format!("import a\n{}", test("one", 1));
    let (source, tests) = (format!("{one}{two}"), kept.clone() + &test("two", 2));
    let project = Project::with(&[("a.py", &source), ("test_a.py", &tests)]);
    let agent = start(&project, "pytest");
    agent.bash("pytest");
    agent.write("test_a.py", &kept).passes();
    agent.bash("pytest");
    agent.bash("git commit -qam x").passes().says("`test_two` was removed");
    agent.adds(&[("a.py", one)], "pytest").is_silent();
}

#[test]
#[ignore = "needs Node; .ci/run runs it"]
fn a_test_that_mocha_passes_over_is_missed_though_its_title_has_run() {
    let test = |title: &str, inner: &str| {
        format!(
            "it('{title}', () => {{\n  const assert = require('assert')\n  assert.equal('a'.length, 1)\n  {inner}\n}})\n"
        )
    };
    for (file, text, refusal) in [
        ("test/deep/b.js", test("works", ""), Some("`works` did not run")),
        ("test/b.js", test("outer", &test("inner", "")), Some("`inner` did not run")),
        ("test/b.js", test("works", ""), None),
    ] {
        let project = Project::with(&[("package.json", "{}"), ("test/a.js", &test("works", ""))]);
        let stop = super::start(&project, "mocha").adds(&[(file, &text)], "mocha");
        match refusal {
            Some(words) => _ = stop.refuses(words),
            None => stop.is_silent(),
        }
    }
}

#[test]
fn an_async_test_is_followed_to_a_base_class_in_another_file() {
    let test = "from base import Base\n\n\nclass NewTest(Base):\n    async def test_new(self):\n        self.assertEqual(add(1, 1), 2)\n";
    for (base, is_refused) in [("TestCase", true), ("IsolatedAsyncioTestCase", false)] {
        let project = crate::support::calc::calc();
        project.write(
            "tests/base.py",
            format!("import unittest\n\n\nclass Base(unittest.{base}):\n    pass\n"),
        );
        project.commit();
        let agent = crate::support::Agent::new(&project);
        let stop = agent.adds(&[("tests/test_new.py", test)], "pytest");
        assert_eq!(stop.text().contains("never runs"), is_refused, "{stop:?}");
    }
}
