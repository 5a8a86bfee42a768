//! Files that are no inputs by any rule, and that a run is seen to open.

use super::RULES;
use crate::support::calc::calc_with;
use crate::support::{Agent, Project};

const READ: [&str; 4] = ["guide/fares.md", "data/rates.csv", "web/rates.js", ".github/labels.yml"];
const UNREAD: [&str; 4] = ["guide/other.md", "data/other.csv", "web/other.js", "README.md"];

/// Its runner opens the files that `~/read` lists, which no code names.
fn reading() -> Project {
    let project = calc_with(&format!("paths = ['**', '!web/**']{RULES}"));
    project.sh("cp ~/bin/pytest ~/bin/scripted").exits(0);
    project.sh(&format!("echo README.md {} > ~/read", READ.join(" "))).exits(0);
    let script =
        "#!/bin/sh\ncat $(cat ~/read) > /dev/null\necho 1 >> data/out.csv\nexec scripted \"$@\"\n";
    project.install("pytest", script);
    project.write(".gitignore", "data/\n");
    READ.iter().chain(&UNREAD).chain(&["data/out.csv"]).for_each(|path| project.write(path, "1\n"));
    project.install("rewrite", "#!/bin/sh\necho 2 >> \"$1\"\n");
    project.commit();
    project.sh("sleep 0.05").exits(0);
    project.greenlatch(&["run"]).exits(0);
    project
}

#[test]
fn a_change_to_one_calls_for_another_run() {
    let project = reading();
    let agent = Agent::witnessed(&project, "bash");
    let lines = READ.iter().map(|path| (format!("rewrite {path}"), *path));
    for (line, path) in lines.chain([(format!("rm {}", READ[0]), READ[0])]) {
        agent.bash(&line).is_silent();
        project.is("stale");
        agent.stop().refuses(&format!("`{path}`, which the tests read")).says("Run `pytest`");
        agent.bash("sleep 0.05; pytest");
        project.is("green");
        agent.stop().is_silent();
        agent.prompt("Go on.");
    }
}

#[test]
fn a_change_to_any_other_does_not() {
    let project = reading();
    let agent = Agent::witnessed(&project, "bash");
    for path in UNREAD.iter().chain(&["data/out.csv"]) {
        agent.bash(&format!("rewrite {path}"));
    }
    project.is("green");
    agent.stop().is_silent();
}

#[test]
fn a_file_is_forgotten_once_a_run_has_done_without_its_new_content() {
    let project = reading();
    project.sh("echo README.md > ~/read").exits(0);
    let agent = Agent::witnessed(&project, "bash");
    agent.append(READ[0], "2\n").is_silent();
    agent.stop().refuses(READ[0]);
    agent.bash("sleep 0.05; pytest");
    agent.append(READ[0], "3\n").is_silent();
    agent.stop().is_silent();
}

#[test]
fn so_does_a_commit_of_one() {
    let project = reading();
    let agent = Agent::witnessed(&project, "bash");
    agent.append(READ[0], "2\n");
    agent.append(UNREAD[0], "2\n");
    agent.asks_to_run(&format!("git commit -m x {}", UNREAD[0])).is_silent();
    agent.asks_to_run("git commit -am x").refuses(READ[0]);
    agent.bash("sleep 0.05; pytest");
    agent.asks_to_run("git commit -am x").is_silent();
}

#[test]
fn what_git_opens_to_compare_with_its_index_was_not_read() {
    let project = reading();
    let script = project.sh("tail -n +2 ~/bin/pytest").stdout;
    project.install("pytest", &format!("#!/bin/sh\ngit describe --always --dirty\n{script}"));
    let as_checked_out = format!("touch -t 202001010000 {} {}", READ[0], UNREAD[0]);
    let index = "git add -A && touch -t 202001010000 .git/index && rm .claude/*/data/reads.json";
    project.sh(&format!("{as_checked_out} && {index}")).exits(0);
    let agent = Agent::witnessed(&project, "bash");
    agent.bash("pytest");
    agent.bash(&format!("rewrite {}", UNREAD[0]));
    project.is("green");
    agent.bash(&format!("rewrite {}", READ[0]));
    project.is("stale");
}
