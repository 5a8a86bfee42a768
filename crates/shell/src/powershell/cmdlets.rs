//! PowerShell's own commands, as the POSIX commands that do the same to files, folders and output.

use super::tokens::{Word, is_identifier, quoted};

/// Each with its short names.
#[rustfmt::skip]
const READERS: &[&[&str]] = &[
    &["get-item", "gi"], &["get-location", "gl"], &["get-command", "gcm"], &["get-date"],
    &["get-process", "gps"], &["get-filehash"], &["test-path"], &["resolve-path"], &["join-path"],
    &["split-path"], &["measure-object", "measure"], &["sort-object", "sort"], &["format-list", "fl"],
    &["format-table", "ft"], &["select-object"], &["compare-object", "diff"], &["convertfrom-json"],
    &["convertto-json"], &["start-sleep", "sleep"],
];

/// These mean something to a POSIX shell that they don't to PowerShell, or they run text as code.
#[rustfmt::skip]
const UNREADABLE: &[&str] = &[
    ".", "source", "set", "export", "eval", "exec", "command", "builtin", "time", "read", "test",
    "invoke-expression", "iex", "start-process", "start", "saps", "set-alias", "new-alias", "sal",
];

#[rustfmt::skip]
const SWITCHES: &[&str] = &["force", "recurse", "append", "nonewline", "stream", "r", "f"];

#[rustfmt::skip]
const VALUED: &[&str] = &[
    "path", "literalpath", "filepath", "destination", "newname", "value", "itemtype", "type",
    "encoding", "erroraction", "ea", "foregroundcolor", "first", "last",
];

/// Whether the command, by its full name in lower case, changes no file.
pub fn only_reads(name: &str) -> bool {
    READERS.iter().any(|names| names[0] == name)
}

/// A command for the POSIX shell, and whether it does all that PowerShell's does.
pub fn translate(program: &Word, words: &[Word], is_piped: bool) -> (String, bool) {
    let name = program.text.to_ascii_lowercase();
    let with = |program: &str, words: &[Word]| {
        Vec::from_iter([program].into_iter().chain(words.iter().map(|it| &*it.posix))).join(" ")
    };
    let mut given = Arguments::of(words);
    // On that drive, a cmdlet that writes a file sets a variable.
    let names_variable = words.iter().any(|it| it.text.to_ascii_uppercase().starts_with("ENV:"));
    let line = match name.as_str() {
        "set-content" | "add-content" | "ac" | "new-item" | "ni" if names_variable => {
            return (with(&name, words), false);
        }
        "set-location" | "cd" | "sl" | "chdir" | "push-location" | "pushd" => {
            with("cd", &given.paths())
        }
        "pop-location" | "popd" => "popd".to_owned(),
        "write-output" | "write-host" | "write" | "echo" => return (with("echo", words), true),
        "get-content" | "gc" | "cat" | "type" => return (with("cat", words), true),
        "select-string" | "sls" => return (with("grep", words), true),
        "get-childitem" | "gci" | "ls" | "dir" => {
            let program = if given.has("recurse") { "find" } else { "ls" };
            return (with(program, &given.paths()), true);
        }
        "select-object" | "select" => match (given.named.as_slice(), &given.operands[..]) {
            ([(end, count)], []) if end == "last" => format!("tail -n {}", count.posix),
            ([(end, count)], []) if end == "first" => format!("head -n {}", count.posix),
            _ => return (with("select-object", words), true),
        },
        "out-string" | "out-host" | "out-default" if is_piped => "cat".to_owned(),
        "out-null" => "cat >/dev/null".to_owned(),
        "tee-object" | "tee" => with("tee", &given.paths()),
        "set-content" | "add-content" | "ac" | "clear-content" | "clc" | "out-file" => {
            let arrow = if name.starts_with('a') || given.has("append") { ">>" } else { ">" };
            let files = given.paths().into_iter().map(|file| format!(" {arrow} {}", file.posix));
            let files: String = files.collect();
            given.operands.extend(given.named("value"));
            let source = if is_piped { "cat".to_owned() } else { with("echo", &given.operands) };
            return (source + &files, given.is_known);
        }
        "mkdir" | "md" => with("mkdir", &given.paths()),
        "new-item" | "ni" => {
            let kind = given.named("itemtype").or(given.named("type"));
            let is_folder = kind.is_some_and(|it| it.text.eq_ignore_ascii_case("directory"));
            with(if is_folder { "mkdir" } else { "touch" }, &given.paths())
        }
        "remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" => {
            let paths = [given.paths(), std::mem::take(&mut given.operands)].concat();
            match paths[0].text.to_ascii_uppercase().strip_prefix("ENV:") {
                Some(name) if paths.len() == 1 && is_identifier(name) => format!("export {name}="),
                _ => with("rm -r", &paths),
            }
        }
        "copy-item" | "cpi" | "cp" | "copy" | "move-item" | "mi" | "mv" | "move" => {
            let mut paths = given.paths();
            paths.push(given.take(&["destination"]).unwrap_or_else(|| Word::plain(".")));
            with(if name.starts_with('c') { "cp" } else { "mv" }, &paths)
        }
        "rename-item" | "rni" | "ren" => {
            let mut paths = given.paths();
            let folder = paths[0].text.rfind('/').map_or("", |slash| &paths[0].text[..=slash]);
            let new = given.take(&["newname"]).unwrap_or_else(unknown);
            paths.push(Word { posix: quoted(folder) + &new.posix, ..new });
            with("mv", &paths)
        }
        _ if let Some(script) = activation(program, words) => return (script, true),
        _ if let Some(names) = READERS.iter().find(|names| names.contains(&name.as_str())) => {
            return (with(names[0], words), true);
        }
        _ if UNREADABLE.contains(&name.as_str()) => {
            return (with(&quoted(&format!("./{name}")), words), false);
        }
        // Windows finds a program whatever the case of its name.
        _ if program.has_variable || name.contains('/') => {
            return (with(&program.posix, words), true);
        }
        _ => return (with(&quoted(&name), words), true),
    };
    (line, given.is_known && given.operands.is_empty())
}

/// The line that activates a virtual environment, if the command does so.
fn activation(program: &Word, words: &[Word]) -> Option<String> {
    let script = match words {
        [script] if program.text == "." => script,
        [] => program,
        _ => return None,
    };
    let (folder, name) = script.text.rsplit_once('/').filter(|_| !script.has_variable)?;
    let is_it = ["activate", "activate.ps1"].iter().any(|it| it.eq_ignore_ascii_case(name));
    is_it.then(|| format!("source {}", quoted(&format!("{folder}/activate"))))
}

fn unknown() -> Word {
    Word { posix: "\"${unknown}\"".to_owned(), has_variable: true, ..Word::default() }
}

/// A cmdlet's arguments.
struct Arguments {
    /// By name in lower case. A switch has an empty value.
    named: Vec<(String, Word)>,
    operands: Vec<Word>,
    /// Each parameter is one whose meaning we know.
    is_known: bool,
}

impl Arguments {
    fn of(words: &[Word]) -> Self {
        let mut given = Self { named: Vec::new(), operands: Vec::new(), is_known: true };
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            let Some(name) = word.text.strip_prefix('-').filter(|_| !word.is_quoted) else {
                given.operands.push(word.clone());
                continue;
            };
            let name = name.to_ascii_lowercase();
            let value = VALUED.contains(&name.as_str()).then(|| rest.next()).flatten();
            given.is_known &= value.is_some() || SWITCHES.contains(&name.as_str());
            given.named.push((name, value.cloned().unwrap_or_default()));
        }
        given
    }

    fn has(&self, name: &str) -> bool {
        self.named(name).is_some()
    }

    fn named(&self, name: &str) -> Option<Word> {
        self.named.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone())
    }

    /// The value under one of these names, or else the next operand.
    fn take(&mut self, names: &[&str]) -> Option<Word> {
        let named = names.iter().find_map(|name| self.named(name));
        named.or_else(|| (!self.operands.is_empty()).then(|| self.operands.remove(0)))
    }

    /// The paths that it acts on, which commas may join. With none, a pipe names them.
    fn paths(&mut self) -> Vec<Word> {
        let mut list = Vec::from_iter(self.take(&["path", "literalpath", "filepath"]));
        while list.last().is_some_and(|last| last.text.ends_with(','))
            || self.operands.first().is_some_and(|next| next.text.starts_with(','))
        {
            let Some(next) = self.take(&[]) else { break };
            list.push(next);
        }
        let split = |word: Word| match word.is_quoted
            || word.has_variable
            || !word.text.contains(',')
        {
            true => vec![word],
            false => word.text.split(',').filter(|it| !it.is_empty()).map(Word::plain).collect(),
        };
        let paths: Vec<_> = list.into_iter().flat_map(split).collect();
        if paths.is_empty() { vec![unknown()] } else { paths }
    }
}
