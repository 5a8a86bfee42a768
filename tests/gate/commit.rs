use crate::support::Agent;
use crate::support::calc::calc;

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
    project.sh("git init -q --bare ../remote && git remote add origin ../remote && git push -qu origin main").exits(0);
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
