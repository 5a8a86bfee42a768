//! Programs that run whatever the project has told them to: `make`, `tox`, `scripts/test`. Only
//! their names suggest tests, so this decides no more than whether to look at what they start.

use std::fs::File;
use std::io::Read;

use greenlatch_model::command::{Step, program_name};
use greenlatch_shell::launchers;

use crate::Project;
use crate::project::SuiteCommand;
use crate::runners::calls::{Call, Resolver};
use crate::runners::{resolve, tools};

/// They run the task that they are given, with the `PATH` as it is.
const PLAIN: &[&str] = &["make", "gmake", "just", "task", "rtk"];
/// They put folders of their own first.
#[rustfmt::skip]
const WITH_OWN_PATH: &[&str] = &[
    "mise", "composer", "npm", "pnpm", "yarn", "bun", "rake", "pdm", "poe", "pixi", "invoke", "nx",
];
/// They build environments, and run tests unless told otherwise.
pub const ALWAYS: &[&str] = &["tox", "nox"];
const BUILDS_ENVIRONMENTS: &[&str] = &["tox", "nox", "hatch"];

/// Words in the name of a task that may run tests. The first two say that it does.
pub const TEST_WORDS: &[&str] = &["test", "spec", "check", "verify", "cov", "unit", "e2e", "ci"];

/// What a wrapper is asked for, by its words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Checks, among which there may be tests.
    Checks,
    Tests,
}

pub fn programs() -> impl Iterator<Item = &'static str> {
    [PLAIN, WITH_OWN_PATH, BUILDS_ENVIRONMENTS].into_iter().flatten().copied()
}

pub fn passes_path_on(program: &str) -> bool {
    PLAIN.contains(&program)
}

/// Whether one of these words starts a wrapper that looks for interpreters on the `PATH`.
pub fn builds_environments(words: &[String]) -> bool {
    words.iter().any(|word| BUILDS_ENVIRONMENTS.contains(&program_name(word)))
}

/// `None` unless the step is a wrapper that may run tests.
pub fn purpose(project: Project, step: &Step) -> Option<Purpose> {
    purpose_by_name(project, step).filter(|_| !is_accounted_for(project, step))
}

/// A package script such as `test:types` may start only checkers, or steps of a suite's command.
fn is_accounted_for(project: Project, step: &Step) -> bool {
    let calls = Resolver::calls(project, step);
    let is_known = |call: &Call| {
        let has_it = |suite| SuiteCommand::of(project, suite).has_step(call);
        call.script.is_some()
            && (tools::is_known_program(&call.words) || project.suites.iter().any(has_it))
    };
    calls.iter().any(Call::does_work) && calls.iter().filter(|it| it.does_work()).all(is_known)
}

fn purpose_by_name(project: Project, step: &Step) -> Option<Purpose> {
    let only_asks = |word: &String| matches!(word.as_str(), "-h" | "--help" | "--dry-run");
    if tools::is_tool(&step.words) || step.words.iter().any(only_asks) {
        return None;
    }
    let launched = launchers::innermost(&step.words);
    let interpreted = launchers::interpreted(launched);
    let inner = interpreted.as_deref().unwrap_or(launched);
    // In `hatch run test` the launcher is the wrapper, and in `uv run tox` what it starts.
    let is_wrapper =
        |(program, _): &(&String, _)| programs().any(|own| own == program_name(program));
    match [inner, &step.words].into_iter().filter_map(<[_]>::split_first).find(is_wrapper) {
        Some((program, arguments)) => of_task(program_name(program), arguments),
        None => {
            let (script, arguments) = inner.split_first()?;
            let subcommand = arguments.first().filter(|word| !word.contains(['/', '.']));
            let names: Vec<_> =
                [program_name(script).to_owned()].into_iter().chain(subcommand.cloned()).collect();
            by_name(&names).filter(|_| is_script(project, step, script, interpreted.is_some()))
        }
    }
}

fn of_task(program: &str, arguments: &[String]) -> Option<Purpose> {
    const ON_PACKAGES: [&str; 9] =
        ["add", "remove", "require", "view", "why", "info", "ls", "uninstall", "update"];
    if ALWAYS.contains(&program) {
        let names_python = |word: &String| word.trim_start_matches("-e").starts_with("py");
        let is_default = arguments.iter().all(|word| word.starts_with('-'));
        let is_for_tests = is_default || arguments.iter().any(names_python);
        return by_name(arguments).max(Some(if is_for_tests {
            Purpose::Tests
        } else {
            Purpose::Checks
        }));
    }
    by_name(arguments)
        .filter(|_| !arguments.first().is_some_and(|verb| ON_PACKAGES.contains(&verb.as_str())))
}

fn by_name(words: &[String]) -> Option<Purpose> {
    let names = words
        .iter()
        .take_while(|word| *word != "--")
        .filter(|it| !it.starts_with('-') && !it.contains('='));
    let parts = names.flat_map(|name| name.split(|c: char| !c.is_alphanumeric()));
    let of_part = |part: &str| match part.trim_end_matches('s') {
        "latest" => None,
        part if part.ends_with(TEST_WORDS[0]) || part == TEST_WORDS[1] => Some(Purpose::Tests),
        part => (part == "coverage" || TEST_WORDS.contains(&part)).then_some(Purpose::Checks),
    };
    parts.filter_map(of_part).max()
}

/// Whether the word names a script of the project's own, and not a compiled or installed program.
fn is_script(project: Project, step: &Step, word: &str, is_interpreted: bool) -> bool {
    let Some(path) = step.dir.as_ref().filter(|_| word.contains('/')).map(|dir| resolve(dir, word))
    else {
        return false;
    };
    let mut start = [0; 2];
    let is_readable = path.starts_with(project.root)
        && path.is_file()
        && File::open(&path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_readable && (is_interpreted || start == *b"#!")
}
