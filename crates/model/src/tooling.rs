//! The code that sets a project's tools up, and other code that is not the product.

use crate::path::{extension, name, parent};
use crate::syntax::Setting;

pub(crate) const SCRIPTS: &[&str] =
    &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro"];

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
        "Package.swift",
        "mix.exs",
        "build.zig",
    ];
    let name = name(path);
    let is_script = SCRIPTS.contains(&extension(path).as_str());
    let has_mark = [".config.", ".conf.", ".setup."].iter().any(|mark| name.contains(mark));
    let is_marked = NAMES.contains(&name) || (is_script && has_mark);
    name.starts_with('.')
        || name.starts_with("setupTests.")
        || (is_marked && !path.split('/').any(is_source_folder))
}

/// Whether the file defines jobs of a CI service.
pub fn is_workflow(path: &str) -> bool {
    const FILES: &[&str] = &[
        ".gitlab-ci.yml",
        ".circleci/config.yml",
        ".travis.yml",
        "azure-pipelines.yml",
        "bitbucket-pipelines.yml",
    ];
    FILES.contains(&path) || (path.starts_with(".github/workflows/") && path.ends_with("ml"))
}

/// Whether the file holds the settings of a coverage tool.
pub fn is_coverage_config(path: &str) -> bool {
    let stem = name(path).trim_start_matches('.').split('.').next().unwrap_or_default();
    matches!(stem, "coveragerc" | "nycrc" | "c8rc" | "codecov" | "tarpaulin" | "simplecov")
        || matches!(name(path), "spec_helper.rb" | "nyc.config.js" | "noxfile.py")
}

/// Whether the file belongs to a package that was installed.
pub fn is_installed(path: &str) -> bool {
    path.split('/').any(|part| matches!(part, "node_modules" | "site-packages"))
}

/// Whether the file gives rustc its flags.
pub fn is_cargo_config(path: &str) -> bool {
    path.ends_with(".cargo/config.toml")
}

/// A linter or a type checker.
#[derive(Debug, PartialEq, Eq)]
pub struct Checker {
    /// The programs that apply its settings, its own first.
    pub programs: &'static [&'static str],
    /// How the names of its own config files begin, after any dot.
    files: &'static [&'static str],
    /// How the key begins under which a file that many tools share has its settings.
    section: Option<&'static str>,
}

impl Checker {
    /// Those whose settings are understood.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Self { programs: &["ruff"], files: &["ruff.toml"], section: Some("ruff") },
        Self { programs: &["flake8"], files: &["flake8"], section: Some("flake8") },
        Self { programs: &["pylint"], files: &["pylintrc"], section: Some("pylint") },
        Self { programs: &["mypy"], files: &["mypy.ini"], section: Some("mypy") },
        Self { programs: &["pyright", "basedpyright"], files: &["pyrightconfig."], section: Some("pyright") },
        Self { programs: &["eslint"], files: &["eslint.config.", "eslintrc"], section: Some("eslintConfig") },
        Self { programs: &["biome"], files: &["biome.json"], section: None },
        Self { programs: &["oxlint"], files: &["oxlintrc."], section: None },
        Self { programs: &["tsc", "vue-tsc", "tsgo", "svelte-check", "jest"], files: &["tsconfig."], section: None },
        Self { programs: &["golangci-lint"], files: &["golangci."], section: None },
        Self { programs: &["clippy"], files: &[], section: Some("lints") },
    ];

    /// The one whose own config the file is.
    pub fn of_file(path: &str) -> Option<&'static Self> {
        let name = name(path).trim_start_matches('.');
        let is_its = |start: &&str| name.starts_with(start) && !name.ends_with(".py");
        Self::ALL.iter().find(|it| it.files.iter().any(is_its))
    }

    /// The one that a setting of the file is for.
    pub fn of(path: &str, setting: &Setting) -> Option<&'static Self> {
        let top = setting.keys.iter().find(|it| !matches!(it.as_str(), "tool" | "workspace"));
        let has_it = |it: &&Self| it.section.zip(top).is_some_and(|(own, it)| it.starts_with(own));
        Self::of_file(path).or_else(|| Self::ALL.iter().find(has_it))
    }
}

/// Whether the file is code for which nobody writes a test: set-up, an example, a benchmark.
pub fn is_beside_the_product(path: &str) -> bool {
    const FOLDERS: &[&str] = &["examples", "benches", "benchmarks", "docs", "doc"];
    let mut outer = parent(path).split('/').take_while(|folder| !is_source_folder(folder));
    is_setup(path) || outer.any(|folder| FOLDERS.contains(&folder))
}

/// Whether a test's path or mark says that it needs a service, a device or much time, so that a
/// project may have good reason to leave it out of its everyday run.
pub fn is_set_apart(name: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "integration", "integrations", "integ", "e2e", "acceptance", "system", "smoke", "slow", "perf",
        "performance", "bench", "benchmark", "benchmarks", "load", "stress", "fuzz", "live", "manual",
        "network", "online", "remote", "docker", "gpu", "browser", "cypress", "playwright", "selenium",
    ];
    crate::text::has_word(&name.to_lowercase(), WORDS)
}

/// Whether the file shows the product off or stands in for its data: a Storybook story, a mock.
pub(crate) fn is_stand_in(path: &str) -> bool {
    const MARKS: &[&str] =
        &["stories", "story", "test-data", "fixture", "fixtures", "mock", "mocks"];
    let mark = name(path).split('.').skip(1).find(|part| MARKS.contains(part));
    mark.is_some() || parent(path).split('/').any(|folder| folder == ".storybook")
}

/// Whether the file measures, shows or maintains the product, by any of the usual names for that.
pub(crate) fn is_workshop(path: &str) -> bool {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "bench", "benches", "benchmark", "benchmarks", "example", "examples", "demo", "demos",
        "samples", "playground", "fuzz", "scripts", "hack",
    ];
    let is_one = |name: &str| NAMES.contains(&name.trim_start_matches('_'));
    // A package of a workspace has a top level of its own.
    let in_package = path.strip_prefix("packages/").and_then(|rest| rest.split_once('/'));
    let has_scripts = in_package.is_some_and(|(_, inside)| inside.starts_with("scripts/"));
    path.split(['/', '.']).next().is_some_and(is_one)
        || has_scripts
        || name(path).contains(".bench.")
        || is_for_developers(path)
}

/// Whether the file is a build task, a tool's settings or a helper for tests, written in the
/// product's own language.
fn is_for_developers(path: &str) -> bool {
    #[rustfmt::skip]
    const NAMES: &[&str] = &[
        "rector.php", "ecs.php", "castor.php", "RoboFile.php", "magefile.go", "Makefile.js",
        "Jakefile.js", "dangerfile.js", "dangerfile.ts", "gulpfile.ts", "gulpfile.mjs", "fabfile.py",
        "dodo.py", "toxfile.py", "hatch_build.py", "conanfile.py",
    ];
    const TASKS: &[&str] = &["xtask", "magefiles", "buildSrc", "build-logic", ".github"];
    const HELPERS: &[&str] = &["testutil", "testutils", "testhelper", "testhelpers"];
    let folders = || parent(path).split('/');
    let holds_tasks = |folder: &str| TASKS.contains(&folder) || folder.starts_with("xtask-");
    let is_baseline = path.contains("phpstan") && path.contains("baseline");
    ((NAMES.contains(&name(path)) || is_baseline) && !folders().any(is_source_folder))
        || folders().take_while(|folder| !is_source_folder(folder)).any(holds_tasks)
        || folders().any(|folder| HELPERS.contains(&&*folder.replace(['-', '_'], "")))
}

fn is_source_folder(folder: &str) -> bool {
    matches!(folder, "src" | "lib" | "app" | "internal" | "pkg")
}

/// Whether a file of this name holds a program's settings, rather than its data or output.
pub fn holds_settings(name: &str) -> bool {
    match &*crate::files::extension(name) {
        "json" | "xml" => ["local", "conf", "settings"].iter().any(|word| name.contains(word)),
        ending => ["yaml", "yml", "toml", "ini", "cfg", "conf", "properties"].contains(&ending),
    }
}
