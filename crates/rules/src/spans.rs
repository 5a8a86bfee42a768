//! When commands of one kind were at work, which tells the files that they wrote.

use greenlatch_model::Timestamp;
use serde::{Deserialize, Serialize};

use crate::push_bounded;

const MAX_SPANS: usize = 50;

/// The latest starts, each with its end if that was seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Spans(Vec<(Timestamp, Option<Timestamp>)>);

impl Spans {
    pub(crate) fn begin(&mut self, now: Timestamp) {
        push_bounded(&mut self.0, (now, None), MAX_SPANS);
    }

    pub(crate) fn end(&mut self, now: Timestamp) {
        if let Some((_, end)) = self.0.iter_mut().rfind(|(_, end)| end.is_none()) {
            *end = Some(now);
        }
    }

    /// Whether a command may have been at work at `time`.
    pub fn may_hold(&self, time: Timestamp) -> bool {
        self.0.iter().any(|(start, end)| *start <= time && end.is_none_or(|end| time <= end))
    }

    /// The start of the command that surely was.
    pub fn start_of(&self, time: Timestamp) -> Option<Timestamp> {
        let holds = |(start, end): &&(Timestamp, Option<_>)| *start <= time && Some(time) <= *end;
        self.0.iter().find(holds).map(|(start, _)| *start)
    }
}
