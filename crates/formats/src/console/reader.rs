//! What a console format must provide.

use crate::tally::Tally;

pub type Cues = Option<&'static [&'static str]>;

/// A reader of one format. It is given other runners' lines and the tests' own output too.
pub trait Console {
    /// The next line, without escape sequences or trailing space.
    fn line(&mut self, line: &str, tally: &mut Tally);

    /// The stream has ended.
    fn end(&mut self, _tally: &mut Tally) {}

    /// Every line that can change anything while the reader is not busy, its run not open and no
    /// message in progress, in the notation of `cues.rs`. With `None`, it is given all lines.
    fn cues() -> Cues
    where
        Self: Sized,
    {
        None
    }

    /// Whether, in its present state, a line that is no cue can change anything.
    fn is_busy(&self, _tally: &Tally) -> bool {
        false
    }
}
