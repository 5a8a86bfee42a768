use greenlatch_hosts::{Reply, named};
use greenlatch_model::event::{Decision, EventKind};
use serde_json::{Value, json};

use crate::{event, payload};

fn reply(host: &str, name: &str, [refusal, context, notice]: [&str; 3]) -> Reply {
    let some = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let decision =
        Decision { refusal: some(refusal), context: some(context), notice: some(notice) };
    let payload = payload(host, name);
    named(host).unwrap().reply(&payload, &event(host, &payload), &decision)
}

fn answer(host: &str, name: &str, parts: [&str; 3]) -> Value {
    let reply = reply(host, name, parts);
    assert_eq!(reply.exit_code, 0);
    serde_json::from_str(&reply.stdout).unwrap()
}

#[test]
fn a_tool_is_refused_in_each_hosts_way() {
    let no = ["no", "", ""];
    let expected = Reply { stdout: String::new(), stderr: "no\n".to_owned(), exit_code: 2 };
    assert_eq!(reply("claude-code", "PreToolUse.Write", no), expected);
    assert_eq!(reply("claude-code", "TaskCompleted", no), expected);
    let block = json!({"decision": "block", "reason": "no"});
    assert_eq!(answer("codex", "pre-bash-ok", no), block);
    assert_eq!(answer("gemini", "before-shell-ok", no), block);
    let deny = json!({"permissionDecision": "deny", "permissionDecisionReason": "no"});
    assert_eq!(answer("copilot", "pre-bash-ok", no), deny);
    assert_eq!(
        answer("opencode", "before-write", ["no", "tip", ""]),
        json!({"refusal": "no\n\ntip"})
    );
}

#[test]
fn a_warning_grants_nothing() {
    let context = json!({"hookEventName": "PreToolUse", "additionalContext": "tip"});
    let expected = json!({"systemMessage": "note", "hookSpecificOutput": context});
    assert_eq!(answer("claude-code", "PreToolUse.Write", ["", "tip", "note"]), expected);
    assert_eq!(
        answer("gemini", "before-replace", ["", "tip", ""]),
        json!({"systemMessage": "tip"})
    );
}

#[test]
fn nothing_but_a_refusal_resumes_a_stopped_agent() {
    for name in ["Stop", "SubagentStop"] {
        assert_eq!(
            answer("claude-code", name, ["", "tip", "note"]),
            json!({"systemMessage": "note"})
        );
    }
    let block = json!({"decision": "block", "reason": "no"});
    assert_eq!(answer("claude-code", "Stop", ["no", "", ""]), block);
    let notice = reply("copilot", "pascal-stop", ["", "", "note"]);
    assert_eq!(notice, Reply { stdout: String::new(), stderr: "note\n".to_owned(), exit_code: 2 });
}

#[test]
fn a_refusal_that_comes_back_as_a_prompt_is_not_a_persons() {
    let no = ["Run the tests.", "", ""];
    let gemini = answer("gemini", "after-agent", no);
    let copilot = answer("copilot", "pascal-stop", no);
    let opencode = answer("opencode", "step-finish-stop", no);
    let echoes = [
        ("gemini", json!({"hook_event_name": "BeforeAgent", "prompt": gemini["reason"]})),
        ("copilot", json!({"hook_event_name": "UserPromptSubmit", "prompt": copilot["reason"]})),
        (
            "opencode",
            json!({"hook": "chat.message", "output": {"parts": [{"text": opencode["refusal"]}]}}),
        ),
    ];
    for (host, echo) in echoes {
        let kind = event(host, &echo).kind;
        assert!(matches!(kind, EventKind::Prompt { from_person: false, .. }), "{host}: {kind:?}");
    }
}
