//! Finds the results of a test, as its source defines it, in a runner's report.

use std::collections::BTreeSet;

use greenlatch_evidence::ledger::base_name;
use greenlatch_model::report::{Report, TestCase, TestState};
use greenlatch_model::syntax::TestDefinition;
use greenlatch_model::text::words;
use greenlatch_model::{files, text};

use crate::gaps::names::fits_title;

/// Where a report has a test: its module, and its full name up to the test's own.
pub type Place = (String, String);

/// A new or changed test.
pub struct Test {
    pub file: String,
    pub definition: TestDefinition,
}

impl Test {
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// Whether it is this test of another version of its file.
    pub fn is(&self, file: &str, other: &TestDefinition) -> bool {
        self.file == file && self.name() == other.name && self.definition.groups == other.groups
    }

    pub fn shown(&self) -> String {
        let TestDefinition { name, groups, line } = &self.definition;
        let title: Vec<_> = groups.iter().chain([name]).map(String::as_str).collect();
        text::one_line(&format!("{}:{line} {}", self.file, title.join(" > ")), 300)
    }

    /// The places of its results. Of namesakes, those that are closest to its file and groups.
    pub fn places_in(&self, report: &Report) -> BTreeSet<Place> {
        let own = self.definition.groups.iter().chain([&self.file]);
        let own: BTreeSet<_> = own.flat_map(|text| words(text)).collect();
        let closeness = |(module, prefix): &Place| {
            let theirs: BTreeSet<_> = words(module).chain(words(prefix)).collect();
            let shared = theirs.intersection(&own).count();
            (shared, std::cmp::Reverse(theirs.len() - shared))
        };
        let places = report.tests.iter().filter_map(|case| self.place_of(case));
        let places: Vec<_> = places.filter(|(module, _)| self.may_be_in(module)).collect();
        let closest = places.iter().map(closeness).max();
        places.into_iter().filter(|place| Some(closeness(place)) == closest).collect()
    }

    /// Its results at these places, one for each set of parameters.
    pub fn results<'r>(&self, report: &'r Report, places: &BTreeSet<Place>) -> Vec<&'r TestCase> {
        let is_own = |case: &&TestCase| self.place_of(case).is_some_and(|at| places.contains(&at));
        report.tests.iter().filter(is_own).collect()
    }

    /// A module that is a script's path is the test's file, or holds only a namesake.
    fn may_be_in(&self, module: &str) -> bool {
        let is_script = module.contains(['/', '.'])
            && files::extension(module) == files::extension(&self.file)
            && !self.file.ends_with(".py");
        !is_script || files::name(module) == files::name(&self.file)
    }

    fn place_of(&self, case: &TestCase) -> Option<Place> {
        let (name, full) = (self.name(), case.full_name.as_str());
        let prefix = match files::extension(&self.file).as_str() {
            // Subtests and rstest's cases come after the function's name.
            "go" => (full.split('/').next() == Some(name)).then_some("")?,
            "rs" => {
                let path = format!("::{full}::");
                &full[..path.rfind(&format!("::{name}::"))?]
            }
            _ if base_name(&case.name) == name || fits_title(name, &case.name) => {
                &full[..full.rfind(&case.name).unwrap_or(0)]
            }
            _ => return None,
        };
        Some((case.module.clone(), prefix.to_owned()))
    }
}

/// How a test ended, all its parameters taken together, and the first failure's message.
pub fn ending(results: &[&TestCase]) -> Option<(TestState, String)> {
    let with = |state| results.iter().find(|case| case.state == state);
    let case = with(TestState::Failed).or(with(TestState::Passed)).or(results.first())?;
    Some((case.state, gist(case.message.as_deref().unwrap_or_default())))
}

/// The line of a message or an output that says most.
pub fn gist(message: &str) -> String {
    let lines = || message.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_cause = |line: &&str| {
        ["E  ", "error", "assertion", "panic: "].iter().any(|start| line.starts_with(start))
            || line.contains("Error: ")
            || line.contains(".go:")
    };
    let is_heading =
        |line: &&str| line.starts_with(['#', '>', '●']) || line.starts_with("thread '");
    let line = lines().find(is_cause).or_else(|| lines().find(|line| !is_heading(line)));
    text::one_line(line.unwrap_or_default().trim_start_matches("E  "), 160)
}
