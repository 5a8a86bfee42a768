//! Failures, and what it takes for a later run to close one.

use std::collections::{BTreeSet, HashMap};

use greenlatch_model::report::{Outcome, TestCase, TestState};
use greenlatch_model::run::{Conditions, Run, Scope};
use greenlatch_model::{Timestamp, text};
use serde::{Deserialize, Serialize};

use crate::git::Position;
use crate::{Mark, store};

const MAX_FAILURES: usize = 200;
const MAX_MESSAGES: usize = 5;
const NAME_LIMIT: usize = 400;

/// The content and the commit at some point in the past.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// The content.
    pub mark: Mark,
    /// Where HEAD stood.
    pub position: Position,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Failure {
    pub module: String,
    /// Empty for a failure that is no single test's.
    pub name: String,
    pub full_name: String,
    pub message: Option<String>,
    /// Python did not find a module. The message may be dropped, and this is kept.
    #[serde(default)]
    pub lacks_a_module: bool,
    pub origin: Origin,
    /// Where it stands for failures that are not named: how many there are with the named ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub out_of: Option<usize>,
}

fn tells_of_a_missing_module(message: Option<&str>) -> bool {
    message.is_some_and(|text| text.contains("No module named"))
}

/// The run in which something failed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Origin {
    pub sequence: u64,
    pub time: Timestamp,
    pub moment: Moment,
    /// A key of the command.
    pub command: String,
    /// The report's format.
    #[serde(default)]
    pub format: String,
    /// How many tests ran in it.
    pub ran: u64,
    pub full: bool,
    #[serde(default)]
    pub conditions: Conditions,
    /// Since the last green, code had been deleted and nothing else: what fails tested that code.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_deletion: bool,
}

/// A test's name without its parameters, or a doctest's line, which edits change freely.
pub fn base_name(name: &str) -> &str {
    let end = match name.as_bytes().last() {
        Some(b']') => name.find('[').filter(|at| *at > 0),
        _ if name.contains('(') => name.rfind(" (line "),
        _ => None,
    };
    name[..end.unwrap_or(name.len())].trim_end()
}

fn bounded(name: &str) -> String {
    text::shorten(name, NAME_LIMIT)
}

impl Failure {
    pub fn is_test(&self) -> bool {
        !self.name.is_empty()
    }

    pub fn shown(&self) -> String {
        let name = text::one_line(&self.full_name, NAME_LIMIT);
        match &self.origin.conditions.stricter[..] {
            [] => name,
            added => format!("{name} (with `{}`)", text::one_line(&added.join(" "), 80)),
        }
    }

    pub fn is_among(&self, names: &[String]) -> bool {
        let is_named = |known: &String| {
            [&self.name, base_name(&self.name), &self.full_name].contains(&known.as_str())
                || (known.ends_with(&self.name) && words(&[known]).is_subset(&self.words()))
        };
        self.is_test() && names.iter().any(is_named)
    }

    fn of_test(test: &TestCase, origin: &Origin) -> Self {
        Self {
            module: bounded(&test.module),
            name: bounded(&test.name),
            full_name: bounded(&test.full_name),
            message: test.message.clone(),
            lacks_a_module: tells_of_a_missing_module(test.message.as_deref()),
            origin: origin.clone(),
            out_of: None,
        }
    }

    fn outside_tests(full_name: &str, message: Option<&str>, origin: &Origin) -> Self {
        Self {
            module: String::new(),
            name: String::new(),
            full_name: bounded(full_name),
            message: message.map(str::to_owned),
            lacks_a_module: tells_of_a_missing_module(message),
            origin: origin.clone(),
            out_of: None,
        }
    }

    fn words(&self) -> BTreeSet<&str> {
        words(&[&self.module, &self.full_name])
    }

    /// Formats spell a test's place differently (`tests/a.py::T`, `tests.a.T`), but in the same
    /// words; a namesake elsewhere has a word of its own. Within one format, the spelling is the same.
    fn is_in_place_of(&self, format: &str, module: &str, full_name: &str) -> bool {
        if self.origin.format == format && !self.module.is_empty() && !module.is_empty() {
            return self.module == bounded(module) && self.full_name == bounded(full_name);
        }
        let (own, other) = (self.words(), words(&[module, full_name]));
        own.is_subset(&other) || other.is_subset(&own)
    }
}

fn words<'a>(texts: &[&'a str]) -> BTreeSet<&'a str> {
    let is_ending = |word: &&str| matches!(*word, "" | "py" | "rb" | "php" | "rs" | "go");
    let split = |text: &'a str| text.split(|c: char| !c.is_alphanumeric() && c != '_');
    texts.iter().copied().flat_map(split).filter(|word| !is_ending(word)).collect()
}

/// Whether one of these names of known failures is the test's.
pub fn is_excused(test: &TestCase, names: &[String]) -> bool {
    Failure::of_test(test, &Origin::default()).is_among(names)
}

/// Everything that failed in a run.
pub(super) fn of_run(run: &Run, origin: &Origin) -> Vec<Failure> {
    let report = &run.report;
    let errors = report.errors.iter();
    let errors =
        errors.map(|error| Failure::outside_tests(&error.name, Some(&error.message), origin));
    let failed = report.tests.iter().filter(|test| test.state == TestState::Failed);
    let failed = failed.map(|test| Failure::of_test(test, origin));
    let mut failures: Vec<_> = errors.chain(failed).take(MAX_FAILURES).collect();
    let named = failures.iter().filter(|failure| failure.is_test()).count() as u64;
    if report.counts.failed > named {
        let rest = text::counted(report.counts.failed - named, "unnamed failure");
        let out_of = Some(report.errors.len() + report.counts.failed as usize);
        failures.push(Failure { out_of, ..Failure::outside_tests(&rest, None, origin) });
    } else if report.errors.len() > MAX_FAILURES {
        let rest = Failure::outside_tests("further failures", None, origin);
        failures.push(Failure { out_of: Some(report.errors.len()), ..rest });
    } else if let (true, Outcome::Failed, Some(code)) =
        (failures.is_empty(), report.outcome(run.exit_code), run.exit_code)
    {
        let message = "no test failed, but the command did; see its output";
        failures.push(Failure::outside_tests(
            &format!("exit status {code}"),
            Some(message),
            origin,
        ));
    }
    failures
}

/// Puts `new` in front of `failures`, each failure once and within bounds.
pub(super) fn merge(failures: &mut Vec<Failure>, new: &[Failure]) {
    let repeats = |old: &Failure, new: &Failure| {
        old.name == new.name && old.is_in_place_of(&new.origin.format, &new.module, &new.full_name)
    };
    failures.retain(|old| !new.iter().any(|new| repeats(old, new)));
    failures.splice(..0, new.iter().cloned());
    keep_first(failures, MAX_FAILURES, MAX_MESSAGES);
}

pub(super) fn condense(failures: &mut Vec<Failure>) {
    keep_first(failures, 30, 1);
}

/// How many failures these are, with those that are not named.
pub(super) fn total(failures: &[Failure]) -> usize {
    let named = failures.iter().filter(|failure| failure.out_of.is_none()).count();
    failures.iter().filter_map(|failure| failure.out_of).fold(named, usize::max)
}

/// The rest become one failure, which only a full pass closes.
fn keep_first(failures: &mut Vec<Failure>, most: usize, most_messages: usize) {
    if let Some(dropped) = failures.get(most) {
        let rest = Failure::outside_tests("further failures", None, &dropped.origin);
        let rest = Failure { out_of: Some(total(failures)), ..rest };
        failures.splice(most.., [rest]);
    }
    failures.iter_mut().skip(most_messages).for_each(|failure| failure.message = None);
}

/// What a run shows of earlier failures.
pub(super) struct Showing<'a> {
    run: &'a Run,
    passed: bool,
    /// By name, cut as a failure's is.
    namesakes: HashMap<String, Vec<&'a TestCase>>,
}

impl<'a> Showing<'a> {
    pub fn new<'f>(run: &'a Run, failures: impl Iterator<Item = &'f Failure>) -> Self {
        let wanted: BTreeSet<_> = failures.map(|failure| failure.name.as_str()).collect();
        let mut namesakes = HashMap::<_, Vec<_>>::new();
        let is_wanted = |name: &str| {
            wanted.contains(name)
                || (name.len() > NAME_LIMIT && wanted.contains(&bounded(name)[..]))
        };
        for test in run.report.tests.iter().filter(|test| is_wanted(&test.name)) {
            namesakes.entry(bounded(&test.name)).or_default().push(test);
        }
        Self { run, passed: run.report.outcome(run.exit_code) == Outcome::Passed, namesakes }
    }

    /// Whether it shows the failure mended, and is no laxer than the run that showed it.
    pub fn closes(&self, failure: &Failure) -> bool {
        !self.is_too_lax_for(failure) && self.passes(failure)
    }

    /// The same for a failure on this very content. Only the way in which the test is run has
    /// changed, so a pass in another order or with other workers shows nothing mended.
    pub fn closes_unchanged(&self, failure: &Failure) -> bool {
        self.closes(failure) && self.run.conditions.differ_no_more_than(&failure.origin.conditions)
    }

    /// Whether the failure could be there still, and not show in this run.
    pub fn is_too_lax_for(&self, failure: &Failure) -> bool {
        let (now, then) = (&self.run.conditions, &failure.origin.conditions);
        // A build that breaks only with an added flag, as under `--all-features`, is not the suite's.
        let is_as_strict = now.check_as_much_as(then) || !failure.is_test();
        let hides_it = now.imports_more && !then.imports_more && failure.lacks_a_module;
        !now.allow_no_more_than(then) || !is_as_strict || hides_it
    }

    /// Whether the failure's own test passed in this run, or what failed around tests is mended.
    pub fn passes(&self, failure: &Failure) -> bool {
        let (run, origin) = (self.run, &failure.origin);
        let is_full = run.target.scope == Scope::Full;
        let is_repeat = !run.command.is_empty() && origin.command == store::key(&run.command);
        if !failure.is_test() {
            return self.passed && (is_full || is_repeat);
        }
        if let Some(namesakes) = self.namesakes.get(failure.name.as_str()) {
            let is_it = |test: &&&TestCase| {
                failure.is_in_place_of(&run.report.format, &test.module, &test.full_name)
            };
            let is_pass = |test: &&TestCase| test.state == TestState::Passed;
            return match namesakes.iter().filter(is_it).copied().collect::<Vec<_>>() {
                own if !own.is_empty() => own.iter().all(is_pass),
                _ => {
                    is_full
                        && run.report.counts.ran() >= origin.ran
                        && namesakes.iter().all(is_pass)
                }
            };
        }
        if run.report.counts_packages {
            // Only a full run is reviewed for a test that was skipped or removed.
            return self.passed && is_full;
        }
        let none_missing = run.report.counts.ran() >= origin.ran;
        if run.report.names_passes() {
            return self.passed && is_full && none_missing && self.passes_other_cases(failure);
        }
        self.passed && if is_full || is_repeat { none_missing } else { self.selects(failure) }
    }

    /// Whether a failure that it closes is flaky: nothing but chance can have made it fail before.
    pub fn shows_flaky(&self, failure: &Failure) -> bool {
        let (now, then) = (&self.run.conditions, &failure.origin.conditions);
        failure.is_test() && then.allow_no_more_than(now) && then.is_elsewhere == now.is_elsewhere
    }

    /// Parameters such as a time or an address differ in every run, so the name never comes back.
    fn passes_other_cases(&self, failure: &Failure) -> bool {
        let name = base_name(&failure.name);
        let tests = self.run.report.tests.iter();
        let mut cases = tests.filter(|test| base_name(&test.name) == name).peekable();
        failure.origin.full
            && cases.peek().is_some()
            && cases.all(|test| test.state == TestState::Passed)
    }

    /// Whether the command asks for this very test, and nothing was skipped.
    fn selects(&self, failure: &Failure) -> bool {
        let typed = words(&[&self.run.command]);
        let excluding = ["not", "deselect", "skip", "ignore", "exclude", "invert"];
        let is_path = |word: &&str| word.contains('/') || word.contains("::");
        let mut paths = self.run.command.split_whitespace().skip(1).filter(is_path).peekable();
        let in_place =
            paths.peek().is_none() || paths.any(|path| words(&[path]).is_subset(&failure.words()));
        let is_asked_for = words(&[&failure.name]).is_subset(&typed) && in_place;
        let may_exclude = excluding.iter().any(|word| typed.contains(word));
        is_asked_for && !may_exclude && self.run.report.counts.skipped == 0
    }
}
