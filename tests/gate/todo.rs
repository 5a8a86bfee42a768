use serde_json::json;

use crate::support::Agent;
use crate::support::calc::calc;

#[test]
fn an_item_needs_a_fresh_pass_and_the_last_one_a_full_pass() {
    let project = calc();
    let agent = Agent::new(&project);
    let plan = |first, second| agent.plans(&[("Add a limit", first), ("Use the limit", second)]);
    plan("in_progress", "pending").is_silent();
    agent.changes_code();
    plan("completed", "pending").exits(2).says("(todo)").says("`pytest`");
    agent.bash("pytest -k add");
    plan("completed", "pending").is_silent();
    agent.changes_code();
    plan("completed", "in_progress").is_silent();
    agent.bash("pytest -k add");
    plan("completed", "completed").refuses("partial");
    agent.bash("pytest");
    plan("completed", "completed").is_silent();
}

#[test]
fn research_may_be_completed_on_unverified_code() {
    let project = calc();
    let agent = Agent::new(&project);
    agent.changes_code();
    agent.plans(&[("Research the limits", "completed")]).is_silent();
}

#[test]
fn tasks_are_known_by_their_ids() {
    let project = calc();
    let agent = Agent::new(&project);
    for (id, subject) in [("1", "Read the parser"), ("2", "Fix the parser")] {
        let created = || ("PostToolUse", json!({"task": {"id": id}}));
        agent.uses("TaskCreate", json!({"subject": subject}), created).is_silent();
    }
    agent.changes_code();
    agent.asks("TaskUpdate", json!({"taskId": "1", "status": "completed"})).is_silent();
    agent.asks("TaskUpdate", json!({"taskId": "2", "status": "completed"})).refuses("(todo)");
    agent
        .event("TaskCompleted", json!({"task_id": "2", "task_subject": "Fix the parser"}))
        .refuses("(todo)");
}

#[test]
fn a_workers_list_does_not_make_its_parents_items_new() {
    let project = calc();
    let agent = Agent::new(&project);
    let plan = [("Implement add", "completed"), ("Implement sub", "pending")];
    agent.plans(&plan).is_silent();
    let todos = json!({"todos": [{"content": "Implement its own", "status": "pending"}]});
    agent
        .event(
            "PreToolUse",
            json!({"agent_id": "a", "tool_name": "TodoWrite", "tool_input": todos}),
        )
        .is_silent();
    agent.changes_code();
    agent.plans(&plan).is_silent();
}
