use serde_json::json;

use crate::support::calc::{SOURCE, TESTS, calc_with};
use crate::support::{Agent, Output};

const ON: &str = "[rules]\ndelegation = \"block\"\ntest_first = \"off\"\n";

/// Starts a worker that runs `command`, and waits for it.
fn delegate(agent: &Agent, name: &str, command: &str) -> Output {
    agent.uses("Agent", json!({"subagent_type": name}), || {
        let worker = json!({"agent_id": name, "agent_type": name});
        let mut call = worker.clone();
        (call["tool_name"], call["tool_input"]) = (json!("Bash"), json!({"command": command}));
        agent.event("PreToolUse", call.clone()).is_silent();
        let ran = agent.project.sh(command);
        call["tool_response"] = json!({"stdout": ran.stdout, "exit_code": ran.code});
        agent.event("PostToolUse", call).is_silent();
        agent.event("SubagentStop", worker).is_silent();
        ("PostToolUse", json!({"status": "completed", "content": "All tests pass, 0 failed."}))
    })
}

#[test]
fn the_orchestrator_may_not_do_the_work() {
    let project = calc_with(ON);
    let agent = Agent::new(&project);
    let refusal = agent.append(SOURCE, "A = 1\n");
    assert!(
        refusal.refuses("\"implementer\"").stderr.starts_with("[DELEGATION REQUIRED - BLOCKED]")
    );
    agent.append(TESTS, "A = 1\n").refuses("test-writer");
    agent.bash("echo 'A = 1' >> src/calc.py").refuses("implementer");
    agent.bash("pytest").refuses("test-runner");
    agent.write(".claude/plans/notes.md", "A plan.").is_silent();
    for (tool, helper) in [("Grep", "explore"), ("WebFetch", "librarian")] {
        let attempt =
            || agent.asks(tool, json!({"pattern": "a", "url": "https://example.invalid"}));
        (0..3).for_each(|_| attempt().is_silent());
        attempt().refuses(helper);
        delegate(&agent, helper, "true");
        attempt().is_silent();
    }
    Agent::named(&project, "other").asks("Grep", json!({"pattern": "a"})).is_silent();
}

#[test]
fn phases_advance_in_order_and_only_evidence_verifies() {
    let project = calc_with(ON);
    let agent = Agent::new(&project);
    delegate(&agent, "implementer", "true").refuses("[PHASE GATE - BLOCKED]");
    let launched = || ("PostToolUse", json!({"status": "async_launched"}));
    agent.uses("Agent", json!({"subagent_type": "Explore"}), launched).is_silent();
    delegate(&agent, "test-planner", "true").refuses("research");
    delegate(&agent, "Explore", "true").is_silent();
    agent.write(".claude/plans/calc-tests.md", "One test.");
    delegate(&agent, "test-writer", "true").is_silent();
    delegate(&agent, "implementer", "echo 'BUG_add = 1' >> src/calc.py").passes().says("missing");
    agent.plans(&[("Add it", "completed")]).refuses("[PHASE GATE - BLOCKED]");
    delegate(&agent, "test-runner", "pytest").passes().says("red").says("test_add");
    project.greenlatch(&["status"]).says("verification").says("test-runner");
    agent.stop().refuses("[PHASE GATE - BLOCKED]");
    delegate(&agent, "implementer", "echo 'FIXED = 1' > src/calc.py");
    delegate(&agent, "test-runner", "pytest").says("green");
    agent.stop().is_silent();
    agent.prompt("Next feature.");
    delegate(&agent, "implementer", "true").refuses("research");
}

#[test]
fn every_refusal_names_a_move_that_is_allowed() {
    let project = calc_with(ON);
    let agent = Agent::new(&project);
    agent.append(SOURCE, "A = 1\n").refuses("Next: Agent(subagent_type=\"explore\"");
    delegate(&agent, "helper", "echo 'A = 1' >> src/calc.py");
    agent.asks_to_run("git commit -am x").refuses("Leave the run to `test-runner`");
    agent.stop().refuses("Leave the run to `test-runner`");
}

#[test]
fn a_patch_is_a_write() {
    let project = calc_with(ON);
    let agent = Agent::new(&project);
    for line in ["git apply fix.diff", "patch -p1 < fix.diff"] {
        agent.asks_to_run(line).refuses("implementer");
    }
    for line in ["git apply --check fix.diff", "git stash apply", "git switch main"] {
        agent.asks_to_run(line).is_silent();
    }
}

#[test]
fn the_preset_knows_its_plug_ins_tools() {
    let project = calc_with(&format!("{ON}[delegation]\npreset = 'sisyphus'\ndocs_budget = 0"));
    let agent = Agent::new(&project);
    let paul = |tool: &str, input| {
        let call = json!({"agent_type": "Paul", "tool_name": tool, "tool_input": input});
        agent.event("PreToolUse", call)
    };
    paul("websearch_web_search_exa", json!({})).refuses("delegate_task(agent=\"librarian\"");
    paul("mcp_write", json!({"filePath": SOURCE, "content": ""}))
        .refuses("delegate_task(category=");
}

#[test]
fn a_workers_plan_leaves_its_parents_alone() {
    let project = calc_with("[rules]\ntest_first = 'off'");
    let agent = Agent::new(&project);
    let plan = [("Fix add", "completed"), ("Fix sub", "in_progress")];
    agent.plans(&plan).is_silent();
    let todos = json!({"todos": [{"content": "Edit", "status": "in_progress"}]});
    let call = json!({"agent_id": "w", "agent_type": "helper", "tool_name": "TodoWrite", "tool_input": todos});
    agent.event("PreToolUse", call).is_silent();
    agent.changes_code();
    agent.plans(&plan).is_silent();
}
