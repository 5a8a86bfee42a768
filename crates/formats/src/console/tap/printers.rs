//! tap-spec and faucet, through which test scripts pipe tape's output. Both count assertions.

use greenlatch_model::report::{Counts, TestState};

use crate::console::reader::{Console, Cues};
use crate::tally::Tally;
use crate::{naming, scan};

#[derive(Default)]
pub struct TapSpec {
    title: String,
    /// The summary has begun, and these are its figures so far.
    counts: Option<Counts>,
}

impl Console for TapSpec {
    fn cues() -> Cues {
        Some(&[" ", "total:"])
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let (indent, text) = scan::indented(line);
        if indent == 0 && !text.starts_with("total:") {
            return;
        }
        let (label, value) = text.split_once(":  ").unwrap_or_default();
        match (label, scan::number(value.trim_start()), &mut self.counts) {
            ("total", Some(_), counts) => *counts = Some(Counts::default()),
            ("passing", Some(count), Some(counts)) => counts.passed = count,
            ("failing", Some(count), Some(counts)) => counts.failed = count,
            ("duration", _, Some(counts)) => {
                // A test may have failed several assertions.
                let failed = Some(tally.named().failed).filter(|named| *named > 0);
                tally.close(Counts { failed: failed.unwrap_or(counts.failed), ..*counts });
                tally.end_message();
                self.counts = None;
            }
            _ if indent == 2 => {
                text[..text.floor_char_boundary(400)].clone_into(&mut self.title);
                tally.end_message();
            }
            _ if indent == 4 && text.starts_with("✖ ") && !text.ends_with("ms)") => {
                tally.failure(naming::case("", &self.title, &self.title, TestState::Failed));
                tally.append_message(text);
            }
            _ => tally.append_message(text),
        }
    }
}

#[derive(Default)]
pub struct Faucet {
    passed: Option<u64>,
}

impl Console for Faucet {
    fn cues() -> Cues {
        Some(&["pass ", "✓ ok", "⨯ fail"])
    }

    fn line(&mut self, line: &str, tally: &mut Tally) {
        let figure = |label: &str| scan::number(line.strip_prefix(label)?.trim_start());
        if let Some(count) = figure("pass ") {
            self.passed = Some(count);
        } else if let Some(failed) = figure("⨯ fail ") {
            tally.close(Counts { passed: self.passed.take().unwrap_or(0), failed, skipped: 0 });
        } else if let Some(passed) = self.passed.take_if(|_| line == "✓ ok") {
            tally.close(Counts { passed, ..Counts::default() });
        }
    }
}
