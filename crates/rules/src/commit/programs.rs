//! Commits and pushes in a script that is not for a shell, as far as it spells git's command out.

use greenlatch_model::command::Step;
use greenlatch_model::files::{self, FileKind};
use greenlatch_model::text::has_word;

use super::branches::is_trial;
use crate::Facts;

const INTERPRETERS: [&str; 9] =
    ["python", "node", "tsx", "ts-node", "bun", "deno", "zx", "ruby", "perl"];
/// What a line has that starts a process.
const STARTS: [&str; 10] =
    ["subprocess", "system", "exec", "spawn", "run(", "call(", "sh(", "sh ", "$`", "Command("];
const WRITES: [&str; 3] = [".write(", "write_text(", "writeFile"];
const READS_ARGUMENTS: [&str; 7] =
    ["argv", "ARGV", "argparse", "click", "typer", "commander", "Deno.args"];
/// A script with several jobs is taken to store only if it, or the job, is called so.
const JOBS: &[&str] =
    &["commit", "push", "release", "publish", "ship", "deploy", "bump", "save", "sync"];

/// The git commands that store work, as a shell's line, if the step runs a program that has any.
/// `line` holds the step, and so any here-document of it.
pub(super) fn storing_line(step: &Step, line: &str, facts: &Facts) -> Option<String> {
    let words = greenlatch_shell::launchers::innermost(&step.words);
    let program = words.first()?;
    let is_interpreted = INTERPRETERS.iter().any(|it| files::name(program).starts_with(it));
    let is_fed =
        is_interpreted && step.inline_input && words[1..].iter().all(|it| it.starts_with('-'));
    let name = match is_interpreted {
        true if is_fed => program,
        true => words[1..].iter().find(|word| !word.starts_with('-') && *word != "run")?,
        false => words.first().filter(|word| word.contains('/'))?,
    };
    let in_file = || {
        let path = step.dir.as_ref()?.join(name);
        facts.project.relative(&path).filter(|it| facts.kinds.of(it) != FileKind::Test)?;
        facts.project.text_of(&path)
    };
    let text = match words.get(1).map(String::as_str) {
        _ if is_fed => line.split_once("<<")?.1.split_once('\n')?.1.to_owned(),
        Some("-c" | "-e") if is_interpreted => name.clone(),
        _ => in_file()?,
    };
    let has_jobs = READS_ARGUMENTS.iter().any(|sign| text.contains(sign));
    let is_meant = !has_jobs || has_word(&words.join(" "), JOBS);
    (is_meant && !is_trial(&text, words) && !words.iter().any(|it| it == "--help")).then_some(())?;
    let (lines, mut commands) = (Vec::from_iter(text.lines().map(str::trim)), Vec::new());
    for (at, line) in lines.iter().enumerate().filter(|(_, it)| !it.starts_with(['#', '/', '*'])) {
        let above = at.checked_sub(1).map(|it| lines[it]).filter(|it| it.ends_with('('));
        let starts_one = |line: &str| STARTS.iter().any(|sign| line.contains(sign));
        let words: Vec<_> = line
            .split(|c: char| !c.is_alphanumeric() && c != '-')
            .filter(|it| !it.is_empty())
            .collect();
        // Such a script often writes a file that only speaks of git.
        let is_run =
            (starts_one(line) || above.is_some_and(starts_one) || line.starts_with("git("))
                && !(is_fed && WRITES.iter().any(|sign| text.contains(sign)));
        for pair in words.windows(2).filter(|pair| pair[0] == "git" && is_run) {
            match pair[1] {
                "init" | "clone" => return None,
                "add" => commands.push("git add -A"),
                "commit" => commands.push("git commit -am x"),
                "push" => commands.push("git push"),
                _ => {}
            }
        }
    }
    commands.dedup();
    (!commands.is_empty()).then(|| commands.join(" && "))
}
