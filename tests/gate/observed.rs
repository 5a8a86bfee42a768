use serde_json::json;

use crate::support::calc::{SOURCE, calc};
use crate::support::{Agent, Project};

#[test]
fn a_run_counts_through_a_pipe_that_keeps_its_end() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash("pytest 2>&1 | tail -5").is_silent();
    project.is("green");
    agent.breaks_code();
    agent.bash("pytest || true").is_silent();
    project.is("red");
}

#[test]
fn a_run_that_proves_nothing_is_told_so_at_once() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    for line in [
        "git stash -q; pytest; git stash pop -q",
        "pytest && echo 'MORE = 1' >> src/calc.py",
        "pytest > /dev/null",
        "pytest | head -3",
    ] {
        agent.bash(line).passes().says("does not count").says("`pytest`");
        assert_ne!(project.check()["verdict"], "green", "{line}");
    }
    agent.bash("echo '===== 2 passed in 0.01s ====='").is_silent();
    agent.stop().refuses("pytest");
}

#[test]
fn another_commands_head_or_failure_is_not_the_runners() {
    let project = calc();
    let agent = Agent::new(&project);
    for line in ["pytest; ls 'src' | head -1", "pytest && ls missing", "(ls; ls) | head -1; pytest"]
    {
        agent.changes_code();
        agent.bash(line).is_silent();
        project.is("green");
    }
    project.write("greenlatch.toml", "[[suite]]\ncommand = 'cargo test'\n");
    let lints = "echo 'error: unneeded `return`'; echo 'error: could not compile `a` (lib) due to 1 previous error'";
    project.install("cargo", &format!("#!/bin/sh\n{lints}\nexit 101\n"));
    let agent = Agent::new(&project);
    agent.bash("cargo clippy -- -D warnings && cargo test").says("may be another command's");
    assert_ne!(project.check()["verdict"], "red");
    agent.bash("cargo test");
    project.is("red");
}

#[test]
fn after_a_time_out_the_agent_is_sent_to_the_background() {
    let project = calc();
    let timed_out =
        || ("PostToolUse", json!({"stdout": "collected 2 items", "timedOutAfterMs": 1}));
    let told = Agent::new(&project).uses("Bash", json!({"command": "pytest"}), timed_out);
    told.passes().says("`greenlatch run` in the background");
    project.greenlatch(&["check"]).exits(1);
}

#[test]
fn an_edit_while_the_tests_run_makes_them_stale() {
    let project = calc();
    let told = Agent::new(&project).uses("Bash", json!({"command": "pytest"}), || {
        let passed = project.sh("pytest").stdout;
        project.write(SOURCE, "BUG_add = 1\n");
        ("PostToolUse", json!({"stdout": passed}))
    });
    told.says("src/calc.py changed while it ran");
    project.is("stale");
}

#[test]
fn a_result_whose_start_was_not_seen_adds_no_pass() {
    let project = calc();
    let (input, response) =
        (json!({"command": "pytest"}), json!({"stdout": project.sh("pytest").stdout}));
    let fields = json!({"tool_name": "Bash", "tool_input": input, "tool_response": response});
    Agent::new(&project).event("PostToolUse", fields).says("its start was not seen");
    project.is("missing");
}

#[test]
fn a_line_is_read_from_the_folder_in_which_it_began() {
    let project = calc();
    let agent = Agent::new(&project);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "cd .. && pytest"}, "tool_use_id": "a"});
    let with = |key: &str, value| {
        let mut fields = call.clone();
        fields[key] = value;
        fields
    };
    agent.event("PreToolUse", with("cwd", json!(project.path("src")))).is_silent();
    agent.event(
        "PostToolUse",
        with("tool_response", json!({"stdout": project.sh("pytest").stdout})),
    );
    project.is("green");
}

#[test]
fn a_run_through_greenlatch_is_recorded_once() {
    let project = calc();
    Agent::new(&project).bash("greenlatch run -- pytest").is_silent();
    assert_eq!(project.greenlatch(&["log"]).stdout.matches("2 passed").count(), 1);
}

#[test]
fn a_run_that_is_heard_of_twice_is_not_disowned() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.bash("pytest").is_silent();
    let (input, response) =
        (json!({"command": "pytest"}), json!({"stdout": project.sh("pytest").stdout}));
    let again = json!({"tool_name": "Bash", "tool_input": input, "tool_response": response});
    agent.event("PostToolUse", again.clone()).is_silent();
    agent.changes_code();
    agent.event("PostToolUse", again).says("does not count");
}

#[test]
fn output_that_makes_a_run_stale_is_named_with_the_remedy() {
    let project = calc();
    project.greenlatch(&["run"]).exits(0);
    project.write("server.log", "up\n");
    project.greenlatch(&["check"]).exits(1).says("server.log").says(".gitignore");
    project.write(".gitignore", "*.log\n");
    project.greenlatch(&["run"]).exits(0);
    project.write("server.log", "down\n");
    project.is("green");
}

#[test]
fn the_briefing_does_not_name_a_command_whose_output_cannot_count() {
    let project = Project::with(&[("greenlatch.toml", "[[suite]]\ncommand = \"pytest -qq\"\n")]);
    let briefing = Agent::unseen(&project, "a").event("SessionStart", json!({}));
    briefing.says("Test command: `greenlatch run`").never_says("pytest");
}

const GO_TEST: &str = "package a\nimport \"testing\"\n\
    func TestAdds(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n";
const GO_OK: &str = "ok  \ta\t0.01s\n?   \ta/cmd\t[no test files]\n";

/// A Go module in which three subtests have passed, and then one of them has failed.
fn go_module_after_a_failure() -> Project {
    let project = Project::with(&[("go.mod", "module a\n"), ("a_test.go", GO_TEST)]);
    project.install("go", "#!/bin/sh\ncat ../output; ! grep -q FAIL ../output\n");
    for (word, package, verdict) in [("PASS", "ok  ", "green"), ("FAIL", "FAIL", "red")] {
        project.write("a.go", format!("package a\nconst State = \"{verdict}\"\n"));
        let results =
            [("/one", "PASS"), ("/two", "PASS"), ("/big", word), ("", word)].map(|(case, word)| {
                format!("=== RUN   TestAdds{case}\n--- {word}: TestAdds{case} (0.00s)\n")
            });
        project.write("../output", format!("{}{package}\ta\t0.01s\n", results.concat()));
        Agent::new(&project).bash("go test -v ./...");
        project.is(verdict);
    }
    project.write("../output", GO_OK);
    project
}

#[test]
fn plain_go_test_closes_failures_and_is_not_called_fewer_tests() {
    let project = go_module_after_a_failure();
    project.write("a_test.go", GO_TEST.replace("Add(2, 3)", "Add(3, 2)"));
    let agent = Agent::new(&project);
    agent.bash("go test ./... || true");
    project.is("incomplete");
    project.sh("go test ./... | greenlatch report -");
    project.is("incomplete");
    agent.bash("go test ./...").is_silent();
    project.greenlatch(&["check"]).exits(0).says("1 package passed").never_says("fewer");
}

#[test]
fn plain_go_test_hides_no_skip_of_a_failing_test() {
    let project = go_module_after_a_failure();
    let agent = Agent::new(&project);
    for (test, verdict) in [
        (GO_TEST.replace("\tif", "\tt.Skip()\n\tif"), "weakened"),
        (GO_TEST.replace("Add(2, 3)", "Add(3, 2)"), "green"),
    ] {
        project.write("a_test.go", &test);
        agent.bash("go test ./...");
        project.is(verdict);
    }
}
