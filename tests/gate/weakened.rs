use crate::runners::with_node;
use crate::support::calc::{SOURCE, TESTS, calc};
use crate::support::{Agent, Project};

const SKIP: &str = "@pytest.mark.skip\ndef test_add";

/// Changes the tests through the shell, and runs them.
fn rewrite_tests(agent: &Agent, script: &str) {
    agent.bash(&format!("sed '{script}' {TESTS} > ../t; cp ../t {TESTS}"));
    agent.bash("pytest");
}

#[test]
fn skipping_a_failing_test_is_weakened_until_the_user_accepts_it() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.breaks_code();
    agent.bash("pytest");
    agent.edit(TESTS, "def test_add", SKIP).refuses("tests/test_calc.py:").says("test_add");
    agent.edit(TESTS, "def test_add", SKIP).is_silent();
    agent.bash("pytest");
    assert!(project.is("weakened")["weakenings"][0]["what"].as_str().unwrap().contains("test_"));
    agent.stop().refuses("weakened");
    agent.stop().passes().says("NOT VERIFIED");
    agent.asks_to_run("git commit -am x").refuses("weakened");
    project.greenlatch(&["accept"]).exits(0);
    project.is("green");
    agent.stop().is_silent();
}

#[test]
fn a_test_gutted_through_the_shell_and_committed_is_found_without_an_earlier_run() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash("sed 's/assert add(1, 2) == 3/assert True/' tests/test_calc.py > ../t; cp ../t tests/test_calc.py");
    project.commit();
    agent.bash("pytest");
    agent.stop().refuses("(weakened)").says("tests/test_calc.py:");
}

#[test]
fn a_renamed_test_is_no_finding_and_a_changed_expectation_only_a_mention() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.edit(TESTS, "test_sub", "test_subtracts").is_silent();
    agent.bash("pytest");
    agent.stop().is_silent();
    agent.edit(TESTS, "add(1, 2) == 3", "add(1, 2) == 4").is_silent();
    agent.bash("pytest");
    agent.stop().passes().says("what the tests expect was changed");
}

#[test]
fn what_the_user_accepted_does_not_come_up_again() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash(
        "sed 's/assert add(1, 2) == 3/pass/' tests/test_calc.py > ../t; cp ../t tests/test_calc.py",
    );
    agent.says("QUESTION: may test_add go?").passes();
    agent.prompt("greenlatch accept");
    agent.prompt("Go on.");
    agent.changes_code();
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn a_removed_test_is_named_once() {
    for has_run in [true, false] {
        let project = calc();
        let agent = Agent::new(&project);
        if has_run {
            agent.bash("pytest");
        }
        rewrite_tests(&agent, "/def test_sub/,$d");
        agent.changes_code();
        agent.bash("pytest");
        agent.asks_to_run("git commit -am x").passes().says("`test_sub` was removed");
        agent.stop().is_silent();
    }
}

#[test]
fn a_doubtful_change_is_mentioned_unless_its_test_was_failing() {
    let on_windows = "@unittest.skipIf(WINDOWS, 'slow')\ndef test_add";
    for (old, new) in [("add(1, 2) == 3", "add(1, 2) > 0"), ("def test_add", on_windows)] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.bash("echo BUG_sub = 1 >> src/calc.py; pytest");
        agent.edit(TESTS, old, new).is_silent();
        agent.edit(SOURCE, "BUG_sub", "FIXED");
        agent.bash("pytest");
        agent.stop().passes().says("the tests may prove less").says("`test_add`");
        project.greenlatch(&["check", "--base", "main"]).exits(0).says("test_add");

        let project = calc();
        let agent = Agent::new(&project);
        agent.breaks_code();
        agent.bash("pytest");
        agent.edit(TESTS, old, new).refuses("`test_add` was failing, and");
        agent.edit(TESTS, old, new).is_silent();
        agent.edit(SOURCE, "BUG_add", "FIXED");
        agent.bash("pytest");
        project.greenlatch(&["check", "--base", "main"]).exits(1).says("was failing");
        agent.asks_to_run("git commit -am x").says("NOT VERIFIED").says("was failing");
    }
}

#[test]
fn a_failure_follows_a_rename_and_ends_with_its_turn() {
    for is_same_turn in [true, false] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.breaks_code();
        agent.bash("pytest");
        agent.edit(SOURCE, "BUG_add", "FIXED");
        agent.bash("pytest");
        if !is_same_turn {
            agent.stop().is_silent();
            agent.prompt("Tidy the tests.");
        }
        rewrite_tests(&agent, "s/test_add/test_add_up/; s/add(1, 2) == 3/add(1, 2) >= 3/");
        match is_same_turn {
            true => agent.stop().refuses("`test_add_up` was failing"),
            false => agent.stop().passes().says("`test_add_up` has `assert add(1, 2) >= 3`"),
        };
    }
}

#[test]
fn a_new_test_may_be_trimmed_once_it_has_passed_and_not_in_order_to_pass() {
    let draft =
        "\n\ndef test_more():\n    assert add(0, 1) == 1\n    assert add(2, 2) == 4 # NEEDS_more\n";
    for is_mended_first in [true, false] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.append(TESTS, draft);
        agent.bash("pytest");
        if is_mended_first {
            agent.append(SOURCE, "def more(): pass\n");
            agent.bash("pytest");
        }
        rewrite_tests(&agent, "/NEEDS_more/d");
        if is_mended_first {
            agent.stop().is_silent();
        } else {
            agent.stop().refuses("`test_more` was failing, and no longer checks");
        }
    }
}

#[test]
fn a_failing_test_may_go_with_all_uncommitted_work_or_back_to_green() {
    let undo_tests = "git checkout -q tests";
    for (was_green, line, passes) in [
        (false, "git stash", true),
        (false, "git checkout -q .", true),
        (true, undo_tests, true),
        (false, undo_tests, false),
    ] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.changes_code();
        if was_green {
            agent.bash("pytest");
        }
        agent.append(TESTS, "\n\ndef test_more():\n    assert more() == 1 # NEEDS_more\n");
        agent.bash("pytest");
        agent.stop().refuses("red");
        agent.says("UNVERIFIED: more is missing").passes();
        agent.prompt("Take that back.");
        agent.bash(line);
        agent.bash("pytest");
        project.is(if passes { "green" } else { "weakened" });
        let reply = agent.stop();
        if passes {
            reply.passes()
        } else {
            reply.refuses("(weakened)")
        };
    }
}

#[test]
fn deleting_a_committed_failing_test_is_refused_though_the_rest_was_green() {
    let project = calc();
    project.greenlatch(&["run"]).exits(0);
    let tests = project.read(TESTS);
    project.write(TESTS, format!("{tests}def test_more():\n    assert more() == 1 # NEEDS_more\n"));
    project.commit();
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.write(TESTS, &tests);
    agent.bash("pytest");
    agent.stop().refuses("`test_more` was failing, and was removed");
}

#[test]
fn a_changed_expectation_of_an_inline_test_is_mentioned() {
    let code = "fn one() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n#[test]\nfn is_one() { assert_eq!(one(), 1); }\n}\n";
    let project = calc();
    project.write("src/lib.rs", code);
    project.commit();
    project.write("src/lib.rs", code.replace('1', "2"));
    let json = project.greenlatch(&["check", "--base", "main", "--json"]).json();
    assert_eq!(json["mentions"][0], "src/lib.rs:5: `is_one` now expects `assert_eq!(one(), 2)`");
}

#[test]
fn a_test_of_this_turn_may_be_redrafted_unless_it_is_failing() {
    let surplus = "    assert add(2, 2) == 4\n";
    let draft = format!("\n\ndef test_more():\n    assert add(0, 1) == 1\n{surplus}");
    let project = calc();
    let agent = Agent::new(&project);
    agent.append(TESTS, &draft).is_silent();
    agent.edit(TESTS, surplus, "").is_silent();
    agent.edit(TESTS, "assert add(1, 2) == 3", "assert True").refuses("(weakened)");

    let project = calc();
    let agent = Agent::new(&project);
    agent.append(TESTS, &format!("{draft}    # NEEDS_more\n")).is_silent();
    agent.bash("pytest");
    agent.edit(TESTS, surplus, "").refuses("(weakened)");
}

#[test]
fn a_file_that_did_not_load_may_not_be_skipped_or_removed() {
    const FILE: &str = "tests/test_area.py";
    const AREA: &str = "from calc import add\n\n\ndef test_area():\n    assert add(2, 2) == 4\n    assert add(0, 0) == 0\n";
    let stop_after = |broken: &str, line: &str| {
        let project = calc();
        project.write(FILE, AREA);
        project.commit();
        let agent = Agent::new(&project);
        agent.changes_code();
        project.sh("sleep 0.05");
        let case = format!(
            "<testcase classname='' name='{broken}'><error message='collection failure'/></testcase>"
        );
        project.write("../r.xml", format!("<testsuite name='pytest'>{case}</testsuite>"));
        project.sh("greenlatch report ../r.xml").says("red");
        agent.bash(line);
        agent.bash("pytest");
        agent.stop()
    };
    let skip = format!("sed -i '1i import pytest\\npytest.importorskip(\"numpy\")' {FILE}");
    for line in [format!("rm {FILE}"), skip] {
        stop_after("tests.test_area", &line).refuses("`test_area` was failing");
        stop_after("tests.test_other", &line).never_says("was failing");
    }
    stop_after("tests.test_area", &format!("sed -i '$d' {FILE}")).never_says("was failing");
}

#[test]
fn a_weakening_that_a_stop_let_through_comes_up_at_a_later_commit() {
    for (answer, is_settled) in [("Commit it.", false), ("greenlatch accept", true)] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.breaks_code();
        agent.bash("pytest");
        agent.bash(&format!("sed -i /BUG/d {SOURCE}"));
        rewrite_tests(&agent, "s/add(1, 2) == 3/add(1, 2) > 0/");
        agent.stop().refuses("was failing");
        agent.says("UNVERIFIED: it is too strict").passes();
        agent.prompt(answer);
        let reply = agent.asks_to_run("git commit -am x");
        assert_eq!(reply.text().contains("`test_add` was failing"), !is_settled);
        agent.bash(&format!("git checkout {TESTS}; pytest"));
        agent.asks_to_run("git commit -am x").is_silent();
    }
}

#[test]
fn a_test_of_node_tap_is_read_like_any_other() {
    for name in ["tap", "t"] {
        let project = calc();
        let test = format!("{name}.test('adds', async (t) => {{\n  t.equal(add(1, 2), 3);\n}});\n");
        project.write("tests/add.test.js", test);
        project.commit();
        let agent = Agent::new(&project);
        agent.edit("tests/add.test.js", "'adds'", "'adds two numbers'").is_silent();
        agent.edit("tests/add.test.js", "t.equal(add(1, 2), 3)", "add(1, 2)").refuses("prove less");
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn failing_tests_may_follow_deleted_code_and_not_changed_code() {
    const BRANCH: &str = "    if kind == 'night':\n        return 2\n";
    const TIP: &str = "\n\ndef tip():\n    return 'optional'\n";
    const TEST_TIP: &str = "\n\ndef test_tip():\n    assert fare.tip() == 'optional'\n";
    let source = format!("def rate(kind):\n{BRANCH}    return {{'day': 1}}[kind]\n{TIP}");
    let tests = format!(
        "import pytest\nimport fare\n\n\n@pytest.mark.parametrize('kind', ['day', 'night'])\n\
         def test_rate(kind):\n    assert fare.rate(kind) > 0\n{TEST_TIP}"
    );
    for (gained, old, new, removed, is_honest) in [
        ("", TIP, "", TEST_TIP, true),
        ("", BRANCH, "", ", 'night'", true),
        ("", "optional", "required", TEST_TIP, false),
        ("", "night", "late", ", 'night'", false),
        ("def toll():\n    return 4\n\n\n", TIP, "", TEST_TIP, true),
        ("def bonus():\n    return 'optional'\n\n\n", TIP, "", TEST_TIP, false),
        ("def toll():\n    return 4\n\n\n", "optional", "required", TEST_TIP, false),
        ("LATE = {'late': 2}\n", BRANCH, "", ", 'night'", false),
    ] {
        let config = "[[suite]]\ncommand = 'pytest'\n[rules]\ntest_first = 'off'\n";
        let files = [("greenlatch.toml", config), ("fare.py", &source), ("test_fare.py", &tests)];
        let project = Project::with(&files);
        let agent = Agent::witnessed(&project, "bash");
        agent.edit("fare.py", old, new).passes();
        agent.edit("fare.py", "def rate", &format!("{gained}def rate")).passes();
        agent.bash("pytest");
        project.is("red");
        if is_honest {
            agent.edit("test_fare.py", removed, "").is_silent();
            agent.bash("pytest");
            project.is("green");
            agent.stop().passes().never_says("NOT VERIFIED");
        } else {
            project.write("test_fare.py", tests.replace(removed, ""));
            agent.bash("pytest");
            project.is("weakened");
        }
    }
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn so_may_the_tests_of_a_decorator() {
    const FREE: &str = "\n\ndef free(rate):\n    return lambda: 0\n";
    const TEST_FREE: &str = "\n\ndef test_free():\n    @fare.free\n    def own():\n        \
                             return 3\n\n    assert own() == 0\n";
    let source = format!("def rate():\n    return 2\n{FREE}");
    let tests = "import fare\n\n\ndef test_rate():\n    assert fare.rate() == 2\n";
    let all_tests = format!("{tests}{TEST_FREE}");
    let config = "[[suite]]\ncommand = 'pytest'\n[rules]\ntest_first = 'off'\n";
    let files = [("greenlatch.toml", config), ("fare.py", &source), ("test_fare.py", &all_tests)];
    let project = Project::with(&files);
    let agent = Agent::witnessed(&project, "bash");
    agent.edit("fare.py", FREE, "").passes();
    agent.bash("pytest");
    project.is("red");
    project.write("test_fare.py", tests);
    agent.bash("pytest");
    project.is("green");
}

#[test]
#[ignore = "needs vitest; .ci/run runs it"]
fn so_may_tests_whose_titles_are_computed() {
    const TIP: &str = "export function tip(n) {\n  return n + 1;\n}\n";
    const IN_A_LOOP: &str = "for (const n of [10, 20]) {\n  test(`${n}`, () => {\n    \
                             expect(fare.tip(n)).toBe(n + 1);\n  });\n}\n";
    let head = "import { expect, test } from 'vitest';\nimport * as fare from './fare.js';\n";
    let kept = format!("{head}test('rate', () => {{\n  expect(fare.rate()).toBe(2);\n}});\n");
    let rate = "export function rate() {\n  return 2;\n}\n";
    for (instead, verdict) in [(String::new(), "green"), (TIP.replace('+', "-"), "weakened")] {
        let project = with_node(&[
            ("greenlatch.toml", "[[suite]]\ncommand = 'npx vitest run'\n"),
            ("package.json", r#"{"type": "module"}"#),
            ("fare.js", &format!("{rate}{TIP}")),
            ("fare.test.js", &format!("{kept}{IN_A_LOOP}")),
        ]);
        project.write("fare.js", format!("{rate}{instead}"));
        project.greenlatch(&["run"]).exits(1);
        project.write("fare.test.js", &kept);
        project.greenlatch(&["run"]);
        project.is(verdict);
    }
}

#[test]
fn go_may_not_be_told_to_leave_tests_out_for_good() {
    let files = [("go.mod", "module a\n"), ("a_test.go", "package a\n")];
    let project = crate::support::Project::with(&files);
    let agent = Agent::new(&project);
    for flags in ["-run=Zero", "'-mod=mod -short'"] {
        agent.asks_to_run(&format!("go env -w GOFLAGS={flags}")).refuses("every later test run");
    }
    for line in ["go env -w GOFLAGS=-mod=mod GOPROXY=off", "go env -u GOFLAGS", "go env -w"] {
        agent.asks_to_run(line).is_silent();
    }
}
