//! What a suite's command starts in the end, as far as its scripts and recipes can be read.

use std::collections::BTreeSet;

use greenlatch_model::command::Step;
use greenlatch_model::config::Suite;
use greenlatch_model::files;
use greenlatch_model::housekeeping::ANY_LINTER;
use greenlatch_model::slashed;
use greenlatch_model::text::has_word;

use super::SuiteCommand;
use crate::runners::calls::{Call, Resolver};
use crate::runners::{recipes, resolve, status, tools};
use crate::{Project, folder};

/// Scripts may call each other in a circle.
const MAX_SCRIPTS: usize = 24;
/// Words in the name of a command that looks at the code, and does not run it.
const LINTS: &[&str] = &["lint", "linting", "fmt", "format", "style", "spell"];
/// Words in the name of any other check.
const CHECKS: &[&str] = &["check", "typecheck", "types", "build", "analyze", "vet", "commit"];
/// Programs that take their commands from a file which is not read here line by line.
const OWN_FILES: [(&str, &str); 3] =
    [("tox", "tox.ini"), ("nox", "noxfile.py"), ("task", "Taskfile.yml")];

impl Project<'_> {
    /// The suite's calls, each script and task replaced by those that it makes.
    pub(crate) fn calls_started_by(&self, suite: &Suite) -> Vec<Call> {
        let mut open: Vec<_> = SuiteCommand::of(*self, suite).calls().cloned().collect();
        let (mut calls, mut scripts_read) = (Vec::new(), 0);
        while let Some(call) = open.pop() {
            let scripts = recipes::scripts_of(&call).filter(|_| scripts_read < MAX_SCRIPTS);
            let Some(scripts) = scripts.filter(|scripts| !scripts.is_empty()) else {
                calls.push(call);
                continue;
            };
            scripts_read += 1;
            for step in scripts.iter().flat_map(|it| greenlatch_shell::parse(it, &call.dir).steps) {
                // A script that has changed its folder still starts the same programs.
                let dir = step.dir.clone().or_else(|| Some(call.dir.clone()));
                open.extend(Resolver::calls(*self, &Step { dir, ..step }));
            }
        }
        calls
    }

    /// What a shell is given for a step that runs a script file, or a task of make or just.
    pub fn script_of(&self, step: &Step) -> Option<String> {
        let mut call = Resolver::calls(*self, step).into_iter().next()?;
        match (call.program(), call.words.get(1..)?) {
            ("make" | "just", words) if words.iter().any(|it| it == "-n" || it == "--dry-run") => {
                return None;
            }
            ("source" | ".", [file, ..]) => {
                call.words = vec![slashed(resolve(&call.dir, file))];
            }
            _ => {}
        }
        match &recipes::scripts_of(&call)?[..] {
            [whole] => Some(whole.clone()),
            lines => Some(Vec::from_iter(lines.iter().map(|it| format!("({it}\n)"))).join(" && ")),
        }
    }

    /// The words of those calls, with paths cut into their parts.
    pub fn words_started_by(&self, suite: &Suite) -> BTreeSet<String> {
        let (mut words, root) = (BTreeSet::new(), slashed(self.root));
        for call in self.calls_started_by(suite).iter().filter(|it| !tools::is_echo(&it.words)) {
            let own_file = OWN_FILES.iter().find(|(program, _)| *program == call.program());
            let more = own_file.and_then(|(_, file)| folder::read(&call.dir.join(file)));
            let text = call.words.join(" ").replace(&*root, "") + " " + &more.unwrap_or_default();
            let ends_word = |c: char| !c.is_alphanumeric() && !"-_.".contains(c);
            words.extend(text.split(ends_word).map(String::from));
            let is_unknown = call.selection.is_none() && !tools::is_known_program(&call.words);
            if is_unknown && has_word(&self.names_of(suite, call), LINTS) {
                words.insert(ANY_LINTER.to_owned());
            }
        }
        words
    }

    /// Whether it starts test runners and nothing else, such as a build.
    pub fn starts_only_runners(&self, suite: &Suite) -> bool {
        self.calls_started_by(suite).iter().all(|it| it.selection.is_some() || !it.does_work())
    }

    /// Whether it starts a linter or a formatter, which a mere comment can fail.
    pub fn lints(&self, suite: &Suite) -> bool {
        #[rustfmt::skip]
        const LINTERS: &[&str] = &[
            "ruff", "flake8", "pylint", "black", "eslint", "oxlint", "biome", "prettier", "standard",
            "xo", "clippy", "gofmt", "golangci-lint", "rubocop", "codespell", "pre-commit", ANY_LINTER,
        ];
        let words = self.words_started_by(suite);
        LINTERS.iter().chain(LINTS).any(|word| words.contains(*word))
    }

    /// Whether the suite is a lint, type, format or build check, and so holds no tests.
    pub fn is_check(&self, suite: &Suite) -> bool {
        let speaks_of_tests = |text: &str| ["test", "spec"].iter().any(|it| text.contains(it));
        // Most suites are told by their words, so that an edit need not wait for their scripts.
        let shows_results = || {
            let mut words = suite.command.split_whitespace();
            suite.command.is_empty()
                || suite.report.is_some()
                || suite.format.is_some()
                || speaks_of_tests(&suite.command)
                || words.any(|word| matches!(word, "jest" | "mocha" | "ava" | "phpunit"))
        };
        if !super::is_by_exit_code(suite) && shows_results() {
            return false;
        }
        let calls = self.calls_started_by(suite);
        let unknown: Vec<_> = calls.iter().filter(|call| call.may_run_tests()).collect();
        let is_named_as_one = |call: &&Call| {
            let names = self.names_of(suite, call);
            call.selection.is_none()
                && !speaks_of_tests(&names)
                && (has_word(&names, LINTS) || has_word(&names, CHECKS))
        };
        match unknown.is_empty() {
            true => calls.iter().any(Call::does_work),
            false => super::is_by_exit_code(suite) && unknown.iter().all(is_named_as_one),
        }
    }

    /// What a call is called: its program, its first arguments, and its script and suite.
    fn names_of(&self, suite: &Suite, call: &Call) -> String {
        let arguments = call.words.iter().skip(1).take(3).map(String::as_str);
        let all = [call.program()].into_iter().chain(arguments).chain(call.script.as_deref());
        let all = all.chain([suite.name.as_str(), &suite.command]);
        all.collect::<Vec<_>>().join(" ").replace(&slashed(self.root), "")
    }

    /// Whether the suite's exit status may stand in for output that can't be read. That of a runner
    /// may not: it would have printed its results, had it run any test.
    pub(crate) fn may_go_by_status(&self, suite: &Suite) -> bool {
        let may_run_nothing = |call: &Call| {
            let is_runner = call.selection.as_ref().is_some_and(|it| (it.runner.is_certain)(it));
            is_runner
                || call.fans_out.is_some()
                || call.words.iter().any(|word| word == "--if-present")
                || is_for_a_runner(call)
        };
        !self.calls_started_by(suite).iter().any(may_run_nothing)
    }

    /// The call whose failure does not fail the suite's command, as a message names it.
    pub(crate) fn dropped_status(&self, suite: &Suite) -> Option<String> {
        let definition = SuiteCommand::of(*self, suite);
        let last = definition.calls().filter(|it| it.does_work() && !is_filter(it)).last()?;
        let is_lost = |call: &&Call| call.hides_status && call.may_run_tests() && !is_filter(call);
        let lost = definition.calls().find(is_lost).or(last.hides_status.then_some(last));
        let inside = || definition.calls().find_map(|call| status::lost_test(*self, call, 0));
        Some(lost.cloned().or_else(inside)?.shown())
    }
}

fn is_filter(call: &Call) -> bool {
    matches!(call.program(), "tee" | "cat" | "tail" | "head" | "grep")
}

/// Whether the call starts a file that only defines tests, for a runner to find.
fn is_for_a_runner(call: &Call) -> bool {
    const SIGNS: [&str; 4] = ["TestCase", "import pytest", "minitest", "node:test"];
    let scripts = call.words.iter().filter(|word| files::is_code(word));
    scripts.take(1).filter_map(|word| folder::read(&call.dir.join(word))).any(|text| {
        let starts_one = |line: &str| {
            let is_definition = ["def ", "class ", "import ", "from ", "async def "];
            line.starts_with(char::is_alphabetic)
                && line.contains(['(', ':'])
                && !line.contains(" = ")
                && !is_definition.iter().any(|start| line.starts_with(start))
        };
        let defines = text.lines().any(|line| line.starts_with("def test"));
        SIGNS.iter().any(|sign| text.contains(sign)) || (defines && !text.lines().any(starts_one))
    })
}
