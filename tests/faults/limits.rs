//! Input past the limits gets a quick refusal, within a cap on memory and processor time.

use super::*;

const CASE: &str = r#"<testcase classname="calc" name="adds"/>"#;

impl Subject {
    /// Runs a shell line in which each process may use 400 MB of data and a minute of work.
    #[track_caller]
    fn capped(&self, line: &str) -> Output {
        let mut command = self.command("timeout");
        let line = format!("ulimit -d 400000 && ulimit -t 60 && {line}");
        command.env("RAYON_NUM_THREADS", "4").args([DEADLINE_SECONDS, "sh", "-c", &line]);
        finished(command.output().unwrap())
    }

    #[track_caller]
    fn refuses_report(&self, cause: &str) {
        self.capped("greenlatch report ../report.xml").exits(2).says(cause);
        self.is("incomplete");
    }
}

#[test]
fn an_endless_payload_is_refused() {
    let start = r#"{"tool_name": "Write", "tool_input": {"content": ""#;
    let line = format!("(printf '%s' '{start}'; tr '\\0' x < /dev/zero) | greenlatch hook");
    Subject::new().capped(&line).exits(2).says("64 MiB");
}

#[test]
fn a_deeply_nested_payload_overflows_no_stack() {
    let subject = Subject::new();
    subject.write("../payload.json", "[".repeat(1_000_000));
    subject.capped("greenlatch hook < ../payload.json").exits(2);
}

#[test]
fn a_report_over_a_gibibyte_is_refused() {
    let subject = Subject::green();
    subject.write("../report.xml", format!("<testsuite>{CASE}</testsuite>"));
    subject.sh("truncate -s 1025M ../report.xml").exits(0);
    subject.refuses_report("1 GiB");
}

#[test]
fn xml_that_is_too_deep_or_has_a_dtd_is_refused() {
    let nested = |depth| "<testsuite>".repeat(depth) + CASE + &"</testsuite>".repeat(depth);
    let laughs =
        (1..10).map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10)));
    let laughs = format!("<!ENTITY e0 'ha'>{}", laughs.collect::<String>());
    let with_dtd = |entities: &str| {
        format!("<!DOCTYPE testsuite [{entities}]><testsuite name='&e9;'>{CASE}</testsuite>")
    };
    let subject = Subject::new();
    for (xml, cause) in [
        (nested(100_000), "256"),
        (with_dtd(&laughs), "DTD"),
        (with_dtd("<!ENTITY e9 SYSTEM 'src/calc.py'>"), "DTD"),
    ] {
        subject.heals();
        subject.write("../report.xml", xml);
        subject.refuses_report(cause);
    }
    subject.write("../report.xml", nested(200));
    subject.capped("greenlatch report ../report.xml").exits(0);
}

#[test]
fn a_huge_message_is_stored_short_and_plain() {
    let subject = Subject::new();
    let message = format!("\u{9b}2J\u{202e}{}", "wrong ".repeat(2_000_000));
    let case = format!("<testcase name='adds'><failure>{message}</failure></testcase>");
    subject.write("../report.xml", format!("<testsuite>{case}</testsuite>"));
    subject.capped("greenlatch report ../report.xml").exits(1);
    subject.under(&[], &["status"]).says("adds").never_says("\u{9b}").never_says("\u{202e}");
    assert_eq!(subject.sh(&format!("find {DATA_DIR} -type f -size +20k")).stdout, "");
}

#[test]
fn a_source_file_over_the_limit_skips_the_rules_and_is_still_fingerprinted() {
    let subject = Subject::with_config(&format!("{CONFIG}[rules]\ntest_first = 'block'\n"));
    let large = "value = 1\n".repeat(250_000) + CODE;
    subject.write("src/large.py", &large);
    subject.heals();
    let edit = |path: &str| {
        let new = "if a: return 7\n    return a + b";
        let input = json!({"file_path": subject.path(path), "old_string": "return a + b", "new_string": new});
        subject.hook(
            &[],
            json!({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": input}),
        )
    };
    edit("src/calc.py").refuses("src/calc.py");
    edit("src/large.py").passes();
    subject.write("src/large.py", large.replace('+', "-"));
    assert_eq!(subject.is("stale")["changed"], json!(["src/large.py"]));
}

#[test]
fn an_odd_tree_is_judged_like_any_other() {
    let subject = Subject::new();
    let odd = r"ln -s . loop; ln -s /dev/zero zero.py; mkfifo pipe.py; truncate -s 20M model.bin";
    subject.sh(&format!(r"{odd}; echo > $(printf '\377').py; git worktree add -q inner")).exits(0);
    subject.capped("greenlatch run").exits(0);
    for path in ["pipe.py", "zero.py", "loop/loop/model.bin"] {
        let input = json!({"file_path": subject.path(path), "content": ""});
        let call =
            json!({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input});
        subject.hook(&[], call).passes();
    }
    subject.sh(r"echo bug | tee inner/src/calc.py $(printf '\377').py").exits(0);
    assert_eq!(subject.is("stale")["changed"], json!([r"\xFF.py"]));
}
