//! Programs that lay code out, and leave alone a file that they can't parse.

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

/// Whether the line runs a formatter, and nothing else that may write a file.
pub fn only_formats(command: &Command) -> bool {
    let writes_no_code = |step: &Step| match step.action {
        Action::Unknown => {
            let fixes = step.words.iter().any(|word| word.starts_with("--fix"));
            runs(FORMATTERS, step) || (runs(CHECKERS, step) && !fixes)
        }
        _ => matches!(step.action, Action::Contained | Action::Search),
    };
    command.understood
        && command.steps.iter().any(|step| runs(FORMATTERS, step))
        && command.steps.iter().all(|step| step.writes.is_empty() && writes_no_code(step))
}

fn runs(forms: &[&str], step: &Step) -> bool {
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
