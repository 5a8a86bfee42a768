use greenlatch_model::command::{CommandOutput, Ending};
use greenlatch_model::event::{EventKind, ToolResult};
use serde_json::{Value, json};

use crate::{event, payload};

fn output(host: &str, payload: &Value) -> CommandOutput {
    match event(host, payload).kind {
        EventKind::AfterTool(_, ToolResult::Output(output)) => output,
        other => panic!("{other:?}"),
    }
}

#[test]
fn endings_are_told_as_they_were() {
    use Ending::{Background, Exit, TimedOut, Unknown};
    let cases = [
        ("claude-code", "PostToolUse.Bash", Exit(0), "2 passed\nwarning"),
        ("claude-code", "PostToolUse.Bash.exit-1-as-success", Exit(1), "1 failed"),
        ("claude-code", "PostToolUse.Bash.background", Background, ""),
        ("claude-code", "PostToolUse.Bash.timeout", TimedOut, "started"),
        ("claude-code", "PostToolUse.Monitor", Background, ""),
        ("claude-code", "PostToolUseFailure.Bash", Exit(1), "1 failed\nwarning"),
        ("claude-code", "PostToolUseFailure.Bash.timeout", TimedOut, "Command timed out"),
        ("codex", "post-bash-ok", Unknown, "out\nerr\n"),
        ("gemini", "after-shell-ok", Exit(0), "out\nerr"),
        ("gemini", "after-shell-failed", Exit(3), "out\nerr"),
        ("gemini", "after-shell-background", Background, "Command moved"),
        ("copilot", "post-bash-ok", Exit(0), "out\nerr"),
        ("copilot", "pascal-post-bash-failed", Exit(3), "out\nerr"),
        ("copilot", "post-bash-async", Background, "<command started"),
        ("opencode", "after-bash-ok", Exit(0), "out\nerr\n"),
        ("opencode", "after-bash-failed", Exit(3), "out\nerr\n"),
        ("opencode", "after-bash-timeout", TimedOut, "(no output)"),
    ];
    for (host, name, ending, start) in cases {
        let output = output(host, &payload(host, name));
        assert_eq!(output.ending, ending, "{name}");
        assert!(output.text.starts_with(start), "{name}: {output:?}");
    }
}

#[test]
fn long_output_is_marked_as_cut() {
    let claude = |name| output("claude-code", &payload("claude-code", name));
    assert!(!claude("PostToolUse.Bash").cut);
    let saved = claude("PostToolUse.Bash.long-output");
    assert!(saved.cut && saved.saved_to.unwrap().ends_with("b9behkk1h.txt"));
    let lost = claude("PostToolUseFailure.Bash.long-output");
    assert!(lost.cut && lost.saved_to.is_none());

    let mut long = payload("copilot", "post-bash-ok");
    long["toolResult"]["textResultForLlm"] = json!(
        "Output too large to read at once (282.1 KB). Saved to: /tmp/all.txt\nPreview:\n1\n\n\
         <shellId: 0 completed with exit code 1>"
    );
    let CommandOutput { saved_to, cut, ending, .. } = output("copilot", &long);
    assert_eq!((saved_to, cut, ending), (Some("/tmp/all.txt".into()), true, Ending::Exit(1)));
}

#[test]
fn gemini_without_an_exit_code_is_not_always_a_success() {
    let cases = [
        ("Output: 3 passed\nSignal: 9\nProcess Group PGID: 1", Ending::Interrupted),
        (
            "Output: Exit Code: 0\nExit Code: 2\nBackground PIDs: 4\nProcess Group PGID: 1",
            Ending::Exit(2),
        ),
        ("Command was cancelled by user before it could complete.", Ending::Interrupted),
        ("Command was automatically cancelled because it exceeded", Ending::TimedOut),
        ("A summary: 3 passed", Ending::Unknown),
    ];
    for (content, ending) in cases {
        let mut after = payload("gemini", "after-shell-ok");
        after["tool_response"]["llmContent"] = json!(content);
        assert_eq!(output("gemini", &after).ending, ending, "{content}");
    }
}

#[test]
fn codex_keeps_the_status_and_the_folder_in_its_transcript() {
    let mut line = payload("codex", "transcript-line-bash-failed");
    line["payload"]["item"]["cwd"] = json!("file:///home/dev/my%20project/api");
    let transcript = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&transcript, format!("{line}\n{{\"call_5\": \"cut off")).unwrap();
    let after = |name| {
        let mut after = payload("codex", name);
        after["transcript_path"] = json!(transcript.path());
        after
    };
    assert_eq!(output("codex", &after("post-bash-failed")).ending, Ending::Exit(3));
    assert_eq!(output("codex", &after("post-bash-ok")).ending, Ending::Unknown);
    let read = format!("{:?}", event("codex", &after("post-bash-failed")));
    assert!(read.contains(r#"dir: Some("/home/dev/my project/api")"#), "{read}");
}
