use crate::support::calc::{CODE, SOURCE, TESTS, calc, calc_with};
use crate::support::{Agent, Project};

/// `main` and `topic` each have an old commit of their own, which `topic` makes to `path`.
fn diverge(project: &Project, path: &str) {
    let commit = "git add -A && git commit -qm old --date 2020-01-01T00:00";
    let topic = format!("git checkout -qb topic && echo 'T = 1' >> {path} && {commit}");
    let main = format!("git checkout -q main && echo 'M = 1' >> {SOURCE} && {commit}");
    project.sh(&format!("git branch base && {topic} && {main}")).exits(0);
}

#[test]
fn joining_two_changes_makes_content_that_is_the_agents() {
    for line in [
        "git merge --no-edit topic",
        "git rebase topic",
        "git pull --no-rebase --no-edit . topic",
        "git pull --rebase . topic",
        "git cherry-pick topic",
        "git format-patch -1 --stdout topic | git am",
        "git revert --no-edit HEAD",
    ] {
        let project = calc();
        diverge(&project, "src/topic.py");
        let agent = Agent::new(&project);
        agent.bash(line).passes();
        agent.stop().refuses("missing");
        agent.bash("pytest");
        agent.stop().is_silent();
    }
}

#[test]
fn so_does_pulling_beneath_its_uncommitted_work() {
    let project = calc();
    diverge(&project, "src/topic.py");
    project.sh("git checkout -q base").exits(0);
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("pytest");
    agent.stop().is_silent();
    agent.prompt("Catch up.");
    agent.bash("git stash && git pull --ff-only . topic && git stash pop");
    agent.stop().refuses("stale");
}

#[test]
fn taking_one_sides_code_does_not() {
    for (path, line) in [
        ("src/topic.py", "git checkout -q base && git merge topic"),
        ("src/topic.py", "git checkout -q base && git merge --no-ff --no-edit topic"),
        ("README.md", "git checkout -q topic && git rebase main"),
    ] {
        let project = calc();
        diverge(&project, path);
        let agent = Agent::new(&project);
        agent.bash(line).passes();
        agent.stop().is_silent();
    }
}

#[test]
fn a_test_that_the_other_side_weakened_is_not_held_against_the_merge() {
    let project = calc();
    project.write(TESTS, project.read(TESTS).replace("assert add(1, 2) == 3", "pass"));
    diverge(&project, "src/topic.py");
    let agent = Agent::new(&project);
    agent.bash("git merge --no-edit topic");
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn a_reftable_tells_the_same_as_a_reflog_file() {
    let project = calc();
    if project.sh("rm -rf .git && git init -qb main --ref-format=reftable").code != 0 {
        // Git has had reftables since 2.45.
        return;
    }
    project.commit();
    diverge(&project, "src/topic.py");
    let agent = Agent::new(&project);
    agent.bash("git checkout -q topic");
    agent.stop().is_silent();
    agent.prompt("Merge it.");
    agent.bash("git merge --no-edit main");
    agent.stop().refuses("missing");
}

#[test]
fn source_that_the_test_script_rewrites_is_the_agents_and_the_users_edit_is_not() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash("pytest");
    project.user_writes(SOURCE, format!("{CODE}TYPED = 1\n"));
    agent.bash("pytest -k add");
    agent.stop().is_silent();
    agent.prompt("Run them again.");
    let runner = include_str!("../support/scripted_pytest.sh");
    project.install("pytest", &runner.replace("\nfilter=\n", "\necho 'A = 1' >> src/calc.py\n"));
    agent.bash("pytest");
    agent.stop().refuses("(stop)");
}

#[test]
fn a_suite_that_turns_red_with_no_change_of_the_agents_is_told_once() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash("pytest");
    project.user_writes(SOURCE, format!("{CODE}BUG_add = 1\n"));
    agent.bash("pytest");
    agent.stop().passes().says("NOT VERIFIED").says("test_add");
    agent.prompt("What does add do?");
    agent.stop().is_silent();
}

#[test]
fn terms_that_a_command_wrote_are_raised_at_the_stop() {
    let with_terms = || {
        let project = calc();
        project.write(".claude/terms.blocklist.jsonc", r#"{"terms": [{"term": "simply"}]}"#);
        project.write("old.md", "simply\n");
        project.commit();
        project.install("generate", "#!/bin/sh\necho simply >> $1\n");
        project
    };
    for line in ["echo simply >> README.md", "generate notes.md", "echo '# simply' >> src/calc.py"]
    {
        let project = with_terms();
        let agent = Agent::new(&project);
        agent.bash(line).is_silent();
        agent.bash("pytest");
        agent.stop().refuses("a command has added forbidden terms");
    }

    let project = with_terms();
    project.write("draft.md", "simply\n");
    let agent = Agent::new(&project);
    agent.bash("git mv old.md new.md && generate ../elsewhere.md");
    agent.append("README.md", "simply\n").refuses("(terms)");
    agent.append("README.md", "simply\n").is_silent();
    agent.stop().is_silent();
}

#[test]
fn so_is_content_that_a_house_rule_forbids() {
    let rule = "[[house_rule]]\nforbid_content = 'print'\nreason = 'Use the logger.'";
    let project = calc_with(&format!("[rules]\ntest_first = 'off'\n{rule}"));
    let agent = Agent::new(&project);
    agent.bash("echo 'print(1)' >> src/calc.py");
    agent.bash("pytest");
    for _ in 0..2 {
        agent.stop().refuses("a command has added `print` to src/calc.py");
    }
    agent.edit(SOURCE, "print", "log");
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn cleaning_away_a_module_that_the_commit_imports_is_a_change() {
    for (module, is_imported) in [("src/rates.py", true), ("src/draft.py", false)] {
        let project = calc();
        project.write(
            SOURCE,
            format!("import rates\nfrom mail import draft\n{}", project.read(SOURCE)),
        );
        project.commit();
        project.write(module, "RATE = 2\n");
        let agent = Agent::new(&project);
        agent.bash("git clean -fd src");
        assert_eq!(agent.stop().text().contains("Run `pytest`"), is_imported, "{module}");
    }
}

#[test]
fn tests_that_stay_on_the_branch_that_was_left_are_not_removed() {
    for (way_back, is_removed) in [
        ("true", false),
        ("git checkout -q topic", true),
        ("git merge -q topic", true),
        ("git merge -q --squash topic", true),
    ] {
        let project = calc();
        let old_tests = project.read(TESTS);
        project.sh("git checkout -qb topic && echo 'TOPIC = 1' >> src/calc.py").exits(0);
        project.write(TESTS, format!("{old_tests}\n\ndef test_topic():\n    assert TOPIC == 1\n"));
        project.sh("git commit -qam old --date 2020-01-01T00:00").exits(0);
        let agent = Agent::new(&project);
        agent.bash(&format!("git checkout -qb fix main && {way_back}"));
        agent.write(TESTS, &format!("{old_tests}\n\ndef test_fix():\n    assert add(0, 0) < 1\n"));
        agent.bash("pytest");
        let stop = agent.stop();
        assert_eq!(stop.passes().text().contains("test_topic"), is_removed, "{way_back}");
    }
}

#[test]
fn the_user_hears_when_undone_work_leaves_the_tests_red() {
    let project = calc();
    project.write(SOURCE, format!("{}BUG_add = 1\n", project.read(SOURCE)));
    project.commit();
    let agent = Agent::new(&project);
    agent.bash("pytest");
    agent.write("probe.py", "print(1)\n").passes();
    agent.bash("rm probe.py");
    agent.stop().is_silent();
    agent.prompt("Mend it.");
    agent.edit(SOURCE, "BUG_add", "LIMIT").passes();
    agent.bash("pytest");
    agent.bash("git checkout .");
    agent.stop().passes().says("took its changes back").says("test_add");
    agent.prompt("Why does it fail?");
    agent.stop().is_silent();
}
