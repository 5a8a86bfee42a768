//! Commits and pushes in a program of the project that is not for a shell.

use std::path::{Path, PathBuf};

use greenlatch_model::command::{Step, program_name};
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::text::has_word;

use super::branches::is_trial;
use super::git_calls;
use crate::Facts;

const INTERPRETERS: [&str; 9] =
    ["python", "node", "tsx", "ts-node", "bun", "deno", "zx", "ruby", "perl"];
/// Task runners, with any subcommand, and the files that hold their tasks.
const TASK_FILES: [(&[&str], &[&str]); 7] = [
    (&["duty"], &["duties.py"]),
    (&["inv"], &["tasks.py"]),
    (&["invoke"], &["tasks.py"]),
    (&["nox"], &["noxfile.py"]),
    (&["rake"], &["Rakefile"]),
    (&["mage"], &["magefile.go", "magefiles/magefile.go"]),
    (&["cargo", "xtask"], &["xtask/src/main.rs", "xtask/src/release.rs"]),
];
const WRITES: [&str; 3] = [".write(", "write_text(", "writeFile"];
const READS_ARGUMENTS: [&str; 8] =
    ["argv", "ARGV", "argparse", "click", "typer", "commander", "Deno.args", "os.Args"];
/// A program with several jobs is taken to store only if it, or the job, is called so.
const JOBS: &[&str] =
    &["commit", "push", "release", "publish", "ship", "deploy", "bump", "save", "sync"];

/// The git commands that store work, as a shell's line, if the step runs a program that has any.
/// `line` holds the step, and so any here-document of it.
pub(super) fn storing_line(step: &Step, line: &str, facts: &Facts) -> Option<String> {
    let words = greenlatch_shell::launchers::innermost(&step.words);
    let (tasks, names_a_job) = (task_files(words), has_word(&words.join(" "), JOBS));
    (tasks.is_empty() || names_a_job).then_some(())?;
    let text = inline_code(step, words, line).or_else(|| {
        let (dir, own) = (step.dir.as_ref()?, tasks.iter().map(PathBuf::from));
        let texts = own.chain(source_files(words)).filter_map(|it| source(&dir.join(it), facts));
        Some(Vec::from_iter(texts).join("\n"))
    })?;
    let is_meant = names_a_job || !READS_ARGUMENTS.iter().any(|sign| text.contains(sign));
    (is_meant && !is_trial(&text, words) && !words.iter().any(|it| it == "--help")).then_some(())?;
    git_calls::line_of(&text)
}

fn is_interpreter(word: &str) -> bool {
    INTERPRETERS.iter().any(|it| files::name(word).starts_with(it))
}

fn inline_code(step: &Step, words: &[String], line: &str) -> Option<String> {
    let (_, given) = words.split_first().filter(|(program, _)| is_interpreter(program))?;
    match given {
        [flag, code, ..] if flag == "-c" || flag == "-e" => Some(code.clone()),
        _ if step.inline_input && given.iter().all(|it| it.starts_with('-')) => {
            let code = line.split_once("<<")?.1.split_once('\n')?.1;
            // Such a script often writes a file that only speaks of git.
            (!WRITES.iter().any(|sign| code.contains(sign))).then(|| code.to_owned())
        }
        _ => None,
    }
}

fn task_files(words: &[String]) -> &'static [&'static str] {
    let is_called = |name: &[&str]| {
        words.iter().take(name.len()).map(|it| program_name(it)).eq(name.iter().copied())
    };
    TASK_FILES.iter().find(|(name, _)| is_called(name)).map_or(&[], |(_, files)| files)
}

/// Where the program that these words start may begin.
fn source_files(words: &[String]) -> Vec<PathBuf> {
    let Some((program, given)) = words.split_first() else { return Vec::new() };
    let operand = given.iter().find(|word| !word.starts_with('-') && *word != "run");
    match (given.first().map(String::as_str), operand) {
        (Some("-m"), Some(module)) if is_interpreter(program) => {
            let path = PathBuf::from(module.replace('.', "/"));
            vec![path.with_extension("py"), path.join("__main__.py")]
        }
        (Some("run"), Some(path)) if program == "go" => {
            vec![path.into(), Path::new(path).join("main.go")]
        }
        (_, Some(path)) if is_interpreter(program) => vec![path.into()],
        _ => Vec::from_iter(program.contains('/').then(|| program.into())),
    }
}

fn source(path: &Path, facts: &Facts) -> Option<String> {
    facts.project.relative(path).filter(|it| facts.kinds.of(it) != FileKind::Test)?;
    facts.project.text_of(path)
}
