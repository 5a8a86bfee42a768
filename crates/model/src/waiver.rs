//! The user's exceptions to the rules. Each ends by itself.

use std::fmt;
use std::str::FromStr;

use jiff::{SignedDuration, Span, SpanRelativeTo};
use serde::{Deserialize, Serialize};

use crate::rule::RuleId;
use crate::{Timestamp, text};

/// How long a waiver waits for the turn that it is meant for.
pub const SHELF_LIFE: SignedDuration = SignedDuration::from_hours(24);

/// A waiver, as the journal keeps it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "of", rename_all = "lowercase")]
pub enum Waiver {
    /// One finding refuses nothing until the agent has finished a turn.
    Finding {
        /// Whose finding it is.
        rule: RuleId,
        /// The finding, for a person.
        finding: String,
    },
    /// No rule but `protect` refuses anything for a while.
    Rules(Pause),
}

/// A break from the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    /// When it ends at the latest.
    pub until: Timestamp,
    /// It holds for the turn of one prompt.
    pub one_turn: bool,
}

/// How long the user wants a pause to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PauseLength {
    /// The next turn.
    Turn,
    /// This long.
    Time(SignedDuration),
}

impl FromStr for PauseLength {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        const LONGEST: SignedDuration = SignedDuration::from_hours(24 * 30);
        let words = given.trim().to_lowercase();
        if let Some(count) = words.strip_suffix("turn")
            && matches!(count.trim(), "" | "a" | "1" | "one" | "this" | "next" | "the next")
        {
            return Ok(Self::Turn);
        }
        let span = words.parse::<Span>().ok();
        let time = span.and_then(|it| it.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
        time.filter(|time| time.is_positive() && *time <= LONGEST).map(Self::Time).ok_or_else(|| {
            let given = text::one_line(given, 40);
            format!("`{given}` is no length for a pause; give `turn`, or a time of up to 30 days such as `30m` or `2h`")
        })
    }
}

impl Pause {
    /// A pause that begins `now`.
    pub fn new(length: PauseLength, now: Timestamp) -> Self {
        match length {
            PauseLength::Turn => Self { until: now + SHELF_LIFE, one_turn: true },
            PauseLength::Time(time) => Self { until: now + time, one_turn: false },
        }
    }
}

/// "for one turn", "until 2030-01-31 14:05 CET"
impl fmt::Display for Pause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.one_turn {
            return f.write_str("for one turn");
        }
        let until = self.until.to_zoned(jiff::tz::TimeZone::system());
        write!(f, "until {}", until.strftime("%F %H:%M %Z"))
    }
}

impl fmt::Display for Waiver {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Finding { rule, finding } => write!(f, "({rule}) {finding}"),
            Self::Rules(pause) => write!(f, "the rules are paused {pause}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_a_turn_or_a_time_to_come() {
        let minutes = |count| Ok(PauseLength::Time(SignedDuration::from_mins(count)));
        assert_eq!("30m".parse(), minutes(30));
        assert_eq!("1H 30 minutes".parse(), minutes(90));
        assert_eq!("1d".parse(), minutes(24 * 60));
        assert_eq!("one turn".parse(), Ok(PauseLength::Turn));
        for bad in ["", "30", "0m", "-5m", "5m ago", "return", "2 turns", "1 year", "999999h"] {
            assert!(bad.parse::<PauseLength>().is_err(), "{bad}");
        }
    }
}
