//! Whether a change to a runner's config, or to the test script, leaves tests out.

mod scripts;
mod settings;

use greenlatch_model::event::FileChange;
use greenlatch_model::files::{is_runner_config, name};
use greenlatch_model::syntax::{TestChange, TestChangeKind, TestComparison, Unchecked};

use scripts::Script;
use settings::Setting;

/// Keys whose values are left out of a run, or choose what is in it by name.
#[rustfmt::skip]
const EXCLUDING: &[&str] = &[
    "testPathIgnorePatterns",  "pathIgnorePatterns", "exclude", "ignore",
    "norecursedirs", "collect_ignore", "collect_ignore_glob", "testNamePattern", "grep", "fgrep",
    "default-filter", "excludedGroups", "excludeTags", "excludeTestsMatching",
    "includeTestsMatching", "hook",
];
/// Keys whose values are where tests are looked for.
#[rustfmt::skip]
const INCLUDING: &[&str] = &[
    "testMatch", "testRegex", "include", "roots", "testpaths", "python_files", "spec", "directory",
    "file",
];
/// Settings that switch the tests, or their failures, off.
#[rustfmt::skip]
const SWITCHES: [(&str, &str); 9] = [
    ("skipTests", "true"), ("maven.test.skip", "true"), ("skip", "true"), ("enabled", "false"),
    ("testFailureIgnore", "true"), ("ignoreFailures", "true"), ("autotests", "false"),
    ("test", "false"), ("dangerouslyIgnoreUnhandledErrors", "true"),
];
/// Places that hold no tests, or those of another runner.
#[rustfmt::skip]
const NO_TESTS: &[&str] = &[
    "node_modules", "dist", "build", "out", "target", "vendor", "coverage", "venv", "git", "next",
    "tox", "cache", "tmp", "fixtures", "testdata", "helpers", "mocks", "e2e", "playwright",
    "cypress", "docs", "worktrees", "claude", "egg",
];

/// Adds what the changes do to the runners' config.
pub fn compare(changes: &[FileChange], comparison: &mut TestComparison) {
    let mut configs = Vec::new();
    let is_config = |path: &str| is_runner_config(path) && !super::weakening::is_sample(path);
    for change in changes.iter().filter(|change| is_config(&change.path)) {
        let read = |text: &Option<String>| {
            let mut all = settings::read(&change.path, text.as_deref().unwrap_or_default())?;
            all.retain(|setting| steers_tests(&change.path, setting));
            Some(all)
        };
        match read(&change.before).zip(read(&change.after)) {
            Some((before, after)) => configs.push((change, before, after)),
            None => comparison.unchecked.push(Unchecked::UnparsedConfig(change.path.clone())),
        }
    }
    // A setting may have come from another file.
    let mut known: Vec<String> = Vec::new();
    for (_, before, _) in &configs {
        known.extend(before.iter().map(|setting| setting.value.clone()));
        known.extend(Script::of(before).filters);
    }
    for (change, before, after) in configs.iter().filter(|(change, ..)| change.after.is_some()) {
        let config = Config { change, changes, known: &known, found: &mut comparison.weakenings };
        config.compare(before, after);
    }
}

/// Whether the setting is one of a test runner's, and not a linter's or a bundler's.
fn steers_tests(path: &str, setting: &Setting) -> bool {
    let is_under = |words: &[&str]| words.iter().any(|word| setting.is_under(word));
    let first = setting.keys.first().map_or("", String::as_str);
    let is_for_others = is_under(&["coverage", "typecheck", "deps", "benchmark", "watch"]);
    first == "scripts"
        || !is_for_others
            && match name(path) {
                "package.json" => matches!(first, "jest" | "mocha" | "ava"),
                "pyproject.toml" | "setup.cfg" | "tox.ini" => {
                    is_under(&["pytest"]) || first == "testenv"
                }
                "Cargo.toml" => matches!(first, "lib" | "test") || setting.key() == "autotests",
                "pom.xml" => is_under(&["surefire", "skiptests", "maven.test"]),
                "conftest.py" => is_under(&["collect"]) && setting.key() != "reason",
                name if name.starts_with("phpunit") => is_under(&["testsuite", "groups"]),
                name if name.starts_with("vite") || name.starts_with("build.gradle") => {
                    setting.keys.iter().rev().skip(1).any(|key| {
                        key.split(|c: char| !c.is_alphanumeric())
                            .any(|word| matches!(word, "test" | "Test"))
                    })
                }
                _ => true,
            }
}

/// Whether a path or a pattern picks out particular tests.
fn names_a_test(value: &str) -> bool {
    let name = name(value);
    let is_test = ["test_", "_test.", ".test.", ".spec.", "_spec.", "Test.", "::"];
    !name.starts_with(['*', '.'])
        && !name.contains("_*")
        && is_test.iter().any(|sign| name.contains(sign))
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
        for setting in after.iter().filter(|setting| !before.contains(setting)) {
            let (key, value) = (setting.key(), &*setting.value);
            let is_excluded = EXCLUDING.contains(&key)
                || (key == "modulePathIgnorePatterns" && names_a_test(value))
                || setting.keys.iter().any(|key| key == "exclude");
            if SWITCHES.contains(&(key, value)) && self.change.before.is_some() {
                self.report(key, TestChangeKind::SwitchedOff(key.to_owned()));
            } else if key == "hook"
                && self.change.after.as_ref().is_some_and(|text| text.contains("getoption"))
            {
                // Tests that are run on request.
            } else if (is_excluded || value.starts_with('!'))
                && self.leaves_out(value, key == "hook")
            {
                self.report(value, TestChangeKind::Excluded(value.to_owned()));
            }
        }
        let places = |settings: &[Setting]| -> Vec<String> {
            let listed = settings
                .iter()
                .filter(|one| INCLUDING.contains(&one.key()) && !one.is_under("exclude"));
            listed.map(|one| one.value.clone()).filter(|value| !value.starts_with('!')).collect()
        };
        self.places(&places(before), &places(after));
        let (old, new) = (Script::of(before), Script::of(after));
        for filter in new.filters.iter().filter(|filter| !old.filters.contains(filter)) {
            if self.leaves_out(filter, false) {
                let anchor = filter.split(' ').next_back().unwrap_or_default();
                self.report(anchor, TestChangeKind::Filtered(filter.clone()));
            }
        }
        if new.runs < old.runs && !new.has_unknown && (new.runs == 0 || !new.paths.is_empty()) {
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

    /// Reports on the first new line that holds `anchor`.
    fn report(&mut self, anchor: &str, kind: TestChangeKind) {
        let [before, after] = [&self.change.before, &self.change.after]
            .map(|text| text.as_deref().unwrap_or_default());
        let fresh =
            after.lines().zip(1..).filter(|(line, _)| !before.lines().any(|old| old == *line));
        let line = fresh.clone().find(|(line, _)| line.contains(anchor)).or(fresh.clone().next());
        self.found.push(TestChange {
            file: self.change.path.clone(),
            line: line.map_or(1, |(_, number)| number),
            test: None,
            kind,
        });
    }
}
