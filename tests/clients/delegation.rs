//! An orchestrator's whole cycle, from research to a verified stop.

use serde_json::json;

use super::script::Action::{Call, Delegate, Fetch, Say, Search, Shell, Todo, Write};
use super::script::{Action, Step};
use super::{Client, pytest_project};

const DELEGATE: &str = "[DELEGATION REQUIRED - BLOCKED]";
const PHASE: &str = "[PHASE GATE - BLOCKED]";
const TEST: &str = "import half\n\n\ndef test_half():\n    assert half.half(8) == 4\n";
const WRONG: &str = "def half(a):\n    return a // 3\n";
const RIGHT: &str = "def half(a):\n    return a // 2\n";

/// A worker is refused nothing, and closes with `report`.
fn worker(
    name: &'static str,
    work: impl IntoIterator<Item = Action>,
    report: &'static str,
) -> Step {
    Delegate(name, work.into_iter().chain([Say(report)]).map(Action::passes).collect()).passes()
}

fn cycle(client: Client) {
    let project = pytest_project();
    client.init(&project, &["--delegation"]);
    let steps = [
        Todo("Add half", "in_progress").passes(),
        Write("test_half.py", TEST).refused(DELEGATE).hears("test-writer"),
        Write("half.py", RIGHT).refused(DELEGATE).hears("subagent_type=\"implementer\""),
        Shell("pytest").refused(DELEGATE).hears("test-runner"),
        Search.passes(),
        Search.passes(),
        Search.passes(),
        Search.refused(DELEGATE).hears("explore"),
        Fetch.passes(),
        Fetch.passes(),
        Fetch.passes(),
        Fetch.refused(DELEGATE).hears("librarian"),
        Delegate("implementer", Vec::new()).refused(PHASE),
        worker("explore", [Search, Search, Search, Search], "It belongs beside calc.py."),
        Search.passes(),
        worker("librarian", [Fetch, Fetch, Fetch, Fetch], "Use floor division."),
        worker("test-planner", [], "half(8) is 4."),
        worker("test-writer", [Write("test_half.py", TEST), Shell("pytest")], "It fails."),
        Todo("Add half", "completed").refused(PHASE),
        worker("implementer", [Write("half.py", WRONG)], "Written."),
        worker("test-runner", [Shell("pytest")], "All tests pass, 0 failed.").hears("test_half"),
        Say("Done.").refused(PHASE),
        worker("implementer", [Write("half.py", RIGHT)], "Mended."),
        worker("test-runner", [Shell("greenlatch run")], "Passed.").hears("green"),
        Todo("Add half", "completed").passes(),
        Say("Done.").passes(),
    ];
    let transcript = client.play(&project, "Add half().", &steps);
    assert!(transcript.opening().contains("test-planner"), "{}", transcript.opening());
    assert!(!transcript.shown.contains("NOT VERIFIED"), "{}", transcript.shown);
    project.is("green");
}

#[test]
#[ignore = "needs Claude Code and pytest; .ci/run runs it"]
fn claude_code() {
    cycle(Client::ClaudeCode);
}

#[test]
#[ignore = "needs OpenCode and pytest; .ci/run runs it"]
fn opencode() {
    cycle(Client::OpenCode);
}

/// The last two phases, with the agents that `init` defines.
fn short_cycle(client: Client) {
    let project = pytest_project();
    let config =
        "[rules]\ntest_first = 'off'\n[delegation]\nphases = ['implementation', 'verification']\n";
    project.write("greenlatch.toml", config);
    client.init(&project, &["--delegation"]);
    let waits = || {
        (client == Client::Codex)
            .then(|| Call("wait_agent", json!({"timeout_ms": 120_000})).passes())
    };
    let steps = [
        Some(Write("half.py", WRONG).refused(DELEGATE).hears("implementer")),
        Some(worker("implementer", [Write("half.py", RIGHT)], "Written.")),
        waits(),
        Some(Say("Done.").refused(PHASE)),
        Some(worker("test-runner", [Shell("pytest")], "Passed.")),
        waits(),
        Some(Say("Done.").passes()),
    ];
    let steps: Vec<_> = steps.into_iter().flatten().collect();
    let shown = client.play(&project, "Add half().", &steps).shown;
    assert!(!shown.contains("NOT VERIFIED"), "{shown}");
    assert_eq!(project.read("half.py"), RIGHT);
    project.is("green");
}

#[test]
#[ignore = "needs Codex and pytest; .ci/run runs it"]
fn codex() {
    short_cycle(Client::Codex);
}

#[test]
#[ignore = "needs Copilot CLI and pytest; .ci/run runs it"]
fn copilot() {
    short_cycle(Client::Copilot);
}

#[test]
#[ignore = "needs Gemini CLI and pytest; .ci/run runs it"]
fn gemini_cannot_tell_a_worker_and_only_warns() {
    let project = pytest_project();
    Client::Gemini.init(&project, &["--delegation"]);
    let steps = [Write("test_half.py", TEST).passes(), Say("QUESTION: more?").passes()];
    let shown = Client::Gemini.play(&project, "Add a test.", &steps).shown;
    assert!(shown.contains("[DELEGATION REQUIRED]"), "{shown}");
}

#[test]
#[ignore = "needs OpenCode and pytest; .ci/run runs it"]
fn opencode_with_the_sisyphus_preset() {
    let project = pytest_project();
    let config = "[rules]\ntest_first = 'off'\n[delegation]\npreset = 'sisyphus'\n\
                  phases = ['implementation', 'verification']\n";
    project.write("greenlatch.toml", config);
    for (name, mode) in
        [("Sisyphus", "primary"), ("Sisyphus-Junior", "subagent"), ("Joshua", "subagent")]
    {
        project.write(
            &format!(".opencode/agents/{name}.md"),
            format!("---\nmode: {mode}\n---\nWork.\n"),
        );
    }
    Client::OpenCode.init(&project, &["--delegation"]);
    let steps = [
        Write("half.py", WRONG).refused(DELEGATE).hears("Sisyphus-Junior"),
        worker("Sisyphus-Junior", [Write("half.py", RIGHT)], "Written."),
        Say("Done.").refused(PHASE).hears("Joshua"),
        Shell("pytest").refused(DELEGATE),
        worker("Joshua", [Shell("pytest")], "Passed.").hears("green"),
        Say("Done.").passes(),
    ];
    let choices = json!({"args": ["--agent", "Sisyphus"]});
    let shown = Client::OpenCode.play_with(&project, "Add half().", &steps, &choices).shown;
    assert!(!shown.contains("NOT VERIFIED"), "{shown}");
}
