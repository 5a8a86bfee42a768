//! Python tells what it imports, through a `sitecustomize` of ours. For a run that we did not start,
//! the files in its environment must do.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use greenlatch_model::config::Suite;
use greenlatch_model::report::OtherCode;
use greenlatch_model::text::one_line;
use greenlatch_model::{RelPath, files, slashed};

use crate::folder;
use crate::runners::{configs, resolve};

/// Without one of these a project can't have been installed anywhere.
const MANIFESTS: [&str; 2] = ["pyproject.toml", "setup.py"];

/// The file in which a run's interpreters name the modules that came from an installed copy.
pub struct Imports(PathBuf);

impl Imports {
    /// The folder of our `sitecustomize`. Whoever makes it first has that loaded in any project.
    pub fn folder(scratch: &Path) -> PathBuf {
        scratch.join("python")
    }

    /// Has `command`, which tests the project in `dir`, import from the checkout at `root`.
    pub fn watch(command: &mut Command, root: &Path, dir: &Path, scratch: &Path) -> Option<Self> {
        let mut folders = dir.ancestors().take_while(|above| above.starts_with(root));
        let inherited = env::var_os("PYTHONPATH").filter(|path| !path.is_empty());
        let inherited: Vec<_> = inherited.iter().flat_map(env::split_paths).collect();
        let leads_away = inherited.iter().any(|path| !resolve(dir, path).starts_with(root));
        let installable = folders.find(|own| MANIFESTS.iter().any(|name| own.join(name).is_file()));
        let folder = Self::folder(scratch);
        let project = installable.or((leads_away || folder.exists()).then_some(dir))?;
        fs::create_dir_all(&folder).ok()?;
        fs::write(folder.join("sitecustomize.py"), include_str!("this_checkout.py")).ok()?;
        let places = [root, project].map(|place| place.as_os_str().as_encoded_bytes());
        fs::write(folder.join("places"), places.join(&0)).ok()?;
        command.env(
            "PYTHONPATH",
            env::join_paths([folder.clone()].into_iter().chain(inherited)).ok()?,
        );
        Some(Self(folder.join("copies")))
    }

    pub fn other_code(&self) -> Option<OtherCode> {
        let source = one_line(fs::read_to_string(&self.0).ok()?.lines().min()?, 120);
        Some(OtherCode::Installed { source })
    }
}

/// What a run of `command` that was only observed has loaded in place of the suite's packages.
pub fn other_code<Paths: Iterator<Item = RelPath>>(
    root: &Path,
    suite: &Suite,
    command: &str,
    paths: impl FnOnce() -> Paths,
    removed: super::Removed<'_>,
) -> Option<OtherCode> {
    let dir = resolve(root, &suite.dir);
    let sets_path = command.contains("PYTHONPATH")
        || configs::mentions(&dir, &["pyproject.toml", "pytest.ini", "setup.cfg"], "pythonpath");
    let named = command.split_whitespace().map(slashed).find_map(|word| {
        Some(resolve(&dir, word.split_once("/bin/").or(word.split_once("/Scripts/"))?.0))
    });
    let environment =
        named.or_else(|| env::var_os("VIRTUAL_ENV").map(PathBuf::from)).filter(|_| !sets_path)?;
    let places = searched_by(&environment)?;
    // `python -m`, a `conftest.py` at the top and tests that are a package all put that folder first.
    let finds_own = command.contains(" -m pytest")
        || !command.contains("pytest")
        || ["conftest.py", "tests/__init__.py", "test/__init__.py"]
            .iter()
            .any(|it| dir.join(it).exists());
    let is_flat = !dir.join("src").is_dir() && dir.join("tests").is_dir() && !finds_own;
    let top = if is_flat { dir.clone() } else { dir.join("src") };
    let differs = |path: &RelPath| {
        let ours = root.join(path);
        let Ok(module) = ours.strip_prefix(&top) else { return false };
        if is_flat
            && !module.iter().next().is_some_and(|it| top.join(it).join("__init__.py").exists())
        {
            return false;
        }
        let first = places.iter().map(|place| place.join(module)).find(|file| file.is_file());
        first.is_some_and(|theirs| fs::read(theirs).ok() != fs::read(&ours).ok())
    };
    let is_in_package = |path: &RelPath| {
        path.ends_with(".py")
            || (!files::name(path).starts_with("README") && !files::parent(path).ends_with("src"))
    };
    // Git is asked only if there is a copy at all.
    let has_copy = || {
        let packages = fs::read_dir(&top).into_iter().flatten().flatten();
        packages.map(|it| it.file_name()).any(|name| {
            places.iter().find(|it| it.join(&name).exists()).is_some_and(|it| !it.starts_with(&top))
        })
    };
    let outlived = || removed().into_iter().filter(|it| it.ends_with(".py")).find(differs);
    let source =
        paths().filter(is_in_package).find(differs).or_else(|| has_copy().then(outlived)?)?;
    Some(OtherCode::Installed { source: one_line(&source, 120) })
}

/// Where an environment's Python looks for packages, with the folders of editable installs.
fn searched_by(environment: &Path) -> Option<Vec<PathBuf>> {
    let entries = |folder: PathBuf| {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
    };
    let packages = entries(environment.join("lib"))
        .chain([environment.join("Lib")])
        .map(|own| own.join("site-packages"))
        .find(|own| own.is_dir())?;
    let lists =
        entries(packages.clone()).filter(|file| file.extension().is_some_and(|it| it == "pth"));
    let lists: Vec<_> = lists.filter_map(|file| folder::read(&file)).collect();
    Some(
        [packages]
            .into_iter()
            .chain(lists.iter().flat_map(|list| list.lines()).map(PathBuf::from))
            .collect(),
    )
}

/// Whether each folder of this `PYTHONPATH` is one that an editable install has put on the path of
/// the `active` environment, or else of the project's own.
pub fn adds_nothing(python_path: &str, dir: &Path, active: Option<String>) -> bool {
    let environment = resolve(dir, active.as_deref().unwrap_or(".venv"));
    let mut folders =
        env::split_paths(python_path).filter(|it| !it.as_os_str().is_empty()).peekable();
    folders.peek().is_some()
        && searched_by(&environment)
            .is_some_and(|places| folders.all(|it| places.contains(&resolve(dir, it))))
}

/// A git-ignored, older copy of a module that pytest's `pythonpath` puts ahead of its source.
pub fn old_build<Paths: Iterator<Item = RelPath>>(
    root: &Path,
    suite: &Suite,
    paths: impl FnOnce() -> Paths,
) -> Option<OtherCode> {
    let dir = resolve(root, &suite.dir);
    let configs = ["pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];
    let listed = configs.iter().find_map(|name| python_path(&folder::read(&dir.join(name))?))?;
    let places: Vec<_> =
        listed.iter().map(|it| resolve(&dir, it)).chain([dir.join("src")]).collect();
    let inputs: BTreeSet<_> =
        paths().filter(|it| it.ends_with(".py")).map(|it| root.join(&it)).collect();
    let time = |file: &Path| file.metadata().and_then(|it| it.modified()).ok();
    let shown = |file: &Path| Some(one_line(&slashed(file.strip_prefix(root).ok()?), 120));
    inputs.iter().find_map(|source| {
        let module = places
            .iter()
            .filter_map(|it| source.strip_prefix(it).ok())
            .min_by_key(|it| it.iter().count())?;
        let place = places.iter().find(|place| place.join(module).is_file())?;
        let copy = place.join(module);
        if inputs.contains(&copy)
            || time(&copy) > time(source)
            || fs::read(&copy).ok() == fs::read(source).ok()
        {
            return None;
        }
        let build = match dir.join("setup.py").is_file() && place.ends_with("build/lib") {
            true => "python setup.py build".to_owned(),
            false => format!(
                "rm -r {}",
                shlex::try_quote(&shown(&place.join(module.iter().next()?))?).ok()?
            ),
        };
        Some(OtherCode::OldBuild { output: shown(&copy)?, source: shown(source)?, build })
    })
}

/// The folders that a config's `pythonpath` lists, in INI or in TOML.
fn python_path(config: &str) -> Option<Vec<String>> {
    let mut lines = config.lines();
    let first =
        lines.find_map(|it| it.strip_prefix("pythonpath")?.trim_start().strip_prefix('='))?;
    let value = [first].into_iter().chain(lines.take_while(|line| line.starts_with([' ', '\t'])));
    let words = value
        .flat_map(|it| it.split('#').take(1))
        .flat_map(|it| it.split([' ', '\t', ',', '[', ']', '"', '\'']));
    Some(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
}
