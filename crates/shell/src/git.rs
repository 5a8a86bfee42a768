//! What a git command does.

use std::path::PathBuf;

use greenlatch_model::command::{Action, Commit, Step};

use crate::{effects, has_option, locate, operands};

const READING: &[&str] = &[
    "blame",
    "branch",
    "cat-file",
    "check-ignore",
    "config",
    "describe",
    "diff",
    "fetch",
    "for-each-ref",
    "help",
    "log",
    "ls-files",
    "ls-remote",
    "ls-tree",
    "merge-base",
    "reflog",
    "remote",
    "rev-list",
    "rev-parse",
    "shortlog",
    "show",
    "show-ref",
    "status",
    "tag",
    "version",
];

pub(crate) fn describe(step: &mut Step, arguments: &[String], input: Option<&str>) {
    let (mut rest, mut hooks_off) = (arguments, false);
    while let [option, after @ ..] = rest
        && option.starts_with('-')
    {
        rest = after;
        if let ("-C" | "-c" | "--git-dir" | "--work-tree", [value, after @ ..]) =
            (option.as_str(), after)
        {
            rest = after;
            hooks_off |= value.to_lowercase().starts_with("core.hookspath=");
            if option == "-C" {
                step.dir = locate(step.dir.as_deref(), value);
            }
        }
    }
    let Some((verb, arguments)) = rest.split_first() else {
        step.action = Action::Contained;
        return;
    };
    let has = |letters: &[char], long| has_option(arguments, letters, long);
    let given = operands(arguments, &[]);
    step.action = match (verb.as_str(), &given[..]) {
        ("commit", _) => {
            commit(step, arguments, input, hooks_off).map_or(Action::Contained, Action::Commit)
        }
        ("push", _) if has(&['n'], "dry-run") || has(&['d'], "delete") || has(&[], "help") => {
            Action::Contained
        }
        ("push", _) => Action::Publish {
            no_verify: hooks_off || arguments.iter().any(|word| is_no_verify(word)),
        },
        ("add", _) if step.dynamic => Action::Stage(Vec::new()),
        ("add", paths) => Action::Stage(located(step, paths)),
        ("diff" | "log" | "show", _) if has(&[], "output") => Action::Unknown,
        ("grep", _) => Action::Search,
        ("stash" | "worktree", ["list" | "show", ..]) => Action::Contained,
        ("checkout", [_]) if has(&['b', 'B'], "") => Action::Contained,
        ("switch", [_]) if has(&['c', 'C'], "create") => Action::Contained,
        ("rm", _) if has(&[], "cached") => Action::Contained,
        ("restore", _) if has(&['S'], "staged") && !has(&['W'], "worktree") => Action::Contained,
        ("reset", _) if !["hard", "merge", "keep"].iter().any(|mode| has(&[], mode)) => {
            Action::Contained
        }
        ("rm" | "mv", paths) => {
            step.action = Action::Contained;
            return paths.iter().for_each(|path| effects::write(step, path, path.contains('$')));
        }
        (
            "am" | "apply" | "checkout" | "cherry-pick" | "clean" | "merge" | "pull" | "rebase"
            | "reset" | "restore" | "revert" | "stash" | "switch",
            _,
        ) => Action::Rewrite,
        (verb, _) if READING.contains(&verb) => Action::Contained,
        _ => Action::Unknown,
    };
}

fn located(step: &Step, paths: &[&str]) -> Vec<PathBuf> {
    paths.iter().filter_map(|path| locate(step.dir.as_deref(), path)).collect()
}

/// Git takes any unambiguous start of an option's name.
fn is_no_verify(word: &str) -> bool {
    word.len() >= "--no-veri".len() && "--no-verify".starts_with(word)
}

/// `None` if nothing would be committed.
fn commit(
    step: &Step,
    arguments: &[String],
    input: Option<&str>,
    hooks_off: bool,
) -> Option<Commit> {
    let mut commit = Commit { no_verify: hooks_off, ..Commit::default() };
    let (mut paths, mut paragraphs) = (Vec::new(), Vec::new());
    let mut rest = arguments.iter().map(String::as_str);
    while let Some(word) = rest.next() {
        let (option, attached) = match word {
            "--" => {
                paths.extend(rest.by_ref());
                break;
            }
            "--dry-run" | "--help" => return None,
            _ if word.starts_with("--") => word.split_once('=').unwrap_or((word, "")),
            _ if word.starts_with('-') => {
                let (letters, valued) = word
                    .split_at(word.find(['m', 'F', 'C', 'c', 't', 'S', 'u']).unwrap_or(word.len()));
                commit.all |= letters.contains('a');
                commit.no_verify |= letters.contains('n');
                valued.split_at(valued.len().min(1))
            }
            _ => {
                paths.push(word);
                continue;
            }
        };
        let mut value =
            || if attached.is_empty() { rest.next().unwrap_or_default() } else { attached };
        match option {
            "m" | "--message" | "--trailer" => paragraphs.push(value()),
            "F" | "--file" => match value() {
                // The grammar drops a lone dash before a here-document.
                "-" | "" => paragraphs.extend(input),
                file => commit.message_file = locate(step.dir.as_deref(), file),
            },
            "C" | "c" | "t" | "--author" | "--date" | "--fixup" | "--squash" | "--cleanup" => {
                _ = value()
            }
            "--all" => commit.all = true,
            _ => commit.no_verify |= is_no_verify(option),
        }
    }
    Some(Commit { message: paragraphs.join("\n\n"), paths: located(step, &paths), ..commit })
}
