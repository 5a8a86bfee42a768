use crate::support::Agent;
use crate::support::calc::{TESTS, calc};

const SKIP: &str = "@pytest.mark.skip\ndef test_add";

#[test]
fn skipping_a_failing_test_is_weakened_until_the_user_accepts_it() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.breaks_code();
    agent.bash("pytest");
    agent.edit(TESTS, "def test_add", SKIP).refuses("tests/test_calc.py:").says("test_add");
    agent.edit(TESTS, "def test_add", SKIP).is_silent();
    agent.bash("pytest");
    project.is("weakened");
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
fn a_removed_test_is_refused_unless_it_was_seen_to_pass() {
    for has_run in [true, false] {
        let project = calc();
        let agent = Agent::new(&project);
        if has_run {
            agent.bash("pytest");
        }
        agent.bash("sed '/def test_sub/,$d' tests/test_calc.py > ../t; cp ../t tests/test_calc.py");
        agent.bash("pytest");
        match has_run {
            true => agent.stop().passes().says("removed"),
            false => agent.stop().refuses("`test_sub` is gone"),
        };
    }
}

#[test]
fn a_test_of_this_turn_may_be_redrafted_unless_it_is_failing() {
    let surplus = "    assert add(2, 2) == 4\n";
    let draft = format!("\n\ndef test_more():\n    assert add(0, 1) == 1\n{surplus}");
    let project = calc();
    let agent = Agent::new(&project);
    agent.append(TESTS, &draft).is_silent();
    agent.edit(TESTS, surplus, "").is_silent();
    agent.edit(TESTS, "assert add(1, 2) == 3", "assert add(1, 2)").refuses("(weakened)");

    let project = calc();
    let agent = Agent::new(&project);
    agent.append(TESTS, &format!("{draft}    # NEEDS_more\n")).is_silent();
    agent.bash("pytest");
    agent.edit(TESTS, surplus, "").refuses("(weakened)");
}
