//! Python projects: pytest, Django and unittest, with or without a manifest.

use greenlatch_model::config::{NeededAt, Suite};
use greenlatch_model::files;
use greenlatch_model::globs::is_within;

use super::commands::names_end_to_end;
use super::{Discovery, Ecosystem, Part, is_a_sample, mentions};
use crate::folder::{self, Folder, Search};
use crate::runners::calls::quoted;
use crate::runners::{Clues, django, pytest};

const MANIFESTS: [&str; 6] =
    ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "Pipfile", "manage.py"];
const OTHER_MANIFESTS: [&str; 4] = ["package.json", "Cargo.toml", "go.mod", "pom.xml"];
/// How many test files are read to tell unittest from pytest.
const SAMPLE: usize = 4;

pub(super) fn detect(folder: &Folder, discovery: &mut Discovery) {
    let has_manifest = folder.files().any(is_manifest);
    if !(has_manifest || folder.dir.is_empty())
        || discovery.is_claimed(Ecosystem::Python, &folder.dir)
    {
        return;
    }
    let manifests = folder.read_all(is_manifest);
    let launcher = launcher(folder, &manifests);
    let clues = Clues { folder, manifests: &manifests, tests: &[], launcher };
    let (is_configured, is_named) = (pytest::is_configured(&clues), pytest::is_named(&clues));
    let has_other_suite = discovery.parts.iter().any(|part| !part.suites.is_empty());
    let enter = |inner: &Folder| {
        let among_tests = folder.relative(&inner.dir).starts_with("test");
        match (has_manifest, has_other_suite) {
            (false, true) => among_tests && !folder.relative(&inner.dir).contains('/'),
            (false, false) if inner.has_any(&OTHER_MANIFESTS) => false,
            _ => among_tests || is_configured || !inner.files().any(is_manifest),
        }
    };
    let mut sample = Vec::new();
    let search = folder.search(enter, |inner, name| {
        let text = if is_test_file(name) { inner.read(name) } else { String::new() };
        if text.contains("def test") {
            sample.push((inner.join(name), text));
        }
        sample.len() >= SAMPLE
    });
    let may_have_tests =
        pytest::searches_other_files(&clues) || (is_named && search == Search::GaveUp);
    let clues = Clues { tests: &sample, ..clues };
    let suite = clues.suites("py").next();
    let Some(mut suite) = suite.filter(|_| may_have_tests || !sample.is_empty()) else { return };
    let mut part = Part { launcher, ..Part::new(Ecosystem::Python, folder, &manifests) };
    if django::lacks_settings(&clues, &suite) {
        let place = sample.first().map_or("", |(path, _)| path);
        part.doubt = Some(format!(
            "{place} needs Django, and no settings for its tests were found. Add a [[suite]] with \
            the command that runs them."
        ));
    }
    let test_paths = pytest::test_paths(&folder.path(""));
    let mut apart = Vec::new();
    if suite.name == "pytest" {
        let in_browser = browser_tests(folder, &test_paths);
        part.suites.extend(in_browser.iter().map(|place| Suite {
            needed_at: NeededAt::Ci,
            ..Suite::new("e2e", format!("{} {}", suite.command, quoted([place.as_str()])))
        }));
        apart = if test_paths == ["."] { nested_applications(folder) } else { apart };
        for place in in_browser.iter().chain(&apart) {
            suite.command += &format!(" --ignore={}", quoted([place.as_str()]));
        }
    }
    if launcher.is_empty() && folder.has_any(&[".venv", "venv"]) {
        discovery.note(format!(
            "`{}` is looked up in PATH: activate the virtual environment before you start \
            the agent, or put its path into the suite's command.",
            suite.command
        ));
    }
    // `testpaths` can leave nested projects out, and they are then suites of their own.
    let inner =
        folder.folders().filter(|name| !apart.iter().any(|it| it.split('/').next() == Some(name)));
    let searched = if apart.is_empty() { test_paths } else { inner.map(String::from).collect() };
    for path in searched.iter().filter(|it| folder.path(it).exists()) {
        let place = folder::resolve(&folder.dir, path.trim_end_matches("/tests"));
        discovery.claim(Ecosystem::Python, &place.unwrap_or_default());
    }
    let project = folder.read("pyproject.toml");
    let name_line = project.lines().find(|line| line.starts_with("name"));
    part.name = name_line.and_then(|line| mentions::literals(line).next()).map(str::to_owned);
    part.suites.insert(0, suite);
    discovery.parts.push(part);
}

/// The folder of tests that drive a browser, if pytest would run them with the others.
fn browser_tests(folder: &Folder, test_paths: &[String]) -> Option<String> {
    let drives_browser = |inner: &Folder, name: &str| {
        let text = if is_test_file(name) { inner.read(name) } else { String::new() };
        ["playwright", "selenium", "splinter"].iter().any(|driver| text.contains(driver))
    };
    let is_searched =
        |place: &str| test_paths.iter().any(|it| is_within(place, it.trim_end_matches('/')));
    let has_others = |tests: &Folder| {
        let is_other = |inner: &Folder| !names_end_to_end(&inner.dir);
        tests.search(is_other, |_, name| is_test_file(name)) == Search::Found
    };
    let tops =
        ["tests", "test"].into_iter().filter(|name| folder.has(name)).map(|it| folder.child(it));
    let places = tops.chain([folder.clone()]).flat_map(|top| {
        top.folders()
            .filter(|name| names_end_to_end(name))
            .map(|name| top.child(name))
            .collect::<Vec<_>>()
    });
    let mut places = places.filter(|it| it.search(|_| true, drives_browser) == Search::Found);
    let place = folder.relative(&places.next()?.dir).to_owned();
    (is_searched(&place) && has_others(folder)).then_some(place)
}

/// The folders with tests that a bare pytest would collect, though they need an environment or
/// settings of their own, or are only samples.
fn nested_applications(folder: &Folder) -> Vec<String> {
    let stands_apart = |inner: &Folder| {
        let is_a_sample =
            inner.dir.split('/').skip(folder.dir.matches('/').count()).any(is_a_sample);
        (inner.has_any(&["uv.lock", "poetry.lock", "Pipfile.lock", "manage.py"])
            || inner.files().any(pytest::is_own_file)
            || inner.read("pyproject.toml").contains("[tool.pytest")
            || (is_a_sample && inner.files().any(is_manifest)))
            && inner.search(|_| true, |_, name| is_test_file(name)) == Search::Found
    };
    let may_be_one = |name: &&str| {
        !name.starts_with(['.', '_']) && !name.starts_with("test") && *name != "node_modules"
    };
    let mut found = Vec::new();
    for inner in folder.folders().filter(may_be_one).take(40).map(|name| folder.child(name)) {
        if inner.is_foreign() || inner.has("__init__.py") {
            continue;
        }
        let deeper = inner.folders().filter(may_be_one).take(20).map(|name| inner.child(name));
        let deeper: Vec<_> = deeper.filter(|it| !it.is_foreign() && stands_apart(it)).collect();
        let is_whole =
            stands_apart(&inner) || (is_a_sample(files::name(&inner.dir)) && !deeper.is_empty());
        let apart = if is_whole { vec![inner] } else { deeper };
        found.extend(apart.iter().map(|it| folder.relative(&it.dir).to_owned()));
    }
    found
}

fn is_manifest(name: &str) -> bool {
    MANIFESTS.contains(&name)
        || pytest::is_own_file(name)
        || (name.contains("requirements") && name.ends_with(".txt"))
}

fn is_test_file(name: &str) -> bool {
    name.ends_with("_test.py")
        || matches!(name, "test.py" | "tests.py")
        || (name.starts_with("test_") && name.ends_with(".py"))
}

/// What starts a command in the project's environment, with a space after it.
pub(super) fn launcher(folder: &Folder, manifests: &str) -> &'static str {
    let in_uv_workspace = folder.has("pyproject.toml") && folder.root().join("uv.lock").exists();
    if folder.has("uv.lock") {
        "uv run "
    } else if folder.has("poetry.lock") || manifests.contains("[tool.poetry") {
        "poetry run "
    } else if folder.has("pdm.lock") {
        "pdm run "
    } else if folder.has("Pipfile") {
        "pipenv run "
    } else if in_uv_workspace || manifests.contains("[tool.uv") {
        "uv run "
    } else if hatch_has_pytest(manifests) {
        "hatch run "
    } else {
        ""
    }
}

fn hatch_has_pytest(manifests: &str) -> bool {
    let environment = manifests.split("[tool.hatch.envs.default]").nth(1).unwrap_or_default();
    environment.split("\n[").next().is_some_and(|keys| keys.contains("pytest"))
}
