//! Has a command run only the tests that have just failed in it.

use greenlatch_model::report::TestCase;

use super::Launch;
use crate::runners::flags::{Effect, Flag};

const KEEP_GOING: &str = "--no-fail-fast";
/// Settings by which a runner gives up early, or makes a check only once all tests have passed.
const WHOLE_RUN_KEYS: [&str; 3] = ["bail", "coverageThreshold", "thresholds"];
/// More names than this may not fit on a command line.
const MAX_TESTS: usize = 100;

impl Launch<'_> {
    /// Has a runner that gives up at a failure by default try all its tests.
    pub fn past_failures(mut self) -> Self {
        let can_go_on = self.reachable_runner().is_some_and(|(own, _)| {
            own.fails_fast()
                && own.with(Effect::FailsFast).next().is_none()
                && own.runner.flags.harmless.contains(&KEEP_GOING)
        });
        if can_go_on {
            self.last_words.push(KEEP_GOING.to_owned());
            for own in self.plan.calls.iter_mut().filter_map(|(_, call)| call.selection.as_mut()) {
                own.flags.push(Flag::implied(KEEP_GOING, Effect::Harmless));
            }
        }
        self
    }

    /// The command for just these tests. `None` if there is none, or if their failure may have kept
    /// the command from some of its work. Its run is no run of the suite, and must not be recorded.
    pub fn narrowed_to(mut self, failed: &[&TestCase]) -> Option<Self> {
        let (selection, _) = self.reachable_runner()?;
        let ends_with_tests = self.plan.calls.last().is_some_and(|(_, call)| call.runs_tests());
        let did_all = ends_with_tests
            && !selection.fails_fast()
            && !selection.measures_coverage()
            && !WHOLE_RUN_KEYS.iter().any(|key| selection.is_configured(key));
        (did_all && failed.len() <= MAX_TESTS).then_some(())?;
        let words = (selection.runner.retry)(selection, failed)?;
        self.last_words.extend(words);
        Some(self)
    }
}
