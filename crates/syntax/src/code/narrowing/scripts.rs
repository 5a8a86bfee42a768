//! What a test script runs, and what it leaves out.

use std::path::Path;

use greenlatch_model::command::Joint;

use super::settings::Setting;
use greenlatch_shell as shell;

/// How many scripts deep one script is followed into others.
const DEPTH: usize = 3;
#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "pytest", "unittest", "jest", "vitest", "mocha", "ava", "tap", "jasmine", "rspec", "phpunit",
    "pest", "nextest", "gotestsum", "test", "--test",
];
/// Options that choose tests by the value that follows.
#[rustfmt::skip]
const FILTERS: &[&str] = &[
    "-k", "-m", "-t", "-g", "-e", "-E", "-run", "-skip", "--deselect", "--ignore", "--ignore-glob",
    "--testNamePattern", "--test-name-pattern", "--test-skip-pattern", "--testPathPattern",
    "--testPathPatterns", "--testPathIgnorePatterns", "--grep", "--fgrep", "--exclude", "--skip",
    "--filter", "--tag", "--example", "--exclude-pattern", "--exclude-group", "--group", "--shard",
];
/// Options that leave tests out all by themselves.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "--onlyChanged", "--changed", "--lf", "--last-failed", "--only-failures", "--collect-only",
    "--co", "--lib", "-short", "--no-run", "--listTests", "--dry-run", "--test-only",
];
/// Programs that run no test, whatever their arguments.
const IDLE: &[&str] = &["echo", "true", "exit", ":", "printf"];

/// What a script does, with the scripts that it calls.
#[derive(Default)]
pub struct Script {
    /// How many times it starts a test runner.
    pub runs: usize,
    /// It starts something that we don't know, which may run tests.
    pub has_unknown: bool,
    /// Its filters, and its ways of hiding a failure, as written.
    pub filters: Vec<String>,
    /// The files and folders that it names to a runner.
    pub paths: Vec<String>,
}

impl Script {
    /// The project's test script, and the options that its config adds to every run.
    pub fn of(settings: &[Setting]) -> Self {
        let mut script = Self::default();
        script.follow("test", settings, 0);
        let values = |key: &'static str| {
            settings.iter().filter(move |one| one.key() == key).map(|one| &*one.value)
        };
        values("commands").for_each(|line| script.line(line, settings, DEPTH));
        let options = values("addopts").collect::<Vec<_>>().join(" ");
        for step in shell::parse(&format!("pytest {options}"), Path::new("/")).steps {
            script.arguments(&step.words[1.min(step.words.len())..]);
        }
        script
    }

    fn follow(&mut self, name: &str, settings: &[Setting], depth: usize) -> bool {
        let lines = settings.iter().filter(|one| one.keys == ["scripts", name] && depth <= DEPTH);
        lines.map(|line| self.line(&line.value, settings, depth)).count() > 0
    }

    fn line(&mut self, line: &str, settings: &[Setting], depth: usize) {
        for step in shell::parse(line, Path::new("/")).steps {
            let Some(program) = step.words.first() else { continue };
            let is_runner =
                |word: &String| RUNNERS.contains(&word.rsplit('/').next().unwrap_or(word));
            let calls_script =
                ["npm", "yarn", "pnpm", "bun", "make", "just", "$(MAKE)"].contains(&&**program);
            let called = step.words.last().filter(|name| calls_script && *name != "test");
            if IDLE.contains(&&**program) {
                let succeeds =
                    program != "exit" || step.words.get(1).is_some_and(|code| code == "0");
                if self.runs > 0 && succeeds && (step.joint == Joint::Or || program == "exit") {
                    self.filters.push(format!(
                        "{}{}",
                        if step.joint == Joint::Or { "|| " } else { "" },
                        step.words.join(" ")
                    ));
                }
            } else if called.is_some_and(|name| self.follow(name, settings, depth + 1)) {
            } else if let Some(at) = step.words.iter().position(is_runner) {
                self.runs += 1;
                self.arguments(&step.words[at + 1..]);
            } else {
                self.has_unknown = true;
            }
        }
    }

    fn arguments(&mut self, words: &[String]) {
        let mut words = words.iter();
        let mut previous = "";
        while let Some(word) = words.next() {
            let (option, value) =
                word.split_once('=').map_or((&**word, None), |(a, b)| (a, Some(b)));
            if FILTERS.contains(&option) {
                let value = value.or_else(|| words.next().map(String::as_str));
                self.filters.push(format!("{option} {}", value.unwrap_or_default()));
            } else if SWITCHES.contains(&option) {
                self.filters.push(word.clone());
            } else if !word.starts_with('-')
                && (super::names_a_test(word) || (word.contains('/') && !previous.starts_with('-')))
            {
                self.paths.push(word.clone());
            }
            previous = word;
        }
    }
}
