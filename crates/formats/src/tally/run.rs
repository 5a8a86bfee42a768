//! One run within a stream: from a runner's first line to its summary.

use std::collections::HashMap;

use greenlatch_model::report::{Counts, TestCase, TestState};

use crate::merge::{sum, total};

/// Named tests with the totals that they are part of.
#[derive(Default)]
pub struct Results {
    pub tests: Vec<TestCase>,
    pub counts: Counts,
}

impl Results {
    pub fn add(&mut self, mut other: Self) {
        if self.tests.is_empty() {
            self.tests = other.tests;
        } else {
            self.tests.append(&mut other.tests);
        }
        self.counts = sum(self.counts, other.counts);
    }
}

#[derive(Default)]
pub struct Run {
    /// The results seen one by one.
    pub named: Results,
    /// Where in `named` each failure is, by module and full name.
    pub failures: HashMap<(String, String), usize>,
    /// A line showed beyond doubt that the run had begun.
    pub opened: bool,
    pub announced: Option<u64>,
    pub summary: Option<Counts>,
    /// Whole runs seen while this one was open: its tests' output, or the runs after its crash.
    pub inner: Results,
}

impl Run {
    /// Whether `summary` tells of every announced test. A test can fail more than once.
    pub fn is_accounted_for(&self, summary: Counts) -> bool {
        self.announced.is_none_or(|all| total(summary) >= all && summary.passed <= all)
    }

    pub fn is_closed(&self) -> bool {
        self.summary.is_some_and(|summary| self.is_accounted_for(summary))
    }

    /// Why this is not a whole run.
    pub fn shortfall(&self) -> Option<String> {
        let seen = total(self.summary.unwrap_or(self.named.counts));
        match (self.summary, self.announced) {
            (Some(_), Some(all)) if !self.is_closed() => {
                Some(format!("the summary counts {seen} of the {all} tests announced"))
            }
            (Some(_), _) => None,
            (None, Some(all)) => Some(format!("a run of {all} announced tests has no summary")),
            (None, None) => Some("the output ends before the run's summary".to_owned()),
        }
    }

    /// The run's results. The summary gives the totals, but can't take back a named failure.
    pub fn results(mut self) -> Results {
        let keeps_inner = !self.is_closed() || self.announced.is_none();
        let named = self.named.counts;
        let mut counts = self.summary.unwrap_or(named);
        counts.failed = counts.failed.max(named.failed);
        if named.passed > counts.passed {
            // Some pass lines were printed by tests, and there is no telling which.
            self.named.tests.retain(|test| test.state != TestState::Passed);
        }
        let mut results = Results { tests: self.named.tests, counts };
        if keeps_inner || (counts.failed == 0 && self.inner.counts.failed > 0) {
            results.add(self.inner);
        }
        results
    }
}
