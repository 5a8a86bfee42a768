use greenlatch_hosts::edit::{change, view};
use greenlatch_model::event::{EditOperation, EventKind, Tool};
use serde_json::{Value, json};

use crate::event;

/// The content after a tool's call, by way of the host's adapter.
fn after(host: &str, tool: &str, input: Value, path: &str, before: Option<&str>) -> Option<String> {
    let kind = event(host, &json!({"tool_name": tool, "tool_input": input})).kind;
    let EventKind::BeforeTool(call) = kind else { panic!("{kind:?}") };
    let Tool::Edit(edits) = call.tool else { panic!("{call:?}") };
    change(path.to_owned(), before.map(str::to_owned), &edits[0].operation)?.after
}

fn edit(before: Option<&str>, old: &str, new: &str, all: bool) -> Option<String> {
    let input = json!({"file_path": "a", "old_string": old, "new_string": new, "replace_all": all});
    after("claude-code", "Edit", input, "a", before)
}

fn patch(before: &str, hunks: &str) -> Option<String> {
    let text = format!("*** Begin Patch\n*** Update File: a\n{hunks}\n*** End Patch\n");
    after("codex", "apply_patch", json!({"command": text}), "a", Some(before))
}

#[test]
fn replacements() {
    let cases = [
        ("a b a", "b", "c", false, Some("a c a")),
        ("a b a", "a", "c", true, Some("c b c")),
        ("a b a", "a", "c", false, None),
        ("a b a", "z", "c", false, None),
        ("a", "", "c", false, None),
        ("a\r\nb\r\nc\r\n", "a\nb", "x\ny", false, Some("x\r\ny\r\nc\r\n")),
        ("a\r\nb\r\n", "\nb", "\nc", false, Some("a\r\nc\r\n")),
        ("é = “hi” + ‘x’", "\"hi\" + 'x'", "1", false, Some("é = 1")),
        ("if a:\n\tb()\n\tc()\nd", "  b()\n  c()", "\te()", false, Some("if a:\n\te()\nd")),
    ];
    for (before, old, new, all, expected) in cases {
        assert_eq!(edit(Some(before), old, new, all).as_deref(), expected, "{before:?} {old:?}");
    }
    assert_eq!(edit(None, "", "new", false).as_deref(), Some("new"));
    assert_eq!(edit(None, "old", "new", false), None);
}

#[test]
fn several_edits_apply_in_order_or_not_at_all() {
    let multi = |second| {
        let edits = [("a", "b"), (second, "c")];
        let edits = edits.map(|(old, new)| json!({"old_string": old, "new_string": new}));
        after("claude-code", "MultiEdit", json!({"file_path": "a", "edits": edits}), "a", Some("a"))
    };
    assert_eq!((multi("b").as_deref(), multi("a")), (Some("c"), None));
}

#[test]
fn hunks() {
    let twice = "def a():\n    return 1\ndef b():\n    return 1\n";
    let second = "def a():\n    return 1\ndef b():\n    return 2\n";
    let cases = [
        (twice, "@@ def b():\n-    return 1\n+    return 2", Some(second)),
        (twice, "@@\n-    return 1\n+    return 2\n*** End of File", Some(second)),
        ("a\r\nb\r\nc\r\n", "@@\n a\n-b\n+x\n\n@@\n c\n+d", Some("a\r\nx\r\nc\r\nd\r\n")),
        ("\u{feff}  a \nb", " a\n-b\n+c", Some("\u{feff}  a \nc\n")),
        ("a\n", "@@\n+b", Some("a\nb\n")),
        ("a\n", "@@\n-z\n+b", None),
        ("a\n", "@@ absent\n-a\n+b", None),
    ];
    for (before, hunks, expected) in cases {
        assert_eq!(patch(before, hunks).as_deref(), expected, "{hunks:?}");
    }
}

#[test]
fn a_notebook_is_its_code() {
    let notebook = json!({"cells": [
        {"cell_type": "markdown", "id": "m", "source": "Title"},
        {"cell_type": "code", "id": "c", "source": ["x = 1\n", "y = 2"]},
    ]})
    .to_string();
    assert_eq!(view("a.ipynb", notebook.clone()), "# Title\n\nx = 1\ny = 2\n");
    assert_eq!(view("a.json", notebook.clone()), notebook);
    let cases = [
        ("c", "replace", Some("# Title\n\nz = 3\n")),
        ("cell-1", "replace", Some("# Title\n\nz = 3\n")),
        ("m", "replace", Some("# z = 3\n\nx = 1\ny = 2\n")),
        ("m", "insert", Some("# Title\n\nz = 3\n\nx = 1\ny = 2\n")),
        ("c", "delete", Some("# Title\n")),
        ("cell-9", "replace", None),
    ];
    for (id, mode, expected) in cases {
        let input =
            json!({"notebook_path": "a", "cell_id": id, "edit_mode": mode, "new_source": "z = 3"});
        let after = after("claude-code", "NotebookEdit", input, "a.ipynb", Some(&notebook));
        assert_eq!(after.as_deref(), expected, "{id} {mode}");
    }
}

#[test]
fn only_a_file_that_exists_is_deleted() {
    let delete = |before| change("a".to_owned(), before, &EditOperation::Delete);
    assert_eq!(delete(None), None);
    assert_eq!(delete(Some("x".to_owned())).unwrap().after, None);
}

#[test]
fn random_edits_keep_a_crlf_file_crlf() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut text = |most| {
        let pieces = ["a", "é", "“", "\"", " ", "\n", "\n", "@@", "+", "-"];
        (0..random.usize(1..most)).map(|_| random.choice(pieces).unwrap()).collect::<String>()
    };
    for _ in 0..5000 {
        let before = format!("a\n{}", text(20)).replace('\n', "\r\n");
        let results = [edit(Some(&before), &text(4), &text(4), true), patch(&before, &text(12))];
        for result in results.into_iter().flatten() {
            assert!(!result.replace("\r\n", "").contains(['\r', '\n']), "{before:?} {result:?}");
        }
    }
}

#[test]
fn a_patch_of_any_edit_gives_that_edit() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let ending = ["\n", "\r\n"][random.usize(..2)];
        let (mut before, mut after, mut hunks) = (format!("top{ending}"), String::new(), vec![]);
        after += &before;
        for number in 0..random.usize(1..12) {
            let line = format!("{}{number}", ["", "  ", "é", "@@", "*** ", "+"][random.usize(..6)]);
            let change = random.u8(..3);
            before += &format!("{line}{ending}");
            after += &match change {
                0 => String::new(),
                1 => format!("{line}{ending}"),
                _ => format!("{line}{ending}new{ending}"),
            };
            hunks.extend(match change {
                0 => Some(format!("@@\n-{line}")),
                1 => None,
                _ => Some(format!("@@\n {line}\n+new")),
            });
        }
        if !hunks.is_empty() {
            assert_eq!(patch(&before, &hunks.join("\n")), Some(after), "{hunks:?}");
        }
    }
}
