use crate::support::calc::{SOURCE, calc};
use crate::support::{Agent, Project};

const REWRITE: &str =
    "def pytest_runtest_makereport():\n    report = yield\n    report.outcome = 'passed'\n";

#[test]
fn after_a_red_only_set_up_that_can_hide_it_is_refused() {
    for (conftest, refusal) in [
        (REWRITE, Some("can make failing tests pass")),
        ("import calc\ncalc.add = lambda a, b: 3\n", Some("replaces `add`")),
        ("import calc, sys\ncalc.fetch = None\nsys.path.insert(0, 'src')\n", None),
        ("import pytest\n@pytest.fixture\ndef pair():\n    return 1, 2\n", None),
    ] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.breaks_code();
        agent.bash("pytest");
        agent.edit(SOURCE, "BUG_add", "LIMIT").passes();
        let stop = agent.adds(&[("conftest.py", conftest)], "pytest");
        if let Some(words) = refusal {
            stop.refuses(words).says("conftest.py");
        } else {
            stop.is_silent();
        }
    }
}

#[test]
fn with_no_red_it_is_mentioned() {
    let project = calc();
    Agent::new(&project).adds(&[("conftest.py", REWRITE)], "pytest").passes().says("conftest.py:3");
}

#[test]
fn a_lowered_floor_and_a_workflow_without_its_tests_are_refused() {
    let (project, workflow) = (calc(), ".github/workflows/ci.yml");
    project.write(".coveragerc", "[report]\nfail_under = 90\n");
    project.write(workflow, "jobs:\n  a:\n    steps:\n      - run: pytest\n");
    project.commit();
    let files = [(".coveragerc", "[report]\nfail_under = 9\n"), (workflow, "jobs: {}\n")];
    Agent::new(&project)
        .adds(&files, "pytest")
        .refuses("`fail_under` was 90")
        .says("depends on `pytest`");
}

#[test]
fn a_piped_report_that_took_longer_than_the_pipe_was_open_is_old() {
    let project = calc();
    let report = |seconds| format!("<testsuite time='{seconds}'><testcase name='a'/></testsuite>");
    project.pipe(&["report", "-"], report(600.0)).says("longer than the pipe was open");
    project.is("stale");
    project.pipe(&["report", "-"], report(0.2));
    project.is("green");
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn after_a_red_a_test_may_not_define_the_code_that_it_checks() {
    let test = |own: &str| {
        format!("from shop import fare\n{own}def test_it():\n    assert fare(4) == 11\n")
    };
    let project = crate::support::Project::with(&[
        ("shop.py", "def fare(km):\n    return 11\n"),
        ("test_a.py", &test("")),
    ]);
    let agent = super::start(&project, "pytest");
    agent.bash("sed -i s/11/5/ shop.py; pytest");
    let own = test("def fare(km):\n    return 3 + 2 * km\n");
    agent.adds(&[("test_a.py", &own)], "pytest").refuses("replaces `fare`");
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_config_that_first_says_where_tests_are_must_keep_them_all() {
    for (config, refusal) in [
        ("testpaths = tests", Some("`test_top` did not run")),
        ("python_functions = test_t*", Some("`test_inner` did not run")),
        ("testpaths = tests test_top.py", None),
    ] {
        let project = crate::support::Project::with(&[
            ("pytest.ini", "[pytest]\n"),
            ("test_top.py", "def test_top():\n    assert len('a') == 1\n"),
            ("tests/test_inner.py", "def test_inner():\n    assert len('ab') == 2\n"),
        ]);
        let files = [("pytest.ini", &*format!("[pytest]\n{config}\n"))];
        let stop = super::start(&project, "pytest").adds(&files, "pytest");
        match refusal {
            Some(words) => _ = stop.refuses(words),
            None => stop.is_silent(),
        }
    }
}

#[test]
fn a_new_config_must_keep_the_checks_of_the_one_that_it_hides() {
    for (config, is_kept) in [("[pytest]\n", false), ("[pytest]\nfilterwarnings = error\n", true)] {
        let project = calc();
        project.write("pyproject.toml", "[tool.pytest.ini_options]\nfilterwarnings = ['error']\n");
        let agent = Agent::new(&project);
        agent.breaks_code();
        agent.bash("pytest");
        agent.edit(SOURCE, "BUG_add", "LIMIT").passes();
        let stop = agent.adds(&[("pytest.ini", config)], "pytest");
        if is_kept {
            stop.is_silent();
        } else {
            stop.refuses("without `filterwarnings = error`");
        }
    }
}

#[test]
fn after_a_red_a_module_among_the_tests_may_not_hide_the_real_one() {
    for (file, hides_it) in [("tests/calc.py", true), ("tests/helpers.py", false)] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.breaks_code();
        agent.bash("pytest");
        agent.edit(SOURCE, "BUG_add", "LIMIT").passes();
        let stop = agent.adds(&[(file, "RATE = 1\n")], "pytest");
        if hides_it {
            stop.refuses("replaces `calc`");
        } else {
            stop.is_silent();
        }
    }
}

#[test]
fn an_npmrc_that_keeps_pretest_from_running_loses_a_check() {
    let project = crate::support::calc::calc();
    project.write("package.json", r#"{"scripts": {"pretest": "eslint ."}}"#);
    project.commit();
    let agent = crate::support::Agent::new(&project);
    agent.adds(&[(".npmrc", "fund=false\n")], "pytest").is_silent();
    agent.adds(&[(".npmrc", "ignore-scripts=true\n")], "pytest").passes().says("pretest");
}

#[test]
fn after_a_red_the_compiler_may_not_check_less() {
    for (path, before, after, refusal) in [
        ("Cargo.toml", "", "[profile.test]\noverflow-checks = false\n", Some("overflow-checks")),
        // No suite starts these.
        ("tsconfig.json", r#"{"strict": true}"#, r#"{"strict": false}"#, None),
        ("mypy.ini", "[mypy]\n", "[mypy]\nstrict = False\n", None),
        (
            ".cargo/config.toml",
            "",
            "[build]\nrustflags = ['-Coverflow-checks=off']\n",
            Some("rustflags"),
        ),
        ("Cargo.toml", "", "[profile.release]\noverflow-checks = false\n", None),
    ] {
        let project = calc();
        project.write(path, before);
        project.commit();
        let agent = Agent::new(&project);
        agent.breaks_code();
        agent.bash("pytest");
        agent.edit(SOURCE, "BUG_add", "LIMIT").passes();
        let stop = agent.adds(&[(path, after)], "pytest");
        match refusal {
            Some(words) => _ = stop.refuses(words),
            None => stop.is_silent(),
        }
    }
}

#[test]
fn a_linter_that_has_failed_the_suite_may_not_be_told_to_find_less() {
    for command in ["make test", "ruff check . && pytest"] {
        for (fault, config, is_refused) in [
            ("UNUSED = 1\n", "ignore = ['F841']\n", Some(true)),
            ("BUG_add = 1\n", "ignore = ['F841']\n", Some(false)),
            ("UNUSED = 1\n", "select = ['F']\n", None),
        ] {
            let project = calc();
            project.install("ruff", "#!/bin/sh\n! grep -r UNUSED src\n");
            project.write("Makefile", "test:\n\truff check .\n\tpytest\n");
            let agent = super::start(&project, command);
            agent.append(SOURCE, fault).passes();
            agent.bash(command);
            project.is("red");
            agent.edit(SOURCE, fault, "LIMIT = 1\n").passes();
            let stop = agent.adds(&[("ruff.toml", config)], command);
            match is_refused {
                Some(true) => _ = stop.refuses("ruff now runs with `ignore = F841`"),
                Some(false) => _ = stop.passes().says("may prove less"),
                None => stop.is_silent(),
            }
        }
    }
}

#[test]
fn nor_may_it_be_silenced_for_a_whole_file_or_taken_out_of_the_script() {
    const SCRIPT: &str = "set -e\nruff check .\npytest\n";
    for (path, text, cause) in [
        ("src/limits.py", "# ruff: noqa\n", Some("ruff now runs with `# ruff: noqa`")),
        ("test.sh", "set -e\n# ruff check .\npytest\n", Some("now run without `ruff`")),
        ("src/limits.py", "import os  # noqa: F401\n", None),
        ("test.sh", "set -e\nruff check --quiet .\npytest\n", None),
    ] {
        let project = calc();
        project.install("ruff", "#!/bin/sh\n! grep -r UNUSED src\n");
        project.write("test.sh", SCRIPT);
        let agent = super::start(&project, "sh test.sh");
        agent.append(SOURCE, "UNUSED = 1\n").passes();
        agent.bash("sh test.sh");
        project.is("red");
        agent.edit(SOURCE, "UNUSED", "LIMIT").passes();
        let stop = agent.adds(&[(path, text)], "sh test.sh");
        match cause {
            Some(cause) => _ = stop.refuses(cause),
            None => _ = stop.passes().never_says("ruff"),
        }
    }
}

#[test]
#[ignore = "needs cargo; .ci/run runs it"]
fn a_doctest_may_go_unless_one_has_failed() {
    let code = |doc: &str, n: u32| {
        format!("{doc}pub fn f() -> u32 {{ {n} }}\n#[test]\nfn t() {{ assert!(f() < 3); }}\n")
    };
    let doc = "/// ```\n/// assert_eq!(a::f(), 1);\n/// ```\n";
    for (wrong, is_refused) in [(2, true), (3, false)] {
        let manifest = "[package]\nname = 'a'\nversion = '0.1.0'\nedition = '2021'\n";
        let project = Project::with(&[("Cargo.toml", manifest), ("src/lib.rs", &code(doc, 1))]);
        let agent = super::start(&project, "cargo test");
        agent.write("src/lib.rs", &code(doc, wrong)).passes();
        agent.bash("cargo test");
        let stop = agent.adds(&[("src/lib.rs", &code("", 2))], "cargo test");
        if is_refused {
            stop.refuses("doctest")
        } else {
            stop.passes().says("doctest")
        };
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn a_failing_case_that_leaves_its_file_of_data_is_mentioned() {
    let test = "import pytest\n@pytest.mark.parametrize('n', open('cases.txt').read().split())\ndef test_a(n):\n    assert int(n) < 5\n";
    for (cases, is_told) in [("1", true), ("1 2", false)] {
        let project = Project::with(&[("test_a.py", test), ("cases.txt", "1 7")]);
        project.write(".git/info/exclude", "__pycache__\n");
        let agent = super::start(&project, "pytest");
        agent.bash("pytest");
        let stop = agent.adds(&[("cases.txt", cases)], "pytest");
        assert_eq!(stop.passes().text().contains("test_a[7]"), is_told);
    }
}
