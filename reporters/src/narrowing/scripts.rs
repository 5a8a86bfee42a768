//! What a test script runs, and what it leaves out.

use std::path::Path;

use greenlatch_model::command::{Joint, Step};
use greenlatch_model::syntax::Setting;

use crate::runners::calls::Call;
use crate::runners::configs::{self, names_a_test};
use crate::runners::flags::{Effect, Flag};
use crate::runners::selection::{Operands, Selection};
use crate::runners::tools;
use crate::settings::FLAGS_KEY;

/// How many scripts deep one script is followed into others.
const MAX_DEPTH: usize = 3;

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
    /// It tells a runner where to look, by a path, a pattern or a change of folder.
    pub names_places: bool,
    /// Its runners' flags that forgive failures.
    pub laxer: Vec<String>,
    /// Those that add checks.
    pub stricter: Vec<String>,
    /// Its steps that lint or check types.
    pub checks: Vec<String>,
}

/// Whether the setting is a package's script, a recipe or a command of tox.
pub fn is_script(setting: &Setting) -> bool {
    setting.keys.first().is_some_and(|first| first == "scripts" || first == "testenv")
}

impl Script {
    /// The test script in the file at `path`, and the flags that the file adds to every run.
    pub fn of(path: &str, settings: &[Setting]) -> Self {
        let mut script = Self::default();
        script.follow("test", settings, 0);
        for hook in ["pretest", "posttest"] {
            let mut own = Self::default();
            own.follow(hook, settings, 0);
            script.checks.extend(own.checks);
        }
        let under = |key: &'static str| settings.iter().filter(move |one| one.key() == key);
        under("commands").for_each(|line| script.line(&line.value, settings, MAX_DEPTH));
        if let Some(runner) = under(FLAGS_KEY).find_map(|one| configs::owner(path, one)) {
            let flags = configs::words(settings, FLAGS_KEY);
            script.add(
                &Selection::of_flags(runner, &flags),
                &Call { words: flags, ..Call::default() },
            );
        }
        script
    }

    /// One command line.
    pub fn of_line(line: &str) -> Self {
        let mut script = Self::default();
        script.line(line, &[], MAX_DEPTH);
        script
    }

    /// Whether it succeeds even if its tests fail.
    pub fn hides_failure(&self) -> bool {
        self.filters.iter().any(|filter| filter.starts_with("||") || filter == "exit 0")
    }

    /// Whether it starts fewer tests than `old`, and nothing that may make up for that.
    pub fn runs_less_than(&self, old: &Self) -> bool {
        !self.has_unknown
            && match self.runs {
                0 => old.runs > 0 || old.has_unknown,
                runs => runs < old.runs && !self.paths.is_empty(),
            }
    }

    fn follow(&mut self, name: &str, settings: &[Setting], depth: usize) -> bool {
        let lines =
            settings.iter().filter(|one| one.keys == ["scripts", name] && depth <= MAX_DEPTH);
        lines.map(|line| self.line(&line.value, settings, depth)).count() > 0
    }

    fn line(&mut self, line: &str, settings: &[Setting], depth: usize) {
        const CALLERS: [&str; 7] = ["npm", "yarn", "pnpm", "bun", "make", "just", "$(MAKE)"];
        let command = greenlatch_shell::parse(line, Path::new("/"));
        let steps = &command.steps;
        for (at, step) in steps.iter().enumerate() {
            let calls_script = step.words.first().is_some_and(|it| CALLERS.contains(&it.as_str()));
            let called = step.words.last().filter(|name| calls_script && *name != "test");
            if called.is_some_and(|name| self.follow(name, settings, depth + 1)) {
                continue;
            }
            let (words, env) = (step.words.clone(), step.env.clone());
            let mut call = Call { words, env, dir: "/".into(), ..Call::default() };
            call.look_behind_launchers();
            if let Some(selection) = &call.selection {
                self.runs += 1;
                self.add(selection, &call);
            } else if self.runs > 0 || (self.has_unknown && at + 1 == steps.len()) {
                self.filters.extend(hidden_failure(step));
            }
            self.names_places |= call.program() == "cd";
            let is_check =
                tools::only_checks(&call.words) && greenlatch_shell::is_passed_on(&command, at);
            self.checks.extend(is_check.then(|| call.words.join(" ")));
            self.has_unknown |= call.selection.is_none() && call.may_run_tests();
        }
    }

    fn add(&mut self, selection: &Selection, call: &Call) {
        let excluding = selection.runner.configs.excluding;
        let leaves_out = |flag: &&Flag| {
            let is_written = flag.variable.is_none_or(|name| call.sets(name));
            let is_exclusion = excluding.iter().any(|key| flag.is(&[&format!("--{key}")]));
            is_written && (is_exclusion || matches!(flag.effect, Effect::Filters | Effect::Idle))
        };
        self.filters.extend(selection.flags.iter().filter(leaves_out).map(Flag::typed));
        let on_warnings =
            |flag: &&Flag| flag.is(&["-W", "--pythonwarnings"]) || flag.value() == "no:warnings";
        for flag in selection.flags.iter().filter(on_warnings) {
            match flag.effect {
                Effect::Stricter => self.stricter.push(flag.typed()),
                _ if matches!(flag.value(), "ignore" | "no:warnings") => {
                    self.laxer.push(flag.typed())
                }
                _ => {}
            }
        }
        // The rest go by the table alone, since the project's other files are not at hand.
        for flag in selection.runner.flags.read(&call.words).flags {
            match flag.effect {
                Effect::Laxer
                    if !flag.name.starts_with("--experimental")
                        && !flag.is(&["--passWithNoTests"]) =>
                {
                    self.laxer.push(flag.typed())
                }
                Effect::Stricter => self.stricter.push(flag.typed()),
                _ => {}
            }
        }
        self.names_places |= !selection.operands.is_empty();
        let are_paths = matches!(selection.runner.operands, Operands::Paths(_));
        let is_path = |word: &&String| are_paths || names_a_test(word) || word.contains('/');
        self.paths.extend(selection.operands.iter().filter(is_path).cloned());
    }
}

/// The step as written, if it turns a failure before it into a success.
fn hidden_failure(step: &Step) -> Option<String> {
    let words: Vec<_> = step.words.iter().map(String::as_str).collect();
    match (step.joint, &words[..]) {
        (Joint::Or, ["exit", "0"] | ["echo" | "printf" | "true" | ":", ..]) => {
            Some(format!("|| {}", words.join(" ")))
        }
        (_, ["exit", "0"]) => Some(words.join(" ")),
        _ => None,
    }
}
