//! Commands that stand next to a test run and are no tests themselves.

use greenlatch_model::command::{program_name, system_program};

/// They print nothing when they work.
#[rustfmt::skip]
const SILENT: &[&str] = &[
    "cd", "export", "unset", "set", "source", ".", ":", "true", "false", "test", "[", "[[", "sleep",
    "wait", "exit", "mkdir", "rm", "rmdir", "touch", "cp", "mv", "ln", "chmod", "ulimit", "umask",
    "pushd", "popd", "shopt",
];

/// They build, check or list, and print only messages of their own.
#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "ls", "pwd", "date", "wc", "which", "clear", "ruff", "mypy", "pyright", "black", "isort",
    "flake8", "pylint", "pip", "pip3", "compileall", "py_compile", "eslint", "prettier", "tsc",
    "vue-tsc", "biome", "oxlint", "standard", "xo", "stylelint", "tsup", "esbuild", "rollup",
    "webpack", "rimraf", "gofmt", "golangci-lint", "staticcheck", "rubocop", "phpstan", "rustfmt",
    "shellcheck", "nvm", "tsgo", "svelte-check", "oxfmt", "dprint", "knip", "publint", "attw",
    "unbuild", "tsdown", "basedpyright", "ty", "pyrefly", "codespell",
];

/// The same, for programs that can run tests or print files under another subcommand.
#[rustfmt::skip]
const SUBCOMMANDS: &[(&[&str], &[&str])] = &[
    (&["cargo"], &["build", "check", "clippy", "fmt", "clean", "doc", "fetch"]),
    (&["go"], &["build", "vet", "fmt", "mod", "clean", "version", "tool"]),
    (&["git"], &["status", "add", "commit", "push", "branch", "rev-parse", "fetch", "tag"]),
    (&["gh"], &["pr"]),
    (&["mix"], &["compile", "format", "deps.get", "credo", "dialyzer"]),
    (&["dart", "flutter"], &["analyze", "format"]),
    (&["swift", "bazel", "bazelisk", "zig"], &["fmt", "format", "clean"]),
    (
        &["npm", "pnpm", "yarn", "bun", "uv", "poetry", "bundle", "composer"],
        &["install", "ci", "i", "sync", "pip"],
    ),
    (&["make", "just", "vite", "next"], &["build", "lint", "fmt", "format", "clean", "typecheck"]),
    (&["c8", "nyc"], &["report", "check-coverage", "merge", "instrument"]),
    (&["deno"], &["check", "lint", "fmt", "cache", "install", "coverage"]),
    (&["coverage"], &["report", "xml", "html", "json", "lcov", "erase", "combine"]),
    (&["greenlatch"], &["check", "status"]),
];

/// Whether the command prints nothing.
pub fn is_silent(words: &[String]) -> bool {
    words.first().is_none_or(|word| system_program(word).is_some_and(|name| SILENT.contains(&name)))
}

/// Whether the command prints its own arguments.
pub fn is_echo(words: &[String]) -> bool {
    words.first().is_some_and(|word| matches!(program_name(word), "echo" | "printf"))
}

/// Whether the command only shows something, or tidies up.
pub fn only_shows(words: &[String]) -> bool {
    const NAMES: [&str; 8] = ["ls", "pwd", "date", "wc", "which", "clear", "nvm", "rimraf"];
    words.first().is_some_and(|word| NAMES.contains(&program_name(word)))
        || matches!(words, [_, flag] if flag == "--version")
}

/// Whether the command copies, removes or looks for files, other than a run's reports and logs.
pub fn handles_files(words: &[String]) -> bool {
    const NAMES: [&str; 7] = ["cp", "mv", "ln", "rm", "rimraf", "test", "["];
    const OUTPUTS: [&str; 7] = ["cov", "nyc", "report", "result", "junit", "log", "cache"];
    let is_input =
        |word: &String| !word.starts_with('-') && !OUTPUTS.iter().any(|it| word.contains(it));
    words.split_first().is_some_and(|(program, arguments)| {
        NAMES.contains(&program_name(program)) && arguments.iter().any(is_input)
    })
}

/// Whether the command only checks, and leaves nothing behind for later steps to use.
pub fn only_checks(words: &[String]) -> bool {
    #[rustfmt::skip]
    const SIGNS: &[&str] = &[
        "ruff", "mypy", "pyright", "flake8", "pylint", "eslint", "biome", "oxlint", "standard", "xo",
        "stylelint", "golangci-lint", "staticcheck", "rubocop", "phpstan", "shellcheck", "clippy",
        "vet", "lint", "typecheck", "check", "--check", "--noEmit", "svelte-check", "knip", "publint",
        "basedpyright",
    ];
    is_tool(words) && words.iter().any(|word| SIGNS.contains(&program_name(word)))
}

/// A tool's arguments, without those that change only how it shows what it finds.
pub fn deciding_arguments(words: &[String]) -> Vec<&str> {
    let program = words.first().map_or("", |word| program_name(word));
    let (mut rest, mut kept) = (words.iter().skip(1).map(String::as_str).peekable(), Vec::new());
    while let Some(word) = rest.next() {
        match word.split('=').next().unwrap_or_default() {
            "--no-color" | "--no-cache" => {}
            // ESLint then drops its warnings.
            "-q" | "--quiet" if program != "eslint" => {}
            "--pretty" | "--color" => {
                rest.next_if(|it| matches!(*it, "true" | "false" | "always" | "never" | "auto"));
            }
            "--output-format" | "--message-format" => drop(rest.next_if(|_| !word.contains('='))),
            "." if program == "ruff" => {}
            _ => kept.push(word),
        }
    }
    kept
}

/// Whether the command is such a one by its program, and not by the name of a project's own task.
pub fn is_known_program(words: &[String]) -> bool {
    is_tool(words) && !words.first().is_some_and(|it| matches!(program_name(it), "make" | "just"))
}

/// Whether the command surely runs no test, and replays no text from elsewhere.
pub fn is_tool(words: &[String]) -> bool {
    let Some((program, arguments)) = words.split_first() else { return true };
    let program = program_name(program);
    let is_verb = |word: &&String| !word.starts_with(['-', '+']) && *word != "hack";
    let subcommand = arguments.iter().find(is_verb);
    let subcommand = subcommand.map_or("", String::as_str);
    let has = |flags: &[&str]| arguments.iter().any(|word| flags.contains(&word.as_str()));
    is_silent(words)
        || TOOLS.contains(&program)
        || super::builds::only_builds(words)
        || (program == "find" && only_lists_or_removes(arguments))
        || (arguments.len() == 1 && has(&["--version", "-V"]))
        || (program == "git" && has(&["--stat", "--name-only", "--shortstat", "--oneline"]))
        || SUBCOMMANDS
            .iter()
            .any(|(names, own)| names.contains(&program) && own.contains(&subcommand))
}

fn only_lists_or_removes(arguments: &[String]) -> bool {
    let starts_program = |word: &str| word.starts_with("-exec") || word.starts_with("-ok");
    arguments
        .windows(2)
        .all(|pair| !pair[0].ends_with("printf") && (!starts_program(&pair[0]) || pair[1] == "rm"))
}
