//! Programs of unknown effect that are evidently run to change code, or may.

use greenlatch_model::command::{Action, Command, Step, program_name};
use greenlatch_model::files;

use crate::formatters::{Scripts, only_formats, runs, script_of, writes_no_code};
use crate::{launchers, operands};

const FIXING: [&str; 5] = ["--fix", "--fix-only", "--unsafe-fixes", "--autocorrect", "--in-place"];
const INTERPRETERS: [&str; 4] = ["python", "node", "ruby", "php"];
const WRITING: [&str; 4] = [".write(", "write_text(", "writeFile", "file_put_contents("];

/// Programs, subcommands and tasks whose names say that they leave source alone.
#[rustfmt::skip]
const LOOKING: &[&str] = &[
    "lint", "check", "typecheck", "type-check", "build", "tsc", "pyright", "pylint", "shellcheck",
    "golangci-lint", "rubocop", "phpstan", "git", "gh", "ssh-add", "unset", "compileall", "py_compile",
    "basedpyright", "vue-tsc", "oxlint", "stylelint", "staticcheck", "bandit", "actionlint",
    "yamllint", "markdownlint", "hadolint", "gitleaks", "sphinx-build", "pip-audit", "tsgo",
    "svelte-check", "publint",
];

/// Whether a step runs a program that we can't read, and don't know to only check, build or format.
pub fn may_edit_code(step: &Step, scripts: Scripts<'_>) -> bool {
    if step.action != Action::Unknown {
        return false;
    }
    let script = script_of(step, scripts);
    let fixes = script.is_some_and(|it| it.steps.iter().any(|step| edits_code(step, &it.text)));
    let words = operands(&step.words, &[]);
    let task = words.iter().skip(1).find(|word| **word != "run");
    let alone = Command { steps: vec![step.clone()], understood: true, ..Command::default() };
    let is_known = runs(LOOKING, step)
        || task.is_some_and(|task| LOOKING.contains(task))
        || matches!(&step.words[..], [_, only] if only == "--version" || only == "--help")
        || is_inline_script(step)
        || writes_no_code(step)
        || only_formats(&alone, scripts);
    fixes || !is_known
}

/// Whether a list of tasks tells some linter to fix.
pub fn mentions_fixing(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| FIXING.contains(&word))
}

fn is_inline_script(step: &Step) -> bool {
    let words = launchers::innermost(&step.words);
    let program = words.first().map_or("", |word| program_name(word));
    INTERPRETERS.iter().any(|name| program.starts_with(name))
        && launchers::interpreted(words).is_none()
}

/// Whether a step of this line is a linter told to fix, or a script in the line that writes and
/// names a file of code.
pub fn edits_code(step: &Step, line: &str) -> bool {
    let words = launchers::innermost(&step.words);
    let mut strings = line.split(['"', '\'', '`']).filter(|it| !it.contains(char::is_whitespace));
    let writes_code = is_inline_script(step)
        && WRITING.iter().any(|call| line.contains(call))
        && strings.any(files::is_code);
    step.action == Action::Unknown
        && (writes_code || words.iter().any(|word| FIXING.contains(&word.as_str())))
}
