//! What well-known programs do to files.

use greenlatch_model::command::{Action, Step, system_program};

use crate::{git, has_option, locate, operands};

const HARMLESS: &[&str] = &[
    ":",
    "[",
    "basename",
    "bat",
    "cat",
    "cd",
    "cmp",
    "column",
    "comm",
    "command",
    "cut",
    "date",
    "df",
    "diff",
    "dirname",
    "du",
    "echo",
    "env",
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
        "git" => return git::describe(step, &arguments, input),
        "greenlatch" => Action::Greenlatch(own_arguments(step, &arguments)),
        _ if written.is_some() => Action::Contained,
        _ if step.words.first().is_some_and(|word| system_program(word).is_none()) => {
            Action::Unknown
        }
        _ => action(&name, &arguments),
    };
    if written.as_ref().is_some_and(Vec::is_empty) && step.dynamic {
        step.action = Action::Rewrite;
    }
    for path in written.unwrap_or_default() {
        write(step, &path, path.contains(['$', '`']) || path == "{}");
    }
}

/// Notes that the step writes `path`. A glob or an expansion may stand for other files too.
pub(crate) fn write(step: &mut Step, path: &str, dynamic: bool) {
    let located = locate(step.dir.as_deref(), path);
    let is_open_ended = dynamic || located.is_none() || path.contains(['*', '?', '{']);
    if is_open_ended && matches!(step.action, Action::Contained | Action::Search) {
        step.action = Action::Rewrite;
    }
    step.writes.extend(located);
}

fn action(name: &str, arguments: &[String]) -> Action {
    let has = |words: &[&str]| arguments.iter().any(|word| words.contains(&word.as_str()));
    let mentions =
        |signs: &[&str]| arguments.iter().any(|word| signs.iter().any(|sign| word.contains(sign)));
    match (name, &operands(arguments, &["-R", "--repo"])[..]) {
        ("find" | "fd", _) if has(&["-delete"]) => Action::Rewrite,
        ("find" | "fd", _) if has(&["-exec", "-execdir", "-ok", "-x", "--exec", "-X"]) => {
            let after = arguments
                .iter()
                .skip_while(|word| !word.starts_with("-e") && !word.eq_ignore_ascii_case("-x"))
                .nth(1);
            let reads = |name: &String| HARMLESS.contains(&name.as_str()) || name == "grep";
            if after.is_some_and(reads) { Action::Search } else { Action::Unknown }
        }
        ("rg" | "ag" | "ack" | "find" | "fd", _) => Action::Search,
        ("grep" | "egrep" | "fgrep", _) if has_option(arguments, &['r', 'R'], "recursive") => {
            Action::Search
        }
        ("sed", [script, ..]) if sed_writes(script) => Action::Unknown,
        ("sort", _) if mentions(&["--output"]) => Action::Unknown,
        ("uniq" | "xxd", [.., input, _]) if input.parse::<u32>().is_err() => Action::Unknown,
        ("grep" | "egrep" | "fgrep" | "sed" | "sort", _) => Action::Contained,
        ("awk", _) if !mentions(&["system", "inplace", "> \"", ">\""]) => Action::Contained,
        ("source" | ".", [file]) if file.ends_with("/activate") || file.ends_with("env") => {
            Action::Contained
        }
        ("patch" | "apply_patch", _) | ("gh", ["pr", "checkout", ..]) => Action::Rewrite,
        ("gh", ["pr", "create" | "new", ..]) if !has(&["--dry-run", "--help"]) => {
            Action::Publish { no_verify: false }
        }
        ("gh", [_, "view" | "list" | "status" | "diff" | "checks" | "comment", ..]) => {
            Action::Contained
        }
        (_, []) if arguments.len() == 1 && has(&["--version", "--help"]) => Action::Contained,
        _ if HARMLESS.contains(&name) => Action::Contained,
        _ => Action::Unknown,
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
            let is_file =
                sources.len() == 1 && target.rsplit('/').next()?.trim_matches('.').contains('.');
            let inside = |source: &&str| {
                format!(
                    "{target}/{}",
                    source.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
                )
            };
            let mut paths: Vec<_> = sources.iter().filter(|_| !is_file).map(inside).collect();
            paths.extend((sources.len() == 1 && !target.ends_with(['/', '.'])).then_some(target));
            paths.extend(owned(&sources).into_iter().filter(|_| name == "mv"));
            paths
        }
        "sed" | "gsed" | "perl" if edits_in_place(arguments) => {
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

/// Whether a script ends in sed's `w FILE`.
fn sed_writes(script: &str) -> bool {
    script.rsplit_once("w ").is_some_and(|(address, file)| {
        !address.ends_with(|c: char| c.is_alphabetic() && c != 'g')
            && !file.ends_with(['/', 'p', 'g', 'd'])
    })
}

fn edits_in_place(arguments: &[String]) -> bool {
    let is_short = |word: &str| {
        word.strip_prefix('-').is_some_and(|letters| {
            letters.trim_start_matches(['E', 'r', 'n', 'p', 's', 'z', '0']).starts_with('i')
        })
    };
    arguments.iter().any(|word| word.starts_with("--in-place") || is_short(word))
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
