//! What the rules answer, and the words in which the user hears of it.

use std::fmt;

use greenlatch_model::config::NeededAt;
use greenlatch_model::event::Decision;
use greenlatch_model::rule::{DecisionEntry, Effect, RuleId, WorkResult};
use greenlatch_model::text;

/// The longest refusal, in characters.
pub const MAX_MESSAGE: usize = 1500;

/// What became of an event.
#[derive(Clone, Debug, Default)]
pub struct Response {
    /// Why the agent may not go on.
    pub refusal: Option<String>,
    /// For the agent, who goes on.
    pub context: Vec<String>,
    /// For the user.
    pub notices: Vec<Notice>,
    /// For the journal.
    pub log: Vec<DecisionEntry>,
    /// The same, where a turn begins or ends.
    pub turn: Option<TurnEdge>,
    /// From now on, changes are measured from the content as it stands.
    pub moves_baseline: bool,
}

/// An end of a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TurnEdge {
    /// A person's prompt begins one.
    Prompt,
    /// A stop has passed.
    Stop(WorkResult),
}

/// Something for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// A sentence.
    Plain(String),
    /// Work goes through unproven: why it may, and sentences on what it lacks.
    NotVerified(Bypass, Vec<String>),
    /// Findings that refuse nothing, as the agent would have been told them.
    Findings(String),
}

/// Why work goes through unproven.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bypass {
    /// No finding's level refuses.
    LetThrough,
    /// The agent's message has an `UNVERIFIED:` line.
    AgentSaysSo,
    /// The commit's message has one.
    CommitSaysSo,
    /// The host is in plan mode.
    PlanMode,
    /// The user interrupted the work, and the turn after that changed nothing.
    Interrupted,
    /// The user has allowed each finding that would refuse.
    Waived,
    /// The user has paused the rules.
    Paused,
    /// The gate only observes.
    Observing,
    /// `max_blocks` stops were refused.
    RefusalLimit,
    /// All that fails was failing before.
    OldFailures,
    /// A green suite has turned red, and no change of the agent's explains it.
    TurnedRed,
    /// The agent has taken its changes back, and the tests fail without them.
    Undone,
    /// It went through at an earlier stop.
    EarlierStop,
    /// The suite that has failed is needed only from this moment on.
    NotNeededYet(NeededAt),
    /// The config or the record can't be used.
    CannotJudge,
    /// A refusal was dropped because of this fault.
    OurFault(String),
}

impl fmt::Display for Bypass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::LetThrough => "let through",
            Self::AgentSaysSo => "the agent says so",
            Self::CommitSaysSo => "the commit says so",
            Self::PlanMode => "plan mode",
            Self::Interrupted => "the work was interrupted",
            Self::Waived => "you allowed it",
            Self::Paused => "the rules are paused",
            Self::Observing => "only observing; this would have been refused",
            Self::RefusalLimit => "the limit of refusals was reached",
            Self::OldFailures => "old failures",
            Self::TurnedRed => "it was green, and turned red during this turn",
            Self::Undone => "the agent took its changes back",
            Self::EarlierStop => "from an earlier stop",
            Self::CannotJudge => "greenlatch can't judge",
            Self::NotNeededYet(moment) => return write!(formatter, "needed only {moment}"),
            Self::OurFault(fault) => return write!(formatter, "greenlatch's fault: {fault}"),
        })
    }
}

impl Notice {
    /// `place` is the project's root, if it is not the session's own.
    pub fn text(&self, place: Option<&str>) -> String {
        match self {
            Self::Plain(sentence) => {
                format!("greenlatch: {}", text::one_line(sentence, MAX_MESSAGE))
            }
            Self::NotVerified(why, causes) => {
                let line = format!("NOT VERIFIED ({why}): {}", causes.join(" "));
                let place = place.map(|root| format!(" (in {root})")).unwrap_or_default();
                text::one_line(&line, 900) + &place
            }
            Self::Findings(findings) => findings.clone(),
        }
    }
}

impl Response {
    /// Lets a refused tool call run. The user hears of it, and the agent works on undisturbed.
    pub(crate) fn only_observe(&mut self) {
        self.refusal = None;
        for entry in self.log.iter_mut().filter(|entry| entry.outcome == Effect::Refused) {
            entry.outcome = Effect::WouldRefuse;
            let DecisionEntry { rule, reason, .. } = entry;
            let sentence = format!("only observing; `{rule}` would have refused this: {reason}");
            self.notices.push(Notice::Plain(sentence));
        }
    }

    /// The best that the work which this lets through can come to, if that is short of verified.
    pub fn doubt(&self) -> Option<WorkResult> {
        let clause = |sentence: &str| text::one_line(sentence.trim_end_matches('.'), 300);
        let noticed = self.notices.iter().find_map(|notice| match notice {
            Notice::NotVerified(Bypass::EarlierStop | Bypass::NotNeededYet(_), _) => None,
            Notice::NotVerified(why, causes) => Some(format!("{why}: {}", causes.join(" "))),
            _ => None,
        });
        let logged = self.log.iter().filter_map(|entry| match entry.rule {
            RuleId::Commit if entry.only_warns => {
                Some(WorkResult::PartlyVerified(clause(&entry.reason)))
            }
            RuleId::Stop | RuleId::Commit | RuleId::Weakened => {
                Some(WorkResult::NotVerified(clause(&entry.reason)))
            }
            _ => None,
        });
        WorkResult::worst(logged.chain(noticed.map(|why| WorkResult::NotVerified(clause(&why)))))
    }

    /// The answer in words. `place` is the project's root, if it is not the session's own.
    pub fn into_decision(self, place: Option<&str>) -> Decision {
        let joined = |lines: &[String]| {
            (!lines.is_empty())
                .then(|| text::shorten(&text::plain(&lines.join("\n")), 2 * MAX_MESSAGE))
        };
        let notices: Vec<_> = self.notices.iter().map(|notice| notice.text(place)).collect();
        let prefix = place.map(|root| format!("In {root}: ")).unwrap_or_default();
        let refusal = self.refusal.map(|refusal| text::shorten(&(prefix + &refusal), MAX_MESSAGE));
        Decision { refusal, context: joined(&self.context), notice: joined(&notices) }
    }
}
