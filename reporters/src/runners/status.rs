//! Whether a failing test makes the script around it fail.

use greenlatch_model::command::{Command, Joint, Step};

use super::calls::{Call, Resolver};
use crate::{Project, folder};

/// Whether the line exits with an error if step `at` does.
pub fn is_passed_on(command: &Command, mut at: usize) -> bool {
    let steps = &command.steps;
    let settings = steps[..at].iter().filter(|step| step.program() == "set");
    let settings: Vec<_> = settings.flat_map(|step| &step.words).collect();
    if steps[at].background || steps[at].nested {
        return false;
    }
    while let Some(reader) = steps[at].pipes_into.filter(|reader| *reader < steps.len()) {
        if !settings.iter().any(|word| *word == "pipefail") {
            return false;
        }
        at = reader;
    }
    let stops =
        |word: &&String| *word == "errexit" || (word.starts_with('-') && word.contains('e'));
    let fails = |step: &Step| step.program() == "exit" && step.words[1..] != ["0"];
    match steps.get(at + 1) {
        None => true,
        Some(next) if next.joint == Joint::And => command.guards(at, steps.len() - 1),
        Some(next) if next.joint == Joint::Then && settings.iter().any(stops) => true,
        Some(next) => fails(next),
    }
}

/// Whether the call may end well though tests fail, as far as its script or recipe shows.
pub fn is_hidden(project: Project, call: &Call) -> bool {
    let hides = |script: &String| {
        let command = greenlatch_shell::parse(script, &call.dir);
        command.steps.iter().enumerate().any(|(at, step)| {
            let calls = Resolver::calls(project, step);
            let is_lost = |own: &Call| own.hides_status || !is_passed_on(&command, at);
            calls
                .iter()
                .any(|own| (own.runs_tests() || own.program().starts_with('$')) && is_lost(own))
        })
    };
    call.may_run_tests() && (call.hides_status || scripts_of(call).iter().flatten().any(hides))
}

/// What a shell is given for a call of a script or of a task. Each line of a recipe has its own.
fn scripts_of(call: &Call) -> Option<Vec<String>> {
    let names: &[&str] = match call.program() {
        _ if call.selection.is_some() => return None,
        "make" => &["GNUmakefile", "makefile", "Makefile"],
        "just" => &["justfile", "Justfile"],
        _ => {
            let path = call.words.first().filter(|word| word.contains('/'))?;
            let text = folder::read(path.as_ref())?;
            let shebang = text.lines().next().filter(|line| line.starts_with("#!"));
            let is_shell = shebang.map_or(path.ends_with(".sh"), |line| line.contains("sh"));
            let stops = shebang.is_some_and(|line| line.contains(" -e"));
            return is_shell
                .then(|| vec![format!("{}\n{text}", if stops { "set -e" } else { "" })]);
        }
    };
    let text =
        names.iter().find_map(|name| folder::read(&call.dir.join(name)))?.replace("\\\n", " ");
    let start = if text.contains("pipefail") { "set -o pipefail; " } else { "" };
    let (mut is_wanted, mut scripts) = (false, Vec::new());
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        if !line.starts_with([' ', '\t']) {
            let task = line.split([':', ' ']).next().unwrap_or_default();
            is_wanted = call.words[1..].iter().any(|word| word == task);
        } else if is_wanted {
            let line = line.trim_start_matches([' ', '\t', '@']);
            scripts.push(match line.strip_prefix('-') {
                Some(ignored) => format!("{} || true", ignored.trim_start_matches('@')),
                None => format!("{start}{line}"),
            });
        }
    }
    Some(scripts)
}
