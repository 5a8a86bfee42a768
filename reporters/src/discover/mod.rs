//! Finds a project's suites from its manifests.
//!
//! A new ecosystem is one file with a `detect` function and one line in `ECOSYSTEMS`.

pub mod cargo;
mod checks;
mod commands;
mod deno;
mod dotnet;
mod ecosystem;
mod go;
mod inputs;
mod jvm;
mod manifests;
pub(crate) mod mentions;
mod native;
mod node;
mod own_command;
mod php;
mod python;
mod ruby;
mod shell;
mod sources;
pub(crate) mod tasks;
#[cfg(test)]
mod tests;
mod widening;

use std::cell::LazyCell;
use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files;
use greenlatch_model::globs::is_within;
use ignore::gitignore::Gitignore;

use crate::folder::{self, Folder};
pub use checks::{Check, CheckKind};
use ecosystem::Ecosystem;
pub use inputs::distinct;
use sources::Listing;
pub use sources::refers_to;
use tasks::Catalog;

/// What `init` writes into a new config, and tells the user.
#[derive(Debug, Default)]
pub struct Found {
    /// The suites, the root's first.
    pub suites: Vec<Suite>,
    /// The lint, type, format and build checks that the project has set up.
    pub checks: Vec<Check>,
    /// A sentence for each manifest that does not parse.
    pub broken: Vec<String>,
    /// Other sentences for the user.
    pub notes: Vec<String>,
}

/// A project as its manifests now have it, to set against the config.
pub struct Layout {
    /// The suites that a stop needs, each with the usual command for its ecosystem.
    pub suites: Vec<Suite>,
    /// The folder of each package that has a suite, with that of each other package that it uses.
    pub dependencies: Vec<(String, String)>,
}

/// The layout, from a bounded look at the manifests alone.
pub fn layout(root: &Path) -> Layout {
    Discovery::of(root, Effort::Quick).without_doubts().layout(root, &Listing::default())
}

/// The layout, with the dependencies that only the sources show.
pub fn thorough_layout(root: &Path) -> Layout {
    let mut discovery = Discovery::of(root, Effort::Thorough).without_doubts();
    let listing = sources::read(root, &mut discovery.parts);
    discovery.layout(root, &listing)
}

/// The suites of a project that has no config. Starts no process and reads a bounded amount.
pub fn suites(root: &Path) -> Vec<Suite> {
    let discovery = Discovery::of(root, Effort::Quick).with_own_commands(&mut Catalog::new(root));
    inputs::layout(root, &discovery.parts, &Listing::default()).suites
}

/// The suites for a new config. Reads the sources too, for inputs that no manifest declares.
pub fn for_init(root: &Path) -> Found {
    let mut catalog = Catalog::new(root);
    let mut discovery = Discovery::of(root, Effort::Thorough).with_own_commands(&mut catalog);
    manifests::unknown(&mut discovery);
    let Discovery { mut parts, mut notes, broken, .. } = discovery;
    let listing = sources::read(root, &mut parts);
    let suites = inputs::layout(root, &parts, &listing).suites;
    if suites.iter().any(|suite| suite.paths != ["**"]) {
        let upkeep = "Each suite's `paths` leave out the packages and languages that it does not \
            use. Add one there when the suite comes to depend on it.";
        notes.push(upkeep.to_owned());
    }
    if listing.is_cut_short {
        let limit = "There is more source than `init` reads, so some `paths` go by the manifests \
            alone. Check them for packages that are used without being declared.";
        notes.push(limit.to_owned());
    }
    Found { checks: checks::find(&mut catalog, &parts, &suites), suites, broken, notes }
}

const ECOSYSTEMS: [fn(&Folder, &mut Discovery); 11] = [
    cargo::detect,
    deno::detect,
    node::detect,
    go::detect,
    jvm::detect,
    dotnet::detect,
    ruby::detect,
    php::detect,
    native::detect,
    // Last, because stray Python files among another language's code are no suite.
    python::detect,
    shell::detect,
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Effort {
    #[default]
    Quick,
    Thorough,
}

/// A package or build in one folder. One without suites can still be another's input.
struct Part {
    ecosystem: Ecosystem,
    /// From the root; empty for the root itself.
    dir: String,
    suites: Vec<Suite>,
    /// The name by which others depend on it.
    name: Option<String>,
    /// Words that may be the names of parts that it depends on.
    used_names: Vec<String>,
    /// Paths from the root that it refers to.
    used_paths: Vec<String>,
    /// The other languages whose code it runs or reads; `None` until its sources have told.
    reads: Option<BTreeSet<Ecosystem>>,
    /// Its command is a task, which may run any of the project's code.
    runs_anything: bool,
    /// What starts a program of its environment, with a space after it.
    launcher: &'static str,
    /// Why its suite's command can't work. Unless the project names another, the suite is dropped.
    doubt: Option<String>,
}

impl Part {
    /// A part that may depend on whatever its manifest mentions.
    fn new(ecosystem: Ecosystem, folder: &Folder, manifest: &str) -> Self {
        Self {
            ecosystem,
            dir: folder.dir.clone(),
            suites: Vec::new(),
            name: None,
            used_names: mentions::words(manifest).map(str::to_owned).collect(),
            used_paths: mentions::paths(&folder.dir, manifest).collect(),
            reads: None,
            runs_anything: false,
            launcher: "",
            doubt: None,
        }
    }

    /// The suites that a stop needs.
    fn due_suites(&self) -> impl Iterator<Item = &Suite> {
        self.suites.iter().filter(|suite| suite.needed_at == NeededAt::Stop)
    }

    fn with_suite(mut self, suite: Suite) -> Self {
        self.suites.push(suite);
        self
    }
}

/// What has been found so far. Folders are visited parents first.
#[derive(Default)]
struct Discovery {
    effort: Effort,
    parts: Vec<Part>,
    notes: Vec<String>,
    broken: Vec<String>,
    /// Folders whose tests a command further up already runs.
    claimed: BTreeSet<(Ecosystem, String)>,
    /// The folder and name of each manifest of a kind that may give no suite.
    other_manifests: Vec<(String, String)>,
}

impl Discovery {
    fn of(root: &Path, effort: Effort) -> Self {
        let mut discovery = Self { effort, ..Self::default() };
        let (depth_limit, folder_limit) = match effort {
            Effort::Quick => (3, 200),
            Effort::Thorough => (5, 20_000),
        };
        // Compiling the ignore rules is slow, and most projects have nothing below the root.
        let ignored = LazyCell::new(|| Gitignore::new(root.join(".gitignore")).0);
        let mut queue = VecDeque::from([(String::new(), 0)]);
        for _ in 0..folder_limit {
            let Some((dir, depth)) = queue.pop_front() else { break };
            let folder = Folder::open(root, &dir);
            if depth > 0 && folder.is_foreign() {
                continue;
            }
            let known = discovery.parts.len();
            let is_ignored = || ignored.matched_path_or_any_parents(&dir, true).is_ignore();
            if depth > 0 && manifests::are_in(&folder) && is_ignored() {
                continue;
            }
            for detect in ECOSYSTEMS {
                detect(&folder, &mut discovery);
            }
            if depth > 0 && discovery.parts.len() > known && is_ignored() {
                discovery.parts.truncate(known);
                continue;
            }
            if effort == Effort::Thorough {
                manifests::check(&folder, &mut discovery);
            }
            if is_for_end_to_end(files::name(&dir)) {
                let suites = discovery.parts[known..].iter_mut().flat_map(|part| &mut part.suites);
                suites.for_each(|suite| suite.needed_at = NeededAt::Ci);
            }
            if depth < depth_limit && discovery.may_hold_more(&dir) {
                let inner = folder.folders().filter(|name| may_be_a_project(name));
                queue.extend(inner.map(|name| (folder.join(name), depth + 1)));
            }
        }
        discovery
    }

    /// The parts with the commands that the project itself gives.
    fn with_own_commands(mut self, catalog: &mut Catalog) -> Self {
        own_command::apply(catalog, &mut self);
        self.without_doubts()
    }

    fn without_doubts(mut self) -> Self {
        for part in self.parts.iter_mut() {
            if let Some(doubt) = part.doubt.take() {
                part.suites.clear();
                self.notes.extend((!doubt.is_empty()).then_some(doubt));
            }
        }
        self.parts.retain(|part| !(part.dir.is_empty() && part.suites.is_empty()));
        self
    }

    /// The suites that a stop needs.
    fn layout(mut self, root: &Path, listing: &Listing) -> Layout {
        for part in &mut self.parts {
            part.suites.retain(|suite| suite.needed_at == NeededAt::Stop);
        }
        inputs::layout(root, &self.parts, listing)
    }

    /// A quick search stays out of the source folders of a project that it has found.
    fn may_hold_more(&self, dir: &str) -> bool {
        const CONTAINERS: [&str; 8] =
            ["apps", "crates", "libs", "modules", "packages", "plugins", "projects", "services"];
        let holds_it = |part: &Part| !part.suites.is_empty() && is_within(dir, &part.dir);
        self.effort == Effort::Thorough
            || dir.is_empty()
            || CONTAINERS.contains(&files::name(dir))
            || !self.parts.iter().any(holds_it)
    }

    fn claim(&mut self, ecosystem: Ecosystem, dir: &str) {
        self.claimed.insert((ecosystem, dir.to_owned()));
    }

    fn is_claimed(&self, ecosystem: Ecosystem, dir: &str) -> bool {
        let above = dir.match_indices('/').map(|(end, _)| &dir[..end]);
        let mut tops = above.chain(["", dir]);
        tops.any(|top| self.claimed.contains(&(ecosystem, top.to_owned())))
    }

    fn note(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.notes.contains(&sentence) {
            self.notes.push(sentence);
        }
    }
}

/// Samples and fixtures have manifests too, and their tests are not the project's.
fn may_be_a_project(name: &str) -> bool {
    #[rustfmt::skip]
    const OTHERS: &[&str] = &[
        "__tests__", "corpus", "doc", "docs", "fuzz", "spec", "test", "tests", "tmp", "deps",
        "external", "extern", "pods", "test_data", "test-data",
    ];
    folder::may_hold_own_code(name)
        && !is_a_sample(name)
        && !OTHERS.iter().any(|other| name.eq_ignore_ascii_case(other))
}

/// Whether a folder's name says that it is for show, to be copied, or to be tested on.
fn is_a_sample(name: &str) -> bool {
    #[rustfmt::skip]
    const WORDS: &[&str] = &[
        "example", "sample", "demo", "template", "starter", "fixture", "playground", "bench",
        "benche", "benchmark", "dummy", "boilerplate", "scaffold", "skeleton",
    ];
    let name = name.to_ascii_lowercase();
    let words: Vec<_> = name.split(['-', '_', '.', ' ']).filter(|word| !word.is_empty()).collect();
    let is_one = |word: &str| WORDS.contains(&word.strip_suffix('s').unwrap_or(word));
    name.contains("{{")
        || match words[..] {
            [only] => is_one(only),
            // `template-engine` and `email-templates` are packages like any other.
            [first, .., last] => {
                [first, last].iter().any(|word| is_one(word) && !word.starts_with("template"))
            }
            [] => false,
        }
}

fn is_for_end_to_end(folder: &str) -> bool {
    matches!(folder, "cypress" | "playwright") || folder.split(['-', '_']).any(|word| word == "e2e")
}

/// Whether a suite of bare `pytest` can't import the code that its tests need, as `python -m pytest`
/// can. A project that can be installed may have been.
pub fn needs_current_folder(root: &Path, suite: &Suite) -> bool {
    let dir = root.join(&suite.dir);
    let may_be_installed = dir.join("setup.py").exists()
        || crate::runners::configs::mentions(&dir, &["pyproject.toml"], "build-system");
    let is_needed = |found: &Suite| found.dir == suite.dir && found.command.contains("-m pytest");
    suite.command.starts_with("pytest")
        && !may_be_installed
        && std::env::var_os("PYTHONPATH").is_none()
        && layout(root).suites.iter().any(is_needed)
}
