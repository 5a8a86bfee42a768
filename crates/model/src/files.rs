//! What a file is to the tests, told from its path.

mod droppings;
mod languages;
mod prose;
mod testing;

use std::fmt::Debug;
use std::sync::Arc;

use droppings::{is_dropping, is_dropping_folder, is_lock_file, is_package_info};
pub use languages::{is_code, share_a_toolchain};
pub use prose::{is_notice, is_prose};
use testing::is_test;
pub use testing::{is_among_samples, is_named_as_scratch, is_snapshot};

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
            || crate::tooling::is_cargo_config(path)
            || crate::tooling::Checker::of_file(path).is_some()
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

fn is_ours(path: &str) -> bool {
    path == CONFIG_FILE || path.contains(DATA_DIR) || path.split('/').any(|part| part == ".git")
}

/// Names such as `target`, `build` and `coverage` are missing on purpose: source lives there too.
fn is_inert_folder_name(folder: &str) -> bool {
    AGENTS_FOLDERS.contains(&folder)
        || DEPENDENCY_FOLDERS.contains(&folder)
        || is_dropping_folder(folder)
}

fn is_host_setup(path: &str) -> bool {
    [".github/hooks/", ".github/agents/"].iter().any(|folder| path.starts_with(folder))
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
            ("packages/ui/scripts/prepack.js", true),
            ("phpstan-baseline.php", true),
            ("tools/phpstan/baseline/argument.type.php", true),
            ("packages/ui/src/scripts/menu.js", false),
            ("packages/scripts/index.js", false),
            ("src/phpstan/baseline.php", false),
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
