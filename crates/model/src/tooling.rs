//! The code that sets a project's tools up, and other code that is not the product.

use crate::path::{extension, name, parent};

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

/// Whether the file tells a compiler or a type checker how strict to be.
pub fn is_compiler_config(path: &str) -> bool {
    let name = name(path);
    (name.starts_with("tsconfig") && name.ends_with(".json"))
        || matches!(name, "mypy.ini" | "pyrightconfig.json")
        || path.ends_with(".cargo/config.toml")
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
