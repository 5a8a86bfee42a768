//! Programs that only run another: `env`, `timeout`, `sh -c`.

use greenlatch_model::command::Step;

use crate::locate;

/// Takes the wrappers off the front of a step.
pub(crate) fn strip(step: &mut Step) {
    while let Some(length) = wrapper_length(step).filter(|length| *length < step.words.len()) {
        step.wrappers.extend(step.words.drain(..length));
    }
}

fn wrapper_length(step: &mut Step) -> Option<usize> {
    let second = step.words.get(1).map_or("", String::as_str);
    let runs_ours = |at: usize| {
        step.words[at..]
            .iter()
            .find(|word| !word.starts_with('-'))
            .is_some_and(|word| word == "greenlatch")
    };
    let (name_length, valued, own_operands): (_, &[&str], _) = match step.program() {
        "command" if matches!(second, "-v" | "-V") => return None,
        "command" | "builtin" | "exec" | "nohup" | "setsid" | "unbuffer" | "caffeinate" => {
            (1, &[], 0)
        }
        "env" | "cross-env" => (1, &["-u", "-C", "--unset", "--chdir"], 0),
        "time" => (1, &["-f", "-o"], 0),
        "timeout" | "gtimeout" => (1, &["-k", "-s", "--kill-after", "--signal"], 1),
        "nice" | "ionice" => (1, &["-n", "-c"], 0),
        "stdbuf" => (1, &["-i", "-o", "-e"], 0),
        "sudo" => (1, &["-u", "-g"], 0),
        "xvfb-run" => (1, &["-s", "-n"], 0),
        "xargs" => (1, &["-I", "-n", "-P", "-d", "-L", "-a"], 0),
        "npx" | "uvx" | "bunx" | "yarn" if runs_ours(1) => (1, &[], 0),
        "uv" | "poetry" | "pnpm" | "npm" if matches!(second, "run" | "exec") && runs_ours(2) => {
            (2, &[], 0)
        }
        _ => return None,
    };
    step.dynamic |= step.program() == "xargs";
    step.background |= step.program() == "setsid";
    let mut at = name_length;
    while let Some(word) = step.words.get(at) {
        if matches!(word.as_str(), "-C" | "--chdir") {
            step.dir = locate(step.dir.as_deref(), step.words.get(at + 1)?);
        }
        let glued = word.strip_prefix("--chdir=").or(word.strip_prefix("-C"));
        if let Some(folder) = glued.filter(|folder| !folder.is_empty()) {
            step.dir = locate(step.dir.as_deref(), folder);
        }
        match word.split_once('=') {
            _ if valued.contains(&word.as_str()) => at += 1,
            _ if word.starts_with('-') => {}
            Some((name, value)) => step.env.push((name.to_owned(), value.to_owned())),
            None => break,
        }
        at += 1;
    }
    Some(at + own_operands)
}

/// The command line that a step hands to a shell. `input` is its here-document, if it has one.
pub(crate) fn inner_line(step: &Step, input: Option<&str>) -> Option<String> {
    let arguments = step.words.get(1..)?;
    match step.program() {
        "eval" => Some(arguments.join(" ")),
        "sh" | "bash" | "zsh" | "dash" => {
            let is_command_option = |word: &String| {
                word.starts_with('-') && !word.starts_with("--") && word.contains('c')
            };
            match arguments.iter().position(is_command_option) {
                Some(at) => arguments.get(at + 1).cloned(),
                None => input
                    .filter(|_| crate::operands(arguments, &["-o"]).is_empty())
                    .map(str::to_owned),
            }
        }
        _ => None,
    }
}
