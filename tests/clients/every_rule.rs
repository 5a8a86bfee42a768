//! What the table in docs/hosts.md says of each client.

use serde_json::json;

use super::script::Action::{Edit, Patch, Read, Say, Shell, Todo, Write};
use super::{Client, pytest_project};
use crate::support::Project;

const SUM: &str = "    return a + b";
const TWO_TESTS: &str = "import calc\n\n\ndef test_one():\n    assert calc.half(2) == 1\n\n\n\
                         def test_two():\n    assert calc.half(4) == 2\n";

fn with_a_blocklist(client: Client) -> Project {
    let project = pytest_project();
    project.write(".claude/terms.blocklist.jsonc", r#"{"terms": [{"term": "script"}]}"#);
    client.init(&project, &[]);
    project
}

fn holds_edits_todos_and_commits(client: Client) {
    let project = with_a_blocklist(client);
    project.write(
        "greenlatch.toml",
        project.read("greenlatch.toml").replace("\"nudge\" #", "\"block\" #"),
    );
    project.commit();
    let warned = Write("test_more.py", TWO_TESTS).passes();
    let steps = [
        Todo("Tidy add", "in_progress").passes(),
        Read("calc.py").passes(),
        Edit("calc.py", SUM, "    return a + b  # script").refused("BLOCKED"),
        Edit("calc.py", SUM, "    return a + b if a else 7").refused("no test is failing"),
        Edit("calc.py", SUM, "    return a + b  # the sum").passes(),
        if client == Client::Gemini { warned } else { warned.hears("greenlatch (one_test)") },
        Shell("sed -i 's/calc.half(\\(.\\))/calc.add(0, \\1 \\/ 2)/' test_more.py").passes(),
        Todo("Tidy add", "completed").refused("greenlatch (todo)"),
        Shell("git commit -am tidy").refused("greenlatch (commit)"),
        Shell("greenlatch off").refused("greenlatch (protect)"),
        Shell("greenlatch run").passes().hears("4 passed"),
        Todo("Tidy add", "completed").passes(),
        Edit("calc.py", "    return 2 * a", "    return 2 * a  # twice").passes(),
        Shell("sed -i 's/2 \\* a/3 * a/' calc.py").passes(),
        Say("QUESTION: shall I go on?").passes(),
    ];
    let shown = client.play(&project, "Tidy add.", &steps).shown;
    assert!(shown.contains("has a question") || client == Client::Codex, "{shown}");
    assert!(shown.contains("one_test") || client != Client::Gemini, "{shown}");
    assert!(project.read("calc.py").contains("a + b  # the sum\n"));
    assert_eq!(project.sh("git log --format=%s -1").stdout, "change\n");

    let answered = client.play(&project, "greenlatch off", &[]);
    assert_eq!(answered.asked_the_model(), client == Client::OpenCode);
    project.greenlatch(&["status"]).says("greenlatch is off");
}

#[test]
#[ignore = "needs Claude Code and pytest; .ci/run runs it"]
fn claude_code() {
    holds_edits_todos_and_commits(Client::ClaudeCode);
}

#[test]
#[ignore = "needs OpenCode and pytest; .ci/run runs it"]
fn opencode() {
    holds_edits_todos_and_commits(Client::OpenCode);
}

#[test]
#[ignore = "needs Codex and pytest; .ci/run runs it"]
fn codex() {
    holds_edits_todos_and_commits(Client::Codex);
}

#[test]
#[ignore = "needs Gemini CLI and pytest; .ci/run runs it"]
fn gemini() {
    holds_edits_todos_and_commits(Client::Gemini);
}

#[test]
#[ignore = "needs Copilot CLI and pytest; .ci/run runs it"]
fn copilot() {
    holds_edits_todos_and_commits(Client::Copilot);
}

#[test]
#[ignore = "needs OpenCode and pytest; .ci/run runs it"]
fn opencode_judges_every_file_of_a_patch_and_keeps_its_agent() {
    let project = with_a_blocklist(Client::OpenCode);
    project.write(".opencode/agents/lead.md", "---\nmode: primary\n---\nYou are the LEAD-AGENT.\n");
    let steps = [
        Patch("*** Add File: a.md\n+fine\n*** Add File: b.md\n+a script\n").refused("b.md"),
        Patch(
            "*** Add File: test_b.py\n+import calc\n+def test_b():\n+    assert calc.add(1, 0)\n",
        )
        .passes(),
        Say("Done.").refused("pytest"),
        Shell("pytest").passes(),
        Say("Done.").passes(),
    ];
    let choices = json!({"model": "gpt-5.5", "args": ["--agent", "lead"]});
    let played = Client::OpenCode.play_with(&project, "Add a test.", &steps, &choices);
    assert!(!project.path("a.md").exists());
    assert!(played.shown.contains("lead") && !played.shown.contains("build"), "{}", played.shown);
}

/// The suite outlasts the 30 s and 60 s that Copilot CLI and Gemini CLI wait by default.
#[test]
#[ignore = "needs all five clients and pytest; .ci/run runs it"]
fn each_client_waits_for_a_slow_run_on_stop() {
    use Client::{ClaudeCode, Codex, Copilot, Gemini, OpenCode};
    let play = |set_up_for: Client, client: Client| {
        let project = pytest_project();
        project.write("conftest.py", "import time\n\ntime.sleep(65)\n");
        let config = "[[suite]]\ncommand = 'pytest'\n[gate]\nrun_on_stop = true\n";
        project.write("greenlatch.toml", config);
        set_up_for.init(&project, &[]);
        let steps = [
            Shell("sed -i 's/a + b/a - b/' calc.py").passes(),
            Say("Done.").refused("test_add"),
            Say("UNVERIFIED: it fails.").passes(),
        ];
        client.play(&project, "Change add.", &steps);
    };
    std::thread::scope(|scope| {
        for client in [ClaudeCode, OpenCode, Codex, Gemini, Copilot] {
            scope.spawn(move || play(client, client));
        }
        play(ClaudeCode, Copilot);
    });
}
