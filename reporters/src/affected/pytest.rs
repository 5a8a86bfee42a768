//! pytest's affected tests, from what `tracer.py` saw in a full run. A package's `__init__` has
//! every test import everything, so an edit inside a function counts only where that function ran.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use greenlatch_model::affected::{Reach, Trace, Untraced, Why};
use greenlatch_model::config::StopNeeds;
use greenlatch_model::files;
use greenlatch_model::run::Scope;
use greenlatch_syntax::code::{AddedImport, python_body_edits};

use super::{Changes, Selector, add_reaching};
use crate::project::Plan;
use crate::reach::Imports;
use crate::runners::calls::quoted;
use crate::{Project, folder};

const TRACER: [(&str, &str); 4] = [
    ("greenlatch_children.py", include_str!("greenlatch_children.py")),
    ("greenlatch_graph.py", include_str!("greenlatch_graph.py")),
    ("greenlatch_probes.py", include_str!("greenlatch_probes.py")),
    // By this name, Python's warnings pass over its frames as they do over importlib's own.
    ("greenlatch_importlib_bootstrap.py", include_str!("tracer.py")),
];

/// The folder in which a run's processes leave their traces.
pub struct Tracer(PathBuf);

impl Tracer {
    /// Puts the tracer beside our `sitecustomize`, if this is a full run of a suite that wants it.
    pub fn ask(project: Project, plan: &Plan, scratch: &Path) -> Option<Self> {
        let [planned] = &plan.runs[..] else { return None };
        let suite = planned.suite.filter(|suite| suite.stop_needs == StopNeeds::Affected)?;
        (planned.scope == Scope::Full && Selector::of(project, suite).ok()?.needs_trace())
            .then_some(())?;
        let folder = Imports::folder(scratch);
        fs::create_dir_all(&folder).ok()?;
        TRACER.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text)).ok()?;
        Some(Self(folder))
    }

    /// A shell line whose own `PYTHONPATH` keeps our folder.
    pub fn kept_in(&self, line: &str) -> String {
        let ours = format!("PYTHONPATH={}:", quoted([&*self.0.to_string_lossy()]));
        let word = |word: &str| match word.strip_prefix("PYTHONPATH=") {
            Some(theirs) if !theirs.is_empty() && cfg!(unix) => format!("{ours}{theirs}"),
            _ => word.to_owned(),
        };
        line.split(' ').map(word).collect::<Vec<_>>().join(" ")
    }

    /// The traces of all processes as one; `None` if one is missing.
    pub fn read(&self) -> Option<Trace> {
        let files = fs::read_dir(&self.0).ok()?.flatten().map(|entry| entry.path());
        let (mut nodes, mut uses) = (Vec::new(), Vec::<BTreeSet<usize>>::new());
        let mut known = HashMap::new();
        for file in files.filter(|file| file.extension().is_some_and(|it| it == "trace")) {
            let part: Trace = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
            let position = |name: String| {
                *known.entry(name).or_insert_with_key(|name| {
                    nodes.push(name.clone());
                    nodes.len() - 1
                })
            };
            let at: Vec<_> = part.nodes.into_iter().map(position).collect();
            uses.resize_with(nodes.len(), BTreeSet::new);
            for (user, used) in at.iter().zip(part.uses) {
                uses[*user].extend(used.iter().filter_map(|one| at.get(*one)));
            }
        }
        // A test outside the checkout has no name to be run by.
        let is_whole = nodes.iter().any(|it| it.starts_with("ran ")) && !known.contains_key("ran ");
        is_whole.then(|| Trace { nodes, uses: uses.into_iter().map(Vec::from_iter).collect() })
    }
}

/// A trace, read from what was used to its users.
struct Graph<'a> {
    nodes: &'a [String],
    users: Vec<Vec<usize>>,
}

impl<'a> Graph<'a> {
    fn of(trace: &'a Trace) -> Option<Self> {
        let mut users = vec![Vec::new(); trace.nodes.len()];
        (trace.uses.len() == users.len()).then_some(())?;
        for (user, used) in trace.uses.iter().enumerate() {
            for one in used {
                users.get_mut(*one)?.push(user);
            }
        }
        Some(Self { nodes: &trace.nodes, users })
    }

    /// The test files that used one of the wanted nodes, directly or not.
    fn tests_using(&self, is_wanted: impl Fn(&str) -> bool) -> BTreeSet<&'a str> {
        let mut is_found: Vec<_> = self.nodes.iter().map(|name| is_wanted(name)).collect();
        let mut pending: Vec<_> = (0..is_found.len()).filter(|at| is_found[*at]).collect();
        while let Some(used) = pending.pop() {
            let users = self.users[used].iter();
            pending.extend(users.filter(|at| !std::mem::replace(&mut is_found[**at], true)));
        }
        let found = self.nodes.iter().zip(is_found).filter(|(_, is_found)| *is_found);
        found.filter_map(|(name, _)| name.strip_prefix("ran ")).collect()
    }

    fn tests_of(&self, node: &str) -> BTreeSet<&'a str> {
        self.tests_using(|name| name == node)
    }

    fn callers(&self, path: &str, lines: &RangeInclusive<usize>) -> BTreeSet<&'a str> {
        self.tests_using(|name| {
            let call = name.strip_prefix("call ").and_then(|it| it.split_once(' '));
            call.is_some_and(|(line, own)| {
                own == path && line.parse().is_ok_and(|line| lines.contains(&line))
            })
        })
    }

    fn has(&self, node: &str) -> bool {
        self.nodes.iter().any(|name| name == node)
    }

    /// Whether an import that is new in `path` only binds a name, as its module is loaded anyway.
    fn runs_nothing(&self, path: &str, import: &AddedImport) -> bool {
        let is_loaded = |module: String| {
            let is_late = |member| self.has(&format!("late {module}.{member}"));
            self.has(&format!("module {module}")) && !import.member.as_ref().is_some_and(is_late)
        };
        let inner = import.module.trim_start_matches('.');
        let level = import.module.len() - inner.len();
        if level == 0 {
            return is_loaded(inner.to_owned());
        }
        let load = self.nodes.iter().position(|name| name.strip_prefix("load ") == Some(path));
        let users = load.iter().flat_map(|at| &self.users[*at]);
        let mut own_names =
            users.filter_map(|at| self.nodes[*at].strip_prefix("module ")).peekable();
        let leads_to_loaded = |own: &str| {
            let mut parts: Vec<_> = own.split('.').collect();
            let climbs = level - usize::from(files::name(path) == "__init__.py");
            parts.truncate(parts.len().saturating_sub(climbs));
            let is_inside = !parts.is_empty();
            parts.extend((!inner.is_empty()).then_some(inner));
            is_inside && is_loaded(parts.join("."))
        };
        own_names.peek().is_some() && own_names.all(leads_to_loaded)
    }

    /// The test files that may have read a page of prose.
    fn readers(&self, path: &str) -> BTreeSet<&'a str> {
        let mut tests = self.tests_of(&format!("read {path}"));
        if !tests.is_empty() {
            tests.extend(self.tests_of("memo"));
        }
        tests
    }

    /// The test files that an edit of `path` can reach.
    fn reaching(&self, path: &str, texts: Option<(String, String)>) -> BTreeSet<&'a str> {
        let (mut loaders, memo) = (self.tests_of(&format!("load {path}")), self.tests_of("memo"));
        // A cache that we can't see into may have handed on what one of its users loaded.
        if !loaders.is_disjoint(&memo) {
            loaders.extend(&memo);
        }
        let by_function = || {
            let (before, after) = texts?;
            let edits = python_body_edits(&before, &after)?;
            edits.imports.iter().all(|it| self.runs_nothing(path, it)).then_some(())?;
            // Where no function is seen to run, any test that loads the file may have run it.
            let seen = |lines| Some(self.callers(path, lines)).filter(|tests| !tests.is_empty());
            let mut tests = BTreeSet::new();
            for lines in &edits.functions {
                tests.extend(seen(lines)?);
            }
            if tests.is_empty() {
                tests = seen(&(0..=usize::MAX))?;
            }
            if edits.adds_names {
                // Imports that form a ring may fail only in the order in which a full run meets them.
                tests.extend(self.tests_of(&format!("first {path}")));
                tests.extend(self.tests_of("inspects").intersection(&loaders));
            }
            // These may have had a function's result from a cache that we can't see into.
            tests.extend(memo.intersection(&loaders));
            Some(tests)
        };
        let mut tests = by_function().unwrap_or_else(|| loaders.clone());
        tests.extend(self.tests_of(&format!("read {path}")));
        tests
    }
}

pub(super) fn reach(selector: &Selector, changes: &Changes) -> Reach {
    let graph = changes.trace.and_then(Graph::of).ok_or(Untraced::NoTrace)?;
    let (root, mut units) = (selector.project.root, BTreeMap::new());
    for path in changes.paths {
        let texts = (changes.earlier)(path).zip(folder::read(&root.join(path)));
        if is_prose(path) {
            // A new page may be found by listing its folder, which is not traced.
            texts.filter(|_| graph.has("prose")).ok_or_else(|| Untraced::NotCode(path.clone()))?;
            for test in graph.readers(path) {
                units.entry(test.to_owned()).or_insert_with(|| Why::Reaches(path.clone()));
            }
            continue;
        }
        let mut tests = graph.reaching(path, texts);
        if tests.is_empty() && is_collected(selector, path) {
            tests.insert(path);
        }
        add_reaching(&mut units, path, tests.into_iter().map(str::to_owned).collect())?;
    }
    if let Some(path) = changes.paths.first().filter(|_| units.is_empty()) {
        return Err(Untraced::Unreached(path.clone()));
    }
    // A module or a page may have gained its first doctest.
    for path in changes.paths.iter().filter(|path| graph.has(&format!("collected {path}"))) {
        let has_examples = || folder::read(&root.join(path)).is_some_and(|it| it.contains(">>>"));
        if is_prose(path) || graph.has(&format!("ran {path}")) || has_examples() {
            units.entry(path.to_string()).or_insert_with(|| Why::Reaches(path.clone()));
        }
    }
    for test in graph.tests_of("opaque") {
        units.entry(test.to_owned()).or_insert(Why::Opaque);
    }
    let mut all = graph.nodes.iter().filter_map(|name| name.strip_prefix("ran "));
    if all.all(|test| units.contains_key(test)) { Err(Untraced::EveryTest) } else { Ok(units) }
}

/// Whether the tracer notes who reads the file. Other data may be read by a library's native code.
pub(super) fn is_prose(path: &str) -> bool {
    files::is_prose(path) && (path.ends_with(".md") || path.ends_with(".rst"))
}

/// Whether the suite evidently takes a file that the trace does not know for one of its tests.
fn is_collected(selector: &Selector, path: &str) -> bool {
    let (selection, name) = (&selector.selection, files::name(path));
    let is_left_out = selection.has(&["--ignore", "--ignore-glob"])
        || ["collect_ignore", "pytest_ignore_collect"].iter().any(|it| selection.is_configured(it));
    (name.starts_with("test_") || name.ends_with("_test.py"))
        && selection.reaches(&selector.project.root.join(path))
        && !is_left_out
}
