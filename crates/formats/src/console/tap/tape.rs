//! tape's TAP, in which a comment names a test and the points after it are its assertions.

use greenlatch_model::report::TestState;

use super::point::Point;
use crate::tally::Tally;
use crate::{naming, scan};

const MAX_WAITING: usize = 64;

#[derive(Default)]
pub struct Tape {
    /// The latest title, and what its assertions have come to.
    test: Option<(String, Option<TestState>)>,
    /// Titles with no assertion, such as those of groups. They count once a test has passed.
    waiting: Vec<String>,
}

impl Tape {
    pub fn title(&mut self, title: &str, tally: &mut Tally) {
        self.end_test(tally);
        let skipped = ["SKIP ", "TODO "].iter().find_map(|word| title.strip_prefix(word));
        let state = skipped.map(|_| TestState::Skipped);
        self.test = Some((scan::clean(skipped.unwrap_or(title)), state));
    }

    /// Returns whether the point belongs to a titled test.
    pub fn assertion(&mut self, point: &Point, tally: &mut Tally) -> bool {
        let Some((title, state)) = &mut self.test else { return false };
        tally.end_message();
        match point.state {
            // At an exit, every test that is left gets such a point under the latest title.
            TestState::Failed if point.name.starts_with("test exited without ending") => {
                tally.error(&point.name, "");
                *state = Some(TestState::Failed);
            }
            TestState::Failed => {
                tally.failure(naming::case("", title, title, TestState::Failed));
                tally.append_message(&point.name);
                *state = Some(TestState::Failed);
            }
            _ if matches!(state, Some(TestState::Failed | TestState::Passed)) => {}
            own => *state = Some(own),
        }
        true
    }

    /// The plan has come.
    pub fn end(mut self, tally: &mut Tally) {
        self.end_test(tally);
    }

    fn end_test(&mut self, tally: &mut Tally) {
        match self.test.take() {
            Some((title, None)) if self.waiting.len() < MAX_WAITING => self.waiting.push(title),
            Some((title, Some(state))) if state != TestState::Failed => {
                tally.record(naming::case("", &title, &title, state));
            }
            _ => {}
        }
        if tally.named().passed > 0 {
            for title in self.waiting.drain(..) {
                tally.record(naming::case("", &title, &title, TestState::Passed));
            }
        }
    }
}
