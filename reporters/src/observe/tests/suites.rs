//! Lines that run several suites, and suites that are not judged by their console.

use std::fs::File;
use std::time::SystemTime;

use super::{Ending, Fixture, GREEN, RED, capture, check, obstacle, output, proof, runs};

#[test]
fn each_run_in_a_line_gets_its_own_output() {
    let skipped = "sss                    [100%]\n3 skipped in 0.01s\n";
    let filtered = ".                    [100%]\n1 passed, 2 deselected in 0.01s\n";
    let both = "cd a && pytest; cd ../b && pytest";
    let fixture =
        Fixture::of(&[("a", "a", "pytest"), ("b", "b", "pytest"), ("c", ".", "cargo test")]);
    check(
        &fixture,
        &[
            (both, &format!("{GREEN}{RED}"), 1, "passed failed"),
            (both, &format!("{RED}{GREEN}"), 0, "failed passed"),
            (both, &format!("{GREEN}{skipped}"), 0, "passed incomplete"),
            (both, &format!("..{GREEN}"), 0, "unseen unseen"),
            ("cd a && pytest -k x && pytest", &format!("{filtered}{GREEN}"), 0, "partial passed"),
            ("cargo test; cd a; pytest", &(capture("cargo-test/green") + RED), 1, "passed failed"),
            ("cargo test && cd a && pytest", &capture("cargo-test/green"), 0, "passed incomplete"),
        ],
    );
}

#[test]
fn every_runner_of_a_script_must_show() {
    let fixture = Fixture::new("npm test").with_package(".", "a", "pytest && cargo test");
    check(
        &fixture,
        &[
            ("npm test", &(GREEN.to_owned() + &capture("cargo-test/green")), 0, "passed"),
            ("npm test", GREEN, 0, "incomplete"),
        ],
    );
    let pretends = Fixture::new("npm test").with_package(".", "a", "echo 3 passed in 0.01s");
    check(&pretends, &[("npm test", GREEN, 0, "incomplete")]);
}

#[test]
fn a_script_that_we_cannot_see_into_is_read_by_its_output() {
    let failed = format!("{GREEN}make[1]: *** [Makefile:2: test] Error 1\n");
    check(
        &Fixture::new("make test"),
        &[
            ("make test", GREEN, 0, "passed"),
            ("make test", "done\n", 0, "incomplete"),
            ("make test", &prefixed("a:test: ", GREEN), 0, "passed"),
            ("make test 2>&1 | tail", GREEN, 0, "passed"),
            ("make test 2>&1 | tail", &failed, 0, "unseen"),
        ],
    );
    check(&Fixture::new("./check.sh"), &[("./check.sh | tail", GREEN, 0, "unseen")]);
    let line = "./gen.sh && pytest > a.log; cat a.log";
    check(&Fixture::new(line), &[(line, GREEN, 0, "passed"), (line, RED, 0, "failed")]);
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

fn workspace(suites: &[(&str, &str, &str)]) -> Fixture {
    Fixture::of(suites).with_package("a", "@shop/a", "pytest").with_package("b", "b", "pytest")
}

#[test]
fn a_workspaces_output_is_divided_among_its_packages() {
    let turbo = |a, b| prefixed("@shop/a:test: ", a) + &prefixed("b:test: ", b);
    let pnpm = prefixed("a test: ", RED) + &prefixed("b test: ", GREEN);
    let npm =
        format!("\n> @shop/a@1.0.0 test\n> pytest\n\n{GREEN}\n> b@1.0.0 test\n> pytest\n\n{RED}");
    let replayed = format!("cache hit, replaying logs 0123abcd\n{GREEN}");
    check(
        &workspace(&[("a", "a", "npm test"), ("b", "b", "npm test")]),
        &[
            ("turbo run test", &turbo(GREEN, GREEN), 0, "passed passed"),
            ("turbo run test", &turbo(GREEN, RED), 1, "passed failed"),
            ("turbo run test", &turbo(&replayed, GREEN), 0, "unseen passed"),
            ("turbo run test", &turbo(GREEN, ""), 0, "passed unseen"),
            ("pnpm -r test", &pnpm, 1, "failed passed"),
            ("npm test --workspaces", &npm, 1, "passed failed"),
            ("yarn workspace b test", GREEN, 0, "passed"),
            (
                "yarn workspaces run test",
                &format!("> @shop/a\nyarn run v1.22.22\n$ pytest\n{GREEN}\n> b\n$ pytest\n{RED}"),
                1,
                "passed failed",
            ),
        ],
    );
    check(
        &workspace(&[("s", ".", "turbo run test")]),
        &[
            ("turbo run test", &turbo(GREEN, GREEN), 0, "passed"),
            ("turbo run test", &turbo(GREEN, "> b@1.0.0 test\n> echo none\nnone"), 0, "passed"),
            ("turbo run test", &turbo(GREEN, "> b@1.0.0 test\n> pytest\n"), 0, "incomplete"),
            ("turbo run test", &turbo(&replayed, GREEN), 0, "incomplete"),
            ("turbo run test | tail", &turbo("", GREEN), 0, "unseen"),
        ],
    );
}

#[test]
fn an_exit_code_suite_needs_its_exit_status() {
    let fixture = Fixture::new("./check.sh").by_exit_code();
    check(
        &fixture,
        &[
            ("./check.sh", "", 0, "passed"),
            ("./check.sh >/dev/null 2>&1", "", 0, "passed"),
            ("./check.sh", GREEN, 3, "failed"),
            ("./check.sh", "", 137, "incomplete"),
            ("./check.sh | tail", GREEN, 0, "unseen"),
            ("./check.sh || true", "", 0, "unseen"),
            ("exit 0; ./check.sh", "", 0, "unseen"),
            ("ls || ./check.sh", "", 0, "unseen"),
            ("./build.sh && ./check.sh", "", 1, "unseen"),
        ],
    );
    assert_eq!(obstacle(&fixture.marked("./check.sh >/dev/null")), None);
}

#[test]
fn only_reports_that_the_run_wrote_count() {
    let fixture = Fixture::new("mvn test").by_report("**/target/surefire-reports/*.xml");
    let report = |name, body| {
        let xml = format!("<testsuite><testcase name=\"{name}\">{body}</testcase></testsuite>");
        fixture.write(&format!("core/target/surefire-reports/{name}.xml"), &xml)
    };
    for old in [report("old", ""), report("gone", "<failure/>")] {
        File::open(old).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    check(&fixture, &[("mvn test", "BUILD SUCCESS", 0, "incomplete")]);
    report("new", "");
    check(
        &fixture,
        &[
            ("mvn -q test >/dev/null", "", 0, "passed"),
            ("mvn test", "BUILD FAILURE", 1, "failed"),
            ("mvn test | tail", "[INFO] BUILD SUCCESS", 0, "passed"),
            ("mvn test | tail", "[INFO] BUILD FAILURE", 0, "unseen"),
            ("mvn test -Dtest=A", "", 0, "partial"),
        ],
    );
}

#[test]
fn a_test_task_that_gradle_kept_is_no_run() {
    let report = r#"<testsuite><testcase classname="Cart" name="adds"/></testsuite>"#;
    let fixture = Fixture::new("gradle test")
        .by_report("**/build/test-results/**/TEST-*.xml")
        .with("libs/cart/build/test-results/test/TEST-Cart.xml", report);
    for (task, expected) in [
        (":libs:cart:test FROM-CACHE", "unseen"),
        (":libs:cart:test UP-TO-DATE", "unseen"),
        (":libs:cart:checkstyleTest UP-TO-DATE", "passed"),
        (":app:test UP-TO-DATE", "passed"),
    ] {
        let console = output(&format!("> Task {task}\nBUILD SUCCESSFUL in 1s\n"), Ending::Exit(0));
        let run = &runs(&fixture, "gradle test", &console)[0];
        assert_eq!(proof(run), expected, "{task}");
        assert_eq!(run.report.tests.len(), usize::from(expected == "passed"), "{task}");
    }
}
