//! Which variables a run may have otherwise than the suite's command.
//!
//! Any test can read any variable, as in `SKIP_SLOW=1 pytest`, so this lists the harmless ones: what
//! tools export for themselves, and what only moves output and caches about.

use std::collections::BTreeMap;
use std::env;
use std::path::Path;

use greenlatch_shell::ENV_FILE;
use greenlatch_shell::launchers::SHELLS;

use super::differences::Differences;
use super::flags::{Effect, Flag};
use super::measuring::COVERAGE_CHECK;
use super::selection::Selection;
use super::{RUNNERS, Runner, configs, node, program_name, resolve};
use crate::{folder, reach};

pub type Variables = [(String, String)];

/// The names of the variables that the agent's line, and not its session, has set for this process.
pub const CHANGED: &str = "GREENLATCH_CHANGED";

/// A `*` at either end stands for anything. Runners add their own.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    // The shell, the terminal and the machine.
    "CI", "PATH", "MANPATH", "INFOPATH", "HOME", "USER", "LOGNAME", "SHELL", "PS1", "TERM", "TERMINFO*",
    "COLUMNS", "LINES", "LANG", "LANGUAGE", "LC_*", "*PAGER", "EDITOR", "DISPLAY", "XAUTHORITY",
    "XDG_*", "*_PROXY", "*_proxy", "SSL_CERT_*", "*_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "__CF_*",
    "*_ASKPASS", "SSH_*", "GIT_TERMINAL_PROMPT",
    // Colours and logs.
    "COLOR*", "*_COLOR", "*_COLORS", "CLICOLOR*", "V", "VERBOSE", "*_VERBOSITY", "*_LOG",
    "*LOG_LEVEL", "*LOGLEVEL", "*_BACKTRACE", "DO_NOT_TRACK", "*_TELEMETRY_*", "GREENLATCH_*",
    "AGENT", "AI_AGENT", "CLAUDECODE",
    // Caches, scratch folders and threads.
    "TMP", "TEMP", "*TMPDIR", "*_CACHE_DIR", "*_CACHE_HOME", "SCCACHE_*", "CCACHE_*", "*_THREADS",
    "*_JOBS", "*_WORKERS",
    // Managers of versions and environments.
    "VIRTUAL_ENV*", "_OLD_VIRTUAL_*", "CONDA_*", "_CONDA_*", "_CE_*", "MAMBA_*", "PIXI_*", "PYENV_*",
    "NVM_*", "FNM_*", "VOLTA_*", "RBENV_*", "ASDF_*", "SDKMAN_*", "MISE_*", "__MISE_*", "DIRENV_*",
    "HOMEBREW_*", "JAVA_HOME", "GSETTINGS_*", "XML_CATALOG_FILES",
    // Package managers and task runners.
    "UV", "UV_*", "PIP_*", "PIPENV_*", "POETRY_*", "PDM_*", "POE_*", "HATCH_*", "TOX_*", "NOX_*",
    "npm_*", "NPM_*", "pnpm_*", "PNPM_*", "YARN_*", "BERRY_*", "COREPACK_*", "BUN_INSTALL*", "TURBO_*",
    "NX_DAEMON", "NX_SKIP_NX_CACHE", "NX_NO_CLOUD", "NX_TUI",
    "NODE", "INIT_CWD", "PROJECT_CWD", "BUNDLE_*", "BUNDLER_*", "GEM_*", "COMPOSER_*", "PHP_BINARY",
    "MAKEFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "MAKE_TERM*", "MFLAGS", "JUST_*",
    // Interpreters.
    "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTHONUNBUFFERED", "PYTHONIOENCODING",
    "PYTHONHASHSEED", "PYTHONFAULTHANDLER", "PYTHONTRACEMALLOC", "PYTHONIMPORTTIME", "PYTHONBREAKPOINT", "PYTHONHOME",
    "COVERAGE_FILE", "COVERAGE_CORE", "COVERAGE_PROCESS_START", "NODE_NO_WARNINGS", "NODE_V8_COVERAGE",
    "NODE_COMPILE_CACHE",
];

/// Those of them by which code at fault may behave otherwise. A suite that sets one needs it.
#[rustfmt::skip]
const INCIDENTAL: &[&str] = &[
    "CI", "DEBUG", "HOME", "LANG", "LANGUAGE", "LC_*", "*LOG_LEVEL", "*LOGLEVEL", "*_THREADS",
    "*_WORKERS", "PYTHONHASHSEED", "PYTHONIOENCODING", "GOMAXPROCS",
];

/// Stands among the variables for `bun --bun`, under which node's programs get bun in its place.
pub const OTHER_RUNTIME: &str = "runtime, as by `--bun`";
const SHELL_FLAGS: &str = "set of shell flags than the script's first line has";

const BYTES_WARNING: &str = "PYTHONBYTESWARNING";
/// Python's own flags, and the variables that do the same.
const PYTHON_FLAGS: [(&str, &str); 4] = [
    ("-O", "PYTHONOPTIMIZE"),
    ("-W", "PYTHONWARNINGS"),
    ("-i", "PYTHONINSPECT"),
    ("-b", BYTES_WARNING),
];

/// A variable's value in this process. Unit tests see only what cargo sets for them, so that `CI` or
/// an agent's mark on the machine decides none of them.
pub fn inherited(name: &str) -> Option<String> {
    env::var(name).ok().filter(|_| !cfg!(test) || name.starts_with("CARGO_MANIFEST_"))
}

/// A variable's value for every command of the session.
pub fn of_session(name: &str) -> Option<String> {
    let is_changed = env::var(CHANGED).is_ok_and(|names| names.split(' ').any(|own| own == name));
    inherited(name).filter(|_| !is_changed)
}

/// What the agent's line has set for this process. One that it has unset is empty.
pub fn of_line() -> Vec<(String, String)> {
    let names = env::var(CHANGED).unwrap_or_default();
    let with_value = |name: &str| (name.to_owned(), env::var(name).unwrap_or_default());
    names.split_whitespace().map(with_value).collect()
}

/// A variable's value for a command: its own, or else the session's.
pub fn value(env: &Variables, name: &str) -> Option<String> {
    let own = env.iter().rev().find(|(set, _)| set == name).map(|(_, value)| value.clone());
    own.or_else(|| of_session(name)).filter(|value| !value.trim().is_empty())
}

/// The variables that do what these flags of an interpreter do.
pub fn of_interpreter(program: &str, flags: &[String], env: &Variables) -> Vec<(String, String)> {
    if program.starts_with("node") && !flags.is_empty() {
        let all: Vec<_> = value(env, "NODE_OPTIONS").into_iter().chain(flags.to_vec()).collect();
        return vec![("NODE_OPTIONS".to_owned(), all.join(" "))];
    }
    let of_flag = |(at, word): (usize, &String)| {
        // Letters that take no value may come first, as in `-BO`.
        let letters = word.strip_prefix('-')?.trim_start_matches(|c| "BdEIPqRSsuv".contains(c));
        if let Some(option) = letters.strip_prefix('X') {
            return Some(of_python_option(if option.is_empty() {
                flags.get(at + 1)?
            } else {
                option
            }));
        }
        let (flag, name) = PYTHON_FLAGS.iter().find(|(flag, _)| letters.starts_with(&flag[1..]))?;
        let value = if letters == "W" { flags.get(at + 1)? } else { &letters[flag.len() - 1..] };
        Some(((*name).to_owned(), if value.is_empty() { "1" } else { value }.to_owned()))
    };
    flags.iter().enumerate().filter(|_| program.starts_with("py")).filter_map(of_flag).collect()
}

/// Python's `-X` options have variables of their names.
fn of_python_option(option: &str) -> (String, String) {
    let (name, value) = option.split_once('=').unwrap_or((option, "1"));
    let name = if name == "dev" { "devmode" } else { name };
    (format!("PYTHON{}", name.replace('_', "").to_uppercase()), value.to_owned())
}

/// `bash test.sh` does not heed the `-e` in the script's first line, and goes on past a failure.
pub fn of_shell(program: &str, flags: &[String], script: &Path) -> Option<(String, String)> {
    let stops = |word: &str| word.starts_with('-') && !word.starts_with("--") && word.contains('e');
    (SHELLS.contains(&program) && !flags.iter().any(|it| stops(it))).then_some(())?;
    let text = folder::read(script)?;
    let asks_for_it = text.lines().next()?.strip_prefix("#!")?.split_whitespace().any(stops);
    (asks_for_it && !text.contains("set -e")).then(|| (SHELL_FLAGS.to_owned(), "+e".to_owned()))
}

/// What a launcher's words do to the variables, besides assignments. A file of them is one variable.
pub fn of_launcher(words: &[String]) -> Vec<(String, String)> {
    let has = |program: &str| words.iter().any(|word| program_name(word) == program);
    let words: Vec<_> = words.iter().flat_map(|word| word.splitn(2, '=')).collect();
    let of_pair = |pair: &[&str]| match pair[0] {
        "-u" | "--unset" if has("env") => {
            of_session(pair[1]).map(|_| (pair[1].to_owned(), String::new()))
        }
        // A package that the project does not declare is missing from the suite's own run.
        "--with" | "-w" if (has("uv") || has("uvx")) && !is_test_tool(pair[1]) => {
            Some((format!("package, as by `--with {}`", pair[1]), "1".to_owned()))
        }
        "--python" | "-p" if has("uv") || has("uvx") => {
            Some(("Python, as by `--python`".to_owned(), pair[1].to_owned()))
        }
        "--env-file" => Some((ENV_FILE.to_owned(), pair[1].to_owned())),
        "-e" | "-c" | "-f" if has("dotenv") => Some((ENV_FILE.to_owned(), pair[1].to_owned())),
        _ => None,
    };
    let default = has("dotenv").then(|| (ENV_FILE.to_owned(), ".env".to_owned()));
    default.into_iter().chain(words.windows(2).filter_map(of_pair)).collect()
}

fn is_test_tool(package: &str) -> bool {
    ["pytest", "coverage", "."]
        .iter()
        .any(|own| package.split([',', '[']).all(|it| it.starts_with(own) && !it.starts_with("..")))
}

/// Adds how the variables of a run in `dir` differ from the suite's. Those that hold flags of its
/// `runner` are judged with the flags.
pub fn compare(
    (run, suite): (&Variables, &Variables),
    runner: Option<&Runner>,
    dir: &Path,
    found: &mut Differences,
) {
    let environment = value(run, "VIRTUAL_ENV");
    let [run, suite] = [run, suite].map(|env| {
        let judged_here = |name: &str| runner.is_none_or(|own| !own.flag_variables.contains(&name));
        let all = env.iter().map(|(name, value)| (name.as_str(), from(dir, name, value)));
        all.filter(|(name, _)| judged_here(name)).collect::<BTreeMap<_, _>>()
    });
    let effect_here = |name: &str, value: &str| match effect(name, value) {
        Effect::Harmless if name == "NODE_ENV" && heeds_node_env(runner, dir) => Effect::Setting,
        Effect::Harmless
            if name == "PATH" && runner.is_some() && puts_own_programs_first(value, &run, dir) =>
        {
            Effect::Setting
        }
        effect => effect,
    };
    for (name, value) in &suite {
        let is_met = match run.get(name) {
            Some(own) => does_for(name, own, value),
            None => does_for(name, &of_session(name).unwrap_or_default(), value),
        };
        if !is_met && (effect_here(name, value) != Effect::Harmless || is_among(INCIDENTAL, name)) {
            found.laxer(format!("run without the suite's {}", shown(name)), ());
        }
    }
    let is_suites =
        |name: &str, value: &str| suite.get(name).is_some_and(|own| does_for(name, value, own));
    for (name, value) in run.iter().filter(|(name, value)| !is_suites(name, value)) {
        let is_for_make = *name == "MAKEFLAGS" && runner.is_none();
        match effect_here(name, value) {
            Effect::Harmless if is_incidental(name, value) => found.incidental((name, value)),
            Effect::Harmless if !(is_for_make && value.split(' ').take(1).any(has_lax_letter)) => {}
            Effect::Stricter => found.conditions.stricter.push(format!("{name}={value}")),
            _ if *name == "PYTHONPATH" && reach::adds_nothing(value, dir, environment.clone()) => {}
            _ if is_from_activation(name, value, &run, dir) => {}
            _ => found.laxer(format!("run with another {}", shown(name)), value),
        }
    }
}

/// Whether a `PATH` starts with a folder of the project that no environment or task runner put there.
fn puts_own_programs_first(path: &str, run: &BTreeMap<&str, &str>, dir: &Path) -> bool {
    const MANAGERS: [&str; 6] = ["MAKELEVEL", "DIRENV_", "MISE_", "CONDA_", "JUST_", "TOX_"];
    let first = path.split(':').next().unwrap_or_default();
    let own = ["$PWD/", "${PWD}/", "$(pwd)/"].iter().find_map(|it| first.strip_prefix(it));
    let first = resolve(dir, own.unwrap_or(first));
    let is_installed = |inside: &Path| {
        inside.iter().any(|it| it == "node_modules" || it.to_string_lossy().starts_with('.'))
            || first.with_file_name("pyvenv.cfg").exists()
    };
    first.strip_prefix(dir).is_ok_and(|it| !is_installed(it))
        && first.is_dir()
        && !run.keys().any(|name| MANAGERS.iter().any(|it| name.contains(it)))
}

/// Whether `NODE_ENV=test` changes what the code does: it looks, and nothing else sets it.
fn heeds_node_env(runner: Option<&Runner>, dir: &Path) -> bool {
    const LEAVING_IT: [&str; 4] = ["node:test", "mocha", "tap", "tape"];
    let sets_it =
        |text: &str| ["= ", "||=", "??="].iter().any(|it| text.contains(&format!("NODE_ENV {it}")));
    runner.is_some_and(|it| LEAVING_IT.contains(&it.name))
        && folder::has_code(dir, "js", |text| text.contains("NODE_ENV"))
        && !folder::has_code(dir, "js", sets_it)
}

/// Whether a run's value does for the suite's. `NODE_OPTIONS` may differ in harmless flags, and lack
/// lenient ones.
fn does_for(name: &str, own: &str, suites: &str) -> bool {
    let by_flags = || {
        let [own, suites] =
            [own, suites].map(|text| Some(node::RUNNER.flags.read(&shlex::split(text)?)));
        let (own, suites) = own.zip(suites)?;
        let is_allowed =
            |flag: &Flag| flag.effect == Effect::Harmless || suites.flags.contains(flag);
        let is_kept = |flag: &Flag| {
            matches!(flag.effect, Effect::Harmless | Effect::Laxer) || own.flags.contains(flag)
        };
        Some(
            own.operands == suites.operands
                && own.flags.iter().all(is_allowed)
                && suites.flags.iter().all(is_kept),
        )
    };
    own == suites || (name == "NODE_OPTIONS" && by_flags() == Some(true))
}

/// tox and make spell `PYTHONPATH` from the top of the disk, where a suite's command can't.
fn from<'a>(dir: &Path, name: &str, value: &'a str) -> &'a str {
    let is_one_path = name == "PYTHONPATH" && !value.contains(':');
    match Path::new(value).strip_prefix(dir).ok().and_then(Path::to_str).filter(|_| is_one_path) {
        Some("") => ".",
        inside => inside.unwrap_or(value),
    }
}

fn shown(name: &str) -> String {
    let flag = PYTHON_FLAGS.iter().find(|(_, own)| *own == name);
    flag.map_or(name.to_owned(), |(flag, _)| format!("{name}, as by `python {flag}`"))
}

/// Whether these one-letter flags have make ignore errors, or run nothing.
fn has_lax_letter(letters: &str) -> bool {
    let mut plain = letters.chars().take_while(|c| "BdeikLnpqrRsStw".contains(*c));
    plain.any(|c| "intq".contains(c))
}

fn is_incidental(name: &str, value: &str) -> bool {
    let words = shlex::split(value).unwrap_or_default();
    let mut readers = RUNNERS.iter().filter(|runner| runner.flag_variables.contains(&name));
    let changes_the_run = |flag: &Flag| flag.effect == Effect::Harmless && !flag.only_shows();
    is_among(INCIDENTAL, name)
        || readers.any(|it| it.flags.read(&words).flags.iter().any(changes_the_run))
}

fn is_among(patterns: &[&str], name: &str) -> bool {
    let fits = |pattern: &&str| match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(_), Some(_)) => name.contains(pattern.trim_matches('*')),
        (Some(end), None) => name.ends_with(end),
        (None, Some(start)) => name.starts_with(start),
        (None, None) => name == *pattern,
    };
    patterns.iter().any(fits)
}

fn effect(name: &str, value: &str) -> Effect {
    let all = |separator: char, is_fine: fn(&str) -> bool| {
        !value.is_empty() && value.split(separator).filter(|it| !it.is_empty()).all(is_fine)
    };
    let is_harmless = match name {
        "UV_ENV_FILE" | "npm_config_ignore_scripts" | "NPM_CONFIG_IGNORE_SCRIPTS" => false,
        "TOX_SKIP_ENV" | "TOX_OVERRIDE" => false,
        // As a switch it is the application's, and as a list of names a logger's.
        "DEBUG" => !["1", "0", "true", "false", "on", "off"].contains(&&*value.to_lowercase()),
        // make itself hands its letters on without a dash.
        "MAKEFLAGS" => !value.split(' ').any(|flag| {
            matches!(flag, "--ignore-errors" | "--dry-run" | "--touch")
                || flag.strip_prefix('-').is_some_and(has_lax_letter)
        }),
        "NODE_ENV" | "RAILS_ENV" | "RACK_ENV" | "MIX_ENV" => value == "test",
        "PYTHONWARNINGS" if all(',', |it| it.starts_with("error")) => return Effect::Stricter,
        "PYTHONWARNINGS" => matches!(value, "d" | "default" | "a" | "all" | "always" | "once"),
        // `python -m` does the same.
        "PYTHONPATH" => all(':', |it| it == "."),
        "PYTHONDEVMODE" | BYTES_WARNING | COVERAGE_CHECK => return Effect::Stricter,
        "RUSTFLAGS" | "RUSTDOCFLAGS" if value.replace(' ', "") == "-Dwarnings" => {
            return Effect::Stricter;
        }
        "JAVA_OPTS" | "JAVA_TOOL_OPTIONS" | "GRADLE_OPTS" => all(' ', |it| it.starts_with("-Xm")),
        // pnpm, Bundler and rustup set these for what they start.
        "NODE_PATH" => all(':', |it| it.contains("node_modules")),
        "RUBYOPT" => all(' ', |it| it.contains("bundler") || it.starts_with("-W")),
        "RUBYLIB" => all(':', |it| it.contains("bundler") || it.contains("rbenv")),
        "LD_LIBRARY_PATH" => all(':', |it| it.contains("/toolchains/")),
        _ => {
            is_among(HARMLESS, name)
                || RUNNERS.iter().any(|own| is_among(own.harmless_variables, name))
        }
    };
    match RUNNERS.iter().find(|runner| runner.flag_variables.contains(&name)) {
        _ if is_harmless => Effect::Harmless,
        Some(runner) => effect_of_flags(runner, value),
        None => Effect::Setting,
    }
}

/// Behind `make test`, or in another runner's process, a runner's variable still holds its flags.
fn effect_of_flags(runner: &'static Runner, text: &str) -> Effect {
    let words = shlex::split(text).unwrap_or_else(|| vec![text.to_owned()]);
    let selection = Selection::of_flags(runner, &words);
    let mut effects = selection.flags.iter().map(|flag| flag.effect);
    let is_safe =
        |effect| matches!(effect, Effect::Harmless | Effect::FailsFast | Effect::Stricter);
    if !runner.flags.read(&words).operands.is_empty() || !effects.clone().all(is_safe) {
        Effect::Setting
    } else {
        effects.find(|effect| *effect == Effect::Stricter).unwrap_or(Effect::Harmless)
    }
}

/// Whether activating the project's own environment has set it: conda points many variables into
/// its prefix, and direnv and mise export what the project's files say.
fn is_from_activation(name: &str, value: &str, run: &BTreeMap<&str, &str>, dir: &Path) -> bool {
    const MANAGERS: [(&str, &[&str]); 2] = [
        ("DIRENV_", &[".envrc", ".env"]),
        ("MISE_", &["mise.toml", ".mise.toml", "mise.local.toml", ".config/mise.toml"]),
    ];
    let is_conda = run.get("CONDA_PREFIX").is_some_and(|prefix| {
        (!prefix.is_empty() && value.contains(prefix)) || value.contains("-conda")
    });
    let declares = |line: &str| {
        let (key, own) = line.trim().trim_start_matches("export ").split_once('=')?;
        let own = own.trim().trim_matches(['"', '\'']);
        (key.trim() == name && (own == value || own.contains(['$', '{']))).then_some(())
    };
    let active = MANAGERS.iter().filter(|(mark, _)| run.keys().any(|own| own.contains(mark)));
    let mut texts =
        active.flat_map(|(_, files)| dir.ancestors().flat_map(|dir| configs::texts(dir, files)));
    is_conda || texts.any(|text| text.lines().any(|line| declares(line).is_some()))
}
