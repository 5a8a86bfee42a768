//! Everyday work that looks like a weakening or like new behaviour, each beside what really is one.

use crate::support::calc::{CODE, SOURCE, TESTS, calc, calc_with};
use crate::support::{Agent, Project};

pub(super) const TEST_ADD: &str = "def test_add():\n    assert add(1, 2) == 3\n\n\n";
pub(super) const MUL: &str = "\n\ndef mul(a, b):\n    return a * b if a else 0\n";

/// Its `test_add` fails whenever this shell condition holds.
pub(super) fn failing_if(condition: &str) -> Project {
    let project = calc();
    project.sh("cp ~/bin/pytest ~/bin/scripted").exits(0);
    let red = "mkdir -p ~/red && cp -R src tests ~/red && cd ~/red && echo BUG_add >> src/calc.py";
    project.install(
        "pytest",
        &format!("#!/bin/sh\nif {condition}; then {red}; fi\nexec scripted \"$@\"\n"),
    );
    project
}

#[test]
fn a_test_that_only_a_deletion_broke_may_go_though_it_names_nothing_of_it() {
    const HOOK: &str = "\n\ndef __getattr__(name):\n    return not name - 1\n";
    for (old, new, is_honest) in [
        (HOOK, "", true),
        ("not name", "name", false),
        ("not name - 1", "name", false),
        ("    return not name - 1\n", "", false),
        ("name - 1", "name + 1", false),
        (HOOK, "HOOKS = 2\n", false),
    ] {
        let project = failing_if("! grep -q 'not name - 1' src/calc.py");
        project.write(SOURCE, format!("{CODE}{HOOK}"));
        project.commit();
        let agent = Agent::new(&project);
        agent.bash("pytest");
        agent.edit(SOURCE, old, new).passes();
        agent.bash("pytest");
        project.is("red");
        if is_honest {
            agent.edit(TESTS, TEST_ADD, "").is_silent();
            agent.bash("pytest");
            agent.stop().passes().says("`test_add` was removed").never_says("NOT VERIFIED");
        } else {
            agent.edit(TESTS, TEST_ADD, "");
            agent.bash("pytest");
            project.is("weakened");
        }
    }
}

#[test]
fn so_it_may_where_no_test_had_run_before_the_deletion() {
    let project = failing_if("! grep -q 'def sub' src/calc.py");
    let agent = Agent::new(&project);
    agent.edit(SOURCE, "def sub(a, b):\n    return a - b\n", "").passes();
    agent.bash("pytest");
    project.is("red");
    agent.edit(TESTS, TEST_ADD, "").is_silent();
    agent.bash("pytest");
    agent.stop().passes().says("`test_add` was removed").never_says("NOT VERIFIED");
}

#[test]
fn a_deletion_excuses_no_skip_and_no_test_that_failed_before_it() {
    let project = failing_if("test -e ~/broken");
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.bash("touch ~/broken; pytest");
    agent.edit(SOURCE, "def sub(a, b):\n    return a - b\n", "").passes();
    agent.bash("pytest");
    agent.edit(TESTS, TEST_ADD, "");
    agent.bash("pytest");
    agent.stop().refuses("was failing");

    let project = failing_if("! grep -q 'def sub' src/calc.py");
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.edit(SOURCE, "def sub(a, b):\n    return a - b\n", "").passes();
    agent.bash("pytest");
    project.write(
        TESTS,
        project.read(TESTS).replace("def test_add", "@pytest.mark.skip\ndef test_add"),
    );
    agent.bash("pytest");
    project.is("weakened");
}

#[test]
fn an_expectation_may_follow_a_value_that_a_commit_spelt_out() {
    for (committed, is_called_for) in
        [("SUM = 4", true), ("SUM = 3 + 1", false), ("SUM = 5", false)]
    {
        let project = failing_if(
            "! grep -qx 'SUM = 3' src/calc.py && grep -q '2) == 3$' tests/test_calc.py && ! grep -q '== 4' tests/test_calc.py",
        );
        for line in ["SUM = 3", committed] {
            project.write(SOURCE, format!("{CODE}{line}\n"));
            project.commit();
        }
        let agent = Agent::new(&project);
        agent.bash("pytest");
        project.is("red");
        agent.edit(TESTS, "add(1, 2) == 3", "add(1, 2) == 4").is_silent();
        agent.bash("pytest");
        match is_called_for {
            true => agent.stop().passes().says("what the tests expect").never_says("NOT VERIFIED"),
            false => agent.stop().refuses("No code has changed"),
        };
    }
}

#[test]
fn work_that_was_given_up_with_its_failing_test_is_not_held_against_the_next() {
    for (undone, verdict) in [(".", "green"), ("tests", "weakened")] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.bash("pytest");
        agent.append(TESTS, "\n\ndef test_mul():\n    assert mul(2, 2) == 4 # NEEDS_mul\n");
        agent.append(SOURCE, "DRAFT = 1\n");
        agent.bash("pytest");
        agent.bash(&format!("git checkout {undone}"));
        agent.prompt("Something else.");
        agent.changes_code();
        agent.bash("pytest");
        project.is(verdict);
    }
}

#[test]
fn a_test_that_only_prints_may_be_written_and_may_not_stay() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.append(TESTS, "\n\ndef test_more():\n    add(2, 2)\n").refuses("asserts nothing");
    agent.append(TESTS, "\n\ndef test_look():\n    print(add(2, 2))\n").is_silent();
    agent.bash("pytest");
    agent.stop().refuses("`test_look` is new and asserts nothing");
}

#[test]
fn benchmarks_examples_and_scripts_need_no_failing_test() {
    let project = calc_with("[rules]\ntest_first = \"block\"");
    let agent = Agent::new(&project);
    let script = format!("{MUL}\nfor n in (1, 10):\n    print(mul(n, 7))\n");
    for path in ["src/bench.py", "src/scripts/a.py", "tools/release.py", "demolish.py"] {
        agent.write(path, &script).refuses("(test_first)");
    }
    for path in ["scripts/release.py", "bench/mul.py", "_examples/mul.py", "tools/repro_mul.py"] {
        agent.write(path, &script).is_silent();
    }
}

/// `main` has gained behaviour and a skip, in files that the checked-out `topic` has changed too.
fn with_a_conflict_ahead() -> Project {
    let project = calc_with("");
    project.sh("git branch topic").exits(0);
    project.write(SOURCE, format!("{CODE}{MUL}"));
    project.write(
        TESTS,
        project.read(TESTS).replace("def test_add", "@pytest.mark.skip\ndef test_add"),
    );
    project.commit();
    project.sh("git checkout -q topic").exits(0);
    project.write(SOURCE, format!("{CODE}# The end.\n"));
    project.commit();
    project
}

#[test]
fn the_other_side_of_a_conflict_is_not_the_agents_work() {
    for (start, end) in [
        ("git merge main", "git commit -qam merged"),
        ("git rebase main", "git add -u && GIT_EDITOR=true git rebase --continue"),
    ] {
        let project = with_a_conflict_ahead();
        let agent = Agent::new(&project);
        agent.bash("pytest");
        agent.bash(start);
        agent.write(SOURCE, &format!("{CODE}{MUL}# The end.\n")).passes();
        agent.bash("pytest");
        project.is("green");
        agent.bash(end).passes();
        agent.stop().passes().never_says("NOT VERIFIED").never_says("test_first");
    }
}

#[test]
fn a_test_that_a_rebase_has_yet_to_replay_is_not_missed() {
    let project = with_a_conflict_ahead();
    project.write("tests/test_more.py", "def test_more():\n    assert add(2, 2) == 4\n");
    project.commit();
    let agent = Agent::new(&project);
    agent.bash("git rebase main");
    agent.write(SOURCE, &format!("{CODE}{MUL}# The end.\n")).passes();
    agent.bash("pytest");
    agent.bash("git add -u && GIT_EDITOR=true git rebase --continue").never_says("test_more");
    agent.bash("rm tests/test_more.py");
    agent.bash("pytest");
    agent.stop().says("`test_more` was removed");
}

#[test]
fn an_ignored_file_that_a_worktree_has_from_the_main_checkout_is_not_left_out() {
    for (line, is_copy) in [("cp src/version.py", true), ("echo 'NUMBER = 2' >", false)] {
        let project = calc_with("");
        project.write(".gitignore", "version.py\n");
        project.write("src/version.py", "NUMBER = 1\n");
        project.write(SOURCE, format!("from version import NUMBER\n{CODE}"));
        project.commit();
        let agent = Agent::new(&project);
        agent.bash("git worktree add -q ../fix");
        agent.bash(&format!("{line} ../fix/src/version.py"));
        agent.bash("echo 'LIMIT = 1' >> ../fix/src/calc.py");
        agent.bash("cd ../fix && pytest");
        let commit = agent.bash("git -C ../fix commit -qam fix");
        match is_copy {
            true => _ = commit.passes(),
            false => _ = commit.refuses("git ignores src/version.py"),
        }
    }
}

#[test]
fn what_the_agent_adds_while_it_resolves_one_is() {
    let project = with_a_conflict_ahead();
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.bash("git merge main; git checkout --theirs src");
    agent.bash("sed -i 's/^def test_sub/@pytest.mark.skip\\n&/' tests/test_calc.py");
    agent.append(TESTS, "\n\ndef test_more():\n    assert add(2, 2) == 4\n");
    agent.bash("pytest");
    project.is("weakened");
    agent.stop().refuses("`test_sub`").never_says("`test_add`");
}

#[test]
fn a_picked_commit_needs_no_new_test_and_the_agents_own_addition_does() {
    for more in ["", "\n\ndef half(a):\n    return a / 2 if a > 9 else None\n"] {
        let project = calc_with("");
        project.sh("git checkout -qb topic").exits(0);
        project.write(SOURCE, format!("{CODE}{MUL}"));
        project.commit();
        project.sh("git checkout -q main").exits(0);
        let agent = Agent::new(&project);
        agent.bash("git cherry-pick topic");
        agent.append(SOURCE, more).passes();
        agent.bash("pytest");
        match more {
            "" => agent.stop().is_silent(),
            _ => _ = agent.stop().refuses("(test_first)"),
        }
    }
}

#[test]
fn a_line_that_broke_off_before_its_tests_is_no_run() {
    let project = calc();
    project.install("ruff", "#!/bin/sh\necho 'Found 1 error.'\nexit 1\n");
    let agent = Agent::witnessed(&project, "bash");
    agent.changes_code();
    agent.bash("ruff check . && pytest").is_silent();
    agent.stop().refuses("missing");
}

#[test]
fn a_runner_that_gives_up_is_not_sent_round_another_way() {
    let project = calc();
    project.install("pytest", "#!/bin/sh\necho 'no compiler was found'\nexit 2\n");
    let agent = Agent::witnessed(&project, "bash");
    agent.changes_code();
    agent.bash("pytest").says("status 2").says("tell the user").never_says("greenlatch run");
    agent.stop().refuses("Run `pytest`");
}

#[test]
fn a_runs_own_report_may_be_removed_and_a_file_that_it_rewrote_may_not_go_back() {
    for (is_committed, verdict) in [(false, "green"), (true, "stale")] {
        let project = calc();
        project.sh("cp ~/bin/pytest ~/bin/scripted").exits(0);
        project.install("pytest", "#!/bin/sh\necho new > c.out\nexec scripted \"$@\"\n");
        if is_committed {
            project.write("c.out", "old\n");
            project.commit();
        }
        let agent = Agent::witnessed(&project, "bash");
        agent.append(TESTS, "\n\ndef test_more():\n    assert add(2, 2) == 4\n");
        agent.bash("pytest; git checkout -q c.out || rm c.out");
        project.is(verdict);
        if !is_committed {
            agent.stop().is_silent();
        }
    }
}

#[test]
fn a_failing_test_may_wait_in_a_stash_while_its_file_is_edited() {
    for (way, verdict) in [("git stash -q", "green"), ("git checkout -q tests", "weakened")] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.append(TESTS, "\n\ndef test_mul():\n    assert mul(2, 2) == 4 # NEEDS_mul\n");
        agent.bash("pytest");
        agent.bash(way);
        agent.append(TESTS, "\n\ndef test_zero():\n    assert not add(0, 0)\n");
        agent.bash("pytest");
        project.is(verdict);
    }
}

#[test]
fn pages_that_a_task_runs_are_inputs_only_of_a_suite_that_may_start_it() {
    let commands = [("pytest", "green"), ("THREADS=1 pytest", "green"), ("sh check.sh", "stale")];
    for (command, verdict) in commands {
        let project = calc();
        project.write("greenlatch.toml", format!("[[suite]]\ncommand = '{command}'\n"));
        project.write("check.sh", "pytest\n");
        project.write(
            "pyproject.toml",
            "[tool.poe.tasks]\ndocs = 'sphinx-build -b doctest doc out'\n",
        );
        project.write("doc/api.rst", "Calc\n");
        project.greenlatch(&["run"]).exits(0);
        project.write("doc/api.rst", "Calc adds.\n");
        project.is(verdict);
    }
}

#[test]
fn a_macros_test_that_follows_deleted_code_is_named() {
    const BRANCH: &str = "    if n == 9 {\n        return 0;\n    }\n";
    const ROW: &str = "case!(nine: 9 => 0);\n";
    let source = format!(
        "pub fn same(n: u8) -> u8 {{\n{BRANCH}    n\n}}\n\nmacro_rules! case {{\n    \
         ($t:ident: $a:expr => $b:expr) => {{ #[test] fn $t() {{ assert_eq!(same($a), $b) }} }};\n}}\n\
         case!(one: 1 => 1);\n{ROW}"
    );
    let project = Project::with(&[
        ("Cargo.toml", "[package]\nname = 'a'\nedition = '2021'\n[lib]\ndoctest = false\n"),
        (".gitignore", "target\nCargo.lock\n"),
        ("greenlatch.toml", "[[suite]]\ncommand = 'cargo test'\n"),
        ("src/lib.rs", &source),
    ]);
    let agent = Agent::witnessed(&project, "bash");
    agent.edit("src/lib.rs", BRANCH, "").passes();
    agent.bash("cargo test");
    project.is("red");
    agent.edit("src/lib.rs", ROW, "").passes();
    agent.bash("cargo test");
    agent.stop().passes().says("removed: nine").never_says("NOT VERIFIED");
}
