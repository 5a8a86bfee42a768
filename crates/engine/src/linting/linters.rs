//! Runs the configured linters.

use std::time::Duration;

use greenlatch_formats::lint;
use greenlatch_model::config::{LintTime, Linter};
use greenlatch_model::globs::Globs;
use greenlatch_model::lint::LintIssue;
use greenlatch_model::{files, text};
use greenlatch_reporters::launch::capture;

use crate::workspace::Workspace;

/// The name reaches the shell in a variable, so that it stays a name whatever it holds.
const FILE_VARIABLE: &str = "GREENLATCH_FILE";

/// The linters that check `path` at this time. One with no `paths` checks all code that it
/// may be able to read.
pub fn covering<'w>(workspace: &'w Workspace, time: LintTime, path: &str) -> Vec<&'w Linter> {
    let covers = |linter: &&Linter| match &linter.paths[..] {
        [] => files::is_code(path) && !is_for_other_languages(&linter.command, path),
        paths => Globs::new(paths).admits(path),
    };
    workspace.config.linters.iter().filter(|linter| linter.time() == time).filter(covers).collect()
}

/// Whether the linters that a command line names are all for other languages than the file's.
fn is_for_other_languages(command: &str, path: &str) -> bool {
    let language = |word| match files::name(word) {
        "ruff" | "flake8" | "pylint" | "mypy" => Some("py"),
        "eslint" | "oxlint" | "node" | "bun" => Some("js"),
        "cargo" => Some("rs"),
        "go" | "golangci-lint" => Some("go"),
        "rubocop" => Some("rb"),
        "dotnet" => Some("cs"),
        _ => None,
    };
    let mut named = command.split_whitespace().filter_map(language).peekable();
    named.peek().is_some()
        && !named.any(|own| files::share_a_toolchain(own, &files::extension(path)))
}

/// What `linter` finds in `paths`, or a sentence on why it found nothing.
pub fn run(
    workspace: &Workspace,
    linter: &Linter,
    paths: &[&str],
) -> Result<Vec<LintIssue>, String> {
    if paths.len() > 1 && linter.command.contains("{file}") {
        let each = paths.iter().map(|path| run(workspace, linter, &[path]));
        return Ok(each.collect::<Result<Vec<_>, _>>()?.concat());
    }
    let mut line = linter.command.clone();
    for placeholder in ["\"{file}\"", "'{file}'", "{file}"] {
        line = line.replace(placeholder, &format!("\"${FILE_VARIABLE}\""));
    }
    let file = paths.first().copied().unwrap_or_default();
    let file = if file.starts_with('-') { format!("./{file}") } else { file.to_owned() };
    let seconds = linter.seconds();
    let failed = |cause: String| {
        let command = text::one_line(&linter.command, 100);
        format!(
            "the linter `{command}` {cause}, so nothing was linted. Check [[linter]] in greenlatch.toml."
        )
    };
    let output = capture(
        &line,
        workspace.root(),
        "",
        &[(FILE_VARIABLE, &file)],
        Duration::from_secs(seconds),
    );
    let output = output.map_err(|error| failed(format!("could not be started ({error})")))?;
    let said = || last_words(&output.stderr, &output.stdout);
    let code = match output.exit_code {
        None => return Err(failed(format!("timed out after {seconds} s"))),
        Some(126 | 127) => return Err(failed(format!("was not found ({})", said()))),
        Some(code) => code,
    };
    let mut readings = [&output.stdout, &output.stderr].into_iter().filter_map(|it| lint::read(it));
    match readings.find(|issues| !issues.is_empty()) {
        Some(issues) => {
            Ok(issues.into_iter().filter_map(|it| placed(workspace, it, paths)).collect())
        }
        None if code == 0 => Ok(Vec::new()),
        None => Err(failed(format!(
            "exited with status {code} and no finding that can be read ({})",
            said()
        ))),
    }
}

/// The issue under its path from the root, if that is one of `paths`.
fn placed(workspace: &Workspace, issue: LintIssue, paths: &[&str]) -> Option<LintIssue> {
    let named = workspace.root().join(&issue.file);
    let file = if named.is_file() {
        workspace.relative(&named).filter(|path| paths.contains(&&**path))?.to_string()
    } else {
        // A linter that ran in a subfolder names files from there.
        let ending = format!("/{}", issue.file.trim_start_matches("./"));
        (*paths.iter().find(|path| path.ends_with(&ending))?).to_owned()
    };
    Some(LintIssue { file, ..issue })
}

/// What a program that failed had to say.
pub fn last_words(stderr: &str, stdout: &str) -> String {
    let words = text::one_line(&format!("{stderr} {stdout}"), 200);
    if words.is_empty() { "it printed nothing".to_owned() } else { words }
}
