//! Cargo's own lines around the test binaries' output.

use crate::scan;
use crate::tally::Tally;

/// What cargo has said so far.
#[derive(Default)]
pub struct Cargo {
    /// The target that is running, where cargo's stderr is in the stream.
    pub target: String,
    /// Failing summaries that cargo has not yet remarked on.
    pub failed_binaries: u64,
    /// The compiler's errors.
    diagnostics: String,
    in_diagnostic: bool,
    /// The latest line with text names the next binary.
    has_just_named: bool,
    /// Results have followed such a line, so cargo's stderr is in order with them.
    is_in_order: bool,
}

impl Cargo {
    /// Takes in a line, and returns whether it tells of a failure.
    pub fn line(&mut self, line: &str, tally: &mut Tally) -> bool {
        let (indent, text) = scan::indented(line);
        if !self.is_busy() && !matches!(text.as_bytes(), [b'R' | b'D' | b'e', ..]) {
            return false;
        }
        if indent > 0 {
            self.note_target(text);
        }
        if !text.is_empty() {
            let agrees = |word: &&str| text.starts_with(word) || word.starts_with(text);
            self.has_just_named = indent > 0 && ["Running ", "Doc-tests "].iter().any(agrees);
        }
        let failures = ["error: test failed", "error: doctest failed", "error: bench failed"];
        if failures.iter().any(|start| line.starts_with(start)) {
            self.binary_failed(line, tally);
            return true;
        }
        if tally.is_open() {
            return false;
        }
        let builds = ["error: could not compile ", "error: failed to run custom build command"];
        if builds.iter().any(|start| line.starts_with(start)) {
            tally.error("build", &std::mem::take(&mut self.diagnostics));
            tally.append_message(line);
            tally.end_message();
            return true;
        }
        let starts_error = line.starts_with("error[") || line.starts_with("error: ");
        self.in_diagnostic = starts_error || (self.in_diagnostic && !line.is_empty());
        if self.in_diagnostic {
            scan::append(&mut self.diagnostics, line);
        }
        false
    }

    /// Whether a line that is not cargo's own can change anything.
    pub fn is_busy(&self) -> bool {
        self.has_just_named || self.in_diagnostic
    }

    /// A binary has announced its tests.
    pub fn binary_began(&mut self) {
        self.is_in_order |= !self.target.is_empty();
        self.has_just_named = false;
    }

    /// The stream has ended. A binary with a harness of its own may have passed in silence.
    pub fn end(&self, tally: &mut Tally) {
        if self.has_just_named && self.is_in_order {
            tally.open_ended("the last test binary that cargo started shows no result");
        }
    }

    fn note_target(&mut self, text: &str) {
        if let Some(package) = text.strip_prefix("Doc-tests ") {
            self.target = scan::clean(package);
        } else if let Some(target) = text.strip_prefix("Running ").and_then(target_name) {
            self.target = scan::clean(target);
        }
    }

    fn binary_failed(&mut self, line: &str, tally: &mut Tally) {
        if self.failed_binaries > 0 {
            self.failed_binaries -= 1;
            return;
        }
        if tally.is_open() {
            tally.abandon("a test binary ended before its summary");
        }
        // The lines that follow give the exit status or the signal.
        tally.error(if self.target.is_empty() { "test binary" } else { &self.target }, line);
    }
}

/// `io` from `tests/io.rs (target/debug/deps/io-6690fd2c4851af4b)`, or from the verbose form.
fn target_name(text: &str) -> Option<&str> {
    let (_, file) = text.rsplit_once("deps/").or_else(|| text.rsplit_once("deps\\"))?;
    let (name, hash) = file.split([')', '`', ' ', '.']).next()?.rsplit_once('-')?;
    (hash.len() == 16).then_some(name)
}
