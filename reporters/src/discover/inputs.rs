//! Gives each suite its name and its inputs.
//!
//! A missing input is a false green, so a suite starts from everything and leaves out only the
//! other packages and languages that it is not seen to use. Root configs, shared folders and new
//! kinds of file stay in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files;
use greenlatch_model::globs::{Globs, is_within};

use super::sources::Listing;
use super::{Ecosystem, Layout, Part, mentions};
use crate::folder::Folder;

/// The suites of all parts, with distinct names.
pub fn layout(root: &Path, parts: &[Part], listing: &Listing) -> Layout {
    let (graph, mut dependencies) = (Graph::new(root, parts, listing), Vec::new());
    let mut suites = Vec::new();
    for (index, part) in parts.iter().enumerate().filter(|(_, part)| !part.suites.is_empty()) {
        let user = if part.dir.is_empty() { "." } else { &part.dir };
        let used = graph.reached(index).into_iter().map(|used| &parts[used]);
        let is_apart =
            |it: &&Part| !it.dir.is_empty() && (user == "." || !are_nested(&it.dir, user));
        let others = used.filter(is_apart).filter(|other| imports_from(part, other));
        dependencies.extend(others.map(|other| (user.to_owned(), other.dir.clone())));
        for suite in &part.suites {
            let mut suite = suite.clone();
            if !part.dir.is_empty() {
                suite.name = name_in_subfolder(parts, part, &suite);
                suite.dir.clone_from(&part.dir);
            }
            // End-to-end tests run the whole application.
            if suite.needed_at == NeededAt::Stop {
                suite.paths = graph.paths(index);
            }
            suite.name = distinct(&suite.name, &suites);
            suites.push(suite);
        }
    }
    dependencies.sort();
    dependencies.dedup();
    Layout { suites, dependencies }
}

/// `wanted`, with a number if one of the suites has that name.
pub fn distinct(wanted: &str, suites: &[Suite]) -> String {
    let numbered = (2..).map(|number| format!("{wanted}-{number}"));
    let mut names = [wanted.to_owned()].into_iter().chain(numbered);
    names.find(|name| suites.iter().all(|other| other.name != *name)).unwrap_or_default()
}

fn name_in_subfolder(parts: &[Part], part: &Part, suite: &Suite) -> String {
    let tested = || parts.iter().filter(|other| !other.suites.is_empty());
    let short = files::name(&part.dir);
    let is_ambiguous = tested().any(|it| it.dir != part.dir && files::name(&it.dir) == short);
    let place = if is_ambiguous { &part.dir } else { short };
    let here = tested().filter(|other| other.dir == part.dir).flat_map(|other| &other.suites);
    let is_shared = here.filter(|other| other.needed_at <= suite.needed_at).count() > 1;
    if is_shared { format!("{place}-{}", suite.name) } else { place.to_owned() }
}

struct Graph<'a> {
    parts: &'a [Part],
    listing: &'a Listing,
    /// For each part, the parts that it uses directly.
    uses: Vec<BTreeSet<usize>>,
    /// Folders that hold nothing but parts, so that one glob can leave them all out.
    containers: BTreeSet<&'a str>,
}

impl<'a> Graph<'a> {
    fn new(root: &Path, parts: &'a [Part], listing: &'a Listing) -> Self {
        let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        let mut by_dir: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (index, part) in parts.iter().enumerate() {
            names_of(part).for_each(|name| by_name.entry(name).or_default().push(index));
            by_dir.entry(&part.dir).or_default().push(index);
        }
        let used_by = |user: &Part| {
            let names: BTreeSet<_> = user.used_names.iter().collect();
            let named = names.into_iter().filter_map(|name| by_name.get(&plain_name(name)));
            let mut used: BTreeSet<_> = named.flatten().copied().collect();
            used.retain(|index| can_import(user, &parts[*index]));
            for path in user.used_paths.iter().collect::<BTreeSet<_>>() {
                used.extend(referred_to(parts, &by_dir, user, path));
            }
            let reads =
                |it: &Part| user.reads.as_ref().is_some_and(|own| own.contains(&it.ecosystem));
            let is_read =
                |index: &usize| parts[*index].ecosystem != user.ecosystem && reads(&parts[*index]);
            used.into_iter().chain((0..parts.len()).filter(is_read)).collect()
        };
        let holds_only_parts = |dir: &&str| {
            let (folder, kinds) = (Folder::open(root, dir), files::FileKinds::default());
            folder.folders().all(|name| by_dir.contains_key(&*folder.join(name)))
                && folder.files().all(|name| kinds.is_inert(&folder.join(name)))
        };
        let mut containers: BTreeSet<_> = parts.iter().map(|p| files::parent(&p.dir)).collect();
        containers.retain(|dir| !dir.is_empty() && holds_only_parts(dir));
        Self { parts, listing, uses: parts.iter().map(used_by).collect(), containers }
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
        let (part, mut paths) = (&self.parts[index], vec!["**".to_owned()]);
        let reached: Vec<_> = self.reached(index).into_iter().map(|it| &self.parts[it]).collect();
        let is_read = reached.iter().all(|part| part.reads.is_some());
        if part.dir.is_empty() && !is_read {
            return paths;
        }
        let used: BTreeSet<_> = reached.iter().map(|it| it.dir.as_str()).collect();
        let (mut outer, mut beside) = (BTreeSet::new(), BTreeSet::new());
        for other in self.parts {
            // What no other suite tests stays an input of the one around it.
            let is_tested = !other.suites.is_empty();
            let is_foreign = reached.iter().all(|own| own.ecosystem != other.ecosystem);
            if other.dir == part.dir {
                beside.extend((is_read && is_tested && is_foreign).then_some(other.ecosystem));
            } else if other.dir.is_empty() {
                if is_foreign && is_read && is_tested {
                    outer.extend(self.globs_of(other.ecosystem, ""));
                } else if is_foreign && !used.contains("") && other.ecosystem != Ecosystem::Node {
                    outer.extend(other.ecosystem.endings().first().map(|it| format!("*.{it}")));
                }
            } else if !used.iter().any(|dir| !dir.is_empty() && are_nested(dir, &other.dir)) {
                let container = self.containers.get(files::parent(&other.dir)).copied();
                if !part.dir.is_empty() {
                    outer.insert(all_in(container.unwrap_or(&other.dir)));
                } else if is_tested && !self.is_native(other) {
                    outer.insert(all_in(&other.dir));
                }
            }
        }
        if !outer.is_empty() {
            paths.extend(outer.iter().map(|glob| format!("!{glob}")));
            let inner = used.into_iter().filter(|dir| !dir.is_empty());
            paths.extend(inner.filter(|_| !part.dir.is_empty()).map(all_in));
        }
        let beside = beside.into_iter().flat_map(|language| self.globs_of(language, &part.dir));
        paths.extend(beside.map(|glob| format!("!{glob}")));
        if paths.len() > 1 {
            paths.extend(self.taken_back(part, &reached, &Globs::new(&paths)));
        }
        paths
    }

    /// Whether the package around it may build it into a module of its own.
    fn is_native(&self, part: &Part) -> bool {
        let has = |name: &str| self.listing.has_file(&format!("{}/{name}", part.dir));
        ["CMakeLists.txt", "meson.build", "build.zig"].into_iter().any(has)
    }

    /// Globs for the kinds of file that a language has below `dir`.
    fn globs_of(&self, language: Ecosystem, dir: &str) -> BTreeSet<String> {
        let glob = |path: &String| match files::name(path) {
            name if language.manifests().contains(&name) => Some(name.to_owned()),
            name => {
                let ending = name.rsplit_once('.')?.1;
                language.endings().contains(&ending).then(|| format!("*.{ending}"))
            }
        };
        self.listing.below(dir).iter().filter_map(glob).collect()
    }

    /// What `globs` leave out and the suite needs after all: what its sources name, its tests'
    /// fixtures, and its own code inside another language's package.
    fn taken_back(&self, part: &Part, reached: &[&Part], globs: &Globs) -> BTreeSet<String> {
        const FIXTURES: [&str; 4] = ["fixtures", "__fixtures__", "testdata", "templates"];
        let mut needed = BTreeSet::new();
        for path in reached.iter().flat_map(|it| &it.used_paths).collect::<BTreeSet<_>>() {
            if self.listing.has_file(path) && !globs.matches(path) {
                needed.insert(format!("/{}", mentions::glob_for(path).trim_start_matches('/')));
            } else if !path.is_empty()
                && self.listing.below(path).iter().any(|it| !globs.matches(it))
            {
                needed.insert(all_in(path));
            }
        }
        let inside = |it: &&Part| {
            it.dir != part.dir && is_within(&it.dir, &part.dir) && !it.suites.is_empty()
        };
        let packages: Vec<_> = self.parts.iter().filter(inside).collect();
        for path in self.listing.below(&part.dir).iter().filter(|path| !globs.matches(path)) {
            let mut around = packages.iter().filter(|package| is_within(path, &package.dir));
            let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
            match around.clone().next() {
                None => needed
                    .extend(folders.find(|it| FIXTURES.contains(&files::name(it))).map(all_in)),
                Some(_) if around.clone().any(|package| package.ecosystem == part.ecosystem) => {}
                Some(_) if Ecosystem::of(path) != Some(part.ecosystem) => {}
                Some(_) => {
                    let kind = if files::is_code(path) {
                        format!("*.{}", files::extension(path))
                    } else {
                        files::name(path).to_owned()
                    };
                    needed.extend(around.next().map(|it| format!("{}/{kind}", all_in(&it.dir))));
                }
            }
        }
        needed
    }
}

fn are_nested(one: &str, other: &str) -> bool {
    is_within(one, other) || is_within(other, one)
}

/// Whether a use of `part` may be a use of its code.
fn can_import(user: &Part, part: &Part) -> bool {
    user.reads.is_none() || imports_from(user, part)
}

/// Native code is also built into other languages' modules.
fn imports_from(user: &Part, part: &Part) -> bool {
    user.ecosystem == part.ecosystem
        || matches!(part.ecosystem, Ecosystem::Cargo | Ecosystem::Other)
}

/// The parts that `path` leads into, or that lie in the folder that it names.
fn referred_to(
    parts: &[Part],
    by_dir: &BTreeMap<&str, Vec<usize>>,
    user: &Part,
    path: &str,
) -> Vec<usize> {
    let (fixed, is_pattern) =
        path.split_once('*').map_or((path, false), |(fixed, _)| (fixed, true));
    let starting = by_dir.range(fixed..).take_while(|(dir, _)| dir.starts_with(fixed));
    let held = starting.filter(|(dir, _)| is_pattern || (!path.is_empty() && is_within(dir, path)));
    let held = held.filter(|(dir, _)| !dir.is_empty()).flat_map(|(_, indices)| indices).copied();
    // A bare `*` stands for all the packages of the user's own workspace.
    let mut found: Vec<_> =
        held.filter(|it| path != "*" || parts[*it].ecosystem == user.ecosystem).collect();
    let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    let mut around: Vec<_> = folders.filter_map(|dir| by_dir.get(dir)).flatten().copied().collect();
    if around.is_empty() && !by_dir.contains_key(path) || path.is_empty() {
        let is_other_code = |it: &usize| {
            let root = parts[*it].ecosystem;
            user.reads.is_some()
                && root != user.ecosystem
                && (user.dir.is_empty() || Ecosystem::of(path) != Some(root))
        };
        around.extend(by_dir.get("").into_iter().flatten().filter(|it| !is_other_code(it)));
    }
    found.extend(around.into_iter().filter(|index| can_import(user, &parts[*index])));
    found
}

/// A JavaScript package is used by its declared name; others may go by their folder's.
fn names_of(part: &Part) -> impl Iterator<Item = String> {
    let by_folder = (part.ecosystem != Ecosystem::Node).then(|| files::name(&part.dir));
    let names = part.name.as_deref().into_iter().chain(by_folder);
    names.filter(|name| !name.is_empty()).map(plain_name)
}

fn plain_name(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

fn all_in(dir: &str) -> String {
    mentions::glob_for(dir) + "/**"
}
