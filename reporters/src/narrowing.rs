//! Whether a change to a runner's config, or to the test script, leaves tests out.

mod builds;
mod checkers;
mod coroutines;
pub(crate) mod cpp;
mod doctests;
mod exits;
mod floors;
mod leniency;
mod scripts;
mod suppressions;
#[cfg(test)]
mod tests;
mod workflows;

use std::borrow::Cow;
use std::path::Path;

use greenlatch_model::event::FileChange;
use greenlatch_model::files::{self, FileKinds};
use greenlatch_model::globs::is_within;
use greenlatch_model::syntax::{Setting, TestChange, TestChangeKind, TestComparison, Unchecked};
use greenlatch_model::tooling::{self, Checker};
use greenlatch_syntax::code;

use crate::runners::configs::{
    Configs, HOOKS, NAMING, PLACING, is_runner_config, names_a_test, owner,
};
use crate::runners::pytest;
use crate::settings;
pub(crate) use builds::is_build_script;
pub use coroutines::never_run;
use scripts::Script;

/// Places that hold no tests, or those of another runner.
#[rustfmt::skip]
const NO_TESTS: &[&str] = &[
    "node_modules", "dist", "build", "out", "target", "vendor", "coverage", "venv", "git", "next",
    "tox", "cache", "tmp", "fixtures", "testdata", "helpers", "mocks", "e2e", "playwright",
    "cypress", "docs", "worktrees", "claude", "egg",
];

/// How the changes treat the tests, in their source and in the runners' config.
pub fn compare_tests(changes: &[FileChange], kinds: &FileKinds) -> TestComparison {
    let mut comparison = code::compare_tests(changes, kinds);
    compare(changes, &mut comparison);
    // These are judged only with all changes, since a floor or a job may move to another file.
    let of_kind = |is_it: fn(&str) -> bool| {
        // A package that goes takes its settings along.
        let goes_whole = |config: &FileChange| {
            let mut inside =
                changes.iter().filter(|it| is_within(&it.path, files::parent(&config.path)));
            config.after.is_none()
                && inside
                    .any(|it| it.after.is_none() && files::is_code(&it.path) && !is_it(&it.path))
        };
        Vec::from_iter(
            changes
                .iter()
                .filter(|it| is_it(&it.path) && !code::is_sample(&it.path) && !goes_whole(it)),
        )
    };
    let may_have_floor = |path: &str| {
        is_runner_config(path) || tooling::is_coverage_config(path) || tooling::is_workflow(path)
    };
    comparison.weakenings.extend(cpp::weakenings(changes));
    comparison.weakenings.extend(builds::left_out(changes, kinds));
    comparison.weakenings.extend(changes.iter().filter_map(|it| exits::added(it, kinds)));
    comparison.weakenings.extend(floors::lowered(&of_kind(may_have_floor)));
    let is_config = |path: &str| {
        has_runner_settings(path)
            || tooling::is_coverage_config(path)
            || tooling::is_cargo_config(path)
    };
    comparison.tampering.extend(leniency::added(&of_kind(is_config), changes, kinds));
    let may_steer_a_checker =
        |path: &str| has_runner_settings(path) || Checker::of_file(path).is_some();
    comparison.tampering.extend(checkers::eased(&of_kind(may_steer_a_checker), changes, kinds));
    comparison.tampering.extend(suppressions::added(changes));
    comparison.tampering.extend(changes.iter().filter_map(doctests::switched_off));
    comparison.weakenings.extend(workflows::left_out(&of_kind(tooling::is_workflow)));
    comparison
}

/// A build script steers the tests too, but is not read as settings.
fn has_runner_settings(path: &str) -> bool {
    is_runner_config(path) && !is_build_script(path)
}

/// The tests that an edit of a runner's config or of the test script leaves out.
pub fn narrowings(change: &FileChange) -> Vec<TestChange> {
    let mut comparison = TestComparison::default();
    compare(std::slice::from_ref(change), &mut comparison);
    comparison.weakenings
}

fn compare(changes: &[FileChange], comparison: &mut TestComparison) {
    let mut configs = Vec::new();
    let is_config = |path: &str| has_runner_settings(path) && !code::is_sample(path);
    for change in changes.iter().filter(|change| is_config(&change.path)) {
        let read = |text: &Option<String>| {
            let mut all = settings::read(&change.path, text.as_deref().unwrap_or_default())?;
            all.retain(|one| scripts::is_script(one) || owner(&change.path, one).is_some());
            Some(all)
        };
        match read(&change.before).zip(read(&change.after)) {
            Some((before, after)) => configs.push((change, before, after)),
            None => comparison.unchecked.push(Unchecked::UnparsedConfig(change.path.clone())),
        }
    }
    // A setting may have come from another file.
    let mut known: Vec<String> = Vec::new();
    for (change, before, _) in &configs {
        known.extend(before.iter().map(|setting| setting.value.clone()));
        known.extend(Script::of(&change.path, before).filters);
    }
    for (change, before, after) in configs.iter().filter(|(change, ..)| change.after.is_some()) {
        let config = Config { change, changes, known: &known, found: &mut comparison.weakenings };
        config.compare(before, after);
        comparison
            .rediscovering
            .extend(rediscovers(change, before, after).then(|| change.path.clone()));
    }
}

/// Whether the edit replaces the runner's own way to find tests. Only a run shows what is lost.
fn rediscovers(change: &FileChange, before: &[Setting], after: &[Setting]) -> bool {
    let path = &change.path;
    let is_first_of_its_kind = |one: &Setting| {
        let including = owner(path, one).map(|it| it.configs.including);
        including.is_some_and(|keys| [keys, &PLACING, &NAMING].concat().contains(&one.key()))
            && !before.iter().any(|old| old.key() == one.key())
    };
    let has = |text: &Option<String>, hook: &str| text.as_ref().is_some_and(|it| it.contains(hook));
    let (old, new) = (Script::of(path, before), Script::of(path, after));
    let recurses = |script: &Script| script.stricter.iter().any(|flag| flag == "--recursive");
    after.iter().any(is_first_of_its_kind)
        || HOOKS.iter().any(|hook| has(&change.after, hook) && !has(&change.before, hook))
        || (old.runs > 0 && !old.names_places && new.names_places)
        || (recurses(&old) && !recurses(&new))
}

/// The changes, with the settings that a new config puts out of use as its earlier text.
pub fn with_replaced_settings<'c>(root: &Path, changes: &'c [FileChange]) -> Cow<'c, [FileChange]> {
    let mut all = Cow::Borrowed(changes);
    for (at, change) in changes.iter().enumerate().filter(|(_, it)| it.before.is_none()) {
        if let Some(text) = pytest::replaced_by(&root.join(&change.path)) {
            all.to_mut()[at].before = Some(text);
        }
    }
    all
}

/// The part of a pattern before its first wildcard.
fn fixed_part(pattern: &str) -> &str {
    let pattern = pattern.trim_start_matches("<rootDir>").trim_start_matches(['.', '/']);
    pattern.split(['*', '{', '(', '?']).next().unwrap_or_default().trim_end_matches(['.', '/'])
}

struct Config<'c> {
    change: &'c FileChange,
    changes: &'c [FileChange],
    /// The values and filters that any changed config had before.
    known: &'c [String],
    found: &'c mut Vec<TestChange>,
}

impl Config<'_> {
    fn compare(mut self, before: &[Setting], after: &[Setting]) {
        let path = &self.change.path;
        let keys_for = |one: &Setting| owner(path, one).map_or(&Configs::NONE, |it| &it.configs);
        let excludes = |one: &Setting| {
            one.keys.iter().any(|key| keys_for(one).excluding.contains(&key.as_str()))
                || one.value.starts_with('!')
        };
        for setting in after.iter().filter(|setting| !before.contains(setting)) {
            let (key, value) = (setting.key(), &*setting.value);
            if keys_for(setting).switches.contains(&(key, value)) && self.change.before.is_some() {
                self.report(key, TestChangeKind::SwitchedOff(key.to_owned()));
            } else if excludes(setting) && self.leaves_out(value, key == Setting::HOOK) {
                self.report(value, TestChangeKind::Excluded(value.to_owned()));
            }
        }
        let includes =
            |one: &&Setting| keys_for(one).including.contains(&one.key()) && !excludes(one);
        let places = |all: &[Setting]| -> Vec<String> {
            all.iter().filter(includes).map(|one| one.value.clone()).collect()
        };
        self.places(&places(before), &places(after));
        let (old, new) = (Script::of(path, before), Script::of(path, after));
        for filter in new.filters.iter().filter(|filter| !old.filters.contains(filter)) {
            if self.leaves_out(filter, false) {
                let anchor = filter.split(' ').next_back().unwrap_or_default();
                self.report(anchor, TestChangeKind::Filtered(filter.clone()));
            }
        }
        if new.runs_less_than(&old) {
            self.report("test", TestChangeKind::FewerRuns);
        } else if old.runs > 0 && new.runs <= old.runs {
            self.places(&old.paths, &new.paths);
        }
    }

    /// Whether a new exclusion is likely to hit tests that ran before.
    fn leaves_out(&self, value: &str, is_hook: bool) -> bool {
        let mut words = value.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let is_harmless = words.any(|word| NO_TESTS.contains(&word.trim_matches('_')));
        let last = fixed_part(value.split(' ').next_back().unwrap_or_default());
        let mut hit =
            self.changes.iter().filter(|change| !last.is_empty() && change.path.contains(last));
        let is_all_new = hit.clone().next().is_some() && hit.all(|change| change.before.is_none());
        (is_hook || !self.known.iter().any(|known| known == value))
            && (names_a_test(value)
                || is_hook
                || (self.change.before.is_some() && !is_harmless && !is_all_new))
    }

    /// Compares the places in which tests are looked for. With none, it is everywhere.
    fn places(&mut self, old: &[String], new: &[String]) {
        let is_fresh = |place: &&String| !old.contains(place) && !self.known.contains(place);
        let fresh: Vec<&String> = new.iter().filter(is_fresh).collect();
        let is_moved = |place: &str| {
            let is_inside = |change: &FileChange| change.path.contains(fixed_part(place));
            self.changes.iter().any(|change| change.after.is_none() && is_inside(change))
        };
        let is_inside = |inner: &str, outer: &str| {
            inner != outer
                && fixed_part(inner).starts_with(fixed_part(outer))
                && fixed_part(inner) != fixed_part(outer)
        };
        let is_dropped = |place: &&String| {
            let is_replaced = fresh.iter().any(|new| !is_inside(new, place) && !names_a_test(new));
            let is_covered = new.iter().any(|new| is_inside(place, new));
            let is_anywhere = fixed_part(place).is_empty()
                && !fresh.is_empty()
                && !fresh.iter().any(|new| names_a_test(new))
                && place.contains("**/");
            !new.contains(place) && !is_replaced && !is_covered && !is_moved(place) && !is_anywhere
        };
        let is_picked =
            old.is_empty() && !fresh.is_empty() && new.iter().all(|place| names_a_test(place));
        if let Some(first) =
            new.first().filter(|_| is_picked || old.iter().any(|place| is_dropped(&place)))
        {
            self.report(first, TestChangeKind::NarrowedTo(new.to_vec()));
        }
    }

    fn report(&mut self, anchor: &str, kind: TestChangeKind) {
        self.found.push(placed(self.change, anchor, kind));
    }
}

/// A finding on the first new line that holds `anchor`.
fn placed(change: &FileChange, anchor: &str, kind: TestChangeKind) -> TestChange {
    let [before, after] = change.sides();
    let fresh = after.lines().zip(1..).filter(|(line, _)| !before.lines().any(|old| old == *line));
    let line = fresh.clone().find(|(line, _)| line.contains(anchor)).or(fresh.clone().next());
    TestChange {
        file: change.path.clone(),
        line: line.map_or(1, |(_, number)| number),
        test: None,
        kind,
    }
}
