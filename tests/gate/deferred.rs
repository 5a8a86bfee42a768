//! Suites that are needed later than at a stop.

use crate::support::calc::{TESTS, calc_with};
use crate::support::{Agent, Project};

const E2E: &str = "e2e/test_shop.py";

fn with_e2e(needed_at: &str) -> Project {
    let project = calc_with(&format!(
        "[[suite]]\nname = 'shop'\ncommand = 'drive-browser'\nformat = 'exit-code'\nneeded_at = '{needed_at}'"
    ));
    project.install("drive-browser", "#!/bin/sh\n! grep -q BUG_shop src/calc.py\n");
    project.write(E2E, "def test_shop():\n    assert open_shop() == 1\n");
    project.commit();
    project
}

#[test]
fn a_suite_is_demanded_from_its_moment_on() {
    for (needed_at, at_commit, at_push) in
        [("commit", true, true), ("push", false, true), ("ci", false, false)]
    {
        let project = with_e2e(needed_at);
        let agent = Agent::new(&project);
        agent.event("SessionStart", serde_json::json!({})).says("`pytest`");
        agent.append("src/calc.py", "def mul(a, b):\n    return a * b\n").says("`pytest`");
        agent.bash("echo LIMIT = 1 >> src/calc.py").passes();
        agent.stop().refuses("`pytest`").never_says("drive-browser");
        agent.append(TESTS, "\n\ndef test_mul():\n    assert mul(1, 2) == 2\n").passes();
        agent.bash("pytest").passes();
        agent.plans(&[("Add a limit", "completed")]).is_silent();
        agent.stop().passes().never_says("shop");
        for (line, is_demanded) in [("git commit -am limit", at_commit), ("git push", at_push)] {
            let answer = agent.asks_to_run(line);
            if is_demanded {
                answer.refuses("`drive-browser`");
            } else {
                answer.is_silent();
            }
            project.commit();
        }
        project.is("missing");
        project.greenlatch(&["run"]).exits(0);
    }
}

#[test]
fn the_user_hears_once_of_its_tests_that_were_changed_and_not_run() {
    let project = with_e2e("ci");
    let agent = Agent::new(&project);
    agent.append(TESTS, "\n\ndef test_zero():\n    assert add(0, 0) == 0\n").passes();
    agent.bash("pytest").passes();
    agent.stop().is_silent();
    agent.append(E2E, "\n\ndef test_cart():\n    assert cart() == []\n").passes();
    agent.bash("pytest").passes();
    agent.stop().passes().says("e2e/test_shop.py was changed and not run").says("only in CI");
    agent.stop().is_silent();

    let other = Agent::named(&project, "other");
    other.append(E2E, "\n\ndef test_pay():\n    assert pay() == 0\n").passes();
    other.bash("pytest && greenlatch run").passes();
    other.stop().is_silent();
}

#[test]
fn its_failure_is_told_and_its_weakening_refused() {
    let project = with_e2e("ci");
    let agent = Agent::witnessed(&project, "bash");
    agent.append("src/calc.py", "# BUG_shop\n").passes();
    agent.bash("drive-browser | tail -1");
    agent.stop().refuses("`pytest`");
    agent.bash("pytest").passes();
    agent.stop().passes().says("NOT VERIFIED (needed only in CI)").says("`shop` is red");
    agent.stop().is_silent();
    agent.asks_to_run("git commit -am limit").passes().says("NOT VERIFIED");
    agent.bash("sed -i 's/assert .*/pass/' e2e/test_shop.py && pytest").passes();
    agent.stop().refuses("prove less");
}
