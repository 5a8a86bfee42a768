//! What a git command does.

use std::path::PathBuf;

use greenlatch_model::command::{Action, Commit, IndexChange, Reach, Staging, Step};

use crate::{Aliases, has_option, locate, note_write, operands, quoted};

/// Where `find` and `xargs -I` put a name.
const PLACEHOLDER: &str = "{}";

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

/// They change files without naming them.
#[rustfmt::skip]
const REWRITING: &[&str] = &[
    "am", "apply", "checkout", "cherry-pick", "clean", "merge", "pull", "rebase", "reset",
    "restore", "revert", "stash", "switch",
];

/// With the lists above, the common subcommands. No alias can replace one.
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "add", "bisect", "clone", "commit", "grep", "init", "mv", "push", "rm", "stage", "submodule",
    "worktree",
];

/// What git's own options, before the subcommand, say.
struct Preamble<'a> {
    dir: Option<PathBuf>,
    /// The values of `-c`.
    settings: Vec<&'a str>,
    rest: &'a [String],
}

fn preamble<'a>(step: &Step, arguments: &'a [String]) -> Preamble<'a> {
    let mut own = Preamble { dir: step.dir.clone(), settings: Vec::new(), rest: arguments };
    while let [option, after @ ..] = own.rest
        && option.starts_with('-')
    {
        own.rest = after;
        if let ("-C" | "-c" | "--git-dir" | "--work-tree" | "--namespace", [value, after @ ..]) =
            (option.as_str(), after)
        {
            own.rest = after;
            own.settings.extend((option == "-c").then_some(value.as_str()));
            if option == "-C" {
                own.dir = locate(own.dir.as_deref(), value);
            }
        }
    }
    own
}

/// A git step's subcommand, and the arguments after it.
pub(crate) fn subcommand(step: &Step) -> Option<(&str, &[String])> {
    let arguments = step.words.get(1..).filter(|_| step.program() == "git")?;
    let (verb, rest) = preamble(step, arguments).rest.split_first()?;
    Some((verb, rest))
}

/// Whether a step has git put stored content in the place of what the checkout holds.
pub fn restores_files(step: &Step) -> bool {
    let verbs = ["stash", "checkout", "switch", "restore", "reset", "clean"];
    step.action == Action::Rewrite && subcommand(step).is_some_and(|(it, _)| verbs.contains(&it))
}

/// Whether a step has git delete files that it ignores.
pub fn removes_ignored(step: &Step) -> bool {
    subcommand(step).is_some_and(|(verb, rest)| match verb {
        "clean" => has_option(rest, &['x', 'X'], "") && !has_option(rest, &['n'], "dry-run"),
        "stash" => has_option(rest, &['a'], "all"),
        _ => false,
    })
}

/// Whether a step has git delete the folders that it does not track.
pub fn removes_untracked_folders(step: &Step) -> bool {
    subcommand(step).is_some_and(|(verb, rest)| match verb {
        "clean" => has_option(rest, &['d'], "") && !has_option(rest, &['n'], "dry-run"),
        "stash" => has_option(rest, &['u'], "include-untracked") || removes_ignored(step),
        _ => false,
    })
}

/// The command line that a step stands for, and its folder, if it calls a git alias.
pub(crate) fn unaliased(
    step: &Step,
    earlier: &[Step],
    aliases: Option<Aliases>,
) -> Option<(String, PathBuf)> {
    let arguments = step.words.get(1..).filter(|_| step.program() == "git")?;
    let Preamble { dir, settings, rest } = preamble(step, arguments);
    let is_known = |verb: &str| [READING, REWRITING, OTHERS].iter().any(|it| it.contains(&verb));
    let (dir, (verb, given)) = (dir?, rest.split_first().filter(|(verb, _)| !is_known(verb))?);
    let inline = settings.iter().rev().find_map(|it| it.strip_prefix(&format!("alias.{verb}=")));
    let set_by = |step: &Step| {
        let (_, words) = subcommand(step).filter(|(verb, _)| *verb == "config")?;
        let [.., key, meaning] = words else { return None };
        (*key == format!("alias.{verb}")).then(|| meaning.clone())
    };
    let in_line = inline.map(str::to_owned).or_else(|| earlier.iter().rev().find_map(set_by));
    let meaning = in_line.or_else(|| aliases?(&dir, verb))?;

    let given: String = given.iter().map(|word| quoted(word)).collect();
    let settings: String = settings.iter().map(|it| format!(" -c{}", quoted(it))).collect();
    Some(match meaning.strip_prefix('!') {
        Some(script) => {
            let top = dir.ancestors().find(|folder| folder.join(".git").exists());
            (format!("{script}{given}"), top.unwrap_or(&dir).to_owned())
        }
        None => (format!("git{settings} {meaning}{given}"), dir),
    })
}

pub(crate) fn describe(step: &mut Step, arguments: &[String], input: Option<&str>) {
    let Preamble { dir, settings, rest } = preamble(step, arguments);
    let hooks_off = settings.iter().any(|it| it.to_lowercase().starts_with("core.hookspath="));
    step.dir = dir;
    let Some((verb, arguments)) = rest.split_first() else {
        step.action = Action::Contained;
        return;
    };
    let has = |letters: &[char], long| has_option(arguments, letters, long);
    let given = operands(arguments, &["-o", "--push-option", "-m", "--message", "--source"]);
    let paths = if verb == "stash" { given.get(1..).unwrap_or_default() } else { &given };
    step.staging =
        index_change(verb, arguments, &given, step.dynamic || given.contains(&PLACEHOLDER))
            .map(|it| staging(step, it, paths));
    step.moves_to = destination(verb, arguments).map(str::to_owned);
    step.action = match (verb.as_str(), &given[..]) {
        ("commit", _) => {
            commit(step, arguments, input, hooks_off).map_or(Action::Contained, Action::Commit)
        }
        ("merge" | "rebase" | "cherry-pick" | "revert" | "am", _)
            if has(&[], "continue") || has(&[], "resolved") =>
        {
            let replays = verb != "merge";
            Action::Commit(Commit { no_verify: hooks_off, replays, ..Commit::default() })
        }
        ("push", _) if has(&['n'], "dry-run") || has(&['d'], "delete") || has(&[], "help") => {
            Action::Contained
        }
        ("push", _) => Action::Publish {
            no_verify: hooks_off || arguments.iter().any(|word| is_no_verify(word)),
            sources: sources(arguments, &given),
        },
        ("subtree", words) if words.contains(&"push") => {
            Action::Publish { no_verify: hooks_off, sources: Vec::new() }
        }
        ("add" | "stage", _) => Action::Contained,
        ("config", _) if has(&['f'], "file") => Action::Unknown,
        ("diff" | "log" | "show", _) if has(&[], "output") => Action::Unknown,
        ("grep", _) => Action::Search,
        ("stash" | "worktree", ["list" | "show", ..]) => Action::Contained,
        ("checkout", [_]) if has(&['b', 'B'], "") => Action::Contained,
        ("switch", [_]) if has(&['c', 'C'], "create") => Action::Contained,
        ("rm", _) if has(&[], "cached") => Action::Contained,
        ("restore", _) if has(&['S'], "staged") && !has(&['W'], "worktree") => Action::Contained,
        ("reset", _) if !resets_files(arguments) => Action::Contained,
        ("rm" | "mv", paths) => {
            step.action = Action::Contained;
            return paths.iter().for_each(|path| note_write(step, path, path.contains(['$', ':'])));
        }
        (verb, _) if REWRITING.contains(&verb) => Action::Rewrite,
        (verb, _) if READING.contains(&verb) => Action::Contained,
        _ => Action::Unknown,
    };
}

fn destination<'a>(verb: &str, arguments: &'a [String]) -> Option<&'a str> {
    const KEEPING: [&str; 9] =
        ["--soft", "--mixed", "-q", "--quiet", "-b", "-B", "-c", "-C", "--no-track"];
    let keeps_work = |word: &String| !word.starts_with('-') || KEEPING.contains(&word.as_str());
    let [word] = operands(arguments, &["-b", "-B", "-c", "-C"])[..] else { return None };
    let moves = matches!(verb, "reset" | "checkout" | "switch") && word != "HEAD";
    (moves && arguments.iter().all(keeps_work)).then_some(word)
}

fn resets_files(arguments: &[String]) -> bool {
    arguments.iter().any(|word| ["--h", "--me", "--k"].iter().any(|mode| word.starts_with(mode)))
}

/// What a push sends. Its first operand is the remote.
fn sources(arguments: &[String], operands: &[&str]) -> Vec<String> {
    if ["all", "mirror", "branches"].iter().any(|all| has_option(arguments, &[], all)) {
        return vec!["--branches".to_owned()];
    }
    let names =
        operands.iter().skip(1).filter_map(|it| it.trim_start_matches('+').split(':').next());
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

fn index_change(
    verb: &str,
    arguments: &[String],
    operands: &[&str],
    is_dynamic: bool,
) -> Option<IndexChange> {
    let has = |letters: &[char], long| has_option(arguments, letters, long);
    Some(match verb {
        "add" | "stage" | "rm" | "mv" if has(&['n'], "dry-run") => return None,
        "add" | "stage" if has(&['p', 'e'], "patch") || has(&['i'], "interactive") => {
            IndexChange::Pick
        }
        "add" | "stage" if has(&['N'], "intent-to-add") => IndexChange::Track,
        // Paths that only the shell can work out may lack any new file.
        "add" | "stage" if has(&['u'], "update") || is_dynamic => IndexChange::Add(Reach::Tracked),
        "add" | "stage" if has(&['f'], "force") => IndexChange::Add(Reach::Ignored),
        "rm" if has(&[], "cached") => IndexChange::Untrack,
        "add" | "stage" | "rm" | "mv" => IndexChange::Add(Reach::Untracked),
        "restore" if has(&['S'], "staged") => IndexChange::Unstage,
        "reset" if !has(&[], "soft") && !resets_files(arguments) => IndexChange::Unstage,
        "stash" if matches!(operands, [] | ["push", ..] | ["save"]) => IndexChange::Stash {
            reach: match (has(&['a'], "all"), has(&['u'], "include-untracked")) {
                (true, _) => Reach::Ignored,
                (_, true) => Reach::Untracked,
                _ => Reach::Tracked,
            },
            keeps_index: has(&['k'], "keep-index"),
        },
        _ => return None,
    })
}

/// Paths that only the shell can work out are taken to be all.
fn staging(step: &Step, change: IndexChange, pathspecs: &[&str]) -> Staging {
    let (mut paths, mut excluded, mut is_all) = (Vec::new(), Vec::new(), false);
    let is_revision = |word: &str| change == IndexChange::Unstage && word.starts_with("HEAD");
    for word in pathspecs.iter().filter(|word| !is_revision(word)) {
        let located = |path: &str| locate(step.dir.as_deref(), path);
        match [":!", ":^", ":(exclude)"].iter().find_map(|magic| word.strip_prefix(magic)) {
            Some(path) => excluded.extend(located(path)),
            None if word.starts_with(':') || word.contains(['$', '`']) || *word == PLACEHOLDER => {
                is_all = true
            }
            None if let Some(files) = expanded(step, word) => paths.extend(files),
            None => paths.extend(located(word)),
        }
    }
    Staging { change, paths: if is_all { Vec::new() } else { paths }, excluded }
}

/// The files that the shell puts in a word's place. Unlike git's `*`, its own fits no slash, no
/// leading dot and no deleted file. Where none fits, git gets the pattern.
fn expanded(step: &Step, word: &str) -> Option<Vec<PathBuf>> {
    (step.bare_globs.iter().any(|it| it == word) && !word.contains('{')).then_some(())?;
    // `git -C` moves git, and not the shell.
    (!step.words.iter().any(|it| it == "-C")).then_some(())?;
    let dir = glob::Pattern::escape(step.dir.as_ref()?.to_str()?);
    let pattern = locate(Some(dir.as_ref()), &word.replace("**", "*"))?;
    let options =
        glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let files: Vec<_> = glob::glob_with(pattern.to_str()?, options).ok()?.flatten().collect();
    (!files.is_empty()).then_some(files)
}

/// Git takes any unambiguous start of an option's name.
fn is_no_verify(word: &str) -> bool {
    word.len() >= "--no-veri".len() && "--no-verify".starts_with(word)
}

/// `None` if nothing would be committed.
fn commit(
    step: &mut Step,
    arguments: &[String],
    input: Option<&str>,
    hooks_off: bool,
) -> Option<Commit> {
    let mut commit = Commit { no_verify: hooks_off, ..Commit::default() };
    let (mut paths, mut paragraphs) = (Vec::new(), Vec::new());
    // What xargs reads goes to the end, where it may be the message, or to its placeholder.
    let mut of_xargs = step.launchers.iter().skip_while(|word| *word != "xargs").peekable();
    let lacks_message =
        |last: &String| last == "--message" || (last.starts_with('-') && last.ends_with('m'));
    let is_given_paths = of_xargs.peek().is_some()
        && !arguments.last().is_some_and(lacks_message)
        && !of_xargs.any(|word| word.starts_with("-I") || word == "-i");
    let (mut all, mut picks, mut includes) = (is_given_paths, false, false);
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
                all |= letters.contains('a');
                picks |= letters.contains('p');
                includes |= letters.contains('i');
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
            "--reuse-message" | "--reedit-message" | "--template" => _ = value(),
            "--all" | "--pathspec-from-file" => all = true,
            "--patch" | "--interactive" => picks = true,
            "--include" => includes = true,
            _ => commit.no_verify |= is_no_verify(option),
        }
    }
    let change = if picks { IndexChange::Pick } else { IndexChange::Add(Reach::Tracked) };
    step.staging = (all || picks || !paths.is_empty()).then(|| staging(step, change, &paths));
    let only = !paths.is_empty() && !includes && !picks;
    Some(Commit { message: paragraphs.join("\n\n"), only, ..commit })
}
