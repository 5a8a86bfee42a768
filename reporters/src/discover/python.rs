//! Python projects: pytest, Django and unittest, with or without a manifest.

use super::{Discovery, Ecosystem, Part, mentions};
use crate::folder::{self, Folder, Search};
use crate::runners::{Clues, pytest};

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
        sample.len() >= if is_named { 1 } else { SAMPLE }
    });
    let may_have_tests =
        pytest::searches_other_files(&clues) || (is_named && search == Search::GaveUp);
    let suite = Clues { tests: &sample, ..clues }.suites("py").next();
    let Some(suite) = suite.filter(|_| may_have_tests || !sample.is_empty()) else { return };
    if launcher.is_empty() && folder.has_any(&[".venv", "venv"]) {
        discovery.note(format!(
            "`{}` is looked up in PATH: activate the virtual environment before you start \
            the agent, or put its path into the suite's command.",
            suite.command
        ));
    }
    // `testpaths` can leave nested projects out, and they are then suites of their own.
    for path in pytest::test_paths(&folder.path("")).iter().filter(|it| folder.path(it).exists()) {
        let place = folder::resolve(&folder.dir, path.trim_end_matches("/tests"));
        discovery.claim(Ecosystem::Python, &place.unwrap_or_default());
    }
    let mut part = Part::new(Ecosystem::Python, folder, &manifests);
    let project = folder.read("pyproject.toml");
    let name_line = project.lines().find(|line| line.starts_with("name"));
    part.name = name_line.and_then(|line| mentions::literals(line).next()).map(str::to_owned);
    discovery.parts.push(part.with_suite(suite));
}

fn is_manifest(name: &str) -> bool {
    MANIFESTS.contains(&name)
        || pytest::is_own_file(name)
        || (name.contains("requirements") && name.ends_with(".txt"))
}

fn is_test_file(name: &str) -> bool {
    name.ends_with("_test.py")
        || name == "tests.py"
        || (name.starts_with("test_") && name.ends_with(".py"))
}

/// What starts a command in the project's environment, with a space after it.
fn launcher(folder: &Folder, manifests: &str) -> &'static str {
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
    } else {
        ""
    }
}
