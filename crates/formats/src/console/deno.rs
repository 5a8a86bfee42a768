//! `deno test`: the pretty reporter, in its serial and parallel form, and the dot reporter's end.

use std::collections::HashSet;

use greenlatch_model::report::{Counts, TestState};

use super::reader::{Console, Cues};
use crate::naming::{self, ARROW};
use crate::scan::{self, Outline};
use crate::tally::Tally;

/// Stands between a test and its step, and before a result.
const DOTS: &str = " ... ";
const MAX_FAILURES: usize = 1000;

/// How deno tells that it ran no test, or fails a run whose tests all passed.
const ERRORS: [(&str, &str); 5] = [
    ("error: Type checking failed", "type check"),
    ("error: The module's source code could not be parsed", "build"),
    ("error: SyntaxError: ", "build"),
    ("error: Module not found \"file:", "build"),
    ("error: Test failed because the \"only\" option", "a focused test"),
];

#[derive(Default)]
pub struct Deno {
    file: String,
    outline: Outline,
    /// The full names of the failures so far, which the recap repeats.
    failed: HashSet<String>,
    in_output: bool,
    in_recap: bool,
}

impl Console for Deno {
    fn cues() -> Cues {
        Some(&[
            "running", "./", "ok |", "FAILED", "FAILURES", "ERRORS", "error", "note", "Uncaught",
        ])
    }

    fn is_busy(&self, _: &Tally) -> bool {
        self.in_output || self.in_recap
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let (indent, text) = scan::indented(line);
        if self.in_output {
            self.in_output = !line.ends_with("output end -----");
        } else if tally.is_open() && line.ends_with(" output -------") {
            self.in_output = true;
        } else if let Some(file) = started_file(line) {
            tally.open();
            (self.file, self.outline) = (scan::clean(naming::file(file)), Outline::default());
        } else if let Some((is_pass, counts)) = summary(line, tally) {
            self.close(is_pass, counts, tally);
        } else if indent == 1 && matches!(text, "ERRORS" | "FAILURES") {
            self.in_recap = true;
            tally.end_message();
        } else if self.in_recap {
            self.recap(line, tally);
        } else if let Some((_, name)) = ERRORS.iter().find(|(start, _)| line.starts_with(start)) {
            tally.recognise();
            tally.error(name, line);
            tally.end_message();
        } else if line.starts_with("note ") && line.contains(" called `Deno.exit(") {
            tally.unfinished(&line["note ".len()..]);
        } else if let Some((file, rest)) = line.split_once(" => ").filter(|it| is_file(it.0)) {
            if let Some((path, state)) = result(rest) {
                tally.open();
                self.file = scan::clean(naming::file(file));
                self.enter(&path.replace(DOTS, ARROW), state, tally);
            }
        } else if tally.is_open() {
            self.listed(indent, text, tally);
        }
    }
}

impl Deno {
    fn listed(&mut self, indent: usize, text: &str, tally: &mut Tally) {
        if let Some(title) = text.strip_suffix(" ...") {
            self.outline.enter(indent, title);
        } else if let Some((name, _)) = scan::split(text, " ... retrying (") {
            tally.retry(name);
        } else if let Some((name, state)) = result(text) {
            self.outline.leave(indent);
            self.enter(&self.outline.path(name, ARROW), state, tally);
        }
    }

    fn enter(&mut self, full_name: &str, state: Option<TestState>, tally: &mut Tally) {
        let Some(state) = state else { return };
        let test = naming::nested(&self.file, full_name, ARROW, state);
        if state == TestState::Failed {
            self.failed.extend((self.failed.len() < MAX_FAILURES).then(|| test.full_name.clone()));
            tally.failure(test);
        } else {
            tally.record(test);
        }
        tally.end_message();
    }

    fn recap(&mut self, line: &str, tally: &mut Tally) {
        let is_place = |it: &str| it.ends_with(|c: char| c.is_ascii_digit()) && it.contains(':');
        let title = line.rsplit_once(" => ").filter(|it| is_place(it.1) && !it.1.contains(' '));
        if let Some(file) = line.strip_suffix(" (uncaught error)") {
            tally.open();
            tally.error(naming::file(file), "");
        } else if let Some((path, _)) = title {
            let test = naming::nested("", &path.replace(DOTS, ARROW), ARROW, TestState::Failed);
            tally.open();
            match self.failed.contains(&test.full_name) {
                true => tally.explain(&test.name),
                false => tally.failure(test),
            }
        } else {
            tally.append_message(line);
        }
    }

    /// The summary also counts each broken file, and each test whose step has failed.
    fn close(&mut self, is_pass: bool, counts: Counts, tally: &mut Tally) {
        let named = tally.named().failed;
        let is_explained = tally.is_open() && (named > 0 || tally.has_errors());
        let failed = if is_explained { named } else { counts.failed.max(u64::from(!is_pass)) };
        tally.close(Counts { failed, ..counts });
        tally.end_message();
        *self = Self::default();
    }
}

fn is_file(text: &str) -> bool {
    text.starts_with("./") && naming::is_script(text)
}

/// The file in `running 3 tests from ./cart_test.ts`.
fn started_file(line: &str) -> Option<&str> {
    let (_, rest) = scan::leading_number(line.strip_prefix("running ")?)?;
    rest.strip_prefix(" tests from ").or_else(|| rest.strip_prefix(" test from "))
}

/// Splits `adds ... ok (1ms)`. A test that fails by its steps has no state of its own.
fn result(text: &str) -> Option<(&str, Option<TestState>)> {
    let (name, end) = text.rsplit_once(DOTS).filter(|_| text.ends_with("s)"))?;
    let state = match end.split_once(" (")? {
        ("FAILED", rest) if rest.starts_with("due to ") => None,
        ("ok", _) => Some(TestState::Passed),
        ("ignored", _) => Some(TestState::Skipped),
        ("FAILED" | "cancelled", _) => Some(TestState::Failed),
        _ => return None,
    };
    Some((name, state))
}

/// Reads `ok | 3 passed (2 steps) | 0 failed | 1 ignored (199ms)`, with the steps as tests.
fn summary(line: &str, tally: &mut Tally) -> Option<(bool, Counts)> {
    let is_pass = line.starts_with("ok | ");
    let rest = line.strip_prefix(if is_pass { "ok | " } else { "FAILED | " })?;
    let (items, time) = rest.strip_suffix("s)").and(rest.rsplit_once(" ("))?;
    let mut counts = Counts::default();
    for item in items.split(" | ") {
        let (count, label) = scan::leading_number(item)?;
        let (label, steps) = label.split_once(" (").unwrap_or((label, ""));
        let count = count.saturating_add(scan::leading_number(steps).map_or(0, |it| it.0));
        match label {
            " passed" => counts.passed = count,
            " failed" => counts.failed = count,
            " ignored" => counts.skipped = count,
            " filtered out" => tally.narrowed(item),
            _ => {}
        }
    }
    tally.took(scan::duration(time.trim_end_matches(')')));
    Some((is_pass, counts))
}
