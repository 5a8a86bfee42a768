use serde_json::json;

use crate::support::calc::{CODE, SOURCE, calc, calc_with};
use crate::support::{Agent, Output};

#[test]
fn the_users_own_edits_are_not_the_agents() {
    let project = calc();
    project.write("src/draft.py", "DRAFT = 1\n");
    let agent = Agent::new(&project);
    agent.asks("Read", json!({"file_path": project.path(SOURCE)})).is_silent();
    agent.bash("git status && grep -r add src");
    project.write(SOURCE, format!("{CODE}TYPED = 1\n"));
    agent.stop().is_silent();
}

#[test]
fn an_unknown_program_may_have_changed_anything() {
    let project = calc();
    project.install("generate", "#!/bin/sh\necho 'MADE = 1' > src/made.py\n");
    let agent = Agent::new(&project);
    agent.bash("generate");
    agent.stop().refuses("src/made.py");
}

#[test]
fn a_change_that_was_committed_meanwhile_still_counts() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    project.commit();
    agent.stop().refuses("missing");
}

#[test]
fn another_sessions_edit_is_its_own() {
    let project = calc();
    let (idle, busy) = (Agent::named(&project, "idle"), Agent::named(&project, "busy"));
    idle.bash("awk 'BEGIN { system(\"true\") }'; sh -c \"$NOTHING\"");
    busy.changes_code();
    idle.stop().is_silent();
    busy.stop().refuses("missing");
}

#[test]
fn what_a_checkout_brings_is_not_the_agents() {
    let project = calc();
    project.sh("git checkout -q -b other && echo 'OTHER = 1' >> src/calc.py").exits(0);
    project.commit();
    project.sh("git checkout -q main").exits(0);
    let agent = Agent::new(&project);
    agent.bash("git checkout -q other");
    agent.stop().is_silent();
}

#[test]
fn a_session_whose_start_was_missed_is_measured_from_head() {
    let project = calc();
    Agent::unseen(&project, "a").stop().is_silent();
    project.write(SOURCE, "CHANGED = 1\n");
    Agent::unseen(&project, "b").stop().refuses("missing");
}

#[test]
fn an_edit_in_another_worktree_is_judged_there() {
    let project = calc();
    project.sh("git worktree add -q ../tree -b tree").exits(0);
    let agent = Agent::new(&project);
    agent.append("../tree/src/calc.py", "LIMIT = 1\n").is_silent();
    agent.bash("pytest");
    agent.stop().refuses("tree").says("missing");
    agent.bash("cd ../tree && pytest").is_silent();
    agent.stop().is_silent();
}

#[test]
fn a_file_of_no_project_is_left_alone() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.write("../home/notes.py", "def new():\n    return 1\n").is_silent();
    agent.stop().is_silent();
    assert!(!project.home().join(".claude").exists());
}

#[test]
fn git_is_optional() {
    let project = calc();
    std::fs::remove_dir_all(project.path(".git")).unwrap();
    let agent = Agent::new(&project);
    agent.bash("echo 'LIMIT = 1' >> src/calc.py");
    agent.stop().refuses("missing");
    agent.bash("pytest");
    agent.stop().is_silent();
}

#[test]
fn parallel_edits_are_all_noted() {
    let project = calc();
    let agent = Agent::new(&project);
    let paths: Vec<_> = (0..16).map(|number| format!("src/part{number}.py")).collect();
    let write = |path| Agent::unseen(&project, "session").write(path, "A = 1\n");
    let outputs: Vec<Output> = std::thread::scope(|scope| {
        let writers: Vec<_> = paths.iter().map(|path| scope.spawn(|| write(path))).collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    });
    for output in &outputs {
        output.passes();
    }
    agent.stop().refuses("and 11 more");
}

#[test]
fn work_merged_from_a_worktree_is_still_the_agents() {
    let project = calc_with("[rules]\ncommit = \"off\"\ntest_first = \"off\"");
    let agent = Agent::new(&project);
    agent.bash("git worktree add -q ../tree -b tree");
    agent.append("../tree/src/calc.py", "LIMIT = 1\n");
    // Git's dates are whole seconds.
    agent.bash("sleep 1; git -C ../tree commit -qam limit");
    agent.bash("git merge -q tree && git worktree remove --force ../tree");
    agent.stop().refuses(SOURCE);
}

#[test]
fn a_conflict_that_the_agent_resolved_is_its_change() {
    let project = calc();
    let commit =
        |name: &str| project.sh(&format!("echo '{name} = 1' >> {SOURCE}; git commit -qam {name}"));
    project.sh("git branch other");
    commit("OURS").exits(0);
    project.sh("git checkout -q other");
    commit("THEIRS").exits(0);
    let agent = Agent::new(&project);
    agent.bash("git rebase main; git checkout --theirs src; echo 'BOTH = 1' | xargs -I% sh -c 'echo % >> src/calc.py'");
    agent.bash("git add -A && GIT_EDITOR=true git rebase --continue");
    agent.stop().refuses(SOURCE);
}

#[test]
fn a_write_is_seen_through_our_own_run_and_through_tools_that_mostly_read() {
    for line in [
        "greenlatch run -- sed -i s/+/-/ src/calc.py",
        "greenlatch run --suite calc -- sh -c 'echo A=1 >> src/calc.py'",
        "sed -n 'w src/calc.py' README.md",
        "uniq README.md src/calc.py",
        "git diff --output=src/calc.py",
    ] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.bash(line).passes();
        agent.stop().refuses("(stop)");
    }
}

#[test]
fn a_background_command_may_write_in_a_later_turn() {
    let project = calc();
    let agent = Agent::new(&project);
    let running = json!({"background_tasks": [{"type": "shell", "command": "./rewrite.sh"}]});
    agent.asks_to_run("./rewrite.sh");
    agent.event("Stop", running.clone()).is_silent();
    agent.prompt("How is it going?");
    agent.event("Stop", running).is_silent();
    project.write(SOURCE, "REWRITTEN = 1\n");
    agent.prompt("<task-notification>\n<status>completed</status>");
    agent.stop().refuses(SOURCE);
}

#[test]
fn a_turn_that_only_leaves_logs_changed_nothing() {
    let project = calc();
    project.write(SOURCE, format!("{CODE}BUG_add = 1\n"));
    project.install("serve", "#!/bin/sh\necho up > server.log\n");
    let agent = Agent::new(&project);
    agent.bash("pytest 2>&1 | tee results.txt");
    agent.bash("pytest > again.txt 2>&1");
    agent.stop().is_silent();
    agent.prompt("Does the server start?");
    agent.bash("serve");
    agent.stop().is_silent();
}

#[test]
fn the_next_command_works_from_where_the_agent_stands() {
    let project = calc();
    project.sh("git worktree add -q ../tree -b tree").exits(0);
    let next = |folder: &str| {
        let agent = Agent::named(&project, folder);
        agent.append(&format!("{folder}/calc.py"), &format!("# {folder}\nLIMIT = 1\n"));
        let cwd = project.path("src");
        let refusal = agent.event("Stop", json!({"cwd": cwd})).refuses("Run `").stdout.clone();
        let line = refusal.split("Run `").nth(1).unwrap().split('`').next().unwrap().to_owned();
        agent.bash(&format!("cd src && {line}"));
        agent.stop().is_silent();
    };
    next("src");
    next("../tree/src");
}

#[test]
fn old_edits_in_a_checkout_that_the_agent_visits_are_not_its_own() {
    let project = calc();
    project.install("generate", "#!/bin/sh\n[ -z \"$1\" ] || echo 'MADE = 1' > src/made.py\n");
    project
        .sh("git worktree add -q ../tree && echo 'DRAFT = 1' >> ../tree/src/calc.py && sleep 0.1")
        .exits(0);
    let agent = Agent::new(&project);
    agent.bash("cd ../tree && generate");
    agent.stop().is_silent();
    agent.bash("cd ../tree && generate now");
    agent.stop().refuses("src/made.py").never_says(SOURCE);
}

#[test]
fn an_unverified_change_in_another_checkout_is_placed_and_can_be_undone() {
    let project = calc();
    project.sh("git worktree add -q ../tree").exits(0);
    let agent = Agent::new(&project);
    agent.append("../tree/src/calc.py", "LIMIT = 1\n");
    agent.stop().refuses("missing");
    agent.says("UNVERIFIED: no time").passes().says("NOT VERIFIED").says("/tree)");
    agent.prompt("Take it back.");
    agent.bash("git -C ../tree checkout src");
    agent.stop().is_silent();
}

#[test]
fn another_sessions_edit_stays_its_own_after_its_turn() {
    let project = calc();
    let (idle, busy) = (Agent::named(&project, "idle"), Agent::named(&project, "busy"));
    idle.bash("sh -c \"$NOTHING\"");
    busy.changes_code();
    busy.stop().refuses("missing");
    busy.says("UNVERIFIED: no time").passes();
    busy.prompt("Never mind.");
    idle.stop().is_silent();
}

#[test]
fn a_tracked_log_may_be_a_fixture() {
    let project = calc();
    project.write("data/sample.log", "one\n");
    project.commit();
    project.install("generate", "#!/bin/sh\necho two > data/sample.log\n");
    let agent = Agent::new(&project);
    agent.bash("generate");
    agent.stop().refuses("data/sample.log");
}

#[test]
fn an_unknown_program_makes_another_checkout_the_agents_work_by_changing_its_code() {
    let (project, other) = (calc(), calc());
    other.sh("git rm -q greenlatch.toml && touch pytest.ini").exits(0);
    other.commit();
    other.write(SOURCE, "DRAFT = 1\n");
    other.sh("touch -d '1 hour ago' src/calc.py").exits(0);
    project.install("generate", "#!/bin/sh\necho 'MADE = 1' > \"$1\"\n");
    let (agent, there) = (Agent::new(&project), other.root.display());
    agent.bash(&format!("cd {there} && generate notes.txt"));
    agent.stop().is_silent();
    assert!(!other.path(".claude").exists());
    agent.bash(&format!("cd {there} && generate src/made.py"));
    agent.stop().refuses("src/made.py").never_says(SOURCE);
}

#[test]
fn so_does_one_that_is_only_given_a_path_there() {
    for line in ["generate THERE/src/calc.py", "generate <<EOF\nopen('THERE/src/calc.py')\nEOF"] {
        let (project, other) = (calc(), calc());
        let there = other.root.display().to_string();
        project.install("generate", &format!("#!/bin/sh\necho 'MADE = 1' >> {there}/{SOURCE}\n"));
        project.install("inspect", "#!/bin/sh\n");
        let agent = Agent::new(&project);
        // Someone else is at work there.
        other.write(SOURCE, "THEIRS = 1\n");
        agent.bash("sleep 0.05");
        agent.bash(&format!("inspect {there}/{SOURCE}"));
        agent.stop().is_silent();
        agent.bash(&line.replace("THERE", &there));
        agent.stop().refuses(SOURCE).says(&there);
    }
}
