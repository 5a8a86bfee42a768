//! Restores the order of cargo's lines where its two outputs came through separate pipes.
//!
//! Cargo names each test binary on standard error, and the binary answers on standard output.
//! If we fall behind, both pipes hold several turns of that, with no trace of their order.

use std::collections::VecDeque;

use super::Stream;

/// More standard error than this is let through as it comes.
const MAX_HELD: usize = 1 << 20;

const FAILED: &[u8] = b"test failed, to rerun pass";

/// Holds standard error back until standard output has caught up with it.
#[derive(Default)]
pub struct CargoOrder {
    held: VecDeque<Vec<u8>>,
    size: usize,
    is_holding: bool,
}

impl CargoOrder {
    /// Whether these lines need no look each.
    pub fn lets_through(&self, stream: Stream, lines: &[u8]) -> bool {
        let may_hold = || {
            self.is_holding
                || [&b"   Running"[..], b"   Doc-tests", FAILED].iter().any(|it| has(lines, it))
        };
        self.held.is_empty() && (stream == Stream::Out || !may_hold())
    }

    /// Takes in a line, and writes the lines that are due.
    pub fn line(&mut self, stream: Stream, line: &[u8], mut write: impl FnMut(&[u8])) {
        if stream == Stream::Out {
            while line.starts_with(b"running ")
                && let Some(held) = self.held.pop_front()
            {
                self.size -= held.len();
                write(&held);
                if names_binary(&held) {
                    break;
                }
            }
            return write(line);
        }
        self.is_holding |= names_binary(line) || has(line, FAILED);
        self.size += line.len();
        self.held.push_back(line.to_vec());
        if !self.is_holding || self.size > MAX_HELD {
            self.release(write);
        }
    }

    /// Writes all that is held.
    pub fn release(&mut self, mut write: impl FnMut(&[u8])) {
        std::mem::take(self).held.iter().for_each(|line| write(line));
    }
}

fn names_binary(line: &[u8]) -> bool {
    (has(line, b"   Running") && has(line, b"deps")) || has(line, b"   Doc-tests")
}

fn has(line: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(line, part).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_binary_follows_its_name_however_far_standard_error_is_ahead() {
        let in_order = [
            (Stream::Err, "    Finished `test` profile"),
            (Stream::Err, "     Running unittests src/lib.rs (target/debug/deps/a-0)"),
            (Stream::Out, "running 1 test"),
            (Stream::Out, "test result: FAILED."),
            (Stream::Err, "error: test failed, to rerun pass `--lib`"),
            (Stream::Err, "   Doc-tests a"),
            (Stream::Out, "running 0 tests"),
            (Stream::Out, "test result: ok."),
            (Stream::Err, "error: 1 target failed:"),
        ];
        let mut ahead = in_order;
        ahead.sort_by_key(|(stream, _)| *stream == Stream::Out);
        for arrival in [in_order, ahead] {
            let (mut order, mut written) = (CargoOrder::default(), Vec::new());
            for (stream, line) in arrival {
                order.line(stream, line.as_bytes(), |line| written.push(line.to_vec()));
            }
            order.release(|line| written.push(line.to_vec()));
            assert_eq!(written, in_order.map(|(_, line)| line.as_bytes()));
        }
    }
}
