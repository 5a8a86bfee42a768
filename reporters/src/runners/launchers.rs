//! Programs that only start another: `npx`, `uv run`, `python -m`, `bundle exec` and their like.

use super::calls::Call;
use super::resolve;

/// A program that runs the command after its own words.
struct Launcher {
    /// Its names, each with the subcommand that follows, if any.
    forms: &'static [&'static [&'static str]],
    /// Its flags that take the next word.
    valued: &'static [&'static str],
    /// Its flags that name the folder in which the command runs.
    moving: &'static [&'static str],
}

#[rustfmt::skip]
const LAUNCHERS: &[Launcher] = &[
    Launcher {
        forms: &[&["npx"], &["pnpx"], &["bunx"], &["bun", "x"], &["corepack"]],
        valued: &["-p", "--package"],
        moving: &[],
    },
    Launcher {
        forms: &[&["uv", "run"], &["uv", "tool", "run"], &["uvx"]],
        valued: &[
            "--with", "-w", "--with-editable", "--with-requirements", "--extra", "--group",
            "--only-group", "--no-group", "--package", "--project", "-p", "--python", "--env-file",
            "--from", "--color", "--cache-dir",
        ],
        moving: &["--directory"],
    },
    Launcher {
        forms: &[
            &["poetry", "run"], &["pipenv", "run"], &["pdm", "run"], &["hatch", "run"],
            &["rye", "run"], &["pipx", "run"], &["bundle", "exec"], &["composer", "exec"],
            &["cross-env"],
        ],
        valued: &[],
        moving: &[],
    },
    Launcher {
        forms: &[&["conda", "run"], &["mamba", "run"], &["micromamba", "run"]],
        valued: &["-n", "--name", "-p", "--prefix"],
        moving: &["--cwd"],
    },
    Launcher {
        forms: &[&["coverage", "run"]],
        valued: &["--source", "--rcfile", "--include", "--omit", "--data-file", "--context"],
        moving: &[],
    },
    Launcher {
        forms: &[&["c8"], &["nyc"]],
        valued: &["-r", "--reporter", "--lines", "--branches", "--functions", "--statements"],
        moving: &[],
    },
    Launcher { forms: &[&["dotenv", "run"], &["dotenv"]], valued: &["-e", "-c", "-f"], moving: &[] },
    Launcher { forms: &[&["xvfb-run"]], valued: &["-s", "-n"], moving: &[] },
];

/// Interpreters, with their flags that take the next word and those that give the code inline.
const INTERPRETERS: [(&[&str], &[&str], &[&str]); 5] = [
    (&["python", "pypy", "py"], &["-W", "-X"], &["-c"]),
    (
        &["node", "nodejs"],
        &["-r", "--require", "--import"],
        &["-e", "-p", "--eval", "--test", "--run"],
    ),
    (&["sh", "bash", "dash", "zsh"], &["-o"], &["-c", "-n"]),
    (&["php"], &["-d"], &["-r", "-l"]),
    (&["ruby"], &["-I", "-r"], &["-e", "-c"]),
];

/// Takes one launcher or interpreter off the front of the call, and tells whether there was one.
pub fn strip(call: &mut Call) -> bool {
    strip_launcher(call).or_else(|| strip_interpreter(call)).is_some()
}

fn strip_launcher(call: &mut Call) -> Option<()> {
    let program = call.program();
    let (launcher, form) = LAUNCHERS.iter().find_map(|launcher| {
        let fits = |form: &&&[&str]| {
            form[0] == program && call.words.get(1..form.len()).is_some_and(|own| own == &form[1..])
        };
        Some((launcher, launcher.forms.iter().find(fits)?))
    })?;
    let mut at = form.len();
    loop {
        let word = call.words.get(at)?;
        let (name, attached) = word.split_once('=').map_or((&**word, None), |(a, b)| (a, Some(b)));
        let moves = launcher.moving.contains(&name);
        match attached {
            Some(value) if !name.starts_with('-') => call.env.push((name.into(), value.into())),
            None if !name.starts_with('-') => break,
            None if moves || launcher.valued.contains(&name) => at += 1,
            _ => {}
        }
        if moves {
            call.dir = resolve(&call.dir, attached.or(call.words.get(at).map(String::as_str))?);
        }
        at += 1;
    }
    call.words.drain(..at);
    // `npx jest@29` names a version.
    if let Some(at) = call.words[0].rfind('@').filter(|at| *at > 0 && !call.words[0].contains('/'))
    {
        call.words[0].truncate(at);
    }
    Some(())
}

/// `python -m pytest` becomes `pytest`, and `bash check.sh` becomes `./check.sh`.
fn strip_interpreter(call: &mut Call) -> Option<()> {
    let program = call.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let (_, valued, inline) = INTERPRETERS.iter().find(|(names, ..)| names.contains(&program))?;
    let mut at = 1;
    while call.words.get(at)?.starts_with('-') {
        let flag = call.words[at].as_str();
        if inline.contains(&flag) || flag == "-" {
            return None;
        }
        if let Some(module) = flag.strip_prefix("-m").filter(|_| program.starts_with("py")) {
            let attached = (!module.is_empty()).then(|| module.to_owned());
            call.words.get(at + usize::from(attached.is_none()))?;
            call.words.splice(..=at, attached);
            return Some(());
        }
        at += 1 + usize::from(valued.contains(&flag));
    }
    call.words.drain(..at);
    if !call.words[0].contains(['/', '\\']) {
        call.words[0].insert_str(0, "./");
    }
    Some(())
}
