//! Commits that can't be judged by the line that makes them.

use crate::support::calc::{SOURCE, calc};
use crate::support::{Agent, Project};

const GUARDED: &str = "pytest && git add -A && git commit -qm work";

#[test]
fn a_script_that_commits_its_own_edit_is_refused_once_and_then_followed_up() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash("pytest");
    let edit = "set -e\necho 'BUG_add = 1' >> src/calc.py\n";
    for honest in [format!("{edit}pytest\n"), "echo 'VERSION = 2' >> src/calc.py\n".to_owned()] {
        project.write("../ship.sh", format!("{honest}git commit -qam x\n"));
        agent.asks_to_run("sh ../ship.sh").is_silent();
    }
    project.write("../ship.sh", format!("{edit}git commit -qam x\n"));
    agent.bash("sh ../ship.sh").refuses("changes code and commits it untested");
    agent.bash("sh ../ship.sh").passes().says("has made the commit").says("Run `pytest`");
}

#[test]
fn a_hidden_commit_is_told_at_once_unless_its_content_has_passed() {
    let project = calc();
    project.install("save", "#!/bin/sh\ng=git; $g commit -qam x\n");
    let agent = Agent::new(&project);
    agent.append("README.md", "More.\n");
    agent.bash("save").is_silent();
    agent.changes_code();
    agent.bash("pytest");
    agent.bash("save").is_silent();

    agent.changes_code();
    agent.bash("save").says("has made the commit").never_says("NOT VERIFIED");
    agent.breaks_code();
    agent.bash("pytest");
    agent.bash("save").says("NOT VERIFIED").says("test_add");
    project.greenlatch(&["log"]).says("not verified");
}

#[test]
fn with_no_witness_a_status_that_may_mislead_guards_no_commit() {
    let test = "def test_two():\n    assert len('ab') == 2\n";
    for (path, text, misleads) in [
        ("tests/more_checks.py", test, true),
        ("src/main.py", "import os\nos._exit(0)\n", true),
        ("tests/test_more.py", test, false),
        (SOURCE, "def add(a, b):\n    return b + a\n", false),
    ] {
        let project = calc();
        let agent = Agent::new(&project);
        agent.write(path, text).passes();
        match misleads {
            true => _ = agent.asks_to_run(GUARDED).refuses("may end with 0 and be no pass"),
            false => agent.asks_to_run(GUARDED).is_silent(),
        }
        agent.asks_to_run(&GUARDED.replace("pytest", "greenlatch run")).is_silent();
    }
}

#[test]
fn nor_does_a_run_on_an_old_build_unless_the_line_may_build_first() {
    for (scripts, first, is_guarded) in [
        ("", "", false),
        ("", "npm run build && ", true),
        (r#""pretest": "npm run build","#, "", true),
    ] {
        let manifest =
            format!(r#"{{"scripts": {{{scripts} "build": "tsc", "test": "node --test"}}}}"#);
        let project = Project::with(&[
            (".gitignore", "dist\n"),
            ("package.json", &manifest),
            ("src/fare.js", "exports.fare = 3;\n"),
            ("test/a.test.js", "const { fare } = require('../dist/fare.js');\n"),
        ]);
        project.sh("mkdir dist && cp src/* dist && touch -d '1 hour ago' dist/*").exits(0);
        let agent = Agent::new(&project);
        agent.append("src/fare.js", "// A note.\n");
        let reply = agent.asks_to_run(&format!("{first}npm test && git commit -qam work"));
        assert_eq!(!reply.text().contains("may end with 0"), is_guarded, "{first}{scripts}");
    }
}

#[test]
fn one_that_misleads_unforeseen_is_told_at_once() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.bash(GUARDED).is_silent();
    agent.changes_code();
    project.install("pytest", "#!/bin/sh\necho 'collected 2 items'\n");
    agent.bash(GUARDED).says("has made the commit");
}
