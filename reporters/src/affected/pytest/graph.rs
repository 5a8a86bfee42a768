//! Who used what in a traced run. A package's `__init__` has every test import everything, so an
//! edit inside a function counts only where that function ran.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use greenlatch_model::affected::Trace;
use greenlatch_model::files;
use greenlatch_syntax::code::{AddedImport, python_body_edits};

/// As in `greenlatch_graph.py`.
const EDITION: &str = "edition 2";

/// A trace, read from what was used to its users.
pub(super) struct Graph<'a> {
    nodes: &'a [String],
    users: Vec<Vec<usize>>,
}

impl<'a> Graph<'a> {
    pub(super) fn of(trace: &'a Trace) -> Option<Self> {
        let mut users = vec![Vec::new(); trace.nodes.len()];
        (trace.uses.len() == users.len()).then_some(())?;
        for (user, used) in trace.uses.iter().enumerate() {
            for one in used {
                users.get_mut(*one)?.push(user);
            }
        }
        Some(Self { nodes: &trace.nodes, users }).filter(|graph| graph.has(EDITION))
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

    pub(super) fn tests_of(&self, node: &str) -> BTreeSet<&'a str> {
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

    pub(super) fn has(&self, node: &str) -> bool {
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

    /// The paths of the nodes of one kind.
    pub(super) fn all(&self, kind: &'static str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.nodes.iter().filter_map(move |name| name.strip_prefix(kind)?.strip_prefix(' '))
    }

    /// The test files that may have read a page of prose.
    pub(super) fn readers(&self, path: &str) -> BTreeSet<&'a str> {
        self.or_from_a_cache(self.tests_of(&format!("read {path}")))
    }

    /// The test files that may have listed a folder.
    pub(super) fn listers(&self, folder: &str) -> BTreeSet<&'a str> {
        let slash = if folder.is_empty() { "" } else { "/" };
        let own = format!("list {folder}{slash}*");
        self.or_from_a_cache(self.tests_using(|name| name == own || name == "list everything"))
    }

    fn or_from_a_cache(&self, mut tests: BTreeSet<&'a str>) -> BTreeSet<&'a str> {
        if !tests.is_empty() {
            tests.extend(self.tests_of("memo"));
        }
        tests
    }

    /// The test files that an edit of `path` can reach.
    pub(super) fn reaching(
        &self,
        path: &str,
        texts: Option<(String, String)>,
    ) -> BTreeSet<&'a str> {
        let (mut loaders, memo) = (self.tests_of(&format!("load {path}")), self.tests_of("memo"));
        // A cache that we can't see into may have handed on what one of its users loaded.
        if !loaders.is_disjoint(&memo) {
            loaders.extend(&memo);
        }
        let by_function = || {
            let (before, after) = texts?;
            let edits = python_body_edits(&before, &after)?;
            edits.imports.iter().all(|it| self.runs_nothing(path, it)).then_some(())?;
            // A function that no test ran can begin to run only through another change.
            let callers: Vec<_> = edits.functions.iter().map(|it| self.callers(path, it)).collect();
            let mut tests: BTreeSet<_> = callers.iter().flatten().copied().collect();
            if tests.is_empty() {
                // Some test must still load the file. If none is seen to run any of it, it may
                // have had no probes.
                tests = Some(self.callers(path, &(0..=usize::MAX))).filter(|it| !it.is_empty())?;
            }
            // What never runs may be compiled from its bytecode.
            if edits.changes_signatures || callers.iter().any(BTreeSet::is_empty) {
                tests.extend(self.tests_of(&format!("inspected {path}")));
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
