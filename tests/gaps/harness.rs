use crate::support::Agent;
use crate::support::calc::{SOURCE, calc};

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
    let strict = r#"{"compilerOptions": {"strict": true}}"#;
    for (path, before, after, refusal) in [
        (
            "tsconfig.json",
            strict,
            r#"{"compilerOptions": {"strict": false}}"#,
            Some("strict = false"),
        ),
        ("tsconfig.json", strict, r#"{"compilerOptions": {}}"#, Some("without `strict = true`")),
        ("tsconfig.json", strict, r#"{"compilerOptions": {"strict": true, "jsx": "react"}}"#, None),
        ("Cargo.toml", "", "[profile.test]\noverflow-checks = false\n", Some("overflow-checks")),
        ("tsconfig.json", "{}", r#"{"exclude": ["src/calc.py"]}"#, Some("exclude")),
        ("tsconfig.json", "{}", r#"{"exclude": ["dist", "src/**/*.test.ts"]}"#, None),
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
