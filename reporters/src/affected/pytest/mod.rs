//! pytest's affected tests, from what `tracer.py` saw in a full run.

mod graph;
mod recording;

use std::collections::{BTreeMap, BTreeSet};

use greenlatch_model::affected::{Reach, Untraced, Why};
use greenlatch_model::{RelPath, files};

use super::{Changes, Selector};
use crate::folder;
use crate::runners::resolve;
use graph::Graph;
pub use recording::Tracer;

pub(super) fn reach(selector: &Selector, changes: &Changes) -> Reach {
    let graph = changes.trace.and_then(Graph::of).ok_or(Untraced::NoTrace)?;
    let (root, mut units) = (changes.root, BTreeMap::new());
    for path in changes.paths {
        let is_new = (changes.is_new)(path);
        let mut tests = match is_new {
            true => reaching_new(selector, changes, &graph, path)?,
            false => reaching_old(selector, changes, &graph, path)?,
        };
        if is_new || !root.join(path).exists() {
            let folders = changes.folders_showing(path);
            // That makes a package of a folder, or ends one, and so renames its modules.
            if files::name(path) == "__init__.py" && folders.len() == 1 {
                return Err(Untraced::Shared(path.clone()));
            }
            tests.extend(folders.into_iter().flat_map(|folder| graph.listers(folder)));
        }
        for test in tests.into_iter().filter(|test| root.join(test).exists()) {
            units.entry(test.to_owned()).or_insert_with(|| Why::Reaches(path.clone()));
        }
    }
    if let Some(path) = changes.paths.first().filter(|_| units.is_empty()) {
        return Err(Untraced::Unreached(path.clone()));
    }
    // A module or a page may have gained its first doctest.
    for path in changes.paths.iter().filter(|path| graph.has(&format!("collected {path}"))) {
        let Some(text) = folder::read(&root.join(path)) else { continue };
        if is_prose(path) || graph.has(&format!("ran {path}")) || text.contains(">>>") {
            units.entry(path.to_string()).or_insert_with(|| Why::Reaches(path.clone()));
        }
    }
    for test in graph.tests_of("opaque").into_iter().filter(|test| root.join(test).exists()) {
        units.entry(test.to_owned()).or_insert(Why::Opaque);
    }
    let is_every_test =
        graph.all("ran").all(|it| units.contains_key(it) || !root.join(it).exists());
    if is_every_test { Err(Untraced::EveryTest) } else { Ok(units) }
}

/// The test files that an edit or the removal of a file can reach.
fn reaching_old<'a>(
    selector: &Selector,
    changes: &Changes,
    graph: &Graph<'a>,
    path: &'a RelPath,
) -> Result<BTreeSet<&'a str>, Untraced> {
    let texts = (changes.earlier)(path).zip(folder::read(&changes.root.join(path)));
    if is_prose(path) {
        return texts.map(|_| graph.readers(path)).ok_or_else(|| Untraced::NotCode(path.clone()));
    }
    let mut tests = graph.reaching(path, texts);
    if tests.is_empty() && is_collected(selector, path) {
        tests.insert(path);
    }
    if tests.is_empty() { Err(Untraced::Unreached(path.clone())) } else { Ok(tests) }
}

/// A new file matters to the changed code that uses it, which is followed by itself, and to
/// whoever had looked for it in vain.
fn reaching_new<'a>(
    selector: &Selector,
    changes: &Changes,
    graph: &Graph<'a>,
    path: &'a RelPath,
) -> Result<BTreeSet<&'a str>, Untraced> {
    let (ending, mut tests) = (files::extension(path), graph.readers(path));
    let unreached = || Err(Untraced::Unreached(path.clone()));
    if let Some(module) = path.strip_suffix(".py") {
        let module = module.strip_suffix("/__init__").unwrap_or(module);
        let (name, folder) = (files::name(module), changes.root.join(files::parent(module)));
        let may_shadow =
            graph.has(&format!("module {name}")) && !folder.join("__init__.py").exists();
        if may_shadow || graph.has(&format!("sought {module}")) {
            return Err(Untraced::Shared(path.clone()));
        }
        if is_collected(selector, path) {
            tests.insert(path);
            return Ok(tests);
        }
        if is_named_as_test(path) || !changes.is_named_by_a_change(path, name) {
            return unreached();
        }
    }
    // Where such files hold doctests, say, so may this one.
    let is_alike = |it: &str| files::extension(it) == ending && !is_named_as_test(it);
    if graph.all("collected").any(is_alike) { unreached() } else { Ok(tests) }
}

/// Whether the tracer notes who reads the file. Other data may be read by a library's native code.
pub(super) fn is_prose(path: &str) -> bool {
    files::is_prose(path) && (path.ends_with(".md") || path.ends_with(".rst"))
}

/// Whether the suite evidently takes a file that the trace does not know for one of its tests.
fn is_collected(selector: &Selector, path: &str) -> bool {
    let (selection, file) = (&selector.selection, selector.project.root.join(path));
    let ignored = selection.flags.iter().filter(|flag| flag.is(&["--ignore"]));
    let is_left_out = selection.has(&["--ignore-glob"])
        || ignored
            .flat_map(|it| &it.values)
            .any(|it| file.starts_with(resolve(&selection.dir, it)))
        || ["collect_ignore", "pytest_ignore_collect"].iter().any(|it| selection.is_configured(it));
    is_named_as_test(path) && selection.reaches(&file) && !is_left_out
}

fn is_named_as_test(path: &str) -> bool {
    let name = files::name(path);
    name.ends_with(".py") && (name.starts_with("test_") || name.ends_with("_test.py"))
}
