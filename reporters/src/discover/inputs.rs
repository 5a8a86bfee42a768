//! Gives each suite its name and its inputs.
//!
//! A missing input is a false green, so a suite starts from everything and leaves out only the
//! other packages that it is not seen to use. Root configs, lock files and shared folders stay in.

use std::collections::BTreeSet;
use std::path::Path;

use greenlatch_model::config::Suite;
use greenlatch_model::files;
use greenlatch_model::globs::is_within;

use super::{Ecosystem, Layout, Part, mentions};
use crate::folder::Folder;

/// The suites of all parts, with distinct names.
pub fn suites(root: &Path, parts: &[Part]) -> Vec<Suite> {
    layout(root, parts).suites
}

pub fn layout(root: &Path, parts: &[Part]) -> Layout {
    let (graph, mut dependencies) = (Graph::new(root, parts), Vec::new());
    let mut suites = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        if !part.suites.is_empty() {
            let used = graph.reached(index).into_iter().map(|used| &parts[used].dir);
            let others = used.filter(|dir| !are_nested(dir, &part.dir));
            dependencies.extend(others.map(|dir| (part.dir.clone(), dir.clone())));
        }
        for suite in &part.suites {
            let mut suite = suite.clone();
            if !part.dir.is_empty() {
                suite.name = name_in_subfolder(parts, part, &suite.name);
                suite.dir.clone_from(&part.dir);
                suite.paths = graph.paths(index);
            }
            let wanted = suite.name.clone();
            for number in 2.. {
                if suites.iter().all(|other: &Suite| other.name != suite.name) {
                    break;
                }
                suite.name = format!("{wanted}-{number}");
            }
            suites.push(suite);
        }
    }
    dependencies.sort();
    dependencies.dedup();
    Layout { suites, dependencies }
}

/// Adds what a source file imports to the dependencies of the parts that hold it.
pub fn add_imports(parts: &mut [Part], path: &str, text: &str) {
    let holds_it = |part: &&mut Part| !part.dir.is_empty() && is_within(path, &part.dir);
    for part in parts.iter_mut().filter(holds_it) {
        let outside = mentions::paths(files::parent(path), text);
        part.used_paths.extend(outside.filter(|used| !is_within(used, &part.dir)));
        for line in text.lines().map(str::trim_start) {
            if part.ecosystem == Ecosystem::Python && files::extension(path) == "py" {
                let imported = line.strip_prefix("import ").or_else(|| line.strip_prefix("from "));
                let modules = mentions::words(imported.unwrap_or_default());
                part.used_names.extend(modules.flat_map(|name| name.split('.')).map(Into::into));
            } else if ["import", "from ", "require"].iter().any(|word| line.contains(word)) {
                part.used_names.extend(mentions::literals(line).map(package_of).map(Into::into));
            }
        }
    }
}

/// The package in a JavaScript specifier such as `@shop/cart/totals`.
fn package_of(specifier: &str) -> &str {
    let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    end.map_or(specifier, |(end, _)| &specifier[..end])
}

fn name_in_subfolder(parts: &[Part], part: &Part, tool: &str) -> String {
    let dirs = || parts.iter().flat_map(|part| part.suites.iter().map(|_| part.dir.as_str()));
    let short = files::name(&part.dir);
    let is_ambiguous = dirs().any(|dir| dir != part.dir && files::name(dir) == short);
    let place = if is_ambiguous { &part.dir } else { short };
    let is_shared = dirs().filter(|dir| *dir == part.dir).count() > 1;
    if is_shared { format!("{place}-{tool}") } else { place.to_owned() }
}

struct Graph<'a> {
    parts: &'a [Part],
    /// For each part, the parts that it uses directly.
    uses: Vec<Vec<usize>>,
    /// Folders that hold nothing but parts, so that one glob can leave them all out.
    containers: BTreeSet<&'a str>,
}

impl<'a> Graph<'a> {
    fn new(root: &Path, parts: &'a [Part]) -> Self {
        let names: Vec<_> = parts.iter().map(names_of).collect();
        let used_by = |user: &Part| {
            let said: BTreeSet<_> = user.used_names.iter().map(|name| plain_name(name)).collect();
            let is_used = |index: &usize| {
                names[*index].iter().any(|name| said.contains(name))
                    || refers_to(parts, user, &parts[*index])
            };
            (0..parts.len()).filter(is_used).collect()
        };
        let holds_only_parts = |dir: &&str| {
            let folder = Folder::open(root, dir);
            let is_part = |name| parts.iter().any(|part| part.dir == folder.join(name));
            let kinds = files::FileKinds::default();
            folder.folders().all(is_part)
                && folder.files().all(|name| kinds.is_inert(&folder.join(name)))
        };
        let mut containers: BTreeSet<_> = parts.iter().map(|p| files::parent(&p.dir)).collect();
        containers.retain(|dir| !dir.is_empty() && holds_only_parts(dir));
        Self { parts, uses: parts.iter().map(used_by).collect(), containers }
    }

    /// The part itself, and all that it uses directly or not.
    fn reached(&self, index: usize) -> BTreeSet<usize> {
        let mut reached = BTreeSet::from([index]);
        let mut pending = vec![index];
        while let Some(user) = pending.pop() {
            pending.extend(self.uses[user].iter().filter(|used| reached.insert(**used)));
        }
        reached
    }

    fn paths(&self, index: usize) -> Vec<String> {
        let reached = self.reached(index);
        let used: BTreeSet<_> = reached.iter().map(|i| self.parts[*i].dir.as_str()).collect();
        let mut left_out = BTreeSet::new();
        for other in self.parts {
            if other.dir.is_empty() {
                let same_language = |i: &usize| self.parts[*i].ecosystem == other.ecosystem;
                if !used.contains("") && !reached.iter().any(same_language) {
                    left_out.extend(source_glob(other.ecosystem).map(str::to_owned));
                }
            } else if !used.iter().any(|dir| !dir.is_empty() && are_nested(dir, &other.dir)) {
                let container = self.containers.get(files::parent(&other.dir));
                left_out.insert(all_in(container.copied().unwrap_or(&other.dir)));
            }
        }
        let mut paths = vec!["**".to_owned()];
        if !left_out.is_empty() {
            paths.extend(left_out.iter().map(|glob| format!("!{glob}")));
            paths.extend(used.into_iter().filter(|dir| !dir.is_empty()).map(all_in));
        }
        paths
    }
}

fn are_nested(one: &str, other: &str) -> bool {
    is_within(one, other) || is_within(other, one)
}

/// Whether `user` gives a path into `part`, or to a folder of packages that holds it.
fn refers_to(parts: &[Part], user: &Part, part: &Part) -> bool {
    user.used_paths.iter().any(|path| {
        if part.dir.is_empty() {
            return !parts.iter().any(|other| !other.dir.is_empty() && is_within(path, &other.dir));
        }
        match path.split_once('*') {
            Some((fixed, _)) if part.dir.starts_with(fixed) => true,
            _ => !path.is_empty() && are_nested(path, &part.dir),
        }
    })
}

/// A JavaScript package is used by its declared name; others may go by their folder's.
fn names_of(part: &Part) -> Vec<String> {
    let by_folder = (part.ecosystem != Ecosystem::Node).then(|| files::name(&part.dir));
    let names = part.name.as_deref().into_iter().chain(by_folder);
    names.filter(|name| !name.is_empty()).map(plain_name).collect()
}

fn plain_name(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

fn all_in(dir: &str) -> String {
    mentions::glob_for(dir) + "/**"
}

/// The code of a project at the root, which has no folder of its own to leave out.
fn source_glob(ecosystem: Ecosystem) -> Option<&'static str> {
    match ecosystem {
        Ecosystem::Cargo => Some("*.rs"),
        Ecosystem::Dotnet => Some("*.cs"),
        Ecosystem::Go => Some("*.go"),
        Ecosystem::Jvm => Some("*.java"),
        Ecosystem::Php => Some("*.php"),
        Ecosystem::Python => Some("*.py"),
        Ecosystem::Ruby => Some("*.rb"),
        Ecosystem::Node | Ecosystem::Other => None,
    }
}
