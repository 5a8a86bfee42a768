//! A commit that follows a run with `&&` is made only if that run is a pass.

use crate::support::calc::{TESTS, calc};
use crate::support::{Agent, Project};

const LINE: &str = "pytest -v && git add -A && git commit -qm work";

fn has_committed(project: &Project) -> bool {
    project.sh("git log -1 --format=%s").stdout.trim() == "work"
}

#[test]
fn a_run_that_ends_early_with_0_guards_no_commit() {
    let project = calc();
    let agent = Agent::witnessed(&project, "bash");
    agent.bash("pytest");
    agent.changes_code();
    project.install("pytest", "#!/bin/sh\necho 'collected 2 items'\n");
    agent.bash(&format!("{{ {LINE}; }} 2> ~/said"));
    assert!(!has_committed(&project));
    assert!(project.read("../home/said").contains("this run is no pass"));

    agent.bash("pytest; echo $? > ~/status");
    assert_eq!(project.read("../home/status"), "0\n");
}

#[test]
#[ignore = "needs pytest; .ci/run runs it"]
fn nor_does_one_that_passes_a_new_test_over() {
    let files = [("tests/check_more.py", false), ("tests/test_more.py", true)];
    let runners = ["pytest", "greenlatch run", "greenlatch run -- pytest"];
    for (runner, (file, is_found)) in
        runners.into_iter().flat_map(|it| files.map(|file| (it, file)))
    {
        let project = Project::with(&[
            (".gitignore", "__pycache__\n"),
            ("greenlatch.toml", "[[suite]]\ncommand = 'pytest'\n[rules]\ntest_first = 'off'\n"),
            (TESTS, "def test_one():\n    assert len('a') == 1\n"),
        ]);
        let agent = Agent::witnessed(&project, "bash");
        agent.write(file, "def test_two():\n    assert len('ab') == 2\n").passes();
        agent.bash(&LINE.replace("pytest -v", runner)).passes();
        assert_eq!(has_committed(&project), is_found, "{runner}");
    }
}
