//! Programs that only start another: `env`, `timeout`, `npx`, `uv run`, `python -m`. A rule that
//! looks at the wrong program is easily passed, so all of greenlatch reads this one list.

use greenlatch_model::command::{Step, program_name};

use crate::{effects, git, locate, powershell};

/// What a launcher does besides starting its command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It sets up the process and no more, so a step is the command that it starts.
    Process,
    /// It finds, installs or measures the command.
    Tool,
    /// The same, but the name may also be a script in `package.json`.
    PackageManager,
}

struct Launcher {
    kind: Kind,
    /// Its spellings: a program, with any subcommand.
    forms: &'static [&'static str],
    /// Its flags that take the next word.
    valued: &'static [&'static str],
    /// Its flags that name the folder in which the command runs.
    moving: &'static [&'static str],
    /// Its subcommand, where flags may come before that too.
    verb: Option<&'static str>,
    /// How many words of its own follow the flags.
    operands: usize,
    /// The only commands for which it is a launcher; none means any.
    only: &'static [&'static str],
    /// Its subcommands, which start nothing.
    own: &'static [&'static str],
}

const fn launcher(
    kind: Kind,
    forms: &'static [&'static str],
    valued: &'static [&'static str],
) -> Launcher {
    Launcher { kind, forms, valued, moving: &[], verb: None, operands: 0, only: &[], own: &[] }
}

#[rustfmt::skip]
const UV_OPTIONS: &[&str] = &[
    "--with", "-w", "--with-editable", "--with-requirements", "--extra", "--group", "--only-group",
    "--no-group", "--package", "--project", "-p", "--python", "--env-file", "--from", "--color",
    "--cache-dir",
];

#[rustfmt::skip]
const LAUNCHERS: &[Launcher] = {
    use Kind::{PackageManager, Process, Tool};
    &[
        launcher(Process, &["command", "builtin", "exec", "nohup", "setsid", "unbuffer", "caffeinate"], &[]),
        Launcher { moving: &["-C", "--chdir"], ..launcher(Process, &["env", "cross-env"], &["-u", "--unset"]) },
        launcher(Process, &["time"], &["-f", "-o"]),
        Launcher { operands: 1, ..launcher(Process, &["timeout", "gtimeout"], &["-k", "-s", "--kill-after", "--signal"]) },
        launcher(Process, &["nice", "ionice"], &["-n", "-c"]),
        launcher(Process, &["stdbuf"], &["-i", "-o", "-e"]),
        launcher(Process, &["sudo"], &["-u", "-g"]),
        launcher(Process, &["xvfb-run"], &["-s", "-n"]),
        launcher(Process, &["xargs"], &["-I", "-n", "-P", "-d", "-L", "-a", "-s", "-E"]),
        // It hides a test runner's output, so before one it is a program of its own.
        Launcher { only: &["git", "gh"], ..launcher(Process, &["rtk proxy", "rtk"], &[]) },
        launcher(Tool, &["npx", "pnpx", "bunx", "bun x", "corepack"], &["-p", "--package"]),
        Launcher { moving: &["--directory"], ..launcher(Tool, &["uv tool run", "uvx"], UV_OPTIONS) },
        Launcher { moving: &["--directory"], verb: Some("run"), ..launcher(Tool, &["uv"], UV_OPTIONS) },
        Launcher {
            moving: &["-C", "--directory"],
            verb: Some("run"),
            ..launcher(Tool, &["poetry"], &["-P", "--project"])
        },
        launcher(Tool, &[
            "pipenv run", "pdm run", "hatch run", "rye run", "pipx run", "bundle exec", "composer exec",
        ], &[]),
        Launcher {
            moving: &["--cwd"],
            ..launcher(Tool, &["conda run", "mamba run", "micromamba run"], &["-n", "--name", "-p", "--prefix"])
        },
        launcher(Tool, &["coverage run"], &["--source", "--rcfile", "--include", "--omit", "--data-file", "--context"]),
        Launcher {
            own: &["report", "check-coverage", "merge", "instrument"],
            ..launcher(Tool, &["c8", "nyc"], &[
                "-r", "--reporter", "--lines", "--branches", "--functions", "--statements", "-n",
                "--include", "-x", "--exclude", "-e", "--extension", "--src", "-c", "--config",
                "--nycrc-path", "-i", "--require", "-o", "--reports-dir", "--report-dir", "-t",
                "--temp-dir", "--temp-directory", "--cache-dir",
            ])
        },
        launcher(Tool, &["dotenv run", "dotenv"], &["-e", "-c", "-f"]),
        launcher(PackageManager, &[
            "npm exec", "npm run", "pnpm exec", "pnpm dlx", "pnpm run", "pnpm", "yarn exec",
            "yarn dlx", "yarn run", "yarn",
        ], &[]),
    ]
};

/// A program that runs a file of code.
struct Interpreter {
    /// Its names, without a version.
    names: &'static [&'static str],
    /// Its flags that take the next word.
    valued: &'static [&'static str],
    /// Its flags with which it runs no file.
    inline: &'static [&'static str],
}

/// The shells whose command lines we can parse.
pub const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh"];

const INTERPRETERS: &[Interpreter] = &[
    Interpreter { names: &["python", "pypy", "py"], valued: &["-W", "-X"], inline: &["-c"] },
    Interpreter {
        names: &["node", "nodejs"],
        valued: &["-r", "--require", "--import"],
        inline: &["-e", "-p", "--eval", "--test", "--run"],
    },
    Interpreter { names: SHELLS, valued: &["-o"], inline: &["-c", "-n"] },
    Interpreter { names: &["php"], valued: &["-d"], inline: &["-r", "-l"] },
    Interpreter { names: &["ruby"], valued: &["-I", "-r"], inline: &["-e", "-c"] },
];

/// A launcher's own words, at the front of a command.
#[derive(Debug)]
pub struct Prefix {
    /// What sort of launcher it is.
    pub kind: Kind,
    /// How many words it has. At least one follows them.
    pub length: usize,
    /// The variables that it sets.
    pub env: Vec<(String, String)>,
    /// The folder that it moves to.
    pub dir: Option<String>,
}

/// The name of every launcher and interpreter.
pub fn programs() -> impl Iterator<Item = &'static str> {
    let forms = LAUNCHERS.iter().flat_map(|launcher| launcher.forms);
    let interpreters = INTERPRETERS.iter().flat_map(|interpreter| interpreter.names);
    forms.filter_map(|form| form.split(' ').next()).chain(interpreters.copied())
}

/// The launcher with which `words` start, if they go on to name a command.
pub fn prefix(words: &[String]) -> Option<Prefix> {
    let program = program_name(words.first()?);
    let length_of = |form: &&str| {
        // Every step of every command line comes by here, and nearly all end at once.
        form.starts_with(program).then_some(())?;
        let typed = [program].into_iter().chain(words[1..].iter().map(String::as_str));
        let length = form.split(' ').count();
        typed.take(length).eq(form.split(' ')).then_some(length)
    };
    let (launcher, length) =
        LAUNCHERS.iter().find_map(|own| Some((own, own.forms.iter().find_map(length_of)?)))?;
    if program == "command" && matches!(words.get(1)?.as_str(), "-v" | "-V") {
        return None;
    }
    let mut prefix = Prefix { kind: launcher.kind, length, env: Vec::new(), dir: None };
    let mut verb = launcher.verb;
    loop {
        let word = words.get(prefix.length)?;
        let (name, attached) = word.split_once('=').map_or((&**word, None), |(a, b)| (a, Some(b)));
        let glued = launcher.moving.iter().find_map(|flag| word.strip_prefix(flag));
        match attached {
            Some(value) if !name.starts_with('-') => prefix.env.push((name.into(), value.into())),
            None if verb == Some(name) => verb = None,
            None if !name.starts_with('-') => break,
            None if launcher.valued.contains(&name) => prefix.length += 1,
            _ if glued == Some("") => {
                prefix.length += 1;
                prefix.dir = words.get(prefix.length).cloned();
            }
            _ => prefix.dir = glued.map(|to| to.trim_start_matches('=').to_owned()).or(prefix.dir),
        }
        prefix.length += 1;
    }
    prefix.length += launcher.operands;
    let command = program_name(words.get(prefix.length)?);
    let launches = launcher.only.is_empty() || launcher.only.contains(&command);
    (launches && verb.is_none() && !launcher.own.contains(&command)).then_some(prefix)
}

/// The command that an interpreter runs: `python -m pytest` gives `pytest`, and `bash check.sh`
/// gives `./check.sh`.
pub fn interpreted(words: &[String]) -> Option<Vec<String>> {
    let is_version = |c: char| c.is_ascii_digit() || c == '.';
    let program = program_name(words.first()?).trim_end_matches(is_version);
    let interpreter = INTERPRETERS.iter().find(|own| own.names.contains(&program))?;
    let mut at = 1;
    while let Some(flag) = words.get(at).map(String::as_str).filter(|word| word.starts_with('-')) {
        if interpreter.inline.contains(&flag) || flag == "-" {
            return None;
        }
        if let Some(module) = flag.strip_prefix("-m").filter(|_| program.starts_with("py")) {
            let attached = (!module.is_empty()).then(|| module.to_owned());
            let rest: Vec<_> = attached.into_iter().chain(words[at + 1..].to_vec()).collect();
            return (!rest.is_empty()).then_some(rest);
        }
        at += 1 + usize::from(interpreter.valued.contains(&flag));
    }
    let mut rest = words.get(at..).filter(|rest| !rest.is_empty())?.to_vec();
    if !rest[0].contains(['/', '\\']) {
        rest[0].insert_str(0, "./");
    }
    Some(rest)
}

/// The words behind all launchers.
pub fn innermost(mut words: &[String]) -> &[String] {
    while let Some(prefix) = prefix(words) {
        words = &words[prefix.length..];
    }
    words
}

/// Takes the launchers off the front of a step. Before git and our own binary, that is all of them.
pub(crate) fn strip(step: &mut Step) {
    let command = innermost(&step.words).first().map(|word| program_name(word));
    let takes_all = matches!(command, Some("greenlatch" | "git"));
    while let Some(own) = prefix(&step.words).filter(|own| takes_all || own.kind == Kind::Process) {
        step.dynamic |= step.program() == "xargs";
        step.background |= step.program() == "setsid";
        if let Some(folder) = &own.dir {
            step.dir = locate(step.dir.as_deref(), folder);
        }
        step.env.extend(own.env);
        step.launchers.extend(step.words.drain(..own.length));
    }
}

/// Takes off a program that we don't know, if its words go on to spell out a commit or a push, as
/// in `direnv exec . git push`.
pub(crate) fn strip_unknown(step: &mut Step) {
    /// They start it somewhere else, or only talk of it.
    const OTHERS: [&str; 9] =
        ["git", "ssh", "docker", "podman", "kubectl", "vagrant", "find", "man", "tldr"];
    let stores = |at: &usize| {
        let words = &step.words[*at..];
        let verb = || {
            let inner = Step { words: words.to_vec(), ..Step::default() };
            git::subcommand(&inner).is_some_and(|(verb, _)| matches!(verb, "commit" | "push"))
        };
        match program_name(&words[0]) {
            "git" => verb(),
            name if SHELLS.contains(&name) => {
                inline_script(words, None).is_some_and(|line| speaks_of_storing(&line))
            }
            _ => false,
        }
    };
    let Some(at) = (1..step.words.len()).find(stores) else { return };
    if !OTHERS.contains(&step.program())
        && powershell::inline_script(&step.words).is_none()
        && effects::is_unknown(step)
    {
        step.launchers.extend(step.words.drain(..at));
    }
}

pub(crate) fn speaks_of_storing(line: &str) -> bool {
    line.contains("git commit") || line.contains("git push")
}

/// The command line that `words` hand to a shell. `input` is their here-document, if they have one.
pub fn inline_script(words: &[String], input: Option<&str>) -> Option<String> {
    let (program, arguments) = words.split_first()?;
    let is_command_option =
        |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    match (program_name(program), arguments.iter().position(is_command_option)) {
        ("flock", Some(at)) if arguments[at] == "-c" => arguments.get(at + 1).cloned(),
        ("nix-shell", _) => arguments.iter().skip_while(|word| *word != "--run").nth(1).cloned(),
        ("eval", _) => Some(arguments.join(" ")),
        (program, _) if !SHELLS.contains(&program) => None,
        (_, Some(at)) => arguments.get(at + 1).cloned(),
        (_, None) => {
            input.filter(|_| crate::operands(arguments, &["-o"]).is_empty()).map(str::to_owned)
        }
    }
}
