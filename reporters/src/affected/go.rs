//! Go's affected packages, from `go list`, which builds and runs nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use greenlatch_model::affected::{Reach, Untraced, Why};
use greenlatch_model::globs::is_within;
use greenlatch_model::{RelPath, files};
use serde::Deserialize;

use super::{Selector, add_reaching};
use crate::discover::mentions;
use crate::folder;
use crate::runners::go::{ONE_PACKAGE, module_name};
use crate::runners::picking::repeated;
use crate::runners::selection::Selection;
use crate::runners::{owned, resolve};

const FIELDS: &str = "-json=Dir,ImportPath,Imports,Deps,GoFiles,CgoFiles,EmbedFiles";
/// Whoever imports one of these may use code without importing it.
#[rustfmt::skip]
const OPAQUE: &[&str] = &[
    "os/exec", "plugin", "go/parser", "go/build", "go/packages", "go/importer", "/testscript",
    "/gexec", "/icmd", "/analysistest",
];
/// Whoever imports one of these may open a source file as text.
const OPENS_FILES: &[&str] = &["os", "io/ioutil", "path/filepath"];
const LISTS_FILES: &[&str] = &["Walk(", "WalkDir(", "ReadDir(", "Glob(", "DirFS(", "CopyFS("];
const OFFLINE: &[(&str, &str)] = &[("GOPROXY", "off"), ("GONOPROXY", "none")];

/// A package, its variant with the test files, or the program that runs its tests.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Package {
    dir: PathBuf,
    import_path: String,
    imports: Vec<String>,
    deps: Vec<String>,
    go_files: Vec<String>,
    cgo_files: Vec<String>,
    embed_files: Vec<String>,
}

impl Package {
    /// What was compiled again for another package's tests, which are then the ones to run.
    fn is_borrowed(&self) -> bool {
        let variant = self.import_path.split_once(" [");
        variant.is_some_and(|(own, test)| {
            let tested = test.trim_end_matches(".test]");
            own != tested && own.strip_suffix("_test") != Some(tested)
        })
    }

    /// The files and folders, from the root, in which its code may open a source file.
    fn reads(&self, selector: &Selector) -> Vec<String> {
        let opens_files = self.imports.iter().any(|it| OPENS_FILES.contains(&it.as_str()));
        let Some(dir) = selector.place(&self.dir).filter(|_| opens_files) else {
            return Vec::new();
        };
        // The program that runs the tests is generated, and given by its path in the cache.
        let own = self.go_files.iter().chain(&self.cgo_files).filter(|it| it.ends_with(".go"));
        let texts = own.filter_map(|file| folder::read(&self.dir.join(file)));
        texts.flat_map(|text| places_named(&dir, &text)).collect()
    }
}

/// A name of Go files, or a path that is put together from its parts, may stand for any source.
fn places_named(dir: &str, text: &str) -> Vec<String> {
    let code = || text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let mut literals = code().flat_map(mentions::literals);
    if literals.any(|it| it.ends_with(".go") || it.ends_with("..") || it == "go.mod") {
        return vec![String::new()];
    }
    let lists_files = code().any(|line| LISTS_FILES.iter().any(|call| line.contains(call)));
    let above = code().flat_map(|line| mentions::paths(dir, line));
    let spelled_out = |path: String| match path.find(['*', '%']) {
        Some(at) => path[..at].rsplit_once('/').map_or("", |it| it.0).to_owned(),
        None => path,
    };
    above.map(spelled_out).chain(lists_files.then(|| dir.to_owned())).collect()
}

/// The patterns that the command has.
pub(super) fn packages(selection: &Selection) -> Vec<String> {
    let typed = |operand: &String| match operand.strip_suffix(ONE_PACKAGE) {
        Some(dir) => dir.trim_end_matches('/').to_owned(),
        None => format!("{operand}/..."),
    };
    selection.operands.iter().map(typed).collect()
}

pub(super) fn reach(selector: &Selector, paths: &[RelPath]) -> Reach {
    let all = list(selector).ok_or_else(|| Untraced::ToolFailed("`go list`".to_owned()))?;
    let users_of = |is_used: &dyn Fn(&Package) -> bool| -> Vec<String> {
        let used: Vec<_> = all.iter().filter(|it| is_used(it)).map(|it| &it.import_path).collect();
        let uses =
            |it: &&Package| it.deps.iter().chain([&it.import_path]).any(|it| used.contains(&it));
        let users = all.iter().filter(|it| !it.is_borrowed()).filter(uses);
        users.filter_map(|it| selector.place(&it.dir.join(ONE_PACKAGE))).collect()
    };
    let mut units = BTreeMap::new();
    for path in paths {
        let is_removed = !selector.project.root.join(path).exists();
        let holds = |package: &Package| {
            if is_removed {
                return selector.place(&package.dir).as_deref() == Some(files::parent(path));
            }
            let files =
                package.go_files.iter().chain(&package.cgo_files).chain(&package.embed_files);
            let mut namesakes = files.filter(|file| files::name(file) == files::name(path));
            namesakes.any(|file| selector.place(&package.dir.join(file)).as_deref() == Some(path))
        };
        add_reaching(&mut units, path, users_of(&holds))?;
    }
    let reads_a_change = |package: &Package| {
        package.reads(selector).iter().any(|place| paths.iter().any(|it| is_within(it, place)))
    };
    let is_opaque = |name: &String| OPAQUE.iter().any(|sign| name.ends_with(sign));
    for unit in
        users_of(&|package| package.imports.iter().any(is_opaque) || reads_a_change(package))
    {
        units.entry(unit).or_insert(Why::Opaque);
    }
    let mut every = all.iter().filter_map(|it| selector.place(&it.dir.join(ONE_PACKAGE)));
    if every.all(|unit| units.contains_key(&unit)) { Err(Untraced::EveryTest) } else { Ok(units) }
}

fn list(selector: &Selector) -> Option<Vec<Package>> {
    let selection = &selector.selection;
    let flags = repeated(selection, &["-tags", "-race", "-msan", "-asan", "-mod", "-overlay"]);
    let start = owned(&["go", "list", "-e", "-test", "-buildvcs=false", FIELDS]);
    let output = selector.ask(&[start, flags, packages(selection)].concat(), "", OFFLINE)?;
    serde_json::Deserializer::from_str(&output).into_iter().collect::<Result<_, _>>().ok()
}

pub(super) fn unit_of(selector: &Selector, import_path: &str) -> Option<String> {
    let manifest = folder::read(&selector.selection.dir.join("go.mod"))?;
    let inside = import_path.strip_prefix(module_name(&manifest)?)?;
    let dir = resolve(&selector.selection.dir, format!(".{inside}"));
    dir.is_dir().then(|| selector.place(&dir.join(ONE_PACKAGE)))?
}
