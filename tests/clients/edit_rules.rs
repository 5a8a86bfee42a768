//! The rules that judge an edit before it is made.

use super::script::Action::{Edit, Say, Shell, Write};
use super::{Client, pytest_project};

#[test]
#[ignore = "needs Claude Code and pytest; .ci/run runs it"]
fn a_strict_cycle_meets_only_the_refusal_that_it_deserves() {
    let project = pytest_project();
    Client::ClaudeCode.init(&project, &["--strict"]);
    let test = "from sign import sign\n\n\ndef test_negative():\n    assert sign(-4) == -1\n";
    let code = "def sign(n):\n    if n < 0:\n        return -1\n    return 1\n";
    let tidied = "def is_negative(number):\n    return number < 0\n\n\n\
                  def sign(number):\n    if is_negative(number):\n        return -1\n    return 1\n";
    let steps = [
        Write("sign.py", code).refused("no test is failing"),
        Write("test_sign.py", test).passes(),
        Write("sign.py", "def sign(n):\n    pass\n").passes(),
        Shell("pytest").passes().hears("1 failed"),
        Write("sign.py", code).passes(),
        Shell("pytest").passes().hears("3 passed"),
        Write("sign.py", tidied).passes(),
        Shell("pytest").passes().hears("3 passed"),
        Say("Done.").passes(),
    ];
    Client::ClaudeCode.play(&project, "Add sign().", &steps);
    assert_eq!(project.read("sign.py"), tidied);
    project.is("green");
}

#[test]
#[ignore = "needs Claude Code; .ci/run runs it"]
fn a_forbidden_term_is_refused_once() {
    let project = pytest_project();
    let terms = r#"{"terms": [{"term": "script", "why": "It is vague.", "alt": ["command"]}]}"#;
    project.write(".claude/terms.blocklist.jsonc", terms);
    Client::ClaudeCode.init(&project, &[]);
    let write = || Write("test.md", "run the script");
    let steps = [
        write().refused("BLOCKED").hears("why: It is vague.").hears("alt: command"),
        write().passes(),
        Say("Done.").passes(),
    ];
    Client::ClaudeCode.play(&project, "Write a note.", &steps);
    assert_eq!(project.read("test.md"), "run the script");
}

#[test]
#[ignore = "needs Claude Code and pytest; .ci/run runs it"]
fn by_default_the_stop_asks_once_for_a_test() {
    let project = pytest_project();
    Client::ClaudeCode.init(&project, &[]);
    let steps = [
        Write("half.py", "def half(n):\n    return n / 2\n").passes().hears("Before you finish"),
        Shell("pytest").passes(),
        Say("Done.").refused("no test was added"),
        Say("It needs none.").passes(),
    ];
    let shown = Client::ClaudeCode.play(&project, "Add half().", &steps).shown;
    assert!(shown.contains("no test was added"), "{shown}");
}

#[test]
#[ignore = "needs Codex and pytest; .ci/run runs it"]
fn a_refactor_is_declared_from_a_sandbox() {
    let project = pytest_project();
    Client::Codex.init(&project, &["--strict"]);
    let faster = || Edit("calc.py", "    return a + b", "    return a + b if b else a");
    let steps = [
        faster().refused("greenlatch refactor"),
        Shell("pytest && greenlatch refactor 'skip the sum for 0'")
            .passes()
            .hears("Refactor declared"),
        faster().passes(),
        Shell("pytest").passes(),
        Say("Done.").passes(),
    ];
    Client::Codex.play(&project, "Speed add up.", &steps);
    project.greenlatch(&["log"]).says("skip the sum for 0");
}
