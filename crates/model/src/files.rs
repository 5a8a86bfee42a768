//! What a file is to the tests, told from its path.

use std::fmt::Debug;
use std::sync::Arc;

use crate::config::FilesConfig;
use crate::globs::Globs;
use crate::housekeeping::Surroundings;
pub use crate::path::{extension, name, parent};
use crate::tooling::{is_beside_the_product, is_stand_in, is_workshop};

/// The config file's name.
pub const CONFIG_FILE: &str = "greenlatch.toml";
/// Where our state lives, from the project's root. It is tdd-guard's folder too.
pub const DATA_DIR: &str = ".claude/tdd-guard/data";
/// The largest source file that the syntax rules read, in bytes.
pub const SOURCE_LIMIT: u64 = 2 << 20;

/// The folders of agents and editors.
pub const AGENTS_FOLDERS: [&str; 10] = [
    ".claude",
    ".codex",
    ".gemini",
    ".opencode",
    ".cursor",
    ".paul",
    ".sisyphus",
    ".windsurf",
    ".idea",
    ".vscode",
];
const DEPENDENCY_FOLDERS: [&str; 6] =
    ["node_modules", ".venv", ".tox", ".nox", ".pnpm-store", ".gradle"];

/// Why a file is taken to be inert until something shows otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presumed {
    /// It is written for people.
    Prose,
    /// It lies in an agent's or an editor's folder.
    AgentsOwn,
    /// A package manager put it there.
    Installed,
    /// It is a [housekeeping](crate::housekeeping) file or folder.
    Housekeeping,
}

/// Knows more of a project's files than their paths tell.
pub trait Exceptions: Debug + Send + Sync {
    /// Whether the file is an input after all.
    fn holds(&self, path: &str, presumed: Presumed) -> bool;
}

/// A file's part in a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// It can't affect a test result.
    Inert,
    /// A test, or a helper or fixture among the tests.
    Test,
    /// Code under test.
    Source,
    /// Any other input: a manifest, data, a template.
    Other,
}

/// The built-in conventions together with the user's `[files]` globs.
#[derive(Clone, Debug, Default)]
pub struct FileKinds {
    tests: Globs,
    inert: Globs,
    products: Globs,
    exempt: Globs,
    inert_key: String,
    is_runner_config: Option<fn(&str) -> bool>,
    exceptions: Option<Arc<dyn Exceptions>>,
    surroundings: Option<Arc<dyn Surroundings>>,
}

impl FileKinds {
    /// Adds the user's globs to the conventions.
    pub fn new(config: &FilesConfig) -> Self {
        Self {
            tests: Globs::new(&config.tests),
            inert: Globs::new(&config.inert),
            products: Globs::new(&config.products),
            exempt: Globs::new(&config.exempt),
            inert_key: config.inert.join("\n"),
            ..Self::default()
        }
    }

    /// Adds what the runners know: which files tell them what to run.
    pub fn with_runner_configs(self, is_config: fn(&str) -> bool) -> Self {
        Self { is_runner_config: Some(is_config), ..self }
    }

    /// Whether the file can tell a test runner what to run.
    pub fn is_runner_config(&self, path: &str) -> bool {
        self.is_runner_config.is_some_and(|is_config| is_config(path))
    }

    /// Whether the syntax rules compare the file with its earlier text.
    pub fn is_compared(&self, path: &str) -> bool {
        is_code(path)
            || self.is_runner_config(path)
            || is_snapshot(path)
            || crate::tooling::is_workflow(path)
            || crate::tooling::is_coverage_config(path)
    }

    /// Lets `exceptions` overrule the conventions, though not the user.
    pub fn with_exceptions(self, exceptions: Arc<dyn Exceptions>) -> Self {
        Self { exceptions: Some(exceptions), ..self }
    }

    /// Without these, a housekeeping file is an input like any other.
    pub fn with_surroundings(self, surroundings: Arc<dyn Surroundings>) -> Self {
        Self { surroundings: Some(surroundings), ..self }
    }

    pub(crate) fn surroundings(&self) -> Option<&dyn Surroundings> {
        self.surroundings.as_deref()
    }

    pub(crate) fn is_named_by_code(&self, key: &str) -> bool {
        self.exceptions.as_ref().is_some_and(|it| it.holds(key, Presumed::Housekeeping))
    }

    /// Text that differs whenever the set of inputs may.
    pub fn inert_key(&self) -> &str {
        &self.inert_key
    }

    /// Whether the user has made the file an input with a `!glob`.
    pub fn takes_back(&self, path: &str) -> bool {
        self.inert.decide(path) == Some(false)
    }

    /// Whether a `!glob` names something inside the folder.
    pub fn takes_back_inside(&self, folder: &str) -> bool {
        self.inert.negates_inside(folder)
    }

    /// The kind of the file at `path`, given from the project's root.
    pub fn of(&self, path: &str) -> FileKind {
        if self.is_inert(path) {
            FileKind::Inert
        } else if self.tests.decide(path).unwrap_or_else(|| is_test(path)) {
            FileKind::Test
        } else if is_code(path) {
            FileKind::Source
        } else {
            FileKind::Other
        }
    }

    /// Whether the file can't affect a test result.
    pub fn is_inert(&self, path: &str) -> bool {
        let is_excepted = || Some(self.exceptions.as_ref()?.holds(path, self.presumed(path)?));
        self.is_inert_by_path(path) && is_excepted() != Some(true)
    }

    /// Why the file is inert by its path, if it may yet turn out to be an input.
    pub fn presumed(&self, path: &str) -> Option<Presumed> {
        let lies_in = |names: &[&str]| folders(path).any(|folder| names.contains(&folder));
        let is_dropped = is_dropping(path) || folders(path).any(is_dropping_folder);
        if is_dropped || is_ours(path) || is_host_setup(path) || self.inert.decide(path).is_some() {
            None
        } else if lies_in(&DEPENDENCY_FOLDERS) {
            (!is_prose(path)).then_some(Presumed::Installed)
        } else if lies_in(&AGENTS_FOLDERS) {
            Some(Presumed::AgentsOwn)
        } else {
            is_prose(path).then_some(Presumed::Prose)
        }
    }

    /// Whether the conventions and the user's globs make the file inert.
    pub fn is_inert_by_path(&self, path: &str) -> bool {
        let by_convention = || {
            folders(path).any(is_inert_folder_name)
                || is_host_setup(path)
                || is_dropping(path)
                || is_prose(path)
        };
        is_ours(path) || self.inert.decide(path).unwrap_or_else(by_convention)
    }

    /// Whether nothing in the folder can be an input, so that a scan need not enter it.
    pub fn is_inert_folder(&self, path: &str) -> bool {
        let inert = self
            .inert
            .decide(path)
            .unwrap_or_else(|| is_inert_folder_name(name(path)) || is_package_info(path));
        is_ours(path) || (inert && !self.inert.negates_inside(path))
    }

    /// Whether a test run may rewrite this input without making itself stale.
    pub fn is_product(&self, path: &str, tracked: bool) -> bool {
        let by_convention =
            || is_lock_file(name(path)) || is_snapshot(path) || !(tracked || is_code(path));
        self.products.decide(path).unwrap_or_else(by_convention)
    }

    /// Whether the test-first rules skip the file.
    pub fn is_exempt(&self, path: &str) -> bool {
        self.exempt.decide(path).unwrap_or_else(|| {
            is_beside_the_product(path) || is_stand_in(path) || is_workshop(path)
        })
    }
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    parent(path).split('/')
}

/// Whether the path is one that a throw-away script gets, like `repro.py` or `tmp/a.js`.
pub fn is_named_as_scratch(path: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "scratch", "tmp", "temp", "repro", "reproduce", "reproduction", "debug", "dbg", "try",
        "probe", "check", "verify", "bench", "benchmark", "demo", "experiment", "poc",
    ];
    match path.split_once('/') {
        Some(("tools" | "cmd", rest)) => {
            is_named_as_scratch(rest.split('/').next().unwrap_or(rest))
        }
        Some((top, _)) => ["scratch", "tmp"].contains(&top.trim_start_matches(['.', '_'])),
        None => {
            let first = path.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
            first.is_some_and(|word| WORDS.contains(&&*word.to_lowercase()))
        }
    }
}

/// Whether the file is in a programming language.
pub fn is_code(path: &str) -> bool {
    const ENDINGS: &[&str] = &[
        "rs", "py", "pyi", "pyx", "ipynb", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts",
        "vue", "svelte", "astro", "go", "java", "kt", "kts", "scala", "groovy", "clj", "cljs",
        "rb", "rake", "php", "cs", "fs", "vb", "c", "h", "cc", "cpp", "cxx", "hpp", "hh", "m",
        "mm", "swift", "dart", "ex", "exs", "erl", "hs", "ml", "lua", "pl", "pm", "r", "jl", "zig",
        "nim", "sh", "bash", "zsh", "ps1", "sql", "sol", "elm", "hxx", "ipp", "tpp", "inl", "cppm",
        "cu", "cuh", "heex",
    ];
    ENDINGS.contains(&extension(path).as_str())
}

/// Whether the file is a stored expectation that a runner writes.
pub fn is_snapshot(path: &str) -> bool {
    matches!(extension(path).as_str(), "snap" | "ambr" | "pending-snap" | "snapshot")
        || path.ends_with(".snap.new")
        || folders(path).any(|folder| folder == "__snapshots__")
}

/// Whether files with these endings can be parts of one program.
pub fn share_a_toolchain(one: &str, other: &str) -> bool {
    const GROUPS: &[&[&str]] = &[
        crate::tooling::SCRIPTS,
        &["py", "pyi", "pyx", "ipynb"],
        &["rb", "rake"],
        &["ex", "exs", "erl", "heex"],
        &[
            "c", "h", "cc", "cpp", "cxx", "hpp", "hh", "hxx", "ipp", "tpp", "inl", "cppm", "cu",
            "cuh", "m", "mm", "zig", "swift",
        ],
        &["cs", "fs", "vb"],
        &["java", "kt", "kts", "scala", "groovy", "clj"],
    ];
    one == other || GROUPS.iter().any(|group| group.contains(&one) && group.contains(&other))
}

fn is_test(path: &str) -> bool {
    let name = name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let snake =
        ["_test", "_tests", "_spec", ".test", ".spec", ".cy", ".e2e-spec", "-test", "_unittest"];
    let by_class = ["java", "kt", "scala", "groovy", "cs", "fs", "php", "swift"];
    let is_test_class = ["Test", "Tests", "Spec", "IT"].iter().any(|ending| stem.ends_with(ending))
        && by_class.contains(&extension(path).as_str());
    let has_affix = stem.starts_with("test_") || snake.iter().any(|ending| stem.ends_with(ending));
    let is_of_cpp =
        ["Test.cpp", "Tests.cpp", "Test.cc"].iter().any(|ending| name.ends_with(ending));
    let named_as_test =
        has_affix || is_of_cpp || is_test_class || matches!(stem, "test" | "tests" | "conftest");
    (named_as_test && is_code(path)) || is_snapshot(path) || folders(path).any(is_test_folder_name)
}

fn is_test_folder_name(folder: &str) -> bool {
    matches!(
        folder,
        "test"
            | "tests"
            | "Test"
            | "Tests"
            | "spec"
            | "__tests__"
            | "__mocks__"
            | "__fixtures__"
            | "testdata"
            | "e2e"
            | "unittests"
            | "integration_test"
    ) || [".Tests", ".Test", ".UnitTests"].iter().any(|ending| folder.ends_with(ending))
}

fn is_ours(path: &str) -> bool {
    path == CONFIG_FILE || path.contains(DATA_DIR) || path.split('/').any(|part| part == ".git")
}

/// Names such as `target`, `build` and `coverage` are missing on purpose: source lives there too.
fn is_inert_folder_name(folder: &str) -> bool {
    AGENTS_FOLDERS.contains(&folder)
        || DEPENDENCY_FOLDERS.contains(&folder)
        || is_dropping_folder(folder)
}

fn is_dropping_folder(folder: &str) -> bool {
    const DROPPINGS: &[&str] = &[
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".hypothesis",
        ".nyc_output",
        ".turbo",
        ".phpunit.cache",
        ".dart_tool",
        ".zig-cache",
        "zig-cache",
        "zig-out",
        ".elixir_ls",
        ".bloop",
        ".metals",
        ".bsp",
        "htmlcov",
        "lcov-report",
        ".benchmarks",
        ".hg",
        ".svn",
        ".jj",
    ];
    DROPPINGS.contains(&folder)
}

fn is_host_setup(path: &str) -> bool {
    [".github/hooks/", ".github/agents/"].iter().any(|folder| path.starts_with(folder))
}

/// Among samples, a report is one that the tests read.
fn is_dropping(path: &str) -> bool {
    const NAMES: &[&str] = &[
        ".coverage",
        "coverage.xml",
        "coverage.out",
        "cover.out",
        "lcov.info",
        "clover.xml",
        "coverage-final.json",
        "junit.xml",
        ".DS_Store",
        ".eslintcache",
        ".phpunit.result.cache",
        ".rspec_status",
        "bazel-bin",
        "bazel-out",
        "bazel-testlogs",
    ];
    let name = name(path);
    is_package_info(parent(path))
        || (NAMES.contains(&name) && (name.starts_with('.') || !is_among_samples(path)))
        || name.starts_with(".coverage.")
        || matches!(
            extension(name).as_str(),
            "pyc" | "pyo" | "profraw" | "tsbuildinfo" | "swp" | "swo"
        )
}

fn is_package_info(folder: &str) -> bool {
    folder.ends_with(".egg-info") && !is_among_samples(folder)
}

fn is_among_samples(path: &str) -> bool {
    const ANYWHERE: [&str; 4] = ["fixtures", "__fixtures__", "testdata", "test_data"];
    const AMONG_TESTS: [&str; 6] = ["data", "samples", "resources", "golden", "expected", "assets"];
    let mut below_tests = folders(path).skip_while(|folder| !is_test_folder_name(folder));
    folders(path).any(|folder| ANYWHERE.contains(&folder))
        || below_tests.any(|folder| AMONG_TESTS.contains(&folder))
}

fn is_lock_file(name: &str) -> bool {
    matches!(extension(name).as_str(), "lock" | "lockb")
        || matches!(
            name,
            "package-lock.json"
                | "npm-shrinkwrap.json"
                | "pnpm-lock.yaml"
                | "go.sum"
                | "go.work.sum"
                | "Package.resolved"
        )
}

/// Whether a name in capitals, with no ending, is that of a file which every project has.
pub fn is_notice(stem: &str) -> bool {
    ["README", "LICENSE", "LICENCE", "COPYING", "NOTICE", "AUTHORS", "CHANGELOG", "CHANGES"]
        .contains(&stem)
}

/// Whether the file is written for people. Among tests and fixtures it is data that a test may read.
pub fn is_prose(path: &str) -> bool {
    const IN_MANUALS: &[&str] = &[
        "txt",
        "mdx",
        "png",
        "jpg",
        "jpeg",
        "gif",
        "svg",
        "webp",
        "pdf",
        "ico",
        "avif",
        "mp4",
        "webm",
        "drawio",
        "excalidraw",
    ];
    let extension = extension(path);
    let name = name(path).to_ascii_uppercase();
    let stem = name.split(['.', '-']).next().unwrap_or_default();
    let notice = is_notice(stem) && matches!(extension.as_str(), "" | "txt");
    let in_manual = folders(path).any(|folder| matches!(folder, "docs" | "doc"))
        // pytest runs `test*.txt` as a doctest.
        && !(stem.starts_with("TEST") && extension == "txt")
        && IN_MANUALS.contains(&extension.as_str());
    let is_data_folder = |folder: &str| {
        is_test_folder_name(folder) || matches!(folder, "fixtures" | "fixture" | "templates")
    };
    let is_markup = matches!(extension.as_str(), "md" | "markdown" | "rst" | "adoc");
    let may_be_data = || stem != "README" && folders(path).any(is_data_folder);
    (notice || in_manual || is_markup) && !may_be_data()
}

#[cfg(test)]
mod tests {
    use super::*;
    use FileKind::*;

    #[test]
    fn conventions_sort_files() {
        for (path, kind) in [
            ("README.md", Inert),
            ("docs/guide.RST", Inert),
            ("LICENSE-MIT", Inert),
            (".claude/plans/a.py", Inert),
            ("web/node_modules/a/index.js", Inert),
            ("greenlatch.toml", Inert),
            ("tests/fixtures/page.md", Test),
            ("pkg/calc_test.go", Test),
            ("src/cart.spec.tsx", Test),
            ("src/CartTest.java", Test),
            ("src/CartTest.cpp", Test),
            ("src/cart_unittest.cc", Test),
            ("src/JIT.cpp", Source),
            ("pkg/_build/backend.py", Source),
            (".zig-cache/o/options.zig", Inert),
            ("src/contest.py", Source),
            ("src/license.py", Source),
            ("src/target/mod.rs", Source),
            ("src/coverage/lines.py", Source),
            ("docs/conf.py", Source),
            ("requirements.txt", Other),
            ("Cargo.lock", Other),
        ] {
            assert_eq!(FileKinds::default().of(path), kind, "{path}");
        }
    }

    #[test]
    fn stories_sample_data_and_build_tasks_need_no_test() {
        for (path, is_exempt) in [
            ("src/Button.stories.tsx", true),
            ("src/Button.story.jsx", true),
            (".storybook/preview.ts", true),
            ("src/cart.test-data.ts", true),
            ("src/cart.fixtures.js", true),
            ("rector.php", true),
            ("crates/xtask/src/main.rs", true),
            ("magefiles/lint.go", true),
            ("internal/testutil/zip.go", true),
            ("src/rector.php", false),
            ("src/hack/parser.rs", false),
            ("hackathon/app.py", false),
            ("src/stories.ts", false),
            ("src/stories/feed.ts", false),
            ("src/story.service.ts", false),
        ] {
            assert_eq!(FileKinds::default().is_exempt(path), is_exempt, "{path}");
        }
    }

    #[test]
    fn a_negated_glob_takes_a_default_back() {
        let inert = ["!README.md", "!.claude/hooks/**"].map(String::from).into();
        let kinds = FileKinds::new(&FilesConfig { inert, ..FilesConfig::default() });
        assert_eq!(kinds.of("README.md"), Other);
        assert_eq!(kinds.of(".claude/hooks/guard.py"), Source);
        assert!(!kinds.is_inert_folder(".claude"));
        assert!(kinds.is_inert_folder("node_modules"));
    }
}
