//! What a parent hears when a subagent ends.

use serde_json::{Value, json};

use crate::support::calc::{SOURCE, calc};
use crate::support::{Agent, Output};

const REMARK: &str = "a subagent has ended, and the changes are not verified";

fn as_worker(mut fields: Value) -> Value {
    (fields["agent_id"], fields["agent_type"]) = ("a1".into(), "helper".into());
    fields
}

fn worker_writes(agent: &Agent, path: &str) {
    let input = json!({"file_path": agent.project.path(path), "content": "LIMIT = 1\n"});
    agent.event("PreToolUse", as_worker(json!({"tool_name": "Write", "tool_input": input})));
    agent.project.write(path, "LIMIT = 1\n");
}

fn delegates(agent: &Agent, work: impl FnOnce()) -> Output {
    agent.uses("Agent", json!({"subagent_type": "helper"}), || {
        work();
        agent.event("SubagentStop", as_worker(json!({}))).is_silent();
        ("PostToolUse", json!({"status": "completed"}))
    })
}

#[test]
fn untested_changes_are_remarked_once_in_whichever_checkout() {
    for (path, command) in [(SOURCE, "`pytest`"), ("../tree/src/calc.py", "tree && pytest`")] {
        let project = calc();
        project.sh("git worktree add -q ../tree").exits(0);
        let agent = Agent::new(&project);
        delegates(&agent, || worker_writes(&agent, path)).passes().says(REMARK).says(command);
        agent.bash("ls").is_silent();
    }
}

#[test]
fn tested_changes_and_the_parents_own_are_not() {
    let project = calc();
    let agent = Agent::new(&project);
    let works_and_tests = || {
        worker_writes(&agent, SOURCE);
        project.greenlatch(&["run"]).exits(0);
    };
    delegates(&agent, works_and_tests).is_silent();
    agent.changes_code();
    let searches = as_worker(json!({"tool_name": "Bash", "tool_input": {"command": "rg add"}}));
    delegates(&agent, || agent.event("PreToolUse", searches).is_silent()).is_silent();
}

#[test]
fn a_worker_in_the_background_is_remarked_with_the_news_of_its_end() {
    let project = calc();
    let agent = Agent::new(&project);
    worker_writes(&agent, SOURCE);
    agent.event("SubagentStop", as_worker(json!({}))).is_silent();
    agent.prompt("<task-notification>\n<status>completed</status>").passes().says(REMARK);
}

#[test]
fn a_host_that_names_no_worker_tells_the_parent_too() {
    let project = calc();
    let send = |event: &str, tool: &str, input: Value| {
        let payload = json!({"hook_event_name": event, "session_id": "one", "tool_name": tool, "tool_input": input});
        project.pipe(&["hook", "--host", "gemini"], payload.to_string())
    };
    let (call, write) =
        (json!({"agent_name": "helper"}), json!({"file_path": SOURCE, "content": "A = 1\n"}));
    send("BeforeTool", "invoke_agent", call.clone()).is_silent();
    send("BeforeTool", "write_file", write).is_silent();
    project.write(SOURCE, "A = 1\n");
    send("AfterTool", "invoke_agent", call).says(REMARK);
}
