//! The phases of one delegated piece of work.

use std::collections::BTreeSet;

use greenlatch_model::config::{Phase, Role, Suite};
use greenlatch_model::run::Fingerprint;
use greenlatch_model::text;
use greenlatch_model::verdict::SuiteVerdict;
use serde::{Deserialize, Serialize};

use crate::Facts;
use crate::completion::{self, Assessment};
use crate::session::push_bounded;

const PHASES: [Phase; 5] = [
    Phase::Research,
    Phase::TestPlanning,
    Phase::TestWriting,
    Phase::Implementation,
    Phase::Verification,
];

/// How far one session's delegated work has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cycle {
    finished: BTreeSet<Phase>,
    /// The agents that have finished, in order.
    called: Vec<String>,
    /// The content when the runner last finished.
    verified_on: Option<Fingerprint>,
    pub(super) searches: u32,
    pub(super) fetches: u32,
    /// The orchestrator has yet to hear the verdict after a worker.
    pub(super) owes_verdict: bool,
    /// A stop has passed with every phase complete.
    pub(super) is_complete: bool,
}

pub(super) fn phase_of(role: Role) -> Phase {
    match role {
        Role::Explore | Role::Docs => Phase::Research,
        Role::Planner => Phase::TestPlanning,
        Role::TestWriter => Phase::TestWriting,
        Role::Implementer => Phase::Implementation,
        Role::Runner => Phase::Verification,
    }
}

pub(super) fn name(phase: Phase) -> &'static str {
    match phase {
        Phase::Research => "research",
        Phase::TestPlanning => "test-planning",
        Phase::TestWriting => "test-writing",
        Phase::Implementation => "implementation",
        Phase::Verification => "verification",
        Phase::Complete => "complete",
    }
}

/// The first agent that can complete a phase.
fn agent_for(phase: Phase, facts: &dyn Facts) -> Option<&str> {
    let roles = Role::ALL.into_iter().filter(|role| phase_of(*role) == phase);
    roles.flat_map(|role| facts.config().delegation.agents(role)).next()
}

/// The phases in force. One that no agent can complete is dropped.
pub(super) fn phases(facts: &dyn Facts) -> impl Iterator<Item = Phase> {
    let listed = facts.config().delegation.phases.as_deref().unwrap_or(&PHASES);
    PHASES
        .into_iter()
        .filter(move |phase| listed.contains(phase) && agent_for(*phase, facts).is_some())
}

/// The verdicts that verification rests on: those of the changed suites, else of all.
pub(super) fn verdicts(facts: &dyn Facts) -> Vec<(&Suite, SuiteVerdict)> {
    let is_owed = |suite: &&Suite| {
        facts.changed_suites().is_empty()
            || facts.changed_suites().iter().any(|owed| owed.suite.name == suite.name)
    };
    facts.suites().iter().filter(is_owed).map(|suite| (suite, facts.verdict(suite))).collect()
}

fn shortfall(facts: &dyn Facts) -> Option<String> {
    verdicts(facts).into_iter().find_map(|(suite, verdict)| {
        let assessment = completion::assess(facts, suite, &verdict, suite.stop_needs);
        matches!(assessment, Assessment::Unmet | Assessment::OldFailures)
            .then(|| completion::state(facts, &verdict))
    })
}

fn content(facts: &dyn Facts) -> Fingerprint {
    facts.fingerprint(&Suite::new("", ""))
}

impl Cycle {
    pub(crate) fn refill(&mut self) {
        (self.searches, self.fetches) = (0, 0);
    }

    pub(super) fn finish(&mut self, agent: &str, roles: &[Role], facts: &dyn Facts) {
        let agent = text::one_line(agent, 60);
        if self.called.last() != Some(&agent) {
            push_bounded(&mut self.called, agent, 30);
        }
        for role in roles {
            self.finished.insert(phase_of(*role));
            self.owes_verdict |= matches!(role, Role::Implementer | Role::Runner);
            match role {
                Role::Explore => self.searches = 0,
                Role::Docs => self.fetches = 0,
                Role::Runner => self.verified_on = Some(content(facts)),
                _ => {}
            }
        }
    }

    /// The first phase before `limit` that is not complete.
    pub(super) fn first_open(&self, limit: Phase, facts: &dyn Facts) -> Option<Phase> {
        phases(facts).filter(|phase| *phase < limit).find(|phase| match phase {
            Phase::Verification => !self.has_runner_seen_it(facts) || shortfall(facts).is_some(),
            Phase::TestPlanning => !self.finished.contains(phase) && !facts.has_test_plan(),
            _ => !self.finished.contains(phase),
        })
    }

    fn has_runner_seen_it(&self, facts: &dyn Facts) -> bool {
        self.verified_on.as_ref().is_some_and(|verified| *verified == content(facts))
    }

    /// Each phase, and the agents that have finished.
    pub(super) fn progress(&self, open: Phase, facts: &dyn Facts) -> String {
        let state = |phase: Phase| match phase.cmp(&open) {
            std::cmp::Ordering::Less => format!("{} (done)", name(phase)),
            std::cmp::Ordering::Equal => format!("{} (open)", name(phase)),
            std::cmp::Ordering::Greater => name(phase).to_owned(),
        };
        let agents =
            if self.called.is_empty() { "none".to_owned() } else { text::list(&self.called, 10) };
        format!(
            "Phases: {}\nAgents finished: {agents}",
            phases(facts).map(state).collect::<Vec<_>>().join(" > ")
        )
    }

    pub(super) fn next_step(&self, open: Phase, facts: &dyn Facts) -> String {
        let call = |phase| agent_for(phase, facts).map(|agent| super::call(agent, facts));
        let Some(own) = call(open) else {
            return "Next: nothing; the cycle is complete.".to_owned();
        };
        match (open == Phase::Verification && self.has_runner_seen_it(facts))
            .then(|| shortfall(facts))
            .flatten()
        {
            Some(state) => {
                format!("Whatever the runner said, {state}. Next: have that put right, then {own}")
            }
            None => format!("Next: {own}"),
        }
    }

    /// The phase, the agents called and the next step, for a person.
    pub fn describe(&self, facts: &dyn Facts) -> String {
        let open = self.first_open(Phase::Complete, facts).unwrap_or(Phase::Complete);
        format!(
            "Delegation phase: {}\n{}\n{}",
            name(open),
            self.progress(open, facts),
            self.next_step(open, facts)
        )
    }
}
