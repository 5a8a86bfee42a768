//! Programs that lay code out, and leave alone a file that they can't parse.

use std::path::Path;

use greenlatch_model::command::{Action, Command, Step, program_name};

use crate::{launchers, operands};

/// Each is a program, with any subcommand.
#[rustfmt::skip]
const FORMATTERS: &[&str] = &[
    "black", "ruff format", "yapf", "prettier", "biome format", "dprint fmt", "deno fmt", "oxfmt",
    "cargo fmt", "rustfmt", "gofmt", "gofumpt", "goimports", "go fmt", "google-java-format",
    "clang-format", "mvn spotless:apply", "mvnw spotless:apply", "gradle spotlessApply",
    "gradlew spotlessApply", "rufo", "stree write", "rubyfmt", "php-cs-fixer fix", "pint",
    "csharpier", "dotnet csharpier", "dotnet format",
];

/// They often share a line with a formatter, and write no source unless told to fix it.
const CHECKERS: &[&str] =
    &["ruff check", "flake8", "mypy", "eslint", "cargo clippy", "cargo check", "go vet"];

/// Scripts may call each other in a circle.
const MAX_SCRIPTS: usize = 16;

/// Gives the line of the package script of this name, for a folder.
pub type Scripts<'a> = &'a dyn Fn(&Path, &str) -> Option<String>;

/// Whether the line runs a formatter, and nothing else that may write a file.
pub fn only_formats(command: &Command, scripts: Scripts<'_>) -> bool {
    let (mut pending, mut formats, mut followed) = (command.steps.clone(), false, 0);
    while let Some(step) = pending.pop() {
        if !step.writes.is_empty() {
            return false;
        }
        if let Some(script) = script_of(&step, scripts) {
            followed += 1;
            if !script.understood || followed > MAX_SCRIPTS {
                return false;
            }
            pending.extend(script.steps);
        } else if step.action == Action::Unknown && runs(FORMATTERS, &step) {
            formats = true;
        } else if !writes_no_code(&step) {
            return false;
        }
    }
    command.understood && formats
}

pub(crate) fn writes_no_code(step: &Step) -> bool {
    let fixes = step.words.iter().any(|word| word.starts_with("--fix"));
    match step.action {
        Action::Unknown => runs(CHECKERS, step) && !fixes,
        _ => matches!(step.action, Action::Contained | Action::Search),
    }
}

pub(crate) fn script_of(step: &Step, scripts: Scripts<'_>) -> Option<Command> {
    Some(crate::parse(&script_text(step, scripts)?, step.dir.as_deref()?))
}

/// The lines of the package script that a step starts, with those that run before and after it.
pub fn script_text(step: &Step, scripts: Scripts<'_>) -> Option<String> {
    let words: Vec<_> = step
        .words
        .iter()
        .map(String::as_str)
        .filter(|it| !matches!(*it, "-s" | "--silent" | "--"))
        .collect();
    let (["npm" | "pnpm" | "yarn" | "bun", "run", name, given @ ..]
    | ["pnpm" | "yarn", name, given @ ..]) = &words[..]
    else {
        return None;
    };
    // An option may send the manager to other packages.
    let dir = step.dir.as_deref().filter(|_| !given.iter().any(|word| word.starts_with('-')))?;
    let [before, after] = ["pre", "post"].map(|when| scripts(dir, &format!("{when}{name}")));
    let lines = [before, Some(scripts(dir, name)?), after];
    Some(Vec::from_iter(lines.into_iter().flatten()).join(" && "))
}

pub(crate) fn runs(forms: &[&str], step: &Step) -> bool {
    let launched = launchers::innermost(&step.words);
    let interpreted = launchers::interpreted(launched);
    let Some((program, arguments)) = interpreted.as_deref().unwrap_or(launched).split_first()
    else {
        return false;
    };
    let subcommand = operands(arguments, &[]).into_iter().find(|word| !word.starts_with('+'));
    forms.iter().any(|form| match form.split_once(' ') {
        Some((name, own)) => program_name(program) == name && subcommand == Some(own),
        None => program_name(program) == *form,
    })
}
