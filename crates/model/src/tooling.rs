//! A project's tools: the code that sets them up, and the languages that they read.

use crate::path::{extension, name, parent};

const SCRIPTS: &[&str] =
    &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro"];

/// Programs that read one language only, with the endings of its files.
const SPECIALISTS: &[(&[&str], &[&str])] = &[
    (&["pytest", "unittest", "ruff", "flake8", "pylint", "mypy"], &["py", "pyi", "pyx", "ipynb"]),
    (&["jest", "vitest", "mocha", "bun", "node", "eslint", "oxlint"], SCRIPTS),
    (&["cargo"], &["rs"]),
    (&["go", "golangci-lint"], &["go"]),
    (&["rspec", "rubocop"], &["rb", "rake"]),
    (&["phpunit"], &["php"]),
    (&["dotnet"], &["cs", "fs", "vb"]),
];

/// Whether the runners or linters in a command line are all for other languages than the file's.
pub fn is_for_other_languages(command: &str, path: &str) -> bool {
    let names = |program: &&str| command.split_whitespace().any(|it| name(it) == *program);
    let mut named =
        SPECIALISTS.iter().filter(|(programs, _)| programs.iter().any(names)).peekable();
    let ending = extension(path);
    named.peek().is_some() && named.all(|(_, endings)| !endings.contains(&ending.as_str()))
}

/// Whether the file is code that sets up a build, a runner or a linter.
pub fn is_setup(path: &str) -> bool {
    const NAMES: &[&str] = &[
        "setup.py",
        "noxfile.py",
        "build.rs",
        "gulpfile.js",
        "Gruntfile.js",
        "build.gradle.kts",
        "settings.gradle.kts",
    ];
    let name = name(path);
    let is_script = SCRIPTS.contains(&extension(path).as_str());
    let has_mark = [".config.", ".conf.", ".setup."].iter().any(|mark| name.contains(mark));
    let is_marked = NAMES.contains(&name) || (is_script && has_mark);
    name.starts_with('.')
        || name.starts_with("setupTests.")
        || (is_marked && !path.split('/').any(is_source_folder))
}

/// Whether the file is code for which nobody writes a test: set-up, an example, a benchmark.
pub fn is_beside_the_product(path: &str) -> bool {
    const FOLDERS: &[&str] = &["examples", "benches", "benchmarks", "docs", "doc"];
    let mut outer = parent(path).split('/').take_while(|folder| !is_source_folder(folder));
    is_setup(path) || outer.any(|folder| FOLDERS.contains(&folder))
}

fn is_source_folder(folder: &str) -> bool {
    matches!(folder, "src" | "lib" | "app" | "internal" | "pkg")
}
