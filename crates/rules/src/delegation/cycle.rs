//! The phases of one delegated piece of work.

use greenlatch_model::config::{NeededAt, Phase, Role, Suite};
use greenlatch_model::text;
use greenlatch_model::verdict::SuiteVerdict;

use super::names;
use crate::Facts;
use crate::completion::{self, Assessment};
use crate::push_bounded;
use crate::session::Cycle;

const PHASES: [Phase; 5] = [
    Phase::Research,
    Phase::TestPlanning,
    Phase::TestWriting,
    Phase::Implementation,
    Phase::Verification,
];

pub(super) fn phase_of(role: Role) -> Phase {
    match role {
        Role::Explore | Role::Docs => Phase::Research,
        Role::Planner => Phase::TestPlanning,
        Role::TestWriter => Phase::TestWriting,
        Role::Implementer => Phase::Implementation,
        Role::Runner => Phase::Verification,
    }
}

/// The first agent that can complete a phase.
fn agent_for<'f>(phase: Phase, facts: &Facts<'f>) -> Option<&'f str> {
    let roles = Role::ALL.into_iter().filter(|role| phase_of(*role) == phase);
    roles.flat_map(|role| facts.config.delegation.agents(role)).next()
}

/// The phases in force. One that no agent can complete is dropped.
pub(super) fn phases(facts: &Facts) -> impl Iterator<Item = Phase> {
    let listed = facts.config.delegation.phases.as_deref().unwrap_or(&PHASES);
    PHASES
        .into_iter()
        .filter(move |phase| listed.contains(phase) && agent_for(*phase, facts).is_some())
}

/// The verdicts that verification rests on: those of the changed suites, else of all.
pub(super) fn verdicts<'f>(facts: &Facts<'f>) -> Vec<(&'f Suite, SuiteVerdict)> {
    let counts =
        |suite: &&Suite| facts.changes.suites().is_empty() || facts.changes_to(suite).is_some();
    facts
        .suites_needed_at(NeededAt::Stop)
        .filter(counts)
        .map(|it| (it, facts.runs.verdict(it)))
        .collect()
}

fn shortfall(facts: &Facts) -> Option<String> {
    verdicts(facts).into_iter().find_map(|(suite, verdict)| {
        let assessment = completion::assess(facts, suite, &verdict, suite.stop_needs);
        matches!(assessment, Assessment::Unmet | Assessment::OldFailures)
            .then(|| completion::state(facts, &verdict))
    })
}

impl Cycle {
    pub(super) fn finish(&mut self, agent: &str, roles: &[Role], facts: &Facts) {
        let agent = text::one_line(agent, 60);
        if self.called.last() != Some(&agent) {
            push_bounded(&mut self.called, agent, 30);
        }
        for role in roles {
            self.finished.insert(phase_of(*role));
            self.verdict_is_due |= matches!(role, Role::Implementer | Role::Runner);
            match role {
                Role::Explore => self.searches = 0,
                Role::Docs => self.fetches = 0,
                Role::Runner => self.verified_on = Some(facts.content()),
                _ => {}
            }
        }
    }

    /// The first phase before `limit` that is not complete.
    pub(super) fn first_open(&self, limit: Phase, facts: &Facts) -> Option<Phase> {
        phases(facts).filter(|phase| *phase < limit).find(|phase| match phase {
            Phase::Verification => !self.has_runner_seen_it(facts) || shortfall(facts).is_some(),
            Phase::TestPlanning => !self.finished.contains(phase) && !facts.project.has_test_plan(),
            _ => !self.finished.contains(phase),
        })
    }

    fn has_runner_seen_it(&self, facts: &Facts) -> bool {
        self.verified_on.as_ref().is_some_and(|verified| *verified == facts.content())
    }

    /// Each phase, and the agents that have finished.
    pub(super) fn progress(&self, open: Phase, facts: &Facts) -> String {
        let state = |phase: Phase| match phase.cmp(&open) {
            std::cmp::Ordering::Less => format!("{phase} (done)"),
            std::cmp::Ordering::Equal => format!("{phase} (open)"),
            std::cmp::Ordering::Greater => phase.to_string(),
        };
        let agents =
            if self.called.is_empty() { "none".to_owned() } else { text::list(&self.called, 10) };
        format!(
            "Phases: {}\nAgents finished: {agents}",
            phases(facts).map(state).collect::<Vec<_>>().join(" > ")
        )
    }

    pub(super) fn next_step(&self, open: Phase, facts: &Facts) -> String {
        let call = |phase| agent_for(phase, facts).map(|agent| names::call(agent, facts));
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
    pub fn describe(&self, facts: &Facts) -> String {
        let open = self.first_open(Phase::Complete, facts).unwrap_or(Phase::Complete);
        format!(
            "Delegation phase: {open}\n{}\n{}",
            self.progress(open, facts),
            self.next_step(open, facts)
        )
    }
}
