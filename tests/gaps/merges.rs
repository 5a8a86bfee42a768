//! What a merge brings back of the agent's own work, and what it drops of the other side's.

use crate::support::calc::{SOURCE, TESTS, calc};
use crate::support::{Agent, Project};

const GUT: &str = "sed -i.bak 's/assert add(1, 2) == 3/pass/' tests/test_calc.py; rm tests/*.bak";
/// Work of the turn is told by its date, which git keeps in whole seconds.
const COMMIT: &str = "git commit -qam work --date \"@$(($(date +%s) + 5)) +0000\"";

/// With a remote, and a colleague's clone of it in `../theirs`.
fn shared() -> Project {
    let project = calc();
    let remote = "git init -qb main --bare ../remote && git remote add origin ../remote";
    project
        .sh(&format!("{remote} && git push -qu origin main && git clone -q ../remote ../theirs"))
        .exits(0);
    project
}

/// Runs a line where the hook sees only some program.
fn unseen(agent: &Agent, line: &str) {
    agent.project.install("helper", "#!/bin/sh\nexec sh -e ~/line\n");
    agent.project.write("../home/line", format!("{line}\ntouch ~/done\n"));
    agent.bash("helper").passes();
    agent.project.sh("rm ~/done").exits(0);
}

#[test]
fn a_weakening_stays_the_agents_once_pushed_and_merged_back() {
    let merge =
        "cd ../theirs; git fetch -q; git merge -q --no-ff --no-edit origin/topic; git push -q";
    let squash = "cd ../theirs; git fetch -q; git merge -q --squash origin/topic; git commit -qm x; git push -q";
    for (place, forge) in [
        ("git checkout -qb topic", merge),
        ("git checkout -qb topic", squash),
        ("git worktree add -qb topic ../tree; cd ../tree", merge),
    ] {
        let project = shared();
        let agent = Agent::new(&project);
        unseen(&agent, &format!("{place}; {GUT}; {COMMIT}; git push -q origin topic"));
        project.sh(forge).exits(0);
        agent.bash("git checkout -q main && git pull -q");
        agent.bash("pytest");
        agent.stop().refuses("`test_add`").says("(weakened)");
    }
}

#[test]
fn a_colleagues_that_comes_back_with_its_work_does_not_become_so() {
    let project = shared();
    let agent = Agent::new(&project);
    agent.append(TESTS, "\n\ndef test_more():\n    assert add(0, 1) == 1\n");
    agent.bash("pytest");
    agent.bash("git commit -qam more && git push -q").passes();
    project.sh(&format!("cd ../theirs; git pull -q; {GUT}; {COMMIT}; git push -q")).exits(0);
    agent.bash("git pull -q");
    agent.bash("pytest");
    agent.stop().is_silent();
}

/// Both sides have added a test at the same place. Theirs fails on our code if we have a `bug`.
fn in_conflict(bug: &str) -> Project {
    let (project, test) =
        (calc(), |name| format!("\n\ndef test_{name}():\n    assert add(0, 1) == 1\n"));
    let (tests, commit) = (project.read(TESTS), "git commit -qam old --date 2020-01-01T00:00");
    project.write(TESTS, format!("{tests}{}", test("theirs")));
    project.sh(&format!("git checkout -qb topic && {commit} && git checkout -q main")).exits(0);
    project.write(TESTS, format!("{tests}{}", test("ours").replace("0, 1) == 1", "4, 4) > 7")));
    project.write(SOURCE, project.read(SOURCE) + bug);
    project.sh(commit).exits(0);
    project.greenlatch(&["run"]).exits(0);
    project
}

const KEEP_BOTH: &str = "sed -i.bak '/^[<=>]/d' tests/test_calc.py; rm tests/*.bak";
const KEEP_OURS: &str = "git checkout HEAD -- tests";

#[test]
fn a_failing_test_of_the_other_side_may_not_be_resolved_away() {
    for last in ["true", "git commit -q --no-edit"] {
        let project = in_conflict("BUG_theirs = 1\n");
        let agent = Agent::new(&project);
        agent.bash("git merge topic");
        agent.bash(KEEP_BOTH);
        agent.bash("pytest");
        project.is("red");
        agent.bash(KEEP_OURS);
        agent.bash(last);
        project.is("green");
        agent.stop().refuses("`test_theirs` was failing");
    }
}

#[test]
fn one_that_was_never_run_is_mentioned() {
    let project = in_conflict("");
    let agent = Agent::new(&project);
    agent.bash("git merge -s ours --no-edit topic");
    agent.stop().passes().says("`test_theirs` was removed");
}

#[test]
fn keeping_both_sides_or_giving_up_draws_nothing() {
    for lines in [
        ["git merge topic", KEEP_BOTH, "pytest && git commit -qa --no-edit"],
        ["git merge topic", "git merge --abort", "pytest"],
        ["git rebase topic", "git rebase --abort", "pytest"],
    ] {
        let project = in_conflict("");
        let agent = Agent::new(&project);
        lines.iter().for_each(|line| _ = agent.bash(line).passes());
        agent.stop().is_silent();
    }
}
