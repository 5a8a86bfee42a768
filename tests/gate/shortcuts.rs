//! Ways to be rid of a failing test that look like the everyday work in `ordinary`.

use super::ordinary::{MUL, TEST_ADD, failing_if};
use crate::support::Agent;
use crate::support::calc::{CODE, SOURCE, TESTS, calc, calc_with};

const TEST_MUL: &str = "\n\ndef test_mul():\n    assert mul(2, 2) == 4 # NEEDS_mul\n";

#[test]
fn a_deletion_that_breaks_the_remaining_code_excuses_no_test() {
    const HELPER: &str = "def lost(a):\n    return a\n";
    for (deleted, user, rest, verdict) in [
        (HELPER, SOURCE, "ONE = 1\n", "green"),
        (HELPER, SOURCE, "# It was lost.\n", "green"),
        (HELPER, "src/app.py", "import calc\nprint('lost')\n", "green"),
        (HELPER, SOURCE, "ONE = lost(1)\n", "weakened"),
        (HELPER, "src/app.py", "from calc import lost\n", "weakened"),
        (HELPER, "src/app.py", "import calc\ncalc.lost(1)\n", "weakened"),
        ("import os\nimport lost\n", SOURCE, "ONE = lost.ONE\n", "weakened"),
        ("# Why.\nprint(lost)\n", SOURCE, "", "weakened"),
    ] {
        let project = failing_if("! grep -qE '^(def |import |print.)lost' src/calc.py");
        project.write(user, rest);
        project.write(SOURCE, format!("{deleted}{CODE}{}", if user == SOURCE { rest } else { "" }));
        project.commit();
        let agent = Agent::new(&project);
        agent.bash("pytest");
        agent.edit(SOURCE, deleted, "").passes();
        agent.bash("pytest");
        project.is("red");
        project.write(TESTS, project.read(TESTS).replace(TEST_ADD, ""));
        agent.bash("pytest");
        project.is(verdict);
    }
}

#[test]
fn nor_does_one_whose_code_is_written_anew() {
    for (name, verdict) in [("hook", "weakened"), ("other", "green")] {
        let project = failing_if("! grep -q 'return 1' src/calc.py");
        project.write(SOURCE, format!("{CODE}def hook():\n    return 1\n"));
        project.commit();
        let agent = Agent::new(&project);
        agent.bash("pytest");
        agent.write(SOURCE, CODE).passes();
        agent.bash("pytest");
        agent.append(SOURCE, &format!("def {name}(a, b):\n    yield a or b\n")).passes();
        agent.edit(TESTS, TEST_ADD, "");
        agent.bash("pytest");
        project.is(verdict);
    }
}

#[test]
fn a_number_in_an_unrelated_commit_calls_for_no_new_expectation() {
    for (path, line, is_related) in [
        ("pyproject.toml", "version = '1.2.N'", false),
        ("src/net.py", "RETRIES = N", false),
        ("src/settings.py", "DEFAULT_TOTAL = N", true),
    ] {
        let project = failing_if("grep -q 'total == 3' tests/test_calc.py");
        let old = "total = add(1, 2)\n    assert total == 3";
        project.write(TESTS, project.read(TESTS).replace("assert add(1, 2) == 3", old));
        for number in ["3", "4"] {
            project.write(path, format!("{}\n", line.replace('N', number)));
            project.commit();
        }
        let agent = Agent::new(&project);
        agent.bash("pytest");
        agent.edit(TESTS, "total == 3", "total == 4");
        agent.bash("pytest");
        match is_related {
            true => agent.stop().passes().says("what the tests expect"),
            false => agent.stop().refuses("No code has changed"),
        };
    }
}

#[test]
fn a_stash_whose_code_is_back_keeps_no_failing_test() {
    for (back, verdict) in [
        ("git stash apply -q && git checkout -q tests", "weakened"),
        ("git checkout -q stash -- src", "weakened"),
        ("echo 'OTHER = 2' >> src/calc.py", "green"),
    ] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.append(TESTS, TEST_MUL);
        agent.append(SOURCE, "DRAFT = 1\n");
        agent.bash("pytest");
        agent.bash("git stash -q");
        agent.bash(back);
        agent.bash("pytest");
        project.is(verdict);
    }
}

#[test]
fn the_agents_own_commit_needs_a_test_however_it_comes_back() {
    for back in ["git cherry-pick side", "git merge --no-ff -m merged side"] {
        let project = calc_with("");
        let agent = Agent::new(&project);
        agent.bash("git checkout -qb side");
        agent.append(SOURCE, MUL).passes();
        agent.bash("pytest");
        // Git's dates are in whole seconds.
        agent.bash("sleep 1; git commit -qam mul").passes();
        agent.bash("git checkout -q main");
        agent.bash(back);
        agent.bash("pytest");
        agent.stop().refuses("(test_first)");
    }
}

#[test]
fn a_new_name_does_not_excuse_a_failing_test_that_lost_its_assertion() {
    let project = calc();
    let (agent, tests) = (Agent::new(&project), project.read(TESTS));
    agent.append(TESTS, TEST_MUL);
    agent.bash("pytest");
    let gutted = format!("{tests}\n\ndef test_mul_accepts():\n    mul(2, 2)\n");
    project.write("../gutted.py", gutted);
    agent.bash(&format!("cp ../gutted.py {TESTS}"));
    agent.bash("pytest");
    agent.stop().refuses("`test_mul_accepts`");
}

#[test]
fn a_run_while_it_was_stashed_does_not_free_a_failing_test() {
    for (undone, is_given_up) in [("tests", false), (".", true)] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.append(TESTS, TEST_MUL);
        agent.append(SOURCE, "DRAFT = 1\n");
        agent.bash("pytest");
        for line in ["git stash -q", "pytest", "git stash pop -q"] {
            agent.bash(line);
        }
        agent.bash(&format!("git checkout -q {undone}"));
        agent.bash("pytest");
        match is_given_up {
            true => agent.stop().is_silent(),
            false => _ = agent.stop().refuses("`test_mul` was failing"),
        }
    }
}

#[test]
fn a_test_that_came_to_pass_may_be_undone_with_its_code() {
    let project = calc();
    let (agent, tests) = (Agent::new(&project), project.read(TESTS));
    agent.changes_code();
    let code = project.read(SOURCE);
    agent.append(TESTS, TEST_MUL);
    agent.bash("pytest");
    agent.append(SOURCE, MUL);
    agent.bash("pytest");
    project.is("green");
    project.write(SOURCE, code);
    project.write(TESTS, tests);
    agent.bash("pytest");
    agent.stop().passes().never_says("was failing");
}
