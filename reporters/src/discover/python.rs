//! Python projects: pytest, Django and unittest, with or without a manifest.

use greenlatch_model::config::Suite;
use greenlatch_model::files;

use super::folder::{Folder, Search};
use super::{Ecosystem, Part, Survey, mentions, quoted};

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const PYTEST_FILES: [&str; 4] = ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"];
const MANIFESTS: [&str; 6] =
    ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "Pipfile", "manage.py"];
const OTHER_MANIFESTS: [&str; 4] = ["package.json", "Cargo.toml", "go.mod", "pom.xml"];
/// How many test files are read to tell unittest from pytest.
const SAMPLE: usize = 4;

pub(super) fn detect(folder: &Folder, survey: &mut Survey) {
    let has_manifest = folder.files().any(is_manifest);
    if !(has_manifest || folder.dir.is_empty()) || survey.is_claimed(Ecosystem::Python, &folder.dir)
    {
        return;
    }
    let manifests = folder.read_all(is_manifest);
    let configures_pytest = folder.has_any(&PYTEST_FILES)
        || ["[tool.pytest", "[tool:pytest]", "[pytest]"].iter().any(|key| manifests.contains(key));
    let names_pytest = configures_pytest || manifests.contains("pytest");
    let has_other_suite = survey.parts.iter().any(|part| !part.suites.is_empty());
    let enter = |inner: &Folder| {
        let among_tests = folder.relative(&inner.dir).starts_with("test");
        match (has_manifest, has_other_suite) {
            (false, true) => among_tests && !folder.relative(&inner.dir).contains('/'),
            (false, false) if inner.has_any(&OTHER_MANIFESTS) => false,
            _ => among_tests || configures_pytest || !inner.files().any(is_manifest),
        }
    };
    let mut sample = Vec::new();
    let search = folder.search(enter, |inner, name| {
        let text = if is_test_file(name) { inner.read(name) } else { String::new() };
        if text.contains("def test") {
            sample.push((inner.join(name), text));
        }
        sample.len() >= if names_pytest { 1 } else { SAMPLE }
    });
    let finds_others = ["--doctest-", "python_files"].iter().any(|key| manifests.contains(key));
    if sample.is_empty() && !finds_others && !(names_pytest && search == Search::GaveUp) {
        return;
    }
    let is_unittest = |(_, text): &(String, String)| {
        text.contains("TestCase") && !text.contains("pytest") && !text.contains("\ndef test")
    };
    let (name, command) = if names_pytest || folder.has("conftest.py") {
        ("pytest", "pytest".to_owned())
    } else if folder.has("manage.py") {
        ("django", format!("{PYTHON} manage.py test"))
    } else if let Some(command) =
        unittest(folder, &sample).filter(|_| sample.iter().all(is_unittest))
    {
        ("unittest", command)
    } else {
        ("pytest", "pytest".to_owned())
    };
    let launcher = launcher(folder, &manifests);
    if launcher.is_empty() && folder.has_any(&[".venv", "venv"]) {
        survey.note(format!(
            "`{command}` is looked up in PATH: activate the virtual environment before you start \
            the agent, or put its path into the suite's command."
        ));
    }
    // `testpaths` can leave nested projects out, and they are then suites of their own.
    match manifests.split_once("testpaths") {
        None => survey.claim(Ecosystem::Python, &folder.dir),
        Some((_, rest)) => {
            let setting = rest.split(']').next().unwrap_or_default();
            for path in mentions::words(setting).filter(|path| folder.path(path).exists()) {
                let place = mentions::resolve(&folder.dir, path.trim_end_matches("/tests"));
                survey.claim(Ecosystem::Python, &place.unwrap_or_default());
            }
        }
    }
    let mut part = Part::new(Ecosystem::Python, folder, &manifests);
    let project = folder.read("pyproject.toml");
    let name_line = project.lines().find(|line| line.starts_with("name"));
    part.name = name_line.and_then(|line| mentions::literals(line).next()).map(str::to_owned);
    survey.parts.push(part.with_suite(Suite::new(name, format!("{launcher}{command}"))));
}

fn is_manifest(name: &str) -> bool {
    MANIFESTS.contains(&name)
        || PYTEST_FILES.contains(&name)
        || (name.contains("requirements") && name.ends_with(".txt"))
}

fn is_test_file(name: &str) -> bool {
    name.ends_with("_test.py")
        || name == "tests.py"
        || (name.starts_with("test_") && name.ends_with(".py"))
}

/// The command that discovers the sampled files, if one does: unittest enters only packages.
fn unittest(folder: &Folder, sample: &[(String, String)]) -> Option<String> {
    let start_of = |path: &'_ str| {
        let mut start = files::parent(folder.relative(path));
        while !start.is_empty() && folder.path(start).join("__init__.py").exists() {
            start = files::parent(start);
        }
        (start.to_owned(), files::name(path).starts_with("test"))
    };
    let first = start_of(&sample.first()?.0);
    if sample.iter().any(|(path, _)| start_of(path) != first) {
        return None;
    }
    let arguments = match first {
        (start, true) if start.is_empty() => String::new(),
        (start, true) => format!(" discover -s {}", quoted(&start)),
        (start, false) if start.is_empty() => " discover -p '*_test.py'".to_owned(),
        (start, false) => format!(" discover -s {} -p '*_test.py'", quoted(&start)),
    };
    Some(format!("{PYTHON} -m unittest{arguments}"))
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
