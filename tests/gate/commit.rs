use crate::support::Agent;
use crate::support::calc::{CODE, SOURCE, TESTS, calc, calc_with};

const WITH_REMOTE: &str =
    "git init -q --bare ../remote && git remote add origin ../remote && git push -qu origin main";

#[test]
fn a_commit_needs_green_or_a_guard() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    for line in [
        "git commit -am x",
        "cd src && git -c a.b=c commit -am x",
        "pytest; git commit -am x",
        "pytest -k add && git commit -am x",
    ] {
        agent.asks_to_run(line).refuses("(commit)");
    }
    for line in ["echo git commit", "git log --grep commit", "pytest && git commit -am x"] {
        agent.asks_to_run(line).is_silent();
    }
    agent.bash("pytest");
    agent.asks_to_run("git commit -am x").is_silent();
    agent.asks_to_run("git commit -am x --no-verify").refuses("--no-verify");
}

#[test]
fn docs_are_committed_freely() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.append("README.md", "More.\n");
    agent.bash("git commit -qam docs").is_silent();
}

#[test]
fn an_unverified_commit_passes_after_a_refusal_and_cannot_be_pushed() {
    let project = calc();
    project.sh(WITH_REMOTE).exits(0);
    let agent = Agent::new(&project);
    agent.asks_to_run("git push").is_silent();
    agent.changes_code();
    let commit = "git commit -qa -m limit -m 'UNVERIFIED: no runner'";
    agent.bash(commit).refuses("UNVERIFIED:");
    agent.bash(commit).passes().says("NOT VERIFIED");
    agent.asks_to_run("git push").refuses("missing");
    agent.asks_to_run("gh pr create --fill").refuses("missing");
    agent.bash("pytest");
    agent.asks_to_run("git push").is_silent();
}

#[test]
fn a_commit_that_leaves_out_a_tested_file_is_warned_of() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.write("src/extra.py", "EXTRA = 1\n");
    agent.bash("pytest");
    agent.asks_to_run("git commit -am x").passes().says("leaves out").says("src/extra.py");
    agent.asks_to_run("git add -A && git commit -m x").is_silent();
}

#[test]
fn where_git_cannot_tell_what_changed_a_commit_needs_green() {
    let project = calc();
    std::fs::remove_dir_all(project.path(".git")).unwrap();
    Agent::new(&project).asks_to_run("git init && git add . && git commit -m x").refuses("missing");
}

#[test]
fn a_line_that_brings_in_changes_must_test_them_before_it_commits_or_pushes() {
    let project = calc();
    project.sh(WITH_REMOTE).exits(0);
    let agent = Agent::new(&project);
    agent.bash("pytest");
    for line in [
        "git stash pop && git commit -am x",
        "git apply ../a.patch && git commit -am x",
        "git merge topic && git push",
        "greenlatch run -- sed -i s/a/b/ src/calc.py && git commit -am x",
    ] {
        agent.asks_to_run(line).refuses("by itself");
    }
    for line in [
        "git stash pop && pytest && git commit -am x",
        "git checkout -b topic && git commit -am x",
        "git pull --rebase && git push",
    ] {
        agent.asks_to_run(line).is_silent();
    }
}

#[test]
fn a_staged_change_counts_though_the_file_was_put_back() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.breaks_code();
    agent.bash("git add -A");
    agent.write(SOURCE, CODE);
    agent.asks_to_run("git commit -m x").refuses("missing");
    agent.bash("pytest");
    agent.asks_to_run("git commit -m x").says("leaves out");
}

#[test]
fn a_push_of_other_code_than_was_tested_is_not_silent() {
    let project = calc();
    project.sh(WITH_REMOTE).exits(0);
    project.write(SOURCE, format!("{CODE}BUG_add = 1\n"));
    project.commit();
    let agent = Agent::new(&project);
    agent.write(SOURCE, &format!("{CODE}MENDED = 1\n"));
    agent.bash("pytest");
    agent.asks_to_run("git push origin main").refuses("this push leaves out");
    agent.asks_to_run("git commit -am x && git push").is_silent();

    project.sh("git checkout -qf -b clean origin/main").exits(0);
    agent.asks_to_run("git push -u origin clean").is_silent();
    agent.asks_to_run("git push origin main").refuses("`main` is not checked out");
    agent.asks_to_run("git push origin main").is_silent();
}

#[test]
fn a_guard_does_not_lift_weakened_unless_that_rule_is_off() {
    for (level, is_refused) in [("warn", true), ("off", false)] {
        let project = calc_with(&format!("[rules]\ntest_first = \"off\"\nweakened = \"{level}\""));
        let agent = Agent::new(&project);
        agent.breaks_code();
        agent.bash("pytest");
        agent.edit(TESTS, "def test_add", "@pytest.mark.skip\ndef test_add").passes();
        agent.bash("pytest");
        project.is("weakened");
        assert_eq!(agent.asks_to_run("pytest && git commit -am x").code == 2, is_refused);
    }
}

#[test]
fn a_partial_guard_will_do_for_a_slow_suite_except_to_push() {
    let project = calc_with("stop_needs = \"partial\"\n[rules]\ntest_first = \"off\"");
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.asks_to_run("pytest -k add && git commit -am x").is_silent();
    agent.asks_to_run("pytest -k add && git commit -am x && git push").refuses("(commit)");
    agent.breaks_code();
    agent.bash("pytest");
    agent.changes_code();
    agent.asks_to_run("pytest -k sub && git commit -am x").refuses("(commit)");
    agent.bash("pytest -k sub");
    agent.stop().refuses("test_add");
}

#[test]
fn an_admitted_failure_does_not_become_an_old_one() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.breaks_code();
    agent.bash("pytest");
    agent.stop().refuses("test_add");
    agent.says("`UNVERIFIED:` I can't mend it.").passes().says("NOT VERIFIED");
    agent.prompt("Go on.");
    for _ in 0..2 {
        agent.asks_to_run("git commit -am x").refuses("UNVERIFIED:");
        agent.plans(&[("Implement add", "completed")]).refuses("test_add");
    }
    agent.prompt("greenlatch accept");
    agent.plans(&[("Implement add", "completed")]).is_silent();
}

#[test]
fn a_change_of_branch_that_changes_no_input_needs_no_new_run() {
    let project = calc();
    let other =
        "git checkout -qb other && echo 'B = 1' > src/b.py && git add . && git commit -qm b";
    project.sh(&format!("{other} && git checkout -q main")).exits(0);
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("pytest");
    let commit_after = |line: &str| agent.asks_to_run(&format!("{line} && git commit -am x"));
    for line in ["git checkout main", "git checkout -b new main", "git switch -c new main"] {
        commit_after(line).is_silent();
    }
    agent.asks_to_run("git checkout -b new main && git commit -am x && git push").is_silent();
    agent.asks_to_run("git commit -am x && git checkout main && git push").refuses("by itself");
    for line in [
        "git switch other",
        "git checkout -f main",
        "git checkout main src",
        "git checkout src",
        "git fetch && git checkout -b new main",
    ] {
        commit_after(line).refuses("by itself");
    }
}

/// A project with a remote, and an agent whose change is green and not yet committed.
fn with_green_work(check: impl FnOnce(&Agent)) {
    let project = calc();
    project.sh(WITH_REMOTE).exits(0);
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash("pytest");
    check(&agent);
}

#[test]
fn a_pull_that_may_make_new_content_is_tested_before_the_push() {
    with_green_work(|agent| {
        agent.bash("git commit -qam x").is_silent();
        for pull in ["git pull --rebase", "git pull", "git pull --ff-only . topic"] {
            agent.asks_to_run(&format!("{pull} && git push")).refuses("by itself");
            agent.asks_to_run(&format!("{pull} && pytest && git push")).is_silent();
        }
        agent.asks_to_run("git pull --ff-only && git push").is_silent();
        agent.project.sh("git checkout -qb f && git push -qu origin f").exits(0);
        agent.asks_to_run("git pull --rebase origin main && git push -f").refuses("by itself");
        agent.asks_to_run("git pull --rebase origin f && git push").is_silent();
    });
}

#[test]
fn a_script_that_evidently_writes_no_code_may_come_before_a_commit() {
    with_green_work(|agent| {
        for (program, text, is_harmless) in [
            ("sh", "echo ready; git diff --stat; ruff check .", true),
            ("sh", "echo 'x = 1' >> src/calc.py", false),
            ("sh", "echo ready; protoc a.proto", false),
            ("python3", "from calc import add\nprint(add(1, 2))", true),
            ("python3", "print(1, file=open('src/calc.py', 'a'))", false),
            ("python3", "import tools\ntools.run()", false),
        ] {
            let name = if program == "sh" { "../show.sh" } else { "../show.py" };
            agent.project.write(name, text);
            let answer =
                agent.asks_to_run(&format!("{program} {name} && git add -A && git commit -m x"));
            if is_harmless {
                answer.is_silent();
            } else {
                answer.refuses("may change the code");
            }
        }
    });
}

#[test]
fn an_unknown_program_is_tested_before_its_changes_are_staged() {
    with_green_work(|agent| {
        for program in ["sh fix.sh", "python3 fix.py", "node fix.js", "pytest && make fix"] {
            let line = format!("{program} && git commit -am x && git push");
            agent.asks_to_run(&line).refuses("by itself").says("` may change the code");
        }
        for line in [
            "python3 -m compileall -q src && terraform --version && git commit -am x",
            "sh fix.sh && pytest && git commit -am x && git push",
            "git add -A && sh notify.sh && git commit -m x",
            "git commit -am x && sh notify.sh && git push",
            "sh docs.sh && git commit -m x README.md",
            "cargo fmt && npm run lint && npx tsc && make build && git commit -am x",
        ] {
            agent.asks_to_run(line).is_silent();
        }
    });
}

#[test]
fn a_run_on_content_that_the_line_does_not_commit_guards_no_push() {
    with_green_work(|agent| {
        agent.breaks_code();
        agent.project.commit();
        for change in ["git checkout HEAD~1 -- src", "git restore -s HEAD~1 src", "git stash pop"] {
            agent.asks_to_run(&format!("{change} && pytest && git push")).refuses("by itself");
            let line = format!("{change} && pytest && git commit -am x && git push");
            agent.asks_to_run(&line).is_silent();
        }
        for start in ["git checkout -- src tests", "git stash", "npm ci"] {
            agent.asks_to_run(&format!("{start} && pytest && git push")).is_silent();
        }
    });
}

#[test]
fn a_stash_that_the_line_pops_again_needs_no_new_run() {
    with_green_work(|agent| {
        let around = |step: &str| {
            agent.asks_to_run(&format!("git stash && {step} && git stash pop && git commit -am x"))
        };
        around("git checkout -b f").is_silent();
        around("git checkout main").is_silent();
        for step in ["git pull", "pytest", "git stash pop"] {
            around(step).refuses("by itself");
        }
        agent.breaks_code();
        around("git checkout -b f").refuses("stale");
        agent.project.sh("git stash").exits(0);
        around("git checkout -b f").refuses("by itself");
    });
}

#[test]
fn a_merge_that_gives_the_present_content_needs_no_new_run() {
    with_green_work(|agent| {
        let land = || agent.asks_to_run("git checkout main && git merge --ff-only g && git push");
        agent.bash("git checkout -qb g && git commit -qam x").is_silent();
        land().is_silent();
        agent.breaks_code();
        agent.project.sh("git commit -qam y && git push -qu origin g").exits(0);
        land().refuses("stale");
        let on_main = "git checkout -q main && echo 'B = 1' > src/b.py && git add src";
        agent.project.sh(&format!("{on_main} && git commit -qm b && git checkout -q g")).exits(0);
        land().refuses("by itself");
    });
}

#[test]
fn one_line_may_commit_merge_and_push_what_was_tested() {
    with_green_work(|agent| {
        let land = |name: &str| {
            let line = format!("git checkout main && git merge {name} && git push");
            agent.asks_to_run(&format!("git add -A && git commit -m x && {line}"))
        };
        agent.bash("git branch other && git checkout -qb g").is_silent();
        land("g").is_silent();
        land("other").refuses("by itself");
        agent.breaks_code();
        land("g").refuses("stale");
    });
}

#[test]
fn a_squash_of_the_tested_branch_needs_no_new_run() {
    const SQUASH: &str = "git checkout main && git merge --squash topic && git commit -m x";
    let project = calc();
    project.sh("git checkout -qb topic && echo 'LIMIT = 1' >> src/calc.py").exits(0);
    project.commit();
    let agent = Agent::new(&project);
    agent.asks_to_run(SQUASH).refuses("missing");
    agent.bash("pytest");
    agent.asks_to_run(SQUASH).is_silent();
    agent.asks_to_run(&format!("{SQUASH} && git push")).is_silent();
    project.sh("git checkout -q main && echo 'ONE = 1' > src/one.py").exits(0);
    project.commit();
    project.sh("git checkout -q topic").exits(0);
    agent.asks_to_run(SQUASH).refuses("by itself");
}
