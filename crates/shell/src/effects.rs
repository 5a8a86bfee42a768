//! What well-known programs do to files.

use greenlatch_model::command::{Action, Step, program_name, system_program};

use crate::scripts::{awk_only_prints, sed_only_edits};
use crate::{git, has_option, locate, note_write, operands, powershell, quoted};

const HARMLESS: &[&str] = &[
    ":",
    "[",
    "basename",
    "bat",
    "break",
    "cat",
    "cd",
    "cmp",
    "column",
    "comm",
    "command",
    "continue",
    "cut",
    "date",
    "df",
    "diff",
    "dirname",
    "du",
    "echo",
    "exit",
    "false",
    "file",
    "fold",
    "head",
    "hexdump",
    "hostname",
    "id",
    "jq",
    "kill",
    "less",
    "ls",
    "lsof",
    "md5sum",
    "mkdir",
    "more",
    "nl",
    "nproc",
    "od",
    "paste",
    "pgrep",
    "pkill",
    "popd",
    "printenv",
    "printf",
    "ps",
    "pushd",
    "pwd",
    "read",
    "readlink",
    "realpath",
    "rev",
    "seq",
    "set",
    "sha256sum",
    "sleep",
    "stat",
    "strings",
    "tac",
    "tail",
    "test",
    "tr",
    "tree",
    "true",
    "type",
    "uname",
    "uniq",
    "wait",
    "wc",
    "whereis",
    "which",
    "whoami",
    "xxd",
];

/// Fills in a step's action and the files that its arguments write. `input` is its here-document.
pub(crate) fn describe(step: &mut Step, input: Option<&str>) {
    let name = step.program().to_owned();
    let arguments = step.words.get(1..).unwrap_or_default().to_vec();
    let written = written(&name, &arguments);
    step.action = match name.as_str() {
        "git" | "hub" => return git::describe(step, &arguments, input),
        "greenlatch" => Action::Greenlatch(own_arguments(step, &arguments)),
        "sed" | "gsed" if !sed_only_edits(&arguments) => Action::Unknown,
        _ if written.is_some() => Action::Contained,
        _ if step.words.first().is_some_and(|word| system_program(word).is_none()) => {
            Action::Unknown
        }
        _ => action(&name, &arguments),
    };
    let copies = matches!(name.as_str(), "cp" | "mv" | "ln" | "install");
    let names_none = written.as_ref().is_some_and(Vec::is_empty) && (step.dynamic || copies);
    if names_none || (copies && !arguments.iter().all(|word| keeps_target(word))) {
        step.action = Action::Rewrite;
    }
    for path in written.unwrap_or_default() {
        note_write(step, &path, path.contains(['$', '`']) || path == "{}");
    }
}

pub(crate) fn is_unknown(step: &Step) -> bool {
    let mut step = step.clone();
    describe(&mut step, None);
    step.action == Action::Unknown
}

fn action(name: &str, arguments: &[String]) -> Action {
    let has = |words: &[&str]| arguments.iter().any(|word| words.contains(&word.as_str()));
    match (name, &operands(arguments, &["-R", "--repo"])[..]) {
        ("find", _) if deletes_litter(arguments) => Action::Contained,
        ("find", _) if has(&["-delete"]) => Action::Rewrite,
        ("find", _) if has(&["-fprint", "-fprint0", "-fprintf", "-fls"]) => Action::Unknown,
        ("find" | "fd", _) if !executed(arguments).all(only_reads) => Action::Unknown,
        ("rg", _) if has_option(arguments, &[], "pre") => Action::Unknown,
        ("rg" | "ag" | "ack" | "find" | "fd", _) => Action::Search,
        ("grep" | "egrep" | "fgrep", _) if has_option(arguments, &['r', 'R'], "recursive") => {
            Action::Search
        }
        ("sort" | "tree" | "less", _) if has_option(arguments, &['o'], "output") => Action::Unknown,
        ("env", _) if arguments.is_empty() => Action::Contained,
        ("uniq" | "xxd", [.., input, _]) if input.parse::<u32>().is_err() => Action::Unknown,
        ("grep" | "egrep" | "fgrep" | "sed" | "sort", _) => Action::Contained,
        ("awk", _) if awk_only_prints(arguments) => Action::Contained,
        ("source" | ".", [file]) if file.ends_with("/activate") || file.ends_with("env") => {
            Action::Contained
        }
        ("patch" | "apply_patch", _) | ("gh", ["pr", "checkout", ..]) => Action::Rewrite,
        ("gh", ["repo", "create", ..]) if !has(&["--push"]) => Action::Unknown,
        ("gh", ["pr" | "repo", "create" | "new", ..])
        | ("glab", ["mr", "create" | "new", ..])
        | ("gt", ["submit" | "ss", ..])
            if !has(&["--dry-run", "--help"]) =>
        {
            Action::Publish { no_verify: false, sources: Vec::new() }
        }
        ("gh", [_, "view" | "list" | "status" | "diff" | "checks" | "comment", ..]) => {
            Action::Contained
        }
        (_, []) if arguments.len() == 1 && has(&["--version", "--help"]) => Action::Contained,
        _ if HARMLESS.contains(&name) || powershell::only_reads(name) => Action::Contained,
        _ => Action::Unknown,
    }
}

/// Whether `find` deletes only files on which no result depends.
fn deletes_litter(arguments: &[String]) -> bool {
    let words: Vec<_> = arguments.iter().map(String::as_str).collect();
    matches!(
        words[..],
        [_, "-name", name, "-delete"]
        | [_, "-type", _, "-name", name, "-delete"]
        | [_, "-name", name, "-type", _, "-delete"]
            if ["*.pyc", "__pycache__", ".DS_Store"].contains(&name)
    )
}

fn starts_a_command(word: &String) -> bool {
    word.starts_with("-exec") && word != "-executable"
        || ["-ok", "-okdir", "-x", "-X", "--exec", "--exec-batch"].contains(&word.as_str())
}

/// The commands that `find` or `fd` starts for each file.
fn executed(arguments: &[String]) -> impl Iterator<Item = &[String]> {
    let rests = arguments.split(starts_a_command).skip(1);
    rests.filter_map(|rest| rest.split(|word| word == ";" || word == "+").next())
}

/// A call of `find` or `fd` without the commands that it starts, and those as lines.
pub(crate) fn finder_parts(words: &[String]) -> Option<(Vec<String>, Vec<String>)> {
    matches!(program_name(words.first()?), "find" | "fd").then_some(())?;
    let (search, rest) = words.split_at(words.iter().position(starts_a_command)?);
    let deletes = rest.iter().find(|word| *word == "-delete");
    let lines = executed(words).map(|words| words.iter().map(|word| quoted(word)).collect());
    Some((search.iter().chain(deletes).cloned().collect(), lines.collect()))
}

fn only_reads(words: &[String]) -> bool {
    let mut step = Step { words: words.to_vec(), dynamic: true, ..Step::default() };
    describe(&mut step, None);
    step.writes.is_empty() && matches!(step.action, Action::Contained | Action::Search)
}

/// Whether a word leaves `cp` and its like writing just where [`written`] says.
fn keeps_target(word: &str) -> bool {
    const LONG: &[&str] = &["", "force", "recursive", "archive", "verbose", "symbolic"];
    match (word.strip_prefix("--"), word.strip_prefix('-')) {
        (Some(name), _) => LONG.contains(&name),
        (None, Some("t" | "m") | None) => true,
        (None, Some(letters)) => letters.chars().all(|letter| "afinprRsuvLP".contains(letter)),
    }
}

/// The files that a program writes, if it is one that writes only files that it names.
fn written(name: &str, arguments: &[String]) -> Option<Vec<String>> {
    let owned = |paths: &[&str]| paths.iter().map(|path| (*path).to_owned()).collect::<Vec<_>>();
    let value_of =
        |option: &str| arguments.iter().skip_while(|word| *word != option).nth(1).cloned();
    Some(match name {
        "rm" | "rmdir" | "unlink" | "tee" | "sponge" | "shred" => owned(&operands(arguments, &[])),
        "touch" | "truncate" => owned(&operands(arguments, &["-s", "-d", "-t", "-r"])),
        "chmod" | "chown" => {
            let has_dashed_mode = has_option(arguments, &['x', 'w', 'r'], "");
            owned(operands(arguments, &[]).get(usize::from(!has_dashed_mode)..)?)
        }
        "cp" | "mv" | "ln" | "install" => {
            let mut sources = operands(arguments, &["-t", "-m"]);
            let target = value_of("-t").or_else(|| sources.pop().map(str::to_owned))?;
            // Whether the target is a folder is not known here, unless it looks like a file.
            let is_file = sources.len() == 1 && is_file_name(&target);
            let inside = |source: &&str| {
                format!(
                    "{target}/{}",
                    source.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
                )
            };
            let mut paths: Vec<_> = sources.iter().filter(|_| !is_file).map(inside).collect();
            // A folder that is not there yet becomes the copy.
            let is_folder = sources.first().is_some_and(|source| !is_file_name(source));
            let is_whole = !target.ends_with('.') && (is_folder || !target.ends_with('/'));
            paths.extend((sources.len() == 1 && is_whole).then_some(target));
            paths.extend(owned(&sources).into_iter().filter(|_| name == "mv"));
            paths
        }
        "sed" | "gsed" | "perl" if edits_in_place(name, arguments) => {
            let mut files =
                operands(arguments, &["-e", "-f", "--expression", "-pe", "-pie", "-0pe"]);
            files.retain(|file| !file.is_empty());
            let is_program_option = |word: &String| {
                matches!(word.as_str(), "-e" | "-f" | "-pe" | "-pie" | "-0pe")
                    || word.starts_with("--expression")
            };
            owned(
                files
                    .get(usize::from(!arguments.iter().any(is_program_option))..)
                    .unwrap_or_default(),
            )
        }
        "dd" => arguments
            .iter()
            .filter_map(|word| word.strip_prefix("of="))
            .map(str::to_owned)
            .collect(),
        "sort" | "curl" => vec![value_of("-o")?],
        _ => return None,
    })
}

fn is_file_name(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.trim_matches('.').contains('.'))
}

fn edits_in_place(name: &str, arguments: &[String]) -> bool {
    let marks: &[char] = if name == "perl" { &['i'] } else { &['i', 'I'] };
    let is_short = |word: &str| {
        word.strip_prefix('-').is_some_and(|letters| {
            letters.trim_start_matches(['E', 'r', 'n', 'p', 's', 'u', 'z', '0']).starts_with(marks)
        })
    };
    arguments.iter().any(|word| word.starts_with("--i") || is_short(word))
}

/// Our own arguments without `-C DIR`, which moves the step there.
fn own_arguments(step: &mut Step, arguments: &[String]) -> Vec<String> {
    let (mut kept, mut rest) = (Vec::new(), arguments.iter());
    while let Some(word) = rest.next() {
        match word.strip_prefix("-C").map(|folder| folder.trim_start_matches('=')) {
            Some("") => {
                step.dir = rest.next().and_then(|folder| locate(step.dir.as_deref(), folder))
            }
            Some(folder) => step.dir = locate(step.dir.as_deref(), folder),
            None if word == "--" => kept.extend([word].into_iter().chain(rest.by_ref()).cloned()),
            None => kept.push(word.clone()),
        }
    }
    kept
}
