//! The accounting that the runners' own console readers share.
//!
//! One text may hold several runs, as of several binaries or packages. Their summaries add up, each
//! run that begins must reach its summary, and no summary takes back a named failure.

use std::collections::HashMap;

use greenlatch_model::report::{Counts, Report, RunError, TestCase, TestState};
use greenlatch_model::text::{MESSAGE_LIMIT, shorten};

const NO_SUMMARY: &str = "the output ends before the run's summary";
const MAX_ERRORS: usize = 20;

/// What a reader has found so far.
#[derive(Default)]
pub struct Reading {
    pub report: Report,
    /// Where each failure is among the tests, by its full name.
    failures: HashMap<String, usize>,
    explained: Option<Explained>,
    is_open: bool,
    is_recognised: bool,
}

/// Whose message the next lines belong to.
#[derive(Clone, Copy)]
enum Explained {
    Test(usize),
    Error(usize),
}

impl Reading {
    /// A run's first line.
    pub fn begin(&mut self) {
        if self.is_open {
            self.unfinished(NO_SUMMARY);
        }
        self.open();
    }

    /// A line that only a run in progress prints.
    pub fn open(&mut self) {
        (self.is_open, self.is_recognised, self.explained) = (true, true, None);
    }

    /// A run's summary.
    pub fn close(&mut self, Counts { passed, failed, skipped }: Counts) {
        let sum = &mut self.report.counts;
        sum.passed = sum.passed.saturating_add(passed);
        sum.failed = sum.failed.saturating_add(failed);
        sum.skipped = sum.skipped.saturating_add(skipped);
        (self.is_open, self.is_recognised, self.explained) = (false, true, None);
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn is_recognised(&self) -> bool {
        self.is_recognised
    }

    pub fn has_failure(&self) -> bool {
        !self.failures.is_empty() || self.report.counts.failed > 0 || !self.report.errors.is_empty()
    }

    /// One test's result. A failure may be named again, and the next lines then explain it.
    pub fn test(&mut self, [module, name, full_name]: [&str; 3], state: TestState) {
        let tests = &mut self.report.tests;
        self.explained = None;
        if state == TestState::Failed {
            let at = *self.failures.entry(full_name.to_owned()).or_insert(tests.len());
            self.explained = Some(Explained::Test(at));
            if at < tests.len() {
                return;
            }
        }
        let [module, name, full_name] =
            [module, name, full_name].map(|text| shorten(text, MESSAGE_LIMIT));
        tests.push(TestCase { module, name, full_name, state, message: None, flaky: false });
    }

    /// A failure outside any test, which the next lines explain further.
    pub fn error(&mut self, name: &str, message: &str) {
        let errors = &mut self.report.errors;
        let known = errors.iter().position(|error| error.name == name);
        if known.is_none() && errors.len() < MAX_ERRORS {
            errors.push(RunError { name: shorten(name, MESSAGE_LIMIT), message: String::new() });
        }
        self.explained = Some(Explained::Error(known.unwrap_or(errors.len() - 1)));
        self.explain(message);
    }

    /// The code does not build or load, so no summary is due.
    pub fn build_error(&mut self, message: &str) {
        self.close(Counts::default());
        self.error("build", message);
    }

    /// Adds a line to the message of the latest failure.
    pub fn explain(&mut self, line: &str) {
        let message = match self.explained {
            _ if line.trim().is_empty() => return,
            Some(Explained::Test(at)) => self.report.tests[at].message.get_or_insert_default(),
            Some(Explained::Error(at)) => &mut self.report.errors[at].message,
            None => return,
        };
        if message.len() < MESSAGE_LIMIT {
            *message = shorten(format!("{message}\n{}", line.trim()).trim_start(), MESSAGE_LIMIT);
        }
    }

    pub fn end_message(&mut self) {
        self.explained = None;
    }

    /// The output does not show a whole run. The first cause is kept.
    pub fn unfinished(&mut self, cause: &str) {
        self.report.unfinished.get_or_insert_with(|| cause.to_owned());
    }

    /// The output shows that a filter left tests out.
    pub fn narrowed(&mut self, sign: &str) {
        self.report.narrowed.get_or_insert_with(|| shorten(sign, MESSAGE_LIMIT));
    }

    /// The report, unless no line was surely this runner's.
    pub fn finish(mut self, format: &str) -> Option<Report> {
        if self.is_open {
            self.unfinished(NO_SUMMARY);
        }
        let Report { counts, tests, .. } = &mut self.report;
        counts.failed = counts.failed.max(self.failures.len() as u64);
        if tests.iter().filter(|it| it.state == TestState::Passed).count() as u64 > counts.passed {
            // Some of these lines were printed by tests, or belong to a run that did not end.
            tests.retain(|test| test.state != TestState::Passed);
        }
        self.is_recognised.then(|| Report { format: format.to_owned(), ..self.report })
    }
}

/// The counts of a summary that gives no number of passes.
pub fn out_of(total: u64, failed: u64, skipped: u64) -> Counts {
    Counts { passed: total.saturating_sub(failed).saturating_sub(skipped), failed, skipped }
}

/// The sum of the numbers that stand right before one of these words, as in `2 failed`.
pub fn before(text: &str, labels: &[&str]) -> u64 {
    sum_of_pairs(text, |number, label| labels.contains(&label).then_some(number))
}

/// The same for numbers that follow their word, as in `failed 2`.
pub fn behind(text: &str, labels: &[&str]) -> u64 {
    sum_of_pairs(text, |label, number| labels.contains(&label).then_some(number))
}

fn sum_of_pairs<'t>(text: &'t str, number: impl Fn(&'t str, &'t str) -> Option<&'t str>) -> u64 {
    let words = || text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let numbers = words().zip(words().skip(1)).filter_map(|(a, b)| number(a, b)?.parse().ok());
    numbers.fold(0, u64::saturating_add)
}

/// The two numbers of `2/3`.
pub fn fraction(word: &str) -> Option<(u64, u64)> {
    let (part, whole) = word.split_once('/')?;
    part.parse().ok().zip(whole.parse().ok())
}

/// Whether a compiler says here that a file with this ending has an error.
pub fn is_compiler_error(line: &str, ending: &str) -> bool {
    line.split_once(": error: ").is_some_and(|(place, _)| {
        place.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':').ends_with(ending)
    })
}
