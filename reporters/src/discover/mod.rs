//! Finds a project's suites from its manifests.
//!
//! A new ecosystem is one file with a `detect` function and one line in `ECOSYSTEMS`.

pub mod cargo;
mod deno;
mod dotnet;
mod go;
mod inputs;
mod jvm;
mod mentions;
mod native;
mod node;
mod php;
mod python;
mod ruby;
mod shell;
mod task_runner;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_model::files;
use greenlatch_model::globs::is_within;
use ignore::gitignore::Gitignore;

use crate::folder::{self, Folder};

/// What `init` writes into a new config, and tells the user.
#[derive(Debug, Default)]
pub struct Found {
    /// The suites, the root's first.
    pub suites: Vec<Suite>,
    /// Sentences for the user.
    pub notes: Vec<String>,
}

/// A project as its manifests now have it, to set against the config.
pub struct Layout {
    /// The suites that `init` would write.
    pub suites: Vec<Suite>,
    /// The folder of each package that has a suite, with that of each other package that it uses.
    pub dependencies: Vec<(String, String)>,
}

/// The layout, by the same bounded look as [`suites`] takes.
pub fn layout(root: &Path) -> Layout {
    inputs::layout(root, &Discovery::of(root, Effort::Quick).parts)
}

/// The layout, with the dependencies that only the sources show.
pub fn thorough_layout(root: &Path) -> Layout {
    let mut parts = Discovery::of(root, Effort::Thorough).parts;
    if parts.len() > 1 {
        for (path, text) in mentions::sources(root, "") {
            inputs::add_imports(&mut parts, &path, &text);
        }
    }
    inputs::layout(root, &parts)
}

/// The suites of a project that has no config. Starts no process and reads a bounded amount.
pub fn suites(root: &Path) -> Vec<Suite> {
    inputs::suites(root, &Discovery::of(root, Effort::Quick).parts)
}

/// The suites for a new config. Reads the sources too, for inputs that no manifest declares.
pub fn for_init(root: &Path) -> Found {
    let mut discovery = Discovery::of(root, Effort::Thorough);
    if discovery.parts.iter().all(|part| part.suites.is_empty()) {
        task_runner::detect(&Folder::open(root, ""), &mut discovery);
    }
    let Discovery { mut parts, mut notes, .. } = discovery;
    for (path, text) in mentions::sources(root, "") {
        inputs::add_imports(&mut parts, &path, &text);
    }
    let suites = inputs::suites(root, &parts);
    if suites.iter().any(|suite| suite.paths != ["**"]) {
        let upkeep = "Each suite's `paths` leave out the packages that it does not use. \
            Add a package there when the suite comes to depend on it.";
        notes.push(upkeep.to_owned());
    }
    Found { suites, notes }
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    Quick,
    Thorough,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ecosystem {
    Cargo,
    Dotnet,
    Go,
    Jvm,
    Node,
    Other,
    Php,
    Python,
    Ruby,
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
        }
    }

    fn with_suite(mut self, suite: Suite) -> Self {
        self.suites.push(suite);
        self
    }
}

/// What has been found so far. Folders are visited parents first.
struct Discovery {
    effort: Effort,
    parts: Vec<Part>,
    notes: Vec<String>,
    /// Folders whose tests a command further up already runs.
    claimed: Vec<(Ecosystem, String)>,
}

impl Discovery {
    fn of(root: &Path, effort: Effort) -> Self {
        let mut discovery =
            Self { effort, parts: Vec::new(), notes: Vec::new(), claimed: Vec::new() };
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
            for detect in ECOSYSTEMS {
                detect(&folder, &mut discovery);
            }
            let is_new = depth > 0 && discovery.parts.len() > known;
            if is_new && ignored.matched_path_or_any_parents(&dir, true).is_ignore() {
                discovery.parts.truncate(known);
            } else if depth < depth_limit && discovery.may_hold_more(&dir) {
                let inner = folder.folders().filter(|name| may_be_a_project(name));
                queue.extend(inner.map(|name| (folder.join(name), depth + 1)));
            }
        }
        discovery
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
        self.claimed.push((ecosystem, dir.to_owned()));
    }

    fn is_claimed(&self, ecosystem: Ecosystem, dir: &str) -> bool {
        self.claimed.iter().any(|(owner, top)| *owner == ecosystem && is_within(dir, top))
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
    const OTHERS: [&str; 17] = [
        "__tests__",
        "bench",
        "benches",
        "benchmarks",
        "corpus",
        "demo",
        "demos",
        "doc",
        "docs",
        "e2e",
        "fuzz",
        "spec",
        "template",
        "templates",
        "test",
        "tests",
        "tmp",
    ];
    folder::may_hold_own_code(name) && !OTHERS.iter().any(|other| name.eq_ignore_ascii_case(other))
}
